"""What is done to a document before it is matched."""

import re
from collections import defaultdict
from collections.abc import Callable

from msgspec import structs

from annogate.layers import predictions
from annogate.matching.carry import Moves, moved, relocated
from annogate.matching.lending import lend_text, with_tokens_of
from annogate.matching.pairs import ScoredPair, Terms
from annogate.model import ATTRIBUTES, BRACKETS, ENTITIES, Annotation, Document, Entity, Link, link
from annogate.rules.spans import broken_quotes
from annogate.settings import Settings
from annogate.text.shifts import find_shift

_PREFIXED_TAG = re.compile(r"([A-Z][-_])?(.*)", re.DOTALL)


def prepared(baseline: Document | None, candidate: Document | None, terms: Terms) -> ScoredPair:
    """The two documents as they are scored, in a pair that has no matchings yet."""
    settings, is_unchanged = terms.settings, baseline is candidate
    if settings.label_alias or settings.with_attributes:
        baseline = baseline and _relabelled(baseline, settings)
        candidate = baseline if is_unchanged else candidate and _relabelled(candidate, settings)
    pair = ScoredPair(baseline, candidate, {})
    if not terms.mode.follows_edits:
        _prepare_output(pair, terms)
    elif baseline and candidate and baseline.layer == ENTITIES and not is_unchanged:
        pair.as_written = candidate
        pair.baseline = _by_layer(baseline, _unshifted)
        pair.candidate = _by_layer(candidate, _unshifted)
    if pair.baseline and pair.candidate and pair.baseline.text != pair.candidate.text:
        pair.baseline, pair.candidate = _unpacked(pair.baseline), _unpacked(pair.candidate)
    old, new = pair.baseline, pair.candidate
    if old and new and not terms.same_format and old.segmented != new.segmented:
        pair.baseline, pair.candidate = _across_line_ends(old), _across_line_ends(new)
    return pair


def _prepare_output(pair: ScoredPair, terms: Terms) -> None:
    gold, candidate, settings = pair.baseline, pair.candidate, terms.settings
    is_named_once = settings.once_per_document and pair.document.layer == ENTITIES
    if gold and is_named_once:
        pair.baseline = gold = predictions.first_of_each_name(gold)
    if candidate is None:
        return
    if gold and candidate.text is None:
        lend_text(gold, candidate)
    if gold and candidate.lacks_tokens and not gold.lacks_tokens:
        candidate = with_tokens_of(gold, candidate, terms.log)
    if settings.min_score is not None and terms.mode.is_model:
        candidate = predictions.without_unsure(candidate, settings.min_score)
    if gold and candidate.is_record and terms.mode.is_model and terms.criteria.trims_spaces:
        candidate = predictions.without_leading_spaces(candidate, gold)
    if is_named_once:
        candidate = predictions.as_distinct_quotes(candidate)
    if candidate.unplaced is not None or candidate.is_unparsed:
        candidate = predictions.with_quotes_placed(candidate, gold, terms, pair.sums)
    pair.candidate = candidate


def _unpacked(document: Document) -> Document:
    """The document with an object for each entity, since carrying looks at each several times."""
    if isinstance(document.entities, list) or document.trees:  # Trees are carried one by one.
        return document
    return structs.replace(document, entities=list(document.entities))


def _relabelled(document: Document, settings: Settings) -> Document:
    # The readers of trees apply the aliases, since the distance needs them too.
    if settings.label_alias and document.layer != BRACKETS:
        document = _with_aliases(document, settings.aliased)
    return _with_attributes_in_labels(document) if settings.with_attributes else document


def _with_aliases(document: Document, aliased: Callable[[str], str]) -> Document:
    def renamed(annotation: Annotation) -> Annotation:
        return entity(annotation) if isinstance(annotation, Entity) else linked(annotation)

    def entity(each: Entity) -> Entity:
        return Entity(each.start, each.end, aliased(each.label), each.fragments)

    def linked(each: Link) -> Link:
        arguments = zip(each.roles, map(renamed, each.targets), strict=True)
        return link(each.layer, aliased(each.label), arguments, each.value)

    def tag(name: str) -> str:
        return _PREFIXED_TAG.sub(lambda found: (found[1] or "") + aliased(found[2]), name, count=1)

    tags, unplaced = document.tags, document.unplaced
    return structs.replace(
        document,
        entities=[*map(entity, document.entities)],
        added={name: [*map(entity, each)] for name, each in document.added.items()},
        links={name: [*map(linked, each)] for name, each in document.links.items()},
        symmetric=frozenset(map(aliased, document.symmetric)),
        tags=tags and structs.replace(tags, names=tuple(map(tag, tags.names))),
        unplaced=unplaced and [structs.replace(q, label=aliased(q.label)) for q in unplaced],
        _quote_of=None,
    )


def _across_line_ends(document: Document) -> Document:
    """Join the fragments that only a line end parts. Tags on tokens do not cut a span there."""
    text = document.text or ""

    def whole(entity: Entity) -> Entity:
        spans = [entity.spans[0]]
        for start, end in entity.spans[1:]:
            gap = text[spans[-1][1] : start]
            if gap.isspace() and "\n" in gap:
                spans[-1] = spans[-1][0], end
            else:
                spans.append((start, end))
        return Entity.from_spans(spans, entity.label)

    is_cut = not document.segmented and any(each.fragments for each in document.entities)
    return relocated(document, whole) if is_cut else document


def _by_layer(document: Document, change: Callable[[Document], Document]) -> Document:
    """Apply a change of `entities` to the main layer and to each added one."""
    if not document.added:
        return change(document)
    added = {name: change(document.only(name)).entities for name in document.added}
    return structs.replace(change(document), added=added, _quote_of=None)


def _with_attributes_in_labels(document: Document) -> Document:
    """The document with the values of each entity's attributes joined to its label."""
    values: defaultdict[Annotation, list[str]] = defaultdict(list)
    for each in sorted(document.links.get(ATTRIBUTES, ()), key=lambda a: (a.label, a.value)):
        values[each.targets[0]].append(each.value or each.label)
    if not values:
        return document
    moves: Moves = {
        entity: structs.replace(entity, label="_".join([entity.label, *values.get(entity, ())]))
        for entity in document.entities
    }
    return moved(document, moves, lambda entity: entity)


def _unshifted(document: Document) -> Document:
    """The document with each shifted span where its quote is. A shift is a finding of its own,
    and neither it nor the change that mends it alters what is annotated."""
    broken = document.quotes and document.text and broken_quotes(document, document.text)
    if not broken:
        return document
    entities, shift = document.entities, find_shift(document, broken)
    moves: Moves = {entity: entity for entity in entities}
    moves |= {entities[index]: entity for index, entity in shift.moves.items()}
    for index, start in shift.lone.items():
        moves[entities[index]] = entities[index].shifted(start - entities[index].start)
    return moved(document, moves, lambda entity: entity)
