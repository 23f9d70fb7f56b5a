"""Merging the lists of spans and relations of one JSON record, whatever their shape."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any

from msgspec import Struct

from annogate.formats.merging import OURS, THEIRS, Job, Three
from annogate.formats.records.verbatim import (
    RELATION_ENDS,
    Key,
    Node,
    Offsets,
    Units,
    offsets_in,
    refilled,
    rewritten,
    string_like,
)
from annogate.formats.settings import ReadingSettings
from annogate.formats.span_placing import Placement, Placer
from annogate.formats.standoff_merging import Entry, Item, Name, Values, merge_items
from annogate.model import Span
from annogate.text.pairing import repeated_items
from annogate.wording import quoted

LABEL_KEYS = frozenset(
    [
        "label",
        "labels",
        "hypertextlabels",
        "choices",
        "type",
        "Type",
        "obj",
        "pred",
        "tag",
        "category",
        "entity",
        "entity_type",
        "entity_group",
        "extraction_class",
        "relation",
        "direction",
        "from_name",
        "answer",
        "r",
    ]
)
_TOKEN_KEYS = ("token_start", "token_end")
_FIRST_REFERENCE_KEYS = frozenset(["pred", "from_id", "head", "h"])
_VERBATIM = "\0source"
_BY_POSITION = "position"
"""The kind of name that a span has where relations count along the list of spans."""


class Context(Struct):
    """The record that a value lies in."""

    title: str
    placer: Placer | None
    tokens: list[Any] | None
    choices: Mapping[str, str] = {}

    @property
    def is_edited(self) -> bool:
        return self.placer is not None and self.placer.is_edited


def counting_choices(settings: ReadingSettings) -> dict[str, str]:
    """What the settings say of offsets, in the form of a document's `choices`."""
    given = {"offset-unit": settings.offset_unit, "span-end": settings.span_end}
    return {name: value for name, value in given.items() if value}


def holds_annotations(key: Key, lists: Three[Node | None], settings: ReadingSettings) -> bool:
    items = (item for each in lists for item in _members(each))
    return key != "tokens" and any(is_annotation(item, settings) for item in items)


def is_annotation(item: Node, settings: ReadingSettings) -> bool:
    return bool(offsets_in(item, settings) or _reference_keys(item) or _ends(item))


def _reference_keys(item: Node) -> list[str]:
    if not isinstance(item.value, dict) or _FIRST_REFERENCE_KEYS.isdisjoint(item.value):
        return []
    if item.get("pred") is not None:
        # An attribute's `obj` is its value.
        home = item.parent and item.parent.parent
        is_attribute = home and home.children.get("attributes") is item.parent
        return [key for key in ("subj", "obj") if key in item.value][: 1 if is_attribute else 2]
    for keys in (("from_id", "to_id"), ("head", "tail"), ("h", "t")):
        if all(isinstance(item.get(key), str | int) for key in keys):
            return list(keys)
    return []


def _is_counted(role: str) -> bool:
    return role in ("head", "tail", "h", "t")


def _id_of(key: str, item: Node) -> Name | None:
    if not isinstance(own_id := item.get("id"), str | int):
        return None
    # doccano numbers its relations apart from its spans.
    return key if isinstance(own_id, int) and _reference_keys(item) else "", own_id


def _members(node: Node | None) -> list[Node]:
    return node.items if node and isinstance(node.value, list) else []


def _ends(item: Node) -> list[str]:
    return [key for key in RELATION_ENDS if isinstance(item.get(key), dict)]


class _Written(Struct):
    """The parts of an annotation that a merge may have to rewrite."""

    node: Node
    offsets: list[Offsets]
    id: Node | None
    references: dict[str, Node]


