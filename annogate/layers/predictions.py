"""Bringing a model's output to entities in a text, with the figures of its quotes."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Final

from msgspec import structs

from annogate.errors import CannotJudge
from annogate.layers import Amount, Figure, Totals, ratio
from annogate.matching import faults
from annogate.matching.carry import carried, moved, relocated
from annogate.matching.pairs import Terms
from annogate.matching.quotes import QuotedText, place_quotes
from annogate.model import Document, Entity, Place, Unplaced
from annogate.text.align import align

_QUOTES, _UNGROUNDED, _ANSWERS, _UNPARSED = "quotes", "ungrounded quotes", "answers", "unparsed"


def without_unsure(document: Document, least: Fraction) -> Document:
    """Apply `min-score`."""
    quotes = document.unplaced or ()
    confidences = [*(document.confidences or [None] * len(document.entities))]
    confidences += [each.confidence for each in quotes]
    if confidences and all(each is None for each in confidences):
        raise CannotJudge(
            f"min-score is set, and {document.title} has no scores. Give each prediction a "
            "`score`, or remove the setting."
        )
    # As floats, so that a score written as 0.9 meets a cut-off of 0.9.
    is_kept = [each is None or each >= float(least) for each in confidences]
    if all(is_kept):
        return document
    indices = [index for index in range(len(document.entities)) if is_kept[index]]
    unplaced = [
        q for q, kept in zip(quotes, is_kept[len(document.entities) :], strict=True) if kept
    ]
    kept = _with_only(document, indices)
    return structs.replace(kept, unplaced=None if document.unplaced is None else unplaced)


def _with_only(document: Document, indices: Sequence[int]) -> Document:
    """The document with some of its entities, and the links among those."""
    entities, quotes, confidences = document.entities, document.quotes, document.confidences
    kept = [entities[index] for index in indices]
    gone = set(entities).difference(kept)
    links = moved(document, {}, lambda entity: None if entity in gone else entity).links

    def locate(layer: str, index: int) -> Place:
        if layer == document.layer:
            return document.locate(layer, indices[index])
        if layer in links:
            index = document.links[layer].index(links[layer][index])
        return document.locate(layer, index)

    return structs.replace(
        document,
        entities=kept,
        quotes=quotes and [quotes[index] for index in indices],
        confidences=confidences and [confidences[index] for index in indices],
        links=links,
        tags=None,
        locate=locate,
        _quote_of=None,
    )


def without_leading_spaces(document: Document, gold: Document) -> Document:
    """A tokenizer counts the space before a word as part of it."""
    text = document.text or ""
    spaced = [each for each in document.entities if text[each.start : each.start + 1] == " "]
    if not spaced:
        return document
    starts = {each.start for each in gold.entities} if gold.text == text else set()
    trimmed = {
        each: structs.replace(each, start=each.end - len(rest))
        for each in spaced
        if each.start not in starts and each.end <= len(text) and not each.fragments
        if (rest := text[each.start : each.end].lstrip(" "))
    }
    quotes = document.quotes and [quote and quote.lstrip(" ") for quote in document.quotes]
    return relocated(structs.replace(document, quotes=quotes), lambda each: trimmed.get(each, each))


def first_of_each_name(gold: Document) -> Document:
    """Apply `once-per-document` to the gold."""
    text = QuotedText(gold.text or "", gold.segmented)
    first: dict[tuple[str, str], int] = {}
    for entity, index in sorted((entity, index) for index, entity in enumerate(gold.entities)):
        first.setdefault((text.key_of(entity), entity.label), index)
    return structs.replace(_with_only(gold, sorted(first.values())), links=gold.links)


def as_distinct_quotes(document: Document) -> Document:
    """Apply `once-per-document` to system output, whose offsets then mean nothing."""
    text = QuotedText(document.text or "", document.segmented)
    confidences = document.confidences or [None] * len(document.entities)
    quotes = [
        Unplaced(entity.label, document.quote(entity), confidence)
        for entity, confidence in zip(document.entities, confidences, strict=True)
    ]
    by_confidence = sorted([*quotes, *(document.unplaced or ())], key=lambda q: q.confidence or 0)
    distinct = {(text.key(each.quote), each.label): each for each in by_confidence}
    bare = _with_only(document, [])
    return structs.replace(bare, unplaced=list(distinct.values()), links=document.links)


def with_quotes_placed(
    document: Document, gold: Document | None, terms: Terms, sums: dict[str, Amount]
) -> Document:
    """The document with an entity for each quote. One that has no place gets negative offsets."""
    quotes = document.unplaced or ()
    is_tokenized = document.segmented or bool(
        gold and gold.segmented and gold.text == document.text
    )
    text = QuotedText(document.text or "", is_tokenized)
    found: list[Entity | None] = [None] * len(quotes)
    if gold and quotes:
        found = _placed(document, gold, text, terms)

    entities, ungrounded = [], 0
    for number, (quote, entity) in enumerate(zip(quotes, found, strict=True)):
        # Each lies apart from the others, and from the spans that `nowhere` moves.
        start = -2 * (len(text.text) + number + 2)
        entities.append(entity or Entity(start, start + 1, quote.label))
        if not entity and document.text is not None and not text.has(text.key(quote.quote)):
            ungrounded += 1
            fault = faults.ungrounded_quote(quote.label, quote.quote)
            terms.log.add(fault, document.place, document.name)
    sums[_ANSWERS], sums[_UNPARSED] = 1, int(document.is_unparsed)
    sums[_QUOTES], sums[_UNGROUNDED] = len(entities) + len(document.entities), ungrounded

    count, locate, place = len(document.entities), document.locate, document.place
    confidences = [*(document.confidences or [None] * count), *(q.confidence for q in quotes)]
    unplaced_quotes = [None if each else q.quote for q, each in zip(quotes, found, strict=True)]
    return structs.replace(
        document,
        entities=[*document.entities, *entities],
        quotes=[*(document.quotes or [None] * count), *unplaced_quotes],
        confidences=confidences if confidences.count(None) < len(confidences) else None,
        unplaced=None,
        choices={**document.choices, "quotes": "matched by their text, in any order"},
        locate=lambda layer, n: (
            place if layer == document.layer and n >= count else locate(layer, n)
        ),
        _quote_of=None,
    )


def _placed(
    document: Document, gold: Document, text: QuotedText, terms: Terms
) -> list[Entity | None]:
    settings = terms.settings
    if gold.text != document.text:
        gold, _ = carried(document, gold, align(document, gold), terms.mode)
    criteria = None
    if settings.partial or not terms.criteria.only_equal_match(settings):
        in_text = structs.replace(document, quotes=None, _quote_of=None)
        criteria = terms.criteria(settings, gold, in_text)
    wanted = [each for each in gold.entities if each.start >= 0]
    return place_quotes(document.unplaced or (), document.entities, wanted, text, criteria)


def _share(part: str, whole: str) -> Figure:
    def value(totals: Totals) -> Fraction | None:
        sums = totals.sums
        return ratio(sums[part], sums[whole]) if sums.get(_ANSWERS) else None

    return Figure(value, "answers in quotes")


FIGURES: Final = {
    "ungrounded": _share(_UNGROUNDED, _QUOTES),
    "unparsed": _share(_UNPARSED, _ANSWERS),
}
