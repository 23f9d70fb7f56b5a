"""Whether the head of a JSON file has annotated records that only this format finds."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from msgspec import DecodeError, json

from annogate.formats.nested.items import SPLIT, Fields, has_tags, items_in
from annogate.formats.nested.spans import SPANS, with_listed_spans
from annogate.formats.records import names
from annogate.formats.records.layout import STRING_OR_BRACKET, extents
from annogate.formats.records.spelling import spelling_of
from annogate.formats.settings import ReadingSettings
from annogate.formats.table.content import is_prose, repeats_like_labels
from annogate.formats.table.header import names_a_label

_MOST_RECORDS = 60
_FEWEST_ROWS = 6
_PAIRS = r'\s*\[\s*\[\s*"'


def is_nested(head: str) -> bool:
    items = (each for value in _values(head) for each in items_in(value))
    found = [
        (steps, item) for steps, item in islice(items, _MOST_RECORDS) if isinstance(item, dict)
    ]
    listed = filter(None, (with_listed_spans(item) for _, item in found))
    if any(isinstance(each.get("text"), str) and _are_spans(each[SPANS]) for each in listed):
        return True
    records = [item for steps, item in found if steps or re.match(_PAIRS, head)]
    if not records:
        return False
    first, steps = records[0], found[0][0]
    if "tokens" in first and {"h", "t"} <= first.keys():  # Mentions, under their relation.
        return True
    if steps and isinstance(steps[-1], int) and SPLIT not in first:
        return False  # Any list has some key, and one list of records is an envelope.
    if has_tags(first):
        return not (SPLIT in first and _is_envelope(head))
    if any(_are_spans(each.get(key)) for each in records for key in names.SPANS):
        return not (SPLIT in first and _is_envelope(head)) and any(
            isinstance(first.get(key), str) for key in names.TEXT
        )
    return _have_classes(records)


def _is_envelope(head: str) -> bool:
    """Whether the file has one member, and ends within the head."""
    with suppress(DecodeError, RecursionError):
        return len(json.decode(head)) == 1
    return False


def _are_spans(value: Any) -> bool:
    spelling = isinstance(value, list) and value and spelling_of(value[0], ReadingSettings())
    return bool(spelling and spelling.has_offsets)


def _have_classes(records: list[Fields]) -> bool:
    columns = {
        key: [str(each[key]) for each in records if type(each.get(key)) in (str, int)]
        for key in records[0]
    }
    full = {key: cells for key, cells in columns.items() if len(cells) >= _FEWEST_ROWS}
    return any(map(is_prose, full.values())) and any(
        (key in names.CLASSES or names_a_label(key.lower())) and repeats_like_labels(cells)
        for key, cells in full.items()
    )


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
