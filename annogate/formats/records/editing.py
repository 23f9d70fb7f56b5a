"""Rewriting JSON records in place: only the values that change are touched."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from operator import attrgetter

from annogate.formats.editing import CannotEdit, Edit, Editor, Move, entities_of
from annogate.formats.records.class_values import respelt
from annogate.formats.records.verbatim import (
    REFERENCE_KEYS,
    RELATION_ENDS,
    Node,
    Offsets,
    Units,
    node_at,
    offsets_in,
    roots,
    string_like,
)
from annogate.model import LABELS, Document, Entity, kind_of
from annogate.text.sentences import line_spans

_START = attrgetter("start")


class RecordEditor(Editor):
    def move(self, document: Document, layer: str, moves: Mapping[int, Move]) -> Iterator[Edit]:
        units = Units(document.text or "", document.choices)
        entities = entities_of(document, layer)
        items = {index: self._item(document, layer, index) for index in moves}
        for index, item in items.items():
            _require_tokens_agree(item, moves[index].entity)
            for part in self._regions(item):
                for offsets in offsets_in(part, self.settings):
                    yield from self._moved(offsets, entities[index], moves[index], units)
        by_span = {units.counted(entities[index].spans[0]): index for index in moves}
        for home in {_home(item) for item in items.values()}:
            for offsets in self._relation_ends(home):
                if (end := by_span.get(offsets.span)) is not None:
                    yield from self._moved(offsets, entities[end], moves[end], units)

    def drop(
        self, document: Document, layer: str, heirs: Mapping[int, int | None]
    ) -> Iterator[Edit]:
        if document.layer == LABELS:
            yield from self._without_rows(document, heirs)
            return
        dropped: set[Node] = set()
        names: defaultdict[Node, dict[object, Node]] = defaultdict(dict)
        for index, heir_index in heirs.items():
            item = self._item(document, layer, index)
            dropped.add(item)
            if heir_index is None:
                dropped.update(self._regions(item))
                continue
            heir = self._item(document, layer, heir_index)
            if item.parent is not heir.parent or item is heir:
                raise CannotEdit
            # doccano numbers its relations apart from its spans, and nothing refers to them.
            is_named = layer not in document.links or item.get("pred") is not None
            if is_named and None not in (item.get("id"), heir.get("id")):
                names[_home(item)][item.get("id")] = heir.children["id"]
        for holder in {item.parent for item in dropped}:
            yield from self._removals(holder.items if holder else [], dropped)
        for home, heir_ids in names.items():
            for reference in _references(home):
                if heir_id := heir_ids.get(reference.value):
                    yield self._replace(reference, heir_id.source)

    def retag(self, document: Document, layer: str, entities: Sequence[Entity]) -> Iterator[Edit]:
        """For classes, of a record or of the records that are read as the rows of a table."""
        wanted: defaultdict[int, list[str]] = defaultdict(list)
        for each in entities:
            wanted[each.start].append(each.label)
        field = self.reading.summary.layers.get(layer, "")
        is_table = document.layer == LABELS
        for start, record in (
            self._rows(document) if is_table else {0: self.record_of(document)}
        ).items():
            node = record.children.get(field)
            if node is None or kind_of(layer) != LABELS:
                if wanted[start]:
                    raise CannotEdit
            elif (source := respelt(node, wanted[start], self.settings)) != node.source:
                yield self._replace(node, source)

    def record_of(self, document: Document) -> Node:
        """Where records share a line, its text or its id tells which it is."""
        file = self.file_text(self.path)
        start, line = file.line(document.line)
        first, last = (
            bisect_left(self._records, at, key=_START) for at in (start, start + len(line))
        )
        found = self._records[first:last] if document.line else self._records
        if len(found) > 1:
            found = self._by_content.get(document.name or (document.text or "").strip(), [])
        if len(found) != 1:
            raise CannotEdit
        return found[0]

    @cached_property
    def _records(self) -> list[Node]:
        """They follow each other, or are in a list, which may have an envelope."""
        if len(self._roots) != 1:
            return self._roots
        root, fields = self._roots[0], set(self.reading.summary.layers.values())
        if not fields.isdisjoint(root.children):
            return [root]
        lists = [root] if isinstance(root.value, list) else root.items
        return max((x.items for x in lists if isinstance(x.value, list)), key=len, default=[])

    @cached_property
    def _by_content(self) -> dict[str, list[Node]]:
        found = defaultdict(list)
        for record in self._records:
            values = map(record.get, self.reading.summary.text_fields)
            for each in {" ".join(map(str, x)) if isinstance(x, list) else str(x) for x in values}:
                found[each.strip()].append(record)
        return found

    def _rows(self, document: Document) -> dict[int, Node]:
        """The records of a table, by where their lines start in its text."""
        starts = [start for start, _ in line_spans(document.text or "")]
        if len(starts) != len(self._records):
            raise CannotEdit
        return dict(zip(starts, self._records, strict=True))

    def _without_rows(self, document: Document, heirs: Mapping[int, int | None]) -> Iterator[Edit]:
        if any(heir is not None for heir in heirs.values()):
            raise CannotEdit  # A row that is repeated may be meant to be.
        rows = self._rows(document)
        return self._removals(self._records, {rows[document.entities[n].start] for n in heirs})

    @cached_property
    def _roots(self) -> list[Node]:
        return [each for each in roots(self.file_text(self.path).text) if isinstance(each, Node)]

    def _item(self, document: Document, layer: str, index: int) -> Node:
        place = document.locate(layer, index)
        item = node_at(self._roots, self.file_text(self.path).offset(place.line, place.column))
        if item is None or item.parent is None or not isinstance(item.parent.value, list):
            raise CannotEdit
        return item

    def _replace(self, node: Node, source: str) -> Edit:
        return Edit(self.path, node.start, node.end, source)

    def _removals(self, items: list[Node], dropped: set[Node]) -> Iterator[Edit]:
        """An item goes with the comma before it or, if none before it stays, the one after."""
        any_stays = False
        for number, item in enumerate(items):
            if item not in dropped:
                any_stays = True
            elif any_stays:
                yield Edit(self.path, items[number - 1].end, item.end, "")
            else:
                end = items[number + 1].start if number + 1 < len(items) else item.end
                yield Edit(self.path, item.start, end, "")

    def _regions(self, item: Node) -> list[Node]:
        """Label Studio repeats a region in the result of each control that describes it."""
        if item.parent is None or not (item.get("id") and isinstance(item.get("value"), dict)):
            return [item]
        if item.parent not in self._results:
            by_id = self._results[item.parent] = defaultdict(list)
            for result in item.parent.items:
                by_id[str(result.get("id"))].append(result)
        return self._results[item.parent][str(item.get("id"))]

    @cached_property
    def _results(self) -> dict[Node, dict[str, list[Node]]]:
        return {}

    def _relation_ends(self, home: Node) -> Iterator[Offsets]:
        for relation in home.members("relations"):
            for key in RELATION_ENDS.keys() & relation.children.keys():
                yield from offsets_in(relation.children[key], self.settings)

    def _moved(self, offsets: Offsets, old: Entity, move: Move, units: Units) -> Iterator[Edit]:
        moved = dict(zip(map(units.counted, old.spans), move.entity.spans, strict=True))
        if units.unit == "tokens" or offsets.span not in moved:
            raise CannotEdit
        for key, number in offsets.numbers(units.counted(moved[offsets.span])).items():
            yield self._replace(offsets.node.children[key], str(number))
        if move.quote and (quote := offsets.quote):
            yield self._replace(quote, string_like(quote, move.quote))


EDITOR = RecordEditor


def _home(item: Node) -> Node:
    """The object whose lists hold an annotation and those that refer to it."""
    assert item.parent
    return item.parent.parent or item.parent


def _references(home: Node) -> Iterator[Node]:
    for key in ("relations", "attributes", "modifications", "result"):
        for item in home.members(key):
            # An attribute's `obj` is its value, and a result's `id` is that of its region.
            fields = {"attributes": ("subj",), "result": ("id", *REFERENCE_KEYS)}
            for field in fields.get(key, REFERENCE_KEYS):
                if isinstance(item.get(field), str | int):
                    yield item.children[field]


def _require_tokens_agree(span: Node, new: Entity) -> None:
    """Prodigy goes by the token numbers, so offsets may only move to agree with them."""
    if span.get("token_start") is None:
        return
    try:
        tokens = _home(span).value["tokens"]
        first, last = (tokens[int(span.value[key])] for key in ("token_start", "token_end"))
        agrees = (int(first["start"]), int(last["end"])) == (new.start, new.end)
    except (LookupError, TypeError, ValueError):
        agrees = False
    if not agrees:
        raise CannotEdit
