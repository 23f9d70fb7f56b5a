"""Views of a tree's flat arrays, and the changes to two trees that keep their distance."""

from itertools import accumulate

from annogate import limits
from annogate.model import Tree

_PAST_ANY_NODE = limits.TREE_NODES + 1


def subtree_ends(tree: Tree) -> list[int]:
    """For each node, the index just past its last descendant."""
    return [node + size for node, size in enumerate(tree.sizes)]


def leaf_spans(tree: Tree) -> list[int]:
    """For each node, the number of leaves before its subtree and up to the end of it, as one
    number, which is quicker to compare than a pair."""
    before = [0, *accumulate([size == 1 for size in tree.sizes])]
    return [
        before[node] * _PAST_ANY_NODE + before[node + size] for node, size in enumerate(tree.sizes)
    ]


def mirrored(tree: Tree) -> Tree:
    """The tree with every node's children reversed. Its preorder is the reversed postorder."""
    ends = subtree_ends(tree)
    order = sorted(range(len(ends)), key=ends.__getitem__, reverse=True)
    return Tree(
        tuple([tree.labels[node] for node in order]), tuple([tree.sizes[node] for node in order])
    )


def children(tree: Tree, start: int, end: int) -> list[int]:
    """The roots of the subtrees that fill a stretch of the preorder."""
    roots = []
    while start < end:
        roots.append(start)
        start += tree.sizes[start]
    return roots


def trimmed(a: Tree, b: Tree) -> tuple[Tree, Tree]:
    """Both trees less their equal roots, and less equal subtrees at either edge below those."""
    while True:
        roots_a, roots_b = children(a, 0, len(a.sizes)), children(b, 0, len(b.sizes))
        first = _equal_run(a, b, roots_a, roots_b)
        roots_a, roots_b = roots_a[first:], roots_b[first:]
        last = _equal_run(a, b, roots_a[::-1], roots_b[::-1])
        roots_a, roots_b = roots_a[: len(roots_a) - last], roots_b[: len(roots_b) - last]
        a, b = _forest(a, roots_a), _forest(b, roots_b)
        if not len(roots_a) == len(roots_b) == 1 or a.labels[0] != b.labels[0]:
            return a, b
        a, b = Tree(a.labels[1:], a.sizes[1:]), Tree(b.labels[1:], b.sizes[1:])


def _equal_run(a: Tree, b: Tree, roots_a: list[int], roots_b: list[int]) -> int:
    """How many of these subtrees are equal, from the first on."""
    run = 0
    for root_a, root_b in zip(roots_a, roots_b, strict=False):
        if a.sizes[root_a] != b.sizes[root_b] or _forest(a, [root_a]) != _forest(b, [root_b]):
            break
        run += 1
    return run


def _forest(tree: Tree, roots: list[int]) -> Tree:
    """The subtrees of these neighbouring roots."""
    start, end = (roots[0], roots[-1] + tree.sizes[roots[-1]]) if roots else (0, 0)
    return Tree(tree.labels[start:end], tree.sizes[start:end])
