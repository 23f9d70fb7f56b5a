"""The gate guards itself: a change that loosens the settings is pointed out to its reviewer."""

from collections.abc import Callable, Collection, Iterator
from fractions import Fraction
from typing import Any

from annogate.catalog import find_rule
from annogate.findings import Fault, Log, rule
from annogate.gate.thresholds import Threshold, Thresholds, set_thresholds
from annogate.model import Place
from annogate.paths import covers
from annogate.settings import OPTIONS, Settings
from annogate.settings.loading import SettingsFile, line_of
from annogate.settings.options import shown
from annogate.settings.thresholds import SCOPES, Limit

_LEVELS = ("off", "warning", "error")
_COMPARED_BY_ENTRY = ("rules", "min", "max", *SCOPES)


def _adds(old: Collection[str], new: Collection[str]) -> bool:
    return not set(new) <= set(old)


def _leaves_out_paths(old: Collection[str], new: Collection[str]) -> bool:
    return bool(new) and not all(any(covers(n, o) for n in new) for o in old or ["."])


_IS_LOOSER: dict[str, Callable[[Any, Any], bool]] = {
    "paths": _leaves_out_paths,
    "exclude": _adds,
    "accept": _adds,
    "splits": lambda old, new: _adds(new.values(), old.values()),
    "fail-on": lambda old, new: new == "new",
    "min-support": lambda old, new: new > old,
    "alpha": lambda old, new: new is not None and new < (old or 1),
    "types": lambda old, new: not new,
    "relation-types": lambda old, new: not new,
    "guideline": lambda old, new: any(new.get(name) != each for name, each in old.items()),
    "slice-by": lambda old, new: old is not None,
    # Unset, the level is 3 for a file that is named as UD names them.
    "ud-level": lambda old, new: new is None or int(new) < int(old or 3),
}
"""Given a setting's old value and its new one, which differ."""

_Loosening = tuple[str, object, object]
"""A setting, with its old and its new value."""


@rule("warning")
def gate_loosened(key: str, old: str, new: str, corpus: str | None) -> Fault:
    """A change to the settings lets more through: a lower threshold, a rule turned down, files
    left out, or another way of scoring.

    Bad:
        min-f1 = 0.9 at the base ref, and min-f1 = 0.5 now

    Good:
        min-f1 = 0.9 at both, and `accept` for the one change that is meant to miss it
    """
    where = f" for the corpus {corpus}" if corpus else ""
    return Fault(
        f"this change loosens the gate{where}: {key} was {old}, and is now {new}",
        "Make sure that the reviewer agrees to this.",
        f"{key} {old} {new}",
        key.rpartition(".")[2],
    )


def report_loosening(before: SettingsFile, after: SettingsFile, log: Log) -> None:
    if before.path is None:
        return
    path = after.path or before.path
    olds, news = before.every_corpus({}), after.every_corpus({})
    reported: dict[tuple[str, str, str], list[str | None]] = {}
    for name, old in olds.items():
        same_paths = [each for each in news.values() if each.paths == old.paths]
        counterparts = [news[name]] if name in news else same_paths
        if name is None and not counterparts:
            counterparts = list(news.values())
        if not counterparts:
            reported[f"corpus.{name}", "checked", "gone"] = [None]
        for new in counterparts:
            for key, was, now in _loosenings(old, new):
                reported.setdefault((key, shown(was), shown(now)), []).append(name)
    for (key, was, now), names in reported.items():
        corpus = names[0] if len(names) == 1 < len(olds) else None
        line = line_of(key.rpartition(".")[2], after.text)
        log.add(gate_loosened(key, was, now, corpus), Place(path, line))


def _loosenings(old: Settings, new: Settings) -> Iterator[_Loosening]:
    yield from _loosened_thresholds(set_thresholds(old), set_thresholds(new))
    for name in {**old.rules, **new.rules}:
        default = found.level if (found := find_rule(name)) else "off"
        levels = old.rules.get(name, default), new.rules.get(name, default)
        if _LEVELS.index(levels[1]) < _LEVELS.index(levels[0]):
            yield f"rules.{name}", *levels
    for key, option in OPTIONS.items():
        was, now = old.value(key), new.value(key)
        if was == now or isinstance(option, Limit) or key in _COMPARED_BY_ENTRY:
            continue
        # Any change to a setting that is not listed may let more through, a new setting included.
        if key not in _IS_LOOSER or _IS_LOOSER[key](was, now):
            yield key, was, now


def _loosened_thresholds(old: Thresholds, new: Thresholds) -> Iterator[_Loosening]:
    """One that is set for a layer or a label takes the place of a general one, which may be
    stricter."""
    for key, threshold in {**old, **new}.items():
        was, now = (_in_force(threshold, each) for each in (old, new))
        if was is None:
            continue
        if now is None or (now > was if threshold.is_maximum else now < was):
            yield key, was, now


def _in_force(threshold: Threshold, thresholds: Thresholds) -> Fraction | None:
    keys = [threshold.key]
    if threshold.scope == "layer":
        keys.append(threshold.option)
    elif threshold.scope == "label":
        keys.append(threshold.option.replace("min-", "min-label-"))
    return next((thresholds[key].limit for key in keys if key in thresholds), None)
