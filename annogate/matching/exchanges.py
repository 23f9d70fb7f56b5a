"""Joining the documents among which a change has moved sentences, to score them as one."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from annogate.groups import connected
from annogate.matching.documents import DocumentPair
from annogate.matching.joining import joined
from annogate.model import ENTITIES, Document
from annogate.text.pairing import pair_equal, pair_similar, unpaired
from annogate.text.sentences import WORD, sentence_spans, squeezed

SIMILAR_ELSEWHERE = 0.7
"""How alike a sentence must be to one in another document, to have moved from there."""
_FEWEST_WORDS = 3
"""A shorter sentence, such as a list's number, turns up in another document by chance."""


def with_exchanges_joined(pairs: list[DocumentPair]) -> list[DocumentPair]:
    edited = [number for number, pair in enumerate(pairs) if _has_edited_text(pair)]
    if len(edited) < 2:
        return pairs
    gone: list[tuple[int, str]] = []
    added: list[tuple[int, str]] = []
    sizes: dict[int, int] = {}
    for number in edited:
        old, new = map(_sentences, pairs[number])
        sizes[number] = len(old)
        old_rest, new_rest = unpaired(old, new, _paired(old, new))
        gone += [(number, old[index]) for index in old_rest]
        added += [(number, new[index]) for index in new_rest]

    destinations: defaultdict[int, Counter[int]] = defaultdict(Counter)
    moved = _paired([text for _, text in gone], [text for _, text in added])
    for new_index, old_index in moved.items():
        destinations[gone[old_index][0]][added[new_index][0]] += 1

    def is_lost(number: int) -> bool:
        """Whether it was deleted or emptied, and less than half of it has moved elsewhere."""
        old, new = pairs[number]
        is_wiped = old is not None and (new is None or (old.size > 0 and not new.size))
        return is_wiped and 2 * destinations[number].total() < sizes[number]

    moves = [(source, target) for source, targets in destinations.items() for target in targets]
    groups = connected(move for move in moves if not any(map(is_lost, move)))
    members = {number for group in groups for number in group}
    rest = [pair for number, pair in enumerate(pairs) if number not in members]
    return rest + [_joined([pairs[number] for number in group]) for group in groups]


def _has_edited_text(pair: DocumentPair) -> bool:
    old, new = pair
    is_running_text = all(
        each.layer == ENTITIES and each.text is not None and not each.segmented
        for each in pair
        if each
    )
    return is_running_text and not (old and new and old.text == new.text)


def _sentences(document: Document | None) -> list[str]:
    text = (document and document.text) or ""
    sentences = (text[start:end] for start, end in sentence_spans(text))
    return [each for each in sentences if len(WORD.findall(each)) >= _FEWEST_WORDS]


def _paired(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    equal = pair_equal([*map(squeezed, old)], [*map(squeezed, new)])
    return pair_similar(old, new, equal, SIMILAR_ELSEWHERE)


def _joined(pairs: list[DocumentPair]) -> DocumentPair:
    """The whole goes by its first document's name, so one that both sides have comes first."""
    pairs = sorted(pairs, key=lambda pair: not all(pair))
    return joined([old for old, _ in pairs if old]), joined([new for _, new in pairs if new])
