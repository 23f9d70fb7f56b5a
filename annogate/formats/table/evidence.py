"""Whether rows, of a table or of JSON records, are items with their classes."""

import re
from collections import defaultdict
from collections.abc import Sequence
from enum import Enum, auto

from annogate.formats import Likeness
from annogate.formats.table.content import (
    are_graded,
    are_splits,
    is_measured,
    is_prose,
    repeats_like_labels,
)
from annogate.formats.table.header import (
    are_places,
    column_name,
    may_name_a_text,
    names_a_circumstance,
    names_a_grouping,
    names_a_label,
    names_no_label,
    names_the_text,
)

_ENOUGH_ROWS_TO_REPEAT = 20
_FEWEST_ROWS = 6
_MOST_TEXTS = 3
_MOST_UNNAMED_CLASSES = 50
_PLAIN_CLASS = r"-?\d{1,2}|[^\W\d]{2,20}"
_SERIAL_NUMBER = r"\d{4}"
_POST_ID = r"\d{17,19}"


class _Holds(Enum):
    TEXT = auto()
    PHRASE = auto()
    """A few words, which could as well be a name in a list of things."""
    ID = auto()
    CLASS = auto()
    SPARSE_CLASS = auto()
    CONSTANT = auto()
    REMARK = auto()
    GRADE = auto()
    POSITION = auto()
    STRUCTURE = auto()
    """Lists or objects."""
    OTHER = auto()


def likeness_of_columns(
    headings: Sequence[str], columns: Sequence[Sequence[str]], *, is_long: bool
) -> Likeness:
    """The columns are a sample of a file, which `is_long` if it is more than a page of notes."""
    names, rows = list(map(column_name, headings)), len(columns[0]) if columns else 0
    found: defaultdict[_Holds, list[int]] = defaultdict(list)
    for index, cells in enumerate(columns):
        found[_holds(headings[index], cells, len(columns))].append(index)
    classes, texts = found[_Holds.CLASS], found[_Holds.TEXT]
    # Fewer rows will do if their texts are long, or are headed as texts.
    is_plain = is_long or any(map(names_the_text, names))
    if rows < (_FEWEST_ROWS if is_plain else _ENOUGH_ROWS_TO_REPEAT):
        may_repeat = is_long and texts and (classes or found[_Holds.CONSTANT] or found[_Holds.ID])
        return Likeness.LIKELY if may_repeat and rows > 1 else Likeness.PLAUSIBLE
    if any(names[index] == "label" for index in found[_Holds.GRADE]):
        return Likeness.PLAUSIBLE
    if texts and any(names_a_label(names[index]) for index in (*classes, *found[_Holds.CONSTANT])):
        return Likeness.CERTAIN
    if any(may_name_a_text(names[index]) for index in texts) and any(
        names_a_grouping(names[index]) for index in (*classes, *found[_Holds.SPARSE_CLASS])
    ):
        return Likeness.CERTAIN
    # These are what was annotated, and any class beside them is incidental.
    if found[_Holds.GRADE] or found[_Holds.POSITION] or found[_Holds.STRUCTURE]:
        return Likeness.PLAUSIBLE
    is_bare = not (found[_Holds.OTHER] or found[_Holds.PHRASE]) and len(texts) <= _MOST_TEXTS
    is_headed = not names[0].isdigit()
    has_few = any(len(set(columns[index])) <= _MOST_UNNAMED_CLASSES for index in classes)
    if texts and classes:
        if is_bare or (is_long and has_few and is_headed and not found[_Holds.PHRASE]):
            return Likeness.CERTAIN
        return Likeness.LIKELY
    if constants := found[_Holds.CONSTANT]:
        label = columns[constants[0]][0]
        is_headless_pair = len(columns) == 2 and not is_headed
        if texts and is_headless_pair and re.fullmatch(_PLAIN_CLASS, label):
            return Likeness.CERTAIN if rows >= _ENOUGH_ROWS_TO_REPEAT else Likeness.PLAUSIBLE
        if not classes and (texts or (is_long and is_headless_pair)):
            return Likeness.LIKELY
    return _without_texts(columns, found) if has_few else Likeness.PLAUSIBLE


def _without_texts(columns: Sequence[Sequence[str]], found: dict[_Holds, list[int]]) -> Likeness:
    # Tweets may not be passed on, so such a corpus has only their ids, each with its classes.
    if any(all(re.fullmatch(_POST_ID, cell) for cell in cells) for cells in columns):
        return Likeness.PLAUSIBLE if found[_Holds.PHRASE] else Likeness.CERTAIN
    has_items = found[_Holds.ID] or found[_Holds.PHRASE]
    return Likeness.LIKELY if has_items and not found[_Holds.OTHER] else Likeness.PLAUSIBLE


def _holds(heading: str, cells: Sequence[str], width: int) -> _Holds:
    name, distinct = column_name(heading), set(cells)
    filled, is_varied = distinct - {""}, 2 * len(distinct) > len(cells)
    if 2 * sum(cell.startswith(("[", "{")) and cell.endswith(("]", "}")) for cell in filled) > len(
        filled
    ):
        return _Holds.REMARK if names_no_label(name) else _Holds.STRUCTURE
    # Many of a dialogue's turns are a word or two.
    has_sentences = is_prose(sorted(distinct, key=len)[len(distinct) // 3 :])
    if (is_varied and has_sentences) or (names_the_text(name) and _are_phrases(list(filled))):
        return _Holds.TEXT
    if are_graded(filled) and (name == "score" or not names_no_label(name)):
        return _Holds.GRADE
    if are_places(heading, cells) and "index" not in name:
        return _Holds.POSITION
    if len(distinct) == len(cells) and not any(" " in cell for cell in cells):
        return _Holds.ID
    is_circumstance = names_a_circumstance(heading, cells) or are_splits(cells)
    if not filled or names_no_label(name) or is_measured(filled) or (width > 2 and is_circumstance):
        return _Holds.REMARK
    if is_prose(cells) or not repeats_like_labels(cells):
        return _Holds.PHRASE if is_varied and _are_phrases(cells) else _Holds.OTHER
    if all(re.search(_SERIAL_NUMBER, cell) for cell in filled):
        return _Holds.REMARK
    if len(distinct) == 1:
        return _Holds.CONSTANT
    return _Holds.SPARSE_CLASS if 20 * cells.count("") > len(cells) else _Holds.CLASS


def _are_phrases(cells: Sequence[str]) -> bool:
    return 2 * sum(" " in cell or not cell.isascii() for cell in cells) > len(cells)
