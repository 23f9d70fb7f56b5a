"""How reports choose and word findings and differences, before any escaping."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Literal, TypeVar

from annogate.findings import Finding
from annogate.layers import MISSED, SPURIOUS, layer_named
from annogate.outcome import Comparison, Gate, Outcome, Read
from annogate.scores.differences import Difference, Mention
from annogate.wording import counted, listed, visible

DISAGREEMENTS = {MISSED: "first only", SPURIOUS: "second only"}
"""The kinds of difference between two annotators, neither of whom is the gold."""

_Item = TypeVar("_Item")
_RELABELLINGS_NAMED = 5


def in_turns(items: Sequence[_Item], most: int, group_of: Callable[[_Item], str]) -> list[_Item]:
    """A few, in order, chosen so that a group with thousands does not crowd out the others."""
    positions: defaultdict[str, list[int]] = defaultdict(list)
    for position, group in enumerate(map(group_of, items)):
        if len(own := positions[group]) < most:
            own.append(position)
    # The first of every group, then the second of every group, and so on.
    by_turn = sorted(each for own in positions.values() for each in enumerate(own))
    chosen = sorted(position for _, position in by_turn[:most])
    return [items[position] for position in chosen]


def varied(findings: Sequence[Finding], most: int) -> list[Finding]:
    """A few, from as many rules as possible."""
    return in_turns(findings, most, attrgetter("rule"))


def severity_of(finding: Finding) -> Literal["error", "warning", "old fault"]:
    return "old fault" if finding.excused else finding.severity


def by_rule(findings: Sequence[Finding]) -> str:
    counts = Counter([each.rule for each in findings])
    return ", ".join(f"{count:,} {rule}" for rule, count in counts.most_common())


def missed_gates(outcome: Outcome) -> list[Gate]:
    return [gate for gate in outcome.gates if not gate.passed]


def has_several_gated(outcome: Outcome) -> bool:
    """Whether thresholds apply to more than one comparison, so that each must name its own."""
    return len({gate.comparison for gate in outcome.gates}) > 1


def way_of_reading(read: Read) -> str:
    """`2 files as FORMAT (scheme iob2): 40 documents, entities 95 from "ner"; ignored "pos"`."""
    files = read.paths[0] if len(read.paths) == 1 else counted(len(read.paths), "file")
    head = f"{files} as {read.format}"
    if read.choices:
        head += f" ({', '.join(f'{key} {value}' for key, value in read.choices.items())})"
    counts = [counted(read.documents, "document")]
    for layer in {**read.layers, **read.annotations}:
        count = f"{layer} {read.annotations.get(layer, 0):,}"
        if layer in read.layers:
            counts.append(f"{count} from {_field(read.layers[layer])}")
        elif read.annotations[layer]:
            counts.append(count)
    ignored = f"; ignored {listed(map(_field, read.ignored))}" if read.ignored else ""
    return f"{head}: {', '.join(counts)}{ignored}"


def _field(name: str) -> str:
    return f"column {name}" if name.isdecimal() else f'"{name}"'


def signature(comparison: Comparison) -> str:
    """With the readers' choices that it does not have already."""
    choices = (f"{key}={choice}" for key, choice in comparison.reading.items())
    others = (each for each in choices if f" {each} " not in f" {comparison.signature} ")
    return " ".join([comparison.signature, *others])


def new_and_renamed(comparison: Comparison, most: int, arrow: str) -> Iterator[str]:
    if new := comparison.new_documents:
        yield f"{counted(len(new), 'new document')}, not scored: {listed(new, most)}"
    if renamed := [f"{before} {arrow} {after}" for before, after in comparison.renamed]:
        yield f"{counted(len(renamed), 'document')} renamed: {listed(renamed, most)}"


def notes(comparison: Comparison) -> Iterator[str]:
    if layers := comparison.left_out:
        yield f"not scored, as the output has no column or field for it: {listed(layers)}"
    yield from comparison.notes


def regressions(outcome: Outcome, comparison: Comparison) -> list[tuple[str, list[Difference]]]:
    """What is newly broken and newly fixed, each under its heading, if the model missed a
    threshold."""
    gates = (gate for gate in outcome.gates if gate.comparison == comparison.name)
    if all(gate.is_met for gate in gates):
        return []
    lists = {"newly broken": comparison.newly_broken, "newly fixed": comparison.newly_fixed}
    return [(heading, each) for heading, each in lists.items() if each]


def kind_of(
    comparison: Comparison, difference: Difference, names: Mapping[str, str] | None = None
) -> str:
    """`names` has a report's own words for some kinds."""
    kind = comparison.kind_name(difference.kind, difference.layer)
    return names.get(kind, kind) if names else kind


def by_kind(comparison: Comparison, names: Mapping[str, str] | None = None) -> str:
    """`80 words reattached, 3 added`. It holds no users' text."""
    is_change = comparison.mode.follows_edits
    kinds = Counter(
        (layer_named(each.layer).noun if is_change else "", kind_of(comparison, each, names))
        for each in comparison.differences
    )
    return ", ".join(
        f"{counted(count, noun) if noun else f'{count:,}'} {kind}"
        for (noun, kind), count in kinds.most_common()
    )


def relabellings(comparison: Comparison) -> str:
    """`root to ccomp 40 times`: the commonest changes of label that occur more than once."""
    changes = Counter(
        (each.layer, each.gold.label, each.predicted.label)
        for each in comparison.differences
        if each.gold and each.predicted and each.gold.label != each.predicted.label
    )
    # Two layers may repeat one another, as a treebank's tree and its enhanced graph do.
    lines = dict.fromkeys(
        f"{old} to {new} {count:,} times"
        for (_, old, new), count in changes.most_common(_RELABELLINGS_NAMED)
        if count > 1
    )
    return ", ".join(lines)


def underlined(finding: Finding) -> tuple[str, str] | None:
    """The source line and the carets that go under it."""
    excerpt = finding.excerpt.replace("\t", " ")
    if not excerpt.strip():
        return None
    start, end = finding.underline
    if end <= start:
        start, end = len(excerpt) - len(excerpt.lstrip()), len(excerpt.rstrip())
    indent, marked = width(visible(excerpt[:start])), width(visible(excerpt[start:end]))
    return visible(excerpt), " " * indent + "^" * max(1, marked)


def source_lines(finding: Finding) -> list[str]:
    """The underlined source line, behind its number."""
    lines, number = underlined(finding), str(finding.line)
    return [f"{number} | {lines[0]}", f"{' ' * len(number)} | {lines[1]}"] if lines else []


def location(mention: Mention) -> str:
    return f"{mention.path}:{mention.line}" if mention.line else mention.path


def in_context(mention: Mention) -> str:
    return mention.text if mention.is_link else f"{mention.before}[{mention.text}]{mention.after}"


def shortened(text: str, most: int) -> str:
    """On one line, and without its middle if it is long."""
    text = visible(text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-(most // 2) + 1 :]}"


def width(text: str) -> int:
    """In a terminal's cells."""
    if text.isascii():
        return len(text)
    wide = sum(unicodedata.east_asian_width(each) in "WF" for each in text)
    return len(text) + wide - sum(unicodedata.category(each) in ("Mn", "Me", "Cf") for each in text)
