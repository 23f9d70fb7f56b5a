"""Labels of one corpus that look like two spellings of the same thing."""

import re
import unicodedata
from collections.abc import Iterator, Mapping

from annogate.findings import Fault, rule
from annogate.wording import counted, quoted

# A rare label is a slip if the edit that makes it looks like one.
_MOST_SLIPS = 20
_TIMES_RARER = 3
_SHORTEST_WITH_TYPO = 5
_LONGEST_TAG = 5

# A far rarer one, a stray, is a slip whatever the edit.
_MOST_STRAYS = 2
_TIMES_RARER_IF_STRAY = 30
_SHORTEST_WITH_STRAY = 3

_LONGEST = 40
_MOST_TYPES = 200


@rule("warning")
def similar_labels(rare: str, rare_count: int, common: str, common_count: int) -> Fault:
    """Two labels differ only by case, Unicode form, a separator, a stray mark or one slip.

    A slip counts only when its label is rare, and much the rarer. In a short label or a first
    letter it must be 30 times rarer, among labels that are otherwise unlike each other. Labels
    that differ in a digit are taken to be meant, and so are all labels once types are declared.

    Bad:
        Person, 120 times; Persno, once

    Good:
        Person, 121 times
    """
    shown = [quoted(rare), quoted(common)]
    if _seen(rare) == _seen(common) or rare.isascii() != common.isascii():
        shown = [f'"{ascii(each)[1:-1]}"' for each in (rare[:60], common[:60])]
    return Fault(
        f"the label {shown[0]} ({counted(rare_count, 'time')}) looks like {shown[1]} "
        f"({counted(common_count, 'time')})",
        "Use one spelling. If both are meant, list the labels in the `types` setting.",
        rare,
        rare,
    )


def misspelt_labels(counts: Mapping[str, int]) -> Iterator[tuple[str, Fault]]:
    """Each label that looks like a commoner one, with its fault."""
    if len(counts) > _MOST_TYPES and sorted(counts.values())[len(counts) // 2] <= _MOST_STRAYS:
        return  # They are names, as of coreference chains, and no set of types.
    spelling_of: dict[str, str] = {}
    neighbours = _Neighbours()
    has_close_labels = False
    for label in sorted(counts, key=lambda each: (-counts[each], each)):
        plain = re.sub(r"(?<=\w)[-_ ](?=\w)", "", _seen(label).casefold().strip())
        common = spelling_of.setdefault(plain, label)
        if common == label:
            count = counts[label]
            for other in neighbours.add(plain):
                rarer = counts[spelling_of[other]] // count
                is_stray = count <= _MOST_STRAYS and rarer >= _TIMES_RARER_IF_STRAY
                is_rare = count <= _MOST_SLIPS and rarer >= _TIMES_RARER
                is_likely = is_rare and _is_likely_slip(plain, other)
                # Where two real labels are one edit apart, a third such may be meant too.
                if is_likely or (is_stray and not has_close_labels):
                    common = spelling_of[other]
                    break
                has_close_labels = True
        if common != label:
            yield label, similar_labels(label, counts[label], common, counts[common])


def _seen(label: str) -> str:
    """What a reader sees of a label."""
    composed = unicodedata.normalize("NFKC", label)
    return "".join(each for each in composed if unicodedata.category(each) != "Cf")


class _Neighbours:
    """Finds words that are one edit apart: they are equal once each drops at most one letter."""

    def __init__(self) -> None:
        self._by_remainder: dict[str, list[str]] = {}

    def add(self, word: str) -> list[str]:
        """Gives the earlier words that differ from this one in one letter or mark."""
        # A digit tells labels apart, and so does a tally of letters, as in TTT and TTTT.
        if not _SHORTEST_WITH_STRAY <= len(word) < _LONGEST or re.search(r"\d|^(.)\1\1", word):
            return []
        found: dict[str, None] = {}
        for remainder in {word, *(word[:i] + word[i + 1 :] for i in range(len(word)))}:
            holders = self._by_remainder.setdefault(remainder, [])
            found |= dict.fromkeys(holders[:_MOST_SLIPS])
            holders.append(word)
        return sorted(each for each in found if _is_one_edit(word, each))


def _is_likely_slip(rare: str, common: str) -> bool:
    if rare.strip("*?!.,;:'\"`[]()|/\\-_") == common:
        return True
    # A letter of another script, such as a Cyrillic O, which nobody can tell by eye.
    is_mixed = common.isascii() and not rare.isascii() and len(rare) == len(common)
    # In a tagset, such as VVFIN and VAFIN, one letter is all that tells two tags apart.
    is_tag = len(rare) == len(common) <= _LONGEST_TAG and sorted(rare) != sorted(common)
    return (rare + common).isalpha() and (
        is_mixed or (not is_tag and rare[0] == common[0] and is_slip(rare, common))
    )


def is_slip(one: str, other: str) -> bool:
    """Whether they are one edit apart, and long enough for that not to be meant."""
    long_enough = max(len(one), len(other)) >= _SHORTEST_WITH_TYPO or sorted(one) == sorted(other)
    return long_enough and _is_one_edit(one, other)


def _is_one_edit(one: str, other: str) -> bool:
    from rapidfuzz.distance import OSA

    return OSA.distance(one, other) == 1
