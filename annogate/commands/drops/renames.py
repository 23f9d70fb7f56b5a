"""Finding a model's predictions and its gold at the base ref, whatever they were called there."""

from collections import Counter
from collections.abc import Iterable, Sequence

from annogate.commands.drops.predictions import EarlierFiles
from annogate.commands.drops.remembering import units_of
from annogate.corpus.listing import Lister
from annogate.corpus.past import with_past_values
from annogate.engine.runs import Runner
from annogate.errors import CannotJudge
from annogate.formats.settings import ReadingSettings
from annogate.outcome import Comparison
from annogate.paths import covers, folder_of, split_suffix
from annogate.scores.shared_records import states_by_key, unit_states
from annogate.scores.units import count_units
from annogate.settings import Settings
from annogate.sources.revision import Revision

_MOST_TRIED = 10
"""Of the files or folders that a change removes, so many with the nearest names are read."""
_TODAYS = ("rules", "label_alias", "with_attributes", "slice_by", "task")
"""Reading settings that say how both runs are judged, and not how a file was written."""

_Paths = tuple[str, ...]


def find_past(runner: Runner, revision: Revision) -> EarlierFiles:
    """By the base's settings, else by today's paths, else by the content of what was removed."""
    settings = runner.corpus.settings
    table = _past_table(runner, revision)
    reading = _past_reading(runner, revision, table)

    def held(choices: Iterable[_Paths]) -> _Paths | None:
        kept = (tuple(p for p in paths if _holds(revision, reading, p)) for paths in choices)
        return next(filter(None, kept), None)

    todays_gold = str(settings.baseline)
    golds = held([(table.baseline,) if table and table.baseline else (), (todays_gold,)])
    golds = golds or _most_alike(
        runner, revision, (todays_gold,), _removed(runner, revision, todays_gold)
    )
    gold = golds[0] if golds else None
    paths = held([table.paths if table else (), settings.paths])
    if not paths:
        tables = [each.paths for each in _removed_tables(runner, revision) if held([each.paths])]
        removed = [each for each in _removed(runner, revision, settings.paths[0]) if each != golds]
        paths = _most_alike(runner, revision, settings.paths, tables or removed)
    is_changed = gold != todays_gold or reading != settings or _has_changed(revision, todays_gold)
    return EarlierFiles(revision, reading, paths or (), gold, is_changed)


def _past_table(runner: Runner, revision: Revision) -> Settings | None:
    """The model's settings at the base: by its table's name, or by the paths that a table of
    another name had."""
    project, corpus = runner.project, runner.corpus
    if project.file.settings(corpus.key, {}).paths != corpus.settings.paths:
        return None  # The command line names the predictions.
    own = project.past_settings(revision).every_corpus({}).get(corpus.key)
    if own and own.baseline and own.paths:
        return own
    removed = _removed_tables(runner, revision)
    return next((each for each in removed if each.paths == corpus.settings.paths), None)


def _removed_tables(runner: Runner, revision: Revision) -> list[Settings]:
    now = runner.project.file.every_corpus({})
    past = runner.project.past_settings(revision).every_corpus({})
    return [each for key, each in past.items() if key not in now and each.baseline and each.paths]


def _past_reading(runner: Runner, revision: Revision, table: Settings | None) -> Settings:
    """Today's settings, with the ways of reading that the base had set."""
    project = runner.project
    past = table or project.past_settings(revision).settings(None, {})
    keys = [name for name in (*ReadingSettings.__struct_fields__, "gold") if name not in _TODAYS]
    if table is None:
        # What all corpora shared then, and still do, does not outweigh the model's new table.
        shared = project.file.settings(None, {})
        keys = [key for key in keys if past.value(key) != shared.value(key)]
    return with_past_values(project, runner.corpus.settings, past, keys)


def _holds(revision: Revision, settings: Settings, path: str) -> bool:
    return revision.is_file(path) or bool(Lister(revision, settings).files([path], required=False))


def _has_changed(revision: Revision, pattern: str) -> bool:
    """A file's companions, such as its text, differ from it only in their suffix."""
    stem = split_suffix(pattern)[0]
    return any(covers(pattern, path) or split_suffix(path)[0] == stem for path in revision.changed)


def _removed(runner: Runner, revision: Revision, like: str) -> list[_Paths]:
    """The files that the change removes; or, if `like` is no file, the folders."""
    from rapidfuzz import fuzz

    source = runner.project.source
    gone = {
        path for path in revision.changed if revision.is_file(path) and not source.is_file(path)
    }
    if not source.is_file(like):
        # Each folder that is left empty, and then each above it that is.
        folders = set(map(folder_of, gone))
        gone = set()
        while folders := {each for each in folders - gone - {"."} if not source.files(each)}:
            gone |= folders
            folders = set(map(folder_of, folders))
    nearest = sorted(gone, key=lambda path: (-fuzz.ratio(like, path), path))
    return [(path,) for path in nearest[:_MOST_TRIED]]


def _most_alike(
    runner: Runner, revision: Revision, paths: _Paths, choices: Sequence[_Paths]
) -> _Paths | None:
    """Of the choices that hold some of the gold's records, the one whose counts are nearest to
    those of `paths`."""
    if not choices:
        return None
    settings = runner.corpus.settings
    today = _counts(
        EarlierFiles(runner.project.source, settings, paths).scored(runner, count_units)
    )
    distances = {}
    for choice in choices:
        try:
            comparison = EarlierFiles(revision, settings, choice).scored(
                runner, count_units, unit_states
            )
        except CannotJudge:  # It is some other kind of file.
            continue
        states = states_by_key(comparison.observed[unit_states])
        if any(each.is_answered for each in states.values()):
            counts = _counts(comparison)
            distances[choice] = ((counts - today) + (today - counts)).total()
    return min(distances, key=distances.__getitem__, default=None)


def _counts(comparison: Comparison) -> Counter[tuple[str, int, str, int]]:
    units = units_of(comparison)
    return Counter(
        (layer, units.keys[unit], label, column)
        for layer, each in units.layers.items()
        for unit, label, column in zip(each.units, each.labels, each.columns, strict=True)
    )
