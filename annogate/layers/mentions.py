"""Matching the mentions of two documents, for their own layer and for that of their chains."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction

from msgspec import Struct, structs

from annogate.errors import CannotJudge
from annogate.layers.sides import Sides
from annogate.matching.annotations import improve
from annogate.matching.assignment import most_credit
from annogate.matching.pairs import Matching, Pair, match_equal
from annogate.model import MENTION, MENTIONS, Annotation, Chains, Document, Entity, Span, head
from annogate.text.align import Alignment

_OTHER_HEAD = f"{MENTION} with another head"


class MatchedMentions(Struct):
    matching: Matching
    gold_chains: list[list[Entity]]
    predicted_chains: list[list[Entity]]


def scored_chains(
    chains: Chains | None, singletons: bool, moves: Mapping[Annotation, Annotation] | None = None
) -> list[list[Entity]]:
    """The mentions of each chain that counts. A repeated one stays in its first chain."""
    if chains is None:
        return []
    written: Iterable[tuple[str, Entity]] = zip(chains.ids, chains.mentions, strict=True)
    if moves is not None:
        written = [(name, head(moves[mention])) for name, mention in written if mention in moves]
    members: defaultdict[str, list[Entity]] = defaultdict(list)
    for name, mention in written:
        members[name].append(mention)
    kept = list(members.values())
    if len(set().union(*kept)) < sum(map(len, kept)):
        first_chain = {mention: own for own in reversed(kept) for mention in own}
        kept = [[m for m in dict.fromkeys(own) if first_chain[m] is own] for own in kept]
    least = 1 if singletons else 2
    return [own for own in kept if len(own) >= least]


def match_mentions(sides: Sides) -> MatchedMentions:
    terms, settings = sides.terms, sides.terms.settings
    baseline, candidate = sides.baseline, sides.candidate
    _, moves = sides.in_place(baseline.only(MENTIONS), candidate.only(MENTIONS))
    gold_chains = scored_chains(baseline.chains, settings.singletons)
    predicted_chains = scored_chains(candidate.chains, settings.singletons, moves)
    gold, predicted = (
        [m for each in side for m in each] for side in (gold_chains, predicted_chains)
    )
    has_zeros = all(each.chains and each.chains.zeros for each in (baseline, candidate))
    if settings.span_match == "head" or has_zeros:
        old, new = _Heads(baseline, None, None), _Heads(candidate, moves, sides.alignment)
        partners = _partners(gold, predicted, old, new, sides)
        renamed = _renamed_leftovers(gold, predicted, partners, sides)
        predicted_chains = [[renamed.get(m, m) for m in each] for each in predicted_chains]
        matching = _as_matching(gold, [renamed.get(each, each) for each in predicted], partners)
    else:
        matching = match_equal(gold, predicted)
    if settings.span_match not in ("exact", "head"):
        matching = improve(matching, terms.criteria(settings, baseline, candidate))
    return MatchedMentions(matching, gold_chains, predicted_chains)


def _renamed_leftovers(
    gold: list[Entity], predicted: list[Entity], partners: Mapping[Entity, Entity], sides: Sides
) -> dict[Entity, Entity]:
    """A mention with no partner must not pass for the gold one with the same words."""
    in_gold = set(gold)
    renamed = {
        each: structs.replace(each, label=_OTHER_HEAD)
        for each in predicted
        if each not in partners and each in in_gold
    }
    for each, other in renamed.items():
        sides.pair.originals[other] = sides.pair.originals.get(each, each)
    return renamed


def _as_matching(
    gold: list[Entity], predicted: list[Entity], partners: Mapping[Entity, Entity]
) -> Matching:
    equal = {each for each, partner in partners.items() if each == partner}
    return Matching(
        gold,
        predicted,
        [each for each in gold if each not in equal],
        [each for each in predicted if each not in equal],
        [Pair(partner, each, 1, 1) for each, partner in partners.items() if each != partner],
    )


class _Heads:
    """The head of each mention of one side, at the baseline's offsets."""

    def __init__(
        self,
        document: Document,
        moves: Mapping[Annotation, Annotation] | None,
        alignment: Alignment | None,
    ) -> None:
        self.path, chains = document.path, document.chains or Chains()
        self.are_missing = bool(chains.mentions) and chains.heads is None
        self.of: dict[Annotation, tuple[Span | None, bool]] = {}
        """The head's span, and whether it is an empty node beside that span."""
        self.dependencies: dict[Annotation, frozenset[tuple[str, str]]] = {}
        for index, span in enumerate(chains.heads or ()):
            written = chains.mentions[index]
            mention = (moves or {}).get(written, written)
            place = alignment.carry(*span) if alignment else span
            self.of.setdefault(mention, (place, index in chains.zeros))
            if index in chains.zeros:
                self.dependencies[mention] = chains.zeros[index]


