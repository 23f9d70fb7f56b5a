"""The real command: what it prints, and that an unfinished run never looks like a pass."""

import json
import os
import pty
import signal
import subprocess
import sys
import time

import pytest

from annogate import __version__, api, cli
from annogate.cli import progress
from annogate.reports import REPORTS
from tests.support import ANA, BO, OSLO, TEXT, annogate, branch, git, write

FILES = {"gold/d.txt": TEXT, "gold/d.ann": ANA + BO + OSLO, "system/d.ann": ANA + BO}
CHECK = ["check", "system", "--baseline", "gold"]
COMMAND = [sys.executable, "-m", "annogate"]


@pytest.fixture(autouse=True)
def corpus(here):
    write(here, FILES)


@pytest.mark.parametrize(
    ("flags", "code", "last_line"),
    [
        (["--min-f1", "0.8"], 0, "PASSED: 1 threshold met; no findings in 2 files"),
        (
            ["--min-f1=0.9"],
            1,
            "FAILED: entities f1 0.8000 is below min-f1 0.9; no findings in 2 files",
        ),
        (["--min-f1=1", "--labels=LOC", "--labels=PER"], 1, "no findings in 2 files"),
        (["--min-f1", "85"], 2, "not a percentage. Write 0.85."),
        (["--jobs", "many"], 2, 'not "many".'),
    ],
)
def test_the_last_line_is_the_verdict_and_its_reason(flags, code, last_line):
    done = annogate(*CHECK, *flags)
    assert done.returncode == code
    assert (done.stdout + done.stderr).endswith(last_line + "\n")
    assert "\x1b" not in done.stdout


def test_usage_errors_exit_2():
    assert [annogate(*each).returncode for each in (["chek"], ["check", "--min-f"], ["score"])] == [
        2
    ] * 3


def test_version_help_and_rules():
    assert annogate("--version").stdout == f"annogate {__version__}\n"
    assert "annogate check --min-f1 0.85" in annogate("check", "--help").stdout
    assert "span-cuts-word" in annogate("rule").stdout
    assert "Good:" in annogate("rule", "span-cuts-word").stdout
    assert "span-cuts-word" in annogate("rule", "span-cut-word").stderr


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ch", "check"),
        ("check --min-m", "--min-macro-f1"),
        ("score a b --span-match ov", "overlap"),
    ],
)
def test_shell_completion(typed, offered):
    words = f"annogate {typed}"
    env = {"_ANNOGATE_COMPLETE": "complete_bash", "COMP_WORDS": words}
    assert annogate(env=env | {"COMP_CWORD": str(words.count(" "))}).stdout.split() == [offered]


