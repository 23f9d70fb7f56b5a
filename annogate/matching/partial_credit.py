"""Finer credit for entities: by shared characters, and by rarity in the training corpus."""

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import cache

from annogate.matching.criteria import Criteria
from annogate.matching.overlaps import OverlapIndex
from annogate.matching.pairs import Matching, Pair
from annogate.model import ENTITIES, Entity, head
from annogate.multisets import surplus
from annogate.text.sentences import squeezed


def share_characters(equal: Matching, criteria: Criteria) -> Matching:
    """Give each overlapping pair of the entities left over the share of each that they have in
    common. A character earns an entity credit once, so none earns more than 1."""
    predicted = sorted(set(map(head, equal.other_predicted)))
    index = OverlapIndex(predicted)
    limit = len(criteria.gold.text or "")
    unearned = [_characters(each, each.start, limit) for each in predicted]
    bounded = criteria.settings.span_match in ("approx", "soft")
    pairs = []
    for gold in sorted(set(map(head, equal.other_gold))):
        gold_unearned = _characters(gold, gold.start, limit)
        for position in index.around(gold, None, len(predicted))[0]:
            other = predicted[position]
            if not (gold_unearned or unearned[position]):
                continue
            credit = criteria.type_credit(ENTITIES, gold.label, other.label)
            if not credit or (bounded and not criteria.spans_match(gold, other)):
                continue
            recalled = gold_unearned & _characters(other, gold.start, limit)
            confirmed = unearned[position] & _characters(gold, other.start, limit)
            if recalled or confirmed:
                gold_unearned ^= recalled
                unearned[position] ^= confirmed
                recall = credit * Fraction(recalled.bit_count(), _length(gold))
                precision = credit * Fraction(confirmed.bit_count(), _length(other))
                pairs.append(Pair(gold, other, recall, precision))
    return Matching(equal.gold, equal.predicted, equal.other_gold, equal.other_predicted, pairs)


def weigh_by_rarity(matching: Matching, text: str, frequencies: Mapping[str, int]) -> Matching:
    """Scale each match by 1 / (ln(frequency + 1) + 1) of its gold entity's text."""

    def weighted(pair: Pair) -> Pair:
        weight = _weight(frequencies.get(frequency_key(head(pair.gold), text), 0))
        return Pair(pair.gold, pair.predicted, pair.recall * weight, pair.precision * weight)

    equal = [Pair(each, each, 1, 1) for each in surplus(matching.gold, matching.other_gold)]
    pairs = [weighted(pair) for pair in (*equal, *matching.pairs)]
    return Matching(matching.gold, matching.predicted, matching.gold, matching.predicted, pairs)


def frequency_key(entity: Entity, text: str) -> str:
    return squeezed(entity.covered(text))


@cache
def _weight(frequency: int) -> Fraction:
    # A fraction, so that the total is the same in whatever order the documents are added up.
    return Fraction(1 / (math.log(frequency + 1) + 1))


def _length(entity: Entity) -> int:
    return max(1, sum(end - start for start, end in entity.spans))


def _characters(entity: Entity, origin: int, limit: int) -> int:
    """The entity's characters from `origin` on, as bits, short of any past the end of the text."""
    bits = 0
    for start, end in entity.spans:
        start, end = max(start, origin), min(end, limit)
        if origin >= 0 and start < end:
            bits |= ((1 << (end - start)) - 1) << (start - origin)
    return bits
