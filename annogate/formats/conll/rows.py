"""Split a file into tokens and tag codes, with no Python object for an ordinary row.

NumPy works through the text a block at a time, so that its arrays stay in the processor's cache.
Lines that are not plainly rows are picked out by a mask and given to `OddLines`.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Final

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from annogate.formats.conll.decoding import UNREAD, Flags, Numbers, Vocabulary, narrowest
from annogate.formats.conll.layout import QUOTING_DELIMITERS, SPACES, Layout
from annogate.formats.conll.odd_lines import Marker, OddLines
from annogate.formats.conll.tokens import Tokens
from annogate.formats.faults import over_limit
from annogate.formats.reading import Reading
from annogate.text.characters import Characters, characters_of, text_of

BLOCK_CHARACTERS: Final = 256 * 1024
"""The size of a block, and also the most characters that a line may have."""

_LINE_END, _SPACE, _TAB, _DASH, _QUOTE = b'\n \t-"'
_ROW = 0
"""Among markers, a line that is a row."""
_STAND_IN = "\udfff"
"""Replaces a delimiter of several characters. No decoded text has this one."""

_WORD_BYTES = 8
_COMPARED_CHARACTERS = 48
_WORD_MASKS = np.array([(1 << 8 * size) - 1 for size in range(_WORD_BYTES + 1)], np.uint64)
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_SLOT_BITS = 16


class _Block(Struct, frozen=True):
    """Some lines, and after them the cells of those that are odd."""

    text: str
    characters: Characters


class _Slices(Struct, frozen=True):
    """Where each line, or one cell of each line, lies in a block."""

    starts: Numbers
    lengths: Numbers


def blocks_of(reading: Reading, text: str, layout: Layout) -> Iterator[str]:
    """Runs of whole lines, with the header blanked. The last one ends the sentence."""
    start = 0
    for _ in range(layout.header_line):
        start = text.index("\n", start) + 1
    opening = "\n" * layout.header_line
    while len(text) - start > BLOCK_CHARACTERS:
        if end := text.rfind("\n", start, start + BLOCK_CHARACTERS) + 1:
            yield opening + text[start:end]
            opening = ""
        else:
            end = text.find("\n", start) + 1 or len(text)
            hint = "Write one token on each line."
            fault = over_limit("this line's length", BLOCK_CHARACTERS, hint)
            reading.lose(text[start:end], fault, text.count("\n", 0, start) + 1)
            opening += "#\n"
        start = end
    yield opening + text[start:] + "\n\n"


def read_rows(
    blocks: Iterable[str], layout: Layout, odd: OddLines, vocabularies: Sequence[Vocabulary]
) -> tuple[Tokens, list[Numbers]]:
    """The tokens, and the codes of the layout's tag columns and then of its other columns."""
    rows = _Rows(layout, odd, vocabularies)
    for block in blocks:
        rows.add(block)
    return rows.tokens(), [np.concatenate(column) for column in rows.codes]


