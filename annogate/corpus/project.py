"""Where a run takes place: the repository, its settings, its work tree and its base revision."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from annogate.errors import CannotJudge
from annogate.formats.registry import built_in_formats
from annogate.machinery import Machinery
from annogate.paths import (
    child,
    covers,
    folder_of,
    folders_above,
    leading_parts,
    relative,
    split_suffix,
)
from annogate.settings import Settings
from annogate.settings.loading import (
    FILE_NAMES,
    SettingsFile,
    check_overrides,
    named_paths,
    parse_settings,
)
from annogate.sources import Source, Unreadable
from annogate.sources.base_ref import Base, choose_base
from annogate.sources.git import Repository
from annogate.sources.revision import Revision
from annogate.sources.routed import Pushed
from annogate.sources.worktree import WorkTree
from annogate.typed_paths import by_way_of, ignores_case, respelled


class Project:
    def __init__(
        self,
        named: Sequence[str],
        overrides: Mapping[str, Any],
        machinery: Machinery,
        config: str | None = None,
        source: Source | None = None,
        *,
        writes: bool = False,
    ) -> None:
        """`named` are the paths that the user typed. A `source` stands in for the disk and git.

        A run that `writes` to the corpus reads the work tree, even in a hook that judges a push.
        """
        self.machinery = machinery
        self.overrides = check_overrides(overrides)
        self.environment = {} if source else _environment(is_command=machinery.may_spawn)
        self.in_hook = bool(self.environment.get("PRE_COMMIT"))
        folders = ["."] if source else _folders_of_settings()
        if not (source or self.in_hook):
            # A shell's $PWD may lead here through a link.
            named = by_way_of(folders, named)
            config = config and by_way_of(folders, [config])[0]
        self.repository = None if source else _repository(named)
        usual = [child(folder, name) for folder in folders for name in FILE_NAMES]
        self.settings_paths = [config] if config else usual
        """The files that could hold the settings, nearest first."""
        self.named = list(named)
        self._typed = [*named, *named_paths(self.overrides), *filter(None, [config])]
        self._revisions: dict[str | None, Revision] = {}
        self._pushed = None if writes else self._pushed_revision()

        self.file = self._read_settings(source)
        if self._pushed:
            self._pushed.exclusions = self._exclusions()
        self.source = source or self._current_files()
        if config and not (self.file.path or self.source.is_file(config)):
            raise CannotJudge(f"the settings file {config} does not exist. Correct --config.")
        if named and not source:
            self._respell_named()

    def _respell_named(self) -> None:
        """Under another name than git or the settings have, a path would be another corpus."""
        if self.repository and not self.in_hook and any(map(ignores_case, self.named)):
            with suppress(CannotJudge):  # A run that needs git will say why it cannot have it.
                self.named = respelled(self.named, self.repository.list_paths())
        self.named = respelled(self.named, self._configured_paths())
        if not self.in_hook:
            # Not the baselines: `--fix` changes one that is named, and a link must not name it.
            paths = (path for each in self._corpora() for path in each.paths)
            folders = (part for path in paths for part in leading_parts(path))
            self.named = by_way_of(folders, self.named)

    def _pushed_revision(self) -> Revision | None:
        # For a first push, pre-commit gives the branch and no range.
        variables = "PRE_COMMIT_TO_REF", "PRE_COMMIT_LOCAL_BRANCH"
        name = next(filter(None, map(self.environment.get, variables)), None)
        if name is None or self.repository is None:
            return None
        commit = self.repository.commit(name)
        if commit is None:
            raise CannotJudge(f"the range ends at {name}, which is not in this clone. Fetch it.")
        work_tree = WorkTree(self.repository, ".", self._typed)
        return Revision(self.repository, Base.named(commit, name), work_tree)

    def _read_settings(self, source: Source | None) -> SettingsFile:
        for path in self.settings_paths:
            if source:
                holder = source
            elif self._pushed and self.repository and self.repository.contains(path):
                holder = self._pushed
            elif os.path.lexists(path):
                # Under a hook too, settings count before they are added to git.
                holder = WorkTree(self.repository, folder_of(path), self._typed)
            else:
                continue
            if found := _settings_in(holder, path):
                return found
        return SettingsFile()

    def _current_files(self) -> Source:
        work_tree = WorkTree(
            self.repository,
            folder_of(self.file.path or ""),
            self._typed,
            tracked_only=self.in_hook,
            data_paths=self._data_paths() if self.in_hook else (),
            is_companion=_is_companion,
        )
        return Pushed(self._pushed, work_tree) if self._pushed else work_tree

    def revision(self, asked: str | None) -> Revision | None:
        """The base revision; None outside a repository."""
        if self.repository is None:
            if asked:
                raise CannotJudge(
                    f"the base ref {asked} cannot be read, as this is not a git repository. Run "
                    "annogate in one, or compare with a folder by --baseline."
                )
            return None
        if asked not in self._revisions:
            revision = Revision(self.repository, self.base(asked), self.source, self._pushed)
            revision.exclusions = self._exclusions()
            self._revisions[asked] = revision
        return self._revisions[asked]

    def base(self, asked: str | None) -> Base:
        """The commit that `revision` reads. There must be a repository."""
        assert self.repository
        tip = (self._pushed and self._pushed.base.commit) or "HEAD"
        return choose_base(self.repository, asked, self.environment, tip, self._may_be_data)

    def past_settings(self, revision: Revision) -> SettingsFile:
        """The settings at the base. If `past_settings_fault` has a cause, there are none."""
        try:
            return self._past_settings(revision)
        except CannotJudge:
            return SettingsFile()

    def past_settings_fault(self, revision: Revision) -> str | None:
        """Why the base's settings cannot be read. That is no refusal, or no change could mend
        them, but nobody can say that the change leaves the gate as tight as it was."""
        try:
            self._past_settings(revision)
        except CannotJudge as refusal:
            return str(refusal)
        return None

    def _past_settings(self, revision: Revision) -> SettingsFile:
        is_touched = any(path in revision.changed for path in self.settings_paths)
        if not is_touched and self.file.path and revision.is_file(self.file.path):
            return self.file
        found = (_settings_in(revision, path) for path in self.settings_paths)
        return next(filter(None, found), SettingsFile())

    def cache_folder(self) -> str | None:
        if self.repository is None or os.environ.get("ANNOGATE_NO_CACHE", "0") not in ("", "0"):
            return None
        try:
            return os.path.join(self.repository.git_folder, "annogate-cache")
        except CannotJudge:
            return None

    def _corpora(self) -> list[Settings]:
        return list(self.file.every_corpus(self.overrides).values())

    def _data_paths(self) -> list[str]:
        return [*self.named, *self._configured_paths()]

    def _configured_paths(self) -> list[str]:
        paths: list[str] = []
        for each in self._corpora():
            paths += filter(None, [*each.paths, each.baseline, each.previous, each.train])
        return paths

    def _may_be_data(self, path: str) -> bool:
        scope = self._data_paths() or ["."]
        suffix = split_suffix(path)[1]
        return any(covers(each, path) for each in scope) and any(
            suffix in each.own_suffixes + each.shared_suffixes for each in built_in_formats()
        )

    def _exclusions(self) -> list[tuple[str, ...]]:
        return [each.exclude for each in self._corpora()]

    def __enter__(self) -> "Project":
        return self

    def __exit__(self, *_: object) -> None:
        if self.repository:
            self.repository.close()


def _settings_in(source: Source, path: str) -> SettingsFile | None:
    try:
        data = source.read(path)
    except Unreadable as error:
        raise error.refusal(path) from None
    return None if data is None else parse_settings(data, path)


def _environment(*, is_command: bool) -> dict[str, str]:
    """A program that uses the library may itself run in a hook, and is not handed its files."""
    variables = os.environ.items()
    return {k: v for k, v in variables if is_command or not k.startswith("PRE_COMMIT")}


def _is_companion(path: str) -> bool:
    return any(each.is_companion(path) for each in built_in_formats())


def _repository(named: Sequence[str]) -> Repository | None:
    """The one around the working directory, unless the paths are in another."""
    here = Repository.around(".")
    if not named or (here and here.contains(named[0])):
        return here
    return Repository.around(named[0]) or here


def _folders_of_settings() -> list[str]:
    here = Repository.around(".")
    return list(map(relative, folders_above(".", here.root if here else None)))
