"""Sources that take each path from one of two others."""

from abc import abstractmethod
from typing import BinaryIO

from annogate.sources import Source
from annogate.sources.revision import Revision
from annogate.sources.worktree import WorkTree


class _Routed(Source):
    @abstractmethod
    def _holder(self, path: str) -> Source: ...

    def files(self, folder: str, *, ignored: bool = False) -> list[str]:
        return self._holder(folder).files(folder, ignored=ignored)

    def left_out(self, folder: str) -> list[tuple[str, str]]:
        return self._holder(folder).left_out(folder)

    def is_file(self, path: str) -> bool:
        return self._holder(path).is_file(path)

    def is_folder(self, path: str) -> bool:
        return self._holder(path).is_folder(path)

    def read(self, path: str) -> bytes | None:
        return self._holder(path).read(path)

    def open(self, path: str) -> BinaryIO | None:
        return self._holder(path).open(path)


class Beside(_Routed):
    """A few files in memory, beside those of another source."""

    def __init__(self, few: Source, rest: Source) -> None:
        self._few, self._rest = few, rest

    def _holder(self, path: str) -> Source:
        return self._few if self._few.is_file(path) else self._rest


class Pushed(_Routed):
    """The files of the commit that is being pushed, which need not be the one that is checked out.

    Data that git does not keep, such as gold in another folder, still comes from the disk.
    """

    def __init__(self, revision: Revision, work_tree: WorkTree) -> None:
        self._revision, self._work_tree = revision, work_tree

    def _holder(self, path: str) -> Source:
        is_committed = self._revision.is_file(path) or self._revision.is_folder(path)
        if is_committed or not self._work_tree.is_outside_git(path):
            return self._revision
        return self._work_tree
