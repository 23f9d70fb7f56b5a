"""Merging one document's files in memory, and linting the result before anyone writes it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from importlib import import_module
from types import ModuleType

from msgspec import Struct

from annogate.corpus.listing import File
from annogate.findings import Finding
from annogate.fixes.overlay import Overlay
from annogate.formats.compression import is_compressed
from annogate.formats.editing import CONFLICT_START, CannotEdit, decode_exactly
from annogate.formats.merging import OURS, THEIRS, CannotMerge, Job, Three
from annogate.formats.read import read_file
from annogate.formats.reading import BYTE_ORDER_MARK, Reading, Side
from annogate.formats.registry import format_named
from annogate.formats.summary import Summary
from annogate.merging.markers import END, MIDDLE, START, Variants
from annogate.model import Document
from annogate.rules.lint import lint_document
from annogate.settings import Settings
from annogate.sources import Source


class Merged(Struct):
    contents: dict[str, bytes]
    """By path. A conflict has its markers."""
    conflicts: list[str] = []
    conflicted: list[str] = []
    """The paths that have markers."""
    renumbered: list[str] = []


class _Form(Struct, frozen=True):
    """What a merger need not know about how a file is saved."""

    codec: str
    mark: str
    has_crlf: bool
    ends_its_last_line: bool

    def encode(self, text: str) -> bytes:
        if not self.ends_its_last_line and not text.endswith(END):
            text = text.removesuffix("\n")
        if self.mark and text.startswith(START):
            # A marker must start its line. Whichever half is kept will start the file.
            text = text.replace(START, START + self.mark, 1).replace(MIDDLE, MIDDLE + self.mark, 1)
            text = text.replace(self.mark + MIDDLE, MIDDLE, 1).replace(self.mark + END, END, 1)
        else:
            text = self.mark + text
        return (text.replace("\n", "\r\n") if self.has_crlf else text).encode(self.codec)


class FileMerger:
    def __init__(
        self, file: File, settings: Settings, versions: Three[Source], present: Side
    ) -> None:
        """`present` has the companions as they are after the merge."""
        self._file, self._settings, self._versions = file, settings, versions
        self._present = present
        self._forms: dict[str, _Form] = {}
        self._texts: dict[str, Three[str]] = {}
        self._readings: dict[int, tuple[Summary, list[Document]]] = {}

    def documents(self, side: int) -> list[Document]:
        return self._read(side)[1]

    def merge(self) -> Merged:
        """Raises `CannotMerge`."""
        if untouched := self._only_changed_side():
            return Merged(untouched)
        job, own = self.run(OURS)
        other = self.run(THEIRS)[1] if job.conflicts else own
        variants = {path: Variants(own[path], other[path], self._texts_of(path)) for path in own}
        conflicts = list(job.conflicts)
        contents = self.encoded(own)
        for fault in self._new_errors(contents):
            if fault.path not in variants or not fault.line:
                raise CannotMerge(f"the result would have an error: {fault.message}")
            in_blocks = getattr(self._module, "HAS_SENTENCE_BLOCKS", False)
            has_ids = bool(self._file.others)
            if variants[fault.path].dispute(fault.line, in_blocks=in_blocks, has_ids=has_ids):
                conflicts.append(f"each side is sound, but together they are not: {fault.message}")
        marked = {path: each.marked() for path, each in variants.items()}
        conflicted = [path for path in own if marked[path] != own[path]]
        if conflicts and not conflicted:
            raise CannotMerge(conflicts[0])
        contents |= self.encoded({path: marked[path] for path in conflicted})
        return Merged(contents, conflicts, conflicted, job.renumbered)

    def has_offsets_of_other_texts(self) -> bool:
        """Whether the quotes show that a version's text is not the one that it was annotated on.
        That is so if only the annotations have versions at hand."""
        if not self._file.others:
            return False
        base, ours, theirs = (set(_misplaced(self.documents(side))) for side in range(3))
        return not base == ours == theirs

    def _only_changed_side(self) -> dict[str, bytes] | None:
        """The annotation files of one side, if the other has changed nothing of the document."""
        paths = self._file.paths
        contents = self._versions.map(lambda source: list(map(source.read, paths)))
        if contents.clashes:
            return None
        texts = self._file.others[:1]
        files = zip(paths, contents.changed, strict=True)
        return {path: data for path, data in files if data is not None and path not in texts}

    def run(self, preferred: int) -> tuple[Job, dict[str, str]]:
        """The merged texts, with each conflict settled for one side."""
        job = Job(
            self._file.path,
            self._settings,
            self._texts_of,
            self._read_companion,
            self.documents,
            lambda side: self._read(side)[0],
            self._present.source,
            preferred,
        )
        try:
            return job, self._module.merge(job)
        except RecursionError:
            raise CannotMerge("its values are nested too deeply") from None

    @property
    def _module(self) -> ModuleType:
        name = format_named(self._file.format).merger
        if name is None:
            raise CannotMerge(f"annogate does not merge the format {self._file.format}")
        return import_module(name)

    def encoded(self, texts: Mapping[str, str]) -> dict[str, bytes]:
        try:
            return {path: self._forms[path].encode(text) for path, text in texts.items()}
        except UnicodeError:
            raise CannotMerge("the result cannot be written in its encoding") from None

    def _texts_of(self, path: str) -> Three[str]:
        if path not in self._texts:
            self._texts[path] = self._read_texts(path)
        return self._texts[path]

    def _read_texts(self, path: str) -> Three[str]:
        if is_compressed(path):
            raise CannotMerge("it is compressed")
        versions = self._versions.map(lambda source: self._decoded(path, source))
        forms = [form for text, form in versions if text] or [versions.ours[1]]
        # Each habit is merged too, since one side may have converted the line ends.
        base, ours, theirs = (form if text else forms[0] for text, form in versions)
        self._forms[path] = Three(base, ours, theirs).changed
        return versions.map(lambda each: each[0])

    def _decoded(self, path: str, source: Source) -> tuple[str, _Form]:
        data = source.read(path) or b""
        try:
            text, codec = decode_exactly(data, self._settings.encoding)
        except CannotEdit:
            raise CannotMerge(f"a version of it is not in {self._settings.encoding}") from None
        if CONFLICT_START.search(text):
            raise CannotMerge("a version of it was committed with conflict markers")
        mark = BYTE_ORDER_MARK if text.startswith(BYTE_ORDER_MARK) else ""
        has_crlf = "\r" in text and 0 < text.count("\n") == text.count("\r\n")
        text = text.removeprefix(mark)
        text = text.replace("\r\n", "\n") if has_crlf else text
        is_ended = not text or text.endswith("\n")
        return text if is_ended else f"{text}\n", _Form(codec, mark, has_crlf, is_ended)

    def _read_companion(self, path: str) -> tuple[Three[str], str]:
        def text_in(source: Source) -> str | None:
            data = source.read(path)
            return None if data is None else data.decode(self._settings.encoding, "replace")

        texts, merged = self._versions.map(text_in), text_in(self._present.source)
        if merged is None:
            merged = texts.ours or texts.theirs or ""
        if CONFLICT_START.search(merged) and merged not in texts:
            raise CannotMerge(f"its text has a conflict. Settle {path}, and run this again")
        return texts.map(lambda text: merged if text is None else text), merged

    def _read(self, side: int) -> tuple[Summary, list[Document]]:
        if side not in self._readings:
            reading = Reading(Side(self._versions[side], self._settings), self._file.path)
            self._readings[side] = reading.summary, list(read_file(reading, self._file.format))
        return self._readings[side]

    def _errors(self, side: Side) -> list[Finding]:
        side.log.findings = []
        for document in read_file(Reading(side, self._file.path), self._file.format):
            lint_document(document, self._settings, side.log)
        found = side.log.findings
        return [x for x in found if x.severity == "error" and x.path in self._file.paths]

    def _new_errors(self, contents: Mapping[str, bytes]) -> Iterable[Finding]:
        # One side serves all the files, so that a conf is loaded once.
        side, source = self._present, self._present.source
        side.source = Overlay(source, contents)
        try:
            errors = self._errors(side)
        finally:
            side.source = source
        old: Counter[str] = Counter()
        for version in self._versions[1:] if errors else ():
            old.update(
                x for each in self._errors(Side(version, self._settings)) for x in _keys(each)
            )
        for error in errors:
            keys = Counter(_keys(error))
            if not keys <= old:
                yield error
            old -= keys


def _misplaced(documents: list[Document]) -> Iterable[object]:
    from annogate.text.relocation import holds

    for document in documents:
        for entity, quote in zip(document.entities, document.quotes or (), strict=False):
            if quote and document.text is not None and not holds(entity, quote, document.text):
                yield entity.spans, quote


def _keys(finding: Finding) -> tuple[str, ...]:
    return finding.subjects or (finding.rule,)
