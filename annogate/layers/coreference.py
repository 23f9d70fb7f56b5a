"""Coreference: the mentions, and the chains that they form, by MUC, B-cubed, CEAF-e and LEA."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from math import lcm
from typing import ClassVar, Final, cast

from annogate.layers import (
    MISSED,
    SPURIOUS,
    WRONG_BOUNDARY,
    Amount,
    Figure,
    Layer,
    Totals,
    harmonic_mean,
    ratio,
)
from annogate.layers.mentions import match_mentions, scored_chains
from annogate.layers.sides import Sides
from annogate.layers.spans import span_errors
from annogate.matching.assignment import most_credit
from annogate.matching.pairs import Matching, Mismatch, match_equal
from annogate.model import Annotation, Document, Link, chain, head, text_order
from annogate.settings import Settings
from annogate.wording import quoted

SPLIT: Final = "split"
JOINED: Final = "joined"
REGROUPED: Final = "regrouped"
WRONG_MENTIONS: Final = "wrong mentions"

_IN_CONLL_SCORE = ("muc", "b_cubed", "ceaf_e")
_METRICS = (*_IN_CONLL_SCORE, "lea")
_MENTIONS_QUOTED = 4

_fraction = lru_cache(maxsize=4096)(Fraction)


class Mentions(Layer):
    has_labels = False
    kinds: ClassVar = {WRONG_BOUNDARY: "moved", MISSED: "removed", SPURIOUS: "added"}

    def scored(self, document: Document, settings: Settings) -> Sequence[Annotation]:
        return [m for each in scored_chains(document.chains, settings.singletons) for m in each]

    def match(self, sides: Sides) -> Matching:
        return sides.shared(match_mentions).matching

    def errors(self, matching: Matching) -> Iterator[Mismatch]:
        for kind, gold, predicted in span_errors(matching):
            yield WRONG_BOUNDARY if gold and predicted else kind, gold, predicted


def _precision_and_recall(sums: Mapping[str, Amount], metric: str) -> tuple[Fraction, Fraction]:
    return (
        ratio(sums.get(f"{metric} confirmed", 0), sums.get(f"{metric} predicted", 0)),
        ratio(sums.get(f"{metric} found", 0), sums.get(f"{metric} gold", 0)),
    )


def _mean_f1(metrics: Sequence[str], totals: Totals) -> Fraction | None:
    if not (totals.sums.get("ceaf_e gold") or totals.sums.get("ceaf_e predicted")):
        return None
    f1s = [harmonic_mean(*_precision_and_recall(totals.sums, each)) for each in metrics]
    return ratio(sum(f1s), len(f1s))


class Coreference(Layer):
    """Its annotations are whole chains, so a match is a chain that is exactly right."""

    has_labels = False
    states_its_score = True
    kinds: ClassVar = {
        SPLIT: "split",
        JOINED: "joined",
        REGROUPED: "regrouped",
        WRONG_MENTIONS: "given other mentions",
        MISSED: "removed",
        SPURIOUS: "added",
    }
    figures: ClassVar = {
        **{name: Figure(partial(_mean_f1, [name]), "coreference") for name in _METRICS},
        "conll": Figure(partial(_mean_f1, _IN_CONLL_SCORE), "coreference"),
    }

    def scored(self, document: Document, settings: Settings) -> Sequence[Annotation]:
        return list(map(chain, scored_chains(document.chains, settings.singletons)))

    def match(self, sides: Sides) -> Matching:
        mentions, originals = sides.shared(match_mentions), sides.pair.originals
        as_gold = {pair.predicted: head(pair.gold) for pair in mentions.matching.pairs}
        predicted = []
        for members in mentions.predicted_chains:
            predicted.append(chain(map(as_gold.get, members, members) if as_gold else members))
            if originals or as_gold:
                originals[predicted[-1]] = chain([head(originals.get(m, m)) for m in members])
        return match_equal(list(map(chain, mentions.gold_chains)), predicted)

    def count(self, matching: Matching, sides: Sides) -> Mapping[str, Amount]:
        gold, predicted = _sizes(matching.other_gold), _sizes(matching.other_predicted)
        common = _common_mentions(matching.other_gold, matching.other_predicted)
        transposed = {(column, row): shared for (row, column), shared in common.items()}
        similarity = _best_similarity(gold, predicted, common)
        recall = _credit(matching.gold, _losses(gold, common, similarity))
        precision = _credit(matching.predicted, _losses(predicted, transposed, similarity))
        sums = {}
        for metric in _METRICS:
            sums[f"{metric} gold"], sums[f"{metric} found"] = recall[metric]
        for metric in _METRICS:
            sums[f"{metric} predicted"], sums[f"{metric} confirmed"] = precision[metric]
        return sums

    def score(self, sums: Mapping[str, Amount]) -> tuple[Fraction, Fraction, Fraction]:
        """The means over the metrics of the CoNLL score."""
        # MUC counts links. Where neither side has one, its 0 would fail a perfect answer.
        has_links = sums.get("muc gold") or sums.get("muc predicted")
        metrics = _IN_CONLL_SCORE if has_links else _IN_CONLL_SCORE[1:]
        rows = [_precision_and_recall(sums, each) for each in metrics]
        return (
            ratio(sum(precision for precision, _ in rows), len(rows)),
            ratio(sum(recall for _, recall in rows), len(rows)),
            ratio(sum(harmonic_mean(*row) for row in rows), len(rows)),
        )

    def errors(self, matching: Matching) -> Iterator[Mismatch]:
        """Each chain is continued by the one that has most of its mentions. Every other chain
        that has some was split from it, or joined to it."""
        gold = sorted(matching.other_gold, key=text_order)
        predicted = sorted(matching.other_predicted, key=text_order)
        common = _common_mentions(gold, predicted)
        heirs: dict[int, int] = {}
        origins: dict[int, int] = {}
        for row, column in sorted(common, key=lambda cell: (-common[cell], cell)):
            heirs.setdefault(row, column)
            origins.setdefault(column, row)
        rows, columns = Counter(row for row, _ in common), Counter(column for _, column in common)
        for row, column in common:
            is_heir, is_origin = heirs[row] == column, origins[column] == row
            if is_heir and is_origin:
                if rows[row] == 1 == columns[column]:
                    yield WRONG_MENTIONS, gold[row], predicted[column]
            elif is_heir:
                yield JOINED, gold[row], predicted[column]
            else:
                yield SPLIT if is_origin else REGROUPED, gold[row], predicted[column]
        yield from ((MISSED, each, None) for row, each in enumerate(gold) if row not in heirs)
        yield from ((SPURIOUS, None, each) for n, each in enumerate(predicted) if n not in origins)

    def wording(self, annotation: Annotation, document: Document) -> str:
        mentions = _mentions(annotation)
        texts = list(dict.fromkeys(document.quote(head(each)) for each in mentions))
        shown = [quoted(text, 30) for text in texts[:_MENTIONS_QUOTED]]
        if len(mentions) > len(shown):
            shown.append(f"{len(mentions):,} mentions in all")
        return f"({', '.join(shown)})"

    def indices(self, document: Document, symmetric: frozenset[str]) -> Mapping[Annotation, int]:
        mentions = document.chains.mentions if document.chains else ()
        return {each: index for index, each in enumerate(mentions)}


def _mentions(annotation: Annotation) -> Sequence[Annotation]:
    return cast(Link, annotation).targets


def _sizes(chains: Iterable[Annotation]) -> list[int]:
    return [len(each.targets) for each in cast(Iterable[Link], chains)]


def _common_mentions(
    gold: Sequence[Annotation], predicted: Sequence[Annotation]
) -> Counter[tuple[int, int]]:
    """How many mentions each gold chain shares with each predicted one, by their positions."""
    rows = {mention: row for row, each in enumerate(gold) for mention in _mentions(each)}
    return Counter(
        (rows[mention], column)
        for column, each in enumerate(predicted)
        for mention in _mentions(each)
        if mention in rows
    )


def _best_similarity(
    gold: list[int], predicted: list[int], common: Mapping[tuple[int, int], int]
) -> Amount:
    """CEAF-e's total over the best one-to-one pairing of chains with these sizes."""
    similarities = {
        (row, column): _fraction(2 * shared, gold[row] + predicted[column])
        for (row, column), shared in common.items()
    }
    totals: defaultdict[int, int] = defaultdict(int)
    for row, column in most_credit(similarities).items():
        totals[gold[row] + predicted[column]] += 2 * common[row, column]
    return _sum_of_fractions(totals)


