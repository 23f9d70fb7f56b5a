"""A text on each line, with its labels beside it, in another file, or in its file's name."""

import pytest

import annogate
from tests.support import branch, counts, found, lint_files, score_files, write

TEXTS = [f"the {'very ' * (n % 7)}slow ferry number {n} came in" for n in range(30)]
LABELS = [("late", "early", "late")[n % 3] for n in range(30)]
WORDS = "book a seat to Varn\nis it cold in Port Elsin\nplay it again\n"
TAGS = "O O O O B-city\nO O O O B-city I-city\nO O O\n"


def lines(values):
    return "".join(f"{each}\n" for each in values)


def read(files, **settings):
    outcome = lint_files(files, **settings)
    return [(each.format, each.annotations) for each in outcome.read], found(outcome)


@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        ("train_text.txt", "train_labels.txt"),
        ("train.txt", "train_label.txt"),
        ("dev/seq.in", "dev/label"),
        ("X_test.txt", "y_test.txt"),
        ("ferries.sentences", "ferries.labels"),
    ],
)
def test_labels_in_a_file_beside_the_texts(texts, labels):
    files = {texts: lines(TEXTS), labels: lines(LABELS)}
    assert read(files) == ([("line-by-line", {"labels": 30})], [])
    for named in files:
        assert lint_files(files, named).read[0].paths == [labels]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", " \n") + "\n\n",
        str.rstrip,
    ],
)
@pytest.mark.parametrize("name", ["seq.in", "seq.out", "label"])
def test_files_as_people_save_them(name, saved):
    files = {"seq.in": WORDS, "seq.out": TAGS, "label": "book\nask\nbook\n"}
    files[name] = saved(files[name])
    assert read(files) == ([("line-by-line", {"entities": 2, "labels": 3})], [])


def test_a_lost_line_is_one_error_and_nothing_is_paired_wrongly():
    files = {"text.txt": lines(TEXTS[1:]), "labels.txt": lines(LABELS)}
    assert read(files) == ([("line-by-line", {})], ["labels.txt line-count"])


def test_faults_are_placed_in_the_file_that_has_them():
    texts, labels = [*TEXTS], [*LABELS]
    texts[4], labels[7] = "the caf\ufffd was shut", ""
    files = {"text.txt": lines(texts), "labels.txt": lines(labels)}
    assert read(files)[1] == ["labels.txt:8 empty-cell", "text.txt:5 garbled-text"]
    files = {"seq.in": WORDS, "seq.out": TAGS.replace("O O O\n", "O O\n")}
    assert read(files)[1] == ["seq.out:3 tag-count"]


@pytest.mark.parametrize("write_line", ["{1}", "__label__{1}", "__label__{1} 0.93"])
def test_predictions_with_no_texts_pair_by_position(write_line):
    predicted = [write_line.format(*row) for row in zip(TEXTS, ["early", *LABELS[1:]], strict=True)]
    files = {"text.txt": lines(TEXTS), "labels.txt": lines(LABELS), "guess.txt": lines(predicted)}
    assert counts(score_files(files, "labels.txt", "guess.txt"), "labels") == (29, 1, 1)


def test_predicted_tags_with_no_tokens():
    files = {"seq.in": WORDS, "seq.out": TAGS, "guess.txt": TAGS.replace("I-city", "O")}
    assert counts(score_files(files, "seq.out", "guess.txt")) == (1, 1, 1)


@pytest.mark.parametrize(
    ("write_line", "count"),
    [
        ("__label__{1} {0}", 30),
        ("{0} __label__{1} __label__sea", 60),
        ("{2} {0}", 30),
        ("TIME:{1} {0}", 30),
    ],
)
def test_labels_on_the_line_of_their_text(write_line, count):
    rows = [write_line.format(t, c, len(c)) for t, c in zip(TEXTS, LABELS, strict=True)]
    assert read({"all.data": lines(rows)}) == ([("line-by-line", {"labels": count})], [])
    assert read({"all.data": lines([*rows, "came in"])})[1] == ["all.data:31 syntax"]


@pytest.mark.parametrize(
    ("line", "annotations"),
    [
        ("go to Port Elsin\tO O B-city I-city", {"entities": 2}),
        ("go to Varn EOS\tO O B-city travel", {"entities": 2, "labels": 2}),
        ("go to Varn\tO O B-city travel", {"entities": 2, "labels": 2}),
        ("go/O to/O 1/2/B-gate", {"entities": 2}),
        ("go:O to:O Varn:B-city <=> travel", {"entities": 2, "labels": 2}),
        ("go/o on/o to/o Varn/ns", {"entities": 2}),
        ("Go on to Varn.####Go=O on=O to=O Varn=T-POS .=O", {"entities": 2}),
    ],
)
@pytest.mark.parametrize("name", ["all.iob", "all.tsv"])
def test_tags_on_the_line_of_their_tokens(name, line, annotations):
    longer = line.replace("go to", "go on to").replace("\tO", "\tO O")
    assert read({name: lines([line, longer])})[0] == [("line-by-line", annotations)]


