"""Whether a column's cells are lists of spans."""

from collections.abc import Iterable, Sequence

from annogate.formats.settings import ReadingSettings

_SAMPLE_CELLS = 50
_OPENINGS = ("[{", "[[", "[(", "[\n", "[ ", "{")


def has_brackets(cells: Iterable[str]) -> bool:
    """Without any, a column holds no spans. This is quicker to tell."""
    joined = "".join(cells)
    return "[" in joined or "{" in joined


def span_labels(cells: Sequence[str], settings: ReadingSettings) -> set[str]:
    """The labels of the first spans. There are none if most whole lists hold other things."""
    lists = [cell for cell in cells if cell.startswith(_OPENINGS)][:_SAMPLE_CELLS]
    if not lists:
        return set()
    from annogate.formats.records.cells import is_broken, spans_in_cell

    found = [spans_in_cell(cell, None, settings) for cell in lists]
    # A cell that was cut short says nothing against the column. It is a fault in it.
    others = sum(
        each is None and not is_broken(cell) for cell, each in zip(lists, found, strict=True)
    )
    if others > len(found) - found.count(None):
        return set()
    return {entity.label for each in found if each for entity in each[0]}
