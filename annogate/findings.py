"""Findings, and the rules that word them.

A rule is one function, decorated with `@rule`, that words one kind of fault. Its name is the
rule's name and its docstring is the rule's manual page. It knows nothing of places, settings or
output: the code that finds the fault hands it to a `Log`, with a place.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Literal, ParamSpec, TypeAlias

from msgspec import Struct, structs

from annogate.model import Place
from annogate.wording import listed

Severity: TypeAlias = Literal["error", "warning"]
Level: TypeAlias = Literal["error", "warning", "off"]

_FILES_NAMED = 5


class Fault(Struct):
    message: str
    """What was found and what was expected."""
    hint: str
    """The next step."""
    subject: str | tuple[str, ...]
    """What the fault is about, with no line, id or offset in it, so that an old fault stays old
    when things move. One finding that stands for several faults has several subjects."""
    mark: str = ""
    """The part of the source line to underline."""
    rule: str = ""


class Finding(Struct, gc=False):
    """One fault, at its place."""

    rule: str
    severity: Severity
    path: str
    line: int | None
    column: int | None
    message: str
    hint: str
    document: str = ""
    """The id of the document, in a file that holds several."""
    subjects: tuple[str, ...] = ()
    anchor: tuple[int, int] | None = None
    """A checksum of the annotated text and an offset in it, to tell equal subjects apart."""
    mark: str = ""
    excerpt: str = ""
    """The source line, cut to the part around the fault."""
    underline: tuple[int, int] = (0, 0)
    """The start and end of the fault within `excerpt`."""
    excused: bool = False
    """An error that the base revision has too, which `fail-on = "new"` turned into a warning."""

    @property
    def location(self) -> str:
        return ":".join(str(part) for part in (self.path, self.line, self.column) if part)


class Rule(Struct, frozen=True):
    name: str
    level: Level
    level_in_output: Level
    """The level in system output, which models write and the score pays for."""
    manual: str
    acceptable: bool = False
    """It is about a change, which may be intended, so `accept` excuses it."""


RULES: dict[str, Rule] = {}
"""The rules of the modules imported so far. `annogate.catalog` imports them all."""

_Arguments = ParamSpec("_Arguments")


def rule(
    level: Level, *, in_output: Level | None = None, acceptable: bool = False
) -> Callable[[Callable[_Arguments, Fault]], Callable[_Arguments, Fault]]:
    """Register a rule. Its docstring needs a summary line, a `Bad:` block and a `Good:` block."""

    def register(word: Callable[_Arguments, Fault]) -> Callable[_Arguments, Fault]:
        name = word.__name__.replace("_", "-")
        RULES[name] = Rule(name, level, in_output or level, word.__doc__ or "", acceptable)

        @wraps(word)
        def stamped(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> Fault:
            fault = word(*args, **kwargs)
            fault.rule = name
            return fault

        return stamped

    return register


class Log:
    """Collects the faults of one side of a run, and gives each its severity."""

    def __init__(self, levels: Mapping[str, Level], *, is_output: bool = False) -> None:
        self.findings: list[Finding] = []
        self.is_output = is_output
        self._levels = levels

    def level(self, rule_name: str) -> Level:
        default = RULES[rule_name]
        return self._levels.get(rule_name) or (
            default.level_in_output if self.is_output else default.level
        )

    def add(
        self,
        fault: Fault,
        place: Place,
        document: str | None = None,
        anchor: tuple[int, int] | None = None,
    ) -> None:
        if finding := self.finding(fault, place, document, anchor):
            self.findings.append(finding)

    def finding(
        self,
        fault: Fault,
        place: Place,
        document: str | None = None,
        anchor: tuple[int, int] | None = None,
    ) -> Finding | None:
        """What `add` would add. None if the rule is off."""
        level = self.level(fault.rule)
        if level == "off":
            return None
        return Finding(
            fault.rule,
            level,
            place.path,
            place.line,
            place.column,
            f"{place.id}: {fault.message}" if place.id else fault.message,
            fault.hint,
            document or "",
            (fault.subject,) if isinstance(fault.subject, str) else fault.subject,
            anchor,
            fault.mark,
        )


def one_for_each_cause(found: Sequence[tuple[str, Fault]]) -> list[tuple[str, Fault]]:
    """Many files that break one rule get one finding, at the first of them."""
    by_rule: defaultdict[str, list[tuple[str, Fault]]] = defaultdict(list)
    for path, fault in sorted(found, key=lambda each: each[0]):
        by_rule[fault.rule].append((path, fault))
    kept = []
    for own in by_rule.values():
        if len(own) <= _FILES_NAMED:
            kept += own
            continue
        path, fault = own[0]
        others = listed([other for other, _ in own[1:]], 2)
        message = f"{fault.message}. {len(own) - 1:,} more files are like it: {others}"
        kept.append((path, structs.replace(fault, message=message)))
    return kept
