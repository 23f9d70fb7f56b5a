"""Checks of where entities lie: offsets, quotes, edges and duplicates."""

import re
import string
import unicodedata
from collections.abc import Collection, Sequence
from itertools import pairwise

from annogate.findings import Fault, Log, rule
from annogate.model import (
    RELATIONS,
    UNSPACED,
    Annotation,
    Document,
    Entity,
    Link,
    undirected,
)
from annogate.rules.reporting import described, report
from annogate.rules.shifts import offsets_shifted, quote_subject
from annogate.text.relocation import quotes_agree, text_for
from annogate.text.shifts import find_drift, find_shift
from annogate.wording import quoted

# A span with one of these on each side cuts no word, which settles nearly all at a glance.
_WORD_BREAKS = frozenset(string.whitespace + string.punctuation)
_LONG = 2_000
_WORD_END = re.compile(r"[\s.,;:()]")


@rule("error")
def impossible_offsets(entity: Entity, problem: str, hint: str, subject: str) -> Fault:
    """A span is reversed, negative or past the end of the text, or its fragments overlap.

    Bad:
        T1	PER 3 0	Ana

    Good:
        T1	PER 0 3	Ana
    """
    return Fault(f"{entity.label} at {_written(entity)} {problem}", hint, subject, _written(entity))


@rule("error")
def empty_span(entity: Entity) -> Fault:
    """A span covers no character. Turn this off for a corpus that marks gaps on purpose.

    Bad:
        {"start": 3, "end": 3, "label": "PER"}

    Good:
        {"start": 0, "end": 3, "label": "PER"}
    """
    message = f"{entity.label} at {_written(entity)} covers no text"
    return Fault(message, "Give the end as one past the last character.", entity.label)


@rule("error")
def text_mismatch(entity: Entity, quote: str, found: str, elsewhere: int | None) -> Fault:
    """The text that an annotation quotes is not what the document has at its offsets.

    Bad:
        Ana met Bo
        T1	PER 0 3	Bo

    Good:
        Ana met Bo
        T1	PER 8 10	Bo
    """
    hint = "Correct the offsets or the quoted text."
    if elsewhere is not None:
        hint = (
            f"The quoted text is at {elsewhere} {elsewhere + len(quote)}. If a text edit moved it, "
            "correct the offsets or try `annogate lint --fix`."
        )
    message = f"it quotes {quoted(quote)}, but the text at {_written(entity)} is {quoted(found)}"
    return Fault(message, hint, quote_subject(entity, quote), quote)


@rule("warning")
def edge_whitespace(entity: Entity, text: str) -> Fault:
    """A span starts or ends with white space, so an exact match with it is a matter of luck.

    Bad:
        {"text": "Ana ran", "spans": [{"start": 0, "end": 4, "label": "PER"}]}

    Good:
        {"text": "Ana ran", "spans": [{"start": 0, "end": 3, "label": "PER"}]}
    """
    message = f"{entity.label} {quoted(text)} starts or ends with white space"
    hint = "Trim the span, or try `annogate lint --fix`."
    return Fault(message, hint, f"{entity.label} {text}", _written(entity))


@rule("warning")
def span_cuts_word(entity: Entity, text: str, word: str) -> Fault:
    """A span starts or ends between two letters or two digits.

    Scripts that do not end each word with a space, such as Chinese, Japanese, Korean and Thai,
    are exempt. Turn this off for a corpus that marks parts of words on purpose.

    Bad:
        Anastasia ran
        T1	PER 0 3	Ana

    Good:
        Anastasia ran
        T1	PER 0 9	Anastasia
    """
    message = f"{entity.label} {quoted(text)} cuts the word {quoted(word)}"
    hint = 'Extend the span to the whole word, or set rules.span-cuts-word = "off".'
    return Fault(message, hint, f"{entity.label} {text}", text)


@rule("warning")
def duplicate_annotation(description: str, first: str) -> Fault:
    """Two annotations say the same. In a score, the second is a false positive or a miss.

    Bad:
        T1	PER 0 3	Ana
        T2	PER 0 3	Ana

    Good:
        T1	PER 0 3	Ana
    """
    hint = "Delete one of the two, or try `annogate lint --unsafe-fixes`."
    return Fault(f"{description} repeats {first}", hint, description)


def check_spans(document: Document, log: Log) -> Collection[int]:
    """Check offsets, quotes and edges. Gives the indices of the entities that are misplaced."""
    text, entities = document.text, document.entities
    if text is None:
        return ()
    misplaced = _check_quotes(document, text, log) if document.quotes else ()
    size, padded = len(text), f" {text} "
    doubtful = [
        index
        for index, each in enumerate(entities)
        if not 0 <= each.start < each.end <= size
        or each.fragments
        or padded[each.start] not in _WORD_BREAKS
        or padded[each.end + 1] not in _WORD_BREAKS
        or text[each.start].isspace()
        or text[each.end - 1].isspace()
    ]
    if not doubtful:
        return misplaced
    misplaced = {*misplaced, *_check_drift(document, text, doubtful, log)}
    for index in doubtful:
        if index in misplaced:
            continue
        if fault := _offset_fault(document, index, text):
            misplaced.add(index)
        else:
            fault = _edge_fault(entities[index], text, is_inline=document.is_inline)
        if fault:
            report(log, document, document.layer, index, fault)
    return misplaced


