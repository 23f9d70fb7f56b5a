"""An option, and the kinds of value that it can have.

A kind checks a value from a TOML file, a flag or a library call alike, so flags reach it as plain
strings. It raises ValueError with the end of a sentence that starts with the option's name.
"""

import os
from collections.abc import Callable, Collection, Mapping
from fractions import Fraction
from typing import Any

from msgspec import Struct

from annogate.limits import NUMBER_DIGITS
from annogate.wording import quoted, suggestion


class Kind(Struct, frozen=True):
    parse: Callable[[Any], Any]
    schema: dict[str, Any]
    metavar: str
    repeats: bool = False
    """Its flag may be given several times."""
    choices: tuple[str, ...] = ()
    holds_paths: bool = False
    has_commas: bool = False
    """One text may hold several items, with commas between them."""


class Option(Struct, frozen=True):
    group: str
    kind: Kind
    help: str
    moves_score: bool = False
    """It is part of a score's signature."""


def _text(value: Any) -> str:
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if not isinstance(value, str) or not value or "\0" in value:
        raise ValueError(f"must be a text, not {value!r}.")
    return value


def _name(value: Any) -> str:
    """Labels and columns are text, but people write `3` for `"3"`."""
    return str(value) if type(value) is int else _text(value)


def _switch(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"must be true or false, not {value!r}.")
    return value


def _count(value: Any) -> int:
    digits = str(value)
    if not (digits.isdecimal() and len(digits) <= NUMBER_DIGITS):
        raise ValueError(f"must be a whole number, 0 or more, not {quoted(digits)}.")
    return int(digits)


def _share(value: Any) -> Fraction:
    written = str(value).strip()
    try:
        # Through the shortest decimal that names the float, so that 0.85 is exactly 17/20.
        number = Fraction(repr(float(written.removesuffix("%").replace(",", "."))))
    except ValueError:
        raise ValueError(f"must be a number from 0 to 1, not {quoted(written)}.") from None
    if 0 <= number <= 100 and (number > 1 or written.endswith("%")):
        meant = float(number / 100)
        raise ValueError(f"is a fraction from 0 to 1, not a percentage. Write {meant:g}.")
    if not 0 <= number <= 1:
        raise ValueError(f"must be a number from 0 to 1, not {quoted(written)}.")
    return number


def _significance(value: Any) -> Fraction:
    level = _share(value)
    if level < Fraction(1, 10_000):
        raise ValueError("must be at least 0.0001, or no drop could ever be significant.")
    return level


def _encoding(value: Any) -> str:
    name = _text(value)
    try:
        "a".encode(name)
    except (LookupError, UnicodeError):
        raise ValueError(f"names no known encoding: {quoted(name)}. Try latin-1.") from None
    return name


def _delimiter(value: Any) -> str:
    text = _text(value)
    return {"\\t": "\t", "tab": "\t", "space": " "}.get(text.lower(), text)


TEXT = Kind(_text, {"type": "string"}, "TEXT")
NAME = Kind(_name, {"type": ["string", "integer"]}, "NAME")
PATH = Kind(_text, {"type": "string"}, "PATH", holds_paths=True)
SWITCH = Kind(_switch, {"type": "boolean"}, "")
COUNT = Kind(_count, {"type": "integer", "minimum": 0}, "N")
SHARE = Kind(_share, {"type": "number", "minimum": 0, "maximum": 1}, "0..1")
SIGNIFICANCE = Kind(_significance, SHARE.schema | {"minimum": 0.0001}, "0..1")
ENCODING = Kind(_encoding, {"type": "string"}, "NAME")
DELIMITER = Kind(_delimiter, {"type": "string"}, "CHAR")


def choice(*names: str) -> Kind:
    def parse(value: Any) -> str:
        name = _text(value).lower()
        if name not in names:
            raise ValueError(f"cannot be {quoted(value)}. {suggestion(name, names)}")
        return name

    return Kind(parse, {"enum": list(names)}, "|".join(names), choices=names)


def several(item: Kind, *, commas: bool = True) -> Kind:
    """A list, or one item alone. A text may hold several items, with commas between them."""

    def parse(value: Any) -> tuple[Any, ...]:
        if isinstance(value, list | tuple):
            return tuple(map(item.parse, value))
        parts = _split(value) if commas and isinstance(value, str) else [value]
        return tuple(map(item.parse, parts))

    schema = {"anyOf": [{"type": "array", "items": item.schema}, {"type": "string"}]}
    if commas:
        return Kind(parse, schema, "A,B", repeats=True, choices=item.choices, has_commas=True)
    return Kind(parse, schema, item.metavar, repeats=True, holds_paths=item.holds_paths)


def table(item: Kind, metavar: str, key: Callable[[str], Any] = str) -> Kind:
    """A TOML table, or `KEY=VALUE` texts as flags give them."""

    def parse(value: Any) -> dict[Any, Any]:
        parsed = {}
        for name, entry in entries(value, metavar):
            parsed_key = key(name)
            try:
                parsed[parsed_key] = item.parse(entry)
            except ValueError as error:
                raise ValueError(f"for {quoted(name)} {error}") from None
        return parsed

    schema = {"type": "object", "additionalProperties": item.schema}
    return Kind(parse, schema, metavar, repeats=True, holds_paths=item.holds_paths)


def per_label(figures: Collection[str]) -> Kind:
    """`label.PER.min-recall = 0.9` in a file, `--label PER.min-recall=0.9` as a flag."""
    metavar = "NAME.min-f1=0.9"

    def figure(name: str) -> str:
        if name not in figures:
            raise ValueError(f"has no threshold {quoted(name)}. {suggestion(name, figures)}")
        return name.replace("-", "_")

    thresholds = table(SHARE, metavar, figure)

    def parse(value: Any) -> dict[str, Any]:
        by_label: dict[str, dict[str, Fraction]] = {}
        for label, entry in entries(value, metavar):
            if not isinstance(entry, Mapping):
                label, _, name = label.rpartition(".")
                entry = {name: entry}
            try:
                by_label.setdefault(label, {}).update(thresholds.parse(entry))
            except ValueError as error:
                raise ValueError(f"{quoted(label)} {error}") from None
        return by_label

    one = {
        "type": "object",
        "properties": dict.fromkeys(figures, SHARE.schema),
        "additionalProperties": False,
    }
    return Kind(parse, {"type": "object", "additionalProperties": one}, metavar, repeats=True)


def _split(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def entries(value: Any, form: str) -> list[tuple[str, Any]]:
    if isinstance(value, Mapping):
        return [(_name(name), entry) for name, entry in value.items()]
    texts = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(text, str) and "=" in text for text in texts):
        raise ValueError(f"must be a table, or have the form {form}, not {value!r}.")
    return [(name.strip(), entry.strip()) for name, entry in (t.rsplit("=", 1) for t in texts)]


NAMES = several(NAME)
PATHS = several(PATH, commas=False)
