"""Writing a record's classes in the way that its file spells them."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from annogate.formats.records.classes import classes_of
from annogate.formats.records.verbatim import Node, refilled, rewritten, string_like
from annogate.formats.settings import ReadingSettings


def respelt(node: Node, classes: Sequence[str], settings: ReadingSettings) -> str:
    """The source of a value that has these classes: one, a list, or a score for each."""
    value, separator = node.value, settings.label_separator
    own = classes_of(value)
    if separator and isinstance(value, str):
        own = [each.strip() for each in value.split(separator)]
    if sorted(own) == sorted(classes):
        return node.source
    if isinstance(value, dict):
        wrong = {name for name in value if (name in own) != (name in classes)}
        scores = {node.children[name]: type(value[name])(name in classes) for name in wrong}
        return rewritten(node, {each: json.dumps(score) for each, score in scores.items()})
    if isinstance(value, list):
        kept = [each.source for each in node.items if set(classes_of(each.value)) <= set(classes)]
        model = node.items[0] if node.items else None
        return refilled([node], kept + [_like(model, x) for x in classes if x not in own])
    return _like(node, (separator or "").join(classes)) if classes else "null"


def _like(model: Node | None, label: str) -> str:
    if model and not isinstance(model.value, str | None):
        with suppress(ValueError):
            value: Any = json.loads(label)
            return json.dumps(value)
    return string_like(model, label) if model else json.dumps(label, ensure_ascii=False)
