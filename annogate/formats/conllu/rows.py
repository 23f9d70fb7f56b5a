"""From a file's lines to columns. A sentence with wrong columns or ids is reported and left out."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, repeat
from typing import Final

import numpy as np
from msgspec import Struct

from annogate.formats.conllu.faults import broken_sentence
from annogate.formats.conllu.layout import FORM, ID
from annogate.formats.failures import Failures
from annogate.formats.reading import Reading
from annogate.formats.summary import checksum
from annogate.treebank import UNSPECIFIED, Column, Flags, Numbers
from annogate.wording import counted, quoted

BLANK, COMMENT, ROW, SKIPPED = range(4)
"""The kinds of line. The last is what is left of a merge conflict."""
WORD, RANGE, EMPTY, NO_ID = range(4)
"""The kinds of row: a word, a multiword token, an empty node."""

NUMBER: Final = "[1-9][0-9]{0,8}"
_ID = re.compile(rf"({NUMBER})|({NUMBER})-({NUMBER})|(0|{NUMBER})\.({NUMBER})")
_ROWS_AT_ONCE = 2_000


class Lines(Struct, frozen=True):
    texts: list[str]
    kinds: Numbers
    blocks: Numbers
    """For each line, the number of blank lines up to it. A sentence's lines share theirs."""


class Rows(Struct, frozen=True, kw_only=True):
    """The rows of the sentences that could be read."""

    written: dict[str, Column]
    """By heading, with each cell as it is in the file."""
    columns: dict[str, Column]
    """The same with no space around a cell, and none empty."""
    lines: Numbers
    kinds: Numbers
    firsts: Numbers
    """A word's id, or the first number of another id."""
    seconds: Numbers
    """The second number of an id such as 3-4 or 3.1."""
    sentences: Numbers
    starts: Numbers
    """Each sentence's first row, and then the number of rows."""
    comments: Sequence[Sequence[int]]
    """For each sentence, the indices of its comment lines."""
    lost_blocks: Numbers
    """Those of the sentences that were left out."""

    def __getitem__(self, heading: str) -> Column:
        if heading in self.columns:
            return self.columns[heading]
        return Column.unspecified(len(self.lines))


class _Problem(Struct, frozen=True):
    line: int
    """Its index, from 0."""
    test: str
    problem: str
    hint: str


def opens_group(groups: Numbers) -> Flags:
    """Given the ascending number of each item's group, such as its sentence: which come first."""
    return np.diff(groups, prepend=-1) > 0


def split_lines(text: str, skipped: Sequence[int]) -> Lines:
    texts = text.split("\n")
    if not texts[-1]:
        texts.pop()
    size = len(texts)
    kinds = np.full(size, ROW, np.int8)
    kinds[np.fromiter(map(str.startswith, texts, repeat("#")), np.bool_, size)] = COMMENT
    kinds[~np.fromiter(map(str.strip, texts), np.bool_, size)] = BLANK
    kinds[[number - 1 for number in skipped if number <= size]] = SKIPPED
    return Lines(texts, kinds, np.cumsum(kinds == BLANK))


