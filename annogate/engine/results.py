"""What a batch of jobs gives back. It is plain data: it crosses processes, and is cached."""

from typing import Any

from msgspec import Struct, field

from annogate.changes.edits import FileEdit, Relabelled, Unpaired
from annogate.corpus.unread import UnreadFile
from annogate.findings import Finding
from annogate.outcome import Read
from annogate.scores.label_counts import LabelCounts
from annogate.scores.tally import Tally, add_to


class Scored(Struct):
    """Of one candidate."""

    tally: Tally = field(default_factory=Tally)
    documents: int = 0
    """How many of its own were read."""
    new_documents: list[str] = []
    renamed: list[tuple[str, str]] = []
    added_parts: int = 0
    choices: dict[str, list[str]] = {}
    checksums: list[bytes] = []
    """In a change: one for what changed in each document."""
    relabelled: Relabelled = {}
    unpaired: Unpaired = {}
    observed: dict[int, list[Any]] = {}
    """By the observer's position in the plan."""

    def add(self, other: "Scored") -> None:
        self.tally.add(other.tally)
        self.documents += other.documents
        self.new_documents += other.new_documents
        self.renamed += other.renamed
        self.added_parts += other.added_parts
        for name, choices in other.choices.items():
            self.choices[name] = sorted({*self.choices.get(name, ()), *choices})
        self.checksums += other.checksums
        add_to(self.relabelled, other.relabelled)
        add_to(self.unpaired, other.unpaired)
        for position, values in other.observed.items():
            self.observed.setdefault(position, []).extend(values)


class Results(Struct):
    findings: list[Finding] = []
    past_findings: list[Finding] = []
    """For `fail-on = "new"`: those of the base, at the paths that their documents have now."""
    label_counts: LabelCounts = field(default_factory=LabelCounts)
    read: dict[str, Read] = {}
    """One for each way of reading."""
    unread: list[UnreadFile] = []
    """The files that turned out not to be in the format that they were taken for."""
    unread_bases: dict[str, str] = {}
    """In a change: why a file of the base could not be read at all, by path."""
    consulted: set[str] = set()
    """The companions that were read or looked for."""
    edits: list[FileEdit] = []
    ignored_changes: list[tuple[str, str]] = []
    """In a change: the path and the name of each ignored field whose values changed."""
    newly_unreadable: list[str] = []
    """In a change: the files to which it brought a line or a record that cannot be read."""
    scored: dict[int, Scored] = {}
    """By submission."""

    def add(self, other: "Results") -> None:
        self.findings += other.findings
        self.past_findings += other.past_findings
        self.label_counts.add(other.label_counts)
        for way, read in other.read.items():
            self.add_read(way, read)
        self.unread += other.unread
        self.unread_bases |= other.unread_bases
        self.consulted |= other.consulted
        self.edits += other.edits
        self.ignored_changes += other.ignored_changes
        self.newly_unreadable += other.newly_unreadable
        for submission, scored in other.scored.items():
            self.scored.setdefault(submission, Scored()).add(scored)

    def add_read(self, way: str, read: Read) -> None:
        total = self.read.setdefault(way, read)
        if total is not read:
            total.paths += read.paths
            if read.ignored != total.ignored:
                total.ignored += [name for name in read.ignored if name not in total.ignored]
            total.documents += read.documents
            add_to(total.annotations, read.annotations)
