"""Pairing the words of two treebanks, once for all their layers.

System output is aligned through its characters, as the CoNLL 2018 shared task defined it. In a
change, or where the characters differ, sentences pair by content and then their words do.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from msgspec import Struct

from annogate.errors import CannotJudge
from annogate.layers.sides import Sides
from annogate.matching import faults
from annogate.model import Document, Span
from annogate.text.differences import first_difference
from annogate.text.pairing import pair_equal, pair_similar
from annogate.text.sentences import line_spans, squeezed
from annogate.treebank import NO_HEAD, ROOT, Flags, Numbers, Spans, Treebank

UNALIGNED = -3
"""In place of a node. It differs from `ROOT` and `NO_HEAD`, which stand for themselves."""

_SPACE = re.compile("[ \u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_LARGEST_TABLE = 10_000
_LOOK_AHEAD = 8
_MOST_RECUT = 200
"""The pieces of one run of sentences that were split or joined."""

_Run = tuple[range, range]
"""Sentences of the baseline, and those of the candidate that stand for them."""


class WordAlignment(Struct, frozen=True):
    gold: Treebank
    own: Treebank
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
        return np.flatnonzero(self.partners[: self.own.size] >= 0)


def treebank_of(document: Document) -> Treebank:
    if not isinstance(document.words, Treebank):
        raise CannotJudge(
            f"{document.path} has no trees, and the other side has. Compare two treebanks, or set "
            "`layers` to entities."
        )
    return document.words


def token_edges(words: Treebank) -> Numbers:
    """Each token's first word, and then the number of words."""
    inside = np.zeros(words.size + 2, np.int64)
    inside[words.multiword_tokens.first + 1] += 1
    inside[words.multiword_tokens.last + 1] -= 1
    return np.flatnonzero(np.cumsum(inside)[:-1] == 0)


def align_words(sides: Sides) -> WordAlignment:
    gold, own = treebank_of(sides.baseline), treebank_of(sides.candidate)
    is_scored = np.ones(own.size, np.bool_)
    tokens = None
    if not sides.terms.mode.follows_edits:
        tokens = _Tokens(gold), _Tokens(own)
        if tokens[0].characters != tokens[1].characters:
            _report_other_text(sides, *tokens)
            tokens = None
    if tokens:
        partners = _by_characters(*tokens)
        equal_tokens = _shared(tokens[0].offsets, tokens[1].offsets)
        equal_sentences = _shared(tokens[0].sentence_offsets, tokens[1].sentence_offsets)
    else:
        partners = np.arange(own.size) if gold is own else _by_sentences(sides, is_scored)
        equal_tokens = _carried(token_edges(gold), token_edges(own), partners)
        equal_sentences = _carried(gold.sentence_starts, own.sentence_starts, partners)
    beside = np.array(list(map(own.word_by, own.empty_nodes)), np.int64)
    partners = np.concatenate([partners, _empty_nodes(gold, own, partners), [NO_HEAD, ROOT]])
    return WordAlignment(
        gold,
        own,
        partners,
        np.append(is_scored, is_scored[beside]),
        _placed(gold, own, partners[:-2], beside),
        equal_tokens,
        equal_sentences,
    )


def _empty_nodes(gold: Treebank, own: Treebank, partners: Numbers) -> Numbers:
    """An empty node pairs with the one in the same place beside its word's partner."""
    nodes = {
        (gold.word_by(each), bool(each.after), each.id.partition(".")[2]): node
        for node, each in enumerate(gold.empty_nodes, gold.size)
    }
    places = [
        (int(partners[own.word_by(each)]), bool(each.after), each.id.partition(".")[2])
        for each in own.empty_nodes
    ]
    return np.array([nodes.get(place, UNALIGNED) for place in places], np.int64)


def _placed(gold: Treebank, own: Treebank, partners: Numbers, beside: Numbers) -> Spans:
    """A node with no partner starts where the last aligned word does, so that it falls in a
    sentence nearby. Its end is negative, so that it equals nothing."""
    has_partner = partners >= 0
    last_aligned = np.maximum.accumulate(np.where(has_partner[: own.size], np.arange(own.size), 0))
    starts = gold.offsets[partners[last_aligned].clip(0)]
    starts, ends = np.append(starts, starts[beside]), -1 - own.spans.ends
    starts[has_partner] = gold.spans.starts[partners[has_partner]]
    ends[has_partner] = gold.spans.ends[partners[has_partner]]
    labels = {
        node: gold.spans.labels.get(int(partners[node]), label)
        for node, label in own.spans.labels.items()
    }
    return Spans(starts, ends, labels)


def _shared(gold: Numbers, own: Numbers) -> int:
    """Given two ways to cut one text: how many pieces they have in common."""
    places = gold.searchsorted(own[:-1], "right").clip(1, len(gold) - 1)
    return int(np.count_nonzero((gold[places - 1] == own[:-1]) & (gold[places] == own[1:])))


def _carried(gold: Numbers, own: Numbers, partners: Numbers) -> int:
    """Given the edges of runs of words: how many start and end where a run of the gold does."""
    last_words = np.full(gold[-1] + 1, -1)
    last_words[gold[:-1]] = gold[1:] - 1
    first, last = partners[own[:-1]], partners[own[1:] - 1]
    return int(np.count_nonzero((first >= 0) & (last_words[first.clip(0)] == last)))


class _Tokens:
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

    def __init__(self, tokens: _Tokens) -> None:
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


