"""The cells of one column, as a code for each token."""

import zlib
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from annogate.formats.conll.decoding import Numbers, Vocabulary, by_code
from annogate.formats.conll.dialects import nested_tags
from annogate.formats.conll.tags import LETTERS
from annogate.formats.summary import checksum


class Cells:
    def __init__(self, vocabulary: Vocabulary, codes: Numbers) -> None:
        self.vocabulary = vocabulary
        self.codes = codes

    @cached_property
    def counts(self) -> Counter[str]:
        return self.vocabulary.counts(self.codes)

    def labels(self) -> set[str]:
        return {tag.label for tag in self.vocabulary.tags if tag.letter in LETTERS}

    def checksum(self) -> int:
        return self._checksum(self.vocabulary.spellings)

    def inner_checksum(self) -> int:
        """Of the tags of nested entities, without the outermost."""
        return self._checksum("|".join(nested_tags(each)[1:]) for each in self.vocabulary.spellings)

    def digest(self) -> int:
        """A checksum of the tokens' types, which is the same in any scheme or dialect."""
        return self._checksum(tag.label for tag in self.vocabulary.tags)

    def _checksum(self, values: Iterable[str]) -> int:
        return zlib.crc32(by_code(np.fromiter(map(checksum, values), "<u4"), self.codes).data)
