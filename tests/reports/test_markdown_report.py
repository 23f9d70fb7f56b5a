import json
import random
import re

import pytest
from markdown_it import MarkdownIt

from annogate import api
from annogate.engine.comparisons import Detail
from annogate.machinery import Machinery
from annogate.reports import gfm
from annogate.reports.markdown import render
from annogate.wording import visible
from tests.reports.awkward import MARKUP, awkward_outcome, finding, missed_gate, outcome_of
from tests.support import ANA, BO, OSLO, TEXT, branch, run_files, score_files

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [
    *"`|\\*_~<>&[]()!#@$:\"'-+=.1a \n\r\t\x1b\u202e東",
    *("``", "`" * 90, "\\|", "<b>", "</details>", "&amp;", "@team", "#1", "GH-1", ":tada:", "1. "),
    *("www.e.org", "http://e.org", "[l](u)", "$x$", "<!--", " = ", "a@e.org", "deadbeef"),
]
# What GitHub acts on once the Markdown is parsed, unless it is in code.
ACTIVE = re.compile(r"[@#$<>&\[\]`*_~\\|]|:\w+:|://|www\.|GH-\d|deadbeef")


def awkward_texts(count):
    chance = random.Random(1)
    return ["".join(chance.choices(PIECES, k=chance.randint(1, 8)))[:100] for _ in range(count)]


def inlines(markdown):
    return [each.children for each in PARSER.parse(markdown) if each.type == "inline"]


def inert_text(tokens):
    assert {each.type for each in tokens} <= {"text", "code_inline"}
    assert not any(ACTIVE.search(each.content) for each in tokens if each.type == "text")
    return "".join(each.content for each in tokens)


def test_code_in_a_table_reads_back_as_it_was():
    for text in filter(str.strip, awkward_texts(1500)):
        *_, cell, last = inlines(gfm.grid(["a", "b"], [[gfm.code(text), "end"]], 2))
        assert (inert_text(cell), inert_text(last)) == (visible(text), "end")


def test_a_sentence_stays_one_paragraph_of_text():
    for text in filter(str.strip, awkward_texts(1500)):
        markdown = gfm.prose(text)
        assert PARSER.parse(markdown)[0].type == "paragraph_open"
        [tokens] = inlines(markdown)
        assert inert_text(tokens).split() == visible(text).split()


def test_plain_words_are_left_alone_and_commands_are_code():
    assert gfm.prose('T1: the type "PRE" is unknown.') == 'T1: the type `"PRE"` is unknown.'
    assert gfm.advice("Run `annogate lint --fix`.") == "Run `annogate lint --fix`."


def test_findings_hold_no_markup():
    for text in awkward_texts(200):
        fault = finding(f"{text}.ann", text, hint=text, excerpt=text)
        html = PARSER.render(render(outcome_of([fault])))
        outside = re.sub(r"(?s)<code>.*?</code>", "", html)
        tags = set(re.findall(r"</?(\w+)", outside))
        assert tags <= {"h2", "h3", "p", "details", "summary", "ul", "li", "strong", "br", "pre"}
        assert outside.count("</details>") == outside.count("<li>") == 1
        assert not ACTIVE.search(re.sub(r"</?\w+( open)?>|&quot;", " ", outside))


def test_a_whole_report_keeps_the_corpus_in_code(here):
    html = PARSER.render(render(awkward_outcome(here)))
    assert MARKUP.replace("<", "&lt;").replace(">", "&gt;") in html
    assert not re.search(r"@team|:tada:|<b>|<a |<img", re.sub(r"(?s)<code>.*?</code>", "", html))


