"""JUnit XML for GitLab and Jenkins: a case for each threshold and each file."""

import html
from collections import Counter
from collections.abc import Iterator
from xml.etree import ElementTree

from junit_xml import TestCase, TestSuite

from annogate.findings import Finding
from annogate.outcome import Outcome
from annogate.reports import listing
from annogate.wording import counted, visible

# GitLab reads no file of 30 MB or more.
MOST_FILE_CASES = 50_000
MOST_DETAIL_BYTES = 15_000_000

_FINDINGS_PER_CASE = 50
_LONGEST_LINE = 2_000
_LONGEST_MESSAGE = 200


def render(outcome: Outcome) -> str:
    root = ElementTree.Element("testsuites", name="annogate")
    suites = {"thresholds": [*_threshold_cases(outcome)], "files": [*_file_cases(outcome)]}
    _make_names_unique([case for cases in suites.values() for case in cases])
    for name, cases in suites.items():
        for case in cases:
            # Jenkins splits a class name at its last dot, so it cannot be a path.
            case.classname = f"annogate.{name}"
        if cases:
            # The library's own writer adds `disabled`, which Jenkins's schema forbids.
            suite = TestSuite(f"annogate {name}", cases).build_xml_doc()
            del suite.attrib["disabled"]
            root.append(suite)
    for count in ("tests", "failures", "errors"):
        root.set(count, str(sum(int(suite.attrib[count]) for suite in root)))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _make_names_unique(cases: list[TestCase]) -> None:
    """GitLab keeps only the first case of each name."""
    taken: Counter[str] = Counter()
    for case in cases:
        name = first = visible(case.name)
        while name in taken:
            taken[first] += 1
            name = f"{first} ({taken[first]})"
        taken[name] = 1
        case.name = name


def _threshold_cases(outcome: Outcome) -> Iterator[TestCase]:
    for gate in outcome.gates:
        # No figure is in the name, by which a case is followed from build to build.
        case = TestCase(f"{gate.comparison}: {gate.figure}, {gate.setting}")
        summary = visible(gate.summary)
        if gate.passed:
            case.stdout = summary
        else:
            body = "\n".join([summary, *map(visible, outcome.notes)])
            case.add_failure_info(summary, body, "missed-threshold")
        yield case
    for comparison in outcome.comparisons:
        if comparison.skipped:
            case = TestCase(f"{comparison.name}: comparison")
            case.add_skipped_info(visible(comparison.skipped))
            yield case


def _file_cases(outcome: Outcome) -> Iterator[TestCase]:
    by_path: dict[str, list[Finding]] = {path: [] for path in outcome.files}
    by_path |= {each.path: [] for each in outcome.unread}
    for finding in outcome.findings:
        by_path.setdefault(finding.path, []).append(finding)
    # The worst files have first claim on the room.
    failing = {each.path for each in outcome.errors}
    paths = sorted(by_path, key=lambda path: (path not in failing, not by_path[path], path))
    cases = [(path, by_path[path]) for path in paths[:MOST_FILE_CASES]]
    if rest := paths[MOST_FILE_CASES:]:
        cases.append(("other files", [each for path in rest for each in by_path[path]]))
    if not cases:
        cases.append(("no file to check", []))  # Jenkins fails a build whose report has no case.

    ways = {path: read for read in outcome.read for path in read.paths}
    unread = {each.path: each.cause for each in outcome.unread}
    room = MOST_DETAIL_BYTES
    for name, findings in cases:
        case = _file_case(name, findings, _FINDINGS_PER_CASE if room > 0 else 0)
        if name in unread and not case.failures:
            case.add_skipped_info(visible(f"not read: {unread[name]}"))
        elif (way := ways.get(name)) and name == way.paths[0]:
            line = _escaped(f"read {listing.way_of_reading(way)}")
            case.stdout = "\n\n".join(filter(None, [line, case.stdout]))
        texts = [case.stdout, *(text for each in case.failures for text in each.values())]
        room -= sum(len(html.escape(text).encode()) for text in texts if text)
        yield case


def _file_case(name: str, findings: list[Finding], most: int) -> TestCase:
    errors = [each for each in findings if each.severity == "error"]
    warnings = [each for each in findings if each.severity != "error"]
    case = TestCase(name, stdout=_listed(sorted(warnings, key=lambda each: each.excused), most))
    if errors:
        message = counted(len(errors), "error")
        if len(errors) == 1 and most:
            message = listing.shortened(errors[0].message, _LONGEST_MESSAGE)
        case.add_failure_info(message, _listed(errors, most), errors[0].rule)
    return case


def _listed(findings: list[Finding], most: int) -> str:
    if not findings:
        return ""
    blocks = list(map(_finding, listing.varied(findings, most)))
    if len(findings) > most:
        blocks.append(f"{len(findings) - most:,} not shown. In all: {listing.by_rule(findings)}.")
    return "\n\n".join(blocks)


def _finding(finding: Finding) -> str:
    severity = listing.severity_of(finding)
    lines = [
        f"{finding.location}: {severity}[{finding.rule}] {finding.message}",
        *(f"  {line}" for line in listing.source_lines(finding)),
        f"  next: {finding.hint}",
    ]
    return "\n".join(map(_escaped, lines))


def _escaped(line: str) -> str:
    # This also spells out the characters that XML forbids.
    text = listing.shortened(line, _LONGEST_LINE)
    # Jenkins and GitLab read this marker in a case's output as a file to attach.
    return text.replace("[[ATTACHMENT|", "[[ATTACHMENT\\|")
