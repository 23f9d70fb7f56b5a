"""Moving a document's annotations into another text's offsets."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar, cast

from msgspec import structs

from annogate.mode import Mode
from annogate.model import Annotation, Document, Entity, Link, Span, link
from annogate.text.align import Alignment
from annogate.text.sentences import squeezed

_RIVALS = 32
"""Of the old entities that an edited one could stand for, only so many are looked at."""

_Kind = TypeVar("_Kind", Entity, Link)
_Value = TypeVar("_Value")

Moves = dict[Annotation, Annotation]
"""From an annotation as it was read to the one that is scored. One that is absent is not scored."""


def carried(
    baseline: Document, candidate: Document, alignment: Alignment, mode: Mode
) -> tuple[Document, Moves]:
    """The candidate with its annotations where they lie in the baseline's text."""

    def carry(entity: Entity) -> Entity | None:
        if spans := _carried(entity.spans, alignment):
            return Entity.from_spans(spans, entity.label)
        is_new = not mode.scores_additions and alignment.is_added(entity.start)
        return None if is_new else nowhere(entity, candidate)

    # Where the baseline has an equal entity, that object is used, which halves the memory.
    old_entities = dict(zip(baseline.entities, baseline.entities, strict=True))
    moves: Moves = {}
    unsettled = set()
    start = end = by = 0
    for entity in candidate.entities:
        if not start <= entity.start < end:
            start, end, by = alignment.unedited_around(entity.start)
        if start <= entity.start < entity.end <= end:
            found = entity.shifted(by) if by else entity
        elif elsewhere := carry(entity):
            found = elsewhere
        else:
            continue
        if (old := old_entities.get(found)) is None:
            unsettled.add(entity)
        moves[entity] = old or found
    if unsettled:
        unclaimed = sorted(old_entities.keys() - moves.values())
        _settle(moves, sorted(unsettled), unclaimed, alignment, (baseline, candidate), mode)
    return structs.replace(moved(candidate, moves, carry), text=baseline.text), moves


def nowhere(entity: Entity, document: Document) -> Entity:
    """The entity at negative offsets, where it stays distinct but overlaps nothing in the text."""
    return entity.shifted(-max(entity.end, len(document.text or "")) - 1)


def moved(
    document: Document, moves: Moves, move_unlisted: Callable[[Entity], Entity | None]
) -> Document:
    """The document with its entities replaced, and its links following. `moves` gains the links."""

    def follow(annotation: Annotation) -> Annotation | None:
        if annotation in moves:
            return moves[annotation]
        if isinstance(annotation, Entity):
            # A link may end at a bare token, or at a concept, which has no place in the text.
            placed = annotation.start < annotation.end
            if found := (move_unlisted(annotation) if placed else annotation):
                moves[annotation] = found
        else:
            targets = [target for target in map(follow, annotation.targets) if target]
            if len(targets) == len(annotation.targets):
                arguments = zip(annotation.roles, targets, strict=True)
                moves[annotation] = link(
                    annotation.layer, annotation.label, arguments, annotation.value
                )
        return moves.get(annotation)

    def of_kept(values: Sequence[_Value] | None) -> Sequence[_Value] | None:
        pairs = zip(document.entities, values or (), strict=False)
        return values and [value for entity, value in pairs if entity in moves]

    return structs.replace(
        document,
        entities=_kept(document.entities, moves.get),
        quotes=of_kept(document.quotes),
        confidences=of_kept(document.confidences),
        links={layer: _kept(links, follow) for layer, links in document.links.items()},
        _quote_of=None,
    )


def relocated(
    document: Document, move: Callable[[Entity], Entity], *, every_layer: bool = False
) -> Document:
    """The document with another entity for each of its own, and its links following."""
    document = moved(document, {entity: move(entity) for entity in document.entities}, move)
    if every_layer:
        document.added = {name: [*map(move, each)] for name, each in document.added.items()}
        if chains := document.chains:
            document.chains = structs.replace(chains, mentions=[*map(move, chains.mentions)])
    return document


def originals(moves: Mapping[Annotation, Annotation]) -> dict[Annotation, Annotation]:
    return dict(zip(moves.values(), moves, strict=True))


def _kept(
    annotations: Iterable[_Kind], move: Callable[[Annotation], Annotation | None]
) -> list[_Kind]:
    return cast(list[_Kind], list(filter(None, map(move, annotations))))


def _carried(spans: Sequence[Span], alignment: Alignment) -> tuple[Span, ...]:
    return tuple([found for span in spans if (found := alignment.carry(*span))])


def _settle(
    moves: Moves,
    unsettled: list[Entity],
    unclaimed: list[Entity],
    alignment: Alignment,
    documents: tuple[Document, Document],
    mode: Mode,
) -> None:
    """Give an entity the span of an old one from which it differs only where the text was edited.

    Carrying an old entity to the new text and back gives the part of it that survived the edit,
    and a new entity on just that part stands for it. In a change, so does one with the same
    words, if those are gone from their old place.
    """
    old_text, text = (each.text or "" for each in documents)
    backwards = alignment.reversed()
    by_remains: defaultdict[object, list[Entity]] = defaultdict(list)
    for old in unclaimed:
        now, words = _carried(old.spans, backwards), old.covered(old_text)
        remains = _carried(now, alignment)
        # System output that lost a word of a gold entity has not found that entity.
        kept = sum(len(squeezed(old_text[start:end])) for start, end in remains)
        if remains and (mode.follows_edits or kept >= len(squeezed(words))):
            by_remains[remains].append(old)
        if mode.follows_edits and not any(words in text[start:end] for start, end in now):
            by_remains[words].append(old)
    claimed = set()
    for entity in unsettled:
        key = _carried(entity.spans, alignment) or entity.covered(text)
        if olds := [each for each in by_remains.get(key, [])[:_RIVALS] if each not in claimed]:
            old = next((each for each in olds if each.label == entity.label), olds[0])
            if old.label == entity.label:
                claimed.add(old)
                by_remains[key].remove(old)
            moves[entity] = structs.replace(old, label=entity.label)