class _Rows:
    """What has been read so far. It keeps about ten bytes for a token, beside the token's text."""

    def __init__(self, layout: Layout, odd: OddLines, vocabularies: Sequence[Vocabulary]) -> None:
        self._odd = odd
        self._layout = layout
        self._vocabularies = vocabularies
        self._texts: list[str] = []
        self._count = self._characters = 0
        """Of the tokens, and of their text."""
        self._next_line = 1
        self._offsets: list[Numbers] = [np.zeros(1, np.int32)]
        self._lines: list[Numbers] = []
        """The line of each token. This and its like have an array for each block."""
        self._sentences: list[Numbers] = [np.zeros(1, np.intp)]
        self._documents: dict[int, int] = {}
        """The line of each `-DOCSTART-`, by the token after it. Of several, the last."""
        wanted = [*layout.tag_columns, *layout.other_columns]
        self._last_ids = {wanted.index(column): -1 for column in layout.id_columns}
        """The code of the latest sentence id, by its column's place among those wanted."""
        self.codes: list[list[Numbers]] = [[] for _ in vocabularies]

    def add(self, lines: str) -> None:
        count, first_line = self._count, self._next_line
        block, columns, marks = _read_lines(self._odd, lines, first_line, self._layout)
        rows, others = (marks == _ROW).nonzero()[0], marks.nonzero()[0]
        tokens, *tags = (
            _Slices(each.starts.take(rows), each.lengths.take(rows)) for each in columns
        )
        for codes, cells, vocabulary in zip(self.codes, tags, self._vocabularies, strict=True):
            codes.append(_codes(block, cells, vocabulary))

        # The gap of a line that is no row is the number of rows above it.
        gaps, kinds = others - np.arange(len(others)), marks.take(others)
        breaks, documents = gaps[kinds != Marker.COMMENT], kinds == Marker.DOCUMENT
        for place in self._last_ids:
            breaks = np.union1d(breaks, self._new_ids(place))
        self._add_text(block.characters, tokens, breaks)
        self._lines.append(np.add(rows, first_line, dtype=np.int32))
        self._sentences.append(breaks + count)
        self._count += len(rows)
        self._next_line += len(marks)
        starts, numbers = gaps[documents] + count, others[documents] + first_line
        self._documents.update(zip(starts.tolist(), numbers.tolist(), strict=True))

    def _new_ids(self, place: int) -> Numbers:
        """The latest block's tokens at which an id changes. An empty cell keeps the id above it."""
        codes, vocabulary = self.codes[place][-1], self._vocabularies[place]
        filled = ((codes != vocabulary[""]) & (codes != vocabulary[UNREAD])).nonzero()[0]
        ids = np.append([self._last_ids[place]], codes[filled])
        self._last_ids[place] = int(ids[-1])
        changes: Numbers = filled[ids[1:] != ids[:-1]]
        return changes

    def _add_text(self, characters: Characters, tokens: _Slices, breaks: Numbers) -> None:
        if self._texts and len(breaks) and breaks[0] == 0:
            self._texts[-1] = self._texts[-1][:-1] + "\n"
        if not len(tokens.starts):
            return
        sizes = tokens.lengths + 1
        ends = sizes.cumsum()
        # Each character is taken from the place after the last, but for a jump to each token.
        steps = np.ones(ends[-1], np.intp)
        steps[0] = tokens.starts[0]
        steps[ends[:-1]] = tokens.starts[1:] - tokens.starts[:-1] - tokens.lengths[:-1]
        text = characters.take(steps.cumsum(out=steps))
        text[ends - 1] = _SPACE
        text[ends.take(breaks[breaks > 0] - 1) - 1] = _LINE_END
        self._texts.append(text_of(text))
        self._offsets.append(np.add(ends, self._characters, dtype=np.int32))
        self._characters += len(text)

    def tokens(self) -> Tokens:
        count = self._count
        lines = np.concatenate([*self._lines, [self._next_line]], dtype=np.int32)
        opens = np.zeros(count + 1, np.bool_)
        opens[np.concatenate(self._sentences)] = True
        sections = {0: 1 if self._documents else None, **self._documents}
        if count:
            sections.pop(count, None)
        return Tokens(
            text="".join(self._texts),
            offsets=np.concatenate(self._offsets),
            opens=opens,
            line_of=lines.data.__getitem__,
            bounds=np.array([*sections, count]),
            document_lines=list(sections.values()),
            document_names=[None] * len(sections),
        )


def _read_lines(
    odd_lines: OddLines, lines: str, first_line: int, layout: Layout
) -> tuple[_Block, list[_Slices], NDArray[np.uint8]]:
    """The block that cells lie in, each line's wanted cells, and each line's `Marker`."""
    delimiter = layout.delimiter
    if len(delimiter) > 1:
        lines, delimiter = lines.replace(delimiter, _STAND_IN), _STAND_IN
    buffer = characters_of(lines)
    whole, widths, columns = _split(buffer, ord(delimiter), layout)
    is_blank = whole.lengths == 0
    marks = np.where(is_blank, np.uint8(Marker.SENTENCE), np.uint8(_ROW))
    odd = (~is_blank & _is_odd(buffer, whole, widths, columns, layout)).nonzero()[0]

    # The cells of odd rows are added after the lines, and then read like all the others.
    cells, end = [], len(lines)
    spans = zip(odd.tolist(), whole.starts[odd].tolist(), whole.lengths[odd].tolist(), strict=True)
    for index, start, length in spans:
        line = lines[start : start + length].replace(_STAND_IN, layout.delimiter)
        found = odd_lines.read(line, first_line + index)
        if isinstance(found, Marker):
            marks[index] = found
            continue
        for column, cell in zip(columns, found, strict=True):
            column.starts[index], column.lengths[index] = end, len(cell)
            cells.append(cell)
            end += len(cell)
    more = "".join(cells) + " " * _WORD_BYTES
    return _Block(lines + more, np.append(buffer, characters_of(more))), columns, marks


