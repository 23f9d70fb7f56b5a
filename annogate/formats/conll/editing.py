"""Rewriting the tags of a CoNLL file in place."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from annogate.formats.conll.dialects import Dialect, dialects_of, nested_tags
from annogate.formats.conll.layout import SPACES, Sample, sample_rows
from annogate.formats.conll.tags import (
    CARRIES_ON,
    GOES_ON,
    INVALID,
    PER_TOKEN,
    SCHEMES,
    UNTYPED,
    Scheme,
    Tag,
)
from annogate.formats.editing import CannotEdit, Edit, Editor, entities_of
from annogate.formats.reading import BYTE_ORDER_MARK, with_plain_line_ends
from annogate.formats.settings import ReadingSettings
from annogate.model import Document, Entity, Span
from annogate.text.sentences import line_spans

_Token = tuple[int, int]
"""Its offset in the document's text, and its line in the file."""


class TagEditor(Editor):
    has_tags = True

    def retag(self, document: Document, layer: str, entities: Sequence[Entity]) -> Iterator[Edit]:
        scheme, dialect = self._scheme(document, layer), self._dialect(layer)
        file = self.file_text(self.path)
        for cells, wanted in self._sentences(document, layer, entities, [scheme]):
            tags = [dialect.parse(written) for _, written in cells]
            if any(tag.letter == INVALID for tag in tags) or any(nested_tags(c) for _, c in cells):
                continue  # What was meant there decides the tags around it.
            for (start, written), tag, new in zip(cells, tags, wanted[0], strict=True):
                # Some files give the type only on an entity's first token.
                takes_its_type = tag.letter in CARRIES_ON and tag.label == UNTYPED
                if tag.letter != new.letter or (tag.label != new.label and not takes_its_type):
                    respelt = _respelt(written, tag, new, dialect)
                    yield file.replace(start, start + len(written), respelt)

    def is_in_doubt(self, documents: Sequence[Document]) -> bool:
        """A detected scheme is in doubt unless every other needs over twice as many repairs."""
        if self.settings.scheme or not documents:
            return False
        has_one_scheme = "scheme" in self.reading.summary.choices
        for layer in (documents[0].layer, *(documents[0].added if has_one_scheme else ())):
            parse = self._dialect(layer).parse
            others = (each for each in SCHEMES.values() if each.name != PER_TOKEN)
            schemes = [self._scheme(documents[0], layer), *others]
            repairs: Counter[int] = Counter()
            rivals: set[int] = set()
            for document in documents:
                entities = entities_of(document, layer)
                for cells, wanted in self._sentences(document, layer, entities, schemes):
                    written = [parse(cell).letter for _, cell in cells]
                    for number, tags in enumerate(wanted):
                        letters = (tag.letter for tag in tags)
                        repairs[number] += sum(map(str.__ne__, written, letters))
                        rivals.update([number] if tags != wanted[0] else [])
            if repairs[0] and any(repairs[each] <= 2 * repairs[0] for each in rivals):
                return True
        return False

    @cached_property
    def _sample(self) -> Sample:
        return sample_of(self.file_text(self.path).text, self.settings)

    def _column(self, layer: str) -> int:
        column = self._sample.named_column(self.reading.summary.layers.get(layer, ""))
        if column is None:
            raise CannotEdit
        return column

    def _dialect(self, layer: str) -> Dialect:
        cells = Counter(self._sample.column(self._column(layer)))
        scheme = self.settings.scheme
        return dialects_of([cells], scheme, self.reading.summary.choices.get("scheme"))[0]

    def _scheme(self, document: Document, layer: str) -> Scheme:
        """That of an added column is known only if all the columns have the same."""
        choices = document.choices if layer == document.layer else self.reading.summary.choices
        scheme = SCHEMES.get(choices.get("scheme", ""))
        if scheme is None:
            raise CannotEdit
        return scheme

    def _sentences(
        self, document: Document, layer: str, entities: Sequence[Entity], schemes: list[Scheme]
    ) -> Iterator[tuple[list[tuple[int, str]], list[list[Tag]]]]:
        """For each sentence: where its tags are and what they say, and those of each scheme."""
        column, entities = self._column(layer), sorted(entities)
        for sentence in line_spans(document.text or ""):
            tokens = _tokens(document, sentence)
            first, last = (bisect_left(entities, at, key=lambda e: e.start) for at in sentence)
            starts = [start for start, _ in tokens]
            cells = [self._cell(line, column) for _, line in tokens]
            yield cells, [tags_of(each, entities[first:last], starts) for each in schemes]

    def _cell(self, number: int, column: int) -> tuple[int, str]:
        start, line = self.file_text(self.path).line(number)
        cells = cell_spans(line, self._sample.delimiter)
        if len(cells) <= column:
            return start, ""
        return start + cells[column][0], line[slice(*cells[column])]


EDITOR = TagEditor


def sample_of(text: str, settings: ReadingSettings) -> Sample:
    return sample_rows(with_plain_line_ends(text.removeprefix(BYTE_ORDER_MARK)), settings)


def cell_spans(line: str, delimiter: str) -> list[Span]:
    """Where each cell of a row is, less the spaces around it."""
    if delimiter == SPACES:
        return [each.span() for each in re.finditer(r"[^ \t]+", line)]
    mark = re.escape(delimiter)
    quoted = "" if delimiter == "\t" else '"(?:[^"]|"")+"|'
    cells = re.finditer(rf"(?:^|{mark}) *({quoted}.*?) *(?={mark}|$)", line)
    return [each.span(1) for each in cells]


def tags_of(scheme: Scheme, entities: Sequence[Entity], token_starts: Sequence[int]) -> list[Tag]:
    chunks = [
        (bisect_left(token_starts, each.start), bisect_left(token_starts, each.end), each.label)
        for each in entities
    ]
    openings = {(start, label) for start, _, label in chunks}
    closings = {(end, label) for _, end, label in chunks}
    tags = [Tag("O")] * len(token_starts)
    for start, end, label in chunks:
        for token in range(start, end):
            before = scheme.starts[(start, label) in closings] if token == start else CARRIES_ON
            after = scheme.ends[(end, label) in openings] if token == end - 1 else GOES_ON
            fitting = (each for each in scheme.letters if each in before and each in after)
            tags[token] = Tag(next(fitting), label)
    return tags


def _tokens(document: Document, sentence: Span) -> list[_Token]:
    # A token may hold spaces, so it is the line that tells one token from the next.
    starts: dict[int, int] = {}
    for word in re.compile("[^ ]+").finditer(document.text or "", *sentence):
        starts.setdefault(document.place_of_text(word.start()).line or 0, word.start())
    return [(start, line) for line, start in starts.items()]


def _respelt(written: str, old: Tag, new: Tag, dialect: Dialect) -> str:
    """The new tag, in the spelling of the one that it replaces."""
    if new.letter == "O":
        return dialect.outside
    if dialect.bare_scheme:
        return new.label
    if old.label != new.label or new.label == UNTYPED:
        return new.name
    if "type first" in old.habit:
        return written[:-1] + new.letter
    return (new.letter.lower() if written[0].islower() else new.letter) + written[1:]
