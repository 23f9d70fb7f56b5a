"""Read records of tokens and tags: one document of one sentence for each record."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain

import numpy as np
from msgspec import DecodeError
from msgspec.json import Decoder

from annogate.errors import CannotJudge
from annogate.formats.columns import Choice, assign_layers, refuse_beside_copy
from annogate.formats.conll.decoding import UNREAD, Vocabulary
from annogate.formats.conll.documents import make_documents
from annogate.formats.conll.faults import tag_count, unnamed_tags
from annogate.formats.conll.lists import (
    codes_of,
    list_parser,
    read_tag_lists,
    sentence_tokens,
)
from annogate.formats.conll.tag_column import Decoded, TagColumn
from annogate.formats.conll.tags import MASKED
from annogate.formats.conll.tokens import Tokens
from annogate.formats.failures import Failures
from annogate.formats.predictions import gold_and_prediction_fields
from annogate.formats.reading import Reading
from annogate.formats.records.envelopes import unwrapped
from annogate.formats.records.faults import record_shape
from annogate.formats.records.file import name_of, slice_of
from annogate.formats.records.record import WHOLE, Record
from annogate.formats.records.stream import records
from annogate.formats.summary import checksum
from annogate.formats.tokens.beside import Beside
from annogate.formats.tokens.classes import add_class, choose_class_field, class_of
from annogate.formats.tokens.fields import Fields, UnusableFields
from annogate.formats.tokens.masks import TagList, unmask
from annogate.formats.tokens.tag_names import TagNames
from annogate.formats.tokens.tag_strings import with_tag_lists
from annogate.model import ENTITIES, NO_TOKEN, Document
from annogate.wording import quoted, suggestion

_SAMPLE_CHARACTERS = 200_000
_BATCH_TOKENS = 30_000
"""Enough to repay NumPy's overhead, and few enough that memory does not grow with the file."""

_OPENING_BYTES = 256
_OPENS_LISTS = re.compile(rb'(\xef\xbb\xbf)?\s*\[\s*\[\s*["\]\d-]')

_TAG_LISTS: Decoder[list[TagList]] = Decoder(list[TagList])
_TEXT = Decoder(str)
_WORDS = Decoder(list[str])
_TAGS: Decoder[TagList] = Decoder(TagList)


def read(reading: Reading) -> Iterator[Document]:
    if (bare := _bare_lists(reading)) is not None:
        names = partial(TagNames(reading).of_main, WHOLE)
        return iter(read_tag_lists(reading, *bare, names, is_one_document=True))
    return read_records(reading, unwrapped(records(reading)))


def _bare_lists(reading: Reading) -> tuple[list[TagList], list[int]] | None:
    """The tags of each sentence and its line, if the file is one array of lists of tags."""
    stream = reading.open()
    if stream is None:
        return [], []
    with stream:
        if not _OPENS_LISTS.match(stream.read(_OPENING_BYTES)):
            return None
    text = reading.text()
    if text is None:
        return [], []
    try:
        tag_lists = _TAG_LISTS.decode(text)
    except DecodeError:
        return None  # Read record by record, each fault has its place.
    if str(MASKED) in text:
        tag_lists = [[tag for tag in tags if tag != MASKED] for tags in tag_lists]
    rows = enumerate(text.split("\n"), 1)
    return tag_lists, [number for number, row in rows for _ in range(row.count("["))][1:]


