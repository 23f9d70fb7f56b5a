"""Mending a line that the base could not read costs nothing: what it holds is new."""

from collections.abc import Sequence

from annogate.formats.reading import Reading, Side
from annogate.matching.pairs import ScoredPair
from annogate.model import Annotation, Document, Entity, head
from annogate.multisets import surplus

_MOST_EDITS = 10_000
"""Beyond so many lines it is no repair, and comparing the lines would be slow."""


def mended_lines(base: Reading, own: Reading) -> set[int]:
    """The numbers of today's lines that took the place of those that a fault hid."""
    hidden = base.summary.lost_lines
    if not hidden:
        return set()
    from rapidfuzz.distance import Levenshtein

    old, new = (
        [line.strip() for line in Reading(Side(r.side.source, r.settings), r.path).raw_lines()]
        for r in (base, own)
    )
    edits = Levenshtein.distance(old, new, score_cutoff=_MOST_EDITS)
    if edits > _MOST_EDITS:
        return set()
    mended: set[int] = set()
    for step in Levenshtein.opcodes(old, new, score_hint=edits):
        if step.tag == "replace":
            lines = range(step.src_start + 1, step.src_end + 1)
            shift = step.dest_start - step.src_start
            mended.update(number + shift for number in lines if number in hidden)
    return mended - own.summary.lost_lines


def leave_out_mended(pair: ScoredPair, lines: set[int]) -> None:
    """Take the annotations on those lines out of the false positives. An entity of which the base
    could read only a part is replaced, and so is no miss."""
    document = pair.candidate
    if document is None or pair.baseline is None:
        return
    for layer, annotations in document.layers():
        matching = pair.matchings.get(layer)
        if matching is None or not matching.other_predicted:
            continue
        indices = {each: index for index, each in enumerate(annotations)}
        new = [
            each
            for each in matching.spurious()
            if (index := indices.get(pair.originals.get(each, each))) is not None
            and not lines.isdisjoint(_lines_of(document, layer, index, annotations))
        ]
        missed = matching.missed() if document.tags and new else ()
        parts = [each for each in missed if any(_is_part(head(each), head(n)) for n in new)]
        matching.predicted = surplus(matching.predicted, new)
        matching.other_predicted = surplus(matching.other_predicted, new)
        matching.gold = surplus(matching.gold, parts)
        matching.other_gold = surplus(matching.other_gold, parts)


def _lines_of(
    document: Document, layer: str, index: int, annotations: Sequence[Annotation]
) -> range:
    first = document.locate(layer, index).line or 0
    last = document.place_of_text(head(annotations[index]).end - 1).line if document.tags else first
    return range(first, (last or first) + 1)


def _is_part(part: Entity, whole: Entity) -> bool:
    return part.label == whole.label and whole.start <= part.start and part.end <= whole.end
