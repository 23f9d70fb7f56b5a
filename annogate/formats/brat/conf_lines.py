"""The syntax of annotation.conf: sections, macros, indentation and argument lists."""

import re

from msgspec import Struct

from annogate import limits
from annogate.findings import Fault
from annogate.formats.brat.faults import conf_syntax
from annogate.formats.faults import over_limit
from annogate.formats.reading import Reading
from annogate.model import ATTRIBUTES, ENTITIES, EVENTS, RELATIONS
from annogate.wording import quoted, suggestion

SECTIONS = (ENTITIES, RELATIONS, EVENTS, ATTRIBUTES)

_RESERVED = {
    f"<{name}>"
    for name in "ANY ENTITY RELATION EVENT NONE EMPTY REL-TYPE URL URLBASE UNICODE GLYPH-POS "  # noqa: SIM905
    "DEFAULT NORM OVERLAP OVL-TYPE INHERIT".split()
}
_MACRO = re.compile(r"<[^<>\s]++>")
_DEFINITION = re.compile(r"(<[^<>\s]++>)\s*+=(.*)")
_ARGUMENT = re.compile(r"([^\s:?*+{}]++)([?*+]|\{\d{1,9}(?:-\d{1,9})?\})?\s*+:(.+)")
_COUNTS: dict[str | None, tuple[int, int | None]] = {
    None: (1, 1),
    "?": (0, 1),
    "*": (0, None),
    "+": (1, None),
}


class Argument(Struct, frozen=True):
    choices: tuple[str, ...]
    least: int
    most: int | None


class Declaration(Struct):
    """One line that declares a type."""

    section: str
    line: int
    name: str
    grouping: bool
    parent: str | None
    arguments: dict[str, Argument] | None
    """None if the line is at fault, and so constrains nothing."""


class _BadLine(Exception):
    def __init__(self, fault: Fault) -> None:
        self.fault = fault


def declarations(reading: Reading, text: str) -> list[Declaration]:
    found: list[Declaration] = []
    section: _Section | None = None
    for number, line in enumerate(text.split("\n" if "\n" in text else "\r"), 1):
        content = line.strip()
        if not content.strip("-") or content.startswith("#"):
            continue
        if header := re.fullmatch(r"\[(.*)\]", content):
            section = _Section(reading, _section_name(reading, header[1], number))
            continue
        if section is None:
            problem = "this line is in no section"
            reading.report(
                conf_syntax(problem, "Put a header such as [entities] above it."), number
            )
            section = _Section(reading, ENTITIES)
        if section.name and (declaration := section.read(line.rstrip(), number)):
            found.append(declaration)
    return found


def _section_name(reading: Reading, written: str, number: int) -> str:
    """The section that a header opens: if it is misspelt, the nearest one, or else ""."""
    name = written.strip().lower().replace("spans", ENTITIES)
    if name in SECTIONS:
        return name
    problem = f"there is no section {quoted(written)}"
    reading.report(conf_syntax(problem, suggestion(name, SECTIONS), written), number)
    return next((each for each in SECTIONS if each[:3] == name[:3]), "")


