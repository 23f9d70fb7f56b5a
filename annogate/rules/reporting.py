"""Reporting a fault of one annotation."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from annogate.findings import Fault, Log
from annogate.formats import summary
from annogate.model import LABELS, Annotation, Document, Entity, describe, head, kind_of
from annogate.text.sentences import line_starts, lines_in
from annogate.wording import quoted


def checksum(text: str) -> int:
    """Of a document's text, which each of its findings needs."""
    return _last_checksum(id(text), text)


@lru_cache(maxsize=1)
def _last_checksum(identity: int, text: str) -> int:
    """With `identity` in the key, an equal copy is not compared in full for each finding."""
    return summary.checksum(text)


def report(log: Log, document: Document, layer: str, index: int, fault: Fault) -> None:
    if log.level(fault.rule) == "off":
        return
    annotations: Sequence[Annotation] = document.entities
    if layer != document.layer:
        annotations = document.links.get(layer) or document.annotations(layer)
    anchor = checksum(document.text or ""), head(annotations[index]).start
    log.add(fault, document.locate(layer, index), document.name, anchor)


def span_layers(document: Document) -> Sequence[Document]:
    """The document, then each of its added layers as a document of its own."""
    return (document, *map(document.only, document.added)) if document.added else (document,)


def labelled_text(document: Document) -> Callable[[Entity], str]:
    """Gives the text that an entity labels. A row's entity covers only the row's id."""
    texts = document.row_texts
    if texts is None:
        return document.quote
    starts = _line_starts(document)
    return lambda entity: texts[bisect_right(starts, entity.start) - 1]


def texts_of(document: Document) -> Iterator[tuple[int, str]]:
    """Each sentence or row, or else the whole text, with its offset.

    A table's own text is its row ids, which say nothing of its content unless they are words.
    """
    text = document.text or ""
    if not document.segmented:
        yield 0, text
    elif document.lacks_tokens or not text:
        return
    elif document.row_texts is not None or kind_of(document.layer) != LABELS or " " in text:
        yield from zip(_line_starts(document), document.parts(), strict=False)


def _line_starts(document: Document) -> list[int]:
    return line_starts(lines_in(document.text or ""))


def described(annotation: Annotation, document: Document) -> str:
    """The annotation by its content alone, as messages and the subjects of faults name it."""
    return describe(annotation, lambda entity: quoted(document.quote(entity)))
