import pytest

from annogate.formats import Likeness
from annogate.formats.conll.likeness import likeness
from annogate.settings import Settings
from tests.formats.conll.test_conll_reader import content, load
from tests.support import counts, found, lint_files, score_files

READ = ("Ana Ruiz sang , yes\nin León today\n", [("Ana Ruiz", "PER"), ("León", "LOC")])
CLEAN = "Ana\tB-PER\nRuiz\tI-PER\nsang\tO\n,\tO\nyes\tO\n\nin\tO\nLeón\tB-LOC\ntoday\tO\n"
CSV = (
    '{0},Ana,B-PER\n{1},Ruiz,I-PER\n{1},sang,O\n{1},",",O\n{1},yes,O\n'
    "{2},in,O\n{3},León,B-LOC\n{3},today,O\n"
)


@pytest.mark.parametrize(
    ("text", "warnings"),
    [
        (CLEAN.replace("B-", "").replace("I-", ""), 0),
        (CLEAN.replace("\tO", "\t0"), 1),
        (CLEAN.replace("\tO", "\t_"), 0),
        (CLEAN.replace("I-PER", "I"), 1),
        (CLEAN.replace("\t", "\tSpaceAfter=No|name="), 0),
        (
            "; Ana Ruiz sang\n$<Ana Ruiz:PER> sang\n"
            + CLEAN.replace("\n\n", "\n\n; in León\n$in <León:LOC>\n"),
            0,
        ),
        ("<TITLE>\t\n" + CLEAN.replace("\n\n", "\n<BODY>\n"), 1),
        ("sentence_id,words,labels\n" + CSV.format(0, 0, 1, 1), 0),
        ("Sentence #,Word,Tag\n" + CSV.format("Sentence: 1", "", "Sentence: 2", ""), 0),
        (CSV.format("a", "a", "b", "b"), 0),
        (
            "".join(
                '"' + row.replace("\t", '","') + '"\n' if row else "\n"
                for row in ("token\ttag\n" + CLEAN).splitlines()
            ),
            0,
        ),
        ("TOKEN\tCOARSE\n" + CLEAN, 0),
    ],
)
def test_a_convention_that_is_kept_throughout_is_at_most_one_warning(text, warnings):
    words, entities, findings = content(text)
    assert ((words, entities), [rule for _, rule in findings]) == (READ, ["dialect"] * warnings)
    assert likeness(text, Settings()) == Likeness.CERTAIN


def test_bare_types_that_first_come_after_the_sample():
    assert content("w\tO\n" * 300 + "Ana\tPER\n")[1:] == ([("Ana", "PER")], [])


def test_a_stray_prefix_among_bare_types_is_the_one_finding():
    assert content("Ana\tPER\nran\tO\noff\tO\n\n" * 30 + "Bo\tB-PER\n")[2] == [
        (121, "bad-transition")
    ]


def test_output_follows_its_gold_into_bare_types():
    files = {
        "g.tsv": "Ana\tPER\nran\tO\nto\tO\n\nin\tO\n",
        "p.tsv": "Ana\tPER\nran\tPER\nto\tPER\n\nin\tO\n",
    }
    outcome = score_files(files, *files)
    assert (counts(outcome), found(outcome)) == ((0, 1, 1), [])


def test_a_bare_i_among_typed_ones_is_a_slip():
    assert content("a B-X\nb I-X\nc B-X\nd I-X\ne B-X\nf I\n")[2] == [(6, "bad-transition")]


def test_a_type_may_hold_a_space_unless_its_first_word_is_a_type():
    assert content("a O\nb O\nchef B-Job title\n")[1:] == (
        [("chef", "Job title")],
        [(3, "dialect")],
    )
    entities = [("a", "PER"), ("b", "PER")]
    assert content("a B-PER\nc O\nb B-PER check\n")[1:] == (entities, [(3, "syntax")])


@pytest.mark.parametrize(("bad", "good", "expected"), [(19, 0, 19), (20, 81, 20), (20, 79, 1)])
def test_a_fifth_of_the_rows_failing_is_one_error(bad, good, expected):
    findings = content("a\tB-X\n" + "b\tO\n" * good + "c\n" * bad)[2]
    assert [rule for _, rule in findings] == [
        "syntax" if expected > 1 else "failing-rows"
    ] * expected


def test_the_one_error_is_no_old_fault_once_a_row_under_it_changes():
    text = "a\tB-X\n" + "c\n" * 30
    subjects = [load(each)[1][0].subjects for each in (text, "\n" + text, text + "d\n")]
    assert subjects[0] == subjects[1] != subjects[2]


def test_a_test_set_whose_tags_are_masked_has_no_entities():
    text = "TOKEN\tNE-COARSE\tMISC\nI\t_\t_\nB\t_\tEndOfLine\nran\t_\t_\n"
    assert content(text) == ("I B ran\n", [], [])
    assert likeness(text, Settings()) == Likeness.CERTAIN


