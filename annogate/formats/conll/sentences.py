"""Checks of a CoNLL file's tokens and sentence breaks, whatever their tags."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from annogate.formats.conll import faults
from annogate.formats.conll.cells import Cells
from annogate.formats.conll.decoding import UNREAD
from annogate.formats.conll.tokens import Tokens
from annogate.formats.reading import Reading

_INVISIBLE = (
    "\xa0\xad\u2002\u2003\u2009\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202f\ufeff"
)
_HABIT_ROWS = 20
_HABIT_SHARE = 0.01
"""With so many blank tokens, and such a share of all, they are the file's convention."""

_RUN_ON_TOKENS = 200
_RUN_ON_TIMES = 10
"""A run-on sentence is this many times as long as the 90th percentile of the file's."""
_RUN_ON_ENDINGS = 10
_ENDING = re.compile(r"(?<= )[.!?。！？।۔؟።] (?![\d,;])")
"""Before a number or a comma, a full stop closes an abbreviation."""


def check_tokens(reading: Reading, tokens: Tokens, padded: Mapping[int, str]) -> None:
    """`padded` has, by line, the tokens that are a space or start with one."""
    found = {**padded, **_invisible_tokens(tokens)}
    size = len(tokens.offsets)
    if len(found) >= min(size - 1, max(_HABIT_ROWS, _HABIT_SHARE * size)):
        return
    shown = sorted(found.items())
    if len(shown) >= _HABIT_ROWS:
        del shown[1:]
    for line, word in shown:
        reading.report(faults.invisible_token(word, len(found) - len(shown)), line)


def _invisible_tokens(tokens: Tokens) -> dict[int, str]:
    """By line."""
    text = tokens.text
    if text.isascii():
        return {}
    found = {}
    for character in _INVISIBLE:
        at = text.find(character)
        while at >= 0:
            token = tokens.token_at(at)
            if not (word := tokens.word(token)).strip(_INVISIBLE):
                found[tokens.line_of(token)] = word
            at = text.find(character, tokens.offsets[token + 1])
    return found


def check_sentence_lengths(reading: Reading, tokens: Tokens) -> None:
    starts = tokens.opens.nonzero()[0]
    lengths = np.diff(starts)
    if len(lengths) < 2 or lengths.max() < _RUN_ON_TOKENS:
        return
    ordered = np.sort(lengths)
    usual, most = int(ordered[(len(ordered) - 1) // 2]), ordered[9 * (len(ordered) - 1) // 10]
    for sentence in (lengths >= max(_RUN_ON_TOKENS, _RUN_ON_TIMES * most)).nonzero()[0].tolist():
        first, end = starts[sentence : sentence + 2].tolist()
        text = tokens.text[tokens.offsets[first] : tokens.offsets[end]]
        if (endings := len(_ENDING.findall(text))) >= _RUN_ON_ENDINGS:
            fault = faults.run_on_sentence(end - first, endings, usual, text[:80])
            reading.report(fault, tokens.line_of(first))


def check_ids(reading: Reading, tokens: Tokens, columns: Sequence[Cells]) -> None:
    """With several columns, such as a document's id and a sentence's, a sentence goes by all."""
    if not columns:
        return
    first_lines: dict[tuple[str, ...], int] = {}
    reused = []
    name = ("",) * len(columns)
    for token in tokens.opens[:-1].nonzero()[0].tolist():
        written = (each.vocabulary.spellings[each.codes[token]] for each in columns)
        before = name
        name = tuple(
            old if new in ("", UNREAD) else new for old, new in zip(name, written, strict=True)
        )
        line = tokens.line_of(token)
        # After a blank line, the numbers may start again for a new document.
        follows_row = token and tokens.line_of(token - 1) == line - 1
        if first_lines.setdefault(name, line) != line and name != before and follows_row:
            reused.append((name, line))
    if reused:
        name, line = reused[0]
        fault = faults.sentence_id_reused(" ".join(name), first_lines[name], len(reused))
        reading.report(fault, line)
