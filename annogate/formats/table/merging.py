"""Merging tables: rows pair by their id or their text, and merge cell by cell."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, islice

from annogate.formats.list_merging import Key, ListMerger, merge_keyed, units_of
from annogate.formats.merging import OURS, CannotMerge, Job, Three, differing, merge_sets
from annogate.formats.table.editing import Cutter
from annogate.wording import quoted

_ID_HEADING = re.compile(r"(?i)(.*[-_ ])?(id|index|idx)|")
_ROWS_SAMPLED = 200
_LONGEST_LABEL = 20
_LIST_OPENINGS = ("[{", "[[", "[(", "[]", '{"', "{'")


def merge(job: Job) -> dict[str, str]:
    return {job.path: _Merger(job).merge_file()}


class _Merger(ListMerger):
    def __init__(self, job: Job) -> None:
        self.job, texts = job, job.texts(job.path)
        cutters = texts.map(
            lambda x: Cutter(x or texts.ours or texts.theirs, job.path, job.settings)
        )
        # A spreadsheet may have saved one side with another delimiter.
        self._cutter = cutters.theirs if cutters.ours.is_like(cutters.base) else cutters.ours
        texts = Three(*map(self._cutter.respelt, texts, cutters))
        self._texts = self._in_the_same_columns(texts)
        self._headings = self._headings_of(self._texts.ours or self._texts.theirs)
        named = job.settings.id_column
        ids = (n for n, each in enumerate(self._headings[:-1]) if _is_id(each, n, named))
        self._id_column = next(ids, None)
        self._text_column = self._find_text_column()

    def merge_file(self) -> str:
        ends = list(accumulate(map(len, self.split(self._texts.base))))
        rows = units_of(self._texts, self.split, lambda _, at: ends[bisect_right(ends, at)])
        return "".join(self.merge(rows))

    def split(self, text: str) -> list[str]:
        return self._cutter.rows(text)

    def keys(self) -> list[Key]:
        if self._id_column is None:
            return [self.text] if self._text_column is not None else [self._all_but_label]
        return [lambda row: (self.name(row), self.text(row)), self.text, self.name]

    def addition_keys(self) -> list[Key]:
        # Where rows have no text, two new rows with one id are the same row.
        return self.keys()[:1] if self._text_column is not None else self.keys()[-1:]

    def name(self, unit: str) -> str | None:
        return self._value(unit, self._id_column) or None

    def text(self, unit: str) -> str | None:
        return self._value(unit, self._text_column)

    def renamed(self, unit: str, name: str) -> str:
        cells, column = self._cutter.cells(unit), self._id_column or 0
        cells[column] = self._cutter.cell(name, cells[column])
        return self._cutter.row_like(unit, cells)

    def _first_rows(self, text: str, count: int) -> list[list[str]]:
        rows = islice(self._cutter.row.finditer(text), count)
        return [self._values(row[0]) for row in rows if row[0]]

    def _headings_of(self, text: str) -> list[str]:
        return next(iter(self._first_rows(text, 1)), [])

    def _in_the_same_columns(self, texts: Three[str]) -> Three[str]:
        """If a side added, dropped or moved a column, every version is given the merged columns."""
        headings = texts.map(self._headings_of)
        present = [each for each in headings if each]
        is_renaming = len({len(each) for each in present}) <= 1
        if is_renaming and len({*map(frozenset, present)}) == len({*map(tuple, present)}):
            return texts
        if any(len(set(each)) < len(each) for each in present):
            raise CannotMerge("its columns differ, and have no headings to pair them by")
        merged = merge_keyed(headings.map(lambda side: {x: x for x in side}), lambda key, _: key)
        sides = list(zip(texts.map(self.split), headings, strict=True))
        for gone in set(headings.base) - set(merged):
            kept = [self._column(*each, gone) for each in sides]
            if any(each and each != kept[0] for each in kept):
                raise CannotMerge(
                    f"one side dropped the column {quoted(gone)}, which the other edited"
                )
        return Three(*("".join(self._recut(*each, merged)) for each in sides))

    def _column(self, rows: list[str], headings: list[str], heading: str) -> list[str | None]:
        number = headings.index(heading) if heading in headings else None
        return [] if number is None else [self._value(row, number) for row in rows]

    def _recut(self, rows: list[str], headings: list[str], merged: list[str]) -> list[str]:
        if headings == merged:
            return rows
        recut = []
        for number, row in enumerate(rows):
            cells = dict(zip(headings, self._cutter.cells(row), strict=False))
            new = [cells.get(each, "" if number else self._cutter.cell(each)) for each in merged]
            recut.append(self._cutter.row_like(row, new) if row.strip() else row)
        return recut

    def _find_text_column(self) -> int | None:
        """The one with the most different values, if most are. The last mostly holds labels."""
        sides = [self._first_rows(each, _ROWS_SAMPLED) for each in self._texts]
        rows, sizes = [row for side in sides for row in side], {}
        last = len(self._headings) - 1
        for number in set(range(last + 1)) - {self._id_column}:
            values = {row[number] for row in rows if number < len(row)}
            if any(each.startswith(_LIST_OPENINGS) for each in values):
                continue
            wordy = sum(" " in each or len(each) > _LONGEST_LABEL for each in values)
            if number == last and 2 * wordy <= len(values):
                continue
            if 2 * len(values) > max(map(len, sides)):
                sizes[number] = sum(map(len, values))
        return max(sizes, key=sizes.__getitem__, default=None)

    def _values(self, row: str) -> list[str]:
        return list(map(self._cutter.value, self._cutter.cells(row)))

    def _value(self, row: str, column: int | None) -> str | None:
        cells = [] if column is None else self._cutter.cells(row)[column : column + 1]
        return self._cutter.value(cells[0]) if cells else None

    def _all_but_label(self, row: str) -> tuple[str, ...]:
        return tuple(self._values(row)[:-1])

    def unit(self, versions: Three[str | None]) -> str | None:
        if not versions.clashes:
            return versions.changed
        model = versions.ours or versions.theirs or ""
        title = f"row {self.name(model) or quoted(self.text(model) or model.strip())}"
        if versions.ours is None or versions.theirs is None:
            if self._values(model) == self._values(versions.base or ""):
                return None  # The side that kept it only changed its quotes.
            return self.job.keep_or_delete(versions, title)
        cells = versions.map(lambda row: self._cutter.cells(row) if row else [])
        if len(cells.ours) != len(cells.theirs):
            return self.job.choose(versions, differing(title))
        base = cells.base if len(cells.base) == len(cells.ours) else [""] * len(cells.ours)
        headings = [*self._headings, *["a cell"] * len(base)]
        columns = [Three(*each) for each in zip(base, cells.ours, cells.theirs, strict=True)]
        settled = self._text_and_spans(columns, title)
        if settled is None:
            return self.job.choose(versions, lambda _: f"both sides edited the text of {title}")
        merged = [
            self._written(settled[n], each)
            if n in settled
            else self._cell(f"{quoted(headings[n])} of {title}", each)
            for n, each in enumerate(columns)
        ]
        return self._cutter.row_like(model, merged)

    def _text_and_spans(self, columns: Sequence[Three[str]], title: str) -> dict[int, str] | None:
        """By column: the cells that hold spans, and their text. None if the texts conflict."""
        values = {n: each.map(self._cutter.content) for n, each in enumerate(columns)}
        lists = {n: x for n, x in values.items() if any(y.lstrip()[:1] in "[{" for y in x if y)}
        if not lists:
            return {}
        from annogate.formats.table.merging_spans import merge_row

        is_only_lists = all(len(set(x)) == 1 for n, x in values.items() if n not in lists)
        column = None if is_only_lists else self._column_under_spans
        text = None if column is None or column not in values else (column, values[column])
        return merge_row(self.job, text, {n: x for n, x in lists.items() if n != column}, title)

    @cached_property
    def _column_under_spans(self) -> int | None:
        """The reader knows which one the offsets are about."""
        fields = self.job.summary(OURS).text_fields
        named = fields[-1] if fields else None
        names = ((heading, str(n + 1)) for n, heading in enumerate(self._headings))
        return next((n for n, own in enumerate(names) if named in own), self._text_column)

    def _written(self, value: str, cells: Three[str]) -> str:
        same = (each for each in cells[1:] if self._cutter.content(each) == value)
        return next(same, self._cutter.cell(value, cells.ours))

    def _cell(self, what: str, cells: Three[str]) -> str:
        values, separator = cells.map(self._cutter.content), self.job.settings.label_separator
        if values.clashes:
            values = values.map(str.strip)
        if values.clashes and separator:
            labels = merge_sets(values.map(lambda each: each.split(separator) if each else []))
            if labels is not None and not any(" " in each.strip() for each in labels):
                return self._cutter.cell(separator.join(labels), cells.ours)
        value = self.job.choose(values, differing(what))
        return cells.ours if value == values.ours else cells.theirs


def _is_id(heading: str, number: int, named: str | None) -> bool:
    if named:
        return named.casefold() in (heading.casefold(), str(number + 1))
    return _ID_HEADING.fullmatch(heading) is not None