def test_a_small_run_loads_no_heavy_library():
    imports = annogate(*CHECK, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.split()
    assert "typer" in imports
    assert not {"numpy", "lxml", "jsonschema", "rich", "multiprocessing"} & set(imports)


def test_a_report_on_standard_output_has_it_to_itself():
    done = annogate(*CHECK, "--json", "-", "--junit", "out/junit.xml")
    assert json.loads(done.stdout)["passed"]
    assert "PASSED" in done.stderr
    assert os.listdir("out") == ["junit.xml"]


def test_diff_lists_changes_in_context(here):
    branch(here, {}, {"gold/d.ann": "T1\tLOC 0 3\tAna\n" + BO + "T3\tX 4 7\tmet\n"})
    done = annogate("diff", "main", "gold")
    assert done.returncode == 0
    assert "gold/d.ann:1: relabelled PER -> LOC [Ana] met Bo in Oslo." in done.stdout
    assert done.stdout.endswith("1 relabelled, 1 added, 1 removed\n")


def test_an_ascii_locale_and_a_name_that_is_not_text(here):
    name = os.fsdecode(b"caf\xe9")
    write(here, {f"c/{name}.txt": "Åse", f"c/{name}.ann": "T1\tPER 0 3\tÅsa\n"})
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    reports = [f"--{each}=out.{each}" for each in ("json", "junit", "markdown", "sarif", "gitlab")]
    done = annogate("lint", "c", *reports, env=env)
    assert (done.returncode, done.stderr) == (1, "")
    assert "Åsa" in json.loads((here / "out.json").read_bytes())["findings"][0]["message"]


def test_no_old_report_outlives_a_run_that_could_not_judge(here):
    for flags in (["--min-f1", "85"], ["--min-f", "1"], ["--jobs", "x"], ["--baseline", "nowhere"]):
        write(here, {"old.xml": '<?xml version="1.0"?>\n<testsuites name="annogate"/>'})
        assert annogate(*CHECK, "--junit", "old.xml", *flags).returncode == 2
        assert not (here / "old.xml").exists()


def test_a_report_never_overwrites_an_input_or_goes_through_a_link(here, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    write(outside, {"r.json": "kept"})
    (here / "link.json").symlink_to(outside / "r.json")
    (here / "out").symlink_to(outside)
    assert annogate(*CHECK, "--json", "link.json").returncode == 0
    assert annogate(*CHECK, "--json", "out/r.json").returncode == 2
    assert annogate("lint", "gold/d.ann", "--json", "gold/d.ann").returncode == 2
    assert annogate("lint", "--json", "gold/d.ann").returncode == 2
    assert (outside / "r.json").read_text() == "kept"
    assert (here / "gold/d.ann").read_text() == FILES["gold/d.ann"]


@pytest.mark.parametrize("report", REPORTS)
def test_a_report_replaces_its_own_earlier_self(report):
    path = f"out.{report.replace('junit', 'xml').replace('gitlab', 'json')}"
    assert [cli.run([*CHECK, f"--{report}", path]) for _ in range(2)] == [0, 0]


def test_a_report_may_be_its_own_previous(here):
    assert cli.run([*CHECK, "--json", "last.json"]) == 0
    write(here, {"annogate.toml": 'previous = "last.json"\nmax-drop = 0', "system/d.ann": ANA})
    assert cli.run([*CHECK, "--json", "last.json"]) == 1


def test_a_full_disk_is_no_pass(here):
    def allow_no_bytes():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    done = annogate(*CHECK, "--json", "out/r.json", preexec_fn=allow_no_bytes)
    assert (done.returncode, os.listdir("out")) == (2, [])
    assert "cannot be written" in done.stderr


def test_a_closed_pipe_is_no_verdict():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, *CHECK], stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)


