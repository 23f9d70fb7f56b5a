import pytest

from tests.support import ANA, BO, TEXT, found, lint_files


def lint(ann, text=TEXT, **settings):
    return lint_files({"d.ann": ann, "d.txt": text}, **settings)


@pytest.mark.parametrize(
    ("line", "rule"),
    [
        ("T9\tLOC 18 14\tOslo", "impossible-offsets"),
        ("T9\tLOC 14 99\tOslo and on", "impossible-offsets"),
        ("T9\tLOC -3 2\tAn", "impossible-offsets"),
        ("T9\tLOC 11 18;14 18\tin Oslo Oslo", "impossible-offsets"),
        ("T9\tLOC 14 14\t", "empty-span"),
        ("T9\tLOC 14 18\tRome", "text-mismatch"),
        ("T9\tLOC 13 18\t Oslo", "edge-whitespace"),
        ("T9\tX 11 14\tin", "edge-whitespace"),
        ("T9\tLOC 14 17\tOsl", "span-cuts-word"),
        ("T9\tPER 0 3\tAna", "duplicate-annotation"),
    ],
)
def test_a_fault_is_found_at_its_line(line, rule):
    assert found(lint(f"{ANA}{BO}{line}\n")) == [f"d.ann:3 {rule}"]


@pytest.mark.parametrize(
    ("text", "end", "cuts"),
    [
        ("東京都に", 2, False),
        ("서울에서", 2, False),
        ("กรุงเทพมหานคร", 7, False),
        ("5mL", 1, False),
        ("Oslo-based", 4, False),
        ("Київський", 4, True),
        ("1984", 2, True),
        ("भारतीय", 4, True),
    ],
)
def test_a_cut_word_by_script(text, end, cuts):
    assert bool(lint(f"T1\tX 0 {end}\t{text[:end]}\n", text).findings) == cuts


def test_a_finding_points_into_its_source_line():
    (finding,) = lint(ANA + "T2\tPER 8 10\tBob\n").findings
    assert finding.location == "d.ann:2:13"
    assert finding.excerpt[slice(*finding.underline)] == "Bob"


def test_a_rules_level_can_be_set():
    ann = "T1\tPER 0 2\tAn\n"
    assert lint(ann).passed
    assert not lint(ann, rules={"span-cuts-word": "error"}).passed
    assert found(lint(ann, rules=["span-cuts-word=off"])) == []


def test_a_very_long_misquoted_span_is_shown_by_its_two_ends():
    text = "first " + "word " * 2_000 + "last"
    (finding,) = lint(f"T1\tX 0 {len(text)}\tother\n", text).findings
    assert finding.rule == "text-mismatch"
    assert '"first word' in finding.message and finding.message.endswith('word last"')


def test_a_very_long_span_has_its_quote_whatever_its_white_space():
    text = "first" + " " * 5_000 + "last"
    assert not lint(f"T1\tX 0 {len(text)}\tfirst last\n", text).findings


def test_a_finding_keeps_only_the_ends_of_a_very_long_span():
    text = "first " + "word " * 2_000 + "last"
    (finding,) = lint(f"T1\tX 1 {len(text)}\t{text[1:]}\n", text).findings
    assert finding.rule == "span-cuts-word"
    assert '"irst word' in finding.message and 'word last" cuts' in finding.message
    assert len(finding.subjects[0]) < 1_000
