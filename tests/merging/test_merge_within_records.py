"""Two sides that edit one record: its tokens and its tags, or the spans in one cell."""

import csv
import io
import json

import pytest

from tests.merging.merging import merged

WORDS = ["Ana", "wleds", "pipes", "in", "Oslo"]
RESPELT = ["Ana", "welds", "pipes", "in", "Oslo"]
TAGS = {"ner_tags": ["B-PER", "O", "O", "O", "O"]}, {"ner_tags": ["B-PER", "O", "O", "O", "B-LOC"]}
SPANS = {"ner": [[0, 0, "PER"]]}, {"ner": [[0, 0, "PER"], [4, 4, "LOC"]]}


def record(tokens, annotations):
    return json.dumps({"id": 1, "tokens": tokens, **annotations}) + "\n"


@pytest.mark.parametrize(("old", "new"), [TAGS, SPANS])
def test_a_respelt_token_merges_with_a_new_entity(old, new):
    sides = record(RESPELT, old), record(WORDS, new)
    for ours, theirs in (sides, sides[::-1]):
        assert merged("d.jsonl", record(WORDS, old), ours, theirs) == record(RESPELT, new)


@pytest.mark.parametrize(("old", "new"), [TAGS, SPANS])
def test_tokens_that_moved_are_a_conflict(old, new):
    moved = record(["Ana", "wleds", "pipes", "Oslo", "in"], old)
    assert "<<<<<<<" in merged("d.jsonl", record(WORDS, old), moved, record(WORDS, new))


def test_a_respelt_token_conflicts_with_spans_that_count_characters():
    old, new = TAGS[0] | {"marks": []}, TAGS[0] | {"marks": [[19, 23, "LOC"]]}
    longer = record(["Ana", "welded", *WORDS[2:]], old)
    assert "<<<<<<<" in merged("d.jsonl", record(WORDS, old), longer, record(WORDS, new))


def test_relations_by_token_from_one_span_to_two_others_do_not_conflict():
    def related(*ends):
        spans = [[n, n, "X"] for n in (0, *ends)]
        return record(WORDS, {"ner": spans, "relations": [[0, 0, n, n, "Met"] for n in ends]})

    assert merged("d.jsonl", related(1), related(1, 2), related(1, 4)) == related(1, 2, 4)


def test_spans_that_are_in_the_order_of_the_text_stay_so():
    def spans(*starts):
        return record(WORDS, {"ner": [[n, n, "X"] for n in starts]})

    assert merged("d.jsonl", spans(0, 4), spans(0, 3, 4), spans(0, 1, 4)) == spans(0, 1, 3, 4)


def table(*spans, text="Ana met Bo in Oslo"):
    cell = json.dumps([{"start": start, "end": end, "label": label} for start, end, label in spans])
    written = io.StringIO()
    csv.writer(written, lineterminator="\n").writerows([("id", "text", "spans"), (1, text, cell)])
    return written.getvalue()


ANA, BO, OSLO = (0, 3, "PER"), (8, 10, "PER"), (14, 18, "LOC")


def test_spans_that_each_side_adds_to_a_cell_are_kept():
    assert merged("d.csv", table(ANA), table(ANA, BO), table(ANA, OSLO)) == table(ANA, BO, OSLO)


def test_two_labels_for_one_span_in_a_cell_are_a_conflict():
    assert "<<<<<<<" in merged("d.csv", table(ANA), table((0, 3, "ORG")), table((0, 3, "LOC")))


def test_a_new_span_in_a_cell_is_carried_into_the_other_sides_text():
    text, bo = "Ana meets Bo in Oslo", (10, 12, "PER")
    sides = table(ANA, bo, text=text), table(ANA, BO, OSLO)
    for ours, theirs in (sides, sides[::-1]):
        expected = table(ANA, bo, (16, 20, "LOC"), text=text)
        assert merged("d.csv", table(ANA, BO), ours, theirs) == expected


def test_a_cell_that_only_one_side_changed_is_carried_too():
    text = "Ana met Bo again in Oslo"
    found = merged("d.csv", table(ANA), table(ANA, text=text), table(ANA, OSLO))
    assert found == table(ANA, (20, 24, "LOC"), text=text)


def test_words_edited_under_a_new_span_in_a_cell_are_a_conflict():
    edited = table(ANA, text="Ana met Bo in Rome")
    found = merged("d.csv", table(ANA), edited, table(ANA, OSLO))
    assert found.startswith("id,text,spans\n<<<<<<< ours\n" + edited.partition("\n")[2])


@pytest.mark.parametrize(
    ("path", "form", "spell"),
    [
        ("d.tsv", "spans\ttext\n{1}\t{0}\n", json.dumps),
        ("d.csv", 'text,spans\n{},"{}"\n', repr),
    ],
)
def test_a_cell_keeps_its_spelling(path, form, spell):
    def row(text, *spans):
        return form.format(text, spell(list(spans)))

    sides = row("Ana met Bo", ANA), row("Ana meets Bo", ANA), row("Ana met Bo", ANA, BO)
    assert merged(path, *sides) == row("Ana meets Bo", ANA, (10, 12, "PER"))


def test_json_offsets_that_a_side_left_behind_are_carried_by_their_quotes():
    def quoted(text, *spans):
        keys = "start", "end", "label", "text"
        return json.dumps({"text": text, "spans": [dict(zip(keys, x, strict=True)) for x in spans]})

    ana, bo, text = (*ANA, "Ana"), (*BO, "Bo"), "Ana met Bo here"
    sides = quoted(text, ana), quoted(f"So {text}", ana), quoted(text, ana, bo)
    expected = quoted(f"So {text}", (3, 6, "PER", "Ana"), (11, 13, "PER", "Bo"))
    assert merged("d.jsonl", *sides) == expected


def test_inclusive_ends_are_carried_as_such():
    def spans(text, *spans):
        return json.dumps({"text": text, "label": spans})

    sides = (
        spans("Ana met X here"),
        spans("So Ana met X here"),
        spans("Ana met X here", (8, 8, "P")),
    )
    found = merged("d.jsonl", *sides, span_end="inclusive")
    assert found == spans("So Ana met X here", (11, 11, "P"))
