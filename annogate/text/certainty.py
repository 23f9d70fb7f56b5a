"""Telling, with no old text to go by, which of the places that lint found for quotes are certain.

Pieces in a row that are off by one distance form a run, which moves as a whole. An edit keeps the
runs in order. So each is placed as early as the runs before it allow, and as late as those after
it allow, and is certain if that comes to the same place.
"""

from collections.abc import Collection, Container, Iterator, Sequence
from itertools import groupby, pairwise, takewhile

from msgspec import Struct

from annogate.text.relocation import NEARBY, SMALL_EDIT, Piece, has_twin, occurrences
from annogate.text.sentences import WORD, sentence_spans

_SURE_RUN = 3
"""Two names may lie the same distance apart in two places by chance."""
_SPACES = 3
"""The most characters that tidying takes from a line, or adds to it."""
_STOPS = ".!?。！？ \t\r"
_FIRST, _LAST = -1, 1
"""The two sides of a run, as directions in the text."""


class _Run(Struct):
    pieces: list[Piece]
    distance: int

    def fits(self, text: str, distance: int) -> bool:
        return all(piece.fits(text, distance) for piece in self.pieces)

    def is_one_phrase(self, text: str) -> bool:
        """Words side by side recur together, so they bear each other out no more than one does."""
        return len(self.end_phrase(text, _FIRST)) == len(self.pieces)

    def end_phrase(self, text: str, side: int) -> list[Piece]:
        """The first piece or the last, and those that adjoin it in a row."""
        inward = self.pieces if side == _FIRST else self.pieces[::-1]
        for number, pair in enumerate(pairwise(inward)):
            left, right = sorted(pair)
            if text[left.end + self.distance : right.start + self.distance].strip():
                return inward[: number + 1]
        return inward


class _Sentences:
    def __init__(self, text: str) -> None:
        spans = sentence_spans(text)
        self.is_one = len(spans) == 1
        self.starts = {start for start, _ in spans}
        self.word_ends = {start + len(text[start:end].rstrip(_STOPS)) for start, end in spans}


def certain_distances(
    text: str, likely: dict[Piece, int], quoted: Collection[Piece]
) -> dict[Piece, int]:
    """Those of the `likely` distances that no other reading of the text fits, and that the pieces
    around them bear out. `quoted` are all the pieces, found or not."""
    runs = [_Run(list(row), by) for by, row in groupby(_in_order(likely), likely.__getitem__)]
    earliest, latest = _furthest(text, runs, _FIRST), _furthest(text, runs[::-1], _LAST)[::-1]
    edit = _Edit(text, runs, quoted)
    certain: dict[Piece, int] = {}
    for number, run in enumerate(runs):
        before = runs[number - 1] if number else None
        after = runs[number + 1] if number + 1 < len(runs) else None
        if not run.distance:
            certain |= dict.fromkeys(run.pieces, 0)
        elif earliest[number] == latest[number] and _is_credible(text, run, before, after):
            doubtful = edit.doubtful(run)
            pieces = [each for each in _core(text, run, before, after) if each not in doubtful]
            certain |= dict.fromkeys(pieces, run.distance)
    return certain


class _Edit:
    """What the runs together show of the edit, and so how far each of them can be trusted."""

    def __init__(self, text: str, runs: list[_Run], quoted: Collection[Piece]) -> None:
        self._text, self._sentences = text, _Sentences(text)
        found = {piece for run in runs for piece in run.pieces}
        steps = [b - a for a, b in pairwise([0, *(run.distance for run in runs)]) if a != b]
        is_all_found = len(found) == len(quoted)
        are_steps_small = all(abs(step) <= SMALL_EDIT for step in steps)

        self._is_tidying = is_all_found and _creeps(steps)
        self._is_preface = (
            is_all_found and len(runs) == 1 and _follows_preface(text, runs[0], self._sentences)
        )
        self._is_light = are_steps_small and 2 * len(found) > len(quoted)
        self._is_single = is_all_found and len(steps) == 1
        self._may_creep = (
            self._is_light and is_all_found and len(runs) > 1 and self._sentences.is_one
        )
        # Where an edit has taken a piece, it may have taken the next one too.
        self._beside_lost = {
            piece
            for pair in pairwise(sorted(quoted))
            if not found.issuperset(pair)
            for piece in pair
        }

    def doubtful(self, run: _Run) -> set[Piece]:
        """The pieces of a run that may fit by chance, although the run has no other place."""
        text, sentences = self._text, self._sentences
        if self._is_tidying:
            return set()
        if self._is_preface:
            return _doubtful_after_preface(text, run, sentences)
        if run.is_one_phrase(text):
            # No neighbour bears it out, so it may only creep along with the others.
            return set() if self._may_creep else set(run.pieces)
        is_sure = self._is_light and (self._is_single or sentences.is_one)
        doubtful = _doubtful_ends(text, run, is_sure=is_sure)
        if not self._is_light:
            doubtful |= self._beside_lost.intersection(run.pieces)
        doubtful |= _across_a_break(text, run, sentences.word_ends, _FIRST)
        doubtful |= _across_a_break(text, run, sentences.starts, _LAST)
        return doubtful


