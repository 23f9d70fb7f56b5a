"""The earlier run as a JSON report. That has counts, and no predictions to score again."""

from fractions import Fraction
from typing import Any

import msgspec
from msgspec import Struct, structs

from annogate.commands.drops.remembering import came_and_went, kept_layers, remember, units_of
from annogate.engine.runs import Runner
from annogate.errors import CannotJudge
from annogate.formats.reading import Reading, Side
from annogate.gate import Earlier, Standing
from annogate.layers import layer_name, layer_named
from annogate.outcome import Comparison
from annogate.scores.figures import LayerScores, Mean, Score
from annogate.scores.units import SUM, Units, select_units, unit_scores

_NOTHING = Score(0, 0, 0)


class _SavedScore(Struct):
    tp: float
    fp: float
    fn: float
    skew: float = 0
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None


class _SavedLayer(Struct):
    labels: dict[str, _SavedScore]
    micro: _SavedScore | None = None


class _SavedComparison(Struct):
    name: str
    signature: str
    layers: dict[str, _SavedLayer]
    units: Units | None = None


class SavedReport(Struct):
    version: int
    comparisons: list[_SavedComparison]


class _AnyReport(Struct):
    version: msgspec.Raw
    comparisons: msgspec.Raw


def saved_report(runner: Runner, path: str) -> SavedReport | None:
    """None if the path holds something else, which may be predictions."""
    if not runner.project.source.is_file(path):
        return None
    data = Reading(Side(runner.project.source, runner.corpus.settings), path).data() or b""
    data = data.removeprefix(b"\xef\xbb\xbf")
    try:
        msgspec.json.decode(data, type=_AnyReport)
    except (ValueError, RecursionError):
        return None
    try:
        report = msgspec.json.decode(data, type=SavedReport)
        for each in report.comparisons:
            each.layers = {layer_name(name): layer for name, layer in each.layers.items()}
    except (ValueError, RecursionError) as error:
        raise CannotJudge(
            f"{path} is not an annogate report: {error}. Write it with --json."
        ) from None
    if report.version != 1:
        raise CannotJudge(f"{path} is a report of version {report.version}. Upgrade annogate.")
    return report


def compare_with_report(
    runner: Runner, comparison: Comparison, report: SavedReport, path: str
) -> Earlier:
    saved = _own_comparison(report, comparison, path)
    recorded = {
        name: _layer_scores(name, layer, comparison.layers.get(name), path)
        for name, layer in saved.layers.items()
    }
    layers = kept_layers(comparison, recorded)
    if not recorded.keys() & layers:
        raise CannotJudge(f"{path} has no scores of this corpus's layers. Pass another report.")
    if saved.units and _are_sound(saved.units):
        earlier = _on_shared_units(comparison, saved.units, layers, path)
    elif runner.corpus.settings.alpha is not None:
        raise CannotJudge(f"{path} lacks the counts that alpha needs. Make it again with --alpha.")
    else:
        earlier = Earlier(Standing(recorded), Standing(unit_scores(units_of(comparison), layers)))
    if _supports(earlier.before) != _supports(earlier.after):
        comparison.notes.append(
            f"the gold changed since {path}; its effect cannot be told from that of the "
            "predictions, unless `previous` is the earlier predictions"
        )
    remember(comparison, earlier, recorded)
    return earlier


def _own_comparison(report: SavedReport, comparison: Comparison, path: str) -> _SavedComparison:
    saved = report.comparisons
    found = next((each for each in saved if each.name == comparison.name or len(saved) == 1), None)
    if found is None:
        raise CannotJudge(
            f"{path} has no comparison named {comparison.name}. Pass this corpus's report."
        )
    if found.signature != comparison.signature:
        raise CannotJudge(
            f"{path} has the signature `{found.signature}`, and this run `{comparison.signature}`, "
            "so their scores do not compare. Make the report again with today's settings."
        )
    return found


def _on_shared_units(comparison: Comparison, saved: Units, layers: list[str], path: str) -> Earlier:
    today, known = units_of(comparison), set(saved.keys)
    if len(today.row_ids) == len(today.keys) and not saved.row_ids:
        today = structs.replace(today, keys=today.row_ids)
    shared = [key for key in today.keys if key >= 0 and key in known]
    if not shared:
        raise CannotJudge(
            f"{path} has scores of none of the gold's records. Pass the report of a run on this "
            "test set."
        )
    after = select_units(shared, [today])
    before = structs.replace(select_units(shared, [saved]), slices=after.slices)
    for name, entries in before.layers.items():
        now = after.layers[name].amounts if name in after.layers else ()
        exact = {float(amount): amount for amount in now}
        entries.amounts = [exact.get(each) or _exact(each, 0) for each in entries.amounts]
    comparison.notes += came_and_went(today, len(shared), saved.in_gold - len(shared))
    return Earlier(Standing.of_units(before, layers), Standing.of_units(after, layers))


def _layer_scores(name: str, saved: _SavedLayer, now: LayerScores | None, path: str) -> LayerScores:
    if saved.labels or saved.micro is None:
        labels = now.labels if now else {}
        return LayerScores.of_labels(
            {
                label: _score(each, labels.get(label, _NOTHING))
                for label, each in saved.labels.items()
            }
        )
    today = now.micro if now else _NOTHING
    score = _score(saved.micro, today)
    if layer_named(name).states_its_score:
        stated = {n: getattr(saved.micro, n) for n in Mean.__struct_fields__}
        if None in stated.values():
            raise CannotJudge(
                f"{path} lacks the figures of the layer {name}. Make it again with --json."
            )
        figures = [_exact(figure, getattr(today, n)) for n, figure in stated.items()]
        score = structs.replace(score, stated=Mean.of(figures))
    return LayerScores.unlabelled(score)


def _score(saved: _SavedScore, now: Score) -> Score:
    tp, fp, fn, skew = (
        _exact(getattr(saved, n), getattr(now, n)) for n in ("tp", "fp", "fn", "skew")
    )
    return Score(tp, fp, fn, skew)


def _exact(saved: float, now: Any) -> Any:
    """JSON rounds a weighted count, which must not make a drop of one that has not moved."""
    return now if float(now) == saved else Fraction(saved)


def _supports(run: Standing) -> set[tuple[str, str, int]]:
    return {
        (name, label, score.support)
        for name, layer in run.layers.items()
        for label, score in {"": layer.micro, **layer.labels}.items()
        if score.support
    }


def _are_sound(units: Units) -> bool:
    return all(
        len(each.units) == len(each.labels) == len(each.columns) == len(each.amounts)
        and all(0 <= unit < len(units.keys) for unit in each.units)
        and set(each.columns) <= set(range(SUM + 1))
        for each in units.layers.values()
    ) and all(0 <= unit < len(units.keys) for unit in units.slices)
