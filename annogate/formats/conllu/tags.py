"""Entity tags in MISC or in a column of their own, and an account of all the other fields."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from annogate.formats.columns import is_for_other_side
from annogate.formats.conll.tags import INVALID, LETTERS, UNTYPED, parse_tag
from annogate.formats.conllu import cells
from annogate.formats.conllu.layout import MISC, STANDARD
from annogate.formats.conllu.rows import WORD, Rows
from annogate.formats.faults import unknown_column
from annogate.formats.predictions import filled_fields, prediction_field
from annogate.formats.reading import Reading
from annogate.formats.summary import checksum
from annogate.model import ENTITIES
from annogate.treebank import UNSPECIFIED, Column

_USUAL_NAMES = ("ner", "ne", "name", "entity", "conll:ne")
_NEVER_TAGS = frozenset({"Gloss", "MGloss", "MSeg", "Translit", "LTranslit", "CorrectForm"})
"""UD's attributes that hold words, which may be spelt like tags."""
_MOST_TAG_FIELDS = 32


class Field(Struct):
    """An attribute in MISC, or a column that CoNLL-U does not have."""

    column: Column
    values: dict[int, str] = {}
    """By the code of each cell that has it."""

    def tags(self) -> Column:
        """A word that lacks it is outside any entity."""
        spelt = Column.of([self.values.get(code, "O") for code in range(len(self.column.values))])
        return spelt.take(self.column.codes)


def other_fields(rows: Rows) -> dict[str, Field]:
    """By name. What MISC holds with no `=` is the field MISC."""
    fields: dict[str, Field] = {}
    for heading, column in rows.columns.items():
        if heading in STANDARD and heading != MISC:
            continue
        for code in np.flatnonzero(np.bincount(column.codes)).tolist():
            for key, value in _attributes(column.values[code], heading):
                name = f"{heading}:{key}" if key != heading and key in rows.columns else key
                if name in fields and fields[name].column is not column:
                    name = f"{heading}:{key}"
                values = fields.setdefault(name, Field(column)).values
                values[code] = f"{values[code]}|{value}" if code in values else value
    return fields


def _attributes(cell: str, heading: str) -> Iterator[tuple[str, str]]:
    for part in cells.parts(cell):
        key, equals, value = part.partition("=")
        if equals and key and (heading == MISC or heading.isdigit()):
            yield key, value
        elif part not in ("", UNSPECIFIED):
            yield heading, part


def tag_layers(reading: Reading, rows: Rows, fields: dict[str, Field]) -> dict[str, str]:
    """The field of each layer of entities, with the main one first."""
    template = reading.template.layers if reading.template else {}
    known = {name: layer for layer, name in template.items() if layer.startswith(ENTITIES)}
    is_word = rows.kinds == WORD
    counts: dict[int, list[int]] = {}  # By column, which fields share: the words of each code.
    found = []
    for name, field in fields.items():
        column = field.column
        if id(column) not in counts:
            counts[id(column)] = np.bincount(column.codes, is_word).astype(np.int64).tolist()
        if name in known or _holds_tags(name, field, counts[id(column)]):
            found.append(name)
    if wanted := reading.settings.tag_column:
        last = str(len(rows.columns))
        if wanted in fields:
            return {ENTITIES: wanted}
        if wanted in (last, MISC):
            del found[1:]
        elif not is_for_other_side(reading, "tag-column", wanted):
            reading.report(unknown_column("tag-column", wanted, list(fields)))
            return {}
    if not found:
        return {}
    found.sort(key=lambda name: (known.get(name) != ENTITIES, name.lower() not in _USUAL_NAMES))
    main: str | None = found[0]
    if reading.side.is_output and ENTITIES in template:
        candidates = [name for name in found if known.get(name, ENTITIES) == ENTITIES]
        gold = filled_fields(reading.template)
        main = prediction_field(reading.path, candidates, gold, "tag-column")
        found = [name for name in found if name not in candidates]
    elif known.get(found[0], ENTITIES) != ENTITIES:
        main = None
    layers = {ENTITIES: main} if main else {}
    added = [name for name in found if name != main][:_MOST_TAG_FIELDS]
    return layers | {f"{ENTITIES}:{name}": name for name in added}


def _holds_tags(name: str, field: Field, counts: list[int]) -> bool:
    if name in _NEVER_TAGS:
        return False
    uses: Counter[str] = Counter()
    for code, value in field.values.items():
        uses[value] += counts[code]
    tags = {value: parse_tag(value) for value in +uses}
    valid = sum(uses[value] for value, tag in tags.items() if tag.letter != INVALID)
    has_types = any(
        tag.letter in LETTERS and tag.label != UNTYPED and tag.label[0].isalpha() and not tag.habit
        for tag in tags.values()
    )
    is_named = name.lower() in _USUAL_NAMES
    has_evidence = has_types or 2 * uses["O"] > uses.total() or (is_named and valid)
    return bool(has_evidence) and 2 * valid > uses.total()


def field_checksums(fields: dict[str, Field]) -> dict[str, int]:
    """A checksum of each field's values and of the rows that have them. It is a sum, so that the
    cost follows the distinct cells however many fields there are."""
    weights: dict[int, list[int]] = {}
    sums: dict[str, int] = {}
    for name, field in fields.items():
        column = field.column
        if id(column) not in weights:
            by_row = np.random.default_rng(0).integers(1, 2**32, len(column))
            by_code = np.zeros(len(column.values), np.int64)
            np.add.at(by_code, column.codes, by_row)
            weights[id(column)] = by_code.tolist()
        own = weights[id(column)]
        sums[name] = sum(own[code] * checksum(f"={value}") for code, value in field.values.items())
    return {name: checksum(str(total)) for name, total in sums.items()}
