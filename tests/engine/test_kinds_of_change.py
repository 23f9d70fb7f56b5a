"""Accidents are blocked, and deliberate work goes through."""

import json
import random
import re

import pytest
import tomli

import annogate
from annogate import cli
from tests.support import ANA, BO, OSLO, TEXT, branch, commit, counts, found, git, write

WORDS = [
    "såg",
    "hörde",
    "köpte",
    "båten",
    "över",
    "ängen",
    "nära",
    "bryggan",
    "räkor",
    "fåglar",
    "små",
    "två",
    "år",
    "sedan",
    "på",
    "går",
]


def sentences(count, seed=1):
    rng = random.Random(seed)
    return [
        f"Björn{seed}x{n} B-PER\n"
        + "".join(f"{word} O\n" for word in rng.sample(WORDS, 7))
        + "Växjö B-LOC\n\n"
        for n in range(count)
    ]


TRAIN, DEV = sentences(60), sentences(30, seed=2)
BASE = {"c/train.conll": "".join(TRAIN), "c/dev.conll": "".join(DEV)}
SPLITS = {"train": "c/train.conll", "dev": "c/dev.conll"}


def changed(here, dev, train=TRAIN, **settings):
    branch(here, BASE, {"c/train.conll": "".join(train), "c/dev.conll": "".join(dev)})
    return annogate.check("c", explain=True, **settings)


def tokens_as(change):
    lines = "".join(DEV).splitlines()
    return [f"{change(line.split()[0])} {line.split()[1]}\n" if line else "\n" for line in lines]


