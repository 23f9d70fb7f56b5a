"""Which files at the base are the earlier run, and under which settings they are read."""

import json
from fractions import Fraction

import pytest

import annogate
from tests.gate.runs import MODEL, drops, record, records
from tests.support import ANA, BO, OSLO, TEXT, branch, git, write
from tests.support import annogate as command

SETTINGS = MODEL + "max-drop = 0.01\n"
TEN = range(10)
GOLD, GOOD, WORSE = records(TEN), records(TEN, [0]), records(TEN, [0, 1, 2])
FALL = Fraction(18, 19) - Fraction(14, 17)


def drop(*paths, **settings):
    return drops(annogate.check(*paths, **settings))["entities f1 drop"]


def notes(*paths, **settings):
    return annogate.check(*paths, **settings).comparisons[0].notes


@pytest.mark.parametrize(
    ("nearest", "other"),
    [
        (records(TEN, [0, 1, 2, 3]), GOLD),
        (records(TEN, [0, 1]), records(TEN, range(6))),
    ],
    ids=["other is better", "other is worse"],
)
def test_errors_that_only_one_run_has_count_either_way(here, nearest, other):
    """The other run has the nearer name, which would settle a tie."""
    base = {"gold.jsonl": GOLD, "v1.jsonl": other, "old.jsonl": nearest}
    branch(here, base, {"v1.jsonl": None, "old.jsonl": None, "v2.jsonl": WORSE})
    assert notes("v2.jsonl", baseline="gold.jsonl", max_drop=1) == [
        "the earlier run is old.jsonl at main"
    ]


def two_fields(missed_in_a=(), missed_in_b=()):
    def line(n):
        row = json.loads(record(n))
        spans = row.pop("entities")
        fields = {"a": [] if n in missed_in_a else spans, "b": [] if n in missed_in_b else spans}
        # With no setting, `entities` is read.
        return json.dumps(row | fields | {"entities": fields["b"]}) + "\n"

    return "".join(map(line, TEN))


A, B = 'span-field = "a"\n', 'span-field = "b"\n'


@pytest.mark.parametrize(
    ("old", "new", "options"),
    [
        (SETTINGS + A, B + SETTINGS, {}),
        (SETTINGS + A, A + SETTINGS + B, {}),
        (A, SETTINGS + B, {}),
        (B, B + SETTINGS + A, {}),
        ("", A + SETTINGS, {}),
        (SETTINGS + B, SETTINGS + B, {"span_field": "a"}),
    ],
    ids=[
        "its table's",
        "its table's, which all share today",
        "what all shared then",
        "a new table's, over what all still share",
        "today's, if the base had none",
        "the command line's",
    ],
)
def test_which_setting_the_earlier_run_is_read_under(here, old, new, options):
    base = {"annogate.toml": old, "gold.jsonl": two_fields(), "out.jsonl": two_fields([0], TEN[1:])}
    branch(here, base, {"annogate.toml": new, "out.jsonl": two_fields([0, 1, 2], [0, 1, 2])})
    assert drop(**options) == FALL


def test_a_table_that_named_no_predictions_lends_no_settings(here):
    old = '[corpus.model]\nbaseline = "gold.jsonl"\n' + B
    base = {"annogate.toml": old, "gold.jsonl": two_fields(), "out.jsonl": two_fields([0], TEN[1:])}
    branch(here, base, {"annogate.toml": SETTINGS + A, "out.jsonl": two_fields([0, 1, 2])})
    assert drop() == FALL


def test_a_text_is_the_only_change_to_a_gold_file(here):
    texts = ("g.txt", "out/g.txt")
    base = dict.fromkeys(texts, TEXT) | {"g.ann": ANA + BO, "out/g.ann": ANA + BO}
    branch(here, base | {"other/g.ann": ""}, {"g.txt": TEXT + "Yes.\n"})
    assert drops(annogate.check("out/g.ann", baseline="g.ann", max_drop=0)) == {
        "entities f1 drop": 0
    }


@pytest.mark.parametrize("change", [{}, {"g.ann": OSLO + BO + ANA}])
def test_gold_whose_texts_git_lacks_is_todays(here, change):
    base = {".gitignore": "*.txt", "g.txt": TEXT, "g.ann": ANA + BO + OSLO}
    branch(here, base | {"out/g.ann": ANA + BO + OSLO}, change | {"out/g.ann": ANA})
    assert drop("out/g.ann", baseline="g.ann", max_drop=0) == Fraction(1, 2)


def test_a_run_that_cannot_be_put_to_todays_gold_says_which_gold_it_had(here):
    def bare(numbers):
        return "".join(
            json.dumps({"entities": json.loads(record(n))["entities"]}) + "\n" for n in numbers
        )

    base = {"annogate.toml": SETTINGS, "gold.jsonl": GOLD, "out.jsonl": bare(TEN)}
    branch(here, base, {"gold.jsonl": records(range(20)), "out.jsonl": bare(range(20))})
    assert notes()[0] == "the earlier predictions are scored against the earlier gold"


