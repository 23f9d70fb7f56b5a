"""Finds a file's DTD and loads it, with its modules, through the file's own source."""

import posixpath
import re
from urllib.parse import quote, unquote

from lxml import etree
from msgspec import Struct

from annogate.findings import Fault
from annogate.formats.faults import missing_companion, syntax
from annogate.formats.reading import Reading
from annogate.formats.xml import faults
from annogate.formats.xml.syntax import new_parser, parsed
from annogate.paths import folder_of

_LITERAL = r"""(?:"[^"]*+"|'[^']*+')"""
_ASIDE = r"<!--.*?-->|<\?.*?\?>"
_DOCTYPE = (
    rf"(?:\s|{_ASIDE})*+(?P<all><!DOCTYPE\s++(?P<root>[^\s\[>]++)\s*+"
    rf"(?:(?:SYSTEM|PUBLIC\s++{_LITERAL})\s++(?P<system>{_LITERAL})\s*+)?"
    rf"(?:\[(?P<subset>(?:{_ASIDE}|{_LITERAL}|[^\]])*+)]\s*+)?>)"
)
_NOT_RELATIVE = re.compile(r"[/\\]|[A-Za-z][\w+.-]*:")
_REMOTE = re.compile(r"(?:https?|ftp)://", re.IGNORECASE)
# What a DTD or a module starts with. Any other file could be quoted back through an entity.
_DECLARATIONS = re.compile(rb"[\s\0\xef\xbb\xbf\xfe\xff]*+(?:<\0?[!?]|%|\Z)")
_MAIN = "annogate:dtd"
_NOTHING = b" "  # For an empty answer, lxml would let libxml2 open the file itself.


class Doctype(Struct, frozen=True):
    root: str = ""
    system: str = ""
    subset: str = ""
    span: tuple[int, int] = (0, 0)
    line: int | None = None

    @classmethod
    def of(cls, source: str) -> "Doctype":
        """The DOCTYPE of a well-formed file. lxml does not give the subset as it was written."""
        found = re.match(_DOCTYPE, source, re.DOTALL)
        if not found:
            return cls()
        line = source.count("\n", 0, found.start("all")) + 1
        system = (found["system"] or "")[1:-1]
        return cls(found["root"], system, found["subset"] or "", found.span("all"), line)


class Grammar(Struct, frozen=True):
    """A file's internal subset and its external DTD, as one."""

    declarations: etree.DTD | None
    """None when it declares no element, or is not all there, and so cannot validate."""
    doctype: str
    """A DOCTYPE that pulls it all in."""
    url: str
    parts: tuple[tuple[bytes, str], ...]
    """The content and the URL of each file that `doctype` asks for, in the order it asks."""


class Replay(etree.Resolver):
    """Serves a grammar's parts again. Whatever is asked for after them is an external entity."""

    def __init__(self, grammar: Grammar) -> None:
        self._parts = iter(grammar.parts)
        self.refused: list[str] = []

    def resolve(self, url: str, public_id: str, context: object, /) -> object:  # type: ignore[override]
        data, base = next(self._parts, (None, url))
        if data is None:
            self.refused.append(unquote(url))
        return self.resolve_string(data or _NOTHING, context, base_url=base)


class _Loader(etree.Resolver):
    """Serves a DTD and its modules as companions, and reports those that it cannot."""

    def __init__(self, reading: Reading, path: str, line: int | None) -> None:
        self._reading = reading
        self._path = path
        self._line = line
        self.parts: list[tuple[bytes, str]] = []
        self.failed = False

    def resolve(self, url: str, public_id: str, context: object, /) -> object:  # type: ignore[override]
        path = self._path if url == _MAIN else unquote(url)
        data = None if self.failed else self._read(path, is_setting=url == _MAIN)
        self.failed = data is None
        self.parts.append((data or _NOTHING, quote(path)))
        return self.resolve_string(data or _NOTHING, context, base_url=quote(path))

    def _read(self, path: str, *, is_setting: bool) -> bytes | None:
        if _NOT_RELATIVE.match(path) and not is_setting:
            self._reading.report(faults.external_entity(path), self._line)
            return None
        part = self._reading.companion(posixpath.normpath(path))
        if not part.exists():
            hint = "Add the file, or correct the path that names it."
            missing = missing_companion(part.path, "a part of its DTD", hint)
            self._reading.report(missing, self._line)
            return None
        data = part.data()
        if data and not _DECLARATIONS.match(data):
            problem = f"{part.path} is included as a DTD, but does not start with a declaration"
            fault = faults.dtd(problem, "Correct the path, or the file that it names.")
            self._reading.report(fault, self._line)
            return None
        return data


