"""Read a CoNLL file: one document, or one for each `-DOCSTART-`."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec import structs

from annogate.errors import CannotJudge
from annogate.formats.columns import (
    Choice,
    Column,
    assign_layers,
    is_for_other_side,
    refuse_beside_copy,
)
from annogate.formats.conll.cells import Cells
from annogate.formats.conll.decoding import Vocabulary
from annogate.formats.conll.dialects import Dialect, dialects_of, has_gaps, is_blank
from annogate.formats.conll.documents import make_documents
from annogate.formats.conll.layout import Layout, Sample, sample_rows
from annogate.formats.conll.lists import read_tag_lists
from annogate.formats.conll.odd_lines import OddLines
from annogate.formats.conll.rows import blocks_of, read_rows
from annogate.formats.conll.sentences import check_ids, check_sentence_lengths, check_tokens
from annogate.formats.conll.tag_column import Decoded, TagColumn, expected_scheme
from annogate.formats.conll.tag_lines import has_only_tags, tag_lines
from annogate.formats.conll.tags import PER_TOKEN, Tag, parse_tag
from annogate.formats.failures import Failures
from annogate.formats.faults import syntax, unknown_column
from annogate.formats.predictions import (
    gold_and_prediction_fields,
    is_named_gold,
    is_named_prediction,
)
from annogate.formats.reading import Reading, with_plain_line_ends
from annogate.model import ENTITIES, Document

_TAG_SETTING, _TOKEN_SETTING = "tag-column", "token-column"


def read(reading: Reading) -> Iterator[Document]:
    if (text := reading.text()) is None:
        return
    text = with_plain_line_ends(text)
    if has_only_tags(text):
        yield from read_tag_lists(reading, *tag_lines(text))
        return
    sample = _sample(reading, text)
    named = _named_columns(reading, sample, text)
    layout = None if named is None else _layout(reading, sample, named, text)
    if named is None or layout is None:
        return
    blocks = blocks_of(reading, text, layout)
    del text  # It is then freed with the last block.
    dialects = _first_dialects(reading, sample, layout)
    rows = _Rows(reading, blocks, layout, dialects)
    yield from _layered_documents(reading, sample, rows, named.get(_TAG_SETTING))


def read_predictions(reading: Reading) -> Iterator[tuple[Document, Document]]:
    """The gold and predicted documents of a file that has a tag column for each.

    Faults of the gold column go to `reading.baseline`, and all others to `reading`.
    """
    if (text := reading.text()) is None:
        return
    text = with_plain_line_ends(text)
    sample = sample_rows(text, reading.settings)
    named = _named_columns(reading, sample, text)
    if named is None:
        return
    token_column, found = _find_columns(reading, sample, named)
    if len(found) < 2:  # The file may have only tags.
        found = sample.tag_columns(bare_types=reading.settings.scheme == "io")
    pair = _gold_and_predicted(reading, sample, found, named.get(_TAG_SETTING))
    layout = _with_ids(sample, sample.layout(token_column, pair))
    blocks = blocks_of(reading, text, layout)
    del text
    rows = _Rows(reading, blocks, layout, _first_dialects(reading, sample, layout))
    rows.settle_dialects(pair, are_alike=True)
    yield from _paired_documents(reading, rows, [sample.name(each) for each in range(sample.width)])


def read_column_pair(
    reading: Reading, text: str, layout: Layout, parse: Callable[[str], Tag]
) -> Iterator[tuple[Document, Document]]:
    """As `read_predictions`, for a layout and a spelling of tags that the caller has settled."""
    blocks = blocks_of(reading, text, layout)
    del text
    rows = _Rows(reading, blocks, layout, [Dialect(), Dialect()])
    meant = rows.settle_spaced_tags()
    for cells in rows.cells.values():
        cells.vocabulary.parse_with(_parser(parse, meant))
    yield from _paired_documents(reading, rows, [str(each + 1) for each in range(layout.width)])


def _sample(reading: Reading, text: str) -> Sample:
    """Parts of speech do not stand in for the other side's spans, and a model's need no proof."""
    settings, other = reading.settings, reading.template
    if expected_scheme(reading) == PER_TOKEN:
        settings = structs.replace(settings, scheme=PER_TOKEN)
    sample = sample_rows(text, settings)
    has_spans = other and other.layers and other.choices.get("scheme") != PER_TOKEN
    if sample.is_per_token and has_spans and not settings.scheme:
        return structs.replace(sample, dialects=[Dialect()] * sample.width)
    return sample


class _Rows:
    """The tokens of a file, and the cells of the columns that its layout asks for."""

    def __init__(
        self, reading: Reading, blocks: Iterable[str], layout: Layout, dialects: list[Dialect]
    ) -> None:
        self._reading = reading
        self._habits: set[str] = set()
        self._is_per_token = any(each.is_per_token for each in dialects)
        self.layout = layout
        self.failures = Failures(reading)
        self.odd_lines = OddLines(reading, layout, dialects, self.failures)
        wanted = [*layout.tag_columns, *layout.other_columns]
        vocabularies = [Vocabulary(parse_tag) for _ in wanted]
        self.tokens, codes = read_rows(blocks, layout, self.odd_lines, vocabularies)
        self.odd_lines.settle_widths()
        self.cells = dict(zip(wanted, map(Cells, vocabularies, codes), strict=True))
        self.dialects: dict[int, Dialect] = {}

    def settle_spaced_tags(self) -> dict[str, str]:
        last = self.cells.get(self.layout.width - 1)
        return self.odd_lines.settle_spaced_tags(last.vocabulary) if last else {}

    def settle_dialects(self, columns: Sequence[int], *, are_alike: bool = False) -> None:
        """Columns that `are_alike` spell their tags as the first does."""
        counts = [self.cells[each].counts for each in columns]
        scheme, meant = self._reading.settings.scheme, self.settle_spaced_tags()
        dialects = dialects_of(
            counts, PER_TOKEN if self._is_per_token else scheme, expected_scheme(self._reading)
        )
        if are_alike:
            dialects = [dialects[0] if each == Dialect() else each for each in dialects]
        for column, cells, dialect in zip(columns, counts, dialects, strict=True):
            self.dialects[column] = Dialect(min(cells)) if is_blank(cells) else dialect
            self.cells[column].vocabulary.parse_with(_parser(self.dialects[column].parse, meant))

    def holds_tags(self, column: int) -> bool:
        """Whether a column that opened with blanks has turned out to hold tags."""
        counts = self.cells[column].counts
        return not is_blank(counts) and 2 * self.dialects[column].tag_count(counts) > counts.total()

    def decode(self, reading: Reading, column: int, failures: Failures, title: str) -> Decoded:
        cells = self.cells[column]
        tags = TagColumn(
            reading,
            cells.vocabulary,
            failures,
            title=title,
            bare_scheme=self.dialects.get(column, Dialect()).bare_scheme,
            habits=self._habits if reading is self._reading else None,
        )
        return tags.decode(self.tokens, cells.codes)

    @property
    def row_count(self) -> int:
        return len(self.tokens.offsets) - 1


def _parser(parse: Callable[[str], Tag], meant: dict[str, str]) -> Callable[[str], Tag]:
    """`meant` has the tags that ran on into a stray column, each with what was meant."""
    return lambda written: parse(meant.get(written, written))


def _layered_documents(
    reading: Reading, sample: Sample, rows: _Rows, named: int | None
) -> Iterator[Document]:
    found = _tag_columns(reading, sample, rows)
    if not found:
        _report_no_tags(reading, sample, str([each.checksum() for each in rows.cells.values()]))
        return
    is_asked_for = reading.settings.format or reading.settings.tag_column
    if not is_asked_for and any(has_gaps(rows.cells[each].counts) for each in found):
        reading.give_up("its expressions have gaps, with tags in lower case")
        return
    columns = {
        index: Column(sample.name(index), index, cells.labels(), cells.digest)
        for index, cells in ((each, rows.cells[each]) for each in found)
    }
    choice = Choice(
        kind=ENTITIES,
        setting=_TAG_SETTING,
        columns=list(columns.values()),
        usual=columns[(rows.layout.tag_columns or found)[-1]],
        named=None if named is None else columns[named],
        width=sample.width,
    )
    layers = assign_layers(reading, choice)
    main = layers[ENTITIES]
    last = sample.width - 1
    if reading.side.is_output and named is None and main and main.index == last - 1:
        # Words after the tags may be predictions that are not spelt as tags.
        has_words = last not in found and any(cell[:1].isalpha() for cell in sample.cells[last])
        if has_words:
            refuse_beside_copy(reading, choice, layers, [sample.name(last)])
    _summarise(reading, sample, rows, {column.index for column in layers.values() if column})
    decoded: dict[str, Decoded | None] = dict.fromkeys(layers)
    for layer, column in layers.items():
        if column:
            title = "" if len(layers) == 1 else _title(column.name)
            decoded[layer] = rows.decode(reading, column.index, rows.failures, title)
    rows.failures.report(rows.row_count)
    if not reading.side.is_output:
        check_tokens(reading, rows.tokens, rows.odd_lines.padded_tokens)
        check_sentence_lengths(reading, rows.tokens)
    check_ids(reading, rows.tokens, [rows.cells[each] for each in rows.layout.id_columns])
    yield from make_documents(
        reading, rows.tokens, decoded, str(main.index + 1) if main else "none"
    )


def _tag_columns(reading: Reading, sample: Sample, rows: _Rows) -> list[int]:
    """The columns that hold tags, now that all their cells are known. Settles their dialects."""
    layout = rows.layout
    others = set(layout.other_columns).difference(layout.id_columns)
    blank = [each for each in sample.blank_columns() if each in others and not sample.is_per_token]
    rows.settle_dialects([*layout.tag_columns, *blank])
    found = sorted([*layout.tag_columns, *filter(rows.holds_tags, blank)])
    masked = [each for each in blank if is_blank(rows.cells[each].counts)]
    if not found:  # A test set whose tags are masked, or a file whose tags were wiped.
        return [each for each in masked if sample.is_headed_as_tags(each)] or masked[-1:]
    if reading.side.is_output and reading.template:
        width = len(reading.template.fields)
        found += [each for each in masked if _is_left_blank(sample, each, found, width)]
    return found


def _is_left_blank(sample: Sample, column: int, found: list[int], gold_width: int) -> bool:
    """Whether a blank column of system output is the one that was added for the predictions."""
    is_one_more = column == gold_width == sample.width - 1 and column - 1 in found
    return is_one_more or is_named_prediction(sample.name(column))


def _title(name: str) -> str:
    return f"column {name}" if name.isdigit() else name


def _summarise(reading: Reading, sample: Sample, rows: _Rows, scored: set[int]) -> None:
    layout, summary = rows.layout, reading.summary
    for index in range(sample.width):
        is_text = index == layout.token_column or index in layout.id_columns
        if index in scored:
            if rows.dialects[index].has_nested:
                field = f"{sample.name(index)} (nested)"
                summary.ignored[field] = rows.cells[index].inner_checksum()
        elif is_text or (index < layout.token_column and sample.numbers_rows(index)):
            summary.text_fields.append(sample.name(index))
        else:
            checksum = rows.cells[index].checksum() if reading.side.is_change else 0
            summary.ignored[sample.name(index)] = checksum


def _paired_documents(
    reading: Reading, rows: _Rows, names: list[str]
) -> Iterator[tuple[Document, Document]]:
    gold, layout = reading.baseline, rows.layout
    assert gold, "the gold column needs a reading of its own"
    reading.template = gold.summary
    sides = []
    failures = (Failures(gold), rows.failures)
    for side, column, failed in zip((gold, reading), layout.tag_columns, failures, strict=True):
        side.summary.layers[ENTITIES] = names[column]
        side.summary.text_fields = [names[layout.token_column]]
        others = set(range(layout.width)) - {layout.token_column, *layout.tag_columns}
        side.summary.ignored = {names[each]: 0 for each in sorted(others)}
        layers = {ENTITIES: rows.decode(side, column, failed, "")}
        failed.report(rows.row_count)
        sides.append(list(make_documents(side, rows.tokens, layers, str(column + 1))))
    return zip(*sides, strict=True)


def _gold_and_predicted(
    reading: Reading, sample: Sample, found: list[int], named: int | None
) -> tuple[int, int]:
    """By their headings, or else the last two, as conlleval has them."""
    if named is not None:
        others = [each for each in found if each != named]
        found = [*([each for each in others if each < named] or others), named]
    if len(found) < 2:
        raise CannotJudge(
            f"{reading.path} does not have two tag columns, gold and then predicted. "
            "To score one file against another, name both: annogate score GOLD SYSTEM."
        )
    by_name = {sample.name(each): each for each in found}
    names = [name for name in by_name if is_named_prediction(name) or is_named_gold(name)]
    if len(names) < 2:
        names = list(by_name)[-2:]
    if named is None and (pair := gold_and_prediction_fields(reading.path, names, _TAG_SETTING)):
        return by_name[pair[0]], by_name[pair[1]]
    return found[-2], found[-1]


def _find_columns(reading: Reading, sample: Sample, named: dict[str, int]) -> tuple[int, list[int]]:
    """The column of the tokens, and those that the first rows show to hold tags."""
    found = sample.tag_columns(bare_types=reading.settings.scheme == "io")
    token_column = named.get(_TOKEN_SETTING)
    if token_column is None:
        token_column = sample.token_column([*found, *sample.blank_columns(), *named.values()])
    return token_column, [column for column in found if column != token_column]


def _layout(reading: Reading, sample: Sample, named: dict[str, int], text: str) -> Layout | None:
    """None once the trouble is reported."""
    if not sample.rows:
        return Layout(
            delimiter=sample.delimiter, width=2, least_width=2, token_column=0, tag_columns=(1,)
        )
    token_column, found = _find_columns(reading, sample, named)
    blank = [] if sample.is_per_token else sample.blank_columns()
    if (chosen := named.get(_TAG_SETTING)) is not None:
        # In system output, the column that is named may be a copy of the gold.
        if reading.side.is_output:
            found = sorted({*found, chosen})
        else:
            found, blank = [chosen], []
    if not (found or blank):
        _report_no_tags(reading, sample, text)
        return None
    others = set(range(sample.width) if reading.side.is_change else blank)
    others -= {token_column, *found}
    layout = structs.replace(
        sample.layout(token_column, found), other_columns=tuple(sorted(others))
    )
    return _with_ids(sample, layout)


def _with_ids(sample: Sample, layout: Layout) -> Layout:
    ids = set(sample.id_columns(layout.token_column)).difference(layout.tag_columns)
    others = tuple(sorted({*layout.other_columns, *ids}))
    return structs.replace(layout, id_columns=tuple(sorted(ids)), other_columns=others)


def _first_dialects(reading: Reading, sample: Sample, layout: Layout) -> list[Dialect]:
    """Those of the tag columns, as far as the first rows show."""
    is_io = reading.settings.scheme == "io"
    if is_io or not sample.rows:
        return [Dialect(bare_scheme="io" if is_io else None)] * len(layout.tag_columns)
    return [sample.dialects[column] for column in layout.tag_columns]


def _report_no_tags(reading: Reading, sample: Sample, content: str) -> None:
    hint = (
        "Write a token and its tag on each line. For another layout, set `delimiter` or "
        "`tag-column`, and for tags that are bare types, --scheme io."
    )
    fault = syntax("no column holds tags such as O and B-PER", hint)
    reading.lose(content, fault, sample.first_line)


def _named_columns(reading: Reading, sample: Sample, text: str) -> dict[str, int] | None:
    """The columns that the settings name, or None once a wrong name is reported."""
    columns: dict[str, int] = {}
    if not sample.rows:
        return columns
    for setting in (_TAG_SETTING, _TOKEN_SETTING):
        name = reading.settings.value(setting)
        # Where there is nothing to choose, a field's name is meant for JSON on the other side.
        if not (name and (name.isdigit() or sample.header or sample.width > 2)):
            continue
        column, is_for_other = sample.named_column(name), is_for_other_side(reading, setting, name)
        # The two sides may have different layouts, and then a number fits only one of them.
        found = sample.tag_columns() if is_for_other and name.isdigit() else []
        if found and (column in found) != (setting == _TAG_SETTING):
            continue
        if column is not None:
            columns[setting] = column
        elif not is_for_other:
            known = [*sample.header] or [str(index + 1) for index in range(sample.width)]
            reading.lose(text, unknown_column(setting, name, known), sample.first_line)
            return None
    return columns
