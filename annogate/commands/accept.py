"""`accept`: record in the settings that the present change is intended."""

from collections.abc import MutableMapping, Sequence
from pathlib import Path
from typing import Any

import tomlkit
from msgspec import Struct

from annogate.atomic import write_atomically
from annogate.commands.check import check_corpora
from annogate.corpus.project import Project
from annogate.engine.comparisons import Detail
from annogate.errors import CannotJudge
from annogate.outcome import Outcome
from annogate.paths import relative
from annogate.settings.loading import FILE_NAMES, SettingsFile, parse_settings
from annogate.sources.base_ref import NoBase


class Acceptance(Struct):
    before: Outcome
    after: Outcome
    path: str
    added: list[str] = []
    dropped: list[str] = []
    """The digests that no longer stand for the change: it was merged, or has changed since."""


def accept_change(project: Project, named: Sequence[str]) -> Acceptance:
    before = check_corpora(project, named, Detail())
    path = project.file.path or relative(Path(_root(project), FILE_NAMES[0]))
    acceptance = Acceptance(before, before, path)
    if not before.to_accept:
        return acceptance
    document = tomlkit.parse(project.file.text)
    top: Any = document.get("tool", {}).get("annogate", document)
    merged = _merged_digests(project)
    current = {each.digest for each in before.comparisons}
    for key, digest in before.to_accept.items():
        table = top["corpus"][key] if key else top
        written = project.file.settings(key, {}).accept
        # With paths named, other corpora were not checked, and may still need theirs.
        kept = [each for each in written if each in current or (named and each not in merged)]
        acceptance.dropped += [each for each in written if each not in kept]
        _set(table, [*kept, digest])
        acceptance.added.append(digest)
    project.file = _save(path, tomlkit.dumps(document))
    acceptance.after = check_corpora(project, named, Detail())
    return acceptance


def _root(project: Project) -> str:
    return project.repository.root if project.repository else "."


def _merged_digests(project: Project) -> set[str]:
    try:
        revision = project.revision(project.overrides.get("base_ref"))
    except NoBase:  # A model that is compared with `previous` needs none.
        return set()
    past = project.past_settings(revision) if revision else SettingsFile()
    return {digest for each in past.every_corpus({}).values() for digest in each.accept}


def _set(table: MutableMapping[str, Any], digests: list[str]) -> None:
    key = next((key for key in table if key.lower() == "accept"), "accept")
    table[key] = digests


def _save(path: str, text: str) -> SettingsFile:
    data = text.encode()
    settings = parse_settings(data, path)
    assert settings is not None
    try:
        write_atomically(Path(path).resolve(), data)
    except OSError as error:
        raise CannotJudge(f"{path} cannot be written: {error.strerror}.") from None
    return settings
