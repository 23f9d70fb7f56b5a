"""What a newcomer's files must not lead to: a wrong layer, a flood of errors, or silence."""

import json

import pytest

import annogate
from annogate.errors import CannotJudge
from tests.support import ANA, ROOT, TEXT, branch, counts, found, lint_files, score_files, write

CONLL = "Ana B-PER\nran O\n\n"


def table(header, row, count=30):
    rows = (row.format(n=n, odd=n % 2, c=("joy", "fear", "joy")[n % 3]) for n in range(count))
    return "\n".join([*filter(None, [header]), *rows, ""])


@pytest.mark.parametrize(
    ("header", "row", "layers"),
    [
        (
            "Utterance,Speaker,Emotion,Season,Episode",
            "the ferry is late {n},Ana,{c},1,{odd}",
            {"labels": "Emotion"},
        ),
        (
            "text,citeEnd,label,pub_year",
            "the ferry is late {n},1{odd},{c},199{odd}",
            {"labels": "label"},
        ),
        (
            "text,label,votes",
            "the ferry is late {n},{c},{odd}",
            {"labels": "label", "labels:votes": "votes"},
        ),
        (
            "text,option1,label_gold,label_1",
            "the ferry is late {n},{c},{c},{c}",
            {"labels": "label_gold", "labels:label_1": "label_1"},
        ),
        (
            "text,entity_start_rel,gold_label,old_pred,new_pred",
            "the ferry is late {n},{odd},{c},{c},{c}",
            {"labels": "gold_label", "labels:old_pred": "old_pred", "labels:new_pred": "new_pred"},
        ),
        (
            "comment,rude,rude:confidence",
            "the ferry is late {n},{odd},0.{n}5",
            {"labels": "rude"},
        ),
        ("content,type,cost", "the ferry is late {n},{c},{odd}.5", {"labels": "type"}),
        (
            "pair_id,sentence_a,nli_label_en,url,fluency",
            "{n},the ferry is late {n},{c},u{n},{odd}",
            {"labels": "nli_label_en", "labels:fluency": "fluency"},
        ),
        ("text,language", "the ferry is late {n},{c}", {"labels": "language"}),
        ("text,bias_type,cost", "the ferry is late {n},{c},{odd}.5", {"labels": "bias_type"}),
        ("text,film,mood", "the ferry is late {n},films/{odd}.xml,{c}", {"labels": "mood"}),
        ("text,film,origin", "the ferry is late {n},films/{odd}.xml,{c}.txt", None),
        ("", "the ferry is late {n}\t3", {"labels": "2"}),
        ("", "{c}{n:0>2.0f}\tthe ferry from Varn is late once again", None),
    ],
)
def test_the_layers_of_a_table(header, row, layers):
    outcome = lint_files({"a.conll": CONLL, "d.csv": table(header, row)})
    tables = [(each.layers, each.annotations["labels"]) for each in outcome.read[1:]]
    assert (tables, found(outcome)) == ([(layers, 30)] if layers else [], [])


@pytest.mark.parametrize(
    ("row", "is_read"),
    [
        ("late{n}\t{c}", True),
        ("late{n}\tjoy", True),
        ("late{n}\t{odd}", False),
        ("{c}\tlate{n}", False),
        ("late{n}\t{c}\t{n}", False),
    ],
)
def test_a_short_table_with_no_header_is_read_if_it_has_the_classes_beside_it(row, is_read):
    files = {"c/en.tsv": table("", "the ferry is late {n}\t{c}"), "c/eu.tsv": table("", row, 5)}
    outcome = lint_files(files)
    assert sum(each.annotations["labels"] for each in outcome.read) == (35 if is_read else 30)
    assert found(outcome) == ([] if is_read else ["c/eu.tsv unread-file"])


def test_output_need_not_repeat_who_spoke():
    gold = table("text,speaker,label", "the ferry is late {n},Ana,{c}")
    files = {"g.csv": gold, "s.csv": table("text,label", "the ferry is late {n},joy")}
    assert counts(score_files(files, "g.csv", "s.csv"), "labels") == (20, 10, 10)


