"""The JSON report. Its shape is defined here, and `schemas/report.schema.json` is made from it."""

import json
from fractions import Fraction
from typing import Literal

import msgspec
from msgspec import Struct

from annogate import __version__, outcome
from annogate.findings import Severity
from annogate.scores import analysis, figures
from annogate.scores.differences import Difference
from annogate.scores.units import Units

Number = int | float


class Finding(Struct):
    """One fault. `excused` marks an old one, under fail-on = "new"."""

    rule: str
    severity: Severity
    path: str
    line: int | None
    column: int | None
    message: str
    hint: str
    excused: bool


class Mean(Struct):
    """A mean over the labels that either side has: plain in `macro`, by support in `weighted`."""

    precision: float
    recall: float
    f1: float


class Score(Struct, omit_defaults=True):
    """With weights, tp is their sum. Under partial, precision is earned by tp + skew."""

    tp: Number
    fp: Number
    fn: Number
    precision: float
    recall: float
    f1: float
    support: int
    skew: Number = 0
    f1_interval: tuple[float, float] | None = None
    f1_change: float | None = None


class WorstDocument(Struct):
    document: str
    score: Score


class Analysis(Struct):
    """`confusion` is by gold label, then by predicted label; "(none)" is a side with nothing."""

    kinds: dict[str, int]
    confusion: dict[str, dict[str, int]]
    worst_documents: list[WorstDocument]
    wrong_strings: list[analysis.WrongString]
    semeval: dict[str, Score]


class Layer(Struct, omit_defaults=True):
    micro: Score
    macro: Mean
    weighted: Mean
    labels: dict[str, Score]
    analysis: Analysis | None = None


class Comparison(Struct, omit_defaults=True):
    """One candidate against its baseline. `skipped` says why it has no scores."""

    name: str
    baseline: str
    kind: Literal["change", "output"]
    signature: str
    rank: int
    layers: dict[str, Layer]
    skipped: str | None = None
    slices: dict[str, dict[str, Layer]] = {}
    left_out: list[str] = []
    metrics: dict[str, Number] = {}
    reading: dict[str, str] = {}
    notes: list[str] = []
    p_value: float | None = None
    digest: str | None = None
    summary: list[str] = []
    new_documents: list[str] = []
    renamed: list[tuple[str, str]] = []
    label_counts: dict[str, dict[str, tuple[int, int]]] = {}
    differences: list[Difference] = []
    newly_broken: list[Difference] = []
    newly_fixed: list[Difference] = []
    units: Units | None = None


class Gate(Struct, omit_defaults=True):
    """One threshold, applied to one figure."""

    comparison: str
    figure: str
    setting: str
    threshold: float
    value: float
    passed: bool
    accepted: bool = False
    p_value: float | None = None
    note: str = ""


class Agreement(Struct, omit_defaults=True):
    """Means of the F1 of each pair of annotators, and Krippendorff's alpha."""

    mean_f1: float
    by_layer: dict[str, float]
    by_annotator: dict[str, float]
    by_label: dict[str, float]
    by_document: dict[str, float]
    alpha: float | None = None
    disputes: list[outcome.Dispute] = []


class Report(Struct, omit_defaults=True):
    """Paths are relative to the working directory, with forward slashes."""

    version: Literal[1]
    annogate: str
    passed: bool
    verdict: str
    files: int
    findings: list[Finding]
    comparisons: list[Comparison]
    gates: list[Gate]
    notes: list[str]
    read: list[outcome.Read]
    unread: list[outcome.Unread]
    agreement: Agreement | None = None


def render(result: outcome.Outcome) -> str:
    report = Report(
        version=1,
        annogate=__version__,
        passed=result.passed,
        verdict=result.verdict,
        files=len(result.files),
        findings=[
            Finding(f.rule, f.severity, f.path, f.line, f.column, f.message, f.hint, f.excused)
            for f in result.findings
        ],
        comparisons=[_comparison(each) for each in result.comparisons],
        gates=[_gate(each) for each in result.gates],
        notes=result.notes,
        read=result.read,
        unread=result.unread,
        agreement=_agreement(result.agreement) if result.agreement else None,
    )
    return encode(report)


