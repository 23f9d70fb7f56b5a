"""Flags for the settings and the reports, made from their tables so that none can drift."""

import inspect
from collections.abc import Callable, Collection
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

from annogate.options import SWITCH, Option
from annogate.reports import REPORTS
from annogate.settings import OPTIONS
from annogate.settings.options import DEFAULTS, shown

# Each with its type, help and metavar.
_RUNNING: dict[str, tuple[Any, str, str]] = {
    "verbose": (bool, "List everything, and analyse the errors.", ""),
    "config": (str | None, "The settings file.", "FILE"),
    "jobs": (str | None, "Processes to use. Unset, every core for a large input.", "N"),
    "no-cache": (bool, "Neither read nor write the cache.", ""),
}
_OF_ONE_COMMAND = {
    "path": (str | None, "The file that these are versions of.", "PATH"),
    "merge": (str | None, "Write what a majority annotated here, and list the disputes.", "OUT"),
}


class Command(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        _hide_types_of_switches(self.get_params(ctx))
        super().format_help(ctx, formatter)


class Group(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        _hide_types_of_switches(self.get_params(ctx))
        super().format_help(ctx, formatter)


def _hide_types_of_switches(parameters: Collection[object]) -> None:
    """Typer prints `<bool>` after a flag that takes no value, its own `--help` included."""
    for each in parameters:
        if isinstance(each, TyperOption) and each.is_flag:
            each.metavar = ""


def with_flags(
    command: Callable[..., None], keys: Collection[str], reports: Collection[str]
) -> Callable[..., None]:
    """Give a command, which takes `**flags`, a flag for each key.

    Values are taken as text, since the settings check them, from a flag as from a file.
    """
    own = inspect.signature(command).parameters.values()
    parameters = [each for each in own if each.kind is not inspect.Parameter.VAR_KEYWORD]
    for key in keys:
        if key in _RUNNING:
            spellings = ["-v", "--verbose"] if key == "verbose" else [f"--{key}"]
            parameters.append(_flag(key.replace("-", "_"), spellings, *_RUNNING[key], "Running"))
        elif key in _OF_ONE_COMMAND:
            parameters.append(_flag(key, [f"--{key}"], *_OF_ONE_COMMAND[key], "Options"))
        elif key in reports:
            text = REPORTS[key].help
            parameters.append(
                _flag(f"report_{key}", [f"--{key}"], str | None, text, "FILE", "Reports")
            )
        else:
            parameters.append(_setting_flag(key, OPTIONS[key]))

    def run(**values: Any) -> None:
        # A list may be given by repeating its flag, or with commas.
        for key in keys:
            name = key.replace("-", "_")
            if key in OPTIONS and OPTIONS[key].kind.has_commas and values[name]:
                values[name] = ",".join(values[name])
        command(**values)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def keys_needed(
    arguments: Collection[str], settings: Collection[str], reports: Collection[str]
) -> list[str]:
    """The flags that the arguments give. With any other flag it is all of them, since that may
    ask for help, or be misspelt and want a suggestion."""
    keys = [*settings, *reports, *_RUNNING]
    if not arguments:
        return keys
    given = {each.partition("=")[0] for each in arguments if each.startswith("-") and each != "-"}
    given = {"--verbose" if each == "-v" else each for each in given}
    named = [key for key in keys if f"--{key}" in given]
    return named if len(named) == len(given) else keys


def _setting_flag(key: str, option: Option) -> inspect.Parameter:
    kind, name = option.kind, key.replace("-", "_")
    text = option.help
    if kind is SWITCH:
        return _flag(name, [f"--{key}/--no-{key}"], bool | None, text, "", option.group)
    if kind.choices:
        text += f" One of: {', '.join(kind.choices)}."
    if DEFAULTS.value(key):
        text += f" Default: {shown(DEFAULTS.value(key))}."
    annotation = list[str] | None if kind.repeats else str | None
    metavar = "NAME" if "|" in kind.metavar else kind.metavar
    return _flag(name, [f"--{key}"], annotation, text, metavar, option.group, kind.choices)


def _flag(
    name: str,
    spellings: list[str],
    annotation: Any,
    text: str,
    metavar: str,
    panel: str,
    choices: tuple[str, ...] = (),
) -> inspect.Parameter:
    def complete(incomplete: str) -> list[str]:
        return [each for each in choices if each.startswith(incomplete)]

    option = typer.Option(
        False if annotation is bool else None,
        *spellings,
        help=text,
        metavar=metavar,
        rich_help_panel=panel,
        show_default=False,
        autocompletion=complete if choices else None,
    )
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=option, annotation=annotation
    )
