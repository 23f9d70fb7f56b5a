"""Reads inline XML: every element inside a document is an entity over the text it holds."""

from collections.abc import Iterator
from functools import partial

from lxml import etree

from annogate.formats.faults import syntax
from annogate.formats.reading import Reading
from annogate.formats.xml import faults
from annogate.formats.xml.articles import Article, articles_of
from annogate.formats.xml.attributes import Attributes, Ignored, is_own_id, local_name, modality
from annogate.formats.xml.parsing import XmlFile, open_xml
from annogate.formats.xml.reference import check_bare_text
from annogate.formats.xml.validation import validate
from annogate.model import (
    ATTRIBUTES,
    ENTITIES,
    SUBJECT,
    Document,
    Entity,
    Link,
    Place,
    Span,
    attribute,
    link,
)

_RR = frozenset({"d", "a", "timex3", "t-test"})
_CR = _RR | {"t-key", "t-val", "m-key", "m-val"}
TAGSETS = {"all": _CR | {"c", "f", "r", "cc"}, "cr": _CR, "rr": _RR}
"""The tags that Real-MedNLP scores: all, for case reports, and for radiology reports."""

_Measured = tuple[etree._Element, int, int]
"""An element, its start and its end."""

_CONTEXT = 20
_ROLES = (SUBJECT,)


def read(reading: Reading) -> Iterator[Document]:
    file = open_xml(reading)
    if not file:
        return
    validate(file)
    articles = articles_of(file)
    if not articles:
        return
    if _is_standoff(articles):
        problem = "its elements cover no text, so it has no inline annotations"
        hint = "Convert standoff XML to a format that annogate reads, or exclude the file."
        reading.lose(file.source, syntax(problem, hint), file.line(file.root))
        return
    if reading.settings.bare_text:
        check_bare_text(file, articles, reading.settings.bare_text)
    collector = _Collector(file)
    documents = [collector.document(article) for article in articles]
    collector.report_empty_elements()
    collector.summarise(articles, has_attributes=any(each.links for each in documents))
    yield from documents


def _is_standoff(articles: list[Article]) -> bool:
    """Whether there is only indentation, and what the file says is in its attributes."""
    inner = (each for article in articles for each in article.element.iterdescendants())
    is_blank = not any(article.text.strip() for article in articles)
    return is_blank and any(each.keys() for each in inner)


class _Labels(dict[object, str]):
    """The label of each tag as lxml spells it, or "" for one outside the tagset."""

    def __init__(self, tagset: frozenset[str] | None) -> None:
        self._tagset = tagset

    def __missing__(self, tag: object) -> str:
        name = local_name(tag)
        self[tag] = name if self._tagset is None or name in self._tagset else ""
        return self[tag]


