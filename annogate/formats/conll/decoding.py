"""From tags to entities. Tags are numbered, so that a sequence of them is one array."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from typing import Any, Final, TypeAlias, TypeVar

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from annogate.formats.conll.tags import (
    BARE_SCHEMES,
    CARRIES_ON,
    GOES_ON,
    INVALID,
    LETTERS,
    OUTSIDE,
    SCHEMES,
    Scheme,
    Tag,
)

Numbers: TypeAlias = NDArray[np.signedinteger[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Objects: TypeAlias = NDArray[np.object_]

_Value = TypeVar("_Value", bound=np.generic)
_CODES_AT_ONCE = 1 << 16

UNREAD: Final = "\0unread"
"""Stands in for a tag that is lost to a fault which has been reported already."""

NO_TYPE: Final = -1
UNKNOWN_TYPE: Final = -2

# What lies beside one end of an entity: no entity of its type, one that is, or an invalid tag.
_APART, _TOUCHING, _BESIDE_INVALID = range(3)

_EDGES = 3 * len(LETTERS)
"""The kinds of end that an entity can have: each letter, with each of those beside it."""

_LEAST_RESUMED, _LEAST_RESUMED_SHARE = 20, 0.1

_FEW_FAULTS = 3
"""So few bad transitions are a model's slips, even where another scheme would allow them."""


class Tables(Struct, frozen=True):
    """What is known of each tag, by its code."""

    types: Numbers
    """A number for each label, or `NO_TYPE` or `UNKNOWN_TYPE`."""
    offered: Numbers
    """The type that the next tag can continue. Where there is none, it equals no `accepted`."""
    accepted: Numbers
    """The type that this tag can continue."""
    letters: Numbers
    labels: Objects


class Vocabulary(dict[Hashable, int]):
    """Gives each spelling of a tag its code, when it is first looked up."""

    def __init__(self, parse: Callable[[Any], Tag]) -> None:
        super().__init__({"O": 0, UNREAD: 1})
        self.spellings: list[Any] = list(self)
        self._tables: Tables | None = None
        self.parse_with(parse)

    def __missing__(self, written: Hashable) -> int:
        code = self[written] = len(self.spellings)
        self.spellings.append(written)
        self._tables = None
        return code

    def parse_with(self, parse: Callable[[Any], Tag]) -> None:
        """A column's dialect is known only when its cells have been counted."""
        self._parse = parse
        self._tags = [OUTSIDE, Tag(INVALID, "O")]
        self._tables = None

    @property
    def tags(self) -> list[Tag]:
        """By code."""
        self._tags += map(self._parse, self.spellings[len(self._tags) :])
        return self._tags

    def tag(self, written: Hashable) -> Tag:
        code = self[written]
        return self.tags[code]

    def tables(self) -> Tables:
        if self._tables is None:
            self._tables = _tables(self.tags)
        return self._tables

    def counts(self, codes: Numbers) -> Counter[Any]:
        """How often each spelling occurs, less the cells that were not read."""
        counts = np.zeros(len(self), np.int64)
        for part in _parts(codes):
            counts += np.bincount(codes[part], minlength=len(self))
        counts[self[UNREAD]] = 0
        return +Counter(dict(zip(self.spellings, counts.tolist(), strict=True)))


def by_code(table: NDArray[_Value], codes: Numbers) -> NDArray[_Value]:
    """The table's entry for each code."""
    found = np.empty(len(codes), table.dtype)
    for part in _parts(codes):
        table.take(codes[part], out=found[part], mode="wrap")  # Unlike "raise", it has no buffer.
    return found


def _parts(codes: Numbers) -> Iterator[slice]:
    """NumPy widens codes to eight bytes each before it uses them, so it is given few at a time."""
    return (slice(at, at + _CODES_AT_ONCE) for at in range(0, len(codes), _CODES_AT_ONCE))


def narrowest(count: int) -> np.dtype[np.signedinteger[Any]]:
    """The smallest type that can number so many things. An array by token is best kept small."""
    return np.min_scalar_type(-count)


def _tables(tags: list[Tag]) -> Tables:
    numbers: dict[str, int] = {}
    rows = []
    for tag in tags:
        kind = UNKNOWN_TYPE if tag.letter == INVALID else NO_TYPE
        if tag.letter in LETTERS:
            kind = numbers.setdefault(tag.label, len(numbers))
        offered = kind if tag.letter in GOES_ON else NO_TYPE
        accepted = kind if tag.letter in CARRIES_ON else UNKNOWN_TYPE
        rows.append((kind, offered, accepted, LETTERS.find(tag.letter)))
    kinds, offers, accepts, letters = np.array(rows, narrowest(len(tags))).T.copy()
    return Tables(kinds, offers, accepts, letters, np.array([tag.label for tag in tags], object))


