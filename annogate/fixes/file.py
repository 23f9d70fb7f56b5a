"""The fixes of one file."""

from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from functools import partial

from annogate.fixes.duplicates import duplicates, quoted_entities
from annogate.fixes.history import History
from annogate.fixes.past import Pasts
from annogate.fixes.rewriting import DocumentEdits, Rewriter, meaning
from annogate.fixes.spans import SPAN_RULES, fixed, span_fixes
from annogate.formats.editing import CannotEdit, Editor, FileText, entities_of
from annogate.model import ENTITIES, Document, kind_of
from annogate.text.carrying import bare

MOVED, TRIMMED = "span moved", "span trimmed"
RETAGGED, DROPPED = "token retagged", "duplicate dropped"

_DUPLICATE, _TRANSITION = "duplicate-annotation", "bad-transition"
UNSAFE_RULES = frozenset({_DUPLICATE, _TRANSITION})


class FileFixer(Rewriter):
    def fix(self, broken: Collection[str], history: History | None) -> None:
        """`broken` are the rules that lint found the file to break."""
        for rule in self.editor().repairs:
            if rule in broken:
                self.repair(rule)
        if not SPAN_RULES.isdisjoint(broken):
            documents = self.contents.documents
            pasts = Pasts(history, self.file, documents, lambda files: self.read(files).documents)
            for layer in self._span_layers():
                self.round(partial(self._moves, pasts, layer))

    def is_in_doubt(self) -> bool:
        """Whether a part of the file was not read, or all of it could be read another way."""
        with suppress(CannotEdit):
            has_lost = bool(self.contents.reading.summary.lost)
            return has_lost or self.editor().is_in_doubt(self.contents.documents)
        return True

    def fix_unsafely(self, broken: Collection[str]) -> None:
        if self.editor().has_tags:
            if _TRANSITION in broken:
                for layer in self._span_layers():
                    self.round(partial(_valid_tags, layer))
        # Trimming can make a duplicate that lint has not seen.
        elif self.settings.rules.get(_DUPLICATE) != "off":
            while self.round(_without_duplicates):  # One layer in each round.
                pass

    def previews(self) -> dict[str, tuple[str, str]]:
        """By path: the text before and after."""

        def text(path: str, data: bytes | None) -> str:
            return FileText(path, data or b"", self.settings.encoding).text

        return {
            path: (text(path, self.original.read(path)), text(path, data))
            for path, data in self.rewritten.items()
        }

    def _span_layers(self) -> list[str]:
        layers = (name for each in self.contents.documents for name in (each.layer, *each.added))
        return [name for name in dict.fromkeys(layers) if kind_of(name) == ENTITIES]

    def _moves(
        self, pasts: Pasts, layer: str, editor: Editor, number: int, document: Document
    ) -> DocumentEdits | None:
        if document.segmented or document.text is None:
            return None
        spans = _spans(document, layer)
        fixes = span_fixes(
            spans, lambda: (_spans(old, layer) for old in pasts.of(number)), self.settings.rules
        )
        if not fixes:
            return None
        moves = {spans.entities[index]: fix.entity for index, fix in fixes.items()}
        meant = meaning(document, moves if layer == document.layer else None)
        meant[layer] = set(quoted_entities(fixed(spans, fixes), ENTITIES))
        done = Counter(MOVED if each.is_moved else TRIMMED for each in fixes.values())
        return DocumentEdits(list(editor.move(document, layer, fixes)), meant, done)


def _spans(document: Document, layer: str) -> Document:
    """One layer as a document of its own."""
    has_layer = layer == document.layer or layer in document.added
    pairs = quoted_entities(document, layer) if has_layer else []
    return bare(document.text or "", [each for each, _ in pairs], [quote for _, quote in pairs])


def _valid_tags(layer: str, editor: Editor, _: int, document: Document) -> DocumentEdits:
    edits = list(editor.retag(document, layer, entities_of(document, layer)))
    return DocumentEdits(edits, meaning(document), Counter({RETAGGED: len(edits)}))


def _without_duplicates(editor: Editor, _: int, document: Document) -> DocumentEdits | None:
    layer, heirs = duplicates(document)
    if not heirs:
        return None
    edits = list(editor.drop(document, layer, heirs))
    return DocumentEdits(edits, meaning(document), Counter({DROPPED: len(heirs)}))
