"""Splits a table's text into rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import Any

from msgspec import Struct

from annogate import limits

SAMPLE_ROWS = 50

_DELIMITERS = ("\t", ";", ",", "|")  # In a tie, the one that is rarer in ordinary text wins.
_SAMPLE_CHARACTERS = 1 << 18
_NAMED_DELIMITER = re.compile(r'"?sep=(.)"?\s*$', re.MULTILINE)  # Excel's own first line.
_QUOTED_FIRST_ROW = re.compile(r'\s*(?:"[^"\t\n]*"\t)+"[^"\t\n]*"\s*$', re.MULTILINE)

csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))


class Dialect(Struct, frozen=True):
    delimiter: str
    has_quoting: bool
    quote: str = '"'
    escape: str = ""
    """A database's dump has a backslash before a quote or a line end in a cell."""

    @classmethod
    def detect(cls, text: str, delimiter: str | None, *, is_csv: bool = False) -> "Dialect":
        """The dialect that gives the most rows of one width. `csv.Sniffer` is misled by titles."""
        named = _NAMED_DELIMITER.match(text)
        delimiter = delimiter or (named[1] if named else None)
        # TSV has no quoting, though R and some exports put quotes around every text.
        is_quoted_csv = is_csv and not _has_only_plain(text, "\t")
        tabs_are_quoted = is_quoted_csv or bool(_QUOTED_FIRST_ROW.match(text))
        has_quoting = {"\t": tabs_are_quoted, "|": not _has_only_plain(text, "|")}
        dialects = [
            cls(each, has_quoting.get(each, True))
            for each in ((delimiter,) if delimiter else _DELIMITERS)
        ]
        fits = [_fit(sample(text, dialect)) for dialect in dialects]
        found = dialects[fits.index(max(fits))] if delimiter or max(fits) else cls(",", True)
        others = (
            cls(found.delimiter, True, "'" if found.has_quoting else '"'),
            cls(found.delimiter, True, escape="\\"),
        )
        return next((each for each in others if _needs_quotes_of(each, text, found)), found)

    def reader(self, lines: Iterable[str], *, strict: bool, trims: bool = True) -> Any:
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.has_quoting else csv.QUOTE_NONE,
            quotechar=self.quote,
            escapechar=self.escape or None,
            skipinitialspace=trims,
            strict=strict,
        )


def _needs_quotes_of(other: Dialect, text: str, usual: Dialect) -> bool:
    """Whether only such quotes give every row one width, as `"` does in pandas's TSV."""
    mark, quote = other.escape or other.delimiter, other.quote
    if quote not in text or (mark + quote not in text and quote + mark not in text):
        return False
    whole = text.rpartition("\n")[0]  # A head may end within a row.
    return _is_regular(whole, other) and not _is_regular(whole, usual)


def _is_regular(text: str, dialect: Dialect) -> bool:
    reader = dialect.reader(_lines(text), strict=True)
    widths, spans_lines = set(), False
    try:
        for number, row in enumerate(reader, 1):
            widths |= {len(row)} - {0}
            spans_lines = reader.line_num > number
            if len(widths) > 1:
                return False
    except csv.Error:
        # Where cells run over several lines, a head may end within one.
        return spans_lines and reader.line_num > text.count("\n")
    return True


def _has_only_plain(text: str, mark: str) -> bool:
    """Whether the mark alone gives every line one width, while quotes make no sense as quoting."""
    if mark not in text.partition("\n")[0] or '"' not in text:
        return False
    lines = [line for line in _lines(text) if line.strip()]
    if len({line.count(mark) for line in lines}) > 1:
        return False
    try:
        return sum(1 for _ in Dialect(mark, True).reader(lines, strict=True)) < len(lines)
    except csv.Error:
        return True


def sample(text: str, dialect: Dialect, most: int | None = SAMPLE_ROWS) -> list[list[str]]:
    """The first rows that are not empty, read leniently."""
    reader = dialect.reader(_lines(text[:_SAMPLE_CHARACTERS] if most else text), strict=False)
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(islice((row for row in reader if "".join(row).strip()), most))
    return rows


def _fit(rows: list[list[str]]) -> int:
    """How many rows share a width, if that is enough to show that the delimiter is one."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    share = max(widths.values(), default=0)
    is_likely = share and (len(rows[0]) > 1 or 2 * share >= len(rows))
    return share if is_likely else 0


def split_rows(text: str, dialect: Dialect) -> tuple[dict[int, list[str]], dict[int, str]]:
    """By its first line: each row that is not empty, and each that has a stray quote."""
    rows, unsplit = {}, {}
    lines = _lines(text).readlines()
    if _NAMED_DELIMITER.match(text):
        lines[0] = "\n"
    done = swallowed_until = 0
    while done < len(lines):
        first = done
        # The lines that a stray quote swallowed are rows of their own, each read once more.
        end = first + 1 if first < swallowed_until else len(lines)
        reader = dialect.reader(map(lines.__getitem__, range(first, end)), strict=True)
        try:
            for row in reader:
                cells = [*map(str.strip, row)]
                if any(cells):
                    rows[done + 1] = cells
                done = first + reader.line_num
        except csv.Error:
            at = first + reader.line_num - 1
            if _tidied(lines[at], dialect) != lines[at]:
                # As far ahead as the row is long, so that a long row is not read over and over.
                ahead = slice(at, 2 * at - done + 1)
                lines[ahead] = [_tidied(line, dialect) for line in lines[ahead]]
            else:
                done, swallowed_until = done + 1, max(swallowed_until, at)
                unsplit[done] = lines[done - 1]
    return rows, unsplit


def verbatim_rows(text: str, dialect: Dialect) -> dict[int, list[str]]:
    """Each row by its first line, with nothing trimmed, as far as the quotes are in order."""
    reader = dialect.reader(io.StringIO(text, newline=""), strict=True, trims=False)
    rows, line = {}, 1
    with suppress(csv.Error):
        for row in reader:
            rows[line], line = row, reader.line_num + 1
    return rows


def _tidied(line: str, dialect: Dialect) -> str:
    """Without blanks after a closing quote, which the strict reader refuses."""
    return re.sub(rf'" +(?={re.escape(dialect.delimiter)}|$)|"[ \t]+$', '"', line)


def _lines(text: str) -> io.StringIO:
    """Line ends of every kind become LF, within cells too."""
    return io.StringIO(text, newline=None)