def encode(value: object) -> str:
    """JSON text. A file name that is not valid UTF-8 has lone surrogates, which only the
    standard library's encoder will write."""
    return json.dumps(msgspec.to_builtins(value, enc_hook=float), separators=(",", ":")) + "\n"


def _number(value: float | Fraction) -> Number:
    return int(value) if value == int(value) else float(value)


def _score(
    score: figures.Score,
    interval: tuple[float, float] | None = None,
    change: float | None = None,
) -> Score:
    return Score(
        _number(score.tp),
        _number(score.fp),
        _number(score.fn),
        float(score.precision),
        float(score.recall),
        float(score.f1),
        score.support,
        _number(score.skew),
        interval,
        None if change is None else float(change),
    )


def _layer(comparison: outcome.Comparison, name: str) -> Layer:
    def score(label: str | None, each: figures.Score) -> Score:
        interval = comparison.intervals.get((name, label))
        return _score(each, interval, comparison.f1_change(name, label))

    scores, found = comparison.layers[name], comparison.analysis.get(name)
    return Layer(
        score(None, scores.micro),
        _mean(scores.macro),
        _mean(scores.weighted),
        {label: score(label, each) for label, each in scores.labels.items()},
        _analysis(found) if found else None,
    )


def _slice_layer(scores: figures.LayerScores) -> Layer:
    labels = {label: _score(each) for label, each in scores.labels.items()}
    return Layer(_score(scores.micro), _mean(scores.macro), _mean(scores.weighted), labels)


def _mean(mean: figures.Mean) -> Mean:
    return Mean(float(mean.precision), float(mean.recall), float(mean.f1))


def _analysis(found: analysis.Analysis) -> Analysis:
    return Analysis(
        found.kinds,
        found.confusion,
        [WorstDocument(title, _score(each)) for title, each in found.worst_documents],
        found.wrong_strings,
        {scheme: _score(each) for scheme, each in found.semeval.items()},
    )


def _comparison(comparison: outcome.Comparison) -> Comparison:
    return Comparison(
        name=comparison.name,
        baseline=comparison.baseline,
        kind="change" if comparison.mode.follows_edits else "output",
        signature=comparison.signature,
        rank=comparison.rank or 1,
        layers={name: _layer(comparison, name) for name in comparison.layers},
        skipped=comparison.skipped,
        slices={
            value: {name: _slice_layer(scores) for name, scores in layers.items()}
            for value, layers in comparison.slices.items()
        },
        left_out=comparison.left_out,
        metrics={name: _number(value) for name, value in comparison.metrics.items()},
        reading=comparison.reading,
        notes=comparison.notes,
        p_value=comparison.p_value,
        digest=comparison.digest,
        summary=comparison.summary,
        new_documents=comparison.new_documents,
        renamed=comparison.renamed,
        label_counts=comparison.label_counts,
        differences=comparison.differences,
        newly_broken=comparison.newly_broken,
        newly_fixed=comparison.newly_fixed,
        units=comparison.units,
    )


def _gate(gate: outcome.Gate) -> Gate:
    names = gate.comparison, gate.figure, gate.setting
    numbers = float(gate.threshold), float(gate.value)
    return Gate(*names, *numbers, gate.passed, gate.accepted, gate.p_value, gate.note)


def _agreement(agreement: outcome.Agreement) -> Agreement:
    def floats(values: dict[str, Fraction]) -> dict[str, float]:
        return {key: float(value) for key, value in values.items()}

    return Agreement(
        float(agreement.mean_f1),
        floats(agreement.by_layer),
        floats(agreement.by_annotator),
        floats(agreement.by_label),
        floats(agreement.by_document),
        None if agreement.alpha is None else float(agreement.alpha),
        agreement.disputes,
    )
