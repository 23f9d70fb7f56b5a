"""Tables whose cells hold spans as JSON, as Label Studio's CSV export does. A row is a document."""

from collections.abc import Iterator, Sequence
from functools import partial

from annogate.formats.columns import Choice, Column, assign_layers
from annogate.formats.failures import Failures
from annogate.formats.faults import syntax
from annogate.formats.reading import Reading
from annogate.formats.records.cells import is_broken, spans_in_cell
from annogate.formats.summary import checksum
from annogate.formats.table.header import column_name, names_the_text
from annogate.formats.table.span_cells import has_brackets, span_labels
from annogate.formats.table.table import Table
from annogate.model import ENTITIES, Document, Entity, Place
from annogate.wording import quoted


def span_columns(reading: Reading, table: Table) -> list[Column]:
    """The columns that hold spans, or that held them on the other side."""
    template = reading.template
    layers = template.layers.items() if template else ()
    known = {column_name(field) for layer, field in layers if layer.startswith(ENTITIES)}
    found = []
    for index, heading in enumerate(table.headings):
        if not (known or has_brackets(table.values(index))):
            continue
        cells = table.column(index)
        labels = span_labels(cells, reading.settings)
        was_spans = column_name(heading) in known
        is_emptied = {"", "[]"}.issuperset(cells) and (was_spans or "[]" in cells)
        if labels or (known and is_emptied) or (was_spans and any(map(is_broken, cells))):
            found.append(Column(table.name(index), index, labels, partial(_digest, table, index)))
    return found


def span_documents(
    reading: Reading, table: Table, columns: Sequence[Column], failures: Failures
) -> Iterator[Document]:
    settings, names = reading.settings, [column_name(each) for each in table.headings]
    wanted = column_name(settings.span_field or settings.label_column or "")
    choice = Choice(
        kind=ENTITIES,
        setting="span-field",
        columns=columns,
        usual=columns[-1],
        named=next((each for each in columns if names[each.index] == wanted), None)
        if wanted
        else None,
        width=len(names),
    )
    layers = assign_layers(reading, choice)
    taken = [column.index for column in columns]
    text_at = _text_column(table, names, taken, column_name(settings.text_field or ""))
    id_at = _index(names, settings.id_column or "id")
    slice_at = _index(names, settings.slice_by)
    summary = reading.summary
    summary.text_fields = [table.name(each) for each in (id_at, text_at) if each is not None]
    for index in range(len(names)):
        if table.name(index) not in summary.fields:
            summary.ignored[table.name(index)] = _digest(table, index)
    verbatim = table.verbatim()
    for row, line in zip(table.rows, table.lines, strict=True):
        if line in table.ragged:
            continue
        text = None if text_at is None else _as_written(row, verbatim.get(line, ()), text_at)
        spans = {
            layer: _spans(reading, row[column.index] if column else "", text, line, failures)
            for layer, column in layers.items()
        }
        entities, quotes = spans.pop(ENTITIES)
        yield Document(
            path=reading.path,
            name=None if id_at is None else row[id_at] or None,
            line=line,
            slice=None if slice_at is None else row[slice_at],
            text=text,
            entities=entities,
            quotes=quotes,
            added={layer: each[0] for layer, each in spans.items()},
            added_quotes={layer: each[1] for layer, each in spans.items()},
            is_record=True,
            locate=partial(_locate, Place(reading.path, line)),
        )


def _spans(
    reading: Reading, cell: str, text: str | None, line: int, failures: Failures
) -> tuple[list[Entity], list[str | None]]:
    found = spans_in_cell(cell or "[]", text, reading.settings)
    if found is None:
        hint = "Write a JSON list of spans, each with a start, an end and a label."
        failures.lose(cell, syntax(f"{quoted(cell)} is not a list of spans", hint), line)
    return found or ([], [])


def _text_column(table: Table, names: list[str], taken: list[int], wanted: str) -> int | None:
    free = [index for index in range(len(names)) if index not in taken]
    named = [index for index in free if wanted and names[index] == wanted]
    named = named or [index for index in free if names_the_text(names[index])]
    with_words = [index for index in free if any(" " in cell for cell in table.column(index))]
    return max(
        named or with_words, key=lambda each: sum(map(len, table.column(each))), default=None
    )


def _as_written(row: list[str], verbatim: Sequence[str], index: int) -> str:
    """Offsets count the blanks that a cell starts with."""
    return verbatim[index] if len(verbatim) == len(row) else row[index]


def _index(names: list[str], wanted: str | None) -> int | None:
    return names.index(column_name(wanted)) if wanted and column_name(wanted) in names else None


def _digest(table: Table, index: int) -> int:
    return checksum("\n".join(table.column(index)))


def _locate(place: Place, layer: str, index: int) -> Place:
    return place
