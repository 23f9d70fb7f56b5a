"""The files of a git revision, read from git's objects without touching the work tree."""

import os
import posixpath
import shlex
from bisect import bisect_left
from collections.abc import Sequence

from annogate.errors import CannotJudge
from annogate.paths import child, is_excluded, is_hidden, is_within, leading_parts
from annogate.sources import MissingContent, Source, Unreadable, pointers, stored
from annogate.sources.base_ref import Base
from annogate.sources.git import SUBMODULE_MODE, Blob, Repository
from annogate.sources.worktree import NOT_CHECKED_OUT, OUTSIDE_CONE, at_folder

_LINK_MODE = "120000"
_MOST_LINKS = 40
_REMOVED = "it was a submodule, and this clone does not have its files"


class Revision(Source):
    """A commit, with the commits that it names in the submodules that are checked out.

    `present` is what it is compared with: the work tree, or the files of the revision `later`. A
    file that is the same there is read from there: that is quicker, and fetches nothing in a
    partial clone.
    """

    def __init__(
        self,
        repository: Repository,
        base: Base,
        present: Source,
        later: "Revision | None" = None,
    ) -> None:
        self.base = base
        self.exclusions: Sequence[tuple[str, ...]] = [()]
        """Each corpus's `exclude`. A submodule that all of them leave out needs no commit."""
        self._repository, self._present = repository, present
        self._entries: dict[str, str] = {}
        """By path: the mode, the kind and the id."""
        self._last_read = "", b""
        self._links: dict[str, str] = {}
        self._submodules: dict[str, str] = {}
        """By path: the commit."""
        self._left_out: dict[str, str] = {}
        self.lacking: dict[str, str] = {}
        """By a submodule's path: the commit that is named here, and that its clone lacks."""
        self.changed: set[str] = set()
        """The paths whose present content may not be that of the revision, submodules too."""
        if base.commit:
            self._load(repository, base.commit, against_work_tree=later is None)
        if later:
            differing = self._entries.items() ^ later._entries.items()
            differing |= self._submodules.items() ^ later._submodules.items()
            self.changed = {path for path, _ in differing}
        self.changed |= {link for link in self._links if self._resolved(link) in self.changed}
        since = self.changed | later.changed if later else self.changed
        self._has_own_attributes = any(path.endswith(stored.ATTRIBUTES_FILE) for path in since)
        self._paths = sorted(path for path in self._entries if path not in self._left_out)

    def _load(self, repository: Repository, commit: str, *, against_work_tree: bool) -> None:
        plainly = "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty"
        diff = None
        if against_work_tree:
            diff = repository.start("diff", "--name-only", "-z", *plainly, commit, "--")
        submodules, links = {}, []
        for entry in repository.ask("ls-tree", "-r", "-z", "--full-tree", commit).split("\0")[:-1]:
            details, _, inner = entry.partition("\t")
            path = repository.outer_path(inner)
            if details.startswith(SUBMODULE_MODE):
                submodules[path] = details.split()[2]
                continue
            self._entries[path] = details
            if details.startswith(_LINK_MODE):
                links.append(path)
        if diff:
            self.changed.update(
                map(repository.outer_path, repository.answer(diff).split("\0")[:-1])
            )
            self.changed.update(filter(self._differs, repository.index.unwatched))
        self._left_out |= dict.fromkeys(repository.index.sparse, OUTSIDE_CONE)
        for path in links:
            if path not in self._left_out:
                target = self._blob(path).data
                if not pointers.annex_key(target):
                    self._links[path] = os.fsdecode(target)
        self._submodules |= submodules
        for path, named in submodules.items():
            submodule = repository.nested(path)
            if submodule is None:
                is_kept = path in repository.index.submodules
                self._left_out[path] = NOT_CHECKED_OUT if is_kept else _REMOVED
            elif submodule.commit(named):
                self._load(submodule, named, against_work_tree=against_work_tree)
            else:
                self.lacking[path] = named

    def _differs(self, path: str) -> bool:
        try:
            data = self._present.read(path)
        except (Unreadable, MissingContent):
            return True
        return data is None or self.blob_id_of(data) != self.blob_id(path)

    def has_changed(self, path: str) -> bool:
        if path in self._entries or path in self._submodules:
            return path in self.changed
        return not self._links or self._resolved(path) in self.changed or not self.is_file(path)

    def blob_id(self, path: str) -> str | None:
        details = self._entries.get(path)
        return details and details.rpartition(" ")[2]

    def unchanged_blob_id(self, path: str) -> str | None:
        """The id of a file that git knows to be the same at present."""
        is_same = path not in self.changed and path not in self._left_out
        return self.blob_id(path) if is_same else None

    def blob_id_of(self, data: bytes) -> str:
        """The id that git would give this content."""
        import hashlib

        algorithm = "sha256" if len(self.base.commit or "") == 64 else "sha1"
        blob = b"blob %d\0%b" % (len(data), data)
        return hashlib.new(algorithm, blob, usedforsecurity=False).hexdigest()

    def files(self, folder: str, *, ignored: bool = False) -> list[str]:
        resolved = self._resolved(folder)
        self._require_commits(resolved, and_below=True)
        prefix, real = child(folder, ""), child(resolved, "")
        found = []
        for path in self._paths[bisect_left(self._paths, real) :]:
            if not path.startswith(real):
                break
            if not is_hidden(path[len(real) :]):
                found.append(prefix + path[len(real) :])
        return found

    def left_out(self, folder: str) -> list[tuple[str, str]]:
        return at_folder(self._left_out.items(), folder)

    def is_file(self, path: str) -> bool:
        real = self._resolved(path)
        self._require_commits(real)
        return real in self._entries and real not in self._left_out

    def is_folder(self, path: str) -> bool:
        real = self._resolved(path)
        self._require_commits(real)
        prefix = child(real, "")
        position = bisect_left(self._paths, prefix)
        if position < len(self._paths) and self._paths[position].startswith(prefix):
            return True
        return any(is_within(submodule, real) for submodule in self.lacking)

    def read(self, path: str) -> bytes | None:
        if not self.is_file(path):
            # A link that leaves the tree leads where it did before.
            is_unchanged_link = path in self._links and path not in self.changed
            return self._present.read(path) if is_unchanged_link else None
        real = self._resolved(path)
        data = None if real in self.changed else self._present.read(real)
        if data is not None:
            return data
        # A file is asked for to tell its format, and again to be read.
        if self._last_read[0] != real:
            repository, commit = self._origin(real)
            data = stored.content(
                repository,
                real,
                self._blob(real),
                self.describe(path),
                commit,
                has_own_attributes=self._has_own_attributes,
            )
            self._last_read = real, data
        return self._last_read[1]

    def describe(self, path: str) -> str:
        return f"{path} at {self.base.name}"

    def _require_commits(self, path: str, *, and_below: bool = False) -> None:
        """Without its commit, a submodule's files would pass for new ones."""
        for submodule, commit in self.lacking.items():
            is_reached = is_within(path, submodule) or (and_below and is_within(submodule, path))
            if is_reached and not all(
                is_excluded(f"{submodule}/", each) for each in self.exclusions
            ):
                raise CannotJudge(
                    f"the submodule {submodule} does not have the commit that {self.base.name} "
                    "names. Exclude it if it holds no annotations, or fetch it: "
                    f"git -C {shlex.quote(submodule)} fetch origin {commit}"
                )

    def _origin(self, path: str) -> tuple[Repository, str]:
        """The repository and the commit that a file is in."""
        folder = max((each for each in self._submodules if is_within(path, each)), default=None)
        if folder and (submodule := self._repository.nested(folder)):
            return submodule, self._submodules[folder]
        return self._repository, self.base.commit or ""

    def _resolved(self, path: str) -> str:
        """The path with the revision's links followed. A circle of them leads nowhere."""
        if not self._links:
            return path
        for _ in range(_MOST_LINKS):
            link = next((part for part in leading_parts(path) if part in self._links), None)
            if link is None:
                return path
            target = self._links[link] + path[len(link) :]
            path = posixpath.normpath(posixpath.join(posixpath.dirname(link), target))
        return "\0"

    def _blob(self, path: str) -> Blob:
        blob = self._origin(path)[0].blob(self.blob_id(path) or "")
        if blob is None:
            raise CannotJudge(
                f"git does not have {self.describe(path)}. Fetch it: git fetch --refetch origin"
            )
        return blob
