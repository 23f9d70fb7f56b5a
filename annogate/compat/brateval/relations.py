"""What CompareRelations prints."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from sys import intern
from typing import cast

from annogate.compat.brateval.printing import Speller, figures, file_name
from annogate.matching.criteria import Criteria
from annogate.matching.overlaps import OverlapIndex
from annogate.matching.pairs import ScoredPair
from annogate.model import RELATIONS, Annotation, Document, Entity, Link, head, undirected
from annogate.settings import Settings
from annogate.wording import visible

Rows = tuple[list[str], ...]
"""The name of each relation's row, in five lists: the gold, the missed (`fn`), the spurious (`fp`),
and those of the last two with an argument that the other side lacks (`fnm`, `fpm`)."""


def counts(settings: Settings, pair: ScoredPair) -> Rows:
    gold, missed, spurious = _verdicts(pair)
    lacking = (
        _lacking_an_argument(missed, pair, settings, is_gold=True),
        _lacking_an_argument(spurious, pair, settings, is_gold=False),
    )
    return tuple([list(map(_row, each)) for each in (gold, missed, spurious, *lacking)])


def details(pair: ScoredPair) -> list[str]:
    """The lines of `-v`."""
    gold, predicted = Speller(pair.baseline), Speller(pair.candidate)
    in_gold, missed, spurious = _verdicts(pair)
    verdicts = {"tp": (Counter(in_gold) - Counter(missed)).elements(), "fn": missed, "fp": spurious}
    entries = [
        (_row(each), order, [*map(head, each.targets)], column, each.targets)
        for order, column in enumerate(verdicts)
        for each in verdicts[column]
    ]
    lines = []
    for row, _, _, column, targets in sorted(entries, key=lambda entry: entry[:3]):
        spelt = map((predicted if column == "fp" else gold).plain, targets)
        lines += [file_name(pair), f"{column.upper()} {visible(row)}", *spelt, "------"]
    return lines


def summary(parts: Sequence[Rows]) -> Iterator[str]:
    columns = [Counter(chain.from_iterable(part[at] for part in parts)) for at in range(5)]
    rows = {row: [each[row] for each in columns] for row in sorted(set().union(*columns))}
    totals = [each.total() for each in columns]
    for row, (gold, fn, fp, fnm, fpm) in [*rows.items(), ("all", totals)]:
        tp = gold - fn
        precision, recall, f1 = figures(tp, fp, fn)
        yield (
            f"{visible(row)}|tp:{tp}|fp:{fp}|fn:{fn}|precision:{precision}"
            f"|recall:{recall}|f1:{f1}|fpm:{fpm}|fnm:{fnm}"
        )


def _row(relation: Link) -> str:
    # Interned, so that a worker sends each row's name once.
    return intern(f"{relation.label}|{relation.targets[0].label}|{relation.targets[1].label}")


def _verdicts(pair: ScoredPair) -> tuple[list[Link], list[Link], list[Link]]:
    """The gold relations, the missed ones and the spurious ones, as their files have them."""
    if (matching := pair.matchings.get(RELATIONS)) is None:
        return [], [], []
    return (
        _as_written(matching.gold, pair, pair.baseline),
        _as_written(matching.missed(), pair, pair.baseline),
        _as_written(matching.spurious(), pair, pair.candidate),
    )


def _as_written(
    scored: Sequence[Annotation], pair: ScoredPair, side: Document | None
) -> list[Link]:
    """With the direction of symmetric relations back, and less the pairs of equivalence lines,
    which brateval does not count as relations."""
    relations = cast("list[Link]", scored)
    if not (side and relations):
        return []
    carried = pair.originals if side is pair.candidate else {}
    symmetric = (pair.baseline or side).symmetric | (pair.candidate or side).symmetric
    if not (symmetric or carried):
        return relations
    own = side.links[RELATIONS]
    now = {written: moved for moved, written in carried.items() if isinstance(moved, Link)}
    as_scored = undirected([now.get(each, each) for each in own], symmetric)
    written = {
        as_scored[index]: each
        for index, each in enumerate(own)
        if each.label not in symmetric or side.locate(RELATIONS, index).id != "*"
    }
    return [written[each] for each in relations if each in written]


def _lacking_an_argument(
    relations: list[Link], pair: ScoredPair, settings: Settings, *, is_gold: bool
) -> list[Link]:
    """Those with an argument that no entity of the other side would match."""
    gold, predicted = pair.baseline, pair.candidate
    if not (relations and gold and predicted):
        return relations
    arguments = {each for relation in relations for each in relation.targets}
    # Everything is compared at the gold's offsets.
    carried = {written: head(moved) for moved, written in pair.originals.items()}
    others = set((predicted if is_gold else gold).entities)
    if is_gold and carried:
        others = {carried.get(each, each) for each in others}
    moves = {} if is_gold else carried
    suspects = arguments if moves else arguments - others
    places = {each: moves.get(each) or head(each) for each in suspects}
    absent = {each for each, entity in places.items() if entity not in others}
    if absent and not Criteria.only_equal_match(settings):
        criteria, in_order = Criteria(settings, gold, predicted), sorted(others)
        index = OverlapIndex(in_order)

        def has_match(entity: Entity) -> bool:
            near = [in_order[at] for at in index.around(entity, criteria.reach, len(others))[0]]
            return any(
                criteria.credit(*((entity, each) if is_gold else (each, entity))) for each in near
            )

        absent = {each for each in absent if not has_match(places[each])}
    return [each for each in relations if not absent.isdisjoint(each.targets)]
