"""Checks that labels are declared, by the corpus or in the settings."""

from collections.abc import Collection
from functools import lru_cache

from annogate.findings import Fault, Log, rule
from annogate.model import ENTITIES, LABELS, RELATIONS, Document, Link, kind_of, labels_of
from annogate.rules.reporting import described, report
from annogate.rules.spelling import is_slip
from annogate.settings import Settings
from annogate.wording import nearest, quoted


@rule("error")
def unknown_type(label: str, layer: str, origin: str, near: str | None, subject: str) -> Fault:
    """A type is not declared in the corpus's conf, or in the `types` or `relation-types` setting.

    `types` lists the labels of the main layer. Another tag column or span field may have labels of
    its own, so there only a misspelling of a declared type is an error.

    Bad:
        [entities]
        Person

        T1	Persno 0 3	Ana

    Good:
        T1	Person 0 3	Ana
    """
    hint = f"Did you mean {quoted(near)}?" if near else "Correct it, or declare it there."
    return Fault(f"{quoted(label)} is not among the {layer} of {origin}", hint, subject, label)


@rule("error")
def grouping_type(label: str, origin: str, subject: str) -> Fault:
    """An annotation has a type that the corpus's conf marks with `!`, which only groups others.

    Bad:
        [entities]
        !Being
                Person

        T1	Being 0 3	Ana

    Good:
        T1	Person 0 3	Ana
    """
    message = f"{quoted(label)} only groups other types in {origin}"
    return Fault(message, "Use one of the types below it, or remove its `!`.", subject, label)


def check_types(document: Document, settings: Settings, log: Log) -> None:
    inventory = document.inventory
    for layer, annotations in document.layers():
        declared: Collection[str] | None = None
        if layer == RELATIONS and settings.relation_types:
            declared, origin = settings.relation_types, "the relation-types setting"
        elif layer == document.layer and layer in (ENTITIES, LABELS) and settings.types:
            declared, origin = settings.types, "the types setting"
        elif inventory:
            declared, origin = inventory.types.get(layer), inventory.origin
        if declared is None:
            continue
        unknown = set(labels_of(annotations)).difference(declared)
        if not unknown:
            continue
        for index, each in enumerate(annotations):
            if each.label not in unknown or settings.lists(each.label, declared):
                continue
            # An event's trigger has its type, and has been reported already.
            if isinstance(each, Link) and _repeats_trigger(each, document):
                continue
            subject = described(each, document)
            if inventory and each.label in inventory.grouping:
                fault = grouping_type(each.label, origin, subject)
            else:
                near = _nearest(each.label, frozenset(declared))
                fault = unknown_type(each.label, layer, origin, near, subject)
            report(log, document, layer, index, fault)


def check_added_types(layer: Document, settings: Settings, log: Log) -> None:
    """An added layer is held to the declared types only if it has no label unlike them all."""
    declared, origin = frozenset(settings.types), "the types setting"
    if not declared and layer.inventory:
        declared = frozenset(layer.inventory.types.get(kind_of(layer.layer), ()))
        origin = layer.inventory.origin
    unknown = set(labels_of(layer.entities)) - declared
    meant = {label: _misspelt_type(label, declared) for label in unknown}
    if not meant or not all(meant.values()):
        return
    for index, each in enumerate(layer.entities):
        if each.label in meant:
            subject = described(each, layer)
            fault = unknown_type(
                each.label, kind_of(layer.layer), origin, meant[each.label], subject
            )
            report(log, layer, layer.layer, index, fault)


@lru_cache(maxsize=1024)
def _misspelt_type(label: str, declared: frozenset[str]) -> str | None:
    return next((each for each in sorted(declared) if is_slip(label, each)), None)


def _repeats_trigger(link: Link, document: Document) -> bool:
    declared = document.inventory.types.get(document.layer, ()) if document.inventory else ()
    return link.label == link.targets[0].label and link.label not in declared


_nearest = lru_cache(maxsize=256)(nearest)
