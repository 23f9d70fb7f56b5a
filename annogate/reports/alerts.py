"""Findings and missed thresholds as code review tools take them: at a path from the root of the
repository, with a fingerprint."""

import hashlib
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Literal, get_args

from msgspec import Struct

from annogate.findings import Finding
from annogate.outcome import Gate, Outcome
from annogate.paths import is_within
from annogate.reports.listing import missed_gates, severity_of, shortened
from annogate.sources.git import Repository

MISSED_THRESHOLD = "missed-threshold"

Kind = Literal["threshold", "error", "warning", "old fault"]

_KINDS = get_args(Kind)
_LONGEST_MESSAGE = 2_000


class Alert(Struct, gc=False):
    kind: Kind
    rule: str
    path: str
    line: int | None
    column: int | None
    message: str
    """With the next step, on one line."""
    fingerprint: str
    """It outlasts a change of line, id, offset, severity or score."""


def alerts(outcome: Outcome) -> list[Alert]:
    """The gravest first, so that a list that is cut short keeps those."""
    from_root = root_paths()
    seen: Counter[str] = Counter()

    def fingerprint(*identity: object) -> str:
        key = ascii(identity)
        seen[key] += 1
        return hashlib.sha256(f"{key}{seen[key]}".encode()).hexdigest()[:32]

    @cache
    def file_of(comparison: str) -> str:
        """A threshold has no place, and these formats demand one."""
        own = (path for path in outcome.files if is_within(path, comparison))
        return from_root(next(own, outcome.files[0] if outcome.files else "."))

    found = [
        Alert(
            "threshold",
            MISSED_THRESHOLD,
            file_of(gate.comparison),
            None,
            None,
            gate_message(gate),
            fingerprint(gate.comparison, gate.figure, gate.setting),
        )
        for gate in missed_gates(outcome)
    ]
    for each in outcome.findings:
        path = from_root(each.path)
        found.append(
            Alert(
                severity_of(each),
                each.rule,
                path,
                each.line,
                each.column,
                finding_message(each),
                fingerprint(each.rule, path, each.document, sorted(each.subjects)),
            )
        )
    return sorted(found, key=lambda alert: _KINDS.index(alert.kind))


def root_paths() -> Callable[[str], str]:
    """Turns a path into one from the repository's root. Outside a repository, it stays."""
    repository = Repository.around(".")
    return cache(repository.inner_path) if repository else str


def gate_message(gate: Gate) -> str:
    return shortened(f"{gate.comparison}: {gate.summary}", _LONGEST_MESSAGE)


def finding_message(finding: Finding) -> str:
    stop = "" if finding.message.endswith((".", "?")) else "."
    return shortened(f"{finding.message}{stop} {finding.hint}", _LONGEST_MESSAGE)
