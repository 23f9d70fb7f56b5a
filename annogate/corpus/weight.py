"""Whether most of what lies under a corpus was left unread."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate

from annogate.formats.not_data import is_named_as_resource
from annogate.paths import split_suffix
from annogate.sources import MissingContent, Source, Unreadable

_LEAST_BYTES = 100_000
_FAR_MORE = 50


def outweighing(source: Source, unread: Sequence[str], read: Sequence[str]) -> str | None:
    """The largest unread file of a suffix whose files are larger, or far more, than those read."""
    sizes: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for path in unread:
        if not is_named_as_resource(path):
            sizes[split_suffix(path)[1]][path] = _size(source, path)
    for alike in sizes.values():
        total = sum(alike.values())
        if total >= _LEAST_BYTES and (
            len(alike) >= _FAR_MORE * len(read)
            or all(so_far < total for so_far in accumulate(_size(source, p) for p in read))
        ):
            return max(alike, key=alike.__getitem__)
    return None


def _size(source: Source, path: str) -> int:
    with suppress(Unreadable, MissingContent):
        if stream := source.open(path):
            with stream:
                return stream.seek(0, os.SEEK_END)
    return 0
