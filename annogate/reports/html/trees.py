"""The constituency trees that differ, for trees.js."""

from bisect import bisect_right

from msgspec import Struct

from annogate.matching.pairs import ScoredPair
from annogate.model import BRACKETS, Tree, head
from annogate.reports.html.rows import Row, Side
from annogate.reports.html.texts import Passage, Stretch
from annogate.text.pairing import pair_equal, pair_similar
from annogate.text.sentences import line_spans

OTHER_NODES = "other nodes differ"
"""The kind of two trees that have the same brackets, and still are not the same."""


class Trees(Struct, tag="trees", gc=False):
    baseline: Tree | None
    candidate: Tree | None


def tree_drawings(pair: ScoredPair, rows: list[Row]) -> tuple[list[Passage], list[Trees]]:
    """The sentences whose trees differ. One that has no row yet is given one."""
    text = (pair.baseline or pair.document).text or ""
    spans = line_spans(text)
    starts = [start for start, _ in spans]
    by_sentence: dict[int, list[Row]] = {}
    for row in rows:
        if placed := [start for start, _ in row.spans if start >= 0]:
            by_sentence.setdefault(bisect_right(starts, placed[0]) - 1, []).append(row)
    partners = _partners(pair, starts)
    passages: list[Passage] = []
    drawings: list[Trees] = []
    for number, (start, end) in enumerate(spans):
        old, new = pair.baseline.trees[number] if pair.baseline else None, partners.get(number)
        if number not in by_sentence:
            if not (old and new) or _drawn(old) == _drawn(new):
                continue
            rows.append(Row(BRACKETS, OTHER_NODES, Side("", "", ()), None, [(start, end)]))
        for row in by_sentence.get(number, rows[-1:]):
            row.drawing = len(drawings)
        passages.append(Passage(Stretch(start, number + 1, text[start:end])))
        drawings.append(Trees(_drawn(old), _drawn(new)))
    return passages, drawings


def _drawn(tree: Tree | None) -> Tree | None:
    return tree and Tree(tree.labels, tree.sizes)


def _partners(pair: ScoredPair, starts: list[int]) -> dict[int, Tree]:
    """The candidate's tree for each of the baseline's sentences."""
    baseline, candidate = pair.baseline, pair.candidate
    if baseline is None or candidate is None:
        return dict(enumerate(candidate.trees)) if candidate else {}
    old, new = ((each.text or "").split("\n")[: len(each.trees)] for each in (baseline, candidate))
    new_starts = [start for start, _ in line_spans(candidate.text or "")]
    # Brackets that were carried show the matching's own choice. The other trees have not moved,
    # or have no brackets.
    pairing = {
        bisect_right(new_starts, head(written).start) - 1: bisect_right(starts, head(moved).start)
        - 1
        for moved, written in pair.originals.items()
        if head(moved).start >= 0
    }
    taken = set(pairing.values())
    waiting = {place: n for n, place in enumerate(zip(starts, old, strict=True)) if n not in taken}
    for number, place in enumerate(zip(new_starts, new, strict=True)):
        if place in waiting:
            pairing.setdefault(number, waiting[place])
    pairing = pair_similar(old, new, pair_equal(old, new, pairing))
    return {partner: candidate.trees[number] for number, partner in pairing.items()}