def _partners(
    gold: list[Entity], predicted: list[Entity], old: _Heads, new: _Heads, sides: Sides
) -> dict[Entity, Entity]:
    """The gold partner of each predicted mention, in the three steps of CorefUD's scorer."""
    by_head, text = sides.terms.settings.span_match == "head", sides.baseline.text or ""
    if by_head and (lacking := next((each for each in (old, new) if each.are_missing), None)):
        raise CannotJudge(
            f'span-match = "head" needs the head of each mention, and {lacking.path} gives none. '
            "Use another match, or files in CorefUD's format."
        )
    partners: dict[Entity, Entity] = {}

    def add(
        key: Callable[[Entity, _Heads], object], credit: Callable[[Entity, Entity], Fraction]
    ) -> None:
        """Pair what is left for the most credit, among mentions with the same key."""
        taken = set(partners.values())
        rows = sorted(each for each in gold if each not in taken)
        columns = sorted(each for each in predicted if each not in partners)
        by_key: defaultdict[object, list[int]] = defaultdict(list)
        for column, each in enumerate(columns):
            by_key[key(each, new)].append(column)
        by_key.pop(None, None)
        credits = {
            (row, column): credit(each, columns[column])
            for row, each in enumerate(rows)
            for column in by_key.get(key(each, old), ())
        }
        partners.update(
            {columns[column]: rows[row] for row, column in most_credit(credits).items()}
        )

    def sentence_of_zero(mention: Entity, heads: _Heads) -> int | None:
        span, is_zero = heads.of.get(mention, (None, False))
        return text.rfind("\n", 0, span[0]) if span and is_zero else None

    # A system may put an empty node anywhere in its sentence, so it is known by its dependencies.
    # In a change they say nothing, since an edit renumbers the heads.
    if not sides.terms.mode.follows_edits:
        add(sentence_of_zero, lambda a, b: _alike(old.dependencies[a], new.dependencies[b]))
    free = set(gold).difference(partners.values())
    for each in predicted:
        if each in free and each not in partners and not (by_head and old.of[each] != new.of[each]):
            partners[each] = each
    if by_head:
        add(lambda mention, heads: heads.of[mention], lambda a, b: _share_of_words(a, b, text))
    return partners


def _alike(gold: frozenset[tuple[str, str]], predicted: frozenset[tuple[str, str]]) -> Fraction:
    """CorefUD's measure for two empty nodes: whole dependencies weigh ten times their heads."""

    def f1(one: Iterable[object], other: Iterable[object]) -> Fraction:
        one, other = set(one), set(other)
        return Fraction(2 * len(one & other), len(one) + len(other) or 1)

    heads = f1((each for each, _ in gold), (each for each, _ in predicted))
    return (10 * f1(gold, predicted) + heads) / 11


def _share_of_words(gold: Entity, predicted: Entity, text: str) -> Fraction:
    """The share of the gold mention's words that the other has. They have their head in common."""
    common = sum(
        len(text[max(start, own_start) : min(end, own_end)].split())
        for start, end in gold.spans
        for own_start, own_end in predicted.spans
        if own_end > 0
    )
    return Fraction(max(common, 1), max(len(gold.covered(text).split()), 1))
