"""Rewriting the cells of a treebank, and mending those of UD's faults that need no judgement."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from annogate.formats.conll.editing import tags_of
from annogate.formats.conll.tags import SCHEMES
from annogate.formats.conllu import cells, layout
from annogate.formats.conllu.layout import DEPS, FEATS, FORM, HEAD, ID, MISC
from annogate.formats.conllu.trees import HEADINGS
from annogate.formats.conllu.validation import corpus_level
from annogate.formats.conllu.validation.labels import FEATURE
from annogate.formats.editing import CannotEdit, Edit, Editor
from annogate.formats.reading import BYTE_ORDER_MARK
from annogate.model import Annotation, Document, Entity, Link, head
from annogate.treebank import DEPENDENCIES, ENHANCED, UNSPECIFIED, Treebank, sorted_features

_TEXT = re.compile(r"#\s*text\s*=\s*\S")

_Cells = Iterator[tuple[int, dict[str, str]]]
"""By line: the values of some columns, or of attributes in MISC."""


class ConllUEditor(Editor):
    repairs: ClassVar = {"ud-format": "line put in UD's form"}
    keeps_annotations = False

    def retag(
        self, document: Document, layer: str, entities: Sequence[Annotation]
    ) -> Iterator[Edit]:
        """A word that is given nothing has `_`."""
        words = document.words
        if not isinstance(words, Treebank):
            raise CannotEdit
        file = self.file_text(self.path)
        headings = layout.declared_headings(file.text.removeprefix(BYTE_ORDER_MARK))
        headings = headings or layout.headings_of(layout.sample_rows(file.text))
        field = self.reading.summary.layers[layer]
        if layer in words.layer_names:
            written = _cells_of_words(words, layer, entities)
        elif layer in (document.layer, *document.added):
            choices = document.choices if layer == document.layer else self.reading.summary.choices
            written = _tags_of_words(words, field, choices.get("scheme", ""), entities)
        else:
            raise CannotEdit
        for number, values in written:
            start, line = file.line(number)
            row = dict(zip(headings, line.split("\t"), strict=False))
            for name, value in values.items():
                row |= _with_field(row, name, value, is_tag=layer not in words.layer_names)
            if (new := "\t".join(row.values())) != line:
                yield file.replace(start, start + len(line), new)

    def repair(self, rule: str) -> Iterator[Edit]:
        file = self.file_text(self.path)
        self._level = corpus_level(self.path, self.settings)
        text = file.text.removeprefix(BYTE_ORDER_MARK)
        headings = layout.declared_headings(text) or layout.STANDARD
        line_end = "\n" if self._mends(1, "non-unix-newline") else file.line_end
        if text != file.text and self._mends(1, "invalid-line"):
            yield file.replace(0, len(BYTE_ORDER_MARK), "")
        lines = [file.line(number) for number in file.line_numbers()]
        if lines and lines[-1][0] == len(file.text):
            lines.pop()
        ends = [*(start for start, _ in lines[1:]), len(file.text)]
        above = ""
        for (start, line), end in zip(lines, ends, strict=False):
            mended = self._line(line, headings) + line_end
            if not (line.strip() or above.strip()) and self._mends(1, "empty-sentence"):
                mended = ""
            elif end == len(file.text) and line.strip() and self._mends(1, "missing-empty-line"):
                mended += line_end
            if mended != file.text[start:end]:
                yield file.replace(start, end, mended)
            above = line

    def _mends(self, level: int, *tests: str) -> bool:
        """Whether lint runs these tests. A file that is excused from one is left as it is."""
        return self._level >= level and not any(each in self.settings.ud_ignore for each in tests)

    def _line(self, line: str, headings: Sequence[str]) -> str:
        if not line.strip():
            return "" if self._mends(1, "pseudo-empty-line") else line
        if self._mends(1, "unicode-normalization"):
            line = unicodedata.normalize("NFC", line)
        if line.startswith("#"):
            is_text = _TEXT.match(line) and self._mends(2, "text-trailing-whitespace")
            return line.rstrip() if is_text else line
        row = line.split("\t")
        if len(row) != len(headings):
            return line
        return "\t".join(map(self._cell, row, headings))

    def _cell(self, cell: str, heading: str) -> str:
        if cell.strip() and self._mends(1, "leading-whitespace", "trailing-whitespace"):
            cell = cell.strip()
        if not cell and heading not in (ID, FORM, HEAD) and self._mends(1, "empty-column"):
            return UNSPECIFIED
        parts = cells.parts(cell)
        if heading == FEATS and self._mends(2, "unsorted-features", "unsorted-feature-values"):
            return sorted_features(cell) if all(map(FEATURE.fullmatch, parts)) else cell
        if heading == DEPS and self._mends(2, "unsorted-deps", "unsorted-deps-2"):
            if len(parts) > 1 and all(":" in part for part in parts):
                edges = sorted(set(cells.edges(cell)), key=cells.edge_order)
                return "|".join(map(":".join, edges))
        elif heading == MISC and "NoSpaceAfter=Yes" in parts and self._mends(2, "nospaceafter-yes"):
            parts = [part for part in parts if part != cells.NO_SPACE_AFTER]
            parts[parts.index("NoSpaceAfter=Yes")] = cells.NO_SPACE_AFTER
            return "|".join(parts)
        return cell


EDITOR = ConllUEditor


def _cells_of_words(words: Treebank, layer: str, annotations: Sequence[Annotation]) -> _Cells:
    def node_id(node: Entity) -> str:
        word = words.word_at(node.start)
        first = words.sentence_starts[words.sentence_of_words[word]]
        return node.label or str(word - first + 1)

    def head_id(link: Annotation) -> str:
        assert isinstance(link, Link)
        return link.value or node_id(head(link.targets[-1]))

    by_node: defaultdict[tuple[int, str], list[Annotation]] = defaultdict(list)
    for each in annotations:
        node = head(each)
        by_node[node.start, node.label if layer == ENHANCED else ""].append(each)
    lines = [*words.lines.tolist(), *(x.line for x in words.empty_nodes if layer == ENHANCED)]
    for number, line in enumerate(lines):
        own = by_node[int(words.spans.starts[number]), words.spans.labels.get(number, "")]
        if layer == ENHANCED:
            edges = sorted(((head_id(each), each.label) for each in own), key=cells.edge_order)
            yield line, {DEPS: "|".join(map(":".join, edges)) or UNSPECIFIED}
            continue
        values = {HEADINGS[layer]: own[0].label if own else UNSPECIFIED}
        if layer == DEPENDENCIES:
            values[HEAD] = head_id(own[0]) if own else UNSPECIFIED
        yield line, values


def _tags_of_words(
    words: Treebank, field: str, scheme: str, entities: Sequence[Annotation]
) -> _Cells:
    if scheme not in SCHEMES:
        raise CannotEdit
    tags = tags_of(SCHEMES[scheme], list(map(head, entities)), words.offsets[:-1].tolist())
    return ((line, {field: tag.name}) for line, tag in zip(words.lines.tolist(), tags, strict=True))


def _with_field(row: Mapping[str, str], name: str, value: str, *, is_tag: bool) -> dict[str, str]:
    """The cell that changes if a column, or an attribute in MISC, is given a value. A word that
    has no tag is outside any entity."""
    is_outside = is_tag and value == "O"
    if name in row:
        return {} if is_outside and row[name] == UNSPECIFIED else {name: value}
    parts = cells.parts(row.get(MISC, UNSPECIFIED))
    place = next((n for n, part in enumerate(parts) if part.startswith(f"{name}=")), len(parts))
    if is_outside and place == len(parts):
        return {}
    parts[place : place + 1] = [f"{name}={value}"]
    return {MISC: "|".join(parts)}
