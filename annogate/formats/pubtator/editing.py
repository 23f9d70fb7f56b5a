"""Rewriting PubTator's mention lines in place."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from annogate.formats.editing import Edit, Editor, FileText, Move, Original
from annogate.model import ATTRIBUTES, ENTITIES, NORMALIZATIONS, Document, head

_MENTION = re.compile(r"[^\t]*\t(?P<offsets>[^\t]*\t[^\t]*)\t(?P<quote>[^\t]*)")
_FIELDS_BEFORE = {NORMALIZATIONS: 5, ATTRIBUTES: 4}
"""A mention's concepts and a relation's novelty are the last fields of its line."""


class PubTatorEditor(Editor):
    def move(self, document: Document, layer: str, moves: Mapping[int, Move]) -> Iterator[Edit]:
        file = self.file_text(self.path)
        for index, move in moves.items():
            line, old = document.locate(layer, index).line, document.entities[index]
            yield from file.move_on_line(line, _MENTION, old, move, document.text or "")

    def add(
        self, document: Document, layer: str, other: Original, indices: Sequence[int]
    ) -> Iterator[Edit]:
        file, theirs = self.file_text(self.path), other.editor.file_text(self.path)
        lines = {theirs.line(other.document.locate(layer, n).line)[1]: n for n in indices}
        if layer != NORMALIZATIONS:
            yield self._after(document, lines)
            return
        own = {each: index for index, each in enumerate(document.entities)}
        for line, index in lines.items():  # A mention's concepts are on its line.
            mention = own[head(other.document.links[layer][index])]
            yield file.replace_line(document.locate(ENTITIES, mention).line, line)

    def add_documents(self, last: Document, others: Sequence[Original]) -> Iterator[Edit]:
        lines: list[str] = []
        for editor, document in others:
            file = editor.file_text(self.path)
            lines += "", *(file.line(number)[1] for number in _line_numbers(file, document))
        yield self._after(last, lines)

    def drop(
        self, document: Document, layer: str, heirs: Mapping[int, int | None]
    ) -> Iterator[Edit]:
        file = self.file_text(self.path)
        for index, heir in heirs.items():
            number = document.locate(layer, index).line
            if heir is None and layer in _FIELDS_BEFORE:
                fields = file.line(number)[1].split("\t")
                yield file.replace_line(number, "\t".join(fields[: _FIELDS_BEFORE[layer]]))
            else:
                yield file.remove_line(number)

    def _after(self, document: Document, lines: Iterable[str]) -> Edit:
        file = self.file_text(self.path)
        start, line = file.line(_line_numbers(file, document)[-1])
        end = start + len(line)
        return file.replace(end, end, "".join(file.line_end + each for each in lines))


EDITOR = PubTatorEditor


def _line_numbers(file: FileText, document: Document) -> range:
    first = last = document.line or 1
    openings = f"{document.name}|", f"{document.name}\t"
    while last + 1 in file.line_numbers() and file.line(last + 1)[1].startswith(openings):
        last += 1
    return range(first, last + 1)
