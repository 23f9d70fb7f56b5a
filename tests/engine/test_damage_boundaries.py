"""Each kind of damage, just on either side of where it begins."""

import pytest

import annogate
from annogate.engine.whole_corpus import holders_of
from tests.support import branch


def sentence(number, label="PER", word="rowed"):
    return f"Ana{number} B-{label}\n{word} O\nto O\nisle{number} O\nnear{number} O\n\n"


def sentences(numbers, **options):
    return "".join(sentence(number, **options) for number in numbers)


def joined(size, each):
    """Sentences, in runs of `each` that have lost their breaks."""
    runs = (range(start, min(size, start + each)) for start in range(0, size, each))
    return "".join(sentences(run).replace("\n\n", "\n") + "\n" for run in runs)


def labelled(*labels, first=0):
    return "".join(sentence(first + number, label) for number, label in enumerate(labels))


def documents(numbers, text="Ana saw boat{0} off isle{0}."):
    files = {}
    for number in numbers:
        files[f"c/{number}.txt"] = text and text.format(number)
        files[f"c/{number}.ann"] = text and "T1\tPER 0 3\tAna\n"
    return files


def errors(here, base, change, **settings):
    def placed(files):
        files = files if isinstance(files, dict) else {"d": files}
        return {name if "/" in name else f"c/{name}.conll": text for name, text in files.items()}

    branch(here, placed(base), placed(change))
    return annogate.check("c", **settings).errors


def rules(*arguments, **settings):
    return [each.rule for each in errors(*arguments, **settings)]


TEN, KEPT = sentences(range(10)), {"kept": sentences(range(900, 903))}
GARBLED = "rÃ¶wed"
P, L = ["PER"], ["LOC"]
CASES = {
    "text-damaged": {
        "one character": (TEN, TEN.replace("rowed", GARBLED, 1)),
        "20 in a new file": (KEPT, sentences(range(20), word=GARBLED)),
        "in an added sentence": (TEN, TEN + sentence(50, word=GARBLED)),
    },
    "sentence-breaks-lost": {
        "three into one": (sentences(range(3)), joined(3, 3)),
        "seven into three": (sentences(range(7)), joined(7, 3)),
        "many into one": (sentences(range(60)), joined(60, 60)),
    },
    "content-lost": {
        "20 of 79 sentences": (sentences(range(79)), sentences(range(59))),
        "a whole file": (KEPT | {"d": sentences(range(20))}, {"d": None}),
        "20 of 79 documents": (documents(range(79)), documents(range(20), None)),
    },
    "content-repeated": {
        "20 in a row": (sentences(range(30)), sentences([*range(30), *range(20)])),
        "a file of two": (sentences(range(2)), {"e": sentences(range(2))}),
        "18 of 20 distinct": (sentences(range(30)), sentences([*range(30), *range(18), 0, 0])),
        "40 characters": (documents([1], "Ana " * 10 + "{0}"), documents([2], "Ana " * 10 + "1")),
    },
    "labels-swapped": {
        "20 in all": (labelled(*P * 10, *L * 10), labelled(*L * 10, *P * 10)),
        "nine in ten": (labelled(*P * 20, *L * 10), labelled(*L * 18, *P * 12)),
    },
    "label-vanished": {"20 of them": (labelled(*P * 20, *L), labelled(*L * 21))},
    None: {
        "19 garbled in a new file": (KEPT, sentences(range(19), word=GARBLED)),
        "garbled text that is edited": (sentence(1, word=GARBLED), sentence(1, word=f"{GARBLED}s")),
        "garbled text that is replaced": (
            TEN + sentence(50, word=GARBLED),
            TEN + f"Bo B-PER\n{GARBLED} O\n\n",
        ),
        "two sentences into one": (sentences(range(2)), joined(2, 2)),
        "six sentences into three": (sentences(range(6)), joined(6, 2)),
        "most sentences removed": (TEN, sentences(range(2))),
        "20 of 80 sentences lost": (sentences(range(80)), sentences(range(60))),
        "19 of 20 sentences lost": (sentences(range(20)), sentence(0)),
        "20 of 80 documents lost": (documents(range(80)), documents(range(20), None)),
        "19 of 20 documents lost": (documents(range(20)), documents(range(19), None)),
        "documents that are edited": (
            documents(range(30)),
            documents(range(30), "Ana saw boat{0} off isle{0} today."),
        ),
        "documents that are relabelled": (
            documents(range(30)),
            {f"c/{n}.ann": "T1\tPER 0 7\tAna saw\n" for n in range(30)},
        ),
        "19 repeated in a row": (sentences(range(30)), sentences([*range(30), *range(19)])),
        "20 repeated apart": (
            sentences(range(30)),
            sentences([*range(30), *(n for k in range(20) for n in (k, 100 + k))]),
        ),
        "one sentence 20 times": (sentences(range(30)), sentences([*range(30), *[0] * 20])),
        "new sentences in two files": (KEPT, {"d": TEN, "e": sentences(range(10, 20))}),
        "a long sentence of a longer document": (
            documents([1], "Ana " * 12 + "ran. Then she sat."),
            documents([2], "Ana " * 12 + "ran."),
        ),
        "19 labels swapped": (labelled(*P * 10, *L * 9), labelled(*L * 10, *P * 9)),
        "17 of 20 swapped": (labelled(*P * 20, *L * 10), labelled(*L * 17, *P * 13)),
        "labels that move on, and none back": (
            {"d": labelled(*P * 15, *L * 15), "e": labelled("PER", "ORG", first=100)},
            {"d": labelled(*L * 15, *["ORG"] * 15)},
        ),
        "19 of a label vanish": (labelled(*P * 19, *L), labelled(*L * 20)),
    },
}


