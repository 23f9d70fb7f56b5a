"""The text that the page shows of a pair of documents, with the sentences that differ.

The page has one range of offsets: the baseline's text, and after it the candidate's. A sentence
that both sides have is shown once, from the baseline.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from annogate.model import Document, Span
from annogate.text.pairing import pair_equal, pair_similar
from annogate.text.sentences import WORD, sentence_spans

WHOLE_TEXT = 20_000
"""Characters. Of a longer text, only the passages with a difference or an edit are kept."""
MOST_EDITS = 1_000

_CONTEXT = 300
_LONGEST_SPAN = 2_000


class Stretch(Struct, array_like=True, gc=False):
    start: int
    line: int
    text: str
    edited: Sequence[Span] = ()
    """The words that the other side's stretch does not have."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Passage(Struct, array_like=True, gc=False):
    """Text that both sides have, as `baseline`; or a sentence as each side has it, if it does."""

    baseline: Stretch | None
    candidate: Stretch | None = None
    is_edit: bool = False


class _Sentences:
    """A text cut so that every character is in a sentence, with the space that follows it."""

    def __init__(self, text: str, segmented: bool) -> None:
        starts = [start for start, _ in sentence_spans(text, segmented)]
        self.starts = [0, *starts[1:]] if starts else []
        self.spans = list(zip(self.starts, [*self.starts[1:], len(text)], strict=False))
        self.texts = [text[start:end].rstrip() for start, end in self.spans]

    def at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1


class _Lines:
    def __init__(self, text: str, shift: int = 0) -> None:
        self._text, self._shift = text, shift
        self._counted_to, self._line = 0, 1

    def stretch(self, start: int, end: int) -> Stretch:
        """Quick when they are asked for in nearly the order of the text."""
        self._line += self._text.count("\n", self._counted_to, start)
        self._line -= self._text.count("\n", start, self._counted_to)
        self._counted_to = start
        return Stretch(start + self._shift, self._line, self._text[start:end])


