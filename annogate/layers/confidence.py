"""The best F1 that a model's output would have at any `min-score`, and that cut-off."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from fractions import Fraction
from itertools import accumulate
from typing import Final

from annogate.layers import Amount, Figure, Totals, ratio
from annogate.matching.criteria import Credit
from annogate.matching.pairs import Matching, ScoredPair
from annogate.model import Annotation
from annogate.multisets import surplus

_WITHOUT_CONFIDENCE = "predictions without confidence"
_STEPS = 100
"""The cut-offs that are tried: 0, 0.01 and so on to 1."""


def count_by_confidence(matching: Matching, pair: ScoredPair) -> Mapping[str, Amount]:
    """The predictions at each step of confidence, and the credit that they earn."""
    candidate = pair.document
    if candidate.confidences is None:
        return {_WITHOUT_CONFIDENCE: 1} if matching.predicted else {}
    steps: defaultdict[Annotation, list[int]] = defaultdict(list)
    for entity, confidence in zip(candidate.entities, candidate.confidences, strict=True):
        steps[entity].append(_step(confidence))
    earned: defaultdict[Annotation, list[Credit]] = defaultdict(list)
    for each in matching.pairs:
        earned[each.predicted].append(each.precision)
    for predicted in surplus(matching.predicted, matching.other_predicted):
        earned[predicted].append(1)
    sums: dict[str, Amount] = {}
    for predicted, copies in Counter(matching.predicted).items():
        own = sorted(steps.get(pair.originals.get(predicted, predicted), ()))
        for step in reversed(own[-copies:]):  # Of equal predictions, the surest earns the credit.
            credit = earned[predicted].pop() if earned.get(predicted) else 0
            sums[f"predicted at {step}"] = sums.get(f"predicted at {step}", 0) + 1
            sums[f"correct at {step}"] = sums.get(f"correct at {step}", 0) + credit
    return sums


def _step(confidence: float | None) -> int:
    """The highest cut-off that keeps a prediction."""
    if confidence is None or confidence >= 1:
        return _STEPS
    if not confidence > 0:
        return 0
    step = round(confidence * _STEPS)
    return step if confidence >= step / _STEPS else step - 1


def _f1_by_step(totals: Totals) -> list[Fraction]:
    """The F1 at each cut-off, from the lowest. Empty if a document lacks scores."""
    sums, steps = totals.sums, range(_STEPS, -1, -1)
    predicted = list(accumulate(sums.get(f"predicted at {step}", 0) for step in steps))
    if not (predicted[-1] and totals.gold) or sums.get(_WITHOUT_CONFIDENCE):
        return []
    correct = accumulate(sums.get(f"correct at {step}", 0) for step in steps)
    f1s = [ratio(2 * tp, totals.gold + kept) for tp, kept in zip(correct, predicted, strict=True)]
    return f1s[::-1]


def _best_f1(totals: Totals) -> Fraction | None:
    return max(_f1_by_step(totals), default=None)


def _best_min_score(totals: Totals) -> Fraction | None:
    f1s = _f1_by_step(totals)
    return Fraction(f1s.index(max(f1s)), _STEPS) if f1s else None


FIGURES: Final = {
    "best_f1": Figure(_best_f1, "predictions with scores"),
    "best_min_score": Figure(_best_min_score, "predictions with scores"),
}
