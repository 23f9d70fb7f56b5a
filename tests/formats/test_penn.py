from random import Random

import pytest

from annogate.formats import Likeness
from annogate.formats.reading import Reading, Side
from annogate.formats.trees import penn_likeness
from annogate.formats.trees.penn import read
from annogate.model import Tree
from annogate.settings import Settings
from annogate.sources.memory import Memory
from tests.support import counts, score_files

RAIN = "(S (NP (DT The) (NN rain)) (VP (VBD fell)) (. .))"
SNOW = "(S (NP (NN Snow)) (VP (VBD came)))"


def parsed(text, **settings):
    side = Side(Memory({"t.mrg": text}), Settings(**settings))
    (document,) = read(Reading(side, "t.mrg"))
    return document, [(each.rule, each.line) for each in side.log.findings]


def brackets(document):
    return [(each.label, each.covered(document.text)) for each in document.entities]


def test_a_tree_gives_its_sentence_brackets_and_nodes():
    document, findings = parsed(f"{RAIN}\n\n{SNOW}\n")
    assert findings == []
    assert document.text == "The rain fell .\nSnow came\n"
    assert brackets(document) == [
        ("NP", "The rain"),
        ("VP", "fell"),
        ("S", "The rain fell"),
        ("NP", "Snow"),
        ("VP", "came"),
        ("S", "Snow came"),
    ]
    assert document.trees[1] == Tree(
        ("s", "np", "nn", "snow", "vp", "vbd", "came"),
        (7, 3, 2, 1, 3, 2, 1),
        brackets=((0, 4, "NP"), (5, 9, "VP"), (0, 9, "S")),
    )
    assert [document.locate("brackets", index).line for index in (0, 2, 3)] == [1, 1, 3]


@pytest.mark.parametrize(
    "layout",
    [
        f"{RAIN} {SNOW}",
        f"# two trees\r{RAIN}\r{SNOW}\r",
        f"\ufeff{RAIN}  \r\n\r\n{SNOW}\t\r\n",
        f"( {RAIN} )\n({SNOW})\n",
        f"(ROOT {RAIN})\n( (TOP {SNOW}))\n",
        f"*x* a banner (old) *x*\n# id = 1\n{RAIN}\n;; next :)\n{SNOW}\n",
        f"{RAIN}\n{SNOW}\n".replace(" (", "\n   ("),
        f"{RAIN}\n{SNOW}\n".replace(" (", "\n("),
        f"(ROOT {RAIN})\n(ROOT {SNOW})\n".replace(" (", "\n("),
        f"{RAIN}\n{SNOW}\n".replace(") (VP", ")\n(VP"),
        f"{RAIN}\n{SNOW}\n".replace("(", "( ").replace(")", " )"),
        f"{RAIN}\n{SNOW}\n".replace(" (", "("),
        f"  {RAIN}\n  {SNOW}\n",
    ],
)
def test_layout_does_not_matter(layout):
    clean, _ = parsed(f"{RAIN}\n{SNOW}\n")
    document, findings = parsed(layout)
    assert findings == []
    assert (document.text, list(document.entities), document.trees) == (
        clean.text,
        list(clean.entities),
        clean.trees,
    )


def test_brackets_follow_evalb():
    document, findings = parsed(
        "(TOP (S (`` ``) (NP-SBJ=2 (NP (PRP She))) (VP (VBD gave) (PRT (RP up))"
        " (SBAR (-NONE- 0) (S (-NONE- *T*-1))) (PRN (, ,))) (. .)))"
    )
    assert findings == []
    assert document.text == "`` She gave up , .\n"
    assert brackets(document) == [
        ("NP", "She"),
        ("NP", "She"),
        ("ADVP", "up"),
        ("VP", "gave up"),
        ("S", "She gave up"),
    ]


def test_a_wrapper_over_several_trees_leaves_a_forest():
    document, _ = parsed("(ROOT (NP (NN rain)) (. .))")
    assert document.trees == [
        Tree(("np", "nn", "rain", ".", "."), (3, 2, 1, 2, 1), (".",), ((0, 4, "NP"),))
    ]
    assert brackets(document) == [("NP", "rain")]


def test_a_no_break_space_is_part_of_a_word():
    document, _ = parsed("(NP (CD 1\xa0000))")
    assert document.trees[0].labels == ("np", "cd", "1\xa0000")


def test_aliases_ignore_case_and_join_the_built_in_ones():
    aliases = {"ARTIKEL": "Determiner", "n": "NN", "nominal": "np"}
    document, _ = parsed("(Nominal (Artikel a) (Noun watch))", label_alias=aliases)
    assert document.trees[0].labels == ("np", "det", "a", "nn", "watch")
    assert brackets(document) == [("NP", "a watch")]


def test_numbering_starts_again_in_each_tree_and_spares_brackets():
    document, _ = parsed("(NP (NP (N a)) (N b))\n(NP (N a))", number_labels=True)
    assert [tree.labels for tree in document.trees] == [
        ("np1", "np2", "n1", "a1", "n2", "b1"),
        ("np1", "n1", "a1"),
    ]
    assert {each.label for each in document.entities} == {"NP"}