def test_a_first_row_with_a_sentence_is_no_header():
    rows = "the ferry from Varn was late once again\tanger\n" + table("", "on time on day {n}\t{c}")
    assert lint_files({"d.tsv": rows}).read[0].annotations == {"labels": 31}


def test_a_first_row_with_tags_is_no_header():
    rows = "go to Varn,O O B-city\nis it cold,O O O\n"
    assert lint_files({"d.csv": rows}).read[0].annotations == {"entities": 1}


def test_single_quotes_around_the_texts_that_need_them():
    rows = table("", "{c};the ferry is late {n}") + "joy;'late; and it''s the last'\n"
    outcome = lint_files({"d.csv": rows})
    assert (outcome.read[0].annotations, found(outcome)) == ({"labels": 31}, [])


def test_a_column_that_is_mostly_empty_is_not_the_main_one():
    rows = "".join(f"{n % 2}\t{'' if n % 3 else '*'}\tthe ferry is late {n}\n" for n in range(30))
    outcome = lint_files({"d.tsv": rows})
    assert (outcome.read[0].layers, found(outcome)) == ({"labels": "1", "labels:2": "2"}, [])


def test_a_long_text_that_comes_back_is_not_the_main_column():
    rows = "".join(f"{n % 2}\t{n}\tthe ferry is late on day {n // 3}\n" for n in range(30))
    assert lint_files({"d.tsv": rows}, "d.tsv").read[0].layers == {"labels": "1"}


def test_a_test_set_may_have_no_labels_but_may_not_lose_them(here):
    blind = table("text,label", "the ferry is late {n},")
    assert found(lint_files({"test.csv": blind})) == []
    branch(
        here, {"test.csv": table("text,label", "the ferry is late {n},{c}")}, {"test.csv": blind}
    )
    assert "failing-rows" in {each.rule for each in annogate.check("test.csv").errors}


def test_a_relation_beside_tags_is_a_layer():
    record = {"relation": "works_at", "token": ["Ana", "works"], "ner": ["B-PER", "O"]}
    (read,) = lint_files({"d.json": json.dumps([record])}).read
    assert read.layers == {"entities": "ner", "labels": "relation"}


@pytest.mark.parametrize("words", [5, 2000])
def test_a_tsv_with_quoted_articles_as_pandas_writes_it(words):
    article = f'"Ferry {{n}}, the ""Tern"", is late.\n{"It is wet. " * words}\nMore soon."'
    rows = table("category\ttext\turl", f"{{c}}\t{article}\thttps://example.com/{{n}}")
    outcome = lint_files({"d.tsv": rows})
    assert (outcome.read[0].annotations, found(outcome)) == ({"labels": 30}, [])


def test_dialogues_whose_labels_lie_too_deep_draw_no_error():
    turns = [{"text": f"the ferry is late {n}", "spans": []} for n in range(3)]
    dialogues = json.dumps({key: {"log": {"turns": turns}} for key in "ab"})
    assert found(lint_files({"a.conll": CONLL, "d.json": dialogues})) == ["d.json unread-file"]


def test_a_folder_for_each_class_is_not_passed_over_in_silence():
    texts = {f"news/{n % 5}/{n}": "The ferry is late.\n" * 100 for n in range(60)}
    assert found(lint_files({"a.conll": CONLL * 10_000, **texts})) == ["news/0/0 unread-file"]


def test_a_small_table_of_texts_needs_no_heading_for_its_labels():
    (read,) = lint_files({"d.csv": table("tweet,mood", "the ferry is late {n},{c}", 8)}).read
    assert read.layers == {"labels": "mood"}


def test_webanno_tsv_2_is_named_as_what_it_is():
    old = " # webanno.custom.Name | kind\n#id=1\n#text=Ana ran\n1-1\tAna\tB-PER\t\n1-2\tran\tO\t\n"
    with pytest.raises(CannotJudge, match="WebAnno TSV 2"):
        lint_files({"d.tsv": old})


