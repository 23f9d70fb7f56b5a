"""Rewriting a format's files in place, so that only the bytes that must change do.

An editor only proposes edits. Whoever applies them reads the result back first.
"""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from itertools import chain
from typing import Any, ClassVar, NamedTuple

from msgspec import Struct

from annogate.formats import Format
from annogate.formats.reading import BYTE_ORDER_MARK, Reading
from annogate.model import Document, Entity

# These codecs write a byte order mark of their own choice. Their plain kin keep the file's.
_PLAIN_CODECS = {
    "utf-8-sig": ("utf-8",),
    "utf-16": ("utf-16-le", "utf-16-be"),
    "utf-32": ("utf-32-le", "utf-32-be"),
}
CONFLICT_START = re.compile("<<<<<<< (?<![^\n].{8})")


class CannotEdit(Exception):
    """An edit cannot be written exactly, so it is not made."""


class Edit(Struct, frozen=True, order=True):
    """A stretch of a file's text, and what takes its place."""

    path: str
    start: int
    end: int
    replacement: str


class Move(Struct, frozen=True):
    """Where an entity belongs."""

    entity: Entity
    quote: str | None = None
    """None where the quote stays as it is written."""


class FileText:
    """One file's text, addressed by the lines and columns that the readers give."""

    def __init__(self, path: str, data: bytes, encoding: str) -> None:
        self.path = path
        text, self.codec = decode_exactly(data, encoding)
        self.text = text
        if CONFLICT_START.search(text):
            raise CannotEdit  # The readers see only its first side.
        line_ends = re.finditer("\n" if "\n" in text else "\r", text)
        first = int(text.startswith(BYTE_ORDER_MARK))
        self._starts = [first, *(each.end() for each in line_ends), len(text)]

    @property
    def line_end(self) -> str:
        return line_end_of(self.text)

    def line_numbers(self) -> range:
        return range(1, len(self._starts))

    def offset(self, line: int | None, column: int | None = None) -> int:
        return self._starts[(line or 1) - 1] + (column or 1) - 1

    def line(self, number: int | None) -> tuple[int, str]:
        """Where a line starts, and its text without the line end."""
        start = self.offset(number)
        return start, self.text[start : self._starts[number or 1]].rstrip("\r\n")

    def replace(self, start: int, end: int, replacement: str) -> Edit:
        return Edit(self.path, start, end, replacement)

    def replace_line(self, number: int | None, replacement: str) -> Edit:
        """The line keeps its line end."""
        start, line = self.line(number)
        return self.replace(start, start + len(line), replacement)

    def remove_line(self, number: int | None) -> Edit:
        return self.replace(self.offset(number), self._starts[number or 1], "")

    def move_on_line(
        self, number: int | None, form: re.Pattern[str], old: Entity, move: Move, text: str
    ) -> Iterator[Edit]:
        """For a format with an entity on each line. `form` has the groups `offsets` and `quote`."""
        start, line = self.line(number)
        found = form.match(line)
        if found is None:
            raise CannotEdit
        numbers = list(re.compile(r"-?\d+").finditer(line, *found.span("offsets")))
        # Fragments stay in the order that they are written in.
        moved = dict(zip(old.spans, move.entity.spans, strict=True))
        pairs = zip(numbers[::2], numbers[1::2], strict=True)
        spans = [moved[int(first[0]), int(second[0])] for first, second in pairs]
        for written, offset in zip(numbers, chain.from_iterable(spans), strict=True):
            if int(written[0]) != offset:
                yield self.replace(start + written.start(), start + written.end(), str(offset))
        if move.quote:
            quote = " ".join(text[first:last] for first, last in spans)
            yield self.replace(start + found.start("quote"), start + found.end("quote"), quote)

    def edited(self, edits: Iterable[Edit]) -> bytes:
        parts: list[str] = []
        position = 0
        for edit in sorted(set(edits)):
            if edit.start < position:
                continue  # It lies within something that an earlier edit removed.
            parts += self.text[position : edit.start], edit.replacement
            position = edit.end
        return "".join([*parts, self.text[position:]]).encode(self.codec, "replace")


class Editor:
    """A format's `editor` module names its subclass `EDITOR`. One is made for each round of edits
    to one file. Each method raises `CannotEdit` for what the format cannot write."""

    repairs: ClassVar[Mapping[str, str]] = {}
    """By rule: the faults that `repair` mends, each with the words that count them, as in
    "line rewritten with tabs". The first word is made plural."""
    keeps_annotations: ClassVar[bool] = True
    """Whether a repaired document must read as it did. If not, the only checks are that the
    repaired faults are fewer, and that no error is more frequent."""
    has_tags: ClassVar[bool] = False
    """Entities are written as tags on tokens, so `retag` serves and `move` does not."""

    def __init__(self, reading: Reading, file_text: Callable[[str], FileText]) -> None:
        """`reading` has been read to its end. `file_text` may raise `CannotEdit`."""
        self.reading, self.file_text = reading, file_text
        self.path, self.settings = reading.path, reading.settings

    def move(self, document: Document, layer: str, moves: Mapping[int, Move]) -> Iterable[Edit]:
        """Give entities, by index, other offsets."""
        raise CannotEdit

    def add(
        self, document: Document, layer: str, other: "Original", indices: Sequence[int]
    ) -> Iterable[Edit]:
        """Copy annotations, by index, from another annotator's version of the document. A format
        that has a merger does this and `add_documents` through that."""
        raise CannotEdit

    def add_documents(self, last: Document, others: Sequence["Original"]) -> Iterable[Edit]:
        """Copy other annotators' documents to after the file's last."""
        raise CannotEdit

    def drop(
        self, document: Document, layer: str, heirs: Mapping[int, int | None]
    ) -> Iterable[Edit]:
        """Remove annotations, by index. What referred to one then refers to its heir, if any."""
        raise CannotEdit

    def retag(self, document: Document, layer: str, entities: Sequence[Any]) -> Iterable[Edit]:
        """Write the tags, labels or heads so that the layer has just these annotations."""
        raise CannotEdit

    def repair(self, rule: str) -> Iterable[Edit]:
        """The file's mechanical fixes for one rule of `repairs`. Each edit counts as one."""
        return ()

    def is_in_doubt(self, documents: Sequence[Document]) -> bool:
        """Whether the file could as well be read another way. It then gets no unsafe fix."""
        return False


class Original(NamedTuple):
    """A document of another file, to copy from."""

    editor: Editor
    document: Document


def editor_of(file_format: Format) -> type[Editor] | None:
    return import_module(file_format.editor).EDITOR if file_format.editor else None


def entities_of(document: Document, layer: str) -> Sequence[Entity]:
    return document.entities if layer == document.layer else document.added[layer]


def line_end_of(text: str) -> str:
    found = re.search("\r?\n", text)
    return found[0] if found else "\r" if "\r" in text else "\n"


def decode_exactly(data: bytes, encoding: str) -> tuple[str, str]:
    """The text as the readers have it, and the codec that writes it back as it was."""
    name = codecs.lookup(encoding).name
    for codec in _PLAIN_CODECS.get(name, (name,)):
        with suppress(UnicodeError):
            text = data.decode(codec)
            # UTF-8 has but one way to write a text.
            if codec == "utf-8" or (
                text.encode(codec) == data
                and data.decode(encoding) in (text, text.removeprefix(BYTE_ORDER_MARK))
            ):
                return text, codec
    raise CannotEdit
