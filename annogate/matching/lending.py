"""Giving system output that has no text, or no tokens, those of its gold."""

from bisect import bisect_right
from itertools import accumulate

from msgspec import structs

from annogate.errors import CannotJudge
from annogate.findings import Log
from annogate.matching import faults
from annogate.matching.carry import nowhere, relocated
from annogate.model import Document, Entity, Span, Tags
from annogate.text.sentences import line_spans, token_spans
from annogate.wording import counted


def lend_text(old: Document, new: Document) -> None:
    if new.text is None:
        new.text = old.text
        if new.on_text and new.text is not None:
            new.on_text(new)


def with_tokens_of(gold: Document, document: Document, log: Log) -> Document:
    """A document that `lacks_tokens`, with its annotations on the gold's tokens."""
    text, own_text = gold.text or "", document.text or ""
    rows = [token_spans(own_text, line) for line in line_spans(own_text)]
    # Chains count their tokens through the document, and a free text has no sentences.
    is_by_sentence = gold.segmented and (len(rows) > 1 or not document.chains)
    lines = line_spans(text) if is_by_sentence and text else [(0, len(text))]
    if (len(rows) or 1) != len(lines):
        raise CannotJudge(
            f"{document.path} has tags for {counted(len(rows), 'sentence')}, and {gold.path} has "
            f"{len(lines):,}. With no tokens or ids they pair by position, so give one line of "
            "tags for each sentence."
        )
    places: dict[int, Span] = {}
    sizes = []
    for row, line in zip(rows or [[]], lines, strict=True):
        tokens = token_spans(text, line)
        places.update(zip([start for start, _ in row], tokens, strict=False))
        sizes.append((len(row), len(tokens)))
    own_starts = [row[0][0] if row else 0 for row in rows] or [0]
    _report_uneven(document, own_starts, sizes, log)

    def on_tokens(entity: Entity) -> Entity:
        # Each token of the document's own text is one character.
        first, last = places.get(entity.start), places.get(entity.end - 1)
        if first and last:
            return Entity(first[0], last[1], entity.label)
        return nowhere(entity, gold)

    line_starts = [start for start, _ in lines]
    return structs.replace(
        relocated(document, on_tokens, every_layer=True),
        text=gold.text,
        segmented=gold.segmented,
        lacks_tokens=False,
        tags=document.tags and _fitted(document.tags, sizes),
        locate_text=lambda offset: document.place_of_text(
            own_starts[bisect_right(line_starts, offset) - 1]
        ),
    )


def _report_uneven(
    document: Document, starts: list[int], sizes: list[tuple[int, int]], log: Log
) -> None:
    """`sizes` has the number of tags and of tokens in each sentence."""
    longer = [number for number, (tags, tokens) in enumerate(sizes) if tags > tokens]
    shorter = [number for number, (tags, tokens) in enumerate(sizes) if tags < tokens]
    if longer:
        fault = faults.too_many_tags(*sizes[longer[0]], len(longer))
        log.add(fault, document.place_of_text(starts[longer[0]]))
    # Chains say nothing of the tokens after their last mention.
    if shorter and not document.chains:
        fault = faults.too_few_tags(*sizes[shorter[0]], len(shorter))
        log.add(fault, document.place_of_text(starts[shorter[0]]))


def _fitted(tags: Tags, sizes: list[tuple[int, int]]) -> Tags:
    """The tags with as many for each sentence as it has tokens. Those that are added are wrong."""
    starts = accumulate((own for own, _ in sizes), initial=0)
    codes = [
        tags.codes[start : start + min(own, wanted)].ljust(wanted, chr(len(tags.names)))
        for start, (own, wanted) in zip(starts, sizes, strict=False)
    ]
    return Tags((*tags.names, ""), "".join(codes))
