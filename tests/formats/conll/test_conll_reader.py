import random

import pytest

from annogate.errors import CannotJudge
from annogate.formats import Likeness
from annogate.formats.conll import rows
from annogate.formats.conll.likeness import likeness
from annogate.formats.conll.reader import read, read_predictions
from annogate.formats.reading import Reading, Side
from annogate.settings import Settings
from annogate.sources.memory import Memory
from tests.support import counts, found, lint_files, score_files

CLEAN = "Ana\tB-PER\nRuiz\tI-PER\nsang\tO\n\nin\tO\nLeón\tB-LOC\n\n"


def load(text, **settings):
    side = Side(Memory({"f": text}), Settings(**settings))
    return list(read(Reading(side, "f"))), side.log.findings


def content(text, **settings):
    """The text, the entities and the findings of a file with one document."""
    (document,), findings = load(text, **settings)
    return document.text, spans(document), places(findings)


def spans(document):
    return [(entity.covered(document.text), entity.label) for entity in document.entities]


def places(findings):
    return sorted((finding.line, finding.rule) for finding in findings)


def tag_names(document):
    return [document.tags.names[ord(code)] for code in document.tags.codes]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN,
        "\n\n" + CLEAN.replace("\n\n", "\n\n\n"),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", " \n", "\t\n", " \t \r\n")),
        *(CLEAN.replace("\t", gap) for gap in (" ", "    ", ",", ";", " \t", "\t\t", "|")),
        CLEAN.replace("\t", " ").replace("\n", "  \n "),
        CLEAN.replace("\t", ",").replace("\n\n", "\n,\n"),
        CLEAN.replace("\n\n", "\n\t\n"),
        CLEAN.replace("\n\n", "\n-X-\t-X-\n"),
        CLEAN.replace("\t", "\tNN\t"),
        "Ana B-PER U\nRuiz I-PER U\nsang O L\n\nin O L\nLeón B-LOC U\n",
        CLEAN.replace("sang\tO", "sang\tO\t"),
        "Token\tTag\n" + CLEAN,
        "Development set\n\nword\tner_tag\n" + CLEAN,
        "# sent_id = 1\n# e-mail\n" + CLEAN.replace("Ruiz", "# a note\nRuiz").replace("\t", " "),
        "1\tAna\tB-PER\t-\n2\tRuiz\tI-PER\t-\n3\tsang\tO\tx\n\n1\tin\tO\t-\n2\tLeón\tB-LOC\t-\n",
        "B-PER\tAna\nI-PER\tRuiz\nO\tsang\n\nO\tin\nB-LOC\tLeón\n",
        "Ana B-NP B-PER\nRuiz I-NP I-PER\nsang B-VP O\n\nin B-PP O\nLeón B-NP B-LOC\n",
    ],
)
def test_files_as_people_save_them_read_alike(text):
    assert content(text) == ("Ana Ruiz sang\nin León\n", [("Ana Ruiz", "PER"), ("León", "LOC")], [])


def test_settings_choose_the_columns_and_the_delimiter():
    text = "Ana → ana → B-PER → O\nsang → sing → O → B-ACT\n"
    found = content(text, delimiter="→", token_column="2", tag_column="3")
    assert found == ("ana sing\n", [("ana", "PER")], [])
    found = content("word\tfine\ttag\nAna\tB-SINGER\tB-PER\n", tag_column="Fine")
    assert found == ("Ana\n", [("Ana", "SINGER")], [])


@pytest.mark.parametrize(
    ("text", "words", "entities"),
    [
        ("#oslo\tB-LOC\n#\tO\n1\tO\n", "#oslo # 1", [("#oslo", "LOC")]),
        ("#oslo B-LOC\n", "#oslo", [("#oslo", "LOC")]),
        ("a,B-X\n,,O\nb,O\n", "a , b", [("a", "X")]),
        ("New York\tB-Big city\n", "New York", [("New York", "Big city")]),
        ("a\u00a0b B-X\n\u3000 O\n\u2028 O\n", "a\u00a0b \u3000 \u2028", [("a\u00a0b", "X")]),
        ("😀 O\n東 B-地名\n京 I-地名\n", "😀 東 京", [("東 京", "地名")]),
        ("I O\nB B-grade\n", "I B", [("B", "grade")]),
        ("1984 B-YEAR\n--- O\n", "1984 ---", [("1984", "YEAR")]),
        ("a B-drug-name\nb B-I-x\n", "a b", [("a", "drug-name"), ("b", "I-x")]),
        ("a B\nb I\nc O\n", "a b c", [("a b", "(untyped)")]),
    ],
)
def test_awkward_tokens_and_labels(text, words, entities):
    assert content(text) == (words + "\n", entities, [])


