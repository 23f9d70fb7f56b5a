"""Whether a CSV or TSV file is a label table, by its headings or else by its cells."""

import re

from annogate.formats import Likeness
from annogate.formats.conll.likeness import likeness as conll_likeness
from annogate.formats.settings import ReadingSettings
from annogate.formats.table.content import are_splits, is_measured, is_prose, repeats_like_labels
from annogate.formats.table.header import (
    column_name,
    find_header,
    may_name_a_text,
    names_a_circumstance,
    names_a_grouping,
    names_a_label,
    names_no_label,
    names_the_item,
    names_the_text,
)
from annogate.formats.table.rows import Dialect, sample
from annogate.formats.table.span_cells import span_labels
from annogate.formats.table.tag_lists import holds_tag_lists

_SAMPLE_ROWS = 200
_ENOUGH_ROWS_TO_REPEAT = 20
_FEWEST_ROWS = 6
_LONG_SAMPLE = 10_000
_MOST_TEXTS = 3
_PLAIN_CLASS = r"-?\d{1,2}|[^\W\d]{2,20}"
_POST_ID = r"\d{17,19}"
_GROUPINGS = ("category", "class", "topic", "emotion")
"""Beside nothing but a `text` and an id, these are enough even in one row."""


def likeness(head: str, settings: ReadingSettings) -> Likeness:
    if not head.strip():
        return Likeness.DAMAGED
    if head.lstrip().startswith(("{", "[{", "[[", "[\n", "<?xml")):
        return Likeness.NO
    rows = sample(head, Dialect.detect(head, settings.delimiter), _SAMPLE_ROWS)
    if not rows:
        return Likeness.DAMAGED
    header = find_header(rows, {column_name(settings.label_column or "label")})
    names, below = [column_name(cell) for cell in rows[header]], rows[header + 1 :]
    if settings.label_column and column_name(settings.label_column) in names:
        return Likeness.CERTAIN
    if {"precision", "recall"}.issubset(names):
        return Likeness.PLAUSIBLE  # A table of scores, such as annogate's own.
    whole = [row for row in below if len(row) == len(names)]
    columns = [list(column) for column in zip(*whole, strict=True)]
    if any(holds_tag_lists(cells) or span_labels(cells, settings) for cells in columns):
        return Likeness.CERTAIN
    # Fewer rows will do if their texts are long, or are headed as texts.
    is_plain = len(head) > _LONG_SAMPLE or any(map(names_the_text, names))
    least = _FEWEST_ROWS if is_plain else _ENOUGH_ROWS_TO_REPEAT
    is_regular = len(whole) >= max(least, 0.9 * len(below))
    sorts_texts = is_regular and (
        _groups_texts(names, columns) or _sorts_texts(names, columns) or _sorts_posts(columns)
    )
    # A head has room for only a few long articles, too few for their classes to repeat.
    is_of_articles = len(head) > _LONG_SAMPLE and "text" in names and len(below) < 2 * least
    sorts_texts = sorts_texts or (is_of_articles and not set(names).isdisjoint(_GROUPINGS))
    if is_regular and "label" in names and is_measured(set(columns[names.index("label")])):
        return Likeness.PLAUSIBLE  # Graded scores, which are not classes.
    if not (sorts_texts or _is_headed_as_labels(names, below)):
        return Likeness.PLAUSIBLE
    # Its labels may be tags, and its rows tokens.
    is_conll = conll_likeness(head, settings) == Likeness.CERTAIN
    return Likeness.PLAUSIBLE if is_conll else Likeness.CERTAIN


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


def _groups_texts(names: list[str], columns: list[list[str]]) -> bool:
    """Whether a text has a class beside it, whatever else is there.

    In a table that is sorted by class, the first rows may all have the same.
    """
    texts = [is_prose(cells) and 2 * len(set(cells)) > len(cells) for cells in columns]
    if len(columns) == 2 and sum(texts) == 1 and len(columns[0]) >= _ENOUGH_ROWS_TO_REPEAT:
        other = texts.index(False)
        if set(columns[other]) == {names[other]} and re.fullmatch(_PLAIN_CLASS, names[other]):
            return True
    return any(
        is_text and may_name_a_text(name) for name, is_text in zip(names, texts, strict=True)
    ) and any(
        names_a_grouping(name) and repeats_like_labels(cells) and len(set(cells)) > 1
        for name, cells in zip(names, columns, strict=True)
    )


def _sorts_texts(names: list[str], columns: list[list[str]]) -> bool:
    """Whether each row is a text with its classes, and with nothing else but ids and remarks."""
    texts = classes = 0
    for name, cells in zip(names, columns, strict=True):
        distinct = set(cells)
        if is_prose(cells) and 2 * len(distinct) > len(cells):
            texts += 1
        elif name == "score" and is_measured(distinct):
            return False  # The score is what was annotated, and any class beside it is incidental.
        elif names_no_label(name) or (len(names) > 2 and _is_circumstance(name, cells)):
            continue
        elif repeats_like_labels(cells):
            classes += len(distinct) > 1 and "" not in distinct and not is_prose(cells)
        elif len(distinct) < len(cells) or any(" " in cell for cell in cells):
            return False
    return 0 < texts <= _MOST_TEXTS and classes > 0


def _sorts_posts(columns: list[list[str]]) -> bool:
    """Tweets may not be passed on, so such a corpus has only their ids, each with its classes."""
    return (
        len(columns) > 1
        and all(re.fullmatch(_POST_ID, cell) for cell in columns[0])
        and all(re.fullmatch(_PLAIN_CLASS, cell) for cells in columns[1:] for cell in cells)
        and all(map(repeats_like_labels, columns[1:]))
    )


def _is_circumstance(name: str, cells: list[str]) -> bool:
    return (names_a_circumstance(name) and repeats_like_labels(cells)) or are_splits(cells)
