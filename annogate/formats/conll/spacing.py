"""The column in which a converted file keeps what tokens lack: white space and document names.

It stands between the token and the tags, where tools that take the first and the last column pass
over it. Its cells are spelt like the MISC column of CoNLL-U.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import structs

from annogate.formats.conll.layout import DOCUMENT_START
from annogate.model import Document, Entity

HEADING = "spacing"
_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": "\\\\"}
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}
_OPENING = re.compile(rf"(?m)^{DOCUMENT_START}\t(Document=[^\t\n]*)\t.*\n?")


def opening_cell(name: str | None, spaces: str) -> str:
    """For the row that starts a document. `spaces` come before its first token."""
    before = f"|SpacesBefore={_escaped(spaces)}" if spaces else ""
    return f"Document={_escaped(name or '')}{before}"


def cell(spaces: str, *, ends_sentence: bool) -> str:
    """For a token with this white space after it."""
    if spaces == _usual(ends_sentence):
        return "_"
    return f"SpacesAfter={_escaped(spaces)}" if spaces else "SpaceAfter=No"


def restored(documents: Sequence[Document], written: str) -> list[Document] | None:
    """The documents of a file, with the texts and names that this column gives. None if the file
    has no such column, or was edited so that it no longer fits."""
    _, *parts = _OPENING.split(written.replace("\r\n", "\n"))
    waiting, found = [each for each in reversed(documents) if each.text], []
    for opening, rows in zip(parts[::2], parts[1::2], strict=True):
        fields, tokens = _fields(opening), list(_tokens(rows))
        if tokens and not (waiting and waiting[-1].text == _joined(tokens)):
            return None
        empty = structs.replace(documents[0], entities=[], added={})
        document = _spaced(
            waiting.pop() if tokens else empty, fields.get("SpacesBefore", ""), tokens
        )
        found.append(structs.replace(document, name=fields["Document"] or None))
    return found if found and not waiting else None


def _tokens(rows: str) -> Iterator[tuple[str, str, str]]:
    """Each with what the reader puts after it, and what the column does."""
    for sentence in re.split(r"\n\s*\n", rows):
        cells = [row.split("\t") for row in sentence.split("\n") if "\t" in row]
        for number, (token, own, *_) in enumerate(cells, 1):
            usual, fields = _usual(number == len(cells)), _fields(own)
            spaces = "" if fields.get("SpaceAfter") == "No" else fields.get("SpacesAfter", usual)
            yield token, usual, spaces


def _joined(tokens: Iterable[tuple[str, str, str]]) -> str:
    return "".join(token + usual for token, usual, _ in tokens)


def _spaced(document: Document, before: str, tokens: list[tuple[str, str, str]]) -> Document:
    offsets, old, new = {}, 0, len(before)
    for token, usual, spaces in tokens:
        offsets[old], offsets[old + len(token)] = new, new + len(token)
        old, new = old + len(token + usual), new + len(token + spaces)

    def moved(entities: Sequence[Entity]) -> Sequence[Entity]:
        return [Entity(offsets[each.start], offsets[each.end], each.label) for each in entities]

    return structs.replace(
        document,
        text=before + "".join(token + spaces for token, _, spaces in tokens),
        entities=moved(document.entities),
        added={layer: moved(entities) for layer, entities in document.added.items()},
        segmented=False,
        tags=None,
    )


def _usual(ends_sentence: bool) -> str:
    return "\n" if ends_sentence else " "


def _fields(written: str) -> dict[str, str]:
    parts = (each.partition("=") for each in written.split("|"))
    return {key: re.sub(r"\\u[0-9A-F]{4}|\\.", _unescape, value) for key, _, value in parts}


def _escaped(text: str) -> str:
    return re.sub(r"[\s|\\]", _escape, text)


def _escape(found: re.Match[str]) -> str:
    return _ESCAPES.get(found[0], f"\\u{ord(found[0]):04X}")


def _unescape(found: re.Match[str]) -> str:
    return chr(int(found[0][2:], 16)) if len(found[0]) > 2 else _UNESCAPES.get(found[0], found[0])