class Texts:
    def __init__(self, old: str, new: str, segmented: bool = False) -> None:
        self.old, self.new = old, new
        self.shift = len(old) + 1
        """Where the candidate's text starts."""
        self.differ = old != new
        self._old = _Sentences(old if self.differ else "", segmented)
        self._new = _Sentences(new if self.differ else "", segmented)
        self._equal = pair_equal(self._old.texts, self._new.texts)
        self._edits = list(self._paired_edits())

    @classmethod
    def of(cls, baseline: Document | None, candidate: Document | None) -> "Texts":
        old, new = ((each and each.text) or "" for each in (baseline, candidate))
        if not (baseline and candidate) or baseline.text is None or candidate.text is None:
            return cls(old or new, old or new)
        # A token file's text is built by its reader, and differs from a written one throughout.
        if baseline.segmented != candidate.segmented:
            new = old
        return cls(old, new, baseline.segmented)

    @property
    def edit_count(self) -> int:
        return len(self._edits)

    @property
    def is_long(self) -> bool:
        return max(len(self.old), len(self.new)) > WHOLE_TEXT

    def shown_at(self, span: Span, carried: Span | None = None) -> list[Span]:
        """Where a span of the candidate's is drawn. `carried` is its place in the baseline."""
        start, end = span
        if not self.differ:
            return [carried or span]
        if not 0 <= start < min(end, len(self.new)) or not self._new.starts:
            return []
        numbers = range(self._new.at(start), self._new.at(end - 1) + 1)
        # Of a sentence's copies, the matching knows best which one this is.
        is_intact = carried and carried[0] >= 0 and self.old[slice(*carried)] == self.new[start:end]
        if carried and is_intact and all(number in self._equal for number in numbers):
            return [carried]
        pieces: list[Span] = []
        for number in numbers:
            first, last = self._new.spans[number]
            partner = self._equal.get(number)
            move = self.shift if partner is None else self._old.starts[partner] - first
            piece = max(start, first) + move, min(end, last) + move
            if pieces and pieces[-1][1] == piece[0]:
                piece = pieces.pop()[0], piece[1]
            pieces.append(piece)
        return pieces

    def is_edited(self, start: int, end: int) -> bool:
        """Whether a span of the candidate's touches a sentence that the baseline lacks."""
        numbers = range(max(0, self._new.at(start)), self._new.at(end - 1) + 1)
        return any(number not in self._equal for number in numbers)

    def passages(self, wanted: Iterable[Span]) -> list[Passage]:
        """In order. They hold the `wanted` spans, and as many edits as there is room for."""
        spans = sorted(span for span in wanted if 0 <= span[0] < span[1])
        old_lines, new_lines = _Lines(self.old), _Lines(self.new, self.shift)
        # An added sentence goes before any of the baseline's text that starts at the same place.
        placed = [
            ((start, True), Passage(old_lines.stretch(start, end)))
            for start, end in self._unedited(self._windows(spans))
        ]
        for anchor, old, new in self._kept_edits(spans):
            sides = [
                None if number is None else lines.stretch(*_shortened(sentences.spans[number]))
                for number, lines, sentences in (
                    (old, old_lines, self._old),
                    (new, new_lines, self._new),
                )
            ]
            if sides[0] and sides[1]:
                _mark_edited_words(sides[0], sides[1])
            placed.append(((anchor, old is not None), Passage(sides[0], sides[1], True)))
        return [passage for _, passage in sorted(placed, key=lambda each: each[0])]

    def _paired_edits(self) -> Iterator[tuple[int, int | None, int | None]]:
        """Each edit's place in the baseline's text, and its sentence on each side."""
        partners = pair_similar(self._old.texts, self._new.texts, self._equal)
        taken, last = set(partners.values()), -1
        for number in range(len(self._new.texts)):
            follows = last + 1
            is_free = follows < len(self._old.texts) and follows not in taken
            # One sentence in the place of one other has replaced it, however unlike they are.
            is_last = number + 1 == len(self._new.texts)
            after = len(self._old.texts) if is_last else partners.get(number + 1)
            if number not in partners and is_free and after == follows + 1:
                partners[number] = follows
                taken.add(follows)
            if number not in partners:
                yield self._old.spans[last][1] if last >= 0 else 0, None, number
                continue
            last = partners[number]
            if number not in self._equal:
                yield self._old.starts[last], last, number
        for number, start in enumerate(self._old.starts):
            if number not in taken:
                yield start, number, None

    def _kept_edits(self, spans: list[Span]) -> list[tuple[int, int | None, int | None]]:
        """Those with a difference are always kept."""
        old = {self._old.at(start) for start, _ in spans if start < self.shift}
        new = {self._new.at(start - self.shift) for start, _ in spans if start >= self.shift}
        return [
            (anchor, old_number, new_number)
            for position, (anchor, old_number, new_number) in enumerate(self._edits)
            if position < MOST_EDITS or old_number in old or new_number in new
        ]

    def _windows(self, spans: list[Span]) -> list[Span]:
        text = self.old
        if len(text) <= WHOLE_TEXT:
            return [(0, len(text))]
        windows: list[Span] = []
        for start, end in spans:
            if start >= len(text):
                break
            end = min(end, start + _LONGEST_SPAN)
            start -= len(text[max(0, start - _CONTEXT) : start].rpartition("\n")[2])
            end += len(text[end : end + _CONTEXT].partition("\n")[0])
            if windows and start <= windows[-1][1]:
                start, earlier_end = windows.pop()
                end = max(end, earlier_end)
            windows.append((start, end))
        return windows

    def _unedited(self, windows: list[Span]) -> Iterator[Span]:
        """The windows, less the sentences that are shown as edits."""
        edited = sorted(self._old.spans[old] for _, old, _ in self._edits if old is not None)
        gaps = sorted(
            {*edited, *((anchor, anchor) for anchor, old, _ in self._edits if old is None)}
        )
        for start, end in windows:
            position = bisect_left(gaps, start, key=lambda gap: gap[1])
            while position < len(gaps) and gaps[position][0] < end:
                if start < gaps[position][0]:
                    yield start, gaps[position][0]
                start = max(start, gaps[position][1])
                position += 1
            if start < end:
                yield start, end


def _shortened(span: Span) -> Span:
    return span[0], min(span[1], span[0] + WHOLE_TEXT)


def _mark_edited_words(old: Stretch, new: Stretch) -> None:
    from rapidfuzz.distance import Levenshtein

    old_words, new_words = (list(WORD.finditer(each.text)) for each in (old, new))
    opcodes = Levenshtein.opcodes([w[0] for w in old_words], [w[0] for w in new_words])
    changes = [each for each in opcodes if each.tag != "equal"]
    for stretch, words, ranges in (
        (old, old_words, [(each.src_start, each.src_end) for each in changes]),
        (new, new_words, [(each.dest_start, each.dest_end) for each in changes]),
    ):
        stretch.edited = [
            (stretch.start + words[first].start(), stretch.start + words[end - 1].end())
            for first, end in ranges
            if first < end
        ]
