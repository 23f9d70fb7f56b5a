"""Writing CoNLL: a token and its IOB2 tags on each line."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

from annogate.formats.conll import spacing
from annogate.formats.conll.editing import tags_of
from annogate.formats.conll.layout import DOCUMENT_START
from annogate.formats.conll.tags import SCHEMES
from annogate.formats.reading import Reading
from annogate.formats.writing import Writer, entity_layers
from annogate.model import ENTITIES, UNSPACED, Document, Entity, Span
from annogate.text.sentences import WORD, sentence_spans, token_spans

_TOKEN = re.compile(r"\S+")
_APART = r"(?<!\S)[,.!?;，。、](?!\S)"
_JOINED = rf"\w[,.!?;](?!\S)|\S[，。、]|[{UNSPACED}]{{8}}"
_SAMPLE_CHARACTERS = 100_000


class ConllWriter(Writer):
    suffix = ".conll"

    def files(self, documents: Iterable[Document], stem: str) -> Iterator[tuple[str, str]]:
        documents = list(documents)
        added = {layer: None for each in documents for layer in list(entity_layers(each))[1:]}
        layers = [*added, ENTITIES]  # The last column is the main one.
        are_tokens = _are_tokenised([each.text or "" for each in documents if not each.segmented])
        keeps_spacing = not all(
            x.segmented or (are_tokens and _is_a_sentence(x)) for x in documents
        )
        blocks = [
            list(_sentences(x, layers, x.segmented or are_tokens, keeps_spacing=keeps_spacing))
            for x in documents
        ]
        names = [layer.partition(":")[2] for layer in added]
        headings = ["token", *([spacing.HEADING] if keeps_spacing else []), *names, "tag"]
        lines = ["\t".join(headings)] if added else []
        has_documents = len(blocks) > 1 and any(len(each) > 1 for each in blocks)
        for document, sentences in zip(documents, blocks, strict=True):
            if keeps_spacing or (has_documents and sentences):
                lines += _opening(document, len(layers), keeps_spacing=keeps_spacing)
            lines += chain.from_iterable(sentences)
        yield stem + self.suffix, "".join(f"{line}\n" for line in lines)

    def restored(self, reading: Reading, documents: list[Document]) -> list[Document]:
        written = (reading.data() or b"").decode(reading.settings.encoding, "replace")
        found = spacing.restored(documents, written) if documents else None
        if found is None:
            return documents
        for field in (spacing.HEADING, "2"):  # The column goes by its heading, or by its number.
            reading.summary.ignored.pop(field, None)
        return found


WRITER = ConllWriter


def sentence_lines(columns: Iterable[Sequence[str]], delimiter: str = "\t") -> list[str]:
    """A row for each token, and then a blank line."""
    return [*map(delimiter.join, zip(*columns, strict=True)), ""]


def iob2_tags(entities: Sequence[Entity], token_starts: Sequence[int]) -> list[str]:
    """The entities must not overlap."""
    return [tag.name for tag in tags_of(SCHEMES["iob2"], entities, token_starts)]


def _opening(document: Document, tag_columns: int, *, keeps_spacing: bool) -> list[str]:
    cells = [DOCUMENT_START, *["O"] * tag_columns]
    if keeps_spacing:
        text = document.text or ""
        cells.insert(1, spacing.opening_cell(document.name, text.removesuffix(text.lstrip())))
    return ["\t".join(cells), ""]


def _are_tokenised(texts: Sequence[str]) -> bool:
    """Whether their punctuation stands apart, as in texts that were converted from tokens."""
    sample = "\n".join(texts)[:_SAMPLE_CHARACTERS]
    return len(re.findall(_JOINED, sample)) <= len(re.findall(_APART, sample))


def _is_a_sentence(document: Document) -> bool:
    """Whether a tokenised text comes back as it is from its tokens alone."""
    text = document.text or ""
    spans = token_spans(text, (0, len(text)))
    starts, ends = {start for start, _ in spans}, {end for _, end in spans}
    entities = chain.from_iterable(entity_layers(document).values())
    is_plain = document.name is None and text.split(" ") == text.split()
    return is_plain and all(each.start in starts and each.end in ends for each in entities)


def _sentences(
    document: Document, layers: Sequence[str], is_tokenised: bool, *, keeps_spacing: bool
) -> Iterator[list[str]]:
    text, own = document.text or "", entity_layers(document)
    flats = [
        outermost(x for x in own.get(layer, []) if x.covered(text).strip()) for layer in layers
    ]
    tokens = _tokens(text, [each for entities in flats for each in entities], is_tokenised)
    starts = [start for start, _ in tokens]
    tags = [iob2_tags(entities, starts) for entities in flats]
    openings = {bisect_left(starts, at) for at, _ in sentence_spans(text, is_tokenised)}
    # No sentence ends inside an entity.
    cuts = {n for n in openings if n < len(tokens) and all(x[n][0] != "I" for x in tags)}
    cuts |= {0, len(tokens)}
    columns = [[text[start:end] for start, end in tokens], *tags]
    if keeps_spacing:
        gaps = (text[end:start] for (_, end), (start, _) in pairwise([*tokens, (len(text), 0)]))
        columns.insert(1, [spacing.cell(x, ends_sentence=n in cuts) for n, x in enumerate(gaps, 1)])
    for first, last in pairwise(sorted(cuts)):
        yield sentence_lines(column[first:last] for column in columns)


def outermost(entities: Iterable[Entity]) -> list[Entity]:
    """Those that one column can hold: of any that overlap, the first and longest."""
    kept: list[Entity] = []
    for each in sorted(entities, key=lambda each: (each.start, -each.end)):
        is_free = not kept or kept[-1].end <= each.start
        if is_free and not each.fragments:
            kept.append(each)
    return kept


def _tokens(text: str, entities: list[Entity], is_tokenised: bool) -> list[Span]:
    """A word is cut where an entity starts or ends within it."""
    edges = sorted({edge for each in entities for edge in (each.start, each.end)})
    tokens: list[Span] = []
    for word in (_TOKEN if is_tokenised else WORD).finditer(text):
        start, end = word.span()
        inner = edges[bisect_left(edges, start + 1) : bisect_left(edges, end)]
        tokens += pairwise([start, *inner, end])
    return tokens
