"""JSON values with the places where they are written, for rewriting some and keeping the rest."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from annogate.formats.records.units import UTF_8, UTF_16, to_code_points
from annogate.formats.settings import ReadingSettings
from annogate.model import Span

Key = str | int

_DECODER = json.JSONDecoder()
_SEPARATORS = re.compile(r"[\s,:\ufeff]*")
_EDGE_KEYS = (
    ("start", "end"),
    ("begin", "end"),
    ("start_offset", "end_offset"),
    ("start_pos", "end_pos"),
    ("start_position", "end_position"),
    ("start_char", "end_char"),
    ("BeginOffset", "EndOffset"),
    ("offset", "length"),
)
_PLACE_KEY = re.compile("span|offsets?|pos|position|range|locations?")
_QUOTE_KEYS = ("text", "Text", "extraction_text", "entity_value")
REFERENCE_KEYS = ("subj", "obj", "from_id", "to_id")
RELATION_ENDS = {"head_span": "head", "child_span": "child"}
"""Prodigy repeats the offsets of a span, and its last token, in each relation that ends at it."""


class Node:
    """One value. Raises ValueError or RecursionError if none starts there."""

    def __init__(self, text: str, start: int, parent: "Node | None" = None) -> None:
        self.text, self.start, self.parent = text, start, parent
        self.value: Any
        self.value, self.end = _DECODER.raw_decode(text, start)
        self.member_start = start
        """Where its key starts, in an object."""

    @property
    def source(self) -> str:
        return self.text[self.start : self.end]

    @cached_property
    def children(self) -> "dict[Key, Node]":
        found: dict[Key, Node] = {}
        if not isinstance(self.value, dict | list):
            return found
        position = _skip(self.text, self.start + 1)
        while position < self.end - 1:
            key: Key = len(found)
            member_start = position
            if isinstance(self.value, dict):
                key, position = _DECODER.raw_decode(self.text, position)
            found[key] = child = Node(self.text, _skip(self.text, position), self)
            child.member_start = member_start
            position = _skip(self.text, child.end)
        return found

    @cached_property
    def items(self) -> "list[Node]":
        return list(self.children.values())

    def get(self, key: str) -> Any:
        return self.value.get(key) if isinstance(self.value, dict) else None

    def members(self, key: str) -> "list[Node]":
        """The items of one of its lists."""
        return self.children[key].items if isinstance(self.get(key), list) else []


def _skip(text: str, position: int) -> int:
    found = _SEPARATORS.match(text, position)
    return found.end() if found else position


def roots(text: str, start: int = 0) -> Iterator[Node | int]:
    """The values of a file, and for each line that starts none, its offset."""
    position = _skip(text, start)
    while position < len(text):
        try:
            node = Node(text, position)
        except (ValueError, RecursionError):
            yield position
            position = text.find("\n", position) + 1 or len(text)
        else:
            yield node
            position = node.end
        position = _skip(text, position)


def node_at(nodes: list[Node], offset: int) -> Node | None:
    """The value that starts at an offset, among these or within one of them."""
    while (position := bisect_left(nodes, offset + 1, key=lambda each: each.end)) < len(nodes):
        if nodes[position].member_start == offset or nodes[position].start == offset:
            return nodes[position]
        nodes = nodes[position].items
    return None


class Offsets:
    """A value that holds a start and an end, or a start and a length."""

    def __init__(self, node: Node, keys: tuple[Key, Key]) -> None:
        self.node, self.keys = node, keys

    @property
    def span(self) -> Span:
        start, second = (int(self.node.value[key]) for key in self.keys)
        return start, start + second if self.keys[1] == "length" else second

    def numbers(self, span: Span) -> dict[Key, int]:
        """What its two keys hold for another span."""
        start, end = span
        return {self.keys[0]: start, self.keys[1]: end - start if self.keys[1] == "length" else end}

    @property
    def quote(self) -> Node | None:
        for holder in filter(None, (self.node, self.node.parent)):
            for key in _QUOTE_KEYS:
                if isinstance(holder.get(key), str):
                    return holder.children[key]
        return None


def offsets_in(item: Node, settings: ReadingSettings) -> list[Offsets]:
    """Where an annotation has its offsets: in itself, in a member, or in a list of fragments."""
    if isinstance(item.value, list) and list(map(type, item.value[:5])) == [*[int] * 4, str]:
        return [Offsets(item, (0, 1)), Offsets(item, (2, 3))]  # A relation, as DyGIE has them.
    if own := _own_offsets(item, settings):
        return [own]
    for key, value in item.value.items() if isinstance(item.value, dict) else ():
        names_a_place = _PLACE_KEY.fullmatch(key) is not None
        if key in RELATION_ENDS or not (isinstance(value, dict) or names_a_place):
            continue
        member = item.children[key]
        if own := _own_offsets(member, settings):
            return [own]
        if names_a_place and isinstance(value, list):
            return list(filter(None, (_own_offsets(each, settings) for each in member.items)))
    return []


def _own_offsets(node: Node, settings: ReadingSettings) -> Offsets | None:
    value = node.value
    pairs: list[tuple[Any, Any]] = []
    if isinstance(value, dict):
        pairs = [(settings.start_field or "start", settings.end_field or "end"), *_EDGE_KEYS]
        pairs = [keys for keys in pairs if keys[0] in value and keys[1] in value]
    elif isinstance(value, list):
        pairs = [(n, n + 1) for n in range(min(2, len(value) - 1))]
    for keys in pairs:
        if all(type(value[key]) in (int, float) and abs(value[key]) < 1e18 for key in keys):
            return Offsets(node, keys)
    return None


class Units:
    """Converts between code points and the unit that a record counts in."""

    def __init__(self, text: str, choices: Mapping[str, str]) -> None:
        self.unit = choices.get("offset-unit", "")
        self._convert = to_code_points(text, self.unit) if self.unit in (UTF_16, UTF_8) else int
        self._past_the_end = int(choices.get("span-end") == "inclusive")

    def code_points(self, span: Span) -> Span:
        return self._convert(span[0]), self._convert(span[1] + self._past_the_end)

    def counted(self, span: Span) -> Span:
        # No character takes more than four units.
        start, end = (bisect_left(range(4 * x + 1), x, key=self._convert) for x in span)
        return (start, end - self._past_the_end) if min(span) >= 0 else span


def string_like(model: Node, text: str) -> str:
    """A string, escaped if the one that it replaces was."""
    return json.dumps(text, ensure_ascii=model.source.isascii())


def rewritten(node: Node, replacements: Mapping[Node, str]) -> str:
    """A value's source, with some values within it replaced."""
    parts: list[str] = []
    position = node.start
    for inner in sorted(replacements, key=lambda each: each.start):
        parts += node.text[position : inner.start], replacements[inner]
        position = inner.end
    return "".join([*parts, node.text[position : node.end]])


def refilled(models: Sequence[Node], members: Sequence[str]) -> str:
    """A list or an object with other members, laid out as the models are."""
    model = next((each for each in models if each.items), None)
    if model is None or not members:
        empty = models[0].source
        return empty[0] + ", ".join(members) + empty[-1]
    opening = model.text[model.start : model.items[0].member_start]
    closing = model.text[model.items[-1].end : model.end]
    if longer := next((each for each in models if len(each.items) > 1), None):
        comma = longer.text[longer.items[0].end : longer.items[1].member_start]
    elif "\n" in opening:
        comma = f",{opening[1:]}"
    else:
        comma = (
            ", " if re.search(r'[\d"], |": ', model.text[model.member_start : model.end]) else ","
        )
    return opening + comma.join(members) + closing
