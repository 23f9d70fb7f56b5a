"""Reading chains from CoNLL-2012, JSON clusters and CorefUD, and their faults."""

import json

import pytest

from annogate.errors import CannotJudge
from fuzz import coreference_seeds as seeds
from tests.support import annogate, branch, counts, found, lint_files, score_files


def conll(*rows, name="d"):
    """Each row is a word and its coreference cell, or "" between sentences."""
    lines = [row and f"{name}\t0\t{n}\t" + row.replace(" ", "\t") for n, row in enumerate(rows)]
    return "\n".join([f"#begin document ({name}); part 000", *lines, "", "#end document", ""])


def conllu(*entities):
    """A sentence with a word for each value of `Entity`. A pair is an empty node and its DEPS."""
    lines, word = ["# global.Entity = eid-etype-head-other"], 0
    for entity in entities:
        if isinstance(entity, tuple):
            lines.append(f"{word}.1\t_\t_\tPRON\t_\t_\t_\t_\t{entity[1]}\tEntity={entity[0]}")
            continue
        word += 1
        head, relation = (0, "root") if word == 1 else (1, "dep")
        misc = f"Entity={entity}" if entity else "_"
        lines.append(f"{word}\tw{word}\tw\tX\t_\t_\t{head}\t{relation}\t{head}:{relation}\t{misc}")
    return "\n".join([*lines, "", ""])


def clusters(chains, field="clusters", **more):
    sentences = [["Ana", "Ruiz", "ran"], ["She", "fell"]]
    return json.dumps({"doc_key": "d_0", "sentences": sentences, field: chains, **more}) + "\n"


GOLD = conll("Ana (1", "Ruiz 1)", "ran -", "", "She (1)", "fell -")
CHAINS = [[[0, 1], [3, 3]]]


def scored(gold, system, suffixes=("conll", "conll"), **settings):
    files = {f"g.{suffixes[0]}": gold, f"s.{suffixes[1]}": system}
    return score_files(files, *files, **settings)


@pytest.mark.parametrize(
    ("suffix", "system"),
    [
        ("conll", GOLD.replace("(1", "(8").replace("1)", "8)")),
        ("conll", GOLD.replace("\t", "   ")),
        ("conll", "\ufeff" + GOLD.replace("\n", "\r\n")),
        ("conll", GOLD.replace("\t-", "\t")),
        ("conll", GOLD.replace(")\n", ")\t\n")),
        ("conll", "#begin document (d); part 0\nd (1\nd 1)\nd -\n\nd (1)\nd -\n#end document\n"),
        ("conll", GOLD.replace("\n", "\r")),
        ("conll", GOLD.replace("(1", "(person-1-Ana_R%2E").replace("\t1)", "\tperson-1)")),
        ("jsonl", clusters([[[0.0, 1.0], [3.0, 3.0]]])),
        ("v4_auto_conll", GOLD),
        ("jsonl", clusters(CHAINS)),
        ("jsonl", clusters([[[0, 0, 2], [1, 0, 1]]], "mention_clusters")),
        ("jsonl", clusters([[[2, 2], [4, 4]]], predicted_clusters=CHAINS)),
        ("jsonl", json.dumps({"doc_key": "d_0", "predicted_clusters": CHAINS})),
    ],
)
def test_the_same_chains_in_any_layout(suffix, system):
    outcome = scored(GOLD, system, ("conll", suffix))
    assert (found(outcome), counts(outcome, "coreference")) == ([], (1, 0, 0))


@pytest.mark.parametrize("system", ["", "Ana\tB-PER\nran\tO\n"])
def test_output_with_none_of_the_golds_layers_is_refused(system):
    with pytest.raises(CannotJudge, match="none of the layers"):
        scored(GOLD, system)


def test_a_copy_of_the_gold_beside_empty_predictions_is_not_scored():
    both = clusters(CHAINS, predicted_clusters=[])
    assert counts(scored(clusters(CHAINS), both, ("jsonl", "jsonl")), "mentions") == (0, 0, 2)
    assert counts(score_files({"b.jsonl": both}, "b.jsonl"), "mentions") == (0, 0, 2)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (conll("Ana (1", "Ruiz -", "ran (2)"), ["2 unclosed-mention"]),
        (conll("Ana (2)", "Ruiz 1)"), ["3 unopened-mention"]),
        (conll("Ana (1)|(2)", "ran -"), ["2 repeated-mention"]),
        (conll("a (1", "b (2", "c 1)", "d 2)"), ["3 crossing-mentions"]),
        (conll("a (1|(2", "b 2)|(3)", "c (4)|1)"), []),
        (conll("Ana (1)", "ran (1-", "off -"), ["3 syntax"]),
        (conll("Ana (1)", "ran", "far -", "off -", "now -"), ["3 syntax"]),
        (GOLD.removesuffix("#end document\n"), ["1 syntax"]),
        (GOLD + GOLD, ["10 duplicate-id"]),
        (seeds.ONTONOTES, []),
        (seeds.ONTONOTES.replace("*)      *)  4)", "*       *)  4)"), ["2 syntax"]),
    ],
)
def test_faults_of_brackets(content, expected):
    assert found(lint_files({"d.conll": content})) == [f"d.conll:{each}" for each in expected]


