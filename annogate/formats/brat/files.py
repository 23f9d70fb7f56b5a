"""Which files make up one document, and whether they are brat's at all."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from annogate.formats import FileGroup, Likeness
from annogate.paths import child, folder_of, split_suffix
from annogate.sources import Source, Unreadable

JOINED = ".ann"
PARTS = (".a2", ".rel", ".a1")
"""The shared tasks spread a document over these. The first that exists gives it its path."""
SUFFIXES = (JOINED, *PARTS)

_ENTITY_LINE = r"(?m)^T\d+\t\S+ \d+ \d+[;\t]"
_LINE_START = r"(?:[TREAMN#][A-Za-z]?\d\S*|\*)[ \t]"
_TEXT_FOLDERS = ("txt", "text", "texts", "txts", "raw", "plain", "corpus")
_ANNOTATION_WORD = r"(?i)(?<![a-z])(?:annotations?|anns?)(?![a-z])"
_HEAD_BYTES = 4096
_MOST_FOREIGN_FILES = 8


def likeness(head: str) -> Likeness:
    head = head.replace("\0", "").lstrip("\ufeff\ufffd")  # UTF-16 has a NUL beside each letter.
    lines = [line.lstrip() for line in head.splitlines()[:50] if line.strip()]
    if not lines:
        return Likeness.DAMAGED
    with_ids = len(list(filter(re.compile(_LINE_START).match, lines)))
    if with_ids * 2 > len(lines) and re.search(_ENTITY_LINE, head):
        return Likeness.CERTAIN
    return Likeness.DAMAGED if with_ids * 4 >= len(lines) else Likeness.NO


def groups(paths: Sequence[str], source: Source) -> Iterator[FileGroup]:
    by_kind: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for path in [path for path in paths if path[-4:].lower().endswith(SUFFIXES)]:
        stem, suffix = split_suffix(path)
        if _is_in_use(stem, suffix, source):
            by_kind[suffix, folder_of(path)][stem] = path
    taken: set[str] = set()
    for suffix, folder in sorted(by_kind, key=lambda kind: SUFFIXES.index(kind[0])):
        files = by_kind[suffix, folder]
        if _are_standoff(list(files.values()), source):
            folders = list(filter(source.is_folder, _text_folders(folder)))
            stems = [stem for stem in files if stem not in taken]
            taken.update(stems)
            yield from _groups({stem: files[stem] for stem in stems}, suffix, folders, source)


def group_of(path: str, source: Source) -> FileGroup | None:
    stem, suffix = split_suffix(path)
    if suffix not in (".txt", *SUFFIXES):
        return None
    for each in SUFFIXES:
        standoff = path if each == suffix else stem + each
        if not (source.is_file(standoff) and _is_in_use(stem, each, source)):
            continue
        if _is_standoff(standoff, source):
            return _groups({stem: standoff}, each, _text_folders(folder_of(path)), source)[0]
    return _group_elsewhere(path, source) if suffix == ".txt" else None


@lru_cache(maxsize=1)
def _text_folders(folder: str) -> Sequence[str]:
    """The folders beside this one that may hold the texts of its annotations."""
    if folder == ".":  # Nothing above the working folder is taken for a part of the corpus.
        return []
    parent, name = posixpath.normpath(child(folder, "..")), posixpath.basename(folder)
    renamed = [re.sub(_ANNOTATION_WORD, word, name) for word in _TEXT_FOLDERS[:3]]
    others = dict.fromkeys(each for each in (*renamed, *_TEXT_FOLDERS) if each != name)
    return [child(parent, each) for each in others]


def text_path(stem: str, exists: Callable[[str], bool]) -> str:
    """The text beside a document's annotations, or else in a folder of texts beside theirs."""
    return _text_among(stem, _text_folders(folder_of(stem)), exists)


def _text_among(stem: str, folders: Sequence[str], exists: Callable[[str], bool]) -> str:
    own = f"{stem}.txt"
    if not folders or exists(own):
        return own
    name = posixpath.basename(own)
    return next(filter(exists, (child(folder, name) for folder in folders)), own)


def _groups(
    files: dict[str, str], suffix: str, folders: Sequence[str], source: Source
) -> list[FileGroup]:
    """For annotation files of one folder and suffix, by their stems."""
    parts, exists = [each for each in PARTS if each != suffix], source.is_file
    return [
        FileGroup(path, (_text_among(stem, folders, exists), *map(stem.__add__, parts)))
        for stem, path in files.items()
    ]


def _group_elsewhere(text: str, source: Source) -> FileGroup | None:
    """The group of a text that lies in a folder of texts."""
    folder = folder_of(text)
    if not any(word in posixpath.basename(folder) for word in _TEXT_FOLDERS):
        return None
    return _groups_by_text(folder_of(folder), source).get(text)


@lru_cache(maxsize=1)  # A hook names thousands of files of one folder in a row.
def _groups_by_text(parent: str, source: Source) -> dict[str, FileGroup]:
    try:
        beside = [path for path in source.files(parent) if folder_of(folder_of(path)) == parent]
    except Unreadable:  # Above a file that was named outside the project.
        return {}
    return {each.others[0]: each for each in reversed(list(groups(beside, source)))}


def _is_in_use(stem: str, suffix: str, source: Source) -> bool:
    """Many programs write `.rel` files. brat's has the entities beside it, or starts like it."""
    path = stem + suffix
    return suffix != ".rel" or source.is_file(f"{stem}.a1") or _has_ids(path, source)


def _has_ids(path: str, source: Source) -> bool:
    return re.search(f"(?m)^{_LINE_START}", _head(path, source)) is not None


def _is_standoff(path: str, source: Source) -> bool:
    """Among brat's files, one that is not like them is still brat's, and is broken."""
    folder, suffix = folder_of(path), split_suffix(path)[1]
    return not _is_foreign(path, source) or _holds_standoff(folder, suffix, source)


@lru_cache(maxsize=1)
def _holds_standoff(folder: str, suffix: str, source: Source) -> bool:
    beside = [p for p in source.files(folder) if p.endswith(suffix) and folder_of(p) == folder]
    return bool(beside) and _are_standoff(beside, source)


def _are_standoff(paths: Sequence[str], source: Source) -> bool:
    """Whether the files of one folder and suffix are brat's. Other tools use these suffixes too."""
    foreign = 0
    for path in paths:
        if _is_foreign(path, source):
            foreign += 1
        elif _has_ids(path, source):
            return True
        if foreign == _MOST_FOREIGN_FILES:
            break
    return not foreign


def _is_foreign(path: str, source: Source) -> bool:
    """Binary, or several lines that nearly all lack an id. One line may be a slip."""
    head = _head(path, source)
    is_enough = "\0" in head or len(head.strip().splitlines()) > 1
    return is_enough and likeness(head) == Likeness.NO


def _head(path: str, source: Source) -> str:
    try:
        stream = source.open(path)
    except Unreadable:
        return ""
    if stream is None:
        return ""
    with stream:
        return stream.read(_HEAD_BYTES).decode("utf-8-sig", "replace")
