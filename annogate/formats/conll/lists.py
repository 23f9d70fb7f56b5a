"""Sentences that come as lists of tags, with or without their tokens."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from annogate.formats.conll.decoding import Numbers, Vocabulary
from annogate.formats.conll.dialects import Dialect, dialects_of
from annogate.formats.conll.documents import make_documents
from annogate.formats.conll.faults import unnamed_tags
from annogate.formats.conll.tag_column import TagColumn, expected_scheme
from annogate.formats.conll.tags import INVALID, MASKED, OUTSIDE, Tag, parse_tag
from annogate.formats.conll.tokens import Tokens
from annogate.formats.failures import Failures
from annogate.formats.reading import Reading
from annogate.model import ENTITIES, NO_TOKEN, Document


def read_tag_lists(
    reading: Reading,
    tag_lists: Sequence[Sequence[Hashable]],
    lines: Sequence[int],
    names: Callable[[], Sequence[str]] = tuple,
    *,
    is_one_document: bool = False,
) -> list[Document]:
    """The documents of tags that have no tokens: one for each list, unless one is asked for.

    `names` is called for the names of the tags, if they are numbers.
    """
    vocabulary = Vocabulary(parse_tag)
    codes = codes_of(chain.from_iterable(tag_lists), vocabulary)
    bounds = np.cumsum([0, *map(len, tag_lists)])
    tokens = sentence_tokens(None, bounds, lines, is_one_document=is_one_document)
    settings, failures = reading.settings, Failures(reading)
    is_numbered = not all(isinstance(written, str) for written in vocabulary.spellings)
    known = names() if is_numbered else ()
    if is_numbered and not known:
        reading.lose(repr(tag_lists), unnamed_tags("the lists"), lines[0])
        return []
    counts = spelt_out(vocabulary.counts(codes), known)
    (dialect,) = dialects_of([counts], settings.scheme, expected_scheme(reading))
    vocabulary.parse_with(list_parser(dialect, known))
    column = TagColumn(reading, vocabulary, failures, bare_scheme=dialect.bare_scheme)
    layers = {ENTITIES: column.decode(tokens, codes)}
    failures.report(len(tag_lists))
    reading.summary.layers[ENTITIES] = "tags"
    more = {"lacks_tokens": True, "is_record": not is_one_document}
    return list(make_documents(reading, tokens, layers, "", **more))


def codes_of(tags: Iterable[Hashable], vocabulary: Vocabulary) -> Numbers:
    return np.fromiter(map(vocabulary.__getitem__, tags), np.intc)


def list_parser(dialect: Dialect, names: Sequence[str]) -> Callable[[Any], Tag]:
    """In a list, a tag may be the number of one of the `names`."""

    def parse(written: Any) -> Tag:
        if isinstance(written, str):
            return dialect.parse(written)
        if written == MASKED:
            return OUTSIDE
        if written in range(len(names)):
            return dialect.parse(names[int(written)])
        return Tag(INVALID, str(written))

    return parse


def spelt_out(counts: Counter[Any], names: Sequence[str]) -> Counter[str]:
    """The counts of those tags that are words, or numbers which have a name."""
    spelt: Counter[str] = Counter()
    for written, count in counts.items():
        if isinstance(written, str):
            spelt[written] += count
        elif written in range(len(names)):
            spelt[names[int(written)]] += count
    return spelt


def sentence_tokens(
    words: str | None,
    bounds: Numbers,
    lines: Sequence[int],
    names: Sequence[str | None] | None = None,
    *,
    is_one_document: bool = False,
) -> Tokens:
    """`words` has a line end after each token, and `bounds` each sentence's first and the end."""
    count = int(bounds[-1])
    opens = np.zeros(count + 1, np.bool_)
    opens[bounds] = True
    words = f"{NO_TOKEN}\n" * count if words is None else words
    encoding, unit = ("ascii", "u1") if words.isascii() else ("utf-32-le", "<u4")
    text = np.frombuffer(bytearray(words, encoding, "surrogatepass"), unit)
    ends = (text == ord("\n")).nonzero()[0]
    text[ends[~opens[1:]]] = ord(" ")
    document_lines: Sequence[int | None] = [None] if is_one_document else lines
    return Tokens(
        text=str(text.data, encoding, "surrogatepass"),
        offsets=np.append([0], ends + 1),
        opens=opens,
        line_of=partial(_line_of, bounds, lines),
        bounds=np.array([0, count]) if is_one_document else bounds,
        document_lines=document_lines,
        document_names=names or [None] * len(document_lines),
    )


def _line_of(bounds: Numbers, lines: Sequence[int], token: int) -> int:
    return lines[bisect_right(bounds.data, token) - 1]
