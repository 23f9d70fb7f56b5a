"""Long files, of which a merge looks only at the parts that changed."""

import json
import random

import pytest

from annogate.formats.merging import Three
from annogate.formats.shared_runs import line_end, shared_runs
from annogate.merging.markers import is_textual_merge
from tests.merging.merging import merged

FORMS = {
    "d.conll": ("", lambda n, a, b: f"the\tO\nw{n}\tB-{a}\nand\tO\nv{n}\tB-{b}\n\n"),
    "d.conllu": (
        "",
        lambda n, a, b: (
            f"# sent_id = {n}\n1\tw{n}\t{a}\tX\t_\t_\t0\troot\t_\t_\n"
            f"2\tv{n}\t{b}\tX\t_\t_\t1\tdep\t_\t_\n\n"
        ),
    ),
    "d.csv": ("id,text,kind,label\n", lambda n, a, b: f'{n},"w{n},\n""v{n}""",{a},{b}\n'),
    "d.jsonl": (
        "",
        lambda n, a, b: (
            json.dumps({"id": n, "text": f"Ana Bo w{n}", "label": [[0, 3, a], [4, 6, b]]}) + "\n"
        ),
    ),
}
FORMS["d.json"] = FORMS["d.jsonl"]
SIZE = 300


@pytest.mark.parametrize("path", FORMS)
@pytest.mark.parametrize("line_ending", ["\n", "\r\n"])
def test_scattered_edits_merge_to_the_known_result(path, line_ending):
    head, unit = FORMS[path]
    for seed in range(8):
        rng = random.Random(seed)
        relabelled = [set(rng.sample(range(SIZE), rng.choice([1, 10, 150]))) for _ in "ab"]
        free = sorted(set(range(SIZE)) - relabelled[0] - relabelled[1])
        picked = rng.sample([n for n in free if n % 3 == 0], 8)
        deleted, followed = (picked[:2], picked[2:4]), (picked[4:6], picked[6:])

        def version(*sides):
            parts = [head]
            for n in range(SIZE):
                labels = ("NEW" if s in sides and n in relabelled[s] else "OLD" for s in (0, 1))  # noqa: B023
                if not any(n in deleted[side] for side in sides):  # noqa: B023
                    parts.append(unit(n, *labels))
                if any(n in followed[side] for side in sides):  # noqa: B023
                    parts += [unit(1000 * (n + 1) + k, "OLD", "OLD") for k in range(n % 40)]
            if path == "d.json":
                parts = ["[", ",\n".join(each.strip() for each in parts[1:]), "]\n"]
            return "".join(parts).replace("\n", line_ending)

        for one, other in ((0, 1), (1, 0)):
            assert merged(path, version(), version(one), version(other)) == version(0, 1), seed


def test_edits_to_two_copies_of_a_sentence_stay_apart():
    def version(first, second):
        copy = "Yes\t{}\nindeed\t{}\n\n"
        between = "".join(f"w{n}\tB-P\n\n" for n in range(20))
        return (
            between + copy.format(first, "O") + "x\tO\n\n" + copy.format("O", second) + "y\tO\n\n"
        )

    sides = version("O", "O"), version("B-A", "O"), version("O", "B-B")
    assert merged("d.conll", *sides) == version("B-A", "B-B")


def test_an_id_that_is_meant_to_repeat_is_not_renumbered():
    base = "doc_id,text,label\n1,Good day,a\n1,Bad day,b\n"
    found = merged("d.csv", base, base.replace(",b", ",c"), base + "1,Third one,a\n")
    assert found == base.replace(",b", ",c") + "1,Third one,a\n"


def test_the_runs_and_the_parts_make_up_each_version():
    for seed in range(200):
        rng = random.Random(seed)
        base = [f"{rng.randrange(rng.choice([3, 1000]))}\n" for _ in range(rng.randrange(400))]
        texts = []
        for edits in (0, 3, 3):
            lines = list(base)
            for start in rng.choices(range(len(base) + 1), k=edits):
                lines[start : start + rng.randrange(30)] = ["new\n"] * rng.randrange(30)
            texts.append("".join(lines))
        found = list(shared_runs(texts, line_end))
        assert ["".join(parts[n] + run for parts, run in found) for n in range(3)] == texts


@pytest.mark.parametrize(
    ("old", "new", "is_untouched"),
    [("", "", True), ("\n70\n", "\n", False), ("\n70\n", "\n70\nmine\n", False)],
)
def test_an_edit_far_from_any_conflict_is_noticed(old, new, is_untouched):
    base = "".join(f"{n}\n" for n in range(1_000))
    sides = [base.replace("\n500\n", f"\n{x}\n") for x in ("500", "own", "other")]
    marked = base.replace("\n500\n", "\n<<<<<<< HEAD\nown\n=======\nother\n>>>>>>> b\n")
    versions = Three(*sides).map(str.encode)
    assert is_textual_merge(marked.replace(old, new).encode(), versions) == is_untouched
