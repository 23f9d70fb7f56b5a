"""Merging annotations that have spans, ids and references, however a format writes them."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Final, TypeAlias

from msgspec import Struct

from annogate.formats.list_merging import merged_order
from annogate.formats.merging import (
    BASE,
    OURS,
    SIDE_NAMES,
    THEIRS,
    Job,
    Names,
    Places,
    Three,
    deleted_and_edited,
)
from annogate.formats.span_placing import Placement

SPANS: Final = "\0spans"
"""The key of an annotation's place, among its values."""
_RIVALS_COMPARED = 50

Name: TypeAlias = tuple[str, Any]
"""The kind of id, for a format that numbers some annotations apart, and the id."""
Values: TypeAlias = dict[str, Any]
NamesInUse: TypeAlias = Callable[[str], Iterable[object]]
"""Gives the ids of a kind that any version has."""


class Item(Struct, eq=False, kw_only=True):
    """One annotation in one version."""

    kind: str
    name: Name | None = None
    placement: Placement | None = None
    values: Values = {}
    """What it says, but for its place and its references."""
    extras: Values = {}
    """Fields that do not make it another annotation, such as the time when it was made."""
    references: dict[str, Name] = {}
    """By role."""
    slot: Hashable = None
    """Of the annotations of one kind on the same words or targets, those with the same slot are
    rivals: one is the other relabelled."""
    is_exclusive: bool = True
    """The sides conflict if they add rivals."""
    words: str
    """How a message names it."""
    source: Any


class Entry:
    """One annotation across the versions."""

    __slots__ = ("conflict", "items", "name", "outcomes", "said")

    def __init__(self) -> None:
        self.items: list[Item | None] = [None, None, None]
        self.said: list[Values | None] = [None, None, None]
        """Each version's values, with its place, and with entries for its references."""
        self.outcomes: dict[int, Values | None] = {OURS: None, THEIRS: None}
        """The merged values, if ours and if theirs wins any conflict. None leaves it out."""
        self.name: Any = None
        self.conflict: Entry | None = None
        """The entry whose conflict it is part of."""

    @property
    def item(self) -> Item:
        found = self.items[OURS] or self.items[THEIRS] or self.items[BASE]
        assert found
        return found

    def placement(self, values: Values) -> Placement | None:
        found = (each.placement for each in self.items[::-1] if each and each.placement)
        return next((each for each in found if each.identity == values.get(SPANS)), None)


def merge_items(
    job: Job, items: Three[Sequence[Item]], used: NamesInUse
) -> list[tuple[Entry, Values]]:
    """The merged annotations in order, each with its values. No new id is one of `used`."""
    merger = _Merger(job, items)
    for level in _levels(items):
        merger.merge(level)
    entries = merger.finish(used)
    outcomes = ((each, each.outcomes[job.preferred]) for each in entries)
    return [(entry, values) for entry, values in outcomes if values is not None]


def _levels(items: Three[Sequence[Item]]) -> Iterable[Three[list[Item]]]:
    """Each annotation comes after those that it refers to, and any circle comes last."""
    waiting = items.map(list)
    while any(waiting):
        level: Three[list[Item]] = Three([], [], [])
        for side, own in enumerate(waiting):
            unknown = {each.name for each in own}
            level[side].extend(each for each in own if unknown.isdisjoint(each.references.values()))
        if not any(level):
            level = waiting
        yield level
        done = {each for side in level for each in side}
        waiting = Three(*([each for each in side if each not in done] for side in waiting))


