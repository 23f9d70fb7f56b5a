"""Fetching the base revision, which a default checkout does not have."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from annogate.cli.action import annotate
from annogate.corpus.project import Project
from annogate.errors import CannotJudge
from annogate.machinery import Machinery
from annogate.sources.events import event_base, require_the_change
from annogate.sources.git import Distrusted, Repository
from annogate.sources.revision import Revision

_FULL_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_SHORT_ID = re.compile(r"[0-9a-f]{4,}")
_LFS_PATHS_AT_ONCE = 100


def fetch_bases(base_ref: str, config: str) -> None:
    """A base that cannot be fetched is only a warning: a run that needs it will say so."""
    overrides = {"base_ref": base_ref or None}
    with Project([], overrides, Machinery(), config or None) as project, suppress(Distrusted):
        repository = project.repository
        if repository is None:
            return
        require_the_change(repository, os.environ)
        # The event's base is wanted whatever the settings say, to see whether they were loosened.
        corpora = project.file.every_corpus(project.overrides).values()
        for asked in dict.fromkeys([base_ref or None, *(each.base_ref for each in corpora)]):
            if revision := asked or event_base(repository, os.environ):
                with _warning_of(revision):
                    _fetch(repository, revision)
                    _fetch_behind_head(repository, revision)
            # What else it needs depends on the base, and the run will say if there is none.
            with suppress(CannotJudge):
                base = project.revision(asked)
                assert base
                _fetch_content(repository, base)


@contextmanager
def _warning_of(wanted: str) -> Iterator[None]:
    try:
        yield
    except CannotJudge as refusal:
        annotate(
            "warning",
            f"{wanted} could not be fetched. If actions/checkout has persist-credentials: "
            f"false, give it fetch-depth: 0 too. {refusal}",
        )


def _fetch_behind_head(repository: Repository, revision: str) -> None:
    """A base that turns out to be HEAD gives way to the event's, or to the first parent."""
    head = repository.commit("HEAD")
    if head and repository.commit(revision.partition("...")[0]) == head:
        others = [event_base(repository, os.environ), *repository.parents(head)[:1]]
        for each in filter(None, others):
            _fetch(repository, each)


def _fetch(repository: Repository, revision: str) -> None:
    """Only what is missing or may be old is fetched, and a clone that was whole stays whole."""
    tip = re.split(r"\.\.\.|[~^]", revision)[0]
    is_shallow = repository.is_shallow()
    # A checkout with fetch-depth: 0 updates every branch. Any other leaves those of earlier jobs.
    may_be_old = is_shallow and _branch_of_origin(tip) is not None
    commit = None if may_be_old else repository.commit(revision.partition("...")[0])
    if commit and ("..." not in revision or repository.look_up("merge-base", "HEAD", commit)):
        return
    wanted = (None if may_be_old else repository.commit(tip)) or _refspec(repository, tip)
    options = ["--no-tags", "--no-recurse-submodules"]
    if is_shallow:
        # A merge base takes the whole history: in a part of it, git may find an older one.
        options.append("--depth=1" if tip == revision and "*" not in wanted else "--unshallow")
    repository.ask("fetch", *options, "--", "origin", wanted)


def _branch_of_origin(name: str) -> str | None:
    found = re.fullmatch(r"(?:refs/)?(?:remotes/)?origin/(.+)", name)
    return found[1] if found else None


def _refspec(repository: Repository, name: str) -> str:
    if _FULL_ID.fullmatch(name):
        return name
    if branch := _branch_of_origin(name):
        source = "HEAD" if branch == "HEAD" else f"refs/heads/{branch}"
        return f"+{source}:refs/remotes/origin/{branch}"
    if name.startswith("refs/"):
        return f"{name}:{name}"
    for ref in (f"refs/tags/{name}", f"refs/heads/{name}"):
        if repository.ask("ls-remote", "--", "origin", ref):
            return f"{ref}:{ref}"
    if _SHORT_ID.fullmatch(name):  # A server answers only to a full one.
        return "+refs/heads/*:refs/remotes/origin/*"
    raise CannotJudge("origin has no branch or tag of that name.")


def _fetch_content(repository: Repository, base: Revision) -> None:
    """The base's side of what the workflow chose to check out: submodules, and files in LFS."""
    for folder, commit in base.lacking.items():
        if submodule := repository.nested(folder):
            with _warning_of(f"the base of the submodule {folder}"):
                _fetch(submodule, commit)
    if not os.path.isdir(os.path.join(repository.common_folder, "lfs", "objects")):
        return
    # Git LFS takes patterns, with commas between them.
    patterns = [
        re.sub(r"[,\[\]\\]", "?", f"/{repository.inner_path(path)}")
        for path in sorted(base.changed)
        if base.blob_id(path) and repository.attributes(path).get("filter") == "lfs"
    ]
    with _warning_of("the base's content in Git LFS"):
        for start in range(0, len(patterns), _LFS_PATHS_AT_ONCE):
            included = ",".join(patterns[start : start + _LFS_PATHS_AT_ONCE])
            repository.ask("lfs", "fetch", f"--include={included}", "origin", str(base.base.commit))
