"""Whether a file of any name holds tokens and tags, by how well all its first rows fit."""

from collections import Counter
from collections.abc import Iterable

from annogate.formats import Likeness
from annogate.formats.conll.dialects import is_blank
from annogate.formats.conll.layout import SPACES, Sample, sample_rows
from annogate.formats.conll.tag_lines import has_only_tags
from annogate.formats.conll.tags import LETTERS, parse_tag
from annogate.formats.reading import with_plain_line_ends
from annogate.formats.settings import ReadingSettings
from annogate.formats.table.content import is_word

_LEAST_TAGGED_SHARE = 0.75
_LEAST_UNTYPED_SHARE = 0.9
_ROWS_WITHOUT_TYPES = 20
"""How many rows of bare O, B and I it takes to tell them from grades or blood groups."""
_WIDEST_LONE_ROW = 4
_TREEBANK_WIDTH, _HEAD_COLUMN = 10, 6


def likeness(head: str, settings: ReadingSettings) -> Likeness:
    if not head.strip():
        return Likeness.DAMAGED
    head = with_plain_line_ends(head)
    if head.lstrip().startswith(('{"', "{\n", "[{", "[[", '["', "[\n", "<?xml", "<!")):
        return Likeness.NO
    if has_only_tags(head):
        cells = Counter(head.split())
        # A list of the tags that there are has each once.
        is_text = cells["O"] > 1 and _has_types(cells, LETTERS)
        return Likeness.CERTAIN if is_text else Likeness.PLAUSIBLE
    sample = sample_rows(head, settings)
    if sample.width < 2:
        return Likeness.NO
    if sample.is_per_token:
        # Formats with many columns have parts of speech too, beside what they are about.
        is_plain = sample.width <= _WIDEST_LONE_ROW or sample.is_headed_as_tokens
        return Likeness.CERTAIN if is_plain else Likeness.PLAUSIBLE
    columns = sample.tag_columns(bare_types=settings.scheme == "io")
    found = max((_of_column(sample, each, settings) for each in columns), default=Likeness.NO)
    if _is_masked(sample):
        found = Likeness.CERTAIN
    is_of_another_format = _is_treebank(sample) or head.lstrip().startswith("#begin document")
    return min(found, Likeness.PLAUSIBLE) if is_of_another_format else found


def _of_column(sample: Sample, column: int, settings: ReadingSettings) -> Likeness:
    cells, dialect, rows = sample.cells[column], sample.dialects[column], sample.line_count
    is_io = settings.scheme == "io"
    outside = sum(count for cell, count in cells.items() if dialect.parse(cell).letter == "O")
    tagged = cells.total() if is_io and outside else sample.tag_count(column)
    if rows == 1 and sample.width > _WIDEST_LONE_ROW and sample.delimiter != "\t":
        return Likeness.NO  # One line of prose fits any layout.
    if _holds_sentences(sample, column):
        return Likeness.NO
    if _lists_the_tags(sample, column):
        return Likeness.PLAUSIBLE
    if dialect.bare_scheme and not is_io:
        return _of_bare_types(sample, column)
    if outside and _has_types(cells, LETTERS) and 2 * tagged > rows:
        return Likeness.CERTAIN
    if tagged < _LEAST_TAGGED_SHARE * rows:
        # Bare types, or many mistyped tags.
        if 2 * outside >= rows or (sample.has_blank_lines and 10 * outside >= rows):
            return Likeness.DAMAGED
        is_no_table = sample.has_blank_lines or sample.delimiter == SPACES
        some = is_io or 4 * tagged >= rows
        return Likeness.PLAUSIBLE if some and is_no_table else Likeness.NO
    if outside and is_io:
        return Likeness.CERTAIN
    prefixed = [cell for cell in cells if cell[1:2] in "-_"]
    if _has_types(prefixed, "I") or (_has_types(prefixed, "BSU") and sample.has_blank_lines):
        return Likeness.CERTAIN
    is_of_one_scheme = tagged >= _LEAST_UNTYPED_SHARE * cells.total()
    if not is_of_one_scheme and cells.total() >= _ROWS_WITHOUT_TYPES:
        return Likeness.PLAUSIBLE  # Letters of a tagset of its own.
    return _of_untyped(sample, column, outside)


def _of_untyped(sample: Sample, column: int, outside: int) -> Likeness:
    cells = sample.cells[column]
    # Word boundaries are tagged B, E and S, with no O.
    is_spanning = (cells["I"] and outside) or (cells["E"] and cells["S"])
    if cells["B"] and is_spanning and sample.has_blank_lines:
        return Likeness.CERTAIN
    if 2 * outside > cells.total():
        is_enough = cells.total() >= _ROWS_WITHOUT_TYPES or sample.has_blank_lines
        is_enough = is_enough or (sample.is_headed_as_tokens and sample.is_headed_as_tags(column))
        return Likeness.CERTAIN if is_enough else Likeness.DAMAGED
    return Likeness.PLAUSIBLE


def _of_bare_types(sample: Sample, column: int) -> Likeness:
    """Any word is a tag here, so the rows must show that they are tokens in sentences."""
    cells, outside = sample.cells[column], sample.dialects[column].outside
    if cells.total() < _LEAST_TAGGED_SHARE * sample.line_count:
        return Likeness.NO
    if outside != "O" and sample.width > _TREEBANK_WIDTH:
        return Likeness.NO  # A wide table has many columns that are mostly 0.
    is_mostly_outside = 2 * cells[outside] > cells.total()
    if sample.has_blank_lines and cells[outside] > 1 and (outside == "O" or is_mostly_outside):
        return Likeness.CERTAIN
    if outside != "O":
        return Likeness.NO
    tokens = sample.cells[sample.token_column([column])]
    has_words = 2 * sum(count for token, count in tokens.items() if is_word(token)) > cells.total()
    if is_mostly_outside and has_words and cells.total() >= _ROWS_WITHOUT_TYPES:
        return Likeness.CERTAIN
    return Likeness.DAMAGED if is_mostly_outside else Likeness.PLAUSIBLE


def _holds_sentences(sample: Sample, column: int) -> bool:
    """Whether what would be the tokens are texts, each with a class."""
    tokens = sample.cells[sample.token_column([column])]
    return 2 * sum(count for cell, count in tokens.items() if cell.count(" ") > 2) > tokens.total()


def _is_masked(sample: Sample) -> bool:
    """A test set's header names its tokens and tags, and the tags are withheld."""
    headed = [each for each in range(sample.width) if sample.is_headed_as_tags(each)]
    return sample.is_headed_as_tokens and any(
        is_blank(sample.cells[each]) and "0" not in sample.cells[each] for each in headed
    )


def _is_treebank(sample: Sample) -> bool:
    if sample.width != _TREEBANK_WIDTH or sample.delimiter != "\t" or sample.header:
        return False
    return all(
        row[0][:1].isdigit() and (row[_HEAD_COLUMN].isdigit() or row[_HEAD_COLUMN] == "_")
        for row in sample.rows
    )


def _lists_the_tags(sample: Sample, column: int) -> bool:
    """Whether each tag comes once, beside its number or its score."""
    beside = "".join(cell for row in sample.rows for cell in row[:column] + row[column + 1 :])
    return len(sample.cells[column]) == len(sample.rows) and not any(map(str.isalpha, beside))


def _has_types(cells: Iterable[str], letters: str) -> bool:
    """Whether a tag has a word for its type. Ids such as S-001 have not."""
    return any(tag.letter in letters and tag.label[:1].isalpha() for tag in map(parse_tag, cells))
