"""Finding the same string, sentence or row annotated in different ways."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeAlias, TypeVar

from annogate.findings import Fault, Log, rule
from annogate.model import ENTITIES, LABELS, Document, kind_of
from annogate.rules.reporting import report, span_layers, texts_of
from annogate.wording import counted, listed, quoted

_Marks: TypeAlias = tuple[tuple[int, int, str], ...]
"""A text's annotations, with offsets within it. A row's have none."""
_Way = TypeVar("_Way", str, _Marks)


@rule("off")
def inconsistent_label(text: str, here: str, usual: str, usual_count: int, mark: str) -> Fault:
    """A string has one label here and another, more often, elsewhere in the corpus.

    So has a row that is repeated with another label, or a sentence or record that is repeated with
    other spans. It is off unless asked for, because "Jordan" may rightly be both a person and a
    place.

    Bad:
        "Oslo" is LOC 40 times, and PER once

    Good:
        "Oslo" is LOC 41 times
    """
    return Fault(
        f"{quoted(text)} {here} here, and {usual} {counted(usual_count, 'time')} elsewhere",
        "Annotate it in one way, unless it means something else here.",
        f"{mark or here} {text}",
        mark,
    )


def check_consistency(read: Callable[[], Iterable[Document]], log: Log) -> None:
    """The corpus is read twice, to count and then to report, so that it is never held whole."""
    labels: Counter[tuple[Hashable, str]] = Counter()
    markings: Counter[tuple[Hashable, _Marks]] = Counter()
    for layer in _layers(read()):
        labels.update(((layer.layer, text), label) for text, label in _mentions(layer))
        markings.update((hash((layer.layer, text)), marks) for _, text, marks in _marked(layer))
    usual_labels, usual_marks = _commonest(sorted(labels.items())), _commonest(markings.items())
    for layer in _layers(read()):
        _report_mentions(layer, usual_labels, log)
        for offset, text, marks in _marked(layer):
            usual, count = usual_marks[hash((layer.layer, text))]
            if fault := _marking_fault(layer, text, marks, usual, count):
                place = layer.place_of_text(offset) if layer.segmented else layer.place
                log.add(fault, place, layer.name)


def _layers(documents: Iterable[Document]) -> Iterator[Document]:
    layers = (layer for document in documents for layer in span_layers(document))
    return (each for each in layers if kind_of(each.layer) in (ENTITIES, LABELS))


def _commonest(
    counts: Iterable[tuple[tuple[Hashable, _Way], int]],
) -> dict[Hashable, tuple[_Way, int]]:
    """Of two ways that are equally common, the earlier."""
    found: dict[Hashable, tuple[_Way, int]] = {}
    for (key, way), count in counts:
        if key not in found or count > found[key][1]:
            found[key] = way, count
    return found


def _mentions(layer: Document) -> list[tuple[str, str]]:
    entities = layer.entities if kind_of(layer.layer) == ENTITIES else ()
    return [(layer.quote(each), each.label) for each in entities]


def _report_mentions(layer: Document, usual: dict[Hashable, tuple[str, int]], log: Log) -> None:
    stacked = {(each.spans, each.label) for each in layer.entities}
    for index, (text, label) in enumerate(_mentions(layer)):
        usual_label, count = usual[layer.layer, text]
        # A span that has the usual label as well is annotated twice on purpose.
        if (layer.entities[index].spans, usual_label) not in stacked:
            fault = inconsistent_label(text, f"is {label}", usual_label, count, label)
            report(log, layer, layer.layer, index, fault)


def _marked(layer: Document) -> Iterator[tuple[int, str, _Marks]]:
    """Each sentence, row or whole text, with its offset and its annotations."""
    if layer.lacks_entities or not (texts := list(texts_of(layer))):
        return
    starts, is_row = [offset for offset, _ in texts], kind_of(layer.layer) == LABELS
    marks: defaultdict[int, set[tuple[int, int, str]]] = defaultdict(set)
    for each in layer.entities:
        start = starts[max(bisect_right(starts, each.start) - 1, 0)]
        span = (0, 0) if is_row else (each.start - start, each.end - start)
        marks[start].add((*span, each.label))
    for offset, text in texts:
        if text.strip():
            yield offset, text, tuple(sorted(marks.get(offset, ())))


def _marking_fault(
    layer: Document, text: str, marks: _Marks, usual: _Marks, count: int
) -> Fault | None:
    if marks == usual:
        return None
    if kind_of(layer.layer) == LABELS:
        here, there = (listed(label for _, _, label in each) for each in (marks, usual))
        return inconsistent_label(
            text, f"is {here or 'unlabelled'}", there or "unlabelled", count, here
        )
    if {each[:2] for each in marks} == {each[:2] for each in usual}:
        return None  # Only a label differs, and that has been reported at its span.

    def only_in(one: _Marks, other: _Marks) -> str:
        spans = sorted(set(one).difference(other))
        return listed((f"{label} {quoted(text[start:end])}" for start, end, label in spans), 3)

    here, there = only_in(marks, usual), only_in(usual, marks)
    if not here:
        return inconsistent_label(text, f"lacks {there}", "has it", count, "")
    return inconsistent_label(
        text, f"has {here}", f"has {there}" if there else "lacks it", count, ""
    )
