"""Whether rows, of a table or of JSON records, are items with their classes."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from itertools import groupby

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
    names_the_item,
    names_the_text,
)

_ENOUGH_ROWS_TO_REPEAT = 20
_FEWEST_ROWS = 6
_MOST_TEXTS = 3
_LEAST_UNIQUE_SHARE = 0.9
_MOST_UNNAMED_CLASSES = 50
_PLAIN_CLASS = r"-?\d{1,2}|[^\W\d]{2,20}"
_SERIAL_NUMBER = r"\d{4}"
_NUMBERED = r"[^\W\d]+[-_]?\d+"
_MOST_NUMBERED_CLASSES = 5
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
    sample = _Sample(headings, columns, is_long=is_long)
    # Fewer rows will do if their texts are long, or are headed as texts.
    is_plain = is_long or any(map(names_the_text, sample.names))
    if sample.rows < (_FEWEST_ROWS if is_plain else _ENOUGH_ROWS_TO_REPEAT):
        may_repeat = sample.rows > 1 and sample.named(_Holds.CLASS, _Holds.CONSTANT)
        is_cut = is_long and may_repeat and sample.named(_Holds.TEXT)
        return Likeness.LIKELY if is_cut else Likeness.PLAUSIBLE
    if "label" in sample.named(_Holds.GRADE):
        return Likeness.PLAUSIBLE
    if sample.has_named_classes():
        return Likeness.CERTAIN
    # These are what was annotated, and any class beside them is incidental.
    if sample.named(_Holds.GRADE, _Holds.POSITION, _Holds.STRUCTURE):
        return Likeness.PLAUSIBLE
    if not sample.named(_Holds.CLASS):
        return sample.with_one_class()
    return sample.with_texts() if sample.named(_Holds.TEXT) else sample.without_texts()


class _Sample:
    def __init__(
        self, headings: Sequence[str], columns: Sequence[Sequence[str]], *, is_long: bool
    ) -> None:
        self.names = list(map(column_name, headings))
        self.rows = len(columns[0]) if columns else 0
        self._columns, self._is_long = columns, is_long
        self._holds = [_holds(*each, len(columns)) for each in zip(headings, columns, strict=False)]

    def named(self, *kinds: _Holds) -> list[str]:
        """The names of the columns that hold one of these."""
        return [name for name, kind in zip(self.names, self._holds, strict=False) if kind in kinds]

    def has_named_classes(self) -> bool:
        texts = self.named(_Holds.TEXT)
        if texts and any(map(names_a_label, self.named(_Holds.CLASS, _Holds.CONSTANT))):
            return True
        classes = self.named(_Holds.CLASS, _Holds.SPARSE_CLASS)
        return any(map(may_name_a_text, texts)) and any(map(names_a_grouping, classes))

    def with_texts(self) -> Likeness:
        texts = self.named(_Holds.TEXT)
        if len(texts) <= _MOST_TEXTS and not self.named(_Holds.OTHER, _Holds.PHRASE):
            return Likeness.CERTAIN
        is_clear = not self.named(_Holds.PHRASE) or any(map(names_the_text, texts))
        is_sure = is_clear and self._is_long and self._is_headed and self._has_few_classes
        return Likeness.CERTAIN if is_sure else Likeness.LIKELY

    def without_texts(self) -> Likeness:
        if not self._has_few_classes:
            return Likeness.PLAUSIBLE
        # Tweets may not be passed on, so such a corpus has only their ids, each with its classes.
        if any(all(re.fullmatch(_POST_ID, cell) for cell in cells) for cells in self._columns):
            return Likeness.PLAUSIBLE if self.named(_Holds.PHRASE) else Likeness.CERTAIN
        if self.named(_Holds.OTHER) or not self.named(_Holds.ID, _Holds.PHRASE):
            return Likeness.PLAUSIBLE
        is_by_id = names_the_item(self.names[0]) and self.named(_Holds.CLASS) == self.names[1:]
        return Likeness.CERTAIN if is_by_id and self._is_long else Likeness.LIKELY

    def with_one_class(self) -> Likeness:
        """The table may be sorted by class, or be the file of one class."""
        if _Holds.CONSTANT not in self._holds:
            return Likeness.PLAUSIBLE
        label = self._columns[self._holds.index(_Holds.CONSTANT)][0]
        is_pair, has_texts = len(self.names) == 2 and not self._is_headed, self.named(_Holds.TEXT)
        if is_pair and has_texts and re.fullmatch(_PLAIN_CLASS, label):
            return Likeness.CERTAIN if self.rows >= _ENOUGH_ROWS_TO_REPEAT else Likeness.PLAUSIBLE
        return Likeness.LIKELY if has_texts or (is_pair and self._is_long) else Likeness.PLAUSIBLE

    @property
    def _is_headed(self) -> bool:
        return not all(map(str.isdigit, self.names))

    @property
    def _has_few_classes(self) -> bool:
        return any(
            kind is _Holds.CLASS and len(set(cells)) <= _MOST_UNNAMED_CLASSES
            for kind, cells in zip(self._holds, self._columns, strict=True)
        )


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
    is_unique = len(distinct) >= _LEAST_UNIQUE_SHARE * len(cells)
    if (is_unique and not any(" " in cell for cell in cells)) or _number_groups(cells):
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


def _number_groups(cells: Sequence[str]) -> bool:
    """Whether they run doc_1, doc_2 and so on, and none comes back."""
    runs = [cell for cell, _ in groupby(cells)]
    are_numbered = all(re.fullmatch(_NUMBERED, cell) for cell in runs)
    return are_numbered and len(runs) == len(set(runs)) > _MOST_NUMBERED_CLASSES


def _are_phrases(cells: Sequence[str]) -> bool:
    return 2 * sum(" " in cell or not cell.isascii() for cell in cells) > len(cells)
