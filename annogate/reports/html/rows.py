"""Each difference, and each annotation that both sides have, as the scripts take them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Literal, TypeAlias

from msgspec import Struct

from annogate.layers import layer_named
from annogate.matching.pairs import Matching, ScoredPair
from annogate.model import (
    COREFERENCE,
    LABELS,
    MENTIONS,
    Annotation,
    Document,
    Entity,
    Link,
    Span,
    describe,
    head,
    kind_of,
)
from annogate.reports.html.chains import ChainNames
from annogate.reports.html.texts import Texts
from annogate.rules.spans import broken_quotes
from annogate.scores.differences import classify
from annogate.text.sentences import line_spans
from annogate.wording import quoted

Shape: TypeAlias = Literal["span", "link", "chain", "word", "class"]
"""How a layer is drawn. A `word` is in a treebank, and a `class` labels a whole record."""

STRANDED = "offsets miss the words"

_LONGEST_WORDS = 1_000
_LONGEST_QUOTE = 200
_SHARED_WORDS = 100
"""Characters that are kept on each side of the part in which two links differ."""
_MOST_MARKS = 500
_OTHER_MENTIONS = 20


class Mark(Struct, array_like=True, gc=False):
    caption: str
    spans: Sequence[Span]
    """In the page's offsets."""


class Side(Struct, array_like=True, gc=False):
    label: str
    words: str
    """An entity's text, or what follows the label of a link."""
    marks: Sequence[Mark]
    """An entity's own; a link's arguments; or a chain's mentions."""
    stressed: Span | None = None
    """The part of `words` that tells it from a link that is nearly the same."""


class Row(Struct, array_like=True, gc=False):
    """One difference. With no kind, it is a link that both sides have, as `baseline`."""

    layer: str
    kind: str
    baseline: Side | None
    candidate: Side | None
    focus: Sequence[Span] | None = None
    """Where the difference lies, if not at all of its marks."""
    drawing: int | None = None
    """The number of the trees, or of the arcs, that show it."""

    @property
    def sides(self) -> list[Side]:
        return [each for each in (self.baseline, self.candidate) if each]

    @property
    def spans(self) -> Sequence[Span]:
        return self.focus or [s for side in self.sides for mark in side.marks for s in mark.spans]


class Found(Struct, gc=False):
    """A difference as the matching has it, at the baseline's offsets."""

    layer: str
    kind: str
    gold: Annotation | None
    predicted: Annotation | None


def found_in(pair: ScoredPair) -> list[Found]:
    return [
        Found(layer, *mismatch)
        for layer, matching in pair.matchings.items()
        for mismatch in classify(pair, layer, matching)
    ]


def agreed_in(matching: Matching) -> Iterable[Annotation]:
    others = set(matching.other_gold)
    return [each for each in matching.gold if each not in others] if others else matching.gold


