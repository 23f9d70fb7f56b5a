"""One corpus against its past, for `check` and `diff`: its scores, its summary and its damage."""

from collections import Counter
from collections.abc import Iterator

from annogate.changes import faults
from annogate.changes.damage import find_damage, lost_documents, rewritten_files
from annogate.changes.labels import LabelChanges
from annogate.changes.relabelling import Relabelling
from annogate.changes.summary import summary_lines
from annogate.corpus.unread import UnreadFile
from annogate.engine.comparisons import Detail, build_comparison, digest_of
from annogate.engine.misspellings import at_first_use
from annogate.engine.results import Scored
from annogate.engine.runs import Runner
from annogate.engine.whole_corpus import holders_of
from annogate.findings import Fault, Finding, Log, one_for_each_cause
from annogate.formats.summary import checksum
from annogate.layers import layer_named
from annogate.model import Place
from annogate.paths import folder_of
from annogate.sources import Unreadable
from annogate.sources.revision import Revision
from annogate.wording import counted, listed

# The finding of a lint that each finding of a change says more about.
_SUPERSEDED = {
    "unread-change": "unread-file",
    "text-damaged": "garbled-text",
    "content-lost": "missing-part",
}


class Change:
    def __init__(self, runner: Runner, revision: Revision, detail: Detail) -> None:
        self._runner, self._revision = runner, revision
        self._settings = settings = runner.corpus.settings
        self.run = run = runner.change(revision)
        assert run.past is not None and run.moves is not None
        self._past, self._moves = run.past, run.moves
        self._scored = run.results.scored.get(0, Scored())
        self._labels = LabelChanges(
            run.results.label_counts, run.results.edits, self._scored.relabelled, settings
        )
        self.comparison = build_comparison(
            runner.corpus.name, revision.base.name, settings, run, detail
        )
        self._describe()

    @property
    def is_new(self) -> bool:
        """Whether the base has none of the corpus."""
        return not (self._past.files or self._unreadable_bases())

    def with_damage(self, findings: list[Finding]) -> list[Finding]:
        """The findings, with what the change has damaged. The digest then covers that too."""
        log = Log(self._settings.rules)
        unscored = [*self._unread(), *self._damaged_content()]
        for path, fault in one_for_each_cause(unscored):
            log.add(fault, Place(path))
        if not self.is_new:
            self._report_labels(log, findings)
        self._extend_digest([(path, fault.rule) for path, fault in unscored], log.findings)
        superseded = {
            (path, _SUPERSEDED.get(fault.rule))
            for path, fault in unscored
            if log.level(fault.rule) != "off"
        }
        kept = [each for each in findings if (each.path, each.rule) not in superseded]
        return kept + log.findings

    def _describe(self) -> None:
        comparison, scored = self.comparison, self._scored
        labels, results = self._labels, self.run.results
        comparison.new_documents, comparison.renamed = scored.new_documents, scored.renamed
        if scored.added_parts:
            parts = counted(scored.added_parts, "new sentence or row", "new sentences or rows")
            comparison.notes.append(f"{parts} linted, and not scored")
        if scored.checksums:
            comparison.digest = digest_of(sorted(scored.checksums))
        for layer, label in sorted({*labels.before, *labels.after}):
            counts = labels.before[layer, label], labels.after[layer, label]
            comparison.label_counts.setdefault(layer, {})[label] = counts
        comparison.summary[:0] = [
            *summary_lines(
                labels, results.edits, self._moves, results.ignored_changes, self._settings.splits
            ),
            *(f"{each.path} changed, and is not read: {each.cause}" for each in self._touched()),
            *(f"{each.path} cannot be read at the base" for each in self._unreadable_bases()),
        ]
        if results.newly_unreadable:
            files = listed(sorted(results.newly_unreadable), 3)
            comparison.summary.append(f"changed lines of {files} cannot be read; lint says why")
        # A rename is one line of the summary, so that the other differences stand out.
        renames = {(layer, old, new) for (layer, old), (new, _) in labels.renamed.items()}
        comparison.differences = [
            each
            for each in comparison.differences
            if each.kind != layer_named(each.layer).relabelling
            or not (each.gold and each.predicted)
            or (each.layer, each.gold.label, each.predicted.label) not in renames
        ]

    def _unreadable_bases(self) -> list[UnreadFile]:
        own = {file.path for file in self.run.own}
        return [each for each in self._past.unread if each.path in own and each.is_sealed]

    def _touched(self) -> list[UnreadFile]:
        """The unread files that may hold annotations, and that the change touches."""
        source = self._runner.project.source
        removed = [
            e for e in self._past.unread if not (source.is_file(e.path) or source.is_folder(e.path))
        ]
        unread = {each.path: each for each in (*removed, *self.run.unread_files)}
        return [
            each
            for path, each in sorted(unread.items())
            if each.may_hold_annotations
            and (
                path in self._revision.changed
                or (source.is_file(path) and self._revision.has_changed(path))
            )
        ]

    def _unread(self) -> Iterator[tuple[str, Fault]]:
        # Before the first commit everything is new, and there is no change to hold it against.
        if self._revision.base.commit:
            for each in self._touched():
                yield each.path, faults.unread_change(each.cause)
        for each in self._unreadable_bases():
            yield each.path, faults.unreadable_base(self._revision.base.name, each.cause)

    def _damaged_content(self) -> Iterator[tuple[str, Fault]]:
        if self.is_new:
            return
        edits, files = self.run.results.edits, Counter(folder_of(f.path) for f in self._past.files)
        folders = dict(lost_documents(edits, self._moves, files))
        yield from folders.items()
        for path, fault in find_damage(
            edits,
            self._moves,
            lambda wanted: holders_of(self._runner, self.run.own, wanted),
            self._settings.layers,
        ):
            if not (fault.rule == "content-lost" and folder_of(path) in folders):
                yield path, fault

    def _report_labels(self, log: Log, findings: list[Finding]) -> None:
        edits, scored = self.run.results.edits, self._scored
        explained = {e.path for e in log.findings if e.rule in ("texts-slid", "labels-slid")}
        # Where other texts have taken the rows' ids, the rows only seem to change labels.
        explained |= rewritten_files(edits, self._moves)
        relabelling = Relabelling(
            self._labels, edits, scored.relabelled, scored.unpaired, self.run.pools
        )
        for path, fault in relabelling.damage(self._settings, explained):
            log.add(fault, Place(path))
        if self._runner.corpus.only:  # The rest of the corpus was not read, and may have them.
            return
        for path, fault in self._labels.emptied_layers(self.run.pools):
            log.add(fault, Place(path))
        for path, fault, count in self._labels.vanished():
            log.add(fault, Place(path))
            if count < self._settings.min_support and log.level(fault.rule) == "error":
                log.findings[-1].severity = "warning"
        reported = {each.mark for each in findings if each.rule == "similar-labels"}
        new = {key: fault for key, fault in self._labels.new().items() if key[1] not in reported}
        log.findings += at_first_use(self._runner.project.source, self.run, self._settings, new)

    def _extend_digest(self, unscored: list[tuple[str, str]], findings: list[Finding]) -> None:
        """Lost content is in the digest already, as scored differences. The other kinds of damage
        leave none, so the digest takes in the damaged files themselves."""
        kinds = [(path, rule) for path, rule in unscored if rule != "content-lost"]
        if kinds or (findings and not self.comparison.digest):
            groups = {file.path: file.paths for file in self.run.own}
            contents = sorted(
                (rule, self._checksums(groups.get(path, (path,)))) for path, rule in kinds
            )
            rest = sorted(each.subjects for each in findings)
            self.comparison.digest = digest_of(self.comparison.digest, contents, rest)

    def _checksums(self, paths: tuple[str, ...]) -> list[int]:
        """Of a file and its companions."""
        source = self._runner.project.source
        try:
            if not source.is_file(paths[0]):  # A submodule, or a file that was removed.
                return [checksum(self._revision.blob_id(paths[0]) or "")]
            return [checksum(source.read(each) or b"") for each in paths]
        except Unreadable as error:
            return [checksum(error.cause)]