def test_a_row_with_no_text_is_a_record_like_any_other(here):
    """The checksum of its text is 0."""
    rows = "id,text,label\n1,good film,a\n2,poor film,b\n3,fine film,a\n4,,{}\n"
    branch(here, dict.fromkeys(["gold.csv", "out.csv"], rows.format("b")), {})
    settings = {"baseline": "gold.csv", "max_drop": 0}
    annogate.check("out.csv", **settings).save("old.json")
    write(here, {"out.csv": rows.format("a")})
    for previous in ({}, {"previous": "old.json"}):
        outcome = annogate.check("out.csv", **settings, **previous)
        assert drops(outcome) == {"labels f1 drop": Fraction(1, 4)}


def test_old_faults_under_a_pattern_stay_old_with_gold_that_git_lacks(here):
    settings = 'paths = ["out*.jsonl"]\nbaseline = "gold.jsonl"\nfail-on = "new"\n'
    files = {"out.jsonl": GOLD.replace('"end": 5', '"end": 500', 1), ".gitignore": "gold.jsonl"}
    branch(here, files | {"annogate.toml": settings, "gold.jsonl": GOLD}, {})
    assert [(f.path, f.excused) for f in annogate.check().findings] == [("out.jsonl", True)]


def test_a_digest_covers_a_layer_of_the_formats_own_that_has_not_moved(here):
    def digest(relation):
        linked = "R1\tKnows Arg1:T1 Arg2:T2\n"
        base = {"gold/a.txt": TEXT, "gold/a.ann": ANA + BO + OSLO + linked}
        base["old/a.ann"] = ANA + BO + OSLO + linked.replace("Knows", relation)
        base["out/a.ann"] = base["old/a.ann"].replace(OSLO, "")
        write(here, base)
        outcome = annogate.check("out", baseline="gold", previous="old", max_drop=0)
        return outcome.comparisons[0].digest

    assert digest("Knows") != digest("Hates")


def test_another_text_under_the_same_name_is_another_record(here):
    base = {"gold/a.txt": TEXT, "gold/a.ann": ANA + BO, "out/a.ann": ANA + BO, "out/z.ann": ""}
    other = "T1\tLOC 5 9\tRome\n"
    change = {"gold/a.txt": "Then Rome fell.", "gold/a.ann": other, "out/a.ann": other}
    branch(here, base, change | {"out/z.ann": None})
    assert notes("out", baseline="gold", max_drop=0) == [
        "max-drop skipped: main has no scores of today's records"
    ]


def test_gold_that_never_had_texts_is_read_as_it_was(here):
    """Today's gold would make errors of all the earlier run's labels."""
    change = {"gold/a.ann": ANA + BO, "out/a.ann": ANA}
    renamed = {path: ann.replace("PER", "NAME") for path, ann in change.items()}
    branch(here, dict.fromkeys(change, ANA + BO), renamed)
    assert drop("out", baseline="gold", max_drop=0) == Fraction(1, 3)


def test_a_removed_table_that_named_no_predictions_hides_no_rename(here):
    old = '[corpus.other]\nbaseline = "gold.jsonl"\n'
    base = {"annogate.toml": old, "gold.jsonl": GOLD, "v1.jsonl": GOOD}
    branch(here, base, {"annogate.toml": SETTINGS, "v1.jsonl": None, "out.jsonl": WORSE})
    assert drop() == FALL


def test_an_earlier_run_of_no_known_format_is_refused_and_not_skipped(here):
    branch(here, {"gold.jsonl": GOLD, "run.out": b"\0\1\2\xf3\x91\xfe" * 9}, {"run.out": WORSE})
    with pytest.raises(annogate.CannotJudge, match="the earlier run at main cannot be scored"):
        annogate.check("run.out", baseline="gold.jsonl", max_drop=0.01)


def test_a_shared_setting_that_the_base_lacked_is_todays_for_named_predictions(here):
    base = {"gold.jsonl": GOLD, "run.jsonl": two_fields([0], range(5)), "annogate.toml": ""}
    change = {"run.jsonl": two_fields([0, 1, 2], range(5)), "annogate.toml": 'span-field = "a"'}
    branch(here, base, change)
    assert drop("run.jsonl", baseline="gold.jsonl", max_drop=1) == FALL


def test_a_drop_from_previous_is_accepted_in_a_clone_with_no_default_branch(here):
    files = {"gold.jsonl": GOLD, "old.jsonl": GOOD, "out.jsonl": WORSE}
    branch(here, files | {"annogate.toml": SETTINGS + 'previous = "old.jsonl"\n'}, {})
    git(here, "branch", "-m", "main", "release")
    assert not annogate.check().passed
    assert command("accept").returncode == 0
    assert annogate.check().passed
