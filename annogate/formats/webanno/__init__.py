"""WebAnno TSV 3, INCEpTION's export: a token on each line, and a feature in each column."""

import re
from collections.abc import Iterator

from annogate.formats import Format, Likeness
from annogate.formats.reading import Reading
from annogate.formats.settings import ReadingSettings
from annogate.model import Document

SIGNATURE = "#FORMAT=WebAnno TSV 3"


def is_version_2(head: str) -> bool:
    """It names its layers on one line, and each sentence has an id and a text above it."""
    layers = r"\s*#\s*(?:de\.tudarmstadt|webanno\.custom)\."
    return bool(re.match(layers, head) and re.search(r"(?m)^#id=.*\n#text=", head))


class WebAnno(Format):
    name = "webanno"
    title = "WebAnno"
    rule_modules = ("annogate.formats.webanno.faults",)
    shared_suffixes = (".tsv", ".tsv3", ".txt")

    def likeness(self, head: str, settings: ReadingSettings) -> Likeness:
        head = head.replace("\0", "").lstrip('\ufeff\ufffd \t\r\n"')
        is_declared = head.startswith((SIGNATURE, "#T_SP="))
        # With its header lost it is still no other format, and the reader says what it lacks.
        if is_declared or is_version_2(head) or re.match(r"#Text=.*\n1-1\t\d+-\d+\t", head):
            return Likeness.CERTAIN
        return Likeness.NO

    def read(self, reading: Reading) -> Iterator[Document]:
        from annogate.formats.webanno.reader import read

        return read(reading)
