"""Entities: labelled spans, matched once both sides' offsets point into one text."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import ClassVar, Final

from annogate.layers import (
    MISSED,
    SPURIOUS,
    WRONG_BOTH,
    WRONG_BOUNDARY,
    WRONG_TYPE,
    Amount,
    Figure,
    Layer,
    Totals,
    confidence,
    predictions,
    ratio,
)
from annogate.layers.sides import Sides
from annogate.matching import faults
from annogate.matching.annotations import improve
from annogate.matching.overlaps import OverlapIndex
from annogate.matching.pairs import Matching, Mismatch, Terms, match_equal
from annogate.matching.partial_credit import share_characters, weigh_by_rarity
from annogate.model import ENTITIES, Document, Tags, head
from annogate.text.align import align, same_token_counts

ITEMS: Final = "items"
"""Gold tokens or rows."""
CORRECT_ITEMS: Final = "correct items"
UNCOUNTED_ITEMS: Final = "uncounted items"
"""Gold tokens with no counterpart to compare. With any, there is no accuracy."""

_PREFERENCE = (WRONG_TYPE, WRONG_BOUNDARY, WRONG_BOTH)
_NEIGHBOURS = 16


def _accuracy(totals: Totals) -> Fraction | None:
    sums = totals.sums
    if not sums.get(ITEMS) or sums.get(UNCOUNTED_ITEMS) or (totals.is_clustering and totals.cells):
        return None
    return ratio(sums.get(CORRECT_ITEMS, 0), sums[ITEMS])


ACCURACY: Final = Figure(_accuracy, "tags on the same tokens, and tables")


class Entities(Layer):
    figures: ClassVar = {"accuracy": ACCURACY, **predictions.FIGURES, **confidence.FIGURES}

    def match(self, sides: Sides) -> Matching:
        terms, settings = sides.terms, sides.terms.settings
        gold = sides.baseline.only(self.name)
        if self.name == ENTITIES:
            predicted = sides.shared(main_in_place)
        else:
            predicted, _ = sides.in_place(gold, sides.candidate.only(self.name))
        if gold.segmented != predicted.segmented:
            _report_cut_tokens(gold, sides.candidate.only(self.name), terms)
        matching = match_equal(
            settings.with_chosen_labels(gold.entities),
            settings.with_chosen_labels(predicted.entities),
        )
        if settings.partial:
            matching = share_characters(matching, terms.criteria(settings, gold, predicted))
        elif not terms.criteria.only_equal_match(settings):
            matching = improve(matching, terms.criteria(settings, gold, predicted))
        if terms.frequencies is not None:
            matching = weigh_by_rarity(matching, gold.text or "", terms.frequencies)
        return matching

    def count(self, matching: Matching, sides: Sides) -> Mapping[str, Amount]:
        baseline, candidate = sides.pair.baseline, sides.pair.candidate
        if self.name != ENTITIES or not (baseline and baseline.tags):
            return {}
        if candidate is None:
            return {ITEMS: len(baseline.tags.codes)}
        if candidate.tags is None:
            return {}
        return _token_counts(baseline, candidate, baseline.tags, candidate.tags)

    def errors(self, matching: Matching) -> Iterator[Mismatch]:
        return span_errors(matching)


def main_in_place(sides: Sides) -> Document:
    """The candidate, with its entities and links at the baseline's offsets."""
    return sides.in_place(sides.baseline, sides.candidate)[0]


def span_errors(matching: Matching, *, pairs_overlaps: bool = True) -> Iterator[Mismatch]:
    """Pair the two sides' leftovers: first equal spans, then equal types, the closest first."""
    missed, spurious = sorted(map(head, matching.missed())), sorted(map(head, matching.spurious()))
    choices = []
    index, reach = OverlapIndex(spurious), None if pairs_overlaps else 0
    for row, gold in enumerate(missed if spurious else ()):
        for column in index.around(gold, reach, _NEIGHBOURS)[0]:
            other = spurious[column]
            if gold.spans == other.spans:
                choices.append((0, 0, row, column))
            elif pairs_overlaps and gold.overlaps(other):
                distance = abs(gold.start - other.start) + abs(gold.end - other.end)
                choices.append((1 if gold.label == other.label else 2, distance, row, column))
    rows, columns = dict(enumerate(missed)), dict(enumerate(spurious))
    for preference, _, row, column in sorted(choices):
        if row in rows and column in columns:
            yield _PREFERENCE[preference], rows.pop(row), columns.pop(column)
    yield from ((MISSED, each, None) for each in rows.values())
    yield from ((SPURIOUS, None, each) for each in columns.values())


def _report_cut_tokens(baseline: Document, candidate: Document, terms: Terms) -> None:
    """Report the spans of the side with free offsets that the side with tokens cannot express."""
    tokens, free = (baseline, candidate) if baseline.segmented else (candidate, baseline)
    token_text, text = f" {tokens.text} ", free.text or ""
    alignment = align(tokens, free, follows_edits=False)
    for index, entity in enumerate(free.entities):
        span = alignment.carry(entity.start, entity.end)
        if span and not (token_text[span[0]].isspace() and token_text[span[1] + 1].isspace()):
            fault = faults.span_inside_token(entity.label, entity.covered(text))
            terms.log.add(fault, free.locate(free.layer, index), free.name)


def _token_counts(
    baseline: Document, candidate: Document, gold: Tags, predicted: Tags
) -> dict[str, int]:
    """Token accuracy, where the two sides have their tokens in the same places."""
    from annogate.text.characters import characters_of  # The readers of tags have loaded NumPy.

    is_aligned = baseline.text == candidate.text or same_token_counts(baseline, candidate)
    # A token may hold a space, so the same text can be cut into more or fewer of them.
    if not is_aligned or len(gold.codes) != len(predicted.codes):
        return {ITEMS: len(gold.codes), UNCOUNTED_ITEMS: len(gold.codes)}
    gold_codes = {name: code for code, name in enumerate(gold.names)}
    # One further code stands for any tag that the gold lacks.
    as_gold = [gold_codes.get(name, len(gold.names)) for name in predicted.names]
    is_correct = characters_of(gold.codes) == characters_of(predicted.codes.translate(as_gold))
    return {ITEMS: len(gold.codes), CORRECT_ITEMS: int(is_correct.sum())}
