"""The seeded bootstrap: intervals for one F1, and paired tests between two runs."""

from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from itertools import compress
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from annogate.layers import layer_named
from annogate.scores.units import GOLD, MISSED, SKEW, SPURIOUS, SUM, Entries, Units

SAMPLES = 1_000
_SEED = 20_130_614
_DRAWS_AT_ONCE = 50_000
_RARE_COPIES = 16
_TIE = 1e-12
_FIGURES = ("precision", "recall", "f1")

Matrix = NDArray[np.float64]
"""A row for each unit, with its gold, missed, spurious and skew, and then any sums."""
Numbers = NDArray[np.int64]

_Key = TypeVar("_Key")


class Table:
    """A run's units, ready to be resampled. A label costs only as much as its own entries."""

    def __init__(self, units: Units) -> None:
        self.keys = np.array(units.keys, dtype=np.int64)
        self._layers = {name: _Layer(name, entries) for name, entries in units.layers.items()}
        self._slices: dict[str, list[int]] = {}
        for unit, value in sorted(units.slices.items()):
            self._slices.setdefault(value, []).append(unit)

    def layer(self, name: str) -> "_Layer":
        return self._layers.get(name) or _Layer(name, Entries())

    def size(self, slice_value: str | None = None) -> int:
        return len(self.keys if slice_value is None else self._slices.get(slice_value, ()))

    def rows(
        self, layer: str, label: str | None = None, slice_value: str | None = None
    ) -> tuple[Numbers, Matrix]:
        """The keys and counts of the units that have any entry. All the others count nothing."""
        units, counts = self.layer(layer).counts(label)
        if slice_value is not None:
            inside = np.isin(units, self._slices.get(slice_value, ()))
            units, counts = units[inside], counts[inside]
        return self.keys[units], counts


class _Layer:
    def __init__(self, name: str, entries: Entries) -> None:
        self._name = name
        self._numbers = {label: n for n, label in enumerate(dict.fromkeys(entries.labels))}
        labels = np.array(list(map(self._numbers.__getitem__, entries.labels)), dtype=np.int64)
        columns = np.array(entries.columns, dtype=np.int64)
        is_sum = columns == SUM
        self._sums = sorted(set(compress(entries.labels, is_sum)))
        columns[is_sum] = [SUM + self._sums.index(n) for n in compress(entries.labels, is_sum)]
        order = np.argsort(labels)
        self._bounds = np.searchsorted(labels[order], np.arange(len(self._numbers) + 2))
        self._units = np.array(entries.units, dtype=np.int64)[order]
        self._columns = columns[order]
        self._amounts = np.array(entries.amounts, dtype=np.float64)[order]
        self.counts = cache(self._counts)

    def _counts(self, label: str | None) -> tuple[Numbers, Matrix]:
        own = slice(None)
        if label is not None:
            number = self._numbers.get(label, len(self._numbers))
            own = slice(self._bounds[number], self._bounds[number + 1])
        units, rows = np.unique(self._units[own], return_inverse=True)
        width = SUM + len(self._sums)
        cells = width * rows + self._columns[own]
        sums = np.bincount(cells, self._amounts[own], width * len(units))
        return units, sums.astype(np.float64).reshape(-1, width)

    def figures(self, totals: Matrix, figure: str) -> Matrix:
        """Precision, recall or F1, for each row of totals."""
        position = _FIGURES.index(figure)
        if self._sums:
            score = layer_named(self._name).score
            rows = (zip(self._sums, map(Fraction, row), strict=True) for row in totals[:, SUM:])
            return np.array([float(score(defaultdict(int, row))[position]) for row in rows])
        found = totals[:, GOLD] - totals[:, MISSED]
        confirmed = found + totals[:, SKEW]
        recall = _divide(found, totals[:, GOLD])
        precision = _divide(confirmed, confirmed + totals[:, SPURIOUS])
        return (precision, recall, _divide(2 * precision * recall, precision + recall))[position]


def units_with_gold(
    table: Table, layer: str, label: str | None = None, slice_value: str | None = None
) -> int:
    return int(np.count_nonzero(table.rows(layer, label, slice_value)[1][:, GOLD]))


def interval(table: Table, layer: str, label: str | None = None) -> tuple[float, float]:
    """The 95% percentile interval of F1."""
    totals = _resample(table.rows(layer, label)[1], SAMPLES, table.size())
    # A sample in which a rare label does not occur says nothing about that label.
    present = totals[(totals[:, GOLD] + totals[:, SPURIOUS]) > 0]
    if not len(present):
        return 0.0, 0.0
    low, high = np.quantile(table.layer(layer).figures(present, "f1"), [0.025, 0.975])
    return float(low), float(high)