WEBANNO = (ROOT / "examples/webanno/gold.tsv").read_text("utf-8")
RECORD = json.dumps({"text": "Ana ran", "spans": [{"start": 0, "end": 3, "label": "PER"}]})


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("d.conll", CONLL * 3000, "a b c O\n"),
        ("d.ann", ANA, "a stray line\n"),
        ("d.ann", ANA, "T{n}0\tPER three four\tAna\n"),
        ("d.pubtator", "1|t|Ana ran\n1\t0\t3\tAna\tPER\n", "1\tzero\t3\n"),
        ("d.tsv", WEBANNO, "a stray line\n"),
        ("d.jsonl", f"{RECORD}\n" * 50, '{{"text": "a\n'),
        ("d.csv", table("text,label", "late {n},{c}", 3000), "a,b,c\n"),
    ],
    ids=range(7),
)
def test_many_bad_lines_are_one_error(name, good, bad):
    files = {name: good + "".join(bad.format(n=n) for n in range(300)), "d.txt": TEXT}
    outcome = lint_files(files, name, **{"format": "brat"} if name == "d.ann" else {})
    assert [each.rule for each in outcome.errors] == ["failing-rows"]


def test_where_most_rows_fail_the_others_draw_no_errors():
    rows = "a O\nb I-PER\nc B-LOC\n\n" * 40 + "".join(
        f"{'x ' * (n % 9 + 2)}O\n" for n in range(190)
    )
    assert [each.rule for each in lint_files({"d.conll": rows}).errors] == ["failing-rows"]


@pytest.mark.parametrize(
    ("name", "is_named"), [("corpus.dat", True), ("train.dat", True), ("vocab.txt", False)]
)
def test_a_small_file_that_is_read_does_not_hide_a_large_one_that_is_not(name, is_named):
    files = {"sample.conll": CONLL, name: "<<the ferry>> is late {{again}}\n" * 4000}
    assert found(lint_files(files)) == ([f"{name} unread-file"] if is_named else [])


@pytest.mark.parametrize("line", ["word{n}\n", "The {very}late ferry {n} came in.\n"])
def test_a_split_of_bare_words_or_sentences_draws_no_warning(line):
    bare = "".join(line.format(n=n, very="very " * (n % 3)) for n in range(5000))
    outcome = lint_files({"train.tsv": "Ana\tB-PER\nran\tO\n\n" * 20_000, "test.tsv": bare})
    assert [each.path for each in outcome.unread] == ["test.tsv"]
    assert "test.tsv unread-file" not in found(outcome)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("d.bracket", "(S (NP (NNP (Port Varn))) (VP (VB (shut)) (RB (early)) (Z (.))))\n" * 9),
        ("d.txt", "<p1>Ana</p1> met <p2>Bo</p2> there\n" * 9),
        ("d.txt", "<DOC>\nThen <PER>Ana</PER> ran\n</DOC>\n" * 9),
        ("d.bmes", "Ana S-PER\nran O\ntoVarn O^S-LOC\nandback O^O\n\n" * 9),
        ("d.csv", table("corpus,text,num_words", "news,the ferry is late {n},{odd}")),
        ("d.csv", table("title,journal,set", "On the late ferry {n},{c},{odd}")),
        ("d.conllu", "# a\n" + "1\tAna\tAna\tX\tX\t_\t0\troot\t_\t_\tA0\t_\n\n" * 12),
        ("d.txt", "use\tB\t0\nit\to\t0\nup\tI\t1\nnow\tO\t0\n\n" * 9),
        ("d.csv", table("text,rater,label", "the ferry is late {n},{odd},{odd}.5")),
        ("d.jsonl", table("", '{{"text": "late {n}", "label": {odd}.5}}')),
    ],
    ids=range(10),
)
def test_what_only_resembles_a_format_is_left_unread(name, content):
    outcome = lint_files({"a.conll": CONLL, name: content})
    assert ([each.path for each in outcome.unread], outcome.errors) == ([name], [])


def test_tags_for_the_parts_of_a_token_are_no_type():
    outcome = lint_files({"d.conll": CONLL * 9 + "PortVarn B-LOC^I-LOC\n"})
    assert [each.rule for each in outcome.errors] == ["bad-tag"]


