"""A corpus as it was at the base: under which settings, and where, if it has moved since."""

import posixpath
from collections.abc import Collection, Iterable, Sequence

from msgspec import structs

from annogate.corpus.listing import File, Lister, Listing
from annogate.corpus.project import Project
from annogate.corpus.selection import Corpus
from annogate.formats import Likeness
from annogate.formats.not_data import is_named_as_other
from annogate.paths import covers
from annogate.settings import OPTIONS, Settings
from annogate.settings.options import DEFAULTS, READING_KEYS
from annogate.sources.revision import Revision


def past_settings(project: Project, corpus: Corpus, revision: Revision) -> Settings:
    """Today's settings, with the ways of reading that the base sets. Flags hold for both."""
    counterparts = _counterparts(project, corpus, revision)
    if not counterparts:
        return corpus.settings
    keys = filter(_changes_reading, READING_KEYS)
    return with_past_values(project, corpus.settings, counterparts[0], keys)


def with_past_values(
    project: Project, today: Settings, past: Settings, keys: Iterable[str]
) -> Settings:
    """Today's settings, with the past's value for each key that it sets and no flag does."""
    values = {
        name: past.value(key)
        for key in keys
        if (name := key.replace("-", "_")) not in project.overrides
        and past.value(key) != DEFAULTS.value(key)
    }
    return structs.replace(today, **values)


def formats_at_base(corpus: Corpus, settings: Settings, revision: Revision) -> dict[str, str]:
    """The format of each changed file of the corpus that was certainly an annotation file."""
    lister = Lister(revision, settings)
    touched = (
        path
        for path in revision.changed
        if any(covers(each, path) for each in corpus.only or settings.paths)
        and lister.could_be_data(path)
        and revision.is_file(path)
    )
    formats = {}
    for path in touched:
        found = lister.recognise(path)
        if found.format and found.likeness == Likeness.CERTAIN:
            formats[path] = found.format
    return formats


def past_listing(
    project: Project, corpus: Corpus, settings: Settings, revision: Revision, today: Sequence[File]
) -> Listing:
    known = {file.path: file.format for file in today}
    lister = Lister(
        revision,
        settings,
        discovering=corpus.is_discovered,
        known=known,
        unchanged=lambda path: not revision.has_changed(path),
    )
    past = lister.listing(corpus.only or settings.paths, required=False)
    for file in list(past.files):
        if revision.has_changed(file.path) and lister.recognise(file.path).is_binary:
            past.give_up(file, "it is binary, or encrypted")
    elsewhere = [p for old in _counterparts(project, corpus, revision) for p in old.paths]
    is_all_there = known.keys() <= {file.path for file in past.files}
    if is_all_there and set(elsewhere) <= set(settings.paths):
        return past

    # Files may have come from where the corpus was, or from anywhere, or have been left behind.
    lister = Lister(revision, settings, discovering=True, known=known)
    if not corpus.only:
        if not past.files:
            elsewhere += _namesakes(project, revision, known)
        past.add(Listing(_moved_or_left(project, lister.files(elsewhere, required=False))))
    deleted = [
        path
        for path in sorted(revision.changed)
        if not is_named_as_other(path)
        and not project.source.is_file(path)
        and revision.is_file(path)
    ]
    files = lister.files(deleted, required=False)
    past.add(Listing([structs.replace(file, is_optional=True) for file in files]))
    return past


def _namesakes(project: Project, revision: Revision, today: Collection[str]) -> list[str]:
    """The files that are still there, and that a new corpus may have begun as a copy of."""
    names = set(map(posixpath.basename, today))
    return [
        path
        for path in revision.files(".")
        if posixpath.basename(path) in names and path not in today and project.source.is_file(path)
    ]


def _moved_or_left(project: Project, files: Iterable[File]) -> list[File]:
    """A file that is gone has moved. One that is still there is optional, unless it is in one of
    today's corpora, whose own past it then is."""
    corpora = [path for each in project.file.every_corpus({}).values() for path in each.paths]
    kept = []
    for file in files:
        is_there = project.source.is_file(file.path)
        if not (is_there and any(covers(path, file.path) for path in corpora)):
            kept.append(structs.replace(file, is_optional=is_there))
    return kept


def _counterparts(project: Project, corpus: Corpus, revision: Revision) -> list[Settings]:
    """The base's table of the same name; else, where tables were renamed, the likeliest ones."""
    olds = project.past_settings(revision).every_corpus({})
    if corpus.key in olds:
        # Paths on the command line are read as the settings say, but are not the corpus there.
        old = olds[corpus.key]
        return [old if corpus.is_configured else structs.replace(old, paths=())]
    orphans = [
        old
        for key, old in olds.items()
        if key not in project.file.corpora and old.baseline is None and corpus.is_configured
    ]
    in_place = [old for old in orphans if old.paths == corpus.settings.paths]
    return in_place or (orphans if len(orphans) == 1 else [])


def _changes_reading(key: str) -> bool:
    """The others only say how strictly to lint, and the base is linted as strictly as today."""
    option = OPTIONS[key]
    return option.moves_score or option.kind.holds_paths or option.group == "Input"
