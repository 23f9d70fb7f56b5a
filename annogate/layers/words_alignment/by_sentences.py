"""Pairing sentences by their content, and then the words within them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from annogate.layers.sides import Sides
from annogate.layers.words_alignment.forms import UNALIGNED, edited_words
from annogate.matching import faults
from annogate.model import Span
from annogate.text.pairing import pair_equal, pair_similar
from annogate.text.sentences import line_spans, squeezed
from annogate.treebank import Flags, Numbers, Treebank

_LOOK_AHEAD = 8
_MOST_RECUT = 200
"""The pieces of one run of sentences that were split or joined."""

_Run = tuple[range, range]
"""Sentences of the baseline, and those of the candidate that stand for them."""


def pair_by_sentences(gold: Treebank, predicted: Treebank, sides: Sides) -> tuple[Numbers, Flags]:
    """Each predicted word's partner, and whether it is scored. In a change, this also records
    the sentences that were added, which are not scored, and those that were removed."""
    old, new = sides.baseline.parts(), sides.candidate.parts()
    old_starts, new_starts = gold.sentence_starts.tolist(), predicted.sentence_starts.tolist()
    is_change = sides.terms.mode.follows_edits
    alike = {}
    if is_change:  # Of sentences with the same words, those pair first that are annotated alike.
        alike = pair_equal(_annotated(gold, gold, old), _annotated(predicted, gold, new))
    runs = _pair_sentences(old, new, alike)
    removed, added = _left_over(runs, len(old), len(new))

    is_scored = np.ones(predicted.size, np.bool_)
    partners = [UNALIGNED] * predicted.size
    old_forms, new_forms = gold.forms.cells(), predicted.forms.cells()
    for olds, news in runs:
        gold_word, first = old_starts[olds.start], new_starts[news.start]
        before = old_forms[gold_word : old_starts[olds.stop]]
        after = new_forms[first : new_starts[news.stop]]
        for i, j in edited_words(before, after, keeps_respelt=is_change):
            partners[first + j] = gold_word + i
    if is_change:
        for index in added:
            is_scored[new_starts[index] : new_starts[index + 1]] = False
        sides.pair.added, sides.pair.removed = _spans(predicted, added), _spans(gold, removed)
        # A sentence that can no longer be read has been reported.
        if len(removed) > max(0, predicted.lost_sentences - gold.lost_sentences):
            fault = faults.missing_part("sentence", [old[index] for index in removed])
            sides.terms.log.add(fault, sides.candidate.place)
    return np.array(partners, np.int64), is_scored


def _pair_sentences(old: Sequence[str], new: Sequence[str], paired: dict[int, int]) -> list[_Run]:
    """Equal sentences, then those that were split or joined, then similar ones."""
    pairing = pair_equal(old, new, paired)
    runs = [*map(_run_of_one, pairing.values(), pairing), *_recut_runs(old, new, pairing)]
    removed, added = _left_over(runs, len(old), len(new))
    similar = pair_similar([old[index] for index in removed], [new[index] for index in added], {})
    return runs + [_run_of_one(removed[partner], added[n]) for n, partner in similar.items()]


def _run_of_one(old: int, new: int) -> _Run:
    return range(old, old + 1), range(new, new + 1)


def _left_over(runs: list[_Run], old: int, new: int) -> tuple[list[int], list[int]]:
    """Given each side's number of sentences: those that are in no run."""
    olds, news = set(range(old)), set(range(new))
    for before, after in runs:
        olds.difference_update(before)
        news.difference_update(after)
    return sorted(olds), sorted(news)


def _spans(words: Treebank, sentences: list[int]) -> list[Span]:
    spans = line_spans(words.text) if sentences else []
    return [spans[index] for index in sentences]


def _annotated(words: Treebank, gold: Treebank, texts: Sequence[str]) -> list[tuple[str, bytes]]:
    """Each sentence's text, with its relative heads and its columns in the gold's codes."""
    distances = np.where(words.heads < 0, words.heads, 2 * (words.heads - np.arange(words.size)))
    codes = [column.codes_in(gold.columns[layer]) for layer, column in words.columns.items()]
    table = np.column_stack([distances, *codes]).astype(np.int32)
    edges = pairwise(words.sentence_starts.tolist())
    return [(text, table[a:b].tobytes()) for text, (a, b) in zip(texts, edges, strict=True)]


def _recut_runs(old: Sequence[str], new: Sequence[str], pairing: dict[int, int]) -> Iterator[_Run]:
    """Runs of unpaired sentences that have the same characters, cut into other words or
    sentences. Each is looked for among the next few unpaired sentences of the baseline."""
    taken = set(pairing.values())
    olds = {index: squeezed(text) for index, text in enumerate(old) if index not in taken}
    news = {index: squeezed(text) for index, text in enumerate(new) if index not in pairing}
    expected = first = 0
    while first < len(new):
        if first in pairing:
            expected, first = pairing[first] + 1, first + 1
            continue
        for start in range(expected, expected + _LOOK_AHEAD):
            if ends := _common_end(olds, start, news, first):
                yield range(start, ends[0]), range(first, ends[1])
                for index in range(start, ends[0]):
                    del olds[index]
                expected, first = ends
                break
        else:
            first += 1


def _common_end(
    olds: dict[int, str], i: int, news: dict[int, str], j: int
) -> tuple[int, int] | None:
    """Read on from two sentences while their characters agree, until both sides end one."""
    old_read = new_read = 0
    for _ in range(_MOST_RECUT):
        if i not in olds or j not in news:
            return None
        size = min(len(olds[i]) - old_read, len(news[j]) - new_read)
        if not olds[i].startswith(news[j][new_read : new_read + size], old_read):
            return None
        old_read, new_read = old_read + size, new_read + size
        if old_read == len(olds[i]):
            i, old_read = i + 1, 0
        if new_read == len(news[j]):
            j, new_read = j + 1, 0
        if not (old_read or new_read):
            return i, j
    return None
