"""Label Studio's JSON and JSON-MIN exports: whose annotations to read, and of which text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec import Raw, Struct, field
from msgspec.json import Decoder

from annogate.errors import CannotJudge
from annogate.formats.records import label_studio_results as results
from annogate.formats.records.faults import linked_text, several_annotators
from annogate.formats.records.file import (
    PEOPLE,
    PREDICTIONS,
    Id,
    RecordFile,
    name_of,
    quiet_reading,
)
from annogate.formats.records.ignored import ignore
from annogate.formats.records.label_studio_results import Result, Value
from annogate.formats.records.record import NULL, Record, is_filled, members, opens_with, plain
from annogate.formats.records.units import UTF_8, UTF_16, convert_document
from annogate.formats.summary import checksum
from annogate.model import ENTITIES, LABELS, Document

_ANNOTATION_KEYS = ("annotations", "completions")  # The second is the name before version 1.0.
_EXPORTS_OWN = frozenset({"id", "annotator", "annotation_id", "created_at", "updated_at"})
_LINK = r"(?:/data/(?:upload|local-files)/|/storage-data/|(?:https?|s3|gs|azure-blob)://)\S+"


class User(Struct, gc=False):
    id: Id | None = None
    email: str | None = None


class Annotation(Struct, gc=False):
    """One person's, or one model's, work on a task."""

    result: Raw = field(default_factory=lambda: NULL)  # A plain default has no JSON Schema.
    completed_by: Id | User | None = None
    model_version: Id | None = None
    was_cancelled: bool | None = None
    skipped: bool | None = None
    ground_truth: bool | None = None

    def names(self) -> list[str]:
        user = self.completed_by
        names = (user.id, user.email) if isinstance(user, User) else (user, self.model_version)
        return [str(name) for name in names if name not in (None, "")]


_ANNOTATIONS = Decoder(list[Annotation | int])
_RESULTS = Decoder(list[Result])
_VALUES = Decoder(list[Value])
_OBJECT = Decoder(dict[str, Any])
_USER: Decoder[Id | User] = Decoder(Id | User)


def is_task(record: Record) -> bool:
    """`data` is the text in older doccano exports, and beside `text` it is only metadata."""
    fields = record.fields
    if "text" in fields or not opens_with(fields.get("data", NULL), "{"):
        return False
    has_results = any(key in fields for key in (*_ANNOTATION_KEYS, PREDICTIONS))
    return has_results or not any(
        opens_with(raw, "[") and is_filled(raw) for raw in fields.values()
    )


def holds_regions(raw: Raw) -> bool:
    written = bytes(raw)
    has_labels = re.search(rb'(?:labels|"taxonomy)"\s*:\s*\[', written) is not None
    return has_labels and written[:1] == b"[" and b'"start"' in written


def has_both(file: RecordFile) -> bool:
    return bool(file.survey(_people)) and PREDICTIONS in file.survey(_annotators)


class Tasks:
    """Reads the tasks of a full export. Each text that has spans on it is a document."""

    def __init__(self, file: RecordFile, sample: Sequence[Record]) -> None:
        self._file, self._reading = file, file.reading
        quiet = quiet_reading(file.reading)
        self._sample = [each.for_reading(quiet) for each in sample]
        self._texts = _Texts(file, self._sample)
        self._takes_predictions: bool | None = None
        self._accounted: tuple[object, ...] = ()
        summary = self._reading.summary
        summary.layers[ENTITIES] = PEOPLE
        summary.text_fields = ["id"]
        if self._reading.side.is_gold:
            summary.digests[ENTITIES] = self._digest(*_ANNOTATION_KEYS)
            summary.digests[PREDICTIONS] = self._digest(PREDICTIONS)

    def read(self, record: Record) -> list[Document]:
        annotation, source = self._chosen(record)
        found = _results(record, annotation) if annotation else []
        data = record.get("data", _OBJECT) or {}
        name, documents = name_of(record), list[Document]()
        if (key := self._reading.settings.id_field) and (own := key.removeprefix("data.")) in data:
            name = str(data[own])
        for key, own_results in self._texts.parted(data, found).items():
            values = [each.value for each in own_results if each.value]
            text = _text(record, self._file, data, key, values)
            document = results.document(record, self._file, text, own_results)
            if (unit := self._reading.settings.offset_unit) in (UTF_8, UTF_16):
                convert_document(document, unit)
            document.name = f"{name}/{key}" if documents and name else name
            if source:
                document.choices = {**document.choices, "annotator": source}
            documents.append(document)
        for layer in self._reading.summary.layers:
            if layer.startswith(LABELS):  # A task with no choice has the layer all the same.
                documents[0].added.setdefault(layer, [])
        # Outside a change, a task that has the same parts as the last adds nothing to the account.
        parts = (
            annotation is None,
            *record.fields,
            *data,
            *(k for d in documents for k in d.links),
        )
        if self._reading.side.is_change or parts != self._accounted:
            self._account(record, data, annotation, documents)
            self._accounted = parts
        return documents

    def _account(
        self,
        record: Record,
        data: Mapping[str, Any],
        chosen: Annotation | None,
        documents: list[Document],
    ) -> None:
        reading, summary = self._reading, self._reading.summary
        source = str(record.steps_of(chosen)[0]) if chosen else summary.layers[ENTITIES]
        for document in documents:
            summary.layers |= dict.fromkeys([ENTITIES, *document.links], source)
        summary.text_fields = ["id", *(f"data.{key}" for key in self._texts.keys)]
        owner = checksum(documents[0].name or "")
        for key in data.keys() - self._texts.keys:
            ignore(reading, f"data.{key}", data[key], owner)
        for key in record.fields.keys() - {"id", "data", source, *_ANNOTATION_KEYS}:
            ignore(reading, key, record.fields[key], owner)
        keys = {source, *_ANNOTATION_KEYS}
        for key in keys.intersection(record.fields):
            index = record.steps_of(chosen)[1] if chosen and key == source else None
            for other in (raw for n, raw in members(record.fields[key]).items() if n != index):
                ignore(reading, f"other {key}" if key == source else key, other, owner)

    def _chosen(self, record: Record) -> tuple[Annotation | None, str | None]:
        file = self._file
        chosen = file.chosen(record, "annotator", _annotators)
        found = _submitted(record, *_ANNOTATION_KEYS)
        if chosen and file.reading.side.is_gold and chosen not in file.survey(_people):
            chosen = None  # It names a model, which is scored against the people.
        if chosen == PEOPLE:
            chosen = None
        elif chosen == PREDICTIONS or (not chosen and self._is_for_predictions(record, found)):
            found, chosen = _submitted(record, PREDICTIONS), PREDICTIONS
        elif chosen:
            everyone = found + _submitted(record, PREDICTIONS)
            found = [each for each in everyone if chosen in each.names()]
        if len(found) > 1:
            found = [each for each in found if each.ground_truth] or found
        if len(found) > 1:
            names = [(each.names() or ["no name"])[0] for each in found]
            hidden = b"".join(bytes(each.result) for each in found[1:])
            file.lose_once(record, several_annotators(names), hidden)
        return (found[0], chosen) if found else (None, None)

    def _is_for_predictions(self, record: Record, people: list[Annotation]) -> bool:
        """In people's work, a task's predictions are only suggestions."""
        if self._reading.side.is_output:
            if self._takes_predictions is None:
                self._takes_predictions = self._output_is_predictions()
            return self._takes_predictions
        has_no_place_for_them = record.fields.keys().isdisjoint(_ANNOTATION_KEYS)
        return not people and has_no_place_for_them and not self._file.survey(_people)

    def _output_is_predictions(self) -> bool:
        """An export with a model's predictions still has the people's work, which is the gold."""
        if not has_both(self._file):
            return not self._file.survey(_people)
        gold = self._reading.template.digests if self._reading.template else {}
        if not gold.get(PREDICTIONS) or gold[ENTITIES] == self._digest(*_ANNOTATION_KEYS):
            return True
        if gold[PREDICTIONS] == self._digest(PREDICTIONS):
            return False  # Other people, who were given the same suggestions.
        raise CannotJudge(
            f"{self._reading.path} has both annotations and predictions, and neither are the "
            f'gold\'s. Say which to score: set `annotator` to "{PEOPLE}" or "{PREDICTIONS}".'
        )

    def _digest(self, *keys: str) -> int:
        """Of the first tasks' results. It is 0 if they have none."""
        return sum(
            checksum(repr(each.value))
            for record in self._sample
            for annotation in _submitted(record, *keys)
            for each in _results(record, annotation)
        )


