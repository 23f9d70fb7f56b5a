"""Keeping one main column for a corpus whose files would each choose their own."""

from collections import Counter
from collections.abc import Collection, Iterable

from annogate.errors import CannotJudge
from annogate.model import ENTITIES, kind_of
from annogate.outcome import Read
from annogate.wording import listed, quoted

MAIN_COLUMN = "main-column"


def common_main_column(reads: Iterable[Read], paths: Collection[str]) -> str | None:
    """The column that should be the main one in all these files: the one that most of them have.

    None unless they disagree, in that one file's main column is an added layer of another.
    """
    mains: Counter[str] = Counter()
    added: Counter[str] = Counter()
    for read in reads:
        for layer, field in _tag_columns(read).items():
            # A column's number means something else in a file of another width.
            if not field.isdecimal():
                files = sum(path in paths for path in read.paths)
                (mains if layer == ENTITIES else added)[field] += files
    if not mains & added:
        return None
    return max(sorted(+mains), key=lambda field: (mains[field] + added[field], mains[field]))


def require_column(reads: Collection[Read], name: str) -> None:
    columns = {field for read in reads for field in _tag_columns(read).values()}
    fields = columns.union(*(read.ignored for read in reads))
    if len(columns) > 1 and name.casefold() not in map(str.casefold, fields):
        raise CannotJudge(
            f"{MAIN_COLUMN} is {quoted(name)}, which no file has. Name one of "
            f"{listed(sorted(columns))}."
        )


def _tag_columns(read: Read) -> dict[str, str]:
    return {name: each for name, each in read.layers.items() if kind_of(name) == ENTITIES}
