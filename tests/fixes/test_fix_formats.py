import gzip
import json
from pathlib import Path

import pytest

from annogate import lint
from annogate.fixes.run import IN_DOUBT
from tests.fixes.fixing import fix, fixed, fixed_ann, read
from tests.support import ANA, BO, TEXT, branch, found, write

pytestmark = pytest.mark.usefixtures("here")

QUOTED = {
    "d.pubtator": "7|t|TEXT\r\n7|a|Yes.\r\n7\tS1\tE1\tQ1\tPER\tD1\r\n7\tS2\tE2\tBo\tPER\r\n\r\n",
    "prodigy.jsonl": (
        '\ufeff{"text":"TEXT","n":1.50,"spans":[{"start":S1,"end":E1,"label":"P","text":"Q1"},'
        '{"end": E2, "start": S2, "label":"P","text":"Bo"}],"relations":[{"label":"Met",'
        '"head_span":{"start":S1,"end":E1,"label":"P"},"child_span":{"start":S2,"end":E2}}]}\r\n'
        '{"text":"\\u00e9","spans":[]}'
    ),
    "studio.json": (
        '[\n {"id": 1, "data": {"text": "TEXT"}, "annotations": [{"result": [\n'
        '  {"id":"a","value":{"start":S1,"end":E1,"text":"Q1","labels":["P","X"]}},\n'
        '  {"id":"a","type":"choices","value":{"start":S1,"end":E1,"text":"Q1","choices":["y"]}},\n'
        '  {"id":"b","type":"labels","value":{"start":S2,"end":E2,"text":"Bo","labels":["P"]}},\n'
        '  {"type":"relation","from_id":"a","to_id":"b"}]}]}\n]'
    ),
    "minimal.json": (
        '[{"id":1,"annotator":1,"annotation_id":1,"text":"TEXT","label":['
        '{"start":S1,"end":E1,"text":"Q1","labels":["P"]},'
        '{"start":S2,"end":E2,"text":"Bo","labels":["P"]}]}]'
    ),
}
UNQUOTED = {
    "triples.jsonl": '{"text":"","label":[]}\n{"text":"TEXT","label":[[S1, E1,"P"],[S2,E2,"P"]]}\n',
    "doccano.jsonl": (
        '{"id":4,"text":"TEXT","entities":[{"id":1,"start_offset":S1,"end_offset":E1,"label":"P"},'
        '{"id":2,"start_offset":S2,"end_offset":E2,"label":"P"}],'
        '"relations":[{"from_id":1,"to_id":2,"type":"Met"}]}\n'
    ),
    "pubannotation.json": (
        '{\n "text": "TEXT",\n "tracks": [{"project": "p", "denotations": [\n'
        '  {"id": "T1", "span": {"begin": S1, "end": E1}, "obj": "P"},\n'
        '  {"id": "T2", "span": [{"begin": S2, "end": E2}], "obj": "P"}]}]\n}\n'
    ),
}
SHAPES = QUOTED | UNQUOTED


def filled(name, before="", by=0, quote="Ana"):
    values = {"TEXT": f"{before}Ana met Bo.", "Q1": quote}
    values |= {"S1": by, "E1": by + len(quote), "S2": by + 8, "E2": by + 10}
    content = SHAPES[name]
    for key, value in values.items():
        content = content.replace(key, str(value))
    return content


@pytest.mark.parametrize("name", SHAPES)
def test_trimming_in_place(name):
    assert fixed(name, filled(name, quote="Ana ")) == filled(name)


@pytest.mark.parametrize("name", QUOTED)
def test_moving_by_quotes_in_place(name):
    assert fixed(name, filled(name, "Só ")) == filled(name, "Só ", 3)


@pytest.mark.parametrize("name", SHAPES)
def test_moving_by_git_in_place(name):
    before = "So, Ana met Bo? "
    branch(".", {name: filled(name)}, {})
    assert fixed(name, filled(name, before)) == filled(name, before, len(before))


@pytest.mark.parametrize("name", UNQUOTED)
@pytest.mark.parametrize("before", [" ", "So "])
def test_trimming_does_not_hide_a_shift(name, before):
    assert fixed(name, filled(name, before)) == filled(name, before)


def test_a_text_that_was_corrected_to_suit_its_offsets_moves_nothing():
    name = "triples.jsonl"
    branch(".", {name: filled(name, "So ", quote="Ana ")}, {})
    assert fixed(name, filled(name, quote="Ana ")) == filled(name)


