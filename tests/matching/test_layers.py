"""The table of layers, added layers, rows, and pairing by content."""

import pytest

from annogate.errors import CannotJudge
from annogate.findings import Log
from annogate.layers import KINDS, layer_named
from annogate.layers.compare import compare
from annogate.matching.documents import Named, pair_documents
from annogate.matching.pairs import Terms
from annogate.mode import CHANGE, OUTPUT
from annogate.model import LABELS, Document, Entity, Place
from annogate.scores.differences import list_differences
from annogate.scores.figures import layer_scores
from annogate.scores.tally import TallyKeeper
from annogate.settings import Settings
from annogate.text.sentences import line_spans
from tests.support import ANA, TEXT, counts, found, score_files

NESTED = "entities:nested"


def tagged(text, path="d", name=None, nested=None, **fields):
    """Words with a capital are entities, and `nested` words are those of an added layer."""

    def entities(is_one):
        start, found = 0, []
        for word in text.replace("\n", " ").split(" "):
            if word and is_one(word):
                found.append(Entity(start, start + len(word), "X"))
            start += len(word) + 1
        return found

    added = {} if nested is None else {NESTED: entities(nested.__contains__)}
    layers = {"entities": entities(str.istitle), **added}
    return Document(
        path=path,
        name=name,
        text=text,
        entities=layers["entities"],
        added=added,
        segmented=True,
        locate=lambda layer, n: Place(path, text.count("\n", 0, layers[layer][n].start) + 1),
        **fields,
    )


def table(*rows, path="d"):
    """Each row is an id, a text and its labels."""
    text = "".join(f"{row[0]}\n" for row in rows)
    labels = [Entity(*s, a) for s, row in zip(line_spans(text), rows, strict=True) for a in row[2]]
    return Document(
        path=path,
        text=text,
        layer=LABELS,
        entities=labels,
        row_texts=[row[1] for row in rows],
        is_multilabel=any(len(row[2]) != 1 for row in rows),
        segmented=True,
        locate=lambda *_: Place(path),
    )


def scored(olds, news, mode=CHANGE, pooled=False):
    terms, keeper = Terms(Settings(), Log({}), mode), TallyKeeper()
    sides = ([Named(each, each.path, each.name is None) for each in side] for side in (olds, news))
    pairs = pair_documents(*sides, terms, same_file=not pooled, pooled=pooled)
    differences = []
    for old, new in pairs:
        pair = compare(old, new, terms)
        keeper.record(pair)
        differences += list_differences(pair) or ()
    layers = layer_scores(keeper.finish())
    totals = {name: (each.micro.tp, each.micro.fp, each.micro.fn) for name, each in layers.items()}
    return totals, [(d.layer, d.kind, d.mention.path, d.mention.line) for d in differences]


def test_every_layer_loads_and_an_unknown_one_raises():
    assert [layer_named(name).name for name in KINDS] == list(KINDS)
    for name in ("entity", "relations:x", "entities:"):
        with pytest.raises(ValueError, match="cannot be"):
            layer_named(name)
    with pytest.raises(CannotJudge, match="entities"):
        score_files({"gold/d.ann": ANA, "gold/d.txt": TEXT}, "gold", "gold", layers="entitys")


def test_an_added_layer_follows_an_edit_and_is_listed_at_its_line():
    old = tagged("Ana met Bo\nthe boat sank\n", nested={"boat", "met"})
    new = tagged("so it rained\nAna met Bo\nthe old boat sank\n", nested={"it", "met", "sank"})
    assert scored([old], [new]) == (
        {"entities": (2, 0, 0), NESTED: (1, 1, 1)},
        [(NESTED, "missed", "d", 2), (NESTED, "spurious", "d", 3)],
    )


def test_a_layer_that_the_candidate_lacks_is_misses_only_in_a_change():
    old, new = tagged("Ana met Bo\n", nested={"met"}), tagged("Ana met Bo\n")
    assert scored([old], [new])[0][NESTED] == (0, 0, 1)
    assert NESTED not in scored([old], [new], OUTPUT)[0]


def test_added_layers_are_joined():
    olds = [tagged(text, nested={"met", "ran"}) for text in ("Ana met Bo\n", "Cy ran\n")]
    new = tagged("Ana met Bo\nCy ran\n", nested={"met"})
    totals, differences = scored(olds, [new], OUTPUT)
    assert (totals[NESTED], differences) == ((1, 0, 1), [(NESTED, "missed", "d", 1)])


def test_copies_of_a_sentence_are_told_apart_by_any_layer():
    text = "a b\nc d\na b\n"
    old, new = tagged(text, nested=()), tagged("a b\na b\nc d\n", nested=())
    old.added[NESTED], new.added[NESTED] = [Entity(8, 9, "X")], [Entity(0, 1, "X")]
    assert scored([old], [new])[0][NESTED] == (1, 0, 0)


