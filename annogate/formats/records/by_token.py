"""Spans that count tokens, as GLiNER, DyGIE, SpERT and DocRED have them."""

from collections.abc import Sequence
from itertools import accumulate

from msgspec import Struct
from msgspec.json import Decoder

from annogate.formats.records.faults import record_shape, token_out_of_range
from annogate.formats.records.fields import Field
from annogate.formats.records.record import Record
from annogate.formats.records.spans import Found
from annogate.formats.records.units import fits_words
from annogate.model import Entity, Span
from annogate.wording import quoted

_ENOUGH_SPANS = 20


class _Token(Struct, gc=False):
    text: str


_TOKENS: Decoder[list[str | _Token | list[str]]] = Decoder(list[str | _Token | list[str]])


class TokenText:
    """A record's tokens as a text, with a line for each sentence."""

    def __init__(self, sentences: list[list[str]], *, is_inclusive: bool) -> None:
        lines = [" ".join(words).replace("\n", " ") + "\n" for words in sentences if words]
        self.text = "".join(lines)
        lengths = [len(word) + 1 for words in sentences for word in words]
        self._starts = list(accumulate(lengths, initial=0))
        self._firsts = list(accumulate(map(len, sentences), initial=0))
        self._is_inclusive = is_inclusive

    @classmethod
    def of(cls, record: Record, key: str, *, is_inclusive: bool) -> "TokenText | None":
        written = record.get(key, _TOKENS)
        if written is None:
            if record.is_whole:
                fault = record_shape(f"the record has no {quoted(key)}", key, "Add the tokens.")
                record.lose(record.source, fault)
            return None
        sentences = [each for each in written if isinstance(each, list)] or [
            [each if isinstance(each, str) else each.text for each in written]  # type: ignore[union-attr]
        ]
        return cls(sentences, is_inclusive=is_inclusive)

    def count(self, sentence: object = None) -> int:
        first, last = self._bounds(sentence)
        return last - first

    def span(self, start: int, end: int, sentence: object = None) -> Span | None:
        """The characters of some tokens, or None if there are no such tokens."""
        first, last = self._bounds(sentence)
        end += self._is_inclusive
        if not 0 <= start < end <= last - first:
            return None
        return self._starts[first + start], self._starts[first + end] - 1

    def _bounds(self, sentence: object) -> Span:
        if not isinstance(sentence, int | float):
            return 0, self._firsts[-1]
        index = int(sentence)
        is_known = 0 <= index < len(self._firsts) - 1
        return (self._firsts[index], self._firsts[index + 1]) if is_known else (0, 0)

    def place(self, record: Record, found: Found) -> None:
        """Turn the entities' token numbers into offsets."""
        kept = []
        for index, (each, item) in enumerate(zip(found.entities, found.items, strict=True)):
            sentence = getattr(item, "sent_id", None)
            if span := self.span(each.start, each.end, sentence):
                found.entities[index] = Entity(*span, each.label)
                found.quotes[index] = respaced(found.quotes[index], self.text[span[0] : span[1]])
                kept.append(index)
            else:
                fault = token_out_of_range(each.start, each.end, self.count(sentence), each.label)
                record.lose(repr(each), fault, record.steps_of(item))
        found.keep(kept)


def respaced(quote: str | None, covered: str) -> str | None:
    """A quote has the spacing of the text that the tokens were cut from."""
    return covered if quote and "".join(quote.split()) == "".join(covered.split()) else quote


class Example(Struct, gc=False):
    """A span of the first records, with what it could count."""

    start: int
    end: int
    tokens: int
    text: str | None
    quote: str | None = None


def counts_tokens(examples: Sequence[Example], *, has_text: bool) -> bool:
    """Offsets that count characters soon pass the number of tokens."""
    within = [each for each in examples if each.end <= each.tokens]
    if not has_text:
        return 2 * len(within) >= len(examples)
    fitting = sum(map(_fits_characters, examples))
    return 10 * len(within) > 9 * len(examples) and 2 * fitting < len(examples)


def _fits_characters(span: Example) -> bool:
    """In a script with no spaces, any offsets fit its words, so a quote tells more."""
    text = span.text or ""
    if span.quote:
        return span.quote in text[span.start : span.end + 1]
    return fits_words(text, span.start, span.end)


def is_usually_inclusive(field: Field) -> bool:
    """Prodigy's token numbers are, and so are the lists of DyGIE and GLiNER."""
    spelling = field.spelling
    if spelling is None:
        return field.is_events
    return spelling.start == "token_start" or (spelling.is_list and "ner" in field.key)


def ends_inclusively(examples: Sequence[Example], *, usually: bool) -> bool:
    """The shape's usual rule holds, unless many spans could not be written under it."""
    single = sum(each.start == each.end for each in examples)
    past_end = sum(each.end == each.tokens for each in examples)
    has_singles = 10 * single > len(examples)
    if usually:
        return has_singles or not (past_end > 1 or len(examples) >= _ENOUGH_SPANS)
    return has_singles and single > 1 and not past_end
