"""`score`: any paths against a baseline, ranked when there are several."""

from collections.abc import Sequence

from msgspec import structs

from annogate import gate
from annogate.commands.evidence import evidence_of, refuse_unknown_labels
from annogate.corpus.project import Project
from annogate.corpus.selection import Corpus
from annogate.engine.comparisons import Detail, build_comparison
from annogate.engine.runs import Runner
from annogate.errors import CannotJudge
from annogate.gate import Evidence
from annogate.mode import OUTPUT
from annogate.outcome import Comparison, Outcome
from annogate.scores.units import FEWEST_UNITS
from annogate.settings import OPTIONS, Settings


def ad_hoc_settings(project: Project, **fixed: object) -> Settings:
    """The file's way of reading and matching, without the thresholds that it sets for `check`."""
    shared = {
        name: value
        for name, value in project.file.shared.items()
        if OPTIONS[name.replace("_", "-")].group != "Thresholds"
        and name not in ("fail_on", "splits")
    }
    file = structs.replace(project.file, shared=shared)
    return file.settings(None, project.overrides | fixed)


def score_paths(project: Project, paths: Sequence[str], detail: Detail) -> Outcome:
    """The baseline comes first. Alone, it holds the predictions too."""
    baseline, candidates = paths[0], paths[1:]
    settings = ad_hoc_settings(project, baseline=baseline, paths=tuple(candidates or [baseline]))
    if gate.watches_drops(settings) and not (settings.previous and len(candidates) == 1):
        raise CannotJudge(
            "a drop is measured from an earlier run. Give one candidate and --previous, or use "
            "`annogate check`."
        )
    is_ranking = len(candidates) > 1
    observers = detail.observers_for(OUTPUT, units=is_ranking or gate.needs_units(settings))
    runner = Runner(project, Corpus(baseline, settings), observers=observers)
    run = runner.against([[each] for each in candidates]) if candidates else runner.one_file()

    comparisons = []
    for number, name in enumerate(candidates or [baseline]):
        comparison = build_comparison(name, baseline, settings, run, detail, submission=number)
        scored = run.results.scored.get(number)
        if is_ranking and not (scored and scored.documents):
            comparison.skip("it could not be read")
        comparisons.append(comparison)
    readable = next((each for each in comparisons if not each.skipped), comparisons[-1])
    refuse_unknown_labels(readable, settings, run)
    # The candidates shared one run, whose files and findings go with the first.
    first, *others = comparisons
    evidence = [structs.replace(evidence_of(runner, run, first), name=first.name)]
    evidence += [Evidence(name=each.name, settings=settings, comparison=each) for each in others]
    if gate.watches_drops(settings):
        from annogate.commands.drops import look_back

        evidence[0].earlier = look_back(runner, first).earlier
    if is_ranking:
        _rank(comparisons)
    outcome = gate.judge(evidence)
    if not gate.needs_units(settings):  # They served the ranking, and would swell the report.
        for each in comparisons:
            each.units = None
    return outcome


def _rank(comparisons: Sequence[Comparison]) -> None:
    """Rank by the headline figure, and test each of the others against the best."""

    def merit(comparison: Comparison) -> tuple[bool, float]:
        name, value = comparison.headline or ("", 0)
        return comparison.skipped is None, float(-value if "distance" in name else value)

    for each in comparisons:
        each.rank = 1 + sum(merit(other) > merit(each) for other in comparisons)
    best = max(comparisons, key=merit)
    layer = next(iter(best.layers), None)
    if layer is None or best.units is None or len(best.units.keys) < FEWEST_UNITS:
        return
    from annogate.scores import bootstrap

    best_table, p_values = bootstrap.Table(best.units), {}
    for number, each in enumerate(comparisons):
        if each.units and not each.skipped:
            table = best_table if each is best else bootstrap.Table(each.units)
            each.intervals[layer, None] = bootstrap.interval(table, layer)
            if each is not best:
                p_values[number] = bootstrap.chance_of_no_drop(best_table, table, layer, None)
    for number, p_value in bootstrap.holm(p_values, len(p_values)).items():
        comparisons[number].p_value = p_value
