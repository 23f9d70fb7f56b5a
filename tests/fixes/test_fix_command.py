import errno
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from annogate import cli
from annogate.fixes.file import FileFixer
from annogate.fixes.run import OUTSIDE
from tests.fixes.fixing import fix, read
from tests.support import ANA, BO, TEXT, annogate, branch, git, write

pytestmark = pytest.mark.usefixtures("here")

SHIFTED = {"d.txt": f"So {TEXT}", "d.ann": ANA + BO}
MENDED = "T1\tPER 3 6\tAna\nT2\tPER 11 13\tBo\n"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and signals")


def test_one_line_says_what_was_fixed_and_lint_gives_the_verdict():
    write(".", SHIFTED | {"e.txt": TEXT, "e.ann": "T1\tPER 0 4\tAna \nT2\tPER 8 10\tAl\n"})
    done = annogate("lint", "--fix")
    assert done.stdout.startswith("Fixed 2 files: 2 spans moved, 1 span trimmed.\n")
    assert (done.returncode, read("d.ann")) == (1, MENDED)


def test_a_report_has_standard_output_to_itself():
    write(".", SHIFTED)
    done = annogate("lint", "--fix", "--json", "-")
    assert (done.returncode, json.loads(done.stdout)["passed"]) == (0, True)
    assert done.stderr.startswith("Fixed 1 file: 2 spans moved.\n")


def test_the_preview_writes_nothing_and_git_can_apply_it():
    notes = "".join(f"#{n}\tAnnotatorNotes T1\té\r\n" for n in range(9))
    shape = "T1\tPER {} {}\tAna\r\n" + notes + "T2\tPER {} {}\tBo"
    branch(".", {"a b.txt": f"So {TEXT}", "a b.ann": shape.format(0, 3, 8, 10)}, {})
    command = [sys.executable, "-m", "annogate", "lint", "--diff", "--fix"]
    done = subprocess.run(command, capture_output=True)
    assert (done.returncode, git(".", "status", "--short")) == (1, "")
    assert b"Would fix 1 file: 2 spans moved.\n" in done.stdout
    subprocess.run(["git", "apply"], input=done.stdout, check=True, capture_output=True)
    assert read("a b.ann") == shape.format(3, 6, 11, 13)


def test_the_preview_passes_no_command_to_a_terminal_or_a_runner():
    write(".", SHIFTED | {"d.ann": f"{ANA}#1\tNote T1\t\x1b[2J ##[error]x\n::error::x\n{BO}"})
    diff = annogate("lint", "--diff").stdout.partition("Would fix")[0]
    assert " #1\tNote T1\t\\x1b[2J ##\\[error]x\n :\\:error::x\n" in diff


@posix_only
def test_permissions_and_links_stay_and_nothing_outside_is_written(here, monkeypatch):
    write(".", {"out.ann": ANA + BO})
    write("project", {".kept/real": ANA + BO, "d.txt": f"So {TEXT}", "e.txt": f"So {TEXT}"})
    monkeypatch.chdir("project")
    git(".", "init", "-q")
    Path(".kept/real").chmod(0o640)
    Path("d.ann").symlink_to(".kept/real")
    Path("e.ann").symlink_to("../out.ann")
    assert fix("d.ann", "e.ann").left == {OUTSIDE: ["e.ann"]}
    assert (read("d.ann"), read("e.ann")) == (MENDED, ANA + BO)
    assert Path("d.ann").is_symlink()
    assert Path("d.ann").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("name", SHIFTED)
def test_a_file_that_changed_meanwhile_is_not_overwritten(name, monkeypatch, capsys):
    write(".", SHIFTED)
    edited, fix_spans = {name: SHIFTED[name] + "\n"}, FileFixer.fix
    monkeypatch.setattr(FileFixer, "fix", lambda *a: fix_spans(*a) or write(".", edited))
    assert cli.run(["lint", "--fix"]) == 2
    assert f"{name} changed while it was being fixed" in capsys.readouterr().err
    assert {each: read(each) for each in SHIFTED} == SHIFTED | edited


@posix_only
def test_a_write_that_runs_out_of_room_loses_nothing_and_stops_no_other():
    import resource

    large = {"d.ann": ANA + BO + "#1\tAnnotatorNotes T1\t" + "x" * 5000}
    write(".", SHIFTED | large | {"e.txt": f"So {TEXT}", "e.ann": ANA + BO})
    done = annogate(
        "lint", "--fix", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))
    )
    assert done.returncode == 2
    assert f"d.ann cannot be written: {os.strerror(errno.EFBIG)}" in done.stderr
    assert (read("d.ann"), read("e.ann")) == (large["d.ann"], MENDED)
    assert sorted(os.listdir()) == ["d.ann", "d.txt", "e.ann", "e.txt"]


@pytest.mark.skipif(os.name != "posix" or os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_folder_is_exit_2():
    write("corpus", SHIFTED)
    Path("corpus").chmod(0o555)
    done = annogate("lint", "--fix")
    Path("corpus").chmod(0o755)
    assert (done.returncode, read("corpus/d.ann")) == (2, ANA + BO)
    assert "corpus/d.ann cannot be written: Permission denied" in done.stderr


@posix_only
def test_a_kill_during_the_write_leaves_the_old_file_and_the_next_run_finishes():
    write(".", SHIFTED)
    script = (
        "import os, signal; from annogate import cli;"
        "os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL); cli.run(['lint', '--fix'])"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert read("d.ann") == ANA + BO
    assert (annogate("lint", "--fix").returncode, read("d.ann")) == (0, MENDED)


def test_a_hook_fixes_the_annotations_of_a_staged_text():
    branch(".", {"d.txt": TEXT, "d.ann": ANA + BO, "README.md": "x"}, {})
    write(".", {"d.txt": f"So {TEXT}"})
    git(".", "add", "d.txt")
    done = annogate("lint", "--fix", "d.txt", "README.md", env={"PRE_COMMIT": "1"})
    assert (done.returncode, read("d.ann")) == (0, MENDED)


def test_without_git_on_the_path_the_quotes_still_serve():
    branch(".", SHIFTED, {})
    assert (annogate("lint", "--fix", env={"PATH": ""}).returncode, read("d.ann")) == (0, MENDED)


def test_a_read_only_file_is_left_and_named():
    write(".", SHIFTED)
    Path("d.ann").chmod(0o444)
    done = annogate("lint", "--fix")
    assert (done.returncode, read("d.ann")) == (1, ANA + BO)
    assert 'Left alone, as read-only: "d.ann"' in done.stdout


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root gives files away")
def test_a_fixed_file_keeps_its_owner():
    write(".", SHIFTED)
    os.chown("d.ann", 1234, 4321)
    fix()
    status = os.stat("d.ann")
    assert (read("d.ann"), status.st_uid, status.st_gid) == (MENDED, 1234, 4321)
