"""The aligner: which stretches of a new text stand for which stretches of an old one.

Sentences pair first, by content and in any order. Within a pair, and then in the gaps that are
left between pairs, words are matched in order, which follows splits, merges and rewrapping.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from annogate.model import Document, PackedEntities, Span, starts_of
from annogate.text.pairing import pair_equal, pair_similar, repeated_items
from annogate.text.sentences import (
    common_ends,
    differ_only_in_spacing,
    lines_in,
    sentence_spans,
    spans_of_lines,
    squeezed,
)
from annogate.text.words import Block, Differ

_SIMILAR_SENTENCE = 0.6
# In a change, an unpaired sentence is new unless enough of it is found in the old text.
_KNOWN_SENTENCE = 0.5
"""The share of the sentence itself."""
_KNOWN_GAP = 0.7
"""The share of the shorter side of the gap that it lies in."""
_KNOWN_IN_PLACE = 0.35
"""The same share, where one sentence stands just where one old sentence stood."""

_MOST_SOUGHT = 20
"""Searching the text for more sentences than this takes longer than pairing them all."""

_TOKEN = re.compile(r"[^ \n]+")


class Alignment:
    """Carries spans from the new text to the old."""

    def __init__(
        self, blocks: Sequence[Block], added: Sequence[Span] = (), removed: Sequence[Span] = ()
    ) -> None:
        self.added = added
        """The new text's sentences that have no counterpart."""
        self.removed = removed
        """The old text's sentences that have none."""
        self._blocks = sorted(blocks)
        self._starts = [block.start for block in self._blocks]
        self._ends = [block.end for block in self._blocks]

    def reversed(self) -> "Alignment":
        blocks = [Block(b.old_start, b.old_end, b.start, b.end, b.same) for b in self._blocks]
        return Alignment(blocks, self.removed, self.added)

    def carry(self, start: int, end: int) -> Span | None:
        """The span's place in the old text, less any inserted words at its edges.

        A boundary in a word that was replaced moves out to the edge of the word it replaced.
        """
        first, last = bisect_right(self._ends, start), bisect_left(self._starts, end) - 1
        if first > last:
            return None
        opening, closing = self._blocks[first], self._blocks[last]
        old_start, old_end = opening.old_start, closing.old_end
        if opening.same and start > opening.start:
            old_start += start - opening.start
        if closing.same and end < closing.end:
            old_end -= closing.end - end
        return (old_start, old_end) if old_start < old_end else None

    def unedited_around(self, offset: int) -> tuple[int, int, int]:
        """The unedited stretch that holds an offset, and what to add to carry a span within it.
        It is empty if the text was edited there."""
        position = bisect_right(self._ends, offset)
        if position < len(self._blocks) and (block := self._blocks[position]).same:
            return block.start, block.end, block.old_start - block.start
        return 0, 0, 0

    def is_added(self, offset: int) -> bool:
        position = bisect_right(self.added, offset, key=lambda span: span[0]) - 1
        return position >= 0 and offset < self.added[position][1]


def align(old: Document, new: Document, *, follows_edits: bool = False) -> Alignment:
    """With `follows_edits`, the new text is an edit of the old one, and may have new sentences."""
    old_text, new_text = old.text or "", new.text or ""
    differ = Differ(old_text, new_text)
    if differ_only_in_spacing(old_text, new_text):
        return Alignment(list(differ.respaced((0, len(new_text)), (0, len(old_text)))))
    if not follows_edits and same_token_counts(old, new):
        tokens = zip(_TOKEN.finditer(new_text), _TOKEN.finditer(old_text), strict=False)
        return Alignment([Block(*a.span(), *b.span(), a[0] == b[0]) for a, b in tokens])
    has_lines = follows_edits and old.segmented and new.segmented
    head, tail = _unedited_ends(old_text, new_text) if has_lines else (0, 0)
    aligner = _Aligner(differ, _Text.of(old, head, tail), _Text.of(new, head, tail), follows_edits)
    old_end, end = len(old_text), len(new_text)
    ends = Block(0, head, 0, head, True), Block(end - tail, end, old_end - tail, old_end, True)
    aligner.blocks += [block for block in ends if block.start < block.end]
    return aligner.align()


