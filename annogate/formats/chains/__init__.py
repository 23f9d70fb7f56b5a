"""What the formats that hold coreference share. This is no format itself."""

from bisect import insort
from collections.abc import Callable, Sequence

from annogate.findings import Fault
from annogate.formats.chains import faults
from annogate.model import Chains, Entity

Report = Callable[[Fault, int], None]
"""Reports a fault at a mention, given its index."""


def checked_chains(
    mentions: Sequence[Entity], ids: Sequence[str], text: str, report: Report
) -> Chains:
    """The chains, once repeated and crossing mentions have been reported."""
    first: dict[Entity, int] = {}
    for index, mention in enumerate(mentions):
        if (earlier := first.setdefault(mention, index)) != index:
            fault = faults.repeated_mention(mention.covered(text), ids[index], ids[earlier])
            report(fault, index)
    _report_crossing(first, text, report)
    return Chains(mentions, ids)


def _report_crossing(indices: dict[Entity, int], text: str, report: Report) -> None:
    # A mention with a gap may well enclose part of another. Of two that start together, the
    # longer comes first.
    spans = sorted([(m.start, -m.end, index) for m, index in indices.items() if not m.fragments])
    # The mentions that are open, as their negated end and their start: the next to close is last.
    open_mentions: list[tuple[int, int]] = []
    for start, negated_end, index in spans:
        while open_mentions and -open_mentions[-1][0] <= start:
            open_mentions.pop()
        if open_mentions and open_mentions[-1][0] > negated_end:
            other = text[open_mentions[-1][1] : -open_mentions[-1][0]]
            report(faults.crossing_mentions(text[start:-negated_end], other), index)
            insort(open_mentions, (negated_end, start))
        else:
            open_mentions.append((negated_end, start))
