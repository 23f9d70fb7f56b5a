"""A change is scored by meaning: whatever happens to the text, kept annotations match."""

import random
import re

import pytest

from annogate.findings import Log
from annogate.layers.compare import compare
from annogate.matching.pairs import Terms
from annogate.mode import CHANGE, OUTPUT
from annogate.model import Document, Entity, Place
from annogate.settings import Settings
from annogate.text import align


def marked(text, segmented=False):
    """A document from text in which [brackets] mark entities, and [[double]] ones another type."""
    plain, entities = "", []
    for part in re.split(r"(\[\[?[^\]]*\]\]?)", text):
        inner = part.strip("[]")
        if part.startswith("["):
            label = "Y" if part.startswith("[[") else "X"
            entities.append(Entity(len(plain), len(plain) + len(inner), label))
        plain += inner
    return Document(
        path="d", text=plain, entities=entities, segmented=segmented, locate=lambda *_: Place("d")
    )


def scored(old, new, segmented=False, is_change=True):
    terms = Terms(Settings(), Log({}), CHANGE if is_change else OUTPUT)
    matching = compare(marked(old, segmented), marked(new, segmented), terms).matchings["entities"]
    found = len(matching.gold) - len(matching.other_gold)
    return found, len(matching.other_predicted), len(matching.other_gold)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[Ana] met [Bo] in [Oslo].", "So, [Ana] met [Bo] down in [Oslo]!"),
        ("[Ana] met  [Bo] \nin [Oslo] .", "[Ana] met [Bo]\r\nin [Oslo]."),
        ("[Ana] met [Bo] in [Olso].", "[Ana] met [Bo] in [Oslo]."),
        ("[Ana] met [Bo] in [Oslo].", "[Kim] met [Dr Lee] in [Oslo]."),
        ("[Ana] met [Bo] in [Oslo].", "In [Oslo], [Ana] met [Bo]."),
        ("[Ana Ruiz] met [Bo] in [Oslo].", "[Ana] met [Bo] in [Oslo]."),
        ("[Ana] met [Bo] in [Oslo].", "[Ana] met [Bo]. It was in [Oslo]."),
        ("[Ana] met [Bo]. It was in [Oslo].", "[Ana] met [Bo] and it was in [Oslo]."),
        ("[Ana] ran home. [Bo] sat down. [Cy] left.", "[Cy] left. [Ana] ran home. [Bo] sat down."),
        (
            "[Ana] ran far away. [Bo] sat down. [Cy] left.",
            "[Cy] left. [Bo] sat down. [Ana] ran far, far away.",
        ),
        ("[Ana] met [Bo] in [Oslo].", "[Ana] slept late. [Ana] met [Bo] in [Oslo] today."),
        ("[Ana] met [Bo] in\n[Oslo] last week", "[Ana] met\n[Bo] in [Oslo] last\nmonth"),
        ("[安娜]在[奥斯陆]见了[小波]。", "昨天[安娜]在[奥斯陆]又见了[小波]。"),
        ("[Yes]. [Ana] ran. Yes. [Bo] sat.", "[Bo] sat. Yes. [Ana] ran. [Yes]."),
    ],
)
def test_an_edit_that_keeps_the_annotations_scores_one(old, new):
    assert scored(old, new) == (3, 0, 0)


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("So [Ana] met Bo in [Oslo]. It rained.", (2, 0, 1)),
        ("So [Ana] met [[Bo]] in [Oslo]. It rained.", (2, 1, 1)),
        ("So [Ana met] [Bo] in [Oslo]. It rained.", (2, 1, 1)),
        ("[Ana] met [Bo] and [Cy] in [Oslo]. It rained.", (3, 1, 0)),
        ("[Ana] met in [Oslo]. It rained.", (2, 0, 1)),
        ("It rained.", (0, 0, 3)),
        ("[Di] flew to [Rome] on Monday. It rained.", (0, 0, 3)),
    ],
)
def test_a_real_change_shows_through_an_edit(new, expected):
    assert scored("[Ana] met [Bo] in [Oslo]. It rained.", new) == expected


def test_output_pairs_by_position_when_the_token_counts_agree():
    assert scored("[Ana] met [Bo]\n", "[UNK] met [UNK]\n", True, is_change=False) == (2, 0, 0)


def test_output_that_is_cut_short_has_not_found_the_cut_entity():
    assert scored("we met [Bo Ruiz]\n", "we met [Bo]\n", True, is_change=False) == (0, 1, 1)


def random_sentence(rng):
    words = [
        "".join(rng.choices("abcdefghiklmnoprstu", k=rng.randint(2, 8)))
        for _ in range(rng.randint(8, 16))
    ]
    return [f"[{word}]" if rng.random() < 0.25 else word for word in words]


@pytest.mark.parametrize("segmented", [False, True])
@pytest.mark.parametrize("size", [12, 600])
def test_random_edits_keep_every_annotation(segmented, size):
    rng = random.Random(size)
    for _ in range(1200 // size):
        old = [random_sentence(rng) for _ in range(size)]
        new = []
        for sentence in old:
            words, cut, roll = list(sentence), rng.randrange(1, len(sentence)), rng.random()
            if roll < 0.15:
                new += [words[:cut], words[cut:]]
                continue
            if roll < 0.4:
                words.insert(cut, "inserted")
            elif roll < 0.5:
                new.append(random_sentence(rng))
            new.append(words)
        if rng.random() < 0.5:
            new = [*new[size // 2 :], *new[: size // 2]] if len(new[size // 2]) > 7 else new
        ending = "\n" if segmented else ". "
        old_text, new_text = ("".join(" ".join(s) + ending for s in side) for side in (old, new))
        assert scored(old_text, new_text, segmented) == (old_text.count("["), 0, 0)


def test_leaving_out_the_unedited_ends_changes_no_score(monkeypatch):
    rng = random.Random(4)
    words = ["Ana", "[Ana]", "[[Bo]]", "met", "[in Oslo]", "ran", "far", "."]

    def sentence():
        return " ".join(rng.choices(words, k=rng.randint(1, 4)))

    for _ in range(1500):
        old = [sentence() for _ in range(rng.randint(1, 9))]
        new, at = [*old], rng.randrange(len(old))
        new[at : at + rng.randint(0, 2)] = [
            rng.choice([sentence(), rng.choice(old), f"{old[at]} far"])
            for _ in range(rng.randint(0, 2))
        ]
        texts = ["".join(f"{line}\n" for line in each) for each in (old, new)]
        with monkeypatch.context() as whole:
            whole.setattr(align, "_unedited_ends", lambda *_: (0, 0))
            expected = scored(*texts, segmented=True)
        assert scored(*texts, segmented=True) == expected, texts
