"""What the page needs of one pair of documents, as the JSON that documents.js reads."""

import json
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

import msgspec
from msgspec import Struct

from annogate.layers import layer_named
from annogate.matching.pairs import ScoredPair
from annogate.model import (
    BRACKETS,
    COREFERENCE,
    ENTITIES,
    LABELS,
    MENTIONS,
    Document,
    Entity,
    Span,
    head,
    kind_of,
)
from annogate.reports.html.rows import Found, Mark, Row, Rows, agreed_in, caption, found_in
from annogate.reports.html.texts import Passage, Texts
from annogate.reports.html.trees import tree_drawings
from annogate.reports.listing import in_turns

MOST_DIFFERENCES = 5_000
MOST_AGREED_LINKS = 2_000


class Shown(Struct, gc=False):
    """One document's JSON, with what it takes to decide whether the page has room for it."""

    differences: int
    edits: int
    """Sentences that one side has and the other has not, or has in other words."""
    title: str
    data: bytes


class _Data(Struct, rename="camel", gc=False):
    title: str
    layer: str
    segmented: bool
    count: int = 0
    edits: int = 0
    is_new: bool = False
    is_gone: bool = False
    is_excerpt: bool = True
    shapes: dict[str, str] = {}
    passages: list[Passage] = []
    agreed: list[tuple[str, str, Mark]] = []
    """Layer, label and mark: what both sides have, and what a change adds with a new sentence."""
    agreed_links: list[Row] = []
    differences: list[Row] = []
    drawings: Sequence[Struct] = ()


def observe(pair: ScoredPair) -> Shown | None:
    """None for a document that a change does not touch, or that has nothing to draw."""
    document = pair.baseline or pair.document
    is_new = pair.baseline is None and not pair.matchings
    if pair.baseline is pair.candidate or not (document.layer == ENTITIES or pair.matchings):
        return None
    if is_new:
        text = Texts("", document.text or "", document.segmented)
    elif document.layer == ENTITIES:
        text = Texts.of(pair.baseline, pair.candidate)
    else:
        text = Texts("", "")  # Rows and trees are shown at the baseline's offsets alone.
    data = _Data(pair.document.title, document.layer, document.segmented, is_new=is_new)
    data.is_gone = pair.candidate is None
    rows, found = Rows(pair, text), found_in(pair)
    data.count, data.edits, data.shapes = len(found), text.edit_count, dict(rows.shapes)
    if len(found) > MOST_DIFFERENCES and document.layer != BRACKETS:
        found = in_turns(found, MOST_DIFFERENCES, _group_of)
    data.differences = rows.differences(found)
    if document.layer == BRACKETS:
        _add_trees(data, pair)
    elif document.layer != LABELS:
        _add_text(data, pair, text, rows, found)
    return Shown(data.count, data.edits, data.title, script_json(data))


def script_json(value: Any) -> bytes:
    """JSON with no `<` in it, so that nothing in it can end the element that holds it."""
    try:
        data = msgspec.json.encode(value)
    except UnicodeEncodeError:  # Half a surrogate pair, as in a file name that is not UTF-8.
        data = json.dumps(msgspec.to_builtins(value)).encode()
    return data.replace(b"<", b"\\u003c")


def _group_of(found: Found) -> str:
    """By layer, kind and labels. Lemmas are no labels here, or each would be a group."""
    annotations = (found.gold, found.predicted) if layer_named(found.layer).has_labels else ()
    return "\t".join([found.layer, found.kind, *(each.label for each in annotations if each)])


def _add_trees(data: _Data, pair: ScoredPair) -> None:
    passages, drawings = tree_drawings(pair, data.differences)
    data.count = len(data.differences)
    if data.count > MOST_DIFFERENCES:
        data.differences = in_turns(data.differences, MOST_DIFFERENCES, lambda row: row.kind)
    used = sorted({row.drawing for row in data.differences if row.drawing is not None})
    numbers = {old: new for new, old in enumerate(used)}
    for row in data.differences:
        row.drawing = None if row.drawing is None else numbers[row.drawing]
    data.passages, data.drawings = [passages[n] for n in used], [drawings[n] for n in used]


def _add_text(data: _Data, pair: ScoredPair, text: Texts, rows: Rows, found: list[Found]) -> None:
    about_words = [
        (each, row)
        for each, row in zip(found, data.differences, strict=True)
        if rows.shapes[each.layer] == "word"
    ]
    stranded = rows.stranded()
    data.count += len(stranded)
    data.differences += stranded[:MOST_DIFFERENCES]
    wanted = [span for row in data.differences for span in row.spans]
    if about_words:
        from annogate.reports.html.arcs import arc_drawings

        data.drawings = arc_drawings(pair, about_words)
    data.passages = text.passages(wanted)
    data.is_excerpt = text.is_long
    is_shown = _shown_test(data.passages)
    for layer, matching in pair.matchings.items():
        shape = rows.shapes[layer]
        if shape == "link":
            links = (each for each in agreed_in(matching) if is_shown(head(each).spans))
            room = MOST_AGREED_LINKS - len(data.agreed_links)
            data.agreed_links += [rows.agreed_link(layer, each) for each in islice(links, room)]
        elif shape == "chain":
            data.agreed += [(layer, "", m) for m in rows.agreed_mentions() if is_shown(m.spans)]
        elif shape == "span" and not _is_in_chains(layer, pair):
            data.agreed += [
                (layer, each.label, Mark(caption(layer, each), each.spans))
                for each in map(head, agreed_in(matching))
                if is_shown(each.spans)
            ]
    if text.differ and pair.candidate:
        marks = _in_edits(pair, pair.candidate, text, found)
        data.agreed += [(layer, label, m) for layer, label, m in marks if is_shown(m.spans)]


def _is_in_chains(layer: str, pair: ScoredPair) -> bool:
    return layer == MENTIONS and COREFERENCE in pair.matchings


def _in_edits(
    pair: ScoredPair, candidate: Document, text: Texts, found: list[Found]
) -> Iterable[tuple[str, str, Mark]]:
    """The candidate's other spans, in the sentences that are drawn from its own text."""
    differing = {
        (each.layer, pair.originals.get(each.predicted, each.predicted))
        for each in found
        if each.predicted
    }
    layers: dict[str, Sequence[Entity]] = {candidate.layer: candidate.entities, **candidate.added}
    if candidate.chains:
        # Those that were scored are drawn with their chains.
        scored = set(pair.originals.values()) if COREFERENCE in pair.matchings else set()
        layers[MENTIONS] = [each for each in candidate.chains.mentions if each not in scored]
    for layer, entities in layers.items():
        if kind_of(layer) == LABELS or (pair.matchings and layer not in pair.matchings):
            continue
        for each in entities:
            if text.is_edited(each.start, each.end) and (layer, each) not in differing:
                spans = [piece for span in each.spans for piece in text.shown_at(span)]
                in_edit = [span for span in spans if span[0] >= text.shift]
                yield layer, each.label, Mark(caption(layer, each), in_edit)


def _shown_test(passages: list[Passage]) -> Callable[[Sequence[Span]], bool]:
    """A test of whether any of some spans touches a passage."""
    stretches = (each for passage in passages for each in (passage.baseline, passage.candidate))
    spans = sorted((each.start, each.end) for each in stretches if each)
    ends = [end for _, end in spans]

    def is_shown(wanted: Sequence[Span]) -> bool:
        for start, end in wanted:
            position = bisect_right(ends, start)
            if position < len(spans) and spans[position][0] < end:
                return True
        return False

    return is_shown
