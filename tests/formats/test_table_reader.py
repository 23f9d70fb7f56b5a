import csv
import io
import random

import pytest

from annogate.formats import Likeness
from annogate.formats.reading import Reading, Side
from annogate.formats.table.likeness import likeness
from annogate.formats.table.reader import read
from annogate.settings import Settings
from annogate.sources.memory import Memory


class Loaded(Reading):
    """A reading that keeps its documents."""


def load(text, gold=None, path="t.csv", **settings):
    template = load(gold, path="gold.csv", is_gold=True, **settings).summary if gold else None
    is_gold = settings.pop("is_gold", False)
    side = Side(Memory({path: text}), Settings(**settings), is_output=bool(gold), is_gold=is_gold)
    reading = Loaded(side, path, template=template)
    reading.found = list(read(reading))
    return reading


def rows(reading):
    return [(e.covered(d.text), e.label) for d in reading.found for e in d.entities]


def places(reading):
    return [(f.rule, f.line) for f in reading.side.log.findings]


@pytest.mark.parametrize(
    "text",
    [
        "id,label\n007,NA\n8,b c\n",
        "id,label\r007,NA\r8,b c",
        "\ufeffID;Label\r\n007;NA\r\n;\r\n8;b c\r\n\r\n",
        "id\tlabel\n007\tNA\n8\tb c\n",
        "id|label\n007|NA\n8|b c\n",
        'sep=;\n"id";"label"\n"007";"NA"\n"8";"b c"\n',
        ' id , "label" \n"007" , NA \n8, "b c"  \n',
        "Labels of May\n\nid,label\n007,NA\n8,b c\n",
        "Labels of May,,,\n,,,\nid,label,,\n007,NA,,\n8,b c,,\n",
        ",id,label\n0,007,NA\n1,8,b c\n",
        "label,id\nNA,007\nb c,8\n",
        "id,label,score\n007,NA,0.5\n8,b c,0.9\n",
        "007,NA\n8,b c\n",
    ],
)
def test_a_table_as_people_save_it(text):
    reading = load(text)
    assert (rows(reading), places(reading)) == ([("007", "NA"), ("8", "b c")], [])


def test_without_an_id_the_key_is_the_other_columns_in_a_fixed_order():
    expected = [("A | x\\ny \\| z", "1"), ("A | w", "0"), ("A | w", "0")]
    one = load('doc,text,grade\nA,"x\r\ny | z",1\nA,w,0\nA,w,0\n')
    other = load(',grade,text,doc\n5,1,"x\ny | z",A\n6,0,w,A\n7,0,w,A\n', label_column="Grade")
    assert rows(one) == rows(other) == expected
    assert places(one) == []
    assert one.found[0].locate("labels", 1).line == 4
    assert one.found[0].locate_text(len(one.found[0].text) - 1).line == 5


def test_one_column_pairs_by_position():
    assert rows(load("label\na\nb\n")) == [("row 1", "a"), ("row 2", "b")]


def test_only_csv_has_quoting():
    reading = load('text\tlabel\n"Oh, no\ta\nwell" then\tb\n', path="t.tsv")
    assert rows(reading) == [('"Oh, no', "a"), ('well" then', "b")]
    assert rows(load('"id"\t"label"\n1\t"a"\n', path="t.tsv")) == [("1", "a")]


def test_a_first_row_whose_label_recurs_is_not_a_header():
    assert len(rows(load("fine\tpos\nbad\tneg\ngreat\tpos\n", path="t.tsv"))) == 3


def test_all_faults_in_one_run():
    reading = load(
        'id,text,label\n1,a,x\n1,b,x\n2,c,\n3,d,e,x\n4,f\n,g,x\n5,"h,x\n6,"i",x\n7,j,x\n'
    )
    assert sorted(places(reading), key=lambda place: place[1]) == [
        ("duplicate-id", 3),
        ("empty-cell", 4),
        ("ragged-row", 5),
        ("ragged-row", 6),
        ("empty-cell", 7),
        ("syntax", 8),
    ]
    assert [key for key, _ in rows(reading)] == ["1", "1", "6", "7"]


