"""Telling JSON records by a file's head, which may be cut short and so is searched, not parsed."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import islice

from msgspec import DecodeError, json

from annogate import limits
from annogate.formats import Likeness
from annogate.formats.records import names
from annogate.formats.settings import ReadingSettings

GENERAL = "spans"

_KEY = r'"(?:{})"\s*:\s*'
_OPENING = r'\s*+(?:\{\s*+(?:["\'}]|\Z)|\[\s*+(?:[\[{"\]]|null|\Z))'
_MOST_STRAY_LINES = 3
_TAG_LIST = r'\[\s*"(?:O"\s*,|B-)'
_SPACY_PAIR = r'"\s*,\s*\{\s*"entities"'
_OBJECT = r"\{(?:[^{}]|\{[^{}]{0,500}+\}){0,2000}+\}"
_TRIPLE = r'\[(?:\s*-?[\d.]+\s*,){2}\s*"[^"]*"[^\[\]]{0,100}\]'
# The item is only looked at, since an envelope's first record has lists of its own.
_FIRST_ITEM = rf'"(\w+)"\s*:\s*\[(?:\s*\[\s*\]\s*,)*+\s*(?:\[\s*)?(?=({_OBJECT}|{_TRIPLE}))'
_MOST_ITEMS = 40
MOST_RECORDS = 200
_LONG_SAMPLE = 5_000
_TELLING_CLASS = "|".join([*names.TELLING_CLASSES, r"\w{1,40}_label"])


def opens_as_json(head: str) -> bool:
    """Whether a file starts with an object or a list, or does after a stray line or two."""
    if re.match(_OPENING, head):
        return True
    lines = [line for line in head.split("\n", 40)[:40] if line.strip()]
    for count in range(1, min(_MOST_STRAY_LINES + 1, len(lines))):
        rest = lines[count:]
        if re.match(_OPENING, rest[0]) and not rest[0][0].isspace():
            # A page or a program may quote a record. It has a fence, or goes on in other words.
            is_json = [line.lstrip()[0] in '{}[]"-0123456789' for line in rest]
            is_fenced = any(line.startswith(("```", "~~~")) for line in lines)
            return not is_fenced and 10 * sum(is_json) >= 9 * len(rest)
    return False


def pubannotation_likeness(head: str, settings: ReadingSettings) -> Likeness:
    if _has(head, "denotations", r"\[\s*[\]{]") and _has(head, "text|span", r'["\[{]'):
        return Likeness.CERTAIN
    marked = _has(head, "sourcedb", '"') or _has_objects(head, "blocks", "span")
    return _likeness(head, settings, marked)


def label_studio_likeness(head: str, settings: ReadingSettings) -> Likeness:
    has_labels = _has(head, "labels|hypertextlabels", r'\[\s*"') or _has(head, "taxonomy", r"\[")
    has_spans = has_labels and _has(head, "start")
    # The text's field has any name, and in a full export it comes last.
    if (has_spans or _has(head, "choices", r'\[\s*"')) and _has(head, "from_name|annotation_id"):
        return Likeness.CERTAIN
    is_export = _has(head, "was_cancelled|total_annotations|annotation_id")
    return _likeness(head, settings, is_export or (has_spans and _has(head, "end")))


def prodigy_likeness(head: str, settings: ReadingSettings) -> Likeness:
    has_spans = _has_objects(head, "spans|ents|entities", "start|end") and _has(head, "label")
    has_room = _has(head, "spans|ents", r"\[\s*\]") and not re.search(_TAG_LIST, head)
    marked = has_spans or has_room or _has(head, "_input_hash")
    return _likeness(head, settings, marked)


def doccano_likeness(head: str, settings: ReadingSettings) -> Likeness:
    has_triples = _has(head, "labels?|entities|spans|ents", r'\[\s*\[(\s*-?[\d.]+\s*,){2}\s*"')
    if has_triples and re.search(_SPACY_PAIR, head):
        return Likeness.CERTAIN
    has_objects = _has_objects(head, "entities|annotations|spans", "start_offset")
    is_export = _has(head, "Comments", r"\[") and _has(head, "label", r"\[")
    return _likeness(head, settings, has_triples or has_objects or is_export)


def general_likeness(head: str, settings: ReadingSettings) -> Likeness:
    texts = "|".join([*names.TEXT, *_last_step(settings.text_field)])
    has_text = _has(head, texts, '"') or _has(head, "|".join(names.TOKENS), r'\[[\s\[]*"')
    if has_text and _has_spans(head, settings) and not _has_wanted_tags(head, settings):
        return Likeness.CERTAIN
    if found := _likeness_of_classes(head):
        return found
    # A text with no spans yet, or a first record that is cut short, goes by its neighbours.
    has_own_text = _has(head, "|".join(["text", *_last_step(settings.text_field)]), '"')
    if has_own_text or "'text':" in head or _is_cut_short(head):
        return Likeness.DAMAGED
    has_several = re.search(r"\A\s*\[|[}\]]\s*\n[{\[]", head) is not None
    known = "|".join(map(re.escape, (*names.SPANS, *names.ANSWERS, *names.ENVELOPES)))
    return Likeness.PLAUSIBLE if has_several or has_text or _has(head, known) else Likeness.NO


def _is_cut_short(head: str) -> bool:
    return "}" not in head and not re.match(r'\s*\[\s*[\["]', head)


def _has_spans(head: str, settings: ReadingSettings) -> bool:
    from annogate.formats.records.spelling import spelling_of

    if _has(head, "vertexSet", r"\[") or _has(head, "extractions", r"\[\s*\]"):
        return True
    has_no_slots = _has(head, "entities", r"\[") and not _has(head, "entities", r"\[\s*[^\s\]]")
    if has_no_slots and _has(head, "intent", '"'):
        return True
    if _has(head, "entities", r"\{"):  # A post's links and hashtags, which nobody annotated.
        return False
    own = (*names.SPANS, *_last_step(settings.span_field))
    for count, found in enumerate(re.finditer(_FIRST_ITEM, head)):
        if count == _MOST_ITEMS:
            break
        try:
            spelling = spelling_of(json.decode(found[2]), settings)
        except DecodeError:
            continue
        if spelling and spelling.has_offsets and found[1] not in names.NEVER_SPANS:
            # Chat services mark bold type and links by offset, length and type.
            is_markup = spelling.end == names.LENGTH and spelling.label == "type"
            if not is_markup and (found[1] in own or spelling.label in ("label", 2)):
                return True
    return False


def _likeness_of_classes(head: str) -> Likeness:
    """Whether the first records each have a text and a class. In an array, which could be a menu
    or a model's quotes, or under an unusual name, the classes have to repeat as well."""
    from annogate.formats.records.layout import extents

    records = []
    for start, end in islice(extents(head, r"[\s,\[\]]"), MOST_RECORDS):
        with suppress(DecodeError, RecursionError):
            records.append(json.decode(head[start:end], type=dict))
    found = _likeness_of_named_classes(head, records) if _has(head, _TELLING_CLASS) else Likeness.NO
    if found in (Likeness.CERTAIN, Likeness.PLAUSIBLE):
        return found
    as_rows = likeness_of_rows(records)
    return as_rows if as_rows in (Likeness.CERTAIN, Likeness.LIKELY) else found


