"""The commands, with their arguments and their help."""

import inspect
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from annogate import __version__
from annogate.cli.flags import Command, Group, keys_needed, with_flags
from annogate.cli.merging import agree_and_merge, convert, merge
from annogate.commands import COMMANDS, stats_settings
from annogate.errors import CannotJudge
from annogate.reports import REPORTS
from annogate.settings.options import READING_KEYS


def check(context: typer.Context, **flags: Any) -> None:
    """Lint, score against the baseline, apply the thresholds and write reports.

    PATHS are files or folders. With none: the configured corpora, or those found.

    Exits 0 if the gate passed, 1 for an error or a missed threshold, 2 if it could not judge.

    \b
    annogate check --min-f1 0.85
    annogate check predictions --baseline gold --min-f1 0.85 --junit junit.xml
    """
    _run("check", context.args, flags)


def lint(
    context: typer.Context,
    fix: Annotated[bool, typer.Option("--fix", help="Mend what can be mended safely.")] = False,
    diff: Annotated[
        bool, typer.Option("--diff", help="Show what --fix would do, and write nothing.")
    ] = False,
    unsafe_fixes: Annotated[
        bool, typer.Option("--unsafe-fixes", help="Also make fixes that could change meaning.")
    ] = False,
    **flags: Any,
) -> None:
    """Run the validators alone. A named file brings its companions.

    PATHS are files or folders. With none: the configured corpora, or those found.

    \b
    annogate lint corpus
    annogate lint corpus/d.txt --fix
    """
    from annogate.cli.running import Invocation

    invocation = Invocation(context.args, flags)
    if fix or diff or unsafe_fixes:
        from annogate.cli.fixing import fix_files

        fix_files(invocation, preview=diff, unsafe=unsafe_fixes)
    raise typer.Exit(invocation.run("lint"))


def score(context: typer.Context, **flags: Any) -> None:
    """Lint and score any paths. Several candidates are ranked.

    The baseline is the gold, a file or a folder. Alone, it is read as holding the predictions too.

    \b
    annogate score gold system --span-match overlap -v
    annogate score gold.conll a.conll b.conll c.conll --csv ranking.csv
    """
    if not context.args:
        context.fail("Missing argument 'BASELINE'.")
    _run("score", context.args, flags)


def diff(context: typer.Context, **flags: Any) -> None:
    """Show what changed in meaning since a revision. Unset, that is the base ref.

    \b
    annogate diff
    annogate diff HEAD~3 corpus --markdown changes.md
    """
    from annogate.commands.diff import revision_and_paths

    revision, paths = revision_and_paths(context.args)
    _run("diff", paths, flags | {"base_ref": revision})


def agree(context: typer.Context, **flags: Any) -> None:
    """Measure the agreement between annotators, each a folder or a file.

    \b
    annogate agree first second third --min-f1 0.8
    """
    if not context.args:
        context.fail("Missing argument 'ANNOTATORS'.")
    if (out := flags.pop("merge", None)) is not None:
        raise typer.Exit(agree_and_merge(context.args, out, flags))
    _run("agree", context.args, flags)


def stats(context: typer.Context, **flags: Any) -> None:
    """Count documents, sentences, tokens and annotations for each split, and say how each was read.

    \b
    annogate stats
    annogate stats data --markdown counts.md
    """
    from annogate.cli.counting import count

    count(context.args, flags)


def accept(context: typer.Context, **flags: Any) -> None:
    """Record in the settings that this change is intended, so that the hook and CI let it through.

    It takes the flags that your `check` is given.

    \b
    annogate accept
    annogate accept --min-f1 0.85
    """
    from annogate.cli.accepting import accept_change

    raise typer.Exit(accept_change(context.args, flags))


def init() -> None:
    """Write settings for the corpora found here, and print the hook and the workflow."""
    from annogate.cli.init import initialise

    initialise()


def rule(name: Annotated[str | None, typer.Argument(help="Unset, all are listed.")] = None) -> None:
    """List the rules, or explain one with a bad and a good example.

    \b
    annogate rule span-cuts-word
    """
    from annogate.cli.manual import rule_list, rule_page

    sys.stdout.write(rule_page(name) if name else rule_list())


