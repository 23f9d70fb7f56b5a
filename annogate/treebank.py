"""Dependency trees as arrays, with one item for each word and no object for any."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise, repeat
from typing import Any, Final, Self, TypeAlias, cast

import numpy as np
from msgspec import Struct, structs
from numpy.typing import NDArray

from annogate.model import SUBJECT, Annotation, Entity, Link, PackedEntities, Words
from annogate.multisets import unshared

Numbers: TypeAlias = NDArray[np.signedinteger[Any]]
Flags: TypeAlias = NDArray[np.bool_]

DEPENDENCIES: Final = "dependencies"
UPOS: Final = "upos"
XPOS: Final = "xpos"
FEATURES: Final = "features"
LEMMAS: Final = "lemmas"
ENHANCED: Final = "enhanced"

UNSPECIFIED: Final = "_"
ROOT: Final = -1
"""The head of a sentence's root."""
NO_HEAD: Final = -2
"""The head of a word that is not attached, or whose head does not exist."""


def universal(relation: str) -> str:
    """A relation without its subtype."""
    return relation.partition(":")[0]


def sorted_features(cell: str) -> str:
    """FEATS in UD's order, with nothing written twice. The order has no meaning."""
    features = set()
    for feature in cell.split("|"):
        name, equals, values = feature.partition("=")
        features.add(name + equals + ",".join(sorted(set(values.split(",")), key=_alphabetical)))
    return "|".join(sorted(features, key=_alphabetical))


def _alphabetical(name: str) -> tuple[str, str]:
    return name.lower(), name


class Column(Struct, frozen=True):
    """A string for each row. Few of them differ, so work is done once for each value."""

    values: Sequence[str]
    """No two are equal. Some may be in no row."""
    codes: Numbers

    @classmethod
    def of(cls, cells: Sequence[str]) -> Column:
        codes = dict(zip(dict.fromkeys(cells), count()))
        return cls(list(codes), np.fromiter(map(codes.__getitem__, cells), np.int32, len(cells)))

    @classmethod
    def unspecified(cls, size: int) -> Column:
        return cls([UNSPECIFIED], np.zeros(size, np.int32))

    @classmethod
    def joined(cls, parts: Sequence[Column]) -> Column:
        return cls.of([cell for part in parts for cell in part.cells()])

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> str:
        value: str = self.values[self.codes[row]]
        return value

    def cells(self) -> list[str]:
        return list(map(self.values.__getitem__, self.codes.tolist()))

    def take(self, rows: Numbers | Flags | slice) -> Column:
        return Column(self.values, self.codes[rows])

    def mapped(self, change: Callable[[str], str]) -> Column:
        values = list(map(change, self.values))
        if values == self.values:
            return self
        changed = Column.of(values)
        return Column(changed.values, changed.codes[self.codes])

    def numbers(self, measure: Callable[[str], int]) -> Numbers:
        return np.fromiter(map(measure, self.values), np.int64, len(self.values))[self.codes]

    def where(self, test: Callable[[str], object]) -> Flags:
        return np.fromiter(map(test, self.values), np.bool_, len(self.values))[self.codes]

    def among(self, *wanted: str) -> Flags:
        return self.where(frozenset(wanted).__contains__)

    def codes_in(self, other: Column) -> Numbers:
        """The codes that the other column has for these rows' values, or -1."""
        codes = dict(zip(other.values, count()))
        return np.fromiter(map(codes.get, self.values, repeat(-1)), np.int64)[self.codes]


class MultiwordTokens(Struct, frozen=True):
    """The tokens that are written as one and annotated as several words."""

    first: Numbers
    last: Numbers
    forms: Column


class EmptyNode(Struct, frozen=True, gc=False):
    """A word that is left unsaid, and that only the enhanced graph has."""

    sentence: int
    after: int
    """How many words of the sentence come before it."""
    id: str
    cells: tuple[str, ...]
    """Its FORM, LEMMA, UPOS, XPOS and FEATS."""
    line: int


class Graph(Struct, frozen=True):
    """Enhanced dependencies, with one item for each edge, in the order of their dependents.

    A node is a word's index, or the number of words plus an empty node's index.
    """

    dependents: Numbers
    heads: Numbers
    """A node, `ROOT` or `NO_HEAD`."""
    relations: Column


class Word(Struct, frozen=True, gc=False):
    """One word of one sentence, for a report."""

    start: int
    """Its offset in the document's text."""
    form: str
    lemma: str
    upos: str
    xpos: str
    features: str
    head: int | None
    """Counted from 1 in the sentence, with 0 for the root."""
    relation: str


