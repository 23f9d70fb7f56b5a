import json
import os
import random
from itertools import permutations
from pathlib import Path

import pytest

from annogate import cli, score
from annogate.model import Entity
from tests.fixes.fixing import read
from tests.support import ANA, BO, OSLO, TEXT, found, write
from tests.test_across_formats import WRITERS, random_runs, spans_of, tags_of
from tests.writing import standoff

pytestmark = pytest.mark.usefixtures("here")

OUT = {"brat": "{}", "conll": "{}.conll", "spans": "{}.jsonl"}


def convert(source, out, to, *flags):
    return cli.run(["convert", source, out, "--to", to, *flags])


def scores_1(gold, other):
    outcome = score(gold, other)
    micro = outcome.comparisons[0].layers["entities"].micro
    assert (found(outcome), micro.fp, micro.fn) == ([], 0, 0), (gold, other)
    return micro.tp


def there_and_back(source):
    """Gives how many entities each conversion has."""
    sizes = set()
    for one, other in permutations(OUT, 2):
        first, second, back = (
            OUT[to].format(f"{one}-{other}-{n}") for n, to in enumerate((one, other, one))
        )
        for pair, to in (((source, first), one), ((first, second), other), ((second, back), one)):
            assert convert(*pair, to) == 0, pair
        sizes |= {scores_1(source, first), scores_1(first, second), scores_1(first, back)}
    return sizes


@pytest.mark.parametrize("source", WRITERS)
def test_a_conversion_and_back_scores_1(source):
    rng, documents = random.Random(source), []
    for number in range(1, 6):
        words = ["".join(rng.choices("abcéж-", k=rng.randint(1, 6))) for _ in range(10)]
        runs = random_runs(rng)
        documents.append(
            (str(number), " ".join(words), spans_of(words, runs), tags_of(words, runs))
        )
    write("source", WRITERS[source](documents))
    assert there_and_back("source") == {15}


@pytest.mark.parametrize("seed", range(4))
def test_texts_and_names_come_back_from_tokens_as_they_were(seed):
    rng = random.Random(seed)
    gaps = [
        " ",
        " ",
        "",
        "  ",
        ", ",
        ".\n",
        "\r\n\r\n",
        "\t",
        "\u00a0",
        " 🙂 ",
        " # ",
        "|\\s",
        "\u2028",
    ]
    for name in ("a b", "sub/é", "blank", "O"):
        text, entities = rng.choice(["", "\n ", "\ufeff"]), []
        for number in range(0 if name == "blank" else 20):
            word = "".join(rng.choices("abcéж漢", k=rng.randint(1, 6)))
            if number % 4 == 1:
                entities.append(Entity(len(text), len(text + word), rng.choice(["PER", "B-X"])))
            text += word + rng.choice(gaps)
        write("gold", {f"{name}.txt": text, f"{name}.ann": standoff(text, entities)})
    assert (convert("gold", "d.conll", "conll"), convert("d.conll", "back", "brat")) == (0, 0)
    for path in Path("gold").rglob("*.*"):
        assert Path("back", *path.parts[1:]).read_bytes() == path.read_bytes()
    assert score("gold", "back", min_f1=1).passed


def test_tokens_that_were_edited_after_the_conversion_keep_their_spacing():
    write("c", {"d.txt": TEXT, "d.ann": ANA + OSLO})
    assert convert("c", "d.conll", "conll") == 0
    write(".", {"d.conll": read("d.conll").replace("met\t", "visited\t")})
    assert convert("d.conll", "back", "brat") == 0
    assert read("back/d.txt") == TEXT.replace("met", "visited")
    assert read("back/d.ann") == ANA + "T2\tLOC 18 22\tOslo\n"


def test_white_space_at_the_edge_of_a_span_cannot_be_kept_in_tokens():
    write("c", {"d.txt": TEXT, "d.ann": "T1\tPER 0 4\tAna \n"})
    assert convert("c", "d.conll", "conll") == 1


def test_every_layer_of_brat_comes_through():
    links = (
        "T4\tMeet 4 7\tmet\nT5\tPAIR 0 3;8 10\tAna Bo\nE1\tMeet:T4 Who:T1 Who2:T2\n"
        "R1\tIn Arg1:E1 Arg2:T3\nA1\tSure E1 High\nN1\tReference T3 Geo:7\t\n*\tSame T1 T2\n"
    )
    write("c", {"d.txt": TEXT, "d.ann": ANA + BO + OSLO + links})
    assert convert("c", "out", "brat") == 0
    assert sorted(read("out/d.ann").splitlines()) == sorted(read("c/d.ann").splitlines())


def test_what_the_target_cannot_hold_is_counted_and_needs_asking(capsys):
    nested = "T4\tORG 8 18\tBo in Oslo\nR1\tMet Arg1:T1 Arg2:T2\n"
    write("c", {"d.txt": TEXT, "d.ann": ANA + BO + OSLO + nested})
    assert (convert("c", "out.conll", "conll"), os.listdir()) == (1, ["c"])
    out = capsys.readouterr().out
    assert 'entities: 2, such as c/d.ann: PER "Bo"' in out
    assert "relations: 1, such as" in out
    assert convert("c", "out.conll", "conll", "--allow-loss") == 0
    assert read("out.conll") == (
        "-DOCSTART-\tDocument=d\tO\n\n"
        "Ana\t_\tB-PER\nmet\t_\tO\nBo\t_\tB-ORG\nin\t_\tI-ORG\nOslo\tSpaceAfter=No\tI-ORG\n.\t_\tO\n\n"
    )


@pytest.mark.parametrize("ann", ["T1\tPER 0 3\tBo\n", ANA + "T2\tPER eight\tBo\n"])
def test_a_fault_of_the_input_is_not_passed_over(ann):
    write("c", {"d.txt": TEXT, "d.ann": ann})
    assert (convert("c", "out.jsonl", "spans"), os.listdir()) == (1, ["c"])


@pytest.mark.parametrize("out", ["c", "c/d.ann"])
def test_nothing_is_overwritten(out):
    write("c", {"d.txt": TEXT, "d.ann": ANA})
    assert (convert("c", out, "spans"), read("c/d.ann")) == (2, ANA)


def test_an_id_cannot_lead_out_of_the_folder():
    names = "../up", "/root", "Same", "same"
    records = ({"id": each, "text": "Ana ran", "label": [[0, 3, "PER"]]} for each in names)
    write(".", {"d.jsonl": "".join(json.dumps(each) + "\n" for each in records)})
    assert convert("d.jsonl", "out", "brat") == 0
    assert sorted(os.listdir()) == ["d.jsonl", "out"]
    assert sum(name.endswith(".ann") for _, _, files in os.walk("out") for name in files) == 4


def test_further_tag_columns_become_span_fields_and_back():
    rows = "token\tinner\ttag\nOslo\tB-LOC\tB-ORG\nBank\tO\tI-ORG\nfell\tO\tO\n\n"
    write(".", {"d.conll": rows})
    assert convert("d.conll", "d.jsonl", "spans") == 0
    assert convert("d.jsonl", "back.conll", "conll") == 0
    assert read("back.conll") == rows


def test_a_relation_with_no_direction_survives_span_json():
    write("c", {"d.txt": TEXT, "d.ann": ANA + BO + "*\tSame T2 T1\n"})
    assert (convert("c", "d.jsonl", "spans"), convert("d.jsonl", "back", "brat")) == (0, 0)
    assert score("c", "back").comparisons[0].layers["relations"].micro.f1 == 1
