"""Constituency trees, in Penn brackets or as TreeForm saves them."""

import re
from collections.abc import Iterator

from annogate.formats import Format, Likeness
from annogate.formats.reading import Reading
from annogate.formats.settings import ReadingSettings
from annogate.model import Document

COMMENT_LINE = r"(?:[#;%](?![ \t]*\))|\*x\*|</?[A-Za-z][^\n()]*>(?=\s*?(?:\n|\Z))).*"
"""In Penn brackets. The English treebank's files open with a banner of `*x*` lines, and the
Chinese one has lines of SGML tags between its trees."""

_OPENS_WITH_BRACKET = rf"(?:{COMMENT_LINE}\n|\s)*+\("
# A phrase that opens straight into a tagged word. Lisp seldom has capitals in both places.
_TAGGED_WORD = r"\([A-Z][^\s()]*+\s*+\([A-Z][^\s()]*+\s++[^\s()]++\s*+\)"
# A sentiment treebank has a grade for each phrase and word.
_GRADED_WORD = r"\(-?\d \(-?\d [^\s()]++\) \(-?\d "
_LONE_WORD = r"\([^\s()]++\)"
_TREEFORM_NODE = r"<syntacticstructure\b[^<>]*+>\s*+<text\b"
_TREEFORM_TYPE = r"<sentence\b[^<>]*\btype=[\"']TreeForm[\"']"


def penn_likeness(head: str, settings: ReadingSettings) -> Likeness:
    if not head.strip():
        return Likeness.DAMAGED
    if not re.match(_OPENS_WITH_BRACKET, head):
        return Likeness.NO
    tagged = len(re.findall(f"{_TAGGED_WORD}|{_GRADED_WORD}", head))
    # Another notation gives each word brackets of its own: (NN (rain)).
    is_other = len(re.findall(_LONE_WORD, head)) > 2 * tagged
    return Likeness.CERTAIN if tagged and not is_other else Likeness.PLAUSIBLE


def treeform_likeness(head: str, settings: ReadingSettings) -> Likeness:
    if head.lstrip("\ufeff\ufffd\0 \t\r\n")[:1] not in ("<", ""):
        return Likeness.NO
    if re.search(_TREEFORM_NODE, head) or re.search(_TREEFORM_TYPE, head):
        return Likeness.CERTAIN
    if "<syntacticstructure" in head or not head.strip():
        return Likeness.DAMAGED
    return Likeness.NO


class Penn(Format):
    name = "penn"
    title = "Trees"
    rule_modules = ("annogate.formats.trees.faults",)
    own_suffixes = (".mrg", ".ptb", ".penn", ".psd", ".tree", ".trees")
    shared_suffixes = (".txt", ".prd", ".parse", ".fid", ".gld", ".tst")

    def likeness(self, head: str, settings: ReadingSettings) -> Likeness:
        return penn_likeness(head, settings)

    def read(self, reading: Reading) -> Iterator[Document]:
        from annogate.formats.trees.penn import read

        return read(reading)


class TreeForm(Format):
    name = "treeform"
    title = "Trees"
    rule_modules = ("annogate.formats.trees.faults",)
    shared_suffixes = (".xml",)

    def likeness(self, head: str, settings: ReadingSettings) -> Likeness:
        return treeform_likeness(head, settings)

    def read(self, reading: Reading) -> Iterator[Document]:
        from annogate.formats.trees.treeform import read

        return read(reading)
