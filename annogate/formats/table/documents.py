"""A table as one document: a line of text for each row's key, under its labels."""

import re
import string
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from annogate.errors import CannotJudge
from annogate.formats import faults as shared_faults
from annogate.formats.failures import Failures
from annogate.formats.reading import Reading
from annogate.formats.table import faults
from annogate.formats.table.columns import Chooser, Columns, UnusableColumns
from annogate.formats.table.header import column_name, names_a_grouping, names_a_label
from annogate.formats.table.table import Table
from annogate.model import LABELS, Document, Entity, Place
from annogate.row_labels import RowLabels
from annogate.wording import quoted, suggestion

KEY_SEPARATOR = " | "

_ESCAPES = {"\\": "\\\\", "\n": "\\n", "|": "\\|"}
_CONFIDENCE_NAMES = ("score", "confidence", "probability", "prob", "proba", "conf")
_NUMBER = re.compile(r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_ROWS_OF_A_SPLIT = 20
_LABEL_SEPARATORS = ",;|#+"


def documents(
    reading: Reading, table: Table, failures: Failures | None = None
) -> Iterator[Document]:
    """`failures` has the faults that were found in splitting the rows."""
    failures = failures or Failures(reading)
    try:
        columns = Chooser(reading, table).columns()
    except UnusableColumns as error:
        reading.lose(repr(table.rows), error.fault, table.header_line)
        return
    yield _document(reading, table, columns, failures)


def paired_documents(
    reading: Reading, table: Table, failures: Failures | None = None
) -> Iterator[tuple[Document, Document]]:
    """For a table of gold and predictions. The gold's faults go to `reading.baseline`."""
    gold = reading.baseline
    assert gold, "the gold column needs a reading of its own"
    try:
        gold_columns, columns = Chooser(reading, table).paired_columns(gold)
    except UnusableColumns as error:
        raise CannotJudge(f"{reading.path}: {error.fault.message}. {error.fault.hint}") from None
    yield (
        _document(gold, table, gold_columns, Failures(gold), reports_ids=False),
        _document(reading, table, columns, failures or Failures(reading)),
    )


def _document(
    reading: Reading,
    table: Table,
    columns: Columns,
    failures: Failures,
    *,
    reports_ids: bool = True,
) -> Document:
    row_count = len(table.rows) + len(table.lost)
    table = _with_ids(table, columns, failures if reports_ids else Failures(reading))
    lines, path, keys = table.lines, reading.path, _keys(table, columns)
    if reports_ids and columns.key_is_id and len(set(keys)) < len(keys):
        _report_repeated_ids(reading, keys, lines, failures)
    _report_labels(reading, table, columns, failures)
    failures.report(row_count)
    starts = list(accumulate([len(key) + 1 for key in keys], initial=0))
    # A row at fault has a line of text and no entity, so that it is not also called missing.
    layers = {layer: _entities(table, index, starts) for layer, index in columns.layers.items()}
    padding = [""] * len(table.lost)

    def locate_text(offset: int) -> Place:
        row = min(bisect_right(starts, offset), len(lines)) - 1
        return Place(path, lines[row] if lines else None)

    names = [column_name(heading) for heading in table.headings]
    label = columns.layers[LABELS]
    slices = _slices(reading, table, names)
    return Document(
        path=path,
        text="\n".join([*keys, *(f"\\line {line}" for line in table.lost), ""]),
        entities=layers[LABELS],
        layer=LABELS,
        added={layer: entities for layer, entities in layers.items() if layer != LABELS},
        confidences=_confidences(reading, table, names, label),
        segmented=True,
        is_multilabel=table.separator is not None,
        row_texts=[*_joined(table, columns.texts), *padding] if columns.texts else None,
        row_slices=None if slices is None else [*slices, *padding],
        choices={
            "label-column": "none" if label is None else names[label],
            "id-column": "+".join(names[index] for index in columns.key) or "position",
        },
        locate=lambda layer, index: locate_text(layers[layer][index].start),
        locate_text=locate_text,
    )


def _with_ids(table: Table, columns: Columns, failures: Failures) -> Table:
    """Less the rows that have no id, which cannot be paired."""
    if not columns.key_is_id or all(ids := table.column(columns.key[0])):
        return table
    kept = table.with_rows(ids)
    without = {
        line: row for name, row, line in zip(ids, table.rows, table.lines, strict=True) if not name
    }
    kept.lost = [*table.lost, *without]
    for line, row in without.items():
        if line not in table.ragged:
            name, written = column_name(table.headings[columns.key[0]]), ",".join(row)
            failures.lose(written, faults.empty_cell("id", name, written), line)
    return kept


def _entities(table: Table, index: int | None, starts: list[int]) -> Sequence[Entity]:
    if index is None:
        return []
    labels = {cell: tuple(table.labels(cell)) for cell in table.values(index)}
    cells = list(map(labels.__getitem__, table.column(index)))
    if table.ragged:
        rows = zip(cells, table.lines, strict=True)
        cells = [() if line in table.ragged else cell for cell, line in rows]
    return RowLabels(starts, cells)


def _confidences(
    reading: Reading, table: Table, names: list[str], label: int | None
) -> list[float | None] | None:
    """How sure a model is of each of the main labels."""
    column = next((names.index(name) for name in _CONFIDENCE_NAMES if name in names), None)
    if column is None or label is None or not reading.side.is_output:
        return None
    return [
        float(score) if _NUMBER.fullmatch(score) else None
        for cell, score, line in zip(
            table.column(label), table.column(column), table.lines, strict=True
        )
        if line not in table.ragged
        for _ in table.labels(cell)
    ]


def _report_labels(reading: Reading, table: Table, columns: Columns, failures: Failures) -> None:
    index = columns.layers[LABELS]
    if index is None or table.separator:
        return
    cells, name = table.column(index), column_name(table.headings[index])
    if "" in table.values(index) and not _is_withheld(reading, cells):
        # Of label_1, label_2 and label_3, a row needs only one.
        stems = [column_name(heading).rstrip(string.digits) for heading in table.headings]
        siblings = [each for each, stem in enumerate(stems) if stem and stem == stems[index]]
        if not (names_a_label(name) or names_a_grouping(name) or reading.side.is_output):
            # Nothing says that this column matters more than the other layers.
            siblings += [each for each in columns.layers.values() if each is not None]
        for cell, row, line in zip(cells, table.rows, table.lines, strict=True):
            if not (cell or line in table.ragged or any(row[each] for each in siblings)):
                fault = faults.empty_cell("label", name, ",".join(row))
                failures.add(fault, Place(reading.path, line))
    in_labels = "".join(table.values(index))
    for separator in filter(in_labels.__contains__, _LABEL_SEPARATORS):
        first_orders: dict[tuple[str, ...], str] = {}
        for cell in (each for each, _ in Counter(cells).most_common() if separator in each):
            parts = tuple(sorted(map(str.strip, cell.split(separator))))
            if (first := first_orders.setdefault(parts, cell)) != cell:
                fault = faults.reordered_labels(cell, first, separator)
                reading.report(fault, table.lines[cells.index(cell)])
                return


def _is_withheld(reading: Reading, cells: list[str]) -> bool:
    """Whether the table is a test set that has no labels at all, and had none."""
    had_labels = reading.template is not None and any(reading.template.labels.values())
    is_scored = reading.side.is_gold or reading.side.is_output
    return len(cells) >= _ROWS_OF_A_SPLIT and not (any(cells) or had_labels or is_scored)


def _slices(reading: Reading, table: Table, names: list[str]) -> list[str] | None:
    wanted = reading.settings.slice_by
    if not wanted or not reading.side.is_gold:
        return None
    if column_name(wanted) not in names:
        raise CannotJudge(
            f"slice-by is {quoted(wanted)}, but {reading.path} has no such column. "
            f"{suggestion(wanted, table.headings)}"
        )
    return table.column(names.index(column_name(wanted)))


def _keys(table: Table, columns: Columns) -> list[str]:
    if not columns.key:
        return [f"row {number}" for number in range(1, len(table.rows) + 1)]
    return [key or "(empty)" for key in _joined(table, columns.key)]


def _joined(table: Table, indices: Sequence[int]) -> list[str]:
    parts = [_on_one_line(table.column(index)) for index in indices]
    return list(map(KEY_SEPARATOR.join, zip(*parts, strict=True)))


def _on_one_line(cells: list[str]) -> list[str]:
    joined = "".join(cells)
    for character, escape in _ESCAPES.items():
        if character in joined:
            cells = [cell.replace(character, escape) for cell in cells]
    return cells


def _report_repeated_ids(
    reading: Reading, keys: list[str], lines: list[int], failures: Failures
) -> None:
    first_lines: dict[str, int] = {}
    for key, line in zip(keys, lines, strict=True):
        if first_lines.setdefault(key, line) != line:
            fault = shared_faults.duplicate_id(key, first_lines[key], key)
            failures.add(fault, Place(reading.path, line), is_read=True)
