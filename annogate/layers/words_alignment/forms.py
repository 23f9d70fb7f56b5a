"""Pairing two runs of words by their forms."""

from collections.abc import Iterator, Sequence

UNALIGNED = -3
"""In place of a node. It differs from `ROOT` and `NO_HEAD`, which stand for themselves."""


def edited_words(
    old: Sequence[str], new: Sequence[str], *, keeps_respelt: bool
) -> Iterator[tuple[int, int]]:
    """The indices of the words that both runs have.

    With `keeps_respelt`, the words between two of those pair too, if both sides have as many.
    """
    if old == new:
        yield from enumerate(range(len(new)))
        return
    from rapidfuzz.distance import Indel

    i = j = 0
    for block in Indel.opcodes(old, new).as_matching_blocks():
        if not (keeps_respelt and block.a - i == block.b - j):
            i, j = block.a, block.b
        yield from zip(range(i, block.a + block.size), range(j, block.b + block.size), strict=True)
        i, j = block.a + block.size, block.b + block.size
