"""Pairing sentences, rows or documents by their content, in any order.

A pairing maps the index of each new item to the index of its old self.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Container, Hashable, Iterable, Mapping, Sequence
from itertools import pairwise, product
from typing import TypeVar

from annogate.text.sentences import WORD

# An item is compared with those that share its rarest words, and not with all the others.
_RAREST_FEATURES = 12
_HOLDERS_PER_FEATURE = 24
_ITEMS_COMPARED = 4
_NAMESAKE_BONUS = 0.15

# One edit is a large share of a short text's words, so those are compared by their letters too.
_SHORT_TEXT = 60
_MOST_SHORT_PAIRS = 2_500
_SIMILAR_LETTERS = 0.72

_Item = TypeVar("_Item", bound=Hashable)


def unpaired(
    old: Sequence[object], new: Sequence[object], pairing: Mapping[int, int]
) -> tuple[list[int], list[int]]:
    """The indices of the old items that have no partner, and those of the new."""
    taken = set(pairing.values())
    if len(taken) == len(old) and len(pairing) == len(new):
        return [], []
    return (
        [index for index in range(len(old)) if index not in taken],
        [index for index in range(len(new)) if index not in pairing],
    )


def pair_equal(
    old: Sequence[Hashable], new: Sequence[Hashable], paired: Mapping[int, int] | None = None
) -> dict[int, int]:
    """Add to a pairing the items that are equal. None equals nothing.

    Of several equal items, those pair whose neighbours do, and the rest pair in order.
    """
    if not paired and old == new:
        return {index: index for index, item in enumerate(new) if item is not None}
    pairing = dict(paired or {})
    if len(pairing) in (len(old), len(new)):
        return pairing
    taken = set(pairing.values())
    # The first and the last of equal items are the same one, unless it has copies.
    old_first, old_last = _first_and_last(old, taken)
    new_first, new_last = _first_and_last(new, pairing)
    several = set()
    for item, index in new_last.items():
        if (partner := old_last.get(item)) is not None:
            if partner == old_first[item] and index == new_first[item]:
                pairing[index] = partner
            else:
                several.add(item)
    if several:
        _pair_copies(old, new, several, pairing, taken)
    return pairing


def _first_and_last(
    items: Sequence[Hashable], taken: Container[int]
) -> tuple[dict[Hashable, int], dict[Hashable, int]]:
    indices = [n for n, item in enumerate(items) if item is not None and n not in taken]
    free = items if len(indices) == len(items) else [items[index] for index in indices]
    last = dict(zip(free, indices, strict=True))
    if len(last) == len(free):
        return last, last
    return dict(zip(reversed(free), reversed(indices), strict=True)), last


def _pair_copies(
    old: Sequence[Hashable],
    new: Sequence[Hashable],
    several: set[Hashable],
    pairing: dict[int, int],
    taken: set[int],
) -> None:
    waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for partner, item in enumerate(old):
        if item in several:
            waiting[item].append(partner)

    def pair(index: int, partner: int) -> None:
        pairing[index] = partner
        taken.add(partner)

    repeated = [index for index, item in enumerate(new) if item in several and index not in pairing]
    edges = {-1: -1, len(new): len(old)}
    for step, indices in ((1, repeated), (-1, repeated[::-1])):
        for index in indices:
            neighbour = pairing.get(index - step, edges.get(index - step))
            partner = -1 if neighbour is None or index in pairing else neighbour + step
            if 0 <= partner < len(old) and partner not in taken and old[partner] == new[index]:
                pair(index, partner)
    for index in repeated:
        queue = waiting[new[index]]
        while queue and index not in pairing:
            if (partner := queue.popleft()) not in taken:
                pair(index, partner)


def repeated_items(items: Sequence[_Item]) -> set[_Item]:
    return {item for item, copies in Counter(items).items() if copies > 1}


def pair_similar(
    old: Sequence[str],
    new: Sequence[str],
    paired: Mapping[int, int],
    least: float = 0.5,
    namesakes: Mapping[int, int] | None = None,
) -> dict[int, int]:
    """Add to a pairing the texts that share enough of their words, the most similar first.

    `namesakes` pairs the items that have the same name or id. They pair unless a text is clearly
    more like another, as it is when running numbers have been handed out again.
    """
    pairing = dict(paired)
    if len(pairing) in (len(old), len(new)):
        return pairing
    taken, namesakes = set(pairing.values()), namesakes or {}
    partners, indices = unpaired(old, new, pairing)
    by_words = _similar_words(old, new, partners, indices, least, namesakes)
    by_letters = _similar_letters(old, new, partners, indices)
    by_letters.sort(key=lambda pair: namesakes.get(pair[0]) != pair[1])
    for index, partner in [*by_words, *by_letters, *namesakes.items()]:
        if index not in pairing and partner not in taken:
            pairing[index] = partner
            taken.add(partner)
    return pairing


def _similar_words(
    old: Sequence[str],
    new: Sequence[str],
    partners: list[int],
    indices: list[int],
    least: float,
    namesakes: Mapping[int, int],
) -> list[tuple[int, int]]:
    features = {partner: _features(old[partner]) for partner in partners}
    holders: defaultdict[str, list[int]] = defaultdict(list)
    for partner, theirs in features.items():
        for feature in theirs:
            holders[feature].append(partner)

    scored = []
    for index in indices:
        own = _features(new[index])
        rarest = sorted([(len(holders[f]), f) for f in own if f in holders])[:_RAREST_FEATURES]
        votes = Counter(each for _, f in rarest for each in holders[f][:_HOLDERS_PER_FEATURE])
        compared = [partner for partner, _ in votes.most_common(_ITEMS_COMPARED)]
        if (namesake := namesakes.get(index)) in features:
            compared.append(namesakes[index])
        for partner in compared:
            theirs = features[partner]
            similarity = 2 * len(own & theirs) / (len(own) + len(theirs) or 1)
            if partner == namesake:
                similarity += _NAMESAKE_BONUS
            if similarity >= least:
                scored.append((similarity, index, partner))
    return _best_first(scored)


def _similar_letters(
    old: Sequence[str], new: Sequence[str], partners: list[int], indices: list[int]
) -> list[tuple[int, int]]:
    from rapidfuzz.distance import Indel

    partners = [each for each in partners if 0 < len(old[each]) <= _SHORT_TEXT]
    indices = [each for each in indices if 0 < len(new[each]) <= _SHORT_TEXT]
    if len(partners) * len(indices) > _MOST_SHORT_PAIRS:
        return []
    return _best_first(
        (similarity, index, partner)
        for index, partner in product(indices, partners)
        if (similarity := Indel.normalized_similarity(new[index], old[partner])) >= _SIMILAR_LETTERS
    )


def _best_first(scored: Iterable[tuple[float, int, int]]) -> list[tuple[int, int]]:
    """The pairs of indices, by their similarity and then by how near they lie."""
    ordered = sorted([(-similarity, abs(new - old), new, old) for similarity, new, old in scored])
    return [(new, old) for _, _, new, old in ordered]


def _features(text: str) -> set[str]:
    """Its words, and its pairs of neighbouring words."""
    words = WORD.findall(text.casefold())
    return {*words, *map(" ".join, pairwise(words))}
