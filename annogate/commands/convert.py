"""`convert`: write a corpus in another format, read that back, and count what is missing."""

import os
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import accumulate

from msgspec import Struct, structs

from annogate.commands.output import require_vacant, save_file, save_folder
from annogate.corpus.listing import File, Lister
from annogate.corpus.project import Project
from annogate.corpus.selection import select_corpora
from annogate.errors import CannotJudge
from annogate.formats.read import read_file
from annogate.formats.reading import Reading, Side
from annogate.formats.registry import all_formats, format_named
from annogate.formats.writing import Writer, writer_of
from annogate.model import RELATIONS, Annotation, Document, Entity, undirected
from annogate.rules.reporting import described, span_layers
from annogate.rules.spans import broken_quotes
from annogate.settings import Settings
from annogate.sources.memory import Memory
from annogate.wording import listed

_UNFIT_FOR_A_PATH = re.compile(r'[\0-\x1f\\:*?"<>|\ud800-\udfff]|(?<![^/])[./]|/$')
_LONGEST_NAME = 120


class Loss(Struct):
    what: str
    """A layer, or words for what else is lost."""
    count: int = 0
    example: str = ""


class Conversion(Struct):
    documents: int = 0
    annotations: int = 0
    losses: dict[str, Loss] = {}
    fields: set[str] = set()
    """The input's fields that hold no annotations, and are not written."""
    is_written: bool = False

    def lose(self, what: str, example: str) -> None:
        self.losses.setdefault(what, Loss(what, example=example)).count += 1


def convert_corpus(
    project: Project, named: str, out: str, target: str, *, allow_loss: bool
) -> Conversion:
    writer = _writer(target)
    require_vacant(out)
    conversion = Conversion()
    by_file = dict(_read(project, named, conversion))
    _give_names(by_file, are_paths=writer.writes_a_folder)
    is_one_file = not (writer.writes_a_folder or out.endswith(("/", os.sep)) or os.path.isdir(out))
    groups = {file.name: documents for file, documents in by_file.items()}
    if is_one_file or writer.writes_a_folder:
        groups = {"out" if is_one_file else "": [x for each in by_file.values() for x in each]}
    elif len(groups) < len(by_file):
        groups = {file.path.replace("/", "_"): own for file, own in by_file.items()}
    files: dict[str, bytes] = {}
    for stem, documents in groups.items():
        written = {p: text.encode("utf-8", "replace") for p, text in writer.files(documents, stem)}
        _count_losses(documents, list(_read_back(written, writer, target)), conversion)
        files |= written
    if allow_loss or not conversion.losses:
        if is_one_file:
            save_file(out, *files.values())
        else:
            save_folder(out, files)
        conversion.is_written = True
    return conversion


def _writer(target: str) -> Writer:
    try:
        writer = writer_of(format_named(target.lower()))
    except ValueError:
        writer = None
    if writer is None:
        names = listed(each.name for each in all_formats() if each.writer)
        raise CannotJudge(f"annogate does not write {target}. Give --to one of: {names}.")
    return writer


def _read(
    project: Project, named: str, conversion: Conversion
) -> Iterator[tuple[File, list[Document]]]:
    for corpus in select_corpora(project, [named], linting=True):
        # A tag that cannot stand where it does is read as the settings say, and loses nothing.
        rules = corpus.settings.rules | {"bad-transition": "off"}
        side = Side(project.source, structs.replace(corpus.settings, rules=rules))
        lister = Lister(project.source, corpus.settings)
        listing = lister.required(corpus.only or corpus.settings.paths)
        for each in listing.unread:
            if each.may_hold_annotations:
                conversion.lose("files that are not read", f"{each.path}: {each.cause}")
        for file in listing.files:
            reading = Reading(side, file.path)
            documents = _documents(reading, file.format)
            conversion.fields.update(reading.summary.ignored)
            if reading.summary.unread:
                conversion.lose("files that are not read", f"{file.path}: {reading.summary.unread}")
            for document in documents:
                _count_misplaced(document, conversion)
            yield file, [each for each in documents if each.text is not None]
        for finding in side.log.findings:
            if finding.severity == "error":
                conversion.lose("parts with errors", f"{finding.location}: {finding.message}")


