import json

import pytest

from annogate.formats.merging import CannotMerge
from tests.merging.merging import conflict, merged, merged_files
from tests.support import ANA, BO, OSLO

TEXT = "Ana met Bo in Oslo. Eva left Umeå today.\nNobody else came.\n\nTor stayed home.\n"
EVA = "T3\tPER 20 23\tEva\n"


def brat(base, ours, theirs, own_text=TEXT, their_text=TEXT):
    contents, conflicts = merged_files(
        {"d.txt": TEXT, "d.ann": base},
        {"d.txt": own_text, "d.ann": ours},
        {"d.txt": their_text, "d.ann": theirs},
    )
    return contents["d.ann"], conflicts


def test_new_ids_are_renumbered_with_all_that_refers_to_them():
    about = "R{1}\tMet Arg1:T2 Arg2:T{0}\nA1\tSure T{0}\n#1\tAnnotatorNotes T{0}\tis T3  right?\n"
    ours = ANA + BO + OSLO + "R1\tIn Arg1:T1 Arg2:T3\n"
    expected = ours + EVA.replace("T3", "T4") + about.format(4, 2)
    assert brat(ANA + BO, ours, ANA + BO + EVA + about.format(3, 1)) == (expected, [])


def test_what_both_added_is_kept_once_and_their_references_follow():
    theirs = ANA + OSLO.replace("T3", "T7") + "A1\tSure T7\n"
    assert brat(ANA, ANA + OSLO, theirs) == (ANA + OSLO + "A1\tSure T3\n", [])


def test_a_side_that_renumbered_everything_has_changed_nothing():
    theirs = "T2\tPER 0 3\tAna\nT1\tPER 8 10\tBo\nR1\tMet Arg1:T2 Arg2:T1\n"
    ours = ANA.replace("PER", "ORG") + BO
    assert brat(ANA + BO, ours, theirs) == (ours + "R1\tMet Arg1:T1 Arg2:T2\n", [])


def test_each_side_adds_an_argument_to_one_event():
    base = ANA + BO + "T3\tMeet 4 7\tmet\nE1\tMeet:T3"
    found = brat(base + "\n", base + " A:T1\n", base + " B:T2\n")
    assert found == (base + " A:T1 B:T2\n", [])


def test_each_side_relabels_one_of_two_spans_on_the_same_words():
    def stacked(first, second):
        return f"T1\t{first} 0 3\tAna\nT2\t{second} 0 3\tAna\n"

    assert brat(stacked("A", "B"), stacked("C", "B"), stacked("A", "D")) == (stacked("C", "D"), [])


def test_a_mended_typo_and_a_new_label_both_hold():
    text = TEXT.replace("Oslo", "Osloo")
    found = brat(OSLO, "T3\tLOC 14 19\tOsloo\n", OSLO.replace("LOC", "GPE"), text)
    assert found == ("T3\tGPE 14 19\tOsloo\n", [])


def test_offsets_that_a_side_left_behind_are_carried_too():
    expected = "T1\tPER 3 6\tAna\nT2\tPER 11 13\tBo\n"
    assert brat(ANA, ANA, ANA + BO, f"So {TEXT}") == (expected, [])


def test_both_sides_edit_the_text_and_add_a_span():
    own, other = f"So {TEXT}", TEXT.replace("Tor", "But Tor")
    found = brat("", "T1\tPER 63 66\tTor\n", "T1\tPER 0 3\tAna\n", own, other)
    assert found == ("T1\tPER 67 70\tTor\nT2\tPER 3 6\tAna\n", [])


