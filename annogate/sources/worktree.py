"""The files on disk.

A pull request controls its links, its DTDs and its settings, and reports quote what is read. So
nothing is read outside the repository, save what the command line names.
"""

import errno
import io
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import cached_property
from typing import BinaryIO

from annogate import limits
from annogate.paths import child, covers, folder_of, is_hidden, is_within, leading_parts, relative
from annogate.sources import MissingContent, Source, Unreadable, line_ends, pointers, too_large
from annogate.sources.git import Distrusted, Repository, git_program

_SMALL_BYTES = 64 * 1024
"""A file of this size is quicker to read whole than to open as a stream."""
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_HEAD_BYTES = 64 * 1024

OUTSIDE_CONE = "it is outside the sparse checkout (`git sparse-checkout add` brings it in)"
NOT_CHECKED_OUT = "it is a submodule that is not checked out (run `git submodule update --init`)"


class WorkTree(Source):
    def __init__(
        self,
        repository: Repository | None,
        home: str = ".",
        named: Iterable[str] = (),
        *,
        tracked_only: bool = False,
        data_paths: Iterable[str] = (),
        is_companion: Callable[[str], bool] | None = None,
    ) -> None:
        """`home` bounds the reading when there is no repository. `named` is what the user typed.

        With `tracked_only`, a file that is ignored or not yet added to git is absent, as it will
        be in a clone. The exception is one of `data_paths` that git keeps nothing of.
        """
        self.repository = repository if git_program() else None
        self._home = os.path.realpath(repository.root if repository else home)
        self._named_roots: list[str] = [] if repository else [self._home]
        self._tracked_only = tracked_only and self.repository is not None
        self._data_paths, self._is_companion = tuple(data_paths), is_companion
        self._open_folders: set[str] = set()
        self._holders: dict[str, Repository | None] = {}
        self._listed: dict[tuple[str, ...], frozenset[str]] = {}
        for path in named:
            # A named path within the repository may itself be a pull request's link.
            if not (repository and repository.contains(path)):
                folder = path if os.path.isdir(path) else folder_of(path)
                self._named_roots += map(os.path.realpath, (folder, path))

    def files(self, folder: str, *, ignored: bool = False) -> list[str]:
        """Links to folders are listed with a final slash, and not followed."""
        self.require_inside(folder)
        if not ignored and self._is_ignored(folder):
            return []
        found, waiting = [], [folder]
        while waiting:
            current = waiting.pop()
            prefix, holder = child(current, ""), self._holder(current)
            skipped = frozenset() if ignored else self._ignored(holder)
            for entry in _entries(current):
                path = prefix + entry.name
                if entry.name[0] == "." or path in skipped:
                    continue
                if entry.is_file(follow_symlinks=False):
                    found.append(path)
                elif not entry.is_dir(follow_symlinks=False):
                    found.append(f"{path}/" if os.path.isdir(path) else path)
                elif not _holds_packages(path):
                    waiting.append(path)
        if self._tracked_only:
            found = [path for path in found if not self._is_absent_in_clone(path.rstrip("/"))]
        return sorted(found)

    def left_out(self, folder: str) -> list[tuple[str, str]]:
        with suppress(Distrusted):
            if self.repository:
                return at_folder(_not_checked_out(self.repository), folder)
        return []

    def is_file(self, path: str) -> bool:
        try:
            return self._size(path) is not None
        except MissingContent:
            return True
        except Unreadable:
            # A bad link is there, and reading it will say what is wrong with it.
            return os.path.islink(path) or self._is_inside(path)

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(path)

    def read(self, path: str) -> bytes | None:
        size = self._size(path)
        return None if size is None else self._content(path, size)

    def _content(self, path: str, size: int) -> bytes:
        data = self._on_disk(path, size)
        pointers.refuse(data, path)
        return data.replace(b"\r\n", b"\n") if self._is_converted(path, data) else data

    def open(self, path: str) -> BinaryIO | None:
        size = self._size(path)
        if size is None:
            return None
        if size <= _SMALL_BYTES:
            return io.BytesIO(self._content(path, size))
        try:
            with ExitStack() as on_failure:
                file = on_failure.enter_context(open(path, "rb"))
                head = file.read(_HEAD_BYTES)
                file.seek(0)
                pointers.refuse(head, path)
                if len(head) == _HEAD_BYTES:  # It may end in the middle of a CRLF.
                    head = head.removesuffix(b"\r")
                is_converted = self._is_converted(path, head)
                on_failure.pop_all()
        except OSError as error:
            raise _failure(error) from None
        return line_ends.with_lf(file) if is_converted else file

    def converts_line_ends(self, path: str) -> bool:
        """Whether the file has CRLF on disk where git stores LF, and `read` gives LF."""
        size = self._size(path)
        return size is not None and self._is_converted(path, self._on_disk(path, size))

    def is_outside_git(self, path: str) -> bool:
        """Whether it is data that no commit has: gold that is downloaded, or a model's output."""
        if self.repository is None or not self.repository.contains(path):
            return True
        return any(covers(each, path) for each in self._untracked_data)

    def _is_converted(self, path: str, data: bytes) -> bool:
        if b"\r" not in data or b"\r\n" not in data:  # The first search is much the quicker.
            return False
        real = relative(os.path.realpath(path)) if os.path.islink(path) else path
        holder = self._holder(folder_of(real))
        with suppress(Distrusted):
            if holder and not self._is_ignored(real):
                return line_ends.stored_with_lf(holder, real, data)
        return False

    def _on_disk(self, path: str, size: int) -> bytes:
        if size > limits.FILE_BYTES:
            raise too_large(size)
        # A buffered file object would take as long again as the read, for each of many small files.
        try:
            descriptor = os.open(path, _READ_FLAGS)
            try:
                data = os.read(descriptor, size)
                while len(data) < size and (more := os.read(descriptor, size - len(data))):
                    data += more
                return data
            finally:
                os.close(descriptor)
        except OSError as error:
            raise _failure(error) from None

    def require_inside(self, path: str) -> None:
        if not (self._is_inside(path) or self._is_behind_local_link(path)):
            raise Unreadable(
                "it leads outside the project, where nothing is read",
                "Move it into the project, or name its real folder on the command line.",
            )

    def _size(self, path: str) -> int | None:
        """The size of a file that may be read."""
        if self._tracked_only and self._is_absent_in_clone(path):
            return None
        try:
            status = os.lstat(path)
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return None
        except OSError as error:
            if error.errno == errno.EINVAL:  # No file can have this name: on Windows, any glob.
                return None
            raise _failure(error) from None
        if stat.S_ISLNK(status.st_mode):
            self.require_inside(path)
            try:
                status = os.stat(path)
            except OSError as error:
                pointers.refuse(os.fsencode(os.readlink(path)), path)
                raise Unreadable(
                    f"it is a broken link: {error.strerror}", "Mend the link."
                ) from None
        elif (folder := folder_of(path)) not in self._open_folders:
            self.require_inside(path)
            if self._is_inside(folder):
                self._open_folders.add(folder)
        if stat.S_ISREG(status.st_mode):
            return status.st_size
        if stat.S_ISDIR(status.st_mode):
            return None
        raise Unreadable("it is a pipe or a device", "Save its content to a file.")

    def _is_inside(self, path: str) -> bool:
        real = os.path.realpath(path).replace(os.sep, "/")
        # Git's own folder holds tokens; only the files that git-annex keeps there are data.
        if "/.git/" in f"{real}/".lower().replace("/.git/annex/objects/", "/"):
            return False
        roots = [root.replace(os.sep, "/") for root in (self._home, *self._named_roots)]
        if any(is_within(real, root) for root in roots):
            return True
        # Outside a repository, a corpus may keep a companion in any folder above it.
        is_above = any(is_within(root, real.rpartition("/")[0]) for root in roots[1:])
        return is_above and self._is_companion is not None and self._is_companion(real)

    def _is_behind_local_link(self, path: str) -> bool:
        """Whether the way out is a link that git does not track, which no pull request made."""
        if self.repository is None:
            return False
        inner = self.repository.inner_path(path)
        links = [p for p in leading_parts(inner) if os.path.islink(os.path.join(self._home, p))]
        if ".." in inner.split("/") or not links:
            return False
        # A submodule's links are not in this repository's index, and a pull request can bring them.
        outer = [self.repository.outer_path(link) for link in links]
        with suppress(Distrusted):
            holders = ((self.repository.holder(link), link) for link in outer)
            return not any(each.list_paths("--", each.inner_path(link)) for each, link in holders)
        return False

    def _holder(self, folder: str) -> Repository | None:
        """The repository, or the submodule, that a folder's files belong to."""
        if folder not in self._holders:
            own = self.repository
            is_inside = own is not None and own.contains(folder)
            self._holders[folder] = own.holder(child(folder, "_")) if own and is_inside else None
        return self._holders[folder]

    def _is_absent_in_clone(self, path: str) -> bool:
        is_untracked = self._is_among(path, self._untracked)
        return is_untracked or (self._is_ignored(path) and not self.is_outside_git(path))

    def _is_ignored(self, path: str) -> bool:
        return self._is_among(path, self._ignored)

    def _is_among(self, path: str, listing: Callable[[Repository | None], frozenset[str]]) -> bool:
        """Whether git lists the path, or a folder above it."""
        while True:
            folder = folder_of(path)
            if path in listing(self._holder(folder)):
                return True
            if folder == path:
                return False
            path = folder

    def _ignored(self, repository: Repository | None) -> frozenset[str]:
        return self._others(repository, "--ignored", "--directory")

    def _untracked(self, repository: Repository | None) -> frozenset[str]:
        return self._others(repository)

    def _others(self, repository: Repository | None, *options: str) -> frozenset[str]:
        if repository is None:
            return frozenset()
        key = repository.root, *options
        if key not in self._listed:
            try:
                listed = repository.list_paths("--others", "--exclude-standard", *options)
            except Distrusted:
                listed = []  # A run that needs no history goes on, as it does without git.
            self._listed[key] = frozenset(listed)
        return self._listed[key]

    @cached_property
    def _untracked_data(self) -> list[str]:
        assert self.repository
        # A .gitkeep does not make a folder of predictions part of the repository.
        tracked = [p for p in self.repository.list_paths() if os.path.basename(p)[:1] != "."]
        return [
            each
            for each in self._data_paths
            if not any(covers(each, path) or is_within(each, path) for path in tracked)
        ]


def at_folder(left_out: Iterable[tuple[str, str]], folder: str) -> list[tuple[str, str]]:
    """The entries that lie in a folder and are not hidden, or that the folder lies in."""
    inside = len(child(folder, ""))
    return sorted(
        (path, cause)
        for path, cause in left_out
        if is_within(folder, path) or (is_within(path, folder) and not is_hidden(path[inside:]))
    )


def _not_checked_out(repository: Repository) -> Iterator[tuple[str, str]]:
    for path in repository.index.sparse:
        yield path, OUTSIDE_CONE
    for path in repository.index.submodules:
        if submodule := repository.nested(path):
            yield from _not_checked_out(submodule)
        else:
            yield path, NOT_CHECKED_OUT


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except OSError as error:
        cause = f"the folder {relative(folder)} cannot be listed: {error.strerror}"
        raise Unreadable(cause, "Check its permissions, or exclude it.") from None


def _holds_packages(folder: str) -> bool:
    return folder.endswith(("node_modules", "site-packages", "__pycache__"))


def _failure(error: OSError) -> Unreadable:
    return Unreadable(f"it cannot be read: {error.strerror}", "Check the file's permissions.")