def read_rows(reading: Reading, lines: Lines, headings: Sequence[str]) -> Rows:
    tabs = np.fromiter(map(str.count, lines.texts, repeat("\t")), np.int32, len(lines.texts))
    is_row = lines.kinds == ROW
    is_whole = tabs == len(headings) - 1
    problems = [
        _wrong_columns(index, lines.texts[index], len(headings))
        for index in np.flatnonzero(is_row & ~is_whole).tolist()
    ]
    indices = np.flatnonzero(is_row & is_whole)
    written = dict(zip(headings, _split_cells(lines.texts, indices, len(headings)), strict=True))
    blocks = lines.blocks[indices]
    ids = _Ids(written.get(ID), blocks)
    broken = {int(lines.blocks[each.line]) for each in problems}
    for row, test, problem, hint in ids.faults():
        if (block := int(blocks[row])) not in broken:  # One fault of ids for each sentence.
            broken.add(block)
            problems.append(_Problem(int(indices[row]), test, problem, hint))
    _report(reading, lines, sorted(problems, key=lambda each: each.line), int(is_row.sum()))

    lost_blocks = np.array(sorted(broken), np.int64)
    kept = ~np.isin(blocks, lost_blocks)
    written = {heading: column.take(kept) for heading, column in written.items()}
    opens = opens_group(blocks[kept])
    return Rows(
        written=written,
        columns={heading: _trimmed(column, heading) for heading, column in written.items()},
        lines=indices[kept] + 1,
        kinds=ids.kinds[kept],
        firsts=ids.firsts[kept],
        seconds=ids.seconds[kept],
        sentences=np.cumsum(opens) - 1,
        starts=np.append(np.flatnonzero(opens), [len(opens)]),
        comments=_comments(lines, blocks[kept][opens]),
        lost_blocks=lost_blocks,
    )


def _split_cells(texts: list[str], indices: Numbers, width: int) -> list[Column]:
    """A few rows at a time, so that there is never a string for every cell."""
    vocabularies = [defaultdict[str, int](count().__next__) for _ in range(width)]
    codes = np.empty((width, len(indices)), np.int32)
    for start in range(0, len(indices), _ROWS_AT_ONCE):
        chosen = indices[start : start + _ROWS_AT_ONCE].tolist()
        cells = "\t".join(map(texts.__getitem__, chosen)).split("\t")
        for column, vocabulary in enumerate(vocabularies):
            found = map(vocabulary.__getitem__, cells[column::width])
            codes[column, start : start + len(chosen)] = np.fromiter(found, np.int32, len(chosen))
    return [Column(list(each), own) for each, own in zip(vocabularies, codes, strict=True)]


def _trimmed(column: Column, heading: str) -> Column:
    if heading == FORM:  # Some tokenisers make a word of white space.
        return column.mapped(lambda cell: cell.strip() or cell or UNSPECIFIED)
    return column.mapped(lambda cell: cell.strip() or UNSPECIFIED)


def _comments(lines: Lines, blocks: Numbers) -> list[list[int]]:
    indices = np.flatnonzero(lines.kinds == COMMENT)
    own, listed = lines.blocks[indices], indices.tolist()
    edges = zip(own.searchsorted(blocks).data, own.searchsorted(blocks, "right").data, strict=True)
    return [listed[start:end] for start, end in edges]


def _wrong_columns(index: int, line: str, width: int) -> _Problem:
    found = line.count("\t") + 1
    if found == 1 and not line[0].isdigit():
        problem = f"{quoted(line)} is neither a word nor a comment"
        return _Problem(index, "invalid-line", problem, "Start a comment with #, or delete it.")
    hint = f"Write {width} cells with one tab between them, and _ in any that is empty."
    problem = f"the line has {counted(found, 'column')}, and not {width}"
    return _Problem(index, "number-of-columns", problem, hint)


def _parse_id(cell: str) -> tuple[int, int, int]:
    found = _ID.fullmatch(cell)
    if not found:
        return NO_ID, 0, 0
    if found[1]:
        return WORD, int(found[1]), 0
    if found[2]:
        return RANGE, int(found[2]), int(found[3])
    return EMPTY, int(found[4]), int(found[5])


