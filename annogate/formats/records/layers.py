"""Which layer each field of spans, classes or relations is read as."""

from collections.abc import Mapping, Sequence

from msgspec import Raw

from annogate import limits
from annogate.errors import CannotJudge
from annogate.formats.predictions import (
    filled_fields,
    is_named_gold,
    is_named_prediction,
    prediction_field,
)
from annogate.formats.reading import Reading
from annogate.formats.records import names
from annogate.formats.records.fields import (
    Field,
    Kind,
    gold_labels,
    is_relations,
    may_be_prediction,
)
from annogate.formats.records.record import WHOLE, Record, is_filled, opens_with
from annogate.formats.records.relations import Form, form_of
from annogate.model import ENTITIES, LABELS, kind_of
from annogate.wording import listed, quoted, visible


class Layers:
    def __init__(self, reading: Reading, examples: Sequence[Record]) -> None:
        self.spans: dict[str, str] = {}
        """The layer of each field. The main layer may have several."""
        self.classes: dict[str, str] = {}
        self.relations: str | None = None
        self.relation_form: Form | None = None
        self.clusters: str | None = None
        self.is_beside_gold = False
        """The main field is not the record's first, so plain `relations` are another's."""
        self._reading = reading
        self._examples = examples
        self._fields: dict[str, Field] = {}

    @property
    def main(self) -> list[str]:
        return [key for key, layer in self.spans.items() if layer == ENTITIES]

    def add(self, field: Field, record: Record) -> None:
        """Take in a field that a later record is the first to have, or to fill."""
        key, reading = field.key, self._reading
        if field.kind is Kind.RELATIONS and self.relations is None:
            self.take_relations([field])
        elif field.kind is Kind.CLASSES and key in names.CLASSES and key not in self.spans:
            if not reading.side.is_output:
                self.take_class(field)
        elif (
            not field.holds_spans or key in self.spans or reading.settings.span_field in self.spans
        ):
            return
        elif not reading.side.is_output:
            if not (reading.side.is_gold and (is_named_prediction(key) or field.kind is Kind.TAGS)):
                self.take_spans(field, [record])
        elif self.is_beside_gold or is_named_prediction(key) or self.is_apart(field, [record]):
            if key not in _template_layers(reading):
                raise CannotJudge(
                    f"{reading.path} has spans in {quoted(key)} from line {record.line} on, but "
                    "not before. Name the field of the predictions in the `span-field` setting."
                )
        else:
            self.take(field, ENTITIES)

    def take(self, field: Field, layer: str) -> None:
        _check_count(self._reading, len(self.spans) + 1)
        self.spans[field.key] = layer
        self._fields[field.key] = field

    def take_spans(self, field: Field, records: Sequence[Record]) -> None:
        is_added = self.is_apart(field, records)
        self.take(field, f"{ENTITIES}:{field.key}" if is_added else ENTITIES)

    def is_apart(self, field: Field, records: Sequence[Record]) -> bool:
        """Whether a record has both this field and the main one, as two layers."""
        mains = [self._fields[key] for key in self.main]
        return any(_are_apart(field, main, records, self._reading) for main in mains)

    def take_class(self, field: Field) -> None:
        if field.key not in self.classes and len(self.classes) < limits.SPAN_FIELDS:
            layer = _template_layers(self._reading).get(field.key, "")
            if not layer.startswith(LABELS):
                layer = f"{LABELS}:{field.key}" if LABELS in self.classes.values() else LABELS
            self.classes[field.key] = layer

    def take_relations(self, fields: Sequence[Field]) -> None:
        forms = {each.key: form_of(each.example) for each in fields}
        # A model's field is the one to score even if it is empty.
        keys = [key for key, form in forms.items() if form or is_named_prediction(key)]
        self.relations = self._main_one(keys)
        self.relation_form = forms.get(self.relations or "")

    def take_clusters(self, fields: Mapping[str, Field]) -> None:
        self.clusters = self._main_one([key for key in fields if key.endswith("clusters")])
        if "vertexSet" in self.main:
            self.clusters = "vertexSet"

    def _main_one(self, keys: list[str]) -> str | None:
        """The field that goes with the main spans, of those for gold and for predictions."""
        predicted = [key for key in keys if is_named_prediction(key)]
        plain = [] if self.is_beside_gold else [key for key in keys if key not in predicted]
        is_model = self._reading.side.is_output or any(map(is_named_prediction, self.main))
        return next(iter(predicted + plain if is_model else plain), None)


