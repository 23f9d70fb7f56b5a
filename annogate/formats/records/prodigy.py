"""What Prodigy adds to a record: whose answer it is, the input that it answers, and its tokens."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from msgspec import Raw, Struct, ValidationError
from msgspec.json import Decoder

from annogate.formats.faults import dialect
from annogate.formats.records import names
from annogate.formats.records.faults import (
    conflicting_answers,
    repeated_task,
    span_off_tokens,
    token_out_of_range,
)
from annogate.formats.records.file import ID, RecordFile
from annogate.formats.records.record import NULL, Offset, Record
from annogate.formats.records.spans import Found
from annogate.formats.records.units import is_within_word
from annogate.model import ENTITIES, Annotation, Document, Entity, Place


class Stretch(Struct, gc=False):
    """A token, or one end of a relation."""

    start: Offset
    end: Offset
    label: str | None = None


TOKENS = Decoder(list[Stretch])
_REFUSALS = [Raw(f'"{each}"'.encode()) for each in names.REFUSED]


def is_refused(record: Record) -> bool:
    return record.fields.get("answer") in _REFUSALS


def is_wanted(record: Record, file: RecordFile) -> bool:
    if not ("_annotator_id" in record.fields or "_session_id" in record.fields):
        return True
    annotators = _annotators(record)
    if chosen := file.chosen(record, "annotator", _annotators):
        return chosen in annotators
    if annotators and (task := record.get("_task_hash", ID)) is not None:
        first = file.annotator_of_task.setdefault(task, annotators[0])
        if first != annotators[0]:
            file.report_once(record, repeated_task(first, annotators[0]))
    return True


def _annotators(record: Record) -> list[str]:
    name = record.get("_annotator_id", ID) or record.get("_session_id", ID)
    return [str(name)] if name else []


def is_manual_view(record: Record) -> bool:
    """That view cannot show spans that overlap."""
    return record.fields.get("_view_id") == Raw(b'"ner_manual"')


def check_tokens(record: Record, file: RecordFile, found: Found, text: str) -> None:
    """Training goes by the record's tokens, and skips a span that is not made of them."""
    try:
        tokens = TOKENS.decode(record.fields["tokens"])
    except ValidationError:
        return  # They are words with no offsets.
    if not tokens:
        return
    starts: set[int] = set()
    ends: set[int] = set()
    for entity, quote, item in zip(found.entities, found.quotes, found.items, strict=True):
        first: Any = getattr(item, "token_start", None)
        last: Any = getattr(item, "token_end", None)
        has_numbers = type(first) is int and type(last) is int
        if has_numbers and _edges(tokens, first, last) == (entity.start, entity.end):
            continue
        if not starts:
            starts, ends = {each.start for each in tokens}, {each.end for each in tokens}
        if has_numbers and _edges(tokens, first, last - 1) == (entity.start, entity.end):
            habit = "token_end is one past a span's last token"
            file.report_once(record, dialect(habit, "give the last token, as Prodigy does"))
        elif has_numbers and _edges(tokens, first, last) is None:
            record.report_at(item, token_out_of_range(first, last, len(tokens), entity.label))
        elif _is_left_to_other_rules(entity, quote, text):
            continue
        elif entity.start not in starts or entity.end not in ends:
            problem = "starts or ends inside one of the record's tokens"
            record.report_at(item, span_off_tokens(entity.label, entity.covered(text), problem))
        elif has_numbers:
            problem = f"is not at its tokens, {first} to {last}"
            record.report_at(item, span_off_tokens(entity.label, entity.covered(text), problem))


def _edges(tokens: list[Stretch], first: Any, last: Any) -> tuple[int, int] | None:
    return (tokens[first].start, tokens[last].end) if 0 <= first <= last < len(tokens) else None


def _is_left_to_other_rules(entity: Entity, quote: str | None, text: str) -> bool:
    covered = entity.covered(text)
    if not 0 <= entity.start < entity.end <= len(text) or quote not in (None, covered):
        return True
    is_cut = is_within_word(text, entity.start) or is_within_word(text, entity.end)
    return is_cut or covered != covered.strip()


