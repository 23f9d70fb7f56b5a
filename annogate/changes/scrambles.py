"""Labels that have next to nothing to do with those that the same annotations had before."""

from collections import Counter

_MANY = 20
_FEWEST_FOLLOWERS = 10
_MOST_FORETOLD = 0.25
_NEARLY_ALL = 0.9

Confusion = Counter[tuple[str, str]]
"""How many annotations had the one label and have the other, which may be the same."""


def is_scrambled(confusion: Confusion) -> bool:
    """Renaming, joining or refining labels is not, nor is filling in a placeholder."""
    olds: Counter[str] = Counter()
    news: Counter[str] = Counter()
    for (old, new), count in confusion.items():
        olds[old] += count
        news[new] += count
    total = olds.total()
    # To keep or to get a label that nearly all now have is no sign of order.
    prevailing = {
        label
        for label, count in news.items()
        if count >= _NEARLY_ALL * total and 2 * confusion[label, label] >= olds[label]
    }
    exchanged = sum(
        count
        for (old, new), count in confusion.items()
        if old != new and new in olds and old not in prevailing
    )
    if exchanged < _MANY:
        return False
    # The commonest old label may be a placeholder, which has no successor.
    left_out = prevailing | {olds.most_common(1)[0][0]}
    # An old label's first annotation shows its successor, which the others then follow or do not.
    followers = Counter({old: n - 1 for old, n in olds.items() if old not in left_out and n > 1})
    if not followers:
        return bool(prevailing)
    if not prevailing and followers.total() < _FEWEST_FOLLOWERS:
        return False
    foretold = dict.fromkeys(followers, 0.0)
    for (old, new), count in confusion.items():
        if old in followers and new not in prevailing:
            chance = news[new] / total
            beyond_chance = (count - 1 - chance * followers[old]) / (1 - chance)
            foretold[old] = max(foretold[old], beyond_chance)
    return sum(foretold.values()) < _MOST_FORETOLD * followers.total()