def choose(reading: Reading, fields: Mapping[str, Field], examples: Sequence[Record]) -> Layers:
    layers = Layers(reading, examples)
    candidates = _ranked(reading, fields)
    named = reading.settings.span_field
    if named and named in fields:
        layers.take(fields[named], ENTITIES)
    elif reading.side.is_output:
        _check_count(reading, len(candidates))
        _take_predictions(layers, reading, candidates, fields, examples)
    else:
        _take_every_field(layers, reading, candidates, fields, examples)
    first = next((each for each in candidates if each.kind is not Kind.EMPTY), None)
    layers.is_beside_gold = first is not None and first.key not in layers.spans
    layers.take_relations(
        [
            each
            for each in fields.values()
            if each.kind is Kind.RELATIONS or (each.kind is Kind.EMPTY and is_relations(each.key))
        ]
    )
    if named not in fields:
        _take_classes(layers, reading, fields)
    return layers


def _check_count(reading: Reading, count: int) -> None:
    if count > limits.SPAN_FIELDS:
        raise CannotJudge(
            f"{reading.path} has spans in over {limits.SPAN_FIELDS} fields. Give each text a "
            "record of its own, or name the field to read in the `span-field` setting."
        )


def may_fill(field: Field) -> bool:
    """Whether a field that is empty could hold spans in another record."""
    is_other = field.key in names.NEVER_SPANS or field.key in ("cats", "accept", "error")
    return field.kind is Kind.EMPTY and not (is_other or is_relations(field.key))


def _ranked(reading: Reading, fields: Mapping[str, Field]) -> list[Field]:
    """The fields that hold spans or are named for them, with the main one first."""
    is_named = (*names.SPANS, WHOLE, *(names.ANSWERS if reading.side.is_output else ()))
    found = [
        each
        for each in fields.values()
        if each.holds_spans
        or (may_fill(each) and (each.key in is_named or may_be_prediction(each.key)))
    ]
    doccano = _doccano_field(fields)

    def rank(field: Field) -> tuple[bool, ...]:
        key = field.key
        is_empty, is_tags = field.kind is Kind.EMPTY, field.kind is Kind.TAGS
        return (key != doccano, is_empty, is_named_prediction(key), is_tags)

    usual = {key: index for index, key in enumerate(names.SPANS)}
    return sorted(found, key=lambda each: (rank(each), usual.get(each.key, len(usual))))


def _doccano_field(fields: Mapping[str, Field]) -> str | None:
    """doccano copies an import's other fields into its export. The people's work is in `label`,
    or in a project with relations, in objects under `entities`."""
    label, entities = fields.get("label"), fields.get("entities")
    if not label or (entities and entities.spelling and entities.spelling.start == "start_offset"):
        return None
    has_triples = label.spelling is not None and label.spelling.is_list
    return "label" if "Comments" in fields or (has_triples and "id" in fields) else None


def _are_apart(one: Field, other: Field, records: Sequence[Record], reading: Reading) -> bool:
    keys = {one.key, other.key}
    is_output = reading.side.is_output
    if keys == {"ents", "spans"} and (not is_output or {one.nesting, other.nesting} != {None}):
        return False
    if one.is_label_studio and other.is_label_studio and not is_output:
        return False  # A project's controls are one layer, as in the full export.
    both = [record.fields for record in records if keys <= record.fields.keys()]
    if is_output or Kind.TAGS in (one.kind, other.kind) or not keys <= set(names.SPANS):
        return bool(both)
    # Tools write their usual field even if it is empty, beside another's.
    return any(all(_has_items(fields[key]) for key in keys) for fields in both)


