"""Counting every label that a run reads, scored or not."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec import Struct

from annogate.layers import layer_named
from annogate.model import (
    ATTRIBUTES,
    ENTITIES,
    EVENTS,
    LABELS,
    NORMALIZATIONS,
    RELATIONS,
    Document,
    kind_of,
)
from annogate.paths import folder_of
from annogate.scores.label_bag import LabelBag
from annogate.scores.tally import add_to
from annogate.splits import split_of

_Group = tuple[str, str, str]
_FREELY_NAMED = (ENTITIES, LABELS, RELATIONS, EVENTS, ATTRIBUTES, NORMALIZATIONS)


class LabelCounts(Struct):
    """How often each label is used, and in which file first."""

    groups: dict[_Group, dict[str, int]] = {}
    """By folder, split and layer. A file in no split has an empty name for it."""
    first_files: dict[tuple[str, str], str] = {}
    """By layer and label, for the labels whose spelling no declaration vouches for."""

    def add(self, other: "LabelCounts") -> None:
        for group, counts in other.groups.items():
            add_to(self.groups.setdefault(group, {}), counts)
        self.first_files = other.first_files | self.first_files

    def totals(self, split: str | None = None) -> dict[str, dict[str, int]]:
        """By layer: over the whole corpus, or over one split."""
        totals: dict[str, dict[str, int]] = {}
        for (_, own_split, layer), counts in self.groups.items():
            if split in (None, own_split):
                add_to(totals.setdefault(layer, {}), counts)
        return totals


def is_spelt_by_people(layer: str) -> bool:
    """Whether its labels are checked for slips. A treebank has many that are one letter apart."""
    return kind_of(layer) in _FREELY_NAMED


class LabelCounter:
    def __init__(self, splits: Mapping[str, str], *, counts_all: bool) -> None:
        """Unless it `counts_all`, it counts the layers whose spelling is in question."""
        self._splits = splits
        self._counts_all = counts_all
        self._bags: defaultdict[_Group, LabelBag] = defaultdict(LabelBag)
        self._first_files: dict[tuple[str, str], str] = {}
        self._known: dict[_Group, int] = {}
        """For each group that the current file adds to, how many labels it had before."""
        self._bag_of: dict[str, LabelBag | None] = {}
        """By layer, for the current file."""
        self._path, self._is_declared = "", False

    def count(self, document: Document, path: str, *, is_declared: bool) -> None:
        if path != self._path:
            self._flush()
            self._path, self._is_declared = path, is_declared
        for layer, annotations in document.layers():
            if layer not in self._bag_of:
                self._bag_of[layer] = self._open(layer)
            if bag := self._bag_of[layer]:
                bag.add(annotations)

    def _open(self, layer: str) -> LabelBag | None:
        if not (layer_named(layer).has_labels if self._counts_all else is_spelt_by_people(layer)):
            return None
        group = folder_of(self._path), split_of(self._path, self._splits), layer
        self._known[group] = len(self._bags[group].counts())
        return self._bags[group]

    def finish(self) -> LabelCounts:
        self._flush()
        groups = {group: dict(bag.counts()) for group, bag in self._bags.items()}
        return LabelCounts(groups, self._first_files)

    def _flush(self) -> None:
        for group, known in self._known.items():
            counts, layer = self._bags[group].counts(), group[-1]
            if len(counts) > known and (layer != kind_of(layer) or not self._is_declared):
                for label in [*counts][known:]:
                    self._first_files.setdefault((layer, label), self._path)
        self._known.clear()
        self._bag_of.clear()