def compat() -> None:
    """Run one of the tools that annogate replaces, with its own flags and output.

    \b
    annogate compat brateval entities -e system -g gold
    annogate compat conlleval < output.txt
    annogate compat mednlp ner --ref gold.xml --tagset cr --attrib submission.xml
    annogate compat pubannotation-eval -r reference study/*.json
    annogate compat trees --data test
    """
    from annogate.compat.drop_ins import TOOLS

    # With a tool named, the command line never reaches typer.
    raise CannotJudge(f"no tool is named. Use one of: {', '.join(TOOLS)}.")


def _run(command: str, paths: list[str], flags: dict[str, Any]) -> None:
    from annogate.cli.running import Invocation

    raise typer.Exit(Invocation(paths, flags).run(command))


def _flags_of(command: str) -> list[str]:
    return [key for key in COMMANDS[command].settings if key != "paths"]


_REPORTS_OF_LINT = tuple(name for name in REPORTS if name != "csv")

# Each with the settings and the reports that it has flags for.
_COMMANDS: dict[Callable[..., None], tuple[list[str], tuple[str, ...]] | None] = {
    check: (_flags_of("check"), (*REPORTS,)),
    lint: (_flags_of("lint"), _REPORTS_OF_LINT),
    score: (_flags_of("score"), (*REPORTS,)),
    diff: ([key for key in _flags_of("diff") if key != "base-ref"], ("json", "markdown", "html")),
    accept: (_flags_of("check"), ()),
    agree: (["merge", *_flags_of("agree")], (*REPORTS,)),
    stats: (stats_settings(), ("json", "markdown", "csv")),
    merge: (["path", *READING_KEYS], ()),
    convert: ([*READING_KEYS, "exclude"], ()),
    init: None,
    rule: None,
    compat: None,
}


# Typer loads pydantic, which takes longer than a small run, for any parameter but a plain switch.
# So these commands take their arguments from the context, and only give their usage here.
_USAGE: dict[Callable[..., None], str] = {
    **dict.fromkeys((check, lint, stats, accept), "[PATHS]..."),
    score: "BASELINE [CANDIDATES]...",
    diff: "[REVISION] [PATHS]...",
    agree: "ANNOTATORS...",
    merge: "[BASE OURS THEIRS]",
}
# With a default, `--help` is a plain switch too.
_CONTEXT = {"help_option_names": ["-h", "--help"], "default_map": {"help": False}}


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        print(f"annogate {__version__}")
        raise typer.Exit


def _annogate(
    version: Annotated[
        bool,
        typer.Option(
            "--version", help="Print the version.", callback=_print_version, is_eager=True
        ),
    ] = False,
) -> None:
    """Lint NLP annotation corpora, score them against a baseline, and gate the build.

    Start with `annogate check --min-f1 0.85`, or with `annogate init`.
    """


def build_app(arguments: list[str]) -> typer.Typer:
    """Flags take time to build, so only those that this command line may need are built."""
    first_argument = arguments[0] if arguments else None
    is_command = first_argument in [each.__name__ for each in _COMMANDS]
    app = typer.Typer(
        cls=Group,
        callback=_annogate,
        no_args_is_help=True,
        add_completion=not is_command,
        pretty_exceptions_enable=False,
        context_settings=_CONTEXT,
    )
    for command, flags in _COMMANDS.items():
        if is_command and command.__name__ != first_argument:
            continue
        function = command
        if flags:
            settings, reports = flags
            # Shell completion starts the program with no arguments, and needs every flag.
            has_flags = is_command or not arguments
            keys = keys_needed(arguments, settings, reports) if has_flags else []
            function = with_flags(command, keys, reports)
        app.command(
            command.__name__,
            cls=Command,
            help=inspect.getdoc(command),
            options_metavar=f"[OPTIONS] {_USAGE.get(command, '')}".strip(),
            context_settings=_CONTEXT | {"allow_extra_args": command in _USAGE},
        )(function)
    return app