class _Texts:
    """Which field of a task's data each span is in.

    A result's `to_name` is the name of a tag in the project's configuration, which is not
    exported. It is often the field's name too, but the quotes are the better evidence.
    """

    def __init__(self, file: RecordFile, sample: Sequence[Record]) -> None:
        self._file = file
        self._votes = Counter(vote for record in sample for vote in _quoted_fields(record))
        self._key_of: dict[str | None, str] = {}
        self.keys: dict[str, None] = {}
        """The fields that are texts. The first is the main one."""
        template = file.reading.template
        data = (sample[0].get("data", _OBJECT) if sample else None) or {}
        if template and not file.reading.settings.text_field:
            paths = (name.partition(".") for name in template.text_fields)
            self.keys = {key: None for parent, _, key in paths if parent == "data" and key in data}
        for record in sample:
            for each in _all_results(record):
                if each.value and each.value.start is not None:
                    self.keys[self._key(each.to_name, record.get("data", _OBJECT) or {})] = None

    def parted(self, data: Mapping[str, Any], found: list[Result]) -> dict[str, list[Result]]:
        """The results on each text. A relation or a choice goes with its region."""
        spans = [each for each in found if each.value and each.value.start is not None]
        home = {id(each): self._key(each.to_name, data) for each in spans}
        self.keys |= dict.fromkeys(home.values())
        if not self.keys:
            self.keys[self._key(None, data)] = None
        present = [key for key in self.keys if key in data] or [self._key(None, data)]
        if len(present) == 1:
            return {present[0]: found}
        parts: dict[str, list[Result]] = {key: [] for key in present}
        region_home = {each.id: home[id(each)] for each in spans}
        for each in found:
            key = home.get(id(each)) or region_home.get(each.from_id or each.id or "")
            parts.get(key or "", parts[present[0]]).append(each)
        return parts

    def _key(self, to_name: str | None, data: Mapping[str, Any]) -> str:
        if self._key_of.get(to_name) not in data:
            self._key_of[to_name] = _text_key(self._file, self._votes, to_name, data)
        return self._key_of[to_name]


