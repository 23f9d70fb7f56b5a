"""Scoring the earlier predictions again: on the records that both runs have, under today's gold."""

from msgspec import Struct, structs

from annogate.commands.drops.remembering import came_and_went, kept_layers, remember, units_of
from annogate.engine.comparisons import Detail, build_comparison
from annogate.engine.runs import Run, Runner
from annogate.errors import CannotJudge
from annogate.gate import Earlier, Standing, misses_a_limit
from annogate.matching.pairs import ScoredPair
from annogate.outcome import Comparison, Observer, signed
from annogate.paths import covers
from annogate.scores.shared_records import (
    UnitError,
    UnitState,
    errors_in,
    only_in,
    states_by_key,
    unit_errors,
    unit_states,
)
from annogate.scores.units import Units, count_units, select_units
from annogate.settings import Settings
from annogate.sources import Source

_NOT_OPENED = ("bad-encoding", "unreadable-file")


class EarlierFiles(Struct, frozen=True):
    """Earlier predictions, and the gold that they were made for."""

    source: Source
    settings: Settings
    """Those that they were read under."""
    paths: tuple[str, ...]
    """Empty if there are none."""
    gold: str | None = None
    """Its path in the same source, if that has it."""
    is_gold_changed: bool = True

    def run(self, runner: Runner, *observers: Observer, as_it_was: bool = False) -> Run:
        """Score them against today's gold, or against the gold as it was."""
        settings = structs.replace(runner.corpus.settings, paths=self.paths)
        if as_it_was:
            settings = structs.replace(self.settings, paths=self.paths, baseline=self.gold)
        corpus = structs.replace(runner.corpus, settings=settings)
        if self.paths != runner.corpus.settings.paths:
            corpus = structs.replace(corpus, only=())
        runner = structs.replace(runner, corpus=corpus, observers=observers, scores=True)
        gold_source = self.source if as_it_was else None
        return runner.against([self.paths], source=self.source, gold_source=gold_source)

    def scored(self, runner: Runner, *observers: Observer, as_it_was: bool = False) -> Comparison:
        return _comparison_of(runner, self.run(runner, *observers, as_it_was=as_it_was))


def _comparison_of(runner: Runner, run: Run) -> Comparison:
    return build_comparison("", "", runner.corpus.settings, run, Detail())


class _Scoring(Struct):
    """One scoring of the earlier predictions."""

    comparison: Comparison
    units: Units
    states: dict[int, UnitState]
    as_it_was: bool
    """It is against the gold as it was, and not against today's."""
    used: set[int] = set()
    """The units whose earlier counts come from here."""


def compare_with_predictions(
    runner: Runner, comparison: Comparison, past: EarlierFiles
) -> Earlier | None:
    """None if the two runs have no record in common."""
    today = units_of(comparison)
    old = _as_it_was(runner, past, today) if past.gold else None
    rescored = None
    if old is None:
        rescored = _score(runner, past, as_it_was=False)
    elif past.is_gold_changed:
        try:
            rescored = _score(runner, past, as_it_was=False)
        except CannotJudge:  # They pair by position, and the gold has gained or lost records.
            comparison.notes.append("the earlier predictions are scored against the earlier gold")
    _choose_units(today, old, rescored)
    scorings = [each for each in (old, rescored) if each]
    shared = [key for key in today.keys if any(key in each.used for each in scorings)]
    if not shared:
        return None

    layers = kept_layers(comparison, {n for each in scorings for n in each.comparison.layers})
    parts = [select_units(sorted(each.used), [each.units]) for each in scorings]
    after = select_units(shared, [today])
    before = structs.replace(select_units(shared, parts), slices=after.slices)
    earlier = Earlier(Standing.of_units(before, layers), Standing.of_units(after, layers))

    first = scorings[0]
    if old:
        went = max(0, old.units.in_gold - len(shared))
    else:
        went = sum(each.others for each in first.comparison.observed[unit_states])
    comparison.notes += came_and_went(today, len(shared), went)
    if old and rescored:
        comparison.notes += _effect_of_gold(old, shared, earlier)
    remember(comparison, earlier, first.comparison.layers)
    if misses_a_limit(comparison, earlier, runner.corpus.settings):
        _list_changes(runner, comparison, past, scorings, set(shared))
    return earlier


