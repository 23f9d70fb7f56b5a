"""The library's entry points. They return an `Outcome`, print nothing, and raise `CannotJudge`.

Settings are keyword arguments, named as in the settings file with `_` for `-`. They override the
settings file, as flags do.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack

from annogate.commands import COMMANDS, refuse_unused
from annogate.corpus.project import Project
from annogate.engine.comparisons import Detail
from annogate.errors import CannotJudge
from annogate.formats.in_memory import as_file, format_of, without_masked
from annogate.machinery import Machinery
from annogate.model import Document
from annogate.outcome import Outcome
from annogate.paths import relative
from annogate.sources import Source
from annogate.sources.memory import Memory
from annogate.sources.routed import Beside

if TYPE_CHECKING:
    from annogate.keywords import Keywords, ScoreKeywords

Path = str | os.PathLike[str]
Annotations = Path | Iterable[Any]
"""A path, or a list: of tag lists, or of records in any shape that a JSON file may have."""


def check(
    *paths: Path,
    explain: bool = False,
    config: Path | None = None,
    jobs: int | None = None,
    cache: bool = True,
    **settings: Unpack[Keywords],
) -> Outcome:
    """Lint, score against the baseline, and apply the thresholds.

    With no paths it takes the configured corpora, or finds them. `explain` adds each comparison's
    `analysis` and `differences`.
    """
    detail = Detail(analysis=explain, differences=explain)
    return run("check", paths, settings, detail, Machinery(jobs, cache=cache), config)


def lint(
    *paths: Path,
    config: Path | None = None,
    jobs: int | None = None,
    cache: bool = True,
    **settings: Unpack[Keywords],
) -> Outcome:
    """Run the validators alone. A named file brings its companions."""
    return run("lint", paths, settings, Detail(), Machinery(jobs, cache=cache), config)


def score(
    baseline: Annotations,
    *candidates: Annotations,
    explain: bool = False,
    config: Path | None = None,
    jobs: int | None = None,
    cache: bool = True,
    **settings: Unpack[ScoreKeywords],
) -> Outcome:
    """Lint and score candidates against a baseline, and rank them if there are several.

    Where every side is a list, no file is read: not a settings file either.
    """
    detail = Detail(analysis=explain, differences=explain)
    names = ["gold", *(f"predicted-{number}" for number in range(1, len(candidates) + 1))]
    if len(candidates) == 1:
        names[1] = "predicted"
    paths: list[Path] = []
    lists: dict[str, bytes] = {}
    for name, side in zip(names, without_masked([baseline, *candidates]), strict=True):
        if isinstance(side, str | os.PathLike):
            paths.append(side)
        elif isinstance(side, Mapping | bytes):
            raise CannotJudge(f"{name} must be a path or a list. Put the record in a list.")
        else:
            path, lists[path] = as_file(name, side)
            paths.append(path)
    machinery = Machinery(jobs, cache=cache)
    if not lists:
        return run("score", paths, settings, detail, machinery, config)
    named = _named(paths)
    files = [
        relative(each)
        for each in (*paths, config, settings.get("previous"))
        if each and each not in lists
    ]
    if not files:
        settings.setdefault("format", format_of([baseline, *candidates]))
        return run("score", paths, settings, detail, machinery, source=Memory(lists))
    with _project(files, settings, machinery, config) as project:
        project.source = Beside(Memory(lists), project.source)
        refuse_unused("score", project.overrides)
        return COMMANDS["score"].run(project, named, detail)


def agree(
    *annotators: Path,
    explain: bool = False,
    config: Path | None = None,
    jobs: int | None = None,
    **settings: Unpack[Keywords],
) -> Outcome:
    """Measure the agreement between annotators, each a folder or a file."""
    detail = Detail(analysis=explain, differences=explain)
    return run("agree", annotators, settings, detail, Machinery(jobs), config)


def read(
    path: Path, *, config: Path | None = None, **settings: Unpack[Keywords]
) -> Iterator[Document]:
    """The documents of a file or a folder. It raises after a file of which a part was lost."""
    from annogate.commands.read import read_documents

    with _project(_named([path]), settings, Machinery(), config) as project:
        yield from read_documents(project, project.named)


def run(
    command: str,
    paths: Sequence[Path],
    settings: Mapping[str, Any],
    detail: Detail,
    machinery: Machinery,
    config: Path | None = None,
    source: Source | None = None,
) -> Outcome:
    """What the functions above and the command line share."""
    with _project(_named(paths), settings, machinery, config, source) as project:
        refuse_unused(command, project.overrides)
        return COMMANDS[command].run(project, project.named, detail)


def _project(
    named: Sequence[str],
    settings: Mapping[str, Any],
    machinery: Machinery,
    config: Path | None,
    source: Source | None = None,
) -> Project:
    return Project(named, settings, machinery, relative(config) if config else None, source)


def _named(paths: Sequence[Path]) -> list[str]:
    if not all(isinstance(path, str | os.PathLike) and os.fspath(path) for path in paths):
        raise CannotJudge("give each path as an argument of its own, and none that is empty.")
    return [relative(path) for path in paths]
