"""The findings, folded by rule."""

from collections.abc import Iterator, Sequence

from annogate.findings import Finding
from annogate.reports.html.markup import Markup, bdi, left_out, note, tag
from annogate.reports.listing import severity_of

PER_RULE = 100
_OPEN_UP_TO = 10
_SEVERITIES = ("error", "warning", "old fault")


def findings_of(findings: Sequence[Finding]) -> Iterator[Markup]:
    groups: dict[tuple[str, str], list[Finding]] = {}
    for each in findings:
        groups.setdefault((severity_of(each), each.rule), []).append(each)
    for severity, rule in sorted(groups, key=lambda key: (_SEVERITIES.index(key[0]), key[1])):
        group = groups[severity, rule]
        is_error = severity == "error"
        yield tag(
            "details",
            tag(
                "summary",
                tag("span", severity, class_="badge failed" if is_error else "badge"),
                " ",
                tag("h3", rule),
                " ",
                tag("span", f"{len(group):,}"),
            ),
            tag("ul", map(_finding, group[:PER_RULE]), class_="findings"),
            left_out(len(group) - PER_RULE, "finding"),
            class_="card",
            open="" if is_error and len(group) <= _OPEN_UP_TO else None,
        )


def _finding(finding: Finding) -> Markup:
    excerpt = finding.excerpt.replace("\t", " ")
    start, end = finding.underline
    marked = excerpt[:start], tag("mark", excerpt[start:end]), excerpt[end:]
    return tag(
        "li",
        tag("p", tag("code", bdi(finding.location)), " ", finding.message),
        tag("pre", marked if start < end else excerpt) if excerpt.strip() else None,
        note(f"Next: {finding.hint}"),
    )
