"""The labels of a table's rows. Rows pair by their key, which is their line of the text."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import starmap
from operator import eq
from typing import ClassVar

from annogate.errors import CannotJudge
from annogate.findings import Log
from annogate.layers import Amount, Figure, Layer, Totals
from annogate.layers.clustering import normalized_mutual_information
from annogate.layers.sides import Sides
from annogate.layers.spans import ACCURACY, CORRECT_ITEMS, ITEMS, span_errors
from annogate.matching import faults
from annogate.matching.carry import nowhere
from annogate.matching.pairs import Matching, Mismatch, match_equal
from annogate.model import LABELS, Annotation, Document, Entity, Place, Span, labels_of
from annogate.row_labels import RowLabels
from annogate.text.differences import first_difference
from annogate.text.pairing import pair_equal, pair_similar, unpaired
from annogate.text.respelling import plain_spelling
from annogate.text.sentences import line_spans, lines_in, spans_of_lines
from annogate.wording import counted


def _nmi(totals: Totals) -> Fraction | None:
    if not (totals.is_clustering and totals.cells):
        return None
    return Fraction(normalized_mutual_information(totals.cells))


class Rows(Layer):
    figures: ClassVar = {
        "nmi": Figure(_nmi, 'a table with task = "clustering"'),
        "accuracy": ACCURACY,
    }

    def match(self, sides: Sides) -> Matching:
        gold, predicted = sides.baseline.only(self.name), sides.candidate.only(self.name)
        if gold.is_record and predicted.is_record:
            # A record is one row, whatever became of its text.
            place = gold.entities[0].spans[0] if gold.entities else (0, len(gold.text or ""))
            rows = self._moved(sides, {row.start: place for row in predicted.entities})
        elif sides.baseline.layer == LABELS:
            rows = self._moved(sides, sides.shared(_Pairing).moves)
        else:  # The classes of records that have been joined into one text.
            rows = sides.in_place(gold, predicted)[0].entities
        return match_equal(gold.entities, rows).with_labels(sides.terms.settings.labels)

    def _moved(self, sides: Sides, moves: Mapping[int, Span | None]) -> Sequence[Annotation]:
        """The candidate's labels on the baseline's rows. `moves` is keyed by its rows' starts."""
        rows = sides.candidate.only(self.name).entities
        if not isinstance(rows, RowLabels):  # An alias may have given a row one label twice.
            rows = list(dict.fromkeys(rows))
        if not moves:
            return rows
        placed, originals = [], sides.pair.originals
        for row in rows:
            place = moves.get(row.start, (row.start, row.end))
            if place == (row.start, row.end):
                placed.append(row)
            elif place or sides.terms.mode.scores_additions:
                moved = Entity(*place, row.label) if place else nowhere(row, sides.candidate)
                placed.append(moved)
                originals[moved] = row
        return placed

    def count(self, matching: Matching, sides: Sides) -> Mapping[str, Amount]:
        pair = sides.pair
        if pair.baseline is None or self.name != pair.baseline.layer:
            return {}
        if pair.candidate is None:
            return {ITEMS: len(_Table(pair.baseline).spans)}
        rows = sides.shared(_Pairing)
        gold, predicted = rows.old.cells(LABELS), rows.new.cells(LABELS)
        cells = [(gold[partner], predicted[index]) for index, partner in rows.partners.items()]
        if not (pair.baseline.is_multilabel or pair.candidate.is_multilabel):
            pair.cells = list(filter(all, cells))
        return {ITEMS: len(gold), CORRECT_ITEMS: sum(starmap(eq, cells))}

    def errors(self, matching: Matching) -> Iterator[Mismatch]:
        return span_errors(matching)


