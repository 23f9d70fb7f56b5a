"""Label tables: CSV or TSV, with one labelled item in each row."""

from collections.abc import Iterator

from annogate.formats import Format, Likeness
from annogate.formats.reading import Reading
from annogate.formats.settings import ReadingSettings
from annogate.model import Document


class Table(Format):
    name = "table"
    title = "Tables"
    rule_modules = ("annogate.formats.table.faults",)
    shared_suffixes = (".csv", ".tsv")
    merger = "annogate.formats.table.merging"
    editor = "annogate.formats.table.editing"

    def likeness(self, head: str, settings: ReadingSettings) -> Likeness:
        from annogate.formats.table.likeness import likeness

        return likeness(head, settings)

    def shares_labels(self, head: str, beside: str, settings: ReadingSettings) -> bool:
        from annogate.formats.table.likeness import shares_labels

        return shares_labels(head, beside, settings)

    def read(self, reading: Reading) -> Iterator[Document]:
        from annogate.formats.table.reader import read

        return read(reading)

    def read_predictions(self, reading: Reading) -> Iterator[tuple[Document, Document]]:
        from annogate.formats.table.reader import read_predictions

        return read_predictions(reading)
