"""The judge, given evidence that is made up on the spot."""

from fractions import Fraction

import pytest

import annogate
from annogate import CannotJudge, Comparison, Finding
from annogate.gate import Evidence, describe, distinct, judge
from annogate.mode import CHANGE, OUTPUT
from annogate.outcome import Agreement, Unread
from annogate.scores.figures import LayerScores, Score
from annogate.settings import Settings
from annogate.settings.loading import check_overrides
from tests.support import ANA, BO, TEXT, branch, write
from tests.support import annogate as command

HALF = {"entities": LayerScores.of_labels({"A": Score(1, 1, 1)})}


def finding(rule="text-mismatch", severity="error", line=1, column=None, **rest):
    return Finding(rule, severity, "d.ann", line, column, "wrong", "Mend it.", **rest)


def evidence(name="c", *, mode=CHANGE, layers=HALF, findings=(), own=None, **settings):
    comparison = Comparison(name=name, baseline="main", mode=mode, signature="", layers=layers)
    comparison.digest = f"digest of {name}"
    return Evidence(
        name=name,
        key=name,
        settings=Settings(**check_overrides(settings | (own or {}))),
        own_settings=check_overrides(own or {}),
        files=[f"{name}.ann"],
        findings=list(findings),
        comparison=comparison,
    )


def skipped(baseline, **settings):
    found = evidence(**settings)
    found.comparison.baseline = baseline
    found.comparison.skip("it is new")
    return found


@pytest.mark.parametrize(
    ("given", "verdict"),
    [
        ([], "PASSED: no file to check"),
        ([evidence(min_f1=0.5)], "PASSED: 1 threshold met; no findings in 1 file"),
        (
            [evidence(min_f1=0.6, min_recall=0)],
            "FAILED: entities f1 0.5000 is below min-f1 0.6; no findings in 1 file",
        ),
        (
            [evidence(min_f1=0.6), evidence("d", min_f1=0.7)],
            "FAILED: c: entities f1 0.5000 is below min-f1 0.6, and 1 more threshold missed; "
            "no findings in 2 files",
        ),
        (
            [evidence(min_f1=0.6, min_recall=0, accept=["digest of c"])],
            "PASSED: 1 threshold met, 1 accepted; no findings in 1 file",
        ),
        ([evidence(findings=[finding()])], "FAILED: 1 error in 1 file"),
        ([evidence(findings=[finding(severity="warning")])], "PASSED: 1 warning in 1 file"),
        ([skipped("main", min_f1=1)], "PASSED: 1 comparison skipped; no findings in 1 file"),
    ],
)
def test_the_verdict_and_its_reason(given, verdict):
    outcome = judge(given)
    assert (outcome.verdict, bool(outcome)) == (verdict, verdict.startswith("PASSED"))


def test_all_evidence_is_gathered():
    given = [evidence(), evidence()]
    for each in given:
        each.unread = [Unread("a.zip", "it is an archive")]
    outcome = judge(given, [finding()], ["A note."])
    assert outcome.verdict == "FAILED: 1 error in 1 file; 1 file not read"
    assert (outcome.notes, len(outcome.comparisons)) == (["A note."], 2)
    described = describe(given, "What changed")
    assert (described.passed, described.status, described.verdict) == (True, None, "What changed")


def test_accept_clears_what_it_may_in_its_own_corpus():
    def outcome(*findings, **settings):
        return judge([evidence(findings=findings, **settings), evidence("d", **settings)])

    lost = finding("content-lost")
    asking = outcome(lost)
    assert asking.to_accept == {"c": "digest of c"}
    assert 'accept = ["digest of c"] to the settings of the corpus c,' in asking.notes[0]
    assert outcome(lost, accept=["digest of c"]).passed
    assert not outcome(lost, accept=["digest of d"]).passed
    assert outcome(lost, finding(), accept=["digest of c"]).errors == [finding()]
    assert outcome(min_f1=0.6, min_recall=0, accept=["digest of c"]).to_accept == {
        "d": "digest of d"
    }
    for other in (finding(), finding("content-lost", "warning"), finding("unknown-here")):
        assert outcome(other).to_accept == {}
    assert judge([evidence(mode=OUTPUT, min_f1=0.6)]).to_accept == {}


