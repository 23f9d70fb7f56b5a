"""Doing a batch of jobs: read, lint, pair, match and count."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import structs

from annogate.changes.edits import EditTracker
from annogate.changes.mending import leave_out_mended, mended_lines
from annogate.changes.unrelated import unrelated_files
from annogate.corpus.listing import File
from annogate.engine.absences import Absences, lost_parts
from annogate.engine.excerpts import attach_excerpts
from annogate.engine.plan import Job, Plan
from annogate.engine.recorder import Recorder
from annogate.engine.results import Results
from annogate.engine.sides import Sides
from annogate.errors import CannotJudge
from annogate.findings import Finding
from annogate.formats.faults import refused_file
from annogate.formats.read import read_file
from annogate.formats.reading import Reading
from annogate.formats.registry import format_named
from annogate.gate.preexisting import follow_documents
from annogate.layers.compare import compare
from annogate.matching.documents import DocumentPair, Named, pair_documents
from annogate.matching.exchanges import with_exchanges_joined
from annogate.matching.lending import lend_text
from annogate.matching.pairs import Terms
from annogate.matching.streaming import Streams
from annogate.model import Document, Place
from annogate.rules.reporting import checksum

_Opened = list[tuple[File, Reading]]


def run_batch(plan: Plan, jobs: Sequence[Job]) -> Results:
    batch = _Batch(plan)
    for job in jobs:
        batch.run(job)
    return batch.finish(jobs)


class _Batch:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._mode = plan, plan.mode
        self._results = Results()
        self._sides = Sides(plan, self._results)
        self._own, self._base = self._sides.own, self._sides.base
        self._terms = {
            same_format: Terms(
                plan.settings,
                self._own.log,
                plan.mode,
                same_format,
                plan.frequencies,
                plan.criteria,
            )
            for same_format in (True, False)
        }
        self._recorders: dict[int, Recorder] = {}
        self._mended: set[int] = set()
        """The lines of the job's candidate that stand where its base could not be read."""
        self._last_read: tuple[tuple[File, ...], _Opened, list[Named]] = (), [], []

    def run(self, job: Job) -> None:
        if job.submission not in self._recorders:
            self._recorders[job.submission] = Recorder(self._plan)
        recorder = self._recorders[job.submission]
        self._mended = set()
        is_same_format = len({file.format for file in (*job.baseline, *job.candidate)}) == 1
        terms = self._terms[is_same_format]
        is_one_of_several = len(self._plan.homes) > 1 and job.candidate
        if is_one_of_several:
            self._whole_baseline(job, None)  # Trouble with the gold stops the run all the same.
        try:
            for old, new in self._pairs(job, terms):
                if self._plan.scores and ((old and new) or self._mode.scores_omissions):
                    pair = compare(old, new, terms)
                    if self._mended:
                        leave_out_mended(pair, self._mended)
                    recorder.record(pair)
        except CannotJudge as refusal:
            if not is_one_of_several:
                raise
            self._own.log.add(refused_file(refusal), Place(job.candidate[0].path))

    def finish(self, jobs: Sequence[Job]) -> Results:
        results = self._results
        files = [file for job in jobs for file in (*job.baseline, *job.candidate)]
        binary = {file.path for file in files if format_named(file.format).is_binary}
        results.findings = attach_excerpts(self._own, binary, self._plan.warnings_shown)
        if self._sides.reports_baseline:
            results.findings += attach_excerpts(self._base, binary, self._plan.warnings_shown)
        results.label_counts = self._sides.label_counter.finish()
        results.consulted = self._own.consulted.difference(*(file.paths for file in files))
        results.scored = {number: each.finish() for number, each in self._recorders.items()}
        return results

    def _pairs(self, job: Job, terms: Terms) -> Iterable[DocumentPair]:
        """The job's documents, linted, each with its counterpart."""
        if job.holds_both:
            return self._from_one_file(job.candidate[0])
        if job.is_unchanged or not (job.baseline or self._mode.scores_omissions):
            return self._from_one_side(job)
        return self._from_both_sides(job, terms)

    def _from_one_side(self, job: Job) -> Iterator[DocumentPair]:
        """Documents with no other side to wait for are taken one at a time, and not kept."""
        findings = self._own.log.findings
        already_found = len(findings)
        for file in job.candidate:
            reading = Reading(self._own, file.path)
            reading.is_unchanged = job.is_unchanged
            for document in self._sides.accounted(read_file(reading, file.format), reading, file):
                self._sides.lint(document, self._own, file)
                yield document if job.is_unchanged else None, document
        if job.is_unchanged and self._sides.wants_past:
            self._results.past_findings += map(structs.replace, findings[already_found:])

    def _from_one_file(self, file: File) -> Iterator[DocumentPair]:
        reading = Reading(self._own, file.path, Reading(self._base, file.path))

        def predictions() -> Iterator[Document]:
            for gold, predicted in format_named(file.format).read_predictions(reading):
                golds.append(gold)
                yield predicted

        golds: list[Document] = []
        for predicted in self._sides.accounted(predictions(), reading, file):
            self._sides.lint(golds[-1], self._base, file)
            self._sides.lint(predicted, self._own, file)
            yield golds.pop(), predicted

    def _from_both_sides(self, job: Job, terms: Terms) -> Iterator[DocumentPair]:
        tracker = EditTracker() if self._mode.follows_edits else None
        already_past = len(self._base.log.findings)
        absences = Absences(self._plan, job, self._own.log)
        texts: set[int] = set()  # The checksums of the texts that were streamed, and let go.
        if self._can_stream(job):
            bases = [(job.baseline[0], Reading(self._base, job.baseline[0].path))]
            owns = self._own_readings(job, bases)
            streams = Streams(
                self._baseline_documents(job, *bases[0], tracker),
                self._documents(job, *owns[0], tracker),
                holds_emptied=self._mode.follows_edits,
            )
            for old, new in streams.settle():
                self._sides.lint(new, self._own, job.candidate[0])
                absences.has_more = absences.has_more or new.size > 0
                if self._sides.wants_past:
                    texts.add(checksum(new.text or ""))
                yield old, new
            olds, news = _named(streams.olds, bases[0][0]), _named(streams.news, owns[0][0])
        else:
            bases, olds = self._whole_baseline(job, tracker)
            owns = self._own_readings(job, bases)
            news = []
            for file, reading in owns:
                news += _named(list(self._documents(job, file, reading, tracker)), file)
        if tracker:
            unrelated = unrelated_files(job.baseline, olds, news)
            olds = [each for each in olds if each.document.path not in unrelated]
            self._results.edits += tracker.finish(without=unrelated)
            self._results.newly_unreadable += _newly_unreadable(bases, owns)

        same_file = job.same_file and bool(olds)
        pairs = pair_documents(olds, news, terms, same_file=same_file, pooled=job.is_pooled)
        if self._mode.borrows_companions:
            _lend_companions(pairs, olds, news)
        files = {file.path: file for file in job.candidate}
        for each in news:
            file = files.get(each.document.path, job.candidate[0])
            self._sides.lint(each.document, self._own, file)
        if self._sides.wants_past and (past := self._base.log.findings[already_past:]):
            self._results.past_findings += _followed(past, job, pairs, news, texts)
        if job.same_file:
            self._compare_fields(job, bases[0][1], owns[0][1])
        if self._plan.scores:
            pairs = with_exchanges_joined(pairs) if self._mode.follows_edits else pairs
            absences.report(pairs, [each for _, each in bases], [each for _, each in owns])
        yield from pairs

    def _can_stream(self, job: Job) -> bool:
        """Records are scored as their partners turn up, so memory follows what is out of step."""
        files = (*job.baseline, *job.candidate)
        is_streamed = all(format_named(f.format).is_streamed and not f.is_optional for f in files)
        return is_streamed and job.same_file and len(self._plan.homes) <= 1

    def _whole_baseline(self, job: Job, tracker: EditTracker | None) -> tuple[_Opened, list[Named]]:
        """The jobs of several submissions come in a row, and share one reading of their gold."""
        if job.baseline != self._last_read[0]:
            self._last_read = (), [], []  # Frees the last gold before the next is read.
            opened = [(file, Reading(self._base, file.path)) for file in job.baseline]
            documents = []
            for file, reading in opened:
                own = self._baseline_documents(job, file, reading, tracker)
                documents += _named(list(own), file)
            self._last_read = job.baseline, opened, documents
        return self._last_read[1:]

    def _own_readings(self, job: Job, bases: _Opened) -> _Opened:
        by_path = {file.path: reading for file, reading in bases}
        opened = []
        for file in job.candidate:
            alike = (reading for old, reading in bases if old.format == file.format)
            base = bases[0][1] if job.same_file else by_path.get(file.path) or next(alike, None)
            gold = base if job.same_file and self._mode.borrows_companions else None
            template = base.summary if base else None
            opened.append((file, Reading(self._own, file.path, gold, template)))
        return opened

    def _baseline_documents(
        self, job: Job, file: File, reading: Reading, tracker: EditTracker | None
    ) -> Iterator[Document]:
        for document in self._documents(job, file, reading, tracker):
            if self._sides.wants_past or self._sides.reports_baseline:
                self._sides.lint(document, self._base, file)
            yield document

    def _documents(
        self, job: Job, file: File, reading: Reading, tracker: EditTracker | None
    ) -> Iterator[Document]:
        is_old = reading.side is self._base
        if tracker:
            others = job.candidate if is_old else job.baseline
            tracker.open(file, is_old=is_old, partner=others[0].path if job.same_file else None)
        for document in self._sides.accounted(read_file(reading, file.format), reading, file):
            if tracker:
                tracker.take(document, file, is_old=is_old)
            yield document

    def _compare_fields(self, job: Job, base: Reading, own: Reading) -> None:
        old, new = base.summary, own.summary
        if self._mode.follows_edits and job.baseline[0].format == job.candidate[0].format:
            self._mended = mended_lines(base, own)
            names = {*old.ignored, *new.ignored}
            changed = [name for name in names if old.ignored.get(name) != new.ignored.get(name)]
            self._results.ignored_changes += [(own.path, name) for name in sorted(changed)]


