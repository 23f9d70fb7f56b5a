"""Turns an XML file into a tree. No entity is ever read from another file."""

import codecs
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from lxml import etree

from annogate import limits
from annogate.formats.reading import BYTE_ORDER_MARK, Reading
from annogate.formats.summary import checksum
from annogate.formats.xml import faults
from annogate.formats.xml.grammar import Doctype, Grammar, Replay, grammar_of
from annogate.formats.xml.syntax import new_parser, parsed, syntax_faults, too_deep
from annogate.model import Place

if TYPE_CHECKING:
    from annogate.formats.xml.positions import Positions

_DECLARES_ENCODING = rb"\xef\xbb\xbf|\xff\xfe|\xfe\xff|<\0|\0<|<\?xml\s[^>]*encoding"
_ENTITY_USE = "&(?!#|(?:amp|lt|gt|quot|apos);)"
_LAST_KEPT_LINE = 65_534


class XmlFile:
    """A well-formed file. Its tree holds only elements and text, with entities expanded."""

    def __init__(self, reading: Reading, source: str, root: etree._Element) -> None:
        self.reading = reading
        self.source = source
        self.root = root
        self.doctype = Doctype.of(source)
        self.has_entities = False
        self._ordinals: dict[etree._Element, int] = {}

    @cached_property
    def grammar(self) -> Grammar | None:
        return grammar_of(self.reading, self.doctype)

    @cached_property
    def parents(self) -> list[etree._Element]:
        """The elements that hold others, in document order. Inline markup has few."""
        return list(filter(len, self.root.iter()))

    def line(self, element: etree._Element) -> int | None:
        """An element's line, without the cost of `place` where libxml2 has kept it."""
        line = element.sourceline
        return self.place(element).line if line and line > _LAST_KEPT_LINE else line

    def place(self, element: etree._Element, inner: int = 0) -> Place:
        """Where an element starts, or the one that comes `inner` start tags after it."""
        found = self._positions and self._positions.of_element(self._ordinal(element) + inner)
        if not found:
            return Place(self.reading.path, next(islice(element.iter(), inner, None)).sourceline)
        return Place(self.reading.path, *found)

    def place_of_text(self, element: etree._Element, offset: int) -> Place:
        found = self._positions and self._positions.of_text(self._ordinal(element), offset)
        return Place(self.reading.path, *found) if found else self.place(element)

    def _ordinal(self, element: etree._Element) -> int:
        while element not in self._ordinals:
            self._ordinals[next(self._unnumbered)] = len(self._ordinals)
        return self._ordinals[element]

    @cached_property
    def _unnumbered(self) -> Iterator[etree._Element]:
        return self.root.iter()

    @cached_property
    def _positions(self) -> "Positions | None":
        """None when an external DTD's entities hold elements, which expat does not see."""
        from annogate.formats.xml.positions import Positions

        positions = Positions(self.source)
        if self.has_entities and not positions.of_element(len(list(self.root.iter())) - 1):
            return None
        return positions


def open_xml(reading: Reading) -> XmlFile | None:
    """None, with a finding, for a file that is not well-formed."""
    data = _data(reading)
    if data is None:
        return None
    parser = new_parser()
    root = parsed(data, parser)
    source = _source(data, root)
    if root is None:
        _report_syntax(reading, parser, source)
        return None
    file = XmlFile(reading, source, root)
    file.has_entities = _has_entities(source, root, parser)
    if file.has_entities:
        if (root := _expanded(file)) is None:
            return None
        file.root = root
    depths: dict[etree._Element | None, int] = {None: 0}
    for parent in file.parents:
        depths[parent] = depths[parent.getparent()] + 1
        if depths[parent] == limits.NESTING_DEPTH:
            reading.lose(source, too_deep(), file.line(parent[0]))
            return None
    return file


def _has_entities(source: str, root: etree._Element, parser: etree.XMLParser) -> bool:
    # An entity in an attribute leaves no node, only a warning.
    if any(entry.type_name == "WAR_UNDECLARED_ENTITY" for entry in parser.error_log):
        return True
    return bool(re.search(_ENTITY_USE, source)) and next(root.iter(etree.Entity), None) is not None


def _data(reading: Reading) -> bytes | None:
    """The `encoding` setting holds for a file that does not declare its own."""
    data = reading.data()
    is_default = codecs.lookup(reading.settings.encoding).name.startswith("utf-8")
    if not data or is_default or re.match(_DECLARES_ENCODING, data):
        return data
    text = reading.text(verbatim=True)
    return None if text is None else text.encode()


def _source(data: bytes, root: etree._Element | None) -> str:
    """The file as text, for its DOCTYPE and for places. libxml2 has done the real decoding."""
    encoding = "utf-8" if root is None else root.getroottree().docinfo.encoding
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    try:
        return data.decode(encoding, "replace").removeprefix(BYTE_ORDER_MARK)
    except LookupError:
        return data.decode("latin-1")


def _report_syntax(reading: Reading, parser: etree.XMLParser, source: str) -> None:
    for fault, entry in syntax_faults(parser, source):
        reading.lose(source, fault, entry.line, max(entry.column - 1, 1))


def _expanded(file: XmlFile) -> etree._Element | None:
    """The file parsed again with its DTD, which declares the entities that it uses."""
    grammar, reading = file.grammar, file.reading
    if not grammar:
        reading.summary.lost.append(checksum(file.source))
        return None
    start, end = file.doctype.span
    lost_lines = file.source.count("\n", start, end) - grammar.doctype.count("\n")
    source = file.source[:start] + grammar.doctype + "\n" * lost_lines + file.source[end:]
    replay = Replay(grammar)
    parser = new_parser(replay, expand=True)
    root = parsed(source.encode(), parser, grammar.url)
    for address in dict.fromkeys(replay.refused):
        reading.lose(file.source, faults.external_entity(address), _line_of_use(file, address))
    if root is None:
        _report_syntax(reading, parser, source)
    return None if replay.refused else root


def _line_of_use(file: XmlFile, address: str) -> int | None:
    """Where the entity for that address is first used, if the file itself declares it."""
    name = re.escape(address.rpartition("/")[2])
    declared = re.search(rf"<!ENTITY\s+(\S+)\s[^<>]*{name}", file.doctype.subset)
    use = file.source.find(f"&{declared[1]};", file.doctype.span[1]) if declared else -1
    return file.source.count("\n", 0, use) + 1 if use >= 0 else file.doctype.line
