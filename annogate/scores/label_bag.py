"""Counting the labels of many documents."""

from collections import Counter
from collections.abc import Sequence
from typing import Final

from annogate.model import Annotation, PackedEntities

_MOST_WAITING: Final = 500


class LabelBag:
    """Counts labels. Gathering those of many small documents first is several times quicker."""

    __slots__ = ("_counts", "_waiting")

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._waiting: list[Annotation] = []

    def add(self, annotations: Sequence[Annotation]) -> None:
        if type(annotations) is not list and isinstance(annotations, PackedEntities):
            self.counts().update(annotations.label_counts())
        else:
            self._waiting += annotations
            if len(self._waiting) > _MOST_WAITING:
                self.counts()

    def counts(self) -> Counter[str]:
        if self._waiting:
            self._counts.update([each.label for each in self._waiting])
            self._waiting = []
        return self._counts
