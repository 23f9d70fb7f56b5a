"""From a settings file and flags to the settings of each corpus."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from msgspec import Struct

from annogate.errors import CannotJudge
from annogate.paths import relative
from annogate.settings.options import OPTIONS, READING_KEYS, Settings
from annogate.wording import quoted, suggestion

FILE_NAMES = ("annogate.toml", "pyproject.toml")

Values = dict[str, Any]
"""Checked values, by the field of `Settings` that they set."""


class SettingsFile(Struct):
    path: str | None = None
    text: str = ""
    shared: Values = {}
    corpora: dict[str, Values] = {}

    def settings(self, corpus: str | None, overrides: Values) -> Settings:
        """A corpus table overrides the top table, and flags override both."""
        own = self.corpora.get(corpus or "", {})
        return Settings(**_merged([self.shared, own, overrides]))

    def every_corpus(self, overrides: Values) -> dict[str | None, Settings]:
        names: list[str | None] = list(self.corpora) or [None]
        return {name: self.settings(name, overrides) for name in names}


def check_overrides(given: Mapping[str, Any]) -> Values:
    """Flags or keyword arguments. Those that are None were not given."""
    return _checked({k: v for k, v in given.items() if v is not None}, ".", lambda key: "")


def parse_settings(data: bytes, path: str) -> SettingsFile | None:
    """None for a pyproject.toml that says nothing of annogate."""
    import tomli

    try:
        text = data.decode("utf-8-sig")
        top = tomli.loads(text)
    except (ValueError, RecursionError) as error:
        raise CannotJudge(f"{path} is not valid TOML in UTF-8: {error}. Mend it.") from None
    tools = top["tool"] if isinstance(top.get("tool"), dict) else {}
    if "annogate" in tools:
        top = tools["annogate"]
    elif os.path.basename(path) == "pyproject.toml":
        _refuse_misspelt_table(tools, path)
        return None

    def place(key: str) -> str:
        line = line_of(key, text)
        return f"{path}:{line}: " if line else f"{path}: "

    corpora = top.pop("corpus", {}) if isinstance(top, dict) else None
    if not isinstance(corpora, dict) or not all(isinstance(t, dict) for t in corpora.values()):
        raise CannotJudge(f"{place('corpus')}write each corpus as a table: [corpus.NAME].")
    folder = os.path.dirname(path) or "."
    return SettingsFile(
        path,
        text,
        _checked(top, folder, place),
        {name: _checked(values, folder, place) for name, values in corpora.items()},
    )


def line_of(key: str, text: str) -> int | None:
    """The first line of a settings file that names the key. The TOML parser keeps no places."""
    start = max(0, text.find("[tool.annogate"))
    pattern = re.compile(rf"(?m)^[^#\n]{{0,200}}?(?<![\w-]){re.escape(key)}(?![\w-])")
    found = pattern.search(text, start)
    return text.count("\n", 0, found.end()) + 1 if found else None


def named_paths(values: Values) -> list[str]:
    """Every path that these values tell annogate to read."""
    found: list[str] = []
    for key, option in OPTIONS.items():
        value = values.get(key.replace("-", "_"))
        if value and option.kind.holds_paths and key != "exclude":
            found += _each_path(value)
    return found


def companion_paths(settings: Settings) -> list[str]:
    """The files that the settings name as governing how a corpus is read."""
    keys = (key for key in READING_KEYS if OPTIONS[key].kind.holds_paths)
    return [path for key in keys if (path := settings.value(key))]


def _each_path(value: str | Mapping[str, str] | Iterable[str]) -> Iterable[str]:
    if isinstance(value, str):
        return [value]
    return value.values() if isinstance(value, Mapping) else value


def _refuse_misspelt_table(tools: Mapping[str, Any], path: str) -> None:
    for name in tools:
        if re.fullmatch(r"(?i)an+o[-_]?gate", name):
            raise CannotJudge(f"{path}: [tool.{name}] is not read. Name it [tool.annogate].")


def _checked(given: Mapping[str, Any], folder: str, place: Callable[[str], str]) -> Values:
    values = {}
    for written, value in given.items():
        key = written.replace("_", "-").lower()
        if key not in OPTIONS:
            hint = suggestion(key, [*OPTIONS, "corpus"])
            raise CannotJudge(f"{place(written)}there is no setting {quoted(written)}. {hint}")
        kind = OPTIONS[key].kind
        try:
            parsed = kind.parse(value)
        except ValueError as error:
            raise CannotJudge(f"{place(written)}{key} {error}") from None
        if key == "exclude":
            # As in .gitignore, a bare name applies in every folder.
            parsed = tuple(_placed(p, folder) if "/" in p or os.sep in p else p for p in parsed)
        elif kind.holds_paths:
            parsed = _placed(parsed, folder)
        values[key.replace("-", "_")] = parsed
    return values


def _placed(value: Any, folder: str) -> Any:
    if isinstance(value, str):
        return relative(os.path.join(folder, value))
    if isinstance(value, dict):
        return {name: _placed(path, folder) for name, path in value.items()}
    return tuple(_placed(path, folder) for path in value)


def _merged(layers: Iterable[Values]) -> Values:
    """Later values replace earlier ones, but tables are merged entry by entry."""
    merged: Values = {}
    for values in layers:
        for name, value in values.items():
            earlier = merged.get(name)
            if isinstance(value, dict) and earlier:
                value = _merged([earlier, value])
            merged[name] = value
    return merged
