"""Chooses the columns that hold labels, and those that tell the rows apart."""

import re
from collections.abc import Sequence
from functools import partial

from msgspec import Struct

from annogate.errors import CannotJudge
from annogate.findings import Fault
from annogate.formats import faults as shared_faults
from annogate.formats.columns import (
    Choice,
    Column,
    assign_layers,
    is_for_other_side,
    refuse_beside_copy,
)
from annogate.formats.predictions import (
    gold_and_prediction_fields,
    is_named_gold,
    is_named_prediction,
)
from annogate.formats.reading import Reading
from annogate.formats.summary import Summary, checksum
from annogate.formats.table import faults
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
    names_the_item,
    names_the_text,
)
from annogate.formats.table.table import Table
from annogate.model import LABELS
from annogate.wording import quoted

_LABEL_SETTING, _ID_SETTING = "label-column", "id-column"
_ABOUT_LABELS = r"(?i)label|class|categor|topic|intent|pred|cluster"
_ABOUT_PLACES = r"(?i)(?<![a-z])(?:start|begin|end|offset|position|index)(?![a-z])"
_ENOUGH_ROWS = 20
_FEW_LABELS = 50
_NARROW = 4
"""In a table with more columns, to be the last says nothing against a label's name."""
_LEAST_TOLD_APART = 0.95
"""A few texts that come twice with other labels are slips, and no sign of another key."""


class Columns(Struct, frozen=True):
    layers: dict[str, int | None]
    """The main layer comes first. None for a layer that has lost its column."""
    key: list[int]
    """The id column, or else the others by name. With none, rows pair by position."""
    key_is_id: bool
    texts: list[int]
    """Beside an id, the columns of the text that is labelled."""


