import random
import unicodedata
from pathlib import Path

import pytest

from benchmarks import wrong_moves
from tests.fixes.fixing import fix, fixed_ann, read
from tests.rules.test_shifts import CAUSES, FRAGMENTS, PLAIN, REPETITIVE, annotated
from tests.support import ANA, BO, OSLO, TEXT, branch, commit, found, git, lint_files, write

pytestmark = pytest.mark.usefixtures("here")


@pytest.mark.parametrize("marked", [PLAIN, REPETITIVE, FRAGMENTS], ids=["plain", "same", "parts"])
@pytest.mark.parametrize(
    "cause", [each for each in CAUSES if "edit" not in each and "strip" not in each]
)
def test_each_miscount_is_mended(cause, marked):
    text, ann = CAUSES[cause](marked)
    if "NFD" in cause:
        marked = unicodedata.normalize("NFD", marked)
    marked = marked.replace("\n", "\r\n") if "\r" in text else marked
    expected = annotated("\ufeff" * text.startswith("\ufeff") + marked)
    assert (text, fixed_ann(text, ann)) == expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[Ana] met [Bo] in [Oslo].", "So [Ana] met [Bo] in [Oslo]."),
        ("[Ana] met [Bo] in [Oslo].", "[Ana] met [Bo] again in [Oslo]."),
        (
            "[Ana] met [Bo] in [Oslo].",
            "Who was it that Ana met? " * 500 + "[Ana] met [Bo] in [Oslo].",
        ),
        ("[Bo] ran. \n[Bo] sat. \n[Bo] ate.", "[Bo] ran.\n[Bo] sat.\n[Bo] ate."),
        ("The {left} or right {lung}", "The {left} or the right {lung}"),
        ("[安娜]在[北京]见了[波]", "昨天[安娜]在[北京]见了[波]"),
    ],
)
def test_an_edit_is_followed_by_the_quotes(before, after):
    text, expected = annotated(after)
    assert fixed_ann(text, annotated(before)[1]) == expected


@pytest.mark.parametrize(
    ("text", "ann"),
    [
        ("Bo and Bo\n", "T1\tPER 3 5\tBo\n"),
        ("Ana met Eva", "T1\tPER 0 3\tEva\n"),  # The quote may be what is wrong.
        ("Then Bob ran", "T1\tPER 0 2\tBo\n"),
        ("Ana met Al in Oslo with Bo", ANA + BO + OSLO),
        ("So Ana met Bo. Ana met Bo.", ANA + BO),
        ("Ana, Ana met Bo in Oslo.", ANA + BO + OSLO),  # T1 would be left wrong in silence.
        ("Ana met Bo", "T1\tPER 7 9\tBo\n" + BO),
        ("Ana   ran", "T1\tPER 3 5\t  \n"),
        ("So " + TEXT, f"{ANA}<<<<<<< a\n{BO}=======\n{OSLO}>>>>>>> b\n"),
    ],
)
def test_what_is_in_doubt_stays_a_finding(text, ann):
    assert fixed_ann(text, ann) == ann
    assert found(lint_files({"d.txt": text, "d.ann": ann}))


@pytest.mark.parametrize(
    ("before", "text"),
    [
        ("[Ana] saw Bo by the old harbour gate, with [Bo].", "Ana saw Bo by the old harbour gate."),
        (
            "Bo saw [Ana] and [Bo] at noon. Then Bo left.",
            "Bo saw Ana and friends at noon. Then Bo left.",
        ),
    ],
)
def test_a_deleted_span_is_not_moved_to_its_twin_without_git(before, text):
    ann = annotated(before)[1]
    assert fixed_ann(text, ann) == ann