@pytest.mark.parametrize(
    ("content", "format_name"),
    [
        ("words\tlabels\tsentence_id\n" + "सीता\tPER\t1\nघरी\tO\t1\nगेली\tO\t1\n" * 9, "conll"),
        ("".join(f"{n // 3 % 2} {'सीता घरी ' * (n % 7 + 1)}\n" for n in range(30)), "line-by-line"),
    ],
    ids=range(2),
)
def test_words_may_have_combining_marks(content, format_name):
    assert [each.format for each in lint_files({"d.txt": content}).read] == [format_name]


def test_a_header_that_is_repeated_often_is_one_warning():
    content = table("text,label", "the ferry is late {n},{c}") + "text,label\n" * 3
    assert found(lint_files({"d.csv": content})) == ["d.csv:32 dialect"]


def test_records_whose_class_is_named_for_their_text():
    row = '{{"claim": "the ferry is late {n}", "claim_label": "{c}"}}'
    outcome = lint_files({"d.jsonl": table("", row)})
    assert [each.layers for each in outcome.read] == [{"labels": "claim_label"}]


def test_a_long_file_that_is_named_as_a_corpus_is_not_passed_over():
    scores = table("comment;rude", "the ferry is late {n};0.{n}1", 2000)
    outcome = lint_files({"a/a.conll": CONLL * 9000, "Rude_Dataset.csv": scores})
    assert "Rude_Dataset.csv unread-file" in found(outcome)


@pytest.mark.parametrize(
    ("content", "layers", "count"),
    [
        ("The ferry is late.\t3, 8\n" + table("", "the ferry is late {n}\t{odd}"), "2", 31),
        (table("", "5723429782550487{n:02},{c}"), "2", 30),
        (table("id,frase,label_final", "{n},tarde {n},1"), "label_final", 30),
    ],
    ids=range(3),
)
def test_more_tables_of_labels(content, layers, count):
    (read,) = lint_files({"d.tsv": content}).read
    assert (read.layers, read.annotations) == ({"labels": layers}, {"labels": count})


@pytest.mark.parametrize(
    ("header", "row", "main"),
    [
        ("", "r{n}\t{odd}\tthe ferry is late {n}\ttrain", "2"),
        ("tweet_id\trude\tirony", "5723429782550487{n:02}\t{odd}\t{c}", "irony"),
        (
            "text\trude_majority\trude_a\trude_b\trater_b",
            "the ferry is late {n}\t{odd}\t{odd}\t{odd}\t{c}",
            "rude_majority",
        ),
    ],
)
def test_the_main_column_is_no_split_or_rater(header, row, main):
    (read,) = lint_files({"d.tsv": table(header, row)}).read
    assert read.layers["labels"] == main


def test_a_claim_is_a_text():
    content = table("id,claim,sentence,label", "{n},it is late {n},the ferry is late {n},{c}")
    assert lint_files({"d.csv": content}).read[0].text_fields == ["id", "claim", "sentence"]


def test_a_parsers_probability_is_no_part_of_its_tree():
    tree = "(S (NP (NN rain)) (VP (VBD fell)))"
    outcome = score_files({"gold/d.mrg": f"{tree}\n", "system/d.mrg": f"{tree} (p=4.3e-29)\n"})
    assert (found(outcome), counts(outcome, "brackets")) == ([], (3, 0, 0))


def test_a_look_alike_is_read_where_the_settings_say_how():
    content = "use\tB\tB-ACT\nit\to\tO\nup\tI\tB-ACT\nnow\tO\tO\n\n" * 9
    with pytest.raises(CannotJudge, match="gaps"):
        lint_files({"d.txt": content})
    (read,) = lint_files({"d.txt": content}, tag_column=3).read
    assert read.annotations == {"entities": 18}


def test_the_words_b_o_and_i_are_no_gap():
    rows = [
        "1 Non non ADV B _ 0 root _ _",
        "2 o o CCONJ CC _ 1 cc _ _",
        "3 I il DET RD _ 1 det _ _",
    ]
    sentence = "\n".join(rows).replace(" ", "\t") + "\n\n"
    assert [each.format for each in lint_files({"d.conllu": sentence * 3}).read] == ["conllu"]


