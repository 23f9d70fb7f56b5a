"""Running a plan's jobs in batches, on every core when there is enough work to repay it."""

import os
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

from annogate.engine.batch import run_batch
from annogate.engine.plan import Job, Plan
from annogate.engine.results import Results
from annogate.errors import CannotJudge
from annogate.machinery import Machinery

_JOBS_PER_BATCH = 64
_MOST_WORKERS = 61  # Windows can wait on no more.
_MANY_JOBS = 4_000
_WORTH_WORKERS_JOBS = 200
_WORTH_WORKERS_BYTES = 2_000_000
_WORTH_CACHE_JOBS = 500

_Done = TypeVar("_Done")
_Task = Callable[[Sequence[Job]], _Done]


def run_jobs(
    plan: Plan, jobs: list[Job], machinery: Machinery, cache_folder: Callable[[], str | None]
) -> Results:
    task: _Task[Results] = partial(run_batch, plan)
    wants_cache = machinery.cache and not plan.observers and len(jobs) >= _WORTH_CACHE_JOBS
    if wants_cache and (folder := cache_folder()):
        from annogate.engine.cache import Cached

        task = Cached(plan, folder)
    total = Results()
    for results in in_batches(task, jobs, machinery):
        total.add(results)
    return total


def in_batches(task: _Task[_Done], jobs: list[Job], machinery: Machinery) -> Iterator[_Done]:
    """What the task makes of each batch, in the order of the jobs' names."""
    jobs.sort(key=lambda job: (job.name, job.submission))
    batches = list(_batches(jobs, _batch_size(len(jobs))))
    processes = min(len(batches), _processes(jobs, machinery), _MOST_WORKERS)
    if processes <= 1 and len(jobs) < _WORTH_WORKERS_JOBS:
        batches = [jobs]

    done = 0
    finished = (
        map(task, batches)
        if processes <= 1
        else _in_workers(task, batches, processes, _start_method(machinery))
    )
    for batch, results in zip(batches, finished, strict=True):
        yield results
        done += len(batch)
        if machinery.progress:
            machinery.progress(done, len(jobs))


def _batch_size(jobs: int) -> int:
    """Each batch reads its companions afresh, so a large corpus is cut more coarsely."""
    if jobs < _WORTH_WORKERS_JOBS:
        return 1
    return _JOBS_PER_BATCH * (2 if jobs >= _MANY_JOBS else 1)


def _batches(jobs: list[Job], usual_size: int) -> Iterator[list[Job]]:
    """Cut at names chosen by their hash, so that a new file changes one batch and not all after."""
    batch: list[Job] = []
    for job in jobs:
        name = job.name
        if zlib.crc32(os.fsencode(name)) % usual_size == 0 and batch and batch[-1].name != name:
            yield batch
            batch = []
        batch.append(job)
    yield batch


def _processes(jobs: list[Job], machinery: Machinery) -> int:
    if machinery.jobs is not None:
        return machinery.jobs
    if len(jobs) < _WORTH_WORKERS_JOBS:
        paths = (file.path for job in jobs for file in job.candidate)
        if len(jobs) < 2 or sum(map(_size, paths)) < _WORTH_WORKERS_BYTES:
            return 1
    import multiprocessing

    can_start = _start_method(machinery) == "fork" or machinery.may_spawn
    if multiprocessing.current_process().daemon or not can_start:
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_method(machinery: Machinery) -> str:
    import multiprocessing

    # Python 3.14 stopped forking by default because of threads. The command line starts none.
    usual = multiprocessing.get_all_start_methods()[0]
    is_safe_to_fork = machinery.may_spawn and usual == "forkserver"
    return multiprocessing.get_start_method(True) or ("fork" if is_safe_to_fork else usual)


def _size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def _in_workers(
    task: _Task[_Done], batches: list[list[Job]], processes: int, method: str
) -> Iterator[_Done]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    # A forked worker inherits the batches, and a spawned one is sent them once.
    pool = ProcessPoolExecutor(processes, get_context(method), _start_worker, (task, batches))
    try:
        # Of the last few, the large ones go first, so that the workers finish together.
        numbers, last = range(len(batches)), -4 * processes
        order = [*numbers[:last], *sorted(numbers[last:], key=lambda n: -len(batches[n]))]
        futures = {number: pool.submit(_run_in_worker, number) for number in order}
        for number in numbers:
            yield futures.pop(number).result()
    except BrokenProcessPool:
        raise CannotJudge(
            "a worker process died, perhaps for lack of memory. Run again with --jobs 1."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


_work: tuple[_Task[Any], list[list[Job]]]


def _start_worker(task: _Task[Any], batches: list[list[Job]]) -> None:
    import signal
    import threading

    global _work
    _work = task, batches
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it at once, and the parent speaks.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A worker whose parent was killed would otherwise wait for work, and hold its pipes open."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_in_worker(number: int) -> Any:
    task, batches = _work
    return task(batches[number])
