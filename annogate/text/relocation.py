"""Following a text edit by the quotes: after it, spans in a row are off by the same distance."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, takewhile

from msgspec import Struct

from annogate.model import Entity, Span
from annogate.text.sentences import squeezed

# A quote is looked for nearby. Only a few are looked for in the whole text, or a long document
# whose every line is wrong would take quadratic time.
NEARBY = 2_000
_WIDE_SEARCHES = 16
_PLACES_TRIED = 6
_WITNESSES = 6
_ENDS_KEPT = 64  # More than a message shows.

SMALL_EDIT = 6
"""Characters. Edits this small are so common that one more is never a surprise."""


def quotes_agree(quote: str, found: str) -> bool:
    """A quote is on one line of a file that editors trim, so its white space may differ."""
    if quote == found:
        return True
    same_words = quote.split() == found.split() and quote[:1].isspace() == found[:1].isspace()
    return same_words or (bool(found) and quote.startswith(f"{found}\t"))


def text_for(quote: str, text: str, spans: Iterable[Span]) -> str:
    """The text at some spans, to compare with a quote.

    A span that has far more than the quote loses its middle, or thousands of them would take
    quadratic time. What is left still differs from the quote, in any normal form.
    """
    parts, enough = [], 4 * len(quote) + _ENDS_KEPT
    for start, end in spans:
        if end - start > 4 * enough:
            start, end, _ = slice(start, end).indices(len(text))
            head = text[start : start + 2 * enough]
            if end - start > 4 * enough and len(squeezed(head)) > enough:
                parts.append(head + text[end - _ENDS_KEPT : end])
                continue
        parts.append(text[start:end])
    return " ".join(parts)


def holds(entity: Entity, quote: str, text: str) -> bool:
    """Whether the text has the quote at the entity's offsets."""
    within = entity.start >= 0 and entity.end <= len(text)
    return within and quotes_agree(quote, text_for(quote, text, entity.spans))


class Piece(Struct, frozen=True, order=True, cache_hash=True, gc=False):
    """A quoted span, or one fragment of it, since an edit may fall between fragments."""

    start: int
    end: int
    quote: str

    @property
    def wanted(self) -> str:
        """What to search for."""
        return self.quote[: max(0, self.end - self.start)].rstrip()

    def fits(self, text: str, distance: int) -> bool:
        start, end = self.start + distance, self.end + distance
        within = 0 <= start < end <= len(text)
        return within and quotes_agree(self.quote, text_for(self.quote, text, [(start, end)]))


def pieces_of(entity: Entity, quote: str) -> list[Piece]:
    if not entity.fragments:
        return [Piece(entity.start, entity.end, quote)]
    cuts = list(accumulate((end - start + 1 for start, end in entity.fragments), initial=0))
    return [
        Piece(start, end, quote[cut : following - 1])
        for (start, end), cut, following in zip(entity.fragments, cuts, cuts[1:], strict=False)
    ]


def moved_by(
    distances: Mapping[Piece, int], entity: Entity, quote: str, text: str
) -> Entity | None:
    """The entity with each piece moved by its distance, if it then has its quote."""
    pieces = pieces_of(entity, quote)
    if not all(piece in distances for piece in pieces):
        return None
    spans = [(piece.start + distances[piece], piece.end + distances[piece]) for piece in pieces]
    moved = Entity.from_spans(spans, entity.label)
    return moved if holds(moved, quote, text) else None


def likely_distances(text: str, quoted: Iterable[tuple[Entity, str | None]]) -> dict[Piece, int]:
    """How far each piece that can be found seems to be off, in the order of their offsets."""
    pieces = {piece for entity, quote in quoted if quote for piece in pieces_of(entity, quote)}
    return _Search(text, sorted(piece for piece in pieces if piece.wanted)).distances()


class _Search:
    def __init__(self, text: str, pieces: list[Piece]) -> None:
        self._text, self._pieces = text, pieces
        self._wide_searches = _WIDE_SEARCHES

    def distances(self) -> dict[Piece, int]:
        found: dict[Piece, int] = {}
        last = 0
        for position, piece in enumerate(self._pieces):
            # In repetitive text, a span that has shifted may still fit where it is.
            distance = last if piece.fits(self._text, last) else self._search(position, last)
            if distance is not None:
                found[piece] = last = distance
        return found

    def _search(self, position: int, last: int) -> int | None:
        """How far the piece has moved, by the place that the pieces after it agree with."""
        text, piece = self._text, self._pieces[position]
        witnesses = self._pieces[position + 1 : position + 1 + _WITNESSES]

        def distances(guide: Piece, reach: int) -> list[int]:
            places = occurrences(text, guide.wanted, guide.start + last, reach)
            return [each - guide.start for each in places if piece.fits(text, each - guide.start)]

        def support(distance: int) -> tuple[int, bool]:
            agree = [witness.fits(text, distance) for witness in witnesses]
            return sum(takewhile(bool, agree)), any(agree)

        def merit(distance: int) -> tuple[int, bool, int, bool, int]:
            # One witness may agree by chance, and counts for less than being near.
            in_a_row, any_agrees = support(distance)
            step = abs(distance - last)
            return max(1, in_a_row), step <= SMALL_EDIT, in_a_row, any_agrees, -step

        found = distances(piece, NEARBY)
        if piece.fits(text, 0):
            # It stays, unless the pieces after it say that it fits there by chance.
            return max([0, *found], key=support)
        is_settled = any(
            support(each)[0] == len(witnesses) or abs(each - last) <= SMALL_EDIT for each in found
        )
        if self._wide_searches and not is_settled:
            self._wide_searches -= 1
            # A rare witness leads the way past the many places of a common word.
            found += [by for guide in (piece, *witnesses) for by in distances(guide, len(text))]
        return max(found, key=merit, default=None)


def has_twin(text: str, wanted: str, place: int) -> bool:
    """Whether the words at a place occur again nearby."""
    return any(other != place for other in occurrences(text, wanted, place, NEARBY))


def occurrences(text: str, wanted: str, around: int, reach: int) -> Iterator[int]:
    """The nearest few places of a string on each side of an offset."""
    around = min(max(around, 0), len(text))
    place = around - 1
    for _ in range(_PLACES_TRIED):
        if (place := text.find(wanted, place + 1, around + reach + len(wanted))) < 0:
            break
        yield place
    place = around
    for _ in range(_PLACES_TRIED):
        if (place := text.rfind(wanted, max(0, around - reach), place + len(wanted) - 1)) < 0:
            break
        yield place
