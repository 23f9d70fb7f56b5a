"""Lines that are not plainly rows: comments, markers, and rows that are padded or at fault."""

from collections.abc import Sequence
from enum import IntEnum, auto

from annogate.findings import Fault
from annogate.formats.conll.decoding import UNREAD, Vocabulary
from annogate.formats.conll.dialects import Dialect
from annogate.formats.conll.layout import (
    DOCUMENT_START,
    ELEMENT,
    SENTENCE_BREAK,
    SPACES,
    Layout,
    is_tag,
    split_row,
    without_trailing_blanks,
)
from annogate.formats.conll.tags import INVALID, LETTERS, UNTYPED, parse_tag
from annogate.formats.failures import Failures
from annogate.formats.faults import dialect, syntax
from annogate.formats.reading import Reading
from annogate.formats.summary import checksum
from annogate.wording import counted, quoted

_MISSING_TOKEN = "_"
_LEAST_WITH_FEATURES, _ROWS_OF_A_CONVENTION = 5, 20
_LEAST_WITH_ADDITIONS = 2
_REMARK_MARKS = ("#", "?", "//", "%")


class Marker(IntEnum):
    COMMENT = auto()
    SENTENCE = auto()
    DOCUMENT = auto()


class OddLines:
    """Reads the odd lines of one file."""

    def __init__(
        self, reading: Reading, layout: Layout, dialects: Sequence[Dialect], failures: Failures
    ) -> None:
        """`dialects` are those of the layout's tag columns, as far as the first rows show."""
        self._reading = reading
        self._layout = layout
        self._dialects = dialects
        self._failures = failures
        self._has_elements = False
        self._spaced: dict[str, list[tuple[str, int]]] = {}
        """The rows in which a tag runs on past a space, by that tag."""
        self._short: dict[int, list[tuple[str, int]]] = {}
        """The rows that lack some features before their tag, by their width."""
        self._long: list[tuple[str, int]] = []
        """The rows that go on after their columns, with a nested entity's tag or a remark."""
        self.padded_tokens: dict[int, str] = {}
        """By line: tokens that are a space, or start with one."""

    def read(self, line: str, number: int) -> Marker | list[str]:
        """What the line marks, or else its wanted cells. A faulty row is reported and kept."""
        layout = self._layout
        cells = without_trailing_blanks(_cells(line, layout))
        if not cells:
            return Marker.SENTENCE
        fits = layout.least_width <= len(cells) <= layout.width
        if marker := self._marker(line, number, cells, fits):
            return marker
        if not fits and self._lacks_features(cells):
            self._short.setdefault(len(cells), []).append((line, number))
            cells[-1:-1] = [""] * (layout.width - len(cells))
        elif not fits and self._has_addition(cells):
            self._long.append((line, number))
        elif not (fits or self._join_spaced_tag(line, number, cells)):
            self._failures.lose(line, _ragged(line, len(cells), layout), number)
            salvaged = _salvage(cells if len(cells) > 1 else split_row(line, SPACES), layout)
            return salvaged + [UNREAD] * len(layout.other_columns)
        cells += [""] * (layout.width - len(cells))
        token, tags = cells[layout.token_column], [cells[each] for each in layout.tag_columns]
        if not (token and all(tags)):
            problem = f"the row has no {'tag' if token else 'token'}"
            fault = syntax(problem, "Fill in the cell, or delete the line.", line)
            self._failures.lose(line, fault, number)
        elif token.isspace():
            self.padded_tokens[number] = token
        elif layout.delimiter == "\t" and line.split("\t")[layout.token_column].startswith(" "):
            self.padded_tokens[number] = f" {token}"
        others = (cells[each] for each in layout.other_columns)
        return [token or _MISSING_TOKEN, *(tag or UNREAD for tag in tags), *others]

    def settle_widths(self) -> None:
        """Report the rows that are too short or too long, as slips or as a convention."""
        self._settle_long_rows()
        # MeCab gives no reading for an unknown word.
        for width, rows in self._short.items():
            if len(rows) >= _ROWS_OF_A_CONVENTION:
                habit = f"{len(rows):,} rows have only {width} columns, and end in their tag"
                self._reading.report(dialect(habit, "fill the others with *"), rows[0][1])
            else:
                for line, number in rows:
                    self._failures.lose(line, _ragged(line, width, self._layout), number)

    def _settle_long_rows(self) -> None:
        layout, rows = self._layout, self._long
        if len(rows) < _LEAST_WITH_ADDITIONS:
            for line, number in rows:
                self._failures.lose(line, _ragged(line, len(_cells(line, layout)), layout), number)
            return
        habit = f"{len(rows):,} rows go on after column {layout.width}, and that is not scored"
        self._reading.report(dialect(habit, "give every row that column"), rows[0][1])
        split = (_cells(line, layout) for line, _ in rows)
        additions = [(cells[layout.token_column], cells[layout.width :]) for cells in split]
        self._reading.summary.ignored[str(layout.width + 1)] = checksum(repr(additions))

    def settle_spaced_tags(self, vocabulary: Vocabulary) -> dict[str, str]:
        """Report the tags that ran on into a stray column, and give what each was meant to be.

        `B-Job title` is one tag, unless the file has the type `Job` as well.
        """
        labels = {parse_tag(each).label for each in vocabulary.spellings} if self._spaced else set()
        meant = {tag: tag.split()[0] for tag in self._spaced}
        meant = {tag: first for tag, first in meant.items() if parse_tag(first).label in labels}
        for tag in meant:
            for line, number in self._spaced.pop(tag):
                fault = _ragged(line, len(split_row(line, SPACES)), self._layout)
                self._failures.lose(line, fault, number)
        for (_, number), *_ in list(self._spaced.values())[:1]:
            habit = "types hold spaces, in a file whose columns are separated by spaces"
            self._reading.report(dialect(habit, "separate the columns by tabs"), number)
        return meant

    def _marker(self, line: str, number: int, cells: list[str], fits: bool) -> Marker | None:
        layout = self._layout
        if layout.has_markup:
            first = cells[layout.token_column if fits else 0]
            if line.startswith(DOCUMENT_START) or first == DOCUMENT_START:
                return Marker.DOCUMENT
            if line.startswith(layout.comment_marks) and not (fits and self._has_tag(line, cells)):
                return Marker.COMMENT
            if ELEMENT.fullmatch(line):
                if not self._has_elements:
                    habit = "lines of markup stand between the rows, and end a sentence"
                    self._reading.report(dialect(habit, "make them comments, with #"), number)
                self._has_elements = True
                return Marker.SENTENCE
        return Marker.SENTENCE if cells[0] == SENTENCE_BREAK else None

    def _has_tag(self, line: str, cells: list[str]) -> bool:
        """After `# `, a word is prose, though `e-mail` could be a tag and any word a bare type."""
        is_prose = line[1:2] == " "
        for column, spelling in zip(self._layout.tag_columns, self._dialects, strict=True):
            cell = cells[column]
            is_word = is_prose and len(cell) > 1 and cell[0].islower()
            if spelling.parse(cell).letter != INVALID and not is_word:
                return True
        return not self._dialects

    def _lacks_features(self, cells: list[str]) -> bool:
        """Whether a short row has its token, several features, and then the file's only tag."""
        layout = self._layout
        is_plain = layout.token_column == 0 and layout.tag_columns == (layout.width - 1,)
        return is_plain and _LEAST_WITH_FEATURES <= len(cells) < layout.width and is_tag(cells[-1])

    def _has_addition(self, cells: list[str]) -> bool:
        """Whether a whole row is followed by a remark, or by the tags of nested entities."""
        layout = self._layout
        if layout.delimiter != "\t" or len(cells) <= layout.width or not layout.tag_columns:
            return False
        own, added = parse_tag(cells[layout.tag_columns[-1]]), cells[layout.width :]
        are_nested = all(parse_tag(each).letter in LETTERS for each in [own.name, *added])
        is_remark = added[0].startswith(_REMARK_MARKS)
        return own.letter != INVALID and (are_nested or is_remark)

    def _join_spaced_tag(self, line: str, number: int, cells: list[str]) -> bool:
        """Make one cell of the last tag and the words after it, if they can be its type."""
        last = self._layout.width - 1
        if self._layout.delimiter != SPACES or last not in self._layout.tag_columns:
            return False
        if len(cells) <= self._layout.width or any(map(is_tag, cells[last + 1 :])):
            return False
        tag = parse_tag(cells[last])
        if tag.letter in (INVALID, "O") or tag.label == UNTYPED or not cells[-1][0].isalpha():
            return False
        cells[last:] = [" ".join(cells[last:])]
        self._spaced.setdefault(cells[last], []).append((line, number))
        return True


