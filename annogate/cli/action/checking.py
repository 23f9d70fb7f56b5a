"""The Action's main step: run `annogate check`, and hand the result to the runner."""

import json
import os
import secrets
import shlex
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

from annogate.cli import COULD_NOT_JUDGE, FAILED, PASSED
from annogate.cli.action import annotate, given
from annogate.cli.action.fetching import fetch_bases
from annogate.errors import CannotJudge
from annogate.wording import visible

FLAG_INPUTS = (
    "baseline",
    "base-ref",
    "min-f1",
    "min-precision",
    "min-recall",
    "max-drop",
    "span-match",
    "fail-on",
    "config",
)
_REPORT_FILES = {
    "markdown": "summary.md",
    "json": "report.json",
    "junit": "junit.xml",
    "sarif": "report.sarif",
}
_VERDICTS = {PASSED: "passed", FAILED: "failed", COULD_NOT_JUDGE: "could-not-judge"}
_LONGEST_REASON = 4_000


def check() -> int:
    # Outside the checkout, where a pull request can plant nothing, and new for each use.
    folder = Path(tempfile.mkdtemp(prefix="annogate-", dir=os.environ["RUNNER_TEMP"]))
    reports = {name: folder / file for name, file in _REPORT_FILES.items()}
    try:
        arguments = _arguments(reports)
        fetch_bases(given("base-ref"), given("config"))
        code = _run(arguments, reports["json"])
        outputs = {"f1": _lowest_f1(reports["json"]), **reports}
    except CannotJudge as refusal:
        code, reason = COULD_NOT_JUDGE, str(refusal)[:_LONGEST_REASON]
        annotate("error", f"could not judge: {reason}")
        reports["markdown"].write_text(_refusal_summary(reason), encoding="utf-8")
        outputs = {"markdown": reports["markdown"]}
    _append("GITHUB_STEP_SUMMARY", reports["markdown"].read_text(encoding="utf-8"))
    outputs["verdict"] = _VERDICTS[code]
    _append("GITHUB_OUTPUT", "".join(f"{name}={value}\n" for name, value in outputs.items()))
    return code


def _arguments(reports: dict[str, Path]) -> list[str]:
    try:
        more = shlex.split(given("args"))
    except ValueError as error:
        raise CannotJudge(f"the input args cannot be read: {error}. Mend its quoting.") from None
    places = {**reports, "github": "-"}
    for flag in (each.partition("=")[0] for each in more):
        name = flag.removeprefix("--")
        if name == flag:
            continue
        if name in places:
            raise CannotJudge(
                f"the Action sets {flag} itself. Take it out of args: see its outputs."
            )
        if name in FLAG_INPUTS:
            raise CannotJudge(f"args has {flag}. Give it as the input {name}.")
    flags = [f"--{name}={given(name)}" for name in FLAG_INPUTS if given(name)]
    flags += [f"--{name}={place}" for name, place in places.items()]
    paths = filter(None, map(str.strip, given("paths").splitlines()))
    return [*flags, *more, "--", *paths]


def _run(arguments: list[str], report: Path) -> int:
    """In a process of its own, so that one killed for its memory still gets a summary."""
    done = subprocess.run(
        [sys.executable, "-I", "-X", "utf8", "-m", "annogate", "check", *arguments],
        # On GitHub, typer would draw a coloured box around a wrong flag's message.
        env=os.environ | {"TYPER_USE_RICH": "0"},
        capture_output=True,
        encoding="utf-8",
    )
    if done.returncode not in (PASSED, FAILED) or not report.exists():
        reason = done.stderr.strip().removeprefix("annogate: could not judge: ")
        raise CannotJudge(reason or f"annogate ended with code {done.returncode} and no report.")
    # The log quotes the corpus, and the runner would obey a line that looks like a command.
    pause = secrets.token_hex(16)
    print(f"{done.stdout}::stop-commands::{pause}\n{done.stderr}\n::{pause}::")
    return done.returncode


def _lowest_f1(report: Path) -> float | str:
    comparisons = json.loads(report.read_bytes())["comparisons"]
    first_layers = (next(iter(each["layers"].values())) for each in comparisons if each["layers"])
    figures: list[float] = [layer["micro"]["f1"] for layer in first_layers]
    return min(figures, default="")


def _refusal_summary(reason: str) -> str:
    """The reason may quote the pull request. Indented, it is a block of code and not markup."""
    lines = [each for line in reason.split("\n") for each in _wrapped(visible(line))]
    block = textwrap.indent("\n".join(lines), "    ")
    return f"## annogate could not judge\n\nNothing has passed.\n\n{block}\n"


def _wrapped(line: str) -> list[str]:
    return textwrap.wrap(line, 100, break_long_words=False, break_on_hyphens=False)


def _append(variable: str, text: str) -> None:
    with open(os.environ[variable], "a", encoding="utf-8") as file:
        file.write(text)
