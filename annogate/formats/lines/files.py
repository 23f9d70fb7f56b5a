"""Which files belong together: labels or tags with their texts, or the texts of each class."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

from annogate.formats import FileGroup
from annogate.formats.compression import read_content
from annogate.formats.not_data import SUFFIXES_OF_ANYTHING, is_named_as_other
from annogate.formats.table.content import is_measured, is_prose, repeats_like_labels
from annogate.paths import child, folder_of, split_suffix
from annogate.sources import Source, Unreadable

_Exists: TypeAlias = Callable[[str], bool]

_TEXT_WORDS = (
    "text",
    "texts",
    "sentences",
    "sents",
    "words",
    "tokens",
    "title",
    "titles",
    "in",
    "x",
    "X",
)
_LABEL_WORDS = ("out", "tags", "slots", "label", "labels", "intent", "intents", "y", "Y")
_CLASSES = (
    ("neg", "pos", "neu"),
    ("negative", "positive", "neutral"),
    ("ham", "spam"),
    ("objective", "subjective"),
)
"""A file may be named for one of these, if there are files for the first two of its row."""
_FOLDER_CLASSES = (*_CLASSES, ("fake", "true"), ("fake", "real"), ("fake", "legit"))
_CLASS_WORDS = tuple(word for row in _CLASSES for word in row)
_SPLITS = ("train", "dev", "val", "valid", "test")
_SUFFIX = ".txt"
_SEQUENCE = "seq"
"""`seq.in` and `seq.out` go with a plain `label`."""
_HEAD_BYTES, _LONG_HEAD_BYTES = 16 * 1024, 1024 * 1024
_FEW_LINES = 10
_LEAST_FILES, _FILES_ASKED = 10, 5
_ENDINGS = (_SUFFIX, *_TEXT_WORDS, *_LABEL_WORDS, *_CLASS_WORDS)


def groups(paths: Sequence[str], source: Source) -> list[FileGroup]:
    exists, named = set(paths).__contains__, re.compile(_word_in(_LABEL_WORDS + _CLASS_WORDS))
    found: dict[str, FileGroup] = {}
    for path in paths:
        is_named = path.endswith(_ENDINGS) and named.search(path.rpartition("/")[2])
        if is_named and (group := _group_of(path, source, exists)):
            found[group.path] = group
    claimed = {path for group in found.values() for path in (group.path, *group.others)}
    alone = [FileGroup(path) for path in _in_class_folders(paths, source) if path not in claimed]
    return [*found.values(), *alone]


def group_of(path: str, source: Source) -> FileGroup | None:
    found = _group_of(path, source, source.is_file) if path.endswith(_ENDINGS) else None
    if found is None and class_of_folder(path, source) and _is_one_text(path, source):
        return FileGroup(path)
    return found


def class_of_folder(path: str, source: Source) -> str | None:
    """The class that a text's folder is named for, if there is a folder for its opposite too."""
    folder = folder_of(path)
    if any(map(source.is_folder, _opposites(folder))) and _is_named_as_text(path):
        return folder.rpartition("/")[2]
    return None


def class_of(path: str) -> str | None:
    """The class that a file is named for."""
    found = re.findall(_word_in(_CLASS_WORDS), path.rpartition("/")[2])
    return found[-1] if found else None


def holds_tags(sample: Sequence[str]) -> bool:
    """Whether each line has a sentence's tags."""
    from annogate.formats.conll.tag_lines import has_only_tags

    return any(" " in line for line in sample) and has_only_tags("\n".join(sample))


def _group_of(path: str, source: Source, exists: _Exists) -> FileGroup | None:
    folder, name = folder_of(path), path.rpartition("/")[2].removesuffix(_SUFFIX)
    stem = _stem(name, _LABEL_WORDS)
    if stem is None:
        stem = name if name in _SPLITS else _stem(name, _TEXT_WORDS)
    found = () if stem is None else _beside_texts(folder, stem, source, exists)
    own = next((each for each in found if path in (each.path, *each.others)), None)
    return own or _of_classes(path, source, exists)


def _word_in(words: Sequence[str]) -> str:
    return rf"(?<![^._-])({'|'.join(words)})(?![^._-])"


def _stem(name: str, words: Sequence[str]) -> str | None:
    """The rest of a name that ends or starts with one of the words."""
    word = "|".join(words)
    found = re.fullmatch(rf"(?:(.+)[._-])?(?:{word})|(?:{word})[._-](.+)", name)
    if found is None:
        return None
    stem = found[1] or found[2] or ""
    return "" if stem == _SEQUENCE else stem


def _paths(folder: str, stem: str, words: Sequence[str]) -> Iterator[str]:
    for word in words:
        names = [word, f"{_SEQUENCE}.{word}"]
        if stem:
            names = [mark.join(each) for each in ((stem, word), (word, stem)) for mark in "_.-"]
        for name in names:
            yield from (child(folder, name), child(folder, name + _SUFFIX))


