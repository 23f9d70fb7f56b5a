import json
import os
from functools import partial

import pytest

from annogate import cli
from tests.fixes.fixing import read
from tests.support import ANA, BO, OSLO, TEXT, run_files, write

pytestmark = pytest.mark.usefixtures("here")

RELATIONS = {"0": "root", "_": "_"}


def majority(name, *contents, **more):
    for annotator, content in zip("abc", contents, strict=False):
        write(annotator, {name: content, **more})
    assert cli.run(["agree", *"abc"[: len(contents)], "--merge", "gold"]) == 0
    return read(f"gold/{name}")


def test_brat_keeps_its_notes_and_the_disputes_are_listed(capsys):
    met, note = "R1\tMet Arg1:T1 Arg2:T2\n", "#1\tAnnotatorNotes T2\tsure\n"
    first = ANA + "T2\tORG 14 18\tOslo\nR1\tIn Arg1:T1 Arg2:T2\n#1\tAnnotatorNotes T2\tor LOC\n"
    sides = first, ANA + BO + met + note, ANA + BO + OSLO + met
    assert majority("d.ann", *sides, **{"d.txt": TEXT}) == ANA + BO + met + note
    assert read("gold/d.txt") == TEXT
    lines = [" ".join(each.split()) for each in capsys.readouterr().out.splitlines()]
    assert 'ORG "Oslo" a/d.ann:2 a left out 1 of 3' in lines
    assert 'PER "Bo" b/d.ann:2 b, c kept 2 of 3' in lines
    assert lines[-1] == "Wrote 3 annotations to gold, and left out 3 that no majority has."


def test_conll_is_retagged():
    def rows(*tags):
        return "".join(f"{w} X {t}\n" for w, t in zip(TEXT.split(), tags, strict=True))

    first, second = rows("B-P", "I-P", "O", "O", "B-L"), rows("B-P", "O", "B-P", "O", "O")
    expected = rows("B-P", "O", "B-P", "O", "B-L")
    assert majority("d.conll", first, second, expected) == expected


def test_records_are_gathered_from_whoever_has_them():
    def record(text, *spans):
        return json.dumps({"text": text, "label": [[*each, "P"] for each in spans]}) + "\n"

    ana, bo, eva = (0, 3), (8, 10), record("Eva ran.", (0, 3))
    sides = record(TEXT, (4, 7), ana), record(TEXT, ana, bo) + eva, record(TEXT, bo) + eva
    assert majority("d.jsonl", *sides) == record(TEXT, ana, bo) + eva


def test_a_row_with_no_majority_is_left_out():
    sides = (f"id,label\n1,{a}\n2,{b}\n3,x\n" for a, b in ("xx", "yy", "yz"))
    write(".", dict(zip(("a.csv", "b.csv", "c.csv"), sides, strict=True)))
    assert cli.run(["agree", "a.csv", "b.csv", "c.csv", "--merge", "gold.csv"]) == 0
    assert read("gold.csv") == "id,label\n1,y\n3,x\n"


def test_pubtator_gets_the_mentions_that_the_first_annotator_lacks():
    head, ana, bo = f"7|t|{TEXT}", "7\t0\t3\tAna\tPER\n", "7\t8\t10\tBo\tPER\n"
    assert majority("d.pubtator", head + ana, head + bo, head + bo) == head + bo


def test_pubtator_votes_on_a_mention_and_on_its_concept_apart():
    head, ana, bo = f"7|t|{TEXT}", "7\t0\t3\tAna\tPER{}\n", "7\t8\t10\tBo\tPER{}\n"
    more = "\n8|t|Eva ran.\n8\t0\t3\tEva\tPER\n"
    sides = [head + ana.format(f"\tD{a}") + bo.format(f"\tD{b}") for a, b in ("11", "22", "23")]
    expected = head + ana.format("\tD2") + bo.format("") + more
    assert majority("d.pubtator", sides[0], sides[1] + more, sides[2] + more) == expected


def treebank(*words, name="s1"):
    """Each word is its form, UPOS, HEAD, DEPS and MISC."""
    rows = (
        f"{n}\t{form}\t_\t{upos}\t_\t_\t{head}\t{RELATIONS.get(head, 'dep')}\t{deps}\t{misc}\n"
        for n, (form, upos, head, deps, misc) in enumerate(map(str.split, words), 1)
    )
    return f"# sent_id = {name}\n{''.join(rows)}\n"


def test_a_treebank_is_voted_on_cell_by_cell():
    ran = "ran VERB 0 0:root _"
    sides = (
        treebank("Ana NOUN 3 3:dep SpaceAfter=No", ran, "off ADP 2 2:dep|1:x NER=B-LOC"),
        treebank("Ana PROPN 2 2:dep NER=B-PER", ran, "off ADV 2 2:dep _"),
        treebank("Ana PROPN 2 2:dep NER=B-PER", ran, "off PART 1 2:dep _"),
    )
    expected = treebank("Ana PROPN 2 2:dep SpaceAfter=No|NER=B-PER", ran, "off _ 2 2:dep NER=O")
    assert majority("d.conllu", *sides) == expected