def test_unbalanced_trees_are_reported_apart_and_keep_their_places():
    text = "\n".join([RAIN[:-1], SNOW, SNOW + ")", RAIN.replace("rain)", "rain))"), SNOW[:-8]])
    document, findings = parsed(text)
    assert findings == [("syntax", 1), ("syntax", 3), ("syntax", 4), ("syntax", 5)]
    assert len(document.trees) == 5
    assert document.trees[:3] == parsed(f"{RAIN} {SNOW} {SNOW}")[0].trees


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(S\n  (NP (NN a)\n  (VP (VB b)))\n(S\n  (NP (NN c)))\n", [("syntax", 1)]),
        ("(S\n  (NP (NN a)))\n  (VP (VB b)))\n(S\n  (NP (NN c)))\n", [("syntax", 3)]),
        (f"My treebank\n\n{RAIN}\n", [("syntax", 1)]),
        (f"{RAIN}\n\nnull\n{SNOW}\n", [("syntax", 3)]),
        (f"{RAIN}\nand then {SNOW}\n", [("syntax", 2)]),
        ("no trees at all", [("syntax", 1)]),
        ("(S\n  (NP)\n  (VP (VB go)))", [("syntax", 2)]),
        ("(S\n  (NN a)\n  ((VB go)))", [("syntax", 3)]),
        ("(PRN (-LRB- () (NN a) (-RRB- )))", [("syntax", 1)]),
        (f"{RAIN}\n(())\n(ROOT)\n", [("empty-tree", 2), ("empty-tree", 3)]),
        ("(S\n  (NP the (NN rain)))", [("word-beside-subtree", 2)]),
        ("(S\n  (NP (NN rain))\n  fell)", [("word-beside-subtree", 3)]),
        ("(S (NP the rain) (VP fell))", []),
        ("", []),
    ],
)
def test_faults(text, expected):
    assert parsed(text)[1] == expected


@pytest.mark.parametrize(
    "tree", ["(X " * 100_000 + "a" + ")" * 100_000, "(S " + "(X a)" * 6000 + ")"], ids=len
)
def test_a_tree_past_a_limit_is_refused_and_the_next_is_read(tree):
    document, findings = parsed(f"{tree}\n{SNOW}\n")
    assert findings == [("over-limit", 1)]
    assert [len(each.labels) for each in document.trees] == [0, 7]


def test_any_text_gives_one_sound_tree_for_each_sentence():
    rng = Random(0)
    parts = ["(", "(", ")", ")", " ", "\n", "\n(", "S ", "ROOT", "a", ",", "-NONE- ", "#"]
    for _ in range(3000):
        text = "".join(rng.choices(parts, k=rng.randint(0, 25)))
        document, findings = parsed(text)
        assert document.text.count("\n") == len(document.trees)
        for tree in document.trees:
            ends = [node + size for node, size in enumerate(tree.sizes)]
            assert all(node < end <= len(ends) for node, end in enumerate(ends))
            assert all(max(ends[node:end]) == end for node, end in enumerate(ends))
        assert all(each.start < each.end < len(document.text) for each in document.entities)
        if "#" not in text and text.count("(") != text.count(")"):
            assert "syntax" in dict(findings), text


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        (RAIN, Likeness.CERTAIN),
        (f"# parsed\n\n( {SNOW[:25]}", Likeness.CERTAIN),
        ("(s (np (n rain)))", Likeness.PLAUSIBLE),
        ("(c) 2024 The Authors (all of them)", Likeness.PLAUSIBLE),
        (f"Trees look like {RAIN}.", Likeness.NO),
        ("", Likeness.DAMAGED),
    ],
)
def test_likeness(head, expected):
    assert penn_likeness(head, Settings()) == expected


def test_sgml_lines_are_skipped_and_a_word_at_the_margin_is_no_comment():
    document, findings = parsed("<DOC>\n<S ID=1>\n(S (NN a) (:\n;) (#\n#))\n</S>\n</DOC>")
    assert (document.text, findings) == ("a ; #\n", [])


@pytest.mark.parametrize(("gold_tag", "tag"), [("POS", "''"), ("''", "POS")])
def test_punctuation_is_what_the_gold_tags_as_such(gold_tag, tag):
    tree = (
        "(ROOT (S (NP (NP (NNS dogs) ({} ')) (NN food)) (VP (VBD fell) (NP (-NONE- *))) (. .)))\n"
    )
    files = {"g.mrg": tree.format(gold_tag) * 2, "s.mrg": tree.format(gold_tag) + tree.format(tag)}
    assert counts(score_files(files, *files), "brackets") == (8, 0, 0)


@pytest.mark.parametrize("settings", [{"number_labels": True}, {"label_alias": {"vp": "pred"}}])
def test_the_golds_punctuation_holds_however_labels_are_read(settings):
    gold = "(S (NP (NN rain)) (VP-TMP (VBD fell)) (. .))"
    files = {"g.mrg": gold, "s.mrg": "(S (NP (NN rain)) (VP-TMP (VBD fell) (NN .)))"}
    assert counts(score_files(files, *files, **settings), "brackets") == (3, 0, 0)
