"""Checks of relations, events and attributes against the constraints that a corpus declares."""

from collections.abc import Collection, Iterator, Sequence

from msgspec import structs

from annogate.findings import Fault, Log, rule
from annogate.inventory import Inventory, Role
from annogate.model import (
    ATTRIBUTES,
    ENTITIES,
    EVENTS,
    RELATIONS,
    SUBJECT,
    Document,
    Entity,
    Link,
    label_of,
)
from annogate.rules.reporting import described, report
from annogate.wording import listed, quoted, suggestion

_Problem = tuple[str, str]
"""What is wrong, and the next step."""


@rule("error", in_output="warning")
def bad_argument(problem: str, hint: str) -> Fault:
    """An argument has a role, a type or a count that the corpus's conf does not allow.

    In system output it is a warning: models do this, and the score pays for it.

    Bad:
        Born_in	Arg1:Person, Arg2:Place

        R1	Born_in Arg1:T2 Arg2:T1

    Good:
        R1	Born_in Arg1:T1 Arg2:T2
    """
    return Fault(problem, hint, "")


@rule("error")
def unknown_value(link: Link, values: Collection[str]) -> Fault:
    """An attribute has a value that the corpus's conf does not declare for it.

    Bad:
        Mood	Arg:Person, Value:Glad|Sad

        A1	Mood T1 Happy

    Good:
        A1	Mood T1 Glad
    """
    if not values:
        return Fault(f"{link.label} is a flag, and takes no value", "Remove it.", "", link.value)
    problem = f"cannot be {quoted(link.value)}" if link.value else "needs a value"
    return Fault(f"{link.label} {problem}", suggestion(link.value, values), "", link.value)


def check_links(document: Document, inventory: Inventory, log: Log) -> None:
    # A corpus has few shapes of link, and each is judged once.
    verdicts: dict[tuple[object, ...], Fault | None]
    verdicts = inventory.verdicts.setdefault(document.symmetric, {})
    shape: tuple[object, ...]
    for layer, links in document.links.items():
        for index, link in enumerate(links):
            targets = link.targets
            shape = layer, link.label, link.value, link.roles, targets[0].label, targets[-1].label
            if len(targets) > 2:
                shape += tuple(map(label_of, targets))
            try:
                fault = verdicts[shape]
            except KeyError:
                fault = verdicts[shape] = _fault(link, document, inventory)
            if fault:
                fault = structs.replace(fault, subject=described(link, document))
                report(log, document, layer, index, fault)


def _fault(link: Link, document: Document, inventory: Inventory) -> Fault | None:
    if link.layer == ATTRIBUTES:
        return _attribute_fault(link, inventory)
    signatures = inventory.signatures.get((link.layer, link.label))
    if not signatures:
        return None
    readings = [link.targets]
    if link.layer == RELATIONS and link.label in document.symmetric:
        readings.append(link.targets[::-1])
    # Of the lists of roles that the type may take, the one that comes closest is the one meant.
    problems = min(
        (
            list(_problems(link, [*map(label_of, targets)], signature, inventory))
            for signature in signatures
            for targets in readings
        ),
        key=len,
    )
    if not problems:
        return None
    message = "; ".join(problem for problem, _ in problems)
    return bad_argument(message, problems[0][1])


def _problems(
    link: Link, types: Sequence[str], signature: dict[str, Role], inventory: Inventory
) -> Iterator[_Problem]:
    mend = f"Correct the annotation, or change {link.label} in {inventory.origin}."
    roles = link.roles
    if link.layer == RELATIONS and roles[0] == roles[1]:  # It was written with no direction.
        roles = tuple(signature)
    for role, found in zip(roles, types, strict=True):
        if role == SUBJECT and link.layer == EVENTS:
            is_trigger = isinstance(link.targets[0], Entity) and found == link.label
            if not is_trigger and _is_declared(found, inventory):
                yield f"the trigger of {link.label} is of type {found}", "Give both one type."
        elif role not in signature:
            yield f"{link.label} takes no {quoted(role)}", suggestion(role, signature) or mend
        elif found not in signature[role].types and _is_declared(found, inventory):
            allowed = listed(sorted(signature[role].types), 6)
            yield f"{role} of {link.label} is {found}, and may be {allowed}", mend
    misspelt = not {SUBJECT, *signature}.issuperset(roles)
    for role, constraint in signature.items():
        count = roles.count(role)
        if count < constraint.least and not misspelt:
            yield f"{link.label} has {count} {role}, and needs {constraint.least}", mend
        elif constraint.most is not None and count > constraint.most:
            yield f"{link.label} has {count} {role}, and takes {constraint.most}", mend


def _attribute_fault(link: Link, inventory: Inventory) -> Fault | None:
    declared, target = inventory.values.get(link.label), link.targets[0].label
    if not declared or not _is_declared(target, inventory):
        return None
    choices = [values for targets, values in declared if target in targets]
    if not choices:
        allowed = listed(sorted({each for targets, _ in declared for each in targets}), 6)
        problem = f"{link.label} is on {target}, and may be on {allowed}"
        hint = f"Correct the annotation, or change {link.label} in {inventory.origin}."
        return bad_argument(problem, hint)
    is_flag = link.value.lower() in ("", "true")
    if any(link.value in values if values else is_flag for values in choices):
        return None
    return unknown_value(link, frozenset().union(*choices))


def _is_declared(label: str, inventory: Inventory) -> bool:
    """An argument of an unknown type has its own finding, and breaks no constraint besides."""
    return label in inventory.types[ENTITIES] or label in inventory.types[RELATIONS]
