"""GitHub workflow commands, which a runner turns into annotations on the changed lines."""

from collections.abc import Callable, Iterator

from msgspec import structs

from annogate.findings import Finding
from annogate.outcome import Outcome
from annogate.reports import alerts, listing
from annogate.wording import counted, visible

_PER_LEVEL = 10
"""GitHub shows no more errors, warnings or notices than this for one step."""
_LONGEST_MESSAGE = 4_096
_ERRORS_KEPT = 5
"""Missed thresholds go first, but leave room for so many errors, which may be their cause."""

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render(outcome: Outcome) -> str:
    return "".join(f"{line}\n" for line in _commands(outcome))


def _commands(outcome: Outcome) -> Iterator[str]:
    missed, errors, warnings = listing.missed_gates(outcome), outcome.errors, outcome.warnings
    gates = missed[: _PER_LEVEL - min(len(errors), _ERRORS_KEPT)]
    for gate in gates:
        yield _command("error", alerts.gate_message(gate), title=f"annogate: {gate.setting}")
    shown_errors = listing.varied(errors, _PER_LEVEL - len(gates))
    shown_warnings = listing.varied(warnings, _PER_LEVEL)
    from_root = alerts.root_paths()
    for finding in shown_errors + shown_warnings:
        yield _annotation(finding, from_root)

    hidden = (
        (len(missed) - len(gates), "missed threshold"),
        (len(errors) - len(shown_errors), "error"),
        (len(warnings) - len(shown_warnings), "warning"),
    )
    rest = ", ".join(counted(number, f"more {noun}") for number, noun in hidden if number)
    notices = [f"Not annotated: {rest}. Run annogate with -v to list them."] if rest else []
    for notice in (notices + outcome.notes)[:_PER_LEVEL]:
        yield _command("notice", notice, title="annogate")


def _annotation(finding: Finding, from_root: Callable[[str], str]) -> str:
    finding = structs.replace(finding, path=from_root(finding.path))
    return _command(
        finding.severity,
        # The log shows only the message.
        f"{finding.location}: {alerts.finding_message(finding)}",
        file=finding.path,
        line=finding.line,
        col=finding.column if finding.line else None,
        title=f"annogate: {finding.rule}",
    )


def _command(level: str, message: str, **properties: str | int | None) -> str:
    written = ",".join(
        f"{key}={visible(str(value).translate(_IN_PROPERTY))}"
        for key, value in properties.items()
        if value
    )
    text = listing.shortened(message, _LONGEST_MESSAGE).translate(_IN_MESSAGE)
    return f"::{level} {written}::{text}"