class _Section:
    def __init__(self, reading: Reading, name: str) -> None:
        self.name = name
        self._reading = reading
        self._macros: dict[str, str | None] = {}
        """None for one whose definition is at fault."""
        self._ancestors: list[tuple[int, Declaration]] = []

    def read(self, line: str, number: int) -> Declaration | None:
        content = line.lstrip()
        if definition := _DEFINITION.fullmatch(content):
            self._define(definition[1], definition[2].strip(), number)
            return None
        indent = len(line[: -len(content)].expandtabs())
        while self._ancestors and self._ancestors[-1][0] >= indent:
            self._ancestors.pop()
        parent = self._ancestors[-1][1] if self._ancestors else None
        terms, *rest = content.split(maxsplit=1)
        if rest and ":" not in content and "<INHERIT>" not in content:
            terms = "_".join(content.split())  # As brat would store the name.
        name = terms.split("|")[0].lstrip("!")
        declaration = Declaration(
            self.name, number, name, terms.startswith("!"), parent.name if parent else None, None
        )
        try:
            self._check_place(declaration)
            declaration.arguments = self._arguments(content, "".join(rest), parent)
        except _BadLine as bad:
            self._reading.report(bad.fault, number)
        self._ancestors.append((indent, declaration))
        return declaration

    def _check_place(self, declaration: Declaration) -> None:
        name = declaration.name
        if name != "<OVERLAP>" and _MACRO.search(name):
            declaration.name = self._expanded(name) or name
        if len(self._ancestors) == limits.NESTING_DEPTH:
            what = "the depth of the type hierarchy"
            raise _BadLine(over_limit(what, limits.NESTING_DEPTH, "Flatten it."))
        if self.name != RELATIONS and any(name == above.name for _, above in self._ancestors):
            declaration.parent = None
            problem = f"{quoted(name)} is declared below itself"
            raise _BadLine(conf_syntax(problem, "Remove one of the two lines.", name))

    def _define(self, name: str, value: str, number: int) -> None:
        try:
            if name in _RESERVED:
                problem = f"{name} is reserved, and cannot be redefined"
                raise _BadLine(conf_syntax(problem, "Give the macro another name.", name))
            self._macros[name] = self._expanded(value)
        except _BadLine as bad:
            self._reading.report(bad.fault, number)
            if name not in _RESERVED:
                self._macros[name] = None

    def _expanded(self, text: str) -> str | None:
        used = [name for name in _MACRO.findall(text) if name not in _RESERVED]
        if undefined := [name for name in used if name not in self._macros]:
            problem = f"the macro {undefined[0]} is not defined above, in this section"
            hint = f"Define it first, as {undefined[0]}=A|B. A macro holds only in its section."
            raise _BadLine(conf_syntax(problem, hint, undefined[0]))
        values = [self._macros[name] for name in used]
        if None in values:
            return None
        if sum(len(value or "") for value in values) > limits.EXPANDED_CHARACTERS:
            what = "the length of this line with its macros expanded"
            raise _BadLine(over_limit(what, limits.EXPANDED_CHARACTERS, "Shorten them."))
        return _MACRO.sub(lambda found: self._macros.get(found[0], found[0]) or "", text)

    def _arguments(
        self, content: str, written: str, parent: Declaration | None
    ) -> dict[str, Argument] | None:
        if written and ":" not in written and not _MACRO.search(written):
            problem = f"a type's name cannot have a space in it: {quoted(content)}"
            raise _BadLine(conf_syntax(problem, f"Write {'_'.join(content.split())}."))
        expanded = self._expanded(written)
        if expanded is None:
            return None
        arguments: dict[str, Argument] = {}
        for part in filter(None, map(str.strip, expanded.split(","))):
            if part == "<INHERIT>" and parent:
                if parent.arguments is None:
                    return None
                arguments |= parent.arguments
                continue
            role, argument = _argument(part)
            if role in arguments and role not in _RESERVED:
                problem = f"the argument {quoted(role)} is given twice"
                raise _BadLine(conf_syntax(problem, f"Join the two as {role}:A|B.", part))
            arguments[role] = argument
        return arguments


def _argument(written: str) -> tuple[str, Argument]:
    found = _ARGUMENT.fullmatch(written)
    choices = tuple(map(str.strip, found[3].split("|"))) if found else ()
    if not found or not all(choices) or (" " in "".join(choices) and ":" in found[3]):
        hint = "Write Role:Type, with | between types and a comma between arguments."
        raise _BadLine(conf_syntax(f"{quoted(written)} is not an argument", hint, written))
    if found[2] in _COUNTS:
        return found[1], Argument(choices, *_COUNTS[found[2]])
    bounds = [int(bound) for bound in found[2].strip("{}").split("-")]
    if bounds[0] > bounds[-1] or bounds[-1] == 0:
        problem = f"no number of arguments fits {found[2]}"
        raise _BadLine(conf_syntax(problem, "Write the smaller number first, as {1-2}.", found[2]))
    return found[1], Argument(choices, bounds[0], bounds[-1])