@pytest.mark.parametrize("text", ["a\tB-X\n \tI-X\nb\tI-X\n", "a B-X\n  I-X\nb I-X\n"])
def test_a_space_is_a_token_and_a_warning_unless_it_is_a_habit(text):
    assert content(text) == ("a   b\n", [("a   b", "X")], [(2, "invisible-token")])
    assert content(text * 30)[2] == []


def test_under_io_a_run_of_one_type_is_one_entity():
    text = "# note\nAna PER\nRuiz I-PER\nOslo LOC\nby O\nmail e-mail\n"
    entities = [("Ana Ruiz", "PER"), ("Oslo", "LOC"), ("mail", "e-mail")]
    assert content(text, scheme="io")[1:] == (entities, [])
    assert "--scheme io" in load("Ana PER\nBo PER\nsang O\n")[1][0].hint


@pytest.mark.parametrize("tags", ["B_PER I_PER O", "b-PER i-PER o", "PER-B PER-I O"])
def test_a_dialect_is_one_warning_and_has_the_standard_tags(tags):
    (document,), findings = load("".join(f"w {tag}\n" for tag in tags.split() * 2))
    assert places(findings) == [(1, "dialect")]
    assert tag_names(document) == ["B-PER", "I-PER", "O"] * 2


@pytest.mark.parametrize("tag", ["0", "I-O", "B-", "PER", "X-PER", "I-PER|B-ORG"])
def test_a_bad_tag_is_one_finding(tag):
    text, _, found = content(f"a B-PER\nb {tag}\nc I-PER\nd O\n")
    assert (text, found) == ("a b c d\n", [(2, "bad-tag")])


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("bI-PER", "1 column, but the file has 2"),
        ("b\tNN\tI-PER", "3 columns"),
        ("b I-PER", "separated by spaces"),
        ("\tI-PER", "no token"),
        ("b\t", "1 column"),
    ],
)
def test_a_faulty_row_is_one_finding_and_still_a_token(row, words):
    (document,), (finding,) = load(f"a\tB-PER\n{row}\nc\tI-PER\nd\tO\n")
    assert (finding.line, finding.rule, len(document.tags.codes)) == (2, "syntax", 4)
    assert words in finding.message + finding.hint


@pytest.mark.parametrize(
    ("text", "settings", "rule"),
    [
        ("The DT\ncat NN\n", {}, "syntax"),
        ("The\ncat\n", {}, "syntax"),
        (CLEAN, {"tag_column": "3"}, "unknown-column"),
        (CLEAN, {"token_column": "0"}, "unknown-column"),
        ("León\tB-LOC\n".encode("latin-1"), {}, "bad-encoding"),
    ],
)
def test_a_file_that_cannot_be_read_is_one_finding(text, settings, rule):
    documents, findings = load(text, **settings)
    assert (documents, places(findings)) == ([], [(1, rule)])


@pytest.mark.parametrize("text", ["", "\n \n", "# only a comment\n", "-DOCSTART- O\n"])
def test_a_file_with_no_tokens_is_an_empty_document(text):
    assert content(text) == ("", [], [])


def test_sections_are_documents_with_offsets_and_lines_of_their_own():
    mark = "-DOCSTART- -X- O O\n"
    documents, findings = load(f"{mark}\nÅsa B-PER\n{mark}{mark}in O\n\nOslo B-LOC\n{mark}")
    assert findings == []
    assert [(each.line, each.text, spans(each), tag_names(each)) for each in documents] == [
        (1, "Åsa\n", [("Åsa", "PER")], ["B-PER"]),
        (5, "in\nOslo\n", [("Oslo", "LOC")], ["O", "B-LOC"]),
    ]
    assert documents[1].locate("entities", 0).line == 8
    assert [documents[1].place_of_text(at).line for at in (0, 2, 3, 99)] == [6, 6, 8, 8]
    assert documents[0].place_of_text(4).line == 3


