"""What a layer is. All that varies by kind of annotation is behind `Layer`.

A layer matches the two sides' annotations, counts what its figures need, and words its
differences. Tallies, thresholds and reports loop over layers, and name none.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, Final

from msgspec import Struct

from annogate.model import ENTITIES, LABELS, Annotation, Document, kind_of
from annogate.wording import quoted, suggestion

if TYPE_CHECKING:
    from annogate.layers.sides import Sides
    from annogate.matching.pairs import Matching, Mismatch
    from annogate.settings import Settings

# In the order of the reports. The first that a corpus has gives its headline figure.
KINDS: Final = {
    "entities": "spans:Entities",
    "relations": "links:Links",
    "events": "links:Links",
    "attributes": "links:Links",
    "normalizations": "links:Links",
    "labels": "rows:Rows",
    "brackets": "trees:Brackets",
    "dependencies": "dependencies:Dependencies",
    "upos": "words:Upos",
    "xpos": "words:Xpos",
    "features": "words:Features",
    "lemmas": "words:Lemmas",
    "enhanced": "dependencies:Enhanced",
    "coreference": "coreference:Coreference",
    "mentions": "coreference:Mentions",
}
_ADDED_KINDS: Final = (ENTITIES, LABELS)
"""A document may have more layers of these, each named `KIND:NAME`."""

WRONG_TYPE: Final = "wrong type"
WRONG_BOUNDARY: Final = "wrong boundary"
WRONG_BOTH: Final = "wrong type and boundary"
MISSED: Final = "missed"
SPURIOUS: Final = "spurious"
INEXACT: Final = "inexact match"
"""Not an error: the match settings let the two count as one."""

Amount = Any
"""A whole number or a Fraction: never a float, whose sums depend on their order."""


class Totals(Struct, frozen=True):
    """What figures are worked out from: the counts of any number of documents, added up."""

    sums: Mapping[str, Amount]
    cells: Mapping[tuple[str, str], int] = {}
    """For tables: how many rows have each gold and predicted label."""
    is_clustering: bool = False
    gold: int = 0
    """The number of gold annotations in the layer whose figure is asked for."""


class Figure(Struct, frozen=True):
    """One of the `metrics`."""

    value: Callable[[Totals], Fraction | None]
    """None where there is nothing to measure."""
    applies_to: str
    """The end of "it applies only to", for a threshold that finds no value."""
    is_share: bool = True
    """It lies between 0 and 1."""


class Layer:
    has_labels = True
    """Otherwise its annotations are scored as a whole, with no row for each label."""
    noun = ""
    """What a summary of differences counts, as in "80 words reattached". A layer that has one is
    of single words, and a difference is shown with its sentence."""
    is_optional = True
    """It is left out of the score of system output that does not have it at all."""
    kinds: ClassVar[Mapping[str, str]] = {
        WRONG_TYPE: "relabelled",
        WRONG_BOUNDARY: "moved",
        WRONG_BOTH: "moved and relabelled",
        MISSED: "removed",
        SPURIOUS: "added",
    }
    """Its kinds of error, each with what it is called in a change."""
    relabelling = WRONG_TYPE
    """The kind in which only the label differs."""
    figures: ClassVar[Mapping[str, Figure]] = {}
    states_its_score = False
    """Its precision, recall and F1 come from `score`, and not from its matches."""

    def __init__(self, name: str) -> None:
        self.name = name

    def scored(self, document: Document, settings: Settings) -> Sequence[Annotation]:
        """The annotations that count, in a document that has nothing to be matched with."""
        annotations = document.annotations(self.name)
        return settings.with_chosen_labels(annotations) if self.has_labels else annotations

    def match(self, sides: Sides) -> Matching:
        """Match two documents. In a change, one of them may not have this layer."""
        raise NotImplementedError

    def count(self, matching: Matching, sides: Sides) -> Mapping[str, Amount]:
        """The additive counts behind its figures, under names that no other layer uses.

        Where a document has no counterpart, or system output lacks the layer, `match` was not
        called, and the matching is all misses or all false positives.
        """
        return {}

    def score(self, sums: Mapping[str, Amount]) -> tuple[Fraction, Fraction, Fraction]:
        """Precision, recall and F1, for a layer that `states_its_score`."""
        raise NotImplementedError

    def errors(self, matching: Matching) -> Iterable[Mismatch]:
        """What was left unmatched, by kind."""
        raise NotImplementedError

    def wording(self, annotation: Annotation, document: Document) -> str:
        """What a list of differences shows after the annotation's label."""
        return document.wording(annotation)

    def indices(self, document: Document, symmetric: frozenset[str]) -> Mapping[Annotation, int]:
        """For each annotation as it is matched, the index that `document.locate` takes."""
        return {each: index for index, each in enumerate(document.annotations(self.name))}


def layer_name(name: str) -> str:
    """The name as it is spelt here, or a ValueError if no layer can have it."""
    kind, colon, own = name.partition(":")
    kind = kind.lower()
    if kind not in KINDS or (colon and not (own and kind in _ADDED_KINDS)):
        raise ValueError(f"cannot be {quoted(name)}. {suggestion(name, KINDS)}")
    return kind + colon + own


@cache
def layer_named(name: str) -> Layer:
    module, _, subclass = KINDS[kind_of(layer_name(name))].partition(":")
    found: Layer = getattr(import_module(f"annogate.layers.{module}"), subclass)(name)
    return found


def in_order(names: Iterable[str]) -> list[str]:
    """Layers in the order of the reports, each added one after the main one of its kind."""
    kinds = list(KINDS)
    return sorted(names, key=lambda name: (kinds.index(kind_of(layer_name(name))), name))


@cache
def all_figures() -> dict[str, Figure]:
    """Every figure that `metrics` can hold. This imports every layer."""
    return {name: each for kind in KINDS for name, each in layer_named(kind).figures.items()}


def ratio(part: Amount, whole: Amount) -> Fraction:
    return Fraction(part, whole) if whole else Fraction(0)


def harmonic_mean(precision: Fraction, recall: Fraction) -> Fraction:
    return ratio(2 * precision * recall, precision + recall)