def read_records(reading: Reading, written: Iterator[Record]) -> Iterator[Document]:
    found = with_tag_lists(written)
    sample, is_whole_file = _sample(found)
    if not sample:
        return
    names = TagNames(reading)
    try:
        fields = Fields(sample, names, is_whole_file=is_whole_file)
        columns = fields.columns()
    except UnusableFields as error:
        if error.is_other_data and not reading.template:
            reading.give_up("its records have neither tokens nor tags")
            return
        unread = sum(checksum(record.source) for record in chain(sample, found))
        reading.lose(str(unread), error.fault, sample[0].line)
        return
    choice = Choice(
        kind=ENTITIES,
        setting="tag-column",
        columns=columns,
        usual=fields.usual(columns),
        named=next((each for each in columns if each.name == fields.named), None),
        width=len(fields.known),
    )
    layers = assign_layers(reading, choice)
    chosen = {layer: column.name if column else None for layer, column in layers.items()}
    if reading.side.is_output and choice.named is None:
        refuse_beside_copy(reading, choice, layers, fields.unread_answers(columns))
    side = _Side(reading, fields, names, chosen, choose_class_field(reading, sample))
    # A setting narrows the run to one field. Under a mask, a token's number could mean either.
    beside = None if reading.settings.tag_column or fields.mask() else Beside(reading)
    for (documents,) in _batches(fields, [side], chain(sample, found), beside):
        yield from documents


def read_predictions(reading: Reading) -> Iterator[tuple[Document, Document]]:
    """Faults of the gold's field go to `reading.baseline`, and all others to `reading`."""
    gold = reading.baseline
    assert gold, "the gold's field needs a reading of its own"
    found = with_tag_lists(unwrapped(records(reading)))
    sample, is_whole_file = _sample(found)
    if not sample:
        return
    try:
        fields = Fields(sample, TagNames(reading), is_whole_file=is_whole_file)
        candidates = [column.name for column in fields.columns()]
    except UnusableFields as error:
        raise CannotJudge(f"{reading.path}: {error.fault.message}. {error.fault.hint}") from None
    reading.template = gold.summary
    sides = []
    for each, field in zip((gold, reading), _pair(gold, fields, candidates), strict=True):
        each.summary.layers[ENTITIES] = field
        sides.append(_Side(each, fields, TagNames(each), {ENTITIES: field}))
    for golds, predictions in _batches(fields, sides, chain(sample, found)):
        yield from zip(golds, predictions, strict=True)


def _pair(gold: Reading, fields: Fields, candidates: list[str]) -> tuple[str, str]:
    """The field of the gold and that of the predictions."""
    predicted, usual = fields.named, gold.settings.tag_column
    if usual == predicted or usual not in candidates:
        usual = None
    others = [each for each in candidates if each not in (predicted, usual)]
    if usual and predicted:
        return usual, predicted
    if (usual or predicted) and len(others) == 1:
        return usual or others[0], predicted or others[0]
    if not predicted and "ner_tags" in others:  # Beside it, chunk_tags is not the gold.
        others = [each for each in others if each not in ("chunk_tags", "pos_tags")]
    pair = gold_and_prediction_fields(
        gold.path, [*others, *filter(None, [predicted])], "tag-column"
    )
    if pair is None or predicted not in (None, pair[1]):
        raise CannotJudge(
            f"{gold.path} does not have two fields of tags whose names tell gold from predictions. "
            "Name the predictions in `tag-column`, and the gold in `gold.tag-column`. To score one "
            "file against another, name both: annogate score GOLD SYSTEM."
        )
    return usual or pair[0], pair[1]


def _sample(found: Iterator[Record]) -> tuple[list[Record], bool]:
    """The first records, and whether they are all."""
    sample, size = [], 0
    for record in found:
        sample.append(record)
        size += len(record.source)
        if size > _SAMPLE_CHARACTERS and len(sample) > 1:
            return sample, False
    return sample, True


class _Field:
    """The tags that one field has had since the last batch."""

    def __init__(
        self, key: str, column: TagColumn, vocabulary: Vocabulary, has_names: bool
    ) -> None:
        self.key = key
        self.tags: TagList = []
        self.column = column
        self.vocabulary = vocabulary
        self.has_names = has_names
        self.unnamed: dict[int, int] = {}
        """By line, a checksum of tags that are numbers with no names."""

    def decode(self, tokens: Tokens) -> Decoded:
        tags, self.tags = self.tags, []
        return self.column.decode(tokens, codes_of(tags, self.vocabulary))