def _has_items(raw: Raw) -> bool:
    return is_filled(raw) and not opens_with(raw, '"')


def _template_layers(reading: Reading) -> dict[str, str]:
    """The layer of each field of the gold, or of the base."""
    layers = reading.template.layers if reading.template else {}
    return {key: layer for layer, keys in layers.items() for key in (keys, *keys.split("+"))}


def _take_every_field(
    layers: Layers,
    reading: Reading,
    candidates: list[Field],
    fields: Mapping[str, Field],
    examples: Sequence[Record],
) -> None:
    before = _template_layers(reading)
    for key, layer in before.items():
        field = fields.get(key)
        is_spans = field is not None and (field.holds_spans or field.kind is Kind.EMPTY)
        if field and is_spans and kind_of(layer) == ENTITIES:
            layers.take(field, layer)
    if reading.side.is_gold:
        # Tags mostly restate the spans, and output that has only tags answers those.
        if any(each.kind is Kind.SPANS for each in candidates):
            candidates = [each for each in candidates if each.kind is not Kind.TAGS]
        filled = [each for each in candidates if each.kind is not Kind.EMPTY]
        people = [each for each in candidates if not is_named_prediction(each.key)]
        named = [each for each in filled if is_named_gold(each.key)]
        candidates = named or (people if any(each in filled for each in people) else candidates)
    for field in candidates:
        is_classes = before.get(field.key, "").startswith(LABELS)
        if field.key in layers.spans or is_classes:
            continue
        # An empty field is the main one only for want of any other.
        is_for_spans = field.key in names.ONLY_SPANS or not _has_classes(fields)
        if field.holds_spans or (is_for_spans and not layers.main):
            layers.take_spans(field, examples)
    if _doccano_field(fields) in layers.main and fields["label"].kind is Kind.EMPTY:
        for key in layers.main[1:]:  # Nobody has worked yet on what was imported.
            layers.spans[key] = before.get(key, f"{ENTITIES}:{key}")


def _has_classes(fields: Mapping[str, Field]) -> bool:
    return any(each.kind is Kind.CLASSES for each in fields.values())


def _take_predictions(
    layers: Layers,
    reading: Reading,
    candidates: list[Field],
    fields: Mapping[str, Field],
    examples: Sequence[Record],
) -> None:
    gold = _template_layers(reading)
    if gold and not any(layer.startswith(ENTITIES) for layer in gold.values()):
        candidates = [each for each in candidates if each.kind is Kind.SPANS]
    added = {layer: key for key, layer in gold.items() if layer.startswith(f"{ENTITIES}:")}
    # Beside the gold's `skills` and `tools`, `pred_tools` answers `tools`.
    answering = {
        layer: each
        for layer, key in added.items()
        for each in candidates
        if is_named_prediction(each.key) and key in each.key
    }
    rest = [each for each in candidates if each not in answering.values()]
    main = _main_prediction(reading, rest, fields, examples)
    if main:
        layers.take(main, gold.get(main.key, ENTITIES) if main.key in added.values() else ENTITIES)
    has_copy = bool(answering) or (
        main is not None and main.key not in gold and any(key in fields for key in gold)
    )
    if answering and main and main.key in gold:
        layers.spans.clear()
    for field in rest:
        is_alias = layers.main and not (field.key in added.values() or field.kind is Kind.EMPTY)
        if is_alias and field.key not in layers.spans and not layers.is_apart(field, examples):
            layers.take(field, ENTITIES)
    for layer, key in added.items():
        if layer in answering:
            layers.take(answering[layer], layer)
        elif key in fields and not has_copy:
            layers.take(fields[key], layer)