def _inputs(record: Record) -> list[str]:
    """What tells one annotator's answers on one input, if the record is such an answer."""
    fields = record.fields
    if "_input_hash" not in fields:
        return []
    annotator = fields.get("_annotator_id") or fields.get("_session_id") or NULL
    return [f"{str(fields['_input_hash'], 'utf-8')} {str(annotator, 'utf-8')}"]


class Answers:
    """Merges one annotator's answers on one input, as Prodigy does before it trains.

    A pass over the file counts them first, so only the inputs that repeat are held.
    """

    def __init__(self, file: RecordFile) -> None:
        self._file = file
        self._awaited: Counter[str] | None = None
        self._held: dict[str, list[Document]] = {}

    def add(self, record: Record, document: Document) -> list[Document]:
        """The documents that are now complete."""
        if self._awaited is None:
            counts = self._file.survey(_inputs)
            self._awaited = Counter({key: count for key, count in counts.items() if count > 1})
            counts.clear()
        (key,) = _inputs(record)
        if key not in self._awaited:
            return [document]
        self._held.setdefault(key, []).append(document)
        is_complete = len(self._held[key]) == self._awaited[key]
        return list(self._merged(self._held.pop(key))) if is_complete else []

    def rest(self) -> Iterator[Document]:
        for answers in self._held.values():
            yield from self._merged(answers)

    def _merged(self, answers: list[Document]) -> Iterator[Document]:
        """A text that was edited under its old hash is another input."""
        by_text: dict[str | None, list[Document]] = {}
        for each in answers:
            by_text.setdefault(each.text, []).append(each)
        for same in by_text.values():
            yield same[0] if len(same) == 1 else self._one_of(same)

    def _one_of(self, answers: list[Document]) -> Document:
        layers: dict[str, list[Any]] = {}
        origins: dict[str, list[tuple[Document, int]]] = {}
        earlier: set[tuple[str, Annotation]] = set()
        labels: dict[tuple[int, int], str] = {}
        for answer in answers:
            new = [
                (layer, index, each)
                for layer, annotations in answer.layers()
                for index, each in enumerate(annotations)
                if (layer, each) not in earlier
            ]
            for layer, index, each in new:
                layers.setdefault(layer, []).append(each)
                origins.setdefault(layer, []).append((answer, index))
                if layer == ENTITIES and isinstance(each, Entity):
                    self._check_label(answer, index, labels.get((each.start, each.end)))
            earlier.update((layer, each) for layer, _, each in new)
            labels |= {(each.start, each.end): each.label for each in answer.entities}

        def locate(layer: str, index: int) -> Place:
            answer, own_index = origins[layer][index]
            return answer.locate(layer, own_index)

        first, main = answers[0], origins.get(ENTITIES, [])
        added = {layer for each in answers for layer in each.added}
        return Document(
            path=first.path,
            name=next((each.name for each in answers if each.name), None),
            line=first.line,
            slice=first.slice,
            text=first.text,
            entities=layers.pop(ENTITIES, []),
            lacks_entities=first.lacks_entities,
            quotes=[each.quotes[index] if each.quotes else None for each, index in main],
            confidences=[e.confidences[index] if e.confidences else None for e, index in main],
            added={layer: layers.pop(layer, []) for layer in sorted(added)},
            links=layers,
            is_record=True,
            copies=sum(list(each.layers()) == list(first.layers()) for each in answers[1:]),
            is_flat=all(each.is_flat for each in answers),
            choices=first.choices,
            locate=locate,
        )

    def _check_label(self, answer: Document, index: int, earlier_label: str | None) -> None:
        if earlier_label is not None:
            entity = answer.entities[index]
            fault = conflicting_answers(answer.quote(entity), earlier_label, entity.label)
            self._file.reading.side.log.add(fault, answer.locate(ENTITIES, index))
