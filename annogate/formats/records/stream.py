"""The records of a JSON file: one value, an array, JSON Lines, or several values in a row."""

import re
from collections.abc import Iterator

from msgspec import DecodeError, Raw, ValidationError
from msgspec.json import Decoder

from annogate import limits
from annogate.formats import faults
from annogate.formats.failures import Failures
from annogate.formats.reading import Reading
from annogate.formats.records.layout import Cursor, extents, is_too_deep
from annogate.formats.records.record import WHOLE, Record
from annogate.formats.summary import checksum
from annogate.wording import quoted

_decode_fields = Decoder(dict[str, Raw]).decode
_decode_items = Decoder(list[Raw]).decode
_decode_pair = Decoder(tuple[Raw, Raw]).decode
_check_syntax = Decoder(Raw).decode
_REJECTED = (DecodeError, RecursionError)
_PAIR = r'\s*\[\s*"(?:[^"\\]|\\.)*+"\s*,\s*\{'
_HEAD_BYTES = 1024
_SHORTEST_TOO_DEEP = 2 * limits.NESTING_DEPTH
_NO_VALUE = b"\xef\xbb\xbf\xfe\xff\x00 \t\r\n"  # Byte order marks too, in any UTF.


def records(reading: Reading) -> Iterator[Record]:
    """Each well-formed record. The others are reported, as is what breaks the user's `schema`."""
    found = _in_array(reading) if is_array(reading) else _in_lines(reading)
    if reading.settings.schema is None:
        return found
    from annogate.formats.records.user_schema import checked

    return checked(found, reading, reading.settings.schema)


def is_array(reading: Reading) -> bool:
    """An array is read whole, since tools export one as a single line of any length."""
    stream = reading.peek()
    if stream is None:
        return False  # Reading its lines says why.
    with stream:
        head = stream.read(_HEAD_BYTES)
        start = head.translate(None, _NO_VALUE)
        if not start.startswith(b"[") or re.match(_PAIR, start.decode("latin-1")):
            return False
        head += stream.readline(limits.LINE_CHARACTERS) + stream.read(_HEAD_BYTES)
    first, _, rest = head.decode(reading.settings.encoding, "replace").strip().partition("\n")
    has_list_on_each_line = first.rstrip().endswith("]") and rest.lstrip().startswith(("[", "{"))
    return not has_list_on_each_line


def whole_file(reading: Reading) -> Record | None:
    """An array as one bare list, for when its items turn out to be spans and no records."""
    text = reading.text()
    return None if text is None else record_at(reading, text, 1, 1)


def _in_lines(reading: Reading) -> Iterator[Record]:
    """Values in a row. Only the lines of one record are held at a time."""
    held: list[str] = []
    first = size = undecoded = 0
    summary, one_to_a_line = reading.summary, False
    failures, number = Failures(reading), 0
    for number, line in enumerate(reading.lines(), 1):
        if held:
            if line[:1] not in "{[" or (not one_to_a_line and _awaits_value(held)):
                held.append(line)
                if (size := size + len(line)) > limits.FILE_BYTES:
                    hint = "Split the record, or write one record on each line."
                    fault = faults.over_limit("this record", limits.FILE_BYTES, hint)
                    reading.lose("".join(held), fault, first)
                    held = []
                    break
                continue
            yield from _in_row(reading, held, first, summary.undecoded_lines > undecoded, failures)
            held = []
        try:
            fields = _decode_fields(line)
        except _REJECTED:
            if line[:1] != "{" and _is_well_formed(line):
                one_to_a_line = True
                yield from filter(None, [record_at(reading, line, number, 1)])
            elif line.strip():
                held, first, size = [line], number, 0
            continue
        one_to_a_line, undecoded = True, summary.undecoded_lines
        if len(line) < _SHORTEST_TOO_DEEP or _is_within_depth(reading, line, number, 1):
            yield Record(reading, line, number, 1, fields)
    if held:
        yield from _in_row(reading, held, first, summary.undecoded_lines > undecoded, failures)
    failures.report(number)


def _is_well_formed(source: str) -> bool:
    try:
        _check_syntax(source)
    except _REJECTED:
        return False
    return True


def _awaits_value(lines: list[str]) -> bool:
    last = next(line for line in reversed(lines) if line.strip())
    return last.rstrip().endswith(("[", ",", ":"))


