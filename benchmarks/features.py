"""The features of the scaling run. Each is timed at its size and at a tenth of that."""

from collections.abc import Iterator

from . import commands
from .commands import CHECK, DROP_INS, LINT, score
from .measure import Command
from .targets import Row

DOCUMENTS = 3000
LIBRARY_CALL = Command(
    "python -c 'import sys, annogate; annogate.score(*sys.argv[1:])' {gold} {system}"
)


def formats() -> Iterator[Row]:
    for kind, size, command in (
        ("brat", DOCUMENTS, score()),
        ("pubannotation", DOCUMENTS, score()),
        ("conll-entities", 1_000_000, score()),
        ("conll-chunks", 1_000_000, commands.SCORE_COLUMNS),
        ("conllu", 200_000, score()),
        ("conll-2012", 200, score()),
        ("xml", 600, commands.SCORE_XML),
        ("treebank", 3000, score()),
        ("table-classes", 100_000, score()),
        ("table-clusters", 100_000, score("--task clustering")),
        ("prodigy", 20_000, score()),
        ("spacy", 30_000, score()),
        ("doccano", 30_000, score()),
        ("tokens", 30_000, score()),
        ("label-studio", 20_000, score()),
        ("pubtator", DOCUMENTS, score()),
    ):
        yield Row(f"format, {kind}", kind, size, command)
    yield Row("format, validate CoNLL-U", "conllu", 200_000, commands.VALIDATE)
    yield Row("format, lint JSONL", "spacy", 100_000, LINT)


def scoring() -> Iterator[Row]:
    for flags in (
        "--span-match overlap",
        "--span-match approx",
        "--span-match soft",
        "--type-match inexact",
        "--type-match hierarchical",
        "--type-weight Gene:Protein=0.5",
        "--partial",
    ):
        yield Row(f"match, {flags}", "brat", DOCUMENTS, score(flags))
    yield Row("match, --train", "xml-training", 200, score("--train {train}"))
    yield Row("match, --with-attributes", "xml", 600, score("--with-attributes"))
    spelling = commands.score_course("--tree-cost spelling")
    yield Row("match, --tree-cost spelling", "treeform", 10, spelling)
    for layer in ("entities", "relations", "events", "attributes", "normalizations"):
        yield Row(f"layer, {layer}", "brat-events", 1000, score(f"--layers {layer}"))
    yield Row("library, score", "brat", DOCUMENTS, LIBRARY_CALL)


def reports() -> Iterator[Row]:
    yield Row("report, -v", "brat", DOCUMENTS, score("-v"))
    yield Row("report, --html", "brat", DOCUMENTS, score("--html report.html"))
    # These reports list findings, so the corpus is the one that is full of them.
    for report in ("json", "junit", "markdown", "sarif", "gitlab"):
        command = score(f"--{report} report.{report}")._replace(exit_code=1)
        yield Row(f"report, --{report}", "brat-faulty", 1000, command)


def changes() -> Iterator[Row]:
    yield Row("change, lint hook", "git-one-document", DOCUMENTS, commands.HOOK)
    yield Row("change, one document", "git-one-document", DOCUMENTS, CHECK)
    yield Row("change, every document", "git-every-document", 2000, CHECK)
    yield Row("change, diff", "git-every-document", 2000, commands.DIFF)
    yield Row(
        "change, --fail-on new",
        "git-old-faults",
        1000,
        Command(f"{CHECK.line} --fail-on new"),
    )
    yield Row("change, one sentence", "git-one-sentence", 1_000_000, CHECK)
    accept = Command("annogate accept --base-ref main --min-f1 1 && git checkout -q annogate.toml")
    yield Row("change, accept", "git-every-document", 2000, accept)
    yield Row("change, --alpha", "git-worse-model", 300_000, commands.BOOTSTRAP)


def review() -> Iterator[Row]:
    yield Row("review, ranking", "conll-submissions", 20, commands.RANK)
    yield Row("review, leakage", "brat-splits", DOCUMENTS, commands.LEAKAGE)
    yield Row("review, agree", "brat-annotators", 1000, commands.AGREE)


def other_commands() -> Iterator[Row]:
    for name, kind, size, arguments in (
        ("stats", "brat", DOCUMENTS, "stats {gold}"),
        ("convert to spans", "brat", DOCUMENTS, "convert {gold} out --to spans --allow-loss"),
        ("convert to conll", "brat", DOCUMENTS, "convert {gold} out --to conll --allow-loss"),
        ("convert to brat", "spacy", 10_000, "convert {gold} out --to brat"),
        ("agree --merge", "brat-annotators", 1000, "agree project/[abc] --merge out"),
    ):
        yield Row(f"command, {name}", kind, size, Command(f"rm -rf out && annogate {arguments}"))


def drop_ins() -> Iterator[Row]:
    for drop_in in DROP_INS:
        yield Row(drop_in.name, drop_in.kind, drop_in.size, drop_in.command)
    yield Row("compat evaluate", "conll-chunks", 1_000_000, commands.evaluate(1))


def awkward_inputs() -> Iterator[Row]:
    overlap = score("--span-match overlap")
    for name, kind, size, command in (
        ("non-ASCII text", "brat-non-ascii", DOCUMENTS, score()),
        ("one huge document", "brat-huge", 20_000, overlap),
        ("many tiny documents", "brat-tiny", 10_000, score()),
        ("a chain of overlapping spans", "brat-chained", 30_000, overlap),
        ("a pile of overlapping spans", "brat-piled", 3000, overlap),
        ("long misquoted spans", "brat-misquoted", 10_000, LINT._replace(exit_code=1)),
        ("every line at fault", "brat-faulty", 1000, score()._replace(exit_code=1)),
        ("a fully rewritten text", "git-rewritten", 5000, CHECK._replace(exit_code=1)),
    ):
        yield Row(f"awkward, {name}", kind, size, command)


FEATURES = (
    *formats(),
    *scoring(),
    *reports(),
    *changes(),
    *review(),
    *other_commands(),
    *drop_ins(),
    *awkward_inputs(),
)