def test_a_large_change_is_cut_and_says_so(here):
    def document(label, first=0):
        return "".join(f"T{n}\t{label}{first + n} {n * 2} {n * 2 + 1}\t東\n" for n in range(300))

    long_name = "c/" + "京" * 60
    files = {f"{long_name}{n}.txt": f"{'東 ' * 300}{n}" for n in range(3)}
    files |= {f"{long_name}{n}.ann": document("舊" * 50) for n in range(3)}
    branch(here, files, {f"{long_name}{n}.ann": document("新" * 50, n) for n in range(3)})
    outcome = api.run("check", ["c"], {"min_f1": 0.9}, Detail(analysis=True), Machinery())
    text = render(outcome)
    assert len(text.encode()) < 65_000
    assert "entities f1 0.0000 is below min-f1 0.9" in text
    assert "Changes: 900 relabelled" in text
    assert all(f"| `{long_name}{n}.ann` |" in text for n in range(3))
    assert f"_{900 - text.count('| relabelled |')} more annotations left out._" in text
    assert text.count("<details") == text.count("</details>")


@pytest.mark.parametrize(("gates", "are_all_shown"), [(700, True), (5000, False)])
def test_missed_thresholds_are_the_last_to_be_cut(gates, are_all_shown):
    findings = [finding(message="long " * 200) for _ in range(100)]
    text = render(outcome_of(findings, gates=[missed_gate(f"L{n} f1") for n in range(gates)]))
    shown = text.count("**missed**")
    assert len(text.encode()) < 65_000
    assert (shown == gates) == are_all_shown
    assert (f"_{gates - shown:,} more missed thresholds left out._" in text) != are_all_shown
    assert "100 errors: 100 text-mismatch" in text


THREE = {
    **{f"{side}/d.txt": TEXT for side in ("gold", "@one", "two")},
    "gold/d.ann": ANA + BO + OSLO,
    "@one/d.ann": ANA + BO,
    "two/d.ann": ANA,
}


def test_ranking():
    text = render(score_files(THREE, "gold", "two", "@one"))
    assert re.findall(r"(?m)^\| (\d) \| `(.*?)` \| ([\d.]+) \|", text) == [
        ("1", "@one", "0.8000"),
        ("2", "two", "0.5000"),
    ]


def test_agreement():
    detail = Detail(analysis=True, differences=True)
    text = render(run_files("agree", THREE, "gold", "@one", detail=detail))
    assert "Mean entities f1 **0.8000**" in text
    assert "| first only | `LOC` | `Ana met Bo in [Oslo].` |" in text


def test_a_drop_is_shown_beside_the_score(here):
    files = {"gold/d.txt": TEXT, "gold/d.ann": ANA + BO + OSLO, "model/d.ann": ANA + BO + OSLO}
    branch(here, files, {"model/d.ann": ANA + BO})
    settings = {"baseline": "gold", "max_drop": 0.01}
    text = render(api.run("check", ["model"], settings, Detail(), Machinery()))
    assert "| entities | 1.0000 | 0.6667 | 0.8000 | 3 | 2 | 0 | 1 | -0.2000 |" in text


def test_diff_lists_the_changes(here):
    branch(here, {"c/d.txt": TEXT, "c/d.ann": ANA + BO}, {"c/d.ann": ANA})
    text = render(api.run("diff", ["c"], {}, Detail(True, True), Machinery()))
    assert "| `c/d.ann` |  | removed | `PER` | `Ana met [Bo] in Oslo.` |" in text
    assert "| entities | PER | 2 | 1 | -1 |" in text


def test_a_verdict_that_judges_nothing_is_the_heading():
    outcome = outcome_of()
    outcome.is_judged, outcome.reason = False, "what changed since main"
    assert render(outcome) == "## annogate: what changed since main\n"


@pytest.mark.parametrize(("command", "paths"), [("score", "ab"), ("score", "abc"), ("agree", "ab")])
def test_the_name_of_a_layer_stays_text(here, command, paths):
    field = "<img src=x> @team"
    for name in paths:
        spans = [{"start": 0, "end": 3, "label": name.upper()}]
        record = {"text": "Ana ran.", "spans": spans, field: spans}
        (here / f"{name}.jsonl").write_text(json.dumps(record) + "\n")
    files, settings = [f"{name}.jsonl" for name in paths], {"layers": [f"entities:{field}"]}
    outcome = api.run(command, files, settings, Detail(analysis=True), Machinery())
    page = PARSER.render(render(outcome))
    assert "@team" in page
    assert not re.search("img|@team", re.sub(r"<code>[^<]*</code>", "", page))
