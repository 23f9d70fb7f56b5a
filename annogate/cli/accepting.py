"""`annogate accept`: say what is being let through, and whether the gate now passes."""

from typing import Any

from annogate.cli import FAILED, PASSED
from annogate.cli.running import Invocation
from annogate.commands import accept
from annogate.log_lines import log_line
from annogate.wording import listed


def accept_change(paths: list[str], flags: dict[str, Any]) -> int:
    invocation = Invocation(paths, flags)
    with invocation.project(writes=True) as (project, named):
        done = accept.accept_change(project, named)
    lines = ["There is nothing to accept."]
    if done.added:
        remaining = {(each.location, each.rule) for each in done.after.errors}
        lines = [f"Accepted in {done.path}, as {listed(done.added)}:"]
        lines += [f"  {gate.summary}" for gate in done.after.gates if gate.accepted]
        lines += [
            f"  {each.location}: {each.message}"
            for each in done.before.errors
            if (each.location, each.rule) not in remaining
        ]
        if done.dropped:
            lines.append(f"Dropped, as merged or outdated: {listed(done.dropped)}.")
        lines.append(f"Commit {done.path} with the change.")
    if not done.after:
        lines.append(
            f"What is left cannot be accepted, and `annogate check` lists it. {done.after.verdict}"
        )
    print("\n".join(map(log_line, lines)))
    return PASSED if done.after else FAILED
