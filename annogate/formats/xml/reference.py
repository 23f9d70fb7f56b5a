"""Holds the documents' text, without its tags, to the `bare-text` reference."""

from collections.abc import Iterable
from itertools import count

from annogate.formats.faults import missing_companion
from annogate.formats.reading import Reading
from annogate.formats.xml import faults
from annogate.formats.xml.articles import Article, articles_of
from annogate.formats.xml.parsing import XmlFile, open_xml
from annogate.paths import child
from annogate.text.differences import first_difference
from annogate.wording import quoted

_Key = str | int
"""A document's id or, if it has none, its number among those that have none."""


def check_bare_text(file: XmlFile, articles: list[Article], path: str) -> None:
    reading, log = file.reading, file.reading.side.log
    if reading.side.source.is_folder(path):
        path = child(path, reading.path.rpartition("/")[2])
    texts = reading.side.shared(("bare text", path), lambda: _load(reading, path))
    if not texts:
        return
    keys = _keys(article.name for article in articles)
    # Two lone documents pair, unless both have ids.
    if len(texts) == len(keys) == 1 and any(isinstance(key, int) for key in (*keys, *texts)):
        keys = list(texts)
    # Gold is held to the reference too, so pairing reports what system output has or lacks.
    checks_ids = not reading.side.is_output
    first_with: dict[_Key, Article] = {}  # A repeated id is a finding of its own.
    for key, article in zip(keys, articles, strict=True):
        if first_with.setdefault(key, article) is not article:
            continue
        if key not in texts:
            if checks_ids:
                problem = f"{_title(key)} is not in {path}"
                fault = faults.bare_text(problem, "Correct its id, or remove it.")
                log.add(fault, file.place(article.element), article.name)
        elif article.text != texts[key]:
            offset, difference = first_difference(texts[key], article.text)
            problem = f"the text of {_title(key)} has changed: {difference}"
            fault = faults.bare_text(problem, f"Restore the text from {path}, and only add tags.")
            log.add(fault, file.place_of_text(article.element, offset), article.name)
    for key in texts:
        if checks_ids and key not in first_with:
            reading.report(faults.bare_text(f"{_title(key)} is missing", f"Copy it from {path}."))


def _load(reading: Reading, path: str) -> dict[_Key, str]:
    reference = reading.companion(path)
    if not reference.exists():
        hint = "Add the file, or correct the `bare-text` setting."
        reading.report(missing_companion(path, "its bare text", hint))
        return {}
    file = open_xml(reference)
    articles = articles_of(file) if file else []
    keys = _keys(article.name for article in articles)
    return {key: article.text for key, article in zip(keys, articles, strict=True)}


def _keys(names: Iterable[str | None]) -> list[_Key]:
    numbers = count(1)
    return [name or next(numbers) for name in names]


def _title(key: _Key) -> str:
    return f"document {quoted(key) if isinstance(key, str) else key}"