def likeness_of_rows(records: Sequence[Mapping[str, object]]) -> Likeness:
    """Whether the records are those of a label table, whatever their fields are called."""
    from annogate.formats.table.content import cell_of
    from annogate.formats.table.evidence import likeness_of_columns

    keys = list(dict.fromkeys(key for record in records for key in record))
    if len(keys) > limits.SPAN_FIELDS or {"role", "content"} == set(keys):
        return Likeness.NO
    columns = [[cell_of(_words(each.get(key))) for each in records] for key in keys]
    size = sum(len(cell) for cells in columns for cell in cells)
    return likeness_of_columns(keys, columns, is_long=size > _LONG_SAMPLE)


def _words(value: object) -> object:
    """A list of words that hardly repeat is a text."""
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return " ".join(value) if 3 * len(set(value)) > len(value) else value
    return value


def _likeness_of_named_classes(head: str, records: list[dict[str, object]]) -> Likeness:
    own = [key for each in records[:1] for key in each if re.fullmatch(_TELLING_CLASS, key)]
    # With several such names, a record holds several items.
    keys = (*names.TELLING_CLASSES, *own) if len(own) == 1 else names.TELLING_CLASSES
    values = [next((record[key] for key in keys if key in record), None) for record in records]
    if any(map(_is_measure, values)):
        return Likeness.PLAUSIBLE
    if len(records) < 2 or None in values:
        return Likeness.NO
    classes = [json.encode(value).decode() for value in values]
    if re.search(rf"{_TAG_LIST}|\[[\[{{]", "".join(classes)):
        return Likeness.NO
    has_text = all(any(isinstance(each.get(key), str) for key in names.TEXT) for each in records)
    has_usual_names = has_text and not records[0].keys().isdisjoint(names.USUAL_CLASSES)
    if has_usual_names and not head.lstrip().startswith("["):
        return Likeness.CERTAIN
    if 2 * len(set(classes)) > len(classes):
        return Likeness.NO
    others = [key for key in records[0] if key not in keys]
    if has_text or any(_is_text(key, records) for key in others):
        return Likeness.CERTAIN
    # Texts that are too short to tell go by the files beside them.
    has_strings = any(all(isinstance(each.get(key), str) for each in records) for key in others)
    return Likeness.DAMAGED if has_strings else Likeness.NO


