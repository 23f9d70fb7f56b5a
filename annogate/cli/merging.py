"""`merge` and `convert`, and what `agree --merge` adds."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from annogate.cli import FAILED, PASSED
from annogate.errors import CannotJudge
from annogate.log_lines import log_line
from annogate.wording import counted, listed

if TYPE_CHECKING:
    from annogate.commands.convert import Conversion
    from annogate.commands.merge import MergeOutcome
    from annogate.outcome import Outcome

_FILES_NAMED = 20


def merge(context: typer.Context, **flags: Any) -> None:
    """Merge annotations by meaning, in a merge, rebase or cherry-pick that has stopped.

    After a merge commit, it mends the work tree. Exits 1 if a conflict is left for a person.

    As a merge driver, it merges BASE, OURS and THEIRS, and writes the result to OURS.

    \b
    annogate merge
    annogate merge %O %A %B --path %P
    """
    from annogate.cli.running import Invocation
    from annogate.commands.merge import merge_versions, merge_work_tree
    from annogate.paths import relative

    versions, path = context.args, flags.pop("path", None)
    if len(versions) != (3 if versions or path else 0):
        raise CannotJudge("name no files, or three: annogate merge BASE OURS THEIRS --path PATH.")
    invocation = Invocation([path or versions[1]] if versions else [], flags)
    with invocation.project(writes=True) as (project, named):
        if versions:
            outcome = merge_versions(project, versions, relative(named[0]))
        else:
            outcome = merge_work_tree(project)
    lines = _outcome_lines(outcome, is_driver=bool(versions))
    _print(lines)
    raise typer.Exit(PASSED if outcome.is_settled else FAILED)


def convert(
    source: Annotated[str, typer.Argument(metavar="IN", help="A file or a folder.")],
    out: Annotated[str, typer.Argument(metavar="OUT", help="A new file or folder.")],
    to: Annotated[str, typer.Option("--to", metavar="FORMAT", help="The format to write.")],
    allow_loss: Annotated[
        bool, typer.Option("--allow-loss", help="Write it even if annotations are lost.")
    ] = False,
    **flags: Any,
) -> None:
    """Write a corpus in another format. If an annotation would be lost, write nothing and exit 1.

    \b
    annogate convert corpus train.jsonl --to spans
    annogate convert corpus train.conll --to conll --allow-loss
    """
    from annogate.cli.running import Invocation
    from annogate.commands.convert import convert_corpus

    with Invocation([source], flags).project(writes=True) as (project, named):
        conversion = convert_corpus(project, named[0], out, to, allow_loss=allow_loss)
    _print(_conversion_lines(conversion, out))
    raise typer.Exit(PASSED if conversion.is_written else FAILED)


def agree_and_merge(annotators: list[str], out: str, flags: dict[str, Any]) -> int:
    from msgspec import structs

    from annogate.cli.running import Invocation
    from annogate.commands.adjudicate import adjudicate
    from annogate.commands.output import require_vacant

    require_vacant(out)
    invocation = Invocation(annotators, flags)
    summary = f"{out} was not written, as the annotators' files have errors. Mend those first."

    def write_majority(outcome: "Outcome") -> None:
        nonlocal summary
        if not outcome.agreement or any(each.severity == "error" for each in outcome.findings):
            return
        with invocation.project(writes=True) as (project, named):
            written = adjudicate(project, named, out)
        outcome.agreement = structs.replace(outcome.agreement, disputes=written.disputes)
        left_out = sum(not each.is_kept for each in written.disputes)
        summary = (
            f"Wrote {counted(written.kept, 'annotation')} to {out}, and left out {left_out:,} "
        )
        summary += "that no majority has."
        if written.errors:
            summary += (
                f" That leaves {counted(written.errors, 'error')} to settle: annogate lint {out}"
            )

    code = invocation.run("agree", write_majority)
    print(log_line(summary), file=invocation.stream)
    return code


def _conversion_lines(conversion: "Conversion", out: str) -> Iterator[str]:
    if conversion.losses:
        yield "Lost:" if conversion.is_written else "Would be lost:"
    for loss in conversion.losses.values():
        yield f"  {loss.what}: {loss.count:,}, such as {loss.example}"
    if not conversion.is_written:
        yield "Nothing was written. Choose another format, or give --allow-loss."
        return
    sizes = counted(conversion.documents, "document"), counted(conversion.annotations, "annotation")
    yield f"Wrote {sizes[0]} with {sizes[1]} to {out}."
    if conversion.fields:
        yield f"Not annotations, so not written: {listed(sorted(conversion.fields))}."


def _print(lines: Iterator[str]) -> None:
    for line in lines:
        print(log_line(line))


def _outcome_lines(outcome: "MergeOutcome", *, is_driver: bool) -> Iterator[str]:
    settled = [each.path for each in outcome.files if each.is_settled]
    for each in outcome.files:
        if each.renumbered:
            yield f"{each.path}: ids that both sides used: {listed(each.renumbered, 5)}."
        yield from (f"{each.path}: conflict: {message}." for message in each.conflicts)
        if each.left:
            yield f"{each.path}: not merged: {each.left}."
    if is_driver:
        return
    if settled:
        verb = "Mended" if outcome.is_committed else "Merged and staged"
        yield f"{verb} {counted(len(settled), 'file')}: {listed(settled, _FILES_NAMED)}."
    if outcome.others:
        yield f"No annotations, so left to you: {listed(outcome.others, _FILES_NAMED)}."
    if not outcome.is_settled:
        left = len(outcome.files) - len(settled) + len(outcome.others)
        yield f"{counted(left, 'file')} left. Settle each by hand, then `git add` it."
    elif not settled:
        yield "Nothing to merge: no annotation file needs it."
    elif outcome.is_committed:
        yield "Nothing was committed. To add this to the merge: git commit --amend -a"