@pytest.mark.parametrize(
    ("rule", "name"), [(rule, name) for rule, cases in CASES.items() for name in cases]
)
def test_where_damage_begins(here, rule, name):
    assert rules(here, *CASES[rule][name]) == ([rule] if rule else [])


def test_garbled_text_shows_its_substitutions(here):
    (finding,) = errors(here, TEN, TEN.replace("rowed", GARBLED))
    assert finding.message.endswith('"o" to "Ã¶" (10)')


def test_a_garbled_sentence_that_is_new_is_quoted(here):
    (finding,) = errors(here, TEN, TEN + "Bo B-PER\nsang\ufffd O\n\n")
    assert '"Bo sang\ufffd"' in finding.message


def test_sentences_that_become_running_text_have_lost_no_breaks(here):
    text = " ".join(f"Ana{n} rowed to isle{n} near{n}" for n in range(10))
    files = {"d": None, "c/d.txt": text, "c/d.ann": "T1\tPER 0 4\tAna0\n"}
    assert rules(here, TEN, files) == []


def test_a_running_text_may_lose_its_line_ends(here):
    lines = "".join(f"Ana saw boat{n}\n" for n in range(10))
    assert rules(here, documents([1], lines), documents([1], lines.replace("\n", " "))) == []


@pytest.mark.parametrize(("slid", "expected"), [((1, 0, 2, 3), ["texts-slid"]), ((1, 1, 2, 3), [])])
def test_two_texts_that_slid_are_damage_and_one_is_not(here, slid, expected):
    def table(order):
        rows = (f"r{n},The kettle number {k} boils,{'ab'[n % 2]}\n" for n, k in enumerate(order))
        return {"c/d.csv": "id,text,label\n" + "".join(rows)}

    assert rules(here, table(range(4)), table(slid)) == expected


@pytest.mark.parametrize("settings", [{"task": "clustering"}, {"layers": ["labels:mood"]}])
def test_a_swap_that_is_not_scored_is_no_damage(here, settings):
    def table(labels):
        rows = (f"r{n},Kettle {n} boils,{labels[n % 2]},{'xy'[n % 3 == 0]}\n" for n in range(30))
        return {"c/d.csv": "id,text,label,mood\n" + "".join(rows)}

    assert rules(here, table("ab"), table("ba"), **settings) == []


def test_the_corpus_is_searched_once_however_many_files_lose_sentences(here, monkeypatch):
    searches = []

    def search(*arguments):
        searches.append(arguments)
        return holders_of(*arguments)

    monkeypatch.setattr("annogate.commands.change.holders_of", search)
    base, change = (
        {f"d{n}": sentences(range(100 * n, 100 * n + size)) for n in range(3)} for size in (40, 10)
    )
    assert rules(here, base, change) == ["content-lost"] * 3
    assert len(searches) == 1


def texts_and_labels(order):
    texts = "".join(f"The kettle number {n} boils{' fast' * (n % 4)}\n" for n in order)
    return {"c/dev_text.txt": texts, "c/dev_labels.txt": "good\n" * 20 + "poor\n" * 20}


@pytest.mark.parametrize(("traded", "expected"), [(10, ["texts-slid"]), (9, [])])
def test_texts_that_slide_past_labels_with_no_ids(here, traded, expected):
    order = [*range(20, 20 + traded), *range(traded, 20), *range(traded), *range(20 + traded, 40)]
    assert rules(here, texts_and_labels(range(40)), texts_and_labels(order)) == expected


@pytest.mark.parametrize("gone", ["label", "seq.in"])
def test_removing_one_of_the_files_that_are_read_together_is_damage(here, gone):
    base = {
        "c/seq.in": "".join(f"sail to isle{n}{' now' * (n % 3)}\n" for n in range(40)),
        "c/seq.out": "".join(f"O O B-city{' O' * (n % 3)}\n" for n in range(40)),
        "c/label": "book\nask\n" * 20,
    }
    assert "label-vanished" in rules(here, base, {f"c/{gone}": None})


def test_a_row_that_is_given_to_another_split_is_the_same_row(here):
    def table(first_test):
        rows = (
            f"Kettle {n} boils,{'test' if n >= first_test else 'train'},{'ab'[n % 2]}\n"
            for n in range(30)
        )
        return {"c/d.csv": "text,split,label\n" + "".join(rows)}

    branch(here, table(20), table(10))
    outcome = annogate.check("c", min_f1=1)
    assert outcome.passed
    assert '"split"' in outcome.comparisons[0].summary[0]
