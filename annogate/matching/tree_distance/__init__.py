"""Tree edit distance: the fewest insertions, deletions and relabellings of nodes.

A `Tree` may have several roots, or none, once its wrapper or its equal parts are taken off.
"""

from operator import ne
from typing import Any

from rapidfuzz.distance import Editops, Indel, Levenshtein

from annogate.matching.tree_distance.shapes import leaf_spans, mirrored, trimmed
from annogate.matching.tree_distance.solvers import TooCostly, banded_distance, spelling_distance
from annogate.model import Tree

__all__ = ["TooCostly", "tree_distance"]


def tree_distance(a: Tree, b: Tree, cost: str = "unit") -> int:
    """The exact distance, by the `unit` or the `spelling` cost. Raises `TooCostly`."""
    if a == b:
        return 0
    if cost == "spelling":
        return spelling_distance(*trimmed(a, b))
    # Editing a node edits one item of the labels in preorder, and one in postorder. So their
    # Levenshtein distances are lower bounds, and any edit that costs no more is the cheapest.
    edits = Levenshtein.editops(a.labels, b.labels)
    least = len(edits)
    if _cost(a, b, edits) == least:
        return least
    # Two parses of a sentence mostly keep the nodes that stand over the same words.
    by_words = _cost(a, b, Indel.editops(leaf_spans(a), leaf_spans(b)))
    if by_words == least:
        return least
    a, b = trimmed(a, b)
    left, right = mirrored(a), mirrored(b)
    least = max(least, Levenshtein.distance(left.labels, right.labels))
    if by_words == least:
        return least
    # In a run of equal labels, the one to delete is told by the words under it.
    keys = [list(zip(tree.labels, leaf_spans(tree), strict=True)) for tree in (left, right)]
    found = _cost(left, right, Levenshtein.editops(*keys))
    return least if found == least else banded_distance(a, b, least)


def _cost(a: Tree, b: Tree, alignment: Editops) -> int | None:
    """The cost of editing the trees as their nodes are aligned.

    None if the nodes that the alignment keeps differ in shape.
    """
    edits: list[Any] = alignment.as_list()
    labels_a, sizes_a = _without(a, [node for edit, node, _ in edits if edit == "delete"])
    labels_b, sizes_b = _without(b, [node for edit, _, node in edits if edit == "insert"])
    if sizes_a != sizes_b:
        return None
    unpaired = len(a.sizes) + len(b.sizes) - 2 * len(sizes_a)
    return unpaired + (0 if labels_a == labels_b else sum(map(ne, labels_a, labels_b)))


def _without(tree: Tree, nodes: list[int]) -> tuple[list[str], list[int]]:
    """The labels and sizes that are left when these nodes, given in preorder, are deleted."""
    labels, sizes = list(tree.labels), list(tree.sizes)
    for node in reversed(nodes):
        ancestor = 0
        while ancestor < node:
            if ancestor + sizes[ancestor] > node:
                sizes[ancestor] -= 1
                ancestor += 1
            else:
                ancestor += sizes[ancestor]
        del labels[node], sizes[node]
    return labels, sizes
