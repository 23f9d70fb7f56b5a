"""The summary for a pull request: the verdict, thresholds and scores, then findings."""

from collections.abc import Iterator, Sequence

from annogate.findings import Finding
from annogate.outcome import Agreement, Comparison, Gate, Outcome, decimal
from annogate.reports import gfm, listing, tables
from annogate.reports.gfm import code, folded, joined, left_out, prose
from annogate.scores.differences import Difference
from annogate.wording import counted

MOST_BYTES = 64_000
"""GitHub refuses a comment of over 65,536 characters, and whoever posts this adds a few."""

_LIST_LENGTHS = (200, 100, 50, 25, 10, 3, 0)
_FEW = 10
"""A list of up to so many is shown unfolded."""
_FINDINGS_SHOWN = 50
_LOOSENED = "gate-loosened"


def render(outcome: Outcome) -> str:
    """Every other list shrinks to nothing before one missed threshold gives way."""
    missed = listing.missed_gates(outcome)
    lengths = [(most, len(missed)) for most in _LIST_LENGTHS]
    while (most_missed := lengths[-1][1]) > 0:
        lengths.append((0, most_missed // 2))
    texts = (joined(_blocks(outcome, missed, *each)) + "\n" for each in lengths)
    return next(text for text in texts if len(text.encode()) <= MOST_BYTES)


def _blocks(outcome: Outcome, missed: list[Gate], most: int, most_missed: int) -> Iterator[str]:
    if outcome.status:
        mark = "✅" if outcome.passed else "❌"
        yield f"## {mark} annogate: {outcome.status}\n\n{prose(outcome.reason)}"
    else:
        yield f"## annogate: {prose(outcome.verdict)}"
    yield _loosening([each for each in outcome.findings if each.rule == _LOOSENED], most)
    yield from _thresholds(outcome, missed, most, most_missed)
    yield from map(gfm.advice, outcome.notes[: max(most, 1)])
    yield left_out(len(outcome.notes) - max(most, 1), "note")
    yield from _regressions(outcome, most)

    if outcome.agreement:
        yield from _agreement(outcome, outcome.agreement, most)
    elif outcome.ranking:
        yield from _ranking(outcome, most)
    else:
        for comparison in outcome.comparisons[:most]:
            yield from _comparison(comparison, most)
        yield left_out(len(outcome.comparisons) - most, "comparison")
    yield from _findings(outcome, min(most, _FINDINGS_SHOWN))
    yield account(outcome, min(most, _FINDINGS_SHOWN))


def _loosening(findings: list[Finding], most: int) -> str:
    shown = findings[: max(most, 3)]
    lines = [f"- {code(each.location)}: {prose(each.message)}" for each in shown]
    if rest := left_out(len(findings) - len(shown), "change"):
        lines.append(f"- {rest}")
    head = ["[!WARNING]", "**The gate is looser than at the base.** Check that this is meant."]
    return "\n".join(f"> {line}" for line in head + lines) if findings else ""


def _thresholds(outcome: Outcome, missed: list[Gate], most: int, most_missed: int) -> Iterator[str]:
    several = listing.has_several_gated(outcome)

    def row(gate: Gate) -> list[str]:
        result = "✅ met" if gate.is_met else "⚠️ accepted" if gate.accepted else "❌ **missed**"
        return [
            f"{result} ({prose(gate.note)})" if gate.note else result,
            *([code(gate.comparison)] if several else []),
            prose(gate.figure),
            code(f"{gate.setting} = {gate.shown_threshold}"),
            gate.shown_value,
        ]

    def grid(gates: list[Gate]) -> str:
        header = ["result", *(["of"] if several else []), "figure", "threshold", "value"]
        return gfm.grid(header, map(row, gates), len(header) - 1)

    # Those that passed only by an excuse come first.
    passed = sorted((g for g in outcome.gates if g.passed), key=lambda g: g.is_met and not g.note)
    in_view = passed[: min(most, _FEW)]
    if len(passed) > _FEW:
        in_view = [gate for gate in in_view if gate.accepted or gate.note]
    yield grid(missed[:most_missed] + in_view)
    yield left_out(len(missed) - most_missed, "missed threshold")
    rest = passed[len(in_view) :]
    yield folded(
        f"{counted(len(rest), 'threshold')} passed",
        [grid(rest[:most]), left_out(len(rest) - most, "threshold")],
    )


def _comparison(comparison: Comparison, most: int) -> Iterator[str]:
    name, baseline = code(comparison.name), code(comparison.baseline)
    if comparison.skipped:
        yield f"### {name}\n\nComparison skipped, as {prose(comparison.skipped)}."
        return
    relation = "since" if comparison.mode.follows_edits else "against"
    yield f"### {name}" if name == baseline else f"### {name} {relation} {baseline}"
    lines = min(most, _FINDINGS_SHOWN)
    yield "\n".join(f"- {prose(line)}" for line in comparison.summary[:lines])
    yield left_out(len(comparison.summary) - lines, "line")
    is_same = comparison.mode.follows_edits and _is_unchanged(comparison)
    if not is_same:
        yield gfm.table(tables.summary_table(comparison, comparison.layers), max(most, _FEW))
    elif not comparison.summary:
        yield "No existing annotation changed."
    yield gfm.table(tables.slice_table(comparison), most)
    yield ", ".join(tables.metric_lines(comparison))
    yield from map(gfm.advice, listing.notes(comparison))
    yield _differences(comparison, most)
    if comparison.mode.follows_edits:
        yield from _change(comparison, most)
    if not is_same:
        scores = [gfm.table(each, most) for each in tables.layer_tables(comparison).values()]
        yield folded("Scores by label", [*scores, _signature(comparison)])
    if not comparison.mode.follows_edits:
        for layer in comparison.analysis:
            found = tables.analysis_tables(comparison, layer)
            summary = f"Error analysis: {gfm.in_summary(layer)}"
            yield folded(summary, (gfm.table(each, most) for each in found))


def _is_unchanged(comparison: Comparison) -> bool:
    micros = (each.micro for each in comparison.layers.values())
    return not comparison.differences and not any(each.fp or each.fn for each in micros)


def _signature(comparison: Comparison) -> str:
    return f"Signature: {code(listing.signature(comparison))}"


def _change(comparison: Comparison, most: int) -> Iterator[str]:
    counts = tables.label_count_table(comparison)
    is_short = len(counts.rows) <= _FEW
    yield folded("Label counts, before and after", [gfm.table(counts, most)], is_open=is_short)
    new, renamed = comparison.new_documents, comparison.renamed
    yield _bullets(
        f"{counted(len(new), 'new document')}, not scored", list(map(code, new[:most])), len(new)
    )
    yield _bullets(
        f"{counted(len(renamed), 'document')} renamed",
        [f"{code(before)} → {code(after)}" for before, after in renamed[:most]],
        len(renamed),
    )


def _bullets(
    summary: str, shown: list[str], total: int, noun: str = "document", *, is_open: bool = False
) -> str:
    bullets = "\n".join(f"- {each}" for each in shown)
    return folded(summary, [bullets, left_out(total - len(shown), noun)], is_open=is_open)


def _differences(comparison: Comparison, most: int, names: dict[str, str] | None = None) -> str:
    is_change, differences = comparison.mode.follows_edits, comparison.differences
    commonest = prose(listing.relabellings(comparison)) if is_change else ""
    return folded(
        f"{'Changes' if is_change else 'Differences'}: {listing.by_kind(comparison, names)}",
        [commonest, *_difference_list(comparison, differences, most, names)],
        is_open=is_change and len(differences) <= 2 * _FEW,
    )


def _regressions(outcome: Outcome, most: int) -> Iterator[str]:
    for comparison in outcome.comparisons[:most]:
        found = listing.regressions(outcome, comparison)
        if found:
            yield f"### What changed in {code(comparison.name)}"
        for heading, differences in found:
            blocks = _difference_list(comparison, differences, min(most, _FINDINGS_SHOWN))
            is_open = differences is comparison.newly_broken
            yield folded(f"{len(differences):,} {heading}", blocks, is_open=is_open)


def _difference_list(
    comparison: Comparison,
    differences: list[Difference],
    most: int,
    names: dict[str, str] | None = None,
) -> list[str]:
    is_change = comparison.mode.follows_edits
    rows, previous = [], None
    for each in listing.in_turns(differences, most, lambda each: each.document):
        document = code(each.document) if each.document != previous else ""
        # What was removed has a line only in the old file.
        line = each.mention.line if each.predicted or not is_change else None
        rows.append(
            [document, str(line or ""), listing.kind_of(comparison, each, names), *_sides(each)]
        )
        previous = each.document
    header = ["document", "line", "change" if is_change else "kind", "label", "text"]
    return [gfm.grid(header, rows, len(header)), left_out(len(differences) - most, "annotation")]


def account(outcome: Outcome, most: int = _FINDINGS_SHOWN) -> str:
    """What was not read, and how the rest was."""
    unread = [f"{code(each.path)}: {prose(each.cause)}" for each in outcome.unread[:most]]
    total = len(outcome.unread)
    not_read = _bullets(f"{counted(total, 'file')} not read", unread, total, "file", is_open=True)
    ways = [prose(listing.way_of_reading(each)) for each in outcome.read[:most]]
    return joined([not_read, _bullets("How the files were read", ways, len(outcome.read), "line")])


def _sides(difference: Difference) -> list[str]:
    """The label and the text in context: once if both sides have the same, else old and new."""
    mentions = [each for each in (difference.gold, difference.predicted) if each]
    labels = dict.fromkeys(code(each.label) for each in mentions)
    if len({each.text for each in mentions}) == 1 and len(labels) > 1:
        mentions = mentions[-1:]
    texts = dict.fromkeys(code(listing.in_context(each)) for each in mentions)
    text, sentence = " →<br>".join(texts), difference.mention.sentence
    return [" → ".join(labels), f"{text}<br>{code(sentence)}" if sentence else text]


def _ranking(outcome: Outcome, most: int) -> Iterator[str]:
    ranking, table = outcome.ranking, tables.ranking_table(outcome)
    yield f"### Ranking against {code(ranking[0].baseline)}"
    rows = [
        [str(each.rank), code(each.name), *row[1:]]
        for each, row in zip(ranking[:most], table.rows, strict=False)
    ]
    yield gfm.grid(["rank", "candidate", *map(gfm.cell, table.header[1:])], rows, 2)
    yield left_out(len(ranking) - most, "candidate")
    yield _signature(ranking[0])
    best = ranking[: min(most, _FEW)]
    details = [block for each in best for block in _comparison(each, min(most, _FEW))]
    yield folded("Each candidate", [*details, left_out(len(ranking) - len(best), "candidate")])


def _agreement(outcome: Outcome, agreement: Agreement, most: int) -> Iterator[str]:
    figures = f"Mean {gfm.cell(agreement.layer)} f1 **{decimal(agreement.mean_f1)}**"
    if agreement.alpha is not None:
        figures += f", Krippendorff's alpha **{decimal(agreement.alpha)}**"
    yield f"### Agreement\n\n{figures}"
    pairs, *means = tables.agreement_tables(outcome, agreement)
    yield gfm.table(pairs, most)
    if agreement.disputes:
        yield folded(counted(len(agreement.disputes), "dispute"), [gfm.table(means.pop(), most)])
    yield folded("By annotator, label and document", (gfm.table(each, most) for each in means))
    yield _signature(outcome.comparisons[0])
    differing = [each for each in outcome.comparisons if each.differences]
    for pair in differing[:most]:
        yield f"#### {code(pair.name)}"
        yield _differences(pair, most, listing.DISAGREEMENTS)
    yield left_out(len(differing) - most, "pair")


def _findings(outcome: Outcome, most: int) -> Iterator[str]:
    if not outcome.findings:
        return
    yield "### Findings"
    errors = outcome.errors
    yield _finding_list(errors, "error", most, is_open=len(errors) <= _FEW)
    yield _finding_list(outcome.warnings, "warning", most // 2, is_open=False)
    if old := [each for each in outcome.findings if each.excused]:
        yield f"{counted(len(old), 'old fault')} excused: {listing.by_rule(old)}."


def _finding_list(findings: Sequence[Finding], noun: str, most: int, *, is_open: bool) -> str:
    shown = listing.varied(findings, most)
    blocks = list(map(_finding, shown))
    if rest := left_out(len(findings) - len(shown), noun):
        blocks.append(f"{rest} Run annogate with `-v` to list them.")
    summary = f"{counted(len(findings), noun)}: {listing.by_rule(findings)}"
    return folded(summary, blocks, is_open=is_open)


def _finding(finding: Finding) -> str:
    head = f"- {code(finding.location)} **{finding.rule}**: {prose(finding.message)}"
    lines = [f"{head}<br>Next: {gfm.advice(finding.hint)}"]
    if source := listing.source_lines(finding):
        lines += ["```", *source, "```"]  # Behind its gutter, no line can close the fence.
    return "\n  ".join(lines)
