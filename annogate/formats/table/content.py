"""What a column's cells show it to hold."""

import re
import unicodedata
from collections.abc import Sequence

from msgspec import json

from annogate.splits import split_by_name

_FEW_ROWS = 20
_LONGEST_LABEL = 80
_LEAST_SPACES = 3
_LEAST_UNSPACED = 15
_LEAST_ROWS_A_PHRASE = 10
_MOST_PHRASES = 30
_MOST_LABELS = 5_000
_GRADE = r"[-+]?\d*\.\d*[1-9]\d*([eE][-+]?\d+)?"
_MEASURE = re.compile(rf"{_GRADE}|\d+-\d+.*|https?://.*|\[?\{{.*")


def repeats_like_labels(cells: Sequence[str]) -> bool:
    """Whether a few short values recur, which are not measurements, ranges, dates, addresses or
    objects."""
    distinct = set(cells) - {""}
    filled = len(cells) - cells.count("")
    most = filled - 1 if filled < _FEW_ROWS else min(filled // 2, _MOST_LABELS)
    is_flag = filled == 1 < len(cells) and " " not in min(distinct)
    if not (is_flag or 0 < len(distinct) <= most) or is_measured(distinct):
        return False
    is_short = sum(map(len, distinct)) <= _LONGEST_LABEL * len(distinct)
    # A sentence that comes back in a few rows is what those rows are about.
    are_few = len(distinct) <= min(_MOST_PHRASES, filled / _LEAST_ROWS_A_PHRASE)
    return is_short and (are_few or not is_prose(list(distinct)))


def is_measured(distinct: set[str]) -> bool:
    return 2 * sum(bool(_MEASURE.fullmatch(cell)) for cell in distinct) > len(distinct)


def are_graded(distinct: set[str]) -> bool:
    """Whether the values are numbers, of which several have fractions."""
    fractions = sum(bool(re.fullmatch(_GRADE, cell)) for cell in distinct)
    are_numbers = all(re.fullmatch(r"[-+.\deE]*", cell) for cell in distinct)
    return are_numbers and 3 * fractions > len(distinct)


def are_splits(cells: Sequence[str]) -> bool:
    return bool(cells) and all(map(str.isalpha, cells)) and all(map(split_by_name, set(cells)))


def is_free_text(cells: Sequence[str]) -> bool:
    """Whether the cells hardly repeat, in rows enough to tell, or are sentences."""
    filled = list(filter(None, cells))
    if len(filled) < _FEW_ROWS:
        return len(set(filled)) == len(filled) and 2 * len(filled) < sum(
            each.count(" ") for each in filled
        )
    return 2 * len(set(filled)) > len(filled)


def is_prose(cells: Sequence[str]) -> bool:
    """Whether most cells have several words, or many characters of a script with no spaces."""
    long = sum(
        cell.count(" ") >= _LEAST_SPACES or (len(cell) >= _LEAST_UNSPACED and not cell.isascii())
        for cell in cells
    )
    return 2 * long > len(cells)


def is_word(token: str) -> bool:
    """`isalpha` is false for the vowel signs of Indic scripts, and for other combining marks."""
    return bool(token) and all(unicodedata.category(each)[0] in "LM" for each in token)


def cell_of(value: object) -> str:
    """A JSON value, as a table has it."""
    if isinstance(value, str):
        return value.strip()
    return "" if value is None else json.encode(value, order="sorted").decode().removesuffix(".0")
