"""JSON in which a key is a split, a class, an id or a span's label, or a text is in pieces."""

import re
from collections.abc import Iterator

from annogate.formats import Format, Likeness
from annogate.formats.reading import Reading
from annogate.formats.settings import ReadingSettings
from annogate.model import Document

# Ordinary records have none of these, and so are not parsed to be told.
_OPENING = (
    r'\s*(?:\{\s*"[^"]*"\s*:\s*(?:\[\s*[\[{]|\{)|\[\s*\[\s*"[^\n]*?"\s*,\s*["\d]|\[\s*\[\s*\{)'
)
# One search for each is quicker than one for all, which would stop at every quote.
_FIELDS = (
    *(rf'{key}"\s*:\s*\{{' for key in ("labels?", "entities", "slots")),
    r'data"\s*:\s*\[',
    'qas"',
    'stop"',
)
_HEAD_CHARACTERS = 1 << 19


class Nested(Format):
    name = "nested-json"
    title = "JSON"
    rule_modules = ("annogate.formats.records.faults",)
    shared_suffixes = (".json", ".jsonl", ".ndjson")

    def likeness(self, head: str, settings: ReadingSettings) -> Likeness:
        from annogate.formats.records.sample import general_likeness, opens_as_json

        if not opens_as_json(head):
            return Likeness.NO
        if re.match(_OPENING, head) or any(re.search(each, head) for each in _FIELDS):
            from annogate.formats.nested.likeness import likeness

            if found := likeness(head[:_HEAD_CHARACTERS]):
                return found
        return general_likeness(head, settings) if settings.format == self.name else Likeness.NO

    def read(self, reading: Reading) -> Iterator[Document]:
        from annogate.formats.nested.reader import read

        return read(reading)
