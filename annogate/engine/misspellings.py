"""Findings about a corpus's labels, each at its label's first use."""

from collections.abc import Mapping

from msgspec import structs

from annogate.engine.excerpts import attach_excerpts
from annogate.engine.runs import Run
from annogate.findings import Fault, Finding
from annogate.formats.read import read_file
from annogate.formats.reading import Reading, Side
from annogate.model import Place
from annogate.rules.spelling import misspelt_labels
from annogate.scores.label_counts import LabelCounts, is_spelt_by_people
from annogate.settings import Settings
from annogate.sources import Source

_Key = tuple[str, str]
"""A layer and a label."""
_OFTEN = 1_000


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
    """Those files are read again, so that a clean run locates nothing. A declared label is left
    out."""
    by_path: dict[str, dict[_Key, Fault]] = {}
    for key, fault in faults.items():
        if path := run.results.label_counts.first_files.get(key):
            by_path.setdefault(path, {})[key] = fault
    settings = structs.replace(settings, main_column=run.main_column or settings.main_column)
    side = Side(source, settings)
    for file in (*run.own, *run.gold) if by_path else ():
        waiting = by_path.pop(file.path, {})
        reading = Reading(Side(source, settings), file.path)
        for document in read_file(reading, file.format) if waiting else ():
            for layer, annotations in document.layers():
                for index, each in enumerate(annotations):
                    if found := waiting.pop((layer, each.label), None):
                        side.log.add(found, document.locate(layer, index))
            if not waiting:
                break
        for fault in waiting.values():  # In a gold column beside the predicted one.
            side.log.add(fault, Place(file.path))
    return attach_excerpts(side)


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
