"""What is fuzzed. An input is one byte that chooses settings, then the content of a file."""

import gzip
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from msgspec import Struct

from annogate import api
from annogate.compat import ruby_block
from annogate.compat.mednlp.iob_reading import read_sides
from annogate.engine.comparisons import Detail
from annogate.errors import CannotJudge
from annogate.formats.reading import Reading, Side
from annogate.machinery import Machinery
from annogate.reports import REPORTS
from annogate.reports.terminal import Terminal
from annogate.settings import Settings
from annogate.sources.memory import Memory
from fuzz import binary_seeds, classification_seeds, coreference_seeds, seeds, treebank_seeds
from fuzz.seeds import example, examples

Files = Mapping[str, str | bytes]
Options = dict[str, Any]

_MAIN_REPORTS = ("json", "junit", "markdown")
_OBSERVERS = tuple(observer for each in REPORTS.values() for observer in each.observers())
DETAIL = Detail(analysis=True, differences=True, observers=_OBSERVERS)
_LOOSE_MATCHES = (
    {"span_match": "overlap", "type_match": "hierarchical"},
    {"span_match": "approx", "with_attributes": True},
    {"span_match": "soft", "type_match": "inexact"},
    {"partial": True},
)
_SCORINGS = [
    (sides, match)
    for sides in (("gold", "system"), ("system", "gold"), ("system", "system"))
    for match in ({}, {}, *_LOOSE_MATCHES)
]


class Target(Struct, frozen=True):
    drive: Callable[[int, bytes], None]
    seeds: Sequence[str]
    binary_seeds: Callable[[], Iterable[bytes]] = tuple
    needs: str = "annogate"
    """The module of the extra that it needs."""

    def run(self, data: bytes) -> None:
        """Any exception that leaves this is a fault."""
        if data:
            with suppress(CannotJudge):
                self.drive(data[0], data[1:])

    def inputs(self) -> list[bytes]:
        starts = [*map(str.encode, self.seeds), *self.binary_seeds()]
        return [bytes([choice]) + seed for seed in starts for choice in (0, 3, 37)]


def _run(command: str, files: Files, paths: Sequence[str], settings: Options) -> None:
    with suppress(CannotJudge):
        machinery = Machinery(jobs=1, cache=False)
        outcome = api.run(command, paths, settings, DETAIL, machinery, source=Memory(files))
        Terminal(verbose=True).render(outcome)
        # Reports take longer than reading does, so only one input in eight gets them all.
        for name in REPORTS if sum(map(len, files.values())) % 8 == 0 else _MAIN_REPORTS:
            REPORTS[name].render(outcome)


def _corpus(
    name: str, starts: Sequence[str], *variants: Options, beside: Files | None = None
) -> Target:
    """The file `name` is linted and scored against the first seed, with other files `beside` it."""
    clean = {name: starts[0], **(beside or {})}
    both = {f"{side}/{path}": text for side in ("gold", "system") for path, text in clean.items()}

    def drive(choice: int, content: bytes) -> None:
        files = both | {f"system/{name}": content}
        variant, scoring = divmod(choice, len(_SCORINGS))
        settings = ({}, *variants)[variant % (len(variants) + 1)]
        sides, match = _SCORINGS[scoring]
        _run("lint", files, ["system"], settings)
        _run("score", files, sides, settings | match)
        if name.endswith(".conll"):
            _run("score", files, ["system"], settings | match)

    return Target(drive, starts)


def _binary(
    name: str,
    starts: Callable[[], Iterable[bytes]],
    needs: str = "annogate",
    packed: Callable[[bytes], bytes] = bytes,
) -> Target:
    """A file that is `packed` after it is mutated. It is linted, and scored against itself."""

    def drive(choice: int, content: bytes) -> None:
        files = {f"{side}/{name}": packed(content) for side in ("gold", "system")}
        _run("lint", files, ["system"], {})
        _run("score", files, [*files], _SCORINGS[choice % len(_SCORINGS)][1])

    return Target(drive, (), starts, needs)


