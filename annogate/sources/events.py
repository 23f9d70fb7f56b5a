"""What a CI service says about the change that it runs for."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from annogate.errors import CannotJudge
from annogate.sources.git import Repository

# Most services set the first. Jenkins, Azure Pipelines and TeamCity may not.
_CI_VARIABLES = ("CI", "GITHUB_EVENT_NAME", "JENKINS_URL", "TF_BUILD", "TEAMCITY_VERSION")
_PULL_REQUEST_VARIABLES = ("GITHUB_BASE_REF", "CHANGE_TARGET", "CI_MERGE_REQUEST_DIFF_BASE_SHA")


def is_ci(environment: Mapping[str, str]) -> bool:
    names = _CI_VARIABLES + _PULL_REQUEST_VARIABLES
    return any(environment.get(name, "").lower() not in ("", "0", "false") for name in names)


def is_pull_request(environment: Mapping[str, str]) -> bool:
    is_named = environment.get("GITHUB_EVENT_NAME", "").startswith("pull_request")
    return is_named or any(map(environment.get, _PULL_REQUEST_VARIABLES))


def event_base(repository: Repository, environment: Mapping[str, str]) -> str | None:
    """The revision that the CI event names. `A...` is the merge base of A and HEAD."""
    if environment.get("GITHUB_EVENT_NAME") or environment.get("GITHUB_BASE_REF"):
        revision = _github_base(repository, environment)
    elif target := environment.get("CHANGE_TARGET"):  # A pull request in Jenkins.
        revision = f"origin/{target}..."
    else:
        # GitLab sets the first only where HEAD is the merged result.
        revision = (
            environment.get("CI_MERGE_REQUEST_TARGET_BRANCH_SHA")
            or environment.get("CI_MERGE_REQUEST_DIFF_BASE_SHA")
            or environment.get("CI_COMMIT_BEFORE_SHA")
        )
    # The first push of a branch has zeros for what came before.
    return revision if revision and revision.strip("0") else None


def require_the_change(repository: Repository, environment: Mapping[str, str]) -> None:
    """Refuse a GitHub checkout that lacks the change which the run is about."""
    name, head = environment.get("GITHUB_EVENT_NAME"), environment.get("GITHUB_SHA")
    if not (name and head) or repository.commit("HEAD") != head:
        return  # The workflow chose what to check out.
    event = _github_event(environment)
    if (
        name == "pull_request_target"
        or (name == "issue_comment" and "pull_request" in event.get("issue", {}))
        or (name == "workflow_run" and event.get("workflow_run", {}).get("head_sha") != head)
    ):
        raise CannotJudge(
            f"{name} checks out the base and not the pull request. Run the workflow on "
            "pull_request, or give actions/checkout the change's `ref`."
        )
    wanted = event.get("pull_request", {}).get("head", {}).get("sha")
    parents = repository.parents(head)
    if name == "pull_request" and len(parents) == 2 and wanted not in (None, head, parents[1]):
        raise CannotJudge(
            f"the checkout merges {parents[1][:10]}, but the pull request's head is {wanted[:10]}. "
            "Push again, so that GitHub makes a new merge commit."
        )


def _github_base(repository: Repository, environment: Mapping[str, str]) -> str | None:
    event = _github_event(environment)
    pull_request = event.get("pull_request", {})
    if environment.get("GITHUB_EVENT_NAME") == "pull_request":
        # The event's own base can be older than the one that was merged, which would charge
        # other people's changes to this one.
        parents, head = repository.parents("HEAD"), repository.commit("HEAD")
        is_own_merge = head == pull_request.get("head", {}).get("sha")
        if len(parents) == 2 and head == environment.get("GITHUB_SHA") and not is_own_merge:
            return parents[0]
    if base := pull_request.get("base", {}).get("sha"):
        return f"{base}..."
    if branch := environment.get("GITHUB_BASE_REF"):
        return f"origin/{branch}..."
    revision: str = event.get("merge_group", {}).get("base_sha") or event.get("before") or ""
    default = event.get("repository", {}).get("default_branch")
    # After a rebase, what came before lacks other people's changes, which would be charged here.
    is_rewritten = event.get("forced") and event.get("ref") != f"refs/heads/{default}"
    if default and (is_rewritten or not revision.strip("0")):
        return f"origin/{default}..."
    return revision


def _github_event(environment: Mapping[str, str]) -> dict[str, Any]:
    path = environment.get("GITHUB_EVENT_PATH")
    try:
        return msgspec.json.decode(Path(path).read_bytes(), type=dict) if path else {}
    except (OSError, msgspec.DecodeError) as error:
        raise CannotJudge(f"the GitHub event cannot be read: {error}. Pass --base-ref.") from None
