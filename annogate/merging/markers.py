"""Conflict markers, around the lines in which two ways to settle a merge differ."""

from collections import Counter

from annogate.formats.merging import OURS, Three
from annogate.formats.shared_runs import line_end, shared_runs
from annogate.text.lines import Change, changes, lines_of

START, MIDDLE, END = "<<<<<<< ours\n", "=======\n", ">>>>>>> theirs\n"
_MARKERS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")


class Variants:
    """A merged file twice: with its conflicts settled for ours, and for theirs."""

    def __init__(self, own: str, other: str, versions: Three[str]) -> None:
        self._own, self._versions = own, versions
        self._lines: list[str] = []
        self._disputed: list[tuple[int, int, list[str], list[str]]] = []
        """Stretches of the first variant's lines, with what each side has there."""
        if own != other:
            self._lines, others = lines_of(own), lines_of(other)
            self._disputed = [
                (x.start, x.end, self._lines[x.start : x.end], others[x.new_start : x.new_end])
                for x in changes(self._lines, others)
            ]

    def dispute(self, line: int, *, in_blocks: bool, has_ids: bool) -> bool:
        """Make a conflict of what the merge changed at a faulty line. False if it is one.

        With `in_blocks`, that is the whole sentence, from blank line to blank line.
        """
        lines = self._lines = self._lines or lines_of(self._own)
        start, end = min(line, len(lines)) - 1, min(line, len(lines))
        if in_blocks:
            while start and lines[start - 1].strip():
                start -= 1
            while end < len(lines) and lines[end].strip():
                end += 1
        if any(first < end and start < last for first, last, _, _ in self._disputed):
            return False
        own, other = (_counterpart(lines, lines_of(x), start, end) for x in self._versions[1:])
        if has_ids:
            # Its ids may have been renumbered, so their own line would mislead.
            own, other = ([], lines[start:end]) if own != lines[start:end] else (own, [])
        while own and other and own[0] == other[0] == lines[start]:
            own, other, start = own[1:], other[1:], start + 1
        while own and other and start < end and own[-1] == other[-1] == lines[end - 1]:
            own, other, end = own[:-1], other[:-1], end - 1
        self._disputed.append((start, end, own, other))
        return True

    def marked(self) -> str:
        if not self._disputed:
            return self._own
        parts, position = [], 0
        for start, end, own, other in sorted(self._disputed):
            parts += self._lines[position:start]
            parts += [START, *own, MIDDLE, *other, END]
            position = max(position, end)
        return "".join(parts + self._lines[position:])


def _counterpart(lines: list[str], version: list[str], start: int, end: int) -> list[str]:
    """What a version has in the place of a stretch of the merged lines."""
    found = changes(lines, version)
    return version[_position(found, start, is_end=False) : _position(found, end, is_end=True)]


def _position(found: list[Change], position: int, *, is_end: bool) -> int:
    growth = 0
    for change in found:
        if change.start > position or (change.start == position and not is_end):
            break
        if change.end > position:
            return min(change.new_start + position - change.start, change.new_end)
        growth = change.new_end - change.end
    return position + growth


def is_textual_merge(content: bytes, versions: Three[bytes]) -> bool:
    """Whether a file has just the lines that merging line by line gives, with any markers. If it
    has not, somebody has worked on it since."""
    texts = [each.decode("latin-1") for each in (*versions, content)]
    texts = [each if each[-1:] in "\n" else f"{each}\n" for each in texts]
    parts = [each for each, _ in shared_runs(texts, line_end)]
    base, ours, theirs, found = (
        Counter("".join(own).replace("\r\n", "\n").split("\n")[:-1])
        for own in zip(*parts, strict=True)
    )
    for line in found.keys() - ours.keys() - theirs.keys() - base.keys():
        # Git repeats the lines between two conflicts that are close together.
        if not (
            line.startswith(_MARKERS) or any(f"\n{line}{end}" in texts[OURS] for end in "\n\r")
        ):
            return False
    has_markers = any(line.startswith(_MARKERS[0]) for line in found)
    for line, _ in (found.items() ^ ours.items()) | (ours.items() ^ theirs.items()):
        own, other, old = ours[line], theirs[line], base[line]
        # What both sides added may be there once.
        least = max(own, other) if own > old < other else own + other - old
        if has_markers and old > 1:
            # Git writes once what the halves of a conflict start or end with, such as brackets.
            least = min(least, max(own, other) - old)
        if found[line] < least:
            return False
    return True