def test_a_sentence_id_that_goes_back_is_one_warning():
    text = "sentence_id,word,tag\n0,a,B-X\n1,b,O\n0,c,O\n1,d,O\n"
    assert content(text) == ("a\nb\nc\nd\n", [("a", "X")], [(4, "sentence-id-reused")])


def test_sentence_ids_may_start_again_in_each_document():
    text = "doc_id,sent_id,word,tag\nx,0,a,B-X\nx,0,b,O\nx,1,c,O\ny,0,d,O\nz,0,e,O\n"
    assert content(text) == ("a b\nc\nd\ne\n", [("a", "X")], [])


@pytest.mark.parametrize(("token", "expected"), [("\u200b", 1), (" Bo", 1), ("a\u200cb", 0)])
def test_invisible_tokens(token, expected):
    assert content(f"Ana\tB-PER\n{token}\tO\n")[2] == [(2, "invisible-token")] * expected


def test_a_long_sentence_is_a_warning_only_with_many_endings_among_short_ones():
    short = "Ana\tB-PER\nran\tO\n.\tO\n"
    assert content(f"{short}\n" * 20 + short * 100)[2] == [(81, "run-on-sentence")]
    assert content(f"{short}\n" * 20 + "and\tO\n" * 300)[2] == []
    assert content(f"{short * 100}\n" * 3)[2] == []
    assert content(f"{short}\n" * 20 + "art\tO\n.\tO\n19\tO\n" * 100)[2] == []


def test_many_blank_tokens_are_one_warning():
    sentence = "Ana\tB-PER\n\u200b\tO\n" + "ran\tO\n" * 150 + "\n"
    assert content(sentence * 25)[2] == [(2, "invisible-token")]


@pytest.mark.parametrize(
    "system",
    [
        "B-PER I-PER O O O\nO O B-LOC\n",
        "B-PER\nI-PER\nO\nO\nO\n\nO\nO\nB-LOC\n",
        '[["B-PER", "I-PER", "O", "O", "O"], ["O", "O", "B-LOC"]]',
        '["B-PER", "I-PER", "O", "O", "O"]\n["O", "O", "B-LOC"]\n',
        '{"pred": ["B-PER", "I-PER", "O", "O", "O"]}\n{"pred": ["O", "O", "B-LOC"]}\n',
    ],
)
def test_tags_with_no_tokens_are_laid_on_the_golds(system):
    outcome = score_files({"g.conll": CLEAN, "p.txt": system}, "g.conll", "p.txt")
    assert (counts(outcome), found(outcome)) == ((1, 1, 1), [])


@pytest.mark.parametrize(
    "head",
    [
        "We measured the Type-I error of each test over forty runs.\n",
        "Cells lack MHC-I here\nMice lack MHC-I too\n",
        "O\nB-PER\nI-PER\n",
        "it was a fine and long day\tO\nit was a cold and dark night\tB-bad\n",
        "1\tAna\tAna\tPROPN\t_\t_\t2\tnsubj\t_\tname=B-PER\n2\tran\trun\tVERB\t_\t_\t0\troot\t_\tname=O\n",
        "#begin document (a); part 000\na 0 0 Ana B-PER (1)\na 0 1 ran O -\n",
        "a\t0\nb\t1\nc\t0\n\nd\t0\n",
    ],
)
def test_what_is_not_certainly_conll(head):
    assert likeness(head, Settings()) < Likeness.CERTAIN


def test_a_table_of_tokens_is_not_a_label_table():
    outcome = lint_files({"d.csv": "word,label\nAna,B-PER\nran,O\nOslo,I-LOC\n"})
    assert found(outcome) == ["d.csv:4 bad-transition"]


@pytest.mark.parametrize("padding", range(8))
def test_lines_of_tags_are_known_wherever_the_head_ends(padding):
    assert likeness(" " * padding + "O O B-PER I-PER\n" * 600, Settings()) == Likeness.CERTAIN


def test_a_type_may_outnumber_o_in_a_file_with_no_prefix():
    assert content("the\tthing\nend\tthing\nof\tO\n\n" * 10)[1:] == (
        [("the end", "thing")] * 10,
        [],
    )


def test_many_tokens_with_several_tags_are_one_finding():
    text = "a\tB-X,B-Y\n" * 20 + "b\tO\n" * 200 + "c\tB.X\n"
    assert content(text)[2] == [(1, "bad-tag"), (221, "bad-tag")]


@pytest.mark.parametrize(("count", "rules"), [(20, ["dialect"]), (2, ["syntax", "syntax"])])
def test_many_rows_without_their_last_features_are_a_convention(count, rules):
    known = "".join(f"{word}\tverb\tpast\t*\t*\tx\ty\tO\n" for word in ("ran", "met", "saw"))
    outcome = lint_files({"a.conll": f"{known}Ana\tnoun\tname\t*\t*\tB-PER\n\n" * count})
    assert [each.rule for each in outcome.findings] == rules
    assert outcome.read[0].annotations["entities"] == count
