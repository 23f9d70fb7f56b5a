"""Merging a list of sentences, rows or records: which are the same, and in what order they go."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from annogate.formats.merging import BASE, OURS, SIDE_NAMES, THEIRS, Job, Names, Places, Three
from annogate.formats.shared_runs import EndFinder, shared_runs
from annogate.text.pairing import pair_equal, pair_similar
from annogate.text.sentences import WORD
from annogate.wording import quoted

_Value = TypeVar("_Value")
_Other = TypeVar("_Other")

_LIKE_LETTERS = 0.6
_SENTENCE_END = re.compile(r"\n(?:[ \t\r]*\n)+")

Key = Callable[[str], Hashable | None]
_Likeness = tuple[Callable[[_Value], str | None], Callable[[_Value, _Value], bool]]


class Run(str):
    """Units in a row that no side has changed. It stands in the lists as one."""

    __slots__ = ()


def units_of(
    texts: Three[str], split: Callable[[str], Iterable[str]], end_of: EndFinder
) -> Three[list[str]]:
    """The versions of a file, cut into units only where they differ."""
    units: Three[list[str]] = Three([], [], [])
    for parts, shared in shared_runs(texts, end_of):
        run = [Run(shared)] if shared else []
        for own, part in zip(units, parts, strict=True):
            own += (*split(part), *run)
    return units


class ListMerger:
    """A subclass says what pairs two units, how one merges, and where it has its id."""

    job: Job

    def keys(self) -> Sequence[Key]:
        """What pairs a unit that was edited with its old self, the surest first."""
        raise NotImplementedError

    def addition_keys(self) -> Sequence[Key]:
        """What shows that both sides added the same unit."""
        return self.keys()[:1]

    def text(self, unit: str) -> str | None:
        """Units that no key pairs go by the likeness of this."""
        return None

    def name(self, unit: str) -> Any:
        """Its id, if it has one."""
        return None

    def renamed(self, unit: str, name: Any) -> str:
        raise NotImplementedError

    def split(self, text: str) -> Iterable[str]:
        raise NotImplementedError

    def unit(self, versions: Three[str | None]) -> str | None:
        """One unit, merged. None leaves it out."""
        raise NotImplementedError

    def may_be_edit(self, old: str, new: str) -> bool:
        """Whether two units with like texts are to pair."""
        return True

    def places(self, units: Three[Sequence[str]]) -> list[Places]:
        likeness = self.text, self.may_be_edit
        return line_up(units, self.keys(), self.addition_keys(), likeness)

    def lined_up(self, units: Three[Sequence[str]]) -> list[Three[str | None]]:
        return [at(units, each) for each in self.places(units)]

    def merge(self, units: Three[Sequence[str]]) -> list[str]:
        found = ((versions, self._settled(versions)) for versions in self.lined_up(units))
        return self._with_free_ids(
            [(versions, unit) for versions, unit in found if unit is not None]
        )

    def _settled(self, versions: Three[str | None]) -> str | None:
        if versions.clashes and None not in versions:
            texts = versions.map(lambda each: self.text(each or "") or "")
            if not texts.clashes and _is_replaced(texts.base, texts.changed):
                one, other = SIDE_NAMES[1:] if texts.base == texts.theirs else SIDE_NAMES[:0:-1]
                message = f"{one} put other words in the place of {quoted(texts.base, 40)}, "
                return self.job.choose(versions, lambda _: f"{message}which {other} changed")
        return self.unit(versions)

    def _with_free_ids(self, merged: list[tuple[Three[str | None], str]]) -> list[str]:
        """A new unit of theirs gets another id if ours has given that one to something else."""
        units = [unit for _, unit in merged]
        added = [n for n, (each, _) in enumerate(merged) if each.base is each.ours is None]
        taken = {
            name
            for versions, unit in (merged if added else ())
            if versions.ours not in (None, versions.theirs)
            and (name := self.name(unit)) is not None
            and (versions.theirs is None or name != self.name(versions.theirs))
        }
        if clashing := [n for n in added if taken and self.name(units[n]) in taken]:
            single = (x for each in units for x in (self.split(each) if is_run(each) else [each]))
            unused = Names(map(self.name, single))
            for number in clashing:
                new = unused.fresh(old := self.name(units[number]))
                units[number] = self.renamed(units[number], new)
                self.job.renumbered.append(f"their {old} is now {new}")
        return units


def _is_replaced(old: str, new: str) -> bool:
    """Whether a text is another one under the same id, so that no label carries over."""
    if old == new or not (old and new):
        return False
    from rapidfuzz.distance import Indel

    was, now = (set(WORD.findall(each.casefold())) for each in (old, new))
    has_few_in_common = 2 * len(was & now) < min(len(was), len(now))
    return has_few_in_common and Indel.normalized_similarity(old[:500], new[:500]) < _LIKE_LETTERS


def is_run(unit: str) -> bool:
    return isinstance(unit, Run)


class SentenceMerger(ListMerger):
    """For files with a blank line after each sentence."""

    def split(self, text: str) -> Iterator[str]:
        start = 0
        for found in _SENTENCE_END.finditer(text):
            yield text[start : found.end()]
            start = found.end()
        if start < len(text):
            yield text[start:]

    def merge_file(self) -> dict[str, str]:
        texts = self.job.texts(self.job.path)
        has_last_blank = texts.map(lambda x: not x or bool(re.search(r"\n[ \t\r]*\n\Z", x[-80:])))
        ended = Three(
            *(x if has else f"{x}\n" for x, has in zip(texts, has_last_blank, strict=True))
        )
        merged = "".join(self.merge(units_of(ended, self.split, _sentence_end)))
        return {self.job.path: merged if has_last_blank.changed else merged.removesuffix("\n")}


def _sentence_end(text: str, offset: int) -> int:
    found = _SENTENCE_END.search(text, max(0, text.rfind("\n", 0, offset)))
    return found.end() if found else len(text)


def line_up(
    lists: Three[Sequence[_Value]],
    keys: Sequence[Callable[[_Value], Hashable | None]],
    addition_keys: Sequence[Callable[[_Value], Hashable | None]],
    likeness: _Likeness[_Value] | None = None,
) -> list[Places]:
    """Pair the sentences, rows or records of three lists, and put them in the merged order.

    Those that are equal pair first, then by each key in turn, then by the likeness of their texts.
    What the two sides added pairs by `addition_keys`.
    """
    ours, theirs = (_paired(lists.base, side, keys, likeness) for side in lists[1:])
    in_ours, in_theirs = ({old: new for new, old in each.items()} for each in (ours, theirs))
    places = [Places(n, in_ours.get(n), in_theirs.get(n)) for n in range(len(lists.base))]
    own = [n for n in range(len(lists.ours)) if n not in ours]
    other = [n for n in range(len(lists.theirs)) if n not in theirs]
    both = _paired([lists.theirs[n] for n in other], [lists.ours[n] for n in own], addition_keys)
    places += [Places(None, n, other[both[i]] if i in both else None) for i, n in enumerate(own)]
    shared = set(both.values())
    places += [Places(None, None, n) for i, n in enumerate(other) if i not in shared]
    return [places[n] for n in merged_order(places)]


def _paired(
    old: Sequence[_Value],
    new: Sequence[_Value],
    keys: Sequence[Callable[[_Value], Hashable | None]],
    likeness: _Likeness[_Value] | None = None,
) -> dict[int, int]:
    pairing = pair_equal(old, new)

    def unpaired(key: Callable[[_Value], _Other | None]) -> list[list[_Other | None]]:
        taken = set(pairing.values())
        return [
            [None if n in paired else key(each) for n, each in enumerate(side)]
            for side, paired in ((old, taken), (new, pairing))
        ]

    for key in keys:
        if len(pairing) < min(len(old), len(new)):
            before, after = unpaired(key)
            pairing = pair_equal(before, after, pairing)
    if likeness and len(pairing) < min(len(old), len(new)):
        text_of, fits = likeness
        was, now = ([each or "" for each in side] for side in unpaired(text_of))
        similar = _in_place(pair_similar(was, now, pairing), pairing)
        pairing |= {n: partner for n, partner in similar.items() if fits(old[partner], new[n])}
    return pairing


def _in_place(similar: Mapping[int, int], sure: Mapping[int, int]) -> dict[int, int]:
    """The pairs that lie after the same sure pair. One that was added elsewhere is another unit,
    however like it is to one that was deleted."""
    olds, news = sorted(sure.values()), sorted(sure)
    found = {}
    for new in similar.keys() - sure.keys():
        before, old_before = bisect_left(news, new), bisect_left(olds, similar[new])
        if old_before == (bisect_left(olds, sure[news[before - 1]]) + 1 if before else 0):
            found[new] = similar[new]
    return found


def merged_order(places: Sequence[Places]) -> list[int]:
    """The order is ours, unless only theirs has moved things. What that side lacks goes after its
    predecessor in the other, and after any additions there."""

    def order_of(side: int) -> list[int]:
        found = {each[side]: n for n, each in enumerate(places)}
        found.pop(None, None)
        return [found[position] for position in sorted(found)]  # type: ignore[type-var]

    def is_reordered(order: list[int]) -> bool:
        olds = [old for n in order if (old := places[n].base) is not None]
        return olds != sorted(olds)

    order, other = order_of(OURS), order_of(THEIRS)
    if is_reordered(other) and not is_reordered(order):
        order, other = other, order
    for rest in (other, order_of(BASE)):
        if len(order) < len(places):
            order = _interleaved(order, rest, [each.base is None for each in places])
    return order


def _interleaved(order: list[int], other: list[int], is_new: list[bool]) -> list[int]:
    placed = set(order)
    following: defaultdict[int, list[int]] = defaultdict(list)
    anchor = -1
    for each in other:
        if each in placed:
            anchor = each
        else:
            following[anchor].append(each)
    merged, waiting = [], following.pop(-1, [])
    for each in order:
        if waiting and not is_new[each]:
            merged += waiting
            waiting = []
        merged.append(each)
        if each in following:
            waiting += following[each]
    return merged + waiting


def at(lists: Three[Sequence[_Value]], places: Places) -> Three[_Value | None]:
    base, ours, theirs = places
    return Three(
        None if base is None else lists.base[base],
        None if ours is None else lists.ours[ours],
        None if theirs is None else lists.theirs[theirs],
    )


def merge_keyed(
    mappings: Three[Mapping[_Other, _Value]],
    settle: Callable[[_Other, Three[_Value | None]], _Value | None],
) -> list[_Value]:
    """The merged values in order. `settle` is asked about each key that both sides changed."""
    keys = mappings.map(list)
    merged = []
    for places in line_up(keys, (), ()):
        key = next(each for each in at(keys, places) if each is not None)
        values = Three(*(each.get(key) for each in mappings))
        if (value := settle(key, values) if values.clashes else values.changed) is not None:
            merged.append(value)
    return merged