def _cells(line: str, layout: Layout) -> list[str]:
    """The line's cells, allowing for a token that is the delimiter itself."""
    delimiter = layout.delimiter
    cells = split_row(line, delimiter)
    if len(cells) != layout.width and delimiter != "\t" and line.startswith(2 * delimiter):
        rest = split_row(line[2 * len(delimiter) :], delimiter)
        if any(rest):
            return [delimiter, *rest]
    return cells


def _ragged(line: str, width: int, layout: Layout) -> Fault:
    problem = f"the row has {counted(width, 'column')}, but the file has {layout.least_width}"
    separator = {SPACES: "spaces", "\t": "tabs"}.get(layout.delimiter) or quoted(layout.delimiter)
    if layout.delimiter != SPACES and len(split_row(line, SPACES)) == layout.least_width:
        hint = f"It is separated by spaces. Separate it by {separator}, like the other rows."
    elif width > layout.width and layout.delimiter == SPACES:
        hint = "Remove the extra column. If tokens or types hold spaces, separate columns by tabs."
    else:
        hint = f"Give it the same columns as the other rows, separated by {separator}."
    return syntax(problem, hint, line)


def _salvage(cells: list[str], layout: Layout) -> list[str]:
    """A ragged row's token and tags, so that it causes no other finding."""
    token = cells[layout.token_column] if layout.token_column < len(cells) else ""
    for shift in (len(cells) - layout.least_width, 0):
        columns = [column + shift for column in layout.tag_columns]
        if all(0 < column < len(cells) and is_tag(cells[column]) for column in columns):
            return [token or _MISSING_TOKEN, *(cells[column] for column in columns)]
    return [token or _MISSING_TOKEN, *(UNREAD for _ in layout.tag_columns)]
