"""Placing the entities that a model names by their text, with no offsets.

A quote may stand for any gold span whose text it equals, and under the looser match modes for any
of its whole-word occurrences. The one-to-one matching chooses among these, so the order of the
quotes cannot move the score.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import filterfalse

from annogate.matching.assignment import most_credit
from annogate.matching.criteria import Criteria
from annogate.matching.overlaps import OverlapIndex
from annogate.model import ENTITIES, Entity, Span, Unplaced
from annogate.text.patterns import LazyPattern
from annogate.text.sentences import LETTER

_WORD_GOES_ON = LazyPattern(rf"{LETTER}[\u0300-\u036f]|{LETTER}{LETTER}")
_NEARLY_ALL = 1 - Fraction(1, 10**12)


class QuotedText:
    """A text in which quotes are found whatever their case and their runs of white space."""

    def __init__(self, text: str, is_tokenized: bool) -> None:
        self.text = text
        # The spaces between tokens were not in the text that the model read.
        self._space = "" if is_tokenized else " "

    def key(self, quote: str) -> str:
        return self._space.join(quote.casefold().split())

    def key_of(self, entity: Entity) -> str:
        return self.key(entity.covered(self.text))

    def has(self, key: str) -> bool:
        return bool(key) and key in self._folded

    def occurrences(self, key: str) -> Iterator[Span]:
        """Where it stands as whole words."""
        position = self._folded.find(key) if key else -1
        while position >= 0:
            start, end = self._offsets[position], self._offsets[position + len(key) - 1] + 1
            if not (self._is_inside_word(start) or self._is_inside_word(end)):
                yield start, end
            position = self._folded.find(key, position + 1)

    def _is_inside_word(self, offset: int) -> bool:
        return offset > 0 and _WORD_GOES_ON.match(self.text, offset - 1) is not None

    @cached_property
    def _folded(self) -> str:
        return self.key(self.text)

    @cached_property
    def _offsets(self) -> Sequence[int]:
        """The offset in the text of each character of its folded form."""
        text = self.text
        if len(self._folded) == len(text) == len(text.casefold()):
            return range(len(text))
        offsets: list[int] = []
        for word in re.finditer(r"\S+", text):
            if offsets and self._space:
                offsets.append(word.start() - 1)
            offsets += [at for at in range(*word.span()) for _ in text[at].casefold()]
        return offsets


def place_quotes(
    quotes: Sequence[Unplaced],
    placed: Sequence[Entity],
    gold: Sequence[Entity],
    text: QuotedText,
    criteria: Criteria | None,
) -> list[Entity | None]:
    """The entity that each quote stands for, or None if it is nowhere a whole word.

    `placed` are the predictions that have offsets. With no `criteria`, only equal spans match.
    """
    keys = [text.key(each.quote) for each in quotes]
    equal: defaultdict[str, list[Entity]] = defaultdict(list)
    for entity in sorted(gold):
        equal[text.key_of(entity)].append(entity)
    # Of two equal quotes the more confident gets the match, as it would under any `min-score`.
    order = sorted(
        range(len(quotes)), key=lambda n: (keys[n], quotes[n].label, -(quotes[n].confidence or 0))
    )
    named = {number: (keys[number], quotes[number].label) for number in order}
    if criteria:
        found = _best_places(named, placed, sorted(gold), equal, text, criteria)
    else:
        found = _equal_places(named, placed, equal)
    if len(found) < len(quotes):
        rest = {number: name for number, name in named.items() if number not in found}
        found |= _free_places(rest, [*placed, *found.values()], equal, text)
    return [found.get(number) for number in range(len(quotes))]


def _free_places(
    named: dict[int, tuple[str, str]],
    placed: Sequence[Entity],
    equal: dict[str, list[Entity]],
    text: QuotedText,
) -> dict[int, Entity]:
    """Quotes that match nothing wherever they go are shown at a place that is still free."""
    used = {each.spans for each in placed}
    places = {key: _places(key, equal, text) for key in {key for key, _ in named.values()}}
    free = {key: filterfalse(used.__contains__, own) for key, own in places.items()}
    return {
        number: Entity.from_spans(next(free[key], places[key][0]), label)
        for number, (key, label) in named.items()
        if places[key]
    }


def _places(key: str, equal: dict[str, list[Entity]], text: QuotedText) -> list[tuple[Span, ...]]:
    of_gold = [each.spans for each in equal.get(key, ())]
    return list(dict.fromkeys([*of_gold, *((span,) for span in text.occurrences(key))]))


def _equal_places(
    named: dict[int, tuple[str, str]], placed: Sequence[Entity], equal: dict[str, list[Entity]]
) -> dict[int, Entity]:
    taken = set(placed)
    free: defaultdict[tuple[str, str], list[Entity]] = defaultdict(list)
    for key, entities in equal.items():
        for entity in reversed(entities):
            if entity not in taken:
                free[key, entity.label].append(entity)
    return {number: free[name].pop() for number, name in named.items() if free.get(name)}


def _best_places(
    named: dict[int, tuple[str, str]],
    placed: Sequence[Entity],
    gold: list[Entity],
    equal: dict[str, list[Entity]],
    text: QuotedText,
    criteria: Criteria,
) -> dict[int, Entity]:
    index = OverlapIndex(gold)

    def offers(candidates: Sequence[Entity]) -> dict[int, tuple[Fraction, Entity]]:
        """For each gold entity: the most credit that one of these earns, and which one."""
        best: dict[int, tuple[Fraction, Entity]] = {}
        for entity in candidates:
            for column in index.around(entity, None, len(gold))[0]:
                credit = _credit(gold[column], entity, criteria)
                if credit > best.get(column, (0,))[0]:
                    best[column] = credit, entity
        return best

    by_name = {
        (key, label): offers([Entity.from_spans(each, label) for each in _places(key, equal, text)])
        for key, label in set(named.values())
    }
    rows = [*(by_name[name] for name in named.values()), *(offers([each]) for each in placed)]
    column_of = most_credit(
        {
            (row, column): credit
            for row, each in enumerate(rows)
            for column, (credit, _) in each.items()
        }
    )
    return {
        number: rows[row][column_of[row]][1] for row, number in enumerate(named) if row in column_of
    }


def _credit(gold: Entity, predicted: Entity, criteria: Criteria) -> Fraction:
    if criteria.settings.partial:
        common = min(gold.end, predicted.end) - max(gold.start, predicted.start)
        share = Fraction(2 * common, gold.end - gold.start + predicted.end - predicted.start or 1)
        return share * criteria.type_credit(ENTITIES, gold.label, predicted.label)
    credit = Fraction(criteria.credit(gold, predicted))
    # Of two matchings with the same credit, the one with more equal spans is meant.
    return credit if gold == predicted else credit * _NEARLY_ALL
