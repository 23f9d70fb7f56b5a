"""The entities of a long tag column, as arrays. An object for each would double a run's cost."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, Self, overload

import numpy as np

from annogate.formats.conll.decoding import Numbers, Objects, by_code
from annogate.model import Entity, PackedEntities


class EntityArrays(PackedEntities):
    def __init__(self, starts: Numbers, ends: Numbers, codes: Numbers, names: Objects) -> None:
        """The label of entity `i` is `names[codes[i]]`."""
        self._starts, self._ends, self._codes, self._names = starts, ends, codes, names

    def __len__(self) -> int:
        return len(self._starts)

    def __iter__(self) -> Iterator[Entity]:
        return map(Entity, self.starts(), self._ends.data, self.labels())

    @overload
    def __getitem__(self, index: int) -> Entity: ...

    @overload
    def __getitem__(self, index: slice) -> Self: ...

    def __getitem__(self, index: int | slice) -> Entity | Self:
        if isinstance(index, slice):
            return self._chosen(index)
        label = self._names[self._codes.item(index)]
        return Entity(self._starts.item(index), self._ends.item(index), label)

    def labels(self) -> list[str]:
        labels: list[str] = self._names[self._codes].tolist()
        return labels

    def label_counts(self) -> Counter[str]:
        codes, firsts, counts = np.unique(self._codes, return_index=True, return_counts=True)
        order = firsts.argsort()
        found: Counter[str] = Counter()
        for label, count in zip(self._names[codes[order]], counts[order].tolist(), strict=True):
            found[label] += count
        return found

    def starts(self) -> Iterable[int]:
        return self._starts.data

    def differences(self, other: Self) -> tuple[Self, Self]:
        if not (self and other):
            return self, other
        numbers = {name: number for number, name in enumerate(self._names)}
        own, theirs = (
            by_code(np.array([numbers.get(n, -1) for n in each._names], np.int32), each._codes)
            for each in (self, other)
        )
        # Each side is in text order with no overlaps, so one start has at most one entity.
        at = other._starts[:-1].searchsorted(self._starts)
        is_shared = (other._starts[at] == self._starts) & (other._ends[at] == self._ends)
        is_shared &= theirs[at] == own
        is_only_theirs = np.ones(len(other), np.bool_)
        is_only_theirs[at[is_shared]] = False
        return self._chosen(~is_shared), other._chosen(is_only_theirs)

    def _chosen(self, which: Any) -> Self:
        return type(self)(self._starts[which], self._ends[which], self._codes[which], self._names)
