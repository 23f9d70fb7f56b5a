"""evaluate_ade.py, evaluate_ade_batch.py and evaluate_ci.py."""

import re
import sys
from collections import Counter

from annogate.compat.mednlp.batches import files_in, save_csv
from annogate.compat.mednlp.class_report import class_report, floats
from annogate.compat.running import Run
from annogate.errors import CannotJudge
from annogate.formats.table.documents import KEY_SEPARATOR
from annogate.matching.pairs import ScoredPair
from annogate.model import LABELS, Document
from annogate.scores.figures import LayerScores, Score
from annogate.text.respelling import plain_spelling

_GRADES = ("0", "1", "2", "3")
_BATCH_NAME = re.compile(r"(?:.*/)?[^-/]+-[^-/]+-(JA|EN)-[^-/]+-[^-/]+-(\w+)-(\w+)\.csv", re.I)


def ci(run: Run, path: str, ref: str) -> None:
    outcome = run.score(ref, path, format="table", task="clustering", label_column="case")
    nmi = outcome.comparisons[0].metrics.get("nmi")
    if nmi is not None:
        print(f"NMI score: {float(nmi)}")
    elif not outcome.errors:
        raise CannotJudge(f"{ref} has no rows. Give the answer file.")


def ade(run: Run, path: str, ref: str) -> None:
    _, scores, reports = _score_ade(run, path, ref)
    if scores:
        in_order = dict(sorted(scores.labels.items(), key=lambda row: (len(row[0]), row[0])))
        print(class_report(in_order, scores.micro, as_accuracy=scores.micro.fp == scores.micro.fn))
    if reports:  # Not on standard output, which is the original's.
        form = "Per report: precision {:.2f}, recall {:.2f}, f1-score {:.2f}"
        print(form.format(*floats(reports)), file=sys.stderr)


def ade_batch(run: Run, path: str, ref_ja: str | None, ref_en: str | None) -> None:
    references = {"ja": ref_ja, "en": ref_en}
    rows = []
    for submission in files_in(path, ".csv"):
        named = _BATCH_NAME.fullmatch(submission)
        if not named:
            run.skip(submission, "its name is not like MedTxt-CR-JA-ADE-test-SYSTEM-1.csv")
            continue
        language = named[1].lower()
        if not (reference := references[language]):
            raise CannotJudge(f"{submission} needs its answer file. Give --ref_{language}.")
        faulty, scores, reports = _score_ade(run, submission, reference)
        if faulty or not scores or not reports:
            run.skip(submission, "it has errors" if faulty else "rows pair without articleID")
            continue
        grades = [floats(scores.labels.get(grade, Score(0, 0, 0))) for grade in _GRADES]
        figures = [value for column in zip(*grades, strict=True) for value in column]
        rows.append([language, named[2], named[3], *figures, *floats(reports)])
    header = ["lang", "system", "num", *(f"{grade}-{m}" for m in "PRF" for grade in _GRADES)]
    header += [f"Report-{metric}" for metric in "PRF"]
    save_csv("batch_evaluation_ade.csv", [header, *sorted(rows)], "\n")


def _score_ade(run: Run, path: str, ref: str) -> tuple[bool, LayerScores | None, Score | None]:
    """Whether there are errors, the scores of the rows, and those of the reports."""
    outcome = run.score(
        ref,
        path,
        observers=(_score_reports, _confusions),
        format="table",
        label_column="ADEval",
        rules={"respelt-cell": "off"},
    )
    faulty, (comparison,) = bool(outcome.errors), outcome.comparisons
    scores = comparison.layers.get(LABELS)
    if scores and scores.micro.support:
        scores = _as_numbers(scores, sum(comparison.observed[_confusions], Counter()))
        return faulty, scores, next(iter(comparison.observed[_score_reports]), None)
    if not faulty:
        raise CannotJudge(f"{ref} has no rows. Give the answer file.")
    return faulty, None, None


def _confusions(pair: ScoredPair) -> Counter[tuple[str, str]]:
    return Counter(pair.cells)


def _as_numbers(scores: LayerScores, confusions: Counter[tuple[str, str]]) -> LayerScores:
    """The toolkit reads grades as numbers, so the `1.0` that pandas writes is `1`."""
    parts = [(label, (each.tp, each.fp, each.fn)) for label, each in scores.labels.items()]
    for (gold, predicted), rows in confusions.items():
        if gold != predicted and plain_spelling(gold) == plain_spelling(predicted):
            parts.append((gold, (rows, -rows, -rows)))
    grades: dict[str, Score] = {}
    for label, (tp, fp, fn) in parts:
        so_far = grades.get(grade := plain_spelling(label), Score(0, 0, 0))
        grades[grade] = Score(so_far.tp + tp, so_far.fp + fp, so_far.fn + fn)
    return LayerScores.of_labels(grades)


def _score_reports(pair: ScoredPair) -> Score | None:
    """A report is positive when any of its rows is above 0."""
    if not (pair.baseline and pair.candidate):
        return None
    key = pair.baseline.choices["id-column"].split("+")
    if "articleid" not in key:
        return None

    def positive(table: Document) -> set[str]:
        text, column = table.text or "", key.index("articleid")
        # A grade of zero may be written `0.0`.
        rows = (text[row.start : row.end] for row in table.entities if row.label.strip("0."))
        return {row.split(KEY_SEPARATOR)[column] for row in rows}

    gold, predicted = positive(pair.baseline), positive(pair.candidate)
    return Score(len(gold & predicted), len(predicted - gold), len(gold - predicted))
