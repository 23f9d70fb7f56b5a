"""Counts for each unit: a document, or a sentence, row or tree.

The bootstrap resamples units, slices group them, and two runs are compared on those they share.
"""

import zlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from itertools import compress, repeat
from typing import Any, TypeVar

from msgspec import Struct

from annogate.layers import layer_named
from annogate.matching.pairs import Matching, ScoredPair
from annogate.model import Annotation, Document, label_of, labels_of, starts_of
from annogate.scores.figures import LayerScores, Score, scores_of_layer
from annogate.text.sentences import line_starts, lines_in

GOLD, MISSED, SPURIOUS, SKEW, SUM = range(5)
"""The columns. A layer that states its score has its sums in the last, with names for labels."""

FEWEST_UNITS = 5
"""With fewer, resampling says nothing: one unit would give an interval of no width."""

_Group = TypeVar("_Group", bound=Hashable)
_Placer = Callable[[Sequence[Annotation]], Iterable[int]]
"""Gives the unit of each annotation."""


class Entries(Struct, gc=False):
    """One layer's amounts, as parallel lists."""

    units: list[int] = []
    labels: list[str] = []
    columns: list[int] = []
    amounts: list[float] = []
    """Exact while in memory: whole numbers, or with weights fractions."""

    def add(
        self, units: Iterable[int], labels: list[str], column: int, amounts: Iterable[Any]
    ) -> None:
        self.units += units
        self.labels += labels
        self.columns += repeat(column, len(labels))
        self.amounts += amounts


class Units(Struct, gc=False, omit_defaults=True):
    keys: list[int]
    """A checksum of each unit's gold text, by which it pairs with itself in another run. It is
    negative for a unit that holds predictions on text that the gold does not have."""
    layers: dict[str, Entries]
    slices: dict[int, str] = {}
    """By the unit's position: its value in the field that `slice-by` names."""
    row_ids: list[int] = []
    """Checksums of the ids of a table's rows, if the `keys` are those of their texts. Reports of
    0.1.0 have these for keys."""

    @property
    def in_gold(self) -> int:
        return sum(key >= 0 for key in self.keys)


class Partition:
    """The units of one document."""

    def __init__(self, document: Document) -> None:
        text = document.text or document.title
        self.texts = lines_in(text) if document.segmented else [text]
        self.starts = line_starts(self.texts)
        # A running number may stand for another text in another run.
        self.keys = _checksums(document.row_texts or self.texts)

    def at(self, offsets: Iterable[int]) -> Iterable[int]:
        """The unit that each offset lies in."""
        return map(bisect_right, repeat(self.starts[1:]), offsets)


def _checksums(texts: Iterable[str]) -> list[int]:
    return [zlib.crc32(each.encode("utf-8", "surrogatepass")) for each in texts]


def count_units(pair: ScoredPair) -> Units:
    gold, candidate = pair.baseline, pair.candidate
    partition = Partition(gold or pair.document)
    keys = partition.keys if gold else [~key for key in partition.keys]
    # Predictions on sentences or rows that the gold lacks have negative offsets. They go in a
    # further unit, `stray`.
    may_stray = gold and candidate and gold.segmented and candidate.segmented
    stray, is_one_unit = len(keys), len(keys) == 1

    def place(annotations: Sequence[Annotation]) -> Iterable[int]:
        return repeat(0, len(annotations)) if is_one_unit else partition.at(starts_of(annotations))

    def place_or_stray(annotations: Sequence[Annotation]) -> Iterable[int]:
        placed = zip(starts_of(annotations), place(annotations), strict=True)
        return [stray if start < 0 else unit for start, unit in placed]

    layers = {
        layer: _whole_document(pair, matching)
        if layer_named(layer).states_its_score
        else _entries(matching, place, place_or_stray if may_stray else place)
        for layer, matching in pair.tallied().items()
    }
    units = Units(keys, layers, _slices(gold, len(keys)) if gold else {})
    if may_stray and any(stray in each.units for each in layers.values()):
        units.keys = [*keys, ~keys[0]]
    if gold and gold.row_texts:
        units.row_ids = [*_checksums(partition.texts), *units.keys[stray:]]
    return units


def _entries(matching: Matching, place_gold: _Placer, place_predictions: _Placer) -> Entries:
    entries, labels = Entries(), list(labels_of(matching.gold))
    entries.add(place_gold(matching.gold), labels, GOLD, repeat(1, len(labels)))
    for column, rest, place in (
        (MISSED, matching.other_gold, place_gold),
        (SPURIOUS, matching.other_predicted, place_predictions),
    ):
        # Sorted, since these come from sets, whose order differs between processes.
        cells = sorted(zip(place(rest), map(label_of, rest), strict=True))
        labels = [label for _, label in cells]
        entries.add([unit for unit, _ in cells], labels, column, repeat(1, len(cells)))
    if pairs := matching.pairs:
        gold, predicted = [each.gold for each in pairs], [each.predicted for each in pairs]
        for column, annotations, place, amounts in (
            (MISSED, gold, place_gold, [-each.recall for each in pairs]),
            (SPURIOUS, predicted, place_predictions, [-each.precision for each in pairs]),
            (SKEW, gold, place_gold, [each.precision - each.recall for each in pairs]),
        ):
            entries.add(place(annotations), list(map(label_of, annotations)), column, amounts)
    return entries


