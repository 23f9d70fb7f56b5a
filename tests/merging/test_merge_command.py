"""`annogate merge` with real git."""

import json
import multiprocessing
import subprocess
import sys
from pathlib import Path

import pytest

from annogate import cli
from tests.fixes.fixing import read
from tests.merging.merging import attempt, conflict, diverge
from tests.support import ANA, BO, OSLO, TEXT, commit, git, write

pytestmark = pytest.mark.usefixtures("here")

BASE = {"c/d.txt": TEXT, "c/d.ann": ANA}
THEIR_OSLO = OSLO.replace("T3", "T2")
BOTH_ADD = BASE, {"c/d.ann": ANA + BO}, {"c/d.ann": ANA + THEIR_OSLO}
SHIFTED = {"c/d.txt": f"So {TEXT}", "c/d.ann": "T1\tPER 3 6\tAna\n"}
ORG, LOC = ANA.replace("PER", "ORG"), ANA.replace("PER", "LOC")


def merge():
    return cli.run(["merge"])


def unmerged():
    return git(".", "diff", "--name-only", "--diff-filter=U").split()


def use_the_driver(pattern="*.ann"):
    write(".git/info", {"attributes": f"{pattern} merge=annogate\n"})
    command = f'"{Path(sys.executable).as_posix()}" -m annogate merge %O %A %B --path %P'
    git(".", "config", "merge.annogate.driver", command)


@pytest.mark.parametrize("command", ["merge", "cherry-pick", "rebase"])
def test_a_stopped_command_can_go_on(command, capsys):
    diverge(*BOTH_ADD)
    assert not attempt(command, "main")
    assert merge() == 0
    assert capsys.readouterr().out == "Merged and staged 1 file: c/d.ann.\n"
    assert attempt("-c", "core.editor=true", command, "--continue")
    rebased = ANA + THEIR_OSLO + BO.replace("T2", "T3")
    assert read("c/d.ann") == (rebased if command == "rebase" else ANA + BO + OSLO)


def test_a_stash_that_does_not_apply_is_merged_too():
    diverge(BASE, {}, {})
    write(".", BOTH_ADD[2])
    git(".", "stash")
    commit(".", BOTH_ADD[1])
    assert not attempt("stash", "pop")
    assert (merge(), read("c/d.ann")) == (0, ANA + BO + OSLO)


@pytest.mark.parametrize("command", ["stash", "squash"])
def test_their_spans_follow_our_text_where_git_notes_no_head(command):
    theirs = {"c/d.ann": ANA + THEIR_OSLO}
    if command == "stash":
        diverge(BASE, {}, {})
        write(".", theirs)
        git(".", "stash")
        commit(".", SHIFTED)
        assert not attempt("stash", "pop")
    else:
        diverge(BASE, SHIFTED, theirs)
        assert not attempt("merge", "--squash", "main")
    assert (merge(), read("c/d.ann")) == (0, SHIFTED["c/d.ann"] + "T2\tLOC 17 21\tOslo\n")


def test_spans_whose_text_is_not_known_are_left(capsys):
    diverge(BASE, SHIFTED, {"c/d.ann": ANA + THEIR_OSLO})
    assert not attempt("cherry-pick", "--no-commit", "main")
    assert (merge(), unmerged()) == (1, ["c/d.ann"])
    assert "refer to different texts" in capsys.readouterr().out


def test_a_side_may_have_emptied_the_file():
    diverge(BASE, {"c/d.ann": ""}, {"c/d.ann": ANA + OSLO})
    assert not attempt("merge", "main")
    assert (merge(), read("c/d.ann")) == (0, OSLO)


def test_a_renamed_folder_is_followed_from_a_subfolder(monkeypatch):
    long = ANA + "#1\tAnnotatorNotes T1\t" + "a note " * 20 + "\n"
    moved = {"c/d.txt": None, "c/d.ann": None, "é/d.txt": TEXT, "é/d.ann": long + BO}
    diverge(BASE | {"c/d.ann": long}, moved, {"c/d.ann": long + THEIR_OSLO})
    assert not attempt("merge", "main")
    monkeypatch.chdir("é")
    assert (merge(), read("d.ann"), unmerged()) == (0, long + BO + OSLO, [])


