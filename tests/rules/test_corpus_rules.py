import json
import random

import pytest

from annogate.rules.spelling import misspelt_labels
from tests.support import ANA, TEXT, found, lint_files

LONG = (
    "Ana walked along the harbour with her brother until the last ferry had left for the islands."
)


def records(*labels):
    spans = ({"start": 0, "end": 3, "label": label} for label in labels)
    return "".join(json.dumps({"text": "Ana ran", "spans": [each]}) + "\n" for each in spans)


@pytest.mark.parametrize(
    ("common", "rare", "is_flagged"),
    [
        ("Person", "person", True),
        ("Body-part", "Body_part", True),
        ("Person", "Persno", True),
        ("Disease", "Diseases", True),
        ("PER", "PRE", True),
        ("PER", "PET", False),
        ("ARG1", "ARG2", False),
        ("m-key", "t-key", False),
        ("Acetylation", "Deacetylation", False),
        ("-1", "1", False),
    ],
)
def test_labels_that_look_alike(common, rare, is_flagged):
    assert [label for label, _ in misspelt_labels({common: 9, rare: 1})] == [rare] * is_flagged


def test_a_label_in_steady_use_is_no_slip():
    assert list(misspelt_labels({"PRON_PER": 900, "PROP_PER": 200})) == []


def test_a_tally_of_letters_is_no_slip():
    assert list(misspelt_labels({"SSSS": 900, "SSSSS": 2})) == []


def test_a_misspelt_label_is_placed_at_its_first_use_until_types_are_declared():
    files = {"d.jsonl": records("Person", "Person", "person", "Person")}
    assert found(lint_files(files)) == ["d.jsonl:3 similar-labels"]
    assert found(lint_files(files, types=["Person", "person"])) == []
    assert found(lint_files(files, types="Person")) == ["d.jsonl:3 unknown-type"]


def test_declared_types_hold_for_every_kind_of_file():
    files = {"a.conll": "Ana\tB-PRE\n", "b.csv": "id,label\n1,PER\n2,LOC\n"}
    outcome = lint_files(files, "a.conll", "b.csv", types=["PER"])
    assert found(outcome) == ["a.conll:1 unknown-type", "b.csv:3 unknown-type"]


def test_a_string_labelled_two_ways_is_found_only_when_asked():
    files = {"d.jsonl": records("PER", "LOC", "PER")}
    assert found(lint_files(files)) == []
    outcome = lint_files(files, rules={"inconsistent-label": "warning"})
    assert found(outcome) == ["d.jsonl:2 inconsistent-label"]


def lint_splits(train, test, test_ann=""):
    files = {"train/a.txt": train, "train/a.ann": "", "test/b.txt": test, "test/b.ann": test_ann}
    return lint_files(files, splits={"test": "test", "train": "train"})


@pytest.mark.parametrize(
    ("train", "test", "leaks"),
    [
        (LONG, LONG, True),
        (LONG, LONG.upper().replace(" ", "  "), True),
        (LONG, LONG.replace("brother", "sister"), True),
        ("港沿いを兄と歩いていると、島へ向かう最後のフェリーが静かに出ていった。",) * 2 + (True,),
        ("Thank you very much .", "Thank you very much .", False),
        (
            LONG,
            "Ana walked along the river with a friend and then took the night train home.",
            False,
        ),
    ],
)
def test_leaks_between_splits(train, test, leaks):
    assert found(lint_splits(train, test)) == ["test/b.ann split-leak"] * leaks


def test_a_label_that_training_lacks():
    assert found(lint_splits(LONG, TEXT, ANA)) == ["test/b.ann:1 label-not-in-training"]


def test_planted_leaks_are_found_among_many_sentences_at_their_lines():
    rng = random.Random(5)
    sentences = [[f"w{rng.randrange(400)}" for _ in range(24)] for _ in range(700)]
    train, test = sentences[:500], sentences[500:]
    planted = sorted(rng.sample(range(200), 15))
    for position in planted:
        test[position] = [*rng.choice(train)[:-1], "changed"]
    files = {
        f"{name}.conll": "".join("".join(f"{w}\tO\n" for w in each) + "\n" for each in split)
        for name, split in (("train", train), ("test", test))
    }
    splits = {"train": "train.conll", "test": "test.conll"}
    outcome = lint_files(files, splits=splits, rules={"no-annotations": "off"})
    assert found(outcome) == [f"test.conll:{25 * each + 1} split-leak" for each in planted]


@pytest.mark.parametrize(
    "stray", ["PRG", "ORG*", "\u041eRG", "ORG\u200b", "\uff2f\uff32\uff27"], ids=ascii
)
def test_a_stray_label(stray):
    assert [label for label, _ in misspelt_labels({"ORG": 40, "PER": 30, stray: 1})] == [stray]


def test_a_rare_label_is_meant_where_labels_are_close_or_are_names():
    assert list(misspelt_labels({"NNP": 900, "NNS": 800, "VBD": 500, "VBG": 1})) == []
    names = {f"name-{number}": 1 for number in range(300)}
    assert list(misspelt_labels(names | {"Name-1": 2})) == []


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("d.csv", "id,text,label\n1,it broke,bad\n2,it broke,good\n3,it broke,bad\n", 3),
        ("d.conll", "Ana\tB-PER\nran\tO\n\n" * 2 + "Ana\tO\nran\tO\n", 7),
    ],
)
def test_a_repeated_row_or_sentence_that_is_annotated_otherwise(name, content, line):
    outcome = lint_files({name: content}, name, rules={"inconsistent-label": "warning"})
    assert found(outcome) == [f"{name}:{line} inconsistent-label"]