def _sum_of_fractions(numerators: Mapping[int, int]) -> Fraction:
    """`numerators` is keyed by denominator. Adding Fractions one by one is several times slower."""
    whole = lcm(*numerators)
    return Fraction(sum([part * (whole // below) for below, part in numerators.items()]), whole)


def _credit(
    chains: Sequence[Annotation], losses: Mapping[str, Amount]
) -> dict[str, tuple[int, Amount]]:
    """By metric: the credit that all the chains of one side could earn, and what they do."""
    mentions = sum(_sizes(chains))
    full = {
        "muc": mentions - len(chains),
        "b_cubed": mentions,
        "ceaf_e": len(chains),
        "lea": mentions,
    }
    return {metric: (full[metric], full[metric] - losses[metric]) for metric in _METRICS}


def _losses(
    sizes: list[int], common: Mapping[tuple[int, int], int], similarity: Amount
) -> dict[str, Amount]:
    """By metric: how far one side's imperfect chains, of these sizes, fall short of full credit."""
    links = 0
    squares: defaultdict[int, int] = defaultdict(int)
    pairs: defaultdict[int, int] = defaultdict(int)
    for (own, _), shared in common.items():
        links += shared - 1
        squares[sizes[own]] += shared * shared
        pairs[sizes[own] - 1] += shared * (shared - 1)
    # LEA credits a singleton only if it is one on the other side too, and those are not here.
    pairs.pop(0, None)
    mentions = sum(sizes)
    return {
        "muc": mentions - len(sizes) - links,
        "b_cubed": mentions - _sum_of_fractions(squares),
        "ceaf_e": len(sizes) - similarity,
        "lea": mentions - _sum_of_fractions(pairs),
    }