@pytest.mark.parametrize(
    ("text", "settings", "expected"),
    [
        ("\n", {}, ("syntax", None)),
        ("id,label\n1,a\n", {"label_column": "lable"}, ("unknown-column", 1)),
        ("id,id,label\n1,1,a\n", {}, ("syntax", 1)),
        (b"id,label\n1,caf\xe9\n", {}, ("bad-encoding", 2)),
    ],
)
def test_a_table_that_cannot_be_read(text, settings, expected):
    reading = load(text, **settings)
    assert (reading.found, places(reading)) == ([], [expected])


def test_doubtful_rows_are_skipped_aloud():
    reading = load("Exported,today\nid,label\n1,a\nid,label\n2,b\n")
    assert rows(reading) == [("1", "a"), ("2", "b")]
    assert places(reading) == [("dialect", 1), ("dialect", 4)]


@pytest.mark.parametrize(
    "system",
    [
        "grade,text,doc,score\nb,x,A,0.9\n",
        "id,doc,text,grade\n1,A,x,b\n",
        "docID,text,mark\nA,x,b\n",
        "doc,text,grade,prediction\nA,x,a,b\n",
    ],
)
def test_system_output_follows_the_baselines_columns(system):
    reading = load(system, gold="doc,text,grade\nA,x,a\n")
    assert (rows(reading), places(reading)) == ([("A | x", "b")], [])


@pytest.mark.parametrize(
    ("system", "rule"), [("row_id,label\nx,a\n", "unmatched-column"), ("id,text\n1,x\n", "syntax")]
)
def test_system_output_without_a_column_it_needs(system, rule):
    assert places(load(system, gold="id,text,label\n1,x,a\n")) == [(rule, 1)]


@pytest.mark.parametrize("seed", range(40))
def test_what_the_csv_module_writes_is_read_back(seed):
    rng = random.Random(seed)
    table = [
        [str(n), "".join(rng.choices('ab ,;|\t"\n', k=rng.randint(0, 9))), rng.choice(["x", "y,z"])]
        for n in range(rng.randint(1, 30))
    ]
    out = io.StringIO()
    quoting = rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
    writer = csv.writer(out, delimiter=rng.choice(",;\t|"), quoting=quoting)
    writer.writerows([["id", "text", "label"], *table])
    reading = load(out.getvalue())
    assert (rows(reading), places(reading)) == ([(row[0], row[2]) for row in table], [])


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ("id,label\n1,a\n", Likeness.CERTAIN),
        ("Title\nID;Text;Label\n1;x;a\n", Likeness.CERTAIN),
        ("id,case\n72,0\n", Likeness.CERTAIN),
        ("id,name,category,price\n1,tea,drink,2\n", Likeness.PLAUSIBLE),
        ("key,label\n" + "".join(f"k{n},Item {n}\n" for n in range(30)), Likeness.PLAUSIBLE),
        ("name,label,type\nage,Age,int\ncity,City,str\n", Likeness.PLAUSIBLE),
        ("source,label\nweb,a\nweb,a\n", Likeness.CERTAIN),
        ("layer,label,precision,recall,f1\nx,a,1,1,1\ny,a,1,1,1\n", Likeness.PLAUSIBLE),
        ("text,category\nhi,greeting\n", Likeness.CERTAIN),
        ("id,category\n1,drink\n2,drink\n", Likeness.PLAUSIBLE),
        ("", Likeness.DAMAGED),
    ],
)
def test_likeness(head, expected):
    assert likeness(head, Settings()) == expected


def test_a_quote_that_never_closes_costs_only_its_own_row():
    reading = load('id,label\n1,"a\n2,b\n3,c')
    assert (rows(reading), places(reading)) == ([("2", "b"), ("3", "c")], [("syntax", 2)])


