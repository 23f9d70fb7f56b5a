"""The annogate command lines that both the main run and the scaling run time."""

from typing import NamedTuple

from .corpora.changes import CHANGED_FILE
from .measure import Command


def score(flags: str = "") -> Command:
    return Command(f"annogate score {{gold}} {{system}} {flags}".strip())


def score_course(flags: str) -> Command:
    return Command(f"annogate score course/gold.xml course/student-*.xml {flags}")


def evaluate(tags: int) -> Command:
    """`evaluate`, called on the corpus's tags until it has seen this many."""
    return Command(f"python {{probes}}/evaluate_tags.py annogate.compat.conlleval {{both}} {tags}")


LINT = Command("annogate lint {gold}")
VALIDATE = Command("annogate lint {gold} --ud-level 3")
SCORE_COLUMNS = Command("annogate score {both}")
SCORE_XML = score("--dtd {dtd} --bare-text {bare} --tagset all")
HOOK = Command(f"PRE_COMMIT=1 annogate lint {CHANGED_FILE}")
CHECK = Command("annogate check")
DIFF = Command("annogate diff main")
AGREE = Command("annogate agree project/a project/b project/c project/d")
RANK = Command("annogate score {gold} system-*.conll")
# These two exit 1 only if they find the leak and the drop that their corpora hold.
LEAKAGE = Command("cd declared && annogate check", exit_code=1)
BOOTSTRAP = Command(f"{CHECK.line} --alpha 0.05", exit_code=1)


class DropIn(NamedTuple):
    arguments: str
    native: Command
    kind: str
    size: int

    @property
    def name(self) -> str:
        words = self.arguments.split()
        return " ".join(["compat", words[0], *filter(str.isalpha, words[1:2])])

    @property
    def command(self) -> Command:
        return Command(f"annogate compat {self.arguments}")


DROP_INS = (
    DropIn(
        "brateval entities -e {system} -g {gold}",
        score("--layers entities"),
        "brat",
        3000,
    ),
    DropIn(
        "brateval relations -e {system} -g {gold}",
        score("--layers relations"),
        "brat",
        3000,
    ),
    DropIn(
        "pubannotation-eval -r {gold} {system}/*.json",
        score("--span-match soft"),
        "pubannotation",
        1000,
    ),
    DropIn("conlleval < {both}", SCORE_COLUMNS, "conll-chunks", 1_000_000),
    DropIn(
        "mednlp validate --ref {bare} --dtd {dtd} {system}",
        Command("annogate lint {system} --dtd {dtd} --bare-text {bare}"),
        "xml",
        600,
    ),
    DropIn(
        "mednlp ner --ref {gold} --tagset all {system}",
        score("--tagset all"),
        "xml",
        600,
    ),
    DropIn(
        "mednlp finer {iob} --resume False",
        score("--tagset cr --partial --train {train}"),
        "xml-training",
        200,
    ),
    DropIn(
        "mednlp ade --ref {gold} {system}",
        score("--label-column ADEval"),
        "table-classes",
        100_000,
    ),
    DropIn(
        "mednlp ci --ref {gold} {system}",
        score("--task clustering"),
        "table-clusters",
        100_000,
    ),
    DropIn(
        "trees --data course/",
        score_course("--number-labels"),
        "treeform",
        100,
    ),
)