def _beside_texts(folder: str, stem: str, source: Source, exists: _Exists) -> list[FileGroup]:
    """A group for each file of labels. The first goes with the tags, if there are any."""
    named = list(filter(exists, _paths(folder, stem, _LABEL_WORDS)))
    if not named:
        return []
    plain = [child(folder, stem + _SUFFIX)] if stem else []
    text = next(filter(exists, (*_paths(folder, stem, _TEXT_WORDS), *plain)), None)
    if not text or not _holds_texts(texts := _sample(text, source)):
        return []
    samples = {path: _sample(path, source) for path in named}
    tags = [path for path in named if holds_tags(samples[path])]
    labels = [p for p in named if p not in tags and _holds_labels(samples[p], len(texts))]
    if tags:
        return [
            FileGroup(tags[0], (text, *labels[:1])),
            *(FileGroup(p, (text,)) for p in labels[1:]),
        ]
    return [FileGroup(path, (text,)) for path in labels]


def _of_classes(path: str, source: Source, exists: _Exists) -> FileGroup | None:
    own = class_of(path)
    if own is None:
        return None
    before, _, after = path.rpartition(own)
    paths = [before + word + after for word in next(row for row in _CLASSES if own in row)]
    if not (exists(paths[0]) and exists(paths[1])):
        return None
    paths = list(filter(exists, paths))
    if not all(_holds_texts(_sample(each, source)) for each in paths):
        return None
    # Lists of words have such names too. A file that is sorted by length starts like one.
    lines = _head(paths[0], source, _LONG_HEAD_BYTES).split("\n")
    return FileGroup(paths[0], tuple(paths[1:])) if is_prose(list(filter(None, lines))) else None


def _opposites(folder: str) -> list[str]:
    name = folder.rpartition("/")[2].casefold()
    words = {word for row in _FOLDER_CLASSES if name in row for word in row[:2]} - {name}
    spellings = (each for word in sorted(words) for each in (word, word.title(), word.upper()))
    return [child(folder_of(folder), each) for each in spellings]


def _in_class_folders(paths: Sequence[str], source: Source) -> list[str]:
    """Test cases are sorted into such folders too, so each must have many texts and no more."""
    folders = defaultdict(list)
    for path in paths:
        folders[folder_of(path)].append(path)
    texts = {}
    for folder in filter(_opposites, folders):
        own = [path for path in folders[folder] if not is_named_as_other(path)]
        if len(own) < _LEAST_FILES or not all(map(_is_named_as_text, own)):
            continue
        if 2 * sum(_is_one_text(path, source) for path in own[:_FILES_ASKED]) > _FILES_ASKED:
            texts[folder] = own
    paired = (folder for folder in texts if not texts.keys().isdisjoint(_opposites(folder)))
    return [path for folder in paired for path in texts[folder]]


def _is_named_as_text(path: str) -> bool:
    is_text = split_suffix(path)[1] in SUFFIXES_OF_ANYTHING and not path.endswith("/")
    return is_text and not is_named_as_other(path)


def _is_one_text(path: str, source: Source) -> bool:
    sample = _sample(path, source)
    return _holds_texts(sample) and is_prose(sample) and not sample[0].startswith(("(", "<", "["))


def _holds_texts(sample: Sequence[str]) -> bool:
    """Whether the lines are texts and nothing more: no columns, records, tags or numbers."""
    from annogate.formats.lines.layouts import layout_of

    plain = sum(
        "\t" not in line and not line.startswith(('{"', "[[", "<?", ";")) and not _is_numbers(line)
        for line in sample
    )
    is_unspaced = not any(" " in line for line in sample) and not "".join(sample).isascii()
    widths = {line.count(" ") for line in sample}
    has_columns = len(sample) > _FEW_LINES and len(widths) == 1 and not is_unspaced
    return (
        2 * plain > len(sample)
        and not has_columns
        and not (holds_tags(sample) or layout_of(sample))
    )


def _is_numbers(line: str) -> bool:
    return re.fullmatch(r"[-+\d.,eE\s]+", line) is not None


def _holds_labels(sample: Sequence[str], texts: int) -> bool:
    """A list of the labels that there are has each once, and scores are no labels."""
    from annogate.formats.lines.layouts import are_short

    if not are_short(sample) or is_measured(set(sample)) or any("\t" in line for line in sample):
        return False
    return repeats_like_labels(sample) or len(set(sample)) < len(sample) == texts


def _sample(path: str, source: Source) -> list[str]:
    from annogate.formats.lines.layouts import sample_of

    return sample_of(_head(path, source, _HEAD_BYTES))


def _head(path: str, source: Source, size: int) -> str:
    try:
        head = read_content(source, path, size) or b""
    except Unreadable:
        return ""
    return "" if b"\0" in head else head.decode("utf-8-sig", "replace")
