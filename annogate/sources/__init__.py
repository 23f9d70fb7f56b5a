"""Where files come from. The work tree, a git revision and a dict in a test all look alike."""

import io
from abc import ABC, abstractmethod
from typing import BinaryIO

from annogate import limits
from annogate.errors import CannotJudge


class Unreadable(Exception):
    """A file is there, but cannot or must not be read."""

    def __init__(self, cause: str, next_step: str) -> None:
        super().__init__(cause, next_step)
        self.cause = cause
        self.next_step = next_step

    def refusal(self, path: str) -> CannotJudge:
        """For a file that the run cannot go on without."""
        return CannotJudge(f"{path}: {self.cause}. {self.next_step}")


def too_large(size: int) -> Unreadable:
    cause = f"its {size:,} bytes are over the limit of {limits.FILE_BYTES:,}"
    return Unreadable(cause, "Split it into smaller files.")


class MissingContent(CannotJudge):
    """Only a pointer to a file is at hand. The message has the command that gets the content."""


class Source(ABC):
    """Paths are relative to the working directory, with forward slashes. Line ends are those that
    git stores."""

    @abstractmethod
    def files(self, folder: str, *, ignored: bool = False) -> list[str]:
        """The files at any depth, sorted, less hidden ones and, unless asked, ignored ones."""

    @abstractmethod
    def is_file(self, path: str) -> bool: ...

    @abstractmethod
    def is_folder(self, path: str) -> bool: ...

    @abstractmethod
    def read(self, path: str) -> bytes | None:
        """The whole file, or None if there is none. Raises `Unreadable` or `MissingContent`."""

    def open(self, path: str) -> BinaryIO | None:
        """As `read`, for a file that need not fit in memory."""
        data = self.read(path)
        return None if data is None else io.BytesIO(data)

    def left_out(self, folder: str) -> list[tuple[str, str]]:
        """What git has in, at or around a folder that `files` cannot list: path and cause."""
        return []

    def describe(self, path: str) -> str:
        """How a message names the file."""
        return path