class UnusableColumns(Exception):
    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class Chooser:
    """Raises `UnusableColumns` if a column is missing or ambiguous."""

    def __init__(self, reading: Reading, table: Table) -> None:
        self._reading = reading
        self._table = table
        self._names = [column_name(heading) for heading in table.headings]
        template = reading.template
        self._template = template if template and LABELS in template.layers else None
        self._label_like = set(filter(self._is_label_like, range(len(self._names))))

    def columns(self) -> Columns:
        named = self._setting(_LABEL_SETTING)
        key, key_is_id = self._template_key(named) or self._own_key(named)
        found = self._label_columns(key, named)
        columns = {index: self._column(index, key) for index in found}
        usual = self._usual(found) if found else None
        choice = Choice(
            kind=LABELS,
            setting=_LABEL_SETTING,
            columns=list(columns.values()),
            usual=None if usual is None else columns[usual],
            named=None if named is None else columns[named],
            width=len(self._names),
        )
        layers = assign_layers(self._reading, choice)
        if self._reading.side.is_output and named is None:
            unreadable = [
                self._table.name(index)
                for index in range(len(self._names))
                if index not in found and self._may_hide_predictions(index)
            ]
            refuse_beside_copy(self._reading, choice, layers, unreadable)
        if not any(layers.values()) and not self._reading.side.is_change:
            raise UnusableColumns(self._no_labels())
        if named is None and not self._template and usual is not None:
            self._report_doubt(usual, found)
        if (
            len(layers) == 1
            and layers[LABELS]
            and usual is not None
            and not names_a_label(self._names[usual])
        ):
            self._reading.summary.choices[_LABEL_SETTING] = self._reading.summary.layers.get(
                LABELS, ""
            )
        indices = {layer: None if each is None else each.index for layer, each in layers.items()}
        return self._summarised(self._reading.summary, indices, key, key_is_id)

    def paired_columns(self, gold: Reading) -> tuple[Columns, Columns]:
        """For a table that holds both gold and predictions."""
        named = self._setting(_LABEL_SETTING)
        gold_named = Chooser(gold, self._table)._setting(_LABEL_SETTING)
        pair = self._pair(named, None if gold_named == named else gold_named)
        identifier = self._id_column()
        key = [] if identifier is None else [identifier]
        found = []
        for side, index in zip((gold, self._reading), pair, strict=True):
            side.summary.layers[LABELS] = self._table.name(index)
            found.append(self._summarised(side.summary, {LABELS: index}, key, bool(key)))
        return found[0], found[1]

    def _pair(self, predicted: int | None, gold: int | None) -> tuple[int, int]:
        names = self._names
        found = [index for index in range(len(names)) if self._could_predict(index)]
        if predicted is None:
            told = [names[index] for index in found if self._is_named_side(index) or index == gold]
            pair = gold_and_prediction_fields(self._reading.path, told, _LABEL_SETTING)
            if pair and (is_named_prediction(pair[1]) or len(told) == 2):
                predicted = names.index(pair[1])
        others = [index for index in found if index != predicted]
        others = [index for index in others if not is_named_prediction(names[index])]
        meant = (
            [index for index in others if is_named_gold(names[index])]
            or [index for index in others if names_a_label(names[index])]
            or [index for index in others if index in self._label_like]
        )
        if gold is None and len(meant) == 1:
            gold = meant[0]
        if gold is None or predicted is None:
            raise CannotJudge(
                f"{self._reading.path} does not have two columns whose names tell gold from "
                "predictions. Name the predictions in `label-column`, and the gold in "
                "`gold.label-column`. To score one file against another, name both: annogate "
                "score GOLD SYSTEM."
            )
        return gold, predicted

    def _is_named_side(self, index: int) -> bool:
        name = self._names[index]
        return names_a_label(name) or is_named_gold(name) or is_named_prediction(name)

    def _id_column(self) -> int | None:
        named = self._setting(_ID_SETTING)
        return self._named("id") if named is None and len(self._names) > 1 else named

    def _own_key(self, named: int | None) -> tuple[list[int], bool]:
        names, identifier = self._names, self._id_column()
        free = [index for index in range(len(names)) if index != identifier]
        label = self._usual(free or [0]) if named is None else named
        if identifier is not None and identifier != label:
            return [identifier], True
        others = [index for index in range(len(names)) if index != label]
        # An unnamed column is the row index that pandas adds, and moves when rows do.
        others = [index for index in others if names[index]] or others
        # Other labels are no part of what a row is, unless rows cannot be told apart without them.
        items = [index for index in others if not self._is_remark(index)]
        unnamed = [index for index in others if not names_a_label(names[index])]
        if items and named is None:
            are_enough = self._distinct(items) >= _LEAST_TOLD_APART * self._distinct(unnamed)
            others = items if are_enough else unnamed
        return sorted(others, key=names.__getitem__), False

    def _is_remark(self, index: int) -> bool:
        """Whether a column says something of a row, and so does not say which row it is."""
        if index in self._label_like or self._holds_splits(index):
            return True
        is_named = self._is_circumstance(index) and not names_no_label(self._names[index])
        return is_named and repeats_like_labels(self._table.column(index))

    def _distinct(self, key: Sequence[int]) -> int:
        return len(set(zip(*map(self._table.column, key), strict=True)))

    def _template_key(self, named: int | None) -> tuple[list[int], bool] | None:
        """The other side's key, by name or, where columns have been renamed, by their order.

        System output that lacks it goes by the gold's texts, or else by position.
        """
        template = self._template
        if template is None:
            return None
        identifier = template.choices.get(_ID_SETTING)
        wanted = [
            column_name(each) for each in ([identifier] if identifier else template.text_fields)
        ]
        found = {name: self._named(name) for name in wanted}
        if identifier and (own := self._setting(_ID_SETTING)) is not None:
            found = {wanted[0]: own}
        if len(self._names) == len(template.fields):
            known = {column_name(field) for field in template.fields}
            renamed = [index for index, name in enumerate(self._names) if name not in known]
            renamed = [index for index in renamed if not self._is_measured(index)]
            if renamed and self._named(column_name(template.layers[LABELS])) is None:
                label = self._usual(renamed) if named is None else named
                renamed = [index for index in renamed if index != label]
            missing = [name for name, index in found.items() if index is None]
            found |= dict(zip(missing, renamed, strict=False))
        key = [index for _, index in sorted(found.items()) if index is not None]
        if len(key) == len(found):
            return key, bool(identifier)
        if self._reading.side.is_change:
            return None
        texts = [
            self._named(column_name(each)) for each in template.text_fields if each != identifier
        ]
        if identifier and texts and None not in texts:
            return [index for index in texts if index is not None], False
        if not any(name and names_the_item(name) for name in self._names):
            return [], False
        name = next(name for name, index in found.items() if index is None)
        raise UnusableColumns(faults.unmatched_column(name, self._names))

    def _label_columns(self, key: list[int], named: int | None) -> list[int]:
        """Each column that could be a layer."""
        free = [index for index in range(len(self._names)) if index not in key]
        template = self._template or Summary()
        layered = {column_name(field) for field in template.layers.values()}
        carried_over = {column_name(field) for field in template.fields} - layered
        if len(self._names) != len(template.fields):  # A number then names another column.
            carried_over = {name for name in carried_over if not name.isdigit()}
        found = {index for index in free if self._names[index] in layered} | {named}
        if not self._reading.side.is_output or not self._template:
            found |= {index for index in free if index in self._label_like}
        free = [index for index in free if self._names[index] not in carried_over]
        if self._reading.side.is_output:
            found |= {index for index in free if self._looks_predicted(index, template)}
        if free and not layered.intersection(self._names):
            found.add(self._usual(free))
        return sorted(index for index in found if index is not None)

    def _is_label_like(self, index: int) -> bool:
        name, cells = self._names[index], self._table.column(index)
        if names_no_label(name):
            return False
        if names_a_label(name):
            return not is_free_text(cells)
        return not self._is_circumstance(index) and repeats_like_labels(cells)

    def _is_circumstance(self, index: int) -> bool:
        heading = self._table.headings[index]
        if re.search(_ABOUT_LABELS, heading):
            return False
        is_place = re.search(_ABOUT_PLACES, heading) and are_numbers(self._table.column(index))
        return bool(is_place) or names_a_circumstance(heading) or self._holds_splits(index)

    def _holds_splits(self, index: int) -> bool:
        return len(self._names) > 2 and are_splits(self._table.column(index))

    def _could_predict(self, index: int) -> bool:
        return not (names_no_label(self._names[index]) or self._is_measured(index))

    def _may_hide_predictions(self, index: int) -> bool:
        """As probabilities under a prediction's name, or within objects."""
        name, cells = self._names[index], self._table.column(index)
        has_objects = any(cell.startswith(("{", "[{")) for cell in cells)
        return (is_named_prediction(name) or has_objects) and not names_no_label(name)

    def _looks_predicted(self, index: int, gold: Summary) -> bool:
        """By its name, by being empty, or by holding a label of the gold, if only amid words."""
        name, cells = self._names[index], set(self._table.column(index))
        if not self._could_predict(index):
            return False
        if is_named_prediction(name) or names_an_answer(name) or (name and cells == {""}):
            return True
        # Other names for as many classes, such as LABEL_0 and LABEL_1.
        if index in self._label_like and 1 < len(cells) <= len(gold.labels.get(LABELS, ())):
            return True
        labels = {label.casefold() for each in gold.labels.values() for label in each}
        return any(
            cell.startswith("label_")
            or cell in labels
            or not labels.isdisjoint(re.findall(r"[^\W\d]+", cell))
            for cell in map(str.casefold, cells)
        )

    def _is_measured(self, index: int) -> bool:
        return is_measured(set(self._table.column(index)))

    def _usual(self, free: list[int]) -> int:
        """The last column, unless its name or its cells say that it holds no labels."""
        names = self._names
        labelled = [index for index in free if names_a_label(names[index])]
        last = free[-1]
        if labelled:
            last = max([*labelled, *(index for index in free if not names_no_label(names[index]))])
        if self._reading.settings.task == "clustering" and not names_no_label(names[last]):
            return last
        repeating = [index for index in free if index in self._label_like]
        likeliest = max(repeating, key=self._likelihood, default=last)
        if self._holds_no_labels(last) or self._gives_way(last, likeliest):
            return likeliest
        if self._reading.side.is_gold and is_named_prediction(names[last]):
            return max(
                [each for each in labelled if not is_named_prediction(names[each])] or [last]
            )
        return last

    def _likelihood(self, index: int) -> tuple[bool | int, ...]:
        """How like the main labels a column is, by its name, then its cells, then its place."""
        name, cells = self._names[index], self._table.column(index)
        is_labelled = names_a_label(name)
        return (
            is_labelled and is_named_gold(name) and not self._reading.side.is_output,
            is_labelled and (self._reading.side.is_output or not is_named_prediction(name)),
            is_labelled,
            names_a_grouping(name),
            not _is_sparse(cells),
            len(self._names) <= _NARROW or "" not in cells,
            not is_prose(list(set(cells))),
            len(set(cells)) <= _FEW_LABELS,
            index,
        )

    def _holds_no_labels(self, index: int) -> bool:
        cells = self._table.column(index)
        return is_free_text(cells) or is_measured(set(cells)) or names_the_text(self._names[index])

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
            return name[-1].isdigit() and is_named_gold(other)  # It is one annotator's.
        if self._holds_splits(last):
            return True
        if _is_sparse(cells) or (last not in self._label_like and is_prose(cells)):
            return True
        if is_wide or self._is_circumstance(last) or names_no_label(name):
            return is_named or (is_wide and "" in cells)
        return names_a_label(other) and are_numbers(cells)

    def _report_doubt(self, usual: int, found: list[int]) -> None:
        names = self._names
        labelled = [index for index in found if names_a_label(names[index])]
        if labelled and usual not in labelled:
            fault = faults.doubtful_column(names[usual], names[labelled[-1]])
            self._reading.report(fault, self._table.header_line)

    def _column(self, index: int, key: list[int]) -> Column:
        labels = {
            label for cell in set(self._table.column(index)) for label in self._table.labels(cell)
        }
        return Column(self._table.name(index), index, labels, partial(self._digest, [*key, index]))

    def _digest(self, columns: list[int]) -> int:
        """The same in any order of the rows, if they have a key."""
        if len(columns) == 1:
            return checksum("\n".join(self._table.column(columns[0])))
        rows = zip(*map(self._table.column, columns), strict=True)
        return sum(map(checksum, map("\n".join, rows)))

    def _summarised(
        self, summary: Summary, layers: dict[str, int | None], key: list[int], key_is_id: bool
    ) -> Columns:
        table = self._table
        rest = [index for index in range(len(self._names)) if index not in (*key, *layers.values())]
        texts = [index for index in rest if names_the_text(self._names[index])]
        if key_is_id:
            texts = texts or [
                index
                for index in rest
                if not names_no_label(self._names[index]) and is_prose(table.column(index))
            ]
            summary.choices[_ID_SETTING] = table.name(key[0])
        summary.text_fields = [table.name(index) for index in sorted({*key, *texts})]
        for index in rest:
            if index not in texts:
                is_wanted = self._reading.side.is_change
                summary.ignored[table.name(index)] = self._digest([*key, index]) if is_wanted else 0
        return Columns(layers, key, key_is_id, texts if key_is_id else [])

    def _no_labels(self) -> Fault:
        name = self._template.layers[LABELS] if self._template else "label"
        problem = f"the table has no column of labels, such as {quoted(name)}"
        return shared_faults.syntax(problem, "Add the column, under the baseline's name for it.")

    def _setting(self, setting: str) -> int | None:
        """The column that a setting names, by its name or by its number from 1."""
        wanted: str | None = self._reading.settings.value(setting)
        if not wanted:
            return None
        found = self._named(column_name(wanted))
        numbers = [str(number) for number in range(1, len(self._names) + 1)]
        if found is not None or wanted in numbers:
            return numbers.index(wanted) if found is None else found
        if is_for_other_side(self._reading, setting, wanted):
            return None
        fault = shared_faults.unknown_column(setting, wanted, self._names)
        side = self._reading.side
        if side.is_gold or (side.is_output and self._template):  # No side has it.
            raise CannotJudge(f"{self._reading.path}: {fault.message}. {fault.hint}")
        raise UnusableColumns(fault)

    def _named(self, name: str) -> int | None:
        if name and self._names.count(name) > 1:
            problem = f"two columns are named {quoted(name)}"
            raise UnusableColumns(shared_faults.syntax(problem, "Rename one."))
        return self._names.index(name) if name in self._names else None


def _is_sparse(cells: Sequence[str]) -> bool:
    """Whether so many cells are empty that they are meant to be."""
    return len(cells) >= _ENOUGH_ROWS and 2 * cells.count("") > len(cells)
