"""The tables that the terminal, Markdown and HTML reports share, as rows of text."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from msgspec import Struct

from annogate.outcome import Agreement, Comparison, Outcome, amount, decimal, p_text, signed
from annogate.scores.analysis import NO_LABEL, Analysis
from annogate.scores.figures import Score

_FIGURES = ["precision", "recall", "f1", "support", "tp", "fp", "fn"]
_CONFUSION_LABELS = 12
_LOWEST_DOCUMENTS = 10


class Table(Struct, frozen=True):
    header: list[str]
    rows: list[list[str]]
    text_columns: int = 1
    """The first so many columns hold users' text, and the rest hold figures."""
    totals: int = 0
    """The last so many rows sum up the others, and are never cut."""


def layer_tables(comparison: Comparison) -> dict[str, Table]:
    """By layer, with the means that suit it."""
    means = ("macro",) if comparison.mode.follows_edits else ("macro", "weighted")
    return {
        layer: _layer_table(comparison, layer, means if scores.labels else ())
        for layer, scores in comparison.layers.items()
    }


def _layer_table(comparison: Comparison, layer: str, means: Sequence[str]) -> Table:
    """Labels with the most errors first, so that a table that is cut short keeps those."""
    scores = comparison.layers[layer]
    labels = sorted(
        scores.labels, key=lambda name: -scores.labels[name].fp - scores.labels[name].fn
    )
    rows = [[label, *_cells(comparison, layer, label)] for label in labels]
    rows.append(["micro", *_cells(comparison, layer, None)])
    header = [layer, *_headings(comparison)]
    for name in means:
        mean = getattr(scores, name)
        row = [name, *map(decimal, (mean.precision, mean.recall, mean.f1))]
        rows.append(row + [""] * (len(header) - len(row)))
    return Table(header, rows, totals=1 + len(means))


def summary_table(comparison: Comparison, layers: Iterable[str]) -> Table:
    """One row for each layer."""
    rows = [[layer, *_cells(comparison, layer, None)] for layer in layers]
    return Table(["layer", *_headings(comparison)], rows)


def slice_table(comparison: Comparison) -> Table:
    """The weakest slices first."""
    found = [
        (scores.micro.f1, [value, layer, *_figures(scores.micro)])
        for value, layers in comparison.slices.items()
        for layer, scores in layers.items()
    ]
    return Table(["slice", "layer", *_FIGURES], [row for _, row in sorted(found)], text_columns=2)


def _headings(comparison: Comparison) -> list[str]:
    return _FIGURES if comparison.previous is None else [*_FIGURES, "change"]


def _cells(comparison: Comparison, layer: str, label: str | None) -> list[str]:
    scores = comparison.layers[layer]
    cells = _figures(scores.micro if label is None else scores.labels[label])
    if comparison.previous is not None:
        cells.append(signed(comparison.f1_change(layer, label)))
    return cells


def metric_lines(comparison: Comparison) -> list[str]:
    return [
        f"{name.replace('_', ' ')} {amount(value) if name == 'tree_distance' else decimal(value)}"
        for name, value in comparison.metrics.items()
    ]


def ranking_table(outcome: Outcome) -> Table:
    figure = next((each.headline[0] for each in outcome.ranking if each.headline), "score")
    rows = []
    for each in outcome.ranking:
        interval = each.intervals.get((next(iter(each.layers), ""), None))
        score = decimal(each.headline[1]) if each.headline else ""
        bounds = "{:.4f} to {:.4f}".format(*interval) if interval else ""
        p_value = "" if each.p_value is None else p_text(each.p_value)
        p_value = p_value.removeprefix("p ").removeprefix("= ")  # The heading says "p".
        rows.append([f"{each.rank}. {each.name}", each.skipped or score, bounds, p_value])
    return Table(["rank", figure, "95% interval of f1", "p against the best"], rows)


def agreement_lines(agreement: Agreement) -> list[str]:
    lines = [f"mean f1 {decimal(agreement.mean_f1)}"]
    if agreement.alpha is not None:
        lines.append(f"Krippendorff's alpha {decimal(agreement.alpha)}")
    return lines