def _text_key(
    file: RecordFile, votes: Counter[Any], to_name: str | None, data: Mapping[str, Any]
) -> str:
    settings, side = file.reading.settings, file.reading.side
    named = (settings.text_field or "").removeprefix("data.")
    if named and (named in data or not (side.is_gold or side.is_output)):
        return named
    strings = [key for key, value in data.items() if isinstance(value, str)]
    if len(strings) == 1:
        return strings[0]
    usual = to_name if to_name in strings else "text"
    if not votes and usual not in strings:
        votes = file.survey(_quoted_fields)
    counts = Counter[str]()
    for (name, key), count in votes.items():
        if key in strings and to_name in (None, name):
            counts[key] += count
    return max(counts, key=lambda key: (counts[key], key == usual), default=usual or "text")


def _text(
    record: Record, file: RecordFile, data: Mapping[str, Any], key: str, values: list[Value]
) -> str | None:
    text = data.get(key)
    if not isinstance(text, str):
        file.lacks_text(record, key)
        return None
    if "/" in text[:12] and re.fullmatch(_LINK, text) and not _labels_the_link(text, values):
        file.report_once(record, linked_text(key))
        return None
    return text


def _labels_the_link(link: str, values: list[Value]) -> bool:
    return any(_is_quoted(value, link) for value in values)


