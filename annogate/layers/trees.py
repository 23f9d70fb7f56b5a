"""Matching two treebanks: trees pair by their words, and are scored by brackets and by distance."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import ClassVar, Final

from msgspec import structs

from annogate import limits
from annogate.brackets import BracketEntities, placed
from annogate.formats.faults import over_limit
from annogate.layers import Amount, Figure, Layer, Totals
from annogate.layers.sides import Sides
from annogate.layers.spans import span_errors
from annogate.matching import faults
from annogate.matching.annotations import improve
from annogate.matching.carry import carried
from annogate.matching.pairs import Matching, Mismatch, Terms, match_equal
from annogate.matching.tree_distance import TooCostly, tree_distance
from annogate.mode import Mode
from annogate.model import Annotation, Bracket, Document, Entity, Place, Tree
from annogate.text.align import align
from annogate.text.differences import first_difference
from annogate.text.pairing import pair_equal, pair_similar, unpaired
from annogate.text.sentences import line_starts, lines_in, spans_of_lines

TREE_DISTANCE: Final = "tree distance"
TREE_NODES: Final = "tree nodes"
"""Nodes of the gold trees."""


class _Treebank:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.sentences = lines_in(document.text or "")
        self.spans = spans_of_lines(self.sentences)

    def place(self, number: int) -> Place:
        return self.document.place_of_text(self.spans[number][0])

    def alone(self, number: int) -> Document:
        """One sentence as a document of its own."""
        own = placed(self.document.trees[number].brackets, 0)
        return structs.replace(self.document, text=self.sentences[number] + "\n", entities=own)

    def with_trees(self) -> list[Hashable]:
        return list(zip(self.sentences, self.document.trees, strict=True))


class _Pairing:
    def __init__(self, sides: Sides) -> None:
        self.old, self.new = old, new = _Treebank(sides.baseline), _Treebank(sides.candidate)
        self.partners = partners = _pair_trees(old, new, sides.terms.mode)
        if new.document.with_punctuation_of and not sides.terms.mode.follows_edits:
            new.document = new.document.with_punctuation_of(old.document, new.document, partners)
            sides.candidate = sides.pair.candidate = new.document
        self.missing, self.extra = unpaired(old.spans, new.spans, partners)


def _distance_figure(totals: Totals) -> Fraction | None:
    return Fraction(totals.sums[TREE_DISTANCE]) if totals.sums.get(TREE_NODES) else None


def _normalized_distance(totals: Totals) -> Fraction | None:
    nodes = totals.sums.get(TREE_NODES)
    return Fraction(totals.sums[TREE_DISTANCE], nodes) if nodes else None


class Brackets(Layer):
    figures: ClassVar = {
        "tree_distance": Figure(_distance_figure, "trees", is_share=False),
        "normalized_tree_distance": Figure(_normalized_distance, "trees", is_share=False),
    }

    def match(self, sides: Sides) -> Matching:
        pair, terms, trees = sides.pair, sides.terms, sides.shared(_Pairing)
        old, new, pairing, missing = trees.old, trees.new, trees.partners, trees.missing
        if missing:
            fault = faults.missing_part("tree", [old.sentences[number] for number in missing])
            terms.log.add(fault, sides.candidate.place)
        if terms.mode.follows_edits:
            pair.added = [new.spans[number] for number in trees.extra]
            pair.removed = [old.spans[number] for number in missing]
        else:
            _report_output(old, new, pairing, trees.extra, terms)

        extra = trees.extra if terms.mode.scores_additions else []
        predicted, pair.originals = _in_place(old, new, [*pairing, *extra], pairing, terms.mode)
        gold = BracketEntities.of(old.document.trees, line_starts(old.sentences))
        matching = match_equal(gold, predicted)
        if not terms.criteria.only_equal_match(terms.settings):
            criteria = terms.criteria(terms.settings, sides.baseline, sides.candidate)
            matching = improve(matching, criteria)
        return matching.with_labels(terms.settings.labels)

    def count(self, matching: Matching, sides: Sides) -> Mapping[str, Amount]:
        pair, terms = sides.pair, sides.terms
        gold = pair.baseline.trees if pair.baseline else ()
        if pair.baseline and pair.candidate:
            trees = sides.shared(_Pairing)
            distance = sum(
                _distance(gold[partner], trees.new, number, terms)
                for number, partner in trees.partners.items()
            )
            left_over = [gold[number] for number in trees.missing]
            if terms.mode.scores_additions:
                left_over += [pair.candidate.trees[number] for number in trees.extra]
        else:
            distance, left_over = 0, list(pair.document.trees)
        distance += sum(_whole_cost(tree, terms) for tree in left_over)
        return {TREE_DISTANCE: distance, TREE_NODES: sum(len(tree.labels) for tree in gold)}

    def errors(self, matching: Matching) -> Iterator[Mismatch]:
        # Brackets nest, so an overlap is no sign that one stands for the other.
        return span_errors(matching, pairs_overlaps=False)


def _pair_trees(old: _Treebank, new: _Treebank, mode: Mode) -> dict[int, int]:
    """From the number of each of the candidate's trees to that of the baseline's."""
    in_order = {number: number for number in range(len(new.sentences))}
    if mode.follows_edits:
        # Copies of a sentence may have different trees; each goes to its own old self.
        pairing = pair_equal(old.with_trees(), new.with_trees())
        pairing = pair_equal(old.sentences, new.sentences, pairing)
        return pair_similar(old.sentences, new.sentences, pairing)
    if old.sentences == new.sentences:
        return in_order
    pairing = pair_equal(old.sentences, new.sentences)
    if len(old.sentences) == len(new.sentences) and pairing.items() <= in_order.items():
        return in_order
    pairing = pair_similar(old.sentences, new.sentences, pairing)
    # A failed parse has no words to go by, only its place after the tree before it.
    missing, extra = unpaired(old.sentences, new.sentences, pairing)
    free = set(missing)
    for number in extra:
        before = pairing.get(number - 1) if number else -1
        if before is not None and before + 1 in free:
            pairing[number] = before + 1
            free.remove(before + 1)
    return pairing


def _report_output(
    old: _Treebank, new: _Treebank, pairing: dict[int, int], extra: list[int], terms: Terms
) -> None:
    if extra:
        fault = faults.extra_part("tree", [new.sentences[number] for number in extra])
        terms.log.add(fault, new.place(extra[0]))
    # A tree with no words has been reported as empty.
    differing = [
        number
        for number, partner in pairing.items()
        if new.sentences[number].lower() not in ("", old.sentences[partner].lower())
    ]
    if differing:
        first = min(differing)
        _, difference = first_difference(old.sentences[pairing[first]], new.sentences[first])
        terms.log.add(
            faults.words_differ(old.document.title, len(differing), difference), new.place(first)
        )


def _in_place(
    old: _Treebank, new: _Treebank, scored: list[int], pairing: dict[int, int], mode: Mode
) -> tuple[BracketEntities, dict[Annotation, Annotation]]:
    """The brackets of the candidate's `scored` trees at the baseline's offsets, and for those that
    had to move, where they were."""
    by_offset: dict[int, Sequence[Bracket]] = {}
    originals: dict[Annotation, Annotation] = {}
    nowhere = -len(new.document.text or "") - 1
    for number in scored:
        start, written = new.spans[number][0], new.document.trees[number].brackets
        brackets: Sequence[Bracket] = written
        if (partner := pairing.get(number)) is None:
            offset = nowhere + start
        else:
            offset = old.spans[partner][0]
            if written and new.sentences[number] != old.sentences[partner]:
                lost = nowhere + start - offset
                brackets = _carried(old.alone(partner), new.alone(number), lost, mode)
        by_offset[offset] = brackets
        if offset != start or brackets is not written:
            originals.update(zip(placed(brackets, offset), placed(written, start), strict=True))
    return BracketEntities(by_offset), originals


def _carried(old: Document, new: Document, lost: int, mode: Mode) -> list[Bracket]:
    """One sentence's brackets on other words. Those with no place there are moved by `lost`."""
    _, moves = carried(old, new, align(old, new, follows_edits=mode.follows_edits), mode)
    brackets = []
    for each in new.entities:
        found = moves.get(each)
        if not isinstance(found, Entity) or found.start < 0:
            found = each.shifted(lost)
        brackets.append((found.start, found.end, found.label))
    return brackets


def _distance(gold: Tree, new: _Treebank, number: int, terms: Terms) -> int:
    tree = new.document.trees[number]
    try:
        return tree_distance(gold, tree, terms.settings.tree_cost)
    except TooCostly:
        what = "the number of steps that this tree's distance takes"
        hint = "Check that it is the right tree, split it, or use the unit cost."
        terms.log.add(over_limit(what, limits.TREE_STEPS, hint), new.place(number))
        return _whole_cost(gold, terms) + _whole_cost(tree, terms)


def _whole_cost(tree: Tree, terms: Terms) -> int:
    """What it costs to insert or delete all of a tree."""
    spelling = terms.settings.tree_cost == "spelling"
    return sum(map(len, tree.labels)) if spelling else len(tree.labels)
