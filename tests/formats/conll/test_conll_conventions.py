"""Conventions that a whole file keeps, each of which would otherwise be a flood of errors."""

import pytest

import annogate
from annogate.errors import CannotJudge
from tests.support import annogate as command
from tests.support import branch, counts, found, lint_files, score_files, write

WORDS = ["the", "night", "ferry", "is", "late"]
PARTS = ["DET", "NOUN", "NOUN", "AUX", "ADJ"]


def sentences(row, tags, count=12, end="\n"):
    return "".join(
        "".join(
            row.format(n=n, word=f"{word}{n % 5}", tag=tag)
            for word, tag in zip(WORDS, tags, strict=True)
        )
        + end
        for n in range(count)
    )


@pytest.mark.parametrize(
    "content",
    [
        sentences("{word}\t{tag}\n", PARTS),
        sentences("{word}\tlemma\t{tag}\n", PARTS),
        sentences("{word} {tag}\n", ["en", "en", "hi", "hi", "hi"]),
        sentences("{word}\t{tag}\n", PARTS, end="</s>\n"),
        "SentID,Word,POS\n" + sentences("{n},{word},{tag}\n", ["d", "n", "n", "v", "a"], end=""),
    ],
    ids=range(5),
)
def test_a_tag_for_each_token(content):
    (read,) = lint_files({"d.txt": content}).read
    assert (read.format, read.choices["scheme"]) == ("conll", "per-token")
    assert read.annotations == {"entities": 60}


def test_zero_as_the_commonest_token_is_no_outside_tag():
    words = [f"w{n}" if n % 9 else "0" for n in range(150)]
    rows = (f"{word} {PARTS[n % 5]}\n" + "\n" * (n % 10 == 9) for n, word in enumerate(words))
    assert lint_files({"d.txt": "".join(rows)}).read[0].annotations == {"entities": 150}


def test_a_model_may_give_every_token_one_tag():
    gold, system = (sentences("{word} {tag}\n", tags) for tags in (PARTS, ["NOUN"] * 5))
    assert counts(score_files({"gold/d.txt": gold, "system/d.txt": system})) == (24, 36, 36)


def test_the_scheme_can_be_asked_for_beside_spans():
    gold = sentences("{word} {tag} O\n", PARTS)
    files = {"gold/d.conll": gold, "system/d.conll": gold.replace("ADJ", "ADV")}
    assert counts(score_files(files, scheme="per-token")) == (48, 12, 12)


def test_parts_of_speech_do_not_stand_in_for_a_column_that_was_lost(here):
    base = sentences("{word} {tag} B-X\n", PARTS)
    branch(here, {"d.conll": base}, {"d.conll": base.replace(" B-X", "")})
    assert "d.conll:1 syntax" in found(annogate.check())


@pytest.mark.parametrize("tags", [["X"] * 5, ["O"] * 5, ["_"] * 5, PARTS[::-1]])
def test_damage_to_parts_of_speech_fails(here, tags):
    base, damaged = (sentences("{word} {tag}\n", each) for each in (PARTS, tags))
    branch(here, {"d.txt": base}, {"d.txt": damaged})
    assert not annogate.check(min_f1=0.9)


NESTED = "Varn\tB-ORG\tB-LOC\nFerries\tI-ORG\nsail\tO\t# checked\n.\tO\nOn\tO\n\n"


def test_nested_tags_and_remarks_after_the_columns():
    outcome = lint_files({"d.conll": NESTED})
    assert found(outcome) == ["d.conll:1 dialect"]
    assert (outcome.read[0].ignored, outcome.read[0].annotations) == (["3"], {"entities": 1})


def test_a_change_to_them_is_named(here):
    branch(here, {"d.conll": NESTED}, {"d.conll": NESTED.replace("B-LOC", "B-PER")})
    assert "column 3" in command("check").stdout


@pytest.mark.parametrize("row", ["Varn\tB-ORG\tB-LOC\n", "Varn\tO\tO\n" * 2])
def test_other_long_rows_are_errors(row):
    assert found(lint_files({"d.conll": row + "sail\tO\n" * 5}))[0] == "d.conll:1 syntax"


QUOTE = "said O\nGo B-SAY\nnow I-SAY\n\nHurry I-SAY\nup L-SAY\nAna U-PER\n\n"


def test_entities_that_run_on_over_sentences_throughout():
    assert found(lint_files({"d.conll": QUOTE * 20})) == ["d.conll:5 dialect"]


@pytest.mark.parametrize("content", [QUOTE * 19, QUOTE * 20 + "Ana U-PER\n\n" * 200])
def test_a_few_that_do_are_errors(content):
    assert {each.rule for each in lint_files({"d.conll": content}).errors} == {"bad-transition"}


def test_one_bad_tag_throughout_is_one_finding():
    content = "Ana B-PER\nran O\nfar O\naway O\nagain O\ntoday TIME\n\n" * 30
    (error,) = lint_files({"d.conll": content}).errors
    assert '(30 tokens have the tag "TIME")' in error.message


def test_letters_of_a_tagset_of_its_own_are_not_read_as_a_scheme():
    with pytest.raises(CannotJudge, match="no annotation files"):
        lint_files({"d.txt": sentences("{word} {tag}\n", ["B", "O", "O", "N", "E"])})


def test_zero_for_outside_beside_the_word_i():
    content = "I\t0\nmet\t0\nAna\tPER\nthere\t0\nlast\t0\nnight\t0\nby\t0\n\n" * 9
    assert lint_files({"d.txt": content}).read[0].annotations == {"entities": 9}


def test_word_boundaries():
    content = "渡\tB\n口\tE\n了\tS\n\n" * 9
    assert lint_files({"d.txt": content}).read[0].annotations == {"entities": 18}


def test_a_report_of_scores_by_tag_is_no_corpus():
    rows = "".join(f"  {p}-{label} 0.8 0.7 0.75 12\n" for label in ("PER", "LOC") for p in "BI")
    assert len(lint_files({"a.conll": NESTED, "f1.txt": f"0.8\n\n{rows}"}).unread) == 1


LISTED = "Varn B-ORG|B-LOC\nFerries I-ORG\nsail O\n\n"


def test_cells_that_list_nested_tags_throughout(here):
    outcome = lint_files({"d.conll": LISTED * 20})
    assert (found(outcome), outcome.read[0].annotations) == (
        ["d.conll:1 dialect"],
        {"entities": 20},
    )
    branch(here, {"d.conll": LISTED * 20}, {"d.conll": LISTED.replace("LOC", "PER") + LISTED * 19})
    assert "2 (nested)" in command("check").stdout


def test_a_fix_leaves_nested_tags_as_they_are(here):
    content = LISTED * 20 + "Bo I-PER|B-LOC\n\n"
    write(here, {"d.conll": content})
    command("lint", "--fix", "--unsafe-fixes", "d.conll")
    assert (here / "d.conll").read_text() == content


@pytest.mark.parametrize("quote", ['""""', '"\\""'])
@pytest.mark.parametrize("number", ["", "1\t"])
def test_every_cell_in_quotes_between_tabs(quote, number):
    gold = 'Ana\tB-PER\n"\tO\n"so"\tO\n\n'
    rows = ['"Ana"\t"B-PER"', f'{quote}\t"O"', '"""so"""\t"O"']
    system = "".join(f"{number}{row}\n" for row in rows)
    outcome = score_files({"gold/d.tsv": gold, "system/d.tsv": system})
    assert (found(outcome), counts(outcome)) == ([], (1, 0, 0))
