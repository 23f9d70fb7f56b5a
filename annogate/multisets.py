"""Differences between lists in which an item may come more than once."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

_Item = TypeVar("_Item", bound=Hashable)


def surplus(these: Iterable[_Item], those: Sequence[_Item]) -> list[_Item]:
    """What is left of these when one copy is taken away for each of those."""
    if not those:
        return list(these)
    waiting, rest = Counter(those), []
    for each in these:
        if waiting.get(each):
            waiting[each] -= 1
        else:
            rest.append(each)
    return rest


def unshared(these: Sequence[_Item], those: Sequence[_Item]) -> tuple[list[_Item], list[_Item]]:
    """The surplus of each over the other, in no particular order."""
    own, theirs = set(these), set(those)
    if len(own) < len(these) or len(theirs) < len(those):
        return surplus(these, those), surplus(those, these)
    differing = own ^ theirs
    return list(differing & own), list(differing - own)
