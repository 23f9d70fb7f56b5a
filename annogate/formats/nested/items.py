"""Finds the records in a JSON value, each with what the keys above it say."""

import re
from collections.abc import Iterator
from typing import Any, TypeAlias

from annogate.formats.records import names
from annogate.formats.records.layout import Steps
from annogate.formats.table.header import names_the_text
from annogate.splits import split_by_name

Fields: TypeAlias = dict[str, Any]

QUESTIONS = "qas"
SPLIT = "split"
_TEXTS = frozenset({*names.TEXT, "tokens", "words"})
_OWN_PARTS = frozenset({*_TEXTS, *names.SPANS, *names.CLASSES})


def items_in(value: Any) -> Iterator[tuple[Steps, Any]]:
    """Each record and the way to it. A value that holds none is itself the record."""
    if not isinstance(value, dict):
        yield (), _of_pair(value)
    elif _has_articles(value):
        for number, article in enumerate(value["data"]):
            yield from _paragraphs(article, ("data", number))
    elif _has_utterances(value):
        for name, intent in value["intents"].items():
            for number, item in enumerate(intent["utterances"]):
                yield ("intents", name, "utterances", number), _with({"intent": name}, item)
    elif key := _envelope_of_ids(value):
        for name, item in value[key].items():
            yield (key, name), _with({"id": name}, item)
    elif is_keyed_by_id(value):
        for key, item in value.items():
            yield (key,), _with({"id": key}, item)
    elif keys := _keys_of_lists(value):
        yield from _in_lists(value, keys)
    else:
        yield (), value


def is_keyed_by_id(value: Fields) -> bool:
    objects = sum(isinstance(each, dict) for each in value.values())
    return objects > 1 and 2 * objects > len(value) and _OWN_PARTS.isdisjoint(value)


def has_tags(record: Fields) -> bool:
    """Whether it has tokens, and a list that is as long and has O in it."""
    tokens = record.get("tokens") or record.get("words")
    lists = [each for each in record.values() if isinstance(each, list) and each is not tokens]
    return isinstance(tokens, list) and any(len(e) == len(tokens) and "O" in e for e in lists)


def _envelope_of_ids(value: Fields) -> str | None:
    held = (key for key in names.ENVELOPES if isinstance(value.get(key), dict))
    return next((key for key in held if is_keyed_by_id(value[key])), None)


def _with(fields: Fields, item: Any) -> Any:
    return {**fields, **item} if isinstance(item, dict) else item


def _has_utterances(value: Fields) -> bool:
    intents = value.get("intents")
    return isinstance(intents, dict) and all(
        isinstance(each, dict) and isinstance(each.get("utterances"), list)
        for each in intents.values() or [None]
    )


def _has_articles(value: Fields) -> bool:
    articles = value.get("data")
    return isinstance(articles, list) and any(
        isinstance(each, dict) and "paragraphs" in each for each in articles
    )


def _paragraphs(article: Any, steps: Steps) -> Iterator[tuple[Steps, Any]]:
    if not (isinstance(article, dict) and isinstance(article.get("paragraphs"), list)):
        yield steps, article
        return
    about = {f"article.{key}": each for key, each in article.items() if key != "paragraphs"}
    for number, paragraph in enumerate(article["paragraphs"]):
        yield (*steps, "paragraphs", number), _with(about, paragraph)


def _in_lists(value: Fields, keys: list[str]) -> Iterator[tuple[Steps, Any]]:
    is_envelope = len(value) == 1 and re.fullmatch("[a-z_]+s", keys[0])  # As in {"reviews": []}
    are_telling = not is_envelope and all(isinstance(each, list) for each in value.values())
    for key in keys:
        for number, item in enumerate(map(_of_pair, value[key])):
            yield (key, number), _under(key, item, may_be_class=are_telling)


def _keys_of_lists(value: Fields) -> list[str]:
    """The members that list records, in an object that is no record itself."""
    if not _OWN_PARTS.isdisjoint(value):
        return []
    return [key for key, items in value.items() if isinstance(items, list) and _has_texts(items)]


def _has_texts(items: list[Any]) -> bool:
    records = (each for each in map(_of_pair, items) if isinstance(each, dict))
    return any(key in _TEXTS or names_the_text(key) for each in records for key in each)


def _of_pair(item: Any) -> Any:
    match item:
        case [str(text), str(label) | int(label)]:
            return {"text": text, "label": label}
        case [{"text": str(), "ner": str()}, *_] if all(isinstance(each, dict) for each in item):
            # Stanza's training data has an object for each token.
            fields = {key: [each.get(key) for each in item] for key in item[0]}
            return {"tokens": fields.pop("text"), **fields}
    return item


def _under(key: str, item: Any, *, may_be_class: bool) -> Any:
    """The key of its list is a record's split, or else its class if it has none."""
    if not isinstance(item, dict) or key in (*names.ENVELOPES, *names.TOKENS):
        return item
    if split_by_name(key):
        return {SPLIT: key, **item}
    is_class = may_be_class and not any(each in item for each in names.TELLING_CLASSES)
    return {"label" if is_class else "source": key, **item}