def chance_of_no_drop(
    before: Table,
    after: Table,
    layer: str,
    label: str | None,
    slice_value: str | None = None,
    figure: str = "f1",
) -> float:
    """The one-sided p-value of a drop. Ties count against the drop, so no change gives 1."""
    (old_keys, old), (new_keys, new) = (t.rows(layer, label, slice_value) for t in (before, after))
    keys, rows = np.unique(np.concatenate([old_keys, new_keys]), return_inverse=True)
    width = max(old.shape[1], new.shape[1])
    both = np.zeros((len(keys), 2, width))
    both[rows[: len(old_keys)], 0, : old.shape[1]] = old
    both[rows[len(old_keys) :], 1, : new.shape[1]] = new
    size = max(before.size(slice_value), after.size(slice_value), len(keys), 1)
    samples = _resample(both.reshape(-1, 2 * width), SAMPLES, size).reshape(-1, 2, width)
    totals = np.concatenate([both.sum(axis=0, keepdims=True), samples])
    drops = before.layer(layer).figures(totals[:, 0, : old.shape[1]], figure)
    drops -= after.layer(layer).figures(totals[:, 1, : new.shape[1]], figure)
    # Samples of a few units vary less than fresh test sets would, which Student's t allows for.
    by_t = _student_tail(drops[0], drops[1:].std(), len(keys))
    if no_drop := int(np.count_nonzero(drops[1:] <= _TIE)):
        return max(by_t, (no_drop + 1) / (SAMPLES + 1))
    # The chance is too small for the samples to show. More samples for more labels would make
    # the cost quadratic, so Student's tail stands for it. It is never less than the chance that a
    # sample has none of the units that differ.
    differing = int((np.abs(both[:, 0] - both[:, 1]) > _TIE).any(axis=1).sum())
    return max(by_t, (1 - differing / size) ** size)


def holm(p_values: Mapping[_Key, float], tests: int) -> dict[_Key, float]:
    """Holm's adjustment, for the smallest p-values of a family of `tests`."""
    adjusted, running = {}, 0.0
    for rank, key in enumerate(sorted(p_values, key=p_values.__getitem__)):
        running = adjusted[key] = max(running, min(1.0, p_values[key] * (tests - rank)))
    return adjusted


def _student_tail(drop: float, spread: float, units: int) -> float:
    """The one-sided p-value of a paired t-test, given the spread of the samples' drops."""
    units = min(max(units, 2), 1_000)  # Beyond that the curve no longer changes.
    # As an angle, atan(t / sqrt(units - 1)), t has a density that is a power of the cosine.
    angles = np.linspace(-np.pi / 2, np.pi / 2, 20_001)
    density = np.cos(angles) ** (units - 2)
    return float(density[angles >= np.arctan2(drop, spread * np.sqrt(units))].sum() / density.sum())


def _resample(matrix: Matrix, samples: int, units: int) -> Matrix:
    """The column totals of each sample of so many units. Those that have no row count nothing.

    Units with the same counts are interchangeable, so only how many of each sort are drawn
    matters. That makes the cost follow the variety of the units, and the result not their order.
    Drawing a count costs as much as drawing many single units, so rare sorts share one count.
    """
    random = np.random.default_rng(_SEED)
    fingerprints = (matrix.round(9) * random.random(matrix.shape[1])).sum(axis=1)
    _, first, copies = np.unique(fingerprints, return_index=True, return_counts=True)
    is_rare = copies <= _RARE_COPIES
    common, rare = matrix[first[~is_rare]], matrix[first[is_rare].repeat(copies[is_rare])]
    shares = np.array([len(rare), *copies[~is_rare], units - len(matrix)]) / units

    def draw(size: int) -> Matrix:
        counts = random.multinomial(units, shares, size)
        cells = (np.arange(size) * len(rare)).repeat(counts[:, 0])
        cells += random.integers(len(rare) or 1, size=len(cells))
        picks = np.bincount(cells, minlength=size * len(rare)).reshape(size, len(rare))
        return counts[:, 1:-1] @ common + picks @ rare

    at_once = 1 + _DRAWS_AT_ONCE // (1 + len(common) + len(rare))
    sizes = [min(at_once, samples - done) for done in range(0, samples, at_once)]
    return np.concatenate([draw(size) for size in sizes])


def _divide(part: Matrix, whole: Matrix) -> Matrix:
    return np.divide(part, whole, out=np.zeros_like(part), where=whole > 0)
