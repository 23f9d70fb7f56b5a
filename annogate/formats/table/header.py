"""Finds a table's header, below any title, or sees that it has none."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from annogate.formats.table.content import is_prose
from annogate.formats.table.tag_lists import holds_tag_lists

PREDICTION_NAMES = frozenset(
    {"pred", "prediction", "predicted", "pred_label", "predicted_label", "y_pred"}
)
LABEL_NAMES = PREDICTION_NAMES | {
    "label",
    "gold_label",
    "true_label",
    "adeval",
    "sentiment",
    "intent",
    "stance",
}
"""A column of one of these names marks a label table."""

_ITEM_NAME = re.compile(
    r"(?:.*[_ ]|article|doc)?(?:id|text|sentence|tweet|review|utterance|premise|hypothesis)\d?|"
    r"|question|(?:choice|option|ans|ending)_?\d"
)
_TEXT_NAME = re.compile(
    r"(?:.*[_ ])?(?:text|sentence|tweet|review|utterance|premise|hypothesis|question|claim)[_ ]?\d?"
)
_REMARK_NAME = re.compile(
    r"(?:.*[_ :])?(?:scores?|conf|confidence|probs?|proba|probability|logits?|notes?|comments?"
    r"|remarks?|metadata|annotator|source|split|fold|date|time|timestamp|url|user|author|file|index|idx|doc)"
)
_CIRCUMSTANCE = re.compile(
    r"(?:.* )?(?:ids?|no|nr|num|number|count|index|offset|position|start|end|length|len|line|page"
    r"|turn|year|month|day|hour|time|timezone|season|episode|speaker|writer|title"
    r"|authors|journal|publisher|licen[cs]e|set)"
    r"|(?:passage|sent|sentence|post|user|conv|dialog|file|movie|tweet|q|u|pm)id\d?"
    r"|(?:id|n|num|number) .*|lang|language|corpus|dataset|version"
)
_FILE_NAME = re.compile(r"(?i).+\.(?:txt|xml|html?|jsonl?|[ct]sv|pdf|gz|wav|mp[34]|jpe?g|png)")
_ABOUT_LABELS = r"(?i)label|class|categor|topic|intent|pred|cluster"
_ABOUT_PLACES = r"(?i)(?<![a-z])(?:start|begin|end|offset|position|index)(?![a-z])"
_GROUPING = re.compile(
    r"(?:.*[_ ])?(?:category|class|topic|emotion|polarity|sentiment|stance|stars|type|relation)"
    r"|(?:.*[_ ])?(?:act|tag)|.*rating|(?:.*_)?label_.*|is_.*"
    r"|.*[_ ](?:comb|combined|aggregated|majority|consensus)"
)
_ANSWER_NAME = re.compile(
    r"(?:.*[_ ])?(?:answer|output|response|result|guess|class|category|hat)s?"
)
_LABEL_NAME = re.compile(
    r"(?:.*[_ ])?(?:labels?|decision|verdict)|predictions"
    r"|labels?[_ ]?\d+|(?:labels?|stance|sentiment)[_ ]?(?:gold|true|final)"
)

_USUAL_NAMES = LABEL_NAMES | {"id", "text", "sentence", "class", "case", "cluster"}
_NAMES_OF_TEXTS = (
    "comment",
    "tweet",
    "review",
    "post",
    "message",
    "content",
    "document",
    "title",
    "headline",
    "question",
    "utterance",
    "sentence",
    "abstract",
)
_TITLE_ROWS = 10
_SPACES_IN_NO_HEADING = 7
_SPACES_IN_NO_QUESTION = 30
"""A form's export has questions for headings."""
_NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?")
_NUMBERS = re.compile(rf"{_NUMBER.pattern}(?:[,;] ?\d+)*")


def column_name(cell: str) -> str:
    return " ".join(cell.casefold().split())


def names_the_item(name: str) -> bool:
    """Whether a column holds what is labelled, or its id. The index of pandas has no name."""
    return bool(_ITEM_NAME.fullmatch(name))


def names_the_text(name: str) -> bool:
    return bool(_TEXT_NAME.fullmatch(name)) and not name.startswith("label")


