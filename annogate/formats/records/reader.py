"""Reads a file of JSON records: plans by its first ones, and then makes a document of each."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, tee
from typing import TypeAlias

from msgspec.structs import replace

from annogate.errors import CannotJudge
from annogate.formats import Likeness
from annogate.formats.reading import Reading
from annogate.formats.records import both, classes, label_studio, prodigy, pubannotation
from annogate.formats.records.contents import Contents
from annogate.formats.records.documents import Documents
from annogate.formats.records.envelopes import are_spans, by_key, is_keyed_by_id, unwrapped
from annogate.formats.records.faults import no_span_field, unknown_shape
from annogate.formats.records.fields import Kind
from annogate.formats.records.file import PREDICTIONS, RecordFile, quiet_reading, slice_of
from annogate.formats.records.plan import Plan
from annogate.formats.records.record import Record, opens_with, plain
from annogate.formats.records.sample import likeness_of_rows
from annogate.formats.records.stream import is_array, records, whole_file
from annogate.model import ENTITIES, LABELS, Document, labels_of
from annogate.wording import quoted, suggestion

RecordSource: TypeAlias = Callable[[Reading], Iterator[Record]]
"""Gives a file's records. It may be called again, with a reading that reports nothing."""

_SAMPLE_RECORDS = 200
_SAMPLE_CHARACTERS = 1_000_000
_ENOUGH_ANSWERS = 5
"""With fewer, that none holds JSON may well be the model's fault and not the reader's."""


def json_records(reading: Reading) -> Iterator[Record]:
    found = unwrapped(records(reading))
    if not reading.side.is_output:
        return found
    sample, rest = _sampled(found)
    if len(sample) == 1 and rest is None and is_keyed_by_id(sample[0]):
        return by_key(sample[0])
    if sample and rest is None and are_spans(sample, reading) and is_array(reading):
        return filter(None, [whole_file(reading)])
    return chain(sample, rest or ())


def read(reading: Reading, source: RecordSource = json_records) -> Iterator[Document]:
    sample, rest = _sampled(source(reading))
    if len(sample) == 1 and rest is None and pubannotation.leaves_no_choice(record := sample[0]):
        pubannotation.summarise(record)
        document = pubannotation.read(record, RecordFile(reading, sample))
        document.slice = slice_of(record) if reading.side.is_gold else None
        _stand_for_file(document, record)
        yield document
    else:
        yield from _File(reading, chain(sample, rest or ()), source).documents()


def read_predictions(
    reading: Reading, source: RecordSource = json_records
) -> Iterator[tuple[Document, Document]]:
    gold = reading.baseline
    assert gold, "the gold field needs a reading of its own"
    sample, rest = _sampled(source(reading))
    file = RecordFile(reading, None if rest else sample, source)
    if any(map(label_studio.is_task, sample)):
        if not label_studio.has_both(file):
            raise both.nothing_to_score(reading.path, list(sample[0].fields))
        annotator = reading.settings.annotator or PREDICTIONS
        reading.settings = replace(reading.settings, annotator=annotator)
    else:
        quiet = quiet_reading(reading)
        copies = [each.for_reading(quiet) for each in sample]
        contents = Contents(quiet, copies, file.every_record if rest else None)
        kinds = {field.kind for field in contents.fields.values()}
        if Kind.CLASSES in kinds and Kind.SPANS not in kinds:
            from annogate.formats.table.documents import paired_documents

            table = classes.table_of(reading, contents, chain(sample, rest or ()))
            classes.name_columns(reading, contents)
            return paired_documents(reading, table)
        for side, key in zip(
            (gold, reading), both.span_fields(gold, reading, contents), strict=True
        ):
            side.settings = replace(side.settings, span_field=key)
    reading.template = gold.summary
    one, other = tee(chain(sample, rest or ()))
    golds = _File(gold, (each.for_reading(gold) for each in one), source)
    predictions = _File(reading, (each.for_reading(reading) for each in other), source)
    return zip(golds.documents(), predictions.documents(), strict=True)


