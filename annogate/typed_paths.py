"""Paths as users type them. One file has many names, and git and the settings know only one."""

import os
import sys
from collections.abc import Iterable
from functools import cache

from annogate.paths import composed, leading_parts, relative


def expanded(arguments: Iterable[str]) -> list[str]:
    """The paths of a command line. The shells of Windows leave wildcards to the program."""
    if sys.platform != "win32":
        return list(arguments)
    from glob import glob

    # A bracket may be part of a file's name there, which a star or a question mark cannot.
    matches = ((each, glob(each.replace("[", "[[]"), recursive=True)) for each in arguments)
    return [path for each, found in matches for path in sorted(found) or [each]]


def is_same_file(path: str, other: str) -> bool:
    try:
        return os.path.samefile(path, other)
    except (OSError, ValueError):
        return False


def ignores_case(path: str) -> bool:
    """Whether the file system takes the path in any letter case, as on Windows and macOS."""
    part = next((each for each in leading_parts(path) if each != each.swapcase()), "")
    return is_same_file(part, part.swapcase())


def respelled(paths: Iterable[str], known: Iterable[str]) -> list[str]:
    """The paths in the known ones' letter case and Unicode form, where that names the same file."""
    spellings = {composed(part).lower(): part for each in known for part in leading_parts(each)}

    def spelling_of(path: str) -> str:
        for part in reversed(list(leading_parts(path))):
            other = spellings.get(composed(part).lower())
            if other and (other == part or is_same_file(part, other)):
                return other + path[len(part) :]
        return path

    return list(map(spelling_of, paths))


def by_way_of(folders: Iterable[str], paths: Iterable[str]) -> list[str]:
    """The paths, with a link to one of the folders replaced by that folder."""
    known = list(filter(os.path.isdir, folders))
    by_real_path = {os.path.realpath(each): each for each in reversed(known)}

    @cache
    def folder_at(part: str) -> str | None:
        if part in known:
            return part
        return by_real_path.get(os.path.realpath(part)) if os.path.isdir(part) else None

    def direct(path: str) -> str:
        for part in reversed(list(leading_parts(path))):
            if folder := folder_at(part):
                return path if folder == part else relative(folder + path[len(part) :])
        return path

    return list(map(direct, paths))
