"""The three versions of the files in a merge, as git has them."""

import os
import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from msgspec import Struct

from annogate.errors import CannotJudge
from annogate.formats.merging import Three
from annogate.paths import child
from annogate.sources import Source, stored
from annogate.sources.git import Repository

_SQUASH = re.compile("Squashed commit of the following: commit ([0-9a-f]+)")
_STASHES_TRIED = 20

Entries = dict[str, str]
"""By path: the mode and the id of a file."""


class Tree(Source):
    def __init__(
        self, repository: Repository, entries: Entries, contents: dict[str, bytes]
    ) -> None:
        """`contents` holds what has been read, by entry, for all the trees."""
        self.repository, self.entries, self.contents = repository, entries, contents

    def with_entries(self, entries: Entries) -> "Tree":
        return Tree(self.repository, entries, self.contents)

    @cached_property
    def _paths(self) -> list[str]:
        return sorted(self.entries)

    def files(self, folder: str, *, ignored: bool = False) -> list[str]:
        prefix = child(folder, "")
        start, end = (bisect_left(self._paths, each) for each in (prefix, f"{prefix}\U0010ffff"))
        return self._paths[start:end]

    def is_file(self, path: str) -> bool:
        return path in self.entries

    def is_folder(self, path: str) -> bool:
        return bool(self.files(path))

    def read(self, path: str) -> bytes | None:
        if path not in self.entries:
            return None
        if (name := self.entries[path]) not in self.contents:
            load([self], [path])
        return self.contents[name]


def load(trees: Sequence[Tree], paths: Iterable[str]) -> None:
    """Read the trees' versions of these files, with few questions to git."""
    repository, contents = trees[0].repository, trees[0].contents
    wanted = {
        entry: path
        for path in paths
        for tree in trees
        if (entry := tree.entries.get(path)) and entry not in contents
    }
    repository.load_attributes(wanted.values())
    blobs = repository.blobs([entry.partition(" ")[2] for entry in wanted])
    for (entry, path), blob in zip(wanted.items(), blobs, strict=True):
        if blob is None:
            raise CannotJudge(f"git does not have a version of {path}. Fetch it: git fetch")
        contents[entry] = stored.content(repository, path, blob, path, "HEAD")


class Merge(Struct):
    trees: Three[Tree]
    unmerged: set[str]
    is_committed: bool
    knows_commits: bool
    """If not, only the unmerged files have their true versions."""


def current_merge(repository: Repository) -> Merge:
    """The merge, rebase, cherry-pick, revert or stash that has stopped, or the merge at HEAD."""
    stages = _stages(repository)
    unmerged = {path for each in stages for path in each}
    commits, is_committed = _stopped(repository), False
    if commits is None and unmerged:
        commits = _stash_applied(repository, stages)
    elif commits is None:
        commits, is_committed = _committed(repository), True
    if commits:
        entries = commits.map(lambda commit: _entries(repository, commit))
        _follow_renames(repository, commits, entries)
    else:  # As after `git cherry-pick --no-commit`, nothing but the index tells of the other side.
        head = _entries(repository, "HEAD")
        entries = Three(head, dict(head), _listed(repository, "ls-files", "--stage"))
    for own, stage in zip(entries, stages, strict=True):
        for path in unmerged:
            own.pop(path, None)
        own |= stage
    contents: dict[str, bytes] = {}
    trees = entries.map(lambda own: Tree(repository, own, contents))
    return Merge(trees, unmerged, is_committed, knows_commits=commits is not None)


def _stopped(repository: Repository) -> Three[str | None] | None:
    def noted(name: str) -> list[str]:
        try:
            with open(
                os.path.join(repository.git_folder, name), encoding="ascii", errors="replace"
            ) as stream:
                return stream.read().split()
        except OSError:
            return []

    def parent(commit: str) -> str | None:
        return next(iter(repository.parents(commit)), None)

    if heads := noted("MERGE_HEAD"):
        return _with_base(repository, ["HEAD", *heads])
    # A rebase that stopped to let a commit be edited has nothing to merge.
    is_rebasing = noted("rebase-merge/head-name") or noted("rebase-apply/next")
    rebased = noted("REBASE_HEAD") if is_rebasing and not noted("rebase-merge/amend") else []
    if picked := noted("CHERRY_PICK_HEAD") or rebased:
        return Three(parent(picked[0]), "HEAD", picked[0])
    if reverted := noted("REVERT_HEAD"):
        return Three(reverted[0], "HEAD", parent(reverted[0]))
    # The message that git prepares for a squash lists the newest commit first.
    squashed = _SQUASH.match(" ".join(noted("SQUASH_MSG")))
    return _with_base(repository, ["HEAD", squashed[1]]) if squashed else None


