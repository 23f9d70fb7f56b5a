"""A short, seeded run of the fuzz targets, and the inputs that longer runs have turned up."""

import json
from random import Random

import pytest

from annogate.compat import ruby_block
from annogate.errors import CannotJudge
from annogate.reports import REPORTS
from annogate.reports.terminal import Terminal
from fuzz.mutation import mutate
from fuzz.targets import DETAIL, TARGETS
from tests.support import ANA, TEXT, counts, found, lint_files, run_files, score_files


@pytest.mark.parametrize("name", TARGETS)
def test_a_mutated_file_raises_nothing_but_a_refusal(name):
    random, target = Random(name), TARGETS[name]
    pytest.importorskip(target.needs)
    inputs = target.inputs()
    for _ in range(30):
        target.run(mutate(random.choice(inputs), random))


def render_all(files, *paths, **settings):
    outcome = run_files("score", files, *paths, detail=DETAIL, **settings)
    return {name: report.render(outcome) for name, report in REPORTS.items()}


def test_trees_against_an_empty_treebank_are_reported():
    reports = render_all({"gold.mrg": "", "system.mrg": "(S (NP rain))"}, "gold.mrg", "system.mrg")
    assert "brackets,S," in reports["csv"]


@pytest.mark.parametrize("label", ["a\ufeffb", "x" * 5_000], ids=["unprintable", "long"])
def test_an_odd_label_is_whole_in_data_and_short_on_screen(label):
    files = {"gold.csv": "id,label\n1,a\n", "system.csv": f"id,label\n1,{label}\n"}
    assert json.dumps(label) in render_all(files, *files)["json"]
    assert max(map(len, Terminal().render(score_files(files, *files)).splitlines())) < 300


@pytest.mark.parametrize("line", ["E1\tPER:T1 Who:{}", "E1\tPER:T1 Who:T1{}x", "*\tSame T1 {}"])
@pytest.mark.parametrize("space", "\u2028\xa0\x1f")
def test_a_space_that_brat_does_not_split_at_is_part_of_an_id(line, space):
    outcome = lint_files({"d.txt": TEXT, "d.ann": f"{ANA}{line.format(space)}\n"})
    assert found(outcome) == ["d.ann:2 dangling-reference"]


@pytest.mark.parametrize("rest", ["", "won\tO\n"])
def test_one_text_cut_into_other_tokens_has_scores_and_no_accuracy(rest):
    files = {"g.conll": f"New York\tB-LOC\n{rest}", "s.conll": f"New\tB-LOC\nYork\tI-LOC\n{rest}"}
    outcome = score_files(files, *files)
    assert counts(outcome) == (1, 0, 0)
    assert "accuracy" not in outcome.comparisons[0].metrics


def test_a_ruby_block_that_would_be_too_deep_to_evaluate_is_refused():
    case = "study_type == 'a' ? 0 : "
    assert ruby_block.parse(case * (ruby_block.DEEPEST - 1) + "1", "-D")("b", "b") == 1
    with pytest.raises(CannotJudge, match="nested"):
        ruby_block.parse(case * ruby_block.DEEPEST + "1", "-D")


def test_a_record_of_its_own_after_records_in_a_list():
    content = '{"sentences": [{"text": "to Varn", "intent": "go"}]}\n{"intent": "stay"}\n'
    outcome = lint_files({"a.conll": "Ana B-PER\nran O\n", "d.json": content})
    assert [each.path for each in outcome.unread] == ["d.json"]