class _Table:
    def __init__(self, document: Document) -> None:
        self.document = document
        text = document.text or ""
        self.keys = lines_in(text)
        self.spans = spans_of_lines(self.keys)
        # A line with no label is a row at fault, unless rows may have any number.
        is_whole = document.is_multilabel or len(document.entities) == len(self.keys)
        if document.is_record or not is_whole:
            layers = document.entities, *document.added.values()
            self.spans = sorted({(row.start, row.end) for layer in layers for row in layer})
            if document.is_record:
                self.spans = self.spans[:1] or [(0, len(text.removesuffix("\n")))]
            self.keys = [text[start:end] for start, end in self.spans]

    def cells(self, layer: str) -> list[str]:
        """What each row has in one layer: its label, or its several labels on a line each."""
        rows = self.document.only(layer).entities
        if len(rows) == len(self.spans) and not self.document.is_multilabel:
            return list(labels_of(rows))
        labels: defaultdict[int, set[str]] = defaultdict(set)
        for row in rows:
            labels[row.start].add(row.label)
        return ["\n".join(sorted(labels.get(start, ()))) for start, _ in self.spans]

    def texts(self) -> list[str] | None:
        """What each row labels, where that is not its key."""
        if (texts := self.document.row_texts) is None:
            return None
        starts = [start for start, _ in line_spans(self.document.text or "")]
        of_line = dict(zip(starts, texts, strict=False))
        return [of_line.get(start, "") for start, _ in self.spans]

    def labelled(self, keys: Sequence[Hashable], layers: list[str]) -> list[Hashable]:
        """Each key with its row's labels in these layers. None stays None."""
        rows = zip(keys, *map(self.cells, layers), strict=True)
        return [None if row[0] is None else row for row in rows]

    def place(self, row: int) -> Place:
        document, start = self.document, self.spans[row][0]
        for index, each in enumerate(document.entities):
            if each.start == start:
                return document.locate(LABELS, index)
        return document.place_of_text(start)


class _Pairing:
    """`partners` leads from the number of each of the candidate's rows to the baseline's."""

    def __init__(self, sides: Sides) -> None:
        self.old, self.new = old, new = _Table(sides.baseline), _Table(sides.candidate)
        if sides.baseline.is_record and sides.candidate.is_record:
            self.partners = {0: 0}  # A record is one row, and has been paired as a document.
        elif sides.terms.mode.follows_edits:
            self.partners = _pair_rows(old, new)
        else:
            _choose_keys(old, new)
            self.partners = pair_equal(old.keys, new.keys)
        lacking, extra = unpaired(old.keys, new.keys, self.partners)
        self.moves: dict[int, Span | None] = {
            new.spans[row][0]: old.spans[own]
            for row, own in self.partners.items()
            if new.spans[row] != old.spans[own]
        }
        """By its start, where the baseline has each of the candidate's rows that is elsewhere."""
        self.moves |= dict.fromkeys(new.spans[row][0] for row in extra)
        self._report(sides, lacking, extra)

    def _report(self, sides: Sides, lacking: list[int], extra: list[int]) -> None:
        old, new, terms = self.old, self.new, sides.terms
        if terms.mode.follows_edits:
            sides.pair.added = [new.spans[row] for row in extra]
            sides.pair.removed = [old.spans[row] for row in lacking]
        elif unknown := _unreported(extra, new, old):
            fault = faults.extra_part("row", [new.keys[row] for row in unknown])
            terms.log.add(fault, new.place(unknown[0]))
        if missing := _unreported(lacking, old, new):
            fault = faults.missing_part("row", [old.keys[row] for row in missing])
            terms.log.add(fault, sides.candidate.place)
        if terms.mode.follows_edits:
            return
        self._report_other_texts(terms.log)
        if extra:
            role = "id" if old.document.row_texts is not None else "row"
            _report_respelt(role, new.keys, old.keys, new, terms.log)
        if terms.settings.task != "clustering":
            _report_respelt("label", new.cells(LABELS), old.cells(LABELS), new, terms.log)

    def _report_other_texts(self, log: Log) -> None:
        """Output may cut or normalise a text, but one of another row means that rows have slid."""
        old, new = self.old.document, self.new.document
        is_same = old.text == new.text and old.row_texts == new.row_texts
        if is_same or not (old.row_texts and new.row_texts):
            return
        gold_texts, texts = self.old.texts() or [], self.new.texts() or []
        known = set(gold_texts).difference([""])
        for row, partner in sorted(self.partners.items()):
            if texts[row] != gold_texts[partner] and texts[row] in known:
                difference = first_difference(gold_texts[partner], texts[row])[1]
                log.add(faults.text_differs(old.title, difference), self.new.place(row))
                return


