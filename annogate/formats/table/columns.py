"""Chooses the columns that hold labels, and those that tell the rows apart."""

from collections.abc import Iterator, Sequence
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
    is_prose,
)
from annogate.formats.table.header import (
    are_numbers,
    column_name,
    may_name_a_text,
    names_a_label,
    names_no_label,
    names_the_item,
    names_the_text,
)
from annogate.formats.table.kinds import ColumnKinds
from annogate.formats.table.table import Table
from annogate.model import LABELS
from annogate.wording import quoted

_LABEL_SETTING, _ID_SETTING = "label-column", "id-column"
_ROWS_OF_A_CONVENTION, _MOST_GROUPS = 20, 0.8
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
        self._kinds = ColumnKinds(reading, table)

    def columns(self) -> Columns:
        named = self._setting(_LABEL_SETTING)
        key, key_is_id = self._template_key(named) or self._own_key(named)
        found = self._label_columns(key, named)
        columns = {index: self._column(index, key) for index in found}
        usual = self._kinds.usual(found) if found else None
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
                if index not in found and self._kinds.may_hide_predictions(index)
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
            # Once it is named, a JSON list is read as several labels.
            and not any(cell.startswith("[") for cell in self._table.column(usual)[:1])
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
        found = [index for index in range(len(names)) if self._kinds.could_predict(index)]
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
            or [index for index in others if index in self._kinds.label_like]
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
        label = self._kinds.usual(free or [0]) if named is None else named
        if identifier is not None and identifier != label and not self._names_groups(identifier):
            return [identifier], True
        others = [index for index in range(len(names)) if index != label]
        others = [index for index in others if not self._is_row_index(index)] or others
        # Other labels are no part of what a row is, unless rows cannot be told apart without them.
        items = [index for index in others if not self._kinds.is_remark(index)]
        unnamed = [index for index in others if not names_a_label(names[index])]
        if items and named is None:
            others = items if self._tell_rows_apart(items, unnamed) else unnamed
        return sorted(others, key=names.__getitem__), False

    def _is_row_index(self, index: int) -> bool:
        """pandas adds one, which moves when rows do."""
        is_unnamed = not self._names[index] or self._names[index].startswith("unnamed: ")
        return is_unnamed and are_numbers(self._table.column(index))

    def _names_groups(self, identifier: int) -> bool:
        """Whether `id` is that of a dialogue or a document, each of whose rows has its own text."""
        table = self._table
        if self._reading.settings.id_column or len(table.rows) < _ROWS_OF_A_CONVENTION:
            return False
        ids = table.values(identifier)
        if len(ids) > _MOST_GROUPS * len(table.rows) or "" in ids or len(ids) == 1:
            return False
        texts = [index for index in range(len(self._names)) if is_prose(table.column(index))]
        return len(ids) <= _MOST_GROUPS * self._distinct([identifier, *texts])

    def _tell_rows_apart(self, key: list[int], wider: list[int]) -> bool:
        """Whether the columns of a key do so nearly as well as those of a wider one."""
        if key == wider:
            return True
        count = self._distinct(key)
        is_nearly_unique = count >= _LEAST_TOLD_APART * len(self._table.rows)
        return is_nearly_unique or count >= _LEAST_TOLD_APART * self._distinct(wider)

    def _distinct(self, key: Sequence[int]) -> int:
        return len(set(map(hash, self._rows_in(key))))

    def _rows_in(self, columns: Sequence[int]) -> Iterator[tuple[str, ...]]:
        return zip(*map(self._table.column, columns), strict=True)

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
            renamed = [index for index in renamed if not self._kinds.is_measured(index)]
            if renamed and self._named(column_name(template.layers[LABELS])) is None:
                label = self._kinds.usual(renamed) if named is None else named
                renamed = [index for index in renamed if index != label]
            missing = [name for name, index in found.items() if index is None]
            if all(map(may_name_a_text, missing)):
                renamed = [index for index in renamed if not are_numbers(self._table.column(index))]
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
            found |= {index for index in free if index in self._kinds.label_like}
        free = [index for index in free if self._names[index] not in carried_over]
        if self._reading.side.is_output:
            found |= {index for index in free if self._kinds.looks_predicted(index, template)}
        if free and not layered.intersection(self._names):
            found.add(self._kinds.usual(free))
        return sorted(index for index in found if index is not None)

    def _report_doubt(self, usual: int, found: list[int]) -> None:
        names = self._names
        labelled = [index for index in found if names_a_label(names[index])]
        if labelled and usual not in labelled:
            fault = faults.doubtful_column(names[usual], names[labelled[-1]])
            self._reading.report(fault, self._table.header_line)

    def _column(self, index: int, key: list[int]) -> Column:
        labels = {label for cell in self._table.values(index) for label in self._table.labels(cell)}
        return Column(self._table.name(index), index, labels, partial(self._digest, [*key, index]))

    def _digest(self, columns: list[int]) -> int:
        """The same in any order of the rows, if they have a key."""
        if len(columns) == 1:
            return checksum("\n".join(self._table.column(columns[0])))
        # A sum of the tuples' own hashes often stays the same when two cells change places.
        return sum(map(checksum, map("\n".join, self._rows_in(columns))))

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
