"""What a reader is given: one file, its companions, the settings, and somewhere to report."""

import io
import re
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, BinaryIO, TypeVar

from msgspec import structs

from annogate import limits
from annogate.findings import Fault, Log
from annogate.formats import faults
from annogate.formats.compression import open_content, read_content
from annogate.formats.settings import ReadingSettings
from annogate.formats.summary import Summary, checksum
from annogate.model import Place
from annogate.sources import Source, Unreadable

BYTE_ORDER_MARK = "\ufeff"
_BLOCK_BYTES = 4_096
CONFLICT_START = "<<<<<<< "
_UNDECODED = re.compile("[\udc80-\udcff]")

_Loaded = TypeVar("_Loaded")


class Side:
    """One side of a run: its source, its findings, and the companions that its files share."""

    def __init__(
        self,
        source: Source,
        settings: ReadingSettings,
        *,
        is_output: bool = False,
        is_gold: bool = False,
        is_change: bool = False,
        is_past: bool = False,
    ) -> None:
        self.source = source
        self.settings = settings
        self.is_output = is_output
        """A model wrote it, and it is scored against gold."""
        self.is_gold = is_gold
        """System output is scored against it."""
        self.is_change = is_change
        """It is one side of a change, so ignored fields need their checksums."""
        self.is_past = is_past
        """It is the base of a change, which nobody can mend, so bad bytes are read past."""
        self.consulted: set[str] = set()
        """Every companion that was asked for. A change to one may change any file's reading."""
        self.own_keys: frozenset[str] = frozenset()
        """The settings that were given for this side alone, and so must suit it."""
        self.log = Log(settings.rules, is_output=is_output)
        self._loaded: dict[Hashable, Any] = {}

    def shared(self, key: Hashable, load: Callable[[], _Loaded]) -> _Loaded:
        """Load a companion, such as a conf or a DTD, once for all the files that it governs."""
        if key not in self._loaded:
            self._loaded[key] = load()
        loaded: _Loaded = self._loaded[key]
        return loaded


