"""Rewriting the rows of a table in place."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from annogate.formats.editing import CannotEdit, Edit, Editor, entities_of
from annogate.formats.reading import BYTE_ORDER_MARK
from annogate.formats.settings import ReadingSettings
from annogate.formats.table.rows import Dialect
from annogate.model import Document, Entity
from annogate.paths import split_suffix


class Cutter:
    """Cuts a table into rows and cells as they are written, quotes and all."""

    def __init__(self, text: str, path: str, settings: ReadingSettings) -> None:
        is_csv = split_suffix(path)[1] == ".csv"
        dialect = Dialect.detect(
            text.removeprefix(BYTE_ORDER_MARK), settings.delimiter, is_csv=is_csv
        )
        self._delimiter, self._has_quoting = dialect.delimiter, dialect.has_quoting
        self._quote = quote = dialect.quote
        self._escape = escape = dialect.escape
        escaped = r"\\[\s\S]" if escape else 2 * quote
        self._quoted = f"{quote}(?:[^{quote}{re.escape(escape)}]++|{escaped})*+{quote}"
        mark = re.escape(self._delimiter)
        in_quotes = rf" *{self._quoted} *(?=[{mark}\r\n]|\Z)|" if self._has_quoting else ""
        cell = rf"(?:{in_quotes}[^{mark}\r\n]*+)"
        self.row = re.compile(rf"{cell}(?:{mark}{cell})*+(?:\r?\n|\r|\Z)")
        self._cell = re.compile(rf"{mark}({cell})")

    def is_like(self, other: "Cutter") -> bool:
        return self._delimiter == other._delimiter

    def respelt(self, text: str, own: "Cutter") -> str:
        """A table that `own` cuts, with this one's delimiter."""
        if self.is_like(own):
            return text
        rows = ((row, map(own.content, own.cells(row))) for row in own.rows(text))
        return "".join(self.row_like(row, list(map(self.cell, values))) for row, values in rows)

    def rows(self, text: str) -> list[str]:
        return list(filter(None, self.row.findall(text)))

    def cells(self, row: str) -> list[str]:
        return self._cell.findall(self._delimiter + row)

    def content(self, cell: str) -> str:
        """Without its quotes, but with its blanks, which offsets count."""
        is_quoted = self._has_quoting and re.fullmatch(self._quoted, cell.strip())
        if not is_quoted:
            return cell
        return re.sub(
            rf"(?s){re.escape(self._escape or self._quote)}(.)", r"\1", cell.strip()[1:-1]
        )

    def value(self, cell: str) -> str:
        return self.content(cell).strip()

    def cell(self, value: str, model: str = "") -> str:
        """In quotes if it needs them, or if the cell that it replaces has them."""
        needs_quotes = any(each in value for each in (self._delimiter, self._quote, "\n"))
        if self._has_quoting and (needs_quotes or self.content(model) != model):
            mark = self._escape or self._quote
            escaped = (mark + each if each in (mark, self._quote) else each for each in value)
            return self._quote + "".join(escaped) + self._quote
        return value

    def row_like(self, model: str, cells: Sequence[str]) -> str:
        return self._delimiter.join(cells) + model[len(model.rstrip("\r\n")) :]


class TableEditor(Editor):
    def retag(self, document: Document, layer: str, entities: Sequence[Entity]) -> Iterator[Edit]:
        """A row that is left with no label has an empty cell."""
        wanted: dict[int, list[str]] = {}
        for each in entities:
            wanted.setdefault(each.start, []).append(each.label)
        had: dict[int, list[str]] = {}
        lines = {}
        for index, each in enumerate(entities_of(document, layer)):
            had.setdefault(each.start, []).append(each.label)
            lines[each.start] = document.locate(layer, index).line
        for start, labels in had.items():
            if sorted(labels) != sorted(new := wanted.get(start, [])):
                offset, row = self._row(lines[start])
                cells = self._cutter.cells(row)
                label = (self.settings.label_separator or "").join(new)
                cells[self._column(layer, len(cells))] = self._cutter.cell(label)
                yield Edit(self.path, offset, offset + len(row), self._cutter.row_like(row, cells))

    def drop(
        self, document: Document, layer: str, heirs: Mapping[int, int | None]
    ) -> Iterator[Edit]:
        """The whole row goes. One that is repeated may be meant to be, and stays."""
        for index, heir in heirs.items():
            if heir is not None:
                raise CannotEdit
            offset, row = self._row(document.locate(layer, index).line)
            yield Edit(self.path, offset, offset + len(row), "")

    @cached_property
    def _cutter(self) -> Cutter:
        return Cutter(self.file_text(self.path).text, self.path, self.settings)

    def _row(self, line: int | None) -> tuple[int, str]:
        file = self.file_text(self.path)
        found = self._cutter.row.match(file.text, file.offset(line))
        if found is None:
            raise CannotEdit
        return found.start(), found[0]

    def _column(self, layer: str, width: int) -> int:
        name = self.reading.summary.layers.get(layer, str(width))
        headings = list(map(self._cutter.value, self._cutter.cells(self._row(1)[1])))
        numbers = {str(n + 1): n for n in range(width)}
        column = (numbers | {heading: n for n, heading in enumerate(headings)}).get(name, width)
        if column >= width:
            raise CannotEdit
        return column


EDITOR = TableEditor