def _unedited_ends(old: str, new: str) -> tuple[int, int]:
    """How much of two texts' start and end can be left out of the pairing of their sentences."""
    head, tail = common_ends(old, new)
    edited = {line for text in (old, new) for line in lines_in(text[head : len(text) - tail])}
    if len(edited) > _MOST_SOUGHT:
        return 0, 0
    # Copies of a sentence pair by their annotations, so all of them must take part.
    if any(_is_line_of_ends(line, old, head, tail) for line in edited):
        return 0, 0
    # One more line on each side shows where the edited ones stand.
    after = old.find("\n", len(old) - tail) + 1 or len(old)
    return old.rfind("\n", 0, max(head - 1, 0)) + 1, len(old) - after


def _is_line_of_ends(line: str, text: str, head: int, tail: int) -> bool:
    """Whether a text's head or tail has the line. They are long, and so are not copied."""
    whole = f"\n{line}\n"
    return (
        text.startswith(f"{line}\n", 0, head)
        or text.find(whole, 0, head) >= 0
        or text.find(whole, len(text) - tail - 1) >= 0
        or (tail > 0 and text.endswith(f"\n{line}"))
    )


def same_token_counts(old: Document, new: Document) -> bool:
    """Whether two token files have the same number of tokens in each sentence."""
    if not (old.segmented and new.segmented):
        return False
    if (old.text or "").count("\n") != (new.text or "").count("\n"):
        return False
    old_counts, new_counts = (
        [line.count(" ") for line in (each.text or "").split("\n")] for each in (old, new)
    )
    return old_counts == new_counts


class _Text(Struct):
    document: Document
    text: str
    spans: list[Span]
    starts: list[int]
    sentences: list[str]

    @classmethod
    def of(cls, document: Document, head: int, tail: int) -> "_Text":
        """Without the sentences in so many characters at its start and its end."""
        text = document.text or ""
        if document.segmented:
            sentences = lines_in(text[head : len(text) - tail])
            spans = spans_of_lines(sentences, head)
        else:
            spans = sentence_spans(text)
            sentences = [text[start:end] for start, end in spans]
        return cls(document, text, spans, [start for start, _ in spans], sentences)

    def sentence_at(self, offset: int) -> int:
        return max(0, bisect_right(self.starts, offset) - 1)

    def holds_one_sentence(self, span: Span) -> bool:
        return bisect_left(self.starts, span[1]) - bisect_left(self.starts, span[0]) <= 1

    def with_annotations(self, keys: Sequence[str | None], wanted: set[str]) -> list[Hashable]:
        """The keys, with its entities joined to each sentence that is `wanted`."""
        annotated: list[Hashable] = list(keys)
        numbers = [number for number, key in enumerate(keys) if key in wanted]
        if not numbers:
            return annotated
        for _, entities in sorted(self.document.span_layers().items()):
            if not isinstance(entities, PackedEntities):
                entities = sorted(entities)
            starts = list(starts_of(entities))
            for number in numbers:
                start, end = self.spans[number]
                inside = range(bisect_left(starts, start), bisect_left(starts, end))
                if own := [entities[index].shifted(-start) for index in inside]:
                    annotated[number] = annotated[number], *own
        return annotated

    def untouched(self, covered: Sequence[Span]) -> list[Span]:
        """The sentences that none of these spans reaches into."""
        found: list[Span] = []
        reached = 0
        for start, end in sorted(covered):
            found += self.spans[reached : self.sentence_at(start)]
            reached = max(reached, self.sentence_at(end - 1) + 1)
        return found + self.spans[reached:]


