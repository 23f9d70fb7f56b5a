"""The one way that XML is handed to libxml2, and its complaints in plainer words."""

import re
from collections.abc import Iterator

from lxml import etree

from annogate import limits
from annogate.findings import Fault
from annogate.formats import faults
from annogate.formats.reading import CONFLICT_START

_AMPERSAND = ("a bare & in the text", "Write it as &amp;.")
_LESS_THAN = ("a bare < in the text", "Write it as &lt;.")
_CLOSE_TAGS = "Close every tag, the innermost first. Write a < in the text as &lt;."
_DECLARATION = (
    'Save the file as UTF-8, or declare its real encoding: <?xml version="1.0" encoding="..."?>.'
)
_OTHERWISE = "Correct the markup here. In text, write < as &lt; and & as &amp;."

# After one of these the parser is still in step, so its next complaint is a fault of its own.
_LOCAL = (
    (r"StartTag: invalid element name", *_LESS_THAN),
    (r"Unescaped '<' not allowed", "a bare < in an attribute's value", _LESS_THAN[1]),
    (r"xmlParseEntityRef: no name|EntityRef: expecting ';'", *_AMPERSAND),
    (
        r"Entity '(.+)' not defined",
        "the entity &{0}; is not defined",
        "Write the character itself, or declare the entity in the DTD. Write a bare & as &amp;.",
    ),
    (
        r".*(?:nvalid (?:xml)?Char value|Invalid character: Char) (\w+)",
        "the control character {0} is not allowed in XML",
        "Remove it.",
    ),
    (r"Sequence ']]>' not allowed", "a bare ]]> in the text", "Write it as ]]&gt;."),
    (r"Attribute (\S+) redefined", "the attribute {0} is given twice", "Keep one of the two."),
)
_STRUCTURAL = (
    (
        r"Opening and ending tag mismatch: (\S+) line (\d+) and (\S+)",
        "found </{2}> while <{0}>, from line {1}, is still open",
        _CLOSE_TAGS,
    ),
    (
        r"Premature end of data in tag (\S+) line (\d+)",
        "the file ends while <{0}>, from line {1}, is still open",
        "Close the tag, or see whether the file was cut short.",
    ),
    (
        r"Couldn't find end of Start Tag (\S+)",
        "the tag <{0} does not end with >",
        "End the tag, or see whether the file was cut short. Write a < in the text as &lt;.",
    ),
    (r"Document is empty", "the file is empty", "Restore its content, or delete it."),
    (
        r"Extra content at the end",
        "there is more after the root element has closed",
        "Put everything inside one root element.",
    ),
    (
        r"Start tag expected",
        "the file does not start with an element",
        "Put everything inside one root element, such as <doc>...</doc>.",
    ),
    (
        r"XML declaration allowed only",
        "the XML declaration is not at the start of the file",
        "Remove what stands before <?xml, blank lines too.",
    ),
    (
        r"AttValue: . or . expected",
        "an attribute's value has no quotes",
        'Write it as name="value", with straight quotes.',
    ),
    (
        r"Invalid bytes|Input is not proper",
        "the file is not in its declared encoding",
        _DECLARATION,
    ),
    (r"Unsupported encoding:? (.+)", "the encoding {0} is not known", _DECLARATION),
    (r"Blank needed here", "the XML declaration cannot be read", _DECLARATION),
    (
        r"Maximum entity amplification|Detected an entity reference loop",
        "entities expand without end, or to many times the size of the file",
        "Write the text out, without entities that repeat each other.",
    ),
)


def new_parser(resolver: etree.Resolver | None = None, *, expand: bool = False) -> etree.XMLParser:
    """A parser that loads nothing, or else only what the resolver gives it."""
    parser = etree.XMLParser(
        load_dtd=resolver is not None,
        resolve_entities=expand,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        # Allows a text of over 10 MB. Before 2.11 it also lifted the bound on entity expansion.
        huge_tree=etree.LIBXML_VERSION >= (2, 11),
        encoding="utf-8" if expand else None,
    )
    if resolver:
        parser.resolvers.add(resolver)
    return parser


def parsed(data: bytes, parser: etree.XMLParser, url: str | None = None) -> etree._Element | None:
    """The root element, or None with the causes in the parser's log."""
    try:
        return etree.fromstring(data, parser, base_url=url)
    except etree.XMLSyntaxError:
        return None


def too_deep() -> Fault:
    hint = "See whether closing tags are missing."
    return faults.over_limit("the nesting of elements", limits.NESTING_DEPTH, hint)


def syntax_faults(parser: etree.XMLParser, source: str) -> Iterator[tuple[Fault, etree._LogEntry]]:
    """The faults, as far as the first one that leaves the parser out of step."""
    lines = source.split("\n")
    seen: set[tuple[int, str]] = set()
    for entry in parser.error_log.filter_from_errors():
        written = lines[entry.line - 1].strip() if 0 < entry.line <= len(lines) else ""
        fault, is_local = _worded(entry.message.strip(), written)
        if (entry.line, fault.hint) not in seen:
            seen.add((entry.line, fault.hint))
            yield fault, entry
        if not is_local:
            return


def _worded(message: str, written: str) -> tuple[Fault, bool]:
    """The fault, and whether the parser is still in step after it."""
    if written.startswith(CONFLICT_START):
        return faults.merge_conflict(), False
    if message.startswith("Excessive depth"):
        return too_deep(), False
    for row in (*_LOCAL, *_STRUCTURAL):
        pattern, problem, hint = row
        if found := re.match(pattern, message):
            return faults.syntax(problem.format(*found.groups()), hint, written), row in _LOCAL
    return faults.syntax(f"not well-formed XML: {message}", _OTHERWISE, written), False
