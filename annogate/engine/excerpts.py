"""Giving findings their source line and column, which are worked out only now."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection
from operator import attrgetter

from annogate.findings import Finding
from annogate.formats.reading import Reading, Side

_WIDTH = 120
_PLACE = attrgetter("path", "line")
_WORD = re.compile(r"\w")


def attach_excerpts(
    side: Side, without: Collection[str] = (), warnings_shown: int | None = None
) -> list[Finding]:
    """`without` are the files that have no lines to show."""
    findings = side.log.findings
    by_file: defaultdict[str, defaultdict[int, list[Finding]]] = defaultdict(
        lambda: defaultdict(list)
    )
    shown = findings if warnings_shown is None else _shown(findings, warnings_shown)
    for finding in shown:
        if finding.line and finding.path not in without:
            by_file[finding.path][finding.line].append(finding)
    if not by_file:
        return findings
    # The faults of reading a file again have been reported already.
    quiet = Side(side.source, side.settings)
    for path, by_line in by_file.items():
        for number, line in Reading(quiet, path).lines_at(sorted(by_line)):
            if "\0" not in line:
                for finding in by_line[number]:
                    _attach(finding, line)
    return findings


def _shown(findings: list[Finding], most: int) -> list[Finding]:
    """The errors, and the first warnings of each rule with any others on their lines."""
    shown: list[Finding] = []
    by_rule: defaultdict[str, list[Finding]] = defaultdict(list)
    for each in findings:
        if each.severity == "warning" and each.line:
            by_rule[each.rule].append(each)
        else:
            shown.append(each)
    for warnings in by_rule.values():
        warnings.sort(key=_PLACE)
        last = _PLACE(warnings[:most][-1])
        shown += warnings[: bisect_right(warnings, last, key=_PLACE)]
    return shown


def _attach(finding: Finding, line: str) -> None:
    start, length = (finding.column - 1, 1) if finding.column else (0, 0)
    # A line may be a whole JSON file, with the same mark all over it.
    if finding.mark and (found := _find(finding.mark, line, start, start + 10 * _WIDTH)) >= 0:
        start, length = found, len(finding.mark)
    first = max(0, start - _WIDTH // 3) if len(line) > _WIDTH else 0
    excerpt = line[first : first + _WIDTH].rstrip("\r")
    finding.column, finding.excerpt = start + 1, excerpt
    finding.underline = start - first, min(start - first + length, len(excerpt))


def _find(mark: str, line: str, start: int, end: int) -> int:
    """The first place where the mark stands as a whole word, or else anywhere."""
    first = position = line.find(mark, start, end)
    if first == line.rfind(mark, start, end):
        return first
    while position >= 0:
        after = position + len(mark)
        if not _WORD.search(line[max(start, position - 1) : position] + line[after : after + 1]):
            return position
        position = line.find(mark, position + 1, end)
    return first
