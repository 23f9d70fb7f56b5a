"""`merge`: for the files of a merge that git has stopped or made, and as git's merge driver."""

import os
import posixpath
import subprocess
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from msgspec import Struct

from annogate.atomic import write_atomically
from annogate.corpus.listing import File, Lister
from annogate.corpus.project import Project
from annogate.engine.plan import Job
from annogate.engine.workers import in_batches
from annogate.errors import CannotJudge
from annogate.fixes.overlay import Overlay
from annogate.fixes.saving import NotSaved, save
from annogate.formats.editing import CONFLICT_START
from annogate.formats.merging import CannotMerge, Three
from annogate.formats.not_data import is_named_as_other
from annogate.formats.reading import Side
from annogate.formats.registry import format_named
from annogate.merging import sides
from annogate.merging.file import FileMerger, Merged
from annogate.merging.markers import is_textual_merge
from annogate.paths import covers, split_suffix
from annogate.settings import Settings
from annogate.sources import MissingContent, Source, Unreadable
from annogate.sources.git import git_program


class FileOutcome(Struct):
    path: str
    conflicts: list[str] = []
    renumbered: list[str] = []
    left: str | None = None
    """Why it was not merged."""
    paths: list[str] = []
    """The files that this speaks for."""
    conflicted: list[str] = []
    """Those of them that have markers."""

    @property
    def settled(self) -> list[str]:
        return [] if self.left else [each for each in self.paths if each not in self.conflicted]

    @property
    def is_settled(self) -> bool:
        return not (self.conflicts or self.left)


class MergeOutcome(Struct):
    files: list[FileOutcome] = []
    others: list[str] = []
    """The unmerged paths that hold no annotations."""
    is_committed: bool = False

    @property
    def is_settled(self) -> bool:
        return not self.others and all(each.is_settled for each in self.files)


class _Corpora:
    """Finds the settings of the corpus that a path lies in."""

    def __init__(self, project: Project) -> None:
        corpora = project.file.every_corpus(project.overrides).values()
        self.settings = [each for each in corpora if each.paths]
        self.settings.append(project.file.settings(None, project.overrides))

    def number_of(self, path: str) -> int:
        covering = (n for n, each in enumerate(self.settings) if _covers(each, path))
        return next(covering, len(self.settings) - 1)

    def listers(self, source: Source) -> list[Lister]:
        *configured, shared = self.settings
        outside = Lister(source, shared, discovering=bool(configured))
        return [*(Lister(source, each) for each in configured), outside]


def _covers(settings: Settings, path: str) -> bool:
    return any(covers(each, path) for each in filter(None, (*settings.paths, settings.baseline)))


def merge_work_tree(project: Project) -> MergeOutcome:
    repository = project.repository
    if repository is None:
        raise CannotJudge(
            "this is not a git repository. To merge three files, name them: annogate merge BASE "
            "OURS THEIRS --path PATH."
        )
    merge = sides.current_merge(repository)
    corpora = _Corpora(project)
    jobs = [Job((), (file,)) for file in _changed_on_both_sides(corpora, merge)]
    mender = partial(_merge_batch, project.source, corpora, merge)
    done = [each for batch in in_batches(mender, jobs, project.machinery) for each in batch]
    done.sort(key=lambda each: each.path)
    if not merge.is_committed:
        conflicted = {path for each in done for path in each.conflicted}
        sides.stage(repository, [path for each in done for path in each.settled])
        sides.mark_unmerged(repository, conflicted - merge.unmerged, merge.trees)
    others = merge.unmerged.difference(*(each.paths for each in done))
    return MergeOutcome(done, sorted(others), merge.is_committed)


def _changed_on_both_sides(corpora: _Corpora, merge: sides.Merge) -> Iterator[File]:
    base, ours, theirs = merge.trees.map(lambda tree: tree.entries)
    own, other = ({path for path, _ in each.items() ^ base.items()} for each in (ours, theirs))
    # One side may have changed a document's text, and the other its annotations.
    stems = set(map(_stem, own)) & set(map(_stem, other))
    changed = sorted(merge.unmerged | {each for each in own | other if _stem(each) in stems})
    tree = merge.trees.ours.with_entries(theirs | ours)
    listers = corpora.listers(tree)
    _read_ahead([tree], [path for path in changed if not is_named_as_other(path)])
    seen: set[str] = set()
    for path in changed:
        if path in seen:
            continue
        for file in listers[corpora.number_of(path)].files([path], required=False):
            paths = file.paths
            seen.update(paths)
            differs = any(ours.get(each) != theirs.get(each) for each in paths)
            is_by_both = differs and not (own.isdisjoint(paths) or other.isdisjoint(paths))
            if is_by_both or not merge.unmerged.isdisjoint(paths):
                yield file


def _read_ahead(trees: Sequence[sides.Tree], paths: list[str]) -> None:
    with suppress(CannotJudge, Unreadable):  # The file at fault will say so when it is read.
        sides.load(trees, paths)


def _merge_batch(
    source: Source, corpora: _Corpora, merge: sides.Merge, jobs: Sequence[Job]
) -> list[FileOutcome]:
    files = [job.candidate[0] for job in jobs]
    _read_ahead(merge.trees, [path for file in files for path in file.paths])
    menders = [_Mender(source, settings, merge) for settings in corpora.settings]
    outcomes = (menders[corpora.number_of(file.path)].merge(file) for file in files)
    return list(filter(None, outcomes))


def _stem(path: str) -> str:
    return split_suffix(posixpath.basename(path))[0]