class _Merger:
    def __init__(self, job: Job, items: Three[Sequence[Item]]) -> None:
        self._job, self._items = job, items
        self._entries: list[Entry] = []
        self._named: Three[dict[Name, Entry]] = Three({}, {}, {})
        for item in items.base:
            self._enter(None, BASE, item, None)
        for entry in self._entries:
            entry.said[BASE] = self._said(BASE, entry.item)
        self._unpaired = {side: dict.fromkeys(self._entries) for side in (OURS, THEIRS)}
        """For each side: the entries of the base that it has not been found to have."""

    def merge(self, level: Three[list[Item]]) -> None:
        start = len(self._entries)
        for item, said in self._pair_with_base(OURS, level.ours).items():
            self._enter(None, OURS, item, said)
        new = self._pair_with_base(THEIRS, level.theirs)
        own = dict.fromkeys(self._entries[start:])
        self._pair(THEIRS, new, own, OURS, _meaning)
        exclusive = {each: None for each in own if each.item.is_exclusive}
        self._pair(THEIRS, new, exclusive, OURS, _slot)
        for item, said in new.items():
            self._enter(None, THEIRS, item, said)

    def finish(self, used: NamesInUse) -> list[Entry]:
        for entry in self._entries:
            self._resolve(entry)
        self._find_collisions()
        self._keep_references_whole()
        self._give_names(used)
        positions = {item: n for side in self._items for n, item in enumerate(side)}
        places = [
            Places(*(positions[x] if x else None for x in each.items)) for each in self._entries
        ]
        # All the lines of one conflict stand together, within one pair of markers.
        groups: dict[Entry, list[Entry]] = defaultdict(list)
        for entry in (self._entries[n] for n in merged_order(places)):
            groups[entry.conflict or entry].append(entry)
        return [entry for group in groups.values() for entry in group]

    def _enter(self, entry: Entry | None, side: int, item: Item, said: Values | None) -> None:
        if entry is None:
            entry = Entry()
            self._entries.append(entry)
        entry.items[side], entry.said[side] = item, said
        if item.name:
            self._named[side].setdefault(item.name, entry)

    def _said(self, side: int, item: Item) -> Values:
        said = item.values | item.extras
        if item.placement:
            said[SPANS] = item.placement.identity
        for role, name in item.references.items():
            said[role] = self._named[side].get(name, name)
        return said

    def _pair_with_base(self, side: int, items: list[Item]) -> dict[Item, Values]:
        """Gives those that are new. Tools renumber ids, so an id alone proves nothing."""
        new, olds = {item: self._said(side, item) for item in items}, self._unpaired[side]
        self._pair(side, new, olds, BASE, lambda item, said: (item.name, _meaning(item, said)))
        self._pair(side, new, olds, BASE, _meaning)
        self._pair(side, new, olds, BASE, lambda item, said: (item.name, _slot(item, said)))
        self._pair(side, new, olds, BASE, _slot)
        self._pair(side, new, olds, BASE, lambda item, _: (item.kind, item.name), _is_edit_of)
        self._pair(side, new, olds, BASE, _label, _is_edit_of)
        return new

    def _pair(
        self,
        side: int,
        new: dict[Item, Values],
        entries: dict[Entry, None],
        other: int,
        key: Callable[[Item, Values], Hashable],
        fits: Callable[[Item, Values, Entry], bool] | None = None,
    ) -> None:
        """Pair items with entries whose `other` version has the same key, and take both out."""
        if not (new and entries):
            return
        waiting: dict[Hashable, list[Entry]] = defaultdict(list)
        for entry in reversed(entries):
            waiting[key(entry.items[other] or entry.item, entry.said[other] or {})].append(entry)
        for item, said in list(new.items()):
            alike = waiting.get(key(item, said), [])
            nearest = range(len(alike))[: -_RIVALS_COMPARED - 1 : -1]
            found = next((n for n in nearest if not fits or fits(item, said, alike[n])), None)
            if found is not None:
                entry = alike.pop(found)
                self._enter(entry, side, item, said)
                del new[item], entries[entry]

    def _resolve(self, entry: Entry) -> None:
        said = Three(*entry.said)
        base, ours, theirs = said
        if not said.clashes:
            entry.outcomes = {OURS: said.changed, THEIRS: said.changed}
        elif ours is None or theirs is None:
            entry.outcomes = {OURS: ours, THEIRS: theirs}
            self._conflict(entry, deleted_and_edited(_words(entry, BASE), ours is None))
        else:
            own, other = {}, {}
            for key in ours | theirs:
                value = Three((base or {}).get(key), ours.get(key), theirs.get(key))
                is_disputed = value.clashes and (base or key not in entry.item.extras)
                own[key] = value.changed
                other[key] = value.theirs if is_disputed else value.changed
            entry.outcomes = {OURS: _present(own), THEIRS: _present(other)}
            if own != other:
                self._conflict(entry, _two_versions(entry, entry))
        self._require_words(entry)

    def _require_words(self, entry: Entry) -> None:
        values = entry.outcomes[OURS] or entry.outcomes[THEIRS] or {}
        placement = entry.placement(values) if SPANS in values else None
        if entry.conflict or not (placement and placement.lost_from):
            return
        if not any(each and each.placement and each.placement.is_stale for each in entry.items):
            side = OURS if (entry.said[OURS] or {}).get(SPANS) == values[SPANS] else THEIRS
            editor = OURS + THEIRS - side
            own = entry.said[editor]
            entry.outcomes[editor] = None if own is None or own[SPANS] == values[SPANS] else own
            message = f"{SIDE_NAMES[side]} has {_words(entry, side)}, whose words "
            self._conflict(entry, f"{message}{SIDE_NAMES[editor]} edited")

    def _find_collisions(self) -> None:
        """One side may have moved an annotation to where the other has put one."""
        own: dict[Hashable, Entry] = {}
        for side in (OURS, THEIRS):
            other = OURS + THEIRS - side
            for entry in self._entries:
                values = entry.outcomes[side]
                if values is None or entry.conflict or entry.said[other] != entry.said[BASE]:
                    continue
                if values == entry.said[BASE] or not entry.item.is_exclusive:
                    continue
                slot = _slot(entry.item, values)
                if side == OURS:
                    own[slot] = entry
                elif rival := own.pop(slot, None):
                    self._collide(rival, entry)

    def _collide(self, own: Entry, other: Entry) -> None:
        mine, theirs = own.said[OURS] or {}, other.said[THEIRS] or {}
        if _meaning(own.item, mine) != _meaning(other.item, theirs):
            was = [_slot(x.item, x.said[BASE] or {}) for x in (own, other)]
            if was == [_slot(own.item, mine)] * 2:
                return  # The base has both on these words already.
            own.outcomes[THEIRS], other.outcomes[OURS] = own.said[THEIRS], other.said[OURS]
            self._conflict(own, _two_versions(own, other))
            other.conflict = own
            return
        other.outcomes = {OURS: None, THEIRS: None}
        for entry in self._entries:
            for values in filter(None, entry.outcomes.values()):
                values.update({role: own for role, target in values.items() if target is other})

    def _keep_references_whole(self) -> None:
        """What one side deleted may be what the other has come to refer to."""
        referrers: dict[Entry, list[Entry]] = defaultdict(list)
        for entry in self._entries:
            for target in _targets(entry):
                referrers[target].append(entry)
        waiting = [each for each in referrers if not any(each.outcomes.values())]
        for target in waiting:
            keeper = OURS if target.said[OURS] is not None else THEIRS
            target.outcomes[keeper] = target.said[keeper]
            referrer = referrers[target][0] if referrers[target] else None
            if referrer and not target.conflict:
                deleter = SIDE_NAMES[OURS + THEIRS - keeper]
                message = f"{deleter} deleted {_words(target, BASE)}, and {SIDE_NAMES[keeper]} "
                self._conflict(target, f"{message}refers to it in {_words(referrer, keeper)}")
            for further in _targets(target):
                if not any(further.outcomes.values()) and not further.conflict:
                    further.conflict = target.conflict
                    referrers[further].append(target)
                    waiting.append(further)
        for side in (OURS, THEIRS):
            absent = [each for each in referrers if each.outcomes[side] is None]
            for target in absent:
                for entry in referrers.get(target, ()):
                    if target in (entry.outcomes[side] or {}).values():
                        entry.outcomes[side], entry.conflict = None, target.conflict
                        absent.append(entry)

    def _give_names(self, used: NamesInUse) -> None:
        """Ours keep their ids, and so do theirs where those are free."""
        alive = [each for each in self._entries if any(each.outcomes.values())]
        taken = {each.item.name for each in alive if each.items[OURS]}
        names: dict[str, Names] = {}
        for entry in alive:
            if (name := entry.item.name) is None:
                continue
            kind, entry.name = name
            if name in taken and not entry.items[OURS]:
                if kind not in names:
                    names[kind] = Names(used(kind))
                entry.name = names[kind].fresh(entry.name)

    def _conflict(self, entry: Entry, message: str) -> None:
        entry.conflict = entry
        self._job.conflicts.append(message)