ORG, MET = ANA.replace("PER", "ORG"), "R1\tMet Arg1:T1 Arg2:T2\n"


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "expected", "words"),
    [
        (BO, BO + ANA, BO + ORG, BO + conflict(ANA, ORG), 'ours has PER "Ana", and theirs has ORG'),
        (ANA + BO, BO, ORG + BO, conflict("", ORG) + BO, 'ours deleted PER "Ana"'),
        (ANA + BO, BO, ANA + BO + MET, conflict("", ANA + MET) + BO, "theirs refers to it"),
        (ANA + BO, ANA + BO + MET, BO, conflict(ANA + MET, "") + BO, "ours refers to it"),
        (
            ANA,
            ANA + "A1\tRank T1 High\n",
            ANA + "A1\tRank T1 Low\n",
            ANA + conflict("A1\tRank T1 High\n", "A1\tRank T1 Low\n"),
            "Rank T1 Low",
        ),
    ],
)
def test_a_true_conflict_has_markers_around_it_alone(base, ours, theirs, expected, words):
    content, (message,) = brat(base, ours, theirs)
    assert content == expected
    assert words in message


def test_words_edited_under_the_other_sides_new_span_are_a_conflict():
    content, (message,) = brat(ANA, ANA, ANA + OSLO, TEXT.replace("Oslo", "Rome"))
    assert content == ANA + conflict("", OSLO)
    assert message == 'theirs has LOC "Oslo", whose words ours edited'


def test_a_relation_that_the_other_sides_new_label_forbids_is_a_conflict():
    conf = "[entities]\nPER\nORG\n[relations]\nMet\tArg1:PER, Arg2:PER\n[events]\n[attributes]\n"
    base = {"d.txt": TEXT, "d.ann": ANA + BO, "annotation.conf": conf}
    contents, (message,) = merged_files(base, {"d.ann": ORG + BO}, {"d.ann": ANA + BO + MET})
    assert contents["d.ann"] == ORG + BO + conflict("", MET)
    assert "together" in message


def test_the_byte_order_mark_and_the_line_ends_stay():
    def saved(text):
        return "\ufeff" + text.replace("\n", "\r\n").rstrip()

    assert brat(saved(ANA), saved(ANA + BO), saved(ANA + OSLO))[0] == saved(ANA + BO + OSLO)


def test_a_marker_on_the_first_line_comes_before_the_byte_order_mark():
    sides = ["\ufeff" + ANA.replace("PER", label) for label in "ABC"]
    assert brat(*sides)[0] == conflict(*sides[1:])


def test_lines_of_records_are_not_merged_with_a_list_of_them():
    one, other = ({"text": text, "label": [[0, 3, "P"]]} for text in ("Ana ran", "Eva sat"))
    with pytest.raises(CannotMerge, match="in one list"):
        merged("d.json", lines(one, one), json.dumps([one, one]), lines(one, other))


def test_a_version_that_is_not_json_is_not_merged():
    with pytest.raises(CannotMerge, match="not valid JSON"):
        merged("d.json", "[\n]", '[\n{"text": "Ana", "label": [[0, 3, "P"]]}\n]', '[\n{"text"\n')


def lines(*records):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in records)


def doccano(entities, relations=(), **more):
    keys = "id", "start_offset", "end_offset", "label"
    links = "id", "from_id", "to_id", "type"
    return {
        "text": TEXT,
        "entities": [dict(zip(keys, each, strict=True)) for each in entities],
        "relations": [dict(zip(links, each, strict=True)) for each in relations],
        **more,
    }


def test_json_ids_are_renumbered_with_their_relations():
    ana, bo, oslo = (1, 0, 3, "PER"), (2, 8, 10, "PER"), (2, 14, 18, "LOC")
    sides = (
        doccano([ana]),
        doccano([ana, bo], [(1, 1, 2, "Met")]),
        doccano([ana, oslo], [(1, 1, 2, "In")], by="x"),
    )
    expected = doccano([ana, bo, (3, *oslo[1:])], [(1, 1, 2, "Met"), (2, 1, 3, "In")], by="x")
    assert merged("d.jsonl", *map(lines, sides)) == lines(expected)


def test_a_json_conflict_keeps_the_rest_of_the_record_merged_in_both_versions():
    def record(label, *more):
        return lines({"id": 1, "text": TEXT, "label": [[0, 3, label], *more]})

    bo, oslo = [8, 10, "PER"], [14, 18, "LOC"]
    found = merged("d.jsonl", record("PER"), record("ORG", bo), record("LOC", oslo))
    assert found == conflict(record("ORG", bo, oslo), record("LOC", bo, oslo))


