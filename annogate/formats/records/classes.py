"""Records that carry classes. With no spans beside them, they are the rows of a table."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from msgspec.json import Decoder
from msgspec.structs import replace

from annogate.formats.reading import Reading
from annogate.formats.records import names
from annogate.formats.records.fields import Kind
from annogate.formats.records.record import WHOLE, Record, plain
from annogate.formats.table.content import cell_of
from annogate.model import ENTITIES, LABELS

if TYPE_CHECKING:
    from annogate.formats.records.contents import Contents
    from annogate.formats.table.table import Table

_CLASS: Decoder[Any] = Decoder(str | bool | int | float | list[str | int] | dict[str, float | bool])
_LIKELY = 0.5


def classes_in(record: Record, key: str) -> list[str]:
    return classes_of(record.get(key, _CLASS))


def classes_of(value: Any) -> list[str]:
    """One class, a list of them, or as spaCy's `cats`, a score for each."""
    if isinstance(value, dict):
        return [name for name, score in value.items() if score >= _LIKELY]
    return list(filter(None, map(cell_of, value if isinstance(value, list) else [value])))


def follows_table(reading: Reading) -> bool:
    """Whether the gold or the base was read as a table."""
    other = reading.template
    has_rows = other is not None and LABELS in other.layers and ENTITIES not in other.layers
    return other is not None and has_rows and names.PRODIGY.isdisjoint(other.text_fields)


def table_of(reading: Reading, contents: "Contents", records: Iterable[Record]) -> "Table":
    """Each field is a column. The table's reader chooses among them, and gives their account."""
    from annogate.formats.table.table import LIST_SEPARATOR, Table

    settings = reading.settings
    separator = settings.label_separator or LIST_SEPARATOR
    are_classes = {key for key, field in contents.fields.items() if field.kind is Kind.CLASSES}
    others = {key for key, field in contents.fields.items() if field.kind is Kind.OTHER}
    headings: dict[str, None] = {}
    rows, lines, has_lists = [], [], bool(settings.label_separator)
    for record in records:
        contents.open(record)
        record.open_to(settings.slice_by or "")
        row = {}
        for key, raw in record.fields.items():
            value = plain(raw)
            is_meant = key in are_classes or (key in names.CLASSES and key not in others)
            if is_meant and isinstance(value, list | dict):
                row[key], has_lists = separator.join(classes_in(record, key)), True
            else:
                row[key] = cell_of(value)
        headings |= dict.fromkeys(row)
        rows.append(row)
        lines.append(record.line)
    # The order of an object's keys means nothing, but a table's main labels are its last.
    usual = (*names.TELLING_CLASSES, *(key for key in names.CLASSES if key in are_classes))
    main = next((key for key in usual if any(row.get(key) for row in rows)), None)
    if main and not reading.side.is_output:
        headings[main] = headings.pop(main)
    summary = reading.summary
    summary.layers, summary.text_fields = {}, []
    summary.ignored = {key: each for key, each in summary.ignored.items() if key not in headings}
    return Table(
        headings=["prediction" if key == WHOLE else key for key in headings],
        rows=[[row.get(key, "") for key in headings] for row in rows],
        lines=lines,
        header_line=lines[0],
        separator=separator if has_lists else None,
    )


def name_columns(reading: Reading, contents: "Contents") -> None:
    """Tell the table's reader what the settings for JSON, and the names of ids, say."""
    settings = reading.settings
    has_other_id = contents.name != "id" and contents.name in (settings.id_field, *names.SURE_ID)
    reading.settings = replace(
        settings,
        label_column=settings.label_column or settings.label_field,
        id_column=settings.id_column or (contents.name if has_other_id else None),
    )