class _Ids:
    """The ID column, parsed."""

    def __init__(self, column: Column | None, blocks: Numbers) -> None:
        self._opens = opens_group(blocks)
        self._sentences = np.cumsum(self._opens) - 1
        if column is None:  # CoNLL-U Plus may leave it out.
            positions = self._so_far(np.ones(len(blocks), np.bool_))
            column = Column.of(list(map(str, positions.tolist())))
        self._column = column
        parsed = np.array(list(map(_parse_id, column.values)), np.int32).reshape(-1, 3)
        self.kinds, self.firsts, self.seconds = (each[column.codes] for each in parsed.T)

    def _so_far(self, flags: Flags) -> Numbers:
        """For each row, how many of its sentence's rows are flagged, itself included."""
        total = np.cumsum(flags)
        so_far: Numbers = total - (total - flags)[self._opens][self._sentences]
        return so_far

    def faults(self) -> Iterator[tuple[int, str, str, str]]:
        """Rows with a test, a problem and a hint. Those that may cause others come first."""
        kinds, ids = self.kinds, self._column
        for row in np.flatnonzero(kinds == NO_ID).tolist():
            test = "invalid-word-id" if ids[row][:1].isdigit() else "invalid-line"
            hint = "Write 3 for a word, 3-4 for a multiword token, or 3.1 for an empty node."
            yield row, test, f"{quoted(ids[row])} is not an id", hint
        is_word = kinds == WORD
        words = self._so_far(is_word)
        for row in np.flatnonzero(is_word & (self.firsts != words)).tolist():
            hint = "Number the words from 1, and correct their heads to match."
            if ids[row] == "1":
                hint = "If a sentence starts here, put a blank line before it and its comments."
            yield row, "word-id-sequence", f"word {words[row]} has the id {ids[row]}", hint
        sizes = np.bincount(self._sentences, is_word).astype(np.int64)
        yield from self._range_faults(words, sizes)
        yield from self._empty_node_faults(words)
        for row in np.flatnonzero(self._opens)[sizes == 0].tolist():
            yield row, "empty-sentence", "the sentence has no words", "Add them, or delete it."

    def _range_faults(self, words: Numbers, sizes: Numbers) -> Iterator[tuple[int, str, str, str]]:
        rows = np.flatnonzero(self.kinds == RANGE)
        first, last, sentences = self.firsts[rows], self.seconds[rows], self._sentences[rows]
        overlaps = ~opens_group(sentences) & (first <= np.roll(last, 1))
        hint = "Give a multiword token the ids of its first and last word, just above the first."
        for test, problem, flags in (
            ("reversed-word-interval", "ends before it starts", last < first),
            (
                "misplaced-word-interval",
                "is not just above its first word",
                first != words[rows] + 1,
            ),
            ("word-interval-out", "runs past the last word", last > sizes[sentences]),
            ("overlapping-word-intervals", "shares a word with the one before", overlaps),
        ):
            for row in rows[flags].tolist():
                yield row, test, f"the multiword token {self._column[row]} {problem}", hint

    def _empty_node_faults(self, words: Numbers) -> Iterator[tuple[int, str, str, str]]:
        hint = "Number the empty nodes after word 3 as 3.1, 3.2, and put them just below it."
        for row in np.flatnonzero(self.kinds == EMPTY).tolist():
            above = WORD if self._opens[row] else self.kinds[row - 1]
            expected = f"{words[row]}.{self.seconds[row - 1] + 1 if above == EMPTY else 1}"
            node = f"the empty node {self._column[row]}"
            if above == RANGE:
                yield row, "misplaced-empty-node", f"{node} is below a multiword token", hint
            elif self._column[row] != expected:
                yield row, "misplaced-empty-node", f"{node} should be {expected}", hint


def _report(reading: Reading, lines: Lines, problems: list[_Problem], rows: int) -> None:
    failures = Failures(reading)
    last_block, content = -1, ""
    for each in problems:
        if (block := lines.blocks[each.line]) != last_block:
            start, end = lines.blocks.searchsorted([block, block + 1]).tolist()
            own = [line for line in lines.texts[start:end] if not line.startswith("#")]
            last_block, content = block, str(checksum("\n".join(own).strip()))
        problem = f"{each.problem}; the sentence is left out"
        failures.lose(content, broken_sentence(each.test, problem, each.hint, ""), each.line + 1)
    failures.report(rows)