def _creeps(steps: list[int]) -> bool:
    """Whether the text has changed as it does when white space is tidied, line after line."""
    is_even = all(step * steps[0] > 0 and abs(step) <= _SPACES for step in steps)
    # Two steps may be two edits, unless each is just a space at a line's end.
    return is_even and (len(steps) >= _SURE_RUN or steps == [-1, -1])


def _follows_preface(text: str, run: _Run, sentences: _Sentences) -> bool:
    """Whether the run has moved by whole sentences, or by a short word at the text's head."""
    is_word = 0 < run.distance <= SMALL_EDIT and text[run.distance - 1].isspace()
    if run.is_one_phrase(text):
        return is_word and sentences.is_one
    return is_word or run.distance in sentences.starts


def _doubtful_after_preface(text: str, run: _Run, sentences: _Sentences) -> set[Piece]:
    """An end piece may fit by chance, and belong on a twin that lies further out."""
    first, last = run.pieces[0], run.pieces[-1]
    start, end = first.start + run.distance, last.end + run.distance
    opening = max(each for each in (0, *sentences.starts) if each <= start)
    outside = (first, text[max(opening, start - NEARBY) : start]), (last, text[end : end + NEARBY])
    return {piece for piece, words in outside if piece.wanted in words}


def _across_a_break(text: str, run: _Run, breaks: Container[int], side: int) -> set[Piece]:
    """The run's first pieces if they close a sentence, or its last if they open one.

    Were that sentence replaced, the same name at its edge would fit with the run, whatever the new
    sentence's length.
    """
    phrase = run.end_phrase(text, side)
    for number, piece in enumerate(phrase):
        if (piece.end if side == _FIRST else piece.start) + run.distance in breaks:
            return set(phrase[: number + 1])
    return set()


def _doubtful_ends(text: str, run: _Run, *, is_sure: bool) -> set[Piece]:
    """An edit lies beside each end of a run. It may have taken that phrase, and brought the same
    words in another sentence, so an end moves only if its words are nowhere else."""
    if len(run.pieces) < _SURE_RUN and not is_sure:
        return set(run.pieces)

    ends = [
        phrase
        for phrase in (run.end_phrase(text, _FIRST), run.end_phrase(text, _LAST))
        if has_twin(text, phrase[0].wanted, phrase[0].start + run.distance)
    ]
    # A short run of common names may fit by chance as a whole.
    if len(ends) > 1 and len(run.pieces) <= _SURE_RUN:
        return set(run.pieces)
    return {piece for phrase in ends for piece in phrase}


def _gap(first: Piece, second: Piece) -> int:
    """How much nearer two pieces can come to each other, and still be in order."""
    if second.start >= first.end:
        return second.start - first.end
    return max(0, second.start - first.start - 1)


