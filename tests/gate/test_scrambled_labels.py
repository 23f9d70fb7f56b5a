"""A file whose labels were drawn anew must not pass, however small a part of the corpus it is."""

import json
from collections import Counter
from random import Random

import pytest

import annogate
from annogate.changes.scrambles import is_scrambled
from tests import support

MOODS = ["joy", "fear", "calm"]
OLD = Random(1).choices(MOODS, k=300)
SHUFFLED = Random(2).sample(OLD, len(OLD))


def table(labels, first=0):
    return "text,label\n" + "".join(f"it is {n},{x}\n" for n, x in enumerate(labels, first))


def records(labels, first=0):
    rows = ({"text": f"it is {n}", "label": x} for n, x in enumerate(labels, first))
    return "".join(json.dumps(row) + "\n" for row in rows)


def conll(labels, first=0):
    return "".join(f"w{n} B-{x}\nran O\n\n" for n, x in enumerate(labels, first))


def errors(here, name, write, old, new, **settings):
    """The rest of the corpus has every label, so that none vanishes."""
    rest = {f"c/rest-{name}": write([*old, *new], 10_000)}
    support.branch(here, rest | {f"c/{name}": write(old)}, {f"c/{name}": write(new)})
    return annogate.check("c", **settings).errors


def rules(*arguments, **settings):
    return [each.rule for each in errors(*arguments, **settings)]


@pytest.mark.parametrize(
    ("name", "write"), [("d.csv", table), ("d.jsonl", records), ("d.conll", conll)]
)
@pytest.mark.parametrize(
    "new", [SHUFFLED, ["joy"] * 300, ["fear", *["joy"] * 299], [*SHUFFLED, "joy"], SHUFFLED[:-30]]
)
def test_labels_in_a_random_order_or_all_alike(here, name, write, new):
    assert rules(here, name, write, OLD, new) == ["labels-scrambled"]


def test_several_labels_in_a_cell(here):
    rng = Random(3)
    old = [";".join(rng.sample("abcdefgh", rng.choice([1, 1, 1, 2, 3]))) for _ in range(900)]
    new = rng.sample(old, len(old))
    assert rules(here, "d.csv", table, old, new, label_separator=";") == ["labels-scrambled"]


def test_a_short_file_of_many_rare_labels(here):
    old = [*OLD[:30], *(f"mood-{n}" for n in range(30))]
    new = Random(6).sample(old, len(old))
    assert rules(here, "d.csv", table, old, new) == ["labels-scrambled"]


def test_the_finding_counts_what_changed_and_accept_excuses_it(here):
    (finding,) = errors(here, "d.csv", table, OLD, SHUFFLED)
    changed = sum(old != new for old, new in zip(OLD, SHUFFLED, strict=True))
    assert finding.path == "c/d.csv"
    assert finding.message.startswith(f"{changed} of the 300 labels of this file have changed")
    support.commit(here, {"annogate.toml": 'paths = ["c"]\n'})
    assert support.annogate("accept", cwd=here).returncode == 0
    assert annogate.check().errors == []


def test_a_swap_in_one_file_does_not_hide_it_in_another(here):
    swapped = [{"joy": "fear", "fear": "joy"}.get(each, each) for each in OLD]
    base = {"c/a.csv": table(OLD), "c/b.csv": table(OLD, 500)}
    support.branch(here, base, {"c/a.csv": table(swapped), "c/b.csv": table(SHUFFLED, 500)})
    found = [(each.path, each.rule) for each in annogate.check("c").errors]
    assert found == [("c/a.csv", "labels-swapped"), ("c/b.csv", "labels-scrambled")]


@pytest.mark.parametrize(("copies", "found"), [([], ["content-lost"]), (["copy.csv"], [])])
def test_other_texts_under_the_same_ids_are_no_relabelling(here, copies, found):
    def numbered(text, labels):
        return "id,text,label\n" + "".join(f"{n},{text}{n},{x}\n" for n, x in enumerate(labels))

    base, change = numbered("it is day", OLD), numbered("we saw nobody at pier", SHUFFLED)
    support.branch(here, dict.fromkeys(["d.csv", *copies], base), {"d.csv": change})
    assert [each.rule for each in annogate.check().errors] == found


HARMLESS = {
    "half drawn anew": (OLD, [*SHUFFLED[:150], *OLD[150:]]),
    "two joined": (OLD, [each.replace("calm", "joy") for each in OLD]),
    "refined": (OLD, [f"{each}-{'abcdefg'[n % 7]}" for n, each in enumerate(OLD)]),
    "placeholders filled": ([*OLD[:15], *["open"] * 285], OLD),
    "placeholders filled nearly alike": (
        ["joy"] * 30 + ["fear"] * 4 + ["open"] * 266,
        ["joy"] * 30 + ["fear"] * 10 + ["joy"] * 260,
    ),
    "only placeholders filled": (["open"] * 300, OLD),
    "a rare label found more often": (
        ["joy"] * 599 + ["fear"],
        [*["fear", "joy", "joy"] * 25, *["joy"] * 524, "fear"],
    ),
    "placeholders filled, and the few others mended": (
        ["joy"] * 3 + ["open"] * 297,
        ["calm", "fear", "joy", *OLD[3:]],
    ),
    "19 made alike": (["joy"] * 30 + ["fear"] * 19, ["joy"] * 49),
}


@pytest.mark.parametrize("name", HARMLESS)
def test_ordinary_relabelling(here, name):
    assert rules(here, "d.csv", table, *HARMLESS[name]) == []


def test_a_common_and_a_rare_label_that_trade_names_are_only_swapped(here):
    old, new = ["joy"] * 285 + ["fear"] * 15, ["fear"] * 285 + ["joy"] * 15
    assert rules(here, "d.csv", table, old, new) == ["labels-swapped"]


def test_20_made_alike(here):
    old = ["joy", "fear"] * 20
    assert rules(here, "d.csv", table, old, ["joy"] * 40) == ["labels-scrambled"]


def drawn(rng, least):
    kinds = [str(n) for n in range(rng.randint(2, 12))]
    weights = [rng.uniform(1, 6) for _ in kinds]
    return kinds, rng.choices(kinds, weights, k=rng.randint(least, 1000))


def test_any_large_shuffle_is_found():
    rng = Random(4)
    for _ in range(200):
        _, old = drawn(rng, 500)
        assert is_scrambled(Counter(zip(old, rng.sample(old, len(old)), strict=True)))


def test_no_correction_of_up_to_a_quarter_and_no_label_map_is_found():
    rng = Random(5)
    for _ in range(500):
        kinds, old = drawn(rng, 20)
        share = rng.uniform(0, 0.25)
        corrected = [rng.choice(kinds) if rng.random() < share else each for each in old]
        assert not is_scrambled(Counter(zip(old, corrected, strict=True)))
        mapped = list(map({kind: rng.choice(kinds) for kind in kinds}.get, old))
        are_alike = max(Counter(mapped).values()) >= 0.9 * len(old)
        assert are_alike or not is_scrambled(Counter(zip(old, mapped, strict=True)))
