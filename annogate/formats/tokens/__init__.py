"""JSON records with a list of tokens and a list of tags, as Hugging Face data sets have them."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from annogate.formats import Format, Likeness
from annogate.formats.reading import Reading
from annogate.formats.settings import ReadingSettings
from annogate.model import Document

TOKEN_FIELDS = ("tokens", "words", "token", "text", "sentence")
TAG_FIELD = r"(?:\w*_)?(?:tags?|labels?|ner|pred(?:s|ictions?|icted)?)(?:_\w*)?"
_TAG = r'(?:O|[BIESLU]-[^\W\d][^\s"]*+)'
TAG_STRING = rf"{_TAG}(?: {_TAG}){{2,}}+ ?"

_RECORDS_TRIED = 10
_LISTS_TRIED = 50
_LIST = r'"\s*:\s*\[\s*'


def named_field(setting: str | None) -> str | None:
    """The field that a setting names. A number is meant for a CoNLL file on the other side."""
    return None if setting is None or setting.isdigit() else setting


def likeness(head: str, settings: ReadingSettings) -> Likeness:
    token_field, tag_field = named_field(settings.token_column), named_field(settings.tag_column)
    token_keys = re.escape(token_field) if token_field else "|".join(TOKEN_FIELDS)
    tag_keys = re.escape(tag_field) if tag_field else TAG_FIELD
    from annogate.formats.records.sample import opens_as_json

    if not opens_as_json(head):
        return Likeness.NO
    if re.search(rf'"(?:{tag_keys})"\s*:\s*"{TAG_STRING}"', head):
        return Likeness.CERTAIN
    # In Portuguese, a list of words may well start with O.
    has_tags = re.search(
        rf'{_LIST}("O"\s*,\s*)?"(O"\s*\]|[BISU][-_][^\W\d])|{_LIST}"O"\s*,\s*"[OBI]"', head
    )
    tokens = re.search(rf'"(?:{token_keys}){_LIST}"', head)
    if not tokens:
        # A list of the tags that there are has O only once.
        if re.search(r'\[\s*(?:"[^"]{1,80}"\s*,\s*){0,500}"O"\s*,\s*"O"', head):
            is_typed = re.search(r'"[BISU]-[^\W\d]', head)
            return Likeness.CERTAIN if is_typed else Likeness.PLAUSIBLE
        if re.match(r'\s*\[(\s*\[\s*\]\s*,)*\s*\[\s*"(O|[BISU]-[^\W\d][^" ]*)"\s*(\]|,\s*")', head):
            return Likeness.CERTAIN
        is_bare = re.match(r'[\s\[]+("(O"|[BISU]-)|-?\d+\s*[,\]])', head)
        is_numbered = re.search(rf'"\w*pred\w*{_LIST}-?\d+\s*,', head)
        return Likeness.PLAUSIBLE if has_tags or is_bare or is_numbered else Likeness.NO
    if has_tags or re.search(rf'"(?:{tag_keys}){_LIST}"O"', head):
        return Likeness.CERTAIN
    if _has_tag_for_each_token(head, token_keys, tag_keys):
        return Likeness.CERTAIN
    # The tags of a long first record may lie past the end of the head.
    return Likeness.PLAUSIBLE if "}" in head else Likeness.DAMAGED


def _has_tag_for_each_token(head: str, token_keys: str, tag_keys: str) -> bool:
    """Whether a field of numbers or bare types is as long as the tokens, in most records."""
    tokens = islice(re.finditer(rf'"(?:{token_keys})"\s*:\s*\[', head), _RECORDS_TRIED)
    lengths = [len(_list_at(head, found)) for found in tokens]
    fields: dict[str, list[list[object]]] = {}
    for found in islice(re.finditer(rf'"({tag_keys})"\s*:\s*\[', head), _LISTS_TRIED):
        fields.setdefault(found[1], []).append(_list_at(head, found))
    for lists in fields.values():
        pairs = [(tags, length) for tags, length in zip(lists, lengths, strict=False) if tags]
        fits = [
            len(tags) == length or -100 in tags
            for tags, length in pairs
            if "O" in tags or all(isinstance(tag, int | float) for tag in tags)
        ]
        if 2 * sum(fits) > len(pairs):
            return True
    return False


def _list_at(head: str, key: re.Match[str]) -> list[object]:
    try:
        items: list[object] = json.JSONDecoder().raw_decode(head, head.index("[", key.start()))[0]
    except (ValueError, RecursionError):
        return []
    return items


class Tokens(Format):
    name = "tokens"
    title = "CoNLL"
    rule_modules = ("annogate.formats.conll.faults",)
    shared_suffixes = (".json", ".jsonl", ".ndjson")
    editor = "annogate.formats.tokens.editing"
    merger = "annogate.formats.records.merging"
    is_streamed = True

    def likeness(self, head: str, settings: ReadingSettings) -> Likeness:
        return likeness(head, settings)

    def read(self, reading: Reading) -> Iterator[Document]:
        from annogate.formats.tokens.reader import read

        return read(reading)

    def read_predictions(self, reading: Reading) -> Iterator[tuple[Document, Document]]:
        from annogate.formats.tokens.reader import read_predictions

        return read_predictions(reading)
