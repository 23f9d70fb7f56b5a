"""The dependency trees that differ, for arcs.js."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from annogate.matching.pairs import ScoredPair
from annogate.model import Annotation, Document, Link, head
from annogate.reports.html.rows import Found, Row
from annogate.text.pairing import pair_equal, pair_similar
from annogate.treebank import ENHANCED, Treebank


class Word(Struct, array_like=True, gc=False):
    form: str
    upos: str
    head: int | None
    """Counted from 1 in the drawing, with 0 for the root."""
    relation: str
    differs_in: list[str]
    """Layers."""
    enhanced: list[tuple[int, str]]
    """The head and the relation of each enhanced edge that the other side lacks."""


class Arcs(Struct, tag="arcs", gc=False):
    """One of the baseline's sentences, and the candidate's sentences that share its words."""

    baseline: list[Word]
    candidate: list[Word]


_Wrong = list[tuple[str, Annotation]]


def arc_drawings(pair: ScoredPair, differences: Iterable[tuple[Found, Row]]) -> list[Arcs]:
    gold, predicted = _treebank(pair.baseline), _treebank(pair.candidate)
    numbered = gold or predicted
    assert numbered
    wrong: defaultdict[int, tuple[_Wrong, _Wrong]] = defaultdict(lambda: ([], []))
    numbers: dict[int, int] = {}
    for found, row in differences:
        placed = found.gold or found.predicted
        assert placed
        if gold is None:
            placed = pair.originals.get(placed, placed)
        sentence = numbered.sentence_at(head(placed).start)
        row.drawing = numbers.setdefault(sentence, len(numbers))
        if found.gold:
            wrong[sentence][0].append((found.layer, found.gold))
        if found.predicted:
            written = pair.originals.get(found.predicted, found.predicted)
            wrong[sentence][1].append((found.layer, written))
    partners = _partners(gold, predicted)
    drawings = []
    for sentence in numbers:
        old, new = wrong[sentence]
        sentences = (
            {predicted.sentence_at(head(each).start) for _, each in new} if predicted else set()
        )
        if not sentences and sentence in partners:
            sentences = {partners[sentence]}
        drawings.append(
            Arcs(_words(gold, [sentence], old), _words(predicted, sorted(sentences), new))
        )
    return drawings


def _treebank(document: Document | None) -> Treebank | None:
    """None too if none of its sentences could be read."""
    words = document.words if document else None
    return words if isinstance(words, Treebank) and words.size else None


def _partners(gold: Treebank | None, predicted: Treebank | None) -> dict[int, int]:
    """From the baseline's sentences to the candidate's."""
    if gold is None or predicted is None:
        return {}
    old, new = gold.text.split("\n")[:-1], predicted.text.split("\n")[:-1]
    pairing = pair_similar(old, new, pair_equal(old, new))
    return {partner: number for number, partner in pairing.items()}


def _words(treebank: Treebank | None, sentences: Sequence[int], wrong: _Wrong) -> list[Word]:
    if treebank is None:
        return []
    words: list[Word] = []
    numbers: dict[int, int] = {}
    for sentence in sentences:
        before = len(words)
        for each in treebank.words(sentence):
            numbers[each.start] = len(words) + 1
            governor = each.head + before if each.head else each.head
            words.append(Word(each.form, each.upos, governor, each.relation, [], []))
    for layer, annotation in wrong:
        ends = annotation.targets if isinstance(annotation, Link) else (annotation,)
        # An empty node is not drawn, and its edges are only listed.
        found = [numbers.get(end.start) if end.start < end.end else None for end in map(head, ends)]
        if found[0] is None or found[-1] is None:
            continue
        word = words[found[0] - 1]
        word.differs_in.append(layer)
        if layer == ENHANCED:
            word.enhanced.append((found[-1] if len(found) > 1 else 0, annotation.label))
    return words
