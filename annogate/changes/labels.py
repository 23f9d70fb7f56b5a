"""What a change did to a corpus's labels: those that came, went, or became another."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence

from msgspec import structs

from annogate.changes import faults
from annogate.changes.edits import FileEdit, Relabelled
from annogate.findings import Fault, Finding
from annogate.scores.label_counts import LabelCounts
from annogate.settings import Settings
from annogate.splits import ORDER, split_of
from annogate.wording import nearest

_Key = tuple[str, str]
"""A layer and a label."""
THROUGHOUT = 0.9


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
        in_all: Counter[tuple[str, str, str]] = Counter()
        for (_, layer, old, new), count in relabelled.items():
            in_all[layer, old, new] += count
        self.renamed: dict[_Key, tuple[str, int]] = {
            (layer, old): (new, count)
            for (layer, old, new), count in sorted(in_all.items())
            if count > 1
            and count >= THROUGHOUT * self.before[layer, old]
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

    def emptied_layers(self, pooled: Container[str]) -> Iterator[tuple[str, Fault]]:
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
                if count >= least and not after[layer] and fall >= THROUGHOUT * count:
                    lost[layer][new.file.path] = count
        for layer in sorted(lost.keys() - explained):
            paths = sorted(lost[layer])
            yield paths[0], faults.emptied_layer(layer, sum(lost[layer].values()), paths)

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

    def scored_in(self, edit: FileEdit) -> Iterator[tuple[_Key, int]]:
        """The counts of a file's labels, as they are scored."""
        for key, count in edit.labels.items():
            if self._is_scored(aliased := self._aliased(key)):
                yield aliased, count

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

    def _by_layer(self, edit: FileEdit) -> Counter[str]:
        counts: Counter[str] = Counter()
        for (layer, _), count in self.scored_in(edit):
            counts[layer] += count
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
