"""Reads texts with labels as a table, and texts with tags as records of tokens."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from annogate.formats.converted import convert
from annogate.formats.failures import Failures
from annogate.formats.faults import syntax
from annogate.formats.lines.files import class_of, class_of_folder, group_of, holds_tags
from annogate.formats.lines.layouts import (
    TAGS,
    Example,
    Layout,
    fasttext,
    has_marked_pairs,
    layout_of,
    lines_of,
    marked_pairs,
    sample_of,
)
from annogate.formats.reading import Reading
from annogate.formats.table import faults
from annogate.formats.table.documents import documents
from annogate.formats.table.table import LIST_SEPARATOR, Table
from annogate.formats.tokens import Tokens
from annogate.model import Document, Place

_HEAD_CHARACTERS = 1 << 16


def read(reading: Reading) -> Iterator[Document]:
    written = reading.text()
    if written is None:
        return
    group = group_of(reading.path, reading.side.source)
    paths = group.others if group and group.path == reading.path else ()
    texts = [reading.companion(path).text() for path in paths]
    if None in texts:
        return
    columns = {path: lines_of(text or "") for path, text in zip(paths, texts, strict=True)}
    lines, sample = lines_of(written), sample_of(written[:_HEAD_CHARACTERS])
    if paths and class_of(reading.path) != class_of(paths[0]):
        yield from _by_class(reading, {reading.path: lines, **columns})
        return
    label = None if paths else class_of_folder(reading.path, reading.side.source)
    if label and (group or not layout_of(sample)):
        yield from _in_class_folder(reading, " ".join(written.split()), label)
        return
    failures = Failures(reading)
    examples: Sequence[Example | None]
    if not paths and has_marked_pairs(sample):
        examples = _with_relations(written, failures)
    elif not paths and (layout := layout_of(sample)):
        examples = _parsed(lines, layout, failures)
    elif _are_aligned(reading, lines, columns):
        examples = _joined(lines, *columns.values(), has_tags=holds_tags(sample))
    else:
        return
    for document in _documents(reading, examples, failures):
        if paths and document.locate_text:
            document.locate_text = partial(_place_in, paths[0], document.locate_text)
        yield document


def _documents(
    reading: Reading, examples: Sequence[Example | None], failures: Failures
) -> Iterator[Document]:
    if any(each and TAGS in each for each in examples):
        failures.report(len(examples))
        if converted := convert(reading, examples):
            yield from Tokens().read(converted.reading)
    elif any(examples):
        yield from documents(reading, _table(reading, examples), failures)
    else:
        reading.report(syntax("the file has no labels", "Write one on each line."))


def _place_in(path: str, locate_text: Callable[[int], Place], offset: int) -> Place:
    return Place(path, locate_text(offset).line)


def _parsed(lines: list[str], layout: Layout, failures: Failures) -> list[Example | None]:
    examples = [layout(line) if line else None for line in lines]
    for number, (line, example) in enumerate(zip(lines, examples, strict=True), 1):
        if line and example is None:
            hint = "Give it its labels or tags, or join it to the line above."
            failures.lose(line, syntax("the line is not laid out like the others", hint), number)
    return examples


def _with_relations(text: str, failures: Failures) -> list[Example | None]:
    examples = marked_pairs(text)
    rows = zip(lines_of(text), examples, [None, *examples], strict=False)
    for number, (line, example, above) in enumerate(rows, 1):
        is_relation = above and above["labels"] == [line]
        if line and not (example or is_relation or line.startswith("Comment")):
            fault = syntax("the line is no marked sentence, relation or comment", "Correct it.")
            failures.lose(line, fault, number)
    return examples


def _are_aligned(reading: Reading, lines: list[str], others: dict[str, list[str]]) -> bool:
    """Blank lines at the end of a file do not count."""
    for path, other in others.items():
        if any(lines[len(other) :]) or any(other[len(lines) :]):
            hidden = "\n".join([*lines, *other])
            reading.lose(hidden, faults.line_count(len(lines), path, len(other)))
            return False
    return True


def _joined(
    lines: list[str], texts: Sequence[str] = (), intents: Sequence[str] = (), *, has_tags: bool
) -> list[Example | None]:
    examples: list[Example] = [
        {TAGS: line.split()} if has_tags else fasttext(line) or {"labels": [line]} for line in lines
    ]
    for example, text in zip(examples, texts, strict=False):
        example |= {"tokens": text.split()} if has_tags else {"text": text}
    for example, intent in zip(examples, intents, strict=False):
        example["intent"] = intent
    return [each if any(map(any, each.values())) else None for each in examples]


def _table(reading: Reading, examples: Sequence[Example | None]) -> Table:
    rows = {number: each for number, each in enumerate(examples, 1) if each}
    has_several = any(len(each["labels"]) > 1 for each in rows.values())
    separator = reading.settings.label_separator or (LIST_SEPARATOR if has_several else None)
    columns = {
        "text": [str(each.get("text", "")) for each in rows.values()],
        "label": [(separator or "").join(each["labels"]) for each in rows.values()],
    }
    # fastText predicts labels alone, or each with its probability.
    if all(re.fullmatch(r"[\d.e\s-]*", text) for text in columns["text"]):
        del columns["text"]
    cells = list(map(list, zip(*columns.values(), strict=True)))
    return Table(headings=list(columns), rows=cells, lines=list(rows), separator=separator)


def _by_class(reading: Reading, files: dict[str, list[str]]) -> Iterator[Document]:
    """The files are one table, so that a text which moves to another has changed its label."""
    places, rows = [], []
    for path, lines in files.items():
        label = class_of(path) or ""
        places += [Place(path, number) for number, line in enumerate(lines, 1) if line]
        rows += [[line, label] for line in lines if line]
    table = Table(headings=["text", "label"], rows=rows, lines=list(range(len(rows))))
    for document in documents(reading, table):
        document.locate = partial(_place_among, places, document.locate)
        if document.locate_text:
            document.locate_text = partial(_place_among, places, document.locate_text)
        yield document


def _in_class_folder(reading: Reading, text: str, label: str) -> Iterator[Document]:
    if text:
        table = Table(headings=["text", "label"], rows=[[text, label]], lines=[1])
        yield from documents(reading, table)
    else:
        reading.report(syntax("the file has no text", "Restore it, or delete the file."))


def _place_among(places: list[Place], locate: Callable[..., Place], *what: object) -> Place:
    return places[locate(*what).line or 0]
