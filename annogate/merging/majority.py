"""What a majority of annotators annotated, written in their own files' form.

Each annotator's file is first cut down to what the majority has. The first, the host, is then given
what it lacks: by a merge, so that ids, notes and other fields come through, or else by copying.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from msgspec import structs

from annogate.corpus.listing import File
from annogate.errors import CannotJudge
from annogate.fixes.overlay import Overlay
from annogate.fixes.rewriting import Rewriter
from annogate.formats.editing import CannotEdit, Edit, Editor, Original
from annogate.formats.merging import OURS, CannotMerge, Three
from annogate.formats.reading import Side
from annogate.formats.registry import format_named
from annogate.merging.file import FileMerger
from annogate.model import (
    ATTRIBUTES,
    EVENTS,
    LABELS,
    NORMALIZATIONS,
    RELATIONS,
    Annotation,
    Document,
    Entity,
    Link,
    head,
    kind_of,
    text_order,
    undirected,
)
from annogate.outcome import Dispute
from annogate.rules.reporting import described
from annogate.settings import Settings
from annogate.sources import Source
from annogate.text.sentences import line_spans

_DROPPED_FIRST = {ATTRIBUTES: 0, NORMALIZATIONS: 0, RELATIONS: 1, EVENTS: 2}

_Part = tuple[str, int]
"""What annotators vote on: a text, sentence or row, and which copy of it."""
_Vote = tuple[_Part, str, Annotation]
"""An annotation in a layer, with offsets from the start of its part."""


class _Ballot:
    """One annotator's file."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = documents
        self.parts: list[list[tuple[int, _Part]]] = []
        """For each document: where each of its parts starts."""
        copies: Counter[str] = Counter()
        for document in documents:
            text = document.text or ""
            self.parts.append([])
            for start, end in line_spans(text) if document.segmented else [(0, len(text))]:
                copies[text[start:end]] += 1
                self.parts[-1].append((start, (text[start:end], copies[text[start:end]])))

    def votes(self, number: int, layer: str) -> dict[int, _Vote]:
        """By index, for the annotations of a document's layer."""
        document, parts = self.documents[number], self.parts[number]
        annotations = document.annotations(layer)
        if layer == RELATIONS:
            annotations = undirected(document.links.get(layer, []), document.symmetric)
        votes = {}
        is_of_words = document.words is not None and layer in document.words.layers()
        for index, each in enumerate(annotations):
            if not (is_of_words and _is_blank(each)):
                position = bisect_right(parts, head(each).start, key=lambda part: part[0])
                start, part = parts[max(0, position - 1)]
                votes[index] = part, layer, _shifted(each, -start)
        return votes

    def all_votes(self) -> Iterator[tuple[_Vote, Document, int]]:
        for number, document in enumerate(self.documents):
            for layer in document.layer_names():
                for index, vote in self.votes(number, layer).items():
                    yield vote, document, index

    def numbers(self) -> dict[_Part, int]:
        """Those of the documents, by their first parts."""
        return {parts[0][1]: number for number, parts in enumerate(self.parts) if parts}


def _is_blank(annotation: Annotation) -> bool:
    """Whether it stands for a treebank's cells that say nothing."""
    from annogate.treebank import UNSPECIFIED

    has_head = isinstance(annotation, Link) and annotation.value != UNSPECIFIED
    return annotation.label == UNSPECIFIED and not has_head


def _shifted(annotation: Annotation, by: int) -> Annotation:
    if isinstance(annotation, Entity):
        return annotation.shifted(by)
    return structs.replace(annotation, targets=tuple(_shifted(x, by) for x in annotation.targets))


def _in_dropping_order(file: Rewriter) -> list[str]:
    """Links first, since they refer to the rest, and the main layer last, as rows go with it."""
    layers = {layer: None for each in file.contents.documents for layer, _ in each.layers()}
    main_last = list(reversed(layers))
    return sorted(main_last, key=lambda each: _DROPPED_FIRST.get(each, 3))


