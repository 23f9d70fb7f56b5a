"""Merging the cells of one row that hold spans, together with the text that they are about."""

import ast
import json
from collections.abc import Mapping
from typing import Any

from annogate.formats.merging import Job, Three
from annogate.formats.records.cells import spans_in_cell
from annogate.formats.records.merging_spans import Context, counting_choices
from annogate.formats.records.merging_values import ValueMerger, parsed
from annogate.formats.records.verbatim import Node
from annogate.formats.span_placing import Placer
from annogate.text.lines import merge_texts


def merge_row(
    job: Job, text: tuple[int, Three[str]] | None, cells: Mapping[int, Three[str]], title: str
) -> dict[int, str] | None:
    """By column: the text, and those of the cells that hold spans. None if the texts conflict."""
    cells = {
        column: versions
        for column, versions in cells.items()
        if all(spans_in_cell(x.strip() or "[]", None, job.settings) is not None for x in versions)
    }
    merged, placer = {}, None
    if text and cells:
        column, texts = text
        if (merged_text := merge_texts(*texts)) is None:
            return None
        merged[column], placer = merged_text, Placer(texts, merged_text)
    context = Context(title, placer, None, counting_choices(job.settings))
    for column, versions in cells.items():
        nodes = versions.map(_node)
        source = ValueMerger(job).value(nodes, context, title) or "[]"
        same = (cell for cell, x in zip(versions, nodes, strict=True) if x.source == source)
        merged[column] = next(same, None) or _spelt_like(versions, source)
    return merged


def _node(cell: str) -> Node:
    return parsed(cell) or Node(
        json.dumps(ast.literal_eval(cell.strip() or "[]"), ensure_ascii=False), 0
    )


def _spelt_like(cells: Three[str], source: str) -> str:
    """pandas writes a list as Python does. Label Studio leaves a cell with no spans empty."""
    value: Any = json.loads(source)
    literal = next((each for each in cells[1:] if each.strip() and not parsed(each)), None)
    if literal is None:
        return source if value or all(cells) else ""
    has_tuples = literal.lstrip().startswith("[(")
    return repr([tuple(each) for each in value] if has_tuples else value)
