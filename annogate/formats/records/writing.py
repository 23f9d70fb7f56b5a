"""Writing span JSON Lines, in the shape that doccano imports and exports."""

import json
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from annogate.formats.writing import Writer, entity_layers
from annogate.model import ENTITIES, RELATIONS, Annotation, Document, Entity, Link
from annogate.text.sentences import line_spans


class RecordWriter(Writer):
    suffix = ".jsonl"

    def files(self, documents: Iterable[Document], stem: str) -> Iterator[tuple[str, str]]:
        records = (record for each in documents for record in records_of(each))
        yield stem + self.suffix, "".join(json.dumps(x, ensure_ascii=False) + "\n" for x in records)


WRITER = RecordWriter


def records_of(document: Document) -> Iterator[dict[str, Any]]:
    """One for a text, or one for each sentence of a file of tokens."""
    text = document.text or ""
    layers = {k: [x for x in own if not x.fragments] for k, own in entity_layers(document).items()}
    if not document.segmented or any(document.links.values()):
        name = {} if document.name is None else {"id": document.name}
        yield name | _record(text, layers, document.links.get(RELATIONS, ()))
        return
    ordered = {layer: sorted(own) for layer, own in layers.items()}
    for start, end in line_spans(text):
        within = {layer: _within(own, start, end) for layer, own in ordered.items()}
        yield _record(text[start:end], within, ())


def _within(entities: list[Entity], start: int, end: int) -> list[Entity]:
    first, last = (bisect_left(entities, at, key=lambda each: each.start) for at in (start, end))
    return [each.shifted(-start) for each in entities[first:last] if each.end <= end]


def _record(text: str, layers: dict[str, list[Entity]], links: Sequence[Link]) -> dict[str, Any]:
    record: dict[str, Any] = {"text": text}
    for layer, entities in layers.items():
        record[layer.rpartition(":")[2]] = [
            {"id": n, "start_offset": each.start, "end_offset": each.end, "label": each.label}
            for n, each in enumerate(entities, 1)
        ]
    ids: dict[Annotation, int] = {each: n for n, each in enumerate(layers[ENTITIES], 1)}
    held = [x for x in links if len(x.targets) == 2 and all(map(ids.__contains__, x.targets))]
    if held:
        record[RELATIONS] = [
            {"id": n, "from_id": ids[x.targets[0]], "to_id": ids[x.targets[1]], "type": x.label}
            for n, x in enumerate(held, 1)
        ]
    return record