def _is_measure(value: object) -> bool:
    return isinstance(value, float) and not value.is_integer()


def _is_text(key: str, records: list[dict[str, object]]) -> bool:
    from annogate.formats.table.content import is_prose
    from annogate.formats.table.header import names_the_text

    values = [record.get(key) for record in records]
    if names_the_text(key) or (key in names.TOKENS and isinstance(values[0], list)):
        return True
    return is_prose([each if isinstance(each, str) else "" for each in values])


def _likeness(head: str, settings: ReadingSettings, has_own_keys: bool) -> Likeness:
    if not has_own_keys:
        # Where the format is named, it takes what the general one would.
        is_named = settings.format not in (None, GENERAL)
        return min(general_likeness(head, settings), Likeness.DAMAGED) if is_named else Likeness.NO
    texts = "|".join(["text", "data", *_last_step(settings.text_field)])
    is_certain = _has(head, texts, '"') and not _has_wanted_tags(head, settings)
    return Likeness.CERTAIN if is_certain else Likeness.PLAUSIBLE


def _has_wanted_tags(head: str, settings: ReadingSettings) -> bool:
    """The records have tags as well, and those are asked for, or are a model's."""
    if settings.tag_column and _has(head, re.escape(settings.tag_column), r"\["):
        return True
    return not settings.span_field and "pred" in head and _has(head, r"\w*pred\w*", _TAG_LIST)


def _last_step(path: str | None) -> list[str]:
    return [re.escape(path), re.escape(path.rpartition(".")[2])] if path else []


def _has(head: str, keys: str, value: str = "") -> bool:
    # A quote inside a string follows a backslash, so a text that quotes a key does not match.
    return re.search(_KEY.format(keys) + value, head) is not None


def _has_objects(head: str, keys: str, with_key: str) -> bool:
    """Whether one of the keys holds a list whose first object has the other key."""
    return _has(head, keys, r"\[\s*\{[^{}]{0,2000}?" + _KEY.format(with_key))
