"""What each column of a table seems to hold, by its name and its cells."""

import re
import string

from annogate.formats.predictions import (
    is_named_gold,
    is_named_prediction,
)
from annogate.formats.reading import Reading
from annogate.formats.summary import Summary
from annogate.formats.table.content import (
    are_splits,
    is_free_text,
    is_measured,
    is_prose,
    repeats_like_labels,
)
from annogate.formats.table.header import (
    are_numbers,
    column_name,
    names_a_circumstance,
    names_a_grouping,
    names_a_label,
    names_an_answer,
    names_no_label,
    names_the_text,
)
from annogate.formats.table.table import Table
from annogate.model import LABELS

_ENOUGH_ROWS = 20
_FEW_LABELS = 50
_NARROW = 4
"""In a table with more columns, to be the last says nothing against a label's name."""


class ColumnKinds:
    """Columns go by their index."""

    def __init__(self, reading: Reading, table: Table) -> None:
        self._reading = reading
        self._table = table
        self._names = [column_name(heading) for heading in table.headings]
        self.label_like = set(filter(self._is_label_like, range(len(self._names))))

    def is_remark(self, index: int) -> bool:
        """Whether a column says something of a row, and so does not say which row it is."""
        if index in self.label_like or self._holds_splits(index):
            return True
        is_named = self._is_circumstance(index) and not names_no_label(self._names[index])
        return is_named and repeats_like_labels(self._table.column(index))

    def is_measured(self, index: int) -> bool:
        return is_measured(self._table.values(index))

    def usual(self, free: list[int]) -> int:
        """The last column, unless its name or its cells say that it holds no labels."""
        names = self._names
        labelled = [index for index in free if names_a_label(names[index])]
        last = free[-1]
        if labelled:
            last = max([*labelled, *(index for index in free if not names_no_label(names[index]))])
        if self._reading.settings.task == "clustering" and not names_no_label(names[last]):
            return last
        repeating = [index for index in free if index in self.label_like]
        likeliest = max(repeating, key=self._likelihood, default=last)
        if self._holds_no_labels(last) or self._gives_way(last, likeliest):
            return likeliest
        if self._reading.side.is_gold and is_named_prediction(names[last]):
            return max(
                [each for each in labelled if not is_named_prediction(names[each])] or [last]
            )
        return last

    def could_predict(self, index: int) -> bool:
        return not (names_no_label(self._names[index]) or self.is_measured(index))

    def may_hide_predictions(self, index: int) -> bool:
        """As probabilities under a prediction's name, or within objects."""
        name, values = self._names[index], self._table.values(index)
        has_objects = any(cell.startswith(("{", "[{")) for cell in values)
        return (is_named_prediction(name) or has_objects) and not names_no_label(name)

    def looks_predicted(self, index: int, gold: Summary) -> bool:
        """By its name, by being empty, or by holding a label of the gold, if only amid words."""
        name, cells = self._names[index], self._table.values(index)
        if not self.could_predict(index):
            return False
        if is_named_prediction(name) or names_an_answer(name) or (name and cells == {""}):
            return True
        # Other names for as many classes, such as LABEL_0 and LABEL_1.
        if index in self.label_like and 1 < len(cells) <= len(gold.labels.get(LABELS, ())):
            return True
        labels = {label.casefold() for each in gold.labels.values() for label in each}
        return any(
            cell.startswith("label_")
            or cell in labels
            or not labels.isdisjoint(re.findall(r"[^\W\d]+", cell))
            for cell in map(str.casefold, cells)
        )

    def _is_label_like(self, index: int) -> bool:
        name, cells = self._names[index], self._table.column(index)
        if names_no_label(name):
            return False
        if names_a_label(name):
            return not is_free_text(cells)
        return not self._is_circumstance(index) and repeats_like_labels(cells)

    def _is_circumstance(self, index: int) -> bool:
        heading = self._table.headings[index]
        return names_a_circumstance(heading, self._table.column(index)) or self._holds_splits(index)

    def _is_id(self, index: int) -> bool:
        is_named = self._names[index].rstrip(string.digits).endswith("id")
        return is_named and len(self._table.values(index)) > 2

    def _holds_splits(self, index: int) -> bool:
        return len(self._names) > 2 and are_splits(self._table.column(index))

    def _likelihood(self, index: int) -> tuple[bool | int, ...]:
        """How like the main labels a column is, by its name, then its cells, then its place."""
        name, values = self._names[index], self._table.values(index)
        is_labelled = names_a_label(name)
        return (
            is_labelled and is_named_gold(name) and not self._reading.side.is_output,
            is_labelled and (self._reading.side.is_output or not is_named_prediction(name)),
            name == "label",
            is_labelled,
            names_a_grouping(name),
            not self._is_sparse(index),
            len(self._names) <= _NARROW or "" not in values,
            not is_prose(list(values)),
            len(values) <= _FEW_LABELS,
            index,
        )

    def _holds_no_labels(self, index: int) -> bool:
        cells = self._table.column(index)
        return is_free_text(cells) or self.is_measured(index) or names_the_text(self._names[index])

    def _gives_way(self, last: int, likeliest: int) -> bool:
        """Whether the last column, though its values repeat, is less likely the main one."""
        name, other, cells = self._names[last], self._names[likeliest], self._table.column(last)
        if self._reading.side.is_output:
            return False
        is_wide = len(self._names) > _NARROW
        is_named = names_a_label(other) or names_a_grouping(other)
        if is_named_prediction(name):
            return is_wide and is_named and not is_named_prediction(other)
        if names_a_label(name):
            is_one_annotators = name[-1].isdigit() and is_named_gold(other)
            return is_one_annotators or (self._is_sparse(last) and other == "label")
        if self._holds_splits(last):
            return True
        if self._is_sparse(last) or (last not in self.label_like and is_prose(cells)):
            return True
        if self._is_circumstance(last) and self._is_id(last):
            return True
        if is_wide or self._is_circumstance(last) or names_no_label(name):
            return is_named or (is_wide and "" in cells)
        return names_a_label(other) and are_numbers(cells)

    def _is_sparse(self, index: int) -> bool:
        """Whether so many cells are empty that they are meant to be."""
        cells = self._table.column(index)
        has_empty = "" in self._table.values(index)
        return has_empty and len(cells) >= _ENOUGH_ROWS and 2 * cells.count("") > len(cells)