def _compressed_examples() -> list[bytes]:
    texts = examples("conll/gold.conll", "spans/gold.jsonl", "bioc/gold.xml")
    return [gzip.compress(text.encode(), mtime=0) for text in texts]


def _either(*targets: Target) -> Target:
    """A file or one of its companions. The first line names which, by its number."""

    def drive(choice: int, content: bytes) -> None:
        which, _, rest = content.partition(b"\n")
        targets[sum(which) % len(targets)].drive(choice, rest)

    numbered = [f"{chr(n)}\n{seed}" for n, each in enumerate(targets) for seed in each.seeds]
    return Target(drive, numbered)


def _settings(choice: int, content: bytes) -> None:
    document = {"d.txt": seeds.TEXT, "d.ann": seeds.STANDOFF}
    files = {f"{s}/{path}": text for s in ("gold", "system") for path, text in document.items()}
    name = "pyproject.toml" if choice % 4 == 3 else "annogate.toml"
    for command in ("lint", "check"):
        _run(command, {**files, "annotation.conf": seeds.CONF, name: content}, [], {})


def _ruby_block(choice: int, content: bytes) -> None:
    weight = ruby_block.parse(content.decode(errors="surrogateescape"), "-D")
    assert all(0 <= weight(study, reference) <= 1 for study in "ab" for reference in "ab")


def _character_iob(choice: int, content: bytes) -> None:
    reading = Reading(Side(Memory({"a.iob": content}), Settings()), "a.iob")
    for document in read_sides(reading, frozenset({"a", "d", "m-key"})) or ():
        assert all(0 <= e.start < e.end <= len(document.text or "") for e in document.entities)


_BRAT = {"d.txt": seeds.TEXT, "d.ann": seeds.STANDOFF, "annotation.conf": seeds.CONF}
_XML = {"d.xml": example("xml/gold.xml"), "tags.dtd": example("xml/tags.dtd")}
_SLOTS = {name: example(f"line-by-line/gold/{name}") for name in ("seq.in", "seq.out", "label")}
_TREE_VARIANTS = ({"tree_cost": "spelling", "number_labels": True}, {"label_alias": {"NP": "N"}})


def _one_of(files: Mapping[str, str], name: str, *more: str, variant: Options) -> Target:
    others = {path: text for path, text in files.items() if path != name}
    return _corpus(name, [files[name], *more], variant, beside=others)


