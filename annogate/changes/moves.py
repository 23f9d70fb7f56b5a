"""Where the sentences that left a file went: to another file, into an edited form, or nowhere."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct

from annogate.changes.edits import FileEdit
from annogate.matching.exchanges import SIMILAR_ELSEWHERE
from annogate.text.pairing import pair_equal, pair_similar
from annogate.text.sentences import WORD, squeezed

_SIMILAR_IN_PLACE = 0.65
_PHRASE_WORDS = 3


class Edited(Struct, frozen=True):
    path: str
    old: str
    new: str


class Moves(Struct, dict=True):
    moved: Counter[tuple[str, str]]
    """How many sentences went from one path to another."""
    edited: list[Edited] = []
    gone: dict[str, list[str]] = {}
    """By old path: the sentences that have no counterpart."""
    added: dict[str, list[tuple[int, str]]] = {}
    """By new path: the sentences that have none, each with its position."""

    def lost(self, path: str) -> list[str]:
        """Those that are gone, less those whose words live on in sentences cut another way."""
        phrases = ((text, _phrases(text)) for text in self.gone.get(path, ()))
        return [text for text, own in phrases if 2 * len(own & self._kept) < max(1, len(own))]

    @cached_property
    def _kept(self) -> set[tuple[str, ...]]:
        texts = [text for own in self.added.values() for _, text in own]
        return set().union(*map(_phrases, [*texts, *(each.new for each in self.edited)]))


def follow_sentences(edits: Sequence[FileEdit]) -> Moves:
    olds = [(edit, text) for edit in edits if edit.is_old for text in edit.surplus]
    news = [
        (edit, text, position)
        for edit in edits
        if not edit.is_old
        for text, position in zip(edit.surplus, edit.positions, strict=True)
    ]
    old_texts, new_texts = [each[1] for each in olds], [each[1] for each in news]
    pairing: dict[int, int] = {}
    if olds and news:
        pairing = pair_equal([*map(squeezed, old_texts)], [*map(squeezed, new_texts)])
        pairing |= _pair_in_place(olds, news, pairing)
        pairing = pair_similar(old_texts, new_texts, pairing, SIMILAR_ELSEWHERE)

    moves = Moves(Counter())
    for index, (edit, text, position) in enumerate(news):
        if index not in pairing:
            moves.added.setdefault(edit.file.path, []).append((position, text))
            continue
        origin, old_text = olds[pairing[index]]
        if edit.file.path not in (origin.partner, origin.file.path):
            moves.moved[origin.file.path, edit.file.path] += 1
        if old_text != text:
            moves.edited.append(Edited(edit.file.path, old_text, text))
    taken = set(pairing.values())
    for index, (edit, text) in enumerate(olds):
        if index not in taken:
            moves.gone.setdefault(edit.file.path, []).append(text)
    return moves


def _pair_in_place(
    olds: Sequence[tuple[FileEdit, str]],
    news: Sequence[tuple[FileEdit, str, int]],
    paired: dict[int, int],
) -> dict[int, int]:
    """Where a file has as many new sentences as it lost, each may be the edit of one in turn."""
    from rapidfuzz.distance import Indel

    taken = set(paired.values())
    by_file: defaultdict[str | None, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for index, (edit, _) in enumerate(olds):
        if index not in taken and edit.partner:
            by_file[edit.partner][0].append(index)
    for index, (edit, _, _) in enumerate(news):
        if index not in paired:
            by_file[edit.file.path][1].append(index)

    def is_edit(old: str, new: str) -> bool:
        # A garbled sentence may share no letter with its old self, but keeps its shape.
        similarity = Indel.normalized_similarity(old.casefold(), new.casefold())
        return similarity >= _SIMILAR_IN_PLACE or _word_lengths(old) == _word_lengths(new)

    return {
        new: old
        for old_indices, new_indices in by_file.values()
        if len(old_indices) == len(new_indices)
        for old, new in zip(old_indices, new_indices, strict=True)
        if is_edit(olds[old][1], news[new][1])
    }


def _word_lengths(text: str) -> list[int]:
    return [len(word) for word in text.split()]


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = WORD.findall(text.casefold())
    return {tuple(words[i : i + _PHRASE_WORDS]) for i in range(len(words) - _PHRASE_WORDS + 1)}
