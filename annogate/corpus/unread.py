"""Files that no reader takes: why not, and whether they may hold annotations all the same."""

import re
from collections.abc import Sequence

from msgspec import Struct

from annogate.errors import CannotJudge
from annogate.formats import Likeness
from annogate.formats.not_data import is_named_as_corpus
from annogate.formats.recognition import Recognition
from annogate.formats.registry import BUILT_IN
from annogate.splits import split_by_name

_LABELS = re.compile(r"(?i)(?<![a-z])(?<!no[_-])(labels?|tags|annotations?)(?![a-z])")


class UnreadFile(Struct, frozen=True):
    path: str
    cause: str
    may_hold_annotations: bool = False
    is_sealed: bool = False
    """It is binary, encrypted or an archive."""


class NothingToRead(CannotJudge):
    """No file at some paths holds annotations."""


def nothing_to_read(paths: Sequence[str], what: str, unread: Sequence[UnreadFile]) -> CannotJudge:
    where = "here" if list(paths) == ["."] else f"in {what}{', '.join(paths)}"
    likeliest = sorted(
        unread, key=lambda each: (not each.may_hold_annotations, not split_by_name(each.path))
    )[:3]
    reasons = "".join(f" {each.path}: {each.cause}." for each in likeliest)
    return NothingToRead(
        f"there are no annotation files {where} that annogate is sure of.{reasons} Name the files "
        "or their folder, check `exclude`, or give their --format."
    )


def may_be_data(path: str, found: Recognition, is_in_corpus: bool) -> bool:
    """It cannot be looked into, is a split's labels, or is a split or corpus of unknown layout."""
    name = path.rpartition("/")[2]
    if not found.is_text:
        return bool(found.container) or (is_in_corpus and not name.startswith("."))
    is_unknown = found.likeness == Likeness.PLAUSIBLE or found.is_long
    if is_unknown and not found.is_plain and split_by_name(name):
        return True
    if found.is_long and not found.is_plain and is_named_as_corpus(name):
        return True
    return bool(_LABELS.search(name) and split_by_name(path))


def cause_of(found: Recognition) -> str:
    if found.is_report:
        return "it is one of annogate's own reports"
    if not found.is_text:
        return found.container or "it is binary, or encrypted"
    if found.likeness == Likeness.PLAUSIBLE:
        return f"it could be read as {found.format}, but nothing shows that it holds annotations"
    return "it is in no format that annogate knows"


def next_step(found: Recognition) -> str:
    if found.is_report:
        return "Name the annotation files."
    if not found.is_text:
        return "Unpack, unlock or convert it, and name the annotation files."
    return f"If it is in one, name that with --format: {', '.join(BUILT_IN)}."