def test_records_that_both_appended_under_one_id_are_both_kept():
    def record(name, text):
        return {"id": name, "text": text, "label": [[0, 3, "PER"]]}

    base, own = record(1, "Ana ran."), record(2, "Eva sat.")
    found = merged("d.jsonl", lines(base), lines(base, own), lines(base, record(2, "Tor hid.")))
    assert found == lines(base, own, record(3, "Tor hid."))


def by(annotator, *starts, key="label"):
    return lines({"text": TEXT, key: [[n, n + 2, "P"] for n in starts], "annotator": annotator})


def test_two_peoples_records_of_one_text_stay_apart():
    base = by("a", 0)
    assert merged("d.jsonl", base, base + by("b", 8), base + by("c", 14)) == base + by("b", 8) + by(
        "c", 14
    )
    found = merged("d.jsonl", base + by("b", 0), by("b", 0, 8), by("a", 0, 14) + by("b", 0))
    assert found == conflict("", by("a", 0, 14)) + by("b", 0, 8)


def test_a_new_span_conflicts_with_a_new_name_for_its_field():
    sides = by("a", 0), by("a", 0, key="entities"), by("a", 0, 8)
    assert merged("d.jsonl", *sides) == conflict(*sides[1:])


def prodigy(words, marked, related=False):
    starts = [len(" ".join([*words[:n], ""])) if n else 0 for n in range(len(words))]
    tokens = [
        {"text": w, "start": s, "end": s + len(w), "id": n}
        for n, (w, s) in enumerate(zip(words, starts, strict=True))
    ]
    spans = [
        {
            "start": t["start"],
            "end": t["end"],
            "token_start": t["id"],
            "token_end": t["id"],
            "label": "P",
        }
        for t in tokens
        if t["text"] in marked
    ]
    relations = []
    if related:
        ends = {"head": spans[0]["token_end"], "child": spans[1]["token_end"]}
        relations = [ends | {"head_span": spans[0], "child_span": spans[1], "label": "Met"}]
    return lines(
        {"text": " ".join(words), "tokens": tokens, "spans": spans, "relations": relations}
    )


def test_a_prodigy_task_gets_its_token_numbers_carried_too():
    old, new = ["Ana", "met", "Bo", "here"], ["So", "Ana", "met", "Bo", "here"]
    sides = prodigy(old, ["Ana"]), prodigy(new, ["Ana"]), prodigy(old, ["Ana", "Bo"], True)
    assert merged("d.jsonl", *sides) == prodigy(new, ["Ana", "Bo"], True)


def test_label_studio_is_carried_in_its_own_units_and_keeps_its_layout():
    def export(text, *regions, saved="1"):
        result = []
        for name, word in regions:
            start = len(text[: text.index(word)].encode("utf-16-le")) // 2
            value = {"start": start, "end": start + len(word), "text": word, "labels": ["P"]}
            result.append(
                {"id": name, "from_name": "l", "to_name": "text", "type": "labels", "value": value}
            )
        annotation = {"id": 5, "result": result, "updated_at": saved}
        return json.dumps(
            [{"id": 1, "annotations": [annotation], "data": {"text": text}}], indent=2
        )

    old, new, ana, bo = "Ana met Bo here", "🙂 Ana met Bo here", ("a", "Ana"), ("b", "Bo")
    sides = export(old, ana), export(new, ana, saved="2"), export(old, ana, bo, saved="3")
    assert merged("d.json", *sides) == export(new, ana, bo, saved="2")


def test_relations_that_count_along_the_spans_follow_them():
    def record(starts, *pairs):
        entities = [{"type": "P", "start": n, "end": n + 1} for n in starts]
        relations = [{"type": "Met", "head": head, "tail": tail} for head, tail in pairs]
        tokens = ["Ana", "met", "Bo", "and", "Eva"]
        return lines({"tokens": tokens, "entities": entities, "relations": relations})

    found = merged("d.jsonl", record([2]), record([0, 2], (0, 1)), record([2, 4], (0, 1)))
    assert found == record([0, 2, 4], (0, 1), (1, 2))


