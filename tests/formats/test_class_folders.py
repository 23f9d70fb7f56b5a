"""A folder for each class, with a file for each text."""

import pytest

import annogate
from annogate.errors import CannotJudge
from tests.support import branch, counts, found, lint_files

CONLL = {"a.conll": "Ana B-PER\nran O\n"}


def folders(*names, count=12, text="The {name} ferry {n} came in late.\nWe all went home.\n"):
    return {
        f"c/{name}/{name[0]}{name[-1]}{n}.txt": text.format(name=name, n=n)
        for name in names
        for n in range(count)
    }


@pytest.mark.parametrize("names", [("neg", "pos"), ("Fake", "Real"), ("neg", "neu", "pos")])
def test_each_text_has_the_label_of_its_folder(names):
    outcome = lint_files(folders(*names))
    assert [each.annotations for each in outcome.read] == [{"labels": 12 * len(names)}]
    assert found(outcome) == []


def test_one_text_can_be_named():
    outcome = lint_files(folders("neg", "pos"), "c/pos/ps3.txt")
    assert [each.annotations for each in outcome.read] == [{"labels": 1}]


@pytest.mark.parametrize("name", ["ps0.txt", "other.txt"])
def test_a_text_that_moves_has_changed_its_label(here, name):
    base = folders("neg", "pos")
    branch(here, base, {"c/pos/ps0.txt": None, f"c/neg/{name}": base["c/pos/ps0.txt"]})
    outcome = annogate.check("c", min_f1=1)
    assert (outcome.passed, counts(outcome, "labels")) == (False, (23, 1, 1))


def test_a_new_text_passes(here):
    branch(here, folders("neg", "pos"), {"c/neg/a.txt": "It did not come at all."})
    assert annogate.check("c", min_f1=1).passed


@pytest.mark.parametrize(
    "change", [{"c/neg/ng0.txt": ""}, dict.fromkeys(folders("neg")), {"c/neg/ng0.txt": None}]
)
def test_lost_texts_fail(here, change):
    branch(here, {"c/a.conll": CONLL["a.conll"], **folders("neg", "pos")}, change)
    assert not annogate.check("c", min_f1=1).passed


@pytest.mark.parametrize(
    "files",
    [
        folders("pos"),
        folders("neg", "pos", count=3),
        folders("neg", "pos", text="x={n}\n"),
        folders("neg", "pos", text="Ana\tB-PER\nran\tO\n"),
        {**folders("neg", "pos"), "c/neg/ng0.expected": "1"},
        folders("train", "test", count=25),
    ],
)
def test_other_folders_are_not_taken_for_classes(files):
    outcome = lint_files({**CONLL, **files})
    assert ({each.format for each in outcome.read}, found(outcome)) == ({"conll"}, [])


def test_folders_of_other_names_are_named():
    files = folders("sport", "weather", count=25)
    assert found(lint_files({**CONLL, **files})) == ["c/sport/st0.txt unread-file"]
    with pytest.raises(CannotJudge, match="folders side by side"):
        lint_files(files)