def _followed(
    past: list[Finding], job: Job, pairs: list[DocumentPair], news: list[Named], texts: set[int]
) -> list[Finding]:
    """The findings of a job's baseline, at the paths and ids that their documents have now."""
    # A fault is anchored in a document's text or, in a treebank, in one sentence.
    for each in news:
        texts.update(map(checksum, (each.document.text or "", *each.document.parts())))
    paths = {}
    if job.same_file:
        paths = dict(zip(job.baseline[0].paths, job.candidate[0].paths, strict=False))
    # In a pool, a file's documents go many ways, and its faults are the whole pool's.
    return follow_documents(past, paths, () if job.is_pooled else pairs, texts)


def _newly_unreadable(bases: _Opened, owns: _Opened) -> list[str]:
    """The candidate's files in which faults hide other parts, or more lines, than in the base."""
    damaged = [each for _, each in owns if each.summary.lost or each.summary.lost_lines]
    if not damaged:
        return []
    parts = lost_parts(each for _, each in bases)
    lines = sum(len(each.summary.lost_lines) for _, each in bases)
    return [
        each.path
        for each in damaged
        if lost_parts([each]) - parts or len(each.summary.lost_lines) > lines
    ]


def _named(documents: Sequence[Document], file: File) -> list[Named]:
    alone = len(documents) == 1
    return [Named(document, file.name, alone) for document in documents]


def _lend_companions(pairs: list[DocumentPair], olds: list[Named], news: list[Named]) -> None:
    """A candidate that has no text or declared types of its own uses the baseline's."""
    for old, new in pairs:
        if old and new:
            lend_text(old, new)
    for each in news:
        each.document.lacks_text_file = False
        if olds and each.document.inventory is None:
            each.document.inventory = olds[0].document.inventory