def agreement_tables(outcome: Outcome, agreement: Agreement) -> list[Table]:
    def means(title: str, values: dict[str, Fraction], most: int | None = None) -> Table:
        ordered = sorted(values.items(), key=lambda item: (item[1], item[0]))[:most]
        return Table([title, "mean f1"], [[name, decimal(value)] for name, value in ordered])

    found = [
        _pair_table(outcome.comparisons, agreement),
        means("annotator", agreement.by_annotator),
        means("label", agreement.by_label),
        means("lowest documents", agreement.by_document, _LOWEST_DOCUMENTS),
    ]
    return [*found, _dispute_table(agreement)] if agreement.disputes else found


def _pair_table(pairs: Sequence[Comparison], agreement: Agreement) -> Table:
    has_kappa = any("kappa" in pair.metrics for pair in pairs)
    header = ["pair", *(f"{layer} f1" for layer in agreement.by_layer)]
    mean = ["mean", *map(decimal, agreement.by_layer.values())]
    if has_kappa:
        header.append("Cohen's kappa")
        mean.append("")
    rows = []
    for pair in pairs:
        row = [pair.name]
        for layer in agreement.by_layer:
            row.append(decimal(pair.layers[layer].micro.f1) if layer in pair.layers else "")
        if has_kappa:
            row.append(decimal(pair.metrics["kappa"]) if "kappa" in pair.metrics else "")
        rows.append(row)
    return Table(header, [*rows, mean], totals=1)


def _dispute_table(agreement: Agreement) -> Table:
    rows = [
        [
            each.annotation,
            each.place,
            ", ".join(each.annotators),
            "kept" if each.is_kept else "left out",
            f"{len(each.annotators)} of {each.voters}",
        ]
        for each in agreement.disputes
    ]
    return Table(["dispute", "where", "who has it", "merged", "votes"], rows, text_columns=4)


def label_count_table(comparison: Comparison) -> Table:
    """The labels whose count a change has moved."""
    rows = [
        [layer, label, f"{before:,}", f"{after:,}", f"{after - before:+,}"]
        for layer, labels in comparison.label_counts.items()
        for label, (before, after) in labels.items()
        if before != after
    ]
    return Table(["layer", "label", "before", "after", "change"], rows, text_columns=2)


def analysis_tables(comparison: Comparison, layer: str) -> list[Table]:
    """Empty for a layer that has no errors."""
    analysis = comparison.analysis[layer]
    kinds = [
        [comparison.kind_name(kind, layer), f"{n:,}"] for kind, n in analysis.kinds.items() if n
    ]
    if not kinds:
        return []
    strings = [
        [each.text, each.label, comparison.kind_name(each.kind, layer), f"{each.count:,}"]
        for each in analysis.wrong_strings
    ]
    tables = [
        Table([f"{layer} by kind of error", "count"], kinds),
        _confusion_table(analysis),
        _score_table("worst documents", analysis.worst_documents),
        Table(["most often wrong", "label", "kind", "count"], strings, text_columns=3),
        _score_table("SemEval-2013", analysis.semeval.items()),
    ]
    return [table for table in tables if table.rows]


def _score_table(title: str, scores: Iterable[tuple[str, Score]]) -> Table:
    return Table([title, *_FIGURES], [[name, *_figures(score)] for name, score in scores])


def _confusion_table(analysis: Analysis) -> Table:
    """A matrix while it fits a page, and beyond that a list of its largest errors."""
    confusion = analysis.confusion
    if not confusion:
        return Table([], [])
    labels = sorted(
        {*confusion, *(each for row in confusion.values() for each in row)} - {NO_LABEL}
    )
    if len(labels) > _CONFUSION_LABELS:
        errors = [
            (count, gold, predicted)
            for gold, row in confusion.items()
            for predicted, count in row.items()
            if gold != predicted
        ]
        largest = sorted(errors, key=lambda error: (-error[0], error))[: 2 * _CONFUSION_LABELS]
        rows = [[gold, predicted, f"{count:,}"] for count, gold, predicted in largest]
        return Table(["gold", "taken for", "count"], rows, text_columns=2)
    names = [*labels, NO_LABEL]
    rows = [
        [gold, *(f"{confusion.get(gold, {}).get(predicted, 0):,}" for predicted in names)]
        for gold in names
    ]
    return Table(["gold, taken for", *names], rows)


def _figures(score: Score) -> list[str]:
    counts = (score.support, score.tp, score.fp, score.fn)
    return [*map(decimal, (score.precision, score.recall, score.f1)), *map(amount, counts)]
