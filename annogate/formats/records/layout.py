"""Where things are in JSON text: the extent of a record, and the place of a value in one."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import count
from typing import TypeAlias

from annogate import limits

Steps: TypeAlias = Sequence[str | int]
"""The keys and indices that lead from a record to a value in it."""
_Member: TypeAlias = tuple[str | int, int]
"""A key or an index, with the offset of its value."""

# A string ends with its line at the latest, so that a lost quote spoils no other line.
STRING_OR_BRACKET = r'"(?:[^"\\\n]|\\.)*+"?|[\[\]{}]'
_AS_SQUARE = bytes.maketrans(b"{}", b"[]")
_NOT_STRUCTURE = bytes(range(256)).translate(None, b'"[]{}')
_GAP = re.compile(r"[\s,:]*")
# Unlike msgspec, the standard decoder tells where a value ends.
_scan = json.JSONDecoder(parse_int=str).raw_decode


def json_path(steps: Steps) -> str:
    return "$" + "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)


def is_too_deep(source: str) -> bool:
    """Whether well-formed JSON nests past the limit."""
    unescaped = source.encode().replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = unescaped.translate(_AS_SQUARE, _NOT_STRUCTURE).replace(b'""', b"")
    brackets = b"".join(marks.split(b'"')[::2])
    for _ in range(limits.NESTING_DEPTH):
        brackets = brackets.replace(b"[]", b"")  # The innermost level.
        if not brackets:
            return False
    return True


def extents(text: str, between: str) -> Iterator[tuple[int, int]]:
    """The start and end of each record in text that need not be well-formed.

    `between` is a character class of what separates records. Anything that is neither that nor an
    object is given as a record too, so that it gets a finding.
    """
    gap = re.compile(f"{between}*")
    opening, end = "", 0
    while (start := _skip(gap, text, end)) < len(text):
        if text[start] == "{":
            opening = _opening(text, start)
            end = closing(text, start, opening)
        else:
            found = text.find(opening or "\n", start)
            end = len(text) if found < 0 else found
        yield start, end


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


def _opening(text: str, start: int) -> str:
    """An object's line break, indentation and first key, by which its next sibling is known."""
    before = text[max(start - 80, 0) : start]
    indentation = before[len(before.rstrip(" \t")) :]
    first_key = text[start : _skip(re.compile(r'\{\s*"\w*'), text, start)]
    return f"\n{indentation}{first_key or '{'}"


def closing(text: str, start: int, opening: str = "") -> int:
    """Where the object or list at `start` closes. If it never does: where its next sibling starts
    with `opening`, or else the end of the text."""
    depth, lead = 0, opening.find("{")
    for token in re.compile(STRING_OR_BRACKET).finditer(text, start):
        if token[0] in "[{":
            if depth and opening and text.startswith(opening, max(token.start() - lead, start)):
                return token.start() - lead
            depth += 1
        elif token[0] in "]}":
            depth -= 1
            if not depth:
                return token.end()
    return len(text)


class Cursor:
    """The line and column of offsets in a text, asked for in rising order."""

    def __init__(self, text: str, line: int, column: int = 1) -> None:
        self._text = text
        self._line = line
        self._line_start = 1 - column
        self._offset = 0

    def at(self, offset: int) -> tuple[int, int]:
        if breaks := self._text.count("\n", self._offset, offset):
            self._line += breaks
            self._line_start = self._text.rindex("\n", self._offset, offset) + 1
        self._offset = offset
        return self._line, offset - self._line_start + 1


class Outline:
    """Finds values in one well-formed record. Each container is scanned at most once."""

    def __init__(self, source: str, line: int, column: int) -> None:
        self._source = source
        self._line = line
        self._line_starts = [1 - column, *(found.end() for found in re.finditer("\n", source))]
        self._children: dict[int, tuple[dict[str | int, int], Iterator[_Member]]] = {}
        """By a container's offset: the members that were found, and those still to scan."""

    def find(self, steps: Steps) -> tuple[int, int]:
        """The line and column of a value or, if it is absent, of the nearest one around it."""
        offset = len(self._source) - len(self._source.lstrip())
        for step in steps:
            if (inner := self._member(offset, step)) is None:
                break
            offset = inner
        index = bisect_right(self._line_starts, offset) - 1
        return self._line + index, offset - self._line_starts[index] + 1

    def _member(self, start: int, step: str | int) -> int | None:
        if start not in self._children:
            self._children[start] = {}, self._members(start)
        found, rest = self._children[start]
        if step not in found:
            for own, offset in rest:
                found[own] = offset
                # Of two equal keys in an object, the later one counts.
                if own == step and (
                    type(step) is int or self._source.find(f'"{step}"', offset) < 0
                ):
                    break
        return found.get(step)

    def _members(self, start: int) -> Iterator[_Member]:
        source, end = self._source, start + 1
        if source[start] not in "[{":
            return
        step: str | int
        for step in count():
            if source[offset := _skip(_GAP, source, end)] in "]}":
                return
            if source[start] == "{":
                step, end = _scan(source, offset)
                offset = _skip(_GAP, source, end)
            yield step, offset
            end = _scan(source, offset)[1]
