"""The entity types of a conf, in the order and with the indents that brateval lists them."""

from msgspec import Struct

from annogate.formats.brat.conf_lines import declarations
from annogate.formats.reading import Reading, Side
from annogate.model import ENTITIES
from annogate.settings import Settings
from annogate.sources.worktree import WorkTree


class Taxon(Struct):
    heading: str
    labels: set[str]
    """The type and all those below it."""


def read_taxonomy(path: str) -> list[Taxon]:
    """The first is `ALL`, which stands over the declared types."""
    # The conf's faults are among the run's findings already, so this side's are dropped.
    conf = Reading(Side(WorkTree(None, named=[path]), Settings()), path)
    text = conf.text() or ""
    lines = text.split("\n")
    taxonomy = [Taxon("ALL", set())]
    above = [(0, taxonomy[0])]
    for each in declarations(conf, text):
        if each.section != ENTITIES:
            continue
        line = lines[each.line - 1]
        indent = line[: len(line) - len(line.lstrip())]
        level = 1 + len(indent.replace("\t", "    "))
        name = f"!{each.name}" if each.grouping else each.name
        # brateval shows each four spaces of indent as a plus.
        taxon = Taxon("+" * (level // 4) + " " * (level % 4) + name, set())
        above = [*(entry for entry in above if entry[0] < level), (level, taxon)]
        for _, ancestor in above:
            ancestor.labels.add(each.name)
        taxonomy.append(taxon)
    return taxonomy
