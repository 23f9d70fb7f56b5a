"""The report for people: findings, scores, and a last line with the verdict."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from annogate.findings import Finding
from annogate.layers import INEXACT, MISSED, SPURIOUS
from annogate.log_lines import log_line
from annogate.outcome import Agreement, Comparison, Outcome
from annogate.reports import listing, tables
from annogate.scores.differences import Difference, Mention
from annogate.wording import counted

_ERRORS_SHOWN = 30
WARNINGS_SHOWN = 6
_WARNINGS_PER_RULE = 3
_GATES_SHOWN = 6
_NAMES_SHOWN = 5
_ROWS_SHOWN = 30
_LINES_SHOWN = 10
"""Of the files not read, and of what is newly broken or fixed."""
_WIDEST_CELL = 200
_COLOURS = {"bold": "1", "dim": "2", "error": "1;31", "warning": "33", "good": "1;32"}
_OUTPUT_KINDS = {MISSED: "false negative", SPURIOUS: "false positive"}


class Terminal:
    def __init__(self, *, colour: bool = False, verbose: bool = False) -> None:
        self._colour, self._verbose = colour, verbose

    def render(self, outcome: Outcome) -> str:
        blocks = [list(self._reading(outcome)), *self._findings(outcome)]
        if outcome.agreement:
            blocks += self._agreement(outcome, outcome.agreement)
        else:
            for comparison in outcome.comparisons:
                if self._verbose or not outcome.ranking:
                    blocks += self._regressions(outcome, comparison)
                    blocks += self._comparison(comparison)
        if outcome.ranking:
            signature = self._line(f"signature: {outcome.comparisons[0].signature}", "dim")
            blocks.append([*self._table(tables.ranking_table(outcome)), signature])
        blocks.append(list(self._gates(outcome)))
        verdict = self._line(outcome.verdict, "good" if outcome.passed else "error")
        blocks.append([*map(self._line, outcome.notes), verdict])
        return _joined(blocks)

    def render_findings(self, outcome: Outcome) -> str:
        """The findings alone, for a command whose standard output is spoken for."""
        return _joined([*self._findings(outcome)]).lstrip("\n")

    def render_changes(self, outcome: Outcome) -> str:
        """What `annogate diff` prints."""
        blocks = [list(self._reading(outcome))]
        for comparison in outcome.comparisons:
            title = self._line(f"{comparison.name} since {comparison.baseline}", "bold")
            blocks.append([title, *map(self._line, comparison.summary)])
            blocks += self._differences(comparison)
            blocks.append(self._table(tables.label_count_table(comparison)))
            blocks.append([*self._remarks(comparison), *map(self._line, _totals(comparison))])
        return _joined(blocks)

    def render_tables(self, shown: Sequence[tables.Table], outcome: Outcome) -> str:
        """Any tables, below the account of what was read."""
        return _joined([list(self._reading(outcome)), *map(self._table, shown)])

    def _line(self, text: str, style: str | None = None) -> str:
        """All text passes through here, so none can move the cursor or command a CI runner."""
        text = log_line(text)
        return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if style and self._colour else text

    def _reading(self, outcome: Outcome) -> Iterator[str]:
        for read in outcome.read:
            yield self._line(f"read {listing.way_of_reading(read)}", "dim")
        unread = outcome.unread if self._verbose else outcome.unread[:_LINES_SHOWN]
        for each in unread:
            yield self._line(f"not read: {each.path}: {each.cause}", "warning")
        if hidden := len(outcome.unread) - len(unread):
            yield f"{hidden:,} more not read; -v lists them."

    def _regressions(self, outcome: Outcome, comparison: Comparison) -> Iterator[list[str]]:
        for heading, differences in listing.regressions(outcome, comparison):
            shown = differences
            if not self._verbose:
                shown = listing.in_turns(differences, _LINES_SHOWN, lambda d: d.mention.label)
            lines = [self._line(f"{len(differences):,} {heading} in {comparison.name}", "bold")]
            tense = "was " if differences is comparison.newly_fixed else ""
            lines += [self._difference(comparison, each, _OUTPUT_KINDS, tense) for each in shown]
            if hidden := len(differences) - len(shown):
                lines.append(f"  ({hidden:,} more; -v lists them)")
            yield lines

    def _findings(self, outcome: Outcome) -> Iterator[list[str]]:
        errors, warnings = outcome.errors, outcome.warnings
        unexcused = errors + warnings
        if self._verbose:
            warnings = [each for each in outcome.findings if each.severity == "warning"]
        else:
            errors = listing.varied(errors, _ERRORS_SHOWN)
            # Every rule gets a warning, however many rules there are.
            rules = len({each.rule for each in warnings})
            most = max(rules, min(WARNINGS_SHOWN, _WARNINGS_PER_RULE * rules))
            warnings = listing.varied(warnings, most)
        # Errors go last, where a log that has scrolled still shows them.
        yield from map(self._finding, warnings + errors)
        if (hidden := len(unexcused) - len(errors) - len(warnings)) > 0:
            by_rule = listing.by_rule(unexcused)
            yield [self._line(f"{hidden:,} more not shown; -v lists them. In all: {by_rule}.")]

    def _finding(self, finding: Finding) -> list[str]:
        lines = [
            self._line(f"{finding.location}: ", "bold")
            + self._line(f"{listing.severity_of(finding)}[{finding.rule}]", finding.severity)
            + self._line(f" {finding.message}")
        ]
        if source := listing.underlined(finding):
            gutter = f"{finding.line:>6}"
            lines.append(self._line(f"{gutter} | ", "dim") + self._line(source[0]))
            carets = self._line(source[1], finding.severity)
            lines.append(self._line(f"{' ' * len(gutter)} | ", "dim") + carets)
        return [*lines, self._line(f"  next: {finding.hint}", "dim")]

    def _comparison(self, comparison: Comparison) -> Iterator[list[str]]:
        if comparison.skipped:
            yield [self._line(f"{comparison.name}: comparison skipped, as {comparison.skipped}")]
            return
        title = f"{comparison.name} against {comparison.baseline}"
        if comparison.name == comparison.baseline:
            title = comparison.name
        yield [self._line(title, "bold"), *map(self._line, comparison.summary)]
        if self._verbose:
            yield from self._differences(comparison)
            for layer in comparison.analysis:
                yield from map(self._table, tables.analysis_tables(comparison, layer))
        for layer, table in tables.layer_tables(comparison).items():
            micro = comparison.layers[layer].micro
            is_unchanged = comparison.mode.follows_edits and not (micro.fp or micro.fn)
            if is_unchanged and not self._verbose:
                yield [self._line(f"{layer}: all {micro.support:,} unchanged")]
            else:
                yield self._table(table)
        yield self._table(tables.slice_table(comparison))
        yield [
            *tables.metric_lines(comparison),
            *self._remarks(comparison),
            self._line(f"signature: {listing.signature(comparison)}", "dim"),
        ]

    def _remarks(self, comparison: Comparison) -> Iterator[str]:
        most = len(comparison.new_documents + comparison.renamed) if self._verbose else _NAMES_SHOWN
        yield from map(self._line, listing.new_and_renamed(comparison, most, "->"))
        yield from map(self._line, listing.notes(comparison))

    def _agreement(self, outcome: Outcome, agreement: Agreement) -> Iterator[list[str]]:
        if self._verbose:
            for comparison in outcome.comparisons:
                yield [self._line(comparison.name, "bold")]
                yield from self._differences(comparison, listing.DISAGREEMENTS)
        yield from map(self._table, tables.agreement_tables(outcome, agreement))
        lines = tables.agreement_lines(agreement)
        lines.append(self._line(f"signature: {outcome.comparisons[0].signature}", "dim"))
        yield lines if self._verbose else [*lines, "-v lists the disagreements."]

    def _differences(
        self, comparison: Comparison, names: dict[str, str] = _OUTPUT_KINDS
    ) -> Iterator[list[str]]:
        for document, differences in groupby(comparison.differences, lambda each: each.document):
            lines = (self._difference(comparison, each, names) for each in differences)
            yield [self._line(document, "bold"), *lines]

    def _difference(
        self, comparison: Comparison, difference: Difference, names: dict[str, str], tense: str = ""
    ) -> str:
        kind, mention = listing.kind_of(comparison, difference, names), difference.mention
        sentence = f" in {mention.sentence}" if mention.sentence else ""
        style = "dim" if difference.kind == INEXACT else "warning"
        return (
            self._line(f"  {listing.location(mention)}: ", "dim")
            + self._line(tense + kind, style)
            + self._line(f" {_sides(difference)}{sentence}")
        )

    def _gates(self, outcome: Outcome) -> Iterator[str]:
        several = listing.has_several_gated(outcome)
        # Of many, the ones worth a line are those that failed, or would have but for an excuse.
        few = self._verbose or len(outcome.gates) <= _GATES_SHOWN
        for gate in outcome.gates:
            if few or not gate.is_met or gate.note:
                mark = self._line("ok  ", "good") if gate.passed else self._line("FAIL", "error")
                text = f"{gate.comparison}: {gate.summary}" if several else gate.summary
                yield mark + self._line(f" {text}")
        if listing.missed_gates(outcome) and not self._verbose and not outcome.agreement:
            yield "Add -v to see each difference in context, or --html FILE to browse them."

    def _table(self, table: tables.Table) -> list[str]:
        if not table.rows:
            return []
        body = len(table.rows) - table.totals
        cut = 0 if self._verbose else max(0, body - _ROWS_SHOWN)
        rows = [table.header, *table.rows[: body - cut], *table.rows[body:]]
        rows = [[listing.shortened(cell, _WIDEST_CELL) for cell in row] for row in rows]
        widths = [max(map(listing.width, column)) for column in zip(*rows, strict=True)]

        def line(row: Sequence[str]) -> str:
            cells = []
            for column, cell in enumerate(row):
                padding = " " * (widths[column] - listing.width(cell))
                cells.append(cell + padding if column < table.text_columns else padding + cell)
            return "  ".join(cells).rstrip()

        first_total = len(rows) - table.totals
        lines = [
            self._line(line(row), None if 0 < number < first_total else "bold")
            for number, row in enumerate(rows)
        ]
        if cut:
            lines.insert(first_total, f"({cut:,} more; -v lists them)")
        return lines


def _joined(blocks: list[list[str]]) -> str:
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _totals(comparison: Comparison) -> list[str]:
    """The last line of a change, unless its summary has said all."""
    parts = [listing.by_kind(comparison), listing.relabellings(comparison)]
    if edits := comparison.metrics.get("tree_distance"):
        parts.append(counted(int(edits), "tree edit"))
    if any(parts):
        return ["; ".join(filter(None, parts))]
    return [] if comparison.summary else ["No annotation changed."]


def _sides(difference: Difference) -> str:
    """Gold, then predicted. Words that the two share are given once."""
    gold, predicted = difference.gold, difference.predicted
    if not (gold and predicted):
        return _in_context(difference.mention)
    if listing.in_context(gold) == listing.in_context(predicted):
        return f"{gold.label} -> {_in_context(predicted)}"
    return f"{_in_context(gold)} -> {_in_context(predicted)}"


def _in_context(mention: Mention) -> str:
    gap = "" if mention.is_link else " "
    return f"{mention.label}{gap}{listing.in_context(mention)}"