def test_a_conflict_stays_unmerged_and_a_second_run_says_the_same(capsys):
    diverge(BASE, {"c/d.ann": ORG + BO}, {"c/d.ann": LOC + OSLO})
    attempt("merge", "main")
    for _ in range(2):
        assert (merge(), unmerged()) == (1, ["c/d.ann"])
        assert read("c/d.ann") == conflict(ORG, LOC) + BO + OSLO
        assert 'ours has ORG "Ana", and theirs has LOC "Ana"' in capsys.readouterr().out


def test_a_conflict_that_git_did_not_see_is_marked_unmerged_and_can_be_aborted():
    diverge(BASE, {"c/d.txt": TEXT.replace("Oslo", "Rome")}, {"c/d.ann": ANA + OSLO})
    assert attempt("merge", "--no-commit", "main")
    assert (merge(), unmerged()) == (1, ["c/d.ann"])
    git(".", "merge", "--abort")
    assert (git(".", "status", "--short"), read("c/d.ann")) == ("", ANA)


def test_a_merge_can_be_aborted_after_it_is_settled():
    diverge(*BOTH_ADD)
    attempt("merge", "main")
    assert merge() == 0
    git(".", "merge", "--abort")
    assert (git(".", "status", "--short"), read("c/d.ann")) == ("", ANA + BO)


def test_what_somebody_has_begun_to_settle_is_not_overwritten(capsys):
    diverge(*BOTH_ADD)
    attempt("merge", "main")
    write(".", {"c/d.ann": ORG + BO})
    assert (merge(), read("c/d.ann")) == (1, ORG + BO)
    assert "edited since git stopped" in capsys.readouterr().out
    git(".", "add", "-A")
    assert (merge(), read("c/d.ann")) == (0, ORG + BO)


def test_indented_json_with_lines_that_repeat_is_known_to_be_untouched():
    def records(*words):
        spans = [{"start": 0, "end": 3, "label": "PER"}]
        return {
            "d.json": json.dumps([{"text": f"Ana {x}", "spans": spans} for x in words], indent=1)
        }

    diverge(records(*"abcdef"), records(*"bcdefx"), records(*"abdefy"))
    assert not attempt("merge", "main")
    assert (merge(), read("d.json")) == (0, records(*"bdefxy")["d.json"])


def test_the_spans_wait_for_a_conflict_in_the_text(capsys):
    diverge(BASE, SHIFTED, {"c/d.txt": TEXT.replace(".", "!"), "c/d.ann": ANA + OSLO})
    attempt("merge", "main")
    left = read("c/d.ann")
    assert (merge(), read("c/d.ann")) == (1, left)
    assert "Settle c/d.txt" in capsys.readouterr().out
    write(".", {"c/d.txt": f"So {TEXT}".replace(".", "!")})
    git(".", "add", "c/d.txt")
    assert (merge(), read("c/d.ann")) == (0, SHIFTED["c/d.ann"] + "T3\tLOC 17 21\tOslo\n")


def test_other_files_and_deleted_ones_are_left(capsys):
    diverge(
        BASE | {"README.md": "a\n"},
        {"c/d.ann": None, "README.md": "b\n"},
        {"c/d.ann": ORG, "README.md": "c\n"},
    )
    attempt("merge", "main")
    assert (merge(), unmerged()) == (1, ["README.md", "c/d.ann"])
    out = capsys.readouterr().out
    assert "c/d.ann: not merged: one side deleted" in out
    assert "left to you: README.md" in out


def test_a_clean_merge_commit_with_stranded_offsets_is_mended_and_not_committed():
    diverge(BASE, {"c/d.txt": TEXT.replace("in", "again in")}, {"c/d.ann": ANA + OSLO})
    assert attempt("merge", "-m", "merge", "main")
    assert (merge(), read("c/d.ann")) == (0, ANA + "T3\tLOC 20 24\tOslo\n")
    assert git(".", "status", "--short") == "M c/d.ann"


# Other libraries add methods of their own, which a new process would not have.
START_METHODS = sorted({"fork", "forkserver", "spawn"} & {*multiprocessing.get_all_start_methods()})


