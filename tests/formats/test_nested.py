"""JSON in which keys carry the splits, classes, ids or labels."""

import json

import pytest

import annogate
from tests.support import branch, counts, found, lint_files, score_files, write

TEXT = "a seat to Port Elsin"
ROWS = [(f"when does ferry {n} leave", ("time", "route")[n % 2]) for n in range(8)]
PIECES = {"data": [{"text": "a seat to "}, {"text": "Port Elsin", "entity": "city"}]}
QUESTION = {"question": "Where?", "answers": [{"answer_start": 10, "text": "Port Elsin"}] * 2}
QUESTION["answers"] += [{"answer_start": -1, "text": ""}]
CITY = {"text": "Port Elsin", "span": [10, 20]}
SPAN = {"start": 10, "end": 20, "label": "city"}

SPANS = {
    "pieces": [PIECES],
    "pieces in an intent's file": {"id": "7", "says": [PIECES], "replies": [{"speech": "Yes"}]},
    "by intent": {"language": "en", "intents": {"book": {"utterances": [PIECES]}}},
    "by label and quote": [{"text": TEXT, "label": {"city": {"Port Elsin": [[10, 19]]}}}],
    "by label": [{"text": TEXT, "slots": {"city": CITY}}],
    "by word": {
        "name": "ferries",
        "sentences": [
            {
                "text": TEXT,
                "entities": [{"entity": "city", "start": 3, "stop": 4, "text": "Port Elsin"}],
            }
        ],
    },
    "answers": {"data": [{"title": "t", "paragraphs": [{"context": TEXT, "qas": [QUESTION]}]}]},
    "by split": {"train": [{"text": TEXT, "spans": [SPAN]}], "test": []},
    "tags by id": {
        "data": {
            "0": {"tokens": TEXT.split(), "labels": ["O", "O", "O", "B-city", "I-city"]},
            "1": {"tokens": ["no"], "labels": ["O"]},
        }
    },
    "by id": {"a": {"text": TEXT, "spans": [SPAN]}, "b": {"text": "no", "spans": []}},
}
CLASSES = {
    "pairs": ROWS,
    "pairs by split": {"train": ROWS[:5], "val": ROWS[5:]},
    "records by split": {"dev": [{"sentence": t, "label": c} for t, c in ROWS]},
    "by id": {str(n): {"QUESTION": t, "final_decision": c} for n, (t, c) in enumerate(ROWS)},
    "by relation": {
        label: [{"tokens": t.split(), "h": ["a"], "t": ["b"]} for t, c in ROWS if c == label]
        for label in ("time", "route")
    },
}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("shape", SPANS)
def test_spans(here, shape, indent):
    write(here, {"c/d.json": json.dumps(SPANS[shape], indent=indent)})
    outcome = annogate.lint("c")
    assert ([each.format for each in outcome.read], found(outcome)) == (["nested-json"], [])
    spans = [(e.covered(d.text), e.label) for d in annogate.read("c") for e in d.entities]
    assert spans == [("Port Elsin", "answer" if shape == "answers" else "city")]


@pytest.mark.parametrize("shape", CLASSES)
def test_classes(shape):
    gold = json.dumps(CLASSES[shape], indent=1)
    files = {"gold/d.json": gold, "system/d.json": gold.replace('"time"', '"fare"')}
    assert found(lint_files(files, "gold")) == []
    assert counts(score_files(files), "labels") == (4, 4, 4)


def test_a_file_is_told_by_a_head_that_ends_within_it():
    (read,) = lint_files({"d.json": json.dumps({"book": [PIECES] * 2000})}).read
    assert read.annotations == {"entities": 2000, "labels": 2000}


@pytest.mark.parametrize(
    ("places", "rule"),
    [([[9, 18]], "text-mismatch"), ([[10]], "record-shape"), (7, "record-shape")],
)
def test_a_bad_span_is_reported_at_its_record(places, rule):
    good = SPANS["by label and quote"][0]
    bad = {"text": "a ride to Port Elsin", "label": {"city": {"Port Elsin": places}}}
    outcome = lint_files(
        {"d.jsonl": "".join(json.dumps(each) + "\n" for each in (good, good, bad))}
    )
    assert {(each.line, each.rule) for each in outcome.errors} == {(3, rule)}


@pytest.mark.parametrize(
    ("old", "new", "rules"),
    [
        ("10", "10.0", []),
        ("10", '"10"', ["record-shape"]),
        ("a seat", "a bunk bed", ["text-mismatch"]),
    ],
)
@pytest.mark.parametrize("shape", ["by label and quote", "answers"])
def test_a_file_whose_every_span_is_odd_is_still_told(shape, old, new, rules):
    outcome = lint_files({"d.json": json.dumps(SPANS[shape]).replace(old, new)})
    assert (outcome.read[0].format, sorted({e.rule for e in outcome.errors})) == (
        "nested-json",
        rules,
    )


def test_a_change_to_what_is_not_scored_is_named(here):
    old = json.dumps({"version": "1", **SPANS["answers"]})
    branch(here, {"d.json": old}, {"d.json": old.replace("Where", "Who").replace('"1"', '"2"')})
    summary = " ".join(annogate.check("d.json").comparisons[0].summary)
    assert "qas" in summary and "version" in summary


@pytest.mark.parametrize(
    "value",
    [
        {"messages": [{"text": text} for text, _ in ROWS]},
        {f"key{n}": {"text": text, "label": f"Button {n}"} for n, (text, _) in enumerate(ROWS)},
        {"data": [{"text": "one"}, {"text": "two"}]},
        {"labels": {"city": {"colour": "red"}}, "text": TEXT},
        [["en", "English"], ["fi", "Finnish"]] * 4,
    ],
)
def test_other_json_is_not_taken_for_it(value):
    outcome = lint_files({"a.conll": "Ana B-PER\nran O\n", "d.json": json.dumps(value)})
    assert [each.format for each in outcome.read] == ["conll"]
