"""Choosing the revision that a change is compared with."""

import os
from collections.abc import Callable, Mapping

import msgspec

from annogate.errors import CannotJudge
from annogate.sources import events
from annogate.sources.git import Repository

_DEFAULT_BRANCHES = ("main", "master", "trunk")


class Base(msgspec.Struct, frozen=True):
    commit: str | None
    """None before a repository's first commit."""
    name: str

    @classmethod
    def named(cls, commit: str, name: str) -> "Base":
        """A name that is the commit's whole id is shortened."""
        return cls(commit, name[:10] if name == commit else name)


class NoBase(CannotJudge):
    """The clone lacks the commit to compare with."""


def choose_base(
    repository: Repository,
    asked: str | None,
    environment: Mapping[str, str],
    tip: str = "HEAD",
    is_data: Callable[[str], bool] = lambda path: True,
) -> Base:
    """The setting; else the CI event's base; else pre-commit's range; else the default branch's.

    `tip` is the change's last commit. `is_data` tells the files that the verdict may depend on.
    """
    if not asked:
        events.require_the_change(repository, environment)
    base = _named_base(repository, asked, environment, tip)
    head = repository.commit(tip) if events.is_ci(environment) else None
    if head is None or base.commit != head:
        return base
    # In CI a commit is no base for itself, unless the job has edited its data.
    if tip == "HEAD" and any(map(is_data, _edited(repository))):
        return base
    if asked:
        return choose_base(repository, None, environment, tip, is_data)
    if events.is_pull_request(environment):
        raise CannotJudge(
            f"the checkout is {base.name} itself, which would be compared with itself. Check out "
            "the pull request."
        )
    return _first_parent(repository, head)


def _named_base(
    repository: Repository, asked: str | None, environment: Mapping[str, str], tip: str
) -> Base:
    if revision := asked or events.event_base(repository, environment):
        return _resolve(repository, revision, tip)
    start = environment.get("PRE_COMMIT_FROM_REF")
    pushed_to = environment.get("PRE_COMMIT_REMOTE_BRANCH")
    if start and not pushed_to:
        return _resolve(repository, f"{start}...", tip)
    head = repository.commit(tip)
    if head is None:
        return Base(None, "HEAD")
    try:
        # A hook judges the whole branch, as CI will, so that both ask for the same digest.
        default = _default_branch(repository, tip)
    except NoBase:
        if not environment.get("PRE_COMMIT") or events.is_ci(environment):
            raise
        default = None
    if start and (default is None or default.commit == head or _is_branch(pushed_to, default)):
        return _resolve(repository, f"{start}...", tip)
    return default or Base(head, "HEAD")


def _is_branch(ref: str | None, base: Base) -> bool:
    return ref == f"refs/heads/{base.name.removeprefix('origin/')}"


def _edited(repository: Repository) -> list[str]:
    listed = repository.ask("diff", "--name-only", "-z", "--no-renames", "HEAD", "--")
    return [repository.outer_path(inner) for inner in listed.split("\0")[:-1]]


def _first_parent(repository: Repository, head: str) -> Base:
    parents = repository.parents(head)
    if not parents:
        raise CannotJudge(
            "this is the repository's first commit, so there is nothing to compare it with. Run "
            "`annogate lint --fail-on all`, or name the gold with --baseline."
        )
    return _resolve(repository, parents[0], head)


def _resolve(repository: Repository, revision: str, tip: str) -> Base:
    name = revision.removesuffix("...HEAD").removesuffix("...")
    commit = repository.commit(name)
    if commit is None:
        raise NoBase(
            f"the base ref {name} is not in this clone. Correct it, or fetch it: "
            f"{_fetch_command(repository, name)}"
        )
    if name != revision:
        return _merge_base(repository, name, [commit], tip)
    return Base.named(commit, name)


def _default_branch(repository: Repository, tip: str) -> Base | None:
    """None if the clone has only the branch that is checked out, which is then the default."""
    listed = repository.ask(
        "for-each-ref", "--format=%(HEAD)%(refname)", "refs/heads", "refs/remotes"
    )
    is_current = {line[1:]: line[0] == "*" for line in listed.splitlines()}
    usual = [
        [ref for ref in (f"refs/remotes/origin/{name}", f"refs/heads/{name}") if ref in is_current]
        for name in _DEFAULT_BRANCHES
    ]
    found = next(filter(None, usual), [])
    # A shallow clone has one branch, which origin/HEAD names whether it is the default or not.
    if "refs/remotes/origin/HEAD" in is_current and not repository.is_shallow():
        default = repository.look_up("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD") or ""
        local = default.replace("remotes/origin", "heads", 1)
        # A clone of a checkout takes that checkout's current branch for the default.
        if not (found and is_current.get(local)):
            found = [ref for ref in (default, local) if ref in is_current] or found
    # On the default branch itself, the change is what has not been pushed.
    if tip == "HEAD":
        found = [ref for ref in found if not is_current[ref]] or found
    if found:
        return _merge_base(repository, found[-1].split("/", 2)[2], found, tip)
    if list(is_current.values()) == [True]:
        return None
    raise NoBase(
        "there is no default branch in this clone to compare with. Pass --base-ref, or fetch it: "
        + _fetch_command(repository, "origin/main")
    )


def _merge_base(repository: Repository, name: str, revisions: list[str], tip: str) -> Base:
    commit = repository.look_up("merge-base", tip, *revisions)
    if not commit:
        raise NoBase(
            f"this clone does not have the commit where HEAD left {name}. Pass --base-ref, or "
            "fetch the history: git fetch --unshallow origin"
        )
    # While the base's branch is being merged in, its changes are in the work tree, and are not
    # this branch's own.
    if tip == "HEAD" and os.path.exists(os.path.join(repository.git_folder, "MERGE_HEAD")):
        merged = repository.look_up("merge-base", "MERGE_HEAD", *revisions)
        if merged and repository.look_up("merge-base", commit, merged) == commit:
            commit = merged
    return Base(commit, name[:10] if name in revisions else name)


def _fetch_command(repository: Repository, name: str) -> str:
    is_shallow = repository.is_shallow()
    if len(name) >= 40 and name.isalnum():
        return f"git fetch --depth=1 origin {name}" if is_shallow else f"git fetch origin {name}"
    if name.startswith("HEAD"):
        return "git fetch --unshallow origin"
    branch = name.removeprefix("origin/")
    refspec = f"{branch}:{branch if branch == name else f'refs/remotes/{name}'}"
    return (
        f"git fetch --unshallow origin {refspec}" if is_shallow else f"git fetch origin {refspec}"
    )
