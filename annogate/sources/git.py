"""Running git. Only `annogate merge` asks it to write, to stage what it merged."""

import os
import posixpath
import re
import shutil
import subprocess
import sys
import weakref
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import IO, Any

from msgspec import Struct

from annogate import limits
from annogate.errors import CannotJudge
from annogate.paths import folders_above, relative
from annogate.sources import too_large

SUBMODULE_MODE = "160000"
# A hook is given these for its own repository. They would mislead git in any other.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_ATTRIBUTES = ("text", "crlf", "eol", "filter", "ident", "working-tree-encoding")
# A request must fit into a pipe, since no answer is read until all of it is written.
_ASKED_AT_ONCE = 60
_PATH_CHARACTERS_AT_ONCE = 800
# In `git ls-files -v --stage`, S is skip-worktree, and lower case is assume-unchanged.
_SPECIAL_ENTRY = re.compile(rf"\0(?=[Sa-z]|. {SUBMODULE_MODE})(.) (\d+) \w+ \d\t([^\0]*)")


class Distrusted(CannotJudge):
    """The repository belongs to another user, so git will say nothing about it."""


class Blob(Struct, frozen=True):
    id: str
    data: bytes


class Index(Struct):
    """The entries of git's index that are not plain files in the work tree."""

    submodules: list[str] = []
    sparse: set[str] = set()
    """Outside the cone of a sparse checkout."""
    unwatched: list[str] = []
    """Marked assume-unchanged or skip-worktree, so that `git diff` does not look at them."""


def git_program() -> str | None:
    """Git's full path. For a bare name, Windows looks first in the working directory, where a pull
    request can put a program."""
    name = "git.exe" if sys.platform == "win32" else "git"
    paths = (os.path.join(folder, name) for folder in os.get_exec_path() if os.path.isabs(folder))
    return next(filter(shutil.which, paths), None)


