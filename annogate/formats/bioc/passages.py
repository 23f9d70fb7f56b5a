"""Lays a document's passages out as one text, and finds each annotation's place in it."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from annogate.formats.bioc.nodes import Node
from annogate.formats.records.units import UTF_8, UTF_16, to_code_points
from annogate.model import Entity, Place, Span

_WIDEST_GAP = 1000
"""A passage that starts further than this past the one before is moved up to it."""

_Within = Callable[[int], int]
"""From an offset as written to one within a passage."""


class Mention(Struct, gc=False):
    node: Node
    label: str
    spans: list[Span]
    """As written."""
    quote: str | None


class Passage(Struct, gc=False):
    """A passage, or a sentence of one."""

    node: Node
    offset: int
    text: str
    start: int
    """Where it lies in the document's text. As a rule, that is its offset."""
    joined_offset: int
    """Its offset if the passages are joined by one space, which annotations may go by instead."""


class Layout:
    def __init__(self) -> None:
        self._passages: list[Passage] = []
        self._pieces: list[str] = []
        self._length = 0
        self._starts: list[int] = []
        self._offsets: list[int] = []

    @property
    def text(self) -> str | None:
        return "".join(self._pieces) if any(each.text for each in self._passages) else None

    def add(self, node: Node, offset: int, text: str) -> Passage:
        last = self._passages[-1] if self._passages else None
        start = offset + (last.start - last.offset if last else 0)
        if text:
            joins_words = last is not None and (last.text[-1:] + text[0]).isalnum()
            earliest = self._length + (1 if joins_words else 0)
            widest = _WIDEST_GAP + (3 * len(last.text) if last else 0)  # Offsets may count bytes.
            if not earliest <= start <= self._length + widest:
                start = self._length + (1 if self._length else 0)
            self._pieces += [" " * (start - self._length), text]
            self._length = start + len(text)
        passage = Passage(
            node, offset, text, start, last.joined_offset + len(last.text) + 1 if last else 0
        )
        if text:
            self._passages.append(passage)
            self._starts.append(start)
            self._offsets.append(offset)
        return passage

    def around(self, offset: int) -> Passage | None:
        """The passage of an annotation that is not written inside one."""
        index = bisect_right(self._offsets, offset) - 1
        return self._passages[max(index, 0)] if self._passages else None

    def locate_text(self, offset: int) -> Place:
        return self._passages[max(bisect_right(self._starts, offset) - 1, 0)].node.place()


def placed(
    mentions: Sequence[Mention], passage: Passage | None, unit: str | None
) -> tuple[list[Entity], str | None]:
    """The entities, and how their offsets count if that is not as the format says.

    Another way of counting is taken only where most quotes of the passage prove it.
    """
    if passage is None:
        return [Entity.from_spans(each.spans, each.label) for each in mentions], None
    ways = _ways(passage, unit)
    chosen, within = next(ways)
    most = _fitting(mentions, passage.text, within)
    for way, other in ways if most < len(mentions) else ():
        fitting = _fitting(mentions, passage.text, other)
        if fitting > max(most, len(mentions) // 2):
            chosen, within, most = way, other, fitting
    start = passage.start
    entities = [
        Entity.from_spans(
            [(within(a) + start, within(b) + start) for a, b in each.spans], each.label
        )
        for each in mentions
    ]
    return entities, chosen


def _ways(passage: Passage, unit: str | None) -> Iterator[tuple[str | None, _Within]]:
    """Each way of counting, with its name. The first is the format's or the setting's."""
    if unit in (UTF_8, UTF_16):
        yield None, _decoder(passage, unit)
        return
    yield None, lambda offset: offset - passage.offset
    yield (
        "through the joined passages, not from each one's offset",
        (lambda offset: offset - passage.joined_offset),
    )
    yield "from 0 in each passage", lambda offset: offset
    if unit is None:
        yield "UTF-8 bytes", _decoder(passage, UTF_8)
        yield "UTF-16 units", _decoder(passage, UTF_16)


def _decoder(passage: Passage, unit: str) -> _Within:
    convert = to_code_points(passage.text, unit)
    return lambda offset: convert(offset - passage.offset)


def _fitting(mentions: Sequence[Mention], text: str, within: _Within) -> int:
    return sum(_fits(each, text, within) for each in mentions)


def _fits(mention: Mention, text: str, within: _Within) -> bool:
    quote, spans = mention.quote or "", [(within(a), within(b)) for a, b in mention.spans]
    # A span far longer than its quote is not worth copying out.
    if not quote or spans[0][0] < 0 or sum(abs(b - a) for a, b in spans) > 2 * len(quote):
        return False
    return _bare(quote) == _bare("".join(text[a:b] for a, b in spans))


def _bare(text: str) -> str:
    return "".join(text.split())
