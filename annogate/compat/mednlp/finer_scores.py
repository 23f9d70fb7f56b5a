"""The 36 finer figures: exact or partial, by span, tag or modality, plain or weighted."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import product

from annogate import limits
from annogate.compat.mednlp.iob_reading import MODALITY
from annogate.findings import Log
from annogate.formats import faults
from annogate.formats.failures import Failures
from annogate.formats.reading import Reading
from annogate.formats.table.header import column_name
from annogate.formats.table.reader import read_table
from annogate.layers.compare import compare
from annogate.matching.pairs import Pair, Terms
from annogate.matching.partial_credit import weigh_by_rarity
from annogate.model import ENTITIES, Document, head
from annogate.multisets import surplus
from annogate.settings import Settings

_METRICS = ("P", "R", "F")
_VIEWS = tuple(product(("exact", "partial"), ("", "weighted"), ("", "tag", "tagmod")))
FIGURES = len(_METRICS) * len(_VIEWS)

# On one side no two entities overlap, so the pairs with equal tags are among the pairs by span.
_BY_SPAN = Settings(partial=True, type_match="inexact")


def read_frequencies(reading: Reading, tagset: frozenset[str]) -> Mapping[str, int] | None:
    """From a table of `tag,mod,text,freq`, summed by text without spaces."""
    failures = Failures(reading)
    table = read_table(reading, failures)
    failures.report(len(table.rows) if table else 0)
    if not table:
        return None
    names = list(map(column_name, table.headings))
    if not {"tag", "text", "freq"}.issubset(names):
        reading.report(faults.syntax("a column is missing", "Use the header tag,mod,text,freq."))
        return None
    frequencies: Counter[str] = Counter()
    columns = (table.column(names.index(name)) for name in ("tag", "text", "freq"))
    for line, tag, text, count in zip(table.lines, *columns, strict=True):
        if line in table.ragged:
            continue
        if count.isdecimal() and len(count) <= limits.NUMBER_DIGITS:
            frequencies["".join(text.split())] += int(count) if tag in tagset else 0
        else:
            reading.report(
                faults.syntax("freq is not a count", "Write a whole number.", count), line
            )
    return frequencies


def finer_figures(
    gold: Document, predicted: Document, frequencies: Mapping[str, int], log: Log
) -> Iterator[tuple[str, str, str, str, float]]:
    """Rows of `expar`, `tagmod`, `weighted`, `metric` and `value`."""
    matching = compare(gold, predicted, Terms(_BY_SPAN, log)).matchings[ENTITIES]
    equal = [Pair(each, each, 1, 1) for each in surplus(matching.gold, matching.other_gold)]
    credits = {
        "": _credits([*equal, *matching.pairs]),
        "weighted": _credits(weigh_by_rarity(matching, gold.text or "", frequencies).pairs),
    }
    figures = []
    for extent, weighted, labels in _VIEWS:
        # A pair that agrees in "tagmod" agrees in "tag" too, and every pair in "", the span alone.
        earned = [
            sums
            for (is_exact, agreed), sums in credits[weighted].items()
            if (is_exact or extent == "partial") and agreed.startswith(labels)
        ]
        precision = sum(each[0] for each in earned) / (len(predicted.entities) or 1)
        recall = sum(each[1] for each in earned) / (len(gold.entities) or 1)
        f1 = 2 * precision * recall / ((precision + recall) or 1)
        figures.append((precision, recall, f1))
    for index, metric in enumerate(_METRICS):
        for (extent, weighted, labels), values in zip(_VIEWS, figures, strict=True):
            yield extent, labels, weighted, metric, values[index]


def _credits(pairs: Iterable[Pair]) -> dict[tuple[bool, str], list[float]]:
    """The credit toward precision and toward recall, by how far the pairs agree."""
    sums: dict[tuple[bool, str], list[float]] = {}
    for pair in pairs:
        each = sums.setdefault(_agreement(pair), [0.0, 0.0])
        # `float` takes a fraction the long way round.
        each[0] += pair.precision.numerator / pair.precision.denominator
        each[1] += pair.recall.numerator / pair.recall.denominator
    return sums


def _agreement(pair: Pair) -> tuple[bool, str]:
    if pair.gold is pair.predicted:
        return True, "tagmod"
    gold, predicted = head(pair.gold), head(pair.predicted)
    is_exact = gold.start == predicted.start and gold.end == predicted.end
    if gold.label == predicted.label:
        return is_exact, "tagmod"
    same_tag = gold.label.partition(MODALITY)[0] == predicted.label.partition(MODALITY)[0]
    return is_exact, "tag" if same_tag else ""
