"""Merging JSON records: they pair by id or text, and merge field by field."""

import json
import re
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import pairwise
from typing import Any

from annogate.formats.conll.merging import merge_tags
from annogate.formats.list_merging import Key as PairingKey
from annogate.formats.list_merging import ListMerger, at, line_up
from annogate.formats.merging import (
    BASE,
    OURS,
    THEIRS,
    Job,
    Three,
    differing,
    merge_sets,
)
from annogate.formats.records.merging_spans import (
    LABEL_KEYS,
    Context,
    SpanLists,
    counting_choices,
    holds_annotations,
)
from annogate.formats.records.units import TOKENS
from annogate.formats.records.verbatim import Key, Node, refilled, rewritten, roots, string_like
from annogate.formats.span_placing import Placer
from annogate.text.lines import merge_texts
from annogate.wording import quoted

_TEXT_KEYS = ("text", "full_text", "content", "data", "sentence")
_TOKEN_KEYS = ("tokens", "tokenized_text", "words", "sentences", "sents", "sentence")
_NAME_KEYS = ("id", "sourceid", "doc_key", "document_id", "doc_id", "project")
_ANNOTATOR_KEYS = ("_annotator_id", "annotator", "completed_by", "user")
# Tools work these out from the rest, or set them at each save.
_BOOKKEEPING = re.compile(
    r"_\w+_hash|_timestamp|(created|updated)_(at|by|ago)|lead_time|result_count"
)


_Nodes = Three[Node | None]


def parsed(source: str | None) -> Node | None:
    found = next(roots(source or ""), None)
    return found if isinstance(found, Node) and not found.text[found.end :].strip() else None


class RecordMerger(ListMerger):
    """The records of a file or, given a context, those within a record, which have no text: the
    annotations of a task, or its tracks."""

    def __init__(self, values: "ValueMerger", context: Context | None) -> None:
        self.job, self._values, self._context = values.job, values, context
        self._parsed = cache(parsed)

    def keys(self) -> list[PairingKey]:
        return [
            lambda each: (self.name(each), self.text(each), self._plain_fields(each)),
            self._identity,
            lambda each: (self.name(each), self.text(each)),
            self.text,
            self.name,
        ]

    def addition_keys(self) -> list[PairingKey]:
        return [self._identity]

    def _identity(self, unit: str) -> Hashable:
        return self.name(unit), self.text(unit), self._annotator(unit)

    def _annotator(self, unit: str) -> str:
        """Exports have a record for each person who annotated a text."""
        node = self._parsed(unit)
        return repr([node.get(key) for key in _ANNOTATOR_KEYS] if node else None)

    def _plain_fields(self, unit: str) -> Hashable:
        """They tell the copies of one text apart."""
        node = self._parsed(unit)
        fields = node.value.items() if node and isinstance(node.value, dict) else ()
        return frozenset(each for each in fields if not isinstance(each[1], list | dict))

    def lined_up(self, units: Three[Sequence[str]]) -> list[Three[str | None]]:
        is_by_one = units.base or len({self._annotator(x) for side in units for x in side}) <= 1
        if self._context and is_by_one and all(len(side) <= 1 for side in units):
            return [units.map(lambda side: side[0] if side else None)]
        return super().lined_up(units)

    def split(self, text: str) -> Iterable[str]:
        return [each.source for each in roots(text) if isinstance(each, Node)]

    def name(self, unit: str) -> Hashable:
        node, key = self._name_key(unit)
        return node.get(key) if node and key else None

    def renamed(self, unit: str, name: Any) -> str:
        node, key = self._name_key(unit)
        assert node and key
        return rewritten(node, {node.children[key]: json.dumps(name, ensure_ascii=False)})

    def _name_key(self, source: str) -> tuple[Node | None, str | None]:
        node = self._parsed(source)
        keys = (self.job.settings.id_field or "id", *_NAME_KEYS)
        return node, next((k for k in keys if node and isinstance(node.get(k), str | int)), None)

    def text(self, unit: str) -> str | None:
        node = self._parsed(unit)
        if node is None:
            return None
        tokens = next((x for key in _TOKEN_KEYS if isinstance(x := node.get(key), list)), None)
        text = _text_node(node, self.job, guess=False)
        return str(text.value) if text else " ".join(map(str, tokens or ())) or None

    def unit(self, versions: Three[str | None]) -> str | None:
        context = self._context
        if not (versions.clashes or (context and context.is_edited)):
            return versions.changed
        nodes, model = versions.map(self._parsed), versions.ours or versions.theirs or ""
        name, text = self.name(model), self.text(model)
        title = f"record {name}" if name is not None else f"the record {quoted(text or model, 40)}"
        if any(source and not node for source, node in zip(versions, nodes, strict=True)):
            return self.job.choose(versions, differing("a line that is not JSON"))
        if not (nodes.ours and nodes.theirs) and _meanings(nodes).clashes:
            return self.job.keep_or_delete(versions, title)
        return self._values.value(nodes, context, context.title if context else title)


