"""What a format is. All that varies by format is behind `Format`, so shared code names none.

Each format is a package with one subclass, whose `__init__` imports nothing heavy.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING

from msgspec import Struct

from annogate.errors import CannotJudge

if TYPE_CHECKING:
    from annogate.findings import Fault
    from annogate.formats.reading import Reading
    from annogate.formats.settings import ReadingSettings
    from annogate.model import Document
    from annogate.sources import Source


class Likeness(IntEnum):
    NO = 0
    PLAUSIBLE = 1
    """It can be read in this format, but so could files that hold no annotations: any CSV."""
    LIKELY = 2
    """It may hold annotations. More of it is looked at, and then its name decides."""
    DAMAGED = 3
    """It is empty or broken, so its content does not tell. The files beside it decide."""
    CERTAIN = 4
    """It is an annotation file of this format, and is found without being named."""


class FileGroup(Struct, frozen=True, gc=False):
    """Files that are read as one."""

    path: str
    """The one that is given to `read`."""
    others: tuple[str, ...] = ()
    """The rest, whether or not they exist. The one that holds the text comes first."""


class Format:
    name: str
    title: str
    """Its heading in the manual of rules."""
    rule_modules: tuple[str, ...] = ()
    own_suffixes: tuple[str, ...] = ()
    """A file with one of these is of this format, unless it is certainly of another."""
    shared_suffixes: tuple[str, ...] = ()
    """A file with one of these is told by its content."""
    is_streamed = False
    """Its reader makes one record at a time, so a long file need not be held whole."""
    is_binary = False
    """`likeness` is given its head as Latin-1."""
    editor: str | None = None
    """The module that rewrites its files in place, for `lint --fix`."""
    merger: str | None = None
    """The module that merges three versions of a file, for `merge`."""
    writer: str | None = None
    """The module that writes documents in this format, for `convert`."""

    @property
    def groups_files(self) -> bool:
        """Whether its files are found by `group`, and not one at a time."""
        return type(self).group is not Format.group

    def likeness(self, head: str, settings: ReadingSettings) -> Likeness:
        """How well the start of a file fits. It may end in the middle of a line."""
        return Likeness.NO

    def confirms(self, head: bytes) -> bool:
        """A stricter test, for a file that is certain by `likeness` but has an unusual suffix."""
        return True

    def shares_labels(self, head: str, beside: str, settings: ReadingSettings) -> bool:
        """Whether a doubtful file has the labels of a certain one beside it, in the same place."""
        return False

    def read(self, reading: Reading) -> Iterator[Document]:
        """The file's documents. Faults go to `reading`, as does its `summary`."""
        raise NotImplementedError

    def read_predictions(self, reading: Reading) -> Iterator[tuple[Document, Document]]:
        """The gold and the predicted documents of a file that holds both."""
        raise CannotJudge(
            f"there is nothing to score against {reading.path}. Name a candidate after it; only a "
            "file that holds both gold and predictions stands alone."
        )

    def group(self, paths: Sequence[str], source: Source) -> Iterable[FileGroup]:
        """For a format that spreads a document over files: its groups among a folder's files."""
        return ()

    def group_of(self, path: str, source: Source) -> FileGroup | None:
        """As `group`, for one file that was named. Any file of a group brings the group."""
        return None

    def strays(self, unclaimed: Sequence[str], own: Sequence[str]) -> Iterable[tuple[str, Fault]]:
        """The files beside its own that look like the leftover part of a group."""
        return ()

    def is_companion(self, path: str) -> bool:
        """Whether a file, by its name, declares types or a grammar for this format's files."""
        return False

    def governed_by(self, path: str, source: Source, settings: ReadingSettings) -> Iterable[str]:
        """The files and folders that such a companion governs."""
        return ()

    def lint_companion(self, reading: Reading) -> bool:
        """Check a companion that governs no file yet, and say whether it could be."""
        return False
