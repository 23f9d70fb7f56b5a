import pytest

from annogate.formats import Likeness
from annogate.formats.reading import Reading, Side
from annogate.formats.registry import format_named
from annogate.settings import Settings
from annogate.sources.memory import Memory


def node(label, *children):
    inside = f'<text text="{label}"><N0 size="10"/></text><starttraces/>{"".join(children)}'
    return f"\n<syntacticstructure>{inside}</syntacticstructure>"


def sentence(*nodes):
    return f'<sentence type="TreeForm">{"".join(nodes)}</sentence>'


def parsed(text, format_name="treeform"):
    side = Side(Memory({"t": text}), Settings())
    documents = list(format_named(format_name).read(Reading(side, "t")))
    return documents, [(each.rule, each.line) for each in side.log.findings]


def test_it_reads_as_the_same_tree_in_penn_brackets():
    subject = node("Noun Phrase ", node("Determiner", node("The ")), node("N", node("rain")))
    (drawn,), findings = parsed(sentence(node("S ", subject, node("VP", node("V", node("fell"))))))
    (written,), _ = parsed("(S (NP (Det The) (N rain)) (VP (V fell)))", "penn")
    assert findings == []
    assert (drawn.text, list(drawn.entities), drawn.trees) == (
        written.text,
        list(written.entities),
        written.trees,
    )


def test_a_triangle_is_one_leaf_on_one_line():
    (document,), _ = parsed(sentence(node("S", node("VP", node("fell&#10;all  day ")))))
    assert document.text == "fell all day\n"
    assert document.trees[0].labels == ("s", "vp", "fell all day")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (sentence(), [("empty-tree", 1)]),
        (sentence(node("NP", node("N", node("a")), node("b"))), [("word-beside-subtree", 5)]),
        (sentence(node("NP", node("N", node(" ")))), [("blank-node", 4)]),
        (sentence(node("NP", "\n<syntacticstructure/>")), [("syntax", 3)]),
        ("<project/>", [("syntax", 1)]),
    ],
)
def test_faults(text, expected):
    assert parsed(text)[1] == expected


def test_a_file_cut_short_gives_one_finding_and_no_tree():
    documents, findings = parsed(sentence(node("S", node("a")))[:-30])
    assert (documents, len(findings)) == ([], 1)


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ('<?xml version="1.0"?>' + sentence(), Likeness.CERTAIN),
        (f"<sentence>{node('S')}", Likeness.CERTAIN),
        (node("S"), Likeness.CERTAIN),
        ("<syntacticstructure", Likeness.DAMAGED),
        ("<sentence>It <v>rained</v></sentence>", Likeness.NO),
    ],
)
def test_likeness(head, expected):
    assert format_named("treeform").likeness(head, Settings()) == expected


@pytest.mark.parametrize("form", ["{}", "<tree>{}</tree>"])
def test_the_nodes_need_no_sentence_around_them(form):
    (document,), findings = parsed(form.format(node("S", node("N", node("a")))))
    assert (document.trees[0].labels, findings) == (("s", "n", "a"), [])
