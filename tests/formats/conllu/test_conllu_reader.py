import pytest

from annogate.formats import Likeness
from annogate.formats.conllu import ConllU
from annogate.formats.read import read_file
from annogate.formats.reading import Reading, Side
from annogate.formats.settings import ReadingSettings
from annogate.sources.memory import Memory
from annogate.treebank import ROOT, Treebank
from tests.formats.conllu.sentences import GOATS, RAIN, failures, sentence, treebank
from tests.support import annogate, counts, found, lint_files, score_files

FULL = sentence(
    "@1-2 We'll / We PRON 3 nsubj deps:3:nsubj / 'll AUX 3 aux deps:3:aux lemma:will / "
    "go VERB 0 root deps:0:root misc:Gloss=go / @3.1 go VERB deps:3:conj / "
    "you PRON 3 conj deps:3.1:nsubj"
)
TAGGED = "Ana PROPN 3 nsubj misc:{0}B-PER / Holt PROPN 1 flat misc:{0}I-PER / left VERB 0 root"


def read(text, path="t.conllu", **flags):
    reading = Reading(Side(Memory({path: text}), ReadingSettings(), **flags), path)
    (document,) = read_file(reading, "conllu")
    return document, reading.summary


def test_words_tokens_and_the_graph_are_read():
    document, summary = read(sentence(RAIN) + FULL)
    words = document.words
    assert document.text == "Rain fell\nWe 'll go you\n"
    assert words.heads.tolist() == [1, ROOT, 4, 4, ROOT, 4]
    assert [(each.form, each.head) for each in words.words(1)][:2] == [("We", 3), ("'ll", 3)]
    assert words.multiword_tokens.forms.cells() == ["We'll"]
    assert words.graph.dependents.tolist() == [2, 3, 4, 5, 6]
    assert words.graph.heads.tolist() == [4, 4, ROOT, 6, 4]
    assert [document.locate("enhanced", index).line for index in (3, 4)] == [13, 12]
    assert set(summary.ignored) == {"Gloss", "comments", "multiword tokens", "empty nodes"}


def test_joined_treebanks_equal_one_file():
    parts = [read(text)[0] for text in (FULL, sentence(RAIN), FULL)]
    starts = [0, len(parts[0].text), len(parts[0].text + parts[1].text)]
    joined = Treebank.joined([each.words for each in parts], starts)
    whole = read(FULL + sentence(RAIN) + FULL)[0].words
    assert joined.text == whole.text
    for layer, annotations in whole.layers().items():
        assert list(joined.layers()[layer]) == list(annotations)


@pytest.mark.parametrize(
    ("old", "new", "field"),
    [
        ("Gloss=go", "Gloss=leave", "Gloss"),
        ("sent_id = s1", "sent_id = s2", "comments"),
        ("1-2\tWe'll", "1-2\tWell", "multiword tokens"),
        ("3.1\tgo\t_\tVERB", "3.1\tgo\t_\tAUX", "empty nodes"),
    ],
)
def test_a_change_to_what_is_not_scored_moves_one_checksum(old, new, field):
    before, after = (read(t, is_change=True)[1].ignored for t in (FULL, FULL.replace(old, new)))
    assert [name for name in before if before[name] != after[name]] == [field]


def test_an_attribute_that_moves_to_another_word_is_a_change():
    texts = ("a X 0 root misc:K=v / b X 1 dep", "a X 0 root / b X 1 dep misc:K=v")
    before, after = (read(sentence(each), is_change=True)[1].ignored["K"] for each in texts)
    assert before != after


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text.rstrip(),
        lambda text: "\n" + text.replace("\n\n", "\n \t\n\n"),
        lambda text: text.replace("_\n", "_\t\n"),
        lambda text: text.replace("\t", "  "),
        lambda text: text.replace("\t_\t_\n", "\n"),
        lambda text: text.replace("\t_\t_\n", "\t0\tROOT\n"),
    ],
)
@pytest.mark.parametrize("suffix", [".conllu", ".conll"])
def test_a_file_as_people_save_it_reads_like_a_clean_one(save, suffix):
    text = treebank(RAIN, GOATS)
    outcome = score_files({"g.conllu": text, f"s{suffix}": save(text)}, "g.conllu", f"s{suffix}")
    assert counts(outcome, "dependencies") == (6, 0, 0)
    assert [each for each in outcome.findings if each.severity == "error"] == []


def test_a_bad_line_costs_only_its_sentence():
    text = treebank(RAIN, GOATS, "Snow NOUN 0 root")
    files = {"g.conllu": text, "s.conllu": text.replace("steep\t", "steep ")}
    outcome = score_files(files, *files)
    assert found(outcome) == ["s.conllu:10 broken-sentence"]
    assert counts(outcome, "dependencies") == (3, 0, 4)


def test_a_file_of_bad_lines_gets_one_finding():
    text = treebank(*[GOATS] * 10).replace("\t_\t_\n", "\t_\n")
    assert found(lint_files({"t.conllu": text})) == ["t.conllu:3 failing-rows"]


