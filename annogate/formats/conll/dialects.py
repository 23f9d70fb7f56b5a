"""How a column spells its tags. It is told from all the cells, so that one slip changes nothing."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Final

from msgspec import Struct, structs

from annogate.formats.conll.tags import (
    INVALID,
    LETTERS,
    PER_TOKEN,
    UNTYPED,
    Tag,
    parse_tag,
    tag_parser,
)

BLANKS: Final = ("_", "-", "0")
"""What may stand for O, and what a column that was masked or wiped is filled with."""

_LONE_LETTERS = frozenset(LETTERS) - {"B", "I"}
"""Alone, these may be types as well as prefixes."""
_LEAST_DENSE, _LEAST_OUTSIDE_SHARE = 20, 0.1
"""With so many bare types and no prefix, O need only have this share, and not be the commonest."""
_MANY_TYPES = 40
_LEAST_NESTED = 20
_STRAY_SHARE = 0.05
_WORDS_LIKE_TAGS = 0.2
_LEAST_BESIDE_PREFIXED = 5
"""Fewer bare types than this, where another column has prefixes, are mistyped tags."""


class Dialect(Struct, frozen=True):
    outside: str = "O"
    bare_scheme: str | None = None
    """The scheme, if its tags are types with no prefix."""
    has_nested: bool = False
    """A cell lists the tags of nested entities, from the outermost."""

    @property
    def is_per_token(self) -> bool:
        return self.bare_scheme == PER_TOKEN

    def parse(self, written: str) -> Tag:
        if self.outside != "O" and written.strip() == self.outside:
            return Tag("O", habit="0 is written for O" if self.outside == "0" else "")
        if self.has_nested and (outer := nested_tags(written)[:1]):
            habit = "cells list the tags of nested entities, and only the first is scored"
            return structs.replace(parse_tag(outer[0]), habit=habit)
        return tag_parser(self.bare_scheme)(written)

    def tag_count(self, cells: Mapping[str, int]) -> int:
        return sum(count for cell, count in cells.items() if self.parse(cell).letter != INVALID)


def nested_tags(cell: str) -> list[str]:
    """The parts of `I-ORG|B-LOC`. Any other cell has none."""
    parts = cell.strip().split("|")
    return parts if len(parts) > 1 and all(parse_tag(p).letter != INVALID for p in parts) else []


def is_blank(cells: Mapping[str, int]) -> bool:
    return len(cells) == 1 and next(iter(cells)) in BLANKS


def has_gaps(cells: Mapping[str, int]) -> bool:
    """Whether a column has only bare tags, with both the `O` outside and the `o` in a gap."""
    return {"B", "O", "o"} <= cells.keys() <= {"B", "I", "O", "b", "i", "o"}


def dialects_of(
    columns: Sequence[Counter[str]], scheme: str | None, expected: str | None = None
) -> list[Dialect]:
    """The dialect of each column, given how often each cell occurs. `expected` is the gold's."""
    if (scheme or expected) == PER_TOKEN:
        return [Dialect(bare_scheme=PER_TOKEN)] * len(columns)
    kinds = [_prefixed_and_bare(cells) for cells in columns]
    # Among the tokens, the word I looks like a prefix.
    has_prefixes = any(prefixed > _WORDS_LIKE_TAGS * bare for prefixed, bare in kinds)
    least_bare = _LEAST_BESIDE_PREFIXED if has_prefixes else 1
    dialects = []
    for cells, (prefixed, bare) in zip(columns, kinds, strict=True):
        most = max(cells.values(), default=0)
        outside = next((each for each in ("O", *BLANKS) if cells[each] == most), "O")
        are_words = len(cells) > max(_MANY_TYPES, cells.total() / 2)
        looks_bare = bare >= least_bare and prefixed <= _STRAY_SHARE * bare and not are_words
        if outside == "0":
            # Beside other numbers, or a column of prefixed tags, it is a number.
            is_outside = prefixed > bare or (looks_bare and least_bare == 1)
            is_outside = is_outside and most > 1 and 2 * (prefixed + bare) > cells.total() - most
        else:
            is_outside = 2 * prefixed > cells.total() - most and not cells["O"]
        if not is_outside:
            outside = "O"
        is_dense = bare >= _LEAST_DENSE and cells["O"] >= _LEAST_OUTSIDE_SHARE * cells.total()
        has_outside = cells[outside] == most or expected == "io" or (is_dense and not prefixed)
        has_bare_types = scheme == "io" if scheme else looks_bare and has_outside
        nested = sum(count for cell, count in cells.items() if "|" in cell and nested_tags(cell))
        dialects.append(Dialect(outside, "io" if has_bare_types else None, nested >= _LEAST_NESTED))
    return dialects


def _prefixed_and_bare(cells: Mapping[str, int]) -> tuple[int, int]:
    prefixed = bare = 0
    for cell, count in cells.items():
        tag = parse_tag(cell)
        if tag.letter == INVALID and not cell.startswith(("B-", "I-")):
            bare += count if any(map(str.isalpha, cell)) else 0
        elif tag.letter != "O" and not (tag.label == UNTYPED and tag.letter in _LONE_LETTERS):
            prefixed += count
    return prefixed, bare