@pytest.mark.parametrize("with_git", [False, True])
@pytest.mark.parametrize("sentence", ["Its hall is always cold.", "Its hall is a cold place."])
def test_a_span_is_not_moved_to_the_same_word_in_a_new_sentence(sentence, with_git):
    text, ann = annotated("It opened in [May].\nShe caught a [cold].\nNothing else was found.\n")
    if with_git:
        branch(".", {"d.txt": text, "d.ann": ann}, {})
    assert fixed_ann(text.replace("She caught a cold.", sentence), ann) == ann


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("We saw [Bo].\nSo [Ana] saw [Al].", "Nobody here has met Bo.\nSo [Ana] saw [Al]."),
        (
            "We saw [Bo] go.\nSo [Ana] saw [Al].",
            "The son of Bo saw Bo go.\nSo [Ana] saw [Al].",
        ),
        ("Now [Jo] saw [Al] and [Al] there.", "Nowadays [Jo] saw [Al] and Al there."),
        ("We like [Bo] a lot.\nHe is kind.", "They saw a Bo there."),
        ("Then [Zoë] ran.\nWe saw [Bo].", "Then Zoë ran.\nI saw Bo or Bo."),
        ("We saw [Bo] [Al] go.", "Nobody has met Bo Al."),
        (
            "[Jo] ran. So [Ana] met [Al] here.\n[Bo] sat.",
            "Eva ran. So [Ana] met [Al] here.\nBo is a dog.",
        ),
        (
            "[Jo] ran. So [Ana] met [Al] here.\n[Bo] [Cy] sat.",
            "Eva ran. So [Ana] met [Al] here.\nBo Cy is a dog.",
        ),
        ("We saw [Bo] and [Al].\nThen [Cy] left.", "Here is a Bo."),
    ],
    ids=[
        "closes",
        "twin",
        "last twin",
        "lone",
        "miscount",
        "one phrase",
        "opens",
        "two open",
        "alone",
    ],
)
def test_a_name_at_the_edge_of_an_edit_may_be_another_mention(before, after):
    ann = annotated(before)[1]
    text, followed = annotated(after)
    moved = set(fixed_ann(text, ann).splitlines()) - set(ann.splitlines())
    assert {line.partition("\t")[2] for line in moved} == {
        line.partition("\t")[2] for line in followed.splitlines()
    }


@pytest.mark.parametrize("preface", ["So ", "Here is a preface on Bo.\n"])
def test_a_span_that_closes_its_sentence_follows_a_preface(preface):
    marked = "we saw [Bo].\n[Ana] left."
    text, expected = annotated(preface + marked)
    assert fixed_ann(text, annotated(marked)[1]) == expected


@pytest.mark.parametrize("with_git", [False, True])
def test_no_random_edit_leads_to_a_wrong_move(with_git):
    total = wrong_moves.measure(1_500, 1, 3, with_git=with_git)
    assert total["wrong"] == 0
    assert total["right"] > (0.95 if with_git else 0.5) * total["due"] > 400


@pytest.mark.parametrize(
    ("before", "after", "is_followed"),
    [
        ("Then [Ada Lnd] rowed to [Oslo].", "Then [Ada Lind] rowed to [Oslo].", True),
        ("Then [Olso] won the cup.", "Then [Oslo] won the cup.", True),
        ("Then [Oslo] won the cup.", "Then [Rome] won the cup.", False),
        ("Then [Bo] won the cup.", "Then [Jo] won the cup.", False),
    ],
)
def test_git_shows_a_typo_that_was_mended_inside_a_span(before, after, is_followed):
    (old_text, ann), (text, expected) = annotated(before), annotated(after)
    branch(".", {"d.txt": old_text, "d.ann": ann}, {})
    assert fixed_ann(text, ann) == (expected if is_followed else ann)


def test_spaces_become_tabs_and_free_text_keeps_its_own():
    spaced = (
        "T1 PER 0 7  Ana met\r\nT2\tPER  8 10\tBo\r\nR1 Met Arg1:T1  Arg2:T2\r\n#1 Note T1 a  b\r\n"
    )
    tabbed = "T1\tPER 0 7\tAna met\r\nT2\tPER 8 10\tBo\r\nR1\tMet Arg1:T1 Arg2:T2\r\n"
    tabbed += "#1\tNote T1\ta  b\r\n"
    assert fixed_ann(TEXT, spaced) == tabbed


def test_under_autocrlf_offsets_fit_what_git_stores_and_the_checkout_keeps_its_line_ends():
    text, ann = annotated("[Ana] met [Bo].\n[Cy] met [Di].\n")
    branch(".", {"d.txt": text, "d.ann": ann}, {})
    git(".", "config", "core.autocrlf", "true")
    crlf = [each.replace("\n", "\r\n") for each in (text, ann)]
    assert fixed_ann(*crlf) == crlf[1]
    expected = annotated("So [Ana] met [Bo].\n[Cy] met [Di].\n")[1].replace("\n", "\r\n")
    assert fixed_ann(f"So {crlf[0]}", crlf[1]) == expected


