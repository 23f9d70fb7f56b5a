"""Files whose labels a change has swapped or scrambled, while the corpus keeps every label."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence

from msgspec import Struct, field

from annogate.changes import faults
from annogate.changes.edits import FileEdit, Relabelled, Unpaired
from annogate.changes.labels import THROUGHOUT, LabelChanges
from annogate.changes.scrambles import Confusion, is_scrambled
from annogate.findings import Fault
from annogate.settings import Settings


class _Fates(Struct):
    """What became of the labels of one layer of a file."""

    before: Counter[str] = field(default_factory=Counter)
    relabelled: Confusion = field(default_factory=Counter)
    unpaired: Counter[str] = field(default_factory=Counter)

    def successors(self) -> dict[str, str]:
        """For each label that became another throughout: that other."""
        return {
            old: new
            for (old, new), count in self.relabelled.items()
            if count >= THROUGHOUT * self.before[old] > 0
        }

    def confusion(self, without: Container[str]) -> Confusion:
        kept = self.before - self.unpaired
        for (old, _), count in self.relabelled.items():
            kept[old] -= count
        pairs = self.relabelled + Counter({(label, label): n for label, n in kept.items()})
        return Counter({pair: count for pair, count in pairs.items() if pair[0] not in without})


class Relabelling:
    def __init__(
        self,
        labels: LabelChanges,
        edits: Sequence[FileEdit],
        relabelled: Relabelled,
        unpaired: Unpaired,
        pools: Mapping[str, str],
    ) -> None:
        self._renamed = labels.renamed
        # Pooled files are scored as one, and go by the path of the first that was relabelled.
        by_pool: defaultdict[tuple[str, str], _Fates] = defaultdict(_Fates)
        first_paths: dict[str, str] = {}
        for (path, layer, old, new), count in sorted(relabelled.items()):
            pool = pools.get(path, path)
            first_paths.setdefault(pool, path)
            by_pool[pool, layer].relabelled[old, new] += count
        for (path, layer, label), count in unpaired.items():
            if fates := by_pool.get((pools.get(path, path), layer)):
                fates.unpaired[label] += count
        olds = {edit.file.path: edit for edit in edits if edit.is_old}
        for path, edit in olds.items():
            for (layer, label), count in labels.scored_in(edit):
                if fates := by_pool.get((pools.get(path, path), layer)):
                    fates.before[label] += count
        today = {path: edit.partner for path, edit in olds.items()}
        self._by_layer: defaultdict[str, dict[str, _Fates]] = defaultdict(dict)
        for (pool, layer), fates in by_pool.items():
            self._by_layer[layer][today.get(first_paths[pool]) or first_paths[pool]] = fates

    def damage(self, settings: Settings, without: Container[str]) -> Iterator[tuple[str, Fault]]:
        """One of each kind for each layer, with the path of the first such file. The files
        `without` have another explanation."""
        for layer, own in sorted(self._by_layer.items()):
            files = {path: fates for path, fates in sorted(own.items()) if path not in without}
            swaps, paths = _swaps(files)
            # The names of clusters mean nothing.
            if paths and swaps.total() >= settings.min_support and settings.task != "clustering":
                yield paths[0], faults.labels_swapped(layer, swaps, len(paths))
            renamed = {old for own_layer, old in self._renamed if own_layer == layer}
            if paths := [path for path in files if is_scrambled(files[path].confusion(renamed))]:
                first = files[paths[0]]
                changed, total = first.relabelled.total(), first.before.total()
                yield paths[0], faults.labels_scrambled(layer, changed, total, len(paths))


def _swaps(files: Mapping[str, _Fates]) -> tuple[Confusion, list[str]]:
    """The labels that took each other's places, and the paths of the files in which they did."""
    swaps: Confusion = Counter()
    paths = []
    for path, fates in files.items():
        successors = fates.successors()
        pairs = [(old, new) for old, new in successors.items() if _comes_back(old, successors)]
        swaps.update({pair: fates.relabelled[pair] for pair in pairs})
        if pairs:
            paths.append(path)
    return swaps, paths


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
