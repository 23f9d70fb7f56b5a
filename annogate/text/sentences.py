"""Cutting a text into lines, sentences, tokens and words."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from operator import sub

from annogate.model import UNSPACED, Span
from annogate.text.patterns import LazyPattern

LETTER = rf"[^\W{UNSPACED}]"
WORD = LazyPattern(rf"{LETTER}++(?:[\u0300-\u036f]++{LETTER}*+)*+|\S")
"""A word, a punctuation mark, or one character of a script that is written without spaces."""

_TOKEN = LazyPattern(r"[^ \t\r\n]+")
_SENTENCE = LazyPattern(r"\S(?:[^\n.!?。！？]++|[.!?](?!\s))*+[.!?。！？]?")

_SQUEEZED_AT_ONCE = 100_000
_COMPARED_FIRST = 60


def squeezed(text: str) -> str:
    """The text without its white space."""
    if len(text) > _SQUEEZED_AT_ONCE:  # A list of all its words would take ten times its size.
        starts = range(0, len(text), _SQUEEZED_AT_ONCE)
        return "".join([squeezed(text[at : at + _SQUEEZED_AT_ONCE]) for at in starts])
    return "".join(text.split())


def differ_only_in_spacing(one: str, other: str) -> bool:
    from rapidfuzz.distance import Prefix

    # Most texts are told apart by what follows their first difference.
    start = Prefix.similarity(one, other)
    first, second = (squeezed(each[start : start + _COMPARED_FIRST]) for each in (one, other))
    if not (first.startswith(second) or second.startswith(first)):
        return False
    return squeezed(one[start:]) == squeezed(other[start:])


def common_ends(old: str, new: str) -> tuple[int, int]:
    """The length of the whole lines with which two texts start, and end, alike."""
    from rapidfuzz.distance import Postfix, Prefix

    head = old.rfind("\n", 0, Prefix.similarity(old, new)) + 1
    most = min(Postfix.similarity(old, new), len(old) - head, len(new) - head)
    before_tail = old.find("\n", len(old) - most)
    return head, 0 if before_tail < 0 else len(old) - before_tail - 1


def line_spans(text: str) -> list[Span]:
    """The sentences or rows of a segmented text."""
    return spans_of_lines(lines_in(text))


def lines_in(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def spans_of_lines(lines: Iterable[str], start: int = 0) -> list[Span]:
    lengths = list(map(len, lines))
    ends = list(accumulate([length + 1 for length in lengths], initial=start - 1))[1:]
    return list(zip(map(sub, ends, lengths), ends, strict=True))


def line_starts(lines: Sequence[str]) -> list[int]:
    """The offset of each line. An empty text has one, at 0."""
    return list(accumulate([len(line) + 1 for line in lines[:-1]], initial=0))


def token_spans(text: str, within: Span) -> list[Span]:
    return [each.span() for each in _TOKEN.finditer(text, *within)]


def sentence_spans(text: str, segmented: bool = False) -> list[Span]:
    """The lines of a segmented text. A running text is cut by its punctuation."""
    return line_spans(text) if segmented else [each.span() for each in _SENTENCE.finditer(text)]