class _File:
    def __init__(self, reading: Reading, found: Iterator[Record], source: RecordSource) -> None:
        self._reading = reading
        self._sample, self._rest = _sampled(found)
        self._file = RecordFile(reading, None if self._rest else self._sample, source)
        self._plan: Plan | None = None
        self._documents: Documents | None = None
        self._tasks: label_studio.Tasks | None = None
        self._answers = prodigy.Answers(self._file)
        self._lacks_slices = reading.side.is_gold and reading.settings.slice_by is not None

    def documents(self) -> Iterator[Document]:
        if not self._sample:
            return
        if not any(map(label_studio.is_task, self._sample)) and self._is_table():
            yield from self._rows()
            return
        if self._is_other_data():
            self._reading.give_up("it has no records with a text")
            return
        first = list(self._documents_of(self._sample))
        self._note_labels(first)
        if self._rest is None:
            if len(self._sample) == len(first) == 1:
                _stand_for_file(first[0], self._sample[0])
            self._finish()  # Before any document, so that a refusal comes before any score.
        yield from first
        del first
        if self._rest:
            yield from self._documents_of(self._rest)
            self._finish()
        yield from self._answers.rest()

    def _is_other_data(self) -> bool:
        """Whether it is one object of objects, whose texts and labels lie deeper than is read."""
        reading, (first, *others) = self._reading, self._sample
        if others or reading.template or reading.side.is_output or label_studio.is_task(first):
            return False
        if len(first.fields) < 2 or not all(opens_with(raw, "{") for raw in first.fields.values()):
            return False
        plan = self._planned(first)
        return not (plan.spans or plan.text in plan.keys or reading.settings.text_field)

    def _is_table(self) -> bool:
        plan, other = self._planned(self._sample[0]), self._reading.template
        if plan.spans or plan.is_prodigy or not plan.keys:
            return False
        if other and other.layers:
            if classes.follows_table(self._reading):
                return True
            if not self._reading.side.is_change or ENTITIES in other.layers:
                return False
        return bool(plan.layers.classes) or self._has_unnamed_classes()

    def _has_unnamed_classes(self) -> bool:
        rows = [{key: plain(raw) for key, raw in each.fields.items()} for each in self._sample]
        return likeness_of_rows(rows) >= Likeness.LIKELY

    def _rows(self) -> Iterator[Document]:
        from annogate.formats.table.documents import documents

        plan = self._planned(self._sample[0])
        table = classes.table_of(self._reading, plan, chain(self._sample, self._rest or ()))
        classes.name_columns(self._reading, plan)
        return documents(self._reading, table)

    def _documents_of(self, found: Iterable[Record]) -> Iterator[Document]:
        has_slices = self._reading.side.is_gold and self._reading.settings.slice_by
        for record in found:
            value = slice_of(record) if has_slices else None
            if value is not None:
                self._lacks_slices = False
            if "data" in record.fields and label_studio.is_task(record):
                made = self._task_reader().read(record)
            else:
                document = (self._documents or self._record_reader(record)).read(record)
                made = [document] if document else []
            for document in made:
                document.is_record, document.slice = True, value
            if "_input_hash" in record.fields:
                made = [each for one in made for each in self._answers.add(record, one)]
            yield from made

    def _task_reader(self) -> label_studio.Tasks:
        if self._tasks is None:
            sample = list(filter(label_studio.is_task, self._sample))
            self._tasks = label_studio.Tasks(self._file, sample)
        return self._tasks

    def _planned(self, record: Record) -> Plan:
        if self._plan is None:
            sample = [each for each in self._sample if not label_studio.is_task(each)] or [record]
            self._plan = Plan(
                self._reading, sample, self._file.every_record if self._rest else None
            )
        return self._plan

    def _record_reader(self, record: Record) -> Documents:
        plan, side = self._planned(record), self._reading.side
        for field, _ in plan.spans:
            if field.kind is Kind.UNREADABLE and (side.is_output or side.is_gold):
                fault = unknown_shape(field.key, field.example)
                raise CannotJudge(f"{self._reading.path}: {fault.message}. {fault.hint}")
        self._documents = Documents(self._file, plan)
        return self._documents

    def _note_labels(self, documents: list[Document]) -> None:
        labels = self._reading.summary.labels
        for document in documents:
            for layer, annotations in document.layers():
                labels.setdefault(layer, set()).update(labels_of(annotations))
        if self._rest:  # A layer that starts empty may not stay so.
            for layer in [layer for layer, found in labels.items() if not found]:
                del labels[layer]

    def _finish(self) -> None:
        file, plan, path = self._file, self._plan, self._reading.path
        file.report_lost()
        if self._lacks_slices and len(self._sample) > 1:
            wanted = self._reading.settings.slice_by or ""
            raise CannotJudge(
                f"slice-by is {quoted(wanted)}, but no record of {path} has that field. "
                f"{suggestion(wanted, self._sample[0].paths())}"
            )
        if plan is None or self._tasks:
            return
        if file.unparsed == file.answers >= _ENOUGH_ANSWERS:
            raise CannotJudge(
                f"{path}: none of the {file.answers:,} answers in {quoted(plan.spans[0][0].key)} "
                'holds JSON such as [{"text": "Ana", "label": "PER"}]. If the predictions are in '
                "another field, name it in the `span-field` setting."
            )
        if not (plan.spans or plan.layers.classes or plan.is_prodigy or plan.has_rows):
            self._report_no_spans(plan)

    def _report_no_spans(self, plan: Plan) -> None:
        side, first = self._reading.side, self._sample[0]
        others = plan.keys.keys() - {plan.text, plan.name}
        # Tools that write a file for each text leave out a list that would be empty.
        is_lone_text = not others and len(self._sample) == 1
        has_lists = any(isinstance(plan.fields[key].example, list) for key in others)
        fault = no_span_field([_with_inner_fields(plan, key) for key in plan.keys])
        if (side.is_output and not is_lone_text) or (side.is_gold and has_lists):
            raise CannotJudge(f"{self._reading.path}: {fault.message}. {fault.hint}")
        if others:
            first.report(fault)


def _with_inner_fields(plan: Plan, key: str) -> str:
    example = plan.fields[key].example
    inner = example[0] if isinstance(example, list) and example else example
    return f"{key} ({', '.join(list(inner)[:8])})" if isinstance(inner, dict) and inner else key


def _sampled(found: Iterator[Record]) -> tuple[list[Record], Iterator[Record] | None]:
    """The first records, and the rest if there are any."""
    sample: list[Record] = []
    size = 0
    for record in found:
        if len(sample) == _SAMPLE_RECORDS or size > _SAMPLE_CHARACTERS:
            return sample, chain([record], found)
        sample.append(record)
        size += len(record.source)
    return sample, None


def _stand_for_file(document: Document, record: Record) -> None:
    """A file's only record may be a whole document, and no item of a list."""
    is_whole = "denotations" in record.fields or "\n" in record.source.strip()
    document.is_record = not is_whole or LABELS in document.added
    # This only words its title in reports.
    if record.reading.path.lower().endswith(".json"):
        document.line = None
