"""Running the rules that need a whole corpus at once. They read it again, and only if asked for."""

from collections.abc import Iterator, Sequence
from functools import partial

from annogate.changes.damage import Holders
from annogate.changes.edits import sentences_of
from annogate.corpus.listing import File, Lister
from annogate.engine.plan import Job, jobs_alone
from annogate.engine.runs import Runner, quietly_read
from annogate.engine.workers import in_batches
from annogate.errors import CannotJudge
from annogate.findings import Finding, Log
from annogate.formats.read import read_file
from annogate.formats.reading import Reading, Side
from annogate.gate.preexisting import mark_preexisting
from annogate.rules.consistency import check_consistency
from annogate.rules.splits import Sketches, check_splits, sketch
from annogate.settings import Settings
from annogate.sources import MissingContent, Source


def whole_corpus_findings(runner: Runner) -> list[Finding]:
    settings = runner.corpus.settings
    if runner.corpus.only:  # A hook on a few files must not read them all.
        return []
    findings = _findings(runner, runner.project.source)
    wants_past = findings and settings.fail_on == "new"
    if wants_past and (revision := runner.project.revision(settings.base_ref)):
        try:
            past = _findings(runner, revision)
        except MissingContent:
            raise
        except CannotJudge:  # The base does not have every split, and so had no leak between them.
            past = []
        mark_preexisting(findings, past)
    return findings


def _findings(runner: Runner, source: Source) -> list[Finding]:
    settings = runner.corpus.settings
    log = Log(settings.rules)
    splits = {name: _sketches(runner, source, name) for name in settings.splits}
    check_splits(splits, log)
    if log.level("inconsistent-label") != "off":
        check_consistency(lambda: runner.documents(settings.paths, "", source), log)
    return log.findings


def _sketches(runner: Runner, source: Source, split: str) -> Iterator[Sketches]:
    settings = runner.corpus.settings
    files = Lister(source, settings).required([settings.splits[split]], f"the {split} split ").files
    return in_batches(
        partial(_sketch, source, settings), jobs_alone(files), runner.project.machinery
    )


def _sketch(source: Source, settings: Settings, jobs: Sequence[Job]) -> Sketches:
    return sketch(quietly_read((file for job in jobs for file in job.candidate), source, settings))


def holders_of(runner: Runner, files: Sequence[File], wanted: set[tuple[str, str]]) -> Holders:
    """For each of these formats and sentences: every copy among the files."""
    formats = {name for name, _ in wanted}
    jobs = jobs_alone(file for file in files if file.format in formats)
    search = partial(_copies, runner.project.source, runner.corpus.settings, wanted)
    holders: dict[tuple[str, str], list[tuple[str, int]]] = {}
    for found in in_batches(search, jobs, runner.project.machinery):
        for key, holder in found:
            holders.setdefault(key, []).append(holder)
    return holders


def _copies(
    source: Source, settings: Settings, wanted: set[tuple[str, str]], jobs: Sequence[Job]
) -> list[tuple[tuple[str, str], tuple[str, int]]]:
    side = Side(source, settings)
    found = []
    for file in (file for job in jobs for file in job.candidate):
        documents = read_file(Reading(side, file.path), file.format)
        keys = [(file.format, text) for each in documents for text in sentences_of(each)]
        found += [(key, (file.path, len(keys))) for key in keys if key in wanted]
    return found
