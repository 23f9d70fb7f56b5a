"""Findings about a corpus's labels, each at its label's first use."""

from collections.abc import Iterable, Mapping

from msgspec import structs

from annogate.engine.excerpts import attach_excerpts
from annogate.engine.runs import Run, quietly_read
from annogate.findings import Fault, Finding, Log
from annogate.formats.reading import Side
from annogate.model import Document, Place
from annogate.rules.spelling import misspelt_labels
from annogate.scores.label_counts import LabelCounts, is_spelt_by_people
from annogate.settings import Settings
from annogate.sources import Source

_Key = tuple[str, str]
"""A layer and a label."""
_OFTEN = 1_000
"""A count beside which one use of a look-alike is always taken for a slip."""


def misspelling_findings(source: Source, run: Run, settings: Settings) -> list[Finding]:
    counts = run.results.label_counts
    faults = {
        (layer, label): fault
        for layer, totals in counts.totals().items()
        if is_spelt_by_people(layer)
        for label, fault in misspelt_labels(totals)
        if label not in settings.label_alias and not _is_own_convention(counts, layer, label)
    }
    return at_first_use(source, run, settings, faults)


def at_first_use(
    source: Source, run: Run, settings: Settings, faults: Mapping[_Key, Fault]
) -> list[Finding]:
    """Place each fault by reading its label's first file again, so that a clean run need locate
    nothing. A declared label has no first file, and is left out."""
    by_path: dict[str, dict[_Key, Fault]] = {}
    for key, fault in faults.items():
        if path := run.results.label_counts.first_files.get(key):
            by_path.setdefault(path, {})[key] = fault
    if not by_path:
        return []
    settings = structs.replace(settings, main_column=run.main_column or settings.main_column)
    side = Side(source, settings)
    for file in (*run.own, *run.gold):
        if own := by_path.pop(file.path, None):
            _locate(own, quietly_read([file], source, settings), file.path, side.log)
    return attach_excerpts(side)


def _locate(waiting: dict[_Key, Fault], documents: Iterable[Document], path: str, log: Log) -> None:
    for document in documents:
        for layer, annotations in document.layers():
            for index, each in enumerate(annotations):
                if fault := waiting.pop((layer, each.label), None):
                    log.add(fault, document.locate(layer, index))
        if not waiting:
            return
    for fault in waiting.values():  # In a gold column beside the predicted one.
        log.add(fault, Place(path))


def _is_own_convention(counts: LabelCounts, layer: str, label: str) -> bool:
    """Whether the label is a separate corpus's spelling: wherever it is used, it is used more
    than once, and with no look-alike in the same folder."""
    by_folder: dict[str, dict[str, int]] = {}
    for (folder, _, own_layer), own in counts.groups.items():
        if own_layer == layer:
            by_folder.setdefault(folder, {}).update(own)
    return len(by_folder) > 1 and all(
        own[label] > 1
        and label not in dict(misspelt_labels({**dict.fromkeys(own, _OFTEN), label: 1}))
        for own in by_folder.values()
        if label in own
    )