def _by_characters(gold_tokens: _Tokens, own_tokens: _Tokens) -> Numbers:
    """Plain tokens pair if their spans are equal. Around a multiword token, words pair by form."""
    gold, own = _Cursor(gold_tokens), _Cursor(own_tokens)
    partners = [UNALIGNED] * own.size
    while gold.word < gold.size and own.word < own.size:
        theirs, word = gold.word, own.word
        if gold.in_multiword[theirs] or own.in_multiword[word]:
            theirs, word = _pass_multiword_span(gold, own)
            for old, new in _common_words(gold.forms_from(theirs), own.forms_from(word)):
                partners[word + new] = theirs + old
        elif gold.starts[theirs] > own.starts[word]:
            own.word += 1
        else:
            if gold.starts[theirs] == own.starts[word] and gold.ends[theirs] == own.ends[word]:
                partners[word] = theirs
                own.word += 1
            gold.word += 1
    return np.array(partners, np.int64)


def _pass_multiword_span(gold: _Cursor, own: _Cursor) -> tuple[int, int]:
    """Move both past the shortest span that cuts no multiword token. Returns where it began."""
    leader, other = (gold, own) if gold.in_multiword[gold.word] else (own, gold)
    end = leader.ends[leader.word]
    if not other.in_multiword[other.word] and other.starts[other.word] < leader.starts[leader.word]:
        other.word += 1
    firsts = gold.word, own.word
    leader.word += 1
    while not (gold.is_past(end) and own.is_past(end)):
        is_golds_turn = own.word == own.size or (
            gold.word < gold.size and gold.starts[gold.word] <= own.starts[own.word]
        )
        side = gold if is_golds_turn else own
        if side.in_multiword[side.word]:
            end = max(end, side.ends[side.word])
        side.word += 1
    return firsts


def _common_words(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """A longest common subsequence. Of several, it is the one that gives up gold words first."""
    if old == new or len(old) * len(new) > _LARGEST_TABLE:
        yield from _edited_words(old, new, keeps_respelt=False)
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


def _edited_words(
    old: Sequence[str], new: Sequence[str], *, keeps_respelt: bool
) -> Iterator[tuple[int, int]]:
    """The words that stayed. Where as many others stand between two of them, those are respelt."""
    if old == new:
        yield from enumerate(range(len(new)))
        return
    from rapidfuzz.distance import Indel

    i = j = 0
    for block in Indel.opcodes(old, new).as_matching_blocks():
        if not (keeps_respelt and block.a - i == block.b - j):
            i, j = block.a, block.b
        yield from zip(range(i, block.a + block.size), range(j, block.b + block.size), strict=True)
        i, j = block.a + block.size, block.b + block.size


def _report_other_text(sides: Sides, gold: _Tokens, own: _Tokens) -> None:
    if gold.words.lost_sentences or own.words.lost_sentences:
        return
    from rapidfuzz.distance import Prefix

    agreed = Prefix.similarity(gold.characters, own.characters)
    tokens = [int(each.offsets.searchsorted(agreed, "right")) - 1 for each in (gold, own)]
    old, new = (
        " ".join(each.forms[token : token + 8])
        for each, token in zip((gold, own), tokens, strict=True)
    )
    fault = faults.text_differs(sides.baseline.title, first_difference(old, new)[1])
    offset = int(own.words.offsets[own.edges[tokens[1]]])
    sides.terms.log.add(fault, sides.candidate.place_of_text(offset), sides.candidate.name)


def _by_sentences(sides: Sides, is_scored: Flags) -> Numbers:
    """In a change, this also records the sentences that came and went, and unmarks the former."""
    gold, own = treebank_of(sides.baseline), treebank_of(sides.candidate)
    old, new = sides.baseline.parts(), sides.candidate.parts()
    old_starts, new_starts = gold.sentence_starts.tolist(), own.sentence_starts.tolist()
    is_change = sides.terms.mode.follows_edits
    # Of sentences with the same words, those pair first that are annotated alike.
    alike = (
        pair_equal(_signatures(gold, gold, old), _signatures(own, gold, new)) if is_change else {}
    )
    pairing = pair_equal(old, new, alike)
    runs = [*map(_run_of_one, pairing.values(), pairing), *_recut_runs(old, new, pairing)]
    removed, added = _left_over(runs, len(old), len(new))
    similar = pair_similar([old[index] for index in removed], [new[index] for index in added], {})
    runs += [_run_of_one(removed[partner], added[index]) for index, partner in similar.items()]
    removed, added = _left_over(runs, len(old), len(new))

    partners = [UNALIGNED] * own.size
    old_forms, new_forms = gold.forms.cells(), own.forms.cells()
    for olds, news in runs:
        theirs, first = old_starts[olds.start], new_starts[news.start]
        before = old_forms[theirs : old_starts[olds.stop]]
        after = new_forms[first : new_starts[news.stop]]
        for i, j in _edited_words(before, after, keeps_respelt=is_change):
            partners[first + j] = theirs + i
    if is_change:
        for index in added:
            is_scored[new_starts[index] : new_starts[index + 1]] = False
        sides.pair.added, sides.pair.removed = _spans(own, added), _spans(gold, removed)
        # A sentence that can no longer be read has been reported.
        if len(removed) > max(0, own.lost_sentences - gold.lost_sentences):
            fault = faults.missing_part("sentence", [old[index] for index in removed])
            sides.terms.log.add(fault, sides.candidate.place)
    return np.array(partners, np.int64)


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


def _signatures(words: Treebank, gold: Treebank, texts: Sequence[str]) -> list[tuple[str, bytes]]:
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
