"""A column of labels that has moved must not pass, however small a part of the corpus it is."""

import json
import random

import pytest

import annogate
from annogate.changes.slides import displaced
from tests.support import branch

RNG = random.Random(3)
TAGS = [
    tag for _ in range(60) for tag in RNG.choice([["O", "B-PER", "O"], ["O", "B-LOC", "O", "O"]])
]
LABELS = RNG.choices(["joy", "fear", "calm"], k=100)


def conll(tags):
    return "".join(f"w{n} {tag}\n" for n, tag in enumerate(tags))


def records(tags):
    parts = ([(f"w{n}", tags[n]) for n in range(at, at + 10)] for at in range(0, 200, 10))
    rows = ({"tokens": [w for w, _ in part], "tags": [t for _, t in part]} for part in parts)
    return "".join(json.dumps(row) + "\n" for row in rows)


def by_id(labels):
    return "id,text,label\n" + "".join(f"{n},it is {n},{x}\n" for n, x in enumerate(labels))


def by_text(labels):
    return "text,label\n" + "".join(f"it is {n},{x}\n" for n, x in enumerate(labels))


def second_column(labels):
    rows = (f"{n},it is {n},{x},{LABELS[n]}\n" for n, x in enumerate(labels))
    return "id,text,topic,label\n" + "".join(rows)


def intents(labels):
    return "".join(f"to w{n} EOS\tO B-city {x}\n" for n, x in enumerate(labels))


def errors(folder, name, base, change):
    branch(folder, {name: base}, {name: change})
    return [each.rule for each in annogate.check().errors]


@pytest.mark.parametrize(
    ("name", "write", "old", "new"),
    [
        ("d.conll", conll, TAGS, ["O", *TAGS[:-1]]),
        ("d.conll", conll, TAGS, [*TAGS[:90], *TAGS[91:], "O"]),
        ("d.jsonl", records, TAGS, [*TAGS[2:], "O", "O"]),
        ("d.csv", by_id, LABELS, ["joy", *LABELS[:-1]]),
        ("d.csv", by_id, LABELS, sorted(LABELS)),
        ("d.csv", by_text, LABELS, sorted(LABELS, reverse=True)),
        ("d.csv", second_column, LABELS, sorted(LABELS)),
        ("d.csv", second_column, LABELS, ["", *LABELS[:-1]]),
        ("d.txt", intents, LABELS, sorted(LABELS)),
    ],
    ids=range(9),
)
def test_labels_that_slide(here, name, write, old, new):
    assert errors(here, name, write(old), write(new)) == ["labels-slid"]


def longer(tags):
    pairs = zip(["O", *tags], tags, strict=False)
    return [f"I{before[1:]}" if before != "O" else tag for before, tag in pairs]


@pytest.mark.parametrize("new", [longer(TAGS), [tag.replace("B-", "S-") for tag in TAGS]])
def test_longer_entities_and_another_scheme_are_no_slide(here, new):
    assert errors(here, "d.conll", conll(TAGS), conll(new)) == []


def test_no_relabelling_at_random_passes_for_a_slide():
    for _ in range(3000):
        labels, share = "abcde"[: RNG.randint(2, 5)], RNG.random()
        old = RNG.choices(labels, weights=range(1, len(labels) + 1), k=RNG.randint(20, 200))
        old = sorted(old) if RNG.random() < 0.3 else old
        new = [RNG.choice(labels) if RNG.random() < share else each for each in old]
        assert displaced("".join(old), "".join(new)) == 0


@pytest.mark.parametrize("old", ["a" * 60, "a" * 30 + "b" * 30])
def test_nor_does_a_run_that_gets_another_label(old):
    assert (
        displaced(old, "c" * 25 + old[25:]) == displaced(old, old[:20] + "c" * 25 + old[45:]) == 0
    )


def test_nor_does_one_label_gone_and_another_added_far_below(here):
    old, new = [*LABELS[:-1], ""], ["", *LABELS[1:]]
    assert errors(here, "d.csv", second_column(old), second_column(new)) == []


def test_labels_that_take_turns_and_trade_names_are_swapped(here):
    old, new = by_id(["joy", "fear"] * 20), by_id(["fear", "joy"] * 20)
    assert errors(here, "d.csv", old, new) == ["labels-swapped"]


def test_a_layer_that_is_not_scored_may_slide(here):
    branch(here, {"d.csv": second_column(LABELS)}, {"d.csv": second_column(sorted(LABELS))})
    assert annogate.check(layers=["labels"]).errors == []
