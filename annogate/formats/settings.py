"""The options that say how files are read. A reader sees these and no others."""

from typing import Annotated, Any

from msgspec import Struct

from annogate import options
from annogate.catalog import find_rule, rules_by_heading
from annogate.findings import RULES, Level
from annogate.formats.registry import BUILT_IN, format_named
from annogate.options import NAME, NAMES, PATH, SWITCH, TEXT, Option, choice, table
from annogate.wording import quoted, suggestion


def _rule_name(name: str) -> str:
    if not find_rule(name):
        rules_by_heading()
        raise ValueError(f"has no rule {quoted(name)}. {suggestion(name, RULES)}")
    return name


def _reading(group: str, kind: options.Kind, text: str) -> Option:
    return Option(group, kind, text, moves_score=True)


def _format_name(value: Any) -> str:
    return format_named(TEXT.parse(value).lower()).name


_FORMAT = options.Kind(_format_name, TEXT.schema, "NAME", choices=tuple(BUILT_IN))


class ReadingSettings(Struct, frozen=True, kw_only=True):
    format: Annotated[
        str | None, Option("Input", _FORMAT, "The format. Unset, it is told by suffix and content.")
    ] = None
    encoding: Annotated[
        str, Option("Input", options.ENCODING, "The encoding of the files. XML declares its own.")
    ] = "utf-8"
    rules: Annotated[
        dict[str, Level],
        Option(
            "Rules",
            table(choice("error", "warning", "off"), "RULE=LEVEL", _rule_name),
            "Set a rule to error, warning or off.",
        ),
    ] = {}
    with_attributes: Annotated[
        bool, _reading("Matching", SWITCH, "Join an entity's attributes to its label.")
    ] = False
    conf: Annotated[
        str | None,
        _reading("brat", PATH, "The annotation.conf. Unset, the nearest at or above each file."),
    ] = None

    scheme: Annotated[
        str | None,
        _reading(
            "CoNLL",
            choice("iob1", "iob2", "ioe1", "ioe2", "iobes", "bilou", "bmes", "io", "per-token"),
            "The tagging scheme. Unset, it is detected.",
        ),
    ] = None
    repair: Annotated[
        str,
        _reading("CoNLL", choice("conlleval", "discard"), "How to read a bad tag sequence."),
    ] = "conlleval"
    tag_column: Annotated[
        str | None,
        _reading("CoNLL", NAME, "The tags' column, from 1, or JSON field. Unset, the last one."),
    ] = None
    main_column: Annotated[
        str | None,
        _reading("CoNLL", NAME, "Of several tag columns or fields, the one that is `entities`."),
    ] = None
    token_column: Annotated[
        str | None, _reading("CoNLL", NAME, "The tokens' column, from 1, or JSON field.")
    ] = None
    delimiter: Annotated[
        str | None,
        _reading("CoNLL", options.DELIMITER, "What separates columns, in tables too."),
    ] = None

    dtd: Annotated[
        str | None, Option("XML", PATH, "The DTD. Unset, the one that the DOCTYPE names.")
    ] = None
    bare_text: Annotated[
        str | None, Option("XML", PATH, "A file whose text the documents must keep.")
    ] = None
    document_tag: Annotated[
        str | None,
        _reading("XML", TEXT, "The element of a document. Unset, article or else the root."),
    ] = None
    tagset: Annotated[
        str | None,
        _reading("XML", choice("all", "cr", "rr"), "A Real-MedNLP tagset. Unset, every element."),
    ] = None

    label_column: Annotated[
        str | None,
        _reading("Tables", NAME, "The labels' column. Unset, the last."),
    ] = None
    id_column: Annotated[
        str | None,
        _reading("Tables", NAME, "The column that rows pair by. Unset, id or else all the rest."),
    ] = None
    task: Annotated[
        str,
        _reading("Tables", choice("classification", "clustering"), "What the labels stand for."),
    ] = "classification"

    label_alias: Annotated[
        dict[str, str], _reading("Trees", table(NAME, "FROM=TO"), "Read one node label as another.")
    ] = {}
    number_labels: Annotated[
        bool, _reading("Trees", SWITCH, "Number each label in document order: np1, np2.")
    ] = False
    tree_cost: Annotated[
        str,
        _reading(
            "Trees", choice("unit", "spelling"), "A relabelling costs 1, or its letter edits."
        ),
    ] = "unit"

    schema: Annotated[
        str | None, Option("JSON", PATH, "A JSON Schema that every record must meet.")
    ] = None
    text_field: Annotated[
        str | None, _reading("JSON", TEXT, "The field that holds a record's text.")
    ] = None
    tag_names: Annotated[
        tuple[str, ...], _reading("JSON", NAMES, "The tags that 0, 1, 2 and so on stand for.")
    ] = ()
    annotator: Annotated[
        str | None,
        _reading(
            "JSON", NAME, "Whose annotations to read, where an export holds several people's."
        ),
    ] = None
    track: Annotated[
        str | None, _reading("JSON", TEXT, "The PubAnnotation track to read, by project.")
    ] = None

    span_field: Annotated[
        str | None, _reading("JSON", TEXT, "The field that holds a record's spans.")
    ] = None
    id_field: Annotated[
        str | None, _reading("JSON", TEXT, "The field that holds a record's id.")
    ] = None
    start_field: Annotated[
        str | None, _reading("JSON", TEXT, "The field that holds a span's start.")
    ] = None
    end_field: Annotated[
        str | None, _reading("JSON", TEXT, "The field that holds a span's end.")
    ] = None
    label_field: Annotated[
        str | None, _reading("JSON", TEXT, "The field that holds a span's label, or a class.")
    ] = None
    offset_unit: Annotated[
        str | None,
        _reading(
            "JSON",
            choice("code-points", "utf-16", "utf-8", "tokens", "none"),
            "What offsets count. With none, spans go by their quotes.",
        ),
    ] = None
    span_end: Annotated[
        str | None,
        _reading(
            "JSON",
            choice("exclusive", "inclusive"),
            "Whether a span's end is past its last character or token, or on it.",
        ),
    ] = None
    label_separator: Annotated[
        str | None, _reading("Tables", TEXT, "What parts several labels in one cell.")
    ] = None
    slice_by: Annotated[
        str | None,
        Option("Input", TEXT, "A field of the gold. Each of its values is scored apart too."),
    ] = None
    ud_level: Annotated[
        str | None,
        Option(
            "CoNLL-U",
            options.Kind(
                lambda value: choice(*"12345").parse(str(value)), {"enum": [1, 2, 3, 4, 5]}, "1..5"
            ),
            "The level of UD's validation. Unset, 3 for a file named as UD names them.",
        ),
    ] = None
    ud_data: Annotated[
        str | None,
        Option("CoNLL-U", PATH, "The folder of UD's language data. Unset, an installed udtools's."),
    ] = None
    ud_language: Annotated[
        str | None, Option("CoNLL-U", TEXT, "The language's code. Unset, the file name's.")
    ] = None
    ud_ignore: Annotated[
        tuple[str, ...], Option("CoNLL-U", NAMES, "UD's tests to leave out, by id: leaf-det.")
    ] = ()

    def value(self, key: str) -> Any:
        """An option's value, by the name that users write."""
        return getattr(self, key.replace("-", "_"))
