"""Checks across train, dev and test: leaked documents, and labels that training never saw."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from msgspec import Struct

from annogate.findings import Fault, Log, rule
from annogate.model import Annotation, Document, Place, labels_of
from annogate.rules.reporting import texts_of
from annogate.wording import quoted

# Shorter texts, such as "Thank you ." or a dateline, recur by themselves.
_LEAST_WORDS = 10
_LEAST_UNSPACED_CHARACTERS = 25
_NEARLY_THE_SAME = 0.8
_LONGEST_MEAN_WORD = 12
"""Beyond it, a text is taken to be in a script that is written without spaces."""

# Two texts that share most of their phrases almost surely share some of their smallest hashes.
_SKETCH_SIZE = 8
_LEAST_SHARED = 2
_HOLDERS_PER_HASH = 8


@rule("error")
def split_leak(split: str, other_split: str, other: str, is_equal: bool, text: str) -> Fault:
    """The same text, or nearly the same, is in two of the `splits`.

    Texts are nearly the same when they share four fifths of their pairs of words, whatever the
    case. In token files each sentence is a text. One of fewer than ten words is never a leak.

    Bad:
        train/a.txt and test/b.txt hold the same report

    Good:
        only train/a.txt holds it
    """
    return Fault(
        f"this text in {split} is {'the same' if is_equal else 'nearly the same'} as {other} in "
        f"{other_split}: {quoted(text)}",
        "Remove it from one of the two splits.",
        f"{other_split} {text[:200]}",
    )


@rule("warning")
def label_not_in_training(label: str, split: str, training: str) -> Fault:
    """A label occurs in one of the `splits` and never in training, so no model can learn it.

    The training split is the one whose name starts with `train`.

    Bad:
        train has PER; test has PER and LOC

    Good:
        both have PER and LOC
    """
    message = f"the label {quoted(label)} occurs in {split} and never in {training}"
    return Fault(message, "Add examples of it to training, or correct the label.", label)


class _Text(Struct, array_like=True, gc=False):
    title: str
    name: str | None
    path: str
    line: int | None
    text: str
    sketch: tuple[int, ...]
    """The smallest hashes of its phrases."""


class Sketches(Struct):
    """What the checks need of some documents of one split. Workers make these side by side."""

    texts: list[_Text] = []
    labels: dict[tuple[str, str], Place] = {}
    """By layer and label: where it is first used."""


_Index = dict[int, list[tuple[str, _Text]]]
"""By hash: texts that have it, each with its split."""


def sketch(documents: Iterable[Document]) -> Sketches:
    made = Sketches()
    for document in documents:
        for offset, text in texts_of(document):
            if hashes := tuple(sorted(map(zlib.crc32, _phrases(text)))[:_SKETCH_SIZE]):
                at = document.place_of_text(offset) if document.segmented else document.place
                made.texts.append(
                    _Text(document.title, document.name, at.path, at.line, text, hashes)
                )
        layers: dict[str, Sequence[Annotation]]
        layers = {document.layer: document.entities, **document.added, **document.links}
        for layer, annotations in layers.items():
            labels = list(labels_of(annotations))
            for label in dict.fromkeys(labels):
                if (layer, label) not in made.labels:
                    made.labels[layer, label] = document.locate(layer, labels.index(label))
    return made


def check_splits(splits: Mapping[str, Iterable[Sketches]], log: Log) -> None:
    training = next((name for name in splits if name.lower().startswith("train")), None)
    learnt: set[tuple[str, str]] = set()
    holders: _Index = {}
    for split in sorted(splits, key=lambda name: name != training):
        own: _Index = {}
        labels: dict[tuple[str, str], Place] = {}
        for part in splits[split]:
            labels = part.labels | labels
            for entry in part.texts:
                if leak := _find_leak(split, entry, holders, own):
                    log.add(leak, Place(entry.path, entry.line), entry.name)
        if split == training:
            learnt = set(labels)
        elif training:
            for key in labels.keys() - learnt:
                log.add(label_not_in_training(key[1], split, training), labels[key])
        for each, entries in own.items():
            holders.setdefault(each, []).extend(entries)


def _find_leak(split: str, entry: _Text, holders: _Index, own: _Index) -> Fault | None:
    """Compare a text with the earlier splits, and add it to its own split's index."""
    suspects: list[tuple[str, _Text]] = []
    held = split, entry
    # The whole sketch is a key too, which finds a copy however common its phrases are.
    for key in (hash(entry.sketch), *entry.sketch):
        suspects += holders.get(key, ())
        if len(entries := own.setdefault(key, [])) < _HOLDERS_PER_HASH:
            entries.append(held)
    hashes, phrases = set(entry.sketch), None
    for other_split, other in {id(each): each for each in suspects}.values():
        if len(hashes.intersection(other.sketch)) < min(_LEAST_SHARED, len(hashes)):
            continue
        phrases, theirs = phrases or _phrases(entry.text), _phrases(other.text)
        if 2 * len(phrases & theirs) >= _NEARLY_THE_SAME * (len(phrases) + len(theirs)):
            is_equal = entry.text.split() == other.text.split()
            return split_leak(split, other_split, other.title, is_equal, entry.text.strip())
    return None


def _phrases(text: str) -> set[bytes]:
    """Each pair of neighbouring words, or of characters where there are hardly any spaces."""
    words = text.casefold().encode("utf-8", "surrogatepass").split()
    if len(words) * _LONGEST_MEAN_WORD < len(text) and not text.isascii():
        words = [each.encode("utf-8", "surrogatepass") for each in "".join(text.split())]
        least = _LEAST_UNSPACED_CHARACTERS
    else:
        least = _LEAST_WORDS
    # Punctuation marks do not count as words.
    if sum(len(word) > 1 or word.isalnum() for word in words[: 4 * least]) < least:
        return set()
    return set(map(b" ".join, pairwise(words)))
