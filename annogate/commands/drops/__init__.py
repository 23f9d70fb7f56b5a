"""A model's earlier run, at the base ref or in `previous`, set beside today's."""

from msgspec import Struct, structs

from annogate.commands.drops.predictions import EarlierFiles, compare_with_predictions
from annogate.commands.drops.renames import find_past
from annogate.commands.drops.report import compare_with_report, saved_report
from annogate.corpus.selection import Corpus
from annogate.engine.runs import Runner
from annogate.errors import CannotJudge
from annogate.findings import Finding
from annogate.gate import Earlier, watches_drops
from annogate.outcome import Comparison
from annogate.paths import covers, is_within
from annogate.sources.revision import Revision


class Past(Struct):
    earlier: Earlier | None = None
    findings: list[Finding] = []
    """For `fail-on = "new"`: those of the base, at the paths that their files have now."""


def look_back(runner: Runner, comparison: Comparison | None) -> Past:
    """`runner` made today's run. The comparison, which `lint` does not have, gains the earlier
    scores, its digest and notes."""
    settings, past = runner.corpus.settings, Past()
    needs_base_run = False
    if comparison and watches_drops(settings):
        if settings.previous:
            past.earlier = _in_previous(runner, comparison, settings.previous)
        else:
            needs_base_run = True
    if not (needs_base_run or settings.fail_on == "new"):
        return past
    revision = runner.project.revision(settings.base_ref)
    if revision is None:
        raise CannotJudge(
            'max-drop and fail-on = "new" compare with a git revision, and this is not a '
            "repository. For max-drop, pass the earlier predictions or report: --previous FILE."
        )
    files = find_past(runner, revision)
    if comparison and needs_base_run:
        past.earlier = _at_base(runner, comparison, revision, files)
    if settings.fail_on == "new":
        past.findings = _past_findings(runner, revision, files)
    return past


def _in_previous(runner: Runner, comparison: Comparison, path: str) -> Earlier | None:
    settings, source = runner.corpus.settings, runner.project.source
    if not (source.is_file(path) or source.is_folder(path)):
        raise CannotJudge(f"previous is {path}, which does not exist. Correct the path.")
    if report := saved_report(runner, path):
        return compare_with_report(runner, comparison, report, path)
    if any(covers(each, path) for each in settings.paths):
        raise CannotJudge(
            f"previous is {path}, which is among the predictions that are being judged. Give "
            "those of the earlier run."
        )
    try:
        earlier = compare_with_predictions(
            runner, comparison, EarlierFiles(source, settings, (path,))
        )
    except CannotJudge as refusal:
        raise CannotJudge(
            f"previous is {path}, which is not an annogate report, and cannot be read as "
            f"predictions: {refusal}"
        ) from None
    if earlier is None:
        raise CannotJudge(
            f"previous is {path}, which has predictions for none of the gold's records. Give the "
            "earlier run on this test set."
        )
    return earlier


def _at_base(
    runner: Runner, comparison: Comparison, revision: Revision, files: EarlierFiles
) -> Earlier | None:
    base = revision.base.name
    if not files.paths:
        _require_tracked(runner, revision)
        comparison.notes.append(f"max-drop skipped: {base} has no such scores yet")
        return None
    if files.paths != runner.corpus.settings.paths:
        comparison.notes.append(f"the earlier run is {', '.join(files.paths)} at {base}")
    try:
        earlier = compare_with_predictions(runner, comparison, files)
    except CannotJudge as refusal:
        raise CannotJudge(
            f"the earlier run at {base} cannot be scored: {refusal} Or give another run: "
            "--previous FILE."
        ) from None
    if earlier is None:
        comparison.notes.append(f"max-drop skipped: {base} has no scores of today's records")
    return earlier


def _require_tracked(runner: Runner, revision: Revision) -> None:
    """Predictions that git does not track will never be at any base, and would always pass."""
    repository = runner.project.repository
    assert repository
    tracked = repository.list_paths()
    for path in runner.corpus.settings.paths:
        if not any(covers(path, each) for each in tracked):
            raise CannotJudge(
                f"max-drop compares with {revision.base.name}, but {path} is not in git. Add it, "
                "or pass the predictions or the JSON report of an earlier run: --previous FILE."
            )


def _past_findings(runner: Runner, revision: Revision, files: EarlierFiles) -> list[Finding]:
    settings = runner.corpus.settings
    if files.paths:
        run = files.run(runner, as_it_was=files.gold is not None)
    elif files.gold:  # Before a model's first output, the gold may have had faults all the same.
        gold = structs.replace(files.settings, paths=(files.gold,), baseline=None)
        run = Runner(runner.project, Corpus("", gold), scores=False).alone(source=revision)
    else:
        return []
    moves = [*zip(files.paths, settings.paths, strict=False)]
    if files.gold and settings.baseline:
        moves.append((files.gold, settings.baseline))

    def moved(path: str) -> str:
        places = (new + path[len(old) :] for old, new in moves if is_within(path, old))
        return next(places, path)

    # Faults that were found in today's gold are not old.
    found = [
        f for f in run.results.findings if files.gold or any(covers(p, f.path) for p in files.paths)
    ]
    return [structs.replace(each, path=moved(each.path)) for each in found]