class SpanLists:
    def __init__(
        self, job: Job, context: Context | None, title: str, merge_value: Callable[..., str | None]
    ) -> None:
        self._job, self._merge_value = job, merge_value
        self._context = context or Context(title, None, None)
        self._positions: dict[Entry, int] = {}

    def merge(self, lists: Mapping[Key, Three[Node | None]]) -> dict[Key, str]:
        if not lists:
            return {}
        job, known = self._job, len(self._job.conflicts)
        nodes_of = {key: each.map(_members) for key, each in lists.items()}
        every = [node for each in nodes_of.values() for side in each for node in side]
        is_counted = any(_is_counted(key) for node in every for key in _reference_keys(node))
        groups = {
            key: self._groups(each, may_join=not is_counted) for key, each in nodes_of.items()
        }
        items = Three(*(list(self._items(groups, side)) for side in range(3)))

        def used(kind: str) -> Iterator[object]:
            named = ((key, x) for key, own in nodes_of.items() for side in own for x in side)
            names = (_id_of(str(key), node) for key, node in named)
            return (name[1] for name in names if name and name[0] == kind)

        merged = merge_items(job, items, used)
        messages = [f"in {self._context.title}, {each}" for each in job.conflicts[known:]]
        by_key = {str(key): self._in_order(str(key), merged, items) for key in lists}
        sources = {}
        for key, nodes in lists.items():
            models = [each for each in nodes[1:] if each and isinstance(each.value, list)]
            members = [
                source
                for entry, values in by_key[str(key)]
                for source in values.get(_VERBATIM) or [self._source(entry, values)]
            ]
            sources[key] = refilled(models or [Node("[]", 0)], members)
        job.conflicts[known:] = messages  # Writing an annotation meets its conflicts once more.
        return sources

    def _in_order(
        self, key: str, merged: list[tuple[Entry, Values]], items: Three[list[Item]]
    ) -> list[tuple[Entry, Values]]:
        """One list's annotations. A list that follows the text in every version still does."""
        own = [(entry, values) for entry, values in merged if entry.item.kind == key]
        if all(self._is_in_text_order(x for x in side if x.kind == key) for side in items):
            own.sort(key=lambda each: self._start(each[0].item, each[0].placement(each[1])))
        self._positions |= {entry: number for number, (entry, _) in enumerate(own)}
        return own

    def _is_in_text_order(self, items: Iterable[Item]) -> bool:
        starts = [self._start(each, each.placement) for each in items]
        return -1 not in starts and starts == sorted(starts)

    def _start(self, item: Item, placement: Placement | None) -> int:
        """-1 for one that has no offsets."""
        if placement:
            return placement.spans[0][0]
        offsets = offsets_in(item.source.node, self._job.settings)
        return offsets[0].span[0] if offsets else -1

    def _groups(
        self, nodes: Three[list[Node]], *, may_join: bool
    ) -> Three[list[list[Node] | Node]]:
        """Spans that nothing can change come in lists, as their parts need not be known. Those that
        follow each other in every version are in one."""
        if self._context.is_edited:
            return nodes.map(list)
        sources = nodes.map(lambda side: [each.source for each in side])
        base, ours, theirs = (set(side) - repeated_items(side) for side in sources)
        plain = {x.source for x in nodes.base if not (x.get("value") or _reference_keys(x))}
        untouched = plain & base & ours & theirs
        neighbours = set(pairwise(sources.base) if may_join else ())
        neighbours.intersection_update(*map(pairwise, sources[1:]))
        groups: Three[list[list[Node] | Node]] = Three([], [], [])
        for own, side, written in zip(groups, nodes, sources, strict=True):
            for node, source, before in zip(side, written, ["", *written], strict=False):
                if source not in untouched:
                    own.append(node)
                elif (before, source) in neighbours and isinstance(own[-1], list):
                    own[-1].append(node)
                else:
                    own.append([node])
        return groups

    def _items(
        self, groups: Mapping[Key, Three[list[list[Node] | Node]]], side: int
    ) -> Iterator[Item]:
        seen: set[Name] = set()
        for key, versions in groups.items():
            for number, each in enumerate(versions[side]):
                if isinstance(each, Node):
                    yield self._item(str(key), number, each, side, seen)
                    continue
                yield Item(
                    kind=str(key),
                    name=_id_of(str(key), each[0]) or (_BY_POSITION, number),
                    values={_VERBATIM: tuple(node.source for node in each)},
                    words="an annotation",
                    source=_Written(each[0], [], None, {}),
                )

    def _item(self, key: str, number: int, node: Node, side: int, seen: set[Name]) -> Item:
        written = _Written(node, offsets_in(node, self._job.settings), None, {})
        references: dict[str, Name] = {}
        for role in _reference_keys(node):
            written.references[role] = node.children[role]
            references[role] = _BY_POSITION if _is_counted(role) else "", _hashable(node.get(role))
        name: Name | None = (_BY_POSITION, number) if written.offsets else None
        if own_id := _id_of(key, node):
            name = own_id
            if name in seen and isinstance(node.get("value"), dict):
                # Label Studio repeats a region in the result of each control that describes it.
                written.references["id"], references["id"], name = node.children["id"], name, None
            else:
                written.id = node.children["id"]
                seen.add(name)
        ends = [each for role in _ends(node) for each in self._end_offsets(node, role)]
        placement = self._place(written.offsets or ends, side)
        values, extras = self._fields(written, ends)
        label = " ".join(str(each).strip('"[]') for each in values.values())
        words = self._covered(written.offsets or ends, side)
        return Item(
            kind=key,
            name=name,
            placement=placement,
            values=values,
            extras=extras,
            references=references,
            slot=(node.get("from_name"), node.get("pred") if len(references) == 1 else None),
            words=f"{quoted(label)} on {quoted(words)}" if words else quoted(label),
            source=written,
        )

    def _end_offsets(self, relation: Node, role: str) -> list[Offsets]:
        return offsets_in(relation.children[role], self._job.settings)

    def _fields(self, written: _Written, ends: list[Offsets]) -> tuple[Values, Values]:
        """Its labels, and its other fields, less all that follows from its place and its ids."""
        derived = {written.id, *written.references.values()}
        for each in (*written.offsets, *ends):
            derived |= {each.quote, *map(each.node.children.get, (*each.keys, *_TOKEN_KEYS))}
        if ends:
            derived |= set(map(written.node.children.get, RELATION_ENDS.values()))
            derived |= {each.node.children.get("label") for each in ends}
        fields = dict(_leaves(written.node, "", derived))
        named = LABEL_KEYS | {self._job.settings.label_field}
        labels = {path: x for path, x in fields.items() if path.rpartition(".")[2] in named}
        if not labels:
            return fields, {}
        return labels, {path: x for path, x in fields.items() if path not in labels}

    def _units(self, text: str) -> Units:
        return Units(text, self._context.choices)

    def _spans(self, offsets: list[Offsets], text: str) -> tuple[Span, ...]:
        return tuple(map(self._units(text).code_points, (each.span for each in offsets)))

    def _place(self, offsets: list[Offsets], side: int) -> Placement | None:
        placer = self._context.placer
        if not (offsets and placer and self._context.is_edited):
            return Placement(tuple(each.span for each in offsets)) if offsets else None
        quote = offsets[0].quote if len(offsets) == 1 else None
        spans = self._spans(offsets, placer.texts[side])
        return placer.place(side, spans, quote.value if quote else "")

    def _covered(self, offsets: list[Offsets], side: int) -> str:
        if placer := self._context.placer:
            text = placer.texts[side]
            return " … ".join(text[start:end] for start, end in self._spans(offsets, text))
        return " … ".join("{}-{}".format(*each.span) for each in offsets)

    def _source(self, entry: Entry, values: Values) -> str:
        """Each version is given the merged place and ids, and the rest merges as any value does."""
        sources = Three(*(each and self._updated(each, entry, values) for each in entry.items))
        for side in (OURS, THEIRS):
            if entry.said[side] == values:
                return sources[side] or ""
        if entry.conflict is entry and not sources.base:
            return sources[self._job.preferred] or ""
        if not (sources.ours and sources.theirs):
            return sources.ours or sources.theirs or ""
        nodes = sources.map(lambda each: Node(each, 0) if each else None)
        if isinstance(entry.item.source.node.value, list):
            parts = nodes.map(lambda each: [x.source for x in each.items] if each else [])
            if len(parts.base) == len(parts.ours) == len(parts.theirs):
                merged = (self._job.choose(Three(*x), str) for x in zip(*parts, strict=True))
                return refilled([Node(sources.ours, 0)], list(merged))
            return sources[self._job.preferred] or ""
        return self._merge_value(nodes, None, "") or ""

    def _updated(self, item: Item, entry: Entry, values: Values) -> str:
        written: _Written = item.source
        node = written.node
        changed: dict[Node, Any] = {written.id: entry.name} if written.id else {}
        for role, reference in written.references.items():
            if isinstance(target := values.get(role), Entry):
                is_counted = item.references[role][0] == _BY_POSITION
                changed[reference] = self._positions.get(target, 0) if is_counted else target.name
        offsets = written.offsets or [
            x for role in _ends(node) for x in self._end_offsets(node, role)
        ]
        placement = entry.placement(values)
        if placement and len(placement.spans) == len(offsets):
            for each, span in zip(offsets, placement.spans, strict=True):
                changed |= self._moved(each, span, is_lost=placement.lost_from is not None)
        return rewritten(
            node,
            {
                each: string_like(each, new) if isinstance(new, str) else json.dumps(new)
                for each, new in changed.items()
                if new != each.value
            },
        )

    def _moved(self, offsets: Offsets, span: Span, *, is_lost: bool) -> dict[Node, Any]:
        placer, node = self._context.placer, offsets.node
        counted = self._units(placer.merged).counted(span) if placer else span
        if counted == offsets.span and not self._context.is_edited:
            return {}
        changed: dict[Node, Any] = {
            node.children[k]: n for k, n in offsets.numbers(counted).items()
        }
        if placer and not is_lost and (quote := offsets.quote) and not self._context.is_edited:
            changed[quote] = placer.merged[span[0] : span[1]]
        tokens = [each for each in self._context.tokens or () if isinstance(each, dict)]
        for key, edge, offset in zip(_TOKEN_KEYS, ("start", "end"), counted, strict=True):
            number = next((n for n, each in enumerate(tokens) if each.get(edge) == offset), None)
            if key in node.children and number is not None:
                changed[node.children[key]] = number
        relation = node.parent.children if node.parent else {}
        for end, token_key in RELATION_ENDS.items():
            if relation.get(end) is node and token_key in relation:
                last = node.children.get("token_end")
                changed |= {relation[token_key]: changed[last]} if last in changed else {}
        return changed


def _leaves(node: Node, path: str, left_out: set[Node | None]) -> Iterator[tuple[str, Any]]:
    for key, child in node.children.items():
        if child in left_out:
            continue
        holds_offsets = key == "span" or left_out.intersection(child.items)
        if isinstance(child.value, dict) or (holds_offsets and child.items):
            yield from _leaves(child, f"{path}.{key}", left_out)
        else:
            yield f"{path}.{key}", _hashable(child.value, always=True)


def _hashable(value: Any, *, always: bool = False) -> Any:
    is_plain = isinstance(value, str | int) and not always
    return value if is_plain else json.dumps(value, sort_keys=True, ensure_ascii=False)