def grammar_of(reading: Reading, doctype: Doctype) -> Grammar | None:
    """The grammar that governs a file. None, with a finding, if it could not be loaded."""
    grammar = _find(reading, doctype)
    # It is kept under the file's path, for system output to borrow.
    return reading.side.shared(("grammar of", reading.path), lambda: grammar)


def _find(reading: Reading, doctype: Doctype) -> Grammar | None:
    path = reading.settings.dtd or _beside(reading, doctype.system)
    is_there = bool(path) and reading.companion(path).exists()
    if not is_there and not reading.settings.dtd:
        if not doctype.subset.strip() and (borrowed := _baseline_grammar(reading)):
            return borrowed
        if _REMOTE.match(doctype.system):
            reading.report(faults.remote_dtd(doctype.system), doctype.line)
        elif _NOT_RELATIVE.match(doctype.system):
            reading.report(faults.external_entity(doctype.system), doctype.line)
            return None
    if path and not is_there:
        hint = "Add the file, or name the DTD in the `dtd` setting."
        reading.report(missing_companion(path, "its DTD", hint), doctype.line)
        return None
    if doctype.subset:
        return _load(reading, doctype, path)
    return reading.side.shared(("grammar", path), lambda: _load(reading, doctype, path))


def _beside(reading: Reading, system: str) -> str:
    if not system or _NOT_RELATIVE.match(system):
        return ""
    return posixpath.normpath(posixpath.join(folder_of(reading.path), unquote(system)))


def _baseline_grammar(reading: Reading) -> Grammar | None:
    gold = reading.baseline
    grammar = gold.side.shared(("grammar of", gold.path), lambda: None) if gold else None
    return grammar if grammar and grammar.declarations is not None else None


def _load(reading: Reading, doctype: Doctype, path: str) -> Grammar | None:
    # As a parameter entity, the external DTD joins the subset, and one pass validates both.
    external = f'<!ENTITY % annogate.dtd SYSTEM "{_MAIN}">%annogate.dtd;' if path else ""
    declaration = f"<!DOCTYPE _ [{doctype.subset}{external}]>"
    padding = "\n" * ((doctype.line or 1) - 1)
    loader, url = _Loader(reading, path, doctype.line), quote(reading.path)
    parser = new_parser(loader)
    root = parsed(f"{padding}{declaration}<_/>".encode(), parser, url)
    if loader.failed:
        return None
    # libxml2 only warns of a module that it cannot name, and goes on without it.
    errors = [each for each in parser.error_log if each.level > 1 or "URI" in each.type_name]
    if errors:
        at, line = reading.path, errors[0].line
        if any(errors[0].filename == part_url for _, part_url in loader.parts):
            at = posixpath.normpath(unquote(errors[0].filename))
        elif loader.parts and not doctype.subset.strip():
            # A declaration that runs to the end of the DTD is noticed only after leaving it.
            at, line = path, loader.parts[0][0].rstrip().count(b"\n") + 1
        reading.companion(at).report(_unreadable_declaration(errors[0]), line)
    if errors or root is None:
        return None
    declarations = root.getroottree().docinfo.internalDTD
    is_whole = bool(path) or not doctype.system
    validates = declarations is not None and is_whole and bool(path or declarations.elements())
    return Grammar(declarations if validates else None, declaration, url, tuple(loader.parts))


def _unreadable_declaration(error: etree._LogEntry) -> Fault:
    hint = "Correct the declaration."
    if "URI" in error.type_name:
        hint = "Write the path as a URL: %20 for a space, and so on."
    return syntax(f"the DTD cannot be read: {error.message.strip()}", hint)
