"""The rows of the main run, with their targets."""

from collections.abc import Iterator

from . import commands
from .commands import CHECK, DROP_INS, HOOK, LINT, score
from .measure import Command
from .targets import Reference, Row

EMPTY = Command("python {probes}/empty_command.py")
JSON_LOADS = Command("python {probes}/json_loads.py {gold}")


def against(name: str, kind: str, size: int, command: Command, *references: Reference) -> Row:
    return Row(name, kind, size, command, references)


def formats() -> Iterator[Row]:
    for match, peer in (("exact", "brateval"), ("overlap", "brateval-overlap")):
        name, command = f"brat, {match}", score(f"--span-match {match}")
        yield Row(name, "brat", 1000, command, (Reference(peer, faster=2),))
        yield Row(
            name,
            "brat",
            10_000,
            command,
            (Reference(peer, faster=6 if match == "overlap" else 4),),
            max_megabytes=300,
        )
    yield Row("brat, events", "brat-events", 1000, score())
    soft, ruby = score("--span-match soft"), Reference("pubannotation-eval", faster=6)
    yield against("PubAnnotation, soft", "pubannotation", 2000, soft, ruby)
    peers = Reference("conlleval", faster=3), Reference("seqeval", memory_share=0.25)
    for density in ("entities", "chunks"):
        name, kind = f"CoNLL {density}", f"conll-{density}"
        yield Row(name, kind, 1_000_000, commands.SCORE_COLUMNS, peers, max_megabytes=300)
        yield Row(f"{name}, two files", kind, 1_000_000, score())
    for model, times in (("tagger", 3), ("chunker", 4)):
        name, port = f"CoNLL, a {model}'s output", Reference("conlleval", faster=times)
        yield against(name, f"conll-{model}", 1_000_000, commands.SCORE_COLUMNS, port)
    for name, command, peer in (
        ("CoNLL-U, level 3", commands.VALIDATE, Reference("udvalidate", faster=10)),
        ("CoNLL-U, score", score(), Reference("udeval", faster=6)),
    ):
        yield Row(name, "conllu", 200_000, command, (peer,), max_megabytes=400)
    scorer = Reference("coref-scorer", faster=40)
    yield against("coreference, CoNLL-2012", "conll-2012", 200, score(), scorer)
    yield Row("coreference, clusters", "clusters", 200, score())
    yield against("inline XML", "xml", 600, commands.SCORE_XML, Reference("mednlp", faster=20))
    solvers = Reference("x-ted", faster=3), Reference("apted", faster=30)
    yield against("tree distance", "treebank", 15_000, score(), *solvers)
    pandas = Reference("mednlp-ade", faster=2)
    yield against("table, classes", "table-classes", 100_000, score(), pandas)
    yield Row("table, clusters", "table-clusters", 100_000, score("--task clustering"))


def exports() -> Iterator[Row]:
    decoding = Reference("json.loads", JSON_LOADS, within=4)
    for kind in ("prodigy", "spacy", "doccano", "tokens"):
        yield against(f"export, lint {kind}", kind, 100_000, LINT, decoding)
    yield against("export, lint label-studio", "label-studio", 20_000, LINT, decoding)
    yield Row("export, lint pubtator", "pubtator", 3000, LINT)
    nervaluate = Reference("nervaluate", faster=3)
    yield against("export, score spacy", "spacy", 100_000, score(), nervaluate)


def small_inputs() -> Iterator[Row]:
    empty = Reference("empty command", EMPTY, within=1.3)
    for name, kind, size, command in (
        ("--version", "brat", 5, Command("annogate --version")),
        ("rule", "brat", 5, Command("annogate rule")),
        # `init` writes into its corpus, so it has one of its own, cleared before each run.
        ("init", "brat", 4, Command("rm -f annogate.toml && annogate init")),
        ("lint", "brat", 5, LINT),
        (
            "check",
            "brat",
            5,
            Command("annogate check {system} --baseline {gold} --min-f1 0.1"),
        ),
        ("check against git", "git-one-document", 5, CHECK),
        ("diff", "git-one-document", 5, commands.DIFF),
        ("agree", "brat-annotators", 5, commands.AGREE),
        (
            "compat conlleval",
            "conll-chunks",
            1000,
            Command("annogate compat conlleval < {both}"),
        ),
        ("score brat", "brat", 5, score()),
        ("score PubAnnotation", "pubannotation", 5, score()),
        ("score CoNLL", "conll-chunks", 1000, commands.SCORE_COLUMNS),
        ("score CoNLL-U", "conllu", 200, score()),
        ("score XML", "xml", 2, commands.SCORE_XML),
        ("score trees", "treebank", 10, score()),
        ("score table", "table-classes", 100, score()),
        ("score JSONL", "prodigy", 20, score()),
    ):
        yield against(f"small, {name}", kind, size, command, empty)


def changes() -> Iterator[Row]:
    corpus = "git-one-document", 10_000
    yield against(
        "change, lint hook",
        *corpus,
        HOOK,
        Reference("empty command", EMPTY, within=1.5),
    )
    warm = CHECK._replace(warm=True)
    yield against("change, warm check", *corpus, warm, Reference("empty command", EMPTY, within=3))
    full_lint = Reference("full lint", Command("annogate lint corpus"), within=1)
    yield against("change, cold check", *corpus, CHECK, full_lint)
    two_lints = Reference("full lint", LINT, within=2.5)
    yield against("change, one sentence", "git-one-sentence", 1_000_000, CHECK, two_lints)
    plain = Reference("without --alpha", CHECK._replace(exit_code=1), within=1.25)
    yield against("change, bootstrap", "git-worse-model", 300_000, commands.BOOTSTRAP, plain)


def drop_ins() -> Iterator[Row]:
    for drop_in in DROP_INS:
        native = Reference("native command", drop_in.native, within=1.1)
        yield against(drop_in.name, drop_in.kind, drop_in.size, drop_in.command, native)
    calls, original = commands.evaluate(500_000), Reference("conlleval-evaluate")
    yield against("compat evaluate, short lists", "conll-chunks", 30, calls, original)
    yield against("compat evaluate, long lists", "conll-chunks", 100_000, calls, original)


def review() -> Iterator[Row]:
    no_page = Reference("without --html", score(), within=2)
    yield against("review, HTML", "brat", 3000, score("--html report.html"), no_page)
    two = Reference("2 submissions", Command("annogate score {gold} system-0[01].conll"), within=10)
    yield against("review, ranking", "conll-submissions", 20, commands.RANK, two)
    lint = Reference("without splits", Command("cd undeclared && annogate lint"), within=3)
    yield against("review, leakage", "brat-splits", 10_000, commands.LEAKAGE, lint)
    bratiaa = Reference("bratiaa", faster=5)
    yield against("review, agree", "brat-annotators", 300, commands.AGREE, bratiaa)


ROWS = (*formats(), *exports(), *small_inputs(), *changes(), *drop_ins(), *review())
PEERS = sorted({peer.name for row in ROWS for peer in row.references if peer.command is None})
