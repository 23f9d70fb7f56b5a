"""Pairing words through their characters, as the CoNLL 2018 shared task did."""

import re
from collections.abc import Iterator

import numpy as np

from annogate.layers.sides import Sides
from annogate.layers.words_alignment.forms import UNALIGNED, edited_words
from annogate.matching import faults
from annogate.text.differences import first_difference
from annogate.treebank import Numbers, Treebank

_SPACE = re.compile("[ \u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_LARGEST_TABLE = 10_000
_TOKENS_QUOTED = 8


def token_edges(words: Treebank) -> Numbers:
    """Each token's first word, and then the number of words."""
    inside = np.zeros(words.size + 2, np.int64)
    inside[words.multiword_tokens.first + 1] += 1
    inside[words.multiword_tokens.last + 1] -= 1
    return np.flatnonzero(np.cumsum(inside)[:-1] == 0)


class Tokens:
    """A treebank's tokens, placed among its characters with the spaces left out."""

    def __init__(self, words: Treebank) -> None:
        self.words, self.edges = words, token_edges(words)
        multiword = words.multiword_tokens
        self.is_multiword = np.zeros(len(self.edges) - 1, np.bool_)
        self.is_multiword[self.edges.searchsorted(multiword.first)] = True
        self.forms = words.forms.take(self.edges[:-1]).cells()
        for token, form in zip(
            np.flatnonzero(self.is_multiword).data, multiword.forms.cells(), strict=True
        ):
            self.forms[token] = form
        # No form holds a line end.
        solid = _SPACE.sub("", "\n".join([*self.forms, ""]))
        ends = np.flatnonzero(
            np.frombuffer(solid.encode("utf-32-le", "replace"), "<u4") == ord("\n")
        )
        self.characters = solid.replace("\n", "")
        self.offsets = np.append([0], ends - np.arange(len(ends)))
        self.sentence_offsets = self.offsets[self.edges.searchsorted(words.sentence_starts)]


class _Cursor:
    """A walk over one side's words. Each has the span of its token."""

    __slots__ = ("ends", "in_multiword", "size", "starts", "tokens", "word")

    def __init__(self, tokens: Tokens) -> None:
        sizes = np.diff(tokens.edges)
        self.starts: list[int] = tokens.offsets[:-1].repeat(sizes).tolist()
        self.ends: list[int] = tokens.offsets[1:].repeat(sizes).tolist()
        self.in_multiword: list[bool] = tokens.is_multiword.repeat(sizes).tolist()
        self.tokens, self.size, self.word = tokens, tokens.words.size, 0

    def is_past(self, end: int) -> bool:
        word = self.word
        if word == self.size:
            return True
        return self.starts[word] >= end if self.in_multiword[word] else self.ends[word] > end

    def forms_from(self, first: int) -> list[str]:
        forms = self.tokens.words.forms
        return [
            (forms[word] if self.in_multiword[word] else _SPACE.sub("", forms[word])).lower()
            for word in range(first, self.word)
        ]


def pair_by_characters(gold_tokens: Tokens, predicted_tokens: Tokens) -> Numbers:
    """Plain tokens pair if their spans are equal. Around a multiword token, words pair by form."""
    gold, predicted = _Cursor(gold_tokens), _Cursor(predicted_tokens)
    partners = [UNALIGNED] * predicted.size
    while gold.word < gold.size and predicted.word < predicted.size:
        gold_word, word = gold.word, predicted.word
        if gold.in_multiword[gold_word] or predicted.in_multiword[word]:
            gold_word, word = _pass_multiword_span(gold, predicted)
            for old, new in _common_words(gold.forms_from(gold_word), predicted.forms_from(word)):
                partners[word + new] = gold_word + old
        elif gold.starts[gold_word] > predicted.starts[word]:
            predicted.word += 1
        else:
            if (
                gold.starts[gold_word] == predicted.starts[word]
                and gold.ends[gold_word] == predicted.ends[word]
            ):
                partners[word] = gold_word
                predicted.word += 1
            gold.word += 1
    return np.array(partners, np.int64)


def _pass_multiword_span(gold: _Cursor, predicted: _Cursor) -> tuple[int, int]:
    """Move both past the shortest span that cuts no multiword token. Returns where it began."""
    leader, other = (gold, predicted) if gold.in_multiword[gold.word] else (predicted, gold)
    end = leader.ends[leader.word]
    if not other.in_multiword[other.word] and other.starts[other.word] < leader.starts[leader.word]:
        other.word += 1
    firsts = gold.word, predicted.word
    leader.word += 1
    while not (gold.is_past(end) and predicted.is_past(end)):
        is_golds_turn = predicted.word == predicted.size or (
            gold.word < gold.size and gold.starts[gold.word] <= predicted.starts[predicted.word]
        )
        side = gold if is_golds_turn else predicted
        if side.in_multiword[side.word]:
            end = max(end, side.ends[side.word])
        side.word += 1
    return firsts


def _common_words(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """A longest common subsequence. Of several, it is the one that gives up gold words first."""
    if old == new or len(old) * len(new) > _LARGEST_TABLE:
        yield from edited_words(old, new, keeps_respelt=False)
        return
    longest = [[0] * (len(new) + 1) for _ in range(len(old) + 1)]
    for i in reversed(range(len(old))):
        for j in reversed(range(len(new))):
            through = longest[i + 1][j + 1] + (old[i] == new[j])
            longest[i][j] = max(through, longest[i + 1][j], longest[i][j + 1])
    i = j = 0
    while i < len(old) and j < len(new):
        if old[i] == new[j]:
            yield i, j
            i, j = i + 1, j + 1
        elif longest[i][j] == longest[i + 1][j]:
            i += 1
        else:
            j += 1


def report_other_text(sides: Sides, gold: Tokens, predicted: Tokens) -> None:
    if gold.words.lost_sentences or predicted.words.lost_sentences:
        return
    from rapidfuzz.distance import Prefix

    agreed = Prefix.similarity(gold.characters, predicted.characters)
    tokens = [int(each.offsets.searchsorted(agreed, "right")) - 1 for each in (gold, predicted)]
    old, new = (
        " ".join(each.forms[token : token + _TOKENS_QUOTED])
        for each, token in zip((gold, predicted), tokens, strict=True)
    )
    fault = faults.text_differs(sides.baseline.title, first_difference(old, new)[1])
    offset = int(predicted.words.offsets[predicted.edges[tokens[1]]])
    sides.terms.log.add(fault, sides.candidate.place_of_text(offset), sides.candidate.name)
