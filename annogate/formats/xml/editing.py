"""Taking tags and attributes out of inline XML, and copying them in from another annotator's."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from operator import attrgetter, itemgetter

from msgspec import Struct

from annogate.formats.editing import CannotEdit, Edit, Editor, Original
from annogate.formats.merging import Names
from annogate.formats.reading import Reading, Side
from annogate.formats.xml.articles import articles_of
from annogate.formats.xml.attributes import is_own_id
from annogate.formats.xml.parsing import open_xml
from annogate.model import ENTITIES, Document, Place, Span, head

_QUOTED = r"""(?:"[^"]*+"|'[^']*+')"""
_PIECE = re.compile(
    r"(?s)(?P<other><!--.*?-->|<\?.*?\?>|<!\[CDATA\[|]]>"
    rf"|<!(?:[^>\[\"']++|{_QUOTED}|\[(?:<!--.*?-->|{_QUOTED}|[^]])*+])*+>)"
    rf"|(?P<tag><(?:[^>\"']++|{_QUOTED})*+>)|(?P<character>&[^;]*+;|\r\n|])|[^<&\r\]]++|\r"
)
_ATTRIBUTE = re.compile(rf"\s+(?P<name>[^\s=]+)\s*=\s*(?P<value>{_QUOTED})")


class _Element(Struct):
    """Where its two tags are written, and where it starts and ends in the file's text."""

    opening: Span
    start: int
    closing: Span = (0, 0)
    end: int = 0

    @property
    def is_empty(self) -> bool:
        return self.start == self.end


class _Markup:
    """Where a well-formed file has each tag and each character of its text."""

    def __init__(self, source: str) -> None:
        self.elements: dict[int, _Element] = {}
        """By the offset of the start tag."""
        self._pieces: list[tuple[int, int, Span]] = []
        """Of the text: where each starts, its length, and where it is written."""
        length, position, open_elements = 0, 0, list[_Element]()
        while piece := _PIECE.match(source, position):
            position = piece.end()
            if piece[0] == "<![CDATA[":
                position = source.index("]]>", position)
                length = self._add_text(length, (piece.end(), position), position - piece.end())
            elif tag := piece["tag"]:
                if not tag.startswith("</"):
                    open_elements.append(_Element(piece.span(), length))
                    self.elements[piece.start()] = open_elements[-1]
                if tag.startswith("</") or tag.endswith("/>"):
                    element = open_elements.pop()
                    element.closing, element.end = piece.span(), length
            elif not piece["other"]:
                length = self._add_text(
                    length, piece.span(), 1 if piece["character"] else len(piece[0])
                )
        self._by_start = list(self.elements.values())
        self._by_end = sorted(self._by_start, key=attrgetter("closing"))

    def _add_text(self, length: int, written: Span, size: int) -> int:
        if size:
            self._pieces.append((length, size, written))
        return length + size

    def around(self, start: int, end: int) -> Span:
        """Where the tags of a new element go, so that it nests with the others."""
        first, last = self._character(start)[0], self._character(end - 1)[1]
        opening = (x for x in _at(self._by_start, "start", start) if start < x.end < end)
        closing = (x for x in _at(self._by_end, "end", end) if start < x.start < end)
        return (
            min((each.opening[0] for each in opening), default=first),
            max((each.closing[1] for each in closing), default=last),
        )

    def _character(self, offset: int) -> Span:
        """Where one is written."""
        number = bisect_right(self._pieces, offset, key=itemgetter(0)) - 1
        start, size, written = self._pieces[number]
        first = written[0] + offset - start
        return written if size == 1 else (first, first + 1)


def _at(elements: Sequence[_Element], edge: str, offset: int) -> Sequence[_Element]:
    """Those that start, or end, at an offset of the text. They are sorted by that edge."""
    key = attrgetter(edge)
    first, last = bisect_left(elements, offset, key=key), bisect_right(elements, offset, key=key)
    return elements[first:last]


