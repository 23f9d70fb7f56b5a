"""`lint --fix` and `lint --diff`: make or show the fixes, and say what they are."""

from annogate.cli.running import Invocation
from annogate.errors import CannotJudge
from annogate.fixes.diff import unified_diff
from annogate.fixes.run import Fixes, fix_corpora
from annogate.log_lines import log_line
from annogate.wording import counted, listed, quoted


def fix_files(invocation: Invocation, *, preview: bool, unsafe: bool) -> None:
    with invocation.project(writes=True) as (project, named):
        fixes = fix_corpora(project, named, preview=preview, unsafe=unsafe)
    stream = invocation.stream
    for path, (before, after) in fixes.previews.items():
        # As bytes, since a text stream may change the line ends.
        stream.buffer.write("".join(unified_diff(path, before, after)).encode())
    if fixes.paths or fixes.left or not fixes.failures:
        print(log_line(_summary(fixes, preview)), file=stream, flush=True)
    if fixes.failures:
        others = len(fixes.failures) - 1
        more = f" {counted(others, 'other file')} could not be fixed either." if others else ""
        raise CannotJudge(fixes.failures[0] + more)


def _summary(fixes: Fixes, preview: bool) -> str:
    done = []
    for kind, count in sorted((+fixes.done).items()):
        noun, _, what = kind.partition(" ")
        done.append(f"{counted(count, noun)} {what}")
    verb = "Would fix" if preview else "Fixed"
    summary = f"{verb} {counted(len(fixes.paths), 'file')}: {', '.join(done)}."
    if not done:
        summary = f"{verb} nothing."
    for cause, paths in fixes.left.items():
        summary += f" Left alone, as {cause}: {listed(map(quoted, paths), 3)}."
    return summary
