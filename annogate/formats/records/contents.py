"""What a file's records hold, told from the first of them: the text, the id, and the rest."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from msgspec import Raw, json

from annogate.formats.predictions import is_named_prediction
from annogate.formats.reading import Reading
from annogate.formats.records import layers, names
from annogate.formats.records.classes import follows_table
from annogate.formats.records.fields import Field, Kind, field_holding, field_of, gold_labels
from annogate.formats.records.record import WHOLE, Record, is_filled, members, opens_with, plain
from annogate.formats.table.header import names_the_text

_LATE_EXAMPLES = 20
DENOTATIONS = "denotations"


class Contents:
    def __init__(
        self,
        reading: Reading,
        sample: Sequence[Record],
        whole_file: Callable[[], Iterable[Record]] | None,
    ) -> None:
        """`whole_file` gives every record again, unless the sample is all that there is."""
        self._reading = reading
        self._paths = _dotted_paths(reading, sample)
        self._has_labels_for_keys = False
        for record in sample:
            self.open(record)
        self.keys = _keys(sample)
        self.text = _text_key(reading, sample, self.keys)
        self.name = _name_key(reading, sample, self.keys)
        self.position = _position_key(reading, self.keys)
        self.tokens = next((key for key in names.TOKENS if _holds(sample, key, "[")), None)
        self._gather_answers_by_label(sample)
        self.is_pubannotation = not names.PUBANNOTATION.isdisjoint(self.keys)
        marks = names.PRODIGY.intersection(self.keys)
        # Beside a table of gold, a lone `answer` is a model's, and no annotator's verdict.
        is_model = reading.side.is_output and marks == {"answer"} and follows_table(reading)
        self.is_prodigy = bool(marks) and not is_model
        self.fields = {key: self._field(key, sample) for key in self.keys}
        if self.is_pubannotation and DENOTATIONS not in self.fields:
            has_spans = "tracks" in self.keys or "blocks" in self.keys
            self.fields[DENOTATIONS] = Field(DENOTATIONS, Kind.SPANS if has_spans else Kind.EMPTY)
        self.examples = list(sample)
        """The records that the fields were told from."""
        if whole_file:
            self._look_further(whole_file)

    def open(self, record: Record) -> None:
        """Bring a record's nested fields to the top."""
        for path in self._paths:
            record.open_to(path)
        if self._has_labels_for_keys and WHOLE not in record.fields:
            fields = record.fields
            lists = [key for key in fields if self._may_be_label(key, fields[key])]
            fields[WHOLE] = Raw(json.encode({key: fields.pop(key) for key in lists}))

    def _may_be_label(self, key: str, raw: Raw) -> bool:
        gold = self._reading.template
        is_taken = key in (*names.SPANS, *names.NEVER_SPANS, WHOLE) or (gold and key in gold.fields)
        return opens_with(raw, "[") and not (is_taken or is_named_prediction(key))

    def _gather_answers_by_label(self, sample: Sequence[Record]) -> None:
        """`{"id": 1, "PER": ["Ana"]}` is an answer with no field of its own."""
        if not self._reading.side.is_output:
            return
        labels = {label.casefold() for label in gold_labels(self._reading)}
        is_label = [key for key in self.keys if key.isupper() or key.casefold() in labels]
        self._has_labels_for_keys = not self.keys or any(
            self._may_be_label(key, record.fields[key])
            for key in is_label
            for record in sample
            if key in record.fields
        )
        if self._has_labels_for_keys:
            for record in sample:
                self.open(record)
            self.keys = _keys(sample)

    def _field(self, key: str, records: Sequence[Record]) -> Field:
        if key == DENOTATIONS:
            return Field(key, Kind.SPANS)
        if key == WHOLE and self._has_labels_for_keys:
            return Field(key, Kind.ANSWER)
        if key in (self.text, self.name, self.position, "id"):
            return Field(key, Kind.OTHER)
        return field_of(key, records, self._reading, has_tokens=self.tokens is not None)

    def _look_further(self, whole_file: Callable[[], Iterable[Record]]) -> None:
        """Where the first records leave it open which field has the spans, find some that tell."""
        empty = [key for key, field in self.fields.items() if layers.may_fill(field)]
        has_spans = any(field.holds_spans for field in self.fields.values())
        if has_spans and not (self._reading.side.is_output and empty):
            return

        def tells(record: Record) -> bool:
            self.open(record)
            fields = record.fields
            unknown = empty if has_spans else (fields.keys() - self.fields.keys()).union(empty)
            return any(key in fields and is_filled(fields[key]) for key in unknown)

        late = list(islice(filter(tells, whole_file()), _LATE_EXAMPLES))
        for key in _keys(late):
            if key in empty or key not in self.fields:
                self.fields[key] = self._field(key, late)
        self.examples += late
        self.keys = _keys(self.examples)


