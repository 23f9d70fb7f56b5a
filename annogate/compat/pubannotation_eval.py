"""pubannotation-eval: its flags, and the JSON that it prints."""

import argparse
import os
import sys
from collections import Counter
from collections.abc import Iterable
from typing import Any

from msgspec import json

from annogate.compat import pubannotation_pairs
from annogate.compat.running import Run, add_verbose, new_parser, print_utf8
from annogate.corpus.listing import File
from annogate.engine.plan import Job, Plan
from annogate.engine.workers import run_jobs
from annogate.errors import CannotJudge
from annogate.machinery import Machinery
from annogate.matching.criteria import Credit, Criteria
from annogate.mode import OUTPUT
from annogate.model import ENTITIES, RELATIONS
from annogate.outcome import Observer
from annogate.paths import child, folder_of, relative, split_suffix
from annogate.settings import Settings
from annogate.sources.worktree import WorkTree
from annogate.typed_paths import expanded
from annogate.wording import visible

_ALL = "All"
_COUNTS = ("study", "reference", "matched_study", "matched_reference")


class _AsWritten(Criteria):
    trims_spaces = False


def main(argv: list[str]) -> int:
    parser = _parser()
    if not argv:
        parser.print_help()
        return 0
    options = parser.parse_intermixed_args(argv)
    jobs = _jobs(expanded(options.files), relative(options.rdir))
    paths = (file.path for job in jobs for file in (*job.baseline, *job.candidate))
    source = WorkTree(None, named={p if os.path.islink(p) else folder_of(p) for p in paths})
    blocks = options.denotation_type_match, options.relation_type_match
    has_blocks = blocks != (None, None)
    observers: list[Observer] = [pubannotation_pairs.count]
    if options.verbose:
        observers.append(pubannotation_pairs.entries)
    plan = Plan(
        settings=Settings(
            span_match="soft",
            soft_chars=options.soft_match_characters,
            soft_words=options.soft_match_words,
            type_match="inexact" if has_blocks else "exact",  # A block may pair any two types.
        ),
        mode=OUTPUT,
        source=source,
        baseline_source=source,
        observers=tuple(observers),
        criteria=_criteria(*blocks) if has_blocks else _AsWritten,
    )
    # The blocks' criteria are made at run time, and cannot be sent to a spawned process.
    results = run_jobs(plan, jobs, Machinery(may_spawn=not has_blocks), lambda: None)
    observed = results.scored[0].observed
    report = _evaluation(observed[0])
    for name, entry in (each for document in observed.get(1, ()) for each in document):
        report.setdefault(name, []).append(entry)
    run = Run(options.verbose)
    run.report(results.findings)
    print_utf8(json.encode(report) + b"\n")
    return run.exit_code


def _parser() -> argparse.ArgumentParser:
    about = "Score PubAnnotation files against the reference files of the same names."
    parser = new_parser("pubannotation-eval", about)
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="the study annotations, as .json files")
    add("-r", "--rdir", required=True, metavar="DIR", help="the folder of the reference files")
    for short, unit, default in (("-c", "characters", 20), ("-w", "words", 2)):
        text = f"how many {unit} a boundary may be off by (default {default})"
        add(short, f"--soft-match-{unit}", type=_count, default=default, metavar="INT", help=text)
    for short, kind in (("-D", "denotation"), ("-R", "relation")):
        text = f"a Ruby block that weighs two {kind} types, which is parsed and not run"
        add(short, f"--{kind}-type-match", metavar="TEXT", help=text)
    add_verbose(parser, also="the matches and what has none")
    return parser


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("needs a whole number, 0 or more")
    return int(text)


def _jobs(paths: list[str], reference_folder: str) -> list[Job]:
    jobs = []
    for study in dict.fromkeys(map(relative, paths)):
        name, suffix = split_suffix(os.path.basename(study))
        if suffix != ".json":
            print(f"{visible(study)}: skipped, since it is not a .json file", file=sys.stderr)
            continue
        reference = child(reference_folder, os.path.basename(study))
        for role, path in (("study", study), ("reference", reference)):
            if not os.path.isfile(path):
                raise CannotJudge(f"cannot find the {role} file {path}. Files pair by name.")
        gold, candidate = (File(path, "pubannotation", name) for path in (reference, study))
        jobs.append(Job((gold,), (candidate,)))
    if not jobs:
        raise CannotJudge("there is no .json file to score. Name the files, as in study/*.json.")
    return jobs


def _criteria(denotation_block: str | None, relation_block: str | None) -> type[Criteria]:
    from annogate.compat.ruby_block import parse

    blocks = (ENTITIES, denotation_block, "-D"), (RELATIONS, relation_block, "-R")
    weights = {layer: parse(block, flag) for layer, block, flag in blocks if block is not None}

    class ByBlocks(_AsWritten):
        equal_is_best = False

        def type_credit(self, layer: str, gold: str, predicted: str) -> Credit:
            return weights[layer](predicted, gold) if layer in weights else int(gold == predicted)

    return ByBlocks


def _evaluation(documents: Iterable[pubannotation_pairs.Counts]) -> dict[str, Any]:
    groups: dict[str, dict[str, Counter[str]]] = {}
    # The original prints the denotations even if there are none.
    for counts in [{"denotations": ({}, {}, {}, {})}, *documents]:
        for group, parts in counts.items():
            totals = groups.setdefault(group, {name: Counter() for name in _COUNTS})
            for name, part in zip(_COUNTS, parts, strict=True):
                totals[name].update(part)
    printed = {
        group: {name: _with_total(by_label) for name, by_label in totals.items()}
        for group, totals in groups.items()
    }
    measures = {group: _measures(counts) for group, counts in printed.items()}
    return {"counts": printed, "measures": measures}


def _with_total(by_label: Counter[str]) -> dict[str, float]:
    rows = {**by_label, _ALL: by_label.total()}
    return {label: pubannotation_pairs.number(count) for label, count in rows.items()}


def _measures(counts: dict[str, dict[str, float]]) -> dict[str, dict[str, float]]:
    """Precision goes by the study's label and recall by the reference's, so a row may lack one."""
    precision, recall = (
        {label: counts[f"matched_{side}"][label] / n for label, n in counts[side].items() if n}
        for side in ("study", "reference")
    )
    fscore = {}
    for label in precision | recall:
        p, r = precision.get(label), recall.get(label)
        if p is None or r is None:
            fscore[label] = p or r or 0.0
        else:
            fscore[label] = 2 * p * r / (p + r) if p + r else 0
    return {"precision": precision, "recall": recall, "fscore": fscore}
