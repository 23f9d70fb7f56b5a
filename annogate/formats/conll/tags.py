"""What a tag means, and what each tagging scheme allows."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Final

from msgspec import Struct

UNTYPED: Final = "(untyped)"
"""The label of entities tagged with a bare B and I."""

INVALID: Final = "?"
"""The letter of something that is no tag."""

MASKED: Final = -100
"""The integer tag of a position that is not scored. In transformers, it marks padding and the
later pieces of a word."""

PER_TOKEN: Final = "per-token"
"""The scheme in which each token is an entity of its own, so that F1 is accuracy."""

LETTERS: Final = "BIESLUM"
GOES_ON: Final = "BIM"
"""The letters after which an entity can go on."""
CARRIES_ON: Final = "IMEL"
"""The letters that can continue the entity of the token before."""


class Tag(Struct, frozen=True):
    letter: str
    label: str = ""
    """The entity type. For an invalid tag, what was written."""
    habit: str = ""
    """How the spelling departs from the standard one, if it does."""

    @property
    def name(self) -> str:
        """The standard spelling."""
        if self.letter == INVALID:
            return self.label
        return self.letter if self.label in ("", UNTYPED) else f"{self.letter}-{self.label}"


OUTSIDE: Final = Tag("O")


class Scheme(Struct, frozen=True):
    """The letters that an entity may start and end with.

    Each is a pair: for an entity that stands apart, and for one that touches another of its type.
    """

    name: str
    letters: str
    starts: tuple[str, str]
    ends: tuple[str, str]
    rule: str


# Of two schemes that fit a file equally well, the earlier one is taken.
SCHEMES: Final = {
    scheme.name: scheme
    for scheme in (
        Scheme("iob2", "BI", ("B", "B"), ("BI", "BI"), "every entity starts with B-"),
        Scheme(
            "iob1", "BI", ("I", "B"), ("BI", "BI"), "B- only separates two entities of one type"
        ),
        Scheme("iobes", "BIES", ("BS", "BS"), ("ES", "ES"), "an entity is S-, or runs B- to E-"),
        Scheme("bilou", "BILU", ("BU", "BU"), ("LU", "LU"), "an entity is U-, or runs B- to L-"),
        Scheme("bmes", "BMES", ("BS", "BS"), ("ES", "ES"), "an entity is S-, or runs B- to E-"),
        Scheme("ioe2", "IE", ("IE", "IE"), ("E", "E"), "every entity ends with E-"),
        Scheme(
            "ioe1", "IE", ("IE", "IE"), ("I", "E"), "E- only separates two entities of one type"
        ),
        Scheme("io", "I", ("I", "I"), ("I", "I"), "a run of one type is one entity"),
        Scheme(PER_TOKEN, "S", ("S", "S"), ("S", "S"), "each token has a tag of its own"),
    )
}

BARE_SCHEMES: Final = ("io", PER_TOKEN)
"""In these, any word is a tag."""

_PREFIXED = re.compile(rf"([{LETTERS}{LETTERS.lower()}])(?:([-_])\s*(.+))?")
_SUFFIXED = re.compile(rf"(.+)[-_]([{LETTERS}])")
_KEYED = re.compile(rf"(?:[^|]+\|)*[A-Za-z_]+=(O|[{LETTERS}]-[^|]+)(?:\|.*)?")
_NOT_A_TYPE = re.compile(rf"[O0]|.*[|,^][{LETTERS}]-.*|.*\^O")


@lru_cache(maxsize=4096)
def parse_tag(written: str) -> Tag:
    written = written.strip()
    if written == "O":
        return OUTSIDE
    if written == "o":
        return Tag("O", habit="tags are written in lower case")
    if "=" in written and (match := _KEYED.fullmatch(written)):
        return parse_tag(match[1])
    if match := _PREFIXED.fullmatch(written):
        letter, joint, label = match.groups()
        habit = "tags are written with _ in place of -" if joint == "_" else ""
        if letter.islower():
            habit = "tags are written in lower case"
    elif match := _SUFFIXED.fullmatch(written):
        label, letter = match.groups()
        habit = "tags are written with the type first"
    if not match or (label and _NOT_A_TYPE.fullmatch(label)):
        return Tag(INVALID, written)
    return Tag(letter.upper(), label or UNTYPED, habit)


def tag_parser(scheme: str | None) -> Callable[[str], Tag]:
    return {"io": _parse_io_tag, PER_TOKEN: _parse_own_tag}.get(scheme or "", parse_tag)


def _parse_own_tag(written: str) -> Tag:
    return Tag("S", written.strip()) if written.strip() else Tag(INVALID, written)


def _parse_io_tag(written: str) -> Tag:
    """Under `io`, a bare type is a tag too."""
    tag, bare = parse_tag(written), written.strip()
    if tag.letter in "IO" or bare in ("", "0", "I-", "I-O"):
        return tag
    is_of_another_scheme = tag.letter != INVALID and tag.label != UNTYPED and not tag.habit
    return tag if is_of_another_scheme else Tag("I", bare)