def test_label_studio_keeps_its_utf_16_units():
    name = "studio.json"
    assert fixed(name, filled(name, "🙂 ", 3, "Ana ")) == filled(name, "🙂 ", 3)


def test_a_prodigy_span_moves_only_to_agree_with_its_tokens():
    def task(token_start, start):
        span = {"start": start, "end": start + 3, "label": "P", "text": "Ana"}
        span |= {"token_start": 0, "token_end": 0}
        tokens = [{"start": token_start, "end": token_start + 3}]
        return json.dumps({"text": " Ana ran", "tokens": tokens, "spans": [span]}) + "\n"

    assert fixed("d.jsonl", task(0, 0) + task(1, 0)) == task(0, 0) + task(1, 1)


def test_a_record_that_would_not_read_back_is_left_and_the_others_are_fixed():
    # The second track's copy is read only once the first differs from it.
    track = {"denotations": [{"span": {"begin": 0, "end": 4}, "obj": "P"}]}
    copied = json.dumps({"text": "Ana ran", "tracks": [track, track]}) + "\n"
    plain = json.dumps({"text": "Eva ran", **track}) + "\n"
    assert fixed("d.jsonl", copied + plain) == copied + plain.replace("4", "3")


def test_brat_duplicates_go_only_when_asked_and_references_follow():
    kept = f"{ANA}{BO}T3\tMeet 4 7\tmet\nR1\tMet Arg1:T1 Arg2:T2\nE1\tMeet:T3 A:T1\n"
    repeats = "T9\tPER 0 4\tAna \nR2\tMet Arg1:T9 Arg2:T2\nE2\tMeet:T3 A:T9\n"
    about = "A1\tSure {1} T9\nN1\tReference {0} DB:T9\tT9\n#1\tNote {2}\tT9\n*\tSame {0} T2\n"
    ann = kept + repeats + about.format("T9", "E2", "R2")
    assert fixed_ann(TEXT, ann) == ann.replace("0 4\tAna ", "0 3\tAna")
    assert fixed_ann(TEXT, ann, unsafe=True) == kept + about.format("T1", "E1", "R1")


def test_a_line_that_says_more_than_its_duplicate_stays():
    head = "7|t|Ana met Bo.\n7\t0\t3\tAna\tPER\tD1\n"
    other = "7\t0\t3\tAna\tPER\tD2\n"
    assert (
        fixed("d.pubtator", head + "7\t0\t3\tAna\tPER\tD1\n" + other, unsafe=True) == head + other
    )


@pytest.mark.parametrize(
    ("shape", "repeat", "heir"),
    [
        (
            '{"text":"Ana met Bo","label":[[0,3,"P"]REPEAT,[8,10,"P"]]}',
            ' , [0,3,"P"],[0,3,"P"]',
            "",
        ),
        (
            '{"text":"Ana met Bo","denotations":[{"id":"T1","span":{"begin":0,"end":3},"obj":"P"}'
            'REPEAT],"attributes":[{"id":"A1","subj":"TID","pred":"note","obj":"T2"}]}',
            ',\n {"id":"T2","span":{"begin":0,"end":3},"obj":"P"}',
            "T1",
        ),
        (
            '{"text":"Ana met Bo","entities":[{"id":1,"start_offset":0,"end_offset":3,"label":"P"},'
            '{"id":3,"start_offset":8,"end_offset":10,"label":"P"}REPEAT],'
            '"relations":[{"id":2,"from_id":ID,"to_id":3,"type":"Met"}]}',
            ',{"id":2,"start_offset":0,"end_offset":3,"label":"P"}',
            "1",
        ),
        (
            '{"data":{"text":"Ana"},"annotations":[{"result":[{"id":"r1","value":{"start":0,"end":3,'
            '"labels":["P"]}}REPEAT,{"id":"rID","type":"choices","value":{"choices":["y"]}}]}]}',
            ',{"id":"r2","value":{"start":0,"end":3,"labels":["P"]}}',
            "1",
        ),
    ],
)
def test_json_duplicates_go_and_references_follow(shape, repeat, heir):
    before = shape.replace("REPEAT", repeat).replace("ID", "2")
    expected = shape.replace("REPEAT", "").replace("ID", heir.lstrip("T"))
    assert fixed("d.json", before, unsafe=True) == expected


