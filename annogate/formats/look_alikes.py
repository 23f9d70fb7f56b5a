"""Layouts in columns that pass for CoNLL or CoNLL-U, and would be misread as those."""

import re
from itertools import zip_longest

_OFTEN = 10
_TAGS_OF_PARTS = rb"O[\^+](?:O\s|[BIES]-)"
_ROLE_AFTER_TEN_COLUMNS = rb"\n\d++(?:\t[^\t\n]*+){9,}?\t(?:A|ARG)[01]\s"
_GAP_TAGS = frozenset({b"B", b"I", b"O", b"b", b"i", b"o"})


def look_alike(head: bytes) -> str | None:
    """Why the file is left unread, unless the settings say how to read it."""
    # JSON and XML have no columns, and CoNLL-U Plus names its own.
    if head.startswith((b"{", b"[", b"<")) or b"global.columns" in head[:100]:
        return None
    if len(re.findall(_TAGS_OF_PARTS, head)) >= _OFTEN:
        return "its tokens have a tag for each of their parts, as in O^B-LOC"
    if len(re.findall(_ROLE_AFTER_TEN_COLUMNS, head)) >= _OFTEN:
        return "it has a column of semantic roles for each predicate"
    if b"\to\t" in head and _has_gap_tags(head):
        return "its expressions have gaps, with tags in lower case"
    return None


def _has_gap_tags(head: bytes) -> bool:
    """Whether a column has only bare tags, with both the `O` outside and the `o` in a gap."""
    rows = [line.split(b"\t") for line in head.splitlines()[:-1] if b"\t" in line]
    columns = ({*filter(None, column)} for column in zip_longest(*rows))
    return any({b"B", b"O", b"o"} <= column <= _GAP_TAGS for column in columns)
