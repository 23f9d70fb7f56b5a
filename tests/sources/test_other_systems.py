"""Other names for one file, and what else Windows and macOS do in another way than Linux."""

import errno
import os
import subprocess
import sys

import pytest

import annogate
from annogate.cli import run
from annogate.typed_paths import expanded
from tests.support import ANA, BO, OSLO, TEXT, branch, counts, write

BASE = {"Corpus/Sub/d.txt": TEXT, "Corpus/Sub/d.ann": ANA + BO}
SETTINGS = {"annogate.toml": '[corpus.main]\npaths = ["Corpus"]\nmin-f1 = 0.9\n'}
CHANGE = {"Corpus/Sub/d.ann": ANA}


@pytest.fixture
def any_case(monkeypatch):
    """Relative paths are found in any letter case."""
    list_folder = os.listdir

    def on_disk(path):
        if not isinstance(path, str) or os.path.isabs(path):
            return path
        found = "."
        for name in path.split("/"):
            try:
                spellings = {each.lower(): each for each in list_folder(found)}
            except OSError:
                return path
            found += "/" + spellings.get(name.lower(), name)
        return found

    def in_any_case(function):
        return lambda path, *more, **options: function(on_disk(path), *more, **options)

    for name in ("stat", "lstat", "open", "scandir"):
        monkeypatch.setattr(os, name, in_any_case(getattr(os, name)))


@pytest.mark.parametrize("path", ["corpus", "CORPUS/sub", "corpus/sub/D.ANN"])
@pytest.mark.parametrize("settings", [{}, SETTINGS])
def test_a_path_in_another_case_is_the_same_corpus(here, any_case, path, settings):
    branch(here, BASE | settings, CHANGE)
    outcome = annogate.check(path, min_f1=0.9)
    assert (outcome.passed, outcome.files) == (False, ["Corpus/Sub/d.ann"])
    assert counts(outcome) == (1, 0, 1)


def test_the_hook_lints_a_corpus_that_the_settings_spell_otherwise(here, any_case, monkeypatch):
    settings = {"annogate.toml": 'paths = ["corpus"]\n'}
    branch(here, BASE | settings, {"Corpus/Sub/d.ann": "T1\tPER 0 3\tBo\n"})
    monkeypatch.setenv("PRE_COMMIT", "1")
    assert run(["lint", "Corpus/Sub/d.ann"]) == 1


def test_two_folders_that_differ_in_case_stay_apart(here):
    branch(here, BASE | SETTINGS, CHANGE)
    write(here, {"corpus/e.txt": TEXT, "corpus/e.ann": ANA})
    assert annogate.lint("corpus").files == ["corpus/e.ann"]


def test_a_program_in_the_repository_is_not_taken_for_git(here, monkeypatch):
    branch(here, BASE, CHANGE)
    write(here, {"git": "#!/bin/sh\necho > was-run\n"})
    (here / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f".{os.pathsep}{os.environ['PATH']}")
    assert counts(annogate.check("Corpus")) == (1, 0, 1)
    assert not (here / "was-run").exists()


def test_a_glob_is_no_unreadable_file(here, monkeypatch):
    def lstat(path, real=os.lstat):
        if "*" in os.fspath(path):
            raise OSError(errno.EINVAL, "Invalid name")
        return real(path)

    write(here, BASE)
    monkeypatch.setattr(os, "lstat", lstat)
    outcome = annogate.lint("Corpus/Sub/*.ann")
    assert (outcome.files, outcome.findings) == (["Corpus/Sub/d.ann"], [])


def test_wildcards_are_expanded_where_no_shell_does_it(here, monkeypatch):
    write(here, dict.fromkeys(["b.conll", "a.conll", "[a].conll"], ""))
    arguments = ["?.conll", "[a].conll", "none*"]
    assert expanded(arguments) == arguments
    monkeypatch.setattr(sys, "platform", "win32")
    assert expanded(arguments) == ["a.conll", "b.conll", "[a].conll", "none*"]


def test_a_pipe_gets_utf_8_whatever_the_code_page(here):
    write(here, {"d.txt": "李 ran", "d.ann": "T1\tPER 2 5\t李\n"})
    # The run before the platform changes loads the modules, which differ by platform.
    program = (
        "import sys, annogate, annogate.cli.app, annogate.cli.running; annogate.lint('d.ann');"
        "sys.platform = 'win32'; annogate.cli.main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, "lint", "d.ann"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert '"李"' in done.stdout.decode()


@pytest.mark.parametrize("path", ["{link}/Corpus", "../link/Corpus/Sub/d.ann", "data", "data/Sub"])
def test_a_corpus_that_is_named_through_a_link_keeps_its_thresholds(here, monkeypatch, path):
    (here / "real").mkdir()
    branch(here / "real", BASE | SETTINGS, CHANGE)
    (here / "link").symlink_to("real")
    (here / "real/data").symlink_to("Corpus")
    monkeypatch.chdir(here / "link")
    for config in (None, here / "link/annogate.toml"):
        outcome = annogate.check(path.format(link=here / "link"), config=config)
        assert (outcome.passed, outcome.files) == (False, ["Corpus/Sub/d.ann"])


def test_a_link_to_the_baseline_does_not_let_a_fix_change_it(here):
    stranded = {"d.txt": f"So {TEXT}", "d.ann": ANA + BO + OSLO}
    write(here / "gold", stranded)
    write(here / "out", stranded)
    write(here, {"annogate.toml": 'paths = ["out"]\nbaseline = "gold"\n'})
    (here / "link").symlink_to("gold")
    run(["lint", "--fix", "link"])
    assert (here / "gold/d.ann").read_text() == stranded["d.ann"]
    run(["lint", "--fix", "gold"])
    assert (here / "gold/d.ann").read_text() != stranded["d.ann"]