@dataclass(frozen=True, kw_only=True, eq=False)
class Treebank(Words):
    """Parsed sentences. Each is a line of its document's text, with a space between its words."""

    sentence_starts: Numbers
    """Each sentence's first word, and then the number of words."""
    offsets: Numbers
    """Where each word starts in the text, and then the text's length."""
    lines: Numbers
    forms: Column
    columns: Mapping[str, Column]
    """By layer. That of `DEPENDENCIES` holds the relations."""
    heads: Numbers
    """The index of each word's head among all the words, or `ROOT` or `NO_HEAD`."""
    multiword_tokens: MultiwordTokens
    empty_nodes: Sequence[EmptyNode]
    graph: Graph
    layer_names: Sequence[str]
    """The layers that the file has. The columns of the others are unspecified."""
    lost_sentences: int = 0
    """How many sentences could not be read. Each has been reported."""

    @property
    def size(self) -> int:
        return len(self.heads)

    @cached_property
    def text(self) -> str:
        forms, edges = self.forms.cells(), pairwise(self.sentence_starts.tolist())
        return "".join([" ".join(forms[start:end]) + "\n" for start, end in edges])

    @cached_property
    def sentence_of_words(self) -> Numbers:
        sizes = np.diff(self.sentence_starts)
        return np.arange(len(sizes)).repeat(sizes)

    @cached_property
    def spans(self) -> Spans:
        """Where each node is in the text. An empty node has no width, and its id for a label."""
        starts, ends = self.offsets[:-1], self.offsets[1:] - 1
        gaps = [(ends if node.after else starts)[self.word_by(node)] for node in self.empty_nodes]
        places = np.array(gaps, np.int64)
        ids = {self.size + index: node.id for index, node in enumerate(self.empty_nodes)}
        return Spans(np.append(starts, places), np.append(ends, places), ids)

    def layers(self) -> Mapping[str, Sequence[Annotation]]:
        return self._layers

    @cached_property
    def _layers(self) -> Mapping[str, Sequence[Annotation]]:
        return {name: self.annotations(name) for name in self.layer_names}

    def annotations(self, layer: str) -> WordAnnotations:
        if layer == ENHANCED:
            graph = self.graph
            return WordAnnotations(
                layer, self.spans, graph.dependents, graph.relations, graph.heads
            )
        heads = self.heads if layer == DEPENDENCIES else None
        return WordAnnotations(layer, self.spans, np.arange(self.size), self.columns[layer], heads)

    def line_of(self, layer: str, index: int) -> int:
        """The line of one of a layer's annotations."""
        node = int(self.graph.dependents[index]) if layer == ENHANCED else index
        if node < self.size:
            return int(self.lines[node])
        return self.empty_nodes[node - self.size].line

    def word_by(self, node: EmptyNode) -> int:
        """The word before an empty node, or the one after it at the start of a sentence."""
        return int(self.sentence_starts[node.sentence]) + max(node.after - 1, 0)

    def word_at(self, offset: int) -> int:
        return min(int(self.offsets.searchsorted(offset, "right")), self.size) - 1

    def sentence_at(self, offset: int) -> int:
        """The sentence that holds a character of the text."""
        return int(self.sentence_of_words[self.word_at(offset)])

    def words(self, sentence: int) -> Iterator[Word]:
        first, end = self.sentence_starts[sentence : sentence + 2].tolist()
        for word in range(first, end):
            head = int(self.heads[word])
            yield Word(
                int(self.offsets[word]),
                self.forms[word],
                self.columns[LEMMAS][word],
                self.columns[UPOS][word],
                self.columns[XPOS][word],
                self.columns[FEATURES][word],
                {ROOT: 0, NO_HEAD: None}.get(head, head - first + 1),
                self.columns[DEPENDENCIES][word],
            )

    @classmethod
    def joined(cls, parts: Sequence[Self], starts: Sequence[int]) -> Self:
        *firsts, size = np.cumsum([0, *(part.size for part in parts)]).tolist()
        placed = list(zip(parts, firsts, strict=True))
        empty_nodes: list[EmptyNode] = []
        dependents, edge_heads, heads = [], [], []
        sentences = 0
        for part, first in placed:
            empties = size + len(empty_nodes) + np.arange(len(part.empty_nodes))
            # The last two are what NO_HEAD and ROOT select, as indices from the end.
            nodes = np.concatenate([first + np.arange(part.size), empties, [NO_HEAD, ROOT]])
            heads.append(nodes[part.heads])
            dependents.append(nodes[part.graph.dependents])
            edge_heads.append(nodes[part.graph.heads])
            empty_nodes += [
                structs.replace(node, sentence=node.sentence + sentences)
                for node in part.empty_nodes
            ]
            sentences += len(part.sentence_starts) - 1
        order = np.argsort(np.concatenate(dependents), kind="stable")
        offsets = [part.offsets + start for part, start in zip(parts, starts, strict=True)]
        return cls(
            sentence_starts=np.concatenate(
                [*(part.sentence_starts[:-1] + first for part, first in placed), [size]]
            ),
            offsets=np.concatenate([*(each[:-1] for each in offsets), offsets[-1][-1:]]),
            lines=np.concatenate([part.lines for part in parts]),
            forms=Column.joined([part.forms for part in parts]),
            columns={
                layer: Column.joined([part.columns[layer] for part in parts])
                for layer in parts[0].columns
            },
            heads=np.concatenate(heads),
            multiword_tokens=MultiwordTokens(
                np.concatenate([part.multiword_tokens.first + first for part, first in placed]),
                np.concatenate([part.multiword_tokens.last + first for part, first in placed]),
                Column.joined([part.multiword_tokens.forms for part in parts]),
            ),
            empty_nodes=empty_nodes,
            graph=Graph(
                np.concatenate(dependents)[order],
                np.concatenate(edge_heads)[order],
                Column.joined([part.graph.relations for part in parts]).take(order),
            ),
            layer_names=list(dict.fromkeys(name for part in parts for name in part.layer_names)),
            lost_sentences=sum(part.lost_sentences for part in parts),
        )


