"""The basic tree and the enhanced graph of a treebank, with the shared task's figures."""

from collections.abc import Mapping
from typing import ClassVar, Final

import numpy as np

from annogate.layers import MISSED, SPURIOUS, Amount
from annogate.layers.sides import Sides
from annogate.layers.words import (
    WordLayer,
    as_scored,
    equal_cells,
    f1_figure,
    f1_sums,
    is_aligned,
    scored_words,
)
from annogate.layers.words_alignment import align_words
from annogate.matching.pairs import Matching, Mismatch
from annogate.model import Annotation, Document, Entity, Link
from annogate.treebank import (
    DEPENDENCIES,
    FEATURES,
    LEMMAS,
    UPOS,
    Flags,
    Numbers,
    Treebank,
    WordAnnotations,
    universal,
)
from annogate.wording import quoted

WRONG_HEAD: Final = "wrong head"
WRONG_RELATION: Final = "wrong relation"
WRONG_BOTH: Final = "wrong head and relation"

_TREE_FIGURES = ("uas", "las", "clas", "mlas", "blex")
_CONTENT = frozenset(
    {
        "nsubj", "obj", "iobj", "csubj", "ccomp", "xcomp", "obl", "vocative", "expl", "dislocated",
        "advcl", "advmod", "discourse", "nmod", "appos", "nummod", "acl", "amod", "conj", "fixed",
        "flat", "compound", "list", "parataxis", "orphan", "goeswith", "reparandum", "root", "dep",
    }
)  # fmt: skip
_FUNCTIONAL = frozenset({"aux", "cop", "mark", "det", "clf", "case", "cc"})


class _Arcs(WordLayer):
    relabelling = WRONG_RELATION
    kinds: ClassVar = {
        WRONG_HEAD: "reattached",
        WRONG_RELATION: "relabelled",
        WRONG_BOTH: "reattached and relabelled",
        MISSED: "removed",
        SPURIOUS: "added",
    }

    def confusions(self, gold: list[Annotation], predicted: list[Annotation]) -> list[Mismatch]:
        found: list[Mismatch] = []
        for kind, key in ((WRONG_RELATION, _attachment), (WRONG_HEAD, _relation)):
            if gold and predicted:
                waiting = {key(each): each for each in predicted}
                pairs = {each: waiting.pop(key(each)) for each in gold if key(each) in waiting}
                found += [(kind, each, partner) for each, partner in pairs.items()]
                taken = set(pairs.values())
                gold[:] = [each for each in gold if each not in pairs]
                predicted[:] = [each for each in predicted if each not in taken]
        if len(gold) == len(predicted) == 1:
            found.append((WRONG_BOTH, gold.pop(), predicted.pop()))
        return found

    def wording(self, annotation: Annotation, document: Document) -> str:
        """As the field writes it, with the head first: nsubj("fell", "Rain")."""
        assert isinstance(annotation, Link)
        names = [_name(each, document) for each in reversed(annotation.targets)]
        if annotation.value:
            names.insert(0, annotation.value)
        return f"({', '.join(names)})"


def _attachment(arc: Annotation) -> object:
    assert isinstance(arc, Link)
    return arc.targets[1:], arc.value


def _relation(arc: Annotation) -> object:
    return arc.label


def _name(node: Annotation, document: Document) -> str:
    assert isinstance(node, Entity)
    return node.label or quoted(node.covered(document.text or ""), 40)


def _equal_heads(sides: Sides) -> Flags:
    alignment = sides.shared(align_words)
    words, partners = alignment.words, alignment.partners
    is_equal = np.zeros(alignment.predicted.size, np.bool_)
    is_equal[words] = (
        partners[alignment.predicted.heads[words]] == alignment.gold.heads[partners[words]]
    )
    return is_equal


def _has_relation(relations: frozenset[str], treebank: Treebank, sides: Sides) -> Flags:
    column = as_scored(DEPENDENCIES, treebank.columns[DEPENDENCIES], sides)
    return column.where(lambda each: universal(each) in relations)


def _dependents(treebank: Treebank, flags: Flags) -> Numbers:
    """How many of the flagged words each word is the head of."""
    return np.bincount(treebank.heads[flags & (treebank.heads >= 0)], minlength=treebank.size)


