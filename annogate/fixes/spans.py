"""Where the spans of a document belong. A wrong fix is worse than none, so doubt moves nothing."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import TypeAlias
from unicodedata import normalize

from annogate.findings import Level, Log
from annogate.formats.editing import Move
from annogate.model import Document, Entity
from annogate.rules.spans import broken_quotes, check_spans
from annogate.text.carrying import Carrier, bare
from annogate.text.certainty import certain_distances
from annogate.text.relocation import (
    has_twin,
    holds,
    likely_distances,
    moved_by,
    pieces_of,
    quotes_agree,
    text_for,
)
from annogate.text.shifts import find_drift, find_shift

MISPLACING_RULES = frozenset({"offsets-shifted", "text-mismatch", "impossible-offsets"})
SPAN_RULES = MISPLACING_RULES | {"edge-whitespace", "span-cuts-word"}

Moves: TypeAlias = dict[int, Entity]
"""By index: where an entity belongs."""
Past: TypeAlias = Callable[[], Iterable[Document]]
"""The document as git has it with other texts, the newest first."""

_ENOUGH_FOR_A_RULE = 3
"""Fewer spans than this may fit a way of counting by chance."""


class SpanFix(Move, frozen=True):
    is_moved: bool = True
    """Otherwise it was only trimmed."""


def span_fixes(document: Document, past: Past, rules: Mapping[str, Level]) -> dict[int, SpanFix]:
    """By index: the entities to rewrite."""
    if document.text is None:
        return {}
    quotes = list(document.quotes or [None] * len(document.entities))
    present = bare(document.text, document.entities, quotes)
    fixes = _fixes(present, past, rules)
    # If the outcome invited more fixes, these would rest on a mix of old and new offsets.
    return {} if fixes and _fixes(fixed(present, fixes), past, rules) else fixes


def fixed(document: Document, fixes: Mapping[int, Move]) -> Document:
    entities = list(document.entities)
    quotes = list(document.quotes or [None] * len(entities))
    for index, fix in fixes.items():
        entities[index], quotes[index] = fix.entity, fix.quote or quotes[index]
    return bare(document.text or "", entities, quotes)


def _fixes(document: Document, past: Past, rules: Mapping[str, Level]) -> dict[int, SpanFix]:
    text, quotes = document.text or "", document.quotes or ()
    faults = _faults(document, rules)
    moves: Moves | None = {}
    if faults and not any(quotes):
        moves = _unquoted_moves(document, past, rules)
    elif not MISPLACING_RULES.isdisjoint(faults.values()):
        moves = _without_collisions(document, _quoted_moves(document, past))
    if moves is None:
        return {}

    fixes = {}
    for index, entity in moves.items():
        quote = quotes[index]
        is_stale = quote and not quotes_agree(quote, text_for(quote, text, entity.spans))
        fixes[index] = SpanFix(entity, entity.covered(text) if is_stale else None)
    moved = fixed(document, fixes)
    for index, entity in _trims(moved, _faults(moved, rules) if fixes else faults):
        fixes[index] = SpanFix(entity, _trimmed_quote(quotes[index], entity, text), index in moves)
    return fixes


def _trimmed_quote(quote: str | None, trimmed: Entity, text: str) -> str | None:
    """None if the quote stays as it is."""
    if not quote:
        return None
    covered = trimmed.covered(text)
    has_remark = quote.startswith(f"{covered}\t") and quote.strip() != covered
    return None if quote == covered or has_remark else covered


def _faults(document: Document, rules: Mapping[str, Level]) -> dict[int, str]:
    """By index: the rule that lint reports an entity under."""
    log = Log(rules)
    check_spans(document, log)
    return {each.line or 0: each.rule for each in log.findings}


def _trims(document: Document, faults: dict[int, str]) -> Iterator[tuple[int, Entity]]:
    text, quotes = document.text or "", document.quotes or ()
    # With no quote, white space at an edge may be the only sign of a shift, and must then stay.
    may_be_shifted = not set(faults.values()) <= {"edge-whitespace", "empty-span"}
    trims = {
        index: trimmed
        for index, name in faults.items()
        if name == "edge-whitespace" and (trimmed := _trimmed(document.entities[index], text))
    }
    unquoted = [entity for index, entity in trims.items() if not quotes[index]]
    may_be_shifted = may_be_shifted or bool(unquoted and _faults(bare(text, unquoted), {}))
    return ((n, entity) for n, entity in trims.items() if quotes[n] or not may_be_shifted)


def _trimmed(entity: Entity, text: str) -> Entity | None:
    # A span may be very long, so it is not copied to be stripped.
    spans = list(entity.spans)
    start, end = spans[0]
    while start < end and text[start].isspace():
        start += 1
    spans[0] = start, end
    start, end = spans[-1]
    while start < end and text[end - 1].isspace():
        end -= 1
    spans[-1] = start, end
    has_words = all(start < end for start, end in spans)
    return Entity.from_spans(spans, entity.label) if has_words else None


def _unquoted_moves(document: Document, past: Past, rules: Mapping[str, Level]) -> Moves | None:
    """With no quotes, an edit shows in an earlier text that the same offsets suited better.

    Nothing would report a span that was left behind, so either all move, or it gives None.
    """
    entities, faults = document.entities, len(_faults(document, rules))
    for old in past():
        text = old.text or ""
        if old.entities == entities and len(_faults(bare(text, entities), rules)) < faults:
            carrier = Carrier(text, document.text or "")
            carried = [carrier.carry(each) or carrier.respelt(each) for each in entities]
            moves = {n: new for n, new in enumerate(carried) if new and new != entities[n]}
            return moves if all(carried) else None
    drift = find_drift(document.text or "", entities)
    if drift is None:
        return {}
    # A count that leaves no sign in the text looks like an edit, after which other spans may fit.
    is_thin = drift.may_be_edit and len(drift.moves) < _ENOUGH_FOR_A_RULE
    return None if is_thin or rules.get("offsets-shifted") == "off" else drift.moves


def _quoted_moves(document: Document, past: Past) -> Moves:
    text, entities, quotes = document.text or "", document.entities, document.quotes or ()
    broken = broken_quotes(document, text)
    old_text, held = _annotated_text(document, broken, past)
    if held and old_text != text and normalize("NFC", old_text) == normalize("NFC", text):
        # Its accented words are no longer the same strings, but the count of their marks is known.
        return find_shift(document, broken).moves
    moves: Moves = {}
    if held:
        # Where the whole file is of the old text, a span that still fits does so by chance.
        quoted = [index for index, quote in enumerate(quotes) if quote]
        stale = _holding(document, quoted, old_text)
        carrier = Carrier(old_text, text)
        is_all_stale = stale.issuperset(set(quoted).difference(broken))
        for index in stale if is_all_stale else held:
            new = carrier.carry(entities[index]) or carrier.respelt(entities[index])
            if new and (new != entities[index] or index in held):
                moves[index] = new
    if len(held) == len(broken):
        return moves
    # What git could not place is not guessed at.
    entities = [moves.get(index, entity) for index, entity in enumerate(entities)]
    lost = held - moves.keys()
    known = [None if index in lost else quote for index, quote in enumerate(quotes)]
    return moves | _moves_by_quotes(bare(text, entities, known))


def _holding(document: Document, indices: Iterable[int], text: str) -> set[int]:
    entities, quotes = document.entities, document.quotes or ()
    return {index for index in indices if holds(entities[index], quotes[index] or "", text)}


def _annotated_text(
    document: Document, broken: Collection[int], past: Past
) -> tuple[str, set[int]]:
    """The earlier text in which the most of the broken quotes hold, and which those are."""
    best: tuple[str, set[int]] = "", set()
    if not broken:
        return best
    for old in past():
        held = _holding(document, broken, old.text or "")
        if len(held) > len(best[1]) and len(held) * 2 >= len(broken):
            best = old.text or "", held
            if len(held) == len(broken):
                break
    return best


def _moves_by_quotes(document: Document) -> Moves:
    text, entities, quotes = document.text or "", document.entities, document.quotes or ()
    shift = find_shift(document, broken_quotes(document, text))
    if not shift.is_edit and len(shift.moves) >= _ENOUGH_FOR_A_RULE:
        return shift.moves
    likely = likely_distances(text, zip(entities, quotes, strict=True))
    is_edit = shift.is_edit or shift.may_be_edit
    pieces = {each for e, q in zip(entities, quotes, strict=True) if q for each in pieces_of(e, q)}
    distances = certain_distances(text, likely, pieces) if is_edit else likely
    found = {
        index: new
        for index, (entity, quote) in enumerate(zip(entities, quotes, strict=True))
        if quote and (new := moved_by(distances, entity, quote, text)) and new != entity
    }
    if is_edit:
        return found
    # So few spans may fit a way of counting by chance, on other mentions of their words.
    is_disputed = any(
        found.get(index, new) != new or has_twin(text, new.covered(text), new.start)
        for index, new in shift.moves.items()
    )
    return {} if is_disputed else shift.moves


def _without_collisions(document: Document, moves: Moves) -> Moves:
    """Two spans that were apart cannot both be right on the same words."""
    places = {(old.spans, moves.get(n, old).spans) for n, old in enumerate(document.entities)}
    origins = Counter(new for _, new in places)
    return {index: new for index, new in moves.items() if origins[new.spans] == 1}
