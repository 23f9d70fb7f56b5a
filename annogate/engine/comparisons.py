"""From the results of a run to the comparison that reports show."""

from collections.abc import Mapping

from msgspec import Struct

from annogate.engine.results import Scored
from annogate.engine.runs import Run
from annogate.mode import Mode
from annogate.model import LABELS
from annogate.outcome import Comparison, Observer
from annogate.scores.figures import Score, layer_scores, metrics
from annogate.settings import OPTIONS, Settings
from annogate.settings.options import DEFAULTS, shown

_ALWAYS_SIGNED = ("span-match", "type-match")
_LABELS_WITH_INTERVALS = 100


class Detail(Struct, frozen=True):
    """What to work out beyond scores. Each takes time, so only reports that show it ask."""

    analysis: bool = False
    differences: bool = False
    """List each difference in context. A change always lists them with its analysis."""
    intervals: bool = False
    observers: tuple[Observer, ...] = ()

    def observers_for(self, mode: Mode, *, units: bool = False) -> tuple[Observer, ...]:
        observers = list(self.observers)
        if self.analysis:
            from annogate.scores.analysis import collect_errors

            observers.append(collect_errors)
        if self.differences or (self.analysis and mode.follows_edits):
            from annogate.scores.differences import list_differences

            observers.append(list_differences)
        if units or self.intervals:
            from annogate.scores.units import count_units

            observers.append(count_units)
        return tuple(observers)


def signature(settings: Settings) -> str:
    """The settings that can move a score, leaving out most that are at their default."""
    return " ".join(
        f"{key}={shown(settings.value(key))}"
        for key, option in OPTIONS.items()
        if option.moves_score
        and (key in _ALWAYS_SIGNED or settings.value(key) != DEFAULTS.value(key))
    )


def build_comparison(
    name: str,
    baseline: str,
    settings: Settings,
    run: Run,
    detail: Detail,
    *,
    submission: int = 0,
) -> Comparison:
    scored = run.results.scored.get(submission, Scored())
    is_clustering = settings.task == "clustering"
    comparison = Comparison(
        name=name,
        baseline=baseline,
        mode=run.mode,
        signature=signature(settings),
        tally=scored.tally,
        layers=layer_scores(scored.tally),
        metrics=metrics(scored.tally, clustering=is_clustering),
        reading={key: ", ".join(choices) for key, choices in scored.choices.items()},
        observed={each: scored.observed.get(n, []) for n, each in enumerate(run.observers)},
    )
    if is_clustering:  # The names of clusters mean nothing, and so neither does their F1.
        comparison.layers.pop(LABELS, None)
    if run.observers:
        _add_detail(comparison, detail)
    return comparison


def digest_of(*parts: object) -> str:
    import hashlib

    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def _add_detail(comparison: Comparison, detail: Detail) -> None:
    from annogate.scores import analysis, differences, units

    observed = comparison.observed
    if (collected := observed.pop(analysis.collect_errors, None)) is not None:
        comparison.analysis = analysis.analyse(
            comparison.layers, comparison.tally.documents, collected
        )
    listed = observed.pop(differences.list_differences, ())
    comparison.differences = [d for each in listed for d in each if d.layer in comparison.layers]
    if counted_units := observed.pop(units.count_units, None):
        comparison.units = units.join_units(counted_units)
        comparison.slices = units.slice_scores(comparison.units, comparison.layers)
    if comparison.units and detail.intervals and len(comparison.units.keys) >= units.FEWEST_UNITS:
        from annogate.scores import bootstrap

        table = bootstrap.Table(comparison.units)
        comparison.intervals = {
            (layer, label): bootstrap.interval(table, layer, label)
            for layer, scores in comparison.layers.items()
            for label in (None, *_commonest(scores.labels))
        }


def _commonest(labels: Mapping[str, Score]) -> list[str]:
    return sorted(labels, key=lambda label: -labels[label].support)[:_LABELS_WITH_INTERVALS]