def test_a_span_whose_words_changed_stays_while_the_others_move():
    expected = "T1\tPER 3 6\tAna\n" + BO + "T3\tLOC 17 21\tOslo\n"
    assert fixed_ann("So Ana met Al in Oslo.", ANA + BO + OSLO) == expected


@pytest.mark.parametrize(
    ("ann", "expected"),
    [
        ("T1\tPER 0 4\tAna \n", ANA),
        ("T1\tPER 0 4\tAna\n", ANA),
        ("T2\tPER 7 11\t Bo \n", BO),
        ("T1\tX 0 3;7 11\tAna  Bo \n", "T1\tX 0 3;7 10\tAna  Bo\n"),
        ("T1\tPER 0 4\n", "T1\tPER 0 3\n"),
    ],
)
def test_edge_whitespace_is_trimmed(ann, expected):
    assert fixed_ann(TEXT, ann) == expected


def test_a_span_is_moved_and_trimmed_in_one_run():
    assert fixed_ann(f"So {TEXT}", "T1\tPER 0 4\tAna \n" + BO).startswith("T1\tPER 3 6\tAna\n")


def test_a_rule_that_is_off_fixes_nothing():
    ann = "T1\tPER 0 4\tAna \n"
    assert fixed_ann(TEXT, ann, rules={"edge-whitespace": "off"}) == ann


@pytest.mark.parametrize(
    "shape",
    [
        "\ufeffT1\tPER {} {}\tAna\r\nT2\tPER {} {}\tBo\r\n#1\tAnnotatorNotes T1\t0 3 \r\n",
        "T1\tPER {} {}\tAna\rT2\tPER {} {}\tBo",
        "\n# 0 3\nT1\tPER {} {}\tAna\n\nnonsense\nT2\tPER {} {}\tBo\tsure\n\n",
        "T2\tPER {2} {3}\tBo\nR1\tMet Arg1:T1 Arg2:T2\t\nT1\tPER {0} {1}\tAna\n",
        "T1\tPAIR {2} {3};{0} {1}\tBo Ana\n",
    ],
)
def test_only_the_offsets_change(shape):
    assert fixed_ann(f"So {TEXT}", shape.format(0, 3, 8, 10)) == shape.format(3, 6, 11, 13)


@pytest.mark.parametrize(
    ("encoding", "codec", "mark"),
    [("latin-1", "latin-1", ""), ("utf-16", "utf-16-be", "\ufeff"), ("utf-8-sig", "utf-8", "")],
)
def test_the_encoding_stays(encoding, codec, mark):
    ann = mark + "T1\tPER {} {}\tZoë\n"
    write(
        ".", {"d.txt": f"{mark}So, Zoë ran".encode(codec), "d.ann": ann.format(0, 3).encode(codec)}
    )
    fix(encoding=encoding)
    assert Path("d.ann").read_bytes() == ann.format(4, 7).encode(codec)


def test_entities_in_an_a1_and_an_a2_move_together():
    write(
        ".", {"d.txt": f"So {TEXT}", "d.a1": ANA, "d.a2": "T2\tMeet 4 7\tmet\nE1\tMeet:T2 A:T1\n"}
    )
    fix("d.txt")
    assert read("d.a1") + read("d.a2") == "T1\tPER 3 6\tAna\nT2\tMeet 7 10\tmet\nE1\tMeet:T2 A:T1\n"


OLD_TEXT, OLD_ANN = annotated("Bo ran, and then [Bo] sat down.")
NEW_TEXT, NEW_ANN = annotated("Bo ran off. Bo came back, and then [Bo] sat down. Bo ate.")


@pytest.mark.parametrize("where", ["nowhere", "index", "HEAD", "log", "base"])
def test_git_settles_what_the_quotes_cannot(where):
    old, settings = {"a b/d.txt": OLD_TEXT, "a b/d.ann": OLD_ANN}, {}
    git(".", "init", "-qb", "main")
    write(".", old)
    if where == "index":
        git(".", "add", "-A")
    elif where != "nowhere":
        commit(".", {})
    if where == "base":
        git(".", "switch", "-q", "--orphan", "other")
        settings = {"base_ref": "main"}
    if where in ("log", "base"):
        commit(".", old | {"a b/d.txt": f"Well. {NEW_TEXT}"})
        commit(".", {"a b/d.txt": NEW_TEXT})
    write(".", {"a b/d.txt": NEW_TEXT})
    if where == "HEAD":
        git(".", "add", "-A")
    fix(**settings)
    assert read("a b/d.ann") == (OLD_ANN if where == "nowhere" else NEW_ANN)


