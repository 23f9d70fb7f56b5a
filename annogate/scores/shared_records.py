"""What it takes to set two runs side by side: which units each answered, and its errors there."""

import zlib
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from typing import Any

from msgspec import Struct

from annogate.layers import INEXACT
from annogate.matching.pairs import ScoredPair
from annogate.model import Annotation, Document, Entity, head
from annogate.scores.differences import Difference, list_differences
from annogate.scores.units import Partition, told_apart
from annogate.text.sentences import squeezed

_TRIGRAMS_KEPT = 0.75
"""An edited text that still has this share of a unit's trigrams answers that unit."""


class UnitState(Struct, array_like=True, gc=False):
    key: int
    is_answered: bool
    """The run has this unit, if perhaps with its text edited."""
    is_reworded: bool
    """The run's document has a text of its own, which is not the gold's."""
    gold: int
    """A checksum of its gold annotations."""


class Answers(Struct, array_like=True, gc=False):
    states: list[UnitState]
    """Of the gold's units."""
    others: int
    """How many units the run has that the gold does not."""


def unit_states(pair: ScoredPair) -> Answers:
    """An observer: what the run has of each of the gold's units."""
    gold, candidate = pair.baseline, pair.candidate
    own = len(candidate.parts()) if candidate else 0
    if gold is None:
        return Answers([], own)
    partition = Partition(gold)
    checksums = [0] * len(partition.keys)
    for layer, matching in pair.tallied().items():
        starts = [head(each).start for each in matching.gold]
        for annotation, unit in zip(matching.gold, partition.at(starts), strict=True):
            # A row's annotation covers its id, which may have been renumbered.
            shape = (
                annotation.label if gold.row_texts else _shape(annotation, partition.starts[unit])
            )
            content = ascii((layer, shape))
            checksums[unit] += zlib.crc32(content.encode())
    is_reworded = bool(
        candidate and not candidate.lacks_tokens and candidate.text not in (None, gold.text)
    )
    answered = [candidate is not None] * len(checksums)
    if candidate and is_reworded:
        answered = _found_in(candidate, partition.texts)
    if gold.row_texts:
        is_reworded = False  # The document's text is only the rows' ids.
        if candidate and candidate.row_texts:
            rows = set(zip(Partition(candidate).texts, candidate.row_texts, strict=False))
            own_rows = zip(partition.texts, gold.row_texts, strict=False)
            answered = [row in rows for row in own_rows]
    states = [
        UnitState(key, is_answered, is_reworded, checksum)
        for key, is_answered, checksum in zip(partition.keys, answered, checksums, strict=True)
    ]
    return Answers(states, max(0, own - sum(answered)) if gold.segmented else 0)


def states_by_key(observed: Iterable[Answers]) -> dict[int, UnitState]:
    states = [state for each in observed for state in each.states]
    return dict(zip(told_apart(each.key for each in states), states, strict=True))


def _shape(annotation: Annotation, origin: int) -> Any:
    """The annotation, with its offsets counted from the start of its unit."""
    if isinstance(annotation, Entity):
        return annotation.shifted(-origin)
    targets = [_shape(each, origin) for each in annotation.targets]
    return annotation.label, annotation.value, annotation.roles, targets


def _found_in(candidate: Document, texts: Sequence[str]) -> list[bool]:
    """Which of the gold's units the candidate has, spacing aside. If it has only some copies of a
    sentence, there is no telling which, and none counts."""
    own = candidate.text or ""
    lines = Counter(map(squeezed, own.split("\n")))
    wanted_lines = list(map(squeezed, texts))
    copies = Counter(wanted_lines)
    found = [lines[line] >= copies[line] for line in wanted_lines]
    if candidate.segmented and len(texts) > 1:
        return found
    # Here the two are cut up differently, or are one document that may have been edited.
    pieces = _trigrams(own)

    def is_mostly_there(text: str) -> bool:
        wanted = _trigrams(text)
        return bool(wanted) and len(wanted & pieces) >= _TRIGRAMS_KEPT * len(wanted)

    return [is_found or is_mostly_there(text) for text, is_found in zip(texts, found, strict=True)]


def _trigrams(text: str) -> set[str]:
    letters = squeezed(text)
    return {letters[start : start + 3] for start in range(len(letters) - 2)}


UnitError = tuple[int, Difference]
"""An error, with the checksum of its unit's text."""


def unit_errors(pair: ScoredPair) -> list[UnitError] | None:
    """An observer: the pair's errors, each with its unit."""
    if pair.baseline is None or not (differences := list_differences(pair)):
        return None
    partition = Partition(pair.baseline)
    carried = {head(own).start: head(moved).start for moved, own in pair.originals.items()}
    errors = [each for each in differences if each.kind != INEXACT]
    starts = [
        each.gold.start if each.gold else carried.get(each.mention.start, each.mention.start)
        for each in errors
    ]
    return [(partition.keys[n], each) for n, each in zip(partition.at(starts), errors, strict=True)]


def errors_in(observed: Iterable[list[UnitError]], keys: Container[int]) -> list[UnitError]:
    return [error for each in observed for error in each if error[0] in keys]


def only_in(these: Sequence[UnitError], those: Sequence[UnitError]) -> list[Difference]:
    """A gold annotation that both runs get wrong, in whatever way, is the same error."""

    def identity(error: UnitError) -> tuple[object, ...]:
        key, difference = error
        mention = difference.gold or difference.mention
        place = (mention.before, mention.text, mention.after)
        return key, difference.layer, difference.gold is None, mention.label, place

    unused = Counter(map(identity, those))
    found = []
    for error in these:
        unused[own := identity(error)] -= 1
        if unused[own] < 0:
            found.append(error[1])
    return found
