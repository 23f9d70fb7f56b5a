"""The files that reports go to: none is left stale, and none takes the place of users' data."""

import os
import sys
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from annogate.atomic import write_atomically
from annogate.corpus.project import Project
from annogate.errors import CannotJudge
from annogate.formats import Likeness
from annogate.formats.not_data import is_named_as_other, is_report
from annogate.formats.recognition import recognise
from annogate.formats.registry import built_in_formats
from annogate.machinery import Machinery
from annogate.paths import is_within, relative, split_suffix
from annogate.reports import REPORTS
from annogate.settings import Settings
from annogate.settings.loading import FILE_NAMES, named_paths
from annogate.sources.git import Repository
from annogate.sources.worktree import WorkTree
from annogate.typed_paths import is_same_file

STANDARD_OUTPUT = "-"
_HEAD_BYTES = 8192
_HOLD_NOTHING = (b"", b"[]")
"""What some reports are when there is nothing to report, and what `mktemp` leaves."""


def clear_reports(
    reports: Mapping[str, str], inputs: Collection[str], config: str | None
) -> set[str]:
    """Remove old reports now, so that none can pass for this run's if this run is cut short.

    `inputs` are the paths on the command line. A report that is also one of the run's inputs, as
    `previous` is, stays, and its path is returned.
    """
    if len({os.path.abspath(path) for path in reports.values()}) < len(reports):
        raise CannotJudge("two reports are to go to the same place. Give each its own file.")
    stale: list[str] = []
    kept: set[str] = set()
    for name, path in reports.items():
        if path == STANDARD_OUTPUT or _is_stream(path):
            continue
        _require_inside(name, path)
        if not os.path.lexists(path):
            continue
        is_input = any(is_same_file(path, each) for each in (*inputs, *_configured_inputs(config)))
        if is_report(_head(path)):
            if is_input:
                kept.add(path)
            else:
                stale.append(path)
        elif is_input or _may_be_data(relative(path)):
            raise CannotJudge(
                f"--{name} {path} would overwrite an input, or a file that may be one. The flag "
                "takes the name of the report's own file, or - for standard output."
            )
    for path in stale:
        try:
            os.unlink(path)
        except OSError as error:
            raise _cannot_write(path, error) from None
    return kept


def clear_reports_named(arguments: Sequence[str]) -> None:
    """Remove the old reports that a command line names, though it could not be parsed."""
    words: list[str] = []
    for each in arguments:
        words += each.split("=", 1) if each.startswith("--") else [each]
    after = dict(pairwise(words))
    for flag, path in after.items():
        if flag.startswith("--") and flag[2:] in REPORTS:
            others = list(words)
            others.remove(path)
            with suppress(CannotJudge):
                clear_reports({flag[2:]: path}, others, after.get("--config"))


def write_report(path: str, text: str) -> None:
    data = text.encode("utf-8", "backslashreplace")
    if path == STANDARD_OUTPUT:
        sys.stdout.buffer.write(data)
        return
    try:
        if _is_stream(path):
            Path(path).write_bytes(data)
        else:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(Path(path), data, durable=False)
    except OSError as error:
        raise _cannot_write(path, error) from None


def _require_inside(name: str, path: str) -> None:
    """A pull request may have put a link where the report's folder should be."""
    repository = Repository.around(".")
    home = repository.root if repository else os.getcwd()
    folder = os.path.dirname(os.path.abspath(path))
    real = os.path.realpath(folder)
    into_git = ".git" in Path(real).parts and ".git" not in Path(folder).parts
    if is_within(folder, home) and (into_git or not is_within(real, os.path.realpath(home))):
        raise CannotJudge(f"--{name} {path} leads outside the project. Give the real path.")


def _configured_inputs(config: str | None) -> list[str]:
    try:
        with Project([], {}, Machinery(), config) as project:
            file = project.file
    except CannotJudge:  # The run itself will say what is wrong with them.
        return [config] if config else []
    named = (
        path for values in (file.shared, *file.corpora.values()) for path in named_paths(values)
    )
    return [*named, *filter(None, [file.path])]


def _may_be_data(path: str) -> bool:
    """People take `--json` for a switch, and follow it with the file that they want checked."""
    source = WorkTree(None, named=[path])
    if os.path.basename(path) in FILE_NAMES or any(
        each.is_companion(path) or each.group_of(path, source) for each in built_in_formats()
    ):
        return True
    if _head(path).strip() in _HOLD_NOTHING or is_named_as_other(path):
        return False
    found = recognise(source, path, Settings())
    # A report replaces a link, and leaves what it leads to.
    if os.path.islink(path):
        return found.likeness == Likeness.CERTAIN
    return bool(split_suffix(path)[1]) or found.likeness != Likeness.NO or not found.is_text


def _head(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    try:
        with open(path, "rb") as file:
            return file.read(_HEAD_BYTES)
    except OSError as error:
        raise _cannot_write(path, error) from None


def _is_stream(path: str) -> bool:
    """A device or a pipe, such as /dev/stdout, is written to and never replaced."""
    is_device = path.startswith(("/dev/", "/proc/")) and not path.startswith("/dev/shm/")
    return is_device or path.lower() == os.devnull


def _cannot_write(path: str, error: OSError) -> CannotJudge:
    return CannotJudge(
        f"the report {path} cannot be written: {error.strerror}. Choose another place."
    )