def rows(text):
    """`|` ends a sentence, and a word with no tag is outside."""
    words = (each if "/" in each or each == "|" else f"{each}/O" for each in text.split())
    return "".join("\n" if each == "|" else each.replace("/", "\t") + "\n" for each in words)


@pytest.mark.parametrize(
    "versions",
    [
        ("a/B-X b c |", "a/B-X b/B-Y c |", "a/B-X b c/B-Z |", "a/B-X b/B-Y c/B-Z |"),
        ("a/B-X b c", "a/B-X n b c", "a/B-X b c/B-Z", "a/B-X n b c/B-Z"),
        ("a/B-X b c d |", "a/B-X b | c d |", "a/B-X b c/B-Z d |", "a/B-X b | c/B-Z d |"),
        ("a/B-X | b c |", "b c | a/B-X |", "a/B-X | b c/B-Z |", "b c/B-Z | a/B-X |"),
        ("a/B-X", "a/B-X | b c", "a/B-X | d e/B-Z", "a/B-X | b c | d e/B-Z"),
        ("a/B-X b c |", "a/B-X B c |", "a/B-X b C |", "a/B-X B C |"),
        ("a/B-X | b | c |", "a/B-X | c |", "a/B-X | b | c/B-Z |", "a/B-X | c/B-Z |"),
        # Each side edits the tokens of one of two neighbours, and tags the other.
        (
            "s/B-S | a b c | d e f |",
            "s/B-S | a b/B-X c | D e f |",
            "s/B-S | A b c | d e/B-Y f |",
            "s/B-S | A b/B-X c | D e/B-Y f |",
        ),
        (
            "s/B-S | a , b c . | d , e f . |",
            "s/B-S | d , e n f . |",
            "s/B-S | a , b c . | d/B-X , e f . |",
            "s/B-S | d/B-X , e n f . |",
        ),
    ],
)
def test_conll_merges(versions):
    *sides, expected = map(rows, versions)
    assert merged("d.conll", *sides) == expected


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "own", "other"),
    [
        ("a b c", "a/B-X b/I-X c", "a b/B-X c/I-X", "a/B-X b/I-X c", "a b/B-X c/I-X"),
        ("a/B-X b", "a/B-Y b", "a/B-X b/I-X", "a/B-Y b", "a/B-X b/I-X"),
        ("a", "b", "a/B-X", "b", "a/B-X"),
    ],
)
def test_conll_entities_are_never_spliced(base, ours, theirs, own, other):
    found = merged("d.conll", *(rows(f"s/B-S t {each} u |") for each in (base, ours, theirs)))
    assert found == rows("s/B-S t") + conflict(rows(own), rows(other)) + rows("u |")


def tree(*words, name="s1"):
    """Each word is its form, its head, and maybe its features."""
    cells = ([*each.split(), "_"] for each in words)
    body = "".join(
        f"{n}\t{form}\t_\tX\t_\t{features}\t{head}\t{'dep' if head != '0' else 'root'}\t_\t_\n"
        for n, (form, head, features, *_) in enumerate(cells, 1)
    )
    return f"# sent_id = {name}\n{body}\n"


def test_a_treebank_merges_feature_by_feature():
    sides = tree("a 0", "b 1"), tree("a 0 Number=Sing", "b 1"), tree("a 0 Case=Nom", "b 1")
    assert merged("d.conllu", *sides) == tree("a 0 Case=Nom|Number=Sing", "b 1")


def test_a_new_head_follows_the_other_sides_new_word():
    sides = tree("a 0", "b 1", "c 1"), tree("n 2", "a 0", "b 2", "c 2"), tree("a 0", "b 1", "c 2")
    assert merged("d.conllu", *sides) == tree("n 2", "a 0", "b 2", "c 3")


def test_two_sound_heads_that_make_a_cycle_are_a_conflict():
    sides = tree("a 0", "b 1", "c 1"), tree("a 0", "b 3", "c 1"), tree("a 0", "b 1", "c 2")
    own, other = ("".join(each.splitlines(True)[2:4]) for each in sides[1:])
    assert merged("d.conllu", *sides) == tree("a 0")[:-1] + conflict(own, other) + "\n"


