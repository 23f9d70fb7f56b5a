"""Read a treebank: one document for each file, since a parser need not keep `# newdoc`."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np
from msgspec import Struct, structs

from annogate.formats.conll.decoding import UNREAD, Vocabulary
from annogate.formats.conll.documents import make_documents
from annogate.formats.conll.tag_column import TagColumn
from annogate.formats.conll.tags import tag_parser
from annogate.formats.conll.tokens import Tokens
from annogate.formats.conllu import layout, trees, validation
from annogate.formats.conllu.layout import DEPS, FORM, HEAD, ID, MISC
from annogate.formats.conllu.reporting import Reporter
from annogate.formats.conllu.rows import EMPTY, RANGE, WORD, Lines, Rows, read_rows, split_lines
from annogate.formats.conllu.tags import Field, field_checksums, other_fields, tag_layers
from annogate.formats.conllu.validation.parsed import Parsed
from annogate.formats.failures import Failures
from annogate.formats.faults import dialect, syntax
from annogate.formats.reading import Reading, with_plain_line_ends
from annogate.formats.summary import checksum
from annogate.model import COREFERENCE, ENTITIES, MENTIONS, Document, Place
from annogate.treebank import DEPENDENCIES, ENHANCED, UNSPECIFIED, Treebank
from annogate.wording import quoted

_CHAINS = "Entity"
"""The attribute in MISC that holds CorefUD's mentions."""
_NEW_DOCUMENT = re.compile(r"#\s*newdoc(?!\S)")
_CHAIN_FIELDS = re.compile(r"#\s*global\.Entity\s*=(.*)")
_SPACED_ROW = re.compile(r"^[0-9].*", re.MULTILINE)


def read(reading: Reading) -> Iterator[Document]:
    text = reading.text()
    if text is None:
        return
    level = validation.level_of(reading)
    first_return = text.find("\r")
    text = with_plain_line_ends(text)
    if not level and "\t" not in text:
        text = _with_tabs(reading, text)
    headings = _headings(reading, text, level)
    if headings is None:
        return
    crlf_line = text.count("\n", 0, first_return) + 1 if first_return >= 0 else None
    lines = split_lines(text, reading.summary.blanked_lines)
    del text
    rows = read_rows(reading, lines, headings)
    fields = other_fields(rows)
    tagged = tag_layers(reading, rows, fields)
    words = trees.build(rows, _layer_names(reading, rows, bool(tagged) or _CHAINS in fields))
    report = Reporter(reading, rows, words.text)
    is_tree = trees.check_heads(rows, words, report)
    if level:
        validation.validate(reading, Parsed(lines, rows, words, is_tree, report), level, crlf_line)
    report.finish()
    document = _document(reading, lines, rows, words, fields, tagged)
    del lines, rows, report, fields
    yield document


def _with_tabs(reading: Reading, text: str) -> str:
    """A file whose columns are all separated by spaces, as if it had tabs."""
    first = _SPACED_ROW.search(text)
    if not first or not layout.fits(text, reading.settings):
        return text
    fault = dialect("columns are separated by spaces", "put one tab between them")
    reading.report(fault, text.count("\n", 0, first.start()) + 1)
    return _SPACED_ROW.sub(lambda row: "\t".join(row[0].split()), text)


def _headings(reading: Reading, text: str, level: int) -> list[str] | None:
    declared = layout.declared_headings(text)
    if declared is None:
        return list(layout.STANDARD) if level else layout.headings_of(layout.sample_rows(text))
    if len(set(declared)) < len(declared):
        problem = f"global.columns names a column twice: {quoted(' '.join(declared))}"
        reading.lose(text, syntax(problem, "Give each column a name of its own."), 1)
        return None
    return declared


def _layer_names(reading: Reading, rows: Rows, has_spans: bool) -> list[str]:
    """The layers that the file has. System output lacks those that it leaves `_` throughout.

    Output with no annotation at all, such as a tokeniser's, keeps every layer, so that it is scored
    as misses and does not pass unread.
    """
    is_word = rows.kinds == WORD
    filled = {
        heading
        for heading in (*trees.HEADINGS.values(), HEAD, DEPS)
        if not rows[heading].among(UNSPECIFIED)[is_word].all()
    }
    present = filled if reading.side.is_output and (filled or has_spans) else set(rows.columns)
    names = [
        layer
        for layer, heading in trees.HEADINGS.items()
        if heading in present or (layer == DEPENDENCIES and HEAD in present)
    ]
    return [*names, ENHANCED] if DEPS in filled else names


def _document(
    reading: Reading,
    lines: Lines,
    rows: Rows,
    words: Treebank,
    fields: dict[str, Field],
    tagged: dict[str, str],
) -> Document:
    brackets = fields.get(_CHAINS)
    if brackets and not any("(" in each or ")" in each for each in brackets.values.values()):
        brackets = None
    _summarise(reading, lines, rows, words, fields, tagged)
    if tagged:
        document = _with_entities(reading, rows, words, fields, tagged)
    else:
        document = Document(
            path=reading.path,
            text=words.text,
            entities=[],
            lacks_entities=True,
            segmented=True,
            locate=lambda layer, index: Place(reading.path),
        )
    mention_lines = _add_chains(document, reading, lines, rows, words, brackets)
    places = _Places(reading.path, words, mention_lines, document)
    return structs.replace(document, words=words, locate=places.of, locate_text=places.of_text)


