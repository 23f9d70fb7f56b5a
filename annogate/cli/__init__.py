"""The `annogate` command: the one place that handles what goes wrong, and sets the exit code."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from annogate.errors import CannotJudge
from annogate.log_lines import log_line

PASSED, FAILED, COULD_NOT_JUDGE, INTERRUPTED = 0, 1, 2, 130


def main() -> None:
    # A run makes millions of small objects and almost no cycles, so looking for them is waste.
    gc.set_threshold(3_000_000, 50, 100)
    # NumPy would start a thread for each core, which costs more than any matrix here repays.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.stderr is None:  # It was closed, as by `2>&-`.
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    # Windows gives a pipe the local code page, while pre-commit and CI logs take it for UTF-8.
    encoding = "utf-8" if sys.platform == "win32" else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    code = run(sys.argv[1:])
    gc.freeze()  # Spares the interpreter one last search as it exits.
    sys.exit(code)


def run(arguments: Sequence[str]) -> int:
    if sys.stdout is None:
        return _complain("standard output is closed. Send it to a file, or to /dev/null.")
    try:
        code = _dispatch(list(arguments))
        sys.stdout.flush()
    except CannotJudge as refusal:
        return _complain(str(refusal))
    except KeyboardInterrupt:
        _complain("interrupted.")
        return INTERRUPTED
    except MemoryError:
        return _complain("out of memory. Split the largest file, or run with --jobs 1.")
    except OSError as error:
        _discard_output()
        if isinstance(error, BrokenPipeError) and ("-h" in arguments or "--help" in arguments):
            return PASSED  # As in `annogate --help | head`.
        return _complain(f"{error}.")
    except Exception as error:
        if os.environ.get("ANNOGATE_DEBUG"):
            raise
        return _complain(
            f"internal error ({type(error).__name__}: {error}). This is a fault in annogate; "
            "please report it, with the output that ANNOGATE_DEBUG=1 gives."
        )
    return code


def _dispatch(arguments: list[str]) -> int:
    if os.environ.get("PRE_COMMIT") and arguments[:1] == ["lint"]:
        arguments = list(map(_as_file_name, arguments))
    try:
        # The original tools' flags are not of a kind that typer parses.
        if arguments[:1] == ["compat"] and arguments[1:2] not in ([], ["--help"], ["-h"]):
            from annogate.compat.drop_ins import run_drop_in

            return run_drop_in(arguments[1], arguments[2:])
        from annogate.cli.app import build_app

        build_app(arguments)(arguments, prog_name="annogate")
    except SystemExit as stop:
        # Typer turns a closed pipe into exit 1, which would read as a verdict.
        if isinstance(stop.__context__, BrokenPipeError):
            raise stop.__context__ from None
        if stop.code == COULD_NOT_JUDGE:
            from annogate.cli.report_files import clear_reports_named

            clear_reports_named(arguments)
        return stop.code if isinstance(stop.code, int) else PASSED
    return PASSED


def _discard_output() -> None:
    """The interpreter flushes once more as it exits, and must not fail on the same stream."""
    with suppress(OSError, ValueError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _as_file_name(argument: str) -> str:
    """pre-commit puts no `--` before the file names, and one of them may start with a dash."""
    is_file = argument.startswith("-") and "." in argument and os.path.lexists(argument)
    return f"./{argument}" if is_file else argument


def _complain(message: str) -> int:
    with suppress(OSError):
        print(log_line(f"annogate: could not judge: {message}"), file=sys.stderr)
    return COULD_NOT_JUDGE
