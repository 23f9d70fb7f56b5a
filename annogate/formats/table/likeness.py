"""Whether a CSV or TSV file is a label table, by its headings or else by its cells."""

from collections import Counter
from functools import lru_cache
from random import Random

from annogate.formats import Likeness
from annogate.formats.conll.likeness import likeness as conll_likeness
from annogate.formats.settings import ReadingSettings
from annogate.formats.table.content import are_graded, is_prose, repeats_like_labels
from annogate.formats.table.evidence import likeness_of_columns
from annogate.formats.table.header import (
    column_name,
    find_header,
    is_header,
    names_a_label,
    names_the_item,
)
from annogate.formats.table.rows import Dialect, sample
from annogate.formats.table.span_cells import span_labels
from annogate.formats.table.tag_lists import holds_tag_lists

_SAMPLE_ROWS = 200
_SPREAD_ROWS = 400
_ENOUGH_ROWS_TO_REPEAT = 20
_LEAST_REGULAR_SHARE = 0.9
_LEAST_KNOWN_SHARE = 0.8
_LEAST_BREAKS = 0.02
_LONG_SAMPLE = 10_000
_GROUPINGS = ("category", "class", "topic", "emotion")
"""Beside nothing but a `text` and an id, these are enough even in one row."""


def likeness(head: str, settings: ReadingSettings) -> Likeness:
    if not head.strip():
        return Likeness.DAMAGED
    if head.lstrip().startswith(("{", "[{", "[[", "[\n", "<?xml")):
        return Likeness.NO
    rows = sample(head, Dialect.detect(head, settings.delimiter), most=None)
    if not rows:
        return Likeness.DAMAGED
    header = find_header(rows[:_SAMPLE_ROWS], {column_name(settings.label_column or "label")})
    names, below = [column_name(cell) for cell in rows[header]], rows[header + 1 :]
    if settings.label_column and column_name(settings.label_column) in names:
        return Likeness.CERTAIN
    if {"precision", "recall"}.issubset(names):
        return Likeness.PLAUSIBLE  # A table of scores, such as annogate's own.
    is_long = len(head) > _LONG_SAMPLE
    headings, spread = _spread(rows[header:], is_long=is_long)
    whole = [row for row in spread if len(row) == len(names)]
    columns = _transposed(whole)
    if any(holds_tag_lists(cells) or span_labels(cells, settings) for cells in columns):
        return Likeness.CERTAIN
    labels = [cells for name, cells in zip(names, columns, strict=False) if names_a_label(name)]
    if labels and all(are_graded(set(cells)) for cells in labels):
        return Likeness.PLAUSIBLE  # Graded scores, which are not classes.
    has_sentences = _LEAST_BREAKS * len(rows) < head.count("\n\n") < len(rows) / 3
    are_tokens = has_sentences and not any(map(is_prose, columns))
    if _is_headed_as_labels(names, below[:_SAMPLE_ROWS]) or _groups_articles(head, names, below):
        found = Likeness.CERTAIN
    elif are_tokens or len(whole) < _LEAST_REGULAR_SHARE * len(spread):
        found = Likeness.PLAUSIBLE
    else:
        found = likeness_of_columns(headings, columns, is_long=is_long)
    # Its labels may be tags, and its rows tokens.
    is_conll = found > Likeness.PLAUSIBLE and conll_likeness(head, settings) == Likeness.CERTAIN
    return Likeness.PLAUSIBLE if is_conll else found


def shares_labels(head: str, beside: str, settings: ReadingSettings) -> bool:
    """Whether two tables have one width, and a column of the first has the other's classes."""
    own, theirs = (_columns(each, settings.delimiter) for each in (head, beside))
    if len(own) != len(theirs) or len(own) == 1:
        return False
    return any(
        sum(map((set(known) - {""}).__contains__, cells)) >= _LEAST_KNOWN_SHARE * len(cells)
        for cells, known in zip(own, theirs, strict=True)
        if len(set(known)) > 1 and repeats_like_labels(known)
    )


@lru_cache(maxsize=8)  # The same few neighbours are asked about each file of a folder.
def _columns(head: str, delimiter: str | None) -> list[list[str]]:
    """Of the rows that have the usual width."""
    rows = sample(head, Dialect.detect(head, delimiter), most=None)
    widths = Counter(map(len, rows))
    width = max(widths, key=widths.__getitem__, default=0)
    return _transposed([row for row in rows if len(row) == width])


def _transposed(rows: list[list[str]]) -> list[list[str]]:
    return [list(map(str.strip, column)) for column in zip(*rows, strict=True)]


def _spread(rows: list[list[str]], *, is_long: bool) -> tuple[list[str], list[list[str]]]:
    """The headings, and rows from all over the head, since many tables are sorted."""
    headings, below = rows[0], rows[1:]
    if not is_header(rows[:_SAMPLE_ROWS], set(), set()):
        headings, below = [str(number + 1) for number in range(len(headings))], rows
    if is_long and len(below) > 1:
        below = below[:-1]  # It may be cut short.
    if len(below) > _SPREAD_ROWS:  # Even steps could meet only one of two classes that alternate.
        below = [below[each] for each in sorted(Random(0).sample(range(len(below)), _SPREAD_ROWS))]
    return headings, below


def _groups_articles(head: str, names: list[str], rows: list[list[str]]) -> bool:
    """A head has room for only a few long articles, too few for their classes to repeat."""
    are_few = len(head) > _LONG_SAMPLE and len(rows) < _ENOUGH_ROWS_TO_REPEAT
    return are_few and "text" in names and not set(names).isdisjoint(_GROUPINGS)


def _is_headed_as_labels(names: list[str], rows: list[list[str]]) -> bool:
    columns = [index for index, name in enumerate(names) if names_a_label(name)]
    sorts_texts = names[-1] in _GROUPINGS and "text" in names and len(names) <= 3
    if not (columns or sorts_texts or names in (["id", "case"], ["id", "class"])):
        return False
    # A `label` that never repeats is a caption, as in a table of menu items or form fields,
    # unless the table is short and has nothing else but ids and texts.
    column = max(columns, default=len(names) - 1)
    labels = [tuple(row[column : column + 1]) for row in rows]
    others = set(names) - {names[index] for index in (*columns, column)}
    is_short_and_plain = len(labels) < _ENOUGH_ROWS_TO_REPEAT and all(map(names_the_item, others))
    return is_short_and_plain or len(set(labels)) < len(labels)
