"""The sections that are plain lists: what changed, what regressed, and what was read."""

from collections.abc import Iterator

from annogate.outcome import Comparison, Outcome
from annogate.reports import listing, tables
from annogate.reports.html.documents import observe
from annogate.reports.html.markup import MOST_ROWS, Content, bdi, left_out, table_of, tag
from annogate.scores.differences import Difference
from annogate.wording import counted


def changes_of(outcome: Outcome) -> Iterator[Content]:
    changes = [each for each in outcome.comparisons if each.mode.follows_edits and not each.skipped]
    for comparison in changes:
        if len(changes) > 1:
            yield tag("p", bdi(comparison.name), class_="title")
        lines = comparison.summary or list(_counted_changes(comparison))
        if lines:
            yield tag("ul", [tag("li", line) for line in lines], class_="summary")
        elif outcome.unread:
            yield tag("p", "Nothing changed in the files that were read.")
        else:
            yield tag("p", "No annotation changed, and no text.")


def _counted_changes(comparison: Comparison) -> Iterator[str]:
    shown = comparison.observed.get(observe, [])
    counts = {
        "difference": sum(each.differences for each in shown),
        "edited sentence": sum(each.edits for each in shown),
        "new document": len(comparison.new_documents),
        "renamed document": len(comparison.renamed),
    }
    yield from (counted(number, noun) for noun, number in counts.items() if number)
    yield from comparison.notes


def regressions_of(outcome: Outcome) -> Iterator[Content]:
    for comparison in outcome.comparisons:
        for heading, differences in listing.regressions(outcome, comparison):
            shown = listing.in_turns(differences, MOST_ROWS, lambda each: each.mention.label)
            rows = [_row(comparison, each) for each in shown]
            yield tag(
                "details",
                tag(
                    "summary",
                    tag("h3", f"{len(differences):,} {heading} in ", bdi(comparison.name)),
                ),
                table_of(tables.Table(["where", "error", "gold", "predicted"], rows, 4)),
                left_out(len(differences) - len(shown), "difference"),
                class_="card",
                open="" if differences is comparison.newly_broken else None,
            )


def _row(comparison: Comparison, difference: Difference) -> list[str]:
    sides = [
        tag("span", tag("b", bdi(each.label)), " ", bdi(listing.in_context(each))) if each else "–"
        for each in (difference.gold, difference.predicted)
    ]
    return [listing.location(difference.mention), listing.kind_of(comparison, difference), *sides]


def files_of(outcome: Outcome) -> Iterator[Content]:
    rows = [[each.path, each.cause] for each in outcome.unread]
    yield table_of(tables.Table(["not read", "why"], rows, text_columns=2))
    if outcome.read:
        lines = [tag("li", f"Read {listing.way_of_reading(each)}") for each in outcome.read]
        yield tag("ul", lines[:MOST_ROWS], class_="summary")
        yield left_out(len(lines) - MOST_ROWS, "line")
