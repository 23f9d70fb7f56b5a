"""Tables and records whose classes have no usual name, and lists that only look like them."""

import json

import pytest

import annogate
from annogate.formats.table.editing import Cutter
from annogate.settings import Settings
from tests.formats.test_first_contact import CONLL, table
from tests.support import annogate as command
from tests.support import branch, counts, found, lint_files

TEXT = "the ferry to Varn is late {n}"


def layers(files):
    outcome = lint_files({"a.conll": CONLL, **files})
    read = (each for each in outcome.read if each.format != "conll")
    return {path: each.layers for each in read for path in each.paths}


def records(count=60, **fields):
    return [
        {key: value.format(n=n, odd=n % 2) for key, value in fields.items()} for n in range(count)
    ]


@pytest.mark.parametrize(
    ("name", "content", "main"),
    [
        ("train.tsv", table("id\tabuse", "{n}\t{c}"), "abuse"),
        ("posts_annotated.tsv", table("", "p{n}\t{c}"), "2"),
        ("d.tsv", table("", "9294796298402816{n:02}\tvery {c}"), "2"),
        (
            "d.csv",
            table("post,reply,Q1", "9294796298402816{odd}0,9294796298402817{n:02},{c}"),
            "Q1",
        ),
        ("d.csv", table("Utterance,Act,File_ID", TEXT + ",{c},q{c}{odd}"), "Act"),
        (
            "d.csv",
            table("docid,isValid,passage,passageid", "d{n},{odd}," + TEXT + ",s{c}{odd}"),
            "isValid",
        ),
        (
            "d.csv",
            table("doc,extra,harm", TEXT + ",x{n}{odd},{c}", 500).replace("x1", "x2"),
            "harm",
        ),
        ("d.json", json.dumps(records(review=TEXT, rating="{odd}")), "rating"),
        ("d.json", json.dumps({"reviews": records(content=TEXT, good="{odd}")}), "good"),
        ("d.json", json.dumps(dict(enumerate(records(line=TEXT, wry="{odd}")))), "wry"),
        ("d.csv", table("comment_id,Explicit,Implicit", "{n},{c},{odd}", 2000), "Implicit"),
        ("d.csv", table("File,Text,Level", "a b{n}," + TEXT + ",{c}", 400), "Level"),
        ("category_labels.txt", table("", "{n}\t{c}"), "2"),
        ("d.txt", table("", TEXT + "|{c}") + '"Well, no|joy\n', "2"),
    ],
    ids=range(14),
)
def test_classes_are_found_by_their_values(name, content, main):
    assert layers({name: content})[name]["labels"] == main
    assert lint_files({name: content}).errors == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("towns.csv", table("town,region", "Town{n},{c}")),
        ("train.tsv", table("Text\tA-offset\tA-coref", TEXT + "\t{n}\t{odd}")),
        ("train.csv", table("text,genre,arousal", TEXT + ",{c},0.{n}1")),
        ("train.csv", table("text,genre,marks", TEXT + ',{c},"[{n}, 90]"')),
        (
            "train.tsv",
            "1\tthe\tthe\tD\t2\tx\n2\tcaf\xe9\tcaf\xe9\tN\t0\ty\n3\t.\t.\tP\t2\tz\n\n" * 40,
        ),
        ("train.json", json.dumps(records(role="user{odd}", content=TEXT))),
        (
            "train.arff",
            "@relation r\n@attribute c {no,yes}\n@data\n" + table("", "{c},'" + TEXT + "'"),
        ),
        ("d.tsv", table("id\tsentiment", "{n}\t0.{odd}5")),
        ("d.tsv", "".join(f"doc_{n // 9}\t{TEXT.format(n=n)}\n" for n in range(90))),
    ],
    ids=range(9),
)
def test_other_rows_are_left_unread(name, content):
    assert layers({name: content}) == {}


def test_a_table_that_is_sorted_by_class():
    rows = "".join(f"{n // 3000}\tword{n} late\n" for n in range(6000))
    assert layers({"train.txt": rows}) == {"train.txt": {"labels": "1"}}


def test_classes_that_alternate_in_a_long_table():
    assert layers({"d.tsv": table("", "x\t{odd}\t" + TEXT, 800)})["d.tsv"]["labels"] == "2"


def test_a_doubtful_table_goes_by_one_with_its_header():
    files = {"a.csv": table("line,act", TEXT + ",{c}"), "b.csv": "line,act\nyes,ack\n"}
    assert set(layers({**files, "c.csv": "line,note\nyes,ack\n"})) == {"a.csv", "b.csv"}


def test_columns_with_no_heading_still_tell_the_rows_apart():
    content = table(",role,humor", TEXT + ",{c},{odd}")
    assert layers({"d.csv": content})["d.csv"] == {"labels": "humor", "labels:role": "role"}


def test_a_change_to_such_classes_is_scored(here):
    base = records(review=TEXT, rating="{odd}")
    changed = [{**base[0], "rating": "1"}, *base[1:]]
    branch(here, {"d.json": json.dumps(base)}, {"d.json": json.dumps(changed)})
    assert counts(annogate.check(), "labels") == (59, 1, 1)


