"""Which field of a file's records is the text, the id and each layer. It is chosen once, from the
first records, and extended when a later record brings a field that they lack."""

from collections.abc import Callable, Iterable, Sequence

from annogate import limits
from annogate.formats.faults import unknown_column
from annogate.formats.reading import Reading
from annogate.formats.records import layers, names, pubannotation
from annogate.formats.records.contents import DENOTATIONS, Contents
from annogate.formats.records.fields import Field, Kind
from annogate.formats.records.ignored import fields_by_layer
from annogate.formats.records.record import Record, is_filled
from annogate.model import COREFERENCE, ENTITIES, RELATIONS

_IDS_OF_TOOLS = frozenset({*names.PRODIGY, "sourceid", "divid", "annotator", "annotation_id"})


class Plan(Contents):
    def __init__(
        self,
        reading: Reading,
        sample: Sequence[Record],
        whole_file: Callable[[], Iterable[Record]] | None,
    ) -> None:
        super().__init__(reading, sample, whole_file)
        self.layers = layers.choose(reading, self.fields, self.examples)
        self._check_settings(sample[0])
        self._settle()

    def prepare(self, record: Record) -> None:
        """Open a record, and take in any of its fields that are new."""
        if self._paths or self._has_labels_for_keys:
            self.open(record)
        fields = record.fields
        if not self._known.issuperset(fields):
            self._learn(record, [key for key in fields if key not in self._known])
        for key in self._empty:
            if key in fields and is_filled(fields[key]):
                self._learn(record, [key])

    def count_tokens(self) -> None:
        """The tokens are the text."""
        self.text = self.tokens or self.text
        self.layers.take_clusters(self.fields)
        self._settle()

    def _learn(self, record: Record, keys: list[str]) -> None:
        for key in keys:
            self.keys[key] = None
            self.fields[key] = self._field(key, [record])
        self.is_pubannotation = self.is_pubannotation or not names.PUBANNOTATION.isdisjoint(keys)
        self.is_prodigy = self.is_prodigy or not names.PRODIGY.isdisjoint(keys)
        if self.is_pubannotation and DENOTATIONS not in self.fields:
            self.fields[DENOTATIONS] = Field(DENOTATIONS, Kind.SPANS)
            keys = [*keys, DENOTATIONS]
        for key in keys:
            self.layers.add(self.fields[key], record)
        self._settle(keys)

    def _settle(self, new: Iterable[str] | None = None) -> None:
        """Bring what follows from the layers up to date, and give the account of the fields."""
        if new is None:
            self._known: set[str] = set()
            self._empty: list[str] = []
            self.read_keys: set[str] = set()
            for key in self.keys:  # What lay around the records stays ignored.
                self._reading.summary.ignored.pop(key, None)
            new = list(self.keys)
        new = [key for key in new if key in self.keys]
        self._known.update(new)
        may_fill = dict.fromkeys([*self._empty, *new])
        self._empty = [key for key in may_fill if self.fields[key].kind is Kind.EMPTY]
        del self._empty[limits.SPAN_FIELDS :]
        self.spans = [(self.fields[key], layer) for key, layer in self.layers.spans.items()]
        self.has_rows = "annotation_id" in self.keys or any(
            field.is_label_studio for field, _ in self.spans
        )
        self._summarise(new)

    def _summarise(self, new: list[str]) -> None:
        chosen, summary = self.layers, self._reading.summary
        scored = {**chosen.spans, **chosen.classes}
        if chosen.relations:
            scored[chosen.relations] = RELATIONS
        if chosen.clusters:
            scored[chosen.clusters] = COREFERENCE
        if chosen.spans.get(DENOTATIONS) == ENTITIES:
            scored |= {key: each for key, each in pubannotation.LAYERS.items() if key in self.keys}
        summary.layers.update(fields_by_layer(scored))
        own = (self.text, self.name, self.position, *sorted(_IDS_OF_TOOLS))
        summary.text_fields = [k for k in own if k and k in self.keys and k not in scored]
        self.read_keys = {*scored, *summary.text_fields}
        if self._reading.settings.track:  # It leaves the other tracks unread.
            self.read_keys.discard("tracks")
        for key in new:
            if key in self.read_keys:
                summary.ignored.pop(key, None)
            else:
                summary.ignored.setdefault(key, 0)

    def _check_settings(self, first: Record) -> None:
        """A setting applies to each side that has its field. It is wrong if neither has."""
        reading = self._reading
        if reading.side.is_gold:
            return
        elsewhere = reading.template.fields if reading.template else set()
        known = {*self.keys, *elsewhere, *(k for each in elsewhere for k in each.split("+"))}
        settings = ["span-field"] if reading.side.is_output else ["span-field", "id-field"]
        for setting in settings:
            name = reading.settings.value(setting)
            if name and name not in known:
                first.report(unknown_column(setting, name, list(self.keys)))