class ValueMerger:
    def __init__(self, job: Job) -> None:
        self.job = job
        self._choices = cache(lambda side: {x.text: x.choices for x in job.documents(side)})

    def value(
        self, nodes: _Nodes, context: Context | None, title: str, key: Key = ""
    ) -> str | None:
        sources, values = nodes.map(_source), _meanings(nodes)
        present = [each for each in nodes if each]
        kinds = {type(each.value) for each in present if each.value is not None}
        must_carry = context and context.is_edited and kinds in ({dict}, {list})
        kept = sources.ours if values.changed == values.ours else sources.theirs
        if not (values.clashes or (must_carry and kept)):
            return kept
        if _BOOKKEEPING.fullmatch(str(key)):
            return sources.ours
        is_deleted = nodes.base and not (nodes.ours and nodes.theirs)
        if kinds in ({dict}, {list}) and not (is_deleted and values.clashes):
            empty = "{}" if dict in kinds else "[]"
            filled = nodes.map(lambda x: x if x and x.value is not None else Node(empty, 0))
            if dict in kinds:
                return self._members(filled, context, title)
            if (merged := self._list(filled, context, title, key)) is not None:
                return merged
        what = f"{quoted(str(key))} of {title}" if key != "" else title
        return self.job.choose(sources, differing(what))

    def _members(self, nodes: Three[Node], context: Context | None, title: str) -> str:
        """An object, or a list that is a record: a text, and then its annotations."""
        settled: dict[Key, str] = {}
        if found := self._context(nodes, title, is_outermost=context is None):
            if isinstance(found, str):
                return self.job.choose(nodes.map(lambda each: each.source), lambda _: found)
            context, settled = found
        children = nodes.map(lambda each: each.children)
        keys = [key for key in children.ours | children.theirs if key not in settled]
        lists = {key: Three(*(side.get(key) for side in children)) for key in keys}
        lists = {k: x for k, x in lists.items() if holds_annotations(k, x, self.job.settings)}
        if _is_renamed_and_edited(lists.values()):
            message = f"both sides changed the spans of {title}, and one renamed their field"
            return self.job.choose(nodes.map(lambda each: each.source), lambda _: message)
        settled |= SpanLists(self.job, context, title, self.value).merge(lists)
        members = []
        names = children.map(list)
        for places in line_up(names, (), ()):
            key = next(each for each in at(names, places) if each is not None)
            versions = Three(*(side.get(key) for side in children))
            value = settled[key] if key in settled else self.value(versions, context, title, key)
            is_dropped = versions.base and None in versions and value in ("[]", "null")
            if (model := versions.ours or versions.theirs) and value and not is_dropped:
                members.append(model.text[model.member_start : model.start] + value)
        return refilled(nodes[1:], members)

    def _context(
        self, nodes: Three[Node], title: str, *, is_outermost: bool
    ) -> tuple[Context, dict[Key, str]] | str | None:
        """The record's text and the members that go with it; or, in words, why they conflict."""
        tokens = next((key for key in _TOKEN_KEYS if isinstance(nodes.ours.get(key), list)), None)
        token_nodes = nodes.map(lambda each: each.children.get(tokens or ""))
        found = nodes.map(lambda each: _text_node(each, self.job, guess=is_outermost))
        texts = found.map(lambda each: each or found.ours).map(lambda x: str(x.value) if x else "")
        is_text_same = len(set(texts)) == 1 or not (found.ours and found.theirs)
        has_tokens = all(token_nodes[1:]) or not found.ours
        tokens_differ = not _is_same(token_nodes.ours, token_nodes.theirs)
        if is_text_same and has_tokens and tokens_differ and not self._is_respelt(nodes, tokens):
            return f"both sides changed {title}, and one changed its tokens"
        if not (found.ours and found.theirs):
            return (Context(title, None, nodes.ours.get(tokens)), {}) if tokens else None
        merged = merge_texts(*texts) if found.base or texts.ours == texts.theirs else None
        if merged is None or (tokens and merged not in texts[1:]):
            return f"both sides edited the text of {title}"
        if is_text_same:
            return Context(title, Placer(texts, merged), nodes.ours.get(tokens or "")), {}
        choices = self._counting(texts, has_tokens=tokens is not None)
        if choices.get("offset-unit") == TOKENS:
            return f"both sides changed {title}, and one changed its tokens"
        side = OURS if merged == texts.ours else THEIRS
        model = found[side] or found.ours
        written = model.source if merged == model.value else string_like(model, merged)
        key, holder = next((k, x) for k, x in nodes[side].children.items() if x.end >= model.end)
        settled: dict[Key, str] = {key: rewritten(holder, {model: written})}
        if holder is not model:  # The text's neighbours in that member merge as any others do.
            versions = Three(
                *(self._with_text(x, y, key, written) for x, y in zip(nodes, found, strict=True))
            )
            settled[key] = self.value(versions, None, title, key) or settled[key]
        if tokens and (own_tokens := token_nodes[side]):
            settled[tokens] = own_tokens.source
        context = Context(title, Placer(texts, merged), nodes[side].get(tokens or ""), choices)
        return context, settled

    def _counting(self, texts: Three[str], *, has_tokens: bool) -> Mapping[str, str]:
        """What a record's offsets count. Where that can matter, the reader is asked."""
        choices = counting_choices(self.job.settings)
        for side in (THEIRS, OURS):
            if not texts[side].isascii() or (has_tokens and side == OURS):
                choices |= self._choices(side).get(texts[side], {})
        return choices

    def _is_respelt(self, nodes: Three[Node], key: str | None) -> bool:
        """Whether one side only corrected single tokens, and the other only what counts tokens."""
        tokens = nodes.map(lambda each: each.get(key or ""))
        if tokens.base not in tokens[1:] or not all(map(_are_words, tokens)):
            return False
        own, other = (OURS, THEIRS) if tokens.base == tokens.theirs else (THEIRS, OURS)
        if len(tokens[own]) != len(tokens.base) or _text_node(nodes.ours, self.job, guess=False):
            return False
        # Two neighbours that changed may have been cut anew, or moved.
        changed = [old != new for old, new in zip(tokens.base, tokens[own], strict=True)]
        if any(map(all, pairwise(changed))) or 2 * sum(changed) >= len(changed):
            return False
        before = nodes.base.value
        edited = [value for name, value in nodes[other].value.items() if value != before.get(name)]
        return all(self._counts_tokens(value, len(changed)) for value in edited)

    def _counts_tokens(self, value: Any, count: int) -> bool:
        """Whether it is a tag for each token, or spans by token that quote no words."""
        if not isinstance(value, list):
            return False
        if not any(isinstance(each, list | dict) for each in value):
            return len(value) == count
        return self._has_spans_by_token and all(
            isinstance(each, list) and list(map(type, each)) == [int, int, str] for each in value
        )

    @cached_property
    def _has_spans_by_token(self) -> bool:
        first = next(iter(self.job.documents(OURS)), None)
        return first is not None and first.choices.get("offset-unit") == TOKENS

    def _with_text(self, record: Node, text: Node | None, key: Key, written: str) -> Node | None:
        return text and Node(rewritten(record.children[key], {text: written}), 0)

    def _list(
        self, nodes: Three[Node], context: Context | None, title: str, key: Key
    ) -> str | None:
        if holds_annotations("", nodes, self.job.settings):
            return SpanLists(self.job, context, title, self.value).merge({"": nodes})[""]
        values = [item for each in nodes for item in each.value]
        sources = nodes.map(lambda each: [item.source for item in each.items])
        sizes = {len(side) for side in sources if side}
        merged: Sequence[str] | None
        if all(each.value[1:] and _is_text_and_annotations(each.value) for each in nodes[1:]):
            return self._members(nodes, context, title)
        if not any(isinstance(each, dict | list) for each in values):
            if context and sizes == {len(context.tokens or ())} and all(sources[1:]):
                merged = self._tags(nodes, context)
            elif key in LABEL_KEYS and not sources.base:
                return None  # Each gave the record its first class, and it may take only one.
            elif all(len(set(side)) == len(side) for side in sources):
                merged = merge_sets(sources)
            else:
                return None
        elif context and len(sizes) == 1 and all(isinstance(each, list) for each in values):
            places = (Three(*(side.children.get(n) for side in nodes)) for n in range(sizes.pop()))
            merged = [self.value(each, context, title) or "[]" for each in places]
        else:
            merged = RecordMerger(self, context).merge(sources)
        return None if merged is None else refilled(nodes[1:], merged)

    def _tags(self, nodes: Three[Node], context: Context) -> list[str]:
        sources = {str(item.value): item.source for each in nodes for item in each.items}
        tags = nodes.map(lambda each: list(map(str, each.value)))
        return [sources[x] for x in merge_tags(self.job, tags, [*map(str, context.tokens or ())])]


