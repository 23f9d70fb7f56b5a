"""Merging the lists of spans and relations of one JSON record, whatever their shape."""

import json
from collections.abc import Callable, Iterator, Mapping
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
from annogate.formats.standoff_merging import (
    Entry,
    Item,
    Name,
    Placement,
    Placer,
    Values,
    merge_items,
)
from annogate.model import Span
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
    items = (item for each in lists if each and isinstance(each.value, list) for item in each.items)
    return key != "tokens" and any(
        offsets_in(item, settings) or _reference_keys(item) or _ends(item) for item in items
    )


def _reference_keys(item: Node) -> list[str]:
    if item.get("pred") is not None:
        # An attribute's `obj` is its value.
        home = item.parent and item.parent.parent
        is_attribute = home and home.children.get("attributes") is item.parent
        return [key for key in ("subj", "obj") if key in item.value][: 1 if is_attribute else 2]
    for keys in (("from_id", "to_id"), ("head", "tail"), ("h", "t")):
        if all(isinstance(item.get(key), str | int) for key in keys):
            return list(keys)
    return []


def _sources(node: Node | None) -> set[str]:
    return {each.source for each in node.items} if node else set()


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
        sources_of = {key: each.map(_sources) for key, each in lists.items()}
        untouched = {key: x.base & x.ours & x.theirs for key, x in sources_of.items()}
        items = Three(*(list(self._items(lists, untouched, side)) for side in range(3)))
        names = [each.name for side in items for each in side if each.name]
        merged = merge_items(job, items, lambda kind: (x for own, x in names if own == kind))
        messages = [f"in {self._context.title}, {each}" for each in job.conflicts[known:]]
        by_key: dict[str, list[tuple[Entry, Values]]] = {str(key): [] for key in lists}
        for entry, values in merged:
            self._positions[entry] = len(by_key[entry.item.kind])
            by_key[entry.item.kind].append((entry, values))
        sources = {}
        for key, nodes in lists.items():
            models = [each for each in nodes[1:] if each and isinstance(each.value, list)]
            members = [self._source(*each) for each in by_key[str(key)]]
            sources[key] = refilled(models or [Node("[]", 0)], members)
        job.conflicts[known:] = messages  # Writing an annotation meets its conflicts once more.
        return sources

    def _items(
        self, lists: Mapping[Key, Three[Node | None]], untouched: Mapping[Key, set[str]], side: int
    ) -> Iterator[Item]:
        seen: set[Name] = set()
        for key, versions in lists.items():
            own = versions[side]
            for number, node in enumerate(own.items if own and isinstance(own.value, list) else ()):
                is_plain = not (
                    self._context.is_edited or node.get("value") or _reference_keys(node)
                )
                if is_plain and node.source in untouched[key]:
                    # Nothing can change it, so its parts need not be known.
                    name = node.get("id")
                    yield Item(
                        kind=str(key),
                        name=("", name) if isinstance(name, str | int) else (_BY_POSITION, number),
                        values={_VERBATIM: node.source},
                        words="an annotation",
                        source=_Written(node, [], None, {}),
                    )
                else:
                    yield self._item(str(key), number, node, side, seen)

    def _item(self, key: str, number: int, node: Node, side: int, seen: set[Name]) -> Item:
        written = _Written(node, offsets_in(node, self._job.settings), None, {})
        references: dict[str, Name] = {}
        for role in _reference_keys(node):
            written.references[role] = node.children[role]
            is_counted = role in ("head", "tail", "h", "t")
            references[role] = _BY_POSITION if is_counted else "", _hashable(node.get(role))
        name: Name | None = (_BY_POSITION, number) if written.offsets else None
        if isinstance(own_id := node.get("id"), str | int):
            # doccano numbers its relations apart from its spans.
            name = key if references and isinstance(own_id, int) else "", own_id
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
        if _VERBATIM in values:
            return str(values[_VERBATIM])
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
