"""Inline XML: a text whose annotations are the elements inside it."""

import posixpath
import re
from collections.abc import Iterator

from annogate.formats import Format, Likeness
from annogate.formats.reading import Reading, Side
from annogate.formats.settings import ReadingSettings
from annogate.model import Document
from annogate.paths import split_suffix
from annogate.sources import Source

DOCUMENT_TAG = "article"
_DTD_SUFFIXES = (".dtd", ".ent", ".mod")
_DOCTYPE_WITHIN = 20_000

_NOT_CONTENT = r"(?s)<!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z)|<!\[CDATA\[.*?(?:]]>|\Z)"
_START_TAG = r"<([^\s<>/!]++)([^<>]*+)>"
_ROOT_AT_MARGIN = rf"(?m)^<(?:{DOCUMENT_TAG}|articles)[\s>]"
# An element around some text: with text before it, or with text after it.
_AFTER_TEXT = r"[^\s<>]\s*+<([^\s<>/!]++)([^<>]*+)(?<!/)>\s*+[^\s<]"
_BEFORE_TEXT = r"<([^\s<>/!]++)([^<>]*+)>[^<>]++</\1>\s*+[^\s<]"
# An element around a text, or a pair of texts, with its class.
_LABELLED_ITEM = (
    r"\s(?:label|entailment|polarity|sentiment|stance|emotion)=[^<>]{0,999}+(?<!/)>"
    r"\s*+(?:<\w++>)?[^\s<>]++ [^\s<>]++ \S"
)
_LEAST_ITEMS = 10

# Manuals, pages and resource files have elements amid their text too.
_OTHER_VOCABULARY = (
    r"<!DOCTYPE\s+\S+\s+PUBLIC|<(?:para|assembly|article-meta|trans-unit|teiHeader)[\s>]"
    r"|xmlns=.http://(?:docbook\.org|www\.w3\.org|maven\.apache\.org|schemas\.)"
)
# These point into a text, which their own elements do not cover.
_STANDOFF = (
    r"<(?:xmi:XMI|GateDocument|infon|knowtator\w*|anafora)[\s>]"
    r"|\s(?:charOffset|StartNode|byteOffset)=|\send=.\d++.\sstart=.\d++.\s*+/>"
    r"|\s(?:start|begin|from|offset|spans)=.\d(?=[^<>]{0,999}/>)[^<>]{0,999}\s(?:end|to|length|text)="
)
_OTHER_ROOT = (
    "appendix|book|chapter|component|concept|feed|html|idea-plugin|node|project|protocol|refentry|"
    "reference|resources|rss|section|svg|task|testsuites?|topic|TS|xliff"
)
_FORMATTING = (
    "b|big|bold|code|em|emph|emphasis|font|i|italic|kbd|li|link|literal|pre|samp|see|small|strong|"
    "sub|sup|tt|u|var|xref"
)


def likeness(head: str, settings: ReadingSettings) -> Likeness:
    head = re.sub(_NOT_CONTENT, "", head.replace("\0", ""))  # UTF-16 has a NUL beside each letter.
    opening = head.lstrip("\ufeff\ufffd \t\r\n")
    # Code, prose and other formats may have tags in them.
    if not opening.startswith("<") and not re.search(_ROOT_AT_MARGIN, head):
        return Likeness.NO if opening else Likeness.DAMAGED
    root = re.search(_START_TAG, head)
    if not root or not opening.startswith("<"):
        return Likeness.DAMAGED
    if "</" not in head:  # Files of tokens mark their sections with tags that never close.
        return Likeness.NO if re.search(_STANDOFF, head) else Likeness.DAMAGED
    if settings.document_tag and re.search(rf"[<:]{re.escape(settings.document_tag)}[\s>]", head):
        return Likeness.CERTAIN
    if root[1] != DOCUMENT_TAG and _has_many_roots(head, root[1]):
        return Likeness.DAMAGED
    is_other = re.fullmatch(_OTHER_ROOT, root[1]) or re.search(_OTHER_VOCABULARY, head)
    if not is_other and _has_annotations(head):
        return Likeness.CERTAIN
    if re.search(_STANDOFF, head):
        return Likeness.NO
    if not is_other and len(re.findall(_LABELLED_ITEM, head)) >= _LEAST_ITEMS:
        return Likeness.CERTAIN
    if is_other:
        return Likeness.PLAUSIBLE
    # A document with no annotations, or none left, looks like any other text in an element.
    holds_text = head[root.end() :].lstrip()[:1] != "<"
    if holds_text or re.search(rf"<{DOCUMENT_TAG}[\s>]", head):
        return Likeness.DAMAGED
    return Likeness.PLAUSIBLE


def _has_many_roots(head: str, name: str) -> bool:
    """SGML, or lines with tags in them. Two may be XML files that were joined by mistake."""
    closers = re.findall(rf"<(/?){re.escape(name)}[\s>]", head)
    return closers[:5] == ["", "/", "", "/", ""]


def _has_annotations(head: str) -> bool:
    tags = (tag for pattern in (_AFTER_TEXT, _BEFORE_TEXT) for tag in re.finditer(pattern, head))
    return any(_is_annotation(*tag.groups()) for tag in tags)


def _is_annotation(name: str, attributes: str) -> bool:
    return not (re.fullmatch(_FORMATTING, name) or "href=" in attributes or "style=" in attributes)


class InlineXml(Format):
    name = "xml"
    title = "XML"
    rule_modules = ("annogate.formats.xml.faults",)
    shared_suffixes = (".xml", ".tml")
    editor = "annogate.formats.xml.editing"

    def likeness(self, head: str, settings: ReadingSettings) -> Likeness:
        return likeness(head, settings)

    def confirms(self, head: bytes) -> bool:
        """SGML and texts with marks in them are not well-formed."""
        from lxml import etree

        try:
            etree.XMLPullParser(resolve_entities=False, no_network=True).feed(head)
        except etree.XMLSyntaxError:
            return False
        return True

    def read(self, reading: Reading) -> Iterator[Document]:
        from annogate.formats.xml.reader import read

        return read(reading)

    def is_companion(self, path: str) -> bool:
        return split_suffix(path)[1] in _DTD_SUFFIXES

    def governed_by(self, path: str, source: Source, settings: ReadingSettings) -> list[str]:
        side, files = Side(source, settings), source.files(".")

        def mentioning(names: set[str], suffixes: tuple[str, ...], within: int | None) -> list[str]:
            heads = ((p, Reading(side, p).data()) for p in files if split_suffix(p)[1] in suffixes)
            wanted = [name.encode(errors="replace") for name in names]
            return [
                p for p, data in heads if data and any(each in data[:within] for each in wanted)
            ]

        # A module governs through each DTD that pulls it in.
        names: set[str] = set()
        found = [path]
        while more := set(map(posixpath.basename, found)) - names:
            names |= more
            found = mentioning(more, _DTD_SUFFIXES, None)
        return mentioning(names, self.shared_suffixes, _DOCTYPE_WITHIN)
