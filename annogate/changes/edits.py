"""What a change did to the sentences of each file, whatever it did to their annotations."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress

from msgspec import Struct, field

from annogate.changes.slides import LabelCodes, displaced
from annogate.corpus.listing import File
from annogate.layers import layer_named
from annogate.model import ENTITIES, LABELS, Document, Entity, Tags, kind_of, labels_of
from annogate.multisets import unshared
from annogate.scores.label_bag import LabelBag
from annogate.text.sentences import line_spans, sentence_spans

_KEYS_SAMPLED = 50
_WORDS = r"[^\W\d]\W? [^\W\d]|[^\0-\x7f]"
"""Two words in a row, or a character that no id has."""

Row = tuple[str, str]
"""A text and its label."""
Labels = dict[tuple[str, str], int]
"""A count for each layer and label."""
Relabelled = dict[tuple[str, str, str, str], int]
"""How often one label became another: by the base's path, the layer and the two labels."""
Unpaired = dict[tuple[str, str, str], int]
"""How many annotations are gone or have moved: by the base's path, the layer and the label."""
_Text = tuple[str, bool]
"""A document's text, and whether each of its lines is a sentence."""


class FileEdit(Struct):
    """One version of a file that a change touched. A row, a tree or a record is a sentence here."""

    file: File
    is_old: bool
    partner: str | None = None
    """The path of its other version."""
    documents: int = 0
    sentences: int = 0
    characters: int = 0
    is_list: bool = False
    """It is a list of sentences or records, and not one running text."""
    is_segmented: bool = False
    has_texts: bool = True
    """False for a table whose rows may be known by ids alone, which other tables use too."""
    labels: Labels = {}
    surplus: list[str] = []
    """Its sentences that the other version lacks: gone if it is old, and added if it is new."""
    positions: list[int] = []
    """Where each of those stands among the sentences."""
    rows: dict[str, Row] = {}
    """In a table with ids and texts: by id."""
    rows_in_order: list[Row] = []
    """In a table whose rows are known by their texts."""
    displaced: dict[str, int] = {}
    """In a new version with the old text: by layer, the tokens or rows whose labels have slid."""


class _Version(Struct):
    """What has been read so far of one version of a file."""

    edit: FileEdit
    texts: list[_Text] = []
    copies: list[_Text] = []
    """Those of the records that the reader merged into an earlier one."""
    labels: defaultdict[str, LabelBag] = field(default_factory=lambda: defaultdict(LabelBag))
    tags: list[Tags] = []
    classes: dict[str, list[tuple[str | None, Sequence[Entity]]]] = {}
    """By layer: each table's text and labels, or None and the labels of a record."""

    def classes_in_order(self, layer: str) -> Iterator[str]:
        for text, entities in self.classes.get(layer, ()):
            if text is None:
                yield "\n".join(sorted(labels_of(entities)))
            else:
                yield from _labels_by_row(text, entities)


class EditTracker:
    """For one job. It takes each document as it is read."""

    def __init__(self) -> None:
        self._versions: dict[tuple[str, bool], _Version] = {}

    def open(self, file: File, *, is_old: bool, partner: str | None) -> None:
        self._versions[file.path, is_old] = _Version(FileEdit(file, is_old, partner))

    def take(self, document: Document, file: File, *, is_old: bool) -> None:
        version = self._versions[file.path, is_old]
        edit, text = version.edit, _text_of(document)
        edit.documents += 1
        edit.is_segmented = document.segmented
        edit.is_list = document.segmented or edit.documents > 1
        version.texts.append(text)
        version.copies += [text] * document.copies
        if document.tags:
            version.tags.append(document.tags)
        for layer, entities in ((document.layer, document.entities), *document.added.items()):
            if kind_of(layer) == LABELS:
                rows = None if document.is_record else document.text or ""
                version.classes.setdefault(layer, []).append((rows, entities))
        for layer, annotations in document.layers():
            if layer_named(layer).has_labels:
                version.labels[layer].add(annotations)
        if document.row_texts is not None:
            ids = (document.text or "").split("\n")
            edit.rows = dict(zip(ids, _rows(document, document.row_texts), strict=False))
        elif document.layer == LABELS and not document.is_record:
            edit.has_texts = _are_texts(document.text or "")
            if edit.has_texts:
                edit.rows_in_order = _rows(document, (document.text or "").split("\n"))

    def finish(self, without: Iterable[str] = ()) -> list[FileEdit]:
        """`without` are old files that turned out to have no part in the corpus."""
        for path in without:
            del self._versions[path, True]
        olds = [each for each in self._versions.values() if each.edit.is_old]
        news = [each for each in self._versions.values() if not each.edit.is_old]
        for each in (*olds, *news):
            each.texts += each.copies
            each.edit.labels = {
                (layer, label): count
                for layer, labels in each.labels.items()
                for label, count in labels.counts().items()
            }
        # Most edits leave the text alone, and then it need not be cut into sentences.
        if [each.texts for each in olds] != [each.texts for each in news]:
            before = [_sentences(each.texts) for each in olds]
            after = [_sentences(each.texts) for each in news]
            had, has = (list(chain.from_iterable(each)) for each in (before, after))
            gone, added = unshared(*_between_common_ends(had, has))
            differing = {*gone, *added}
            _find_surplus(olds, before, _copies(differing, has))
            _find_surplus(news, after, _copies(differing, had))
        elif len(olds) == len(news) == 1:
            news[0].edit.displaced = _displaced(olds[0], news[0])
        return [each.edit for each in self._versions.values()]


