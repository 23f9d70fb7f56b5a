"""The class of a record that also has tags, such as an utterance's intent beside its slots."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from msgspec import DecodeError
from msgspec.json import decode

from annogate.formats.predictions import is_named_prediction
from annogate.formats.reading import Reading
from annogate.formats.records import names
from annogate.formats.records.record import Record
from annogate.model import ENTITIES, LABELS, Document, Entity, Place


def choose_class_field(reading: Reading, sample: Sequence[Record]) -> str | None:
    """The field of the layer `labels`, which is noted in the summary. Call it after the tags'."""
    if reading.settings.tag_column:
        return None
    known = [key for key in sample[0].fields if any(class_of(record, key) for record in sample)]
    gold = reading.template.layers if reading.template else {}
    found = None
    if not reading.side.is_output:
        usual = (*names.CLASSES, *names.TELLING_CLASSES)
        found = gold.get(LABELS) or next((key for key in usual if key in known), None)
    else:
        found = answering_field(reading, LABELS, known, sample[0].fields)
    if found:
        reading.summary.layers[LABELS] = found
    return found


def answering_field(
    reading: Reading, layer: str, candidates: Sequence[str], keys: Collection[str]
) -> str | None:
    """Which field of system output answers a layer of the gold's. `keys` are all its fields."""
    gold = reading.template.layers if reading.template else {}
    if layer not in gold:
        return None
    named = [key for key in candidates if is_named_prediction(key) and gold[layer] in key]
    if named:
        return named[0]
    # Beside predicted tags under a name of their own, the gold's field is only carried over.
    tags = reading.summary.layers.get(ENTITIES)
    repeats_gold = tags != gold.get(ENTITIES) and gold.get(ENTITIES) in keys
    return gold[layer] if gold[layer] in candidates and not repeats_gold else None


def class_of(record: Record, key: str) -> str:
    """Empty if the record has none."""
    try:
        return str(decode(record.fields.get(key, b'""'), type=str | int))
    except DecodeError:
        return ""


def add_class(document: Document, label: str) -> None:
    end = len((document.text or "").removesuffix("\n"))
    document.added[LABELS] = [Entity(0, end, label)] if label else []
    document.locate = partial(_locate, document.place, document.locate)


def _locate(record: Place, locate: Callable[[str, int], Place], layer: str, index: int) -> Place:
    return record if layer == LABELS else locate(layer, index)
