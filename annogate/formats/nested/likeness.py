"""Whether the head of a JSON file has annotated records that only this format finds."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from msgspec import DecodeError, json

from annogate.formats import Likeness
from annogate.formats.nested.items import SPLIT, Fields, has_tags, items_in
from annogate.formats.nested.spans import SPANS, with_listed_spans
from annogate.formats.records import names
from annogate.formats.records.layout import STRING_OR_BRACKET, extents
from annogate.formats.records.sample import MOST_RECORDS, likeness_of_rows
from annogate.formats.records.spelling import spelling_of
from annogate.formats.settings import ReadingSettings

_LISTS = r'\s*\[\s*\[\s*["{]'


def likeness(head: str) -> Likeness:
    items = (each for value in _values(head) for each in items_in(value))
    found = [(steps, item) for steps, item in islice(items, MOST_RECORDS) if isinstance(item, dict)]
    listed = filter(None, (with_listed_spans(item) for _, item in found))
    if any(isinstance(each.get("text"), str) and _are_spans(each[SPANS]) for each in listed):
        return Likeness.CERTAIN
    records = [item for steps, item in found if steps or re.match(_LISTS, head)]
    if not records:
        return Likeness.NO
    first, steps = records[0], found[0][0]
    if "tokens" in first and {"h", "t"} <= first.keys():  # Mentions, under their relation.
        return Likeness.CERTAIN
    # Any list has some key, and the reader of flat records opens an envelope around spans.
    is_in_any_list = bool(steps) and isinstance(steps[-1], int) and SPLIT not in first
    if has_tags(first) or any(map(_has_spans, records)):
        has_text = has_tags(first) or any(isinstance(first.get(key), str) for key in names.TEXT)
        is_wrapped = is_in_any_list or (SPLIT in first and _is_envelope(head))
        return Likeness.CERTAIN if has_text and not is_wrapped else Likeness.NO
    if is_in_any_list and len({steps[0] for steps, _ in found if steps}) > 1:
        return Likeness.NO  # The keys would be the classes.
    as_rows = likeness_of_rows(records)
    return as_rows if as_rows >= Likeness.LIKELY else Likeness.NO


def _is_envelope(head: str) -> bool:
    """Whether the file has one member, and ends within the head."""
    with suppress(DecodeError, RecursionError):
        return len(json.decode(head)) == 1
    return False


def _has_spans(record: Fields) -> bool:
    return any(_are_spans(record.get(key)) for key in names.SPANS)


def _are_spans(value: Any) -> bool:
    spelling = isinstance(value, list) and value and spelling_of(value[0], ReadingSettings())
    return bool(spelling and spelling.has_offsets)


def _values(head: str) -> Iterator[Any]:
    """The items of an array, or the values in a row."""
    text = _closed(head)
    try:
        value = json.decode(text)
    except (DecodeError, RecursionError):
        for start, end in extents(text, r"\s"):
            with suppress(DecodeError, RecursionError):
                yield json.decode(text[start:end])
    else:
        yield from value if isinstance(value, list) else [value]


def _closed(head: str) -> str:
    """As far as its last closing bracket, with those that are then open closed."""
    closers: list[str] = []
    end = opened = 0
    for token in re.finditer(STRING_OR_BRACKET, head):
        if token[0] in "[{":
            closers.append("]" if token[0] == "[" else "}")
        elif token[0] in "]}" and closers:
            closers.pop()
            end, opened = token.end(), len(closers)
    return head[:end] + "".join(reversed(closers[:opened]))