def _displaced(old: _Version, new: _Version) -> dict[str, int]:
    codes = LabelCodes()
    found = {ENTITIES: displaced(codes.of_tokens(old.tags), codes.of_tokens(new.tags))}
    for layer, classes in new.classes.items():
        if classes != old.classes.get(layer):
            columns = (codes.of_rows(each.classes_in_order(layer)) for each in (old, new))
            found[layer] = displaced(*columns)
    return {layer: count for layer, count in found.items() if count}


def _between_common_ends(old: list[str], new: list[str]) -> tuple[list[str], list[str]]:
    from rapidfuzz.distance import Postfix, Prefix

    start = Prefix.similarity(old, new)
    end = min(Postfix.similarity(old, new), len(old) - start, len(new) - start)
    return old[start : len(old) - end], new[start : len(new) - end]


def _copies(wanted: set[str], sentences: list[str]) -> dict[str, int]:
    return dict.fromkeys(wanted, 0) | Counter(filter(wanted.__contains__, sentences))


def _find_surplus(
    versions: Sequence[_Version], sentences: Sequence[list[str]], others: dict[str, int]
) -> None:
    """Note each version's sentences for which the other side has no copy left.

    `others` has that side's copies of each sentence whose count differs, and is used up.
    """
    for version, own in zip(versions, sentences, strict=True):
        edit = version.edit
        edit.sentences, edit.characters = len(own), sum(map(len, own))
        for position in compress(range(len(own)), map(others.__contains__, own)):
            if others[sentence := own[position]]:
                others[sentence] -= 1
            else:
                edit.positions.append(position)
                edit.surplus.append(sentence)


def sentences_of(document: Document) -> list[str]:
    return _sentences([_text_of(document)]) * (1 + document.copies)


def _text_of(document: Document) -> _Text:
    if document.row_texts is not None:
        return "\n".join([" ".join(text.split()) for text in document.row_texts]), True
    return document.text or "", document.segmented


def _are_texts(keys: str) -> bool:
    """Whether a table's rows are known by words, and not by codes or their positions."""
    sample = keys.split("\n", _KEYS_SAMPLED)[:-1]
    return 2 * sum(bool(re.search(_WORDS, key)) for key in sample) > len(sample)


def _rows(table: Document, texts: Sequence[str]) -> list[Row]:
    return list(zip(texts, _labels_by_row(table.text or "", table.entities), strict=False))


def _labels_by_row(text: str, entities: Iterable[Entity]) -> list[str]:
    labels: defaultdict[int, list[str]] = defaultdict(list)
    for entity in entities:
        labels[entity.start].append(entity.label)
    return ["\n".join(sorted(labels[start])) for start, _ in line_spans(text)]


def _sentences(texts: Iterable[_Text]) -> list[str]:
    found: list[str] = []
    for text, is_segmented in texts:
        if is_segmented:
            found += filter(None, text.split("\n"))
        else:
            found += [text[start:end].rstrip() for start, end in sentence_spans(text)]
    return found