def find_chunks(codes: Numbers, tables: Tables, breaks: Numbers | int) -> tuple[Numbers, Numbers]:
    """The first and last token of each entity, as conlleval finds them in any scheme.

    No entity runs on into a token that is named in `breaks`, which may also name the end.
    """
    cut = np.empty(len(codes) + 1, np.bool_)
    cut[1:-1] = by_code(tables.offered, codes[:-1]) != by_code(tables.accepted, codes[1:])
    cut[0] = cut[-1] = cut[breaks] = True
    inside = by_code(tables.types >= 0, codes)
    return (inside & cut[:-1]).nonzero()[0], (inside & cut[1:]).nonzero()[0]


class Chunks(Struct, frozen=True):
    """Entities by their tokens, with whether the scheme allows how each starts and ends."""

    first: Numbers
    last: Numbers
    bad_start: Flags
    bad_end: Flags
    scheme: Scheme
    crossings: Numbers
    """The tokens at which an entity runs on into a new sentence, where that is the convention."""


class Decoder:
    """Decodes one tag column of one file, at once or in batches.

    Unless it is named, the scheme is the one that the tags so far break least often. A valid file
    therefore has no faults in any batch, and a stray tag does not change the scheme.
    """

    def __init__(self, vocabulary: Vocabulary, named: str | None, expected: str | None) -> None:
        self.vocabulary = vocabulary
        self._named = named
        self._expected = expected
        self._seen = np.zeros(_EDGES**2, np.int64)
        """How many entities have had each kind of start and end."""

    def decode(self, codes: Numbers, opens: Flags) -> Chunks:
        """`opens` marks each sentence's first token, and has one more place, for the end."""
        tables = self.vocabulary.tables()
        first, last = find_chunks(codes, tables, opens.nonzero()[0])
        starts = _edges(codes, tables, first, first - 1, opens.take(first))
        ends = _edges(codes, tables, last, last + 1, opens.take(last + 1))
        # The halves of an entity that a sentence's end has cut say nothing of the scheme.
        resumed = _resumed(codes, tables, opens, first)
        kinds = np.delete(starts * _EDGES + ends, np.append(resumed - 1, resumed))
        self._seen += np.bincount(kinds, minlength=len(self._seen))
        scheme = SCHEMES[self._named or self._likeliest()]
        bad_starts, bad_ends = _FORBIDDEN[scheme.name]
        bad_start, bad_end = by_code(bad_starts, starts), by_code(bad_ends, ends)
        resumed = resumed[bad_start[resumed] | bad_end[resumed - 1]]
        bad_start[resumed] = bad_end[resumed - 1] = False
        return Chunks(first, last, bad_start, bad_end, scheme, first[resumed])

    def _likeliest(self) -> str:
        used = {tag.letter for tag in self.vocabulary.tags}.intersection(LETTERS)
        # By scheme: the entities that it forbids, and the letters in use that it does not have.
        misfit = {
            name: (
                int(self._seen @ np.logical_or.outer(bad_starts, bad_ends).ravel()),
                len(used.difference(SCHEMES[name].letters)),
            )
            for name, (bad_starts, bad_ends) in _FORBIDDEN.items()
            if name not in BARE_SCHEMES
        }
        best = min(misfit, key=misfit.__getitem__)
        # A file that is right in no scheme is more likely meant to be in the commonest one.
        expected = self._expected or ("iob2" if misfit[best][0] else best)
        if expected in misfit:
            faults, foreign_letters = misfit[expected]
            if not foreign_letters and faults <= 2 * misfit[best][0] + _FEW_FAULTS:
                return expected
        return best


def _resumed(codes: Numbers, tables: Tables, opens: Flags, first: Numbers) -> Numbers:
    """The entities that carry on the one which ended the sentence before, if very many do."""
    opening = opens.take(first[1:]).nonzero()[0] + 1
    at = first[opening]
    found: Numbers = opening[tables.offered[codes[at - 1]] == tables.accepted[codes[at]]]
    is_habit = len(found) >= max(_LEAST_RESUMED, _LEAST_RESUMED_SHARE * len(first))
    return found if is_habit else found[:0]


def _edges(codes: Numbers, tables: Tables, own: Numbers, beside: Numbers, alone: Flags) -> Numbers:
    """For one end of each entity, a number that tells its letter and what lies beside it."""
    own_codes = codes.take(own)
    neighbour = by_code(tables.types, codes.take(beside, mode="clip"))
    neighbour[alone] = NO_TYPE
    edges: Numbers = by_code(3 * tables.letters.astype(np.int16), own_codes)
    edges += neighbour == by_code(tables.types, own_codes)
    edges[neighbour == UNKNOWN_TYPE] += _BESIDE_INVALID
    return edges


def _forbidden(scheme: Scheme, allowed: tuple[str, str]) -> Flags:
    # Beside an invalid tag, nobody can tell what was meant, so any of the scheme's letters will do.
    by_neighbour = (allowed[_APART], allowed[_TOUCHING], scheme.letters)
    return np.array([letter not in letters for letter in LETTERS for letters in by_neighbour])


_FORBIDDEN = {
    name: (_forbidden(scheme, scheme.starts), _forbidden(scheme, scheme.ends))
    for name, scheme in SCHEMES.items()
}
