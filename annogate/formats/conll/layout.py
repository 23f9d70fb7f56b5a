"""Work out a file's separator and columns from its first rows."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice, pairwise, takewhile
from typing import Final

from msgspec import Struct, structs

from annogate.formats.conll.dialects import BLANKS, Dialect, dialects_of
from annogate.formats.conll.parts_of_speech import are_usual_parts_of_speech, classify_words
from annogate.formats.conll.tags import BARE_SCHEMES, INVALID, PER_TOKEN, parse_tag
from annogate.formats.settings import ReadingSettings

DOCUMENT_START: Final = "-DOCSTART-"
SENTENCE_BREAK: Final = "-X-"
SPACES: Final = " "
"""As a delimiter: any run of spaces and tabs."""

QUOTING_DELIMITERS: Final = (",", ";")

ELEMENT: Final = re.compile(r"</?[A-Za-z][^<>]*>[\s,;]*")

_SAMPLE_ROWS = 200
_SAMPLE_SENTENCE_CHARACTERS = 20_000
_SAMPLE_ROW_CHARACTERS = 2000
_LEAST_TAGGED_SHARE = 0.25
_LEAST_REGULAR_SHARE = 0.75
_LEAST_TOKENS_A_SENTENCE = 2.5
_TITLE_ROWS = 3
_CHANCE_REPEATS = 3
_DELIMITERS = ("\t", SPACES, ",", ";", "|")
_SENTENCE_MARKS = ("#", ";", "$")
_ROW = re.compile(rf"^(?!#|{DOCUMENT_START}|{SENTENCE_BREAK}\W).*[^\s,;].*", re.MULTILINE)
_QUOTED_ROW = re.compile(r'(?:(?:"[^\t]+"|[0-9]+)\t)+"[^\t]+"')
"""As R writes one. Between tabs, a quote is otherwise a part of its token."""
_ESCAPED_QUOTE = re.compile(r'["\\]"')
_BLANK_LINE = re.compile(r"\n[ \t,;]*\n")
_HASH_ROW = re.compile("^#.*", re.MULTILINE)
_NUMBER = re.compile(r"([0-9]{1,9})([-.][0-9]+)?")
_TOKEN_HEADING = re.compile(
    "tokens?|(original[-_ ]?)?words?|form|text|char(acter)?s?", re.IGNORECASE
)
_ID_HEADING = re.compile(
    r"(sent(ence)?|doc(ument)?|utt(erance)?)[-_ ]?(#|id|idx|index|no|nr|num(ber)?)?", re.IGNORECASE
)
_TAG_HEADING = re.compile(
    r"(.*[-_ ])?(tags?|labels?|[ux]?pos|ner?|bio|iob2?|entity|chunk|gold|true|pred(s|ict\w*)?)"
    r"([-_ ].*)?",
    re.IGNORECASE,
)


class Layout(Struct, frozen=True, kw_only=True):
    """How to read the rows. Columns count from 0."""

    delimiter: str
    width: int
    least_width: int
    """The width without the last columns, where those are mostly empty."""
    token_column: int
    tag_columns: tuple[int, ...]
    other_columns: tuple[int, ...] = ()
    """Those whose cells are wanted too, and may be anything."""
    id_columns: tuple[int, ...] = ()
    """Those among the others that start a sentence where they change."""
    comment_marks: tuple[str, ...] = ("#",)
    header_line: int = 0
    """The rows start after this line."""
    has_markup: bool = True
    """Whether comments and `-DOCSTART-` are what they seem. To conlleval, they are tokens."""


class Sample(Struct, frozen=True):
    """A file's first rows, split by one delimiter."""

    delimiter: str
    rows: list[list[str]]
    """Only those of the commonest width."""
    line_count: int
    """How many rows there were, of any width."""
    first_line: int
    """The line of the header, or else of the first row."""
    header: Sequence[str]
    cells: list[Counter[str]]
    """For each column, how often each cell occurs."""
    dialects: list[Dialect]
    comment_marks: tuple[str, ...]
    breaks: int
    """How many of the rows follow a blank line, or markup that closes a sentence."""

    @property
    def has_blank_lines(self) -> bool:
        return self.breaks > 0

    @property
    def is_per_token(self) -> bool:
        return any(each.is_per_token for each in self.dialects)

    @property
    def width(self) -> int:
        return len(self.rows[0]) if self.rows else 0

    def column(self, index: int) -> list[str]:
        return [row[index] for row in self.rows]

    def name(self, index: int) -> str:
        """A column's heading, or its number if it has none of its own."""
        heading = self.header[index] if self.header else ""
        is_own = heading and not heading.isdigit() and self.header.count(heading) == 1
        return heading if is_own else str(index + 1)

    def tag_count(self, index: int) -> int:
        return self.dialects[index].tag_count(self.cells[index])

    def tag_columns(self, *, bare_types: bool = False) -> list[int]:
        """The columns that hold tags. Where tags are mostly mistyped, the one that has most."""
        if not self.rows:
            return []
        if self.is_per_token:
            return [index for index, each in enumerate(self.dialects) if each.is_per_token]
        if bare_types:
            outside = [index for index in range(self.width) if self.cells[index]["O"]]
            last = [self.width - 1] if self.width > 1 else []
            return [index for index in outside if index] or outside or last
        counts = [self.tag_count(index) for index in range(self.width)]
        for index, heading in enumerate(self.header):
            if _TOKEN_HEADING.fullmatch(heading):
                counts[index] = 0
        most = max(counts, default=0)
        if most < _LEAST_TAGGED_SHARE * len(self.rows) and self.blank_columns():
            return []  # The tags are masked, and a few tokens look like tags.
        columns = [index for index, count in enumerate(counts) if 2 * count > most]
        if len(columns) == self.width > 1 and self.dialects[0].bare_scheme:
            del columns[0]  # A few tokens, of which one is O.
        # Bare letters and never an O are more often tokens, or features such as U and L for case.
        return [
            index for index in columns if any(map(_is_surely_tag, self.cells[index]))
        ] or columns

    def blank_columns(self) -> list[int]:
        """Those that have shown only blanks and tags, and may yet turn out to hold tags."""
        return [
            index
            for index, cells in enumerate(self.cells)
            if index and all(cell in BLANKS or is_tag(cell) for cell in cells)
            if not cells.keys().isdisjoint(BLANKS)
        ]

    @property
    def is_headed_as_tokens(self) -> bool:
        return any(heading.casefold().rstrip("s") in ("token", "word") for heading in self.header)

    def is_headed_as_tags(self, index: int) -> bool:
        return bool(self.header and _TAG_HEADING.fullmatch(self.header[index]))

    def id_columns(self, token_column: int) -> list[int]:
        """Those that name the sentence: by their heading, or by their runs if nothing else does."""
        headed = [index for index, each in enumerate(self.header) if _ID_HEADING.fullmatch(each)]
        if headed or self.has_blank_lines:
            # A column headed `sent_idx` may count the tokens of a sentence.
            return [each for each in headed if each != token_column and not self.numbers_rows(each)]
        return [index for index in range(token_column) if _has_runs(self.column(index))]

    def numbers_rows(self, index: int) -> bool:
        return _counts_rows(self.column(index))

    def token_column(self, tag_columns: Sequence[int]) -> int:
        others = [index for index in range(self.width) if index not in tag_columns]
        for index, heading in enumerate(self.header):
            if index in others and _TOKEN_HEADING.fullmatch(heading):
                return index
        others = [
            index for index in others if not _ID_HEADING.fullmatch(self.name(index))
        ] or others
        words = (index for index in others if not _is_bookkeeping(self.column(index)))
        return next(words, others[-1] if others else 0)

    def named_column(self, name: str) -> int | None:
        """The column that a setting names, by its number from 1 or by its heading."""
        numbers = {str(index + 1): index for index in range(self.width)}
        headings = {heading.casefold(): index for index, heading in enumerate(self.header)}
        return (headings | numbers).get(name.casefold())

    def layout(self, token_column: int, tag_columns: Sequence[int]) -> Layout:
        filled = Counter(len(without_trailing_blanks(row)) for row in self.rows)
        return Layout(
            delimiter=self.delimiter,
            width=self.width,
            least_width=max(filled.most_common(1)[0][0], max([token_column, *tag_columns]) + 1),
            token_column=token_column,
            tag_columns=tuple(tag_columns),
            comment_marks=self.comment_marks,
            header_line=self.first_line if self.header else 0,
        )