def _with_entities(
    reading: Reading, rows: Rows, words: Treebank, fields: dict[str, Field], tagged: dict[str, str]
) -> Document:
    opens = np.zeros(words.size + 1, np.bool_)
    opens[words.sentence_starts] = True
    tokens = Tokens(
        text=words.text,
        offsets=words.offsets,
        opens=opens,
        line_of=partial(words.line_of, ENTITIES),
        bounds=np.array([0, words.size]),
        document_lines=[None],
        document_names=[None],
    )
    decoded = dict.fromkeys([ENTITIES])
    habits: set[str] = set()
    failures = Failures(reading)
    for layer, name in tagged.items():
        tags = fields[name].tags().take(rows.kinds == WORD)
        vocabulary = Vocabulary(tag_parser(reading.settings.scheme))
        codes = tags.numbers(vocabulary.__getitem__)
        title = name if len(tagged) > 1 else ""
        column = TagColumn(reading, vocabulary, failures, title=title, habits=habits)
        decoded[layer] = column.decode(tokens, codes)
        written = vocabulary.tags[vocabulary[UNREAD] + 1 :]  # After those that it starts with.
        reading.summary.labels[layer] = {tag.label for tag in written if tag.label}
    failures.report(words.size)
    (document,) = make_documents(
        reading, tokens, decoded, tagged.get(ENTITIES, ""), lacks_entities=ENTITIES not in tagged
    )
    return document


def _add_chains(
    document: Document,
    reading: Reading,
    lines: Lines,
    rows: Rows,
    words: Treebank,
    brackets: Field | None,
) -> list[int]:
    """Gives the document its CorefUD chains, if it has any. Returns the line of each mention."""
    opening = [lines.texts[index] for each in rows.comments[:1] for index in each]
    declared = next(filter(None, map(_CHAIN_FIELDS.match, opening)), None)
    if not (brackets or declared):
        return []
    from annogate.formats.chains.corefud import read_chains

    def values(kind: int) -> dict[int, str]:
        if brackets is None:
            return {}
        codes = enumerate(brackets.column.codes[rows.kinds == kind].tolist())
        return {node: brackets.values[code] for node, code in codes if code in brackets.values}

    starts = [
        sentence
        for sentence, indices in enumerate(rows.comments)
        if any(_NEW_DOCUMENT.match(lines.texts[index]) for index in indices)
    ]
    document.chains, mention_lines = read_chains(
        words, reading, values(WORD), values(EMPTY), starts, declared[1] if declared else None
    )
    reading.summary.layers[MENTIONS] = _CHAINS
    return mention_lines


def _summarise(
    reading: Reading,
    lines: Lines,
    rows: Rows,
    words: Treebank,
    fields: dict[str, Field],
    tagged: dict[str, str],
) -> None:
    summary = reading.summary
    headings = {**trees.HEADINGS, DEPENDENCIES: f"{HEAD} and DEPREL", ENHANCED: DEPS}
    summary.layers |= tagged | {layer: headings[layer] for layer in words.layer_names}
    summary.text_fields += [heading for heading in (ID, FORM) if heading in rows.columns]
    ignored = {name: field for name, field in fields.items() if name not in tagged.values()}
    is_change = reading.side.is_change
    summary.ignored |= field_checksums(ignored) if is_change else dict.fromkeys(ignored, 0)

    comments = [lines.texts[index] for indices in rows.comments for index in indices]
    multiword = words.multiword_tokens
    columns = [column for heading, column in rows.columns.items() if heading != MISC]
    others = {
        "comments": comments,
        "multiword tokens": [
            f"{first} " + "\t".join([column[row] for column in columns]) if is_change else ""
            for first, row in zip(
                multiword.first.data, np.flatnonzero(rows.kinds == RANGE).data, strict=True
            )
        ],
        "empty nodes": ["\t".join([node.id, *node.cells]) for node in words.empty_nodes],
    }
    for name, parts in others.items():
        if parts:
            summary.ignored[name] = checksum("\n".join(parts)) if is_change else 0


class _Places(Struct, frozen=True):
    path: str
    words: Treebank
    mention_lines: list[int]
    tagged: Document

    def of(self, layer: str, index: int) -> Place:
        if layer.startswith(ENTITIES):
            return self.tagged.locate(layer, index)
        if layer in (MENTIONS, COREFERENCE):
            return Place(self.path, self.mention_lines[index])
        return Place(self.path, self.words.line_of(layer, index))

    def of_text(self, offset: int) -> Place:
        words = self.words
        return Place(self.path, int(words.lines[words.word_at(offset)]) if words.size else None)
