"""Positions that transformers masks with -100: special tokens, padding and later word pieces."""

import re
from collections.abc import Sequence
from typing import TypeAlias

from annogate.formats.conll.tags import MASKED

TagList: TypeAlias = list[str | int]

_SPECIAL = re.compile(r"\[(CLS|SEP|PAD)\]|</?s>|<pad>")
_WORD_STARTS = "▁Ġ"


def unmask(
    words: list[str] | None, tag_lists: Sequence[TagList | None], mask: TagList
) -> tuple[list[str] | None, list[TagList | None]]:
    """The record by whole words. `mask` is the list of tags that has -100 in it."""
    kept = [tag != MASKED for tag in mask]
    if words is not None and len(words) == len(mask):
        words, kept = _whole_words(words, kept)

    def by_word(tags: TagList | None) -> TagList | None:
        if tags is None or len(tags) != len(mask):
            return tags and [tag for tag in tags if tag != MASKED]
        rows = zip(tags, mask, kept, strict=True)
        return [MASKED if masked == MASKED else tag for tag, masked, is_kept in rows if is_kept]

    return words, list(map(by_word, tag_lists))


def _whole_words(pieces: list[str], is_scored: list[bool]) -> tuple[list[str], list[bool]]:
    """The words, and which pieces start one. A masked word stays, outside any entity."""
    marks_starts = any(piece[:1] in _WORD_STARTS for piece in pieces if piece)
    words: list[str] = []
    starts = []
    for piece, scored in zip(pieces, is_scored, strict=True):
        carries_on = piece[:1] not in _WORD_STARTS if marks_starts else piece.startswith("##")
        is_special = not scored and bool(_SPECIAL.fullmatch(piece))
        starts.append(not is_special and (scored or not carries_on or not words))
        if starts[-1]:
            words.append(piece.lstrip(_WORD_STARTS) or piece)
        elif not is_special:
            words[-1] += piece.removeprefix("##")
    return words, starts
