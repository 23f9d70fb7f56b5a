"""Verdicts and figures at the very edge of a rule."""

from fractions import Fraction

import pytest

from annogate import CannotJudge
from annogate.gate import Earlier, Standing, judge
from annogate.mode import OUTPUT
from annogate.outcome import Agreement
from annogate.scores import bootstrap
from annogate.scores.figures import LayerScores, Score
from annogate.scores.units import GOLD, MISSED, SUM, Entries, Units
from tests.gate.test_loosening import loosened
from tests.gate.test_verdict import HALF, evidence


def units(missed, size=10):
    entries = Entries()
    entries.add(range(size), ["A"] * size, GOLD, [1] * size)
    entries.add(range(missed), ["A"] * missed, MISSED, [1] * missed)
    return Units(list(range(size)), {"entities": entries})


def dropped(missed, **settings):
    found = evidence(mode=OUTPUT, max_drop=0, **settings)
    found.earlier = Earlier(*(Standing.of_units(units(n), ["entities"]) for n in (0, missed)))
    (gate,) = judge([found]).gates
    return gate


@pytest.mark.parametrize(("p_value", "passes"), [(0.25, False), (0.2501, True)])
def test_a_p_value_that_equals_alpha_is_significant(monkeypatch, p_value, passes):
    monkeypatch.setattr(bootstrap, "chance_of_no_drop", lambda *_: p_value)
    gate = dropped(2, alpha=0.25)
    assert (gate.p_value, gate.passed) == (p_value, passes)


def test_an_interval_counts_a_sample_of_one_annotation():
    assert bootstrap.interval(bootstrap.Table(units(0, size=1)), "entities") == (1, 1)


def test_a_run_that_lost_a_layer_with_sums_is_still_tested():
    entries = Entries()
    entries.add(range(8), [""] * 8, GOLD, [1] * 8)
    entries.add(range(8), ["any"] * 8, SUM, [1] * 8)
    before, after = (Units(list(range(8)), each) for each in ({"coreference": entries}, {}))
    tables = bootstrap.Table(before), bootstrap.Table(after)
    assert bootstrap.chance_of_no_drop(*tables, "coreference", None) == 1


def test_a_slices_drop_that_a_report_cannot_give_is_refused_though_another_can():
    def model(name, before):
        found = evidence(name, mode=OUTPUT, slice_by="genre", slice=["news.max-drop=0"])
        found.comparison.slices = {"news": HALF}
        found.earlier = Earlier(before, Standing(HALF, units(0), {"news": HALF}))
        return found

    counted = model("c", Standing(HALF, units(0), {"news": HALF}))
    assert judge([counted]).passed
    with pytest.raises(CannotJudge, match="no counts for the slice"):
        judge([counted, model("d", Standing(HALF))])


def test_a_floor_for_every_label_is_refused_where_there_are_no_labels():
    layers = {"mentions": LayerScores.unlabelled(Score(5, 0, 0))}
    with pytest.raises(CannotJudge, match="the commonest has 0"):
        judge([evidence(layers=layers, min_label_f1=0.5, min_support=1)])


def test_a_clustering_beside_other_layers_does_not_take_their_f1():
    found = evidence(min_f1=0.6)
    found.comparison.metrics = {"nmi": 1}
    assert [(gate.figure, gate.passed) for gate in judge([found]).gates] == [("entities f1", False)]


def test_accept_does_not_clear_the_floor_of_an_agreement():
    found = evidence(min_f1=0.9, accept=["digest of c"])
    found.comparison = None
    found.agreement = Agreement("entities", {"entities": Fraction(4, 5)}, {}, {}, {})
    assert [gate.passed for gate in judge([found]).gates] == [False]


def test_even_a_large_alpha_lets_more_through_than_none():
    assert loosened("", "alpha = 0.99") == ["alpha was unset, and is now 0.99"]
