"""The thresholds that are set, and the figures of one comparison that each of them bounds."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from operator import attrgetter

from msgspec import Struct, structs

from annogate.exact import ExactFloat
from annogate.layers import all_figures
from annogate.outcome import Agreement, Comparison, Gate, Number
from annogate.scores.figures import LayerScores, Score
from annogate.settings import OPTIONS, Settings
from annogate.settings.thresholds import SCOPES, Limit, Measure
from annogate.wording import counted, quoted, suggestion

_NAMED_SINGLY = 20
_LIMITS = {key: each for key, each in OPTIONS.items() if isinstance(each, Limit)}
_limits_of = attrgetter(*(key.replace("-", "_") for key in _LIMITS))


class Threshold(Struct, frozen=True):
    key: str
    """As users write it: `min-f1`, `label.PER.max-drop`, `min.las`."""
    limit: Fraction
    figure: str
    measure: Measure
    is_maximum: bool
    option: str = ""
    """The key without its scope and name, such as `min-f1`. Empty under `min` and `max`."""
    scope: str = ""
    """`layer`, `label` or `slice`; or empty in a general threshold."""
    name: str = ""
    """Which layer, label or slice."""

    def gate(self, comparison: str, figure: str, value: Number, note: str = "") -> Gate:
        is_met = value <= self.limit if self.is_maximum else value >= self.limit
        return Gate(
            comparison,
            figure,
            self.key,
            ExactFloat(self.limit),
            ExactFloat(value),
            is_met,
            note=note,
        )


class Idle(Struct, frozen=True):
    """Why a threshold has no figure to apply to."""

    reason: str
    is_fatal: bool = False
    """It is refused even if it suits another corpus."""


Thresholds = Mapping[str, Threshold]
"""By key."""


def set_thresholds(settings: Settings) -> dict[str, Threshold]:
    """Every threshold that is set, by the name that users write."""
    limits = zip(_LIMITS, _limits_of(settings), strict=True)
    found = [_declared(key, limit) for key, limit in limits if limit is not None]
    for bound in ("min", "max"):
        for name, limit in settings.value(bound).items():
            found.append(Threshold(f"{bound}.{name}", limit, name, "metric", bound == "max"))
    for scope in SCOPES:
        for name, own in settings.value(scope).items():
            for field, limit in own.items():
                general = _declared(field.replace("_", "-"), limit)
                key = f"{scope}.{name}.{general.key}"
                found.append(structs.replace(general, key=key, scope=scope, name=name))
    return {each.key: each for each in found}


def _declared(key: str, limit: Fraction) -> Threshold:
    option = _LIMITS[key]
    return Threshold(key, limit, option.figure, option.measure, key.startswith("max-"), key)


def watches_drops(settings: Settings) -> bool:
    return any(each.measure == "drop" for each in set_thresholds(settings).values())


def needs_units(settings: Settings) -> bool:
    """Whether a model's run must keep counts by unit. A report that is saved with them can be the
    `previous` of any later run."""
    return settings.alpha is not None or bool(settings.slice_by) or watches_drops(settings)


def gated_layers(layers: Mapping[str, LayerScores]) -> dict[str, LayerScores]:
    """Those that have gold."""
    return {name: each for name, each in layers.items() if each.micro.support}


def governs(threshold: Threshold, layer: str, thresholds: Thresholds) -> bool:
    """A layer's own threshold takes the place of the general one."""
    if threshold.scope == "layer":
        return threshold.name == layer
    return bool(threshold.scope) or f"layer.{layer}.{threshold.option}" not in thresholds


def held_labels(
    threshold: Threshold, scores: LayerScores, thresholds: Thresholds, settings: Settings
) -> list[str]:
    """The labels that a threshold for all labels applies to: those that have `min-support` or any
    threshold of their own, less those that have their own for the same figure."""
    option = threshold.option.replace("min-label-", "min-")
    return [
        label
        for label, score in scores.labels.items()
        if (score.support >= settings.min_support or label in settings.label)
        and f"label.{label}.{option}" not in thresholds
    ]


def why_idle(threshold: Threshold, comparison: Comparison, settings: Settings) -> Idle | None:
    if threshold.measure == "metric":
        return _why_no_metric(threshold.figure, comparison.metrics)
    layers = gated_layers(comparison.layers)
    if not layers and "nmi" in comparison.metrics:
        return Idle("a clustering has no F1; use min-nmi")
    if not layers:
        return Idle("the baseline has no annotations to score against", is_fatal=True)
    if threshold.measure == "drop" and comparison.mode.follows_edits:
        return Idle(
            "it is for a model's output, so set `baseline` to the gold; for a change, use min-f1"
        )
    name = threshold.name
    if threshold.scope == "layer" and name not in layers:
        return _why_no_layer(name, comparison)
    if threshold.scope == "label":
        if not any(name in each.labels for each in comparison.layers.values()):
            known = {label for each in comparison.layers.values() for label in each.labels}
            return Idle(f"neither side has the label {quoted(name)}. {suggestion(name, known)}")
    elif threshold.scope == "slice":
        return _why_no_slice(name, comparison, settings)
    elif threshold.measure == "labels":
        own = [layers[name]] if name else layers.values()
        most = max((s.support for each in own for s in each.labels.values()), default=0)
        if most < settings.min_support:
            return Idle(
                f"it holds the labels that have {settings.min_support:,} gold annotations, and the "
                f"commonest has {most:,}. Lower min-support"
            )
    return None


