"""The layers of a treebank that give each word one value: its tags, features and lemma.

System output is counted as in the CoNLL 2018 shared task. Anywhere else, a column counts whole.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import ClassVar

import numpy as np

from annogate.layers import MISSED, SPURIOUS, Amount, Figure, Layer, Totals, ratio
from annogate.layers.sides import Sides
from annogate.layers.words_alignment import align_words, treebank_of
from annogate.layers.words_alignment.by_characters import token_edges
from annogate.matching.pairs import Matching, Mismatch
from annogate.model import Annotation, Document, head
from annogate.treebank import (
    DEPENDENCIES,
    FEATURES,
    LEMMAS,
    UNSPECIFIED,
    UPOS,
    XPOS,
    Column,
    Flags,
    Treebank,
    WordAnnotations,
    sorted_features,
    universal,
)

_SCORED_FEATURES = frozenset(
    {
        "PronType", "NumType", "Poss", "Reflex", "Foreign", "Abbr", "Gender", "Animacy", "Number",
        "Case", "Definite", "Degree", "VerbForm", "Mood", "Tense", "Aspect", "Voice", "Evident",
        "Polarity", "Person", "Polite",
    }
)  # fmt: skip
"""The features that were universal at the time of the shared task."""


def f1_figure(name: str) -> Figure:
    """An F1 over the sums that `f1_sums` gives."""

    def value(totals: Totals) -> Fraction | None:
        both = totals.sums.get(f"{name}: gold and predicted")
        return ratio(2 * totals.sums[f"{name}: correct"], both) if both else None

    return Figure(value, "treebanks")


def f1_sums(name: str, correct: Amount, gold_and_predicted: Amount) -> dict[str, int]:
    return {
        f"{name}: correct": int(correct),
        f"{name}: gold and predicted": int(gold_and_predicted),
    }


def scored_words(sides: Sides) -> Iterator[tuple[Treebank, Flags]]:
    """Each side that has words, with those of them that count."""
    baseline, candidate = sides.pair.baseline, sides.pair.candidate
    if is_aligned(sides):
        alignment = sides.shared(align_words)
        yield alignment.gold, np.ones(alignment.gold.size, np.bool_)
        yield alignment.predicted, alignment.is_scored[: alignment.predicted.size]
        return
    for document in (baseline, candidate):
        if document and isinstance(document.words, Treebank):
            yield document.words, np.ones(document.words.size, np.bool_)


def is_aligned(sides: Sides) -> bool:
    baseline, candidate = sides.pair.baseline, sides.pair.candidate
    return bool(baseline and baseline.words and candidate and candidate.words)


def as_scored(layer: str, values: Column, sides: Sides) -> Column:
    """A column with what does not count taken out of its values."""
    settings, is_model = sides.terms.settings, sides.terms.mode.is_model
    if layer == FEATURES:
        return values.mapped(_scored_features if is_model else sorted_features)
    if layer == LEMMAS:
        return values
    values = values.mapped(settings.aliased)
    return values.mapped(universal) if is_model and layer == DEPENDENCIES else values


def _scored_features(cell: str) -> str:
    kept = [each for each in cell.split("|") if each.partition("=")[0] in _SCORED_FEATURES]
    return "|".join(sorted(kept)) or UNSPECIFIED


def equal_cells(sides: Sides) -> dict[str, Flags]:
    """By layer: whether each of the candidate's words has a partner with the same value."""
    alignment = sides.shared(align_words)
    words = alignment.words
    partners = alignment.partners[words]
    found = {}
    for layer, column in alignment.predicted.columns.items():
        gold = as_scored(layer, alignment.gold.columns[layer], sides).take(partners)
        is_equal = as_scored(layer, column, sides).take(words).codes_in(gold) == gold.codes
        if layer == LEMMAS and sides.terms.mode.is_model:
            is_equal |= gold.among(UNSPECIFIED)
        found[layer] = np.zeros(alignment.predicted.size, np.bool_)
        found[layer][words] = is_equal
    return found


def _segmentation(sides: Sides) -> dict[str, int]:
    tokens = sentences = words = 0
    for treebank, is_scored in scored_words(sides):
        tokens += int(is_scored[token_edges(treebank)[:-1]].sum())
        sentences += int(is_scored[treebank.sentence_starts[:-1]].sum())
        words += int(is_scored.sum())
    equal_tokens = equal_sentences = equal_words = equal_tags = 0
    if is_aligned(sides):
        alignment, equal = sides.shared(align_words), sides.shared(equal_cells)
        equal_tokens, equal_sentences = alignment.equal_tokens, alignment.equal_sentences
        equal_words = len(alignment.words)
        equal_tags = int((equal[UPOS] & equal[XPOS] & equal[FEATURES]).sum())
    return (
        f1_sums("tokens", equal_tokens, tokens)
        | f1_sums("sentences", equal_sentences, sentences)
        | f1_sums("words", equal_words, words)
        | f1_sums("alltags", equal_tags, words)
    )