class _Batch:
    """A git command that stays running, and answers one request at a time."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.process, self.owner = process, os.getpid()
        self.close = weakref.finalize(self, _stop, process, self.owner)

    def request(self, request: bytes) -> IO[bytes]:
        assert self.process.stdin and self.process.stdout
        with suppress(BrokenPipeError):  # The empty answer will tell.
            self.process.stdin.write(request)
            self.process.stdin.flush()
        return self.process.stdout


def _stop(process: "subprocess.Popen[bytes]", owner: int) -> None:
    if owner == os.getpid():
        # Killed, since a forked worker may still hold its input open.
        with suppress(BrokenPipeError), process:
            process.kill()


class Repository:
    def __init__(self, root: str, git_folder: str | None = None) -> None:
        """`git_folder` is for a work tree that has no .git of its own."""
        self.root = root
        self._placing = {"GIT_DIR": git_folder, "GIT_WORK_TREE": root} if git_folder else {}
        self._way_up = relative(root)
        self._way_down = self._from_root(".")
        self._batches: dict[tuple[str, ...], _Batch] = {}
        self._attributes: dict[str, Mapping[str, str]] = {}
        self._nested: dict[str, Repository] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_batches": {}}

    def close(self) -> None:
        for repository in self._nested.values():
            repository.close()
        while self._batches:
            self._batches.popitem()[1].close()

    @classmethod
    def around(cls, path: str) -> "Repository | None":
        # Looked for here and not by git, which would also take a committed folder that is shaped
        # like a bare repository, and obey its config.
        root = _root_above(path)
        return cls(root) if root else None

    def nested(self, folder: str) -> "Repository | None":
        """The submodule, or other clone, that is checked out at a folder of the work tree."""
        if folder not in self._nested and _is_root(folder) and not os.path.islink(folder):
            self._nested[folder] = Repository(os.path.abspath(folder))
        return self._nested.get(folder)

    def holder(self, path: str) -> "Repository":
        """This repository, or the one inside it that a file belongs to."""
        folder = posixpath.dirname(self.inner_path(path))
        while folder and not folder.endswith(".."):
            if repository := self.nested(self.outer_path(folder)):
                return repository
            folder = posixpath.dirname(folder)
        return self

    def contains(self, path: str) -> bool:
        """Whether the path lies in the work tree, going by its name and following no link."""
        root = os.path.normcase(self.root)
        return root in folders_above(os.path.normcase(os.path.abspath(path)))

    def inner_path(self, path: str) -> str:
        """From a path relative to the working directory, to one relative to the root."""
        if self._way_down.startswith("..") or path.startswith("..") or os.path.isabs(path):
            return self._from_root(path)
        return path if self._way_down == "." else posixpath.normpath(f"{self._way_down}/{path}")

    def _from_root(self, path: str) -> str:
        try:
            return os.path.relpath(path, self.root).replace(os.sep, "/")
        except ValueError:  # On another drive of Windows, which is outside like any other `../`.
            return f"../{os.path.abspath(path).replace(os.sep, '/')}"

    def outer_path(self, inner: str) -> str:
        if self._way_down == ".":
            return inner
        if inner.startswith(f"{self._way_down}/"):
            return inner[len(self._way_down) + 1 :] or "."
        return relative(f"{self._way_up}/{inner}")

    @cached_property
    def git_folder(self) -> str:
        return self.ask("rev-parse", "--absolute-git-dir").strip()

    @cached_property
    def common_folder(self) -> str:
        """The part of git's folder that linked work trees share."""
        return os.path.join(self.root, self.ask("rev-parse", "--git-common-dir").strip())

    @cached_property
    def index(self) -> Index:
        index = Index()
        listed = self.ask("ls-files", "-z", "-v", "--stage")
        for tag, mode, inner in _SPECIAL_ENTRY.findall(f"\0{listed}"):
            path = self.outer_path(inner)
            if mode == SUBMODULE_MODE:
                index.submodules.append(path)
            elif tag in "Ss" and not os.path.lexists(path):
                index.sparse.add(path)
            else:
                index.unwatched.append(path)
        return index

    @cached_property
    def autocrlf(self) -> bool:
        value = self.look_up("config", "--type=bool-or-str", "core.autocrlf")
        return value not in (None, "false")

    @cached_property
    def _environment(self) -> dict[str, str]:
        dropped = () if self.root == _root_above(".") else _HOOK_VARIABLES
        kept = {name: value for name, value in os.environ.items() if name not in dropped}
        return kept | self._placing | {"GIT_FLUSH": "1", "GIT_LFS_SKIP_SMUDGE": "1"}

    def start(self, *arguments: str) -> "subprocess.Popen[bytes]":
        if (git := git_program()) is None:
            raise CannotJudge(
                "git is not on the PATH, and it is needed to read this repository. Install git, or "
                "compare with a folder by --baseline."
            )
        return subprocess.Popen(
            [git, "--literal-pathspecs", "--no-optional-locks", *arguments],
            cwd=self.root,
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    def ask(self, *arguments: str) -> str:
        return self.answer(self.start(*arguments))

    def answer(self, process: "subprocess.Popen[bytes]") -> str:
        output, complaint = process.communicate()
        if process.returncode:
            raise self._failure(complaint)
        return os.fsdecode(output)

    def _failure(self, complaint: bytes) -> CannotJudge:
        if b"safe.directory" in complaint:
            import shlex

            return Distrusted(
                f"git will not read {self.root}, which belongs to another user (dubious "
                "ownership). If you trust it, run: git config --global --add safe.directory "
                + shlex.quote(self.root.replace(os.sep, "/"))
            )
        return CannotJudge(f"git failed in {self.root}: {' '.join(os.fsdecode(complaint).split())}")

    def blob(self, name: str) -> Blob | None:
        """A file as it is stored, by its id or as `REVISION:PATH`; None if git does not have it."""
        return None if "\n" in name else self.blobs([name])[0]

    def blobs(self, names: Sequence[str]) -> list[Blob | None]:
        found = []
        for start in range(0, len(names), _ASKED_AT_ONCE):
            asked, batch = names[start : start + _ASKED_AT_ONCE], self._batch("cat-file", "--batch")
            output = batch.request(os.fsencode("".join(f"{name}\n" for name in asked)))
            found += [self._next_blob(batch, output) for _ in asked]
        return found

    def _next_blob(self, batch: _Batch, output: IO[bytes]) -> Blob | None:
        answer = output.readline()
        if not answer:
            raise self._failure(batch.process.communicate()[1])
        header = re.fullmatch(rb"(\w+) (\w+) (\d+)\n", answer)
        if header is None:
            return None
        size = int(header[3])
        if size > limits.FILE_BYTES:
            batch.close()
            raise too_large(size)
        data = output.read(size)
        output.read(1)
        return Blob(header[1].decode(), data) if header[2] == b"blob" else None

    def attributes(self, path: str) -> Mapping[str, str]:
        """Those that make git convert the file, if they are given: `set`, `unset` or a value."""
        self.load_attributes([path])
        return self._attributes[path]

    def load_attributes(self, paths: Iterable[str]) -> None:
        unknown = [path for path in paths if path not in self._attributes]
        while unknown:
            asked = [unknown.pop()]
            while unknown and sum(map(len, asked)) < _PATH_CHARACTERS_AT_ONCE:
                asked.append(unknown.pop())
            batch = self._batch("check-attr", "--stdin", "-z", *_ATTRIBUTES)
            output = batch.request(os.fsencode("".join(f"{self.inner_path(x)}\0" for x in asked)))
            # For each attribute of each path, git writes the path, the name and the value.
            answer, awaited = b"", 3 * len(_ATTRIBUTES) * len(asked)
            while awaited > 0:
                more = os.read(output.fileno(), 65_536)
                if not more:
                    raise self._failure(batch.process.communicate()[1])
                answer += more
                awaited -= more.count(b"\0")
            values = iter(os.fsdecode(answer).split("\0")[2::3])
            for path in asked:
                own = zip(_ATTRIBUTES, values, strict=False)
                self._attributes[path] = {name: x for name, x in own if x != "unspecified"}

    def _batch(self, *arguments: str) -> _Batch:
        batch = self._batches.get(arguments)
        # Each worker starts its own.
        if batch is None or batch.owner != os.getpid() or batch.process.returncode is not None:
            batch = self._batches[arguments] = _Batch(self.start(*arguments))
        return batch

    def look_up(self, *arguments: str) -> str | None:
        """As `ask`, for a question to which git may answer no, by exit code 1."""
        process = self.start(*arguments)
        try:
            return self.answer(process).strip()
        except CannotJudge:
            if process.returncode == 1:
                return None
            raise

    def commit(self, revision: str) -> str | None:
        """The id of a commit that is in this clone."""
        if revision.startswith("-"):
            return None
        # Without ^{commit}, git vouches for any full id, present or not.
        return self.look_up("rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}")

    def parents(self, commit: str) -> list[str]:
        """A commit names its parents even in a shallow clone, which does not have them."""
        header = self.ask("cat-file", "commit", commit).partition("\n\n")[0]
        return [line.split()[1] for line in header.split("\n") if line.startswith("parent ")]

    def is_shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository").strip() == "true"

    def could_hold(self, path: str) -> bool:
        """Whether a commit could ever have the file: it is inside, and is not ignored."""
        holder = self.holder(path)
        if holder is not self and relative(holder.root) in self.index.submodules:
            return holder.could_hold(path)
        inner = self.inner_path(path)
        listed = "--cached", "--others", "--exclude-standard", "--", inner
        return not inner.startswith("../") and bool(self.list_paths(*listed))

    def list_paths(self, *options: str) -> list[str]:
        """What `git ls-files` lists. A folder that is listed whole has no final slash."""
        listed = self.ask("ls-files", "-z", *options).split("\0")[:-1]
        return [self.outer_path(inner.rstrip("/")) for inner in listed]


def _is_root(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, ".git"))


def _root_above(path: str) -> str | None:
    return next(filter(_is_root, folders_above(path)), None)
