"""Additive counts. Tallies of parts of a corpus, made in any order, add up to that of the whole."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, TypeVar

from msgspec import Struct

from annogate.layers import Amount, in_order, layer_named
from annogate.matching.pairs import Matching, ScoredPair
from annogate.scores.label_bag import LabelBag

_Key = TypeVar("_Key")


class LayerTally(Struct):
    """Amounts by label. A match across labels is credited to the gold label."""

    gold: dict[str, Amount] = {}
    missed: dict[str, Amount] = {}
    spurious: dict[str, Amount] = {}
    skew: dict[str, Amount] = {}
    """Credit towards precision less credit towards recall, which differ only under `partial`."""

    def add(self, other: "LayerTally") -> None:
        for name in self.__struct_fields__:
            add_to(getattr(self, name), getattr(other, name))


class DocumentTally(Struct, array_like=True, gc=False):
    """One layer of a document that is not perfect."""

    title: str
    layer: str
    gold: int
    missed: Amount
    spurious: Amount
    skew: Amount
    stated: tuple[Amount, Amount, Amount] | None = None
    """Its precision, recall and F1, in a layer that states them."""


class Tally(Struct):
    layers: dict[str, LayerTally] = {}
    documents: list[DocumentTally] = []
    sums: dict[str, Amount] = {}
    cells: dict[tuple[str, str], int] = {}
    two_sided: set[str] = set()
    """The layers that count: see `left_out`."""

    @property
    def left_out(self) -> list[str]:
        """The layers of the gold that system output nowhere has, and the other way round."""
        return in_order(self.layers.keys() - self.two_sided)

    def add(self, other: "Tally") -> None:
        for layer, counts in other.layers.items():
            self.layers.setdefault(layer, LayerTally()).add(counts)
        self.documents += other.documents
        self.two_sided |= other.two_sided
        add_to(self.sums, other.sums)
        add_to(self.cells, other.cells)


class TallyKeeper:
    """Builds a tally, a pair at a time."""

    def __init__(self) -> None:
        self._tally = Tally()
        self._labels: dict[str, tuple[LabelBag, LabelBag, LabelBag]] = {}

    def record(self, pair: ScoredPair) -> None:
        for layer, matching in pair.tallied().items():
            if layer not in pair.one_sided:
                self._tally.two_sided.add(layer)
            if layer not in self._labels:
                self._labels[layer] = LabelBag(), LabelBag(), LabelBag()
                self._tally.layers[layer] = LayerTally()
            gold, missed, spurious = self._labels[layer]
            gold.add(matching.gold)
            if matching.other_gold or matching.other_predicted:
                missed.add(matching.other_gold)
                spurious.add(matching.other_predicted)
                self._record_imperfect(pair, layer, matching)
        if pair.sums:
            add_to(self._tally.sums, pair.sums)
        if pair.cells:
            add_to(self._tally.cells, Counter(pair.cells))

    def _record_imperfect(self, scored: ScoredPair, layer: str, matching: Matching) -> None:
        counts = self._tally.layers[layer]
        recall: Amount = 0
        precision: Amount = 0
        for pair in matching.pairs:
            label, other = pair.gold.label, pair.predicted.label
            counts.missed[label] = counts.missed.get(label, 0) - pair.recall
            counts.spurious[other] = counts.spurious.get(other, 0) - pair.precision
            if pair.precision != pair.recall:
                counts.skew[label] = counts.skew.get(label, 0) + pair.precision - pair.recall
            recall += pair.recall
            precision += pair.precision
        missed = len(matching.other_gold) - recall
        spurious = len(matching.other_predicted) - precision
        if missed or spurious:
            title, skew, stated = scored.document.title, precision - recall, None
            if layer_named(layer).states_its_score:
                stated = layer_named(layer).score(scored.sums)
            row = DocumentTally(title, layer, len(matching.gold), missed, spurious, skew, stated)
            self._tally.documents.append(row)

    def finish(self) -> Tally:
        for layer, labels in self._labels.items():
            self._tally.layers[layer].add(LayerTally(*map(LabelBag.counts, labels)))
        return self._tally


def add_to(total: dict[_Key, Any], more: Mapping[_Key, Any]) -> None:
    for key, amount in more.items():
        total[key] = total.get(key, 0) + amount
