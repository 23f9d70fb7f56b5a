"""Explaining many misplaced spans at once: how far they are off, and why."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise

from msgspec import Struct

from annogate.model import UNSPACED, Document, Entity, Span
from annogate.text.relocation import (
    Piece,
    likely_distances,
    moved_by,
    pieces_of,
    quotes_agree,
    text_for,
)

_TOO_MANY_SLIPS = 4
_ENOUGH_BAD_EDGES = 3
"""With no quotes: fewer edges than this may come right under another count by chance."""


class Shift(Struct):
    cause: str = ""
    moves: dict[int, Entity] = {}
    """By index: where each entity that the cause explains belongs."""
    is_edit: bool = False
    """The moves were found by searching for quotes, and do not follow from a rule."""
    may_be_edit: bool = False
    """The cause leaves no sign in the text, so a small edit would look the same."""
    lone: dict[int, int] = {}
    """By index: where the quote of an entity that is misplaced by itself was found."""


def find_shift(document: Document, broken: Sequence[int]) -> Shift:
    """The cause that explains the most of the entities whose quotes are not at their offsets."""
    wanted = set(broken)

    def explained(shift: Shift) -> int:
        return len(wanted.intersection(shift.moves))

    shifts = list(_miscounts(document, wanted))
    best = max(shifts, key=explained, default=Shift())
    if explained(best) == len(broken):
        # One accent is one more byte, and one more code point in NFD, so both causes may fit.
        causes = [
            each.cause for each in shifts if each.moves == best.moves and not each.may_be_edit
        ]
        best.cause = "; or ".join(causes) or best.cause
        return best
    edit = _text_edit(document, broken)
    if explained(edit) > explained(best) or explained(best) * 2 < len(broken):
        return edit
    return best


class _Miscount(Struct, frozen=True):
    """A way to count characters other than annogate's."""

    cause: str
    pattern: str = ""
    width: Callable[[str], int] = len
    """What the other count gives for a match of the pattern."""
    normalises: bool = False
    leaves_no_sign: bool = False
    suits_ascii: bool = False
    """It can differ in a text of ASCII. The others need not search one."""


def _normal_length(form: str, text: str) -> int:
    return len(unicodedata.normalize(form, text))  # type: ignore[arg-type]


_MARKS = "\u0300-\u036f\u0653-\u0655\u1161-\u11c2\u3099\u309a"
_MISCOUNTS = (
    _Miscount(
        "the text has CRLF line ends, and the offsets count LF",
        "\r\n",
        lambda _: 1,
        suits_ascii=True,
    ),
    _Miscount(
        "the offsets count CRLF line ends, and the text has LF",
        "\n(?<!\r\n)",
        lambda _: 2,
        leaves_no_sign=True,
        suits_ascii=True,
    ),
    _Miscount("the offsets leave out the text's byte order mark (BOM)", "^\ufeff", lambda _: 0),
    _Miscount("the offsets count UTF-16 units", "[\U00010000-\U0010ffff]", lambda _: 2),
    _Miscount(
        "the offsets count UTF-8 bytes",
        "[^\0-\x7f]",
        lambda found: len(found.encode("utf-8", "surrogatepass")),
    ),
    _Miscount(
        "Unicode normalisation: the annotations are in NFD, and the text is in NFC",
        "[^\0-\x7f]",
        partial(_normal_length, "NFD"),
        normalises=True,
    ),
    _Miscount(
        "Unicode normalisation: the annotations are in NFC, and the text is in NFD",
        f".[{_MARKS}]+",
        partial(_normal_length, "NFC"),
        normalises=True,
    ),
    _Miscount(
        "the offsets count from 1, or count a byte order mark (BOM) or a first character that a "
        "text edit took away",
        "^",
        lambda _: 1,
        leaves_no_sign=True,
        suits_ascii=True,
    ),
)
_INCLUSIVE = _Miscount("the ends are inclusive, and should be one past the last character")
_INCLUSIVE_FROM_1 = _Miscount("the offsets count from 1, and the ends are inclusive")


def _miscounts(document: Document, broken: set[int]) -> Iterator[Shift]:
    for miscount, convert in _conversions(document.text or ""):
        moves = _explained(document, broken, convert, miscount.normalises)
        yield Shift(miscount.cause, moves, may_be_edit=miscount.leaves_no_sign)


def _conversions(text: str) -> Iterator[tuple[_Miscount, Callable[[Span], Span]]]:
    """Each other way to count this text, with the conversion from it."""
    for each in _MISCOUNTS:
        if text.isascii() and not each.suits_ascii:
            continue
        counted_ends, ends, surplus = [0], [0], 0
        for found in re.finditer(each.pattern, text):
            if difference := each.width(found[0]) - len(found[0]):
                surplus += difference
                counted_ends.append(found.end() + surplus)
                ends.append(found.end())
        if len(ends) > 1:
            yield each, partial(_converted, counted_ends, ends)
    yield _INCLUSIVE, lambda span: (span[0], span[1] + 1)
    yield _INCLUSIVE_FROM_1, lambda span: (span[0] - 1, span[1])


