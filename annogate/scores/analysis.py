"""Error analysis: what kinds of mistake a candidate makes, with which labels and which words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from heapq import nsmallest
from itertools import chain

from msgspec import Struct

from annogate.layers import (
    INEXACT,
    MISSED,
    SPURIOUS,
    WRONG_BOTH,
    WRONG_BOUNDARY,
    WRONG_TYPE,
    layer_named,
)
from annogate.matching.criteria import Credit
from annogate.matching.pairs import ScoredPair, match_equal
from annogate.model import ENTITIES, Entity, kind_of
from annogate.scores.differences import classify, wording
from annogate.scores.figures import LayerScores, Score
from annogate.scores.tally import DocumentTally

NO_LABEL = "(none)"
_LISTED = 10


class WrongString(Struct, frozen=True):
    text: str
    label: str
    kind: str
    count: int


class Analysis(Struct, frozen=True):
    """Of one layer."""

    kinds: dict[str, int]
    confusion: dict[str, dict[str, int]]
    """By gold label, then by predicted label. `NO_LABEL` stands for a side that has nothing."""
    worst_documents: list[tuple[str, Score]]
    wrong_strings: list[WrongString]
    semeval: dict[str, Score]
    """For entities: SemEval-2013's strict, exact, partial and type."""


_Error = tuple[str, str, str, str, str]
"""A layer, a kind, the gold and the predicted label, and for an entity its text."""


def collect_errors(pair: ScoredPair) -> tuple[list[_Error], list[tuple[str, str]]] | None:
    """What the analysis needs of one pair: its errors, and the layers and kinds of those that its
    entities would have under exact matching."""
    found: list[_Error] = []
    strict_kinds = []
    for layer, matching in pair.matchings.items():
        mismatches = classify(pair, layer, matching)
        last_matched = None
        for kind, gold, predicted in mismatches:
            # Under `partial`, a gold entity may be in several pairs; it has one cell.
            if kind == INEXACT and gold is last_matched:
                continue
            last_matched = gold
            text = ""
            if isinstance(gold, Entity) and pair.baseline:
                text = wording(gold, pair.baseline, layer)
            elif isinstance(predicted, Entity):
                text = wording(pair.originals.get(predicted, predicted), pair.document, layer)
            labels = gold.label if gold else NO_LABEL, predicted.label if predicted else NO_LABEL
            found.append((layer, kind, *labels, text))
        if kind_of(layer) == ENTITIES:
            if matching.pairs:
                strict = match_equal(matching.gold, matching.predicted)
                mismatches = list(layer_named(layer).errors(strict))
            strict_kinds += [(layer, kind) for kind, _, _ in mismatches]
    return (found, strict_kinds) if found else None


def analyse(
    layers: Mapping[str, LayerScores],
    documents: Sequence[DocumentTally],
    collected: Sequence[tuple[list[_Error], list[tuple[str, str]]]],
) -> dict[str, Analysis]:
    counts = Counter(chain.from_iterable(found for found, _ in collected))
    strict_kinds = Counter(chain.from_iterable(kinds for _, kinds in collected))
    analyses = {}
    for layer, scores in layers.items():
        kinds: Counter[str] = Counter()
        strings: Counter[tuple[str, str, str]] = Counter()
        # All the gold starts on the diagonal, and each error moves some of it off.
        confusion = {label: Counter({label: each.support}) for label, each in scores.labels.items()}
        confusion[NO_LABEL] = Counter()
        for (own_layer, kind, gold, predicted, text), count in counts.items():
            if own_layer == layer:
                kinds[kind] += count
                if scores.labels:
                    confusion[gold][predicted] += count
                    confusion[gold][gold] -= count
                if text and kind != INEXACT:
                    strings[text, predicted if kind == SPURIOUS else gold, kind] += count
        strict = Counter({kind: n for (own, kind), n in strict_kinds.items() if own == layer})
        commonest = nsmallest(_LISTED, strings.items(), key=lambda item: (-item[1], item[0]))
        filled = {label: +row for label, row in confusion.items()}  # Unary plus drops empty cells.
        analyses[layer] = Analysis(
            {kind: kinds[kind] for kind in layer_named(layer).kinds},
            {label: dict(sorted(row.items())) for label, row in filled.items() if row},
            _worst([row for row in documents if row.layer == layer]),
            [WrongString(*key, count) for key, count in commonest],
            _semeval(strict, scores.micro) if kind_of(layer) == ENTITIES else {},
        )
    return analyses


def _worst(rows: list[DocumentTally]) -> list[tuple[str, Score]]:
    """The documents with the most errors. By F1 alone, the list would be all tiny documents."""
    ordered = nsmallest(_LISTED, rows, key=lambda row: (-row.missed - row.spurious, row.title))
    return [(row.title, Score.of_document(row)) for row in ordered]


def _semeval(kinds: Counter[str], micro: Score) -> dict[str, Score]:
    gold = micro.support
    paired = kinds[WRONG_TYPE] + kinds[WRONG_BOUNDARY] + kinds[WRONG_BOTH]
    equal = gold - kinds[MISSED] - paired
    predicted = equal + paired + kinds[SPURIOUS]
    same_span = equal + kinds[WRONG_TYPE]
    credits: dict[str, Credit] = {
        "strict": equal,
        "exact": same_span,
        "partial": same_span + Fraction(kinds[WRONG_BOUNDARY] + kinds[WRONG_BOTH], 2),
        "type": equal + kinds[WRONG_BOUNDARY],
    }
    return {name: Score(tp, predicted - tp, gold - tp) for name, tp in credits.items()}