@pytest.mark.parametrize("method", START_METHODS)
def test_files_are_merged_in_several_processes(method):
    def files(side, last):
        renamed = {f"c/{n}{p[3:]}": x for n in range(4) for p, x in (BASE | side).items()}
        return renamed | {"c/3.ann": last}

    diverge(*map(files, BOTH_ADD, (ANA, ORG, LOC)))
    attempt("merge", "main")
    program = f"import multiprocessing; multiprocessing.set_start_method('{method}'); "
    program += "from annogate import cli; cli.main()"
    done = subprocess.run(
        [sys.executable, "-c", program, "merge", "--jobs", "2"], capture_output=True
    )
    assert (done.returncode, unmerged(), done.stderr) == (1, ["c/3.ann"], b"")
    assert [read(f"c/{n}.ann") for n in range(4)] == [*[ANA + BO + OSLO] * 3, conflict(ORG, LOC)]


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_a_file_that_was_started_again_is_merged(style):
    diverge(*BOTH_ADD)
    git(".", "config", "merge.conflictStyle", style)
    attempt("merge", "main")
    write(".", {"c/d.ann": ORG})
    git(".", "checkout", "-m", "c/d.ann")
    assert (merge(), read("c/d.ann")) == (0, ANA + BO + OSLO)


def test_the_checkouts_line_ends_stay():
    diverge(*BOTH_ADD)
    git(".", "config", "core.autocrlf", "true")
    attempt("merge", "main")
    assert (merge(), read("c/d.ann")) == (0, (ANA + BO + OSLO).replace("\n", "\r\n"))


def test_with_no_merge_there_is_nothing_to_judge(capsys):
    diverge(*BOTH_ADD)
    assert merge() == 2
    assert "no merge, rebase or cherry-pick has stopped" in capsys.readouterr().err


def test_the_driver_merges_without_stopping():
    diverge(*BOTH_ADD)
    use_the_driver()
    assert attempt("merge", "-m", "merge", "main")
    assert read("c/d.ann") == ANA + BO + OSLO


@pytest.mark.parametrize("is_ours", [True, False])
def test_the_driver_leaves_different_texts_to_the_command(is_ours):
    sides = SHIFTED, {"c/d.ann": ANA + OSLO}
    diverge(BASE, *(sides if is_ours else sides[::-1]))
    use_the_driver()
    assert not attempt("merge", "main")
    assert (merge(), read("c/d.ann")) == (0, SHIFTED["c/d.ann"] + "T3\tLOC 17 21\tOslo\n")


def test_the_driver_merges_any_other_file_as_git_would():
    diverge({"a.md": "a\nb\nc\n"}, {"a.md": "A\nb\nc\n"}, {"a.md": "a\nb\nC\n"})
    use_the_driver("*")
    assert attempt("merge", "-m", "merge", "main")
    assert read("a.md") == "A\nb\nC\n"


@pytest.mark.parametrize("has_driver", [False, True])
@pytest.mark.parametrize(
    ("path", "form"),
    [
        ("labels.csv", "id,label\n1,{}\n2,{}\n"),
        ("train.txt", "Ana B-{}\nBo B-{}\nran O\n\n"),
        ("d.jsonl", '{{"text": "Ana met Bo", "label": [[0, 3, "{}"], [8, 10, "{}"]]}}\n'),
        ("d.conllu", "1\ta\t{}\tX\t_\t_\t0\troot\t_\t_\n2\tb\t{}\tX\t_\t_\t1\tdep\t_\t_\n\n"),
    ],
)
def test_each_format_is_found_with_no_settings(path, form, has_driver):
    diverge(*({path: form.format(*labels)} for labels in ("XX", "YX", "XZ")))
    if has_driver:
        use_the_driver("*")
    assert attempt("merge", "-m", "merge", "main") == has_driver
    assert (merge(), read(path), unmerged()) == (0, form.format("Y", "Z"), [])


def test_a_path_is_no_command_to_a_runner(capsys):
    diverge({"::c/d.txt": TEXT, "::c/d.ann": ANA}, {"::c/d.ann": ORG}, {"::c/d.ann": LOC})
    attempt("merge", "main")
    assert merge() == 1
    assert capsys.readouterr().out.startswith("\\::c/d.ann: conflict")
