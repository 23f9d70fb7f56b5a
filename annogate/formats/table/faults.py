"""Faults of label tables."""

from annogate.findings import Fault, rule
from annogate.formats.faults import syntax
from annogate.wording import counted, listed, quoted


@rule("error")
def ragged_row(cells: int, columns: int, written: str) -> Fault:
    """A row has more or fewer cells than the table has columns.

    Its label cannot be told, so it is not scored.

    Bad:
        id,text,label
        1,Good, but late,mixed

    Good:
        id,text,label
        1,"Good, but late",mixed
    """
    hint = "Add the missing cells."
    if cells > columns:
        hint = "Remove the extra cells. In CSV, put quotes around a cell that holds the separator."
    problem = (
        f"the row has {counted(cells, 'cell')}, but the table has {counted(columns, 'column')}"
    )
    return Fault(problem, hint, written)


@rule("error")
def empty_cell(role: str, column: str, written: str) -> Fault:
    """A row has no label, or no id.

    Bad:
        id,label
        1,

    Good:
        id,label
        1,none
    """
    problem = f"the row has no {role} in column {quoted(column)}"
    return Fault(problem, "Fill the cell, or delete the row.", written)


@rule("error")
def line_count(own: int, other_path: str, other: int) -> Fault:
    """A file of labels or tags has more or fewer lines than the file of their texts.

    It cannot be told which text each belongs to, so none is scored.

    Bad:
        train_text.txt with 100 lines, and train_labels.txt with 99

    Good:
        100 lines in each
    """
    return Fault(
        f"this file has {counted(own, 'line')}, but {other_path} has {other:,}",
        "Restore the missing line, or join a text that runs over two lines.",
        "lines",
    )


@rule("error")
def unmatched_column(name: str, known: list[str]) -> Fault:
    """System output lacks a column that its baseline's rows are told apart by.

    Bad:
        row_id,label      (the baseline has id,text,label)

    Good:
        id,label
    """
    return Fault(
        f"the baseline's rows pair by column {quoted(name)}, but this table has {listed(known)}",
        "Add the column, or set id-column to one that both tables have.",
        name,
    )


@rule("warning")
def doubtful_column(last: str, likely: str) -> Fault:
    """The last column is the main layer, but the name of another says that it holds the labels.

    That one is scored too, as `labels:NAME`.

    Bad:
        id,label,reviewer

    Good:
        id,reviewer,label
    """
    return Fault(
        f"the last column, {quoted(last)}, is taken for the main labels, and not {quoted(likely)}",
        "Set label-column to the one that you mean.",
        last,
        last,
    )


@rule("warning")
def reordered_labels(cell: str, first: str, separator: str) -> Fault:
    """Two labels are the same parts in another order, so a cell seems to hold several labels.

    Until `label-separator` is set, each cell is one label, and these two do not match.

    Bad:
        1,food;service
        2,service;food

    Good:
        the same, with label-separator = ";"
    """
    return Fault(
        f"{quoted(cell)} and {quoted(first)} are counted as two different labels",
        f"If a row may have several labels, set label-separator to {quoted(separator)}.",
        separator,
        cell,
    )


def stray_quote() -> Fault:
    hint = 'Put quotes around the whole cell, and write each quote inside it as "".'
    return syntax("a quote in this row is not closed at the end of its cell", hint, mark='"')