SENTENCES = [
    "the ferry left Velm before dawn with Ana on board",
    "several farmers near Tarn sold their millet early",
    "a choir from Norvik sang twelve hymns last night",
]


def test_a_near_equal_text_beats_a_running_id():
    texts = ["rain fell on Oslo", *(f"{each} again" for each in SENTENCES)]
    olds, news = (
        [tagged(f"{text}\n", name=str(n), is_record=True) for n, text in enumerate(side)]
        for side in (SENTENCES, texts)
    )
    assert scored(olds, news) == ({"entities": (4, 0, 0)}, [])
    old = table(*zip("123", SENTENCES, "abc", strict=True))
    assert scored([old], [table(*zip("1234", texts, "cabc", strict=True))])[0] == {
        LABELS: (3, 0, 0)
    }


def test_a_rewritten_row_keeps_to_its_id():
    old, new = table(("1", "good", "a"), ("2", "bad", "b")), table(("1", "so nice", "b"))
    assert scored([old], [new])[0] == {LABELS: (0, 1, 2)}


def test_an_edit_inside_a_sentence_that_moved_to_another_file_is_scored_there():
    first, second, third = (f"{each}\n" for each in SENTENCES)
    olds = [tagged(first + second, "train"), tagged(third, "dev")]
    news = [tagged(first, "train"), tagged(third + second.replace("millet", "Millet"), "dev")]
    assert scored(olds, news, pooled=True) == (
        {"entities": (4, 1, 0)},
        [("entities", "spurious", "dev", 2)],
    )


def test_rows_that_were_dealt_out_again_under_the_same_ids():
    one, two, three = zip(SENTENCES, "abc", strict=True)
    olds = [table(("1", *one), ("2", *two), path="train"), table(("1", *three), path="dev")]
    news = [table(("1", *three), ("2", *two), path="train"), table(("1", *one), path="dev")]
    assert scored(olds, news, pooled=True) == ({LABELS: (3, 0, 0)}, [])


@pytest.mark.parametrize("mode", [CHANGE, OUTPUT])
def test_each_of_a_rows_labels_counts(mode):
    old = table(("1", "x", "ab"), ("2", "y", ""), ("3", "z", "c"))
    new = table(("3", "z", ""), ("2", "y", "a"), ("1", "x", "ba"))
    assert scored([old], [new], mode)[0] == {LABELS: (2, 1, 1)}


@pytest.mark.parametrize(
    "system", ["label\na\nb\na\n", "label,score\na,.9\nb,.8\na,.7\n", "text,label\nz,a\ny,b\nx,a\n"]
)
def test_rows_with_no_ids_pair_by_text_or_in_order(system):
    files = {"g.csv": "id,text,label\n1,x,a\n2,y,b\n3,z,b\n", "s.csv": system}
    outcome = score_files(files, *files)
    assert (counts(outcome, LABELS), found(outcome)) == ((2, 1, 1), [])
    with pytest.raises(CannotJudge, match="only in order"):
        score_files(files | {"s.csv": "label\na\nb\n"}, *files)


def test_cells_that_a_spreadsheet_rewrote_are_named():
    files = {"g.csv": "id,label\n007,1\n8,true\n9,1\n", "s.csv": "id,label\n7,1\n8,TRUE\n9,1.0\n"}
    outcome = score_files(files, *files)
    assert [each for each in found(outcome) if "respelt" in each] == [
        "s.csv:2 respelt-cell",
        "s.csv:3 respelt-cell",
    ]


@pytest.mark.parametrize(("gap", "expected"), [("\n", (1, 0, 0)), (" ", (0, 1, 1))])
def test_fragments_at_a_line_end_are_one_span_against_tokens(gap, expected):
    files = {
        "g/d.txt": f"See Tarn{gap}Works now\n",
        "g/d.ann": "T1\tORG 4 8;9 14\tTarn Works\n",
        "s.conll": "See\tO\nTarn\tB-ORG\nWorks\tI-ORG\nnow\tO\n\n",
    }
    assert counts(score_files(files, "g", "s.conll")) == expected


def test_an_alias_applies_to_tags_and_their_accuracy():
    files = {"g.conll": "Ana\tB-PER\nran\tO\n", "s.conll": "Ana\tB-PERSON\nran\tO\n"}
    outcome = score_files(files, *files, label_alias={"PERSON": "PER"})
    assert (counts(outcome), outcome.comparisons[0].metrics["accuracy"]) == ((1, 0, 0), 1)
    assert found(outcome) == []
