"""brateval: CompareEntities and CompareRelations."""

import os
from functools import partial
from typing import Any

from annogate.compat.brateval import entities, relations
from annogate.compat.brateval.flags import Flags, parse
from annogate.compat.brateval.taxonomy import read_taxonomy
from annogate.compat.running import Run
from annogate.errors import CannotJudge
from annogate.model import ENTITIES
from annogate.outcome import Observer
from annogate.paths import relative
from annogate.scores.tally import LayerTally
from annogate.settings import Settings
from annogate.settings.loading import check_overrides
from annogate.wording import visible


def main(argv: list[str]) -> int:
    flags = parse(argv)
    for folder in (flags.evaluated, flags.gold):
        if not os.path.isdir(folder):
            raise CannotJudge(f"there is no folder {folder}. Name two folders of .ann files.")
    conf = relative(flags.conf) if os.path.isfile(flags.conf) else None
    settings = _settings(flags, conf)
    of_entities = flags.layer == ENTITIES
    details: Observer = relations.details
    if of_entities:
        details = partial(entities.details, flags.span_match)
    counts = partial(relations.counts, Settings(**check_overrides(settings)))
    observers = [details] if flags.verbose else []
    if not of_entities:
        observers.append(counts)
    run = Run(flags.verbose)
    outcome = run.score(flags.gold, flags.evaluated, observers=tuple(observers), **settings)
    comparison = outcome.comparisons[0]

    lines = _heading(flags, conf)
    if flags.verbose:
        lines += [line for document in comparison.observed[details] for line in document]
    lines.append("Summary:")
    if of_entities:
        tally = comparison.tally.layers.get(ENTITIES, LayerTally())
        lines.append(entities.summary(tally, read_taxonomy(conf) if conf else [], flags))
    else:
        lines += relations.summary(comparison.observed[counts])
    print("\n".join(lines))
    return run.exit_code


def _settings(flags: Flags, conf: str | None) -> dict[str, Any]:
    lacks_hierarchy = flags.type_match == "hierarchical" and not conf
    return {
        "format": "brat",
        "conf": conf,
        "layers": (flags.layer,),
        "span_match": flags.span_match,
        "similarity": flags.similarity,
        "type_match": "exact" if lacks_hierarchy else flags.type_match,
    }


def _heading(flags: Flags, conf: str | None) -> list[str]:
    loaded = f"Annotation taxonomy ignored. No file {flags.conf} found."
    if conf:
        loaded = f"Loading configuration from {os.path.join(os.getcwd(), flags.conf)}"
    span = flags.span_match.upper()
    if flags.span_match == "approx":
        span = f"APPROXIMATE; Similarity={flags.similarity}"
    folders = f"Evaluating Folder: {flags.evaluated} against Gold Folder: {flags.gold}"
    modes = f"Match settings : Type match={flags.type_match.upper()}; Span match={span}"
    return [visible(loaded), visible(f"{folders} {modes}")]
