from random import Random

import pytest

from annogate import limits
from annogate.findings import Log
from annogate.formats.reading import Reading, Side
from annogate.formats.trees.penn import read
from annogate.layers.compare import compare
from annogate.layers.trees import TREE_DISTANCE, TREE_NODES
from annogate.matching.pairs import Terms
from annogate.mode import CHANGE, OUTPUT
from annogate.settings import Settings
from annogate.sources.memory import Memory

RAIN = "(S (NP (DT The) (JJ cold) (NN rain)) (VP (VBD fell)))"  # 3 brackets, 11 nodes
SNOW = "(S (NP (NN Snow)) (VP (VBD came)))"  # 3 brackets, 7 nodes
HAIL = "(NP (NP (NN Hail)))"  # 2 equal brackets, 4 nodes


def scored(gold, candidate, is_change=False, **options):
    """Gives tp, fp and fn, the distance, and the findings."""
    settings = Settings(**options)
    side = Side(Memory({"old": "\n".join(gold), "new": "\n".join(candidate)}), settings)
    old, new = (next(read(Reading(side, path))) for path in ("old", "new"))
    log = Log({}, is_output=not is_change)
    pair = compare(old, new, Terms(settings, log, CHANGE if is_change else OUTPUT))
    assert pair.sums[TREE_NODES] == sum(len(tree.labels) for tree in old.trees)
    matching = pair.matchings["brackets"]
    missed, spurious = len(matching.missed()), len(matching.spurious())
    findings = [(each.rule, each.severity, each.line) for each in log.findings]
    return (len(matching.gold) - missed, spurious, missed), pair.sums[TREE_DISTANCE], findings


def test_a_relabelled_phrase():
    system = [SNOW.replace("(NP", "(ADJP")]
    assert scored([SNOW], system) == ((2, 1, 1), 1, [])
    assert scored([SNOW], system, tree_cost="spelling") == ((2, 1, 1), 3, [])
    assert scored([SNOW], system, type_match="inexact") == ((3, 0, 0), 1, [])


def test_equal_brackets_of_a_unary_chain_each_count():
    assert scored([HAIL], ["(NP (NN Hail))"]) == ((1, 0, 1), 1, [])


@pytest.mark.parametrize("is_change", [False, True])
def test_order_does_not_matter(is_change):
    trees = [RAIN, SNOW, HAIL, SNOW, RAIN.replace("cold", "warm")]
    for seed in range(20):
        shuffled = Random(seed).sample(trees, len(trees))
        assert scored(trees, shuffled, is_change) == ((14, 0, 0), 0, [])


def test_copies_of_a_sentence_in_a_change_go_to_their_own_old_trees():
    other = SNOW.replace("VP", "XP")
    assert scored([SNOW, other], [other, SNOW], is_change=True) == ((6, 0, 0), 0, [])
    assert scored([SNOW, other], [other, SNOW]) == ((4, 2, 2), 2, [])


def test_a_missing_tree_costs_only_itself():
    expected = (5, 0, 3), 7
    gold, rest = [RAIN, SNOW, HAIL], [RAIN, HAIL]
    assert scored(gold, rest) == (*expected, [("missing-part", "error", None)])
    assert scored(gold, rest, is_change=True) == (*expected, [("missing-part", "warning", None)])


def test_an_extra_tree_is_scored_only_in_system_output():
    assert scored([RAIN], [SNOW, RAIN]) == ((3, 3, 0), 7, [("extra-part", "error", 1)])
    assert scored([RAIN], [SNOW, RAIN], is_change=True) == ((3, 0, 0), 0, [])


@pytest.mark.parametrize(
    ("edited", "distance"),
    [(RAIN.replace("cold", "coolish"), 1), (RAIN.replace(" (JJ cold)", ""), 2)],
)
def test_other_words_are_scored_through_an_alignment(edited, distance):
    gold, candidate = [HAIL, RAIN, SNOW], [HAIL, edited, SNOW]
    assert scored(gold, candidate) == ((8, 0, 0), distance, [("words-differ", "warning", 2)])
    assert scored(gold, candidate, is_change=True) == ((8, 0, 0), distance, [])


def test_letter_case_is_no_difference():
    assert scored([RAIN], [RAIN.lower()]) == ((3, 0, 0), 0, [])


def test_a_failed_parse_keeps_its_place():
    assert scored([RAIN, SNOW, HAIL], [RAIN, "(())", HAIL]) == ((5, 0, 3), 7, [])
    missing = [("missing-part", "error", None)]
    assert scored([RAIN, SNOW, HAIL], [RAIN, "(())"]) == ((3, 0, 5), 11, missing)


def test_a_distance_past_the_limit_is_an_error_and_counts_in_full(monkeypatch):
    monkeypatch.setattr(limits, "TREE_STEPS", 1)
    result = scored([SNOW], [SNOW.replace("NP", "X")], tree_cost="spelling")
    assert result == ((2, 1, 1), 18 + 17, [("over-limit", "error", 1)])
