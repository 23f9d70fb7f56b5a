"""Which of the candidate's documents stands for which of the baseline's."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence

from msgspec import Struct

from annogate.errors import CannotJudge
from annogate.matching.joining import joined, split_into_sentences
from annogate.matching.pairs import Terms
from annogate.model import ENTITIES, Document
from annogate.text.pairing import pair_equal, pair_similar, unpaired
from annogate.text.sentences import squeezed
from annogate.wording import counted

DocumentPair = tuple[Document | None, Document | None]
"""A baseline document and its candidate. Either may be None."""


class Named(Struct, frozen=True, gc=False):
    """A document, with the name of its file within the corpus."""

    document: Document
    file_name: str
    alone: bool
    """It is the only document in its file."""

    @property
    def name(self) -> str | None:
        return self.document.name or (self.file_name if self.alone else None)


def pair_documents(
    old: Sequence[Named],
    new: Sequence[Named],
    terms: Terms,
    *,
    same_file: bool,
    pooled: bool = False,
) -> list[DocumentPair]:
    """Pair by name and text, then by text, by name, and last by position or similarity. In a
    change, a similar text comes before a name.

    `same_file` says that the two sides are one file each, and are known to belong together.
    `pooled` says that sentences or rows have moved among the files.
    """
    olds, news = [each.document for each in old], [each.document for each in new]
    if same_file and len(old) == 1 == len(new) and not pooled:
        names = olds[0].name, news[0].name
        if None in names or names[0] == names[1] or not terms.same_format:
            return [(olds[0], news[0])]
    if not (old and new):
        return _pairs(olds, news, {})
    if same_file and not terms.mode.follows_edits:
        if all(each.text is None or each.lacks_tokens for each in news):
            return _pair_without_texts(olds, news)
        # A quote is looked for in its own sentence, so such answers are never joined.
        if any(each.unplaced is not None for each in news) and len(news) > len(olds):
            olds = _sentences(olds)
            old = [Named(each, old[0].file_name, alone=False) for each in olds]
    if len(old) != len(new) and _can_join(olds, news) and _characters(olds) == _characters(news):
        return [(joined(olds), joined(news))]

    pairing = pair_equal(
        [(each.name, each.document.text) for each in old],
        [(each.name, each.document.text) for each in new],
    )
    if terms.mode.follows_edits:
        return _pair_with_past(old, new, pairing, terms, same_file=same_file, pooled=pooled)
    if len(pairing) == len(old) == len(new):
        return _pairs(olds, news, pairing)
    by_content = not _names_decide(old, new, terms, bool(pairing))
    if by_content:
        pairing = pair_equal([*map(_content, olds)], [*map(_content, news)], pairing)
    pairing = pair_equal(_distinct_names(old), _distinct_names(new), pairing)
    if not by_content:
        return _pairs(olds, news, pairing)
    return _pair_the_rest(olds, news, pairing, terms, same_file)


def _pair_with_past(
    old: Sequence[Named],
    new: Sequence[Named],
    pairing: dict[int, int],
    terms: Terms,
    *,
    same_file: bool,
    pooled: bool,
) -> list[DocumentPair]:
    olds, news = [each.document for each in old], [each.document for each in new]
    if pooled:
        # A table's text is its ids, which stay when its rows go to another file.
        pairing = {n: o for n, o in pairing.items() if olds[o].row_texts == news[n].row_texts}
    # Copies of a text may be annotated differently; each goes to its own old self.
    for key in (_annotated, _content):
        old_rest, new_rest = unpaired(olds, news, pairing)
        if old_rest and new_rest:
            pairing = pair_equal(_keys(olds, old_rest, key), _keys(news, new_rest, key), pairing)
    old_rest, new_rest = unpaired(olds, news, pairing)
    if pooled:  # The unpaired streams of each layer are scored as one document.
        for layer in dict.fromkeys(each.layer for each in olds):
            old_pool, new_pool = (
                {n: side[n] for n in rest if side[n].layer == layer and _is_stream(side[n])}
                for side, rest in ((olds, old_rest), (news, new_rest))
            )
            if old_pool and new_pool:
                others = (
                    [each for n, each in enumerate(old) if n not in old_pool],
                    [each for n, each in enumerate(new) if n not in new_pool],
                )
                whole = joined([*old_pool.values()]), joined([*new_pool.values()])
                return [*pair_documents(*others, terms, same_file=False, pooled=True), whole]

    namesakes = pair_equal(_distinct_names(old), _distinct_names(new), pairing)
    if len(namesakes) > len(pairing) and len(old_rest) + len(new_rest) > 2:
        similar = pair_similar(_texts(olds), _texts(news), pairing, namesakes=namesakes)
        # Those with no name to go by are left to be joined, if they can be.
        named = set(namesakes.values())
        namesakes = {n: o for n, o in similar.items() if n in namesakes or o in named}
    return _pair_the_rest(olds, news, namesakes, terms, same_file)


def _pair_without_texts(olds: list[Document], news: list[Document]) -> list[DocumentPair]:
    """System output pairs by id, by the position that it gives, or else in order."""
    pairing = pair_equal([each.name for each in olds], [each.name for each in news])
    positions = [each.position for each in news]
    if not pairing:
        if all(each.lacks_tokens for each in news) and _can_join(olds, news):
            if len(olds) != len(news) and all(each.chains is None for each in news):
                return [(joined(olds), joined(news))]
        elif len(news) > len(olds) or any((each or 0) >= len(olds) for each in positions):
            olds = _sentences(olds)  # It answers more documents than the gold has.
    if pairing or any(each is not None for each in positions):
        return _pairs(olds, news, pair_equal(range(len(olds)), positions, pairing))
    if len(olds) == len(news):
        return _pairs(olds, news, {index: index for index in range(len(news))})
    lines = [(each.line or 0) - 1 for each in news]
    if lines[-1] == len(olds) - 1 and len(set(lines)) == len(lines):
        # It has a line for each document, and some could not be read.
        return _pairs(olds, news, pair_equal(range(len(olds)), lines))
    if all(each.name for each in (*olds, *news)):
        return _pairs(olds, news, {})
    raise CannotJudge(
        f"{news[0].path} has {counted(len(news), 'answer')} with no text or id that the gold has, "
        f"and {olds[0].path} has {counted(len(olds), 'document')}, so they cannot pair in order. "
        "Give each answer its document's id or text, or give one for each document."
    )


def _sentences(documents: list[Document]) -> list[Document]:
    """A document for each sentence, if these are plain streams of sentences."""
    if all(_is_stream(d) and d.layer == ENTITIES and not d.chains for d in documents):
        return [sentence for each in documents for sentence in split_into_sentences(each)]
    return documents


def _is_stream(document: Document) -> bool:
    """Whether it is a run of sentences, rows or trees, whose bounds mean little."""
    return document.segmented and not document.is_record and document.text is not None


def _keys(
    documents: list[Document], wanted: list[int], key: Callable[[Document], Hashable]
) -> list[Hashable]:
    """The key of each `wanted` document, and None for the others."""
    keys: list[Hashable] = [None] * len(documents)
    for index in wanted:
        keys[index] = key(documents[index])
    return keys


def _names_decide(
    old: Sequence[Named], new: Sequence[Named], terms: Terms, any_agrees: bool
) -> bool:
    """Whether, in system output, a document under another name is another document."""
    if not terms.same_format or any(each.name is None for each in (*old, *new)):
        return False
    # Ids that never agree were handed out afresh by some tool, and say nothing.
    return any_agrees or all(each.document.name is None for each in old)


def _pair_the_rest(
    olds: list[Document],
    news: list[Document],
    pairing: dict[int, int],
    terms: Terms,
    same_file: bool,
) -> list[DocumentPair]:
    old_rest, new_rest = unpaired(olds, news, pairing)
    if same_file and not terms.mode.follows_edits and len(old_rest) == len(new_rest):
        return _pairs(olds, news, pairing | dict(zip(new_rest, old_rest, strict=True)))

    rest = [olds[index] for index in old_rest], [news[index] for index in new_rest]
    if _can_join(*rest) and (same_file or not terms.same_format or _share_a_sentence(*rest)):
        paired: list[DocumentPair] = [
            (olds[old], news[new]) for new, old in sorted(pairing.items())
        ]
        return [*paired, (joined(rest[0]), joined(rest[1]))]
    return _pairs(olds, news, pair_similar(_texts(olds), _texts(news), pairing))


def _pairs(
    olds: list[Document], news: list[Document], pairing: dict[int, int]
) -> list[DocumentPair]:
    pairs: list[DocumentPair] = [
        (olds[pairing[index]] if index in pairing else None, new) for index, new in enumerate(news)
    ]
    return pairs + [(olds[index], None) for index in unpaired(olds, news, pairing)[0]]


def _can_join(olds: list[Document], news: list[Document]) -> bool:
    """Whether one side is a stream of sentences, in which document bounds mean little."""
    if not (olds and news) or any(
        each.layer != ENTITIES or each.text is None or each.unplaced is not None
        for each in (*olds, *news)
    ):
        return False
    return all(each.segmented for each in olds) or all(each.segmented for each in news)


def _share_a_sentence(olds: list[Document], news: list[Document]) -> bool:
    old, new = (
        {line for d in side for line in (d.text or "").split("\n")} for side in (olds, news)
    )
    return bool(old & new - {""})


def _texts(documents: list[Document]) -> list[str]:
    return ["\n".join(each.parts()) for each in documents]


def _characters(documents: list[Document]) -> str:
    return "".join([squeezed(each.text or "") for each in documents])


def _content(document: Document) -> Hashable:
    if document.text is None:
        return None
    return document.layer, squeezed(document.text), *(document.row_texts or ())


def _annotated(document: Document) -> Hashable:
    layers = frozenset(
        (name, frozenset(each)) for name, each in document.span_layers().items() if each
    )
    return None if document.text is None else (_content(document), layers)


def _distinct_names(documents: Sequence[Named]) -> list[str | None]:
    """The names, less any that several documents share."""
    names = [each.name for each in documents]
    copies = Counter(names)
    return [name if copies[name] == 1 else None for name in names]
