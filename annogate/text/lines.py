"""Comparing and merging lists of lines, as git does."""

import re
from collections.abc import Hashable, Iterator, Sequence
from typing import TypeVar

from msgspec import Struct

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_LONGEST_COMPARED = 2_000
_Item = TypeVar("_Item", bound=Hashable)


class Change(Struct, frozen=True, order=True):
    """A stretch of the old list, and the stretch of the new one that took its place."""

    start: int
    end: int
    new_start: int
    new_end: int


def lines_of(text: str) -> list[str]:
    """Each with its line end."""
    return _LINE.findall(text)


def changes(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Change]:
    from rapidfuzz.distance import LCSseq, Levenshtein

    if old == new:
        return []
    numbers: dict[Hashable, int] = {}
    before, after = ([numbers.setdefault(x, len(numbers)) for x in side] for side in (old, new))
    # The longest common subsequence is what git shows, but takes quadratic time and memory.
    if max(len(old), len(new)) <= _LONGEST_COMPARED:
        edits = LCSseq.editops(before, after)
    else:
        edits = Levenshtein.editops(before, after, score_hint=1)
    found = []
    position = new_position = 0
    for same in edits.as_matching_blocks():
        if (same.a, same.b) != (position, new_position):
            found.append(Change(position, same.a, new_position, same.b))
        position, new_position = same.a + same.size, same.b + same.size
    return found


def stretches(
    base: list[_Item], ours: list[_Item], theirs: list[_Item]
) -> Iterator[tuple[list[_Item], list[_Item], list[_Item]]]:
    """The three lists, cut into what nobody changed and what somebody did. Changes that touch
    are one stretch."""
    waiting = sorted(
        (change, side) for side, own in enumerate((ours, theirs)) for change in changes(base, own)
    )[::-1]
    position, growth = 0, [0, 0]
    while waiting:
        start = end = waiting[-1][0].start
        yield (base[position:start],) * 3
        starts = [start + each for each in growth]
        while waiting and waiting[-1][0].start <= end:
            change, side = waiting.pop()
            end, growth[side] = max(end, change.end), change.new_end - change.end
        yield (
            base[start:end],
            ours[starts[0] : end + growth[0]],
            theirs[starts[1] : end + growth[1]],
        )
        position = end
    yield (base[position:],) * 3


def merge_texts(base: str, ours: str, theirs: str) -> str | None:
    """None if the two changed the same or neighbouring lines in different ways."""
    if base in (ours, theirs) or ours == theirs:
        return theirs if ours == base else ours
    merged = []
    for old, own, other in stretches(lines_of(base), lines_of(ours), lines_of(theirs)):
        if own != other and old not in (own, other):
            return None
        merged += other if own == old else own
    return "".join(merged)
