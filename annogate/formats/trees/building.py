"""Builds a file's document from the steps of its trees: text, brackets and flat trees at once."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import partial
from itertools import accumulate

from annogate import limits
from annogate.brackets import BracketEntities
from annogate.findings import Fault
from annogate.formats.faults import over_limit
from annogate.formats.reading import Reading
from annogate.formats.trees.labels import WRAPPERS, Step, numbered
from annogate.formats.trees.punctuation import with_punctuation_of
from annogate.model import BRACKETS, Bracket, Document, Place, Tree
from annogate.text.sentences import line_starts


class DocumentBuilder:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._sentences: list[str] = []
        self._trees: list[Tree] = []
        self._lines: list[int | None] = []

    def add(self, steps: Sequence[Step], line: int | None) -> None:
        """Add one tree. Its steps must close exactly the phrases that they open."""
        labels: list[str] = []
        sizes: list[int] = []
        words: list[str] = []
        punctuation: list[str] = []
        after_punctuation: dict[int, int] = {}  # By the offset of each mark.
        brackets: list[Bracket] = []
        open_phrases: list[tuple[int, int, str]] = []
        offset = end = 0
        for step in steps:
            if step.is_scored:
                words.append(step.word)
                end = offset + len(step.word)
                offset = end + 1
            elif step.bracket is not None:
                open_phrases.append((len(labels), offset, step.bracket))
            elif step.word:
                words.append(step.word)
                punctuation.append(step.labels[1])
                after_punctuation[offset] = offset + len(step.word) + 1
                offset = after_punctuation[offset]
            labels += step.labels
            sizes += step.sizes
            closes = step.closes
            while closes:
                closes -= 1
                node, start, bracket = open_phrases.pop()
                sizes[node] = len(sizes) - node
                if bracket and start < end:
                    while start in after_punctuation:
                        start = after_punctuation[start]
                    brackets.append((start, end, bracket))
        if fault := _past_a_limit(steps, len(labels)):
            self._reading.lose(repr((labels, sizes)), fault, line)
            labels, sizes, punctuation, brackets = [], [], [], []
        _unwrap(labels, sizes, brackets)
        tree = Tree(tuple(labels), tuple(sizes), tuple(punctuation), tuple(brackets))
        self._trees.append(numbered(tree) if self._reading.settings.number_labels else tree)
        self._sentences.append(" ".join(words))
        self._lines.append(line)

    def document(self) -> Document:
        # The document's functions hold these, and not the builder with its copy of the text.
        path, lines, offsets = self._reading.path, self._lines, line_starts(self._sentences)
        brackets = BracketEntities.of(self._trees, offsets)

        def locate_text(offset: int) -> Place:
            return Place(path, lines[bisect_right(offsets, offset) - 1] if lines else None)

        return Document(
            path=path,
            text="\n".join([*self._sentences, ""]),
            entities=brackets,
            layer=BRACKETS,
            segmented=True,
            trees=self._trees,
            with_punctuation_of=partial(with_punctuation_of, self._reading.settings.label_alias),
            locate=lambda _, index: locate_text(brackets[index].start),
            locate_text=locate_text,
        )


def _unwrap(labels: list[str], sizes: list[int], brackets: list[Bracket]) -> None:
    """Take off the ROOT, TOP or unlabelled nodes around a tree, with their brackets."""
    root = 0
    # A wrapper stands over all the nodes after it, and there must be some.
    while root < len(labels) - 1 and labels[root] in WRAPPERS and sizes[root] == len(sizes) - root:
        if labels[root] and brackets:
            brackets.pop()
        root += 1
    del labels[:root], sizes[:root]


def _past_a_limit(steps: Sequence[Step], nodes: int) -> Fault | None:
    if len(steps) > limits.NESTING_DEPTH and max(depths(steps)) > limits.NESTING_DEPTH:
        return over_limit("this tree's depth", limits.NESTING_DEPTH, "Flatten it, or split it.")
    if nodes > limits.TREE_NODES:
        hint = "Give each sentence a tree of its own."
        return over_limit("this tree's number of nodes", limits.TREE_NODES, hint)
    return None


def depths(steps: Sequence[Step]) -> list[int]:
    """How many phrases are open after each step."""
    return list(accumulate([step.descent for step in steps]))


def word_beside_subtree(steps: Sequence[Step]) -> int | None:
    """The index of the first bare word whose parent also has a subtree."""
    for index in [index for index, step in enumerate(steps) if step.is_bare and step.word]:
        before, after = steps[index - 1], steps[index + 1 : index + 2]
        if index and (before.closes or len(before.labels) == 2):
            return index
        if after and not steps[index].closes and not after[0].is_bare:
            return index
    return None