@pytest.mark.parametrize(
    ("record", "rule"),
    [
        (clusters([[[0, 5], [3, 3]]]), "impossible-mention"),
        (clusters([[[1, 0], [3, 3]]]), "impossible-mention"),
        (clusters([[[0, 1], [0, 1]]]), "repeated-mention"),
        (clusters([[[0, 1], [1, 2]]]), "crossing-mentions"),
        (clusters([[[0, "1"]]]), "record-shape"),
        (
            json.dumps({"tokens": ["a"] * 99, "clusters": [[[n, n + 1] for n in range(0, 90, 3)]]}),
            "exclusive-ends",
        ),
    ],
)
def test_faults_of_clusters(record, rule):
    content = clusters(CHAINS, doc_key="first") + record
    assert found(lint_files({"d.jsonl": content})) == [f"d.jsonl:2 {rule}"]


@pytest.mark.parametrize(
    ("entities", "expected"),
    [
        (("(e1-x-1", "(e2-x-1)"), ["2 unclosed-mention"]),
        (("(e1-x-1)", "e2)"), ["3 unopened-mention"]),
        (("(e1[1/2]-x-1)", "", "(e2-x-1)"), ["2 unclosed-mention"]),
        (("(e1-x-3", "e1)"), ["2 syntax"]),
        (("(e1-x-1)", "(e2-x-1)e"), ["3 syntax"]),
        (("(e1-x-1)(e2-x-1)",), ["2 repeated-mention"]),
        (("(e1-x-1)", ("(e1-x-1)", "1:nsubj"), "(e2[1/2]-x-2)", "", "(e2[2/2]-x-2)"), []),
    ],
)
def test_faults_of_corefud(entities, expected):
    outcome = lint_files({"d.conllu": conllu(*entities)})
    assert found(outcome) == [f"d.conllu:{each}" for each in expected]


def test_mentions_match_by_their_heads():
    gold = conllu("(e1-x-2", "e1)", "(e1-x-1", "e1)")
    system = conllu("", "(e1-x-1)", "(e1-x-2", "e1)")
    suffixes = "conllu", "conllu"
    assert counts(scored(gold, system, suffixes), "mentions") == (1, 1, 1)
    outcome = scored(gold, system, suffixes, span_match="head")
    # Now the equal span does not match, as it has another head.
    assert counts(outcome, "mentions") == (1, 1, 1)
    assert outcome.comparisons[0].metrics["muc"] == 0
    system = conllu("", "(e1-x-1)", "(e1-x-1)", "")
    assert counts(scored(gold, system, suffixes, span_match="head"), "coreference") == (1, 0, 0)


def test_heads_cannot_be_matched_in_a_format_that_has_none():
    with pytest.raises(CannotJudge, match="gives none"):
        scored(GOLD, GOLD, span_match="head")


def test_an_unsaid_word_matches_by_its_dependencies_wherever_it_stands():
    gold = conllu("(e1-x-1)", ("(e1-x-1)", "1:nsubj"), "")
    for dependencies, expected in (("1:nsubj", (2, 0, 0)), ("2:nsubj", (1, 1, 1))):
        system = conllu("(e1-x-1)", "", ("(e1-x-1)", dependencies))
        assert counts(scored(gold, system, ("conllu", "conllu")), "mentions") == expected


def test_named_entities_are_gated_in_a_change_and_not_scored_in_output(here):
    assert "entities" not in scored(seeds.ONTONOTES, seeds.ONTONOTES).comparisons[0].layers
    branch(
        here, {"d.conll": seeds.ONTONOTES}, {"d.conll": seeds.ONTONOTES.replace("PERSON", "ORG")}
    )
    assert "entities f1 0.0000 is below" in annogate("check", "--min-f1", "0.9").stdout


def test_a_change_says_which_chains_were_joined_and_split(here):
    base = conll("Ana (1)", "Bo (2)", "ran -", "", "She (1)", "saw -", "him (2)", "", "It (3)")
    edited = conll(
        *("Rain (9)", "fell -", "today -", ""),
        *("Ana (1)", "Bo (2)", "ran -", "", "She (4)", "saw -", "him (2)", "", "It (2)"),
    )
    branch(here, {"d.conll": base}, {"d.conll": edited})
    shown = annogate("diff", "main").stdout
    assert 'split chain("Ana", "She") -> chain("She")' in shown
    assert 'joined chain("It") -> chain("Bo", "him", "It")' in shown
    assert "Rain" not in shown


def test_a_document_may_open_with_many_rows_that_are_narrower_than_the_rest():
    narrow, wide = ["w -"] * 250, ["w * -"] * 1000
    outcome = lint_files({"d.conll": conll(*narrow, "", *wide, "Ana * (1)")})
    assert found(outcome) == []


@pytest.mark.parametrize(("field", "expected"), [("pred_a_clusters", 2), ("pred_b_clusters", 0)])
def test_the_setting_picks_one_of_several_predictions_beside_the_gold(field, expected):
    files = {"b.jsonl": clusters(CHAINS, pred_a_clusters=CHAINS, pred_b_clusters=[])}
    with pytest.raises(CannotJudge, match="span-field"):
        score_files(files, "b.jsonl")
    assert counts(score_files(files, "b.jsonl", span_field=field), "mentions")[0] == expected


def test_a_misspelt_field_is_not_passed_over():
    system = clusters(CHAINS, mine=[])
    outcome = scored(clusters(CHAINS), system, ("jsonl", "jsonl"), span_field="mien")
    assert "s.jsonl:1 unknown-column" in found(outcome)
    outcome = scored(clusters(CHAINS), system, ("jsonl", "jsonl"), span_field="mine")
    assert (counts(outcome, "mentions"), found(outcome)) == ((0, 0, 2), [])


def test_a_token_column_that_the_file_lacks_is_refused():
    files = {"d.conll": conll("Ana (0)", "ran -")}
    assert lint_files(files, token_column=4).passed
    with pytest.raises(CannotJudge, match="token-column is 9"):
        lint_files(files, token_column=9)
