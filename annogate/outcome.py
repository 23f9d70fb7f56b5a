"""What a run found. Reports only print this; the library returns it."""

import os
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

from msgspec import Struct, field

from annogate.exact import ExactFloat
from annogate.findings import Finding
from annogate.matching.pairs import ScoredPair
from annogate.mode import OUTPUT, Mode
from annogate.model import ENTITIES
from annogate.scores.analysis import Analysis
from annogate.scores.differences import Difference, as_change
from annogate.scores.figures import LayerScores, Score
from annogate.scores.tally import Tally
from annogate.scores.units import Units
from annogate.wording import counted

Number = Fraction | ExactFloat
Observer = Callable[[ScoredPair], Any]
"""Takes something from each pair of documents. It may run in a worker process, so it is a function
at the top of a module and gives back plain data. None is dropped."""


class Read(Struct):
    """One distinct way of reading, and the files that were read so."""

    format: str
    layers: dict[str, str] = {}
    """The field that each layer was read from. Empty in a format that has no fields to choose."""
    text_fields: list[str] = []
    """The fields that hold the text, the tokens or an id."""
    ignored: list[str] = []
    """Every other field."""
    choices: dict[str, str] = {}
    """What else was detected, by the setting that would pin it, such as `scheme`."""
    paths: list[str] = []
    documents: int = 0
    annotations: dict[str, int] = {}
    """How many, by layer."""


class Unread(Struct, frozen=True):
    """A file that may hold annotations, and was not read."""

    path: str
    cause: str


class Gate(Struct, frozen=True):
    """One threshold, applied to one figure."""

    comparison: str
    figure: str
    setting: str
    threshold: Number
    value: Number
    is_met: bool
    accepted: bool = False
    """It is not met, and `accept` excuses that."""
    p_value: float | None = None
    note: str = ""

    @property
    def passed(self) -> bool:
        return self.is_met or self.accepted

    @property
    def is_maximum(self) -> bool:
        return self.setting.startswith("max.") or self.setting.rpartition(".")[2].startswith("max-")

    @property
    def is_drop(self) -> bool:
        return self.setting.endswith("-drop")

    @property
    def shown_value(self) -> str:
        """With as many places as it takes not to look like the threshold, unless it is."""
        value, limit, places = Fraction(self.value), Fraction(self.threshold), 4
        while value != limit and (round(value, places) - limit) * (value - limit) <= 0:
            places += 1
        return decimal(value, places)

    @property
    def shown_threshold(self) -> str:
        return repr(float(self.threshold)).removesuffix(".0")

    @property
    def summary(self) -> str:
        if self.is_maximum:
            relation = "is over" if self.value > self.threshold else "is within"
        else:
            relation = "is below" if self.value < self.threshold else "meets"
        text = f"{self.figure} {self.shown_value} {relation} {self.setting} {self.shown_threshold}"
        remarks = [self.note] if self.note else []
        if self.accepted:
            remarks.append("accepted")
        return f"{text} ({'; '.join(remarks)})" if remarks else text


class Comparison(Struct, kw_only=True):
    """One candidate, scored against its baseline."""

    name: str
    baseline: str
    """A path, or the name of the base ref."""
    mode: Mode = OUTPUT
    signature: str
    """The settings that moved the score. Scores with different signatures do not compare."""
    skipped: str | None = None
    """Why there are no scores, if there are none."""
    tally: Tally = field(default_factory=Tally)
    layers: dict[str, LayerScores] = {}
    metrics: dict[str, ExactFloat] = {}
    reading: dict[str, str] = {}
    """Choices that readers made, such as the tagging scheme and its repair."""
    notes: list[str] = []

    summary: list[str] = []
    """For a change: what kinds of change it holds, a line for each."""
    new_documents: list[str] = []
    renamed: list[tuple[str, str]] = []
    label_counts: dict[str, dict[str, tuple[int, int]]] = {}
    """For a change: each label's count before and after, by layer, new documents included."""
    digest: str | None = None
    """What to put in `accept` to let exactly this change through."""

    slices: dict[str, dict[str, LayerScores]] = {}
    """By each value of the field that `slice-by` names, then by layer."""
    previous: dict[str, LayerScores] | None = None
    """For a drop: the earlier run's scores, on the records that both runs have."""
    current: dict[str, LayerScores] | None = None
    """This run's scores on those records."""
    newly_broken: list[Difference] = []
    """If a threshold is missed: the errors that the earlier run did not make."""
    newly_fixed: list[Difference] = []
    """And the earlier run's errors that this one does not make."""
    analysis: dict[str, Analysis] = {}
    differences: list[Difference] = []
    units: Units | None = None
    intervals: dict[tuple[str, str | None], tuple[float, float]] = {}
    """The 95% interval of F1, by layer and label. None is the whole layer."""
    rank: int | None = None
    p_value: float | None = None
    """In a ranking: for being no worse than the best, after Holm's correction."""
    observed: dict[Observer, list[Any]] = {}

    @property
    def headline(self) -> tuple[str, ExactFloat] | None:
        """The one figure that sums it up, with its name."""
        for metric in ("nmi", "normalized_tree_distance"):
            if metric in self.metrics and len(self.layers) <= 1:
                return metric.replace("_", " "), self.metrics[metric]
        return next(((f"{name} f1", each.micro.f1) for name, each in self.layers.items()), None)

    @property
    def left_out(self) -> list[str]:
        """The gold's layers that were not scored, as the output has no column or field for them."""
        return [name for name in self.tally.left_out if self.tally.layers[name].gold]

    def skip(self, reason: str) -> None:
        """Say why there are no scores, and drop whatever was counted."""
        self.skipped = reason
        self.tally, self.units = Tally(), None
        self.layers, self.metrics, self.slices, self.intervals = {}, {}, {}, {}
        self.analysis, self.differences, self.observed = {}, [], {}

    def kind_name(self, kind: str, layer: str = ENTITIES) -> str:
        """A kind of difference, in the words that suit this comparison."""
        return as_change(layer, kind) if self.mode.follows_edits else kind

    def f1_change(self, layer: str, label: str | None = None) -> ExactFloat | None:
        """How far F1 has moved since the previous score, where both have the label."""

        def score(layers: dict[str, LayerScores] | None) -> Score | None:
            if not layers or layer not in layers:
                return None
            return layers[layer].micro if label is None else layers[layer].labels.get(label)

        now, before = score(self.current or self.layers), score(self.previous)
        return now.f1 - before.f1 if now and before else None


