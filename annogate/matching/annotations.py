"""The best one-to-one matching of one layer's annotations.

Best means the most credit, which with no weights is the most matches; then the most equal pairs;
then the closest boundaries. Equal annotations are paired first, by hashing, and are split up
again only where that gains a match.
"""

from collections.abc import Hashable, Sequence
from operator import itemgetter

from annogate.matching.assignment import assign
from annogate.matching.criteria import Credit, Criteria
from annogate.matching.neighbourhoods import Neighbourhoods
from annogate.matching.overlaps import OverlapIndex
from annogate.matching.pairs import Matching, Pair
from annogate.model import Annotation, Entity, Link, head, label_of

# Each aim outweighs any sum of the ones after it.
_CREDIT_COST = 1 << 160
_UNEQUAL_COST = 1 << 100
_UNMATCHED_COST = _CREDIT_COST + 2 * _UNEQUAL_COST

# Among thousands of spans that all overlap, each is first offered only its nearest neighbours.
_FIRST_NEIGHBOURS = 16


def improve(equal: Matching, criteria: Criteria) -> Matching:
    """Extend a matching of equal annotations with every other match that the criteria allow."""
    if criteria.equal_is_best and not (equal.other_gold and equal.other_predicted):
        return equal
    pairs: list[Pair] = []
    if criteria.crosses_labels or not criteria.equal_is_best:
        at_stake = {*equal.gold, *equal.predicted}
    else:
        pairs, at_stake = _lone_pairs(equal, criteria)
    if not at_stake:
        return Matching(equal.gold, equal.predicted, equal.other_gold, equal.other_predicted, pairs)
    graph = _Graph(_in_order(equal.gold, at_stake), _in_order(equal.predicted, at_stake), criteria)
    while graph.may_improve(best := graph.solve()):
        graph.neighbours *= 4
    return Matching(
        equal.gold,
        equal.predicted,
        [*best.other_gold, *[each for each in equal.other_gold if each not in at_stake]],
        [*best.other_predicted, *[each for each in equal.other_predicted if each not in at_stake]],
        [*pairs, *best.pairs],
    )


def _lone_pairs(equal: Matching, criteria: Criteria) -> tuple[list[Pair], set[Annotation]]:
    """The matches that have no rival, which are most, and the annotations of every other group
    that could gain one. A group can only if both sides have some left in it."""
    labels = {each.label for each in equal.other_gold}
    spurious = [each for each in equal.other_predicted if each.label in labels]
    if not spurious:
        return [], set()
    candidates = [*equal.gold, *spurious]
    group_of = Neighbourhoods(candidates).of
    left: dict[Hashable, tuple[list[Annotation], list[Annotation]]] = {}
    for each in spurious:
        left.setdefault(group_of(each), ([], []))[1].append(each)
    for each in equal.other_gold:
        if group := left.get(group_of(each)):
            group[0].append(each)
    pairs, contested = [], set()
    for key, (gold, predicted) in left.items():
        if len(gold) == 1 == len(predicted) and criteria.credit(gold[0], predicted[0]) == 1:
            pairs.append(Pair(gold[0], predicted[0], 1, 1))
        elif gold:
            contested.add(key)
    return pairs, {a for a in candidates if group_of(a) in contested} if contested else set()


