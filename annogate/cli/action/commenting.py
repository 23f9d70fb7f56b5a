"""Keeping one comment on the pull request up to date. Nothing here can change the verdict."""

import json
import os
import time
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import HTTPRedirectHandler, Request, build_opener

from annogate.cli import PASSED
from annogate.cli.action import annotate, given

_PAGE_SIZE, _MOST_PAGES = 100, 50
_TIMEOUT_SECONDS = 30
_REFUSED = (401, 403, 404)
_PAUSES_SECONDS = (1, 4, 15)
_LONGEST_PAUSE_SECONDS = 60
_LONGEST_KEY = 400  # With the summary's 64,000 bytes, still within GitHub's 65,536.


class _NoRedirects(HTTPRedirectHandler):
    """urllib would take the token along to wherever a redirect points."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def comment() -> int:
    try:
        event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
        if pull_request := event.get("pull_request"):
            _publish_with_retries(int(pull_request["number"]))
    except HTTPError as error:
        _give_up(_explanation(error))
    except (OSError, HTTPException) as error:
        _give_up(f"{error}.")
    except (ValueError, LookupError, TypeError):
        # Not quoted: the message for a malformed header would hold the token.
        _give_up("the token or GitHub's answer is malformed.")
    return PASSED


def _give_up(reason: str) -> None:
    annotate("warning", f"the comment was not written: {reason} The job's summary has the report.")


def _explanation(error: HTTPError) -> str:
    answer = f"GitHub answered {error.code}."
    if _is_rate_limit(error):
        return f"{answer} The token has reached its rate limit, so an older comment may remain."
    if error.code in _REFUSED:
        return (
            f"{answer} It needs the permission pull-requests: write, which a fork's pull request "
            "never has."
        )
    return answer


def _is_rate_limit(error: HTTPError) -> bool:
    """GitHub answers 403 or 429, and only the headers tell the first from a refusal."""
    is_spent = error.headers.get("x-ratelimit-remaining") == "0" or "retry-after" in error.headers
    return error.code == 429 or (error.code == 403 and is_spent)


def _publish_with_retries(number: int) -> None:
    """Each try looks for the comment again, as a POST that answered 502 may have made it."""
    for pause in _PAUSES_SECONDS:
        try:
            return _publish(number)
        except HTTPError as error:
            wait = _asked_pause(error)
            if not (_is_rate_limit(error) or error.code >= 500) or wait > _LONGEST_PAUSE_SECONDS:
                raise
            time.sleep(max(wait, pause))
        except (OSError, HTTPException):
            time.sleep(pause)
    return _publish(number)


def _asked_pause(error: HTTPError) -> float:
    after, reset = (error.headers.get(name, "") for name in ("retry-after", "x-ratelimit-reset"))
    if after.isdecimal():
        return int(after)
    is_spent = error.headers.get("x-ratelimit-remaining") == "0"
    return int(reset) - time.time() if is_spent and reset.isdecimal() else 0


def _publish(number: int) -> None:
    issues = f"/repos/{os.environ['GITHUB_REPOSITORY']}/issues"
    comments = f"{issues}/{number}/comments"
    marker = f"<!-- annogate {quote(given('comment-key'))[:_LONGEST_KEY]} -->"
    summary = Path(os.environ["SUMMARY_PATH"]).read_text(encoding="utf-8")
    content = {"body": f"{marker}\n\n{summary}"}
    earlier = _own_comment(comments, marker)
    if earlier is not None:
        _call("PATCH", f"{issues}/comments/{earlier}", content)
    else:
        _call("POST", comments, content)


def _own_comment(comments: str, marker: str) -> int | None:
    """Anyone can copy the marker, so the author must be the token's too."""
    login = _login()
    for page in range(1, _MOST_PAGES + 1):
        listed = _call("GET", f"{comments}?per_page={_PAGE_SIZE}&page={page}")
        for each in listed:
            author = each["user"] or {}
            is_own = author.get("login") == login if login else author.get("type") == "Bot"
            if is_own and (each["body"] or "").startswith(marker):
                return int(each["id"])
        if len(listed) < _PAGE_SIZE:
            break
    return None


def _login() -> str | None:
    """None for the workflow's own token or an app's, which write as bots and may not ask."""
    try:
        return str(_call("GET", "/user")["login"])
    except HTTPError as error:
        if error.code in _REFUSED and not _is_rate_limit(error):
            return None
        raise


def _call(method: str, path: str, content: dict[str, str] | None = None) -> Any:
    """Every address is built on GITHUB_API_URL, and none is taken from an answer."""
    request = Request(
        os.environ["GITHUB_API_URL"].rstrip("/") + path,
        json.dumps(content).encode() if content else None,
        {
            "Authorization": f"Bearer {given('token')}",
            "Accept": "application/vnd.github+json",
            "Content-Type": "application/json",
            "User-Agent": "annogate",
        },
        method=method,
    )
    with build_opener(_NoRedirects).open(request, timeout=_TIMEOUT_SECONDS) as answer:
        return json.load(answer)