def _is_renamed_and_edited(lists: Collection[_Nodes]) -> bool:
    return any(
        any(each.base is None and each[side] for each in lists)
        and any(each.base and not each[side] and _meanings(each).clashes for each in lists)
        for side in (OURS, THEIRS)
    )


def _are_words(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)


def _is_text_and_annotations(value: list[Any]) -> bool:
    return isinstance(value[0], str) and isinstance(value[1], dict)


def _text_node(record: Node, job: Job, *, guess: bool) -> Node | None:
    if isinstance(record.value, list):
        return (
            record.items[0] if record.value[1:] and _is_text_and_annotations(record.value) else None
        )
    for key in (job.settings.text_field, *_TEXT_KEYS):
        node: Node | None = record
        for step in [key] if key in record.children else (key or "").split("."):
            node = node and node.children.get(step or "")
        if node and key == "data" and isinstance(node.value, dict):
            node = _text_node(node, job, guess=False) or _longest_string(node)
        if node and isinstance(node.value, str):
            return node
    has_spans = guess and any(
        holds_annotations(key, Three(None, each, None), job.settings)
        for key, each in record.children.items()
    )
    has_tokens = any(isinstance(record.get(key), list) for key in _TOKEN_KEYS)
    return _longest_string(record) if has_spans and not has_tokens else None


def _longest_string(record: Node) -> Node | None:
    strings = (x for k, x in record.children.items() if not _BOOKKEEPING.fullmatch(str(k)))
    strings = (each for each in strings if isinstance(each.value, str))
    return max(strings, key=lambda each: (each.value.count(" "), len(each.value)), default=None)


def _source(node: Node | None) -> str | None:
    return node.source if node else None


def _meanings(nodes: _Nodes) -> Three[int]:
    """For each version, the first that has the same value."""
    base, ours, theirs = nodes
    own = BASE if _is_same(base, ours) else OURS
    other = BASE if _is_same(base, theirs) else own if _is_same(ours, theirs) else THEIRS
    return Three(BASE, own, other)


def _is_same(one: Node | None, other: Node | None) -> bool:
    if one is None or other is None:
        return one is other
    if one.source == other.source:
        return True
    # To Python, 1 equals true and 1.0.
    return one.value == other.value and _canonical(one) == _canonical(other)


def _canonical(node: Node) -> str:
    return json.dumps(node.value, sort_keys=True)
