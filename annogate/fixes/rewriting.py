"""Rewriting one file in memory. A round of edits counts only once the ordinary reader has read it
back, and found just what was meant."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from msgspec import Struct

from annogate.corpus.listing import File
from annogate.fixes.duplicates import comparable, quoted_entities
from annogate.fixes.overlay import Overlay
from annogate.formats.compression import is_compressed
from annogate.formats.editing import CannotEdit, Edit, Editor, FileText, editor_of
from annogate.formats.read import read_file
from annogate.formats.reading import Reading, Side
from annogate.formats.registry import format_named
from annogate.model import Annotation, Document, Entity, link
from annogate.settings import Settings
from annogate.sources import Source

Meaning = dict[str, set[object]]
"""By layer: the links, or the entities with their quotes."""


class DocumentEdits(Struct):
    """What one round does to one document."""

    edits: list[Edit]
    meant: Meaning
    done: Counter[str]


class Contents(Struct):
    """A file as it was read."""

    reading: Reading
    documents: list[Document]

    def meanings(self) -> list[tuple[str | None, Meaning]]:
        return [(each.text, meaning(each)) for each in self.documents]

    def faults(self, severity: str | None = None) -> Counter[str]:
        findings = self.reading.side.log.findings
        return Counter(each.rule for each in findings if severity in (None, each.severity))


class Rewriter:
    def __init__(self, source: Source, settings: Settings, file: File) -> None:
        self.settings, self.file = settings, file
        self.original = Overlay(source, {})
        self.rewritten: dict[str, bytes] = {}
        self.done: Counter[str] = Counter()
        self.contents = self.read({})
        self._texts: dict[str, FileText | None] = {}

    def read(self, replaced: Mapping[str, bytes]) -> Contents:
        reading = Reading(Side(Overlay(self.original, replaced), self.settings), self.file.path)
        return Contents(reading, list(read_file(reading, self.file.format)))

    def editor(self) -> Editor:
        """An editor for the file as it now is. If its format has none, every edit is refused."""
        kind = editor_of(format_named(self.file.format)) or Editor
        return kind(self.contents.reading, self.file_text)

    def file_text(self, path: str) -> FileText:
        if path not in self._texts:
            self._texts[path] = None
            data = Overlay(self.original, self.rewritten).read(path)
            if data is not None and not is_compressed(path):
                self._texts[path] = FileText(path, data, self.settings.encoding)
        if (text := self._texts[path]) is None:
            raise CannotEdit
        return text

    def round(self, plan: Callable[[Editor, int, Document], DocumentEdits | None]) -> bool:
        """Carry out the documents' plans that read back right. Gives whether there were any."""
        editor, olds = self.editor(), self.contents.documents
        plans: dict[int, DocumentEdits] = {}
        for number, document in enumerate(olds):
            with suppress(CannotEdit):
                if (planned := plan(editor, number, document)) and planned.edits:
                    plans[number] = planned
        while plans:
            rewritten = self._edited(edit for each in plans.values() for edit in each.edits)
            contents = self.read(rewritten)
            if len(contents.documents) != len(olds) or rewritten == self.rewritten:
                return False
            wrong = set()
            for number, (old, new) in enumerate(zip(olds, contents.documents, strict=True)):
                meant = plans[number].meant if number in plans else meaning(old)
                if not _says(new, old.text, meant):
                    wrong.add(number)
            if not wrong and contents.faults("error") <= self.contents.faults("error"):
                self._keep(rewritten, contents)
                for each in plans.values():
                    self.done += each.done
                return True
            if wrong.isdisjoint(plans):
                return False
            plans = {number: each for number, each in plans.items() if number not in wrong}
        return False

    def repair(self, rule: str) -> None:
        """Make the format's own fixes for a rule, if the file is then the better for them."""
        editor, before = self.editor(), self.contents
        try:
            edits = set(editor.repair(rule))
        except CannotEdit:
            return
        if not edits:
            return
        rewritten = self._edited(edits)
        after = self.read(rewritten)
        is_better = after.faults()[rule] < before.faults()[rule]
        is_no_worse = after.faults("error") <= before.faults("error")
        is_faithful = not editor.keeps_annotations or before.meanings() == after.meanings()
        if is_better and is_no_worse and is_faithful:
            self._keep(rewritten, after)
            self.done[editor.repairs[rule]] += len(edits)

    def apply(self, edits: Iterable[Edit]) -> None:
        """Make edits whose outcome the caller will check."""
        self.replace(self._edited(edits))

    def replace(self, files: Mapping[str, bytes]) -> None:
        if (rewritten := self.rewritten | dict(files)) != self.rewritten:
            self._keep(rewritten, self.read(rewritten))

    def _edited(self, edits: Iterable[Edit]) -> dict[str, bytes]:
        by_path: defaultdict[str, list[Edit]] = defaultdict(list)
        for edit in edits:
            by_path[edit.path].append(edit)
        return self.rewritten | {p: self.file_text(p).edited(own) for p, own in by_path.items()}

    def _keep(self, rewritten: dict[str, bytes], contents: Contents) -> None:
        self.rewritten, self.contents, self._texts = rewritten, contents, {}


def meaning(document: Document, moves: Mapping[Entity, Entity] | None = None) -> Meaning:
    """What a document says, with each repeat taken once. Its links follow the `moves`."""

    def followed(annotation: Annotation) -> Annotation:
        if isinstance(annotation, Entity):
            return (moves or {}).get(annotation, annotation)
        arguments = zip(annotation.roles, map(followed, annotation.targets), strict=True)
        return link(annotation.layer, annotation.label, arguments, annotation.value)

    said: Meaning = {x: set(map(followed, comparable(document, x))) for x in document.links}
    said |= {x: set(quoted_entities(document, x)) for x in (document.layer, *document.added)}
    return {layer: annotations for layer, annotations in said.items() if annotations}


def _says(document: Document, text: str | None, meant: Meaning) -> bool:
    return document.text == text and meaning(document) == {k: v for k, v in meant.items() if v}
