"""Takes a word for punctuation if the gold does, as EVALB does, whatever a parser tags it as."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping

from msgspec import structs

from annogate.brackets import BracketEntities
from annogate.formats.trees.labels import PUNCTUATION, TRACE, Labels, unnumbered
from annogate.model import Bracket, Document, Place, Tree
from annogate.text.sentences import line_starts


def with_punctuation_of(
    aliases: Mapping[str, str], gold: Document, candidate: Document, pairing: Mapping[int, int]
) -> Document:
    """The candidate with the brackets that it would have with the gold's punctuation.

    `pairing` gives the number of each tree's gold tree.
    """
    sentences, gold_sentences = candidate.parts(), gold.parts()
    labels = Labels(aliases)
    redone: dict[int, Tree] = {}
    for number, partner in pairing.items():
        tree, gold_tree = unnumbered(candidate.trees[number]), unnumbered(gold.trees[partner])
        if tree.punctuation == gold_tree.punctuation:
            continue
        words = sentences[number].split(" ")
        is_scored = [tag not in PUNCTUATION for _, tag in _words(gold_tree)]
        has_same_words = sentences[number].lower() == gold_sentences[partner].lower()
        if has_same_words and len(is_scored) == len(words) == len(list(_words(tree))):
            own = tuple(_brackets(tree, words, is_scored, labels))
            redone[number] = structs.replace(candidate.trees[number], brackets=own)
    if not redone:
        return candidate
    trees = [redone.get(number, tree) for number, tree in enumerate(candidate.trees)]
    brackets = BracketEntities.of(trees, line_starts(sentences))

    def locate(layer: str, index: int) -> Place:
        return candidate.place_of_text(brackets[index].start)

    return structs.replace(candidate, entities=brackets, trees=trees, locate=locate)


def _words(tree: Tree) -> Iterator[tuple[int, str]]:
    """The node of each word but traces, with its tag if it has one."""
    for node, size in enumerate(tree.sizes):
        tag = tree.labels[node - 1] if node and tree.sizes[node - 1] == 2 else ""
        if size == 1 and tag != TRACE:
            yield node, tag


def _brackets(
    tree: Tree, words: list[str], is_scored: list[bool], labels: Labels
) -> Iterator[Bracket]:
    nodes, spans, start = [], [], 0
    for (node, _), word, is_counted in zip(_words(tree), words, is_scored, strict=True):
        if is_counted:
            nodes.append(node)
            spans.append((start, start + len(word)))
        start += len(word) + 1
    phrases = [node for node, size in enumerate(tree.sizes) if size > 2]
    # In the order in which they close, as they are read.
    for node in sorted(phrases, key=lambda node: (node + tree.sizes[node], -node)):
        first, end = bisect_left(nodes, node), bisect_left(nodes, node + tree.sizes[node])
        if first < end and (label := labels.bracket(tree.labels[node])):
            yield spans[first][0], spans[end - 1][1], label
