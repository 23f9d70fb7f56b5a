"""From tokens and their decoded columns to documents, for CoNLL columns and JSON records alike."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from msgspec import Struct

from annogate.formats.conll.decoding import Numbers
from annogate.formats.conll.tag_column import Decoded
from annogate.formats.conll.tokens import Tokens
from annogate.formats.reading import Reading
from annogate.model import Document, Place, Tags


def make_documents(
    reading: Reading,
    tokens: Tokens,
    layers: Mapping[str, Decoded | None],
    tag_column: str,
    **more: Any,
) -> Iterator[Document]:
    """`layers` has the main one first, and None for one that has no column."""
    decoded = {layer: each or _no_entities(tokens) for layer, each in layers.items()}
    main, *_ = decoded.values()
    added = list(decoded.items())[1:]
    _note_scheme(reading, decoded.values())
    tags = main.tags()
    firsts = {layer: (each.first_tokens, each.cuts) for layer, each in decoded.items()}
    places = _Places(reading.path, tokens.line_of, tokens.offsets, firsts)
    choices = {"scheme": main.scheme, "repair": reading.settings.repair, "tag-column": tag_column}
    of_entity, of_text = places.of_entity, places.of_text
    entities = main.entities
    edges = zip(tokens.bounds.data, main.cuts, tokens.offsets[tokens.bounds].data, strict=True)
    sections = zip(tokens.document_lines, tokens.document_names, pairwise(edges), strict=True)
    for number, (line, name, (opening, closing)) in enumerate(sections):
        (token, entity, start), (end_token, end_entity, end) = opening, closing
        document = Document(
            path=places.path,
            name=name,
            line=line,
            text=tokens.text[start:end],
            entities=entities[entity:end_entity],
            segmented=True,
            tags=tags and Tags(tags.names, tags.codes[token:end_token]),
            choices=choices,
            locate=partial(of_entity, number),
            locate_text=partial(of_text, start, end) if end > start else None,
            **more,
        )
        for layer, each in added:
            document.added[layer] = each.entities[each.cuts[number] : each.cuts[number + 1]]
        yield document


def _no_entities(tokens: Tokens) -> Decoded:
    outside = partial(Tags, ("O",), "\0" * (len(tokens.offsets) - 1))
    return Decoded([], np.empty(0, np.int32), [0] * len(tokens.bounds), "iob2", outside)


def _note_scheme(reading: Reading, columns: Iterable[Decoded]) -> None:
    """The setting holds for every column, so a scheme is noted only if they all have it."""
    schemes = {each.scheme for each in columns if each.entities}
    if len(schemes) == 1:
        reading.summary.choices["scheme"] = schemes.pop()
    elif schemes:
        reading.summary.choices.pop("scheme", None)


class _Places(Struct, frozen=True):
    path: str
    line_of: Callable[[int], int]
    offsets: Numbers
    layers: dict[str, tuple[Numbers, list[int]]]
    """The first token of each entity, and the first entity of each document."""

    def of_entity(self, document: int, layer: str, index: int) -> Place:
        first_tokens, cuts = self.layers[layer]
        return Place(self.path, self.line_of(int(first_tokens[cuts[document] + index])))

    def of_text(self, start: int, end: int, offset: int) -> Place:
        token = bisect_right(self.offsets.data, min(start + offset, end - 1)) - 1
        return Place(self.path, self.line_of(token))
