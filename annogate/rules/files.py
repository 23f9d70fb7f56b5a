"""Checks that need all the documents of one file, and report once for the file."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from operator import itemgetter

from annogate.findings import Fault, rule
from annogate.formats.reading import Reading
from annogate.model import ENTITIES, Document, Place
from annogate.paths import folder_of, split_suffix
from annogate.rules.damage import damage_in, garbled_text, word_at
from annogate.wording import counted

_FEWEST_ITEMS = 3
# In a corpus with a file for each document, a short one may well have nothing to annotate.
_MANY_FILES = 10
_LONG_DOCUMENT = 200


@rule("warning", in_output="off")
def no_annotations(count: int, noun: str) -> Fault:
    """A file of sentences or records has no annotation at all.

    An export may have left them out. A short file among many is taken for one document of a
    corpus, and is not reported.

    Bad:
        Ana	O
        ran	O

    Good:
        Ana	B-PER
        ran	O
    """
    return Fault(
        f"the file has {counted(count, noun)} and no annotation",
        "Export it again with its annotations. If it is meant to have none, exclude it.",
        "",
    )


def checked_as_file(documents: Iterable[Document], reading: Reading) -> Iterator[Document]:
    """Passes a file's documents on, and reports on the file after the last."""
    log = reading.side.log
    seeks_damage = log.level("garbled-text") != "off"
    damaged, first_damage, already_found = 0, None, len(log.findings)
    is_unannotated = True
    items: defaultdict[str, int] = defaultdict(int)
    for document in documents:
        text = document.text or ""
        if seeks_damage and not text.isascii():
            for offset, count in damage_in(text):
                damaged += count
                first_damage = first_damage or (
                    document.place_of_text(offset),
                    word_at(text, offset),
                )
        if is_unannotated:
            if document.size or document.layer != ENTITIES:
                is_unannotated = False
            elif document.is_record:
                items["record"] += 1
            elif document.segmented and text and not (document.words or document.chains):
                items["sentence"] += len(text.strip("\n").split("\n"))
        yield document
    if first_damage and not reading.summary.lost:
        place, word = first_damage
        log.add(garbled_text(damaged, word), place)
    # A fault of the file's own, such as a missing field, is the likely cause.
    if is_unannotated and items and all(f.rule == "dialect" for f in log.findings[already_found:]):
        noun, count = max(items.items(), key=itemgetter(1))
        if count >= _FEWEST_ITEMS and (count >= _LONG_DOCUMENT or not _is_one_of_many(reading)):
            log.add(no_annotations(count, noun), Place(reading.path))


def _is_one_of_many(reading: Reading) -> bool:
    folder, source = folder_of(reading.path), reading.side.source

    def suffixes() -> Counter[str]:
        beside = (path for path in source.files(folder) if folder_of(path) == folder)
        return Counter(split_suffix(path)[1] for path in beside)

    counts = reading.side.shared(("suffixes in", folder), suffixes)
    return counts[split_suffix(reading.path)[1]] > _MANY_FILES
