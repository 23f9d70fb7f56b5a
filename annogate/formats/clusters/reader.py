"""Reads chains from JSON: a mention is its first and last token, counted through the document."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain

from msgspec.json import Decoder

from annogate.formats.chains import checked_chains, faults
from annogate.formats.columns import is_for_other_side
from annogate.formats.faults import duplicate_id, unknown_column
from annogate.formats.predictions import (
    filled_fields,
    gold_and_prediction_fields,
    is_named_gold,
    is_named_prediction,
    prediction_field,
)
from annogate.formats.reading import Reading
from annogate.formats.records.faults import record_shape
from annogate.formats.records.record import Offset, Record
from annogate.formats.records.stream import records
from annogate.formats.summary import checksum
from annogate.model import COREFERENCE, MENTION, MENTIONS, NO_TOKEN, Document, Entity, Place
from annogate.wording import counted, quoted

_ID_FIELDS = ("doc_key", "id", "document_id", "doc_id")
_TOKEN_FIELDS = ("sentences", "tokens", "words")
_SETTING = "span-field"

_ID: Decoder[str | int] = Decoder(str | int)
_SENTENCES = Decoder(list[list[str]])
_TOKENS = Decoder(list[str])
_CLUSTERS = Decoder(list[list[list[Offset]]])

_MANY_MENTIONS = 30
"""Among so many, some are a single token."""
_MOST_UNSEEN_TOKENS = 1_000_000


def read(reading: Reading) -> Iterator[Document]:
    rest = records(reading)
    first = next(rest, None)
    if first is None or not _has_named_field(first, reading):
        return
    fields = _cluster_fields(first, reading.settings.span_field)
    if reading.side.is_output:
        gold_fields = filled_fields(reading.template)
        field = prediction_field(reading.path, fields, gold_fields, _SETTING)
    else:
        field = reading.template.layers.get(MENTIONS) if reading.template else None
        field = field if field in fields else next(iter(fields), None)
    file = _File(reading, field or "clusters")
    for record in chain([first], rest):
        if document := file.document(record):
            yield document


def read_both(reading: Reading) -> Iterator[tuple[Document, Document]] | None:
    """The gold and the predictions of each record, or None if the file does not have both."""
    gold_reading = reading.baseline or reading
    rest = records(reading)
    first = next(rest, None)
    if first is None:
        return None
    if not _has_named_field(first, reading):
        return iter(())
    fields = _both_fields(first, gold_reading, reading)
    if fields is None:
        return None
    gold, predicted = _File(gold_reading, fields[0]), _File(reading, fields[1])
    pairs = ((gold.document(each), predicted.document(each)) for each in chain([first], rest))
    return ((one, other) for one, other in pairs if one and other)


def _has_named_field(record: Record, reading: Reading) -> bool:
    """False, with a finding, if the setting names a field that neither side has."""
    named = reading.settings.span_field
    if not named or named in record.fields or is_for_other_side(reading, _SETTING, named):
        return True
    fault = unknown_column(_SETTING, named, list(record.fields))
    reading.lose(reading.data() or b"", fault, record.line)
    return False


def _cluster_fields(record: Record, named: str | None = None) -> list[str]:
    """The fields that could hold the chains, with the one for gold first."""
    if named and named in record.fields:
        return [named]
    fields = [name for name in record.fields if name.endswith("clusters")]
    return sorted(fields, key=lambda name: (is_named_prediction(name), name != "clusters"))


def _both_fields(record: Record, gold: Reading, predicted: Reading) -> tuple[str, str] | None:
    fields = _cluster_fields(record)
    named, gold_named = predicted.settings.span_field, gold.settings.span_field
    if gold_named == named:  # One setting reaches both sides, and is meant for the predictions.
        gold_named = None
    if not (named or gold_named):
        return gold_and_prediction_fields(predicted.path, fields, _SETTING)
    others = [name for name in fields if name not in (named, gold_named)]
    if not gold_named:
        golds = [name for name in others if not is_named_prediction(name)]
        golds = [name for name in golds if is_named_gold(name)] or golds
        gold_named = golds[0] if len(golds) == 1 else None
    named = named or prediction_field(predicted.path, others, (), _SETTING)
    return (gold_named, named) if gold_named and named else None


class _File:
    def __init__(self, reading: Reading, field: str) -> None:
        self._reading, self._field = reading, field
        self._first_lines: dict[str, int] = {}
        self._has_reported_ends = False
        reading.summary.layers[MENTIONS] = field

    def document(self, record: Record) -> Document | None:
        id_field = next((name for name in _ID_FIELDS if name in record.fields), None)
        token_field = next((name for name in _TOKEN_FIELDS if name in record.fields), None)
        self._account_for(record, [name for name in (id_field, token_field) if name])
        name = self._name(record, id_field)
        # Only system output may leave out its tokens.
        needed = self._field if token_field or self._reading.side.is_output else "sentences"
        if needed not in record.fields:
            fault = record_shape(f"the record has no {quoted(needed)}", needed, "Add it.")
            self._reading.lose(record.source, fault, record.line, record.column)
            return None
        clusters = record.get(self._field, _CLUSTERS) or []
        sentences = _sentences(record, token_field) if token_field else _unseen_tokens(clusters)
        if not record.is_whole:
            self._reading.summary.lost.append(checksum(record.source))
            return None

        text = "".join([" ".join(sentence) + "\n" for sentence in sentences if sentence])
        mentions, steps = self._mentions(record, clusters, sentences)

        def locate(layer: str, index: int) -> Place:
            return record.place((self._field, *steps[index]))

        log = self._reading.side.log
        chains = checked_chains(
            mentions,
            [str(cluster) for cluster, _ in steps],
            text,
            lambda fault, index: log.add(fault, locate(COREFERENCE, index), name),
        )
        return Document(
            path=self._reading.path,
            name=name,
            line=record.line,
            text=text,
            entities=[],
            lacks_entities=True,
            chains=chains,
            segmented=True,
            lacks_tokens=token_field is None,
            locate=locate,
        )

    def _name(self, record: Record, field: str | None) -> str | None:
        written = record.get(field, _ID) if field else None
        if written is None:
            return None
        name = str(written)
        if name in self._first_lines:
            record.report(duplicate_id(name, self._first_lines[name], name))
        self._first_lines.setdefault(name, record.line)
        return name

    def _account_for(self, record: Record, text_fields: list[str]) -> None:
        summary = self._reading.summary
        summary.text_fields += [name for name in text_fields if name not in summary.text_fields]
        for name, value in record.fields.items():
            if name != self._field and name not in text_fields:
                content = bytes(value) if self._reading.side.is_change else b""
                summary.ignored[name] = checksum(content, summary.ignored.get(name, 0))

    def _mentions(
        self, record: Record, clusters: list[list[list[int]]], sentences: Sequence[list[str]]
    ) -> tuple[list[Entity], list[tuple[int, int]]]:
        """Each mention, and its place among the clusters."""
        lengths = [len(token) + 1 for sentence in sentences for token in sentence]
        offsets = list(accumulate(lengths, initial=0))
        sentence_starts = list(accumulate(map(len, sentences), initial=0))
        mentions, steps, single_tokens = [], [], 0
        for cluster, members in enumerate(clusters):
            for member, numbers in enumerate(members):
                if tokens := _tokens_of(numbers, sentence_starts):
                    mentions.append(Entity(offsets[tokens[0]], offsets[tokens[1] + 1] - 1, MENTION))
                    steps.append((cluster, member))
                    single_tokens += tokens[0] == tokens[1]
                else:
                    fault = faults.impossible_mention(
                        str(numbers[:4]),
                        f"does not lie within the record's {counted(len(lengths), 'token')}",
                        "Write [first, last], counted from 0 through the whole document.",
                    )
                    record.report(fault, (self._field, cluster, member))
        if len(mentions) >= _MANY_MENTIONS and not (single_tokens or self._has_reported_ends):
            self._has_reported_ends = True
            record.report(faults.exclusive_ends(len(mentions)), (self._field,))
        return mentions, steps


def _tokens_of(numbers: list[int], sentence_starts: list[int]) -> tuple[int, int] | None:
    """A mention's first and last token, if it has any."""
    limit = sentence_starts[-1]
    if len(numbers) == 2:
        first, last = numbers
    elif len(numbers) == 3 and 0 <= numbers[0] < len(sentence_starts) - 1 and numbers[1] >= 0:
        # PreCo's form: the sentence, the first token in it, and the token after the last.
        start, limit = sentence_starts[numbers[0] : numbers[0] + 2]
        first, last = start + numbers[1], start + numbers[2] - 1
    else:
        return None
    return (first, last) if 0 <= first <= last < limit else None


def _sentences(record: Record, field: str) -> list[list[str]]:
    if bytes(record.fields[field])[1:].lstrip().startswith(b"["):
        found = record.get(field, _SENTENCES) or []
    else:
        found = [record.get(field, _TOKENS) or []]
    # A blank token would leave a mention of it with no text.
    return [[token.strip().replace("\n", " ") or NO_TOKEN for token in each] for each in found]


def _unseen_tokens(clusters: list[list[list[int]]]) -> list[list[str]]:
    """For output with no tokens: as many as its mentions need."""
    last = max((numbers[-1] for members in clusters for numbers in members if numbers), default=0)
    return [[NO_TOKEN] * min(last + 1, _MOST_UNSEEN_TOKENS)]