def _is_quoted(value: Value, text: str) -> bool:
    start, end = value.start, value.end
    return isinstance(start, int) and isinstance(end, int) and text[start:end] == value.text


def read_minimal(record: Record, file: RecordFile, keys: list[str]) -> Document | None:
    """A row is one annotation, with the task's data beside it. Relations are not exported."""
    names = _row_annotators(record)
    chosen = file.chosen(record, "annotator", _row_annotators)
    if chosen and names and chosen not in names:
        file.ignore(record, *keys)
        return None
    name = name_of(record, file.name_key)
    if names and name:
        if name in file.annotator_of_task:
            fault = several_annotators([file.annotator_of_task[name], names[0]])
            file.lose_once(record, fault, record.source)
            return None
        file.annotator_of_task[name] = names[0]
    values = [value for key in keys for value in record.listed(key, _VALUES)]
    data, key = _row_data(record), file.text_key
    if key not in data or (values and not any(_is_quoted(each, data[key]) for each in values)):
        key = _text_key(file, file.survey(_quoted_fields), None, data)
    document = results.row_document(record, file, _text(record, file, data, key, values), values)
    document.name = name
    return document


def _row_values(record: Record) -> list[Value]:
    keys = [key for key, raw in record.fields.items() if holds_regions(raw)]
    return [value for key in keys for value in record.listed(key, _VALUES)]


def _row_data(record: Record) -> dict[str, Any]:
    strings = ((key, raw) for key, raw in record.fields.items() if opens_with(raw, '"'))
    return {key: plain(raw) for key, raw in strings if key not in _EXPORTS_OWN}


def _row_annotators(record: Record) -> list[str]:
    user = record.get("annotator", _USER)
    return [str(user)] if isinstance(user, int) else Annotation(NULL, user).names()


def _results(record: Record, annotation: Annotation) -> list[Result]:
    return record.items(annotation.result, _RESULTS, (*record.steps_of(annotation), "result"))


def _all_results(record: Record) -> list[Result]:
    annotations = _submitted(record, *_ANNOTATION_KEYS, PREDICTIONS)
    return [each for annotation in annotations for each in _results(record, annotation)]


def _submitted(record: Record, *keys: str) -> list[Annotation]:
    """Some exports list only the ids of predictions, which leaves nothing to read."""
    return [
        each
        for key in keys
        for each in record.listed(key, _ANNOTATIONS)
        if isinstance(each, Annotation) and not (each.was_cancelled or each.skipped)
    ]


def _people(record: Record) -> Iterator[str]:
    return (name for each in _submitted(record, *_ANNOTATION_KEYS) for name in each.names() or [""])


def _annotators(record: Record) -> Iterator[str]:
    for name in _people(record):
        yield from filter(None, (name, PEOPLE))
    for each in _submitted(record, PREDICTIONS):
        yield from (PREDICTIONS, *each.names())


def _quoted_fields(record: Record) -> Iterator[tuple[str | None, str]]:
    """For each span, its `to_name` with each field of the data that has its quote in place."""
    spans: Iterable[tuple[str | None, Value]]
    if is_task(record):
        data = record.get("data", _OBJECT) or {}
        spans = [(each.to_name, each.value) for each in _all_results(record) if each.value]
    else:
        data, spans = _row_data(record), [(None, value) for value in _row_values(record)]
    for to_name, value in spans:
        for key, text in data.items():
            if isinstance(text, str) and _is_quoted(value, text):
                yield to_name, key
