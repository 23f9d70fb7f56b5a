"""Merging brat's standoff lines."""

import re
from collections.abc import Iterable, Iterator, Mapping

from annogate.formats.brat.editing import ENTITY_LINE, ID, references, standoff_paths
from annogate.formats.brat.files import text_path
from annogate.formats.merging import BASE, OURS, THEIRS, Job, Three
from annogate.formats.shared_runs import line_end, shared_runs
from annogate.formats.span_placing import Placer
from annogate.formats.standoff_merging import SPANS, Entry, Item, Values, merge_items
from annogate.model import Span
from annogate.paths import split_suffix
from annogate.text.lines import lines_of
from annogate.wording import quoted

_NOUNS = {"R": "relation", "E": "event", "A": "attribute", "N": "normalization", "#": "note"}
_OWN_ID = re.compile(r"\n[ \t]*(\S+)")
_LINK_LINE = re.compile(r"\n[^T\n].*")
_LABEL, _REST = "\0label", "\0rest"


def merge(job: Job) -> dict[str, str]:
    paths = standoff_paths(job.path, job.source)
    placer = Placer(*job.companion(text_path(split_suffix(job.path)[0], job.source.is_file)))
    items: Three[list[Item]] = Three([], [], [])
    for path, pieces in _pieces({x: job.texts(x) for x in paths}, is_text_edited=placer.is_edited):
        for side, own in enumerate(items):
            own += [_item(path, piece, side, placer) for piece in pieces[side]]

    def used(kind: str) -> list[str]:
        return _ids(text for path in paths for text in job.texts(path))

    merged: dict[str, list[str]] = {path: [] for path in paths}
    for entry, values in merge_items(job, items, used):
        merged[entry.item.source[0]].append(_line(entry, values))
    return {path: "".join(lines) for path, lines in merged.items()}


def _ids(texts: Iterable[str]) -> list[str]:
    return _OWN_ID.findall("\n".join(["", *texts]))


def _pieces(
    texts: Mapping[str, Three[str]], *, is_text_edited: bool
) -> Iterator[tuple[str, Three[list[str]]]]:
    """The lines, with those in a row that no change bears on joined into one piece."""
    if is_text_edited:
        yield from ((path, each.map(lines_of)) for path, each in texts.items())
        return
    parts = [(path, *part) for path, own in texts.items() for part in shared_runs(own, line_end)]
    ids = set(_ids(text for _, changed, _ in parts for text in changed))
    for path, changed, shared in parts:
        pieces, start = list[str](), 0
        for link in _LINK_LINE.finditer(f"\n{shared}"):
            if not ids.isdisjoint(link[0].replace(":", " ").split()):
                pieces += shared[start : link.start()], shared[link.start() : link.end()]
                start = link.end()
        pieces = list(filter(None, [*pieces, shared[start:]]))
        yield path, Three(*(lines_of(text) + pieces for text in changed))


def _item(path: str, line: str, side: int, placer: Placer) -> Item:
    source = path, line
    words = line.split() if line.find("\n") == len(line) - 1 else []
    if len(words) < 2 or not ID.fullmatch(words[0]):
        return Item(kind="", values={_REST: line.strip()}, words="a line", source=source)
    name, kind = words[0], words[0][0].replace("M", "A")
    if kind == "T" and (found := ENTITY_LINE.match(line)):
        spans, quote = _spans(found["offsets"]), found["quote"].rstrip("\r")
        return Item(
            kind=kind,
            name=("", name),
            placement=placer.place(side, spans, quote),
            values={_LABEL: found["label"]},
            words=f"{found['label']} {quoted(quote)}",
            source=source,
        )
    label = words[1].rpartition(":")[0] if kind == "E" else words[1]
    targets = {role: line[start:end] for role, start, end in _roles(line)}
    last = max((end for _, _, end in _roles(line)), default=0)
    return Item(
        kind=kind,
        name=None if kind == "*" else ("", name),
        values={_LABEL: label, _REST: " ".join(line[last:].split())},
        references={role: ("", target) for role, target in targets.items()},
        slot=label if kind in "AN#" else None,
        is_exclusive=kind in "AR",
        words=f"the {_NOUNS.get(kind, 'line')} {quoted(' '.join(words[1:]))}",
        source=source,
    )


def _roles(line: str) -> Iterator[tuple[str, int, int]]:
    """As `references`, with a role that is the line's only one of that name."""
    seen: set[str] = set()
    for role, start, end in references(line):
        if not seen and line.lstrip().startswith("E"):
            role = ""  # What stands before the trigger is the event's type.
        while role in seen:
            role += "\0"
        seen.add(role)
        yield role, start, end


def _spans(offsets: str) -> tuple[Span, ...]:
    numbers = [int(each[:20]) for each in re.findall(r"-?\d+", offsets)]
    return tuple(zip(numbers[::2], numbers[1::2], strict=True))


def _line(entry: Entry, values: Values) -> str:
    """A version's own line, with only that rewritten which differs."""

    def version_with(key: str) -> tuple[str, Values]:
        sides = (side for side in (OURS, THEIRS, BASE) if entry.said[side] is not None)
        side = max(sides, key=lambda each: (entry.said[each] or {}).get(key) == values.get(key))
        return (entry.items[side] or entry.item).source[1], entry.said[side] or {}

    if not entry.item.kind:
        return str(entry.item.source[1])
    line, said = version_with(SPANS if SPANS in values else _REST)
    name, label = list(re.finditer(r"\S+", line))[:2]
    edits = {name.span(): entry.name or name[0]}
    edits[label.start(), label.start() + len(said[_LABEL])] = values[_LABEL]
    placement = entry.placement(values) if SPANS in values else None
    if placement and (found := ENTITY_LINE.match(line)):
        if placement.spans != _spans(found["offsets"]):
            edits[found.span("offsets")] = ";".join(f"{a} {b}" for a, b in placement.spans)
    elif not placement:
        edits |= _reference_edits(line, values)
    for (start, end), replacement in sorted(edits.items(), reverse=True):
        line = line[:start] + replacement + line[end:]
    return line


def _reference_edits(line: str, values: Values) -> Mapping[Span, str]:
    targets = {
        role: target.name if isinstance(target, Entry) else target[1]
        for role, target in values.items()
        if role not in (_LABEL, _REST)
    }
    edits, last = {}, len(line.rstrip())
    for role, start, last in _roles(line):
        if role in targets:
            edits[start, last] = targets.pop(role)
        else:
            edits[len(re.sub(r"\s\S*$", "", line[:start])), last] = ""
    named = ((role.rstrip("\0"), target) for role, target in targets.items())
    edits[last, last] = "".join(f" {role}:{name}" if role else f" {name}" for role, name in named)
    return edits
