"""Carrying spans from the text that was annotated to the text as it is after an edit."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property

from rapidfuzz.distance import OSA, LCSseq, Postfix, Prefix

from annogate.model import Document, Entity, Place, Span
from annogate.text.align import Alignment, align
from annogate.text.relocation import occurrences
from annogate.text.sentences import WORD, sentence_spans, squeezed

_AGREEING_WORDS = 3
"""So many words next to a span, on its two sides together, must be as they were."""
_SENTENCE_REACH = 12
_TWIN_REACH = 2_000
_SHORTEST_RESPELT = 4
_START, _END = "\0" * _AGREEING_WORDS, "\1" * _AGREEING_WORDS

Words = tuple[int, int]
"""The numbers of a first word and of the one after the last."""


def bare(text: str, entities: Sequence[Entity], quotes: list[str | None] | None = None) -> Document:
    """A document of no file. The line of each entity is its index."""
    return Document(
        path="", text=text, entities=entities, quotes=quotes, locate=lambda _, n: Place("", n)
    )


class _Worded:
    """A text with one code for each word. Its two edges count as words, since they too tell
    places apart."""

    def __init__(self, text: str, codes: dict[str, str]) -> None:
        self.text = text
        found = list(WORD.finditer(text))
        self._starts = [-1] * len(_START) + [each.start() for each in found]
        self._ends = [-1] * len(_START) + [each.end() for each in found]
        self._sentences = [start for start, _ in sentence_spans(text)]
        # Past the last code point, two words share a code, which only adds a chance likeness.
        coded = (codes.setdefault(each[0], chr(2 + len(codes) % 0x10FFF0)) for each in found)
        self.codes = _START + "".join(coded) + _END

    def words(self, span: Span) -> Words:
        return bisect_right(self._ends, span[0]), bisect_left(self._starts, span[1])

    def span(self, words: Words) -> Span:
        return self._starts[words[0]], self._ends[words[1] - 1]

    def twins(self, words: Words) -> Iterator[Words]:
        """The nearest other places of the same words."""
        first, last = words
        for other in occurrences(self.codes, self.codes[first:last], first, _TWIN_REACH):
            if other != first:
                yield other, other + last - first

    def sentence_around(self, words: Words) -> list[str]:
        """The other words of the sentence, less its punctuation."""
        start, end = self.span(words)
        starts = self._sentences
        opening, following = bisect_right(starts, start) - 1, bisect_left(starts, end)
        limit = starts[following] if following < len(starts) else len(self.text)
        first, last = self.words((starts[max(0, opening)], limit))
        before = range(max(first, words[0] - _SENTENCE_REACH), words[0])
        after = range(words[1], min(last, words[1] + _SENTENCE_REACH))
        return [self.codes[n] for n in (*before, *after) if self.text[self._starts[n]].isalnum()]


class Carrier:
    """Carries a span to the new text only where its place is certain.

    The aligner always has an answer, which suits a score but not an edit of users' files. Here the
    words around the span must agree, and tell its place from those of its twins: the same words
    elsewhere.
    """

    def __init__(self, old: str, new: str, *, cautious: bool = True) -> None:
        """Unless `cautious`, one agreeing word will do, and the likeliest of two twins is taken."""
        self._old_text, self._new_text, self._cautious = old, new, cautious
        self._is_respaced = squeezed(old) == squeezed(new)
        self._same_start = Prefix.similarity(old, new)
        self._same_end = Postfix.similarity(old, new)
        self._runs: dict[int, Words] = {}

    def carry(self, entity: Entity) -> Entity | None:
        """The entity on the same words of the new text; None if they changed, or are in doubt."""
        spans = [self.carry_span(span) for span in entity.spans]
        return Entity.from_spans(filter(None, spans), entity.label) if all(spans) else None

    def carry_span(self, span: Span) -> Span | None:
        words = self._old_text[span[0] : span[1]].split()
        if not words or span[0] < 0:
            return None
        for place in self._candidates(span):
            is_same = self._new_text[place[0] : place[1]].split() == words
            if is_same and (self._is_respaced or self._is_certain(span, place)):
                return place
        return None

    def respelt(self, entity: Entity) -> Entity | None:
        """The entity on its words after a typo in them was mended, with all around them intact."""
        span = entity.start, entity.end
        place = None if entity.fragments else self.roughly(span)
        if place is None:
            return None
        old, new = self._worded
        was, now = old.words(span), new.words(place)
        before, after = entity.covered(old.text), new.text[place[0] : place[1]]
        is_typo = (
            min(len(before), len(after)) >= _SHORTEST_RESPELT
            and 0 < OSA.distance(before, after) <= (1 if len(before) < 10 else 2)
            and (old.span(was), new.span(now)) == (span, place)
        )
        sides = self._agreement(was, now)
        is_in_place = min(sides) > 0 and sum(sides) >= _AGREEING_WORDS
        if is_typo and is_in_place and self._sentences_agree(was, now):
            return Entity(*place, entity.label)
        return None

    def roughly(self, span: Span) -> Span | None:
        """The aligner's place for a span, whatever has become of its words."""
        return self._alignment.carry(*span)

    @cached_property
    def _alignment(self) -> Alignment:
        old, new = bare(self._old_text, []), bare(self._new_text, [])
        return align(old, new).reversed()

    @cached_property
    def _worded(self) -> tuple[_Worded, _Worded]:
        codes: dict[str, str] = {}
        return _Worded(self._old_text, codes), _Worded(self._new_text, codes)

    def _candidates(self, span: Span) -> Iterator[Span]:
        """Outside the edited stretch the place is known, however repetitive the text is."""
        start, end = span
        if end <= self._same_start:
            yield span
        if len(self._old_text) - start <= self._same_end:
            growth = len(self._new_text) - len(self._old_text)
            yield start + growth, end + growth
        if place := self.roughly(span):
            yield place

    def _is_certain(self, span: Span, place: Span) -> bool:
        old, new = self._worded
        was, now = old.words(span), new.words(place)
        if old.codes[was[0] : was[1]] != new.codes[now[0] : now[1]]:
            return False  # The span is now a part of another word.
        own = self._agreement(was, now)
        least = _AGREEING_WORDS if self._cautious else 1
        if sum(own) < least or not self._sentences_agree(was, now):
            return False
        if self._cautious and not min(own) and self._has_twin_in_sentence(was, now):
            return False  # The edit touches the span, and may have taken it and left its twin.
        rivals = [(was, twin) for twin in new.twins(now)] + [(twin, now) for twin in old.twins(was)]
        return not any(self._is_rival(*each, own) for each in rivals)

    def _has_twin_in_sentence(self, was: Words, now: Words) -> bool:
        return any(
            side.codes[slice(*words)] in "".join(side.sentence_around(words))
            for side, words in zip(self._worded, (was, now), strict=True)
        )

    def _is_rival(self, was: Words, now: Words, own: tuple[int, int]) -> bool:
        """If a twin fits better on either side, the edit may as well have been on the other."""
        sides = self._agreement(was, now)
        fits_better = sum(sides) >= sum(own)
        if self._cautious:
            fits_better = fits_better or sides[0] > own[0] or sides[1] > own[1]
        return fits_better and self._sentences_agree(was, now)

    def _agreement(self, was: Words, now: Words) -> tuple[int, int]:
        """How many words in a row are the same before the two places, and after them."""
        return (
            was[0] - self._run(was[0], now[0] - was[0])[0],
            self._run(was[1], now[1] - was[1])[1] - was[1],
        )

    def _run(self, position: int, distance: int) -> Words:
        """The old words around a position that the new text has too, at this distance."""
        first, last = self._runs.get(distance, (0, -1))
        if not first <= position <= last:
            old, new = (each.codes for each in self._worded)
            first = last = position
            while min(first, first + distance) > 0 and old[first - 1] == new[first + distance - 1]:
                first -= 1
            limit = min(len(old), len(new) - distance)
            while last < limit and old[last] == new[last + distance]:
                last += 1
            self._runs[distance] = first, last
        return first, last

    def _sentences_agree(self, was: Words, now: Words) -> bool:
        """The same word in another sentence is another mention."""
        old, new = self._worded
        before, after = old.sentence_around(was), new.sentence_around(now)
        return 2 * LCSseq.similarity(before, after) >= min(len(before), len(after))
