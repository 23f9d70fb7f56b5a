"""Offsets that count UTF-16 units or bytes, turned into code points."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable

from msgspec.structs import replace

from annogate.model import LABELS, UNSPACED, Annotation, Document, Entity, Span, kind_of

UTF_16, UTF_8, TOKENS = "utf-16", "utf-8", "tokens"

_CODECS = {UTF_16: ("utf-16-le", 2), UTF_8: ("utf-8", 1)}
_WIDE = {UTF_16: "[\U00010000-\U0010ffff]", UTF_8: "[^\x00-\x7f]"}


def length_in(text: str, unit: str) -> int:
    codec, size = _CODECS[unit]
    return len(text.encode(codec, "surrogatepass")) // size


def counts_otherwise(text: str, unit: str) -> bool:
    return not text.isascii() and length_in(text, unit) != len(text)


def to_code_points(text: str, unit: str) -> Callable[[int], int]:
    extra: list[int] = []  # The offset of each unit that is not the first of its character.
    for found in re.finditer(_WIDE[unit], text):
        start = found.start() + len(extra)
        extra += range(start + 1, start + length_in(found[0], unit))
    return lambda offset: offset - bisect_left(extra, offset)


def convert_document(document: Document, unit: str, placed: Collection[str] = ()) -> None:
    """`placed` are the layers that are in code points already."""
    if document.text is None or not counts_otherwise(document.text, unit):
        return
    convert = to_code_points(document.text, unit)

    def moved(each: Annotation) -> Annotation:
        if isinstance(each, Entity):
            return Entity.from_spans([(convert(a), convert(b)) for a, b in each.spans], each.label)
        return replace(each, targets=tuple(map(moved, each.targets)))

    for layer, annotations in document.layers():
        is_classes = kind_of(layer) == LABELS
        if isinstance(annotations, list) and not (is_classes or layer in placed):
            annotations[:] = map(moved, annotations)
    document.choices = {**document.choices, "offset-unit": unit}


def votes_for(unit: str, text: str, spans: Iterable[Span]) -> int:
    """How many more spans are whole words if they count this unit than if not."""
    convert = to_code_points(text, unit)
    return sum(
        fits_words(text, convert(start), convert(end)) - fits_words(text, start, end)
        for start, end in spans
    )


def fits_words(text: str, start: int, end: int) -> bool:
    if not 0 <= start < end <= len(text) or text[start].isspace() or text[end - 1].isspace():
        return False
    return not (is_within_word(text, start) or is_within_word(text, end))


def is_within_word(text: str, offset: int) -> bool:
    pair = text[offset - 1 : offset + 1] if 0 < offset < len(text) else ""
    return pair.isalnum() and (pair.isascii() or not re.search(f"[{UNSPACED}]", pair))
