"""The options that say what passes."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Annotated, Any, Literal

from msgspec import structs

from annogate import options
from annogate.layers import all_figures, layer_name
from annogate.options import COUNT, PATH, SHARE, TEXT, Kind, Option, several, table
from annogate.settings.matching import MatchSettings
from annogate.wording import quoted, suggestion

Measure = Literal["micro", "macro", "weighted", "documents", "labels", "drop", "metric"]


class Limit(Option, frozen=True, kw_only=True):
    """An option that bounds a figure. The gate applies every one that is declared here."""

    figure: str
    measure: Measure
    """How the figure is taken: as an average, for each document or label, as its fall since an
    earlier run, or from `metrics`."""


_GROUP = "Thresholds"
_Share = Fraction | None
_Tables = dict[str, dict[str, Fraction]]

_FLOORS = ("min-f1", "min-precision", "min-recall")
_DROPS = ("max-drop", "max-precision-drop", "max-recall-drop")
_AVERAGES = ("min-macro-f1", "min-weighted-f1", "min-document-f1")
_LABEL_FLOORS = ("min-label-f1", "min-label-precision", "min-label-recall")
SCOPES = {
    "layer": (*_FLOORS, *_AVERAGES, *_LABEL_FLOORS, *_DROPS),
    "label": (*_FLOORS, *_DROPS),
    "slice": (*_FLOORS, "min-macro-f1", "min-weighted-f1", *_DROPS),
}
"""The limits that one layer, label or slice may have of its own."""


def _limit(measure: Measure, figure: str, text: str) -> Limit:
    return Limit(_GROUP, SHARE, text, figure=figure, measure=measure)


def _scope(scope: str, text: str, spelt: Callable[[str], str] = str) -> Option:
    tables = options.per_label(SCOPES[scope])

    def parse(value: Any) -> _Tables:
        return {spelt(name): limits for name, limits in tables.parse(value).items()}

    kind = structs.replace(tables, parse=parse)
    return Option(_GROUP, kind, f"{text}: {', '.join(SCOPES[scope])}.")


def _number(value: Any) -> Fraction:
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"must be a number, not {quoted(str(value))}.")
    return Fraction(repr(number))  # So that 0.85 is exactly 17/20.


def _bounds(text: str) -> Option:
    number = Kind(_number, {"type": "number"}, "N")
    bounds = table(number, "NAME=N", _figure_name)

    def parse(value: Any) -> dict[str, Fraction]:
        found: dict[str, Fraction] = bounds.parse(value)
        for name, bound in found.items():
            if all_figures()[name].is_share and bound > 1:
                raise ValueError(f"for {name} is a fraction from 0 to 1, not a percentage.")
        return found

    return Option(_GROUP, structs.replace(bounds, parse=parse), text)


def _figure_name(written: str) -> str:
    name = written.lower().replace("-", "_")
    if name not in all_figures():
        raise ValueError(f"has no figure {quoted(written)}. {suggestion(name, all_figures())}")
    return name


class GateSettings(MatchSettings, frozen=True, kw_only=True):
    min_f1: Annotated[_Share, _limit("micro", "f1", "The least micro F1 of each layer.")] = None
    min_precision: Annotated[_Share, _limit("micro", "precision", "The least micro precision.")] = (
        None
    )
    min_recall: Annotated[_Share, _limit("micro", "recall", "The least micro recall.")] = None
    min_macro_f1: Annotated[_Share, _limit("macro", "f1", "The least mean F1 of the labels.")] = (
        None
    )
    min_weighted_f1: Annotated[
        _Share, _limit("weighted", "f1", "The least mean F1 of the labels, weighted by support.")
    ] = None
    min_document_f1: Annotated[
        _Share, _limit("documents", "f1", "The least F1 of any document.")
    ] = None
    min_label_f1: Annotated[
        _Share, _limit("labels", "f1", "The least F1 of any label that has min-support.")
    ] = None
    min_label_precision: Annotated[
        _Share, _limit("labels", "precision", "The least precision of any such label.")
    ] = None
    min_label_recall: Annotated[
        _Share, _limit("labels", "recall", "The least recall of any such label.")
    ] = None
    min_nmi: Annotated[
        _Share, _limit("metric", "nmi", "The least normalised mutual information of a clustering.")
    ] = None
    max_tree_distance: Annotated[
        _Share, _limit("metric", "normalized_tree_distance", "The most tree edits per gold node.")
    ] = None
    min: Annotated[
        dict[str, Fraction], _bounds("The least value of a figure in `metrics`, such as las.")
    ] = {}
    max: Annotated[
        dict[str, Fraction], _bounds("The greatest value of a figure in `metrics`.")
    ] = {}
    layer: Annotated[_Tables, _scope("layer", "A layer's own thresholds", layer_name)] = {}
    label: Annotated[_Tables, _scope("label", "Thresholds for one label")] = {}
    slice: Annotated[_Tables, _scope("slice", "Thresholds for one value of slice-by")] = {}
    max_drop: Annotated[
        _Share, _limit("drop", "f1", "The most that a model's F1 may fall since the earlier run.")
    ] = None
    max_precision_drop: Annotated[
        _Share, _limit("drop", "precision", "The most that its precision may fall.")
    ] = None
    max_recall_drop: Annotated[
        _Share, _limit("drop", "recall", "The most that its recall may fall.")
    ] = None
    alpha: Annotated[
        _Share,
        Option(_GROUP, options.SIGNIFICANCE, "Fail a drop only if significant at this level."),
    ] = None
    min_support: Annotated[
        int,
        Option(_GROUP, COUNT, "Drops and min-label floors hold each label with this much gold."),
    ] = 20
    previous: Annotated[
        str | None,
        Option(_GROUP, PATH, "The earlier run: its predictions or JSON report. Unset, the base."),
    ] = None
    accept: Annotated[
        tuple[str, ...],
        Option(_GROUP, several(TEXT), "Digests of changes that are intended, and may pass."),
    ] = ()
