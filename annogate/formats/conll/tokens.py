"""The tokens of a file as arrays, which CoNLL columns and JSON records are both read into."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from annogate.formats.conll.decoding import Flags, Numbers


class Tokens(Struct, frozen=True, kw_only=True):
    """The tokens of one or more documents, as arrays."""

    text: str
    """Each token, then a space or, at the end of a sentence, a line end."""
    offsets: Numbers
    """Where each token starts in the text, and then the text's length."""
    opens: Flags
    """Whether each token is the first of a sentence, and then True."""
    line_of: Callable[[int], int]
    bounds: Numbers
    """The first token of each document, and then the number of tokens."""
    document_lines: Sequence[int | None]
    document_names: Sequence[str | None]

    def token_at(self, offset: int) -> int:
        return bisect_right(self.offsets.data, offset) - 1

    def words(self, at: Numbers) -> list[str]:
        spans = zip(self.offsets[at].tolist(), self.offsets[at + 1].tolist(), strict=True)
        return [self.text[start : end - 1] for start, end in spans]

    def lines(self, at: Numbers) -> Iterator[int]:
        return map(self.line_of, at.tolist())

    def names(self, at: Numbers) -> Iterator[str | None]:
        """Those of the tokens' documents."""
        documents = self.bounds.searchsorted(at, "right") - 1
        return map(self.document_names.__getitem__, documents.tolist())

    def word(self, token: int) -> str:
        return self.text[self.offsets[token] : self.offsets[token + 1] - 1]
