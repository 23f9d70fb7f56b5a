"""Joining and splitting documents, for two sides that cut the same sentences differently."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import TypeVar

from annogate.matching.carry import relocated
from annogate.model import (
    COREFERENCE,
    MENTIONS,
    Chains,
    Document,
    Entity,
    Link,
    Place,
    Span,
    Tags,
    starts_of,
)
from annogate.text.sentences import line_spans

_Item = TypeVar("_Item")


def joined(documents: Sequence[Document]) -> Document:
    """One document with all their texts, each ending in a line end, and their annotations."""
    first = documents[0]
    if len(documents) == 1:
        return first
    texts = [each.text.removesuffix("\n") + "\n" if each.text else "" for each in documents]
    starts = list(accumulate(map(len, texts), initial=0))
    parts = [_shifted(each, start) for each, start in zip(documents, starts, strict=False)]
    links: dict[str, list[Link]] = {}
    for part in parts:
        for layer, own in part.links.items():
            links.setdefault(layer, []).extend(own)
    added: dict[str, Sequence[Entity]] = {
        layer: [
            entity.shifted(start)
            for each, start in zip(documents, starts, strict=False)
            for entity in each.added.get(layer, ())
        ]
        for layer in dict.fromkeys(layer for each in documents for layer in each.added)
    }
    lines = [text.count("\n") for text in texts]
    words = [each.words for each in documents if each.words]
    places = _JoinedPlaces(documents, starts)
    return Document(
        path=first.path,
        text="".join(texts),
        entities=[entity for part in parts for entity in part.entities],
        layer=first.layer,
        quotes=_joined_lists([(each.quotes, len(each.entities)) for each in documents], None),
        added_links=tuple(dict.fromkeys(name for each in documents for name in each.added_links)),
        confidences=_joined_lists(
            [(each.confidences, len(each.entities)) for each in documents], None
        ),
        trees=[tree for each in documents for tree in each.trees],
        row_texts=_joined_lists(
            [(each.row_texts, n) for each, n in zip(documents, lines, strict=True)], ""
        ),
        row_slices=_joined_lists(
            [
                (each.row_slices if each.slice is None else [each.slice] * n, n)
                for each, n in zip(documents, lines, strict=True)
            ],
            "",
        ),
        is_multilabel=any(each.is_multilabel for each in documents),
        lacks_entities=all(each.lacks_entities for each in documents),
        added=added,
        words=type(words[0]).joined(words, starts[:-1]) if len(words) == len(documents) else None,
        chains=_joined_chains(documents, starts),
        links=links,
        symmetric=frozenset().union(*(each.symmetric for each in documents)),
        inventory=first.inventory,
        lacks_tokens=all(each.lacks_tokens for each in documents),
        segmented=all(each.segmented for each in documents),
        tags=_joined_tags([each.tags for each in documents]),
        choices=first.choices,
        locate=places.locate,
        locate_text=places.locate_text,
    )


class _JoinedPlaces:
    """Leads from an index or an offset in the joined document to the place in its part."""

    def __init__(self, documents: Sequence[Document], starts: list[int]) -> None:
        self._documents, self._starts = documents, starts
        self._first_indices: dict[str, list[int]] = {}

    def locate(self, layer: str, index: int) -> Place:
        if layer not in self._first_indices:
            listed = MENTIONS if layer == COREFERENCE else layer
            sizes = (len(each.annotations(listed)) for each in self._documents)
            self._first_indices[layer] = list(accumulate(sizes, initial=0))
        firsts = self._first_indices[layer]
        number = bisect_right(firsts, index) - 1
        return self._documents[number].locate(layer, index - firsts[number])

    def locate_text(self, offset: int) -> Place:
        number = min(bisect_right(self._starts, offset), len(self._documents)) - 1
        return self._documents[number].place_of_text(offset - self._starts[number])


def split_into_sentences(document: Document) -> list[Document]:
    """A record for each line of a segmented text, with its entities, added layers and tags."""
    text = document.text or ""
    spans = line_spans(text)
    starts = [start for start, _ in spans]
    layers = {document.layer: document.entities, **document.added}
    indices: list[dict[str, list[int]]] = [{name: [] for name in layers} for _ in spans]
    for name, entities in layers.items():
        for index, start in enumerate(starts_of(entities)):
            indices[bisect_right(starts, start) - 1][name].append(index)

    def sentence(start: int, end: int, own: dict[str, list[int]], tags: Tags | None) -> Document:
        found = {name: [layers[name][n].shifted(-start) for n in own[name]] for name in layers}
        return Document(
            path=document.path,
            line=document.place_of_text(start).line,
            text=text[start:end] + "\n",
            slice=document.slice,
            entities=found.pop(document.layer),
            added=dict(found),
            segmented=True,
            tags=tags,
            is_record=True,
            choices=document.choices,
            locate=lambda layer, index: document.locate(layer, own[layer][index]),
            locate_text=lambda offset: document.place_of_text(start + offset),
        )

    rows = zip(spans, indices, _tags_by_sentence(document.tags, text, spans), strict=True)
    return [sentence(*span, own, tags) for span, own, tags in rows]


def _tags_by_sentence(tags: Tags | None, text: str, spans: list[Span]) -> Sequence[Tags | None]:
    firsts = list(accumulate((text.count(" ", *span) + 1 for span in spans), initial=0))
    # A token may hold a space, and the tags can then not be told apart by sentence.
    if tags is None or len(tags.codes) != firsts[-1]:
        return [None] * len(spans)
    return [Tags(tags.names, tags.codes[first:end]) for first, end in pairwise(firsts)]


def _shifted(document: Document, by: int) -> Document:
    return relocated(document, lambda entity: entity.shifted(by))


def _joined_lists(
    parts: Sequence[tuple[Sequence[_Item] | None, int]], filler: _Item
) -> list[_Item] | None:
    """Each part is a document's list, if it has one, and the length that it would have."""
    if all(items is None for items, _ in parts):
        return None
    return [item for items, size in parts for item in ([filler] * size if items is None else items)]


def _joined_chains(documents: Sequence[Document], starts: Sequence[int]) -> Chains | None:
    parts = [(each.chains, by) for each, by in zip(documents, starts, strict=False) if each.chains]
    if not parts:
        return None
    firsts = accumulate((len(part.mentions) for part, _ in parts), initial=0)
    heads: list[Span] | None = None
    if all(part.heads is not None for part, _ in parts):
        heads = [(start + by, end + by) for part, by in parts for start, end in part.heads or ()]
    return Chains(
        [mention.shifted(by) for part, by in parts for mention in part.mentions],
        [f"{number}:{name}" for number, (part, _) in enumerate(parts) for name in part.ids],
        heads,
        {
            first + index: dependencies
            for (part, _), first in zip(parts, firsts, strict=False)
            for index, dependencies in part.zeros.items()
        },
    )


def _joined_tags(parts: Sequence[Tags | None]) -> Tags | None:
    codes: dict[str, int] = {}
    pieces = []
    for tags in parts:
        if tags is None:
            return None
        pieces.append(tags.codes.translate([codes.setdefault(n, len(codes)) for n in tags.names]))
    return Tags(tuple(codes), "".join(pieces))