def _split(
    buffer: Characters, delimiter: int, layout: Layout
) -> tuple[_Slices, Numbers, list[_Slices]]:
    """The lines, the width of each, and its wanted cells if that width is right."""
    is_edge = (buffer == _LINE_END) | (buffer == delimiter)
    if layout.delimiter == SPACES:
        is_edge |= buffer == _TAB
    ends = is_edge.nonzero()[0]
    starts = _starts(ends)
    last_cells = (buffer.take(ends) == _LINE_END).nonzero()[0]
    first_cells = _starts(last_cells)
    line_starts = starts.take(first_cells)
    whole = _Slices(line_starts, ends.take(last_cells) - line_starts)
    lengths = ends - starts
    if layout.delimiter == SPACES:
        # A run of spaces makes empty cells, which are dropped. So does an empty line, harmlessly.
        is_kept = lengths > 0
        is_kept[last_cells[whole.lengths == 0]] = True
        if not is_kept.all():
            last_cells = is_kept.cumsum().take(last_cells) - 1
            first_cells = _starts(last_cells)
            starts, lengths = np.append(starts[is_kept], [0]), np.append(lengths[is_kept], [0])
    numbers = (layout.token_column, *layout.tag_columns, *layout.other_columns)
    wanted = [first_cells + column for column in numbers]
    columns = [
        _Slices(starts.take(at, mode="clip"), lengths.take(at, mode="clip")) for at in wanted
    ]
    return whole, last_cells - first_cells + 1, columns


def _starts(ends: Numbers) -> Numbers:
    """Where each stretch starts, given the place of the item that closes each."""
    starts = np.zeros_like(ends)
    np.add(ends[:-1], 1, out=starts[1:])
    return starts


def _is_odd(
    buffer: Characters, whole: _Slices, widths: Numbers, columns: list[_Slices], layout: Layout
) -> Flags:
    """Lines that may be comments, markers, faulty rows or rows with padded tokens."""
    token = columns[0]
    odd: Flags = widths != layout.width
    opening = buffer.take(token.starts)
    odd |= (opening == _DASH) & (token.lengths > 2)
    if layout.delimiter != SPACES:
        odd |= (opening == _SPACE) | (buffer.take(token.starts + token.lengths - 1) == _SPACE)
        for column in columns[: len(layout.tag_columns) + 1]:
            odd |= column.lengths == 0
    if layout.delimiter in QUOTING_DELIMITERS:
        odd[whole.starts.searchsorted((buffer == _QUOTE).nonzero()[0], "right") - 1] = True
    elif layout.delimiter == "\t":
        odd |= buffer.take(whole.starts + whole.lengths - 1) == _QUOTE
    opening = buffer.take(whole.starts)
    for mark in layout.comment_marks:
        odd |= opening == ord(mark)
    if layout.token_column:
        odd |= opening == _DASH
    return odd


def _codes(block: _Block, cells: _Slices, vocabulary: Vocabulary) -> Numbers:
    """The code of each cell, decoding only one of each group of equal cells.

    Cells are read as 64-bit words and hashed to slots. Each is then compared with the one that
    holds its slot, so a collision costs time and never gives a wrong code.
    """
    starts, lengths = cells.starts, cells.lengths
    words = _words(block.characters, cells)
    hashes = lengths.astype(np.uint64)
    for word in words:
        hashes += word
        hashes *= _MIXER
    slots = (hashes >> (64 - _SLOT_BITS)).view(np.int64)
    indices = np.arange(len(starts))
    holders = np.empty(1 << _SLOT_BITS, np.intp)
    holders[slots] = indices
    representatives = holders.take(slots)
    differs = (lengths != lengths.take(representatives)) | (lengths > _COMPARED_CHARACTERS)
    for word in words:
        differs |= word != word.take(representatives)
    representatives[differs] = indices[differs]

    distinct = (representatives == indices).nonzero()[0]
    spans = zip(starts[distinct].tolist(), (starts + lengths)[distinct].tolist(), strict=True)
    found = [vocabulary[block.text[start:end]] for start, end in spans]
    codes = np.empty(len(starts), narrowest(len(vocabulary)))
    codes[distinct] = found
    return codes.take(representatives)


def _words(characters: Characters, cells: _Slices) -> list[NDArray[np.uint64]]:
    """The first 64 bits of each cell, the next 64, and so on. Past a cell's end they are 0."""
    size = characters.itemsize
    masks, each = _WORD_MASKS[::size], _WORD_BYTES // size
    words_at = np.ndarray((len(characters) - each + 1,), "<u8", characters, strides=(size,))
    words = [words_at[cells.starts] & masks.take(cells.lengths, mode="clip")]
    for skip in range(each, min(cells.lengths.max(initial=0), _COMPARED_CHARACTERS), each):
        longer = (cells.lengths > skip).nonzero()[0]
        starts, lengths = cells.starts.take(longer) + skip, cells.lengths.take(longer) - skip
        words.append(np.zeros_like(words[0]))
        words[-1][longer] = words_at[starts] & masks.take(lengths, mode="clip")
    return words
