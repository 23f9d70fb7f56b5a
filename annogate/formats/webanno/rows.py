"""The lines of a file as rows, each with its place in a text of tokens joined by spaces."""

import re

from msgspec import Struct

from annogate import limits
from annogate.formats.failures import MOST_LISTED, Failures
from annogate.formats.faults import duplicate_id, syntax
from annogate.formats.reading import Reading
from annogate.formats.summary import checksum
from annogate.formats.webanno.faults import token_mismatch
from annogate.formats.webanno.header import DECLARATION, Layer, declared
from annogate.wording import counted, quoted

FIRST_FEATURE = 3
_NUMBER = rf"[0-9]{{1,{limits.NUMBER_DIGITS}}}"
_ROW = re.compile(rf"(({_NUMBER})-{_NUMBER})(\.{_NUMBER})?\t({_NUMBER})-({_NUMBER})\t")
_ESCAPE = re.compile(r"\\(->|[\\\[\]|_;*tnrfb])")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
_TEXT = "#Text="


def unescaped(text: str) -> str:
    if "\\" not in text:
        return text
    return _ESCAPE.sub(lambda found: _CONTROLS.get(found[1], found[1]), text)


class Row(Struct, gc=False):
    """A token, or a part of one."""

    line: int
    cells: list[str]
    token: int
    """The token's number in the file."""
    start: int
    end: int