def test_a_document_that_is_emptied_on_purpose_can_be_accepted(here):
    branch(here, {"d.txt": TEXT, "d.ann": ANA + BO}, {"d.ann": ""})
    refused = annogate.check()
    assert [each.rule for each in refused.errors] == ["emptied-document"]
    assert annogate.check(accept=refused.to_accept[None]).passed


def test_a_lint_has_no_thresholds():
    linted = evidence(min_f1=1)
    linted.comparison = None
    outcome = judge([linted])
    assert (outcome.passed, outcome.gates) == (True, [])


def test_the_note_for_a_corpus_that_has_no_table():
    found = evidence(findings=[finding("content-lost")])
    found.key = None
    assert '["digest of c"] to the settings,' in judge([found]).notes[0]


def test_a_finding_from_the_cache_is_judged_like_any_other(here):
    """Its rule's module is then never imported by reading."""
    branch(here, {"d.conll": "a\tB-X\nb\tO\nc\tI-X\nd\tO\ne\tB-X\n\n" * 3}, {})
    assert [command("lint", "d.conll").returncode for _ in range(2)] == [1, 1]


def test_an_idle_threshold_is_refused_unless_it_is_shared_and_suits_another():
    other = {"entities": LayerScores.of_labels({"B": Score(1, 0, 0)})}
    floor = {"label": ["A.min-f1=0"]}
    assert judge([evidence(**floor), evidence("d", layers=other, **floor)]).passed
    for second in (evidence("d", layers=other, own=floor), evidence("d", layers={}, **floor)):
        with pytest.raises(CannotJudge, match=r"label\.A\.min-f1 cannot be applied to d"):
            judge([evidence(**floor), second])
    with pytest.raises(CannotJudge, match=r"it is new\. Give the gold"):
        judge([evidence(min_f1=0), skipped("", min_f1=0)])


def test_a_refusal_is_one_sentence_and_points_to_the_first_error():
    with pytest.raises(CannotJudge, match=r'Did you mean "A"\?$'):
        judge([evidence(label=["a.min-f1=0"], findings=[finding(severity="warning")])])
    with pytest.raises(CannotJudge, match=r"against\. See d\.ann:1: wrong\.$"):
        judge([evidence(layers={}, min_f1=0, findings=[finding()])])


def test_a_finding_is_given_once_and_in_order():
    warning, old = finding(severity="warning"), finding(severity="warning", excused=True)
    assert distinct([warning, finding()]) == distinct([finding(), warning]) == [finding()]
    assert distinct([old, finding()]) == distinct([finding(), old]) == [old]
    several = [
        finding(line=None),
        finding(),
        finding(anchor=(1, 2)),
        finding(anchor=(1, 3)),
        finding(column=1),
        finding(line=2),
    ]
    assert distinct(several[::-1]) == several


def agreeing(**settings):
    first, second = evidence(**settings), evidence("d", findings=[finding()], **settings)
    means = {"entities": Fraction(4, 5), "relations": Fraction(1, 5)}
    first.agreement = Agreement("entities", means, {}, {}, {})
    return judge([first, second])


def test_agreement_is_judged_in_place_of_its_pairs():
    outcome = agreeing(min_f1=0.8, layer=["relations.min-f1=0.3"])
    assert [(gate.figure, gate.passed) for gate in outcome.gates] == [
        ("mean entities f1", True),
        ("mean relations f1", False),
    ]
    assert outcome.errors == [finding()]


@pytest.mark.parametrize(
    "settings",
    [{"min_recall": 0}, {"label": ["entities.min-f1=0"]}, {"layer": ["events.min-f1=0"]}],
)
def test_agreement_ignores_no_threshold(settings):
    with pytest.raises(CannotJudge, match=r"only by min-f1|no annotator has"):
        agreeing(**settings)


def test_an_unreadable_submission_has_no_figures(here):
    files = {"gold/d.txt": TEXT, "gold/d.ann": ANA + BO, "a/d.ann": ANA, "b/d.ann": b"\xff\0\xfe"}
    write(here, files)
    report = annogate.score("gold", "a", "b", min_f1=0.5, explain=True).to_dict()
    unread = report["comparisons"][1]
    assert (unread["skipped"], unread["rank"], unread["layers"]) == ("it could not be read", 2, {})
    assert not unread.keys() & {"metrics", "differences", "p_value"}
    assert [gate["comparison"] for gate in report["gates"]] == ["a"]
