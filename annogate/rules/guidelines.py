"""Holding annotations to a project's own rules."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from annogate.findings import Fault, Log, rule
from annogate.model import (
    ATTRIBUTES,
    ENTITIES,
    EVENTS,
    LABELS,
    Annotation,
    Document,
    Link,
    head,
    kind_of,
)
from annogate.rules.reporting import described, labelled_text, report
from annogate.settings.guidelines import Guideline, searcher
from annogate.wording import quoted


@rule("error", in_output="warning")
def guideline(name: str, annotation: str, problem: str, message: str | None) -> Fault:
    """An annotation breaks one of the project's own rules, in the `guideline` setting.

    Each is an error unless its `level` says otherwise. In system output it is at most a warning,
    since the score pays for it.

    Bad:
        [guideline.no-article]
        forbid = "(?i)^the "

        T1	ORG 0 8	The Mill

    Good:
        T1	ORG 4 8	Mill
    """
    hint = message or f"Correct the annotation, or change guideline.{name}."
    return Fault(f"{annotation} {problem} ({name})", hint, f"{name} {annotation}")


def check_guidelines(document: Document, guidelines: Mapping[str, Guideline], log: Log) -> None:
    if kind_of(document.layer) not in (ENTITIES, LABELS):
        return
    attributes, text_of = _attribute_names(document), labelled_text(document)
    for name, own in guidelines.items():
        if own.level == "off":
            continue
        for index, entity in enumerate(document.entities):
            if own.labels and entity.label not in own.labels:
                continue
            text = None if document.text is None else text_of(entity)
            if problem := _problem(own, text, attributes.get(entity, ())):
                fault = guideline(name, described(entity, document), problem, own.message)
                already = len(log.findings)
                report(log, document, document.layer, index, fault)
                if own.level == "warning" and len(log.findings) > already:
                    log.findings[-1].severity = "warning"


def _problem(own: Guideline, text: str | None, attributes: Collection[str]) -> str | None:
    if text is not None and own.forbid and searcher(own.forbid)(text):
        return f"matches {quoted(own.forbid)}"
    if text is not None and own.require and not searcher(own.require)(text):
        return f"does not match {quoted(own.require)}"
    missing = [name for name in own.needs_attribute if name not in attributes]
    return f"lacks the attribute {quoted(missing[0])}" if missing else None


def _attribute_names(document: Document) -> Mapping[Annotation, set[str]]:
    """By entity. An event's attributes count for its trigger, which has the event's type."""
    names: defaultdict[Annotation, set[str]] = defaultdict(set)
    for each in document.links.get(ATTRIBUTES, ()):
        target = each.targets[0]
        is_event = isinstance(target, Link) and target.layer == EVENTS
        names[head(target) if is_event else target].add(each.label)
    return names
