"""Whether most of what lies under a corpus was left unread."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress

from annogate.formats.not_data import is_named_as_resource
from annogate.paths import folder_of, split_suffix
from annogate.sources import MissingContent, Source, Unreadable

_LEAST_BYTES = 100_000


def outweighing(source: Source, unread: Sequence[str], read: Iterable[str]) -> str | None:
    """The largest unread file of a folder and suffix whose files outweigh all that is read."""
    sizes = {path: _size(source, path) for path in unread if not is_named_as_resource(path)}
    totals: Counter[tuple[str, str]] = Counter()
    for path, size in sizes.items():
        totals[_kind(path)] += size
    if max(totals.values(), default=0) < _LEAST_BYTES:
        return None
    ((heaviest, excess),) = totals.most_common(1)
    for path in read:
        if (excess := excess - _size(source, path)) <= 0:
            return None
    return max((path for path in sizes if _kind(path) == heaviest), key=sizes.__getitem__)


def _kind(path: str) -> tuple[str, str]:
    return folder_of(path), split_suffix(path)[1]


def _size(source: Source, path: str) -> int:
    with suppress(Unreadable, MissingContent):
        if stream := source.open(path):
            with stream:
                return stream.seek(0, os.SEEK_END)
    return 0