class _Aligner:
    def __init__(self, differ: Differ, old: _Text, new: _Text, follows_edits: bool) -> None:
        self.differ, self.old, self.new, self.follows_edits = differ, old, new, follows_edits
        self.blocks: list[Block] = []

    def align(self) -> Alignment:
        self._pair_sentences()
        # Gaps are taken after each block, then before: they differ where sentences have moved.
        for after in (True, False):
            for gap, old_gap in list(self._gaps(after)):
                self.blocks += self._plausible(self.differ.blocks(gap, old_gap), gap, old_gap)
        for after in (True, False):
            for gap, old_gap in list(self._gaps(after)):
                self.blocks += self.differ.replaced(
                    _in_sentence(self.new, gap, after), _in_sentence(self.old, old_gap, after)
                )
        added = self.new.untouched([(block.start, block.end) for block in self.blocks])
        removed = self.old.untouched([(block.old_start, block.old_end) for block in self.blocks])
        return Alignment(self.blocks, added, removed)

    def _pair_sentences(self) -> None:
        old, new = self.old, self.new
        same = self._pair_equal(old.sentences, new.sentences, {})
        equal = same  # Those, and the sentences that differ only in spacing.
        if len(same) < min(len(old.spans), len(new.spans)):
            taken = set(same.values())
            equal = self._pair_equal(
                [None if n in taken else squeezed(each) for n, each in enumerate(old.sentences)],
                [None if n in same else squeezed(each) for n, each in enumerate(new.sentences)],
                same,
            )
        pairing = pair_similar(old.sentences, new.sentences, equal, _SIMILAR_SENTENCE)
        self._add_runs(same)
        for number in sorted(pairing.keys() - same.keys()):
            compare = self.differ.respaced if number in equal else self.differ.blocks
            self.blocks += compare(new.spans[number], old.spans[pairing[number]])

    def _pair_equal(
        self, old_keys: Sequence[str | None], new_keys: Sequence[str | None], paired: dict[int, int]
    ) -> dict[int, int]:
        if self.follows_edits:
            # Copies of a sentence may be annotated differently; each goes to its own old self.
            # System output gets no such favour, which would let it choose its gold.
            repeated = {key for key in repeated_items(old_keys) | repeated_items(new_keys) if key}
            paired = pair_equal(
                self.old.with_annotations(old_keys, repeated),
                self.new.with_annotations(new_keys, repeated),
                paired,
            )
        return pair_equal(old_keys, new_keys, paired)

    def _add_runs(self, same: dict[int, int]) -> None:
        """One block for each run of sentences that has moved as a whole."""
        runs: list[list[int]] = []
        for number, partner in sorted(same.items()):
            start, end = self.new.spans[number]
            by = self.old.starts[partner] - start
            if runs and runs[-1][2] == by and same.get(number - 1) == partner - 1:
                runs[-1][1] = end
            else:
                runs.append([start, end, by])
        self.blocks += [Block(a, b, a + by, b + by, True) for a, b, by in runs if a < b]

    def _gaps(self, after: bool) -> Iterator[tuple[Span, Span]]:
        """What is still unmatched on both sides directly after, or before, each block."""
        new_end, old_end = len(self.new.text), len(self.old.text)
        edges = Block(0, 0, 0, 0, True), Block(new_end, new_end, old_end, old_end, True)
        by_old = sorted(self.blocks, key=lambda block: block.old_start)
        old_gaps = {
            first if after else second: (first.old_end, second.old_start)
            for first, second in pairwise([edges[0], *by_old, edges[1]])
            if self.old.text[first.old_end : second.old_start].strip()
        }
        for first, second in pairwise([edges[0], *sorted(self.blocks), edges[1]]):
            old_gap = old_gaps.get(first if after else second)
            if old_gap and self.new.text[first.end : second.start].strip():
                yield (first.end, second.start), old_gap

    def _plausible(self, blocks: list[Block], gap: Span, old_gap: Span) -> list[Block]:
        """The blocks, less the common words that any two unrelated sentences share."""
        if not self.follows_edits:  # System output is meant to be the gold's text, however mangled.
            return blocks
        new = self.new
        found: Counter[int] = Counter()
        for block in blocks:
            for number in range(new.sentence_at(block.start), new.sentence_at(block.end - 1) + 1):
                start, end = new.spans[number]
                found[number] += min(end, block.end) - max(start, block.start)
        in_place = new.holds_one_sentence(gap) and self.old.holds_one_sentence(old_gap)
        share = _KNOWN_IN_PLACE if in_place else _KNOWN_GAP
        if found.total() >= share * min(gap[1] - gap[0], old_gap[1] - old_gap[0]):
            return blocks

        def is_known(number: int) -> bool:
            start, end = max(new.spans[number][0], gap[0]), min(new.spans[number][1], gap[1])
            return found[number] >= _KNOWN_SENTENCE * (end - start)

        return [block for block in blocks if is_known(new.sentence_at(block.start))]


def _in_sentence(text: _Text, gap: Span, after: bool) -> Span:
    """The part of a gap that is in the same sentence as the block that it adjoins."""
    start, end = gap
    if after:
        limit = text.spans[text.sentence_at(start - 1)][1] if start else start
        return start, max(start, min(end, limit))
    limit = text.spans[text.sentence_at(end)][0] if end < len(text.text) else end
    return min(end, max(start, limit)), end
