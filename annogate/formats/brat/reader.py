"""Reading one brat document: its annotation files, its text and its conf."""

from collections.abc import Iterator

from annogate.formats import Likeness, faults
from annogate.formats.brat.annotations import Standoff
from annogate.formats.brat.conf import governing_conf
from annogate.formats.brat.files import PARTS, likeness, text_path
from annogate.formats.brat.lines import Lines
from annogate.formats.reading import Reading
from annogate.formats.summary import checksum
from annogate.model import Document
from annogate.paths import split_suffix

_ENTITIES_PART, _EVENTS_PART, _RELATIONS_PART = ".a1", ".a2", ".rel"


def read(reading: Reading) -> Iterator[Document]:
    written = reading.text()
    if written is None:
        return
    if "\0" in written and likeness(written) == Likeness.NO:
        reading.give_up("it is binary, or encrypted")
        return
    stem, suffix = split_suffix(reading.path)
    files = [Lines(reading, written)]
    needs_entities = suffix in (_EVENTS_PART, _RELATIONS_PART)
    given = _given_entities(reading, files[0]) if needs_entities else []
    if suffix == _EVENTS_PART:
        files += _part(reading, _RELATIONS_PART)
    inventory = governing_conf(reading)
    standoff = Standoff([*given, *files], inventory)
    if needs_entities and not given and standoff.dangling:
        hint = "Add it beside this file."
        reading.lose(written, faults.missing_companion(f"{stem}.a1", "the entities", hint))
    else:
        standoff.report_dangling()
    reading.summary.ignored |= standoff.ignored_fields()
    if reading.side.is_change and not reading.is_unchanged and suffix not in PARTS:
        _account_for_parts(reading, stem)

    text_file, text = _text(reading, stem)
    yield Document(
        path=reading.path,
        text=text,
        text_path=text_file.path,
        lacks_text_file=text is None and not text_file.exists(),
        entities=standoff.entities,
        links=standoff.links,
        quotes=standoff.quotes,
        symmetric=standoff.symmetric,
        inventory=inventory,
        locate=standoff.release(),
    )


def _text(reading: Reading, stem: str) -> tuple[Reading, str | None]:
    file = reading.companion(f"{stem}.txt")
    text = file.text(verbatim=True)
    # System output with no text beside it is about the gold's, whatever else lies nearby.
    if text is None and not reading.side.is_output and not file.exists():
        file = reading.companion(text_path(stem, lambda path: reading.companion(path).exists()))
        text = file.text(verbatim=True)
    return file, text


def _part(owner: Reading, suffix: str) -> list[Lines]:
    companion = owner.companion(split_suffix(owner.path)[0] + suffix)
    written = companion.text()
    return [] if written is None else [Lines(companion, written)]


def _given_entities(reading: Reading, own: Lines) -> list[Lines]:
    """The `.a1` of an `.a2`. System output is usually the `.a2` alone, and uses the gold's."""
    if (given := _part(reading, _ENTITIES_PART)) or not reading.baseline:
        return given
    borrowed = _part(reading.baseline, _ENTITIES_PART)
    # Output that repeats all the given entities stands on its own.
    return [each for each in borrowed if not _entity_ids(each) <= _entity_ids(own)]


def _entity_ids(lines: Lines) -> set[str]:
    return {row[0] for row in lines.rows.get("T", ())}


def _account_for_parts(reading: Reading, stem: str) -> None:
    """Like brat, annogate reads an `.ann` in place of the parts beside it."""
    for suffix in PARTS:
        if (content := reading.companion(stem + suffix).data()) is not None:
            reading.summary.ignored[f"the {suffix} file"] = checksum(content)
