"""From a run over a corpus to what the gate is given."""

from collections.abc import Iterable

from annogate.changes.labels import LabelChanges
from annogate.engine.misspellings import misspelling_findings
from annogate.engine.runs import Run, Runner
from annogate.errors import CannotJudge
from annogate.findings import Finding
from annogate.gate import Evidence, distinct
from annogate.gate.preexisting import mark_preexisting
from annogate.outcome import Comparison
from annogate.settings import Settings
from annogate.wording import quoted, suggestion


def evidence_of(
    runner: Runner, run: Run, comparison: Comparison | None = None, past: Iterable[Finding] = ()
) -> Evidence:
    """`past` has the base's findings, where the run itself did not read the base."""
    corpus = runner.corpus
    return Evidence(
        name=corpus.name,
        settings=corpus.settings,
        key=corpus.key,
        own_settings=runner.project.file.corpora.get(corpus.key or "", {}),
        files=run.files,
        findings=findings_of(runner, run, past) + _whole_corpus_findings(runner),
        comparison=comparison,
        read=run.read,
        unread=run.unread,
    )


def findings_of(runner: Runner, run: Run, past: Iterable[Finding] = ()) -> list[Finding]:
    """A run's findings, with those that need all its labels, and the old ones excused."""
    settings, results = runner.corpus.settings, run.results
    labels = LabelChanges(results.label_counts, results.edits, {}, settings)
    wants_past = run.mode.follows_edits and settings.fail_on == "new"
    misspelt = misspelling_findings(runner.project.source, run, settings)
    findings = results.findings + misspelt
    old = [*results.past_findings, *past]
    if wants_past:
        old += labels.misspelt_before(misspelt)
    if old := distinct(old):
        findings = distinct(findings)
        names = {label for _, label in (*labels.before, *labels.after)}
        mark_preexisting(findings, old, names, run.pools)
    return findings


def refuse_unknown_labels(comparison: Comparison, settings: Settings, run: Run) -> None:
    """A misspelt name in `labels` would quietly take a label out of the score."""
    if not settings.labels:
        return
    scored = {label for each in comparison.layers.values() for label in each.labels}
    known = scored.union(*run.results.label_counts.groups.values(), settings.types)
    for label in settings.labels:
        if not any(settings.lists(each, [label]) for each in known):
            hint = suggestion(label, known)
            raise CannotJudge(f"labels names {quoted(label)}, which neither side has. {hint}")


def _whole_corpus_findings(runner: Runner) -> list[Finding]:
    settings = runner.corpus.settings
    if not (settings.splits or settings.rules.get("inconsistent-label", "off") != "off"):
        return []
    from annogate.engine.whole_corpus import whole_corpus_findings

    return whole_corpus_findings(runner)
