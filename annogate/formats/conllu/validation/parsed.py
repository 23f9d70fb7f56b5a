"""What the tests are given, and what the earlier ones tell the later."""

from collections import defaultdict

import numpy as np

from annogate.formats.conllu.reporting import Reporter
from annogate.formats.conllu.rows import RANGE, WORD, Lines, Rows
from annogate.treebank import Flags, Treebank


class Parsed:
    def __init__(
        self, lines: Lines, rows: Rows, words: Treebank, is_tree: Flags, report: Reporter
    ) -> None:
        self.lines, self.rows, self.words, self.report = lines, rows, words, report
        self.is_tree = is_tree
        """By sentence: whether it is a tree with one root."""
        self.is_word: Flags = rows.kinds == WORD
        self.word_rows = np.flatnonzero(self.is_word)
        self.faulty = defaultdict[str, Flags](lambda: np.zeros(len(rows.lines), np.bool_))
        """By heading: the rows whose cell has been reported."""
        self.token_rows = np.arange(len(rows.lines))
        """For each word of a multiword token, that token's row. For any other row, its own."""
        tokens = words.multiword_tokens
        for row, first, last in zip(
            np.flatnonzero(rows.kinds == RANGE).data,
            tokens.first.data,
            tokens.last.data,
            strict=True,
        ):
            self.token_rows[self.word_rows[first : last + 1]] = row

    def is_sound(self, heading: str) -> Flags:
        """The rows whose cell has passed the tests so far."""
        return ~self.faulty[heading]