def test_sentences_that_both_added_under_one_id_are_both_kept():
    base, own = tree("a 0"), tree("b 0", name="s2")
    found = merged("d.conllu", base, base + own, base + tree("c 0", name="s2"))
    assert found == base + own + tree("c 0", name="s3")


TABLE = 'id,text,label\n1,"Good, really",pos\n2,"Two\nlines",neg\n3,Fine,pos\n'


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        (("Fine,", "Fine!,"), ("Fine,pos", "Fine,neu"), ("Fine,pos", "Fine!,neu")),
        (
            ("Fine,pos", "Fine,pos\n4,A,x"),
            ("Fine,pos", "Fine,pos\n4,B,y"),
            ("Fine,pos", "Fine,pos\n4,A,x\n5,B,y"),
        ),
        (
            ('2,"Two\nlines",neg\n', ""),
            ("Fine,pos", "Fine,neu"),
            ('2,"Two\nlines",neg\n3,Fine,pos', "3,Fine,neu"),
        ),
    ],
)
def test_a_table_merges_cell_by_cell(ours, theirs, expected):
    found = merged("d.csv", TABLE, TABLE.replace(*ours), TABLE.replace(*theirs))
    assert found == TABLE.replace(*expected)


def test_a_new_column_meets_a_new_label():
    sides = "id,label\n1,a\n2,b\n", "id,by,label\n1,x,a\n2,y,b\n", "id,label\n1,a\n2,c\n"
    assert merged("d.csv", *sides) == "id,by,label\n1,x,a\n2,y,c\n"


def test_a_table_that_a_spreadsheet_saved_merges_in_its_new_form():
    saved = '\ufeff"id";"text";"label"\r\n"1";"Good, really";"pos"\r\n"3";"Fine";"neu"\r\n'
    base = 'id,text,label\n1,"Good, really",pos\n3,Fine,pos\n'
    found = merged("d.csv", base, saved, "id,text,label\n3,Fine,pos\n4,a;b,x\n")
    assert found == '\ufeff"id";"text";"label"\r\n"3";"Fine";"neu"\r\n4;"a;b";x\r\n'


def test_the_text_may_be_the_last_column():
    base = "label,text\npos,Good day to all\nneg,Bad day\npos,Fine day\n"
    ours, theirs = base.replace("all", "all!"), base.replace("pos,Good", "neg,Good")
    found = merged("d.csv", base, ours + "pos,A new one\n", theirs + "pos,One more\n")
    assert found == theirs.replace("all", "all!") + "pos,A new one\npos,One more\n"


def test_a_new_label_does_not_go_to_another_text_under_the_same_id():
    own, other = "3,Wholly different words,pos\n", "3,Fine,neu\n"
    head = TABLE.removesuffix("3,Fine,pos\n")
    assert merged("d.csv", TABLE, head + own, head + other) == head + conflict(own, other)


def test_two_labels_for_one_row_are_a_conflict():
    found = merged("d.csv", *(f"id,label\n1,a\n2,{label}\n" for label in "bcd"))
    assert found == "id,label\n1,a\n" + conflict("2,c\n", "2,d\n")


def test_two_first_classes_conflict_and_two_comments_do_not():
    def record(classes, comments):
        return lines({"text": TEXT, "label": classes, "Comments": comments})

    sides = record([], []), record(["pos"], ["a"]), record(["neg"], ["b"])
    expected = conflict(record(["pos"], ["a", "b"]), record(["neg"], ["a", "b"]))
    assert merged("d.jsonl", *sides) == expected


def test_records_of_tokens_and_tags():
    def record(first, last):
        return lines({"tokens": ["Ana", "met", "Bo"], "ner_tags": [first, "O", last]})

    sides = record("O", "O"), record("B-PER", "O"), record("O", "B-PER")
    assert merged("d.jsonl", *sides) == record("B-PER", "B-PER")
