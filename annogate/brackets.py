"""The brackets of a treebank as entities, with no object kept for each."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain
from operator import itemgetter
from typing import Any, Self

from annogate.model import Bracket, Entity, PackedEntities, Tree
from annogate.multisets import unshared


class BracketEntities(PackedEntities):
    def __init__(self, by_offset: dict[int, Sequence[Bracket]]) -> None:
        """Each tree's brackets, by the offset at which its sentence starts."""
        self._by_offset = by_offset
        self._firsts = list(accumulate(map(len, by_offset.values()), initial=0))

    @classmethod
    def of(cls, trees: Iterable[Tree], offsets: Iterable[int]) -> Self:
        return cls({offset: tree.brackets for tree, offset in zip(trees, offsets, strict=False)})

    def __len__(self) -> int:
        return self._firsts[-1]

    def __iter__(self) -> Iterator[Entity]:
        return chain.from_iterable(map(placed, self._by_offset.values(), self._by_offset))

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        index = range(len(self))[index]
        tree = bisect_right(self._firsts, index) - 1
        offset = self._offsets[tree]
        return placed([self._by_offset[offset][index - self._firsts[tree]]], offset)[0]

    @cached_property
    def _offsets(self) -> list[int]:
        return list(self._by_offset)

    def labels(self) -> Iterable[str]:
        return map(itemgetter(2), chain.from_iterable(self._by_offset.values()))

    def starts(self) -> Iterable[int]:
        return [offset + start for offset, own in self._by_offset.items() for start, _, _ in own]

    def differences(self, other: Self) -> tuple[list[Entity], list[Entity]]:
        only_own: list[Entity] = []
        only_theirs: list[Entity] = []
        for offset in self._by_offset | other._by_offset:
            own, theirs = self._by_offset.get(offset, ()), other._by_offset.get(offset, ())
            if own != theirs:
                own_rest, their_rest = unshared(own, theirs)
                only_own += placed(own_rest, offset)
                only_theirs += placed(their_rest, offset)
        return only_own, only_theirs


def placed(brackets: Iterable[Bracket], offset: int) -> list[Entity]:
    """The brackets of a sentence that starts at this offset of the text."""
    return [Entity(offset + start, offset + end, label) for start, end, label in brackets]
