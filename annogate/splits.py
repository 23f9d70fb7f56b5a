"""Telling train, dev and test by the names of files and folders."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from annogate.paths import covers

_WORDS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "devel", "development", "val", "valid", "validation", "testa"), "dev"),
    **dict.fromkeys(("test", "testb"), "test"),
}
_ANY_WORD = re.compile("|".join(_WORDS))
ORDER = ("train", "dev", "test")


def split_by_name(path: str) -> tuple[str, str] | None:
    """The split that a path is named for, and the innermost file or folder that has the name."""
    parts = path.split("/")
    for depth in range(len(parts), 0, -1):
        words = re.findall(r"[a-z]+", parts[depth - 1].lower())
        if len(named := {_WORDS[word] for word in words if word in _WORDS}) == 1:
            return named.pop(), "/".join(parts[:depth])
    return None


def split_of(path: str, splits: Mapping[str, str]) -> str:
    """By the `splits` setting, or with none by name. Empty for a file that is in no split."""
    if splits:
        return next((name for name, pattern in splits.items() if covers(pattern, path)), "")
    named = split_by_name(path) if _ANY_WORD.search(path.lower()) else None
    return named[0] if named else ""


def splits_among(paths: Iterable[str]) -> dict[str, str]:
    """The `splits` setting, if there are several and each is one file or folder."""
    homes: defaultdict[str, set[str]] = defaultdict(set)
    for found in filter(None, map(split_by_name, paths)):
        homes[found[0]].add(found[1])
    if len(homes) < 2 or any(len(each) > 1 for each in homes.values()):
        return {}
    return {name: homes[name].pop() for name in ORDER if name in homes}