def _whole_document(pair: ScoredPair, matching: Matching) -> Entries:
    """Such a score does not divide into sentences, so the first of them stands for them all."""
    counts = {
        GOLD: len(matching.gold),
        MISSED: len(matching.other_gold) - sum(each.recall for each in matching.pairs),
        SPURIOUS: len(matching.other_predicted) - sum(each.precision for each in matching.pairs),
    }
    entries = Entries()
    for column, amount in counts.items():
        entries.add([0], [""], column, [amount])
    entries.add(repeat(0, len(pair.sums)), list(pair.sums), SUM, pair.sums.values())
    return entries


def _slices(gold: Document, units: int) -> dict[int, str]:
    if gold.row_slices:
        return {unit: value for unit, value in enumerate(gold.row_slices) if value}
    return {} if gold.slice is None else dict.fromkeys(range(units), gold.slice)


def join_units(parts: Iterable[Units]) -> Units:
    """The units of a whole corpus."""
    whole = Units([], {})
    for part in parts:
        offset = len(whole.keys)
        whole.keys += part.keys
        whole.row_ids += part.row_ids
        for unit, value in part.slices.items():
            whole.slices[offset + unit] = value
        for layer, own in part.layers.items():
            entries = whole.layers.get(layer) or whole.layers.setdefault(layer, Entries())
            entries.units += map(offset.__add__, own.units) if offset else own.units
            entries.labels += own.labels
            entries.columns += own.columns
            entries.amounts += own.amounts
    whole.keys, whole.row_ids = told_apart(whole.keys), told_apart(whole.row_ids)
    return whole


def told_apart(keys: Iterable[int]) -> list[int]:
    """Equal texts are told apart by their order. A key keeps its sign."""
    copies: dict[int, int] = {}
    distinct = []
    for key in keys:
        earlier = copies.get(key, 0)
        copies[key] = earlier + 1
        distinct.append(key - (earlier << 32) if key < 0 else key + (earlier << 32))
    return distinct


def select_units(keys: list[int], sources: Sequence[Units]) -> Units:
    """The units with these keys, in this order, each from the first source that has it."""
    selected = Units(keys, {})
    waiting = {key: position for position, key in enumerate(keys)}
    for source in sources:
        positions = [waiting.pop(key, -1) for key in source.keys]
        selected.slices |= {positions[n]: v for n, v in source.slices.items() if positions[n] >= 0}
        for layer, own in source.layers.items():
            moved = list(map(positions.__getitem__, own.units))
            kept = [position >= 0 for position in moved]
            entries = selected.layers.setdefault(layer, Entries())
            entries.units += compress(moved, kept)
            entries.labels += compress(own.labels, kept)
            entries.columns += compress(own.columns, kept)
            entries.amounts += compress(own.amounts, kept)
    return selected


def unit_scores(units: Units, layers: Collection[str]) -> dict[str, LayerScores]:
    """The scores of all the units together."""
    return _scores_by_group(units, layers, [True] * len(units.keys)).get(True, {})


def slice_scores(units: Units, layers: Collection[str]) -> dict[str, dict[str, LayerScores]]:
    """The scores of each slice, by layer."""
    if not units.slices:
        return {}
    found = _scores_by_group(units, layers, [units.slices.get(n) for n in range(len(units.keys))])
    return {value: found.get(value, {}) for value in sorted(set(units.slices.values()))}


def _scores_by_group(
    units: Units, layers: Collection[str], groups: Sequence[_Group]
) -> dict[_Group, dict[str, LayerScores]]:
    found: defaultdict[_Group, dict[str, LayerScores]] = defaultdict(dict)
    for layer in layers:
        entries = units.layers.get(layer, Entries())
        totals: defaultdict[tuple[_Group, str], list[Any]] = defaultdict(lambda: [0] * (SUM + 1))
        cells = zip(map(groups.__getitem__, entries.units), entries.labels, strict=True)
        for cell, column, amount in zip(cells, entries.columns, entries.amounts, strict=True):
            totals[cell][column] += amount
        labels: defaultdict[_Group, dict[str, Score]] = defaultdict(dict)
        sums: defaultdict[_Group, defaultdict[str, Any]] = defaultdict(lambda: defaultdict(int))
        for (group, label), (gold, missed, spurious, skew, own_sum) in totals.items():
            sums[group][label] = own_sum
            if gold or spurious:
                labels[group][label] = Score(gold - missed, spurious, missed, skew)
        for group, scores in labels.items():
            found[group][layer] = scores_of_layer(layer, scores, sums[group])
    return dict(found)