def test_a_word_with_no_agreed_head_is_left_for_a_person():
    def sentence(head):
        return treebank("a X 0 _ _", "b X 1 _ _", f"c X {head} _ _")

    assert majority("d.conllu", sentence(1), sentence(2)) == sentence("_")


def test_majorities_that_make_a_cycle_are_pointed_out(capsys):
    def sentence(heads):
        return treebank("a X 0 _ _", *(f"w{n} X {head} _ _" for n, head in enumerate(heads)))

    assert majority("d.conllu", *map(sentence, ("142", "312", "341"))) == sentence("342")
    assert "That leaves 1 error to settle: annogate lint gold" in capsys.readouterr().out


def articles(*texts):
    inner = "".join(f'<article id="{n}">{text}</article>\n' for n, text in enumerate(texts, 1))
    return f"<?xml version='1.0'?>\n<!-- a > b -->\n<articles>\n{inner}</articles>\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_inline_xml_keeps_its_markup_and_gets_the_tags_that_it_lacks(line_end):
    rest, more = " &amp;\n{}R&#246;m{}", "<per>Eva</per> ran."
    sides = (
        articles(
            '<per id="e1" sure="no">Ana</per> <x>met</x> Bo <loc>Oslo</loc>' + rest.format("", "")
        ),
        articles(
            '<per sure="yes">Ana</per> met <org><per id="e1">Bo</per> Oslo</org>'
            + rest.format("<loc>", "</loc>"),
            more,
        ),
        articles(
            '<per sure="yes">Ana</per> met <org><per id="e7">Bo</per> <loc>Oslo</loc></org>'
            + rest.format("<loc>", "</loc>"),
            more,
        ),
    )
    expected = articles(
        '<per id="e1" sure="yes">Ana</per> met <org><per id="e2">Bo</per> <loc>Oslo</loc></org>'
        + rest.format("<loc>", "</loc>"),
        more,
    )
    found = majority("d.xml", *(each.replace("\n", line_end) for each in sides))
    assert found == expected.replace("\n", line_end)


def json_lines(records):
    return "".join(json.dumps(each) + "\n" for each in records)


@pytest.mark.parametrize("write_all", [json_lines, json.dumps, partial(json.dumps, indent=1)])
@pytest.mark.parametrize(("x", "y", "z"), ["xyz", (0, 1, 2)])
def test_json_classes(write_all, x, y, z):
    def rows(*labels):
        texts = "Good day", "Bad day", "Some day"
        records = ({"text": t, "label": c} for t, c in zip(texts, labels, strict=True))
        return write_all([each for each in records if each["label"] is not None])

    write(".", {"a.json": rows(x, x, x), "b.json": rows(y, y, x), "c.json": rows(y, z, x)})
    assert cli.run(["agree", "a.json", "b.json", "c.json", "--merge", "gold.json"]) == 0
    assert read("gold.json") == rows(y, None, x)


@pytest.mark.parametrize(
    "spell", [list, lambda classes: {name: float(name in classes) for name in "xyz"}]
)
@pytest.mark.parametrize("more", [{}, {"spans": [{"start": 0, "end": 3, "label": "P"}]}])
def test_several_json_classes_for_a_record(spell, more):
    def rows(classes):
        texts = {"Ana met Bo": classes, "Eva ran off": "x"}
        return json_lines({"text": t, "cats": spell(c), **more} for t, c in texts.items())

    assert majority("d.jsonl", rows("xz"), rows("xy"), rows("y")) == rows("xy")


def test_json_tags_are_retagged():
    def rows(*tags, intent):
        return json_lines([{"tokens": ["Ana", "met", "Bo"], "ner_tags": tags, "intent": intent}])

    expected = rows("B-P", "O", "B-P", intent="b")
    assert majority("d.jsonl", rows("B-P", "I-P", "O", intent="a"), expected, expected) == expected


def test_nothing_is_written_from_files_with_errors():
    write(".", {"a/d.txt": TEXT, "a/d.ann": ANA, "b/d.txt": f"So {TEXT}", "b/d.ann": ANA})
    assert cli.run(["agree", "a", "b", "--merge", "gold"]) == 1
    assert not os.path.exists("gold")


def test_alpha_for_spans_is_that_of_a_table_of_the_words_tags():
    anns = {"a": ANA + BO, "b": ANA + OSLO, "c": ANA + BO + OSLO}
    files = {
        f"{name}/d.{s}": x for name, ann in anns.items() for s, x in (("ann", ann), ("txt", TEXT))
    }
    # Of 18 values, 11 are outside, 5 PER and 2 LOC. Two words have two unlike coincidences each.
    expected = 1 - 17 * 4 / (18**2 - 11**2 - 5**2 - 2**2)
    assert run_files("agree", files, *anns).agreement.alpha == pytest.approx(expected)
