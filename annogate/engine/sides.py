"""The two sides of a batch: how each is read, what is linted, and the account of what was read."""

from collections.abc import Iterable, Iterator

from annogate.corpus.listing import File
from annogate.corpus.unread import UnreadFile
from annogate.engine.plan import Plan
from annogate.engine.results import Results
from annogate.formats.reading import Reading, Side
from annogate.model import Document
from annogate.outcome import Read
from annogate.rules.files import checked_as_file
from annogate.rules.lint import lint_document
from annogate.scores.label_counts import LabelCounter


class Sides:
    def __init__(self, plan: Plan, results: Results) -> None:
        mode, settings = plan.mode, plan.settings
        self._settings, self._results = settings, results
        self._counts_all = mode.follows_edits or bool(settings.labels)
        self.wants_past = mode.follows_edits and settings.fail_on == "new"
        """The base is linted too, to tell which faults are old."""
        self.reports_baseline = mode.lints_baseline and not plan.is_partial
        self.own = Side(
            plan.source, settings, is_output=mode.is_model, is_change=mode.follows_edits
        )
        self.base = Side(
            plan.baseline_source,
            plan.baseline_settings or settings,
            is_gold=mode.is_model,
            is_change=mode.follows_edits,
            is_past=mode.follows_edits,
        )
        if mode.lints_baseline:
            self.base.own_keys = frozenset(name.replace("_", "-") for name in settings.gold)
        self.label_counter = LabelCounter(settings.splits, counts_all=self._counts_all)
        self._last_way: object = None
        self._last_key = ""

    def lint(self, document: Document, side: Side, file: File) -> None:
        settings = self._settings
        lint_document(document, settings, side.log)
        if side.is_past:
            return
        is_declared = bool(document.inventory or settings.types or settings.task == "clustering")
        if self._counts_all or document.added or not is_declared:
            self.label_counter.count(document, file.path, is_declared=is_declared)

    def accounted(
        self, documents: Iterable[Document], reading: Reading, file: File
    ) -> Iterator[Document]:
        """A file's documents. Once they are all read, the file is in the run's account."""
        if reading.side is self.own or self.wants_past or self.reports_baseline:
            documents = checked_as_file(documents, reading)
        if reading.side is self.base and not self.reports_baseline:
            yield from documents
            if reading.summary.is_sealed:
                self._results.unread_bases[file.path] = str(reading.summary.unread)
            return
        count = 0
        annotations: dict[str, int] = {}
        for document in documents:
            count += 1
            for layer, own in document.layers():
                annotations[layer] = annotations.get(layer, 0) + len(own)
            yield document
        summary = reading.summary
        if summary.unread:
            self._results.unread.append(
                UnreadFile(file.path, summary.unread, may_hold_annotations=True)
            )
            return
        way = file.format, summary.layers, summary.text_fields
        read = Read(*way, list(summary.ignored), summary.choices, [file.path], count, annotations)
        if (way, summary.choices) != self._last_way:  # Most files are read as the one before.
            self._last_way = way, summary.choices
            self._last_key = ascii(self._last_way)
        self._results.add_read(self._last_key, read)
