"""What each field of a file's records holds, told from some of its values."""

import re
from collections.abc import Collection, Iterable, Sequence
from enum import Enum, auto
from typing import Any

from msgspec import Struct

from annogate.formats.predictions import is_named_prediction
from annogate.formats.reading import Reading
from annogate.formats.records import names
from annogate.formats.records.answers import items_in
from annogate.formats.records.record import WHOLE, Record, plain
from annogate.formats.records.spelling import Spelling, commonest_spelling
from annogate.model import ENTITIES, LABELS

_ENOUGH_VALUES = 12
_ENOUGH_ITEMS = 5
_NOT_A_PREDICTION = r"(?i)time|date|_at$|id$|score|prob|conf|logit|model|version|count"
_TAG = r"O$|[BIESLU]-"
_TRIPLE = Spelling(2, 0, 1)


class Kind(Enum):
    EMPTY = auto()
    """Only nulls and empty lists so far."""
    SPANS = auto()
    TAGS = auto()
    ANSWER = auto()
    """A model's entities with no offsets, or a string with JSON in it."""
    UNREADABLE = auto()
    """Its name says that it holds spans, but they are in no known shape."""
    CLASSES = auto()
    RELATIONS = auto()
    OTHER = auto()


class Field(Struct, gc=False):
    key: str
    kind: Kind
    spelling: Spelling | None = None
    nesting: type | None = None
    """Its spans are in several lists: a `list` by sentence or entity, or a `dict` by group."""
    example: Any = None
    is_label_studio: bool = False
    """Its items are the values of Label Studio's regions."""
    is_events: bool = False
    """Its items are DyGIE's events."""

    @property
    def holds_spans(self) -> bool:
        return self.kind in (Kind.SPANS, Kind.TAGS, Kind.ANSWER, Kind.UNREADABLE)


def field_of(key: str, records: Iterable[Record], reading: Reading, *, has_tokens: bool) -> Field:
    values, text, empty = [], None, None
    for record in records:
        if key not in record.fields:
            continue
        if is_empty(value := plain(record.fields[key])):
            empty = empty if value is None else value
        else:
            values.append(value)
            if text is None and isinstance(value, list) and "text" in record.fields:
                text = plain(record.fields["text"])
            if len(values) == _ENOUGH_VALUES:
                break
    if not values:
        return Field(key, Kind.EMPTY, example=empty)
    if has_tokens and key not in names.NEVER_SPANS and all(map(_are_tags, values)):
        return Field(key, Kind.TAGS, example=[tag for tags in values for tag in tags])
    if has_tokens and _are_events(key, values, reading):
        return Field(key, Kind.SPANS, example=values[0], is_events=True)
    return field_holding(key, values, reading, text if isinstance(text, str) else None)


def field_holding(key: str, values: Sequence[Any], reading: Reading, text: str | None) -> Field:
    settings, is_output = reading.settings, reading.side.is_output
    is_named = key in (settings.span_field, WHOLE, *names.ONLY_SPANS)
    if is_relations(key, values) and key != settings.span_field:
        return Field(key, Kind.RELATIONS, example=values[0])
    nesting, items = _items(values)
    # DyGIE's events are lists of a trigger and its arguments. A flat list of objects may be spans.
    is_events = key == "events" and not nesting and all(isinstance(each, dict) for each in items)
    is_other = names.NEVER_SPANS.intersection((key, key.removeprefix("predicted_")))
    if is_other and not (is_named or is_events):
        return Field(key, Kind.OTHER)
    spelling = commonest_spelling(items, settings, text)
    if spelling is None and key in names.SPANS and not nesting and _are_number_triples(items):
        spelling = _TRIPLE
    # Any object may have a list in it. Only some names make it a set of groups.
    is_meant = nesting is not dict or key in ("spans", settings.span_field)
    example = items[0] if items else values[0]
    field = Field(key, Kind.SPANS, spelling, nesting, example, any(map(_is_region, items)))
    if is_meant and (field.is_label_studio or (spelling and spelling.has_offsets)):
        return field
    if is_output and _is_answer(key, values, reading):
        return Field(key, Kind.ANSWER)
    if _are_classes(key, values, reading) and not is_named:
        return Field(key, Kind.CLASSES)
    is_metadata = isinstance(values[0], dict) and key == "entities" and not is_output
    if (is_named and not is_metadata) or (is_output and may_be_prediction(key, values)):
        return Field(key, Kind.UNREADABLE, example=field.example)
    return Field(key, Kind.OTHER, example=values[0])


def is_empty(value: Any) -> bool:
    if isinstance(value, dict):
        return all(each is None or each == [] for each in value.values())
    return value is None or (isinstance(value, list) and all(each == [] for each in value))


def is_event(value: Any) -> bool:
    """Whether it is a list that starts with a trigger, sound or not."""
    trigger = value[0] if isinstance(value, list) and value else None
    return isinstance(trigger, list) and bool(trigger) and not isinstance(trigger[0], list)