def test_the_past_is_found_from_a_subfolder(here, monkeypatch):
    branch(".", {"é/d.txt": OLD_TEXT, "é/d.ann": OLD_ANN}, {})
    commit(".", {"é/d.txt": NEW_TEXT})
    git(".", "branch", "-f", "main")
    monkeypatch.chdir(here / "é")
    fix()
    assert read("d.ann") == NEW_ANN


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[Ana] met [Bo] in [Oslo].", "Ana slept. [Ana] met [Bo] in [Oslo]."),
        ("[Ana] met [Bo].\n[Eva] left [Oslo].\n", "Eva left Oslo.\nAna met Bo.\n"),
        ("[Bo] ran.\nBo ran.\n" * 40, "Go, now!\n" + "[Bo] ran.\nBo ran.\n" * 40 + "End"),
    ],
)
def test_git_moves_spans_that_fit_by_chance_or_changed_order(before, after):
    text, expected = annotated(after)
    expected = expected or "T1\tX 15 18\tAna\nT2\tX 23 25\tBo\nT3\tX 0 3\tEva\nT4\tX 9 13\tOslo\n"
    branch(".", dict(zip(("d.txt", "d.ann"), annotated(before), strict=True)), {"d.txt": text})
    fix()
    assert read("d.ann") == expected


def test_a_deleted_span_is_not_moved_to_another_place_of_its_words():
    text, ann = annotated("We saw [Oslo] in May. The ferry then left Oslo.")
    branch(".", {"d.txt": text, "d.ann": ann}, {"d.txt": "The ferry then left Oslo."})
    fix()
    assert read("d.ann") == ann


def _single_edit_places(old, new, start, end):
    """Where a span can be after one edit. Beside equal words, the edit's own place is open."""
    growth = len(new) - len(old)
    places = {start} if old[:end] == new[:end] else set()
    return places | ({start + growth} if new.endswith(old[start:]) else set())


@pytest.mark.parametrize("with_git", [False, True])
def test_after_a_random_edit_each_fixed_span_covers_its_own_occurrence(with_git):
    rng = random.Random(8)
    names = ["Ana", "Bo", "Oslo", "Zoë", "New York", "Eva"]
    plain = ["met", "saw", "and", "then", "in", "the", "port", "left.\n", "again.", "🙂"]

    def words(number, share):
        chosen = rng.choices(names + plain, k=number)
        return [f"[{w}]" if w in names and rng.random() < share else w for w in chosen]

    olds, news = {}, {}
    for number in range(300):
        marked = words(rng.randint(5, 60), 0.7)
        olds[number] = annotated(" ".join(marked))
        start = end = rng.randrange(len(marked))
        # Without the old text, nobody can tell a deleted span from a deleted twin of it.
        while end < min(start + 4, len(marked)) and (with_git or "[" not in marked[end]):
            end += 1
        kept_before = annotated(" ".join(marked[:start]))[1].count("\n")
        lost = " ".join(marked[start : (end := rng.randint(start, end))]).count("[")
        marked[start:end] = words(rng.randint(0, 4), 0)
        text, ann = annotated(" ".join(marked))
        truth = [int(line.split()[2]) for line in ann.splitlines()]
        truth[kept_before:kept_before] = [None] * lost
        news[number] = text, truth
    files = {
        f"{n}.{s}": x for n, pair in olds.items() for s, x in zip(("txt", "ann"), pair, strict=True)
    }
    if with_git:
        branch(".", files, {})
    write(".", files | {f"{n}.txt": text for n, (text, _) in news.items()})

    fix()
    right = due = 0
    for number, (text, truth) in news.items():
        old_text, old_ann = olds[number]
        assert read(f"{number}.txt") == text
        lines = zip(old_ann.splitlines(), read(f"{number}.ann").splitlines(), truth, strict=True)
        for before, after, place in lines:
            start, end, now = *map(int, before.split()[2:4]), int(after.split()[2])
            due += place not in (None, start)
            right += now == place != start
            if before != after and place is not None:
                assert now in {place} | _single_edit_places(old_text, text, start, end), number
    assert right > (0.95 if with_git else 0.5) * due > 500
