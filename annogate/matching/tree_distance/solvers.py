"""Zhang and Shasha's dynamic programme: banded for the unit cost, and from zss for spelling.

It works here on preorder. The nodes whose subtrees end at one index form a chain of last children,
and there is one table for each pair of such chains. Cell (i, j) of a table is the distance between
the two forests that run from nodes i and j to the chains' ends.
"""

from bisect import bisect_left, bisect_right

from rapidfuzz.distance import Levenshtein

from annogate import limits
from annogate.matching.tree_distance.shapes import children, subtree_ends
from annogate.model import Tree

_FAR = 10**9  # The value of a cell outside the band.
_ZSS_STEPS_PER_CELL = 5  # It keeps a list of operations in every cell.
_ZSS_EDITS_PER_STEP = 4  # At the limit, they take about 350 MB.
_COMPARISONS_PER_STEP = 8000  # rapidfuzz compares this many labels in about the time of one cell.


class TooCostly(Exception):
    """The distance would take more than `limits.TREE_STEPS` steps."""


def spelling_distance(a: Tree, b: Tree) -> int:
    """A relabelling costs its letter edits, and an insertion or a deletion the label's length."""
    import zss

    # For each pair of nodes zss keeps a list of edits, which may be as long as both trees.
    edits = len(a.labels) * len(b.labels) * (len(a.labels) + len(b.labels))
    steps = _zss_cells(a) * _zss_cells(b) * _ZSS_STEPS_PER_CELL
    if max(steps, edits // _ZSS_EDITS_PER_STEP) > limits.TREE_STEPS:
        raise TooCostly

    # Node -1 is a root for the forest. Children go right to left, since zss is slow on trees
    # that branch to the right, as most languages' do.
    def below(node: tuple[Tree, int]) -> list[tuple[Tree, int]]:
        tree, index = node
        end = index + tree.sizes[index] if index >= 0 else len(tree.sizes)
        return [(tree, child) for child in reversed(children(tree, index + 1, end))]

    def label(node: tuple[Tree, int]) -> str:
        tree, index = node
        return tree.labels[index] if index >= 0 else ""

    return int(zss.simple_distance((a, -1), (b, -1), below, label, Levenshtein.distance))


def _zss_cells(tree: Tree) -> int:
    return sum(end - start for end, start in _chains(subtree_ends(tree)).items())


def _chains(ends: list[int]) -> dict[int, int]:
    """By the index at which a chain ends: its top node. The last one takes in the whole forest."""
    tops = {end: node for node, end in reversed(list(enumerate(ends)))}
    return tops | {len(ends): 0}


def banded_distance(a: Tree, b: Tree, lower_bound: int) -> int:
    """The unit-cost distance. The band is widened until no cheaper edit can lie outside it."""
    solver = _Solver(a, b)
    budget = lower_bound
    while (found := solver.cheapest_within(budget)) > budget + 1:
        budget = min(found - 1, 2 * budget + 2)
    return found


class _Solver:
    def __init__(self, a: Tree, b: Tree) -> None:
        codes = {label: chr(n) for n, label in enumerate(dict.fromkeys(a.labels + b.labels))}
        self._a = "".join(map(codes.__getitem__, a.labels))
        self._b = "".join(map(codes.__getitem__, b.labels))
        self._ends_a, self._ends_b = subtree_ends(a), subtree_ends(b)
        self._tops_a, self._tops_b = _chains(self._ends_a), _chains(self._ends_b)
        self._matches: list[dict[int, int]] = []
        """By node of `a` and node of `b`: the cost of their subtrees if the two are paired."""
        self._steps = 0

    def cheapest_within(self, budget: int) -> int:
        """The distance if it is at most `budget`, and otherwise the cost of some dearer edit."""
        a, b = self._a, self._b
        self._matches = [{} for _ in a]
        ends_b = sorted(self._tops_b)
        least, most = _band(len(b) - len(a), budget)
        found = _FAR
        for end_a in sorted(self._tops_a):
            near = ends_b[bisect_left(ends_b, end_a + least) : bisect_right(ends_b, end_a + most)]
            self._spend(len(near) * (4 + len(a) * budget // _COMPARISONS_PER_STEP))
            for end_b in near:
                # If nodes of two chains pair, so do the stretches before and after their ends.
                left = budget - Levenshtein.distance(a[end_a:], b[end_b:], score_cutoff=budget)
                if left < 0 or Levenshtein.distance(a[:end_a], b[:end_b], score_cutoff=left) > left:
                    continue
                found = self._table(end_a, end_b, left)
        return found

    def _table(self, end_a: int, end_b: int, budget: int) -> int:
        """Fill the table of two chains, note their matches, and give the cell of the two tops."""
        a, b, ends_b = self._a, self._b, self._ends_b
        top_a, top_b = self._tops_a[end_a], self._tops_b[end_b]
        least, most = _band(end_b - end_a, budget)
        first_row = max(top_a, top_b - most)
        # A row holds only its band, with a margin on each side: (i, j) is at j - i - least + 1.
        width = most - least + 3
        self._spend((end_a - first_row) * min(width, end_b - top_b + width // 8 + 1))
        row = [_FAR] * width
        for j in range(max(top_b, end_a + least), end_b + 1):
            row[j - end_a - least + 1] = end_b - j
        rows = {end_a: row}
        for i in range(end_a - 1, first_row - 1, -1):
            below = row
            row = rows[i] = [_FAR] * width
            matches, end_i, offset = self._matches[i], self._ends_a[i], i + least - 1
            last, value = i + most, _FAR
            if last >= end_b:
                last = end_b - 1
                value = row[end_b - offset] = end_a - i
            for j in range(last, max(top_b - 1, offset), -1):
                at = j - offset
                value = (value if value < below[at - 1] else below[at - 1]) + 1
                if end_i == end_a and ends_b[j] == end_b:
                    paired = matches[j] = below[at] + (a[i] != b[j])
                elif j in matches and least <= ends_b[j] - end_i <= most:
                    paired = matches[j] + rows[end_i][ends_b[j] - end_i - least + 1]
                else:
                    paired = _FAR
                if paired < value:
                    value = paired
                row[at] = value
        return row[top_b - top_a - least + 1] if least <= top_b - top_a <= most else _FAR

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > limits.TREE_STEPS:
            raise TooCostly


def _band(shift: int, budget: int) -> tuple[int, int]:
    """The least and most that j - i can be on the way from 0 to `shift`, in so many edits."""
    spare = (budget - abs(shift)) // 2
    return min(0, shift) - spare, max(0, shift) + spare