def broken_quotes(document: Document, text: str) -> list[int]:
    """The indices of the entities whose quote is not their text."""
    entities = document.entities
    found = [
        text[each.start : each.end] if each.end - each.start < _LONG and not each.fragments else ""
        for each in entities
    ]
    if found == document.quotes:
        return []
    pairs = enumerate(zip(document.quotes or (), found, strict=False))
    return [
        index
        for index, (quote, own) in pairs
        if quote and quote != own and not _has_quote(entities[index], quote, text)
    ]


def _has_quote(entity: Entity, quote: str, text: str) -> bool:
    if quotes_agree(quote, text_for(quote, text, entity.spans)):
        return True
    # Older tools quote fragments with no space between them.
    return quote == "".join(text_for(quote, text, [span]) for span in entity.fragments)


def _check_quotes(document: Document, text: str, log: Log) -> Collection[int]:
    broken = broken_quotes(document, text)
    if not broken:
        return ()
    shift = find_shift(document, broken)
    if shift.moves:
        report(log, document, document.layer, min(shift.moves), offsets_shifted(document, shift))
    for index in broken:
        if index not in shift.moves:
            entity, quote = document.entities[index], (document.quotes or ())[index] or ""
            fault = None if entity.start == entity.end else _offset_fault(document, index, text)
            fault = fault or text_mismatch(
                entity, quote, text_for(quote, text, entity.spans), shift.lone.get(index)
            )
            report(log, document, document.layer, index, fault)
    return {*broken, *shift.moves}


def _check_drift(document: Document, text: str, doubtful: list[int], log: Log) -> Collection[int]:
    """With no quotes, only the edges of words can show that all the spans are off."""
    has_unit = document.choices.get("offset-unit", "code-points") != "code-points"
    if document.is_inline or has_unit or any(document.quotes or ()):
        return ()
    drift = find_drift(text, document.entities, doubtful)
    if drift is None or not drift.moves:
        return ()
    report(log, document, document.layer, min(drift.moves), offsets_shifted(document, drift))
    return drift.moves.keys()


def _offset_fault(document: Document, index: int, text: str) -> Fault | None:
    entity = document.entities[index]
    hint = "Offsets count characters from 0, and the end is one past the last character."
    if any(start > end for start, end in entity.spans):
        problem = "ends before it starts"
    elif entity.start < 0:
        problem = "starts before the text"
    elif entity.end > len(text):
        problem = f"ends past the text, which has {len(text):,} characters"
        hint = "Check whether a text edit shortened it, or the offsets count bytes or UTF-16 units."
    elif any(first[1] > second[0] for first, second in pairwise(entity.fragments)):
        problem, hint = "has fragments that overlap", "Join them into one."
    else:
        return empty_span(entity) if entity.start == entity.end else None
    quote = document.quotes[index] if document.quotes else ""
    return impossible_offsets(entity, problem, hint, quote_subject(entity, quote or ""))


def _edge_fault(entity: Entity, text: str, *, is_inline: bool) -> Fault | None:
    if text[entity.start].isspace() or text[entity.end - 1].isspace():
        covered = _abridged(entity, text)
        # Markup on lines of its own, or padded on both sides, is only laid out so.
        is_block = covered.lstrip(" \t")[:1] == covered.rstrip(" \t")[-1:] == "\n"
        is_block = is_block or (is_inline and (covered[0] + covered[-1]).isspace())
        return None if is_block and covered.strip() else edge_whitespace(entity, covered)
    for span in entity.spans:
        for edge in span:
            if 0 < edge < len(text) and _within_word(text[edge - 1], text[edge]):
                before = _WORD_END.split(text[max(0, edge - 30) : edge])[-1]
                after = _WORD_END.split(text[edge : edge + 30], maxsplit=1)[0]
                return span_cuts_word(entity, _abridged(entity, text), before + after)
    return None


def _abridged(entity: Entity, text: str) -> str:
    """Its text, less the middle if it is very long, since each finding keeps a copy."""
    is_long = entity.end - entity.start > _LONG
    return text_for("", text, entity.spans) if is_long else entity.covered(text)


def _within_word(before: str, after: str) -> bool:
    pair = before + after
    kinds = unicodedata.category(before)[0] + unicodedata.category(after)[0]
    if kinds not in ("LL", "LM", "ML", "MM", "NN"):
        return False
    return pair.isascii() or not re.search(f"[{UNSPACED}]", pair)


def check_duplicates(document: Document, log: Log) -> None:
    repeated: set[Annotation] = set()
    _report_repeats(document, document.layer, document.entities, repeated, log)
    # No element can repeat an attribute, and two elements may agree in one and not in another.
    if document.is_inline:
        return
    for layer, links in document.links.items():
        alike = undirected(links, document.symmetric) if layer == RELATIONS else links
        _report_repeats(document, layer, alike, repeated, log)


def _report_repeats(
    document: Document,
    layer: str,
    annotations: Sequence[Annotation],
    repeated: set[Annotation],
    log: Log,
) -> None:
    if len(set(annotations)) == len(annotations):
        return
    first: dict[Annotation, int] = {}
    for index, annotation in enumerate(annotations):
        if (earlier := first.setdefault(annotation, index)) == index:
            continue
        repeated.add(annotation)
        # Each of two equal entities has its own links, which then look equal too.
        if isinstance(annotation, Link) and not repeated.isdisjoint(annotation.targets):
            continue
        place = document.locate(layer, earlier)
        name = place.id if place.id.strip("*") else f"line {place.line}"
        fault = duplicate_annotation(described(annotation, document), name)
        report(log, document, layer, index, fault)


def _written(entity: Entity) -> str:
    return ";".join(f"{start} {end}" for start, end in entity.spans)
