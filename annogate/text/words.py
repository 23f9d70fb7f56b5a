"""Matching the words of two stretches of text, in order."""

import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from annogate.model import Span
from annogate.text.sentences import WORD, squeezed

_UNBROKEN = re.compile(r"\S+")
_HAS_WORD = re.compile(r"\w")

# The word-by-word comparison is quadratic, so longer stretches are halved first.
_LONGEST_COMPARED = 16_000
_LANDMARK_LENGTH = 32
_LANDMARKS_TRIED = 8

_LONGEST_RESPELLING = 200
_RESPELLING_SIMILARITY = 60


class Block(Struct, frozen=True, order=True, gc=False):
    """A stretch of the new text, and the stretch of the old one that it stands for."""

    start: int
    end: int
    old_start: int
    old_end: int
    same: bool
    """They agree character for character. Otherwise one replaced the other."""


class _Run(Struct, gc=False):
    """Words in a row that both stretches have, by the number of the first in each."""

    first: int
    old_first: int
    size: int

    def touches(self, later: "_Run") -> bool:
        """Whether the later run follows at once, in at least one of the stretches."""
        return self.size in (later.first - self.first, later.old_first - self.old_first)

    def move_start(self, by: int) -> None:
        self.first += by
        self.old_first += by
        self.size -= by


class Differ:
    """Compares stretches of two texts. The new stretch always comes first."""

    def __init__(self, old: str, new: str) -> None:
        self.old, self.new = old, new

    def blocks(self, span: Span, old_span: Span) -> list[Block]:
        """The runs of words that both stretches have, and the words that were only respelt."""
        if max(span[1] - span[0], old_span[1] - old_span[0]) > _LONGEST_COMPARED:
            middle, old_middle = self._middles(span, old_span)
            return [
                *self.blocks((span[0], middle), (old_span[0], old_middle)),
                *self.blocks((middle, span[1]), (old_middle, old_span[1])),
            ]
        found: list[Block] = []
        position, old_position = span[0], old_span[0]
        for run, old_run in self._common_runs(span, old_span):
            found += self._respelt((position, run[0]), (old_position, old_run[0]))
            # Punctuation alone is no landmark: one full stop is as good as another.
            if _HAS_WORD.search(self.new, *run):
                found += self.respaced(run, old_run)
            position, old_position = run[1], old_run[1]
        return found + self._respelt((position, span[1]), (old_position, old_span[1]))

    def respaced(self, span: Span, old_span: Span) -> Iterator[Block]:
        """The blocks of two stretches that differ in nothing but white space."""
        if self.new[span[0] : span[1]] == self.old[old_span[0] : old_span[1]]:
            if span[0] < span[1]:
                yield Block(*span, *old_span, True)
            return
        old_words = _UNBROKEN.finditer(self.old, *old_span)
        old_position = old_end = 0
        for word in _UNBROKEN.finditer(self.new, *span):
            position, end = word.span()
            while position < end:
                if old_position == old_end:
                    old_position, old_end = next(old_words).span()
                length = min(end - position, old_end - old_position)
                yield Block(position, position + length, old_position, old_position + length, True)
                position, old_position = position + length, old_position + length

    def replaced(self, span: Span, old_span: Span) -> list[Block]:
        """The blocks of one stretch that took the place of another: word for word, if it can be."""
        if squeezed(self.new[span[0] : span[1]]) == squeezed(self.old[old_span[0] : old_span[1]]):
            return list(self.respaced(span, old_span))
        words, old_words = [*WORD.finditer(self.new, *span)], [*WORD.finditer(self.old, *old_span)]
        if len(words) == len(old_words):
            pairs = zip(words, old_words, strict=True)
            return [Block(*new.span(), *old.span(), new[0] == old[0]) for new, old in pairs]
        if not (words and old_words):
            return []
        ends = words[0].start(), words[-1].end(), old_words[0].start(), old_words[-1].end()
        return [Block(*ends, False)]

    def _respelt(self, span: Span, old_span: Span) -> list[Block]:
        from rapidfuzz import fuzz

        new, old = self.new[span[0] : span[1]], self.old[old_span[0] : old_span[1]]
        if len(new) > _LONGEST_RESPELLING or not _HAS_WORD.search(new):
            return []
        similarity = fuzz.ratio(squeezed(new).casefold(), squeezed(old).casefold())
        return self.replaced(span, old_span) if similarity >= _RESPELLING_SIMILARITY else []

    def _common_runs(self, span: Span, old_span: Span) -> list[tuple[Span, Span]]:
        from rapidfuzz.distance import LCSseq

        found, old_found = [*WORD.finditer(self.new, *span)], [*WORD.finditer(self.old, *old_span)]
        numbers: dict[str, int] = {}
        words, old_words = (
            [numbers.setdefault(each[0], len(numbers)) for each in side]
            for side in (found, old_found)
        )
        runs = [
            _Run(run.a, run.b, run.size)
            for run in LCSseq.editops(words, old_words).as_matching_blocks()
            if run.size
        ]
        _join_runs(runs, words, old_words)
        return [
            (
                (found[run.first].start(), found[run.first + run.size - 1].end()),
                (old_found[run.old_first].start(), old_found[run.old_first + run.size - 1].end()),
            )
            for run in runs
            if run.size
        ]

    def _middles(self, span: Span, old_span: Span) -> tuple[int, int]:
        """Where to halve two stretches: at a phrase that the old one has once, if there is one."""
        middle, old_middle = sum(span) // 2, sum(old_span) // 2
        step = (span[1] - middle) // (2 * _LANDMARKS_TRIED)
        if span[1] - span[0] > _LONGEST_COMPARED // 4:
            for start in range(middle, middle + step * _LANDMARKS_TRIED, step):
                landmark = self.new[start : start + _LANDMARK_LENGTH]
                if self.old.count(landmark, *old_span) == 1:
                    return start, self.old.index(landmark, *old_span)
        return middle, old_middle


def _join_runs(runs: list[_Run], words: list[int], old_words: list[int]) -> None:
    """Let each run take from a shorter neighbour the words that would fit either.

    Otherwise the first word of a sentence may pair with the same word in one inserted before it.
    """
    for later, earlier in pairwise(reversed(runs)):
        while (
            0 < earlier.size <= later.size
            and words[later.first - 1] == old_words[later.old_first - 1]
            and earlier.touches(later)
        ):
            earlier.size -= 1
            later.move_start(-1)
    for earlier, later in pairwise(runs):
        while (
            0 < later.size < earlier.size
            and words[earlier.first + earlier.size] == old_words[earlier.old_first + earlier.size]
            and earlier.touches(later)
        ):
            earlier.size += 1
            later.move_start(1)