def split_row(line: str, delimiter: str) -> list[str]:
    if delimiter == SPACES:
        return [cell for cell in line.replace("\t", " ").split(" ") if cell]
    cells = line.split(delimiter)
    if delimiter in QUOTING_DELIMITERS and '"' in line:
        with suppress(csv.Error):  # Then the quote is a token, in a file with no quoting.
            cells = next(
                csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True)
            )
    elif delimiter == "\t" and _QUOTED_ROW.fullmatch(line):
        cells = [_ESCAPED_QUOTE.sub('"', each[1:-1]) if each[0] == '"' else each for each in cells]
    return [cell.strip(" \t") or cell for cell in cells]


def without_trailing_blanks(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def is_tag(cell: str) -> bool:
    return parse_tag(cell).letter != INVALID


def sample_rows(text: str, settings: ReadingSettings) -> Sample:
    """The first rows, split by the first delimiter that shows a tag in half of them."""
    marks = _comment_marks(text)
    found = (line for line in _ROW.finditer(text) if not line[0].startswith(marks))
    lines = list(islice(found, _SAMPLE_ROWS))
    if not lines:  # Either there are only comments, or every token is a hashtag.
        hashed = islice(_HASH_ROW.finditer(text), _SAMPLE_ROWS)
        lines = [line for line in hashed if is_tag(line[0].split()[-1])]
    is_per_token, tried = settings.scheme == PER_TOKEN, []
    for delimiter in (settings.delimiter,) if settings.delimiter else _DELIMITERS:
        if delimiter in (SPACES, settings.delimiter) or any(delimiter in line[0] for line in lines):
            sample = _split(lines, delimiter, marks, settings)
            tagged = max(map(sample.tag_count, range(sample.width))) if sample.width > 1 else 0
            if 2 * tagged >= sample.line_count and not is_per_token:
                return sample
            tried.append((tagged, sample))
    for _, sample in tried if is_per_token or not settings.scheme else ():
        if columns := _per_token_columns(sample, is_named=is_per_token):
            own = Dialect(bare_scheme=PER_TOKEN)
            dialects = [own if index in columns else Dialect() for index in range(sample.width)]
            return structs.replace(sample, dialects=dialects)
    return max(tried, key=lambda attempt: attempt[0])[1]


def _per_token_columns(sample: Sample, *, is_named: bool) -> list[int]:
    """Those of parts of speech, or else the last, if the rows are tokens with a class each."""
    last = sample.width - 1
    if last < 1 or len(sample.rows) < _LEAST_REGULAR_SHARE * sample.line_count:
        return []
    token_column = sample.token_column([last])
    others = range(token_column + 1, sample.width)
    usual = [each for each in others if are_usual_parts_of_speech(sample.column(each))]
    if is_named:
        return usual or [last]
    sentences = sample.breaks + 1
    if sample.is_headed_as_tokens and (ids := sample.id_columns(token_column)):
        sentences = max(sentences, len(sample.cells[ids[-1]]))
    words = sample.column(token_column)
    # A lexicon has each word once.
    recur = len(set(words)) < _LEAST_REGULAR_SHARE * len(words)
    has_sentences = sample.line_count < _SAMPLE_ROWS or sentences > 1 or recur
    is_running_text = (
        has_sentences
        and _LEAST_TOKENS_A_SENTENCE * sentences <= len(words)
        and 2 * sum(word.count(" ") for word in words) < len(words)
    )
    # Blanks may be the place of tags that are withheld.
    if not is_running_text or last in sample.blank_columns():
        return []
    is_classified = sentences > 1 and classify_words(words, sample.column(last))
    return usual or ([last] if is_classified else [])


def _comment_marks(text: str) -> tuple[str, ...]:
    """`#`, and any other mark of a line that gives most sentences as running text."""
    sentences = text[:_SAMPLE_SENTENCE_CHARACTERS].strip("\n").split("\n\n")
    marks: Counter[str] = Counter()
    for sentence in sentences:
        opening = takewhile(lambda line: line.startswith(_SENTENCE_MARKS), sentence.split("\n"))
        marks.update({line[0] for line in opening if _is_running_text(line)})
    return ("#", *(mark for mark in _SENTENCE_MARKS[1:] if 2 * marks[mark] > len(sentences)))


def _is_running_text(line: str) -> bool:
    return " " in line.strip() and "\t" not in line and not is_tag(line.split()[-1])


def _split(
    lines: Sequence[re.Match[str]],
    delimiter: str,
    comment_marks: tuple[str, ...],
    settings: ReadingSettings,
) -> Sample:
    rows = [split_row(line[0][:_SAMPLE_ROW_CHARACTERS], delimiter) for line in lines]
    # A row that has lost its tag must not decide the width.
    tagged = [row for row in rows if len(row) > 1 and (is_tag(row[-1]) or any(map(is_tag, row)))]
    widths = Counter(map(len, tagged or rows))
    width = max(widths, key=widths.__getitem__, default=0)
    header: Sequence[str] = ()
    first = lines[0] if lines else None
    for index, row in enumerate(rows[: _TITLE_ROWS + 1]):
        if any(map(is_tag, row[-1:])):
            break
        if len(row) == width and _is_header(row, rows[index + 1 :], settings):
            header, rows, first = row, rows[index + 1 :], lines[index]
            break
    regular = [row for row in rows if len(row) == width]
    first_line = first.string.count("\n", 0, first.start()) + 1 if first else 1
    cells = [Counter(column) for column in zip(*regular, strict=True)]
    between = (one.string[one.end() : other.start()] for one, other in pairwise(lines))
    breaks = sum(1 for each in between if _BLANK_LINE.search(each))
    breaks += sum(1 for line in lines if line[0].startswith("</") and ELEMENT.fullmatch(line[0]))
    dialects = dialects_of(cells, None if settings.scheme in BARE_SCHEMES else settings.scheme)
    return Sample(
        delimiter,
        regular,
        len(rows),
        first_line,
        header,
        cells,
        dialects,
        comment_marks,
        breaks,
    )


def _is_surely_tag(cell: str) -> bool:
    return cell in ("O", "o", "B") or (len(cell) > 1 and is_tag(cell))


def _is_header(row: list[str], below: list[list[str]], settings: ReadingSettings) -> bool:
    names_tokens = any(map(_TOKEN_HEADING.fullmatch, row))
    # A last cell that comes again further down is a bare type, and no heading.
    recurs = any(other[-1:] == row[-1:] and other != row for other in below)
    may_be_bare = settings.scheme == "io" or (recurs and row[-1])
    if not below or any(map(is_tag, row)) or (may_be_bare and not names_tokens):
        return False  # Among bare types, ENTITY or LABEL may be the first token's.
    if names_tokens and all(heading[:1].isalpha() for heading in row[1:] if heading):
        cells = {cell for other in below for cell in other[1:]}
        if cells.isdisjoint(row) and any(is_tag(cell) and len(cell) > 2 for cell in cells):
            return True
    return any(map(_TAG_HEADING.fullmatch, row if names_tokens else row[1:]))


def _is_bookkeeping(cells: list[str]) -> bool:
    """Whether a column numbers the tokens, gives their offsets, or names their sentence."""
    numbers = [int(match[1]) for match in map(_NUMBER.fullmatch, cells) if match]
    in_order = sum(after >= before or after <= 1 for before, after in pairwise([0, *numbers]))
    return 10 * in_order >= 9 * len(cells) or _has_runs(cells)


def _has_runs(cells: list[str]) -> bool:
    """Whether most cells repeat the one above."""
    repeats = sum(before == after for before, after in pairwise(cells))
    return repeats > max(_CHANCE_REPEATS, len(cells) // 2)


def _counts_rows(cells: list[str]) -> bool:
    """Whether three cells in four are one more than the cell above."""
    numbers = [int(match[1]) for match in map(_NUMBER.fullmatch, cells) if match]
    steps = sum(after == before + 1 for before, after in pairwise(numbers))
    return 4 * steps > 3 * max(len(cells) - 1, _CHANCE_REPEATS)
