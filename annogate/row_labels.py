"""The labels of a table's rows as entities, which are made only when they are asked for."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, compress, count
from operator import ne
from typing import Any, Self

from annogate.model import Entity, PackedEntities
from annogate.multisets import unshared


class RowLabels(PackedEntities):
    def __init__(self, line_starts: list[int], cells: list[tuple[str, ...]]) -> None:
        """Each row's distinct labels, and where its line starts. A further start ends the last."""
        self._line_starts, self._cells = line_starts, cells
        self._labels = list(chain.from_iterable(cells))

    def __len__(self) -> int:
        return len(self._labels)

    def __iter__(self) -> Iterator[Entity]:
        return iter(self._entities)

    def __getitem__(self, index: int | slice) -> Any:
        return self._entities[index]

    @cached_property
    def _entities(self) -> list[Entity]:
        return self._placed(enumerate(self._cells))

    def _placed(self, rows: Iterable[tuple[int, Iterable[str]]]) -> list[Entity]:
        starts = self._line_starts
        return [
            Entity(starts[row], starts[row + 1] - 1, label)
            for row, labels in rows
            for label in labels
        ]

    def labels(self) -> list[str]:
        return self._labels

    def starts(self) -> Iterable[int]:
        return [each.start for each in self._entities]

    def differences(self, other: Self) -> tuple[Sequence[Entity], Sequence[Entity]]:
        if self._line_starts != other._line_starts:
            return unshared(self._entities, other._entities)
        rows = list(compress(count(), map(ne, self._cells, other._cells)))
        return self._lacking_in(other, rows), other._lacking_in(self, rows)

    def _lacking_in(self, other: Self, rows: list[int]) -> list[Entity]:
        return self._placed((row, set(self._cells[row]) - set(other._cells[row])) for row in rows)
