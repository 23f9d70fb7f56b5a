"""Finding what all the versions of a file have in common, so that a merge need not look at it.

A file is a list of units: lines, rows, records or sentences. The cost goes with the size of the
changes, but for comparing the rest in large pieces.
"""

from collections.abc import Callable, Iterator, Sequence

_LEAD = 4
"""So many characters before a unit must be equal too, which shows that a unit starts there."""
_REACH = 1_024
_FIRST_STEP = 512

EndFinder = Callable[[str, int], int]
"""Given the first version and an offset within it: where the unit there ends."""


def line_end(text: str, offset: int) -> int:
    return text.find("\n", offset) + 1 or len(text)


def shared_runs(texts: Sequence[str], end_of: EndFinder) -> Iterator[tuple[list[str], str]]:
    """In turn: each version's part where some differ, and the whole units after it that all have.

    Either may be empty, and the parts may well hold units that are equal. Each text ends its last
    line.
    """
    done = [0] * len(texts)
    starts: list[int] | None = done
    while starts is not None:
        length = _shared_length(texts, starts, end_of)
        parts = [text[a:b] for text, a, b in zip(texts, done, starts, strict=True)]
        yield parts, texts[0][starts[0] : starts[0] + length]
        done = [start + length for start in starts]
        starts = _next_shared_unit(texts, done, end_of)
    yield [text[start:] for text, start in zip(texts, done, strict=True)], ""


def _shared_length(texts: Sequence[str], starts: list[int], end_of: EndFinder) -> int:
    first, length, step, is_growing = texts[0], 0, _FIRST_STEP, True
    while step and (position := starts[0] + length) < len(first):
        end = end_of(first, min(position + step, len(first)) - 1)
        piece, is_before_blank = first[position:end], first.startswith("\n", end)
        for text, start in zip(texts[1:], starts[1:], strict=True):
            # A blank line that a side added may belong to the unit before it.
            is_longer = text.startswith("\n", start + length + len(piece)) != is_before_blank
            if is_longer or not text.startswith(piece, start + length):
                is_one_unit = end == end_of(first, position)
                step, is_growing = 0 if is_one_unit else step // 2, False
                break
        else:
            length += end - position
            step *= 2 if is_growing else 1
    return length


def _next_shared_unit(texts: Sequence[str], done: list[int], end_of: EndFinder) -> list[int] | None:
    """Where each version has a unit that has no copy nearby. It looks ever further ahead."""
    first, start = texts[0], done[0]
    while start < len(first):
        start = end_of(first, min(2 * start - done[0], len(first) - 1))
        end = end_of(first, start) if start < len(first) else start
        if start < _LEAD or start == end:
            continue
        unit, reach = first[start - _LEAD : end], 4 * (end - done[0]) + _REACH
        places = []
        for text, low in zip(texts, done, strict=True):
            low = max(0, low - _LEAD)
            place = text.find(unit, low, low + reach)
            if place < 0 or text.find(unit, place + 1, low + 2 * reach) >= 0:
                break
            places.append(place + _LEAD)
        else:
            return places
    return None