class Rows:
    def __init__(self, reading: Reading, source: str) -> None:
        self._reading = reading
        self._failures = Failures(reading)
        self.layers: list[Layer] = []
        self.rows: dict[str, Row] = {}
        """By id, in order."""
        self.lost_ids: set[str] = set()
        self.sentences = 0
        self._width = FIRST_FEATURE
        self._pieces: list[str] = []
        self._length = self._tokens = 0
        self._sentence: str | None = None
        self._token: tuple[str, Row, int] | None = None
        """The latest token: its id, its row and its offset as written."""
        self._quoted_lines: list[str] = []
        self._quoted: tuple[bytes, int] | None = None
        """The sentence's `#Text` in UTF-16, and its offset, until a token does not fit it."""
        self._mismatches: list[tuple[int, str, str]] = []
        self._misshapen: list[tuple[int, str, int]] = []
        self._comments: list[str] = []
        for number, line in enumerate(source.split("\n" if "\n" in source else "\r"), 1):
            self._take(line.removesuffix("\r"), number)
        self.text = "".join(self._pieces) + ("\n" if self._pieces else "")
        self._report()

    def _take(self, line: str, number: int) -> None:
        if found := _ROW.match(line):
            self._take_row(line, number, found)
        elif line.startswith(_TEXT):
            self._quoted_lines.append(line.removeprefix(_TEXT))
        elif (declaration := DECLARATION.match(line.lstrip('"'))) and not self.rows:
            self._declare(declared(declaration[1], declaration[2], self._width), line, number)
        elif line.lstrip('"').startswith("#"):
            if "FORMAT=" not in line[:9]:
                self._comments.append(line)
        elif line.strip():
            problem = f"{quoted(line, 30)} is not a token's line"
            hint = "Write its id, its offsets and its text, as 1-2<TAB>4-7<TAB>ran."
            self._failures.lose(line, syntax(problem, hint), number)
            self.lost_ids.add(line.split()[0])

    def _declare(self, layer: Layer, line: str, number: int) -> None:
        if any(each.full_name == layer.full_name for each in self.layers):
            fault = syntax(f"the layer {layer.name} is declared twice", "Delete one of the lines.")
            self._reading.lose(line, fault, number)
        else:
            self.layers.append(layer)
            self._width = layer.columns.stop

    def _take_row(self, line: str, number: int, found: re.Match[str]) -> None:
        cells = line.split("\t")
        while len(cells) > self._width and not cells[-1].strip():
            cells.pop()
        name, token_id, offset = cells[0], found[1], int(found[4])
        if len(cells) != self._width:
            # The token is kept, so that only its annotations are lost.
            self._misshapen.append((number, "\t".join(cells[2:]), len(cells)))
            self.lost_ids.add(name)
            cells = [*cells[:FIRST_FEATURE], *["_"] * (self._width - FIRST_FEATURE)]
        text = unescaped(cells[2])
        if not found[3]:
            row = self._add_token(text, number, cells, found[2], (offset, int(found[5])))
            self._token = token_id, row, offset
        elif self._token and self._token[0] == token_id:
            row = self._part_of_token(number, cells, (offset, int(found[5])), *self._token[1:])
        else:
            problem = f"the sub-token {name} does not follow the token {token_id}"
            self._reading.lose(line, syntax(problem, "Put it below its token."), number)
            self.lost_ids.add(name)
            return
        if name in self.rows:
            self._reading.report(duplicate_id(name, self.rows[name].line, text), number)
            name = f"{name} on line {number}"
        self.rows[name] = row

    def _add_token(
        self, text: str, number: int, cells: list[str], sentence: str, written: tuple[int, int]
    ) -> Row:
        starts_sentence = sentence != self._sentence or bool(self._quoted_lines)
        if self._sentence is not None:
            self._pieces.append("\n" if starts_sentence else " ")
            self._length += 1
        if starts_sentence:
            self.sentences += 1
            self._sentence = sentence
            whole = unescaped("\n".join(self._quoted_lines))
            self._quoted = (_utf16(whole), written[0]) if self._quoted_lines else None
            self._quoted_lines = []
        self._check(text, cells[2], written, number)
        self._pieces.append(text.replace("\n", " "))
        self._length += len(text)
        self._tokens += 1
        return Row(number, cells, self._tokens, self._length - len(text), self._length)

    def _check(self, token: str, as_written: str, offsets: tuple[int, int], number: int) -> None:
        if self._quoted:
            sentence, first = self._quoted
            there = sentence[2 * max(offsets[0] - first, 0) : 2 * max(offsets[1] - first, 0)]
            is_whole = len(there) == 2 * (offsets[1] - offsets[0])
            if not is_whole or there not in (_utf16(token), _utf16(as_written)):
                self._mismatches.append((number, token, there.decode("utf-16-le", "replace")))
                self._quoted = None

    def _part_of_token(
        self, number: int, cells: list[str], written: tuple[int, int], token: Row, offset: int
    ) -> Row:
        units = _utf16(self._pieces[-1])
        start, end = (
            token.start + len(units[: 2 * max(each - offset, 0)].decode("utf-16-le", "replace"))
            for each in written
        )
        part, text = self._pieces[-1][start - token.start : end - token.start], unescaped(cells[2])
        if part != text:
            self._mismatches.append((number, text, part))
        return Row(number, cells, token.token, start, max(start, end))

    def _report(self) -> None:
        reading = self._reading
        self._failures.report(len(self.rows.keys() | self.lost_ids))
        if self._mismatches:
            number, token, found = self._mismatches[0]
            reading.report(token_mismatch(token, found, len(self._mismatches)), number)
        if self._comments:
            reading.summary.ignored["sentence ids and comments"] = checksum(repr(self._comments))
        expected = f"where the header declares {self._width}"
        hint = "Give each feature a column, with _ for no annotation, or correct the header."
        if len(self._misshapen) >= max(2, min(len(self.rows) / 5, MOST_LISTED)):
            number, _, width = self._misshapen[0]
            count = counted(len(self._misshapen), "line")
            problem = f"{count} do not fit the header. The first has {width} columns, {expected}"
            content = "\n".join(content for _, content, _ in self._misshapen)
            reading.lose(content, syntax(problem, hint, "columns"), number)
            return
        for number, content, width in self._misshapen:
            fault = syntax(f"this line has {counted(width, 'column')}, {expected}", hint)
            reading.lose(content, fault, number)


def _utf16(text: str) -> bytes:
    return text.encode("utf-16-le", "surrogatepass")
