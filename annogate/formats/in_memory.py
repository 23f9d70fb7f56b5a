"""Lists that a program hands to the library, written as the file that would hold them."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

import msgspec

from annogate.errors import CannotJudge
from annogate.formats.conll.tags import MASKED
from annogate.formats.reading import Reading


def as_file(name: str, items: Iterable[Any]) -> tuple[str, bytes]:
    """A path and its content. Item N is on line N, which is where findings point."""
    encoder = msgspec.json.Encoder(enc_hook=_plain)
    try:
        lines = encoder.encode_lines(items)
    except (TypeError, UnicodeError, RecursionError) as error:
        raise CannotJudge(
            f"{name} cannot be read: {error}. Give a list of tag lists, or of records as JSON "
            "would hold them."
        ) from None
    return f"{name}.json", b"[%b]" % lines.removesuffix(b"\n").replace(b"\n", b",\n")


def format_of(sides: Sequence[Any]) -> str | None:
    """The format, where the sides are plainly all lists of tags. That spares looking for it."""
    is_tags = all(isinstance(_sample_cell(side), str | Integral) for side in sides)
    return "tokens" if is_tags else None


def _sample_cell(side: Any) -> Any:
    if isinstance(side, list | tuple) or hasattr(side, "tolist"):
        for row in _rows(side[:1]):
            # spaCy's training pairs start with a text, and end with an object.
            return row[-1] if isinstance(row, list | tuple) and row else None
    return None


def without_masked(sides: Sequence[Any]) -> Sequence[Any]:
    """The sides, less each position at which the first has the integer tag for "ignore"."""
    if not (format_of(sides) and isinstance(_sample_cell(sides[0]), Integral)):
        return sides
    gold = _rows(sides[0])

    def unmasked(row: Any, number: int) -> Any:
        # A row of another length is left for the reader to report.
        if number >= len(gold) or len(row) != len(gold[number]):
            return row
        return [tag for tag, wanted in zip(row, gold[number], strict=True) if wanted != MASKED]

    return [[unmasked(row, number) for number, row in enumerate(_rows(side))] for side in sides]


def _rows(side: Any) -> list[Any]:
    return [row.tolist() if hasattr(row, "tolist") else row for row in side]


def _plain(value: Any) -> Any:
    """NumPy's and PyTorch's arrays and numbers, which is what models give."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Reading) or callable(value):
        raise TypeError("it holds documents from `read`. To score those, give their path")
    raise TypeError(f"it holds a {type(value).__name__}")
