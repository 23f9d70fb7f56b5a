"""What annotation tools export. The size is the number of records."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

from annogate.formats.records.writing import records_of

from .documents import SENTENCE, Document, Entity, sides
from .files import write_lines

Record = dict[str, object]


def json_lines(record: Callable[[Document], Record], folder: Path, size: int) -> None:
    for side, documents in sides(size, SENTENCE):
        write_lines(folder / f"{side}.jsonl", map(json.dumps, map(record, documents)))


def spacy_record(document: Document) -> Record:
    spans = [_span(document, entity) for entity in document.entities]
    return {"id": document.name, "text": document.text.string, "spans": spans}


def prodigy_record(document: Document) -> Record:
    text = document.text
    spans = [
        {
            **_span(document, entity),
            "token_start": entity.first,
            "token_end": entity.stop - 1,
        }
        for entity in document.entities
    ]
    tokens = [
        {"text": token, "start": start, "end": start + len(token), "id": number}
        for number, (token, start) in enumerate(zip(text.tokens, text.starts, strict=False))
    ]
    relations = [
        {
            "head": spans[head]["token_end"],
            "child": spans[tail]["token_end"],
            "head_span": spans[head],
            "child_span": spans[tail],
            "label": label,
        }
        for head, tail, label in document.relations
    ]
    return {
        "text": text.string,
        "_input_hash": document.number,
        "tokens": tokens,
        "spans": spans,
        "relations": relations,
        "answer": "accept",
    }


def doccano_record(document: Document) -> Record:
    (record,) = records_of(document.for_writers())
    return {"id": document.number, **record, "relations": record.get("relations", [])}


def tokens_record(document: Document) -> Record:
    return {
        "id": document.name,
        "tokens": document.text.tokens,
        "ner_tags": document.tags(),
    }


def label_studio(folder: Path, size: int) -> None:
    for side, documents in sides(size, SENTENCE):
        write_lines(folder / f"{side}.json", [json.dumps(list(map(_task, documents)))])


def pubtator(folder: Path, size: int) -> None:
    for side, documents in sides(size):
        lines = (line for document in documents for line in _pubtator_lines(document))
        write_lines(folder / f"{side}.txt", lines)


def _span(document: Document, entity: Entity) -> Record:
    start, end = document.text.offsets(entity)
    return {"start": start, "end": end, "label": entity.label}


def _task(document: Document) -> Record:
    results: list[Record] = []
    for number, entity in enumerate(document.entities):
        start, end = document.text.offsets(entity)
        quote = document.text.quote(entity)
        value = {"start": start, "end": end, "text": quote, "labels": [entity.label]}
        control = {"from_name": "label", "to_name": "text", "type": "labels"}
        results.append({"id": f"e{number}", "value": value, **control})
    for head, tail, label in document.relations:
        ends = {"from_id": f"e{head}", "to_id": f"e{tail}", "direction": "right"}
        results.append({"type": "relation", "labels": [label], **ends})
    return {
        "id": document.number,
        "data": {"text": document.text.string},
        "annotations": [{"id": document.number, "completed_by": 1, "result": results}],
    }


def _pubtator_lines(document: Document) -> Iterator[str]:
    pmid, entities = 10_000_000 + document.number, document.entities
    title, *abstract = document.text.string.split("\n")
    yield f"{pmid}|t|{title}"
    yield f"{pmid}|a|{' '.join(abstract)}"
    for entity in entities:
        start, end = document.text.offsets(entity)
        quote = document.text.quote(entity)
        yield f"{pmid}\t{start}\t{end}\t{quote}\t{entity.label}\tD{entity.concept}"
    # Relations join concepts, not mentions, so two of them can turn out the same.
    yield from dict.fromkeys(
        f"{pmid}\t{label}\tD{entities[head].concept}\tD{entities[tail].concept}"
        for head, tail, label in document.relations
    )
    yield ""