def _stash_applied(repository: Repository, stages: Three[Entries]) -> Three[str | None] | None:
    """Git notes nothing of it, so it is the stash that has their side of the unmerged files."""
    for stash in repository.ask("stash", "list", "--format=%H").split()[:_STASHES_TRIED]:
        if stages.theirs and stages.theirs.items() <= _entries(repository, stash).items():
            return Three(repository.parents(stash)[0], "HEAD", stash)
    return None


def _committed(repository: Repository) -> Three[str | None]:
    parents = repository.parents("HEAD") if repository.commit("HEAD") else []
    if len(parents) < 2:
        raise CannotJudge(
            "no merge, rebase or cherry-pick has stopped, and HEAD is not a merge commit. Run "
            "`git merge` first."
        )
    return _with_base(repository, parents)


def _with_base(repository: Repository, heads: list[str]) -> Three[str | None]:
    if len(heads) > 2:
        raise CannotJudge("this merge has more than two sides. Merge one branch at a time.")
    base = repository.look_up("merge-base", *heads)
    if base is None and repository.is_shallow():
        raise CannotJudge("this clone lacks the merge base. Fetch it: git fetch --unshallow")
    return Three(base, heads[0], heads[1])


def _entries(repository: Repository, commit: str | None) -> Entries:
    return _listed(repository, "ls-tree", "-r", "--full-tree", commit) if commit else {}


def _listed(repository: Repository, command: str, *arguments: str) -> Entries:
    """The plain files of a tree or of the index."""
    entries = {}
    for line in repository.ask(command, "-z", *arguments).split("\0")[:-1]:
        details, _, inner = line.partition("\t")
        mode, name = details.replace(" blob ", " ").split()[:2]
        if mode.startswith("100"):
            entries[repository.outer_path(inner)] = f"{mode} {name}"
    return entries


def _stages(repository: Repository) -> Three[Entries]:
    stages: Three[Entries] = Three({}, {}, {})
    for line in repository.ask("ls-files", "-z", "--unmerged").split("\0")[:-1]:
        details, _, inner = line.partition("\t")
        entry, _, stage = details.rpartition(" ")
        stages[int(stage) - 1][repository.outer_path(inner)] = entry
    return stages


def _follow_renames(
    repository: Repository, commits: Three[str | None], entries: Three[Entries]
) -> None:
    """Give a file that one side renamed its new path in every version."""
    for commit, own in zip(commits[1:], entries[1:], strict=True):
        if not (commits.base and commit) or entries.base.keys() <= own.keys():
            continue
        options = "-r", "-z", "-M", "--diff-filter=R", "--name-status"
        words = repository.ask("diff-tree", *options, commits.base, commit).split("\0")
        for old, new in zip(words[1::3], words[2::3], strict=True):
            for each in entries:
                if entry := each.pop(repository.outer_path(old), None):
                    each.setdefault(repository.outer_path(new), entry)


def stage(repository: Repository, paths: Iterable[str]) -> None:
    lines = [repository.inner_path(path) for path in paths]
    _update_index(repository, lines, "--add", "--stdin")


def mark_unmerged(repository: Repository, paths: Iterable[str], trees: Three[Tree]) -> None:
    """Git then asks for them to be settled, and `git merge --abort` may discard them."""
    lines = []
    for path in paths:
        inner = repository.inner_path(path)
        entries: Mapping[int, str] = {
            number: tree.entries[path] for number, tree in enumerate(trees, 1) if tree.is_file(path)
        }
        no_object = "0" * len(next(iter(entries.values())).partition(" ")[2])
        lines += [f"0 {no_object}\t{inner}", *(f"{x} {n}\t{inner}" for n, x in entries.items())]
    _update_index(repository, lines, "--index-info")


def _update_index(repository: Repository, lines: list[str], *options: str) -> None:
    if not lines:
        return
    process = repository.start("update-index", "-z", *options)
    complaint = process.communicate(os.fsencode("".join(f"{each}\0" for each in lines)))[1]
    if process.returncode:
        reason = " ".join(os.fsdecode(complaint).split())
        raise CannotJudge(f"the files are merged, but git could not stage them: {reason}")