def test_a_line_over_the_limit_is_refused_and_the_rest_is_read():
    text = f"a B-X\n{'x' * 2 * rows.BLOCK_CHARACTERS} O\nb O\nc 0\n"
    assert content(text) == ("a b c\n", [("a", "X")], [(2, "over-limit"), (4, "bad-tag")])


@pytest.mark.parametrize("letter", ["x", "é", "語", "𠮷"])
def test_many_and_long_labels_are_never_confused(letter):
    rng = random.Random(1)
    labels = [letter * rng.randrange(60) + str(rng.randrange(3000)) for _ in range(9000)]
    _, entities, _ = content("".join(f"w B-{label}\n" for label in labels))
    assert [label for _, label in entities] == labels


@pytest.mark.parametrize("delimiter", ["\t", " ", ","])
def test_the_size_of_a_block_changes_nothing_even_in_damaged_files(delimiter, monkeypatch):
    rng = random.Random(2)
    good = ["é\tO\n", "🙂\tB-語\n", "Bo\tB-X\n", "b\tI-X\n", "\n"]
    pieces = [*good * 3, "\t", " ", "#", "\0", "\r", "O", "-X-", "-DOCSTART-", "\tO\n"]
    for _ in range(150):
        text = "".join(rng.choices(pieces, k=rng.randrange(40))).replace("\t", delimiter)
        results = []
        for size in (4096, 80):
            monkeypatch.setattr(rows, "BLOCK_CHARACTERS", size)
            documents, findings = load(text)
            found = [(each.line, each.text, each.entities, tag_names(each)) for each in documents]
            results.append((found, places(findings)))
        assert results[0] == results[1]


def predictions(text, **settings):
    source, chosen = Memory({"f": text}), Settings(**settings)
    gold = Reading(Side(source, chosen), "f")
    output = Reading(Side(source, chosen, is_output=True), "f", gold)
    pairs = [tuple(map(spans, pair)) for pair in read_predictions(output)]
    return pairs, places(gold.side.log.findings), places(output.side.log.findings)


def test_each_column_of_a_prediction_file_has_its_own_findings():
    assert predictions("a NN B-X I-X\nb NN 0 O\nc NN O\nd NN B-Y B-Z\n") == (
        [([("a", "X"), ("d", "Y")], [("a", "X"), ("d", "Z")])],
        [(2, "bad-tag")],
        [(1, "bad-transition"), (3, "syntax")],
    )


def test_the_tag_column_setting_names_the_predictions():
    pairs, _, _ = predictions("a B-X B-Y B-Z\n", tag_column="3")
    assert pairs == [([("a", "X")], [("a", "Y")])]


@pytest.mark.parametrize("text", [CLEAN, "", "I B-X\n"])
def test_predictions_need_two_tag_columns(text):
    with pytest.raises(CannotJudge, match="annogate score GOLD SYSTEM"):
        predictions(text)


@pytest.mark.parametrize(
    "head",
    [
        CLEAN,
        CLEAN[:-5],
        "a B-PER\r\n\r\nb B-PER\r\n",
        "# x\n1\ta\tO\t-\n2\tb\tS-X\t-\n",
        "a O\n" * 30,
        "Ana\tB-PER\nranO\nto\tO\n",
    ],
)
def test_tagged_files_are_certain(head):
    assert likeness(head, Settings()) == Likeness.CERTAIN


@pytest.mark.parametrize(
    "head",
    [
        "Read me\n\nO Romeo, I said.\nPlan B\n",
        "numpy>=2\nlxml\n",
        "all:\n\tcc -O a.c\n",
        "id\tlabel\nS-001\tpositive\nS-002\tnegative\n",
        "id\tgroup\n" + "1\tO\n2\tA\n3\tB\n4\tO\n5\tAB\n" * 9,
        "O\t0\nB-PER\t1\nI-PER\t2\n",
        "B-PER 0.91 120\nI-PER 0.88 40\nO 0.99 3000\n",
        "Monday E-mail\nTuesday B-roll\n",
        "1\tThe\tthe\tDET\t_\n2\tcat\tcat\tNOUN\t_\n",
        "",
    ],
)
def test_ordinary_files_are_not(head):
    assert likeness(head, Settings()) < Likeness.CERTAIN


