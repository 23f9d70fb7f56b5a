"""`check`: each corpus is linted, scored against its baseline, and judged."""

from collections.abc import Sequence

from annogate import gate
from annogate.commands.change import Change
from annogate.commands.evidence import evidence_of, refuse_unknown_labels
from annogate.corpus.project import Project
from annogate.corpus.selection import Corpus, select_corpora
from annogate.engine.comparisons import Detail, build_comparison
from annogate.engine.runs import Run, Runner
from annogate.errors import CannotJudge
from annogate.findings import Finding, Log
from annogate.gate import Evidence
from annogate.mode import CHANGE, OUTPUT
from annogate.model import Place
from annogate.outcome import Comparison, Outcome


def check_corpora(project: Project, named: Sequence[str], detail: Detail) -> Outcome:
    corpora = select_corpora(project, named, linting=False)
    if not corpora:
        raise CannotJudge(f"there are no annotation files that {', '.join(named)} governs.")
    evidence = []
    for corpus in corpora:
        check = _check_output if corpus.settings.baseline else _check_change
        evidence.append(check(project, corpus, detail))
    notes: list[str] = []
    loosened = _loosened(project, corpora, notes)
    return gate.judge(evidence, loosened, notes)


def _check_change(project: Project, corpus: Corpus, detail: Detail) -> Evidence:
    settings = corpus.settings
    runner = Runner(project, corpus, observers=detail.observers_for(CHANGE))
    revision = project.revision(settings.base_ref)
    if revision is None:
        if settings.fail_on == "new":
            raise CannotJudge('fail-on = "new" needs a git repository. Pass --fail-on all.')
        return _without_past(runner, runner.alone(), "this is not a git repository")
    change = Change(runner, revision, detail)
    run, comparison = change.run, change.comparison
    if change.is_new:
        if project.repository and not project.repository.could_hold(run.own[0].path):
            return _without_past(runner, run, f"git does not keep {run.own[0].path}")
        comparison.skipped = f"{revision.base.name} does not have this corpus yet"
    elif run.past and not run.past.files:
        comparison.skipped = f"none of it can be read at {revision.base.name}"
    else:
        refuse_unknown_labels(comparison, settings, run)
    evidence = evidence_of(runner, run, comparison)
    evidence.findings = change.with_damage(evidence.findings)
    return evidence


def _without_past(runner: Runner, run: Run, reason: str) -> Evidence:
    """No later run will have a base for these files either, so a threshold would never apply."""
    corpus = runner.corpus
    if needing := list(gate.set_thresholds(corpus.settings)):
        raise CannotJudge(
            f"{needing[0]} needs something to compare with, and {reason}. Give the gold with "
            "--baseline PATH."
        )
    skipped = f"there is no baseline, and {reason}"
    comparison = Comparison(name=corpus.name, baseline="", signature="", skipped=skipped)
    return evidence_of(runner, run, comparison)


def _check_output(project: Project, corpus: Corpus, detail: Detail) -> Evidence:
    settings = corpus.settings
    observers = detail.observers_for(OUTPUT, units=gate.needs_units(settings))
    runner = Runner(project, corpus, observers=observers)
    run = runner.against([settings.paths])
    comparison = build_comparison(corpus.name, str(settings.baseline), settings, run, detail)
    refuse_unknown_labels(comparison, settings, run)
    if not (gate.watches_drops(settings) or settings.fail_on == "new"):
        return evidence_of(runner, run, comparison)
    from annogate.commands.drops import look_back

    past = look_back(runner, comparison)
    evidence = evidence_of(runner, run, comparison, past.findings)
    evidence.earlier = past.earlier
    return evidence


def _loosened(project: Project, corpora: Sequence[Corpus], notes: list[str]) -> list[Finding]:
    settings = corpora[0].settings
    if project.repository is None or not (project.file.path or settings.baseline is None):
        return []
    try:
        # The change's own `base-ref` is one of the things that it may have loosened.
        revision = project.revision(project.overrides.get("base_ref"))
    except CannotJudge as refusal:  # A model is judged against gold, and that needs no base.
        notes.append(f"Whether the settings were loosened is not known: {refusal}")
        return []
    if revision is None or (before := project.past_settings(revision)) is project.file:
        return []
    from annogate.gate.loosening import gate_loosened, report_loosening

    # By the base's rules, or the change could turn off this rule too.
    log = Log(before.settings(None, {}).rules)
    if cause := project.past_settings_fault(revision):
        fault = gate_loosened("the settings file", f"unreadable ({cause})", "readable", None)
        log.add(fault, Place(project.file.path or project.settings_paths[0]))
    report_loosening(before, project.file, log)
    return log.findings