def test_a_merge_conflict_does_not_cut_its_sentence():
    lines = sentence(GOATS).splitlines(keepends=True)
    lines[3] = f"<<<<<<< ours\n{lines[3]}=======\n{lines[3]}>>>>>>> theirs\n"
    assert found(lint_files({"t.conllu": "".join(lines)}, ud_level=3)) == [
        "t.conllu:4 merge-conflict"
    ]


def test_a_file_that_is_not_parsed_yet_has_no_faults():
    text = treebank("Rain NOUN / fell VERB")
    assert found(lint_files({"t.conllu": text})) == []
    assert failures(lint_files({"t.conllu": text}, ud_level=2))[0] == (3, "invalid-head")


@pytest.mark.parametrize("key", ["NER=", "name=", "Entity=", "SpaceAfter=No|ne=", ""])
def test_tags_are_found_under_any_key(key):
    document, _ = read(sentence(TAGGED.format(key)))
    assert [(each.label, each.covered(document.text)) for each in document.entities] == [
        ("PER", "Ana Holt")
    ]
    assert document.locate("entities", 0).line == 3


def test_tags_in_an_eleventh_column():
    rows = sentence(RAIN, comments=[]).split("\n")
    document, summary = read(f"{rows[0]}\tB-EVT\n{rows[1]}\tO\n")
    assert (len(document.entities), summary.layers["entities"]) == (1, "11")


def test_each_key_of_tags_is_a_layer_and_words_are_not():
    misc = "Chunk=B-NP|NER=B-PER|Gloss=I-am|Bunsetu=B"
    document, summary = read(sentence(f"Ana PROPN 0 root misc:{misc}"))
    assert [each.label for each in document.entities] == ["PER"]
    assert list(document.added) == ["entities:Chunk"]
    assert {"Gloss", "Bunsetu"} <= set(summary.ignored)


def test_tags_are_linted_as_in_conll():
    text = treebank(TAGGED.format("NER="), "in ADP 2 case misc:NER=O / Oslo X 0 root misc:NER=LOC")
    assert found(lint_files({"t.conllu": text})) == ["t.conllu:10 bad-tag"]


def test_predicted_tags_are_scored_and_not_the_copy_of_the_gold():
    gold = sentence(TAGGED.format("NER="))
    files = {"g.conllu": gold, "s.conllu": gold.replace("-PER", "-PER|pred=O")}
    assert counts(score_files(files, *files)) == (0, 0, 1)


def test_conll_u_plus_names_its_columns():
    header = "# global.columns = FORM HEAD DEPREL NE SENSE"
    text = f"{header}\nAna\t2\tnsubj\tB-PER\t*\nleft\t0\troot\tO\t1\n"
    document, summary = read(text, "t.conllup")
    assert document.layer_names() == ["entities", "dependencies"]
    assert "SENSE" in summary.ignored


@pytest.mark.parametrize(
    ("head", "likeness"),
    [
        (sentence(RAIN), Likeness.CERTAIN),
        (sentence("Rain / fell"), Likeness.CERTAIN),
        ("1\tAna\tB-PER\t-\t-\n2\tleft\tO\t-\t-\n", Likeness.NO),
        ("1\t2\t3\t4\t5\t6\t0\t8\t9\t10\n", Likeness.NO),
        ("# global.columns = FORM NE\nAna\tB-PER\n", Likeness.NO),
        ("One two three four five six seven eight nine ten\n", Likeness.NO),
        ("", Likeness.NO),
    ],
)
def test_only_a_tree_in_columns_is_taken_for_one(head, likeness):
    assert ConllU().likeness(head, ReadingSettings()) == likeness


def test_fix_mends_what_needs_no_judgement(tmp_path):
    def written(feats, deps, lemma):
        return treebank(
            f"Rain NOUN 2 nsubj feats:{feats} deps:{deps} / fell VERB 0 root deps:0:root "
            f"lemma:{lemma} / hard ADJ 2 xcomp deps:2:xcomp",
            "Snow NOUN 0 root deps:0:root",
        )

    path = tmp_path / "xx_a-ud-dev.conllu"
    broken = written("Number=Sing|Case=Nom,Acc", "3:nsubj|2:nsubj", "fall~")
    path.write_bytes(broken.replace("\n\n", "\n \n\n").rstrip().encode())
    done = annogate("lint", "--fix", path.name, cwd=tmp_path)
    assert done.returncode == 0, done.stdout
    assert path.read_text() == written("Case=Acc,Nom|Number=Sing", "2:nsubj|3:nsubj", "fall")


def test_a_tag_column_need_only_be_on_one_side():
    files = {
        "g.conllu": sentence(TAGGED.format("NER=")),
        "s.conllu": sentence(TAGGED.format("m2=")),
    }
    outcome = score_files(files, *files, tag_column="m2")
    assert (counts(outcome), found(outcome)) == ((1, 0, 0), [])
    assert "s.conllu unknown-column" in found(score_files(files, *files, tag_column="m3"))
