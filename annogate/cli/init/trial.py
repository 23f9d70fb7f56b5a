"""Linting each proposed corpus once, to learn how it reads, what it holds and what is wrong."""

from collections.abc import Iterator
from typing import Any

from msgspec import structs

from annogate.cli.init.corpora import Proposal
from annogate.commands.evidence import evidence_of
from annogate.corpus.listing import Lister
from annogate.corpus.project import Project
from annogate.corpus.selection import Corpus
from annogate.engine.runs import Run, Runner
from annogate.model import ENTITIES, LABELS
from annogate.paths import covers
from annogate.settings import OPTIONS, Settings
from annogate.settings.options import DEFAULTS, READING_KEYS
from annogate.sources.git import Repository
from annogate.splits import splits_among

_MOST_TYPES = 60
_MAIN = (ENTITIES, LABELS)


def try_out(project: Project, proposal: Proposal) -> int:
    """Fill in the proposal's pins and obstacle, and give the number of errors."""
    splits = {} if proposal.baseline else splits_among(file.path for file in proposal.files)
    settings = Settings(
        paths=(proposal.path,),
        exclude=tuple(proposal.exclude),
        baseline=proposal.baseline,
        splits=splits,
    )
    runner = Runner(project, Corpus(proposal.name, settings), scores=False)
    run = runner.against([settings.paths]) if proposal.baseline else runner.alone()
    findings = evidence_of(runner, run).findings
    if not proposal.baseline:
        proposal.pins = dict(_reading(project, run, settings))
        # The main column may then hold years or episodes, of which more will come.
        is_in_doubt = any(each.rule == "doubtful-column" for each in findings)
        types = [] if is_in_doubt else _types(run)
        proposal.pins |= {
            key: value for key, value in (("types", types), ("splits", splits)) if value
        }
        proposal.has_common_labels = max(_uses(run).values(), default=0) >= settings.min_support
    proposal.obstacle = _obstacle(project.repository, proposal, run)
    return sum(each.severity == "error" for each in findings)


def _reading(project: Project, run: Run, settings: Settings) -> Iterator[tuple[str, Any]]:
    """What all the corpus's files have in common, and a later file could be read without."""
    if len({each.format for each in run.read}) != 1:
        return
    name = run.read[0].format

    def finds_same_files(key: str, value: Any) -> bool:
        """A setting may make more files pass for annotations, which have not been tried."""
        pinned = structs.replace(settings, **{key.replace("-", "_"): value})
        return Lister(project.source, pinned).files(settings.paths) == run.own

    if finds_same_files("format", name):
        yield "format", name
    for key, value in run.read[0].choices.items():
        if key in READING_KEYS and all(each.choices.get(key) == value for each in run.read):
            try:
                parsed = OPTIONS[key].kind.parse(value)
            except ValueError:  # It describes the reading, and is no value of the setting.
                continue
            if parsed != DEFAULTS.value(key) and finds_same_files(key, parsed):
                yield key, value


def _uses(run: Run) -> dict[tuple[str, str], int]:
    totals = run.results.label_counts.totals()
    return {(layer, label): n for layer in _MAIN for label, n in totals.get(layer, {}).items()}


def _types(run: Run) -> list[str]:
    """The labels of the main layer, unless something else declares them."""
    uses, undeclared = _uses(run), run.results.label_counts.first_files.keys()
    read = sum(each.annotations.get(layer, 0) for each in run.read for layer in _MAIN)
    is_undeclared = sum(uses.values()) == read and uses.keys() <= undeclared
    return (
        sorted({label for _, label in uses}) if is_undeclared and len(uses) <= _MOST_TYPES else []
    )


def _obstacle(repository: Repository | None, proposal: Proposal, run: Run) -> str | None:
    if repository is None:
        return "it compares with an earlier commit, and this is not a git repository"
    if proposal.baseline:
        tracked = repository.list_paths()
        for path in (proposal.path, proposal.baseline):
            if not any(covers(path, each) for each in tracked):
                return "it compares with an earlier commit, and these files are not in git"
    if not any(count for each in run.read for count in each.annotations.values()):
        return "there are no annotations to score yet"
    return None
