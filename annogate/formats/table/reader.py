"""Reads a CSV or TSV file into a table."""

from collections.abc import Iterator
from functools import partial

from annogate.errors import CannotJudge
from annogate.formats import faults as shared_faults
from annogate.formats.compression import inner_path
from annogate.formats.converted import convert
from annogate.formats.failures import Failures
from annogate.formats.reading import Reading
from annogate.formats.registry import format_named
from annogate.formats.table import faults
from annogate.formats.table.documents import documents, paired_documents
from annogate.formats.table.header import column_name, find_header, is_header, width_of
from annogate.formats.table.rows import SAMPLE_ROWS, Dialect, split_rows, verbatim_rows
from annogate.formats.table.spans import span_columns, span_documents
from annogate.formats.table.table import Table
from annogate.formats.table.tag_lists import holds_tag_lists, records_of
from annogate.formats.tokens import Tokens
from annogate.model import ENTITIES, LABELS, Document
from annogate.paths import split_suffix
from annogate.wording import quoted


def read(reading: Reading) -> Iterator[Document]:
    failures = Failures(reading)
    if table := read_table(reading, failures):
        if _has_tag_lists(reading, table):
            if converted := convert(reading, records_of(table)):
                yield from Tokens().read(converted.reading)
        elif spans := span_columns(reading, table):
            yield from span_documents(reading, table, spans, failures)
        elif _answers_spans(reading):
            if converted := convert(reading, records_of(table, parses_lists=False)):
                yield from format_named("spans").read(converted.reading)
        else:
            yield from documents(reading, table, failures)
    failures.report(len(table.rows) if table else 0)


def read_predictions(reading: Reading) -> Iterator[tuple[Document, Document]]:
    failures = Failures(reading)
    if table := read_table(reading, failures):
        if not _has_tag_lists(reading, table):
            yield from paired_documents(reading, table, failures)
        elif converted := convert(reading, records_of(table)):
            yield from Tokens().read_predictions(converted.reading)
    failures.report(len(table.rows) if table else 0)


def _answers_spans(reading: Reading) -> bool:
    """Whether this is output for a gold of spans, so that its cells hold a model's answers."""
    layers = reading.template.layers if reading.template and reading.side.is_output else {}
    return ENTITIES in layers and LABELS not in layers


def _has_tag_lists(reading: Reading, table: Table) -> bool:
    columns = map(table.column, range(len(table.headings)))
    return not reading.settings.label_column and any(map(holds_tag_lists, columns))


def read_table(reading: Reading, failures: Failures) -> Table | None:
    text = reading.text()
    if text is None:
        return None
    dialect = _dialect(reading, text)
    by_line, unsplit = split_rows(text, dialect)
    for line, written in unsplit.items():
        failures.lose(written, faults.stray_quote(), line)
    if not by_line:
        hint = "Give it a header, such as id,label, and a row for each item."
        reading.report(shared_faults.syntax("the table has no rows", hint))
        return None
    lines, rows = list(by_line), list(by_line.values())
    expected = _expected_names(reading)
    start = find_header(rows[:SAMPLE_ROWS], expected)
    for line, title in zip(lines[:start], rows[:start], strict=True):
        if width_of(title) > 1:
            habit = f"{quoted(', '.join(title))} was taken for a title above the table"
            reading.report(shared_faults.dialect(habit, "start the file with the header"), line)
    header, header_line = rows[start], lines[start]
    headings = [" ".join(cell.split()) for cell in header[: width_of(header)]]
    if is_named := is_header(rows[start:], expected, _expected_labels(reading)):
        start += 1
    else:
        headings = [str(number) for number in range(1, len(headings) + 1)]
    table = Table(
        headings=headings,
        rows=rows[start:],
        lines=lines[start:],
        header_line=header_line,
        separator=reading.settings.label_separator,
        lost=list(unsplit),
        verbatim=partial(verbatim_rows, text, dialect),
    )
    if is_named and header in table.rows:  # Tables that were joined end to end.
        fault = shared_faults.dialect("the header is repeated", "keep the first")
        reading.report(fault, table.lines[table.rows.index(header)])
        table = table.with_rows([row != header for row in table.rows])
    _report_ragged(table, failures)
    return table


def _report_ragged(table: Table, failures: Failures) -> None:
    width = len(table.headings)
    for line, row in zip(table.lines, table.rows, strict=True):
        if len(row) != width and (len(row) < width or any(row[width:])):
            cells, written = len(row) if len(row) < width else width_of(row), ",".join(row)
            failures.lose(written, faults.ragged_row(cells, width, written), line)
            row.extend([""] * (width - len(row)))
            table.ragged.add(line)


def _dialect(reading: Reading, text: str) -> Dialect:
    delimiter = reading.settings.delimiter
    if delimiter and (len(delimiter) > 1 or delimiter in '"\r\n'):
        raise CannotJudge(
            f"delimiter cannot be {quoted(delimiter)} for a table. Give one character."
        )
    is_csv = split_suffix(inner_path(reading.path))[1] == ".csv"
    return Dialect.detect(text, delimiter, is_csv=is_csv)


def _expected_labels(reading: Reading) -> set[str]:
    return reading.template.labels.get(LABELS, set()) if reading.template else set()


def _expected_names(reading: Reading) -> set[str]:
    template, settings = reading.template, reading.settings
    names = [settings.label_column, settings.id_column, *(template.fields if template else ())]
    return {column_name(name) for name in names if name and not name.isdigit()}
