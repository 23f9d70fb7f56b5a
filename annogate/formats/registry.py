"""The table of formats: annogate's own, then those that other packages register."""

from functools import cache
from importlib import import_module

from annogate.errors import CannotJudge
from annogate.formats import Format
from annogate.wording import quoted, suggestion

ENTRY_POINTS = "annogate.formats"

# Of two formats that a file is equally like, the earlier one reads it.
BUILT_IN = {
    "brat": "brat:Brat",
    "pubtator": "pubtator:PubTator",
    "penn": "trees:Penn",
    "webanno": "webanno:WebAnno",
    "conllu": "conllu:ConllU",
    "conll-2012": "conll2012:Conll2012",
    "line-by-line": "lines:Lines",
    "conll": "conll:Conll",
    "table": "table:Table",
    "bioc": "bioc:BioC",
    "treeform": "trees:TreeForm",
    "xml": "xml:InlineXml",
    "clusters": "clusters:Clusters",
    "pubannotation": "records:PubAnnotation",
    "label-studio": "records:LabelStudio",
    "nested-json": "nested:Nested",
    "prodigy": "records:Prodigy",
    "doccano": "records:Doccano",
    "tokens": "tokens:Tokens",
    "spans": "records:Spans",
    "parquet": "parquet:Parquet",
    "docbin": "docbin:DocBin",
}


@cache
def format_named(name: str) -> Format:
    if name in BUILT_IN:
        module, _, subclass = BUILT_IN[name].partition(":")
        found: Format = getattr(import_module(f"annogate.formats.{module}"), subclass)()
        return found
    registered = {each.name: each for each in registered_formats()}
    if name not in registered:
        raise ValueError(f"cannot be {quoted(name)}. {suggestion(name, [*BUILT_IN, *registered])}")
    return registered[name]


@cache
def built_in_formats() -> list[Format]:
    return [format_named(name) for name in BUILT_IN]


@cache
def registered_formats() -> list[Format]:
    """Finding them takes as long as a small run, so they are asked for only when needed."""
    from importlib.metadata import entry_points

    found = []
    for entry in sorted(entry_points(group=ENTRY_POINTS), key=lambda each: each.name):
        try:
            found.append(entry.load()())
        except Exception as error:
            raise CannotJudge(
                f"the format {entry.name} cannot be loaded from {entry.value}: {error}. Mend or "
                "uninstall its package."
            ) from error
    return found


def all_formats() -> list[Format]:
    return [*built_in_formats(), *registered_formats()]
