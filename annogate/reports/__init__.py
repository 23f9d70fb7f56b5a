"""The table of reports. A report is a module with `render(outcome) -> str`, imported on use.

A report does no arithmetic, and keeps users' text as text.
"""

import os
from importlib import import_module
from json import loads
from pathlib import Path
from typing import Any

from msgspec import Struct

from annogate.atomic import write_atomically
from annogate.errors import CannotJudge
from annogate.outcome import Observer, Outcome


class Report(Struct, frozen=True):
    module: str
    help: str
    analysis: bool = False
    """It shows the error analysis, and the differences of a change."""
    intervals: bool = False
    observer: str | None = None
    """A function of its module that takes what it needs from each pair of documents."""

    def render(self, outcome: Outcome) -> str:
        text: str = self._function("render")(outcome)
        return text

    def observers(self) -> list[Observer]:
        return [self._function(self.observer)] if self.observer else []

    def _function(self, name: str) -> Any:
        return getattr(import_module(f"annogate.reports.{self.module}"), name)


# By the name of their flag.
REPORTS = {
    "json": Report("json", "Everything, as JSON.", analysis=True),
    "junit": Report("junit", "JUnit XML: a case for each file and each threshold."),
    "markdown": Report("markdown", "A summary for a pull request.", analysis=True),
    "sarif": Report("sarif", "SARIF 2.1.0, for code scanning."),
    "gitlab": Report("gitlab", "GitLab Code Quality."),
    "github": Report("github", "GitHub workflow commands, for inline annotations."),
    "html": Report(
        "html", "One page to browse.", analysis=True, intervals=True, observer="observe"
    ),
    "csv": Report("csv", "The scores, or the ranking, for a spreadsheet."),
}
_BY_EXTENSION = {"md": "markdown", "xml": "junit"}


def describe(outcome: Outcome) -> str:
    """The terminal report, without colour."""
    from annogate.reports.terminal import Terminal

    return Terminal().render(outcome)


def as_dict(outcome: Outcome) -> dict[str, Any]:
    report: dict[str, Any] = loads(REPORTS["json"].render(outcome))
    return report


def save(outcome: Outcome, path: str | os.PathLike[str]) -> None:
    target = Path(path)
    extension = target.suffix.removeprefix(".").lower()
    report = REPORTS.get(_BY_EXTENSION.get(extension, extension))
    if report is None:
        raise CannotJudge(
            f"{target} is the name of no report. End it in .json, .md, .html, .csv, .sarif, or "
            ".xml for JUnit."
        )
    if os.path.realpath(target) in map(os.path.realpath, outcome.files):
        raise CannotJudge(f"{target} is one of the files that were read. Choose another name.")
    target.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(target, report.render(outcome).encode("utf-8", "backslashreplace"))
