"""Writing documents in a format.

A writer leaves out what its format cannot hold, and need not say so: whoever saves its output reads
that back, and counts what is missing.
"""

from collections.abc import Iterable, Iterator
from importlib import import_module
from typing import ClassVar

from annogate.formats import Format
from annogate.formats.reading import Reading
from annogate.model import ENTITIES, Document, Entity, kind_of


class Writer:
    """A format's `writer` module names its subclass `WRITER`."""

    suffix: ClassVar[str]
    """That of the files which hold annotations."""
    writes_a_folder: ClassVar[bool] = False
    """Each document has files of its own, which are called by its name."""

    def files(self, documents: Iterable[Document], stem: str) -> Iterator[tuple[str, str]]:
        """Each file's path and text. `stem` is the path, less its suffix, of the one file; or
        what comes before each name, in a format that writes a folder."""
        raise NotImplementedError

    def restored(self, reading: Reading, documents: list[Document]) -> list[Document]:
        """The documents that were read from a file, with what `files` kept beside them and the
        reader passes over."""
        return documents


def writer_of(file_format: Format) -> Writer | None:
    return import_module(file_format.writer).WRITER() if file_format.writer else None


def entity_layers(document: Document) -> dict[str, list[Entity]]:
    """The layers of entities, the main one first, less the spans that lie outside the text."""
    size = len(document.text or "")
    layers = {ENTITIES: (), document.layer: document.entities, **document.added}
    return {
        layer: [each for each in entities if all(0 <= a <= b <= size for a, b in each.spans)]
        for layer, entities in layers.items()
        if kind_of(layer) == ENTITIES
    }
