import pytest

from annogate.errors import CannotJudge
from tests.support import found, lint_files, score_files

NO_ARTICLE = {"no-article": {"labels": ["ORG"], "forbid": "(?i)^the ", "message": "Leave it out."}}


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"d.txt": "The Mill", "d.ann": "T1\tORG 0 8\tThe Mill\nT2\tX 0 8\tThe Mill\n"}, "d.ann:1"),
        ({"d.conll": "Bo\tB-ORG\nof\tO\nthe\tB-ORG\nMill\tI-ORG\n"}, "d.conll:3"),
        ({"d.jsonl": '{"text": "The Mill", "label": [[0, 8, "ORG"]]}\n'}, "d.jsonl:1"),
        ({"d.xml": "<doc>At\n<ORG>the Mill</ORG>.</doc>"}, "d.xml:2"),
        ({"d.csv": "id,text,label\n1,A mill,ORG\n2,The mill,ORG\n"}, "d.csv:3"),
    ],
)
def test_a_guideline_holds_in_every_format(files, place):
    outcome = lint_files(files, [*files][-1], guideline=NO_ARTICLE)
    assert found(outcome) == [f"{place} guideline"]
    assert (outcome.findings[0].severity, outcome.findings[0].hint) == ("error", "Leave it out.")


def lint(text, **guideline):
    files = {"d.txt": text, "d.ann": f"T1\tX 0 {len(text)}\t{text}\n"}
    return [each.severity for each in lint_files(files, guideline={"g": guideline}).findings]


def test_patterns_know_every_script():
    assert lint("Tromsø", require=r"^\p{Lu}\w+$") == []
    assert lint("тромсё", require=r"^\p{Lu}\w+$") == ["error"]


def test_a_pattern_that_would_make_a_backtracking_engine_stall():
    assert lint("a" * 50_000 + "!", require="^(a+)+$") == ["error"]


def test_levels():
    assert lint("a", forbid="a", level="warning") == ["warning"]
    assert lint("a", forbid="a", level="off") == []


def test_an_events_attribute_counts_for_its_trigger():
    ann = "T1\tGo 0 3\tran\nT2\tGo 4 8\tleft\nE1\tGo:T1\nA1\tTense E1 Past\n"
    outcome = lint_files({"d.txt": "ran left", "d.ann": ann}, guideline="g.needs-attribute=Tense")
    assert found(outcome) == ["d.ann:2 guideline"]


def test_a_guideline_replaces_the_whole_of_one_with_its_name():
    """Its pattern without its labels would hold for every label."""
    shared = '[guideline.g]\nlabels = ["ORG"]\nforbid = "^The"\n'
    files = {"annogate.toml": shared, "d.txt": "The Mill", "d.ann": "T1\tX 0 8\tThe Mill\n"}
    assert found(lint_files(files, guideline="g.require=Mill")) == []
    assert found(lint_files(files, guideline="g.require=Farm")) == ["d.ann:1 guideline"]


def test_system_output_gets_a_warning():
    files = {"g.conll": "the\tO\nMill\tB-ORG\n", "s.conll": "the\tB-ORG\nMill\tI-ORG\n"}
    (finding,) = score_files(files, *files, guideline=NO_ARTICLE).findings
    assert finding.severity == "warning"


@pytest.mark.parametrize(
    ("guideline", "says"),
    [
        ({"forbid": "(a"}, "unclosed group"),
        ({"forbid": "(?<!a)b"}, "look-around"),
        ({"forbid": r"(\w{999}){999}"}, "size limit"),
        ({"forbids": "a"}, 'Did you mean "forbid"'),
        ({"labels": ["X"]}, "checks nothing"),
    ],
)
def test_a_bad_guideline_is_refused(guideline, says):
    with pytest.raises(CannotJudge, match=says):
        lint("a", **guideline)
