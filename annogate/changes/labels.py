"""What a change did to a corpus's labels: those that came, went, or became another."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence

from msgspec import Struct, field, structs

from annogate.changes import faults
from annogate.changes.edits import FileEdit, Relabelled, Unpaired
from annogate.changes.scrambles import Confusion, is_scrambled
from annogate.findings import Fault, Finding
from annogate.scores.label_counts import LabelCounts
from annogate.settings import Settings
from annogate.splits import ORDER, split_of
from annogate.wording import nearest

_Key = tuple[str, str]
"""A layer and a label."""
_Found = Iterator[tuple[str, Fault]]
_THROUGHOUT = 0.9


class _Outcome(Struct):
    """What became of the labels of one layer of a file."""

    before: Counter[str] = field(default_factory=Counter)
    relabelled: Confusion = field(default_factory=Counter)
    unpaired: Counter[str] = field(default_factory=Counter)

    def successors(self) -> dict[str, str]:
        """For each label that became another throughout: that other."""
        return {
            old: new
            for (old, new), count in self.relabelled.items()
            if count >= _THROUGHOUT * self.before[old] > 0
        }

    def confusion(self, without: Container[str]) -> Confusion:
        kept = self.before - self.unpaired
        for (old, _), count in self.relabelled.items():
            kept[old] -= count
        pairs = self.relabelled + Counter({(label, label): n for label, n in kept.items()})
        return Counter({pair: count for pair, count in pairs.items() if pair[0] not in without})


class LabelChanges:
    def __init__(
        self,
        counts: LabelCounts,
        edits: Sequence[FileEdit],
        relabelled: Relabelled,
        settings: Settings,
    ) -> None:
        self._counts, self._edits, self._settings = counts, edits, settings
        self.before, self.after = self._before_and_after(None)
        self._relabelled = relabelled
        in_all: Counter[tuple[str, str, str]] = Counter()
        for (_, layer, old, new), count in relabelled.items():
            in_all[layer, old, new] += count
        self.renamed: dict[_Key, tuple[str, int]] = {
            (layer, old): (new, count)
            for (layer, old, new), count in sorted(in_all.items())
            if count > 1
            and count >= _THROUGHOUT * self.before[layer, old]
            and not self.after[layer, old]
        }
        """For each label that became another throughout: that other, and how often."""

    def vanished(self) -> Iterator[tuple[str, Fault, int]]:
        """Each with the path of a file that had the label, and its count."""
        for key, split, count in self._vanished():
            layer, label = key
            successor = self.renamed[key][0] if key in self.renamed else None
            fault = faults.label_vanished(label, layer, count, split or "", successor)
            yield self._last_seen(key, split), fault, count

    def emptied_layers(self, pooled: Container[str]) -> _Found:
        """One for each layer, with the path of the first file that lost all of it."""
        least = max(self._settings.min_support, 1)
        explained = {key[0] for key, _, count in self._vanished() if count >= least}
        news = {edit.file.path: edit for edit in self._edits if not edit.is_old}
        lost: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for old in self._edits:
            new = news.get(old.partner or "") if old.is_old else None
            if new is None or 2 * new.characters < old.characters:
                continue
            before, after = self._by_layer(old), self._by_layer(new)
            # That is an `emptied-document`, unless the file was compared as part of a pool.
            if not after and new.file.path not in pooled:
                continue
            # A column that was only renamed leaves the file with as many annotations.
            fall = before.total() - after.total()
            for layer, count in before.items():
                if count >= least and not after[layer] and fall >= _THROUGHOUT * count:
                    lost[layer][new.file.path] = count
        for layer in sorted(lost.keys() - explained):
            paths = sorted(lost[layer])
            yield paths[0], faults.emptied_layer(layer, sum(lost[layer].values()), paths)

    def exchanged(
        self, pools: Mapping[str, str], unpaired: Unpaired, without: Container[str]
    ) -> _Found:
        """One for each layer in which labels were swapped, and each in which they were scrambled,
        with the path of the first such file. The files `without` have another explanation."""
        today = {edit.file.path: edit.partner for edit in self._edits if edit.is_old}
        by_layer: defaultdict[str, dict[str, _Outcome]] = defaultdict(dict)
        for (path, layer), outcome in self._outcomes(pools, unpaired).items():
            if (path := today.get(path) or path) not in without:
                by_layer[layer][path] = outcome
        for layer, files in sorted(by_layer.items()):
            yield from self._swapped(layer, files)
            yield from self._scrambled(layer, files)

    def new(self) -> dict[_Key, Fault]:
        successors = {(layer, new) for (layer, _), (new, _) in self.renamed.items()}
        found = {}
        for layer, label in sorted(self.after.keys() - self.before.keys() - successors):
            known = [each for own_layer, each in self.before if own_layer == layer]
            if known and label not in self._settings.label_alias.values():
                count = self.after[layer, label]
                found[layer, label] = faults.label_new(label, layer, count, nearest(label, known))
        return found

    def misspelt_before(self, findings: Sequence[Finding]) -> list[Finding]:
        """The findings of misspelt labels that the base would have had too, as copies."""
        old = {label for _, label in self.before}
        return [structs.replace(each) for each in findings if each.mark in old]

    def _vanished(self) -> Iterator[tuple[_Key, str | None, int]]:
        """Each label that the corpus has lost, or else one split has; with that split and how
        often it had the label."""
        for key in sorted(self.before.keys() - self.after.keys()):
            if self._is_scored(key):
                yield key, None, self.before[key]
        declared = self._settings.splits
        # A split that is known only by its name is held to the commoner labels.
        least = 0 if declared else self._settings.min_support
        for split in declared or ORDER:
            before, after = self._before_and_after(split)
            if not (after or declared):  # It was lost whole, or joined to another.
                continue
            for key in sorted(before.keys() - after.keys()):
                if key in self.after and self._is_scored(key) and before[key] >= least:
                    yield key, split, before[key]

    def _swapped(self, layer: str, files: Mapping[str, _Outcome]) -> _Found:
        if self._settings.task == "clustering":  # The names of clusters mean nothing.
            return
        swaps: Confusion = Counter()
        paths = set()
        for path, outcome in files.items():
            successors = outcome.successors()
            for old, new in successors.items():
                if _comes_back(old, successors):
                    swaps[old, new] += outcome.relabelled[old, new]
                    paths.add(path)
        if paths and swaps.total() >= self._settings.min_support:
            yield min(paths), faults.labels_swapped(layer, swaps, len(paths))

    def _scrambled(self, layer: str, files: Mapping[str, _Outcome]) -> _Found:
        renamed = {old for own_layer, old in self.renamed if own_layer == layer}
        paths = sorted(p for p, each in files.items() if is_scrambled(each.confusion(renamed)))
        if paths:
            first = files[paths[0]]
            changed, total = first.relabelled.total(), first.before.total()
            yield paths[0], faults.labels_scrambled(layer, changed, total, len(paths))

    def _outcomes(
        self, pools: Mapping[str, str], unpaired: Unpaired
    ) -> dict[tuple[str, str], _Outcome]:
        """By the base's path and the layer. Pooled files are scored as one, under one's path."""
        found: defaultdict[tuple[str, str], _Outcome] = defaultdict(_Outcome)
        first_paths: dict[str, str] = {}
        for (path, layer, old, new), count in sorted(self._relabelled.items()):
            pool = pools.get(path, path)
            first_paths.setdefault(pool, path)
            found[pool, layer].relabelled[old, new] += count
        for (path, layer, label), count in unpaired.items():
            if outcome := found.get((pools.get(path, path), layer)):
                outcome.unpaired[label] += count
        for edit in self._edits:
            pool = pools.get(edit.file.path, edit.file.path)
            for key, count in edit.labels.items() if edit.is_old else ():
                layer, label = self._aliased(key)
                if (pool, layer) in found and self._is_scored((layer, label)):
                    found[pool, layer].before[label] += count
        return {(first_paths[pool], layer): each for (pool, layer), each in found.items()}

    def _by_layer(self, edit: FileEdit) -> Counter[str]:
        counts: Counter[str] = Counter()
        for key, count in edit.labels.items():
            if self._is_scored(self._aliased(key)):
                counts[key[0]] += count
        return counts

    def _before_and_after(self, split: str | None) -> tuple[Counter[_Key], Counter[_Key]]:
        """Untouched files are not read at the base, so its counts are worked back from today's."""
        after: Counter[_Key] = Counter()
        for layer, counts in self._counts.totals(split).items():
            for label, count in counts.items():
                after[self._aliased((layer, label))] += count
        before = after.copy()
        for edit in self._edits:
            if split in (None, split_of(edit.file.path, self._settings.splits)):
                for key, count in edit.labels.items():
                    before[self._aliased(key)] += count if edit.is_old else -count
        return +before, +after

    def _aliased(self, key: _Key) -> _Key:
        return key[0], self._settings.aliased(key[1])

    def _is_scored(self, key: _Key) -> bool:
        settings = self._settings
        return (not settings.layers or key[0] in settings.layers) and (
            not settings.labels or settings.lists(key[1], settings.labels)
        )

    def _last_seen(self, key: _Key, split: str | None) -> str:
        return next(
            edit.partner or edit.file.path
            for edit in self._edits
            if edit.is_old
            and key in map(self._aliased, edit.labels)
            and split in (None, split_of(edit.file.path, self._settings.splits))
        )


def _comes_back(label: str, successors: Mapping[str, str]) -> bool:
    """Whether the label's successor, or a later one, became this label."""
    current = label
    for _ in successors:
        if current not in successors:
            break
        current = successors[current]
        if current == label:
            return True
    return False