def _meaning(item: Item, said: Values) -> Hashable:
    return item.kind, frozenset(each for each in said.items() if each[0] not in item.extras)


def _slot(item: Item, said: Values) -> Hashable:
    if not (item.placement or item.references):
        return _meaning(item, said)
    targets = frozenset((role, said.get(role)) for role in item.references)
    return item.kind, item.slot, said.get(SPANS), targets


def _label(item: Item, _: Values) -> Hashable:
    return item.kind, frozenset(item.values.items())


def _is_edit_of(item: Item, said: Values, entry: Entry) -> bool:
    """Whether it still has some of the words, or one of the targets, that the base's had."""
    old, was = entry.items[BASE], entry.said[BASE]
    assert old and was is not None
    if item.placement and old.placement:
        mine, theirs = item.placement.spans, old.placement.spans
        return any(a < d and c < b for a, b in mine for c, d in theirs)
    is_same_id = item.name is not None and item.name == old.name
    return is_same_id and any(said[role] == was.get(role) for role in item.references)


def _targets(entry: Entry) -> list[Entry]:
    values = (each for own in entry.outcomes.values() if own for each in own.values())
    return list(dict.fromkeys(each for each in values if isinstance(each, Entry)))


def _present(values: Values) -> Values:
    return {key: value for key, value in values.items() if value is not None}


def _words(entry: Entry, side: int) -> str:
    return (entry.items[side] or entry.item).words


def _two_versions(own: Entry, other: Entry) -> str:
    return f"ours has {_words(own, OURS)}, and theirs has {_words(other, THEIRS)}"