class WordLayer(Layer):
    """A layer of a treebank. A word is known by its partner, whatever its offsets."""

    figures: ClassVar = {name: f1_figure(name) for name in ("tokens", "sentences", "words")}
    wrong_value: str
    """The kind of error in which a word has another value."""

    def agreement(self, sides: Sides) -> tuple[Flags, Flags]:
        """Whether each annotation of the baseline, and each of the candidate, is matched."""
        return self.with_partners(sides, sides.shared(equal_cells)[self.name])

    def with_partners(self, sides: Sides, is_right: Flags) -> tuple[Flags, Flags]:
        alignment = sides.shared(align_words)
        is_found = np.zeros(alignment.gold.size, np.bool_)
        is_found[alignment.partners[: alignment.predicted.size][is_right]] = True
        return is_found, is_right

    def annotations(self, treebank: Treebank, sides: Sides) -> WordAnnotations:
        annotations = treebank.annotations(self.name)
        return annotations.with_values(as_scored(self.name, annotations.values, sides))

    def match(self, sides: Sides) -> Matching:
        if not is_aligned(sides):  # A change has turned a treebank into something else, or back.
            old, new = (each.annotations(self.name) for each in (sides.baseline, sides.candidate))
            return Matching(old, new, list(old), list(new))
        alignment = sides.shared(align_words)
        gold, predicted = (
            self.annotations(alignment.gold, sides),
            self.annotations(alignment.predicted, sides),
        )
        is_found, is_right = self.agreement(sides)
        is_scored = alignment.is_scored[predicted.nodes]
        wrong = predicted.take(is_scored & ~is_right)
        spurious = wrong.with_spans(alignment.spans).listed()
        if len(wrong) and not np.array_equal(alignment.spans.ends, predicted.spans.ends):
            sides.pair.originals.update(zip(spurious, wrong.listed(), strict=True))
        scored = predicted.take(is_scored).with_spans(alignment.spans)
        matching = Matching(gold, scored, gold.take(~is_found).listed(), spurious)
        return matching.with_labels(sides.terms.settings.labels if self.has_labels else ())

    def count(self, matching: Matching, sides: Sides) -> Mapping[str, Amount]:
        # Every layer gives these, since a run may have any one of them alone.
        return sides.shared(_segmentation)

    def errors(self, matching: Matching) -> Iterator[Mismatch]:
        by_word: defaultdict[tuple[int, int, str], tuple[list[Annotation], list[Annotation]]]
        by_word = defaultdict(lambda: ([], []))
        for side, annotations in enumerate((matching.other_gold, matching.other_predicted)):
            for each in annotations:
                word = head(each)
                by_word[word.start, word.end, "" if word is each else word.label][side].append(each)
        for gold, predicted in by_word.values():
            yield from self.confusions(gold, predicted)
            yield from ((MISSED, each, None) for each in gold)
            yield from ((SPURIOUS, None, each) for each in predicted)

    def confusions(self, gold: list[Annotation], predicted: list[Annotation]) -> list[Mismatch]:
        """Take from one word's unmatched annotations those that stand for one another."""
        if not (gold and predicted):
            return []
        return [(self.wrong_value, gold.pop(), predicted.pop())]

    def indices(self, document: Document, symmetric: frozenset[str]) -> Mapping[Annotation, int]:
        return _Indices(treebank_of(document), self.name)


class _Indices(Mapping[Annotation, int]):
    """Finds an annotation by its word, since all of a word's are on one line."""

    def __init__(self, treebank: Treebank, layer: str) -> None:
        self._treebank, self._annotations = treebank, treebank.annotations(layer)
        spans = treebank.spans
        self._empty_nodes = {(spans.starts[n], label): n for n, label in spans.labels.items()}

    def __getitem__(self, annotation: Annotation) -> int:
        word = head(annotation)
        node = self._treebank.word_at(word.start)
        if word.start == word.end:
            node = self._empty_nodes[word.start, word.label]
        return int(self._annotations.nodes.searchsorted(node))

    def __iter__(self) -> Iterator[Annotation]:
        return iter(self._annotations)

    def __len__(self) -> int:
        return len(self._annotations)


class Upos(WordLayer):
    noun = "UPOS tag"
    relabelling = wrong_value = "wrong tag"
    kinds: ClassVar = {wrong_value: "changed", MISSED: "removed", SPURIOUS: "added"}


class Xpos(Upos):
    noun = "XPOS tag"


class Features(WordLayer):
    has_labels = False
    noun = "feature set"
    wrong_value = "wrong features"
    kinds: ClassVar = {wrong_value: "changed", MISSED: "removed", SPURIOUS: "added"}
    figures: ClassVar = WordLayer.figures | {"alltags": f1_figure("alltags")}


class Lemmas(WordLayer):
    has_labels = False
    noun = "lemma"
    wrong_value = "wrong lemma"
    kinds: ClassVar = {wrong_value: "changed", MISSED: "removed", SPURIOUS: "added"}
