"""PubTator: each article's title and abstract, then its mentions and relations, one on a line."""

import re
from collections.abc import Iterator

from annogate.formats import Format, Likeness
from annogate.formats.reading import Reading
from annogate.formats.settings import ReadingSettings
from annogate.model import Document

_TITLE = r"(?m)^([^\s|]++)\|t\|.*+\n\s*+\1(?:\|a\||\t)"
_PASSAGE = r"\s*+[^\s|]++\|[ta]\|"
_MENTION = r"\s*+\d++\t\d++\t\d++\t[^\t\n]*+\t[^\W\d][^\t\n]*+"
_RELATION = r"\s*+\d++\tCID\t"


def likeness(head: str, settings: ReadingSettings) -> Likeness:
    if not head.strip():
        return Likeness.DAMAGED
    if re.match(_PASSAGE, head):
        return Likeness.CERTAIN if re.search(_TITLE, head) else Likeness.DAMAGED
    # System output may leave out the text, and a file may open with a heading.
    if re.match(_MENTION, head) or re.match(_RELATION, head) or re.search(_TITLE, head):
        return Likeness.DAMAGED
    return Likeness.NO


class PubTator(Format):
    name = "pubtator"
    title = "PubTator"
    rule_modules = ("annogate.formats.pubtator.faults",)
    own_suffixes = (".pubtator",)
    shared_suffixes = (".txt",)
    editor = "annogate.formats.pubtator.editing"
    is_streamed = True

    def likeness(self, head: str, settings: ReadingSettings) -> Likeness:
        return likeness(head, settings)

    def read(self, reading: Reading) -> Iterator[Document]:
        from annogate.formats.pubtator.reader import read

        return read(reading)
