"""Labels that a change has moved along, or sorted, while their tokens or rows stayed."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

from annogate.model import Tags

_MANY = 20
_FURTHEST = 3
"""Rows. A cell too many or too few, or a header, moves a column no further."""
_OTHER_EDITS = 0.05


class LabelCodes(dict[str, str]):
    """Spells a column of labels with one character for each, the same in both versions."""

    def __missing__(self, label: str) -> str:
        self[label] = chr(len(self) % 0x110000)
        return self[label]

    def of_rows(self, labels: Iterable[str]) -> str:
        return "".join(map(self.__getitem__, labels))

    def of_tokens(self, documents: Sequence[Tags]) -> str:
        """By their types, so that a change of scheme moves nothing."""
        return "".join(
            tags.codes.translate([self[name[2:] or name] for name in tags.names])
            for tags in documents
        )


def displaced(old: str, new: str) -> int:
    """How many items have another label, if the labels as a whole have slid or been sorted."""
    if old == new or len(old) != len(new):
        return 0
    from rapidfuzz.distance import Hamming, Postfix, Prefix

    start, end = Prefix.similarity(old, new), len(old) - Postfix.similarity(old, new)
    before, after = old[start:end], new[start:end]
    changed = Hamming.distance(before, after)
    if changed < _MANY:
        return 0
    most = int(_OTHER_EDITS * changed)
    has_slid = any(
        Hamming.distance(one[:-by], other[by:], score_cutoff=most) <= most
        for by in range(1, _FURTHEST + 1)
        for one, other in ((before, after), (after, before))
    )
    has_moved = has_slid or _is_sorted(before, after)
    return changed if has_moved and not _is_renamed(old, new) else 0


def _is_renamed(old: str, new: str) -> bool:
    """Labels that take turns seem to slide when they only trade names."""
    return len(set(zip(old, new, strict=True))) == len(set(old)) == len(set(new))


def _is_sorted(before: str, after: str) -> bool:
    kinds = len(set(after))
    return sum(1 for _ in groupby(after)) == kinds and Counter(before) == Counter(after)