class Majority:
    """`sources` gives, by annotator, a source that has that annotator's file at the same path."""

    def __init__(self, file: File, settings: Settings, sources: Mapping[str, Source]) -> None:
        self._file, self._settings = file, settings
        self._files = {name: Rewriter(each, settings, file) for name, each in sources.items()}
        ballots = {name: _Ballot(each.contents.documents) for name, each in self._files.items()}
        self._voters = Counter(
            part for each in ballots.values() for parts in each.parts for _, part in parts
        )
        self._supporters: defaultdict[_Vote, dict[str, tuple[Document, int]]] = defaultdict(dict)
        for name, ballot in ballots.items():
            for vote, document, index in ballot.all_votes():
                self._supporters[vote].setdefault(name, (document, index))
        self.kept = {
            vote
            for vote, names in self._supporters.items()
            if 2 * len(names) > self._voters[vote[0]]
        }
        self._kept_in: defaultdict[tuple[_Part, str], list[Annotation]] = defaultdict(list)
        for part, layer, annotation in self.kept:
            self._kept_in[part, layer].append(annotation)
        self.errors = 0
        """How many the written file has. Heads that each have a majority can make a cycle."""

    def disputes(self, paths: Mapping[str, str]) -> Iterator[Dispute]:
        """`paths` are the annotators' own files."""
        for vote, names in self._supporters.items():
            if len(names) < (voters := self._voters[vote[0]]):
                first, (document, index) = next(iter(names.items()))
                words = described(document.annotations(vote[1])[index], document)
                line = document.locate(vote[1], index).line
                place = f"{paths[first]}:{line}" if line else paths[first]
                yield Dispute(place, words, list(names), voters, vote in self.kept)

    def contents(self) -> dict[str, bytes]:
        host = self._completed() or next(filter(self._is_complete, self._originals()), None)
        if host is None:
            raise CannotJudge(
                f"the majority's annotations cannot be written in the form of {self._file.path}. "
                "Convert each annotator's files with `annogate convert`, and merge those."
            )
        self.errors = host.contents.faults("error").total()
        source = Overlay(host.original, host.rewritten)
        return {path: data for path in self._file.paths if (data := source.read(path)) is not None}

    def _completed(self) -> Rewriter | None:
        host, *others = self._files.values()
        with suppress(CannotEdit, CannotMerge):
            self._cut_down(host)
            while not self._is_complete(host):
                if not others:
                    return None
                self._add(host, others.pop(0))
            return host
        return None

    def _originals(self) -> Iterator[Rewriter]:
        """In a format that cannot be edited, one annotator may have just what the majority has."""
        for each in self._files.values():
            yield Rewriter(each.original, self._settings, self._file)

    def _is_complete(self, file: Rewriter) -> bool:
        ballot = _Ballot(file.contents.documents)
        parts = {part for each in ballot.parts for _, part in each}
        has_texts = parts == self._voters.keys() or any(x.layer == LABELS for x in ballot.documents)
        return has_texts and {vote for vote, _, _ in ballot.all_votes()} == self.kept

    def _cut_down(self, file: Rewriter) -> None:
        for layer in _in_dropping_order(file):
            editor, ballot = file.editor(), _Ballot(file.contents.documents)
            numbers = range(len(ballot.documents))
            file.apply(x for n in numbers for x in self._edits(editor, ballot, n, layer))

    def _edits(self, editor: Editor, ballot: _Ballot, number: int, layer: str) -> Iterator[Edit]:
        document, votes = ballot.documents[number], ballot.votes(number, layer)
        minority = [index for index, vote in votes.items() if vote not in self.kept]
        is_in_cells = document.segmented and layer not in document.links
        if not (is_in_cells or kind_of(layer) == LABELS):
            yield from editor.drop(document, layer, dict.fromkeys(minority)) if minority else ()
            return
        parts = ballot.parts[number]
        wanted = [_shifted(x, at) for at, part in parts for x in self._kept_in[part, layer]]
        is_same = not minority and len(wanted) == len(votes)
        if layer == document.layer == LABELS and not document.is_multilabel:
            # A row with no label would be a fault, so it is left out.
            rows = {n: None for n in minority if not self._kept_in[votes[n][0], layer]}
            yield from editor.drop(document, layer, rows) if rows else ()
            wanted += [document.entities[index] for index in rows]
        if not is_same:
            yield from editor.retag(document, layer, sorted(wanted, key=text_order))

    def _copy(self, host: Rewriter, other: Rewriter) -> None:
        """Give the host what it lacks of the other's, each layer after those that it refers to."""
        theirs, origin = _Ballot(other.contents.documents), other.editor()
        own = _Ballot(host.contents.documents).numbers()
        lacking = [theirs.documents[n] for part, n in theirs.numbers().items() if part not in own]
        if lacking and host.contents.documents:
            originals = [Original(origin, each) for each in lacking]
            host.apply(host.editor().add_documents(host.contents.documents[-1], originals))
        for layer in reversed(_in_dropping_order(other)):
            editor, ballot = host.editor(), _Ballot(host.contents.documents)
            own, edits = ballot.numbers(), list[Edit]()
            for part, number in theirs.numbers().items():
                if part not in own:
                    raise CannotEdit
                had = set(ballot.votes(own[part], layer).values())
                if new := [n for n, x in theirs.votes(number, layer).items() if x not in had]:
                    original = Original(origin, theirs.documents[number])
                    edits += editor.add(ballot.documents[own[part]], layer, original, new)
            host.apply(edits)

    def _add(self, host: Rewriter, other: Rewriter) -> None:
        self._cut_down(other)
        if format_named(self._file.format).merger is None:
            self._copy(host, other)
            return
        own, theirs = (Overlay(each.original, each.rewritten) for each in (host, other))
        texts = self._file.others[:1]
        nothing = Overlay(
            own, {path: b"" for path in self._file.paths if path not in texts and own.is_file(path)}
        )
        versions: Three[Source] = Three(nothing, own, theirs)
        merger = FileMerger(self._file, self._settings, versions, Side(own, self._settings))
        host.replace(merger.encoded(merger.run(OURS)[1]))