class Spans(Struct, frozen=True):
    """The place of each node in a text."""

    starts: Numbers
    ends: Numbers
    labels: Mapping[int, str]

    def entities(self, nodes: Numbers, labels: Sequence[str] | None = None) -> list[Entity]:
        names = map(self.labels.get, nodes.tolist(), repeat("")) if labels is None else labels
        return list(map(Entity, self.starts[nodes].tolist(), self.ends[nodes].tolist(), names))


HEAD_ROLES: Final = (SUBJECT, "head")
_WITHOUT_HEAD: Final = {ROOT: "0", NO_HEAD: UNSPECIFIED}


class WordAnnotations(PackedEntities):
    """One layer, whose annotations are made only when they are asked for.

    A word's tag is an `Entity`. A dependency is a `Link` from the word to its head; with no head,
    its value is what the HEAD column has.
    """

    def __init__(
        self, layer: str, spans: Spans, nodes: Numbers, values: Column, heads: Numbers | None
    ) -> None:
        self.layer, self.spans = layer, spans
        self.nodes, self.values, self.heads = nodes, values, heads

    def take(self, chosen: Numbers | Flags | slice) -> WordAnnotations:
        heads = None if self.heads is None else self.heads[chosen]
        nodes, values = self.nodes[chosen], self.values.take(chosen)
        return WordAnnotations(self.layer, self.spans, nodes, values, heads)

    def with_values(self, values: Column) -> WordAnnotations:
        return WordAnnotations(self.layer, self.spans, self.nodes, values, self.heads)

    def with_spans(self, spans: Spans) -> WordAnnotations:
        return WordAnnotations(self.layer, spans, self.nodes, self.values, self.heads)

    def listed(self) -> list[Annotation]:
        labels = self.values.cells()
        if self.heads is None:
            return [*self.spans.entities(self.nodes, labels)]
        words, heads = self.spans.entities(self.nodes), self.spans.entities(self.heads.clip(0))
        return [
            Link(self.layer, label, HEAD_ROLES, (word, head))
            if node >= 0
            else Link(self.layer, label, HEAD_ROLES[:1], (word,), _WITHOUT_HEAD[node])
            for label, word, head, node in zip(
                labels, words, heads, self.heads.tolist(), strict=True
            )
        ]

    def __len__(self) -> int:
        return len(self.nodes)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.listed())

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return self.take(index)
        return self.take(np.array([index])).listed()[0]

    def labels(self) -> list[str]:
        return self.values.cells()

    def starts(self) -> list[int]:
        return cast("list[int]", self.spans.starts[self.nodes].tolist())

    def differences(self, other: Self) -> tuple[list[Any], list[Any]]:
        return unshared(self.listed(), other.listed())
