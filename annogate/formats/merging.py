"""What a format's merger is given, and the steps that all mergers share.

A format's `merger` module has a function `merge(job)`, which gives the merged text of each of the
document's files. Where the sides conflict, it takes the job's preferred side and says why. It is
then run for the other side too, and the lines in which the two results differ get the markers.
A module sets `HAS_SENTENCE_BLOCKS` if a fault on one line is a fault of all between two blank ones.
"""

import re
import string
from collections.abc import Callable, Iterable, Sequence
from typing import Final, Generic, NamedTuple, TypeAlias, TypeVar

from annogate.formats.settings import ReadingSettings
from annogate.formats.summary import Summary
from annogate.model import Document
from annogate.sources import Source
from annogate.wording import quoted

_Value = TypeVar("_Value")
_Version = TypeVar("_Version", covariant=True)
_Other = TypeVar("_Other")
_Name = TypeVar("_Name", str, int)

BASE: Final = 0
OURS: Final = 1
THEIRS: Final = 2
SIDE_NAMES: Final = ("the base", "ours", "theirs")
_MOST_DIGITS = 18


class CannotMerge(Exception):
    """The message says why, as a clause. The file is left as it is."""


class Three(NamedTuple, Generic[_Version]):
    base: _Version
    ours: _Version
    theirs: _Version

    def map(self, function: Callable[[_Version], _Other]) -> "Three[_Other]":
        return Three(function(self.base), function(self.ours), function(self.theirs))

    @property
    def clashes(self) -> bool:
        return self.base != self.ours != self.theirs != self.base

    @property
    def changed(self) -> _Version:
        """The one that is not as the base has it; ours, if they clash."""
        return self.theirs if self.ours == self.base else self.ours


Places: TypeAlias = Three[int | None]
"""Where each version has one and the same thing, if it has it."""


class Job:
    def __init__(
        self,
        path: str,
        settings: ReadingSettings,
        texts: Callable[[str], Three[str]],
        companion: Callable[[str], tuple[Three[str], str]],
        documents: Callable[[int], list[Document]],
        summary: Callable[[int], Summary],
        source: Source,
        preferred: int,
    ) -> None:
        self.path, self.settings, self.preferred = path, settings, preferred
        self.texts = texts
        """A file's versions, with no byte order mark, and with LF after every line."""
        self.companion = companion
        """The versions of a text that offsets point into, and that text as it is merged."""
        self.documents = documents
        """A version of the file as its reader gives it. This costs a reading."""
        self.summary = summary
        """What the reader took each field of a version for. This costs the same reading."""
        self.source = source
        """To ask which files there are."""
        self.conflicts: list[str] = []
        self.renumbered: list[str] = []
        """The ids of documents, rows or sentences that had to change, as `3 is now 4`."""

    def choose(self, values: Three[_Value], describe: Callable[[Three[_Value]], str]) -> _Value:
        if not values.clashes:
            return values.changed
        self.conflicts.append(describe(values))
        return values[self.preferred]

    def keep_or_delete(self, values: Three[_Value], what: str) -> _Value:
        """For a thing that one side no longer has."""
        return self.choose(values, lambda _: deleted_and_edited(what, not values.ours))


def differing(what: str) -> Callable[[Three[str | None] | Three[str]], str]:
    """Words a conflict over one value."""

    def describe(values: Three[str | None] | Three[str]) -> str:
        own, other = ("nothing" if each is None else quoted(each.strip('"')) for each in values[1:])
        return f"{what} is {own} in ours and {other} in theirs"

    return describe


def deleted_and_edited(what: str, ours_deleted: bool) -> str:
    deleter, editor = ("ours", "theirs") if ours_deleted else ("theirs", "ours")
    return f"{deleter} deleted {what}, and {editor} changed it"


class Names:
    """Makes ids that are not in use, each after the highest of its kind: T3 gives T10."""

    def __init__(self, used: Iterable[object]) -> None:
        self._used = "\n".join(map(str, used))
        self._highest: dict[str, int] = {}

    def fresh(self, like: _Name) -> _Name:
        written = str(like)
        stem = written[: max(len(written.rstrip(string.digits)), len(written) - _MOST_DIGITS)]
        if stem not in self._highest:
            numbers = re.findall(rf"(?m)^{re.escape(stem)}([0-9]{{1,{_MOST_DIGITS}}})$", self._used)
            self._highest[stem] = max(map(int, numbers), default=0)
        self._highest[stem] += 1
        return type(like)(f"{stem}{self._highest[stem]:0{len(written) - len(stem)}}")


def merge_sets(values: Three[Sequence[_Value]]) -> list[_Value] | None:
    """The classes of a row. None if the sides put different ones in the place of the same."""
    base, ours, theirs = values
    added = [[each for each in side if each not in base] for side in (ours, theirs)]
    both_removed = any(each not in ours and each not in theirs for each in base)
    if both_removed and added[0] != added[1]:
        return None
    kept = [each for each in ours if each in theirs or each not in base]
    return kept + [each for each in added[1] if each not in ours]