class _Collector:
    """Collects the annotations of a file's documents, one document at a time."""

    def __init__(self, file: XmlFile) -> None:
        self._file, self._settings = file, file.reading.settings
        self._labels = _Labels(TAGSETS[self._settings.tagset] if self._settings.tagset else None)
        self._attributes = Attributes(file)
        self._scores_spanless = not (self._settings.tagset or self._settings.with_attributes)
        """Whether attributes count on an element that is no entity."""
        self._ignored = Ignored()
        self._empty: list[tuple[etree._Element, str]] = []

    def document(self, article: Article) -> Document:
        file, element, text = self._file, article.element, article.text
        inner: list[_Measured] = []
        _measure(element, text, 0, inner)
        entities: list[Entity] = []
        attributes: list[Link] = []
        ordinals: dict[str, list[int]] = {ENTITIES: [], ATTRIBUTES: []}
        spanless: list[tuple[int, etree._Element, str]] = []
        named: dict[str, Entity] = {}
        labels, label_of_attribute = self._labels, self._attributes
        of_entities, of_attributes = ordinals[ENTITIES], ordinals[ATTRIBUTES]
        for ordinal, (each, start, end) in enumerate(inner, 1):
            label = labels[each.tag]
            if not label or start == end:
                if label and not (len(each) or each.text):
                    self._empty.append((each, label))
                spanless.append((ordinal, each, text[max(0, start - _CONTEXT) : end]))
                continue
            written = each.items()
            if written and self._settings.with_attributes:
                label, written = self._label_with_attributes(label, each), []
            entities.append(entity := Entity(start, end, label))
            of_entities.append(ordinal)
            for name, value in written:
                if scored := label_of_attribute[name]:
                    attributes.append(Link(ATTRIBUTES, scored, _ROLES, (entity,), value))
                    of_attributes.append(ordinal)
                else:
                    self._ignored.add_attribute(name, value)
                    if is_own_id(name):
                        named.setdefault(value, entity)
        for ordinal, made in self._spanless_attributes(element, spanless, named):
            attributes += made
            of_attributes += [ordinal] * len(made)

        def locate(layer: str, index: int) -> Place:
            return file.place(element, ordinals[layer][index])

        return Document(
            path=file.reading.path,
            name=article.name,
            line=None if element is file.root else file.line(element),
            text=text,
            is_inline=True,
            added_links=(ATTRIBUTES,),
            is_held_to_bare_text=self._settings.bare_text is not None,
            entities=entities,
            links={ATTRIBUTES: attributes} if attributes else {},
            locate=locate,
            locate_text=partial(file.place_of_text, element),
        )

    def _spanless_attributes(
        self,
        document: etree._Element,
        spanless: list[tuple[int, etree._Element, str]],
        named: dict[str, Entity],
    ) -> Iterator[tuple[int, list[Link]]]:
        """Those of each element that is no entity, with its number. The document's is 0."""
        for ordinal, element, context in spanless:
            made = self._about_others(element, named)
            if made is None:
                self._ignored.add_element(element, context)
            yield ordinal, made or self._about_itself(element)
        for name, value in document.items():
            if name != "id" and not (self._scores_spanless and self._attributes[name]):
                self._ignored.add_attribute(name, value)
        yield 0, self._about_itself(document)

    def _about_itself(self, element: etree._Element) -> list[Link]:
        """The attributes of a document, or of an element with no text. Neither has a span."""
        tag = local_name(element.tag)
        return [
            attribute(f"{tag}.{label}", Entity(0, 0, tag), value)
            for name, value in (element.items() if self._scores_spanless else ())
            if (label := self._attributes[name])
        ]

    def _about_others(self, element: etree._Element, named: dict[str, Entity]) -> list[Link] | None:
        """The attributes of an element with no text that refers to entities, as TimeML's links do.

        One that is about a single entity stands for it, when its own id is referred to in turn.
        """
        if not self._scores_spanless:
            return None
        unscored = [(name, value) for name, value in element.items() if not self._attributes[name]]
        targets = [
            (local_name(name), named[value.removeprefix("#")])
            for name, value in unscored
            if value.removeprefix("#") in named
        ]
        if not targets:
            return None
        for name, value in unscored:
            if value.removeprefix("#") not in named:
                self._ignored.add_attribute(name, value)
                if is_own_id(name) and len(targets) == 1:
                    named[value] = targets[0][1]
        tag = local_name(element.tag)
        arguments = [(SUBJECT, targets[0][1])] if len(targets) == 1 else targets
        return [
            link(ATTRIBUTES, f"{tag}.{label}", arguments, value)
            for name, value in element.items()
            if (label := self._attributes[name])
        ] or None

    def _label_with_attributes(self, label: str, element: etree._Element) -> str:
        """The label under `with-attributes`. The attributes that it leaves out are ignored."""
        joined = modality(element, any_attribute=not self._settings.tagset)
        for name, value in element.items():
            if name not in joined:
                self._ignored.add_attribute(name, value)
        values = "_".join(joined.values())
        return f"{label}_{values}" if values else label

    def report_empty_elements(self) -> None:
        file = self._file
        tags = {str(element.tag) for element, _ in self._empty}
        annotating = {
            tag for tag in tags if any((each.text or "").strip() for each in file.root.iter(tag))
        }
        for element, label in self._empty:
            if element.tag in annotating:
                file.reading.side.log.add(faults.empty_element(label), file.place(element))

    def summarise(self, articles: list[Article], *, has_attributes: bool) -> None:
        summary = self._file.reading.summary
        summary.layers[ENTITIES] = "elements"
        if has_attributes:
            summary.layers[ATTRIBUTES] = "attributes"
            summary.labels[ATTRIBUTES] = set(filter(None, self._attributes.values()))
        self._ignored.add_outside(self._file.root, {each.element for each in articles})
        summary.ignored |= self._ignored.checksums()


def _measure(parent: etree._Element, text: str, offset: int, inner: list[_Measured]) -> int:
    """Adds each element inside with its span, in document order, and gives the end offset."""
    offset += len(parent.text or "")
    for element in parent:
        start = offset
        if len(element):
            slot = len(inner)
            inner.append((element, start, start))
            offset = _measure(element, text, offset, inner)
            inner[slot] = element, *_less_indentation(text, start, offset)
        else:
            own = element.text or ""
            offset += len(own)
            is_layout = "\n" in own and own.isspace()
            inner.append((element, start, start if is_layout else offset))
        offset += len(element.tail or "")
    return offset


def _less_indentation(text: str, start: int, end: int) -> Span:
    """White space with a line end in it, at an edge of an element that holds others, is layout."""
    first, last = start, end
    while first < end and text[first].isspace():
        first += 1
    while last > first and text[last - 1].isspace():
        last -= 1
    return first if "\n" in text[start:first] else start, last if "\n" in text[last:end] else end
