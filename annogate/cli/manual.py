"""The rules' manual, from their docstrings: for `annogate rule` and for docs/rules.md."""

import re

from msgspec import Struct

from annogate.catalog import find_rule, rules_by_heading
from annogate.errors import CannotJudge
from annogate.findings import RULES, Rule
from annogate.wording import quoted, suggestion


class Page(Struct, frozen=True):
    level: str
    paragraphs: list[str]
    """The first is the summary."""
    bad: str
    good: str


def page_of(rule: Rule) -> Page:
    # Python 3.13 strips a docstring's indent and expands its tabs; earlier ones do neither.
    lines = rule.manual.expandtabs().split("\n")
    indent = min(len(line) - len(line.lstrip()) for line in lines[1:] if line.strip())
    text = "\n".join([lines[0], *(line[indent:] for line in lines[1:])])
    prose, bad, good = re.split(r"(?m)^(?:Bad|Good):\n", text)
    level: str = rule.level
    if rule.level_in_output != rule.level:
        level += f"; in system output, {rule.level_in_output}"
    paragraphs = [" ".join(each.split()) for each in prose.strip().split("\n\n")]
    return Page(level, paragraphs, bad.rstrip(), good.rstrip())


def rule_list() -> str:
    lines = []
    for heading, rules in rules_by_heading().items():
        if rules:
            lines += ["", heading]
        lines += [f"  {r.name:<24}{r.level:<9}{page_of(r).paragraphs[0]}" for r in rules]
    return "\n".join([*lines[1:], "", "`annogate rule NAME` explains one."]) + "\n"


def rule_page(name: str) -> str:
    import textwrap

    if (rule := find_rule(name)) is None:
        raise CannotJudge(f"there is no rule {quoted(name)}. {suggestion(name, RULES)}")
    page = page_of(rule)
    parts = [f"{name} ({page.level})", *(textwrap.fill(each, 88) for each in page.paragraphs)]
    parts += [f"Bad:\n{page.bad}", f"Good:\n{page.good}"]
    parts.append(f'To change its level, set rules.{name} to "error", "warning" or "off".')
    return "\n\n".join(parts) + "\n"
