"""Pairing the words of two treebanks, once for all their layers.

System output is aligned through its characters, as the CoNLL 2018 shared task defined it. In a
change, or where the characters differ, sentences pair by content and then their words do.
"""

import numpy as np
from msgspec import Struct

from annogate.errors import CannotJudge
from annogate.layers.sides import Sides
from annogate.layers.words_alignment.by_characters import (
    Tokens,
    pair_by_characters,
    report_other_text,
    token_edges,
)
from annogate.layers.words_alignment.by_sentences import pair_by_sentences
from annogate.layers.words_alignment.forms import UNALIGNED
from annogate.model import Document
from annogate.treebank import NO_HEAD, ROOT, Flags, Numbers, Spans, Treebank


class WordAlignment(Struct, frozen=True):
    gold: Treebank
    predicted: Treebank
    partners: Numbers
    """For each of the candidate's nodes, the baseline's or `UNALIGNED`. `NO_HEAD` and `ROOT`
    follow, so that they too can be looked up."""
    is_scored: Flags
    """For each of the candidate's nodes. A sentence that a change adds is not."""
    spans: Spans
    """The candidate's nodes at the baseline's offsets."""
    equal_tokens: int
    equal_sentences: int

    @property
    def words(self) -> Numbers:
        """The candidate's words that have a partner."""
        return np.flatnonzero(self.partners[: self.predicted.size] >= 0)


def treebank_of(document: Document) -> Treebank:
    if not isinstance(document.words, Treebank):
        raise CannotJudge(
            f"{document.path} has no trees, and the other side has. Compare two treebanks, or set "
            "`layers` to entities."
        )
    return document.words


def align_words(sides: Sides) -> WordAlignment:
    gold, predicted = treebank_of(sides.baseline), treebank_of(sides.candidate)
    partners, is_scored = np.arange(predicted.size), np.ones(predicted.size, np.bool_)
    if tokens := _tokens_of_one_text(gold, predicted, sides):
        old, new = tokens
        partners = pair_by_characters(old, new)
        equal_tokens = _equal_pieces(old.offsets, new.offsets)
        equal_sentences = _equal_pieces(old.sentence_offsets, new.sentence_offsets)
    else:
        if gold is not predicted:
            partners, is_scored = pair_by_sentences(gold, predicted, sides)
        equal_tokens = _equal_runs(token_edges(gold), token_edges(predicted), partners)
        equal_sentences = _equal_runs(gold.sentence_starts, predicted.sentence_starts, partners)
    beside = np.array(list(map(predicted.word_by, predicted.empty_nodes)), np.int64)
    partners = np.concatenate([partners, _empty_nodes(gold, predicted, partners), [NO_HEAD, ROOT]])
    return WordAlignment(
        gold,
        predicted,
        partners,
        np.append(is_scored, is_scored[beside]),
        _placed(gold, predicted, partners[:-2], beside),
        equal_tokens,
        equal_sentences,
    )


def _tokens_of_one_text(
    gold: Treebank, predicted: Treebank, sides: Sides
) -> tuple[Tokens, Tokens] | None:
    """The tokens of the gold and of system output, if they have the same characters."""
    if sides.terms.mode.follows_edits:
        return None
    old, new = Tokens(gold), Tokens(predicted)
    if old.characters != new.characters:
        report_other_text(sides, old, new)
        return None
    return old, new


def _empty_nodes(gold: Treebank, predicted: Treebank, partners: Numbers) -> Numbers:
    """An empty node pairs with the one in the same place beside its word's partner."""
    nodes = {
        (gold.word_by(each), bool(each.after), each.id.partition(".")[2]): node
        for node, each in enumerate(gold.empty_nodes, gold.size)
    }
    places = [
        (int(partners[predicted.word_by(each)]), bool(each.after), each.id.partition(".")[2])
        for each in predicted.empty_nodes
    ]
    return np.array([nodes.get(place, UNALIGNED) for place in places], np.int64)


def _placed(gold: Treebank, predicted: Treebank, partners: Numbers, beside: Numbers) -> Spans:
    """A node with no partner starts where the last aligned word does, so that it falls in a
    sentence nearby. Its end is negative, so that it equals nothing."""
    has_partner = partners >= 0
    last_aligned = np.maximum.accumulate(
        np.where(has_partner[: predicted.size], np.arange(predicted.size), 0)
    )
    starts = gold.offsets[partners[last_aligned].clip(0)]
    starts, ends = np.append(starts, starts[beside]), -1 - predicted.spans.ends
    starts[has_partner] = gold.spans.starts[partners[has_partner]]
    ends[has_partner] = gold.spans.ends[partners[has_partner]]
    labels = {
        node: gold.spans.labels.get(int(partners[node]), label)
        for node, label in predicted.spans.labels.items()
    }
    return Spans(starts, ends, labels)


def _equal_pieces(gold: Numbers, predicted: Numbers) -> int:
    """Given two ways to cut one text: how many pieces they have in common."""
    places = gold.searchsorted(predicted[:-1], "right").clip(1, len(gold) - 1)
    return int(
        np.count_nonzero((gold[places - 1] == predicted[:-1]) & (gold[places] == predicted[1:]))
    )


def _equal_runs(gold: Numbers, predicted: Numbers, partners: Numbers) -> int:
    """Given the edges of runs of words: how many start and end where a run of the gold does."""
    last_words = np.full(gold[-1] + 1, -1)
    last_words[gold[:-1]] = gold[1:] - 1
    first, last = partners[predicted[:-1]], partners[predicted[1:] - 1]
    return int(np.count_nonzero((first >= 0) & (last_words[first.clip(0)] == last)))