def _in_row(
    reading: Reading, lines: list[str], line: int, has_gaps: bool, failures: Failures
) -> Iterator[Record]:
    """The records of some lines, which most often are one pretty-printed object.

    A line that cannot be decoded comes as a blank one. It is reported for that, and the record
    that it leaves with a gap needs no second finding.
    """
    text = "".join(lines)
    if has_gaps and not reading.side.is_past:
        reading.summary.lost.append(checksum(text))
        return
    if _is_well_formed(text):
        pieces = [(text, line, 1)]
    else:
        cursor = Cursor(text, line)
        pieces = [(text[start:end], *cursor.at(start)) for start, end in extents(text, r"\s")]
    for piece in pieces:
        if record := record_at(reading, *piece, failures):
            yield record


def _in_array(reading: Reading) -> Iterator[Record]:
    text = reading.text()
    if text is None:
        return
    failure: Exception | None = None
    try:
        found = item_extents(text, _decode_items(text))
    except _REJECTED as error:
        failure, found = error, extents(text, r"[\s,\[\]]")
    cursor = Cursor(text, 1)
    for start, end in found:
        if record := record_at(reading, text[start:end], *cursor.at(start)):
            yield record
        else:
            failure = None
    if failure:  # No record is at fault, so the array's own commas or brackets are.
        _report(reading, failure, text, 1, 1)


def item_extents(text: str, items: list[Raw]) -> Iterator[tuple[int, int]]:
    """Where each item of a well-formed array starts and ends."""
    end = text.index("[") + 1
    for item in items:
        source = str(item, "utf-8")
        start = text.index(source[0], end)
        end = start + len(source)
        yield start, end


def record_at(
    reading: Reading, source: str, line: int, column: int, failures: Failures | None = None
) -> Record | None:
    """The record that some JSON is, or None once it is reported, to `failures` if given."""
    try:
        fields = _decode_fields(source)
    except _REJECTED as error:
        if re.match(_PAIR, source):
            return _pair(reading, source, line, column)
        # A model that fails on a text may leave null, or prose, in the place of its answer.
        openings = ("[", '"', "null") if reading.side.is_output else ("[",)
        if not (source.lstrip().startswith(openings) and _is_well_formed(source)):
            _report(failures or reading, error, source, line, column)
            return None
        fields = {WHOLE: Raw(source.strip().encode())}
    if not _is_within_depth(reading, source, line, column):
        return None
    return Record(reading, source, line, column, fields)


def _pair(reading: Reading, source: str, line: int, column: int) -> Record | None:
    """spaCy's training data, `[text, {"entities": ...}]`, read as if the object held the text."""
    try:
        text, rest = _decode_pair(source)
    except _REJECTED as error:
        _report(reading, error, source, line, column)
        return None
    inner = str(rest, "utf-8")
    record = record_at(reading, inner, *Cursor(source, line, column).at(source.rindex(inner)))
    if record:
        record.fields["text"] = text
    return record


def _is_within_depth(reading: Reading, source: str, line: int, column: int) -> bool:
    if source.count("{") + source.count("[") > limits.NESTING_DEPTH and is_too_deep(source):
        _report(reading, RecursionError(), source, line, column)
        return False
    return True


def _report(to: Reading | Failures, error: Exception, source: str, line: int, column: int) -> None:
    offset = 0
    if isinstance(error, RecursionError):
        hint = "Flatten the record."
        fault = faults.over_limit("this record's nesting", limits.NESTING_DEPTH, hint)
    elif isinstance(error, ValidationError):
        problem = f"a record must be a JSON object, not {quoted(source.strip(), 30)}"
        fault = faults.syntax(problem, 'Write it as {"text": ...}, or delete it.')
    elif found := re.search(r"malformed: (.*) \(byte (\d+)\)", str(error)):
        before = source.encode()[: int(found[2])].decode(errors="ignore")
        # A string that is left open is noticed only after the end of its line.
        offset = min(len(before), len(source.rstrip()))
        offset -= before.endswith("\n") and source.count('"', 0, offset) % 2
        near = source[max(offset - 12, 0) : offset + 12].strip()
        fault = faults.syntax(
            f"this is not valid JSON: {found[1]}, near {quoted(near)}",
            "Correct it. JSON has double quotes, and no comments, NaN or trailing commas.",
        )
    else:
        fault = faults.syntax(
            "the JSON that starts here is cut short",
            "Close its open string or bracket, or export the file again.",
            source[:200],
        )
    to.lose(source.strip(), fault, *Cursor(source, line, column).at(offset))
