"""brat corpora of the shapes that make a linear program quadratic."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

from . import brat
from .documents import (
    ABSTRACT,
    DROPPED,
    MIXED_SCRIPTS,
    MOVED,
    Document,
    Entity,
    Shape,
    Text,
    sides,
    vocabulary,
)
from .files import write_lines

OVERLAP_CONF = [
    *brat.ENTITY_TYPES,
    "[relations]",
    "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>",
]


def non_ascii(folder: Path, size: int) -> None:
    brat.plain(folder, size, Shape(letters=MIXED_SCRIPTS))


def huge(folder: Path, size: int) -> None:
    """One document of `size` sentences."""
    brat.plain(folder, 1, Shape(sentences=size))


def tiny(folder: Path, size: int) -> None:
    brat.plain(folder, size, Shape(sentences=1, words=4, entity_chance=0.4))


def chained(folder: Path, size: int) -> None:
    """`size` short spans, each overlapping its neighbours, so that they form one cluster."""
    spans = [(number // 3, number // 3 + 2 + number % 3 * 2) for number in range(size)]
    _write_overlapping(folder, spans)


def piled(folder: Path, size: int) -> None:
    """`size` spans (10,000 at most) that all overlap one another."""
    spans = [(first, stop) for first in range(100) for stop in range(101, 201)]
    _write_overlapping(folder, Random(0).sample(spans, size))


def misquoted(folder: Path, size: int) -> None:
    """`size` spans that each cover nearly all of one long text, with a quote that is wrong."""
    text = " ".join(Random(0).choices(vocabulary(), k=10 * size))
    spans = (f"T{n}\tX {n} {len(text) - n}\tnot in the text" for n in range(size))
    write_lines(folder / "gold" / "d.txt", [text])
    write_lines(folder / "gold" / "d.ann", spans)


def faulty(folder: Path, size: int) -> None:
    """Clean gold, and a system whose every line is at fault."""
    for side, documents in sides(size):
        lines = faulty_standoff if side == "system" else brat.standoff
        brat.write_folder(folder / side, documents, lines)


def faulty_standoff(document: Document) -> Iterator[str]:
    """Faults with different causes, so that no single finding can stand for them all."""
    for number, line in enumerate(brat.standoff(document)):
        if line.startswith("R"):
            yield line.replace("Arg2:T", "Arg2:T9999")  # a dangling reference
        elif number % 3 == 0:
            yield f"{line}q"  # a quote that differs from the text
        elif number % 3 == 1:
            yield line.replace(" ", "x ", 1)  # an undeclared type
        else:
            yield line.replace(" ", " ?", 1)  # an offset that is not a number


def _write_overlapping(folder: Path, spans: list[tuple[int, int]]) -> None:
    rng = Random(0)
    text = Text([rng.choices(vocabulary(), k=max(stop for _, stop in spans) + 1)])
    gold = [Entity(first, stop, rng.choice(ABSTRACT.labels), "", 0) for first, stop in spans]
    system = {
        entity._replace(stop=entity.stop + (rng.random() < MOVED))
        for entity in gold
        if rng.random() >= DROPPED
    }
    entities: Iterable[Entity]
    for side, entities in (("gold", gold), ("system", system)):
        document = Document(1, text, sorted(entities), [])
        brat.write_folder(folder / side, [document], conf=OVERLAP_CONF)
