"""A text as an array with a number for each character, and back."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Characters: TypeAlias = NDArray[np.unsignedinteger[Any]]

_ENCODINGS = {1: "ascii", 2: "utf-16-le", 4: "utf-32-le"}
"""By the bytes that each character takes. These are ten times as quick as UTF-8, both ways."""


def characters_of(text: str) -> Characters:
    """In as few bytes as will hold them all."""
    size = 1 if text.isascii() else 2
    if len(data := text.encode(_ENCODINGS[size], "surrogatepass")) > size * len(text):
        size, data = 4, text.encode(_ENCODINGS[4], "surrogatepass")
    return np.frombuffer(data, f"<u{size}")


def text_of(characters: Characters) -> str:
    """An array of single bytes must be ASCII."""
    return str(characters.data, _ENCODINGS[characters.itemsize], "surrogatepass")
