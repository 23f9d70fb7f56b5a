"""Wording the first difference between two texts."""

from annogate.wording import quoted

_BEFORE = 12
_AFTER = 24


def first_difference(expected: str, found: str) -> tuple[int, str]:
    """The offset at which two unequal texts part, and a phrase that shows both from there."""
    from rapidfuzz.distance import Prefix

    offset = Prefix.similarity(expected, found)
    start = _start_of_word(found, offset)
    wanted, got = _excerpt(expected, start, offset), _excerpt(found, start, offset)
    if offset == len(found):
        return offset, f"the text ends where {quoted(expected[offset:][:_AFTER])} was expected"
    if offset == len(expected):
        return offset, f"found {quoted(found[offset:][:_AFTER])} after the expected end of the text"
    phrase = f"found {quoted(got)} where {quoted(wanted)} was expected"
    return offset, phrase + _look_alikes(expected[offset : offset + 3], found[offset : offset + 3])


def _start_of_word(text: str, offset: int) -> int:
    start = offset
    while start > max(0, offset - _BEFORE) and not text[start - 1].isspace():
        start -= 1
    return start


def _excerpt(text: str, start: int, offset: int) -> str:
    """From `start` to the end of the line of the difference, or to a word's end before that."""
    rest = text[offset + 1 : offset + 1 + _AFTER]
    if "\n" in rest:
        rest = rest.partition("\n")[0]
    elif offset + 1 + _AFTER < len(text):
        rest = rest.rpartition(" ")[0] or rest
    return text[start : offset + 1] + rest


def _look_alikes(expected: str, found: str) -> str:
    """The code points, where the eye would miss the difference: full-width forms, or accents."""
    from unicodedata import normalize

    if normalize("NFKC", expected)[0] != normalize("NFKC", found)[0]:
        return ""
    return f" (U+{ord(found[0]):04X}, not U+{ord(expected[0]):04X})"
