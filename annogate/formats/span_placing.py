"""Where a side's spans lie in the text that a merge has made."""

from collections.abc import Hashable
from typing import Any

from msgspec import Struct, structs

from annogate.formats.merging import BASE, Three
from annogate.model import Span


class Placement(Struct, frozen=True):
    """Where an annotation lies in the merged text."""

    spans: tuple[Span, ...]
    lost_from: tuple[int, tuple[Span, ...]] | None = None
    """If its words were edited: a version, and its place there. `spans` is then a guess."""
    is_stale: bool = False
    """Its own side left its offsets wrong."""

    @property
    def identity(self) -> Hashable:
        return self.lost_from or self.spans


class Placer:
    """Carries spans from each version of a text into the merged text."""

    def __init__(self, texts: Three[str], merged: str) -> None:
        self.texts, self.merged = texts, merged
        self.is_edited = not texts.base == texts.ours == texts.theirs == merged
        self._carriers: dict[tuple[str, str], Any] = {}

    def place(self, side: int, spans: tuple[Span, ...], quote: str = "") -> Placement:
        """A side may have edited the text and left its offsets as they were. The quote tells."""
        if not (quote and self.is_edited) or _holds(spans, quote, self.texts[side]):
            return self._place(side, spans)
        holder = BASE if _holds(spans, quote, self.texts.base) else side
        return structs.replace(self._place(holder, spans), is_stale=True)

    def _place(self, side: int, spans: tuple[Span, ...]) -> Placement:
        text = self.texts[side]
        if carried := self._carried(spans, text, self.merged):
            return Placement(carried)
        # So that a span which a side did not touch is seen to be the base's.
        in_base = self._carried(spans, text, self.texts.base)
        guesses = [self._carrier(text, self.merged).roughly(span) or span for span in spans]
        return Placement(tuple(guesses), (BASE, in_base) if in_base else (side, spans))

    def _carried(self, spans: tuple[Span, ...], old: str, new: str) -> tuple[Span, ...] | None:
        if old == new:
            return spans
        carried = tuple(map(self._carrier(old, new).carry_span, spans))
        return carried if all(carried) else None

    def _carrier(self, old: str, new: str) -> Any:
        from annogate.text.carrying import Carrier

        if (old, new) not in self._carriers:
            self._carriers[old, new] = Carrier(old, new, cautious=False)
        return self._carriers[old, new]


def _holds(spans: tuple[Span, ...], quote: str, text: str) -> bool:
    from annogate.text.relocation import quotes_agree

    return quotes_agree(quote, " ".join([text[start:end] for start, end in spans]))
