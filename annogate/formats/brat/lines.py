"""The lines of a standoff file: their grammar, the dialects that bend it, and what breaks it."""

import re
from array import array
from functools import cache
from itertools import accumulate

from annogate import limits
from annogate.findings import Fault
from annogate.formats import faults
from annogate.formats.failures import Failures
from annogate.formats.reading import Reading, with_plain_line_ends
from annogate.model import Place
from annogate.wording import quoted

Row = tuple[str, ...]
"""The groups of one line. The first is its id."""

_NUMBER = rf"-?\d{{1,{limits.NUMBER_DIGITS}}}"
_ARGUMENT = r"([^\s:]++):([^\s:]++)"
_END = r"[ \r]*+(?:\t.*+)?(?=\n)"
_FREE_TEXT = r"[ \r]*+(?:\t(.*+))?(?=\n)"
_ENTRY_WORDS = r"(?:(?: \S++)++(?=\t))?"  # Without the tab, more words are the entry's name.
_ID_WITHOUT_NUMBER = re.compile(r"\n[TREAMN](?!\d)[A-Za-z]*+(?:[^\s\d]\S*+)?\t")
_REFERENT_FIRST = r"(\nN\S*+\t\S++) (Referent:\S++) (Annotation:\S++)"

# Each starts with the newline before it: a search for a fixed prefix is far quicker than for `^`.
_GRAMMAR = {
    "T": rf"(T\S*+)\t(\S++) ({_NUMBER}) ({_NUMBER})((?:;{_NUMBER} {_NUMBER})*+)\t(.*+)",
    "R": rf"(R\S*+)\t(\S++) {_ARGUMENT} {_ARGUMENT}{_END}",
    "E": rf"(E\S*+)\t(\S+):([^\s:]++)((?: [^\s:]++:[^\s:]++)*+){_END}",
    "A": rf"([AM]\S*+)\t(\S++) (\S++)((?: \S++)*+){_END}",
    "N": rf"(N\S*+)\t\S++ (?:Annotation:)?(\S++) (?:Referent:)?([^\s:]++):(\S++{_ENTRY_WORDS})"
    + _FREE_TEXT,
    "*": rf"(\*\S*+)\t(\S++)((?: \S++)++){_END}",
    "#": rf"(#\S*+)\t(\S++) (\S++){_FREE_TEXT}",
}
_FIELDS_BEFORE_FREE_TEXT = {"#": 1, "N": 2}
"""After the type of a note or a normalization."""
_FORMS = {
    "T": ("an entity", "T1<TAB>Type 0 3<TAB>text"),
    "R": ("a relation", "R1<TAB>Type Arg1:T1 Arg2:T2"),
    "E": ("an event", "E1<TAB>Type:T1 Role:T2"),
    "A": ("an attribute", "A1<TAB>Name T1 Value"),
    "N": ("a normalization", "N1<TAB>Reference T1 Database:42<TAB>name"),
    "*": ("an equivalence", "*<TAB>Type T1 T2"),
    "#": ("a note", "#1<TAB>AnnotatorNotes T1<TAB>text"),
}


@cache
def _pattern(kind: str) -> re.Pattern[str]:
    return re.compile("\n" + _GRAMMAR[kind], re.ASCII)


def _kind(line: str) -> str | None:
    first = line[:1].replace("M", "A")
    return first if first in _GRAMMAR else None


class Lines:
    """One standoff file, as rows by kind of line."""

    __slots__ = ("_places", "_text", "broken_ids", "counts", "reading", "rows")

    def __init__(self, reading: Reading, text: str) -> None:
        self.reading = reading
        self.broken_ids: list[str] = []
        """Ids on lines that could not be read. What refers to them is not at fault."""
        self._places: dict[str, tuple[array[int], array[int]]] = {}
        """By kind: the line of each row, and the characters before each line, less line ends."""
        text = with_plain_line_ends(text)
        self._text = "\n" + text.rstrip("\n") + "\n"
        if " Referent:" in text:
            self._text = re.sub(_REFERENT_FIRST, r"\1 \3 \2", self._text)
        odd_lines = self._parse()
        if odd_lines and text:
            self._text = "\n".join(_Mender(self).mend(self._text.split("\n")))
            self._parse()
        self.counts = {kind: len(rows) for kind, rows in self.rows.items()}
        if found := _ID_WITHOUT_NUMBER.search(self._text):
            standard = f"number it, as {found[0][1]}1"
            fault = faults.dialect("an id has no number after its letter", standard)
            reading.report(fault, self._text.count("\n", 0, found.end()))

    def _parse(self) -> int:
        """Read the lines that are in standard form, and count those that are not."""
        self.rows: dict[str, list[Row]] = {}
        unread = self._text.count("\n") - 1
        for kind in _GRAMMAR:
            if not unread:
                break
            if rows := _pattern(kind).findall(self._text):
                self.rows[kind] = rows
                unread -= len(rows)
        return unread

    def place(self, kind: str, index: int) -> Place:
        """Where a row is written. It needs only the text, so the rows may have been let go."""
        if kind not in self._places:
            # Each line is in standard form by now, or blank.
            letters = ("A", "M") if kind == "A" else (kind,)
            lines = self._text.split("\n")
            numbers = array("l", [n for n, line in enumerate(lines) if line[:1] in letters])
            self._places[kind] = numbers, array("l", accumulate(map(len, lines), initial=0))
        numbers, characters_before = self._places[kind]
        number = numbers[index]
        start = characters_before[number] + number
        name = self._text[start : self._text.index("\t", start)]
        return Place(self.reading.path, number, None, name)