class _Graph:
    def __init__(
        self, gold: list[Annotation], predicted: list[Annotation], criteria: Criteria
    ) -> None:
        self.gold, self.predicted, self.criteria = gold, predicted, criteria
        self.neighbours = _FIRST_NEIGHBOURS
        self._reach = criteria.reach
        self._cut_short = False
        self._credits: dict[tuple[int, int], Credit] = {}
        anchors, self._columns = _anchors(predicted)
        self._index = OverlapIndex(anchors)

    def solve(self) -> Matching:
        gold, predicted = self.gold, self.predicted
        self._cut_short = False
        equal = self._equal_pairs() if self.criteria.equal_is_best else {}
        free = [row for row in range(len(gold)) if row not in equal]
        column_of = assign(free, self._edges, equal, _UNMATCHED_COST)

        pairs, settled, taken = [], set(), set()
        for row, column in column_of.items():
            if equal.get(row) == column:
                settled.add(row)
                taken.add(column)
            else:
                credit = self._credits[row, column]
                pairs.append(Pair(gold[row], predicted[column], credit, credit))
        return Matching(
            gold,
            predicted,
            [each for row, each in enumerate(gold) if row not in settled],
            [each for column, each in enumerate(predicted) if column not in taken],
            pairs,
        )

    def may_improve(self, matching: Matching) -> bool:
        """Whether the neighbours that were left out could earn more credit."""
        if not self._cut_short:
            return False
        if any(pair.recall < 1 for pair in matching.pairs):
            return True
        missed = {each.label for each in matching.missed()}
        spurious = {each.label for each in matching.spurious()}
        return bool(missed and spurious if self.criteria.crosses_labels else missed & spurious)

    def _equal_pairs(self) -> dict[int, int]:
        columns: dict[Annotation, list[int]] = {}
        for column, each in enumerate(self.predicted):
            columns.setdefault(each, []).append(column)
        return {
            row: waiting.pop()
            for row, each in enumerate(self.gold)
            if (waiting := columns.get(each))
        }

    def _edges(self, row: int) -> list[tuple[int, int]]:
        gold = self.gold[row]
        positions, cut_short = self._index.around(head(gold), self._reach, self.neighbours)
        self._cut_short |= cut_short
        edges = []
        for position in positions:
            column = self._columns[position]
            predicted = self.predicted[column]
            if self.criteria.equal_is_best and gold == predicted:
                self._credits[row, column] = 1
                edges.append((column, 0))
            elif credit := self.criteria.credit(gold, predicted):
                self._credits[row, column] = credit
                cost = 0 if gold == predicted else _UNEQUAL_COST + _distance(gold, predicted)
                edges.append((column, cost + int((1 - credit) * _CREDIT_COST)))
        return edges


def _in_order(annotations: Sequence[Annotation], wanted: set[Annotation]) -> list[Annotation]:
    """Those that are wanted. They are sorted, so that ties between equally good matchings never
    fall by the order of lines."""
    chosen = [each for each in annotations if each in wanted]
    if chosen and isinstance(chosen[0], Link):
        chosen.sort(key=label_of)
        chosen.sort(key=head)
    else:
        chosen.sort()
    return chosen


def _anchors(annotations: list[Annotation]) -> tuple[Sequence[Entity], Sequence[int]]:
    """Sorted entities, and whose each is. Two annotations match only if anchors of theirs do."""
    if not annotations or isinstance(annotations[0], Entity):
        return annotations, range(len(annotations))  # type: ignore[return-value]
    anchored = [
        (anchor, owner) for owner, link in enumerate(annotations) for anchor in _heads(link)
    ]
    anchors, owners = zip(*sorted(anchored, key=itemgetter(0)), strict=True)
    return anchors, owners


def _heads(annotation: Annotation) -> Sequence[Entity]:
    """Any argument with the first role could be the one that pairs with the other side's head."""
    while isinstance(annotation, Link):
        alike = annotation.roles.count(annotation.roles[0])
        if alike > 1:
            return [entity for target in annotation.targets[:alike] for entity in _heads(target)]
        annotation = annotation.targets[0]
    return (annotation,)


def _distance(gold: Annotation, predicted: Annotation) -> int:
    relabelled = gold.label != predicted.label
    if isinstance(gold, Link) and isinstance(predicted, Link):
        return relabelled + sum(map(_distance, gold.targets, predicted.targets))
    one, other = head(gold), head(predicted)
    return relabelled + 2 * (abs(one.start - other.start) + abs(one.end - other.end))