DAMAGE = {
    "mojibake": ("text-damaged", tokens_as(lambda word: word.encode().decode("latin-1"))),
    "question marks": ("text-damaged", tokens_as(lambda w: w.encode("ascii", "replace").decode())),
    "another script": ("text-damaged", tokens_as(lambda word: word.replace("å", "氓"))),
    "lower case": ("text-damaged", tokens_as(str.lower)),
    "upper case": ("text-damaged", tokens_as(str.upper)),
    "garbled additions": (
        "text-damaged",
        [*DEV, "".join(sentences(2, 3)).encode().decode("latin-1")],
    ),
    "no blank lines": ("sentence-breaks-lost", [each[:-1] for each in DEV]),
    "appended to itself": ("content-repeated", DEV * 2),
    "a run from another file": ("content-repeated", DEV + TRAIN[:20]),
    "cut short": ("content-lost", DEV[:10]),
    "replaced": ("content-lost", [each.replace(" O", "q O") for each in sentences(30, seed=3)]),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_is_one_error_that_accept_clears(here, kind):
    rule, dev = DAMAGE[kind]
    outcome = changed(here, dev)
    assert [(each.path, each.rule) for each in outcome.errors] == [("c/dev.conll", rule)]
    assert annogate.check("c", accept=outcome.comparisons[0].digest)


HARMLESS = {
    "sentences added": DEV + sentences(40, seed=4),
    "a few repeated": DEV + TRAIN[:19],
    "a few removed": DEV[:11],
    "shuffled": random.Random(1).sample(DEV, len(DEV)),
    "a word respelt": tokens_as(lambda word: word.replace("köpte", "kiöpte")),
    "joined in threes at most": [each[:-1] if n % 3 == 0 else each for n, each in enumerate(DEV)],
}


@pytest.mark.parametrize("kind", HARMLESS)
def test_ordinary_work_is_no_damage(here, kind):
    assert changed(here, HARMLESS[kind]).errors == []


def test_mending_garbled_text_is_no_damage(here):
    branch(here, BASE | {"c/dev.conll": "".join(DAMAGE["another script"][1])}, BASE)
    assert annogate.check("c", min_f1=1)


def test_splits_drawn_again_are_no_change_and_an_edit_in_a_moved_sentence_is_scored(here):
    moved = [TRAIN[0].replace("B-PER", "B-LOC"), *TRAIN[1:25]]
    outcome = changed(here, DEV[25:] + moved, DEV[:25] + TRAIN[25:], splits=SPLITS)
    assert (counts(outcome), outcome.errors) == ((179, 1, 1), [])
    (comparison,) = outcome.comparisons
    assert "25 sentences moved from train to dev" in comparison.summary
    assert [(d.mention.path, d.mention.line) for d in comparison.differences] == [
        ("c/dev.conll", 51)
    ]


def test_an_old_fault_stays_old_in_another_file(here):
    faulty = "Oslo I-LOC\nis O\nfar O\naway O\n\n"
    train, dev = BASE["c/train.conll"], BASE["c/dev.conll"]
    branch(here, BASE | {"c/train.conll": train + faulty}, BASE | {"c/dev.conll": dev + faulty})
    assert annogate.check("c", fail_on="new", min_f1=1)


def test_many_documents_lost_from_a_folder(here):
    files = {f"c/{n}.txt": f"{TEXT} Day {n} of {n * 7} was {n * 13}." for n in range(60)}
    files |= {f"c/{n}.ann": ANA for n in range(60)}
    branch(here, files, {f"c/{n}.{end}": None for n in range(20) for end in ("ann", "txt")})
    assert [f"{each.path} {each.rule}" for each in annogate.check("c").errors] == ["c content-lost"]


@pytest.mark.parametrize(("support", "severity"), [(30, "error"), (31, "warning")])
def test_a_label_that_leaves_one_split(here, support, severity):
    dev = [each.replace("B-LOC", "O") for each in DEV]
    (finding,) = changed(here, dev, splits=SPLITS, min_support=support).findings
    assert (finding.rule, finding.severity) == ("label-vanished", severity)
    assert "the dev split" in finding.message


def test_a_rename_is_one_line_and_a_stray_edit_stands_out(here):
    train, dev = ([each.replace("B-LOC", "B-PLACE") for each in split] for split in (TRAIN, DEV))
    dev[3] = dev[3].replace("B-PER", "O")
    outcome = changed(here, dev, train)
    (comparison,) = outcome.comparisons
    assert [each.kind for each in comparison.differences] == ["missed"]
    line = comparison.summary[0].partition("To declare that: ")[2]
    assert tomli.loads(line) == {"label-alias": {"LOC": "PLACE"}}
    assert [each.rule for each in outcome.findings] == ["label-vanished"]
    declared = annogate.check("c", label_alias={"LOC": "PLACE"})
    assert (counts(declared), declared.findings) == ((179, 0, 1), [])


def test_a_new_label_is_a_warning_at_its_first_use(here):
    outcome = changed(here, [*DEV[:1], DEV[1].replace("B-LOC", "B-SHIP"), *DEV[2:]])
    assert found(outcome) == ["c/dev.conll:19 label-new"] and outcome


ROWS = [("Works well", "praise"), ("Broke at once", "complaint"), ("Do you ship", "question")]


def table(rows):
    return "id,text,label\n" + "".join(f"{n},{t},{label}\n" for n, (t, label) in enumerate(rows))


def test_one_sorted_column_is_damage_and_sorted_rows_are_not(here):
    slid = [(text, label) for (text, _), (_, label) in zip(sorted(ROWS), ROWS, strict=True)]
    branch(here, {"c/a.csv": table(ROWS)}, {"c/a.csv": table(slid)})
    assert [each.rule for each in annogate.check("c").errors] == ["texts-slid"]
    write(here, {"c/a.csv": table(sorted(ROWS))})
    assert annogate.check("c", min_f1=1)


@pytest.mark.parametrize(
    ("base", "change"),
    [
        (
            {"c/d.txt": TEXT, "c/d.ann": ANA + "PER 8 10\tBo\n" + OSLO},
            {"c/d.ann": ANA + BO + OSLO},
        ),
        (
            {"c/d.conll": "".join(DEV) + "Ana B-PER\nLind PER!\nleft O\nOslo LOC!\n"},
            {"c/d.conll": "".join(DEV) + "Ana B-PER\nLind I-PER\nleft O\nOslo B-LOC\n"},
        ),
    ],
)
def test_mending_a_faulty_line_costs_nothing(here, base, change):
    branch(here, base, change)
    assert annogate.check("c", min_f1=1)


def test_an_old_fault_stays_old_when_its_label_is_changed(here):
    misquoted = "T1\tPER 0 3\tEva\n"
    branch(here, {"d.txt": TEXT, "d.ann": misquoted + OSLO}, {})
    write(here, {"d.ann": misquoted.replace("PER", "LOC") + OSLO})
    assert annogate.lint(fail_on="new")


def test_accept_writes_the_digest_and_drops_those_that_are_merged(here, capsys):
    settings = '[project]\nname = "x"  # kept\n\n[tool.annogate.corpus.c]\npaths = ["c"]\n'
    branch(here, BASE | {"pyproject.toml": settings}, {"c/dev.conll": "".join(DEV[:5])})
    assert [cli.run([command]) for command in ("check", "accept", "check")] == [1, 0, 0]
    assert "25 of 30 sentences are gone" in capsys.readouterr().out.partition("Accepted")[2]
    commit(here, {})
    git(here, "branch", "-f", "main")
    commit(here, {"c/train.conll": "".join(TRAIN[:5])})
    assert cli.run(["accept"]) == 0
    written = (here / "pyproject.toml").read_text()
    assert written.startswith(settings)
    digest = annogate.check().comparisons[0].digest
    assert tomli.loads(written)["tool"]["annogate"]["corpus"]["c"]["accept"] == [digest]


def test_accept_excuses_no_fault(here):
    branch(here, BASE, {"c/dev.conll": "".join(DEV) + "Oslo I-LOC\n"})
    assert cli.run(["accept"]) == 1
    assert not (here / "annogate.toml").exists()


def test_the_same_damage_in_many_files_is_one_finding(here):
    files = {f"c/v1/{n}.conll": "".join(sentences(3, seed=n)) for n in range(8)}
    branch(here, files, {path.replace("v1", "v2"): text for path, text in files.items()})
    (error,) = annogate.check("c").errors
    assert error.rule == "content-repeated" and "7 more files" in error.message


def test_one_wiped_column_of_one_file_fails_and_a_renamed_column_does_not(here):
    def table(rows, headings="COARSE FINE", fine=True):
        lines = [line.split() for line in "".join(rows).splitlines()]
        cells = [
            [*line, f"{line[1]}.x" if fine and line[1] != "O" else "O"] if line else []
            for line in lines
        ]
        return "\n".join(map("\t".join, [["TOKEN", *headings.split()], *cells]))

    branch(
        here,
        {"c/a.tsv": table(TRAIN), "c/b.tsv": table(DEV)},
        {"c/b.tsv": table(DEV, fine=False)},
    )
    outcome = annogate.check("c")
    assert found(outcome) == ["c/b.tsv emptied-layer"]
    assert outcome.findings[0].message == "all 60 of the entities of this file are gone"
    assert annogate.check("c", accept=[outcome.comparisons[0].digest])
    assert annogate.check("c", min_support=61)
    assert {each.rule for each in annogate.check("c", splits={"dev": "c/b.tsv"}).findings} == {
        "label-vanished"
    }
    write(here, {"c/b.tsv": table(DEV, "BROAD NARROW")})
    assert "c/b.tsv emptied-layer" not in found(annogate.check("c"))


def test_a_label_wiped_from_a_split_that_only_its_name_declares_fails(here):
    outcome = changed(here, [each.replace("B-LOC", "O") for each in DEV])
    assert found(outcome) == ["c/dev.conll label-vanished"]
    assert "of the dev split" in outcome.findings[0].message


def test_a_moved_sentence_does_not_hide_an_emptied_file(here):
    branch(here, {"c/a.conll": "".join(TRAIN), "c/b.conll": "".join(DEV)}, {})
    emptied = "".join(DEV[1:]).replace("B-LOC", "O").replace("B-PER", "O")
    write(here, {"c/a.conll": "".join([*TRAIN, DEV[0]]), "c/b.conll": emptied})
    assert "c/b.conll emptied-layer" in found(annogate.check("c"))


def test_removing_a_repeated_copy_loses_nothing(here):
    branch(here, {"c/a.conll": "".join(DEV * 2)}, {"c/a.conll": "".join(DEV)})
    assert annogate.check("c")


def test_output_whose_texts_slid_is_an_error_and_a_cut_text_is_not(here):
    rows = "id,text,label\n1,{},good\n2,{},bad\n3,{},bad\n".format
    texts = ["A fine boat", "The sail tore", "It leaks badly"]
    write(
        here,
        {
            "gold.csv": rows(*texts),
            "slid.csv": rows(*texts[1:], ""),
            "cut.csv": rows("A fine", *texts[1:]),
        },
    )
    assert found(annogate.score("gold.csv", "slid.csv")) == ["slid.csv:2 text-differs"]
    assert found(annogate.score("gold.csv", "cut.csv")) == []


def test_min_score_leaves_out_unsure_labels(here):
    files = {
        "gold.csv": "id,label\n1,good\n2,bad\n3,bad\n",
        "out.csv": "id,label,confidence\n1,good,0.9\n2,good,0.2\n3,bad,0.4\n",
    }
    write(here, files)
    outcome = annogate.score("gold.csv", "out.csv", min_score=0.5)
    scores = outcome.comparisons[0].layers["labels"].micro
    assert (found(outcome), scores.tp, scores.fp, scores.fn) == ([], 1, 0, 2)


def test_a_split_that_is_joined_to_another_loses_no_label(here):
    branch(here, BASE, {"c/train.conll": "".join(TRAIN + DEV), "c/dev.conll": None})
    assert annogate.check("c", min_f1=1)


def test_a_small_file_pasted_into_a_larger_one_is_repeated_and_part_of_one_is_not(here):
    base = {"c/a.conll": "".join(TRAIN), "c/b.conll": "".join(DEV[:4])}
    branch(here, base, {"c/a.conll": "".join(TRAIN + DEV[:4])})
    assert found(annogate.check("c")) == ["c/a.conll content-repeated"]
    write(here, {"c/a.conll": "".join(TRAIN + DEV[:2])})
    assert annogate.check("c")


def swapped(text, names):
    return re.sub("|".join(names), lambda found: names[found[0]], text)


def test_labels_that_change_places_in_one_file_are_one_error(here):
    dev = swapped("".join(DEV), {"PER": "LOC", "LOC": "PER"})
    outcome = changed(here, [dev])
    assert [(each.rule, each.path) for each in outcome.findings] == [
        ("labels-swapped", "c/dev.conll")
    ]
    assert '"PER" became "LOC" 30 times' in outcome.findings[0].message
    assert annogate.check("c", accept=[outcome.comparisons[0].digest]).passed


def test_three_labels_that_go_round_in_many_small_documents(here):
    ann = "T1\tPER 0 3\tAna\nT2\tORG 8 10\tBo\nT3\tLOC 14 18\tOslo\n"
    texts = {f"c/{n}.txt": f"Ana met Bo in Oslo on day {n}.\n" for n in range(30)}
    rotated = swapped(ann, {"PER": "ORG", "ORG": "LOC", "LOC": "PER"})
    base = texts | {f"c/{n}.ann": ann for n in range(30)}
    branch(here, base, {f"c/{n}.ann": rotated for n in range(7)})
    (finding,) = annogate.check("c").findings
    assert finding.rule == "labels-swapped"
    assert "6 other files" in finding.message


def test_labels_mended_both_ways_have_not_changed_places(here):
    mended = swapped("".join(DEV[:10]), {"PER": "LOC", "LOC": "PER"})
    assert changed(here, [mended, *DEV[10:]]).findings == []


STORIES = {
    "a": ["[Ana] rowed out at dawn.", "The nets of [Bo] were empty.", "[Cy] mended the sail."],
    "b": ["Snow fell on [Oslo] all week.", "No train left [Bergen] that day."],
}
MOVES = {
    "one sentence": {"a": STORIES["a"][::2], "b": [*STORIES["b"], STORIES["a"][1]]},
    "two documents joined": {"b": STORIES["b"] + STORIES["a"]},
    "one document cut in two": STORIES | {"a": STORIES["a"][:2], "c": STORIES["a"][2:]},
    "moved and touched up": {
        "a": STORIES["a"][::2],
        "b": ["The nets of [Bo] were all empty.", *STORIES["b"]],
    },
}


def stories_as(kind, stories, relabelled=""):
    files, records = {}, []
    for name, sentences in stories.items():
        marked = " ".join(sentences)
        text = re.sub(r"[][]", "", marked)
        spans = [
            (start, start + len(each[1]), "ORG" if each[1] == relabelled else "PER")
            for n, each in enumerate(re.finditer(r"\[(.+?)]", marked))
            for start in [each.start() - 2 * n]
        ]
        records.append(json.dumps({"id": name, "text": text, "label": spans}) + "\n")
        files[f"c/{name}.txt"] = text
        files[f"c/{name}.ann"] = "".join(
            f"T{n}\t{label} {start} {end}\t{text[start:end]}\n"
            for n, (start, end, label) in enumerate(spans, 1)
        )
    return files if kind == "brat" else {"c/all.jsonl": "".join(records)}


@pytest.mark.parametrize("kind", ["brat", "records"])
@pytest.mark.parametrize("move", MOVES)
@pytest.mark.parametrize(("relabelled", "expected"), [("", (5, 0, 0)), ("Bo", (4, 1, 1))])
def test_a_sentence_that_moves_to_another_running_text_is_followed(
    here, kind, move, relabelled, expected
):
    base, now = stories_as(kind, STORIES), stories_as(kind, MOVES[move], relabelled)
    branch(here, base, now)
    for path in base.keys() - now.keys():
        (here / path).unlink()
    outcome = annogate.check("c", types=["PER", "ORG"], rules={"label-new": "off"})
    assert (counts(outcome), outcome.findings) == (expected, [])


def test_a_moved_sentence_does_not_hide_an_emptied_or_deleted_running_text(here):
    now = stories_as("brat", MOVES["one sentence"])
    branch(here, stories_as("brat", STORIES), now | {"c/a.ann": ""})
    assert [each.rule for each in annogate.check("c").findings] == ["emptied-document"]
    for suffix in ("txt", "ann"):
        (here / f"c/a.{suffix}").unlink()
    assert [each.rule for each in annogate.check("c").findings] == ["missing-document"]


@pytest.mark.parametrize(
    ("text", "rules"),
    [("Ana rowed to the far shore before the sun was up.", ["content-repeated"]), ("Ana won!", [])],
)
def test_a_copied_document_of_one_sentence_is_repeated_unless_it_is_short(here, text, rules):
    files = {"txt": text, "ann": "T1\tPER 0 3\tAna\n"}
    branch(here, *({f"c/{name}.{s}": each for s, each in files.items()} for name in "ab"))
    assert [each.rule for each in annogate.check("c").findings] == rules


REVIEWS = [f"The kettle number {n} works well,{('good', 'poor')[n % 2]}\n" for n in range(30)]
TASK = {"spans": [{"start": 0, "end": 3, "label": "PER"}], "answer": "accept"}
TASKS = [json.dumps(TASK | {"text": f"Ana won {n}.", "_input_hash": n}) + "\n" for n in range(30)]


@pytest.mark.parametrize(
    ("path", "head", "lines"),
    [
        ("c/d.csv", "text,label\n", REVIEWS),
        ("c/d.csv", "post,label\n", [f"p{n},{('good', 'poor')[n % 2]}\n" for n in range(30)]),
        ("c/d.jsonl", "", TASKS),
    ],
    ids=["rows with no ids", "rows of codes", "answers that are merged"],
)
def test_a_file_appended_to_itself_is_repeated(here, path, head, lines):
    branch(here, {path: head + "".join(lines)}, {path: head + "".join(lines * 2)})
    assert [each.rule for each in annogate.check("c").errors] == ["content-repeated"]


def test_rows_with_no_ids_that_are_pasted_into_another_table_are_repeated(here):
    base = {"c/a.csv": "text,label\n" + "".join(REVIEWS), "c/b.csv": "text,label\nA lid,good\n"}
    branch(here, base, {"c/b.csv": base["c/b.csv"] + "".join(REVIEWS)})
    assert [each.rule for each in annogate.check("c").errors] == ["content-repeated"]


def test_a_second_round_of_answers_on_the_same_texts_repeats_nothing(here):
    more = [each.replace('0, "end": 3', '4, "end": 7') for each in TASKS]
    branch(here, {"c/d.jsonl": "".join(TASKS)}, {"c/d.jsonl": "".join(TASKS + more)})
    assert annogate.check("c").findings == []


@pytest.mark.parametrize(
    ("names", "layer"),
    [
        ({"nsubj": "obj", "obj": "nsubj"}, "dependencies"),
        ({"PRON": "NOUN", "NOUN": "PRON"}, "upos"),
    ],
)
def test_labels_that_change_places_in_a_treebank(here, names, layer):
    rows = [
        "1 We we PRON _ _ 2 nsubj _ _",
        "2 saw see VERB _ _ 0 root _ _",
        "3 {} x NOUN _ _ 2 obj _ _",
    ]
    sentence = "\n".join(rows).replace(" ", "\t") + "\n\n"
    trees = "".join(sentence.format(word) for word in WORDS)
    branch(here, {"c/d.conllu": trees}, {"c/d.conllu": swapped(trees, names)})
    (finding,) = annogate.check("c").errors
    assert (finding.rule, layer in finding.message) == ("labels-swapped", True)


def test_a_file_with_no_sentences_may_lose_stray_blank_lines_and_its_edit_is_shown(here):
    parts = ["".join(sentences(100, seed)).replace("\n\n", "\n") for seed in range(4)]
    branch(here, {"c/d.conll": "\n".join(parts)}, {"c/d.conll": "".join(parts)})
    assert annogate.check("c").errors == []
    commit(here, {})
    write(here, {"c/d.conll": "".join(parts).replace("Björn3x50 ", "Bjørn3x50 ")})
    (line,) = annogate.check("c", base_ref="HEAD").comparisons[0].summary
    assert line.endswith('"Björn3x50" to "Bjørn3x50" (1)')


def test_the_same_old_fault_of_two_files_stays_old_when_they_trade_documents(here):
    def articles(*numbers):
        each = '<article id="{0}">Patient {0} has <d>flu</d> again.</article>\n'
        return (
            f'<!DOCTYPE root SYSTEM "gone.dtd">\n<root>{"".join(map(each.format, numbers))}</root>'
        )

    base = {"c/a.xml": articles(1, 2), "c/b.xml": articles(3, 4)}
    branch(here, base, {"c/a.xml": articles(1, 3), "c/b.xml": articles(2, 4)})
    outcome = annogate.check("c", fail_on="new")
    assert [(each.rule, each.excused) for each in outcome.findings] == [
        ("missing-companion", True)
    ] * 2
