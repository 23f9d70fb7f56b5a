"""Time whole processes, side by side."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

MEMORY_NOTE = (
    "Memory is the peak resident size of the largest single process of a command: "
    "workers are not added to it."
)
# These would choose annogate's base ref, reports or cache, or aim git at another repository.
AMBIENT_VARIABLES = ("GIT", "CI_", "PRE_COMMIT", "ANNOGATE_")
# Container images often set these. Python would compile a checkout on every run, and write each
# line of output by itself.
SLOWING_VARIABLES = ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED")
RSS_UNITS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10


class Command(NamedTuple):
    line: str  # for the shell, run in the corpus's folder
    exit_code: int = 0
    warm: bool = False  # with the cache on, and filled by one run that is not timed


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    runs: int = 1


class Failure(NamedTuple):
    reason: str


class Effort(NamedTuple):
    runs: int
    budget: float  # seconds after which a command is not repeated
    timeout: float


def compare(jobs: Sequence[tuple[Command, Path]], effort: Effort) -> list[Timing | Failure]:
    """The best time and highest memory of each command in its folder.

    The runs take turns, so that a busy spell of the machine slows every command alike.
    """
    timings: list[list[Timing]] = [[] for _ in jobs]
    failures: dict[int, Failure] = {}
    for folder in {folder for _, folder in jobs}:
        _read_once(folder)
    for command, folder in jobs:
        if command.warm:
            _run(command, folder, effort.timeout)
    for _ in range(effort.runs):
        for index, (command, folder) in enumerate(jobs):
            if index in failures or sum(run.seconds for run in timings[index]) > effort.budget:
                continue
            result = _run(command, folder, effort.timeout)
            if isinstance(result, Failure):
                failures[index] = result
            else:
                timings[index].append(result)
    return [failures.get(index) or _best(runs) for index, runs in enumerate(timings)]


def _read_once(folder: Path) -> None:
    """Or the first command alone would pay for fetching the corpus from the disk."""
    for parent, _, names in os.walk(folder):
        for name in names:
            with Path(parent, name).open("rb") as file:
                while file.read(2**20):
                    pass


def _best(runs: list[Timing]) -> Timing:
    return Timing(min(run.seconds for run in runs), max(run.megabytes for run in runs), len(runs))


def _environment(command: Command, folder: Path) -> dict[str, str]:
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(AMBIENT_VARIABLES) and name not in SLOWING_VARIABLES
    }
    # `annogate` and `python` are the ones installed beside the Python that runs the benchmarks.
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment["GIT_CEILING_DIRECTORIES"] = str(folder.parent)
    environment["XDG_CACHE_HOME"] = str(folder.parent / "cache")
    if not command.warm:
        environment["ANNOGATE_NO_CACHE"] = "1"
    return environment


def _run(command: Command, folder: Path, timeout: float) -> Timing | Failure:
    environment = _environment(command, folder)
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            command.line,
            shell=True,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            process_group=0,
        )
        alarm = threading.Timer(timeout, os.killpg, (process.pid, signal.SIGKILL))
        alarm.start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
        except KeyboardInterrupt:
            os.killpg(process.pid, signal.SIGKILL)
            raise
        finally:
            alarm.cancel()
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(max(0, output.seek(0, os.SEEK_END) - 50_000))
        ending = output.read().decode(errors="replace")
    if seconds >= timeout:
        return Failure(f"`{command.line}` in {folder} was stopped after {timeout:g} s")
    # An uncaught exception exits 1, like a gate that fails as it should.
    if process.returncode != command.exit_code or "Traceback (most recent call last)" in ending:
        last_lines = "\n".join(ending.strip().split("\n")[-8:])
        return Failure(
            f"`{command.line}` in {folder} exited {process.returncode}, "
            f"where a clean exit {command.exit_code} was expected:\n{last_lines}"
        )
    return Timing(seconds, usage.ru_maxrss / RSS_UNITS_PER_MB)
