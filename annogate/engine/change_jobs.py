"""Laying out the jobs of a change: which files are untouched, and which file each other one was."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from msgspec import structs

from annogate.corpus.listing import File
from annogate.engine.plan import Job, pair_files
from annogate.groups import connected
from annogate.paths import composed, folder_of, split_suffix
from annogate.sources import Source, Unreadable
from annogate.sources.revision import Revision

_NAMESAKES_TRIED = 50


def change_jobs(
    past: Sequence[File],
    files: Sequence[File],
    source: Source,
    revision: Revision,
    *,
    any_may_differ: bool,
) -> list[Job]:
    """With `any_may_differ`, something has changed that governs the reading of every file."""
    olds = {file.path: file for file in past}
    jobs, news = [], []
    for file in files:
        old = olds.get(file.path)
        # The old file may have been read with another, which the change has removed.
        if (
            any_may_differ
            or old is None
            or old.others != file.others
            or _is_touched(file, revision)
        ):
            news.append(_named_by_path(file))
        else:
            del olds[file.path]
            jobs.append(Job((), (file,), is_unchanged=True))
    rest = [_named_by_path(file) for file in olds.values()]
    moves = _moved_whole(rest, news, source, revision) if len(rest) > 1 or len(news) > 1 else {}
    rest = _with_moved_folders(rest, moves)
    taken = {old.path for old in moves.values()}
    moves |= _namesakes(
        [file for file in rest if file.is_optional and file.path not in taken],
        [file for file in news if file not in moves and file.path not in olds],
    )
    taken = {old.path for old in moves.values()}
    by_path = {file.path: file for file in rest}
    jobs += [Job((by_path[old.path],), (new,)) for new, old in moves.items()]
    jobs += pair_files(
        [file for file in rest if file.path not in taken],
        [file for file in news if file not in moves],
    )
    return [job for job in jobs if job.candidate or not job.baseline[0].is_optional]


def _is_touched(file: File, revision: Revision) -> bool:
    return revision.has_changed(file.path) or not revision.changed.isdisjoint(file.others)


def pooled(jobs: Sequence[Job], moves: Iterable[tuple[str, str]]) -> list[Job] | None:
    """The jobs, with those joined between which sentences have moved. None if there are none."""
    old_job = {file.path: n for n, job in enumerate(jobs) for file in job.baseline}
    new_job = {file.path: n for n, job in enumerate(jobs) for file in job.candidate}
    links = ((old_job[old], new_job[new]) for old, new in moves)
    pools = connected(
        (first, second)
        for first, second in links
        if first != second and jobs[first].baseline[0].format == jobs[second].candidate[0].format
    )
    if not pools:
        return None
    members = {number for pool in pools for number in pool}
    return [job for number, job in enumerate(jobs) if number not in members] + [
        Job(
            tuple(file for number in pool for file in jobs[number].baseline),
            tuple(file for number in pool for file in jobs[number].candidate),
            same_file=False,
            is_pooled=True,
        )
        for pool in pools
    ]


def _named_by_path(file: File) -> File:
    return structs.replace(file, name=composed(split_suffix(file.path)[0]))


def _moved_whole(
    olds: list[File], news: list[File], source: Source, revision: Revision
) -> dict[File, File]:
    """For each new file, the old one that had exactly its text. Files that are numbered again
    take each other's names, so this comes before pairing by name."""
    by_id = [(revision.blob_id(file.text_path), file) for file in olds]
    copies = Counter(blob for blob, _ in by_id)
    waiting = {
        blob: file
        for blob, file in by_id
        if blob and copies[blob] == 1 and (file.is_optional or revision.has_changed(file.text_path))
    }
    if not waiting:
        return {}
    moves = {}
    for file in news:
        try:
            data = source.read(file.text_path)
        except Unreadable:
            continue
        if data and (old := waiting.pop(revision.blob_id_of(data), None)):
            moves[file] = old
    # A path that is still there keeps its past, though a copy of its old content has been added.
    staying = {file.path for file in news if file not in moves}
    return {new: old for new, old in moves.items() if old.path not in staying}


def _with_moved_folders(olds: list[File], moves: dict[File, File]) -> list[File]:
    """Where half of a folder has moved into the corpus, the rest of it is no longer optional."""
    moved = Counter(folder_of(old.path) for old in moves.values())
    held = Counter(folder_of(old.path) for old in olds)
    whole = {folder for folder, count in moved.items() if 2 * count >= held[folder]}
    return [
        structs.replace(f, is_optional=False) if folder_of(f.path) in whole else f for f in olds
    ]


def _namesakes(olds: list[File], news: list[File]) -> dict[File, File]:
    """For each new file, the one from outside the corpus whose path ends most like its own."""
    by_name: defaultdict[str, list[File]] = defaultdict(list)
    for file in olds:
        by_name[posixpath.basename(file.path)].append(file)
    found = {}
    for file in news:
        if rivals := by_name.get(posixpath.basename(file.path)):
            tails = [_common_tail(file.path, old.path) for old in rivals[:_NAMESAKES_TRIED]]
            found[file] = rivals.pop(tails.index(max(tails)))
    return found


def _common_tail(one: str, other: str) -> int:
    from rapidfuzz.distance import Postfix

    return Postfix.similarity(one, other)
