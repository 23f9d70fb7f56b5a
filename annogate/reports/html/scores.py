"""One comparison's scores: bars with intervals, the confusion matrix and the error analysis."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import SupportsFloat

from msgspec import structs

from annogate.outcome import Comparison, Outcome, decimal
from annogate.reports import listing, tables
from annogate.reports.html.markup import (
    Content,
    Markup,
    bdi,
    joined,
    left_out,
    note,
    scrolling,
    table_of,
    tag,
)
from annogate.scores.analysis import NO_LABEL

MATRIX_LABELS = 30
_SHADES = 4
_LEVEL_HEADINGS = 90
"""Characters across the top of the matrix, past which its headings stand on end."""
_NAMES_LISTED = 50


def scores_of(comparison: Comparison, sides: tuple[str, str]) -> Iterator[Content]:
    if comparison.skipped:
        yield tag("p", f"The comparison was skipped, as {comparison.skipped}.")
        return
    yield tag(
        "p",
        [tag("span", line, class_="metric") for line in tables.metric_lines(comparison)],
        class_="metrics",
    )
    layers = comparison.layers
    wrong = (name for name, each in layers.items() if each.micro.fp or each.micro.fn)
    opened = next(wrong, next(iter(layers), None))
    for layer, table in tables.layer_tables(comparison).items():
        f1 = tag("span", f"f1 {decimal(layers[layer].micro.f1)}")
        content = _label_table(comparison, layer, table), _analysis(comparison, layer, sides)
        yield tag(
            "details",
            tag("summary", tag("h3", bdi(layer)), " ", f1),
            content,
            class_="card",
            open="" if layer == opened else None,
        )
    yield table_of(tables.slice_table(comparison), wraps=True)
    yield table_of(tables.label_count_table(comparison))
    yield map(note, listing.new_and_renamed(comparison, _NAMES_LISTED, "→"))
    yield map(note, listing.notes(comparison))
    yield note(f"signature: {listing.signature(comparison)}")


def ranking_of(outcome: Outcome) -> Markup:
    table = tables.ranking_table(outcome)
    rows = []
    for each, (name, *figures) in zip(outcome.ranking, table.rows, strict=True):
        bar = ""
        if layer := next(iter(each.layers), None):
            bar = _bar(each.layers[layer].micro.f1, each.intervals.get((layer, None)))
        if each.skipped:
            figures[0] = tag("span", f"skipped, as {each.skipped}", class_="reason")
        rows.append([name, bar, *figures])
    return table_of(tables.Table([table.header[0], "f1", *table.header[1:]], rows, 2), wraps=True)


def _label_table(comparison: Comparison, layer: str, table: tables.Table) -> Markup:
    """F1 comes first here, beside its bar."""
    scores, f1_at = comparison.layers[layer], table.header.index("f1")

    def arranged(row: list[str], name: str, bar: str, interval: str) -> list[str]:
        return [name, bar, row[f1_at], interval, *row[1:f1_at], *row[f1_at + 1 :]]

    def drawn(row: list[str], name: str, label: str | None) -> list[str]:
        score = scores.micro if label is None else scores.labels[label]
        interval = comparison.intervals.get((layer, label))
        bounds = "{:.2f}–{:.2f}".format(*interval) if interval else ""
        return arranged(row, name, _bar(score.f1, interval), bounds)

    labels, (micro, *means) = table.rows[: -table.totals], table.rows[-table.totals :]
    rows = [drawn(row, _filter(bdi(row[0]), layer, data_label=row[0]), row[0]) for row in labels]
    rows.append(drawn(micro, micro[0], None))
    rows += [arranged(row, row[0], _bar(getattr(scores, row[0]).f1, None), "") for row in means]
    header = arranged(table.header, "label", "f1, from 0 to 1", "95% interval")
    return table_of(structs.replace(table, header=header, rows=rows, text_columns=2), wraps=True)


def _bar(f1: SupportsFloat, interval: tuple[float, float] | None) -> Markup:
    """The figures stand beside it, so a screen reader can pass it by."""
    parts = [
        tag("rect", class_="track", y=3, height=10, width="100%"),
        tag("rect", class_="value", y=3, height=10, width=f"{float(f1):.1%}"),
    ]
    if interval:
        low, high = (f"{each:.1%}" for each in interval)
        parts.append(tag("line", x1=low, x2=high, y1=8, y2=8))
        parts += [tag("line", x1=each, x2=each, y1=1, y2=15) for each in (low, high)]
    return tag("svg", parts, class_="bar", aria_hidden="true")


def _filter(content: Content, layer: str, **attributes: str) -> Markup:
    """A button that narrows the documents to what it stands for."""
    return tag("button", content, class_="filter", data_layer=layer, **attributes)


def _analysis(comparison: Comparison, layer: str, sides: tuple[str, str]) -> Content:
    found = tables.analysis_tables(comparison, layer) if layer in comparison.analysis else []
    if not found:
        return None
    confusion = comparison.analysis[layer].confusion
    if confusion:
        del found[1]  # The page has room for a larger matrix than this one.
    more = [tag("div", table_of(each)) for each in found]
    folded = tag("details", tag("summary", "Error analysis"), tag("div", more, class_="tables"))
    if not confusion:
        return folded
    return [
        tag("h4", "Confusion matrix"),
        note(
            "Rows: ",
            bdi(sides[0]),
            ". Columns: ",
            bdi(sides[1]),
            ". The diagonal has the same label, whatever the boundary. ",
            "Choose any other count to see its differences.",
        ),
        _matrix(confusion, layer),
        folded,
    ]


def _matrix(confusion: dict[str, dict[str, int]], layer: str) -> Markup:
    errors: Counter[str] = Counter()
    largest = 1
    for gold, row in confusion.items():
        for predicted, count in row.items():
            wrong = 0 if gold == predicted else count
            errors.update({gold: wrong, predicted: wrong})
            largest = max(largest, wrong)
    del errors[NO_LABEL]
    names = [*sorted(label for label, _ in errors.most_common(MATRIX_LABELS)), NO_LABEL]

    def cell(gold: str, predicted: str) -> Markup:
        count = confusion.get(gold, {}).get(predicted, 0)
        if gold == predicted or not count:
            shown = f"{count:,}" if count else ""
            return tag("td", shown, class_="same" if gold == predicted else None)
        # Counts have a long tail, and a square root keeps the small ones apart.
        shade = math.ceil(_SHADES * math.sqrt(count / largest))
        ends = {"data_baseline": gold, "data_candidate": predicted}
        chosen = {key: label for key, label in ends.items() if label != NO_LABEL}
        button = _filter(f"{count:,}", layer, title=f"{gold} → {predicted}", **chosen)
        return tag("td", button, class_=f"shade-{shade}")

    top = tag("tr", tag("td"), [tag("th", bdi(name), scope="col") for name in names])
    rows = [
        tag("tr", tag("th", bdi(gold), scope="row"), [cell(gold, each) for each in names])
        for gold in names
    ]
    is_crowded = len(names) * max(map(len, names)) > _LEVEL_HEADINGS
    style = "matrix crowded" if is_crowded else "matrix"
    matrix = tag("table", tag("thead", top), tag("tbody", rows), class_=style)
    return joined(
        [scrolling("Confusion matrix", matrix), left_out(len(errors) - MATRIX_LABELS, "label")]
    )