def test_one_look_alike_among_many_files_has_each_of_the_others_looked_at():
    joined = "toVarn O^S-LOC\nandback O^O\n\n" * 9
    files = {f"c/{n:02}.bmes": joined if n in (0, 29) else "Ana S-PER\nran O\n" for n in range(30)}
    assert [each.path for each in lint_files(files).unread] == ["c/00.bmes", "c/29.bmes"]


@pytest.mark.parametrize("name", ["output", "pipeline"])
def test_classes_within_objects_beside_a_copy_of_the_gold_are_not_passed_over(name):
    rows = [{"id": n, "text": f"the ferry is late {n}", "label": "ab"[n % 2]} for n in range(12)]
    gold = "".join(json.dumps(row) + "\n" for row in rows)
    output = "".join(json.dumps(row | {name: {"label": "a", "score": 0.9}}) + "\n" for row in rows)
    with pytest.raises(CannotJudge, match=f'predictions in "{name}"'):
        score_files({"gold.jsonl": gold, "system.jsonl": output}, "gold.jsonl", "system.jsonl")


def test_a_treebank_of_graded_phrases():
    (read,) = lint_files({"d.txt": "(3 (2 It) (4 (2 is) (4 fine)))\n" * 3}).read
    assert (read.format, read.annotations) == ("penn", {"brackets": 6})


def test_quotes_tell_that_offsets_count_tokens_in_a_script_with_no_spaces():
    spans = [{"span": [1, 2], "type": "LOC", "text": "渡口"}]
    record = {"text": "到了渡口了", "tokens": ["到了", "渡口", "了"], "entities": spans}
    outcome = lint_files({"d.jsonl": json.dumps(record)})
    assert (outcome.read[0].choices["offset-unit"], found(outcome)) == ("tokens", [])


def test_the_only_field_that_is_named_like_a_text_is_the_text():
    spans = [{"start_offset": 0, "end_offset": 3, "label": "PER", "text": "Ana"}]
    outcome = lint_files({"d.json": json.dumps([{"doc_text": TEXT, "entities": spans}])})
    assert (outcome.read[0].text_fields, found(outcome)) == (["doc_text"], [])


def test_sentences_that_have_an_object_for_each_token():
    sentence = [{"text": "Ana", "ner": "B-PER"}, {"text": "ran", "ner": "O"}]
    assert lint_files({"d.json": json.dumps([sentence] * 3)}).read[0].annotations == {"entities": 3}


def test_xml_items_with_their_class_in_an_attribute():
    pair = '<pair entailment="{c}" id="{n}"><t>it is late {n}</t><h>it is not early</h></pair>'
    gold = f"<corpus>\n{table('', pair)}</corpus>\n"
    files = {"gold/d.xml": gold, "system/d.xml": gold.replace("fear", "joy", 1)}
    assert counts(score_files(files), "attributes") == (29, 1, 1)


@pytest.mark.parametrize(("name", "errors"), [("d.xml", 1), ("d.sgm", 0)])
def test_markup_that_is_not_well_formed_is_xml_only_by_its_suffix(name, errors):
    outcome = lint_files({"a.conll": CONLL, name: "<DOC>Then <PER>Ana<END> ran</DOC>\n"})
    assert (len(outcome.errors), len(outcome.unread)) == (errors, 1 - errors)


def test_relations_whose_ids_are_all_a_bare_letter():
    spans = ANA + "T2\tPER 8 10\tBo\nR\tmet Arg1:T1 Arg2:T2\nR\tsaw Arg1:T2 Arg2:T1\n"
    outcome = lint_files({"d.txt": TEXT, "d.ann": spans})
    assert (found(outcome), outcome.read[0].annotations["relations"]) == (["d.ann:3 dialect"], 2)


def test_a_named_file_in_a_folder_of_texts_outside_the_project(here, monkeypatch):
    write(here, {"data/texts/d.txt": CONLL, "project/notes.md": ""})
    monkeypatch.chdir(here / "project")
    assert [read.format for read in annogate.lint("../data/texts/d.txt").read] == ["conll"]