def _as_it_was(runner: Runner, past: EarlierFiles, today: Units) -> _Scoring | None:
    """None if the old gold cannot be read. Today's then serves in its place."""
    try:
        scoring = _score(runner, past, as_it_was=True)
    except CannotJudge:
        return None
    # Texts that git ignores are not at the base, and records are known by their texts.
    if scoring.comparison.observed[_lacks_text] and set(today.keys).isdisjoint(scoring.units.keys):
        return None
    return scoring if scoring.units.in_gold else None


def _lacks_text(pair: ScoredPair) -> bool | None:
    """An observer."""
    return True if pair.baseline and pair.baseline.text is None else None


def _score(runner: Runner, past: EarlierFiles, *, as_it_was: bool) -> _Scoring:
    # With the gold unchanged, every record was put to both runs.
    needs_states = past.is_gold_changed or not as_it_was
    observers = (count_units, unit_states) if needs_states else (count_units,)
    run = past.run(runner, *observers, _lacks_text, as_it_was=as_it_was)
    comparison = _comparison_of(runner, run)
    errors = [each for each in run.results.findings if each.severity == "error"]
    # A run that was faulty may be mended. One that cannot be opened, as if encrypted, may be good.
    if past.gold:
        errors = [
            each
            for each in errors
            if each.rule in _NOT_OPENED and any(covers(path, each.path) for path in past.paths)
        ]
    if errors and not Standing(comparison.layers).has_hits:
        raise CannotJudge(f"{errors[0].location}: {errors[0].message}. {errors[0].hint}")
    states = states_by_key(comparison.observed.get(unit_states, ()))
    return _Scoring(comparison, units_of(comparison), states, as_it_was)


def _choose_units(today: Units, old: _Scoring | None, rescored: _Scoring | None) -> None:
    """Decide which of today's units the earlier run had, and which scoring counts for each.

    The scoring against the old gold is trusted wherever the gold is still the same, since
    predictions with no text of their own pair with today's gold only by name or position.
    """
    if old:
        old.used = {key for key in today.keys if key >= 0}.intersection(old.units.keys)
    if not rescored:
        return
    answered = {key for key, each in rescored.states.items() if each.is_answered}
    if not old:
        rescored.used = answered
        return
    # Text that the old gold lacks was put to the earlier run only if it is an edit of its own.
    rescored.used = {key for key in answered - old.used if rescored.states[key].is_reworded}
    if not _has_renamed_label(old.comparison, rescored.comparison):
        corrected = {
            key for key in answered & old.used if rescored.states[key].gold != old.states[key].gold
        }
        rescored.used |= corrected
        old.used -= corrected


def _has_renamed_label(old: Comparison, rescored: Comparison) -> bool:
    """Today's gold would count all the earlier uses of such a label as errors, and hide a drop."""
    was, now = (
        {
            (name, label)
            for name, layer in each.layers.items()
            for label, score in layer.labels.items()
            if score.support
        }
        for each in (old, rescored)
    )
    return bool(was - now and now - was)


def _effect_of_gold(old: _Scoring, shared: list[int], earlier: Earlier) -> list[str]:
    known = set(old.units.keys)
    units = select_units([key for key in shared if key in known], [old.units])
    notes = []
    for layer, scores in Standing.of_units(units, old.comparison.layers).layers.items():
        before, after = (run.score(layer, None, None).f1 for run in (earlier.before, earlier.after))
        if before != scores.micro.f1 and layer in earlier.after.layers:
            notes.append(
                f"the gold changed, which moved {layer} f1 by {signed(before - scores.micro.f1)} "
                f"and is no drop; the predictions moved it by {signed(after - before)}"
            )
    return notes


def _list_changes(
    runner: Runner,
    comparison: Comparison,
    past: EarlierFiles,
    scorings: list[_Scoring],
    shared: set[int],
) -> None:
    def errors(files: EarlierFiles, keys: set[int], *, as_it_was: bool) -> list[UnitError]:
        scored = files.scored(runner, unit_errors, as_it_was=as_it_was)
        found = errors_in(scored.observed[unit_errors], keys)
        return [each for each in found if each[1].layer in scored.layers]

    before = []
    for each in scorings:
        if each.used:
            before += errors(past, each.used, as_it_was=each.as_it_was)
    settings = runner.corpus.settings
    today = EarlierFiles(runner.project.source, settings, settings.paths)
    after = errors(today, shared, as_it_was=False)
    comparison.newly_broken, comparison.newly_fixed = only_in(after, before), only_in(before, after)
