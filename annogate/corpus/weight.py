"""Whether files that were left unread, each of no account, may together be the corpus."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate

from annogate.formats.not_data import SUFFIXES_OF_ANYTHING, is_named_as_resource
from annogate.paths import folder_of, split_suffix
from annogate.sources import MissingContent, Source, Unreadable
from annogate.splits import split_by_name

_LEAST_BYTES = 100_000
_FAR_MORE = 50
_LEAST_TEXTS_A_CLASS = 20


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


def sorted_into_folders(unread: Sequence[str], read: Sequence[str]) -> str | None:
    """The first of many texts in sibling folders, unless those are splits or the texts are read."""
    known = set(map(_stem, read))
    folders = defaultdict(list)
    for path in unread:
        if split_suffix(path)[1] in SUFFIXES_OF_ANYTHING and _stem(path) not in known:
            folders[folder_of(path)].append(path)
    firsts = defaultdict(list)
    for folder, paths in folders.items():
        if len(paths) >= _LEAST_TEXTS_A_CLASS and not split_by_name(folder.rpartition("/")[2]):
            firsts[folder_of(folder)].append(paths[0])
    return next((paths[0] for paths in firsts.values() if len(paths) > 1), None)


def _stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]


def _size(source: Source, path: str) -> int:
    with suppress(Unreadable, MissingContent):
        if stream := source.open(path):
            with stream:
                return stream.seek(0, os.SEEK_END)
    return 0