class Dispute(Struct, frozen=True):
    """An annotation that some of a document's annotators have, and some have not."""

    place: str
    annotation: str
    annotators: list[str]
    """Those who have it."""
    voters: int
    is_kept: bool
    """A majority has it, so it was written."""


class Agreement(Struct, frozen=True):
    """Means of the F1 of each pair of annotators. The pairs are the outcome's comparisons."""

    layer: str
    """The layer that all but `by_layer` are about."""
    by_layer: dict[str, Fraction]
    by_annotator: dict[str, Fraction]
    by_label: dict[str, Fraction]
    by_document: dict[str, Fraction]
    alpha: Fraction | None = None
    """Krippendorff's, over the rows of tables or the words of texts. Each pair's Cohen's kappa is
    among its metrics."""
    disputes: list[Dispute] = []
    """Under `--merge`."""

    @property
    def mean_f1(self) -> Fraction:
        return self.by_layer[self.layer]


class Outcome(Struct, kw_only=True):
    """It is true if the run passed."""

    passed: bool
    reason: str = ""
    """Why it passed or failed; or, if nothing was judged, what it shows."""
    is_judged: bool = True
    """False for a command that only describes, such as `diff`."""
    files: list[str] = []
    """The annotation files that were checked."""
    read: list[Read] = []
    unread: list[Unread] = []
    findings: list[Finding] = []
    comparisons: list[Comparison] = []
    gates: list[Gate] = []
    agreement: Agreement | None = None
    notes: list[str] = []
    to_accept: dict[str | None, str] = {}
    """The digest that would clear a failure, by the name of its corpus's table in the settings."""

    def __bool__(self) -> bool:
        return self.passed

    def require(self) -> None:
        """Raise an AssertionError that holds the terminal report, unless the run passed."""
        __tracebackhide__ = True  # pytest then points at the caller's line.
        if not self.passed:
            from annogate.reports import describe

            raise AssertionError(f"{self.verdict}\n\n{describe(self)}")

    def to_dict(self) -> dict[str, Any]:
        """The JSON report."""
        from annogate.reports import as_dict

        return as_dict(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the report that the file's suffix stands for."""
        from annogate.reports import save

        save(self, path)

    @property
    def status(self) -> str | None:
        """`PASSED` or `FAILED`, or None if nothing was judged."""
        if not self.is_judged:
            return None
        return "PASSED" if self.passed else "FAILED"

    @property
    def verdict(self) -> str:
        """One line: the status and the reason."""
        return f"{self.status}: {self.reason}" if self.status else self.reason

    @property
    def errors(self) -> list[Finding]:
        return [each for each in self.findings if each.severity == "error"]

    @property
    def warnings(self) -> list[Finding]:
        """Less the old faults that `fail-on = "new"` excuses."""
        return [each for each in self.findings if each.severity == "warning" and not each.excused]

    @property
    def ranking(self) -> list[Comparison]:
        """The comparisons from best to worst, if several were ranked."""
        ranked = (each for each in self.comparisons if each.rank is not None)
        return sorted(ranked, key=lambda each: each.rank or 0) if len(self.comparisons) > 1 else []

    def finding_counts(self) -> Iterator[str]:
        """`2 errors`, `1 warning` and `5 old faults excused`, as far as there are any."""
        excused = sum(each.excused for each in self.findings)
        for number, noun in ((len(self.errors), "error"), (len(self.warnings), "warning")):
            if number:
                yield counted(number, noun)
        if excused:
            yield f"{counted(excused, 'old fault')} excused"


def decimal(value: Fraction | float, places: int = 4) -> str:
    """Rounded exactly. A figure short of 1 is never shown as 1."""
    scaled = round(abs(Fraction(value)) * 10**places)
    if -1 < value < 1 and scaled == 10**places:
        scaled -= 1
    whole, rest = divmod(scaled, 10**places)
    sign = "-" if value < 0 else ""
    return f"{sign}{whole}.{rest:0{places}}"


def amount(value: Fraction | float) -> str:
    """A count, which weights can make fractional."""
    return f"{int(value):,}" if value == int(value) else f"{float(value):,.2f}"


def signed(change: Number | None) -> str:
    if change is None:
        return ""
    return decimal(change) if change < 0 else f"+{decimal(change)}"


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