class Dependencies(_Arcs):
    noun = "word"
    figures: ClassVar = {name: f1_figure(name) for name in _TREE_FIGURES} | WordLayer.figures

    def agreement(self, sides: Sides) -> tuple[Flags, Flags]:
        is_right = sides.shared(_equal_heads) & sides.shared(equal_cells)[DEPENDENCIES]
        return self.with_partners(sides, is_right)

    def count(self, matching: Matching, sides: Sides) -> Mapping[str, Amount]:
        words = content_words = 0
        for treebank, is_scored in scored_words(sides):
            words += int(is_scored.sum())
            content_words += int((is_scored & _has_relation(_CONTENT, treebank, sides)).sum())
        right = self._right_words(sides) if is_aligned(sides) else {}
        sums = dict(super().count(matching, sides))
        for name in _TREE_FIGURES:
            correct = right[name].sum() if right else 0
            sums |= f1_sums(name, correct, words if name in ("uas", "las") else content_words)
        return sums

    def _right_words(self, sides: Sides) -> dict[str, Flags]:
        alignment, equal = sides.shared(align_words), sides.shared(equal_cells)
        gold, predicted, words = alignment.gold, alignment.predicted, alignment.words
        attached = sides.shared(_equal_heads)
        labelled = attached & equal[DEPENDENCIES]
        content = labelled & _has_relation(_CONTENT, predicted, sides)
        tagged = labelled & equal[UPOS] & equal[FEATURES]
        # MLAS also needs the word to have the same function words, each of them right.
        is_functional = _has_relation(_FUNCTIONAL, predicted, sides)
        right = _dependents(predicted, is_functional & tagged)
        has_all = right == _dependents(predicted, is_functional)
        expected = _dependents(gold, _has_relation(_FUNCTIONAL, gold, sides))
        has_all[words] &= right[words] == expected[alignment.partners[words]]
        return {
            "uas": attached,
            "las": labelled,
            "clas": content,
            "mlas": content & tagged & has_all,
            "blex": content & equal[LEMMAS],
        }


class Enhanced(_Arcs):
    noun = "enhanced edge"
    figures: ClassVar = {name: f1_figure(name) for name in ("elas", "eulas")}

    def annotations(self, treebank: Treebank, sides: Sides) -> WordAnnotations:
        edges = super().annotations(treebank, sides)
        if not sides.terms.mode.is_model:
            return edges
        # The shared tasks left out every edge from or to an empty node.
        return edges.take(np.maximum(edges.nodes, treebank.graph.heads) < treebank.size)

    def agreement(self, sides: Sides) -> tuple[Flags, Flags]:
        gold, predicted = self._keys(sides, with_subtypes=True)
        return _copies(gold, predicted) > 0, _copies(predicted, gold) > 0

    def count(self, matching: Matching, sides: Sides) -> Mapping[str, Amount]:
        edges = 0
        for treebank, is_scored in scored_words(sides):
            beside = np.array(list(map(treebank.word_by, treebank.empty_nodes)), np.int64)
            nodes = self.annotations(treebank, sides).nodes
            edges += int(np.append(is_scored, is_scored[beside])[nodes].sum())
        sums = dict(super().count(matching, sides))
        for name, with_subtypes in (("elas", True), ("eulas", False)):
            correct = 0
            if is_aligned(sides):
                correct = int(_copies(*self._keys(sides, with_subtypes=with_subtypes)).sum())
            sums |= f1_sums(name, correct, edges)
        return sums

    def _keys(self, sides: Sides, *, with_subtypes: bool) -> tuple[Numbers, Numbers]:
        """A number for each edge of either side, which equal edges share."""
        alignment = sides.shared(align_words)
        gold, predicted = (
            self.annotations(alignment.gold, sides),
            self.annotations(alignment.predicted, sides),
        )
        assert gold.heads is not None
        assert predicted.heads is not None
        old, new = (
            each.values if with_subtypes else each.values.mapped(universal)
            for each in (gold, predicted)
        )
        keys = _numbered(
            np.append(gold.nodes, alignment.partners[predicted.nodes]),
            np.append(gold.heads, alignment.partners[predicted.heads]),
        )
        keys = _numbered(keys, np.append(old.codes, new.codes_in(old)))
        return keys[: len(gold)], keys[len(gold) :]


def _copies(keys: Numbers, others: Numbers) -> Numbers:
    """How often each key is among the others."""
    ordered = np.sort(others)
    return ordered.searchsorted(keys, "right") - ordered.searchsorted(keys)


def _numbered(first: Numbers, second: Numbers) -> Numbers:
    """One number for each distinct pair."""
    second = second - second.min(initial=0)
    numbers: Numbers = first * (np.int64(second.max(initial=0)) + 1) + second
    return numbers