@pytest.mark.parametrize(
    "files",
    [
        {"steps.txt": lines(f"{n % 15 + 1} {text}" for n, text in enumerate(TEXTS))},
        {"ids.txt": lines(f"{n // 9} word{n} NN B-X" for n in range(30))},
        {"svm.txt": lines(f"{n % 2} " + "3:1 " * (n % 7 + 1) for n in range(30))},
        {"text.txt": lines(TEXTS), "labels.txt": "late\nearly\n"},
        {"text.txt": lines(TEXTS), "labels.txt": lines(n / 7 % 1 for n in range(30))},
        {"pos.txt": "good\nfine\n", "neg.txt": "bad\npoor\n"},
        {"pos.txt": lines(TEXTS)},
        {"classes.txt": "__label__late\n__label__early\n"},
        {"sound.conf": lines(f'key{n % 9} "value{n % 9}"' for n in range(90)) + "\n"},
        {"notes.txt": "Use I/O with care\nand w/o haste\n"},
    ],
)
def test_other_files_are_not_taken_for_it(files):
    outcome = lint_files({"a.conll": "Ana B-PER\nran O\n", **files})
    assert {each.format for each in outcome.read} == {"conll"}


@pytest.mark.parametrize(
    "gold",
    [
        "The/DT night/NN ferry/NN is/VBZ late/JJ\n",
        "The_DT night_NN ferry_NN is_VBZ late_JJ\n",
        "The DT\nnight NN\nferry NN\nis VBZ\nlate JJ\n\n",
        "The\tDET\r\nnight\tNOUN\r\nferry\tNOUN\r\nis\tAUX\r\nlate\tJJ\r\n\r\n",
    ],
)
def test_each_part_of_speech_counts_by_itself(gold):
    files = {"gold/d.conll": gold, "system/d.conll": gold.replace("JJ", "RB")}
    outcome = score_files(files)
    assert (counts(outcome), found(outcome)) == ((4, 1, 1), [])


def test_parts_of_speech_of_any_tagset():
    sentence = "".join(f"word{n}_{{0}}\t{tag}\n" for n, tag in enumerate("!,^VRANPOBL"))
    content = "\n".join(sentence.format(n % 4) for n in range(5))
    # As in any column, O is outside.
    assert read({"d.conll": content}) == ([("conll", {"entities": 50})], [])


def test_a_word_with_no_part_of_speech():
    assert read({"d.txt": "The DT\nferry NN\nis\nso RB\nlate JJ\n\n"})[1] == ["d.txt:3 syntax"]


def test_a_text_that_moves_to_another_class_has_changed_its_label(here):
    base = {"c/r.pos": lines(TEXTS[:20]), "c/r.neg": lines(TEXTS[20:])}
    branch(here, base, {"c/r.pos": lines(TEXTS[:19]), "c/r.neg": lines(TEXTS[19:])})
    assert counts(annogate.check("c", min_f1=1), "labels") == (29, 1, 1)
    write(here, {"c/r.pos": lines(["the caf\ufffd was shut", *TEXTS[1:19]])})
    assert found(annogate.lint("c")) == ["c/r.pos:1 garbled-text"]


@pytest.mark.parametrize(
    "change",
    [
        {"c/text.txt": lines([*TEXTS[1:], TEXTS[0]])},
        {"c/text.txt": lines(TEXTS[1:])},
        {"c/text.txt": None},
        {"c/labels.txt": None},
        {"c/labels.txt": ""},
        {"c/labels.txt": lines(TEXTS)},
    ],
)
def test_damage_to_either_file_fails(here, change):
    base = {"c/text.txt": lines(TEXTS), "c/labels.txt": lines(LABELS)}
    branch(here, {**base, "c/a.conll": "Ana B-PER\nran O\n"}, change)
    assert not annogate.check("c", min_f1=0.9).passed


def test_lines_added_to_both_files_pass(here):
    base = {"c/text.txt": lines(TEXTS[1:]), "c/labels.txt": lines(LABELS[1:])}
    branch(here, base, {"c/text.txt": lines(TEXTS), "c/labels.txt": lines(LABELS)})
    assert annogate.check("c", min_f1=1).passed


def test_a_relation_on_the_line_below_its_sentence():
    row = '{0}\t"The <e1>ferry</e1> left <e2>pier {0}</e2>."\nOrigin(e1,e2)\nComment:\n\n'
    gold = "".join(map(row.format, range(5)))
    assert read({"d.txt": gold}) == ([("line-by-line", {"labels": 5})], [])
    files = {"gold/d.txt": gold, "system/d.txt": gold.replace("Origin(e1,e2)", "Other", 1)}
    assert counts(score_files(files), "labels") == (4, 1, 1)
    assert found(lint_files({"d.txt": gold.replace("</e2>", "", 1)})) == [
        "d.txt:1 syntax",
        "d.txt:2 syntax",
    ]
    assert found(lint_files({"d.txt": gold.replace("Origin(e1,e2)", "", 1)})) == [
        "d.txt:1 empty-cell"
    ]
