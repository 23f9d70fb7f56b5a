"""Workers and the cache may change how long a run takes, and nothing else."""

import os
import random
import subprocess
import sys

import pytest

import annogate
from annogate.engine import cache, workers
from annogate.reports import REPORTS
from tests.support import ANA, BO, OSLO, TEXT, branch, commit, counts, write
from tests.support import annogate as run_command

LINES = [ANA, BO, OSLO, "T4\tLOC 8 13\tBo in\n", "T5\tPRE 4 7\tmet\n", "T6\tPER 0 2\tAn\n"]


def corpus(folder, seed, size=40):
    rng = random.Random(seed)
    files = {f"{folder}/annotation.conf": "[entities]\nPER\nLOC\nBad name\n"}
    for number in range(size):
        files[f"{folder}/d{number}.ann"] = "".join(rng.sample(LINES, 3))
        files[f"{folder}/d{number}.txt"] = TEXT
    return files


def as_json(outcome):
    return REPORTS["json"].render(outcome)


def test_any_number_of_jobs_gives_the_same_report(here):
    branch(here, corpus("gold", 1) | corpus("system", 2), corpus("gold", 3))
    for settings in ({"fail_on": "new"}, {"baseline": "system", "partial": True, "alpha": 0.1}):
        runs = (annogate.check("gold", explain=True, jobs=n, **settings) for n in (1, 2, 3))
        assert len(set(map(as_json, runs))) == 1


def test_a_report_does_not_depend_on_the_hash_seed(here):
    write(here, corpus("gold", 1) | corpus("system", 2))
    command = ["check", "system", "--baseline", "gold", "--alpha", "0.1", "-v", "--json", "-"]
    assert len({run_command(*command, env={"PYTHONHASHSEED": n}).stdout for n in "123"}) == 1


def test_spawned_workers_give_the_same_report(here):
    branch(here, corpus("c", 1), corpus("c", 2))
    script = (
        "import multiprocessing; multiprocessing.set_start_method('spawn');"
        "from annogate.cli import main; main()"
    )
    command = [sys.executable, "-c", script, "check", "-v", "--json", "-", "--jobs"]
    outputs = [subprocess.run([*command, n], capture_output=True).stdout for n in "12"]
    assert outputs[0] == outputs[1] != b""


def test_a_dead_worker_is_no_verdict(here, monkeypatch):
    write(here, corpus("c", 1))
    monkeypatch.setattr(workers, "_start_method", lambda _: "fork")
    monkeypatch.setattr(workers, "run_batch", lambda *_: os._exit(9))
    with pytest.raises(annogate.CannotJudge, match="worker process died"):
        annogate.lint("c", jobs=2)


class TestCache:
    @pytest.fixture
    def batches_run(self, here, monkeypatch):
        monkeypatch.setattr(workers, "_WORTH_CACHE_JOBS", 1)
        monkeypatch.setattr(workers, "_WORTH_WORKERS_JOBS", 1)
        monkeypatch.setattr(workers, "_JOBS_PER_BATCH", 4)
        runs, run_batch = [], cache.run_batch
        monkeypatch.setattr(cache, "run_batch", lambda *a: runs.append(1) or run_batch(*a))
        branch(here, corpus("c", 1), {"c/d3.ann": ANA})
        return runs

    def check(self, **settings):
        cached = annogate.check(jobs=1, **settings)
        assert as_json(cached) == as_json(annogate.check(jobs=1, cache=False, **settings))
        return cached

    def test_only_the_batch_that_changed_is_run_again(self, here, batches_run):
        self.check(partial=True)
        assert len(batches_run) > 3
        batches_run.clear()
        self.check(partial=True)
        assert not batches_run
        write(here, {"c/d7.ann": BO})
        self.check(partial=True)
        assert len(batches_run) == 1

    @pytest.mark.parametrize(
        "change",
        [
            {"c/d5.txt": TEXT.replace("Ana", "Eve")},
            {"c/d5.txt": None},
            {"c/annotation.conf": "[entities]\nPER\n"},
            {"c/annotation.conf": None, "annotation.conf": "[entities]\nLOC\n"},
            {"annogate.toml": 'rules.span-cuts-word = "error"'},
        ],
    )
    def test_nothing_goes_stale(self, here, batches_run, change):
        before = self.check()
        write(here, change)
        assert as_json(self.check()) != as_json(before)

    def test_a_file_that_is_saved_again_during_a_run_is_not_kept_as_committed(
        self, here, batches_run, monkeypatch
    ):
        run_batch, sound = cache.run_batch, as_json(annogate.check(jobs=1, cache=False))

        def while_editing(*arguments):
            write(here, {"c/d5.txt": "Spoilt"})
            return run_batch(*arguments)

        monkeypatch.setattr(cache, "run_batch", while_editing)
        assert as_json(annogate.check(jobs=1)) != sound
        monkeypatch.setattr(cache, "run_batch", run_batch)
        write(here, {"c/d5.txt": TEXT})
        assert as_json(self.check()) == sound

    def test_another_commit_of_a_file_is_read_again(self, here, batches_run):
        before = self.check(base_ref="HEAD")
        commit(here, {"c/d5.txt": "Spoilt"})
        assert as_json(self.check(base_ref="HEAD")) != as_json(before)

    def test_a_damaged_entry_is_a_miss(self, here, batches_run):
        before, rng = counts(self.check()), random.Random(1)
        for entry in (here / ".git/annogate-cache").iterdir():
            data = bytearray(entry.read_bytes())
            data[rng.randrange(len(data))] ^= 1
            entry.write_bytes(data[: rng.choice([len(data), 10, 0])])
        assert counts(self.check()) == before

    def test_it_can_be_turned_off(self, here, batches_run, monkeypatch):
        monkeypatch.setenv("ANNOGATE_NO_CACHE", "1")
        self.check()
        assert not (here / ".git/annogate-cache").exists()