def _main_prediction(
    reading: Reading,
    candidates: list[Field],
    fields: Mapping[str, Field],
    examples: Sequence[Record],
) -> Field | None:
    gold_fields = filled_fields(reading.template)
    known = reading.template.fields if reading.template else fields
    keys: list[str] = []
    for field in _less_copies(reading, candidates, gold_fields):
        is_own_answer = field.key in names.ANSWERS and field.key not in known
        is_meant = field.key in gold_fields or is_named_prediction(field.key) or is_own_answer
        if field.kind is Kind.EMPTY and keys and not is_meant:
            continue
        # Fields that are one layer, or that no record has together, are one candidate.
        same = [key for key in keys if not _are_apart(field, fields[key], examples, reading)]
        if not same or is_named_prediction(field.key):
            keys.append(field.key)
        elif field.key in gold_fields and not is_named_prediction(same[0]):
            keys[keys.index(same[0])] = field.key
    key = prediction_field(reading.path, keys, gold_fields, "span-field")
    if key in gold_fields and fields[key].kind is not Kind.EMPTY:
        _refuse_if_doubtful_field_is_added(reading, key, fields)
    return fields[key] if key else None


def _less_copies(reading: Reading, candidates: list[Field], gold_fields: list[str]) -> list[Field]:
    """Less the fields that only repeat the gold under another name, or the output's own spans."""
    own = [each for each in candidates if not is_named_gold(each.key)] or candidates
    has_own_spans = any(each.kind is not Kind.TAGS and each.key not in gold_fields for each in own)
    labels = gold_labels(reading)

    def is_meant(tags: Field) -> bool:
        if tags.key in gold_fields or is_named_prediction(tags.key) or len(own) == 1:
            return True
        if reading.template and tags.key in reading.template.ignored:
            return False
        types = {tag[2:] for tag in tags.example} - {""}
        return not has_own_spans and (not types or not types.isdisjoint(labels))

    return [each for each in own if each.kind is not Kind.TAGS or is_meant(each)]


def _refuse_if_doubtful_field_is_added(
    reading: Reading, key: str, fields: Mapping[str, Field]
) -> None:
    """Beside the gold's field, the model's own may be empty, or in a shape that is not known."""
    gold = reading.template.fields if reading.template else set()
    doubtful = [
        each.key
        for each in fields.values()
        if each.key not in gold and each.key not in names.CLASSES
        if (may_fill(each) and each.example == []) or _is_like_spans(each)
        if {each.key, key} != {"ents", "spans"}
    ]
    if doubtful:
        raise CannotJudge(
            f"{reading.path} could have the predictions in {quoted(key)}, which the gold has too, "
            f"or in {visible(listed(doubtful))}, where no spans are found. Name one in the "
            "`span-field` setting."
        )


def _is_like_spans(field: Field) -> bool:
    """Its items have two whole numbers and a string."""
    if field.kind is not Kind.OTHER or not isinstance(field.example, list):
        return False
    item = field.example[0]
    types = [type(each) for each in item.values()] if isinstance(item, dict) else []
    return types.count(int) > 1 and str in types


def _take_classes(layers: Layers, reading: Reading, fields: Mapping[str, Field]) -> None:
    settings, before = reading.settings, _template_layers(reading)
    found = [
        each
        for each in fields.values()
        if each.key not in layers.spans
        if each.kind is Kind.CLASSES
        or (each.kind is Kind.EMPTY and before.get(each.key, "").startswith(LABELS))
    ]
    named = [each for each in found if each.key in (settings.label_column, settings.label_field)]
    if layers.spans:  # Beside spans, a `category` or a `topic` is more often about the source.
        found = [e for e in found if e.key in names.CLASSES or is_named_prediction(e.key)]
    usual = {key: index for index, key in enumerate((*before, *names.CLASSES, *names.ONLY_CLASSES))}
    found = named or sorted(found, key=lambda each: usual.get(each.key, len(usual)))
    if not reading.side.is_output:
        for field in found:
            if not (reading.side.is_gold and is_named_prediction(field.key) and layers.classes):
                layers.take_class(field)
    elif LABELS in before.values() or not (layers.spans or ENTITIES in before.values()):
        gold_fields = filled_fields(reading.template)
        keys = [each.key for each in found]
        key = prediction_field(reading.path, keys, gold_fields, "label-column")
        if key and not (key in gold_fields and layers.is_beside_gold):
            layers.classes[key] = LABELS
            if key in gold_fields:
                layers.classes |= {each: before[each] for each in keys if each in gold_fields}