def test_without_git_a_change_cannot_be_judged_and_a_lint_can(here):
    branch(here, {}, {})
    done = annogate("check", "gold", env={"PATH": ""})
    assert (done.returncode, "git is not on the PATH" in done.stderr) == (2, True)
    assert annogate("lint", "gold", env={"PATH": ""}).returncode == 0


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_run_that_is_stopped_leaves_no_report_and_no_worker(here, stop, code):
    write(
        here, {"old.json": '{"version":1,"annogate":"0.1.0"}', "gold/e.ann": "", "gold/e.txt": ""}
    )
    script = """if True:
        import pathlib, signal, time
        signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
        from annogate import cli
        from annogate.engine import workers
        workers.run_batch = lambda *_: (pathlib.Path("busy").touch(), time.sleep(100))
        cli.main()"""
    command = [sys.executable, "-c", script, "lint", "gold", "--jobs=2", "--json=old.json"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as process:
        while not (here / "busy").exists() and process.poll() is None:
            time.sleep(0.02)
        (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
        complaint = process.communicate(timeout=60)[1]  # A worker left over would hold the pipe.
    assert (process.returncode, b"Traceback" in complaint) == (code, False)
    assert not (here / "old.json").exists()


def test_an_internal_error_is_short_and_exits_2(monkeypatch, capsys):
    monkeypatch.setattr(api, "run", lambda *_: 1 / 0)
    assert cli.run(CHECK) == 2
    assert "internal error (ZeroDivisionError" in capsys.readouterr().err


@pytest.mark.parametrize(("in_ci", "is_drawn"), [("", True), ("true", False)])
def test_progress_is_drawn_for_a_person_who_waits(monkeypatch, in_ci, is_drawn):
    monkeypatch.setattr(progress, "_PATIENCE", 0.01)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("CI", in_ci)
    screen, device = pty.openpty()
    with open(device, "w") as terminal:
        with progress.Progress(terminal) as bar:
            bar.advance(1, 2)
            time.sleep(0.3)
        print("done", file=terminal, flush=True)
        shown = b""
        while b"done" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    assert (b"1 of 2 files" in shown) == is_drawn


def test_colour_is_for_terminals():
    screen, device = pty.openpty()
    subprocess.run(
        [*COMMAND, *CHECK], stdout=device, env=os.environ | {"NO_COLOR": "", "TERM": "xterm"}
    )
    os.close(device)
    assert b"\x1b[1;32mPASSED" in os.read(screen, 8192)
    os.close(screen)


def test_the_lint_hook_fails_a_corpus_file_that_is_ruined_past_recognition(here):
    record = '{"text": "Ana ran.", "spans": [{"start": 0, "end": 3, "label": "PER"}]}\n'
    branch(here, {"c/a.jsonl": record}, {})
    write(here, {"c/a.jsonl": "{oops\n", "c/notes.jsonl": "{oops\n"})
    git(here, "add", "-A")
    assert annogate("lint", "c/a.jsonl", env={"PRE_COMMIT": "1"}).returncode == 1
    assert annogate("lint", "c/notes.jsonl", env={"PRE_COMMIT": "1"}).returncode == 0


def test_the_first_of_many_warnings_are_shown_with_their_lines(here):
    rows = "".join(f"Ana{number} B-PER I-PER\nran O O\n\n" for number in range(40))
    write(here, {"both.conll": "Bo B-PER B-PER\n\n" * 50 + rows})
    brief, whole = (annogate("score", "both.conll", *flag).stdout for flag in ([], ["-v"]))
    assert "101 | Ana0 B-PER I-PER" in brief and "Ana39" not in brief
    assert brief.partition(" more not shown")[0].rpartition("\n")[0] in whole
    assert "| Ana39 B-PER I-PER" in whole


@pytest.mark.parametrize("command", [[], ["lint"], ["convert"], ["init"]])
def test_help_names_no_type_for_a_switch(command):
    shown = annogate(*command, "--help").stdout
    assert "--help" in shown
    assert "<bool>" not in shown


@pytest.mark.parametrize("arguments", [["lint", "gold", "-v"], ["score", "gold", "system"]])
def test_paths_and_switches_alone_load_no_heavy_library(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "annogate", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "annogate.formats.brat.reader" in imported
    assert imported.isdisjoint({"pydantic", "numpy", "lxml", "rich"})


def test_score_needs_a_baseline():
    done = annogate("score")
    assert done.returncode == 2
    assert "Missing argument 'BASELINE'" in done.stderr


def test_a_closed_standard_error_changes_no_verdict():
    done = subprocess.run(
        [*COMMAND, *CHECK], stdout=subprocess.PIPE, text=True, preexec_fn=lambda: os.close(2)
    )
    assert (done.returncode, "PASSED" in done.stdout) == (0, True)


def test_a_closed_standard_output_is_named():
    done = subprocess.run(
        [*COMMAND, *CHECK], stderr=subprocess.PIPE, text=True, preexec_fn=lambda: os.close(1)
    )
    assert (done.returncode, "standard output is closed" in done.stderr) == (2, True)


def test_help_may_be_cut_short():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, "--help"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


def test_accept_prints_no_command_to_a_runner(here):
    files = {"::c/d.txt": TEXT, "::c/d.ann": ANA + BO + OSLO}
    settings = 'paths = ["::c"]\nmin-f1 = 0.9\n'
    branch(here, files | {"annogate.toml": settings}, {"::c/d.ann": ""})
    shown = annogate("accept").stdout
    assert "  \\::c/d.ann" in shown
