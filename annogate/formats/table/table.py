"""A table in memory, from CSV, JSON records or Parquet."""

from collections.abc import Callable, Sequence
from itertools import compress
from operator import itemgetter

from msgspec import Struct, structs

LIST_SEPARATOR = "\x1f"
"""Joins the labels of a row that came as a list. No label has it."""


class Table(Struct, kw_only=True):
    headings: list[str]
    """A table with no header has its columns' numbers, from 1."""
    rows: list[list[str]]
    """Each has a cell for every column."""
    lines: list[int]
    header_line: int = 1
    separator: str | None = None
    """What parts the labels in one cell, if there may be several."""
    ragged: set[int] = set()
    """The lines of rows whose cells are out of place, so that their labels cannot be told."""
    lost: list[int] = []
    """The lines that could not be split. Like the ragged ones, they have been reported."""
    verbatim: Callable[[], dict[int, list[str]]] = dict
    """By line, the rows with the blanks and line ends in their cells as they were written."""
    _columns: dict[int, list[str]] = {}
    _values: dict[int, set[str]] = {}

    def name(self, index: int) -> str:
        return self.headings[index] or str(index + 1)

    def column(self, index: int) -> list[str]:
        if index not in self._columns:
            self._columns[index] = list(map(itemgetter(index), self.rows))
        return self._columns[index]

    def values(self, index: int) -> set[str]:
        """The distinct cells of a column."""
        if index not in self._values:
            self._values[index] = set(self.column(index))
        return self._values[index]

    def with_rows(self, are_kept: Sequence[object]) -> "Table":
        rows, lines = list(compress(self.rows, are_kept)), list(compress(self.lines, are_kept))
        return structs.replace(self, rows=rows, lines=lines, _columns={}, _values={})

    def labels(self, cell: str) -> list[str]:
        parts = map(str.strip, cell.split(self.separator)) if self.separator else (cell,)
        return [label for label in dict.fromkeys(parts) if label]
