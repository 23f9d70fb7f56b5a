"""Entities that nest, cross or coincide where they may not."""

from collections.abc import Collection, Iterator, Sequence
from operator import attrgetter

from annogate.findings import Fault, Log, rule
from annogate.model import ENTITIES, Document, Entity
from annogate.rules.reporting import described, report
from annogate.settings import Settings

# Among thousands of spans that all overlap, each is compared with the last few that it meets.
_OPEN_SPANS = 32
_START = attrgetter("start")
_VERBS = {"contain": "lies within", "equal": "has the span of", "cross": "crosses"}


@rule("warning")
def disallowed_overlap(one: str, kind: str, other: str, origin: str | None) -> Fault:
    """Two entities nest, cross or coincide, and no `<OVERLAP>` line of the conf allows it.

    In a `contain` line, Arg1 is the inner span. Event triggers may overlap anything. With no conf,
    entities may overlap, unless you give this rule a level or their tool shows only flat spans.

    Bad:
        T1	ORG 0 9	Oslo Bank
        T2	LOC 0 4	Oslo

    Good:
        [relations]
        <OVERLAP>	Arg1:LOC, Arg2:ORG, <OVL-TYPE>:contain
    """
    hint = "Change or delete one of the two spans."
    if origin:
        hint = f"Change a span, or allow it in {origin} with <OVL-TYPE>:{kind}."
    return Fault(f"{one} {_VERBS[kind]} {other}", hint, f"{one} {other}")


def check_overlaps(
    document: Document, misplaced: Collection[int], settings: Settings, log: Log
) -> None:
    entities, inventory = document.entities, document.inventory
    allowed = inventory.overlaps if inventory else None
    must_be_flat = document.is_flat or "disallowed-overlap" in settings.rules
    if allowed is None and (inventory or not must_be_flat):
        return
    if _are_flat(entities):
        return
    checked = [index for index in range(len(entities)) if index not in misplaced]
    if inventory:
        labels = inventory.types[ENTITIES] - inventory.free_to_overlap
        checked = [index for index in checked if entities[index].label in labels]
    for index, kind, outer in _overlaps(entities, checked, allowed or ()):
        inner = described(entities[index], document)
        origin = inventory.origin if inventory else None
        fault = disallowed_overlap(inner, kind, described(outer, document), origin)
        report(log, document, document.layer, index, fault)


def _are_flat(entities: Sequence[Entity]) -> bool:
    reach = 0
    for entity in sorted(entities, key=_START):
        if entity.start < reach:
            return False
        reach = entity.end
    return True


def _overlaps(
    entities: Sequence[Entity], indices: list[int], allowed: Collection[tuple[str, str, str]]
) -> Iterator[tuple[int, str, Entity]]:
    """Each entity that overlaps an earlier one as it may not, with how, and that one."""
    still_open: list[Entity] = []
    for index in sorted(indices, key=lambda index: (entities[index].start, -entities[index].end)):
        entity = entities[index]
        still_open = [each for each in still_open[-_OPEN_SPANS:] if each.end > entity.start]
        for outer in still_open:
            kind = _overlap_kind(entity, outer)
            if kind and (entity.label, outer.label, kind) not in allowed:
                yield index, kind, outer
                break
        still_open.append(entity)


def _overlap_kind(inner: Entity, outer: Entity) -> str | None:
    if inner.spans == outer.spans:
        return None if inner == outer else "equal"  # A duplicate has a rule of its own.
    if all(any(c <= a and b <= d for c, d in outer.spans) for a, b in inner.spans):
        return "contain"
    return "cross" if inner.overlaps(outer) else None