class _Mender:
    """Rewrites each line that is in a dialect, and reports and blanks each that is broken."""

    def __init__(self, lines: Lines) -> None:
        self._lines = lines
        self._habits: set[str] = set()

    def mend(self, lines: list[str]) -> list[str]:
        open_quote = 0  # The last entity, while its text may go on over a line end.
        failures = Failures(self._lines.reading)
        rows = sum(bool(each.strip()) for each in lines)
        for number, line in enumerate(lines):
            if not line.strip():
                continue
            if _is_standard(line):
                open_quote = number if line[0] == "T" else 0
            elif standard := self._standard_form(line, number):
                lines[number], open_quote = standard, number if standard[0] == "T" else 0
            elif open_quote and _has_room(lines[open_quote], line):
                self._report_habit(
                    open_quote, "an entity's text runs over a line end", "split the span"
                )
                lines[open_quote] += f" {line}"
                lines[number] = ""
            else:
                failures.lose(line.split(maxsplit=1)[-1], _fault(line), number)
                self._lines.broken_ids.append(line.split()[0])
                lines[number], open_quote = "", 0
        failures.report(rows)
        return lines

    def _standard_form(self, line: str, number: int) -> str | None:
        """The line as brat would write it, a blank for a comment, or None if it is broken."""
        words = line.strip().split(maxsplit=2)
        if words[0].startswith("#") and not re.fullmatch(r"#\w*\d", words[0]):
            self._report_habit(number, "a comment line is not part of the format", "remove it")
            return " "
        if len(words) < 2 or not re.search(r"\d|^\*$", words[0]):
            return None
        name, label, rest = *words[:2], "".join(words[2:])
        if name[0] == "T":
            found = re.match(r"(-?\d++\s++-?\d++(?:\s*+;\s*+\d++\s++\d++)*+)(?:\s++(.*))?$", rest)
            if found is None:
                return None
            offsets = ";".join(" ".join(span.split()) for span in found[1].split(";"))
            standard = f"{name}\t{label} {offsets}\t{found[2] or ''}"
        else:
            fields = rest.split()[: _FIELDS_BEFORE_FREE_TEXT.get(name[0])]
            standard = f"{name}\t{' '.join([label, *fields])}"
            if free_text := " ".join(rest.split()[len(fields) :]):
                standard += f"\t{free_text}"
        if not _is_standard(standard):
            return None
        if standard.endswith("\t"):
            self._report_habit(number, "an entity has no text to check", "add it after a tab")
        else:
            form = _FORMS[_kind(name) or ""][1]
            self._report_habit(
                number, "the tabs and spaces are not where brat has them", f"write {form}"
            )
        return standard

    def _report_habit(self, number: int, habit: str, standard: str) -> None:
        if habit not in self._habits:
            self._habits.add(habit)
            self._lines.reading.report(faults.dialect(habit, standard), number)


def _is_standard(line: str) -> bool:
    kind = _kind(line)
    return kind is not None and _pattern(kind).match(f"\n{line}\n") is not None


def _has_room(entity_line: str, more: str) -> bool:
    """Whether the entity's span is longer than its text by just about this line."""
    _, _, start, end, _, quote = _pattern("T").findall(f"\n{entity_line}\n")[0]
    return (
        quote != ""
        and not re.match(r"[A-Z#*]\d*\t", more)
        and int(end) - int(start) > len(quote) + len(more)
    )


def _fault(line: str) -> Fault:
    if re.search(rf"[ ;]\d{{{limits.NUMBER_DIGITS + 1}}}", line):
        hint = "Correct the offset."
        return faults.over_limit("the number of digits in an offset", limits.NUMBER_DIGITS, hint)
    name, *rest = line.split()
    kind = _kind(name)
    if kind is None or not re.search(r"\d|^\*$", name):
        problem = f"{quoted(name, 20)} is not the id of an annotation"
        return faults.syntax(problem, "Start the line with T, R, E, A, M, N, * or #.", line, name)
    noun, form = _FORMS[kind]
    content = " ".join(word for word in rest if not re.search(r"\d$", word))
    return faults.syntax(f"{name} does not have the form of {noun}", f"Write {form}.", content)
