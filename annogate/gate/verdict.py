"""The judge: what the commands found becomes an outcome, which passes or fails."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec import Struct, structs

from annogate.errors import CannotJudge
from annogate.findings import Finding
from annogate.gate.accept import accept_note, apply_accept
from annogate.gate.regression import Earlier, drop_gates, why_no_drop
from annogate.gate.thresholds import (
    Idle,
    agreement_gates,
    floor_gates,
    set_thresholds,
    why_idle,
)
from annogate.outcome import Agreement, Comparison, Gate, Outcome, Read, Unread
from annogate.settings import Settings
from annogate.wording import counted


class Evidence(Struct, kw_only=True):
    """What a command found in one corpus, or in one submission."""

    name: str
    settings: Settings
    key: str | None = None
    """The name of its table in the settings."""
    own_settings: Mapping[str, Any] = {}
    """What that table sets, as opposed to what all corpora share."""
    files: list[str] = []
    read: list[Read] = []
    unread: list[Unread] = []
    findings: list[Finding] = []
    comparison: Comparison | None = None
    """None if it was only linted."""
    earlier: Earlier | None = None
    agreement: Agreement | None = None
    """Given with the evidence of the first pair of annotators. It is judged in the pairs' place."""


class _Applied(Struct):
    """The thresholds of one corpus."""

    gates: list[Gate] = []
    idle: dict[str, Idle] = {}
    """By key: those that found no figure."""


def judge(
    evidence: Sequence[Evidence],
    more_findings: Iterable[Finding] = (),
    notes: Iterable[str] = (),
) -> Outcome:
    """Raises CannotJudge if a threshold applies to nothing."""
    outcome = _gathered(evidence)
    judged, findings = [], []
    for each in evidence:
        if outcome.agreement and not each.agreement:  # A pair of annotators has no thresholds.
            findings += each.findings
        else:
            judged.append(each)
    applied = [_apply_thresholds(each) for each in judged]
    _refuse_idle(judged, applied)
    outcome.notes += notes
    for each, own in zip(judged, applied, strict=True):
        result = apply_accept(each.findings, own.gates, each.comparison, each.settings.accept)
        findings += result.findings
        outcome.gates += result.gates
        if result.wanted:
            outcome.to_accept[each.key] = result.wanted
            outcome.notes.append(accept_note(result.wanted, each.key))
    outcome.findings = distinct([*findings, *more_findings])
    outcome.passed = not outcome.errors and all(gate.passed for gate in outcome.gates)
    outcome.reason = _reason(outcome)
    return outcome


def describe(evidence: Sequence[Evidence], title: str) -> Outcome:
    """The outcome of a command that judges nothing."""
    return structs.replace(_gathered(evidence), passed=True, is_judged=False, reason=title)


def _apply_thresholds(evidence: Evidence) -> _Applied:
    settings, comparison, earlier = evidence.settings, evidence.comparison, evidence.earlier
    thresholds, applied = set_thresholds(settings), _Applied()
    if evidence.agreement:
        for key, threshold in thresholds.items():
            found = agreement_gates(threshold, evidence.agreement, thresholds)
            if isinstance(found, Idle):
                applied.idle[key] = found
            else:
                applied.gates += found
        return applied
    if comparison is None:
        return applied
    if comparison.skipped:
        if not comparison.baseline:  # No later run will have one either.
            reason = f"{comparison.skipped}. Give the gold with --baseline PATH"
            applied.idle = dict.fromkeys(thresholds, Idle(reason, is_fatal=True))
        return applied
    for key, threshold in thresholds.items():
        idle = why_idle(threshold, comparison, settings)
        if not idle and threshold.measure == "drop" and earlier:
            idle = why_no_drop(threshold, earlier)
        if idle:
            applied.idle[key] = idle
        elif threshold.measure != "drop":
            applied.gates += floor_gates(threshold, comparison, thresholds, settings)
    if earlier:
        applied.gates += drop_gates(comparison, earlier, thresholds, settings)
    return applied


def misses_a_limit(comparison: Comparison, earlier: Earlier, settings: Settings) -> bool:
    """Whether any figure is past its threshold, if only by chance."""
    strict = structs.replace(settings, alpha=None)
    evidence = Evidence(name="", settings=strict, comparison=comparison, earlier=earlier)
    return not all(gate.is_met for gate in _apply_thresholds(evidence).gates)


def distinct(findings: Iterable[Finding]) -> list[Finding]:
    """In order, and once each: a conf is read by many batches, and a file may be on both sides."""
    kept: list[Finding] = []
    for each in sorted(findings, key=_order):
        if not kept or each.line != kept[-1].line or _order(each) != _order(kept[-1]):
            kept.append(each)
        # A gold file may be a corpus of its own too, and known there to have had the fault before.
        elif each.excused or (each.severity == "error" and not kept[-1].excused):
            kept[-1] = each
    return kept


def _order(each: Finding) -> tuple[str, int, int, str, str, tuple[int, ...]]:
    return each.path, each.line or 0, each.column or 0, each.rule, each.message, each.anchor or ()


def _gathered(evidence: Sequence[Evidence]) -> Outcome:
    return Outcome(
        passed=False,
        files=list(dict.fromkeys(path for each in evidence for path in each.files)),
        read=[way for each in evidence for way in each.read],
        unread=list(dict.fromkeys(file for each in evidence for file in each.unread)),
        comparisons=[each.comparison for each in evidence if each.comparison],
        agreement=next((each.agreement for each in evidence if each.agreement), None),
    )


def _refuse_idle(evidence: Sequence[Evidence], applied: Sequence[_Applied]) -> None:
    """A threshold that all corpora share need not suit each, but must suit one."""
    if not any(each.idle for each in applied):
        return
    used = {
        key
        for each, own in zip(evidence, applied, strict=True)
        for key in set_thresholds(each.settings)
        if key not in own.idle
    }
    for each, own in zip(evidence, applied, strict=True):
        in_own_table = set_thresholds(Settings(**each.own_settings))
        for key, idle in own.idle.items():
            if idle.is_fatal or key in in_own_table or key not in used:
                raise CannotJudge(_refusal(key, idle, each))


def _refusal(key: str, idle: Idle, evidence: Evidence) -> str:
    reason = idle.reason.rstrip(". ")
    message = f"{key} cannot be applied to {evidence.name}: {reason}"
    if not reason.endswith("?"):
        message += "."
    error = next((each for each in distinct(evidence.findings) if each.severity == "error"), None)
    return f"{message} See {error.location}: {error.message}." if error else message


def _reason(outcome: Outcome) -> str:
    gates, reasons = outcome.gates, []
    if missed := [gate for gate in gates if not gate.passed]:
        reason = missed[0].summary
        if len({gate.comparison for gate in gates}) > 1:
            reason = f"{missed[0].comparison}: {reason}"
        if len(missed) > 1:
            reason += f", and {counted(len(missed) - 1, 'more threshold')} missed"
        reasons.append(reason)
    elif gates:
        accepted = sum(gate.accepted for gate in gates)
        met = f"{counted(len(gates) - accepted, 'threshold')} met"
        reasons.append(f"{met}, {accepted} accepted" if accepted else met)
    if skipped := sum(each.skipped is not None for each in outcome.comparisons):
        reasons.append(f"{counted(skipped, 'comparison')} skipped")
    counts = ", ".join(outcome.finding_counts()) or "no findings"
    files = counted(len(outcome.files), "file")
    reasons.append(f"{counts} in {files}" if outcome.files else "no file to check")
    if outcome.unread:
        reasons.append(f"{counted(len(outcome.unread), 'file')} not read")
    return "; ".join(reasons)