def find_drift(
    text: str, entities: Sequence[Entity], doubtful: Sequence[int] | None = None
) -> Shift | None:
    """With no quotes: the way of counting under which every span lies on whole words, where many
    do not as they are written. None if there is no such way, or several that disagree.

    Given the indices of the `doubtful` spans, the others are taken to lie on whole words.
    """
    indices = range(len(entities)) if doubtful is None else doubtful
    bad_edges = [_bad_edges(text, entities[index]) for index in indices]
    bad_spans = len(bad_edges) - bad_edges.count(0)
    if sum(bad_edges) < _ENOUGH_BAD_EDGES or bad_spans < 2:
        return None
    fitting = []
    for miscount, convert in _conversions(text):
        moves = {}
        for index, entity in enumerate(entities):
            moved = Entity.from_spans(map(convert, entity.spans), entity.label)
            if _bad_edges(text, moved, unspaced_fits=False):
                break
            if moved != entity:
                moves[index] = moved
        else:
            fitting.append(Shift(miscount.cause, moves, may_be_edit=miscount.leaves_no_sign))
    if not fitting or any(each.moves != fitting[0].moves for each in fitting):
        return None
    return fitting[0]


def _bad_edges(text: str, entity: Entity, *, unspaced_fits: bool = True) -> int:
    """How many of its edges lie outside the text, within a word, or beyond white space.

    With `unspaced_fits`, any edge is good in a script that is written without spaces.
    """
    bad, size = 0, len(text)
    for start, end in entity.spans:
        for edge, inner in ((start, start), (end, end - 1)):
            if not 0 <= inner < size or text[inner].isspace():
                bad += 1
            elif 0 < edge < size and (around := text[edge - 1 : edge + 1]).isalnum():
                is_spaced = around.isascii() or not re.search(f"[{UNSPACED}]", around)
                if is_spaced or not unspaced_fits:
                    bad += 1
    return bad


def _converted(counted_ends: list[int], ends: list[int], span: Span) -> Span:
    def convert(offset: int) -> int:
        last = max(0, bisect_right(counted_ends, offset) - 1)
        return offset - counted_ends[last] + ends[last]

    return convert(span[0]), convert(span[1])


def _explained(
    document: Document, broken: set[int], convert: Callable[[Span], Span], normalises: bool
) -> dict[int, Entity]:
    """The entities that a conversion moves to their quotes; none if it would break a sound one.

    In repetitive text, that takes in some that happened to fit where they were.
    """
    text = document.text or ""
    moves = {}
    failures = 0
    for index, (entity, quote) in enumerate(
        zip(document.entities, document.quotes or (), strict=True)
    ):
        if not quote:
            continue
        moved = Entity.from_spans(map(convert, entity.spans), entity.label)
        found = text_for(quote, text, moved.spans)
        if normalises:
            quote, found = (unicodedata.normalize("NFC", each) for each in (quote, found))
        if not quotes_agree(quote, found) or moved.end > len(text):
            failures += 1
            if index not in broken or failures * 2 > len(broken):
                return {}
        elif index in broken or moved != entity:
            moves[index] = moved
    return {} if broken.isdisjoint(moves) else moves


def _text_edit(document: Document, broken: Sequence[int]) -> Shift:
    text, entities, quotes = document.text or "", document.entities, document.quotes or ()
    distances = likely_distances(text, zip(entities, quotes, strict=True))
    runs: list[dict[Piece, int]] = [{}]
    for piece, distance in distances.items():
        if distance:
            runs[-1][piece] = distance
        elif runs[-1]:
            runs.append({})
    edited = {
        piece
        for run in runs
        if _is_edit(run, reaches_end=run is runs[-1])
        for piece in run.keys() - _strays(run)
    }
    shift = Shift(is_edit=True)
    for index in broken:
        entity, quote = entities[index], quotes[index] or ""
        if moved := moved_by(distances, entity, quote, text):
            if edited.isdisjoint(pieces_of(entity, quote)):
                shift.lone[index] = moved.start
            else:
                shift.moves[index] = moved
    shorter = sum(distances[piece] for piece in edited) < 0
    shift.cause = "a text edit, such as stripped whitespace" if shorter else "a text edit"
    return shift


def _is_edit(run: dict[Piece, int], *, reaches_end: bool) -> bool:
    """A few slips of the pen in a row are no edit, unless they agree or drift to the end."""
    steps = [after - before for before, after in pairwise([0, *run.values()])]
    if 0 in steps:
        return True
    starts = [piece.start + distance for piece, distance in run.items()]
    drifts = len({step > 0 for step in steps}) == 1 or len(run) >= _TOO_MANY_SLIPS
    return reaches_end and len(run) > 1 and drifts and starts == sorted(starts)


def _strays(run: dict[Piece, int]) -> set[Piece]:
    """The pieces that are off by a distance of their own, between two that agree."""
    items = list(run.items())
    triples = zip(items, items[1:], items[2:], strict=False)
    return {piece for (_, before), (piece, own), (_, after) in triples if before == after != own}