def may_name_a_text(name: str) -> bool:
    """Such a column holds the texts if its cells are sentences."""
    first_word = re.split("[_ ]", name)[0]
    return names_the_text(name) or first_word in ("sent", *_NAMES_OF_TEXTS)


def names_a_label(name: str) -> bool:
    return name in LABEL_NAMES or bool(_LABEL_NAME.fullmatch(name))


def names_an_answer(name: str) -> bool:
    return bool(_ANSWER_NAME.fullmatch(name)) or names_a_label(name)


def names_no_label(name: str) -> bool:
    return names_the_item(name) or bool(_REMARK_NAME.fullmatch(name))


def names_a_circumstance(heading: str, cells: Sequence[str]) -> bool:
    """Whether a column says where, when or by whom a text was written. Its values may repeat."""
    if re.search(_ABOUT_LABELS, heading):
        return False
    words = column_name(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", heading))
    if _CIRCUMSTANCE.fullmatch(words) or are_places(heading, cells):
        return True
    return any(cells) and all(map(_FILE_NAME.fullmatch, filter(None, cells)))


def are_places(heading: str, cells: Sequence[str]) -> bool:
    return bool(re.search(_ABOUT_PLACES, heading)) and are_numbers(cells)


def names_a_grouping(name: str) -> bool:
    """Other tables have such columns too, so these mark a label table only beside a text."""
    return bool(_GROUPING.fullmatch(name))


def are_numbers(cells: Iterable[str]) -> bool:
    return all(map(_NUMBER.fullmatch, cells))


def width_of(row: list[str]) -> int:
    """Less the empty cells that a spreadsheet pads a row with."""
    width = len(row)
    while width and not row[width - 1]:
        width -= 1
    return width


def find_header(rows: list[list[str]], expected: set[str]) -> int:
    """The index of the first row that is not a title."""
    known = _USUAL_NAMES | expected
    width = max(Counter(map(width_of, rows)).items(), key=lambda each: each[::-1])[0]
    top = rows[: _TITLE_ROWS + 1]
    counts = [len(known.intersection(map(column_name, row))) for row in top]
    for index, count in enumerate(counts):
        if count > 1:
            return index
    for index, (row, count) in enumerate(zip(top, counts, strict=True)):
        if width_of(row) >= width or (count and width_of(row) > 1):
            return index
    return 0


def is_header(rows: list[list[str]], expected: set[str], labels: set[str]) -> bool:
    """Whether the first row names the columns.

    A header has a usual name, or a word above numbers or texts. Data has a number, a sentence, a
    label that recurs, or one of the `labels` of the other side.
    """
    first = rows[0]
    names = list(map(column_name, first))
    if (_USUAL_NAMES | expected).intersection(names):
        return True
    if any(" " not in name and names_a_label(name) for name in names):
        return True
    below = [row for row in rows[1:_TITLE_ROWS] if len(row) == len(first)]
    if any(cell.count(" ") >= _SPACES_IN_NO_QUESTION for cell in first) and below:
        return False
    has_sentence = any(cell.count(" ") >= _SPACES_IN_NO_HEADING for cell in first) and bool(below)
    if has_sentence and _recurs(rows):
        return False
    for cell, *column in zip(first, *below, strict=True) if len(below) > 1 else ():
        if cell and not _NUMBERS.fullmatch(cell) and are_numbers(column):
            return True
        is_name = cell.casefold().removesuffix("s") in _NAMES_OF_TEXTS
        if is_name and is_prose(column):
            return True
    if any(_NUMBERS.fullmatch(cell) or holds_tag_lists([cell]) for cell in first):
        return False
    last = width_of(first) - 1
    is_label = first[last] in labels or (last == 0 and first in rows[1:])
    return not (has_sentence or is_label or _recurs(rows))


def _recurs(rows: list[list[str]]) -> bool:
    """Whether a cell of the first row comes again in its column."""
    first = rows[0]
    others = (row for row in rows[1:] if row != first)
    return any(
        cell and cell == above for row in others for above, cell in zip(first, row, strict=False)
    )
