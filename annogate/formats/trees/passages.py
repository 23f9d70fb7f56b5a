"""Cuts a file of Penn brackets where trees start, so that one unbalanced tree spoils no other."""

import re
from collections.abc import Iterator

from msgspec import Struct

from annogate.formats.trees import COMMENT_LINE
from annogate.formats.trees.labels import WRAPPERS

SPACE = " \t\r\n\f\v"
"""A no-break space is part of a word."""

_COMMENT = re.compile(f"\n{COMMENT_LINE}")
_PROBABILITY = re.compile(r" \(p=[-+.\de]++\)")
"""NLTK's parsers print one after each tree."""
_MARGIN = re.compile(r"\n[ \t]*+\(")
_AFTER_LABEL = re.compile(f"[{SPACE}()]")


class Passage(Struct, gc=False):
    """The text from a bracket at the left margin to the next one: as a rule, one tree."""

    line: int
    text: str
    """Without that first bracket."""
    unclosed: int
    """Opening brackets less closing ones."""

    @property
    def label(self) -> str:
        return _AFTER_LABEL.split(self.text[:100].lstrip(SPACE), maxsplit=1)[0].lower()


def cut(text: str) -> tuple[str, Iterator[Passage]]:
    """What stands before the first bracket, and the passages. Comments are blanked."""
    text = _COMMENT.sub("\n", "\n" + (text if "\n" in text else text.replace("\r", "\n")))
    if "=" in text:  # This search is much the quicker.
        text = _PROBABILITY.sub("", text)
    if (first := text.find("(")) < 0:
        return text[1:], iter(())
    margin = _MARGIN.search(text)
    parts = text.split(margin[0] if margin else "\n(")
    if first < len(parts[0]):  # The first bracket is not at the margin.
        parts[0] = parts[0][first + 1 :]
    else:
        del parts[0]
    return text[1:first], _joined(_numbered(parts, text.count("\n", 0, first)))


def _numbered(parts: list[str], line: int) -> Iterator[Passage]:
    for part in parts:
        yield Passage(line, part, 1 + part.count("(") - part.count(")"))
        line += part.count("\n") + 1


def _joined(passages: Iterator[Passage]) -> Iterator[Passage]:
    """Join the passages of a tree whose inner lines are not indented."""
    waiting: list[Passage] = []
    unclosed = 0
    for passage in passages:
        if not waiting and passage.unclosed <= 0:
            yield passage
            continue
        if waiting and _starts_afresh(passage, waiting[0]):
            yield from _never_closed(waiting, unclosed)
            waiting, unclosed = [], 0
        waiting.append(passage)
        unclosed += passage.unclosed
        if unclosed <= 0:
            yield _whole(waiting, unclosed)
            waiting, unclosed = [], 0
    yield from _never_closed(waiting, unclosed)


def _starts_afresh(passage: Passage, opener: Passage) -> bool:
    """Whether it is a new tree, though the one before has not been closed."""
    return passage.label in WRAPPERS or (
        passage.label == opener.label and not _has_only_labels(opener)
    )


def _never_closed(passages: list[Passage], unclosed: int) -> list[Passage]:
    return [_whole(passages, unclosed)] if passages and _has_only_labels(passages[0]) else passages


def _has_only_labels(passage: Passage) -> bool:
    """Whether it opens with labels alone, so that their children must be on the lines below."""
    return ")" not in passage.text[:100]


def _whole(passages: list[Passage], unclosed: int) -> Passage:
    return Passage(passages[0].line, "\n(".join([each.text for each in passages]), unclosed)