TARGETS = {
    "brat": _either(
        _corpus("d.ann", [seeds.STANDOFF], beside={"d.txt": seeds.TEXT}),
        _one_of(_BRAT, "d.ann", variant={"types": ["PER"], "relation_types": ["In"]}),
        _one_of(_BRAT, "d.txt", variant={"encoding": "latin-1"}),
    ),
    "conf": _one_of(_BRAT, "annotation.conf", variant={"type_match": "hierarchical"}),
    "conll": _corpus(
        "d.conll",
        [example("conll/gold.conll"), example("conll/both.conll"), *seeds.COLUMNS, *seeds.DIALECTS],
        {"scheme": "iobes", "repair": "discard"},
        {"scheme": "io"},
        {"scheme": "per-token"},
        {"tag_column": "2", "token_column": "1", "delimiter": "\t"},
    ),
    "records": _either(
        _corpus("d.json", [seeds.PUBANNOTATION, seeds.TRACKS], {"track": "a"}),
        _corpus(
            "d.jsonl",
            [*examples("doccano/*.jsonl", "prodigy/*", "spans/*.jsonl"), *seeds.SPAN_RECORDS],
            {"format": "prodigy"},
            {"format": "doccano", "annotator": "a"},
        ),
        _corpus(
            "d.jsonl",
            [*seeds.OTHER_RECORDS, classification_seeds.UNNAMED_RECORDS],
            {"offset_unit": "tokens"},
            {"offset_unit": "none"},
        ),
        _corpus(
            "d.json",
            [*examples("label-studio/*"), *seeds.TASKS],
            {"format": "label-studio"},
            {"annotator": "predictions", "text_field": "text"},
        ),
    ),
    "tokens": _corpus(
        "d.jsonl",
        examples("tokens/*"),
        {"format": "tokens", "scheme": "iobes"},
        {"tag_names": ["O", "B-PER", "I-PER", "B-ORG", "I-ORG", "B-LOC", "I-LOC"]},
    ),
    "pubtator": _corpus("d.pubtator", examples("pubtator/*")),
    "bioc": _either(
        _corpus("d.xml", examples("bioc/*.xml"), {"format": "bioc"}, {"offset_unit": "utf-8"}),
        _corpus("d.json", [seeds.BIOC, *examples("bioc/*.json")], {"format": "bioc"}),
    ),
    "webanno": _corpus(
        "d.tsv",
        [seeds.WEBANNO, *examples("webanno/*")],
        {"format": "webanno"},
        {"span_field": "Span.note"},
    ),
    "conllu": _corpus(
        "d.conllu",
        [*treebank_seeds.SEEDS, *examples("conllu/*")],
        {"ud_level": 3},
        {"ud_level": 5, "ud_language": "en"},
        {"tag_column": "NER"},
    ),
    "conll-2012": _corpus(
        "d.conll",
        [
            *examples("conll-2012/*"),
            coreference_seeds.ONTONOTES,
            coreference_seeds.EMPTY_LAST_COLUMN,
        ],
        {"format": "conll-2012"},
        {"singletons": False},
    ),
    "clusters": _corpus(
        "d.jsonl",
        [*examples("clusters/*"), *coreference_seeds.CLUSTERS],
        {"format": "clusters"},
        {"min_score": 0.5},
    ),
    "corefud": _corpus("d.conllu", [coreference_seeds.COREFUD], {"span_match": "head"}),
    "penn": _corpus("d.mrg", examples("penn/*"), *_TREE_VARIANTS),
    "treeform": _corpus("d.xml", examples("treeform/*"), {"format": "treeform"}, *_TREE_VARIANTS),
    "xml": _either(
        _one_of(
            _XML, "d.xml", seeds.INLINE, seeds.TIMEML, variant={"format": "xml", "tagset": "all"}
        ),
        _one_of(_XML, "d.xml", variant={"bare_text": "gold/d.xml", "document_tag": "article"}),
        _one_of(_XML, "tags.dtd", variant={"dtd": "system/tags.dtd"}),
    ),
    "table": _corpus(
        "d.csv",
        [
            example("table/gold.csv"),
            *examples("table/[cs]*"),
            *seeds.TABLES,
            *classification_seeds.UNNAMED_TABLES,
        ],
        {"format": "table"},
        {"task": "clustering"},
        {"label_separator": "|"},
        {"id_column": "id", "label_column": "label", "types": ["praise"]},
    ),
    "line-by-line": _either(
        _corpus(
            "d.txt",
            classification_seeds.LINES,
            {"format": "line-by-line"},
            {"label_separator": ","},
        ),
        *(_one_of(_SLOTS, name, variant={"format": "line-by-line"}) for name in _SLOTS),
        _one_of(classification_seeds.LABELS, "d_labels.txt", variant={"label_separator": ","}),
        _one_of(classification_seeds.CLASSES, "d.pos", variant={"encoding": "latin-1"}),
    ),
    "nested-json": _corpus(
        "d.json",
        [*examples("nested-json/*"), *classification_seeds.NESTED],
        {"format": "nested-json"},
    ),
    "gzip": _binary("d.gz", _compressed_examples),
    "parquet": _binary("d.parquet", binary_seeds.parquet, "pyarrow"),
    "docbin": _binary("d.spacy", binary_seeds.docbin, "spacy", zlib.compress),
    "settings": Target(_settings, seeds.SETTINGS),
    "ruby-block": Target(_ruby_block, seeds.RUBY_BLOCKS),
    "character-iob": Target(_character_iob, [seeds.CHARACTER_IOB]),
}