class _Mender:
    """Merges the files of one corpus in the work tree."""

    def __init__(self, source: Source, settings: Settings, merge: sides.Merge) -> None:
        self._source, self._settings, self._merge = source, settings, merge
        self._side = Side(source, settings)

    def merge(self, file: File) -> FileOutcome | None:
        """None if git's own merge of the file stands."""
        unmerged = self._merge.unmerged.intersection(file.paths)
        trees = self._merge.trees
        try:
            if not (trees.ours.is_file(file.path) and trees.theirs.is_file(file.path)):
                if not unmerged:
                    return None
                raise CannotMerge("one side deleted or renamed it, and the other changed it")
            if not (unmerged or format_named(file.format).merger):
                return None
            return self._write(file, unmerged)
        except (CannotMerge, NotSaved, MissingContent) as error:
            cause = str(error).removesuffix(".")
        except Unreadable as error:
            cause = error.cause
        return FileOutcome(file.path, left=cause, paths=list(file.paths))

    def _write(self, file: File, unmerged: set[str]) -> FileOutcome | None:
        merger = FileMerger(file, self._settings, Three(*self._merge.trees), self._side)
        if not self._merge.knows_commits and merger.has_offsets_of_other_texts():
            raise CannotMerge(
                "the sides' offsets refer to different texts, and git has not noted which commit "
                "it applied. Apply that with `git cherry-pick`, without --no-commit"
            )
        merged = merger.merge()
        present = {path: self._source.read(path) for path in merged.contents}
        stale = {
            path: data
            for path, data in merged.contents.items()
            if not _has_same_lines(data, present[path] or b"")
        }
        if not (stale or merged.conflicts or unmerged.intersection(present)):
            return None
        if not all(self._is_untouched(file, p, present[p]) for p in stale):
            if not unmerged:
                return None  # Somebody has settled it in another way.
            raise CannotMerge(
                "it has been edited since git stopped. Finish that and `git add` it, or start "
                "again with `git checkout -m`"
            )
        save(self._source, stale, present, durable=False)
        return FileOutcome(
            file.path, merged.conflicts, merged.renumbered, None, list(present), merged.conflicted
        )

    def _is_untouched(self, file: File, path: str, content: bytes | None) -> bool:
        """Whether the file is as git, or the driver, left it."""
        trees, settings = self._merge.trees, self._settings
        if content is None:
            return False
        if is_textual_merge(content, trees.map(lambda tree: tree.read(path) or b"")):
            return True
        versions = trees.map(lambda tree: Overlay(trees.ours, {path: tree.read(path) or b""}))
        with suppress(CannotMerge):
            merger = FileMerger(file, settings, Three(*versions), Side(trees.ours, settings))
            return merger.merge().contents.get(path) == content
        return False


def _has_same_lines(one: bytes, other: bytes) -> bool:
    if one == other:
        return True
    is_plausible = len(one) == len(other) and not CONFLICT_START.search(other.decode("latin-1"))
    return is_plausible and Counter(one.splitlines()) == Counter(other.splitlines())


def merge_versions(project: Project, named: Sequence[str], path: str) -> MergeOutcome:
    """Merge the files BASE, OURS and THEIRS into OURS. They are versions of `path`."""
    try:
        contents = Three(*(Path(each).read_bytes() for each in named))
    except OSError as error:
        raise CannotJudge(f"{error.filename} cannot be read: {error.strerror}.") from None
    versions = contents.map(lambda data: Overlay(project.source, {path: data}))
    outcome = FileOutcome(path)
    try:
        merged = _merge_alone(project, Three(*versions), path)
    except CannotMerge as error:
        # Without a driver git would have done this, and so a driver must do no less.
        is_clean = _merge_lines(named)
        if isinstance(error, _OtherTexts) or not is_clean:
            outcome.left = str(error)
        return MergeOutcome([outcome])
    outcome.conflicts, outcome.renumbered = merged.conflicts, merged.renumbered
    try:
        write_atomically(Path(os.path.realpath(named[1])), merged.contents[path], durable=False)
    except OSError as error:
        raise CannotJudge(f"{named[1]} cannot be written: {error.strerror}.") from None
    return MergeOutcome([outcome])


class _OtherTexts(CannotMerge):
    """A merge of lines would look clean, and be wrong."""


def _merge_alone(project: Project, versions: Three[Source], path: str) -> Merged:
    contents = versions.map(lambda each: each.read(path) or b"")
    if not contents.clashes:
        return Merged({path: contents.changed})
    corpora = _Corpora(project)
    number = corpora.number_of(path)
    lister = corpora.listers(versions.ours if contents.ours else versions.theirs)[number]
    files = lister.files([path], required=False)
    if not files or files[0].text_path == path != files[0].path:
        raise CannotMerge("it holds no annotations that annogate knows")
    file, settings, source = files[0], corpora.settings[number], project.source
    present = Side(Overlay(source, {path: contents.ours}), settings)
    merger = FileMerger(file, settings, versions, present)
    if merger.has_offsets_of_other_texts():
        raise _OtherTexts("the sides' offsets refer to different texts. Run `annogate merge`")
    merged = merger.merge()
    if any(data != source.read(each) for each, data in merged.contents.items() if each != path):
        raise _OtherTexts("another file of the document must change too. Run `annogate merge`")
    return merged


def _merge_lines(named: Sequence[str]) -> bool:
    base, ours, theirs = named
    labels = "-L", "ours", "-L", "base", "-L", "theirs"
    if (git := git_program()) is None:
        return False
    command = [git, "merge-file", "-q", *labels, "--", ours, base, theirs]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0
