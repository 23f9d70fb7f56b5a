"""One command from its flags to its output: run it, print, and write the reports."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from annogate import api
from annogate.cli import FAILED, PASSED
from annogate.cli.progress import Progress
from annogate.cli.report_files import STANDARD_OUTPUT, clear_reports, write_report
from annogate.corpus.project import Project
from annogate.engine.comparisons import Detail
from annogate.errors import CannotJudge
from annogate.machinery import Machinery
from annogate.options import COUNT
from annogate.outcome import Outcome
from annogate.paths import relative
from annogate.reports import REPORTS
from annogate.reports.terminal import WARNINGS_SHOWN, Terminal
from annogate.typed_paths import expanded


class Invocation:
    def __init__(self, paths: list[str], flags: dict[str, Any]) -> None:
        self.paths = expanded(paths)
        self.config: str | None = flags.pop("config", None)
        self._verbose: bool = flags.pop("verbose", False)
        self._cache = not flags.pop("no_cache", False)
        jobs = flags.pop("jobs", None)
        asked = {name: flags.pop(f"report_{name}", None) for name in REPORTS}
        self.reports: dict[str, str] = {name: path for name, path in asked.items() if path}
        self.settings = {name: value for name, value in flags.items() if value not in ((), [])}
        self._also_inputs: set[str] = set()
        if self.reports:
            given = [value for value in self.settings.values() if value and isinstance(value, str)]
            self._also_inputs = clear_reports(
                self.reports, [*filter(None, self.paths), *given], self.config
            )
        self._jobs = _jobs(jobs)  # Last, so that a bad value leaves no old report behind.

    @property
    def stream(self) -> TextIO:
        """Where words for people go: standard output, unless a report has it."""
        return sys.stderr if STANDARD_OUTPUT in self.reports.values() else sys.stdout

    def _machinery(self, progress: Progress, warnings_shown: int | None = None) -> Machinery:
        return Machinery(
            self._jobs,
            may_spawn=True,
            cache=self._cache,
            progress=progress.advance,
            warnings_shown=warnings_shown,
        )

    @contextmanager
    def project(self, *, writes: bool = False) -> Iterator[tuple[Project, list[str]]]:
        """The project and the named paths, with a progress bar for as long as it is open."""
        if not all(self.paths):
            raise CannotJudge("a path is empty. Name files or folders.")
        named = [relative(path) for path in self.paths]
        config = relative(self.config) if self.config else None
        with (
            Progress(sys.stderr) as progress,
            Project(
                named, self.settings, self._machinery(progress), config, writes=writes
            ) as project,
        ):
            yield project, project.named

    def terminal(self) -> Terminal:
        colour = (
            self.stream.isatty()
            and not os.environ.get("NO_COLOR")
            and os.environ.get("TERM") != "dumb"
        )
        return Terminal(colour=colour, verbose=self._verbose)

    def run(self, command: str, finish: Callable[[Outcome], None] | None = None) -> int:
        """`finish` may add to the outcome before it is reported."""
        warnings_shown = None if self._verbose or self.reports else WARNINGS_SHOWN
        detail = self._detail(command)
        with Progress(sys.stderr) as progress:
            machinery = self._machinery(progress, warnings_shown)
            outcome = api.run(command, self.paths, self.settings, detail, machinery, self.config)
            if finish:
                finish(outcome)
            rendered = {path: REPORTS[name].render(outcome) for name, path in self.reports.items()}
        for path, text in rendered.items():
            # A report that is its own `previous` sets the bar, which a failed run must not lower.
            if outcome.passed or path not in self._also_inputs:
                write_report(path, text)
        self._print(command, outcome)
        return PASSED if outcome.passed else FAILED

    def _detail(self, command: str) -> Detail:
        reports = [REPORTS[name] for name in self.reports]
        lists_all = self._verbose or command == "diff"
        shows_analysis = any(each.analysis for each in reports)
        return Detail(
            analysis=lists_all or shows_analysis,
            differences=lists_all or (command == "agree" and shows_analysis),
            intervals=any(each.intervals for each in reports),
            observers=tuple(observer for each in reports for observer in each.observers()),
        )

    def _print(self, command: str, outcome: Outcome) -> None:
        terminal = self.terminal()
        self.stream.write(
            terminal.render_changes(outcome) if command == "diff" else terminal.render(outcome)
        )


def _jobs(written: str | None) -> int | None:
    try:
        return None if written is None else COUNT.parse(written) or None
    except ValueError as error:
        raise CannotJudge(f"--jobs {error}") from None