def event_part(value: Any) -> tuple[int, int | None, str] | None:
    """The first token, the last and the name of a trigger or an argument. Scores may follow."""
    match value:
        case [int(start), str(name), *_] if name:
            return start, None, name
        case [int(start), int(end), str(name), *_] if name:
            return start, end, name
    return None


def _are_events(key: str, values: Sequence[Any], reading: Reading) -> bool:
    gold = reading.template.layers.values() if reading.template else ()
    if key.removeprefix("predicted_") != "events" or (
        reading.side.is_output and "events" not in gold
    ):
        return False
    lists = [each for value in values if isinstance(value, list) for each in value]
    by_sentence = [event for each in lists if isinstance(each, list) for event in each]
    return any(is_event(each) and event_part(each[0]) for each in (*lists, *by_sentence))


def is_relations(key: str, values: Sequence[Any] = ()) -> bool:
    if key == "labels" and values and isinstance(values[0], list):
        return isinstance(values[0][0], dict) and {"h", "t", "r"} <= values[0][0].keys()
    return "relations" in key.lower()


def may_be_prediction(key: str, values: Sequence[Any] = ()) -> bool:
    """Its name says so, and it is no confidence, time or the like."""
    if not is_named_prediction(key) or re.search(_NOT_A_PREDICTION, key):
        return False
    first = values[0] if values else None
    return not isinstance(first[0] if isinstance(first, list) else first, float | bool)


def gold_labels(reading: Reading) -> Collection[str]:
    """Some of the labels that an answer may have."""
    known = reading.template.labels.get(ENTITIES, ()) if reading.template else ()
    return {*known, *reading.settings.label_alias} if reading.settings.label_alias else known


def _items(values: Sequence[Any]) -> tuple[type | None, list[Any]]:
    """How the values nest their lists, and the first items of those lists."""
    first = values[0]
    nesting: type | None = None
    if isinstance(first, dict):
        nesting = dict
    elif isinstance(first, list) and all(map(_is_list_of_items, first)):
        nesting = list
    lists: list[Any] = []
    for value in values:
        if nesting is dict and isinstance(value, dict):
            lists += value.values()
        elif nesting is list and isinstance(value, list):
            lists += value
        else:
            lists.append(value)
    return nesting, [i for each in lists if isinstance(each, list) for i in each[:_ENOUGH_ITEMS]]


def _are_tags(value: Any) -> bool:
    is_list = isinstance(value, list)
    return is_list and all(isinstance(each, str) and re.match(_TAG, each) for each in value)


def _is_region(item: Any) -> bool:
    if not (isinstance(item, dict) and "start" in item and "label" not in item):
        return False
    labels = item.get("labels") or item.get("hypertextlabels") or item.get("paragraphlabels")
    return "taxonomy" in item or (isinstance(labels, list) and isinstance(labels[0], str))


def _is_list_of_items(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, list | dict) for each in value)


def _are_number_triples(items: list[Any]) -> bool:
    return bool(items) and all(isinstance(each, list) and len(each) == 3 for each in items)


def _is_answer(key: str, values: Sequence[Any], reading: Reading) -> bool:
    gold = reading.template
    is_named = key in (*names.ANSWERS, *names.ONLY_SPANS, WHOLE, reading.settings.span_field)
    is_named = is_named or may_be_prediction(key, values)
    if not is_named and gold and key in (*gold.ignored, *gold.text_fields):
        return False
    if not is_named and "prompt" in key.lower():  # It may show an answer as an example.
        return False
    labels = gold_labels(reading)
    for value in values:
        items = items_in(value, reading.settings, labels, is_expected=is_named)
        if items or (is_named and items is not None):
            return True
    if not is_named or not all(isinstance(each, str) for each in values):
        return False
    # Prose, with no JSON in it. It is a bad answer, unless it is something else altogether.
    is_verdict = key == "answer" and values[0] in names.VERDICTS
    is_class = is_named_prediction(key) and (not gold or LABELS in gold.layers)
    if gold and LABELS in gold.layers and ENTITIES not in gold.layers:
        return False
    is_copied = gold is not None and key in gold.ignored and not is_named_prediction(key)
    return not (is_verdict or is_class or is_copied)


def _are_classes(key: str, values: Sequence[Any], reading: Reading) -> bool:
    known = (*names.CLASSES, *names.ONLY_CLASSES, reading.settings.label_column)
    is_named = key in (*known, reading.settings.label_field) or key.endswith(names.CLASS_ENDINGS)
    if not (is_named or may_be_prediction(key, values)):
        return False
    return all(map(_is_class_value, values))


def _is_class_value(value: Any) -> bool:
    if isinstance(value, dict):  # As spaCy's `cats`: a number or a flag for each class.
        return all(isinstance(each, int | float) for each in value.values())
    if isinstance(value, list):
        is_plain = all(isinstance(each, str | int) for each in value)
        is_tags = any(isinstance(each, str) and re.match(_TAG, each) for each in value)
        return is_plain and not is_tags and len(set(value)) == len(value)
    return True
