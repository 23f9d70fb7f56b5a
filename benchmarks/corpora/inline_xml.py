"""Inline XML with the MedTxt tags. The size is the number of articles."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from annogate import model
from annogate.formats.conll.writing import iob2_tags

from .documents import CERTAINTIES, Document, Entity, Shape, gold_documents, sides
from .files import write_lines

TAGS = (
    "d",
    "a",
    "c",
    "f",
    "timex3",
    "t-test",
    "t-key",
    "t-val",
    "m-key",
    "m-val",
    "r",
    "cc",
)
TAGS_WITH_CERTAINTY = ("d", "t-test", "m-key", "r")
# About 1,900 characters and 130 tags.
ARTICLE = Shape(sentences=24, words=12, entity_chance=0.63, relation_chance=0, labels=TAGS)
DOCTYPE = ('<?xml version="1.0" encoding="utf-8"?>', '<!DOCTYPE root SYSTEM "dtd.dtd">')
DTD = [
    "<!ELEMENT root (articles)>",
    "<!ELEMENT articles (article+)>",
    f"<!ELEMENT article (#PCDATA | {' | '.join(TAGS)})*>",
    "<!ATTLIST article id ID #REQUIRED>",
    *(f"<!ELEMENT {tag} (#PCDATA)>" for tag in TAGS),
    *(
        f"<!ATTLIST {tag} certainty ({' | '.join(CERTAINTIES)}) #REQUIRED>"
        for tag in TAGS_WITH_CERTAINTY
    ),
]


def write(folder: Path, size: int) -> None:
    _write_articles(folder, dict(sides(size, ARTICLE)))


def with_training(folder: Path, size: int) -> None:
    """Adds a training set, and the same data in the layout that `compat mednlp finer` reads."""
    articles = dict(sides(size, ARTICLE))
    training = list(gold_documents(size, ARTICLE, seed=1))
    _write_articles(folder, {**articles, "train": training})
    write_lines(
        folder / "iob/MedTxt-CR-EN-test-Subtask1-made-1.iob",
        _character_rows(articles["gold"], articles["system"]),
    )
    counts = Counter(
        f"{entity.label},{_certainty(entity)},{article.text.quote(entity)}"
        for article in training
        for entity in article.entities
    )
    write_lines(
        folder / "weights/MedTxt-CR-EN-training-entity_stat.csv",
        [
            "tag,mod,text,freq",
            *(f"{entity},{count}" for entity, count in counts.items()),
        ],
    )


def _write_articles(folder: Path, articles: dict[str, list[Document]]) -> None:
    write_lines(folder / "dtd.dtd", DTD)
    for side, documents in articles.items():
        write_lines(folder / f"{side}.xml", [*DOCTYPE, _root(documents)])
    # Real-MedNLP compares serialised lines: no prologue and no final newline.
    bare = _root(document._replace(entities=[]) for document in articles["gold"])
    (folder / "bare.xml").write_bytes(bare.encode())


def _certainty(entity: Entity) -> str:
    return entity.certainty if entity.label in TAGS_WITH_CERTAINTY else ""


def _root(documents: Iterable[Document]) -> str:
    return "\n".join(["<root>", "<articles>", *map(_article, documents), "</articles>", "</root>"])


def _article(document: Document) -> str:
    text, pieces, position = document.text.string, [], 0
    for entity in document.entities:
        start, end = document.text.offsets(entity)
        attribute = f' certainty="{entity.certainty}"' if _certainty(entity) else ""
        element = f"<{entity.label}{attribute}>{text[start:end]}</{entity.label}>"
        pieces += [text[position:start], element]
        position = end
    return f'<article id="{document.name}">\n{"".join(pieces)}{text[position:]}\n</article>'


def _character_tags(document: Document) -> list[str]:
    entities = [
        model.Entity(*document.text.offsets(each), _with_certainty(each))
        for each in document.entities
    ]
    return iob2_tags(entities, range(len(document.text.string)))


def _with_certainty(entity: Entity) -> str:
    return f"{entity.label} mod={entity.certainty}" if _certainty(entity) else entity.label


def _character_rows(gold: list[Document], system: list[Document]) -> Iterator[str]:
    for pair in zip(gold, system, strict=True):
        yield "%"
        columns = zip(pair[0].text.string, *map(_character_tags, pair), strict=True)
        for character, expected, found in columns:
            yield ("%" if character == "\n" else f"{character}\t{expected}\t{character}\t{found}")