class _Side:
    """The layers of the gold, of the predictions, or of a file that has only one of them."""

    def __init__(
        self,
        reading: Reading,
        fields: Fields,
        names: TagNames,
        layers: Mapping[str, str | None],
        class_field: str | None = None,
    ) -> None:
        self._class_field = class_field
        self._classes: list[str] = []
        self.reading = reading
        self.failures = Failures(reading)
        self._layers: dict[str, _Field | None] = dict.fromkeys(layers)
        habits: set[str] = set()
        gold_field = reading.template.layers.get(ENTITIES) if reading.template else None
        for layer, key in layers.items():
            if key is None:
                continue
            known: Sequence[str] = reading.settings.tag_names
            if fields.is_numbered(key):
                own = () if layer == ENTITIES else names.of_field(key)
                known = own or names.of_main(key, gold_field)
            dialect = fields.dialect(key, known)
            vocabulary = Vocabulary(list_parser(dialect, known))
            column = TagColumn(
                reading,
                vocabulary,
                self.failures,
                title=key if sum(map(bool, layers.values())) > 1 else "",
                bare_scheme=dialect.bare_scheme,
                habits=habits,
            )
            self._layers[layer] = _Field(key, column, vocabulary, bool(known))
        self.fields = [each for each in self._layers.values() if each]
        summary = reading.summary
        summary.text_fields = [
            key for key in fields.known if key in (fields.tokens, reading.settings.id_field or "id")
        ]
        summary.ignored = dict.fromkeys(
            (key for key in fields.known if key not in summary.fields), 0
        )
        self._read = {*summary.layers.values(), *summary.text_fields}

    def add(self, record: Record, tag_lists: Iterator[TagList | None], sentence: str) -> None:
        """Takes a list for each of its fields. `sentence` has a line end after each token."""
        count = sentence.count("\n")
        for field, tags in zip(self.fields, tag_lists, strict=False):
            if tags is None or len(tags) != count:
                tags = self._fitted(record, field, tags, sentence)
            if tags and isinstance(tags[0], int) and not field.has_names:
                field.unnamed[record.line] = checksum(repr(tags), field.unnamed.get(record.line, 0))
                tags = [UNREAD] * count
            field.tags += tags
        if self._class_field:
            self._classes.append(class_of(record, self._class_field))
        if self.reading.side.is_change:
            ignored = self.reading.summary.ignored
            for key in record.fields.keys() - self._read:
                ignored[key] = checksum(bytes(record.fields[key]), ignored.get(key, 0))

    def documents(self, tokens: Tokens, *, lacks_tokens: bool) -> list[Document]:
        layers = {
            layer: each.decode(tokens) if each else None for layer, each in self._layers.items()
        }
        main = self._layers[ENTITIES]
        more = {"is_record": True, "lacks_tokens": lacks_tokens}
        name = main.key if main else "none"
        documents = list(make_documents(self.reading, tokens, layers, name, **more))
        for document, label in zip(documents, self._classes, strict=False):
            add_class(document, label)
        self._classes = []
        return documents

    def note_layers(self) -> None:
        """Stop accounting for fields as ignored once they are layers."""
        self._read.update(self.reading.summary.layers.values())

    def finish(self, record_count: int) -> None:
        self.failures.report(record_count)
        for field in self.fields:
            if field.unnamed:
                unread = str(sum(field.unnamed.values()))
                self.reading.lose(unread, unnamed_tags(quoted(field.key)), min(field.unnamed))

    def _fitted(
        self, record: Record, field: _Field, tags: TagList | None, sentence: str
    ) -> TagList:
        """Report tags that are missing or too many, and give one for each token."""
        count = sentence.count("\n")
        if tags is not None:
            fault = tag_count(count, len(tags), sentence.removesuffix("\n"))
            self.failures.add(fault, record.place())
        elif field is self._layers[ENTITIES]:  # A record need not have every added layer.
            _report_absent(record, field.key, self.failures)
        return [*(tags or ()), *[UNREAD] * count][:count]