def test_findings_in_an_added_column_of_spans():
    spans = '"[{""start"": 0, ""end"": 2, ""text"": ""An"", ""label"": ""X""}]"'
    content = f"text,first,second\nAna ran,{spans},{spans.replace('X', 'Y')}\n"
    assert found(lint_files({"d.csv": content})) == ["d.csv:2 span-cuts-word"] * 2


def test_an_id_that_names_a_dialogue_is_no_duplicate():
    rows = [f"d{n // 3},{TEXT.format(n=n)},{n % 2}\n" for n in range(30)]
    assert found(lint_files({"d.csv": "".join(["id,text,label\n", *rows])})) == []
    twice = table("id,text,label", "{n}," + TEXT + ",{c}") + table("", "{n}," + TEXT + ",{odd}")
    assert found(lint_files({"d.csv": twice})) == ["d.csv:32 failing-rows"]


def test_of_several_columns_with_no_telling_name_a_row_needs_one():
    content = table("text,rude,other", TEXT + ",{c},{odd}") + "so late,joy,\nvery late,,\n"
    assert found(lint_files({"d.csv": content})) == ["d.csv:33 empty-cell"]


def test_a_last_column_that_few_rows_fill_gives_way_to_label():
    content = table("text,label,expert_labels", TEXT + ",{c},") + "so late,joy,fear\n"
    assert layers({"d.csv": content})["d.csv"]["labels"] == "label"


def test_a_checkpoint_in_git_lfs_is_not_asked_for():
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"
    files = dict.fromkeys(("m.data-00000-of-00001", "m.index", "m.meta"), pointer)
    assert layers(files) == {}


def test_sentences_that_many_rows_share_are_no_labels():
    rows = (f"what is the fare to port {n // 12},{n % 3},{TEXT.format(n=n)}\n" for n in range(600))
    assert layers({"d.csv": "".join(["topic_desc,need,text\n", *rows])})["d.csv"] == {
        "labels": "need"
    }


def test_a_first_row_with_a_long_text_is_no_header():
    content = "title\t" + "it is late " * 20 + "\t1\n" + table("", f"{TEXT}\t{TEXT}\t{{odd}}")
    assert lint_files({"d.tsv": content}).read[0].annotations == {"labels": 31}


ESCAPED = table("id,text,label", r'{n},"the \"Tern\", so\\ late",{c}')


def test_quotes_that_a_backslash_escapes():
    outcome = lint_files({"d.csv": ESCAPED})
    assert (outcome.read[0].annotations, outcome.errors) == ({"labels": 30}, [])


def test_such_a_table_is_cut_into_the_same_cells_for_rewriting():
    cutter = Cutter(ESCAPED, "d.csv", Settings())
    cell = cutter.cells(cutter.rows(ESCAPED)[1])[1]
    assert cutter.content(cell) == 'the "Tern", so\\ late'
    assert cutter.cell(cutter.content(cell)) == cell


def test_init_pins_nothing_that_would_change_the_labels(here):
    rows = [{"review": TEXT.format(n=n), "moods": [("joy", "fear")[n % 2]]} for n in range(60)]
    branch(here, {"data/d.json": json.dumps(rows)}, {})
    assert command("init").returncode == 0
    assert annogate.lint().errors == []


@pytest.mark.parametrize(
    ("old", "new"), [(",text,target", "id,doc,target"), ("Unnamed: 0,text,target",) * 2]
)
def test_rows_pair_by_their_texts_when_the_index_of_pandas_changes(here, old, new):
    base = table(old, "{n},late{c} ferry {n},{odd}")
    branch(here, {"train.csv": base}, {"train.csv": table(new, "9{n}7,late{c} ferry {n},{odd}")})
    outcome = annogate.check("train.csv", min_f1=1)
    assert (counts(outcome, "labels"), outcome.passed) == ((30, 0, 0), True)
    assert outcome.read[0].text_fields in (["text"], ["doc"])


def spans_table(broken):
    cell = '[{""start"": 0, ""end"": 3, ""label"": ""PER""}]'
    cells = [cell[:-1] if n < broken else cell for n in range(10)]
    return "id,text,spans\n" + "".join(f'{n},Ana ran {n},"{x}"\n' for n, x in enumerate(cells))


def test_cells_of_spans_that_are_cut_short_are_faults_and_no_labels():
    assert found(lint_files({"d.csv": spans_table(6)})) == [
        f"d.csv:{n} syntax" for n in range(2, 8)
    ]


def test_a_change_that_cuts_every_cell_of_spans_fails(here):
    branch(here, {"d.csv": spans_table(0)}, {"d.csv": spans_table(10)})
    assert "syntax" in {each.rule for each in annogate.check().errors}


def test_remarks_are_no_labels():
    content = table("text,label,Remarks\n", "it is late {n},{c},checked")
    assert layers({"d.csv": content}) == {"d.csv": {"labels": "label"}}


def test_one_odd_id_does_not_make_the_first_row_a_header():
    content = "n/a" + table("", "{n}\tthe last ferry was late again on day {n}\t{odd}")[1:]
    assert lint_files({"d.tsv": content}).read[0].annotations == {"labels": 30}
