"""Layouts in columns that pass for CoNLL, CoNLL-U or a table, and would be misread as those."""

import re

_OFTEN = 10
_TAGS_OF_PARTS = rb"O[\^+](?:O\s|[BIES]-)"
_ROLE_AFTER_TEN_COLUMNS = rb"\n\d++(?:\t[^\t\n]*+){9,}?\t(?:A|ARG)[01]\s"
_ARFF = rb"(?i)(?:%.*+\n|\s)*+@relation\s"


def look_alike(head: bytes) -> str | None:
    """Why the file is left unread, unless the settings say how to read it."""
    # JSON and XML have no columns, and CoNLL-U Plus names its own.
    if head.startswith((b"{", b"[", b"<")) or b"global.columns" in head[:100]:
        return None
    if len(re.findall(_TAGS_OF_PARTS, head)) >= _OFTEN:
        return "its tokens have a tag for each of their parts, as in O^B-LOC"
    if len(re.findall(_ROLE_AFTER_TEN_COLUMNS, head)) >= _OFTEN:
        return "it has a column of semantic roles for each predicate"
    if re.match(_ARFF, head):
        return "it is in Weka's ARFF"
    return None
