"""A text on each line, with its labels or tags on that line of the same file or of another."""

from collections.abc import Iterator, Sequence

from annogate.formats import FileGroup, Format, Likeness
from annogate.formats.lines import files
from annogate.formats.reading import Reading
from annogate.formats.settings import ReadingSettings
from annogate.model import Document
from annogate.sources import Source


class Lines(Format):
    name = "line-by-line"
    title = "Tables"
    rule_modules = ("annogate.formats.table.faults",)
    shared_suffixes = (".txt", ".tsv")

    @property
    def groups_files(self) -> bool:
        """Its files may stand alone too."""
        return False

    def likeness(self, head: str, settings: ReadingSettings) -> Likeness:
        from annogate.formats.lines.layouts import likeness

        return likeness(head, is_named=settings.format == self.name)

    def read(self, reading: Reading) -> Iterator[Document]:
        from annogate.formats.lines.reader import read

        return read(reading)

    def group(self, paths: Sequence[str], source: Source) -> list[FileGroup]:
        return files.groups(paths, source)

    def group_of(self, path: str, source: Source) -> FileGroup | None:
        return files.group_of(path, source)
