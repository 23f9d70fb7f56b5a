"""Reads a WebAnno TSV file as one document."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator

from annogate.formats import faults
from annogate.formats.reading import Reading
from annogate.formats.summary import checksum
from annogate.formats.webanno import header, is_version_2
from annogate.formats.webanno.header import CHAIN, RELATION, Layer
from annogate.formats.webanno.rows import Row, Rows
from annogate.formats.webanno.spans import (
    CHAIN_LINK,
    CHAIN_RELATION,
    NOTHING,
    Marked,
    Spans,
    numbered,
    split,
    value_of,
)
from annogate.model import (
    ATTRIBUTES,
    ENTITIES,
    Annotation,
    Document,
    Entity,
    Link,
    Place,
    attribute,
    normalization,
    relation,
)
from annogate.wording import quoted

_SOURCE = re.compile(r"([0-9]++-[0-9.]++)(?:\[([0-9]++)_([0-9]++)])?")
_DEPENDENCY = "Dependency"
_UNNAMED_DATABASE = "id"


def read(reading: Reading) -> Iterator[Document]:
    source = reading.text()
    if source is None:
        return
    if is_version_2(source):
        reading.give_up("it is WebAnno TSV 2, and only TSV 3 is read")
        return
    rows = Rows(reading, source)
    if not rows.rows and not source.lstrip().startswith("#"):
        if not reading.summary.lost:
            reading.lose(source, faults.syntax("the file is empty", "Export the document again."))
        return
    yield _Builder(reading, rows).document()


class _Builder:
    def __init__(self, reading: Reading, rows: Rows) -> None:
        self._reading, self._rows = reading, rows
        self._spans: dict[str, Spans] = {}
        self._entities: dict[str, list[Entity]] = {ENTITIES: []}
        self._links: defaultdict[str, list[Link]] = defaultdict(list)
        self._lines: defaultdict[str, list[int]] = defaultdict(list)
        self._ignored: defaultdict[str, int] = defaultdict(int)
        self._entity_of: dict[int, Entity] = {}
        """By the identity of what it was made from."""

    def document(self) -> Document:
        path, lines, rows = self._reading.path, self._lines, self._rows
        names = self._layer_names()
        scored = [layer for layer in rows.layers if layer.full_name in names]
        for layer in scored:
            self._read_spans(layer, names[layer.full_name])
        for layer in rows.layers:
            if layer.kind == RELATION and (layer.base in names or self._is_unnarrowed()):
                self._read_relations(layer)
            elif layer.full_name not in names:
                self._ignore(layer)
            elif layer.kind == CHAIN:
                self._read_chains(layer)
            else:
                self._read_slots(layer)
        self._summarise(scored, names)
        tokens = list(rows.rows.values())
        starts = [row.start for row in tokens]

        def locate_text(offset: int) -> Place:
            return Place(path, tokens[max(bisect_right(starts, offset) - 1, 0)].line)

        return Document(
            path=path,
            text=rows.text,
            segmented=True,
            entities=self._entities.pop(ENTITIES),
            added=dict(self._entities),
            links=dict(self._links),
            added_links=(ATTRIBUTES,),
            locate=lambda layer, index: Place(path, lines[layer][index]),
            locate_text=locate_text if tokens else None,
        )

    def _is_unnarrowed(self) -> bool:
        return self._reading.settings.span_field is None

    def _layer_names(self) -> dict[str, str]:
        """What each declared layer of spans is scored as. An export leaves out unused layers."""
        reading = self._reading
        layers = [each for each in self._rows.layers if each.kind != RELATION]
        if (chosen := reading.settings.span_field) is not None:
            _take_label(layers, chosen)
            _check_spelling(chosen, layers, reading)
            return {each.full_name: ENTITIES for each in layers if _is_named(each, chosen)}
        main = header.main_layer(layers)
        names = {each.full_name: f"{ENTITIES}:{each.name}" for each in layers}
        followed = reading.template.layers if reading.template else {}
        for name, field in followed.items():
            _take_label(layers, field)
            for each in layers:
                if name.startswith(ENTITIES) and _is_named(each, field):
                    names[each.full_name] = name
                    if name == ENTITIES or each is main:
                        main = None
        if main:
            names[main.full_name] = ENTITIES
        return names

    def _read_spans(self, layer: Layer, name: str) -> None:
        spans = self._spans[layer.full_name] = Spans(layer, self._rows.rows.items(), self._reading)
        made = sorted(((each.entity(), each) for each in spans.marked), key=lambda pair: pair[0])
        entities = self._entities.setdefault(name, [])
        if spans.strays:
            habit = f"a feature of {layer.name} has a value that fits no annotation of its line"
            self._reading.report(
                faults.dialect(habit, "give each annotation one value"), spans.strays[0][0]
            )
            strays = repr([value for _, value in spans.strays])
            self._ignored[f"stray values of {layer.name}"] = checksum(strays)
        for entity, marked in made:
            self._entity_of[id(marked)] = entity
            if layer.kind == CHAIN and entities[-1:] == [entity]:  # A mention in two chains.
                continue
            entities.append(entity)
            self._lines[name].append(marked.rows[0].line)
            values = {each: marked.value(each) for each in layer.features if each != CHAIN_RELATION}
            self._add_features(layer, values, entity, marked.rows[0].line, name == ENTITIES)

    def _add_features(
        self, layer: Layer, values: dict[str, str], target: Annotation, line: int, is_main: bool
    ) -> None:
        for feature, value in values.items():
            if not value or feature == layer.label:
                continue
            if header.is_comment(feature):
                self._ignored[f"{layer.name}.{feature}"] += checksum(value)
            elif header.is_identifier(feature):
                self._add(_normalization(target, value), line)
            else:
                name = feature if is_main else f"{layer.name}.{feature}"
                self._add(attribute(name, target, value), line)

    def _read_relations(self, layer: Layer) -> None:
        for name, row in self._rows.rows.items():
            cells = [row.cells[column] for column in layer.columns]
            if all(cell in NOTHING for cell in cells):
                continue
            sources = split(cells[-1], "|")
            stacks = {each: split(row.cells[at], "|") for each, at in layer.features.items()}
            found = [each for each in map(_SOURCE.fullmatch, sources) if each]
            if {len(found), *map(len, stacks.values())} != {len(sources)}:
                problem = f"the {layer.name} relations here do not each have a value and a source"
                hint = "Write the source as 1-3 or 1-3[2_0], with | between relations."
                self._reading.lose("\t".join(cells), faults.syntax(problem, hint), row.line)
                continue
            for level, source in enumerate(found):
                values = {each: value_of(stack[level]) for each, stack in stacks.items()}
                label = values.get(layer.label or "") or layer.name
                first = self._end(layer, source[1], source[2] or "", label, row)
                second = first and self._end(layer, name, source[3] or "", label, row)
                if first and second:
                    self._add(made := relation(label, first, second), row.line)
                    self._add_features(layer, values, made, row.line, False)

    def _end(self, layer: Layer, name: str, number: str, label: str, row: Row) -> Entity | None:
        """A dependency links tokens, whatever their tags, though it is declared on the tags."""
        links_tokens = layer.name == _DEPENDENCY or layer.base.endswith(".Token")
        if links_tokens and (token := self._rows.rows.get(name)):
            return Entity(token.start, token.end, "token")
        return self._target(layer.base, name, number, f"the {label} relation", row)

    def _target(self, kind: str, name: str, number: str, referrer: str, row: Row) -> Entity | None:
        # A slot may take an annotation of any layer, and then goes by its number.
        layers = [self._spans[kind]] if kind in self._spans else list(self._spans.values())
        for spans in layers:
            if marked := spans.find(name, number):
                return self._entity_of[id(marked)]
        if name in self._rows.lost_ids or any(name in spans.lost_ids for spans in layers):
            return None
        if kind in self._spans or self._is_unnarrowed():
            written = f"{name}[{number}]" if number not in ("", "0") else name
            self._reading.report(faults.dangling_reference(written, referrer), row.line)
        else:
            self._ignored["slots"] += checksum(f"{referrer} {name}")
        return None

    def _read_slots(self, layer: Layer) -> None:
        for marked in self._spans[layer.full_name].marked if layer.slots else ():
            for column, kind in zip(layer.slots, layer.slot_types, strict=True):
                if marked.cells[column + 1] not in ("*", *NOTHING):
                    self._read_slot(marked, column, kind)

    def _read_slot(self, marked: Marked, column: int, kind: str) -> None:
        row, host = marked.rows[0], self._entity_of[id(marked)]
        roles, targets = split(marked.cells[column], ";"), split(marked.cells[column + 1], ";")
        if len(roles) != len(targets):
            problem = f"the slots {quoted(marked.cells[column])} do not each have one target"
            fault = faults.syntax(problem, "Write a target for each role, with ; between them.")
            self._reading.lose(marked.cells[column + 1], fault, row.line)
            return
        for role, written in zip(roles, targets, strict=True):
            label = value_of(numbered(role)[0]) or marked.layer.name
            name, number = numbered(written)
            if name.count("-") == 2:  # Early versions add the number of the target's layer.
                name = name.rpartition("-")[0]
            if target := self._target(kind, name, number, f"the {label} slot", row):
                self._add(relation(label, host, target), row.line)

    def _read_chains(self, layer: Layer) -> None:
        """Each mention is related to the next of its chain."""
        links = []
        for marked in self._spans[layer.full_name].marked:
            if found := CHAIN_LINK.fullmatch(marked.cells[layer.features[CHAIN_RELATION]]):
                links.append((int(found[2]), int(found[3]), value_of(found[1]), marked))
        links.sort(key=lambda each: each[:2])
        for (chain, _, label, marked), after in zip(links, [*links[1:], None], strict=False):
            if after and after[0] == chain:
                ends = self._entity_of[id(marked)], self._entity_of[id(after[3])]
                self._add(relation(label or layer.name, *ends), marked.rows[0].line)
            elif label:
                self._ignored[f"{layer.name}.{CHAIN_RELATION} of a last mention"] += checksum(label)

    def _ignore(self, layer: Layer) -> None:
        columns = slice(layer.columns.start, layer.columns.stop)
        rows = (row for row in self._rows.rows.values() if set(row.cells[columns]) - {*NOTHING})
        self._ignored[layer.name] = checksum(
            repr([(row.cells[2], row.cells[columns]) for row in rows])
        )

    def _add(self, made: Link, line: int) -> None:
        self._links[made.layer].append(made)
        self._lines[made.layer].append(line)

    def _summarise(self, scored: list[Layer], names: dict[str, str]) -> None:
        summary = self._reading.summary
        summary.layers |= {names[each.full_name]: each.field for each in scored}
        if ATTRIBUTES in self._links:
            summary.layers[ATTRIBUTES] = "other features"
        summary.ignored |= self._ignored


def _is_named(layer: Layer, field: str) -> bool:
    """A field is `Layer` or `Layer.feature`."""
    return field == layer.full_name or field.partition(".")[0] == layer.name


def _check_spelling(field: str, layers: list[Layer], reading: Reading) -> None:
    """A document may well lack the layer, but then it has none of nearly that name."""
    from rapidfuzz.distance import OSA

    names, (name, _, feature) = [each.name for each in layers], field.partition(".")
    named = next((each for each in layers if _is_named(each, field)), None)
    if named is None and any(OSA.distance(name.lower(), each.lower()) <= 1 for each in names):
        reading.report(faults.unknown_column("span-field", name, names))
    elif named and field != named.full_name and feature not in ("", *named.features):
        reading.report(faults.unknown_column("span-field", feature, [*named.features]))


def _take_label(layers: list[Layer], field: str) -> None:
    feature = field.partition(".")[2]
    for layer in layers:
        if _is_named(layer, field) and feature in layer.features:
            layer.label = feature


def _normalization(target: Annotation, identifier: str) -> Link:
    """An address is labelled by its host."""
    found = re.fullmatch(r"(?s)https?://(?:www\.)?([^/]++)/(.+)", identifier)
    return normalization(found[1] if found else _UNNAMED_DATABASE, target, identifier)
