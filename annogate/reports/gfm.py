"""Pieces of GitHub Flavored Markdown in which users' text stays text.

A backslash is no defence: GitHub finds mentions, references and emoji after it has parsed the
Markdown, everywhere but in code. So whatever is not a plain word goes into a code span.
"""

import html
import re
from collections.abc import Iterable, Sequence
from itertools import count, groupby

from annogate.reports.listing import shortened
from annogate.reports.tables import Table
from annogate.wording import counted

_LONGEST_CODE = 300
_LONGEST_PROSE = 1_000

# A quotation is one word, and so is a setting with its value.
_WORD = re.compile(r'(?:"[^"]*"| = (?=["\[])|[^ ])+')
_PLAIN = re.compile(r"=|\(?[^\W_]+(?:[-.,'][^\W_]+)*%?\)?[.,;:?]?")
# Plain to Markdown, and yet a link to GitHub: an address, an issue or a commit.
_LINKED = re.compile(r"(?i)www\.|gh-\d|\b[0-9a-f]{7,}\b")
_LIST_MARKER = re.compile(r"^(\d+)([.)])(?= |$)")
_BACKTICKS = re.compile(r"`+")
_OWN_CODE = re.compile(r"`([-\w =]+)`([.,;:]?)")


def code(text: str) -> str:
    text = shortened(text, _LONGEST_CODE)
    return _span(text) if text else ""


def prose(sentence: str) -> str:
    """One of our sentences, which may have users' text anywhere in it."""
    pieces = []
    words = _WORD.findall(shortened(sentence, _LONGEST_PROSE))
    for is_plain, run in groupby(words, _is_plain):
        text = " ".join(run)
        if is_plain:
            pieces.append(text)
        else:
            body = text[:-1] if text[-1] in ".,;:?" and len(text) > 1 else text
            pieces.append(_span(body) + text[len(body) :])
    return _LIST_MARKER.sub(r"\1\\\2", " ".join(pieces))


def advice(hint: str) -> str:
    """As `prose`, for a next step, which marks its commands as code itself."""
    first, *rest = _OWN_CODE.split(hint)
    pieces = [prose(first)]
    for command, stop, words in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        pieces += [code(command) + stop, prose(words)]
    return " ".join(filter(None, pieces))


def cell(text: str) -> str:
    """A name or a label: as it is if it is plain words, and else as code."""
    return text if _is_plain_text(text) else code(text)


def in_summary(text: str) -> str:
    """As `cell`, for the summary of a fold."""
    if _is_plain_text(text):
        return text
    return f"<code>{html.escape(shortened(text, _LONGEST_CODE))}</code>"


def folded(summary: str, blocks: Iterable[str], *, is_open: bool = False) -> str:
    """The summary is HTML, where code spans do not work. Users' text needs `in_summary`."""
    body = joined(blocks)
    tag = "<details open>" if is_open else "<details>"
    start = f"{tag}<summary>{summary}</summary>"
    return f"{start}\n\n{body}\n\n</details>" if body else ""


def joined(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, blocks))


def grid(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int) -> str:
    """A table of cells that are Markdown already. Figures come last, and are set to the right."""

    def line(cells: Iterable[str]) -> str:
        # A pipe ends a cell even within a code span.
        return "| " + " | ".join(each.replace("|", "\\|") for each in cells) + " |"

    body = list(map(line, rows))
    rule = "|" + ":--|" * text_columns + "--:|" * (len(header) - text_columns)
    return "\n".join([line(header), rule, *body]) if body else ""


def table(source: Table, most: int) -> str:
    texts, body = source.text_columns, len(source.rows) - source.totals
    rows = [[*map(cell, row[:texts]), *row[texts:]] for row in source.rows[: min(most, body)]]
    rows += [[f"**{each}**" if each else "" for each in row] for row in source.rows[body:]]
    header = list(map(cell, source.header))
    return joined([grid(header, rows, texts), left_out(body - most, "row")])


def left_out(number: int, noun: str) -> str:
    return f"_{counted(number, f'more {noun}')} left out._" if number > 0 else ""


def _is_plain_text(text: str) -> bool:
    return len(text) <= _LONGEST_CODE and all(map(_is_plain, text.split(" ")))


def _is_plain(word: str) -> bool:
    return bool(_PLAIN.fullmatch(word)) and not _LINKED.search(word)


def _span(text: str) -> str:
    # A reader strips one blank from each end, if both ends have one and there is more than blanks.
    needs_blanks = "`" in (text[0], text[-1]) or (text[0] == text[-1] == " " and text.strip(" "))
    # The shortest that will do: GitHub's parser gives up on a fence of over 80.
    taken = {len(run) for run in _BACKTICKS.findall(text)}
    fence = "`" * next(length for length in count(1) if length not in taken)
    blank = " " if needs_blanks else ""
    return f"{fence}{blank}{text}{blank}{fence}"
