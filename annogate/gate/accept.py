"""`accept`: letting one intended change through, by its digest."""

from collections.abc import Sequence

from msgspec import Struct, structs

from annogate.catalog import find_rule
from annogate.findings import Finding
from annogate.outcome import Comparison, Gate


class Acceptance(Struct, frozen=True):
    findings: list[Finding]
    gates: list[Gate]
    wanted: str | None = None
    """The digest that is not in `accept`, and would clear a failure if it were."""


def apply_accept(
    findings: list[Finding],
    gates: list[Gate],
    comparison: Comparison | None,
    accepted: Sequence[str],
) -> Acceptance:
    if comparison is None or comparison.digest is None:
        return Acceptance(findings, gates)
    digest, is_change = comparison.digest, comparison.mode.follows_edits

    def clears(gate: Gate) -> bool:
        # A model's floor is missed on every later run too, so no one change is excused from it.
        return not gate.is_met and (is_change or gate.is_drop)

    if digest not in accepted:
        would_clear = any(map(clears, gates)) or any(map(_is_acceptable, findings))
        return Acceptance(findings, gates, digest if would_clear else None)
    return Acceptance(
        [structs.replace(f, severity="warning") if _is_acceptable(f) else f for f in findings],
        [structs.replace(gate, accepted=True) if clears(gate) else gate for gate in gates],
    )


def accept_note(digest: str, corpus: str | None) -> str:
    table = f"the settings of the corpus {corpus}" if corpus else "the settings"
    return (
        f'If this change is intended, add accept = ["{digest}"] to {table}, or run '
        "`annogate accept`."
    )


def _is_acceptable(finding: Finding) -> bool:
    # The finding may come from a worker or the cache, and its rule not have been imported here.
    rule = find_rule(finding.rule) if finding.severity == "error" else None
    return rule is not None and rule.acceptable
