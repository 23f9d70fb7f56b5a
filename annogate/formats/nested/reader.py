"""Hands the file's records, made flat, to the reader of spans and classes or to that of tags."""

from collections.abc import Iterator

from msgspec import json

from annogate.formats.nested.items import has_tags, items_in
from annogate.formats.nested.spans import with_listed_spans
from annogate.formats.reading import Reading
from annogate.formats.records import reader
from annogate.formats.records.file import quiet_reading
from annogate.formats.records.ignored import ignore
from annogate.formats.records.record import WHOLE, Record, plain
from annogate.formats.records.stream import record_at, records
from annogate.model import Document


def read(reading: Reading) -> Iterator[Document]:
    first = next(flattened(quiet_reading(reading)), None)
    if first and has_tags({key: plain(raw) for key, raw in first.fields.items()}):
        from annogate.formats.tokens.reader import read_records

        return read_records(reading, flattened(reading))
    return reader.read(reading, flattened)


def flattened(reading: Reading) -> Iterator[Record]:
    """A finding is at the line where its record starts."""
    for outer in records(reading):
        fields = {key: plain(raw) for key, raw in outer.fields.items()}
        unused = set(fields)
        for steps, item in items_in(fields.get(WHOLE, fields)):
            unused.difference_update(steps[:1] or fields)
            written = (isinstance(item, dict) and with_listed_spans(item)) or item
            place = outer.place(steps)
            source = json.encode(written).decode()
            if record := record_at(reading, source, place.line or 1, place.column or 1):
                yield record
        for key in sorted(unused):
            ignore(reading, key, fields[key])
