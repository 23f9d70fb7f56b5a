"""Precision, recall, F1 and the other figures, exact wherever they are rational."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from msgspec import Struct, structs

from annogate.exact import ExactFloat
from annogate.layers import Amount, Totals, harmonic_mean, in_order, layer_named, ratio
from annogate.model import kind_of
from annogate.scores.tally import DocumentTally, LayerTally, Tally


class Mean(Struct, frozen=True):
    precision: ExactFloat
    recall: ExactFloat
    f1: ExactFloat

    @classmethod
    def of(cls, figures: Sequence[Fraction]) -> "Mean":
        return cls(*map(ExactFloat, figures))


class Score(Struct, frozen=True):
    """The counts of one label or one layer. A figure with nothing to divide by is 0."""

    tp: Amount
    fp: Amount
    fn: Amount
    skew: Amount = 0
    """Under `partial`: how much more credit the predictions earn than the gold does."""
    stated: Mean | None = None
    """The figures of a layer that does not take them from these counts, such as coreference."""

    @classmethod
    def of_document(cls, row: DocumentTally) -> "Score":
        stated = Mean.of(row.stated) if row.stated else None
        return cls(row.gold - row.missed, row.spurious, row.missed, row.skew, stated)

    @property
    def support(self) -> int:
        """The number of gold annotations."""
        return round(float(self.tp + self.fn))

    @property
    def precision(self) -> ExactFloat:
        if self.stated:
            return self.stated.precision
        return ExactFloat(ratio(self.tp + self.skew, self.tp + self.skew + self.fp))

    @property
    def recall(self) -> ExactFloat:
        return self.stated.recall if self.stated else ExactFloat(ratio(self.tp, self.tp + self.fn))

    @property
    def f1(self) -> ExactFloat:
        if self.stated:
            return self.stated.f1
        return ExactFloat(harmonic_mean(self.precision.fraction, self.recall.fraction))


class LayerScores(Struct, frozen=True):
    micro: Score
    macro: Mean
    """The plain mean over the labels that either side has."""
    labels: dict[str, Score]
    """Empty in a layer that has no labels."""

    @classmethod
    def of_labels(cls, labels: Mapping[str, Score]) -> "LayerScores":
        scores = list(labels.values())
        return cls(_total(scores), _mean(scores, [1] * len(scores)), dict(sorted(labels.items())))

    @classmethod
    def unlabelled(cls, score: Score) -> "LayerScores":
        return cls(score, Mean(score.precision, score.recall, score.f1), {})

    @property
    def weighted(self) -> Mean:
        """The mean over the labels, each weighted by its support."""
        scores = list(self.labels.values())
        return _mean(scores, [each.support for each in scores]) if scores else self.macro


def _total(scores: Sequence[Score]) -> Score:
    return Score(
        sum(each.tp for each in scores),
        sum(each.fp for each in scores),
        sum(each.fn for each in scores),
        sum(each.skew for each in scores),
    )


def _mean(scores: Sequence[Score], weights: Sequence[int]) -> Mean:
    def mean(figures: list[ExactFloat]) -> ExactFloat:
        total = sum(each.fraction * weight for each, weight in zip(figures, weights, strict=True))
        return ExactFloat(ratio(total, sum(weights)))

    return Mean(
        mean([each.precision for each in scores]),
        mean([each.recall for each in scores]),
        mean([each.f1 for each in scores]),
    )


def layer_scores(tally: Tally) -> dict[str, LayerScores]:
    """The scores of each layer that either side has, less those that are left out."""
    found = {}
    for name in in_order(tally.two_sided):
        if labels := _label_scores(tally.layers[name]):
            found[name] = scores_of_layer(name, labels, tally.sums)
    return found


def scores_of_layer(
    name: str, labels: Mapping[str, Score], sums: Mapping[str, Amount]
) -> LayerScores:
    layer = layer_named(name)
    if layer.has_labels:
        return LayerScores.of_labels(labels)
    stated = Mean.of(layer.score(sums)) if layer.states_its_score else None
    return LayerScores.unlabelled(structs.replace(_total(list(labels.values())), stated=stated))


def _label_scores(counts: LayerTally) -> dict[str, Score]:
    scores = {}
    for label in {*counts.gold, *counts.spurious}:
        missed, spurious = counts.missed.get(label, 0), counts.spurious.get(label, 0)
        if label in counts.gold or spurious:
            found = counts.gold.get(label, 0) - missed
            scores[label] = Score(found, spurious, missed, counts.skew.get(label, 0))
    return scores


def metrics(tally: Tally, *, clustering: bool) -> dict[str, ExactFloat]:
    """The layers' other figures, by their name in the JSON report."""
    found = {}
    for layer in in_order(tally.two_sided):
        if layer == kind_of(layer):  # The counts are those of the main layer of its kind.
            gold = sum(tally.layers[layer].gold.values())
            totals = Totals(tally.sums, tally.cells, clustering, gold)
            for name, figure in layer_named(layer).figures.items():
                if (value := figure.value(totals)) is not None:
                    found[name] = ExactFloat(value)
    return found