def _tagged(tags, row="{word}\t{tag}\n"):
    return "".join(row.format(word=f"w{n}", tag=tag) for n, tag in enumerate(tags.split()))


@pytest.mark.parametrize(
    ("tags", "scheme", "repair", "expected"),
    [
        ("B-A O I-A I-A I-B", "iob2", "conlleval", "B-A O B-A I-A B-B"),
        ("B-A O I-A I-A B-B", "iob2", "discard", "B-A O O O B-B"),
        ("B-A I-A O I-B O B-A", "iobes", "conlleval", "B-A E-A O S-B O S-A"),
        ("U-A I-A I-A I-A", "bilou", "conlleval", "U-A B-A I-A L-A"),
        ("B-A M-A M-A", "bmes", "conlleval", "B-A M-A E-A"),
        ("B-A B-A", "iob1", "conlleval", "I-A B-A"),
        ("I-A I-A O", "ioe2", "conlleval", "I-A E-A O"),
        ("b-A O i-A O I_A O A-I", "iob2", "conlleval", "b-A O b-A O B_A O A-B"),
        ("B-A ?? I-A O I-A", "iob2", "conlleval", "B-A ?? I-A O I-A"),
    ],
)
def test_tags_are_written_as_they_were_read(tags, scheme, repair, expected):
    assert fixed("d.conll", _tagged(tags), scheme=scheme, repair=repair) == _tagged(tags)
    repaired = fixed("d.conll", _tagged(tags), unsafe=True, scheme=scheme, repair=repair)
    assert repaired == _tagged(expected)


@pytest.mark.parametrize(
    "row", ["{word} x\tI-NP\t{tag}\r\n", "{word}  I-NP  {tag} \n", "{word},{tag}\n"]
)
def test_tag_repair_changes_one_letter(row):
    def content(tags):
        return "\ufeff# a note\n" + _tagged("B-A O B-A O B-B", row) + "\n" + _tagged(tags, row)

    assert fixed("d.conll", content("I-A I-A O"), unsafe=True) == content("B-A I-A O")
    assert found(lint("d.conll")) == []


def test_the_baseline_is_fixed_only_when_it_is_named():
    document = {"d.txt": f"So {TEXT}", "d.ann": ANA + BO}
    write(".", {f"{side}/{n}": x for side in ("gold", "system") for n, x in document.items()})
    write(".", {"annogate.toml": 'paths = ["system"]\nbaseline = "gold"\n'})
    for name in document:
        Path("system", f"linked-{name}").symlink_to(f"../gold/{name}")
    assert fix().paths == {"system/d.ann"}
    assert read("gold/d.ann") == ANA + BO
    assert fix("gold/d.txt").paths == {"gold/d.ann"}


def test_tags_are_left_where_another_scheme_fits_as_well():
    content = _tagged("B-A O I-A O B-A I-A O I-A")
    assert fixed("d.conll", content, unsafe=True) == content
    assert fix("d.conll", unsafe=True).left == {IN_DOUBT: ["d.conll"]}


def test_duplicates_are_left_in_a_file_with_a_line_that_was_not_read():
    ann = f"{ANA}T9\tPER 0 3\tAna\nR1\tMet Arg1:T9\n"
    assert fixed_ann(TEXT, ann, unsafe=True) == ann


def test_a_compressed_file_is_not_rewritten():
    packed = gzip.compress(filled("prodigy.jsonl", quote="Ana ").encode())
    write(".", {"d.jsonl.gz": packed})
    assert not fix("d.jsonl.gz").paths
    assert Path("d.jsonl.gz").read_bytes() == packed


def test_offsets_with_no_quotes_are_converted_from_another_count():
    def record(*spans):
        text = "Memo\r\nEva Dahl\r\nworks in\r\nBergen now\r\nwith Tor Moe."
        return json.dumps({"text": text, "label": [[*span, "X"] for span in spans]}) + "\n"

    drifted = record((5, 13), (23, 29), (39, 46))
    assert fixed("d.jsonl", drifted) == record((6, 14), (26, 32), (43, 50))


def test_a_further_span_field_is_fixed_too():
    def record(end):
        spans = {"entities": [[0, 3, "PER"]], "roles": [[8, end, "OBJECT"]]}
        return json.dumps({"text": "Ana met Bo today", **spans}) + "\n"

    assert fixed("d.jsonl", record(11)) == record(10)
