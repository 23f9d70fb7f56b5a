"""`diff`: what changed in each corpus, and in its gold. It judges nothing."""

import os
from collections.abc import Sequence
from contextlib import closing

from msgspec import structs

from annogate.commands.change import Change
from annogate.commands.evidence import findings_of
from annogate.corpus.project import Project
from annogate.corpus.selection import Corpus, select_corpora
from annogate.engine.comparisons import Detail
from annogate.engine.runs import Runner
from annogate.errors import CannotJudge
from annogate.gate import Evidence, describe
from annogate.mode import CHANGE
from annogate.outcome import Outcome
from annogate.sources.git import Repository
from annogate.wording import listed


def revision_and_paths(arguments: list[str]) -> tuple[str | None, list[str]]:
    """As in `git diff`, the first argument is a path if it names a file and no commit."""
    if not arguments:
        return None, []
    first = arguments[0]
    if os.path.exists(first) and (repository := Repository.around(first)):
        with closing(repository):
            if repository.commit(first) is None:
                return None, arguments
    return first, arguments[1:]


def diff_corpora(project: Project, named: Sequence[str], detail: Detail) -> Outcome:
    corpora: dict[tuple[tuple[str, ...], ...], Corpus] = {}
    for corpus in select_corpora(project, named, linting=True):
        corpora.setdefault((corpus.settings.paths, corpus.only), corpus)
        if (gold := corpus.settings.baseline) and not named:
            settings = structs.replace(corpus.settings, **corpus.settings.gold, paths=(gold,))
            corpora.setdefault(((gold,), ()), Corpus(gold, settings, is_configured=False))
    if not corpora:
        raise CannotJudge(f"there are no annotation files in {', '.join(named)}. Name some.")
    evidence = [_diff(project, corpus, detail) for corpus in corpora.values()]
    assert evidence[-1].comparison
    return describe(evidence, f"What changed since {evidence[-1].comparison.baseline}")


def _diff(project: Project, corpus: Corpus, detail: Detail) -> Evidence:
    revision = project.revision(corpus.settings.base_ref)
    if revision is None:
        raise CannotJudge("this is not a git repository. For two folders, use `annogate score -v`.")
    # An edit may show only as a new error, such as a relation to an entity that does not exist.
    corpus = structs.replace(corpus, settings=structs.replace(corpus.settings, fail_on="new"))
    runner = Runner(project, corpus, observers=detail.observers_for(CHANGE))
    change = Change(runner, revision, detail)
    faulty = {each.path for each in findings_of(runner, change.run) if each.severity == "error"}
    if paths := sorted(faulty.difference(change.run.results.newly_unreadable)):
        change.comparison.summary.append(f"lint finds new errors in {listed(paths, 3)}")
    return Evidence(
        name=corpus.name,
        settings=corpus.settings,
        files=change.run.files,
        comparison=change.comparison,
        read=change.run.read,
        unread=change.run.unread,
    )