def _keys(records: Iterable[Record]) -> dict[str, None]:
    return {key: None for record in records for key in record.fields}


def _holds(records: Iterable[Record], key: str, opening: str) -> bool:
    return any(key in each.fields and opens_with(each.fields[key], opening) for each in records)


def _dotted_paths(reading: Reading, sample: Sequence[Record]) -> list[str]:
    settings, keys = reading.settings, _keys(sample)
    named = [settings.text_field, settings.span_field, settings.id_field, settings.label_field]
    if reading.side.is_output:
        named += names.ANSWERS
    paths = [
        path
        for path in named
        if path and "." in path and path.partition(".")[0] in keys
        if any(record.find(path) is not None for record in sample)
    ]
    taken = {path.partition(".")[0] for path in paths}
    for key in keys:
        if key in taken or key in names.NEVER_SPANS or key in names.ONLY_SPANS:
            continue
        if inner := _nested_spans(reading, sample, key):
            paths.append(f"{key}.{inner}")
    return paths


def _nested_spans(reading: Reading, sample: Sequence[Record], key: str) -> str | None:
    """A member of an object that holds spans, as in `{"result": {"entities": [...]}}`."""
    layers_before = reading.template.layers.values() if reading.template else ()
    before = {path for paths in layers_before for path in paths.split("+")}
    # Under an unusual name, output may only keep its workings, and a named field has groups.
    takes_any_name = not reading.side.is_output and key != reading.settings.span_field
    objects = (each.fields[key] for each in sample if key in each.fields)
    for raw in (raw for raw in objects if opens_with(raw, "{")):
        for inner, value in members(raw).items():
            if f"{key}.{inner}" in before:
                return str(inner)
            is_meant = takes_any_name or inner in names.SPANS
            listed = plain(value) if is_meant and opens_with(value, "[") else None
            if listed and field_holding(str(inner), [listed], reading, None).kind is Kind.SPANS:
                return str(inner)
    return None


def _text_key(reading: Reading, sample: Sequence[Record], keys: dict[str, None]) -> str:
    named = reading.settings.text_field
    usual = names.OUTPUT_TEXT if reading.side.is_output else names.TEXT
    has_other_side = reading.side.is_output or reading.side.is_gold or reading.side.is_past
    if named and (named in keys or not has_other_side):
        return named
    others = [] if reading.side.is_output else [key for key in keys if names_the_text(key.lower())]
    held = (
        key for key in (*usual, *(others if len(others) == 1 else ())) if _holds(sample, key, '"')
    )
    return next(held, named or "text")


def _name_key(reading: Reading, sample: Sequence[Record], keys: dict[str, None]) -> str:
    if (named := reading.settings.id_field) and named in keys:
        return named
    has_files = reading.side.is_output and names.FILE in keys
    if has_files and keys.keys().isdisjoint(names.POSITION):
        return names.FILE
    for key in names.ID:
        values = [bytes(each.fields[key]) for each in sample if key in each.fields]
        # The sentences of one document often share a `doc_id`, which then names none of them.
        if values and (key in names.SURE_ID or len(set(values)) == len(values)):
            return key
    return "id"


def _position_key(reading: Reading, keys: dict[str, None]) -> str | None:
    return next((k for k in names.POSITION if k in keys), None) if reading.side.is_output else None