def _batches(
    fields: Fields, sides: Sequence[_Side], found: Iterable[Record], beside: Beside | None = None
) -> Iterator[list[list[Document]]]:
    """For each batch of records, the documents of each side."""
    batch, gold = _Batch(fields, sides), sides[0].reading
    count = 0
    lacks_slices = bool(gold.settings.slice_by) and gold.side.is_gold
    for record in found:
        lacks_slices = lacks_slices and slice_of(record) is None
        batch.add(record)
        count += 1
        if batch.size >= _BATCH_TOKENS:
            yield batch.documents(beside)
            batch = _Batch(fields, sides)
    if lacks_slices and count > 1:  # A folder may have one record in each file.
        raise CannotJudge(
            f"slice-by is {quoted(gold.settings.slice_by or '')}, but no record of {gold.path} has "
            f"that field. {suggestion(gold.settings.slice_by or '', fields.known)}"
        )
    last = batch.documents(beside)
    if beside:
        beside.finish()
    for side in sides:
        side.finish(count)
    yield last


class _Batch:
    """Gathers the tokens of many records, to decode their tags together."""

    def __init__(self, fields: Fields, sides: Sequence[_Side]) -> None:
        self._fields = fields
        self._sides = sides
        self._keys = [field.key for side in sides for field in side.fields]
        self._mask = fields.mask()
        self._id_field = sides[0].reading.settings.id_field or "id"
        self._slice_by = sides[0].reading.settings.slice_by
        self._sentences: list[str] = []
        """With a line end after each token, so that tokens are found without measuring each."""
        self._bounds = [0]
        self._records: list[Record] = []
        self._lines: list[int] = []
        self._names: list[str | None] = []
        self._slices: list[str | None] = []

    @property
    def size(self) -> int:
        return self._bounds[-1] + len(self._lines)

    def add(self, record: Record) -> None:
        words = self._words(record)
        if words is None and self._fields.tokens:
            _report_absent(record, self._fields.tokens, self._sides[-1].failures)
            return
        tag_lists = [record.get(key, _TAGS) for key in self._keys]
        if self._mask and MASKED in (mask := record.get(self._mask, _TAGS) or []):
            words, tag_lists = unmask(words, tag_lists, mask)
        if words is None:
            words = [NO_TOKEN] * len(next(filter(None, tag_lists), ()))
        sentence = "\n".join([*words, ""])
        if sentence.count("\n") > len(words):
            sentence = "".join([word.replace("\n", " ") + "\n" for word in words])
        remaining = iter(tag_lists)
        for side in self._sides:
            side.add(record, remaining, sentence)
        self._sentences.append(sentence)
        self._records.append(record)
        self._bounds.append(self._bounds[-1] + len(words))
        self._lines.append(record.line)
        self._names.append(name_of(record, self._id_field))
        if self._slice_by:
            self._slices.append(slice_of(record))

    def documents(self, beside: Beside | None) -> list[list[Document]]:
        words, bounds = "".join(self._sentences), np.array(self._bounds)
        tokens = sentence_tokens(words, bounds, self._lines, self._names)
        made = [
            side.documents(tokens, lacks_tokens=not self._fields.tokens) for side in self._sides
        ]
        for document, value in zip(made[0], self._slices, strict=False):
            document.slice = value
        if beside:
            beside.add_to(made[0], self._records, self._sentences)
            self._sides[0].note_layers()
        return made

    def _words(self, record: Record) -> list[str] | None:
        if self._fields.tokens is None:
            return None
        if not self._fields.is_text:
            return record.get(self._fields.tokens, _WORDS)
        text = record.get(self._fields.tokens, _TEXT)
        return None if text is None else text.split()


def _report_absent(record: Record, field: str, failures: Failures) -> None:
    if record.is_whole:  # Otherwise the field is there, and has been reported for its shape.
        fault = record_shape(f"the record has no {quoted(field)}", field, "Add the list.")
        failures.lose(record.source, fault, record.line)
