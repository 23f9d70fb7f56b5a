"""From inline XML to one IOB tag for each character."""

import sys
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Any
from xml.etree import ElementTree

from annogate.compat.mednlp.entities import score_xml, shortened
from annogate.compat.running import Run, print_utf8
from annogate.formats.conll.writing import iob2_tags, outermost, sentence_lines
from annogate.formats.reading import Reading, Side
from annogate.formats.xml.reader import read
from annogate.matching.pairs import ScoredPair
from annogate.model import Document, Entity
from annogate.settings import Settings
from annogate.sources.memory import Memory
from annogate.wording import counted


def convert_xml_to_iob(
    root: Any, tagset: str = "all", attrib: bool = False
) -> tuple[list[list[str]], list[list[str]]]:
    """The characters and the tags of each line of each article, from a parsed tree or its root.

    Of nested tags, the outermost is kept.
    """
    data = ElementTree.tostring(root.getroot() if hasattr(root, "getroot") else root)
    side = Side(Memory({"tree": data}), Settings(tagset=tagset, with_attributes=attrib))
    characters, tags = [], []
    for article in read(Reading(side, "tree")):
        text = article.text or ""
        article_tags = iob2_tags(_outer_entities(article, shortened), range(len(text)))
        for start, line in _lines(article):
            characters.append(list(line))
            tags.append(article_tags[start : start + len(line)])
    return characters, tags


def iob(run: Run, path: str, ref: str) -> None:
    comparison = score_xml(run, ref, path, _rows, tagset="all", with_attributes=True)
    articles = comparison.observed[_rows]
    if run.exit_code or not all(articles):
        run.skip(path, "its articles and their texts must be those of the reference")
        return
    print_utf8("".join(rows for rows, _ in articles).encode())
    if nested := sum(count for _, count in articles):
        print(f"Left out, as IOB cannot nest: {counted(nested, 'inner tag')}.", file=sys.stderr)


def _rows(pair: ScoredPair) -> tuple[str, int] | tuple[()]:
    """An article as the toolkit's IOB, which has no blanks, and how many tags it cannot hold.

    Nothing, if its text is not the same on both sides.
    """
    gold, predicted = pair.baseline, pair.candidate
    if not (gold and predicted and gold.text == predicted.text):
        return ()
    sides = [_outer_entities(each, _with_modality) for each in (gold, predicted)]
    lines: list[str] = []
    for start, line in _lines(gold):
        kept = [start + index for index, character in enumerate(line) if not character.isspace()]
        characters = [line[offset - start] for offset in kept]
        expected, found = (iob2_tags(_within(x, start, start + len(line)), kept) for x in sides)
        lines += "%", *sentence_lines([characters, expected, characters, found])[:-1]
    nested = len(gold.entities) + len(predicted.entities) - sum(map(len, sides))
    return "".join(f"{line}\n" for line in lines), nested


def _within(entities: list[Entity], start: int, end: int) -> list[Entity]:
    first = bisect_right(entities, start, key=attrgetter("end"))
    return entities[first : bisect_left(entities, end, key=attrgetter("start"))]


def _with_modality(label: str) -> str:
    return " ".join(label.replace("_", " mod=", 1).split())


def _outer_entities(article: Document, spell: Callable[[str], str]) -> list[Entity]:
    return [Entity(each.start, each.end, spell(each.label)) for each in outermost(article.entities)]


def _lines(article: Document) -> Iterator[tuple[int, str]]:
    """Each line with its offset, from the first that is not empty."""
    text = article.text or ""
    start = len(text) - len(text.lstrip("\n"))
    for line in text[start:].removesuffix("\n").split("\n") if text[start:] else ():
        yield start, line
        start += len(line) + 1
