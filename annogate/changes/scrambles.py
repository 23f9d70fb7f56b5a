"""Labels that have next to nothing to do with those that the same annotations had before."""

from collections import Counter, defaultdict

_MANY = 20
_MOST_FORETOLD = 0.25

Confusion = Counter[tuple[str, str]]
"""How many annotations had the one label and have the other, which may be the same."""


def is_scrambled(confusion: Confusion) -> bool:
    """Renaming, joining or refining labels is not, nor is filling in a placeholder."""
    olds: Counter[str] = Counter()
    news: Counter[str] = Counter()
    for (old, new), count in confusion.items():
        olds[old] += count
        news[new] += count
    exchanged = sum(count for (old, new), count in confusion.items() if old != new and new in olds)
    if exchanged < _MANY:
        return False
    return len(news) == 1 or _foretold(confusion, olds, news) < _MOST_FORETOLD


def _foretold(confusion: Confusion, olds: Counter[str], news: Counter[str]) -> float:
    """How far the old labels foretell the new: near 0 by chance, and 1 if each has one successor.

    The commonest old label is left out, as it may be a placeholder.
    """
    ((commonest, most),) = olds.most_common(1)
    total = olds.total()
    beyond_chance: defaultdict[str, float] = defaultdict(float)
    for (old, new), count in confusion.items():
        if old != commonest:
            chance = news[new] / total
            excess = (count - chance * olds[old]) / (1 - chance)
            beyond_chance[old] = max(beyond_chance[old], excess)
    return sum(beyond_chance.values()) / (total - most)
