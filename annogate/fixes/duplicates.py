"""Choosing the duplicate annotations to drop."""

from collections import defaultdict
from collections.abc import Iterator

from annogate.formats.editing import entities_of
from annogate.model import ENTITIES, RELATIONS, Annotation, Document, Entity, Place, undirected


def duplicates(document: Document) -> tuple[str, dict[int, int]]:
    """The first layer that has duplicates, and a map from the index of each to its original's.

    One line may say several things, as a PubTator mention with its concepts does. It is dropped
    only if all of them are said earlier.
    """
    layers = (document.layer, *document.added, *document.links)
    repeats = {layer: dict(_repeats(document, layer)) for layer in layers}
    if any(repeats.values()):
        needed: defaultdict[Place, bool] = defaultdict(bool)
        for layer in layers:
            for index in range(len(document.annotations(layer))):
                needed[document.locate(layer, index)] |= index not in repeats[layer]
        for layer, originals in repeats.items():
            droppable = {
                index: original
                for index, original in originals.items()
                if not needed[document.locate(layer, index)]
            }
            if droppable:
                return layer, droppable
    return ENTITIES, {}


def _repeats(document: Document, layer: str) -> Iterator[tuple[int, int]]:
    keys: list[object]
    if layer in document.links:
        keys = list(comparable(document, layer))
    else:
        # Two spans with different quotes are not the same: one has the wrong offsets.
        keys = list(quoted_entities(document, layer))
    first: dict[object, int] = {}
    for index, key in enumerate(keys):
        if first.setdefault(key, index) != index:
            yield index, first[key]


def comparable(document: Document, layer: str) -> list[Annotation]:
    """A layer's links, such that two that say the same are equal."""
    links = document.links[layer]
    return list(undirected(links, document.symmetric) if layer == RELATIONS else links)


def quoted_entities(document: Document, layer: str) -> list[tuple[Entity, str | None]]:
    entities = entities_of(document, layer)
    quotes = document.quotes if layer == document.layer else document.added_quotes.get(layer)
    return list(zip(entities, quotes or [None] * len(entities), strict=True))