@pytest.mark.parametrize("repair", ["conlleval", "discard"])
def test_two_columns_read_as_two_files_do(repair):
    rng = random.Random(3)
    tags = ["O", "O", "B-X", "I-X", "B-Y"]
    for size in [1, 2, 3, 5, 200] * 10:
        pairs = [(tag, rng.choice([tag, *tags])) for tag in rng.choices(tags, k=size)]
        text = "".join(f"w{n} {gold} {other}\n" for n, (gold, other) in enumerate(pairs))
        settings = {"scheme": "iob2", "repair": repair}
        alone = tuple(content(text, tag_column=column, **settings)[1] for column in "23")
        assert predictions(text, **settings)[0] == [alone]


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("TOKEN\tNE-COARSE-LIT\tMISC\n# id = 1\nAna\tB-PER\t_\nran\tO\t_\n", {}),
        ("tag\ttoken\nB-PER\tAna\nO\tran\n", {}),
        ("# TODO\n# NOTE\nAna B-PER\nran O\n", {}),
        ("PER\tAna\nO\tran\n", {"scheme": "io"}),
    ],
)
def test_headers_comments_and_tags_that_come_first(text, settings):
    assert content(text, **settings) == ("Ana ran\n", [("Ana", "PER")], [])


def test_under_io_no_row_is_lost_as_a_header_or_a_comment():
    text = "Acme\tENTITY\nin\tO\n#oslo\tlocation-city\n"
    assert content(text, scheme="io")[1:] == ([("Acme", "ENTITY"), ("#oslo", "location-city")], [])


def test_a_column_that_names_the_sentence_holds_no_tokens():
    text = "".join(f"s1\t{word}\tO\n" for word in ["we", "sang", "all", "night", "long"])
    assert content(text)[0] == "we sang all night long\n"


@pytest.mark.parametrize(
    ("tags", "lines"),
    [
        ("I-X I-X O B-Y O I-Z", [1, 6]),
        ("B-X I-X O S-Y O B-Z", [4]),
        ("I-X O " * 9 + "B-Y", [19]),
        ("B-X O B-X,B-Y", [3]),
    ],
)
def test_the_stray_tags_are_the_ones_reported(tags, lines):
    findings = content("".join(f"w{n} {tag}\n" for n, tag in enumerate(tags.split())))[2]
    assert [line for line, _ in findings] == lines


def test_output_of_two_columns_needs_no_column_setting():
    files = {"g.tsv": "1\tAna\tB-PER\tO\n2\tran\tO\tB-X\n", "p.conll": "Ana\tB-PER\nran\tO\n"}
    outcome = score_files(files, "g.tsv", "p.conll", tag_column="3")
    assert (counts(outcome), found(outcome)) == ((1, 0, 0), [])


def test_a_named_file_with_many_bad_tags_is_still_read():
    outcome = lint_files({"d.txt": "Ana PER\nRuiz PER\nran O\n"}, "d.txt")
    assert found(outcome) == ["d.txt:1 bad-tag", "d.txt:2 bad-tag"]


def test_more_types_than_a_byte_can_number():
    text = "".join(f"w{n}\tB-T{n}\nx\tI-T{n}\n" for n in range(300))
    assert content(text)[1:] == ([(f"w{n} x", f"T{n}") for n in range(300)], [])


@pytest.mark.parametrize("settings", [{}, {"span_match": "overlap"}, {"labels": ["X"]}])
def test_entities_held_as_arrays_score_as_lists_do(monkeypatch, settings):
    rng = random.Random(4)
    tags = ["O", "O", "B-X", "I-X", "B-Y", "S-Z"]
    for size in [1, 2, 5, 200] * 5:
        gold = [*rng.choices(tags[:5], k=size), "B-X"]
        sides = {"gold": gold, "system": [rng.choice([tag, tag, *tags]) for tag in gold]}
        files = {
            f"{side}/d.conll": "".join(f"é{n} {tag}\n" for n, tag in enumerate(column))
            for side, column in sides.items()
        }
        results = []
        for least in (0, 1_000):
            monkeypatch.setattr("annogate.formats.conll.tag_column._PACKED_FROM", least)
            outcome = score_files(files, explain=True, **settings)
            results.append((outcome.comparisons, outcome.findings))
        assert results[0] == results[1]
