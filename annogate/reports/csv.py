"""The ranking, or else the scores by label, for a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from annogate.outcome import Outcome
from annogate.scores.figures import Mean, Score
from annogate.wording import visible

Row = list[str | int | float | None]

_FIGURES = ("precision", "recall", "f1")
_COUNTS = ("support", "tp", "fp", "fn")
# Where the list separator is a semicolon, a cell also starts after each of those.
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[-=+@＝＋－＠])""")
# What a spreadsheet would rewrite as a number or a date, such as 007, 1e5 or 3-4.
_NUMBER_LIKE = re.compile(r"(?!(?:0|[1-9]\d{0,9})$)[.\d][-\d.,:/%eE ]*")


def render(outcome: Outcome) -> str:
    return spreadsheet(_ranking(outcome) if outcome.ranking else _scores(outcome))


def spreadsheet(rows: Iterable[Row]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(
        [_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return "\ufeff" + text.getvalue()  # Without the mark, Excel does not read UTF-8.


def _as_text(cell: str) -> str:
    cell = visible(cell)
    return f"'{cell}" if _NUMBER_LIKE.fullmatch(cell) else _FORMULA.sub(r"\1'", cell)


def _ranking(outcome: Outcome) -> Iterator[Row]:
    metrics = list(dict.fromkeys(name for each in outcome.ranking for name in each.metrics))
    uncertainty = ("f1_low", "f1_high", "p_against_best")
    yield ["rank", "candidate", "layer", *_FIGURES, *_COUNTS, *uncertainty, *metrics, "note"]
    for each in outcome.ranking:
        layer = "" if each.skipped else next(iter(each.layers), "")
        yield [
            each.rank,
            each.name,
            layer,
            *_cells(each.layers[layer].micro if layer else None),
            *each.intervals.get((layer, None), (None, None)),
            each.p_value,
            *(float(each.metrics[name]) if name in each.metrics else None for name in metrics),
            each.skipped,
        ]


def _scores(outcome: Outcome) -> Iterator[Row]:
    """`average` has a column of its own, because a label may be called micro."""
    yield ["comparison", "layer", "label", "average", *_FIGURES, *_COUNTS]
    for each in outcome.comparisons:
        if each.skipped:
            continue
        for layer, scores in each.layers.items():
            for label, score in scores.labels.items():
                yield [each.name, layer, label, None, *_cells(score)]
            yield [each.name, layer, None, "micro", *_cells(scores.micro)]
            yield [each.name, layer, None, "macro", *_cells(scores.macro)]
            yield [each.name, layer, None, "weighted", *_cells(scores.weighted)]


def _cells(score: Score | Mean | None) -> Row:
    values = (getattr(score, name, None) for name in _FIGURES + _COUNTS)
    return [each if each is None or isinstance(each, int) else float(each) for each in values]