class XmlEditor(Editor):
    def drop(
        self, document: Document, layer: str, heirs: Mapping[int, int | None]
    ) -> Iterator[Edit]:
        if any(heir is not None for heir in heirs.values()):
            raise CannotEdit  # Tags that repeat may differ in their ids.
        dropped: defaultdict[int, list[Span]] = defaultdict(list)
        for index in heirs:
            element = self._element(document.locate(layer, index))
            if layer == ENTITIES:
                yield from (Edit(self.path, *tag, "") for tag in (element.opening, element.closing))
            else:
                found = self._attribute(element, document.annotations(layer)[index].label)
                dropped[element.opening[0]].append(found.span())
        places = (document.locate(layer, n) for n in range(len(document.annotations(layer))))
        sizes = Counter(self._element(place).opening[0] for place in places)
        for offset, spans in dropped.items():
            element = self._markup.elements[offset]
            # A link is an element with no text, and says nothing without its attributes.
            if element.is_empty and len(spans) == sizes[offset]:
                spans = [(offset, element.closing[1])]
            yield from (Edit(self.path, *span, "") for span in spans)

    def add(
        self, document: Document, layer: str, other: Original, indices: Sequence[int]
    ) -> Iterator[Edit]:
        editor = other.editor
        assert isinstance(editor, XmlEditor)
        article, additions = self._article(document), defaultdict[int, list[str]](list)
        links: dict[str, None] = {}
        annotations = other.document.annotations(layer)
        own = {each: index for index, each in enumerate(document.entities)}
        for index in indices:  # An outer element comes before those inside it.
            entity = head(annotations[index])
            model = editor._element(other.document.locate(layer, index))
            if layer == ENTITIES:
                first, last = self._markup.around(
                    article.start + entity.start, article.start + entity.end
                )
                additions[first].append(self._with_free_id(editor._written(*model.opening)))
                additions[last].insert(0, editor._written(*model.closing))
            elif model.is_empty:
                links[editor._written(model.opening[0], model.closing[1])] = None
            else:
                place = document.locate(ENTITIES, own[entity]) if entity in own else None
                end = (self._element(place) if place else article).opening[1] - 1
                additions[end].append(editor._attribute(model, annotations[index].label)[0])
        # White space between the links would change the text.
        additions[article.closing[0]] += links
        return (Edit(self.path, at, at, "".join(tags)) for at, tags in additions.items())

    def add_documents(self, last: Document, others: Sequence[Original]) -> Iterator[Edit]:
        end = self._article(last).closing[1]
        parts: list[str] = []
        for editor, document in others:
            assert isinstance(editor, XmlEditor)
            article = editor._article(document)
            parts += (
                self.file_text(self.path).line_end,
                editor._written(article.opening[0], article.closing[1]),
            )
        yield Edit(self.path, end, end, "".join(parts))

    @cached_property
    def _markup(self) -> _Markup:
        return _Markup(self.file_text(self.path).text)

    @cached_property
    def _articles(self) -> dict[tuple[str | None, str | None], Place]:
        file = open_xml(Reading(Side(self.reading.side.source, self.settings), self.path))
        return {(x.name, x.text): file.place(x.element) for x in articles_of(file)} if file else {}

    @cached_property
    def _ids(self) -> tuple[set[str], Names]:
        found = _ATTRIBUTE.finditer(self.file_text(self.path).text)
        used = {each["value"][1:-1] for each in found if _is_id(each)}
        return used, Names(used)

    def _with_free_id(self, tag: str) -> str:
        def freed(found: re.Match[str]) -> str:
            if not _is_id(found):
                return found[0]
            (used, names), name = self._ids, found["value"][1:-1]
            while name in used:
                name = names.fresh(name)
            used.add(name)
            return found[0].removesuffix(found["value"]) + f'"{name}"'

        return _ATTRIBUTE.sub(freed, tag)

    def _article(self, document: Document) -> _Element:
        return self._element(self._articles[document.name, document.text])

    def _element(self, place: Place) -> _Element:
        offset = self.file_text(self.path).offset(place.line, place.column)
        if offset not in self._markup.elements:
            raise CannotEdit  # An entity of the DTD holds it.
        return self._markup.elements[offset]

    def _written(self, start: int, end: int) -> str:
        return self.file_text(self.path).text[start:end]

    def _attribute(self, element: _Element, label: str) -> re.Match[str]:
        """The label of one that is not an entity's starts with its element's tag."""
        for found in _ATTRIBUTE.finditer(self.file_text(self.path).text, *element.opening):
            if f".{label}".endswith(f".{found['name'].rpartition(':')[2]}"):
                return found
        raise CannotEdit


EDITOR = XmlEditor


def _is_id(attribute: re.Match[str]) -> bool:
    return is_own_id(attribute["name"].rpartition(":")[2])