def _why_no_metric(name: str, metrics: Mapping[str, Number]) -> Idle | None:
    if name in metrics:
        return None
    return Idle(f"it applies only to {all_figures()[name].applies_to}")


def _why_no_layer(name: str, comparison: Comparison) -> Idle | None:
    if name in comparison.left_out:
        return Idle(
            f"the output has no column or field for the layer {quoted(name)}", is_fatal=True
        )
    if any(after for _, after in comparison.label_counts.get(name, {}).values()):
        return None  # The change brings this layer, and the next one will be held to it.
    hint = suggestion(name, gated_layers(comparison.layers))
    return Idle(f"the baseline has nothing in the layer {quoted(name)}. {hint}")


def _why_no_slice(name: str, comparison: Comparison, settings: Settings) -> Idle | None:
    if not settings.slice_by:
        return Idle("set slice-by to the field of the gold that has this value")
    if not comparison.slices:
        return Idle(f"no record of the gold has the field {quoted(settings.slice_by)}")
    if name not in comparison.slices:
        hint = suggestion(name, comparison.slices)
        return Idle(f"no record of the gold has {settings.slice_by} = {quoted(name)}. {hint}")
    if not gated_layers(comparison.slices[name]):
        return Idle(f"the gold has no annotations in the slice {quoted(name)}")
    return None


def floor_gates(
    threshold: Threshold, comparison: Comparison, thresholds: Thresholds, settings: Settings
) -> Iterator[Gate]:
    """Apply a threshold that is neither idle nor a drop."""
    figure, name = threshold.figure, threshold.name

    def gate(words: str, value: Number, note: str = "") -> Gate:
        return threshold.gate(comparison.name, words, value, note)

    if threshold.measure == "metric":
        yield gate(figure.replace("_", " "), comparison.metrics[figure])
        return
    if threshold.scope == "label":
        for layer, scores in comparison.layers.items():
            if name in scores.labels:
                yield gate(f"{layer} {name} {figure}", getattr(scores.labels[name], figure))
        return
    is_slice = threshold.scope == "slice"
    where = f" in slice {name}" if is_slice else ""
    layers = gated_layers(comparison.slices[name] if is_slice else comparison.layers)
    for layer, scores in layers.items():
        if not governs(threshold, layer, thresholds):
            continue
        if threshold.measure == "documents":
            rows = [row for row in comparison.tally.documents if row.layer == layer and row.gold]
            values: list[tuple[Number, str]] = [
                (Score.of_document(row).f1, row.title) for row in rows
            ]
            # A tally lists only the documents that are not perfect.
            values = values or [(ExactFloat(1), "")]
            for words, value in _lowest(threshold, layer, "document", values):
                yield gate(words, value)
        elif threshold.measure == "labels":
            held = held_labels(threshold, scores, thresholds, settings)
            values = [(getattr(scores.labels[label], figure), label) for label in held]
            note = _rare_labels(scores, settings)
            for words, value in _lowest(threshold, layer, "label", values):
                yield gate(words, value, note if value >= threshold.limit else "")
        else:
            words = figure if threshold.measure == "micro" else f"{threshold.measure} {figure}"
            average = getattr(scores, threshold.measure)
            yield gate(f"{layer} {words}{where}", getattr(average, figure))


def _lowest(
    threshold: Threshold, layer: str, noun: str, values: list[tuple[Number, str]]
) -> Iterator[tuple[str, Number]]:
    """The documents or labels below the floor, or else the one nearest to it."""
    figure = f"{layer} {threshold.figure}"
    below = sorted(each for each in values if each[0] < threshold.limit)
    for value, name in below[:_NAMED_SINGLY]:
        yield f"{figure} of {name}", value
    if rest := below[_NAMED_SINGLY:]:
        yield f"lowest {figure} of {counted(len(rest), f'other {noun}')}", rest[0][0]
    if values and not below:
        yield f"lowest {figure} of a {noun}", min(values)[0]


def _rare_labels(scores: LayerScores, settings: Settings) -> str:
    rare = sum(
        0 < score.support < settings.min_support and label not in settings.label
        for label, score in scores.labels.items()
    )
    return f"{counted(rare, 'label')} under min-support left out" if rare else ""


def agreement_gates(
    threshold: Threshold, agreement: Agreement, thresholds: Thresholds
) -> list[Gate] | Idle:
    if threshold.option != "min-f1" or threshold.scope not in ("", "layer"):
        return Idle("agreement is bounded only by min-f1 and layer.NAME.min-f1")
    if threshold.name and threshold.name not in agreement.by_layer:
        hint = suggestion(threshold.name, agreement.by_layer)
        return Idle(f"no annotator has the layer {quoted(threshold.name)}. {hint}")
    return [
        threshold.gate("agreement", f"mean {layer} f1", value)
        for layer, value in agreement.by_layer.items()
        if governs(threshold, layer, thresholds)
    ]
