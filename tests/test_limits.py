"""Input past a limit, or circular, through the real command with 1 GB of memory."""

import json
import re
import sys

import pytest

from annogate import limits
from annogate.compat import ruby_block
from annogate.formats.conll.rows import BLOCK_CHARACTERS
from tests.support import ANA, ROOT, TEXT, annogate, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")

DEEP = 100_000
HUGE = "9" * 5_000
NESTED_LISTS = "[" * DEEP + "]" * DEEP
BOMB = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
NODE = '<syntacticstructure><text text="S"/>'


def cap_memory():
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def capped(*arguments):
    return annogate(*arguments, "--jobs", "1", preexec_fn=cap_memory)


def lint(*paths):
    """The exit status, and the rules that each file broke."""
    done = capped("lint", *paths, "--json", "-")
    assert done.stdout, done.stderr
    assert len(done.stderr) < 1_000 * len(paths), "the oversized input is quoted at length"
    rules = {}
    for finding in json.loads(done.stdout)["findings"]:
        rules.setdefault(finding["path"], []).append(finding["rule"])
    return done.returncode, rules


def assert_each_is_refused(files, rule="over-limit"):
    write(".", files)
    assert lint(*files) == (1, {name: [rule] for name in files})


def test_nesting(here):
    assert_each_is_refused(
        {
            "penn.mrg": "(S " * DEEP + "rain" + ")" * DEEP,
            "treeform.xml": f"<sentence>{NODE * DEEP}{'</syntacticstructure>' * DEEP}</sentence>",
            "inline.xml": "<a>" * DEEP + "rain" + "</a>" * DEEP,
            "record.json": f'{{"text": "a", "denotations": [], "meta": {NESTED_LISTS}}}',
            "lines.jsonl": f'{{"text": "a", "spans": [], "meta": {NESTED_LISTS}}}\n',
            "tokens.jsonl": f'{{"tokens": ["a"], "tags": ["O"], "meta": {NESTED_LISTS}}}\n',
        }
    )


def test_entity_expansion(here):
    assert_each_is_refused(
        {
            "text.xml": f"<!DOCTYPE a [{BOMB}]><a><d>&e10;</d></a>",
            "attribute.xml": f'<!DOCTYPE a [{BOMB}]><a><d x="&e10;">b</d></a>',
            "wide.xml": f'<!DOCTYPE a [<!ENTITY e "{"x" * DEEP}">]><a><d>{"&e;" * DEEP}</d></a>',
        },
        "syntax",
    )


def test_long_numbers(here):
    write(here, {"d.txt": TEXT})
    span = f'"start": 0, "end": {HUGE}'
    assert_each_is_refused(
        {
            "d.ann": f"T1\tPER 0 {HUGE}\tAna\n",
            "d.pubtator": f"1|t|Ana\n1|a|met\n1\t0\t{HUGE}\tAna\tPER\tD1\n",
            "prodigy.jsonl": f'{{"text": "Ana", "spans": [{{{span}, "label": "PER"}}]}}\n',
            "doccano.jsonl": f'{{"text": "Ana", "label": [[0, {HUGE}, "PER"]]}}\n',
            "pubannotation.json": '{"text": "Ana", "denotations": [{"id": "T1", "obj": "PER", '
            f'"span": {{"begin": 0, "end": {HUGE}}}}}]}}',
            "studio.json": '[{"data": {"text": "Ana"}, "annotations": [{"result": [{"id": "a", '
            f'"type": "labels", "value": {{{span}, "labels": ["PER"]}}}}]}}]}}]',
        }
    )


def test_long_lines(here):
    words = "ab " * (limits.LINE_CHARACTERS // 3 + 1)
    assert_each_is_refused(
        {
            "d.conll": f"Ana\tB-PER\n{words[:BLOCK_CHARACTERS]}\tO\n",
            "d.jsonl": f'{{"text": "a", "spans": []}}\n{{"text": "{words}"}}',
            "d.mrg": f"(S rain)\n(S {words})",
        }
    )


def test_a_wide_tree_under_the_spelling_cost(here):
    write(here, {"gold.mrg": f"(S {'(JJ dry)' * 15})", "wide.mrg": f"(S {'(NN rain)' * 4_000})"})
    done = capped("score", "gold.mrg", "wide.mrg", "--tree-cost", "spelling")
    assert done.returncode == 1
    assert "over-limit" in done.stdout


def test_a_file_too_large_is_not_read(here):
    write(here, {"d.txt": TEXT})
    with open("d.ann", "wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    assert lint("d.ann") == (1, {"d.ann": ["unreadable-file"]})


@pytest.mark.parametrize(
    "settings",
    [
        f"types = {NESTED_LISTS}",
        "label = " + "{a = " * DEEP + "1" + "}" * DEEP,
        "label" + ".a" * DEEP + " = 1",
        f"soft-chars = {HUGE}",
    ],
    ids=["lists", "tables", "dotted key", "digits"],
)
def test_settings(here, settings):
    write(here, {"annogate.toml": settings, "d.txt": TEXT, "d.ann": ANA})
    done = capped("lint")
    assert done.returncode == 2
    assert re.fullmatch(r".{0,40}annogate\.toml.{10,300}\n", done.stderr)


def test_circles(here):
    ring = "".join(f"E{n}\tMeet:T1 Cause:E{(n + 1) % 5_000}\n" for n in range(5_000))
    files = {
        "events/d.ann": ANA + ring,
        "macros/annotation.conf": "[entities]\nPER\n[relations]\n<A>=<B>\n<B>=<A>\n",
        "hierarchy/annotation.conf": "[entities]\nPER\n\tBeing\n\t\tPER\n",
        "entities/d.xml": '<!DOCTYPE a [<!ENTITY b "&c;"><!ENTITY c "&b;">]><a><d>&b;</d></a>',
    }
    for folder in ("events", "macros", "hierarchy", "links"):
        files = {f"{folder}/d.txt": TEXT, f"{folder}/d.ann": ANA} | files
    write(here, files)
    (here / "links/a.ann").symlink_to("b.ann")
    (here / "links/b.ann").symlink_to("a.ann")
    (here / "links/up").symlink_to("..")
    assert lint("events", "macros", "hierarchy", "entities/d.xml", "links")[1] == {
        "events/d.ann": ["circular-reference"],
        "macros/annotation.conf": ["conf-syntax"],
        "hierarchy/annotation.conf": ["conf-syntax"],
        "entities/d.xml": ["syntax"],
        "links/a.ann": ["unreadable-file"],
        "links/b.ann": ["unreadable-file"],
        "links/up": ["skipped-file"],
    }


def test_the_docs_give_every_limit():
    stated = re.findall(r"(?m)^\|[^|]+\| ([\d,]+) ?(KB|MB|)", (ROOT / "docs/limits.md").read_text())
    units = {"": 1, "KB": 1 << 10, "MB": 1 << 20}
    in_code = [value for name, value in vars(limits).items() if name.isupper()]
    in_docs = [int(number.replace(",", "")) * units[unit] for number, unit in stated]
    assert sorted(in_docs) == sorted([*in_code, BLOCK_CHARACTERS, ruby_block.DEEPEST])
