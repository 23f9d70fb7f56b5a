"""Matching two treebanks: trees pair by their words, and are scored by brackets and by distance."""

from bisect import bisect_left
from collections.abc import Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import ClassVar, Final

from msgspec import structs

from annogate import limits
from annogate.formats.faults import over_limit
from annogate.layers import Amount, Figure, Layer, Totals
from annogate.layers.sides import Sides
from annogate.layers.spans import span_errors
from annogate.matching import faults
from annogate.matching.annotations import improve
from annogate.matching.carry import Moves, carried, nowhere, originals
from annogate.matching.pairs import Matching, Mismatch, Terms, match_equal
from annogate.matching.tree_distance import TooCostly, tree_distance
from annogate.mode import Mode
from annogate.model import Annotation, Document, Entity, Place, Tree
from annogate.text.align import align
from annogate.text.differences import first_difference
from annogate.text.pairing import pair_equal, pair_similar, unpaired
from annogate.text.sentences import lines_in, spans_of_lines

TREE_DISTANCE: Final = "tree distance"
TREE_NODES: Final = "tree nodes"
"""Nodes of the gold trees."""


class _Treebank:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.sentences = lines_in(document.text or "")
        self.spans = spans_of_lines(self.sentences)
        entities = document.entities
        starts = [each.start for each in entities]
        firsts = [bisect_left(starts, start) for start, _ in self.spans]
        self.brackets = [entities[first:end] for first, end in pairwise([*firsts, len(entities)])]
        """Those of each tree."""

    def place(self, number: int) -> Place:
        return self.document.place_of_text(self.spans[number][0])

    def alone(self, number: int) -> Document:
        """One sentence as a document of its own."""
        own = [each.shifted(-self.spans[number][0]) for each in self.brackets[number]]
        return structs.replace(self.document, text=self.sentences[number] + "\n", entities=own)

    def with_trees(self) -> list[Hashable]:
        return list(zip(self.sentences, self.document.trees, strict=True))


class _Pairing:
    def __init__(self, sides: Sides) -> None:
        self.old, self.new = old, new = _Treebank(sides.baseline), _Treebank(sides.candidate)
        self.partners = partners = _pair_trees(old, new, sides.terms.mode)
        if new.document.with_punctuation_of and not sides.terms.mode.follows_edits:
            candidate = new.document.with_punctuation_of(old.document, new.document, partners)
            if candidate is not new.document:
                sides.candidate = sides.pair.candidate = candidate
                self.new = _Treebank(candidate)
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

        moves = _carry_brackets(old, new, pairing, terms.mode)
        pair.originals = originals(moves)
        extra = trees.extra if terms.mode.scores_additions else []
        matching = _match_brackets(old, new, pairing, moves, missing, extra)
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


def _carry_brackets(old: _Treebank, new: _Treebank, pairing: dict[int, int], mode: Mode) -> Moves:
    """Where the candidate's brackets lie in the baseline's text, for those that move."""
    moves: Moves = {}
    for number, brackets in enumerate(new.brackets):
        if (partner := pairing.get(number)) is None or not brackets:
            if mode.scores_additions:
                moves.update({each: nowhere(each, new.document) for each in brackets})
            continue
        start, old_start = new.spans[number][0], old.spans[partner][0]
        if new.sentences[number] == old.sentences[partner]:
            if start != old_start:
                moves.update({each: each.shifted(old_start - start) for each in brackets})
            continue
        sides = old.alone(partner), new.alone(number)
        _, within = carried(*sides, align(*sides, follows_edits=mode.follows_edits), mode)
        for bracket, own in zip(brackets, sides[1].entities, strict=True):
            if isinstance(found := within.get(own), Entity) and found.start >= 0:
                moves[bracket] = found.shifted(old_start)
            else:
                moves[bracket] = nowhere(bracket, new.document)
    return moves


def _match_brackets(
    old: _Treebank,
    new: _Treebank,
    pairing: dict[int, int],
    moves: Moves,
    missing: list[int],
    extra: list[int],
) -> Matching:
    """Tree by tree, which is quicker than all at once: few trees hold two equal brackets."""
    predicted: list[Annotation] = []
    missed: list[Annotation] = [each for number in missing for each in old.brackets[number]]
    spurious: list[Annotation] = []
    for number in [*pairing, *extra]:
        own: Sequence[Annotation] = new.brackets[number]
        if moves:
            own = [moves.get(each, each) for each in own]
        part = match_equal(old.brackets[pairing[number]] if number in pairing else (), own)
        predicted += own
        missed += part.other_gold
        spurious += part.other_predicted
    return Matching(old.document.entities, predicted, missed, spurious)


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