@pytest.mark.parametrize(
    ("header", "label", "findings"),
    [
        ("id,label,topic", "y", [("doubtful-column", 1)]),
        ("id,kind,score", "y", []),
        ("id,label,text", "x", []),
        ("id,label,model_confidence", "x", []),
    ],
)
def test_the_labels_are_the_last_column_unless_its_name_says_otherwise(header, label, findings):
    reading = load(f"{header}\n1,x,y\n")
    assert (rows(reading), places(reading)) == ([("1", label)], findings)


def test_a_setting_applies_to_the_side_that_has_the_column():
    reading = load("id,other\n1,b\n", gold="id,grade\n1,a\n", label_column="grade")
    assert (rows(reading), places(reading)) == ([("1", "b")], [])


def test_a_header_may_hold_a_number():
    assert rows(load("town,2020,rank\nx,5,1\ny,6,2\n")) == [("5 | x", "1"), ("6 | y", "2")]


def test_the_labels_are_found_by_their_content():
    reading = load(
        "kind,abstract\nx,the pump failed at night\ny,all is well now\nx,it stuck once more\n"
    )
    assert [label for _, label in rows(reading)] == ["x", "y", "x"]


def test_several_labels_in_a_cell():
    text = "id,label\n1,a;b\n2,\n3, b ; a\n"
    assert rows(load(text, label_separator=";")) == [("1", "a"), ("1", "b"), ("3", "b"), ("3", "a")]
    assert places(load(text, label_separator=";")) == []
    assert sorted(places(load(text))) == [("empty-cell", 3), ("reordered-labels", 4)]


def test_a_row_needs_only_one_of_its_numbered_labels():
    assert places(load("id,label_1,label_2\n1,a,\n2,a,b\n3,,\n")) == [("empty-cell", 4)]


def test_a_row_keeps_its_text_beside_its_id():
    (document,) = load('id,text,label,note\n1,"a\nb",x,\n2,c,y,odd\n').found
    assert document.row_texts == ["a\\nb", "c"]


def test_many_failing_rows_are_one_error():
    assert places(
        load(
            "id,label\n"
            + "".join(f"{n},a,b\n" for n in range(30))
            + "".join(f"k{n},a\n" for n in range(40))
        )
    ) == [("failing-rows", 2)]


@pytest.mark.parametrize(
    ("header", "row", "expected"),
    [
        ("", "this is review number {0}\t{1}", Likeness.CERTAIN),
        ("comments\tbias\thate\n", "this is comment number {0}\t{1}\t{1}", Likeness.CERTAIN),
        ("Text\tName\tMatches\n", "this is passage number {0}\tAna {0}\t{1}", Likeness.LIKELY),
        ("town\tregion\n", "Town{0}\t{1}", Likeness.LIKELY),
    ],
)
def test_texts_with_classes_are_certain_whatever_their_headings(header, row, expected):
    text = header + "".join(row.format(n, "ab"[n % 2]) + "\n" for n in range(30))
    assert likeness(text, Settings()) == expected
    assert len(rows(load(text, path="t.tsv"))) == 30 or expected < Likeness.CERTAIN


@pytest.mark.parametrize(
    "cell", ['[{"start": 7, "end": 11, "labels": ["LOC"], "text": "Oslo"}]', "[(7, 11, 'LOC')]"]
)
def test_spans_in_a_cell_count_from_the_text_as_it_is_written(cell):
    out = io.StringIO()
    table = [
        ["id", "text", "label"],
        [1, " left\r\nOslo", cell],
        [2, "no one", ""],
        [3, "x y", "[{"],
    ]
    csv.writer(out).writerows([*table, [4, " left\r\nOslo", cell]])
    reading = load(out.getvalue())
    assert [each.name for each in reading.found] == ["1", "2", "3", "4"]
    assert (rows(reading), places(reading)) == ([("Oslo", "LOC")] * 2, [("syntax", 5)])


def test_a_csv_of_tabs_whose_quotes_are_only_text():
    reading = load('text\tlabel\n"Oh" no\ta\n"well\tb\n')
    assert (rows(reading), places(reading)) == ([('"Oh" no', "a"), ('"well', "b")], [])