class Reading:
    """One file being read. Trouble with it is reported here, and gives None instead of data."""

    __slots__ = (
        "_peeked",
        "baseline",
        "is_absent",
        "is_unchanged",
        "path",
        "settings",
        "side",
        "summary",
        "template",
    )

    def __init__(
        self,
        side: Side,
        path: str,
        baseline: "Reading | None" = None,
        template: Summary | None = None,
    ) -> None:
        self.side = side
        self.settings = side.settings
        self.path = path
        self.summary = Summary()
        """How this file is read. The reader fills in its fields before its first document."""
        self.template = template
        """How the gold or the base was read, so that the same fields become the same layers."""
        self.baseline = baseline
        """For system output: the gold file, already read, whose companions it may borrow. In a
        file that holds both, the reading that takes the gold's faults and summary."""
        self.is_absent = False
        """`data` has found no such file."""
        self.is_unchanged = False
        """A change has left the file and its group alone, so nothing is compared with it."""
        self._peeked: bytes | None = None

    def companion(self, path: str) -> "Reading":
        """Another file that this one depends on."""
        self.side.consulted.add(path)
        return Reading(self.side, path)

    def exists(self) -> bool:
        return not self.is_absent and self.side.source.is_file(self.path)

    def report(
        self,
        fault: Fault,
        line: int | None = None,
        column: int | None = None,
        document: str | None = None,
    ) -> None:
        self.side.log.add(fault, Place(self.path, line, column), document)

    def lose(
        self, content: str | bytes, fault: Fault, line: int | None = None, column: int | None = None
    ) -> None:
        """Report a fault that keeps `content` from being read. It is an old fault only while
        that content stays the same."""
        lost = checksum(content)
        self.summary.lost.append(lost)
        if line and isinstance(content, str):
            self.unreadable_at(line, len(content.splitlines()) or 1)
        self.report(structs.replace(fault, subject=f"{fault.subject} {lost}"), line, column)

    def unreadable_at(self, line: int, count: int = 1) -> None:
        """Note lines whose annotations a fault hid, so that mending them costs no score."""
        if self.side.is_change:
            self.summary.lost_lines.update(range(line, line + count))

    def give_up(self, cause: str) -> None:
        """The file is not in this format after all. It is listed as unread, and has no faults."""
        self.summary.unread = cause
        self.summary.is_sealed = b"\0" in (self.data() or b"")

    def _lose_all(self, error: Unreadable) -> None:
        self.lose(self.path, faults.unreadable_file(error.cause, error.next_step))

    def data(self) -> bytes | None:
        """The file's bytes. A file that does not exist gives None and no finding."""
        if (data := self._peeked) is not None:
            self._peeked = None
            return data
        try:
            data = read_content(self.side.source, self.path)
        except Unreadable as error:
            self._lose_all(error)
            return None
        self.is_absent = data is None
        return data

    def text(self, *, verbatim: bool = False) -> str | None:
        """The decoded file, with its line ends as they are.

        A byte order mark is dropped, and a merge conflict is reported and cut down to its first
        side. A `verbatim` text, which offsets point into, is given whole or not at all.
        """
        if (data := self.data()) is None:
            return None
        encoding = self.settings.encoding
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            self.lose(data, faults.bad_encoding(encoding, f"byte 0x{data[error.start]:02X}"), line)
            if not self.side.is_past:
                return None
            text = data.decode(encoding, "replace")
        if not verbatim and (start := _overlong_line(text)) is not None:
            self.lose(data, _line_too_long(), text.count("\n", 0, start) + 1)
            return None
        if "<" in text and CONFLICT_START in text:  # The first search is much the quicker.
            first_sides = "".join(self._first_sides(io.StringIO(text, newline="\n")))
            if verbatim and first_sides != text:
                return None
            text = first_sides
        return text if verbatim else text.removeprefix(BYTE_ORDER_MARK)

    def open(self) -> BinaryIO | None:
        """As `data`, for a file that need not fit in memory."""
        if self._peeked is not None:
            return io.BytesIO(self.data() or b"")
        try:
            return open_content(self.side.source, self.path)
        except Unreadable as error:
            self._lose_all(error)
            return None

    def peek(self) -> BinaryIO | None:
        """As `open`, but it reports nothing. A file that was read whole is kept for the reading."""
        try:
            stream = open_content(self.side.source, self.path)
        except Unreadable:
            return None
        if isinstance(stream, io.BytesIO):
            self._peeked = stream.getvalue()
        return stream

    def lines(self) -> Iterator[str]:
        """As `text`, a line at a time, in constant memory. A bad line is given as a blank one."""
        return self._first_sides(self.raw_lines())

    def raw_lines(self) -> Iterator[str]:
        """As `lines`, with any merge conflict left as it is."""
        stream = self.open()
        if stream is None:
            return
        encoding = self.settings.encoding
        with io.TextIOWrapper(stream, encoding, "surrogateescape", newline="\n") as decoded:
            number = 0
            undecoded: dict[int, str] = {}
            try:
                while line := decoded.readline(limits.LINE_CHARACTERS):
                    number += 1
                    if number == 1:
                        line = line.removeprefix(BYTE_ORDER_MARK)
                    if len(line) >= limits.LINE_CHARACTERS:
                        self.lose(self.path, _line_too_long(), number)
                        break
                    if not line.isascii() and _UNDECODED.search(line):
                        undecoded[number] = line
                        self.summary.undecoded_lines += 1
                        line = _UNDECODED.sub("\ufffd", line) if self.side.is_past else "\n"
                    yield line
            except UnicodeError as error:  # UTF-16 has faults that no escape can stand for.
                self.lose(self.path, faults.bad_encoding(encoding, str(error)), number + 1)
        if undecoded:
            lost = "".join(undecoded.values())
            detail = f"byte 0x{ord(_UNDECODED.findall(lost)[0]) - 0xDC00:02X}"
            self.lose(lost, faults.bad_encoding(encoding, detail), min(undecoded))

    def lines_at(self, numbers: Sequence[int]) -> Iterator[tuple[int, str]]:
        """The lines with these numbers, which must ascend. Blocks with none are not decoded."""
        stream = self.open()
        if stream is None:
            return
        encoding, done, wanted = self.settings.encoding, 0, 0
        with stream, suppress(UnicodeError):
            # Lines are counted in bytes, which UTF-16 and its kin do not allow.
            if "\n".encode(encoding) != b"\n":
                content = stream.read().decode(encoding, "replace")
                stream, encoding = io.BytesIO(content.encode(errors="replace")), "utf-8"
            while wanted < len(numbers) and (block := stream.read(_BLOCK_BYTES)):
                block += stream.readline(limits.FILE_BYTES)
                last = done + block.count(b"\n") + (not block.endswith(b"\n"))
                end = bisect_right(numbers, last, wanted)
                if end > wanted:
                    text = block.decode(encoding, "replace")
                    lines = (text if done else text.removeprefix(BYTE_ORDER_MARK)).split("\n")
                    for number in numbers[wanted:end]:
                        yield number, lines[number - done - 1]
                done, wanted = last, end

    def _first_sides(self, lines: Iterable[str]) -> Iterator[str]:
        """The lines, with a conflict's markers and later sides blanked to keep the numbering."""
        in_conflict = past_first_side = False
        for number, line in enumerate(lines, 1):
            if line.startswith(CONFLICT_START):
                self.report(faults.merge_conflict(), number)
                in_conflict, past_first_side = True, False
            elif not in_conflict:
                yield line
                continue
            elif line.startswith(">>>>>>>"):
                in_conflict = False
            elif line.startswith(("=======", "|||||||")):
                past_first_side = True
            elif not past_first_side:
                yield line
                continue
            self.summary.blanked_lines.append(number)
            yield "\n"


def with_plain_line_ends(text: str) -> str:
    """LF for CRLF, or for CR in a text that has no LF."""
    if "\r" not in text:
        return text
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def _overlong_line(text: str) -> int | None:
    """The offset of the first line that is over the limit."""
    start = 0
    while len(text) - start >= limits.LINE_CHARACTERS:
        end = text.rfind("\n", start, start + limits.LINE_CHARACTERS)
        if end < 0:
            return start
        start = end + 1
    return None


def _line_too_long() -> Fault:
    hint = "Write one record on each line."
    return faults.over_limit("this line's length", limits.LINE_CHARACTERS, hint)
