"""How far a model's figures have fallen since an earlier run, and whether that is chance."""

from collections.abc import Collection, Iterator, Mapping
from fractions import Fraction

from msgspec import Struct, structs

from annogate.exact import ExactFloat
from annogate.gate.thresholds import (
    Idle,
    Threshold,
    Thresholds,
    gated_layers,
    governs,
    held_labels,
)
from annogate.outcome import Comparison, Gate, p_text
from annogate.scores.figures import LayerScores, Score
from annogate.scores.units import FEWEST_UNITS, Units, slice_scores, unit_scores
from annogate.settings import Settings
from annogate.wording import quoted

_NOTHING = Score(0, 0, 0)


class Standing(Struct, frozen=True):
    """One run's scores on the records that two runs share."""

    layers: dict[str, LayerScores]
    units: Units | None = None
    slices: dict[str, dict[str, LayerScores]] = {}

    @classmethod
    def of_units(cls, units: Units, layers: Collection[str]) -> "Standing":
        return cls(unit_scores(units, layers), units, slice_scores(units, layers))

    @property
    def has_hits(self) -> bool:
        return any(each.micro.f1 for each in self.layers.values())

    def score(self, layer: str, label: str | None, slice_value: str | None) -> Score:
        layers = self.layers if slice_value is None else self.slices.get(slice_value, {})
        if layer not in layers:
            return _NOTHING
        return layers[layer].micro if label is None else layers[layer].labels.get(label, _NOTHING)


class Earlier(Struct, frozen=True):
    """An earlier run beside today's."""

    before: Standing
    after: Standing


class _Watched(Struct, frozen=True):
    """One figure whose fall is bounded."""

    layer: str
    label: str | None
    slice_value: str | None
    figure: str

    @property
    def words(self) -> str:
        where = "" if self.slice_value is None else f" in slice {self.slice_value}"
        return " ".join(filter(None, (self.layer, self.label, self.figure))) + f" drop{where}"


def why_no_drop(threshold: Threshold, earlier: Earlier) -> Idle | None:
    if not (earlier.before.has_hits or earlier.after.has_hits):
        return Idle(
            "neither this run nor the earlier one has a single right prediction, so nothing could "
            "fall. Check that the field which holds the predictions is the one that is read",
            is_fatal=True,
        )
    if threshold.scope == "slice" and earlier.before.units is None:
        return Idle(
            f"the previous report has no counts for the slice {quoted(threshold.name)}. Make it "
            "again with --slice-by",
            is_fatal=True,
        )
    return None


def drop_gates(
    comparison: Comparison, earlier: Earlier, thresholds: Thresholds, settings: Settings
) -> list[Gate]:
    gates: dict[_Watched, Gate] = {}
    left_out = comparison.left_out
    for threshold in thresholds.values():
        if threshold.measure != "drop":
            continue
        for each in _watched(threshold, earlier, thresholds, settings):
            old, new = (
                Fraction(getattr(run.score(each.layer, each.label, each.slice_value), each.figure))
                for run in (earlier.before, earlier.after)
            )
            note = "the output no longer has it" if each.layer in left_out else ""
            gates[each] = threshold.gate(comparison.name, each.words, ExactFloat(old - new), note)
    before, after = earlier.before.units, earlier.after.units
    if settings.alpha is not None and before and after:
        gates |= _tested(gates, settings.alpha, before, after)
    return list(gates.values())


def _watched(
    threshold: Threshold,
    earlier: Earlier,
    thresholds: Thresholds,
    settings: Settings,
) -> Iterator[_Watched]:
    figure, name = threshold.figure, threshold.name
    if threshold.scope == "slice":
        for layer in gated_layers(earlier.after.slices.get(name, {})):
            yield _Watched(layer, None, name, figure)
        return
    for layer, scores in gated_layers(earlier.after.layers).items():
        if threshold.scope == "label":
            if name in scores.labels:
                yield _Watched(layer, name, None, figure)
        elif governs(threshold, layer, thresholds):
            for label in (None, *held_labels(threshold, scores, thresholds, settings)):
                yield _Watched(layer, label, None, figure)


def _tested(
    gates: Mapping[_Watched, Gate], alpha: Fraction, before: Units, after: Units
) -> dict[_Watched, Gate]:
    """Test the drops that are over their limits. Each passes unless it is significant, after
    Holm's correction across all the gates."""
    dropped = [key for key, gate in gates.items() if not gate.is_met]
    if not dropped:
        return {}
    from annogate.scores import bootstrap

    old, new = bootstrap.Table(before), bootstrap.Table(after)
    tested, p_values = {}, {}
    for each in dropped:
        part = each.layer, each.label, each.slice_value
        if bootstrap.units_with_gold(new, *part) < FEWEST_UNITS:
            note = "its gold is in too few documents or sentences for alpha to tell it from chance"
            tested[each] = structs.replace(gates[each], note=gates[each].note or note)
        else:
            p_values[each] = bootstrap.chance_of_no_drop(old, new, *part, each.figure)
    for each, p_value in bootstrap.holm(p_values, len(gates)).items():
        by_chance = p_value > alpha
        finding = "not significant" if by_chance else "significant"
        note = f"{finding}: {p_text(p_value)}, alpha {float(alpha):g}"
        tested[each] = structs.replace(gates[each], is_met=by_chance, p_value=p_value, note=note)
    return tested
