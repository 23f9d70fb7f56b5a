"""Paths as annogate holds them: strings, relative to the working directory, with `/`."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase, translate
from functools import cache
from itertools import accumulate


def relative(path: str | os.PathLike[str]) -> str:
    try:
        path = os.path.relpath(path)
    except ValueError:  # Another drive, on Windows.
        path = os.path.abspath(path)
    return path.replace(os.sep, "/")


def folder_of(path: str) -> str:
    return path.rpartition("/")[0] or "."


def child(folder: str, name: str) -> str:
    return name if folder == "." else f"{folder}/{name}"


def split_suffix(path: str) -> tuple[str, str]:
    """The path without its suffix, and the suffix in lower case."""
    stem, dot, suffix = path.rpartition(".")
    if not dot or "/" in suffix:
        return path, ""
    return stem, dot + suffix.lower()


def composed(name: str) -> str:
    """A name as most systems spell it. macOS may write an accent as a character of its own."""
    return name if name.isascii() else unicodedata.normalize("NFC", name)


def is_within(path: str, folder: str) -> bool:
    """Whether the path is the folder or lies below it. Both are absolute, or both relative."""
    path, folder = path.replace(os.sep, "/"), folder.replace(os.sep, "/")
    if folder == ".":
        return path != ".." and not _is_elsewhere(path)
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def _is_elsewhere(path: str) -> bool:
    return path.startswith("../") or os.path.isabs(path)


def is_hidden(path: str) -> bool:
    """Whether the name of the file, or of a folder on the way, starts with a dot."""
    return "/." in f"/{path}"


def leading_parts(path: str) -> Iterator[str]:
    """`a`, `a/b` and `a/b/c`, for `a/b/c`."""
    return accumulate(path.split("/"), lambda folder, name: f"{folder}/{name}")


def folders_above(start: str, stop_at: str | None = None) -> Iterator[str]:
    """A folder and its ancestors as absolute paths, nearest first, as far as `stop_at`."""
    folder = os.path.abspath(start)
    while True:
        yield folder
        parent = os.path.dirname(folder)
        if folder in (stop_at, parent):
            return
        folder = parent


def covers(pattern: str, path: str) -> bool:
    """Whether a file, a folder or a glob takes in the path."""
    return (pattern == "." and not _is_elsewhere(path)) or bool(matcher((pattern,))(path))


def is_excluded(path: str, patterns: tuple[str, ...]) -> bool:
    """As in .gitignore, a pattern with no slash applies in every folder."""
    return bool(patterns) and (
        bool(matcher(patterns)(path))
        or any(fnmatchcase(part, p) for p in patterns if "/" not in p for part in path.split("/"))
    )


@cache
def matcher(patterns: tuple[str, ...]) -> Callable[[str], object]:
    """Tells the paths that are, or lie below, one of these paths or globs."""

    def spellings(pattern: str) -> Iterator[str]:
        for each in {pattern, pattern.replace("**/", "")}:
            yield from (translate(each), translate(f"{each}/*"))
        yield rf"{re.escape(pattern)}(?:/|\Z)"

    return re.compile("|".join(each for pattern in patterns for each in spellings(pattern))).match


def fixed_part(pattern: str) -> str:
    wildcard = re.search(r"[*?\[]", pattern)
    return folder_of(pattern[: wildcard.start()]) if wildcard else pattern
