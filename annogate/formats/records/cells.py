"""Spans that a table keeps as JSON in a cell, as Label Studio's and pandas' CSV exports do."""

import ast
from typing import Any

from msgspec import DecodeError, ValidationError, convert, json

from annogate.formats.records.spans import Found, collect
from annogate.formats.records.spelling import item_type, spelling_of
from annogate.formats.records.units import UTF_8, UTF_16, to_code_points
from annogate.formats.settings import ReadingSettings
from annogate.model import Entity

_LONGEST_LITERAL = 100_000


def spans_in_cell(
    cell: str, text: str | None, settings: ReadingSettings
) -> tuple[list[Entity], list[str | None]] | None:
    """A cell's entities and their quotes, or None unless it is a list of spans with offsets."""
    written = _value(cell.strip())
    if isinstance(written, dict) and len(written) == 1:
        (written,) = written.values()
    if not isinstance(written, list):
        return None
    found = Found()
    for each in written:
        spelling = spelling_of(each, settings, text)
        if not (spelling and spelling.has_offsets):
            return None
        try:
            item = convert(each, item_type(spelling), strict=False)
        except ValidationError:
            return None
        collect(found, [item], spelling, goes_by_quotes=False, is_output=False)
    entities = found.entities
    if settings.span_end == "inclusive":
        entities = [Entity(each.start, each.end + 1, each.label) for each in entities]
    if text is not None and settings.offset_unit in (UTF_8, UTF_16):
        moved = to_code_points(text, settings.offset_unit)
        entities = [Entity(moved(each.start), moved(each.end), each.label) for each in entities]
    return entities, found.quotes


def is_broken(cell: str) -> bool:
    """Whether it opens as a list or an object does, and cannot be parsed."""
    return cell.startswith(("[", "{")) and _value(cell.strip()) is None


def _value(cell: str) -> Any:
    if not cell.startswith(("[", "{")):
        return None
    try:
        return json.decode(cell)
    except (DecodeError, RecursionError):
        if len(cell) > _LONGEST_LITERAL:
            return None
    try:  # pandas writes a list as Python does, with single quotes and tuples. Nothing is run.
        return json.decode(json.encode(ast.literal_eval(cell)))
    except (ValueError, TypeError, SyntaxError, OverflowError, MemoryError, RecursionError):
        return None