def _choose_keys(gold: _Table, output: _Table) -> None:
    """Output that lacks the gold's ids pairs by the rows' texts, or else by position."""
    if _is_keyed_by_position(output) != _is_keyed_by_position(gold):
        rows, gold_rows = (line_spans(each.document.text or "") for each in (output, gold))
        if len(rows) != len(gold_rows):
            raise CannotJudge(
                f"{output.document.path} has {counted(len(rows), 'row')}, and {gold.document.path} "
                f"has {len(gold_rows):,}. They share no id or text, so they pair only in order. "
                "Give each row its id, or give one for each row of the gold."
            )
        keys = dict(zip(gold.spans, gold.keys, strict=True))
        of_row = {
            row: keys.get(gold_row, "") for row, gold_row in zip(rows, gold_rows, strict=True)
        }
        output.keys = [of_row[row] for row in output.spans]
    elif output.document.row_texts is None and (texts := gold.texts()):
        own = set(output.keys)
        if len(own.intersection(texts)) > len(own.intersection(gold.keys)):
            gold.keys = texts


def _is_keyed_by_position(table: _Table) -> bool:
    return table.document.choices.get("id-column") == "position"


def _pair_rows(old: _Table, new: _Table) -> dict[int, int]:
    """In a change. Rows with one key may have different labels, and may have been sorted. Ids
    may have been handed out again, so a row's text comes before its id."""
    added = [name for name in old.document.added if name in new.document.added]
    # Rows that agree in all their labels pair first, then in the main one, then in none.
    layer_lists = [[LABELS, *added], [LABELS], []] if added else [[LABELS], []]
    old_texts, new_texts = old.texts(), new.texts()
    steps: list[tuple[Sequence[Hashable], Sequence[Hashable]]]
    if old_texts is None or new_texts is None:
        steps = [(old.keys, new.keys)]
    else:
        steps = [
            ([*zip(old.keys, old_texts, strict=True)], [*zip(new.keys, new_texts, strict=True)]),
            ([text or None for text in old_texts], [text or None for text in new_texts]),
        ]
    partners: dict[int, int] = {}
    for old_keys, new_keys in steps:
        for layers in layer_lists:
            if len(partners) < min(len(old_keys), len(new_keys)):
                sides = old.labelled(old_keys, layers), new.labelled(new_keys, layers)
                partners = pair_equal(*sides, partners)
    if old_texts is None or new_texts is None:
        return partners
    namesakes = pair_equal(old.keys, new.keys, partners)
    return pair_similar(old_texts, new_texts, partners, namesakes=namesakes)


def _report_respelt(role: str, cells: list[str], gold: list[str], table: _Table, log: Log) -> None:
    unknown = set(cells) - {*gold, ""}
    spellings = {plain_spelling(cell): cell for cell in sorted(set(gold))} if unknown else {}
    respelt = {cell for cell in unknown if plain_spelling(cell) in spellings}
    if respelt:
        rows = [row for row, cell in enumerate(cells) if cell in respelt]
        found = cells[rows[0]]
        fault = faults.respelt_cell(role, found, spellings[plain_spelling(found)], len(rows))
        log.add(fault, table.place(rows[0]))


def _unreported(rows: list[int], table: _Table, other: _Table) -> list[int]:
    """The unpaired rows, less those that the other table has with a fault already reported."""
    faulty = set((other.document.text or "").split("\n")).difference(other.keys) if rows else set()
    left = [row for row in rows if table.keys[row] not in faulty]
    # A row whose key could not be read stands for one that has no partner.
    return left if len(left) > len(faulty.difference(table.keys, [""])) else []