class Rows:
    """Puts the annotations of one pair into words, and finds where they are drawn."""

    def __init__(self, pair: ScoredPair, texts: Texts) -> None:
        self._pair, self._texts = pair, texts
        self._documents = pair.baseline or pair.document, pair.document
        """Indexed by `is_candidate`, as `_row_texts` is."""
        self.shapes = {layer: self._shape(layer) for layer in pair.matchings}
        self._chains = ChainNames(pair.matchings.get(COREFERENCE) or Matching((), (), (), ()))
        self._chain_words = cache(self._describe_chain)
        self._row_texts = list(map(_row_texts, self._documents))

    def _shape(self, layer: str) -> Shape:
        if layer == COREFERENCE:
            return "chain"
        if kind_of(layer) == LABELS:
            return "class"
        if any(each.words and layer in each.words.layers() for each in self._documents):
            return "word"
        return "link" if any(layer in each.links for each in self._documents) else "span"

    def _written(self, placed: Annotation, is_candidate: bool) -> Annotation:
        """At the offsets of its own side's text."""
        return self._pair.originals.get(placed, placed) if is_candidate else placed

    def differences(self, found: Sequence[Found]) -> list[Row]:
        rows = []
        # The two sides' links that a reader will compare, so that what differs is stressed.
        alike: defaultdict[object, tuple[list[Side], list[Side]]] = defaultdict(lambda: ([], []))
        for each in found:
            if self.shapes[each.layer] == "chain":
                rows.append(self._chain_row(each))
                continue
            old = self._side(each.layer, each.gold) if each.gold else None
            new = (
                self._side(each.layer, each.predicted, is_candidate=True)
                if each.predicted
                else None
            )
            row = Row(each.layer, each.kind, old, new)
            if self.shapes[each.layer] == "link":
                link = each.gold or each.predicted
                assert link
                # Two events with one trigger are separate rows, and are still read side by side.
                olds, news = alike[id(row) if old and new else (each.layer, link.label, head(link))]
                if old:
                    olds.append(old)
                if new:
                    news.append(new)
            rows.append(row)
        for olds, news in alike.values():
            for old, new in zip(olds, news, strict=False):
                _contrast(old, new)
        for side in (side for row in rows for side in row.sides):
            _shorten(side)
        return rows

    def agreed_link(self, layer: str, link: Annotation) -> Row:
        side = self._side(layer, link)
        _shorten(side)
        return Row(layer, "", side, None)

    def _side(self, layer: str, placed: Annotation, *, is_candidate: bool = False) -> Side:
        """`placed` is at the baseline's offsets. With `is_candidate`, it is the candidate's."""
        document = self._documents[is_candidate]
        written = self._written(placed, is_candidate)
        if self.shapes[layer] == "link":
            words = describe(written, lambda each: quoted(document.quote(each), _LONGEST_QUOTE))
            words = words.removeprefix(written.label)
        else:
            words = layer_named(layer).wording(written, document)
        if self.shapes[layer] == "class":
            text = self._row_texts[is_candidate].get(head(written).start)
            words = f"{words}: {text}" if text else words
        return Side(placed.label, words, self._marks(layer, placed, is_candidate=is_candidate))

    def _marks(self, layer: str, placed: Annotation, *, is_candidate: bool = False) -> list[Mark]:
        shape = self.shapes[layer]
        if shape == "class":
            return []
        if shape == "word":
            # An empty node has no width, and a word that has no partner only starts nearby.
            word = head(placed)
            start = max(0, word.start - 1 if word.start == word.end else word.start)
            return [Mark("", [(start, max(word.end, start + 1))])]
        written = self._written(placed, is_candidate)
        marks = []
        entities = dict.fromkeys(_entities(written if self._texts.differ else placed))
        for entity in islice(entities, _MOST_MARKS):
            spans: Sequence[Span] = entity.spans
            if is_candidate and self._texts.differ:
                spans = self._candidate_spans(
                    entity, placed if isinstance(placed, Entity) else None
                )
            marks.append(Mark(caption(layer, entity), spans))
        return marks

    def _candidate_spans(self, entity: Entity, placed: Entity | None) -> list[Span]:
        if entity.start < 0:  # It is nowhere, and has nothing to be carried back to.
            return []
        carried = placed.spans if placed and len(placed.spans) == len(entity.spans) else None
        return [
            piece
            for number, span in enumerate(entity.spans)
            for piece in self._texts.shown_at(span, carried[number] if carried else None)
        ]

    def agreed_mentions(self) -> Iterator[Mark]:
        """In both texts, where a sentence is drawn from each."""
        for name, mention in self._chains.agreed():
            yield Mark(name, mention.spans)
            [mark] = self._marks(COREFERENCE, mention, is_candidate=True)
            if mark.spans and mark.spans[0][0] >= self._texts.shift:
                yield Mark(name, mark.spans)

    def _chain_row(self, found: Found) -> Row:
        """A chain may be in a row with every other, so each row has only a few of its mentions."""
        gold, predicted = found.gold, found.predicted
        moved = self._chains.moved(gold, predicted)[:_MOST_MARKS]
        sides: list[Side | None] = []
        focus: list[Span] = []
        for chain, is_candidate in ((gold, False), (predicted, True)):
            if chain is None:
                sides.append(None)
                continue
            name = self._chains.name(chain, is_candidate=is_candidate)
            members = self._chains.members(chain)
            in_focus = dict.fromkeys([*(each for each in moved if each in members), head(chain)])
            marks = [
                Mark(name, self._marks(found.layer, mention, is_candidate=is_candidate)[0].spans)
                for mention in in_focus | dict.fromkeys(islice(members, _OTHER_MENTIONS))
            ]
            focus += [span for mark in marks[: len(in_focus)] for span in mark.spans]
            sides.append(Side(name, self._chain_words(chain, is_candidate), marks))
        return Row(found.layer, found.kind, sides[0], sides[1], focus)

    def _describe_chain(self, chain: Annotation, is_candidate: bool) -> str:
        written = self._written(chain, is_candidate)
        return layer_named(COREFERENCE).wording(written, self._documents[is_candidate])

    def stranded(self) -> list[Row]:
        """The spans that an edit of the text has left on other words than they quote."""
        written = self._pair.as_written
        if not (written and written.quotes and self._texts.differ):
            return []
        rows = []
        for index in broken_quotes(written, self._texts.new):
            entity = written.entities[index]
            mark = Mark(entity.label, self._candidate_spans(entity, None))
            side = Side(entity.label, _cut(written.quote(entity), _LONGEST_WORDS), [mark])
            rows.append(Row(written.layer, STRANDED, None, side))
        return rows


def caption(layer: str, entity: Entity) -> str:
    """A span of an added layer says which."""
    name = layer.partition(":")[2]
    if layer == MENTIONS:
        return "mention"
    return f"{name}: {entity.label}" if name else entity.label


def _entities(annotation: Annotation) -> Iterator[Entity]:
    if isinstance(annotation, Link):
        for target in annotation.targets:
            yield from _entities(target)
    else:
        yield annotation


def _row_texts(document: Document) -> dict[int, str]:
    """What each row of a table labels, by where its id starts."""
    if not document.row_texts:
        return {}
    starts = (start for start, _ in line_spans(document.text or ""))
    return dict(zip(starts, document.row_texts, strict=False))


def _contrast(old: Side, new: Side) -> None:
    """Stress the arguments in which two links differ."""
    from rapidfuzz.distance import Postfix, Prefix

    first, second = old.words.split(", "), new.words.split(", ")
    before = Prefix.similarity(first, second)
    after = Postfix.similarity(first[before:], second[before:])
    if before or after:
        for side, parts in ((old, first), (new, second)):
            start = min(len(side.words), sum(len(part) + 2 for part in parts[:before]))
            side.stressed = start, start + len(", ".join(parts[before : len(parts) - after]))


def _shorten(side: Side) -> None:
    """Cut long words anywhere but where they differ."""
    words = side.words
    if len(words) <= _LONGEST_WORDS:
        return
    start, end = side.stressed or (0, len(words))
    before, middle = _cut(words[:start], 2 * _SHARED_WORDS), _cut(words[start:end], _LONGEST_WORDS)
    side.words = before + middle + _cut(words[end:], 2 * _SHARED_WORDS)
    side.stressed = side.stressed and (len(before), len(before) + len(middle))


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-most // 2 :]}"