def _in_order(likely: dict[Piece, int]) -> list[Piece]:
    """The pieces, less those that would have changed places, since they are chance likenesses."""

    def clash(first: Piece, second: Piece) -> bool:
        return likely[first] - likely[second] > _gap(first, second)

    kept: list[Piece] = []
    waiting = list(reversed(likely))
    while waiting:
        if not (kept and clash(kept[-1], waiting[-1])):
            kept.append(waiting.pop())
            continue
        # The side with fewer pieces in the way gives way; both do, if they have as many.
        depth = 1
        while True:
            more_before = depth < len(kept) and clash(kept[-1 - depth], waiting[-1])
            more_after = depth < len(waiting) and clash(kept[-1], waiting[-1 - depth])
            if not (more_before and more_after):
                break
            depth += 1
        if not more_before:
            del kept[-depth:]
        if not more_after:
            del waiting[-depth:]
    return kept


def _furthest(text: str, runs: Sequence[_Run], side: int) -> list[int]:
    """How far towards one side each run could lie, given those listed before it."""
    found: list[int] = []
    for number, run in enumerate(runs):
        around = [each.distance for each in runs[max(0, number - 1) : number + 2]]
        if number == (0 if side == _FIRST else len(runs) - 1):
            around.append(0)  # The text's start has not moved.
        reach = NEARBY + max(around) - min(around)
        if number and run.distance:
            first, second = (runs[number - 1], run) if side == _FIRST else (run, runs[number - 1])
            room = _gap(first.pieces[-1], second.pieces[0])
            reach = min(reach, side * (found[-1] - run.distance) + room)
        # What fits where it is, as do the pieces around it, is taken to be right.
        rivals = _rivals(text, run, side, reach) if run.distance else iter(())
        found.append(next(rivals, run.distance))
    return found


def _rivals(text: str, run: _Run, side: int, reach: int) -> Iterator[int]:
    """The other distances on one side at which the run fits, the furthest first."""
    piece = max(run.pieces, key=lambda each: len(each.wanted))
    wanted, own = piece.wanted, piece.start + run.distance
    low, high = (max(0, own - reach), own - 1) if side == _FIRST else (own + 1, own + reach)
    search = text.find if side == _FIRST else text.rfind
    while low <= high and (place := search(wanted, low, high + len(wanted))) >= 0:
        if run.fits(text, place - piece.start):
            yield place - piece.start
        low, high = (place + 1, high) if side == _FIRST else (low, place - 1)


def _is_credible(text: str, run: _Run, before: _Run | None, after: _Run | None) -> bool:
    # A piece that fits both where it is and with this run would be left wrong, with no finding.
    for neighbour, edge in ((before, -1), (after, 0)):
        if neighbour and not neighbour.distance and neighbour.pieces[edge].fits(text, run.distance):
            return False
    if len(run.pieces) > 1:
        return True
    piece, expected = run.pieces[0], before.distance if before else 0
    onward = after.distance - run.distance if after else 0
    is_near = abs(run.distance) < piece.end - piece.start
    turns_back = (run.distance - expected) * onward < 0
    return _is_whole(text, piece, run.distance) and (is_near or not turns_back)


def _is_whole(text: str, piece: Piece, distance: int) -> bool:
    start, end = piece.start + distance, piece.end + distance
    if not 0 <= start < end <= len(text) or text[start].isspace() or text[end - 1].isspace():
        return False
    edges = [text[edge - 1 : edge + 1] for edge in (start, end) if 0 < edge < len(text)]
    return not any(map(WORD.fullmatch, edges))


def _core(text: str, run: _Run, before: _Run | None, after: _Run | None) -> list[Piece]:
    """The run, less the pieces at each end that could as well belong to the run beside it."""

    def is_shared(piece: Piece, distance: int) -> bool:
        places = occurrences(text, piece.wanted, piece.start + distance, SMALL_EDIT)
        return any(place != piece.start + run.distance for place in places)

    def is_deleted(piece: Piece) -> bool:
        """What a deletion took may fit by chance within a word before it."""
        is_after_deletion = before is not None and run.distance < before.distance - SMALL_EDIT
        return is_after_deletion and not _is_whole(text, piece, run.distance)

    def shared(pieces: Sequence[Piece], distance: int) -> int:
        return len(list(takewhile(lambda piece: is_shared(piece, distance), pieces)))

    first = shared(run.pieces, before.distance if before else 0)
    if not first and is_deleted(run.pieces[0]):
        first = 1
    last = shared(run.pieces[::-1], after.distance) if after else 0
    return run.pieces[first : len(run.pieces) - last]