def _documents(reading: Reading, format_name: str) -> list[Document]:
    documents, writer = list(read_file(reading, format_name)), writer_of(format_named(format_name))
    return writer.restored(reading, documents) if writer else documents


def _count_misplaced(document: Document, conversion: Conversion) -> None:
    """Only the quote shows that offsets are wrong, and it would not be written as it is."""
    if document.text is None:
        conversion.lose("documents with no text", document.title)
        return
    for layer in span_layers(document):
        for index in broken_quotes(layer, document.text) if layer.quotes else ():
            example = f"{document.title}: {described(layer.entities[index], layer)}"
            conversion.lose("quotes that are not at their offsets", example)


def _give_names(by_file: dict[File, list[Document]], *, are_paths: bool) -> None:
    """Each document is called by its id, else by its file. No two then have the same name."""
    taken: set[str] = set()
    for file, documents in by_file.items():
        for number, document in enumerate(documents, 1):
            is_whole_file = len(documents) == 1 and not document.is_record
            if document.name is None and not (is_whole_file or are_paths):
                continue
            numbered = f"{file.name}-{number:0{len(str(len(documents)))}}"
            name = document.name or (file.name if is_whole_file else numbered)
            if are_paths:
                name = _UNFIT_FOR_A_PATH.sub("_", name[:_LONGEST_NAME])
            while name.casefold() in taken:
                name = f"{name}-{len(taken)}"
            taken.add(name.casefold())
            document.name = name


def _read_back(files: dict[str, bytes], writer: Writer, target: str) -> Iterator[Document]:
    side = Side(Memory(files), Settings())
    for path in files:
        if path.endswith(writer.suffix):
            yield from _documents(Reading(side, path), target.lower())


def _count_losses(
    documents: Sequence[Document], written: Sequence[Document], conversion: Conversion
) -> None:
    # That a type has no direction is the conf's to say, and no part of an annotation.
    symmetric = frozenset(label for each in documents for label in each.symmetric)
    spaced = not any(each.segmented for each in (*documents, *written))
    kept = Counter(key for key, _, _ in _annotations(written, symmetric, counts_spaces=spaced))
    conversion.documents += len(documents)
    for key, document, annotation in _annotations(documents, symmetric, counts_spaces=spaced):
        if kept[key] > 0:
            kept[key] -= 1
            conversion.annotations += 1
        else:
            conversion.lose(key[0], f"{document.path}: {described(annotation, document)}")


def _annotations(
    documents: Iterable[Document], symmetric: frozenset[str], *, counts_spaces: bool
) -> Iterator[tuple[tuple[str, Hashable], Document, Annotation]]:
    """Each with what it says. Places count from the first document on. Without white space, they
    stay the same when a file of tokens is cut into other documents."""
    before = 0
    for document in documents:
        text = document.text or ""
        counts: Sequence[int] = range(before, before + len(text) + 1)
        if not counts_spaces:
            counts = list(accumulate((not each.isspace() for each in text), initial=before))
        before = counts[-1]
        for layer, annotations in document.layers():
            said: Sequence[Annotation] = annotations
            if layer == RELATIONS:
                said = undirected(document.links[layer], symmetric)
            for annotation in said:
                yield (layer, _key(annotation, counts)), document, annotation


def _key(annotation: Annotation, counts: Sequence[int]) -> Hashable:
    if isinstance(annotation, Entity):
        edges = (edge for span in annotation.spans for edge in span)
        return annotation.label, *(counts[x] if 0 <= x < len(counts) else None for x in edges)
    targets = tuple(_key(each, counts) for each in annotation.targets)
    return annotation.label, annotation.value, annotation.roles, targets
