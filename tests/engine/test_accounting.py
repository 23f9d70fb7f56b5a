"""Every file is read, or is accounted for; and a corpus is followed wherever it moves."""

import gzip
import io
import json
import lzma
import zipfile
from itertools import combinations

import pytest

import annogate
from annogate import cli, limits
from annogate.errors import CannotJudge
from tests.support import ANA, BO, OSLO, TEXT, branch, counts, found, git, lint_files, write

WHOLE = ANA + BO + OSLO
TAGGED = "Ana B-PER\nleft O\nOslo B-LOC\n\nBo B-PER\nsaw O\nRome B-LOC\n\n"
SWAPPED = TAGGED.replace("PER", "X").replace("LOC", "PER").replace("X", "LOC")
OTHER = "Cy B-PER\npainted O\nLima B-LOC\n\nDi B-PER\nmissed O\nSuva B-LOC\n\n"


def zipped(text):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(zipfile.ZipInfo("a.conll"), text)
    return data.getvalue()


def test_each_file_is_read_or_listed_or_plainly_not_data():
    files = {"a.conll": TAGGED, "b.dat": OTHER, "c.zip": zipped(TAGGED), "sizes.csv": "a,b\n1,2\n"}
    outcome = lint_files(files | {"README": TAGGED, "split.py": "", "logo.png": b"\x89PNG\0"})
    assert [(each.format, each.paths) for each in outcome.read] == [("conll", ["a.conll", "b.dat"])]
    assert [each.path for each in outcome.unread] == ["c.zip", "sizes.csv"]
    assert found(outcome) == ["c.zip unread-file"]


@pytest.mark.parametrize("files", [{"sizes.csv": "a,b\n1,2\n"}, {"stats.xml": "<a><b>1</b></a>"}])
def test_a_stray_file_is_no_corpus(files):
    with pytest.raises(annogate.CannotJudge, match=f"no annotation files.*{next(iter(files))}"):
        lint_files(files)


def test_a_named_archive_is_refused_as_what_it_is():
    with pytest.raises(annogate.CannotJudge, match="it is a zip archive"):
        lint_files({"a.conll": zipped(TAGGED)}, "a.conll")


@pytest.mark.parametrize("after", [zipped(SWAPPED), None])
def test_a_change_to_an_unread_file_fails_until_that_very_change_is_accepted(here, after):
    branch(here, {"c/a.conll": TAGGED, "c/b.zip": zipped(TAGGED)}, {"c/b.zip": after})
    outcome = annogate.check("c")
    assert found(outcome) == ["c/b.zip unread-change"] and not outcome
    digest = outcome.comparisons[0].digest
    assert annogate.check("c", accept=digest)
    write(here, {"c/b.zip": zipped(OTHER)})
    assert not annogate.check("c", accept=digest)


@pytest.mark.parametrize(("suffix", "pack"), [("gz", gzip.compress), ("xz", lzma.compress)])
def test_a_compressed_file_is_the_file_inside(here, suffix, pack):
    path = f"c/a.conll.{suffix}"
    branch(here, {path: pack(TAGGED.encode())}, {path: pack(SWAPPED.encode())})
    assert counts(annogate.check("c")) == (0, 4, 4)


def test_a_compressed_file_that_is_cut_short_or_too_large(monkeypatch):
    data = gzip.compress(TAGGED.encode() * 3_000)
    assert found(lint_files({"a.conll.gz": data[:-30]})) == ["a.conll.gz unreadable-file"]
    monkeypatch.setattr(limits, "FILE_BYTES", 50_000)
    assert "expands past the limit" in lint_files({"a.conll.gz": data}).errors[0].message


def test_a_base_that_is_ciphertext_is_never_new(here):
    branch(here, {"c/a.conll": b"\0\1\2\xf3\x91\xfe" * 9}, {"c/a.conll": TAGGED})
    assert found(annogate.check("c", min_f1=1)) == ["c/a.conll unreadable-base"]


def test_the_base_is_read_under_its_own_settings(here):
    text = TAGGED.replace("Rome", "León")
    base = {"c/a.conll": text.encode("latin-1"), "annogate.toml": 'encoding = "latin-1"'}
    branch(here, base, {"c/a.conll": text, "annogate.toml": ""})
    outcome = annogate.check("c", min_f1=1)
    assert outcome and counts(outcome) == (4, 0, 0) and not outcome.comparisons[0].summary


def test_a_fault_that_hides_a_file_is_old_only_while_the_file_is_the_same(here):
    data = TAGGED.replace("Rome", "León").encode("latin-1")
    branch(here, {"c/a.conll": data, "c/b.conll": OTHER}, {"c/b.conll": OTHER + "Hi O\n"})
    assert annogate.lint("c", fail_on="new")
    write(here, {"c/a.conll": data.replace(b"B-PER", b"O")})
    assert [each.rule for each in annogate.lint("c", fail_on="new").errors] == ["bad-encoding"]


@pytest.mark.parametrize("name", ["a.conll", "renamed.conll"])
@pytest.mark.parametrize("has_settings", [False, True])
def test_a_renamed_folder_is_followed(here, name, has_settings):
    base, change = {"old/a.conll": TAGGED}, {"old/a.conll": None, f"new/{name}": SWAPPED}
    if has_settings:
        base["annogate.toml"] = '[corpus.one]\npaths = ["old"]'
        change["annogate.toml"] = '[corpus.two]\npaths = ["new"]'
    branch(here, base, change)
    assert counts(annogate.check("new")) == (0, 4, 4)


def test_other_paths_are_followed_though_the_old_files_stay(here):
    base = {"v1/a.conll": TAGGED, "annogate.toml": 'paths = ["v1"]'}
    branch(here, base, {"v2/a.conll": SWAPPED, "annogate.toml": 'paths = ["v2"]'})
    assert counts(annogate.check()) == (0, 4, 4)


def test_a_corpus_that_began_as_a_copy_is_not_new(here):
    branch(here, {"v1/a.conll": TAGGED}, {"v2/a.conll": SWAPPED, "other/a.conll": OTHER})
    assert counts(annogate.check("v2")) == (0, 4, 4)
    assert "does not have this corpus" in annogate.check("other", min_f1=1).comparisons[0].skipped


def test_an_unrelated_file_that_is_deleted_elsewhere_is_no_past(here):
    branch(here, {"old/a.conll": TAGGED}, {"old/a.conll": None, "new/a.conll": OTHER})
    assert "does not have this corpus" in annogate.check("new", min_f1=1).comparisons[0].skipped


def test_a_document_left_behind_by_a_move_is_missed(here):
    texts = {"a": TEXT, "b": f"{TEXT} It rained.", "c": f"{TEXT} It snowed."}
    files = {
        f"old/{n}.{end}": each
        for n, t in texts.items()
        for end, each in [("txt", t), ("ann", WHOLE)]
    }
    branch(here, files, {})
    git(here, "mv", "old", "new")
    git(here, "rm", "-qf", "new/c.txt", "new/c.ann")
    assert counts(annogate.check("new")) == (6, 0, 3)


def test_a_backup_copy_does_not_take_the_place_of_its_original(here):
    base = {"c/a.conll": TAGGED, "c/b.conll": OTHER}
    branch(
        here, base, {"c/a.conll": SWAPPED, "c/a_old.conll": TAGGED, "c/b.conll": OTHER + "Hi O\n"}
    )
    assert counts(annogate.check("c")) == (4, 4, 4)


def test_a_change_to_an_ignored_field_is_named(here, capsys):
    text = "TOKEN\tPOS\tNE\nAna\tNNP\tB-PER\nleft\tVBD\tO\n"
    branch(here, {"c/a.conll": text}, {"c/a.conll": text.replace("VBD", "VBN")})
    assert cli.run(["diff"]) == 0
    printed = capsys.readouterr().out
    assert 'the field "POS", which is not scored, changed in c/a.conll' in printed
    assert "No annotation changed" not in printed


def test_any_two_ignored_cells_that_change_places_are_named(here):
    def table(notes):
        rows = [f"{row},{'ab'[row % 2]},{note}\n" for row, note in enumerate(notes)]
        return "id,label,note\n" + "".join(rows)

    base, change = {}, {}
    for first, second in combinations(range(9), 2):
        notes = [f"seen on day {row}" for row in range(9)]
        base[path := f"c/{first}{second}.csv"] = table(notes)
        notes[first], notes[second] = notes[second], notes[first]
        change[path] = table(notes)
    branch(here, base, change)
    for path in base:
        assert annogate.check(path).comparisons[0].summary == [
            f'the field "note", which is not scored, changed in {path}'
        ]


@pytest.mark.parametrize(
    ("path", "sound", "broken"),
    [
        ("c/d.ann", ANA, "T2\tX 4\n"),
        ("c/d.jsonl", '{"text": "Ana left", "label": [[0, 3, "PER"]]}\n', '{"text": "Bo\n'),
    ],
)
@pytest.mark.parametrize("is_old", [False, True])
def test_a_new_line_that_cannot_be_read_is_a_change(here, capsys, path, sound, broken, is_old):
    base = {"c/d.txt": TEXT, path: sound + broken if is_old else sound}
    branch(here, base, {path: sound + broken + "\n"})
    assert cli.run(["diff", "main", path]) == 0
    printed = capsys.readouterr().out
    assert (f"changed lines of {path} cannot be read" in printed) != is_old
    assert ("No annotation changed" in printed) == is_old


def test_a_tag_that_can_no_longer_be_read_is_a_change(here):
    text = "Ana B-PER\nleft O\n"
    branch(here, {"c/a.conll": text}, {"c/a.conll": text.replace(" O", " B-")})
    assert annogate.check("c").comparisons[0].summary == [
        "changed lines of c/a.conll cannot be read; lint says why"
    ]


def test_a_setting_for_the_gold_alone(here):
    write(here, {"g.conll": TAGGED.replace("Bo", "Bø").encode("latin-1")})
    write(here, {"s.conll": TAGGED.replace("Bo", "Bø")})
    assert counts(annogate.score("g.conll", "s.conll", gold={"encoding": "latin-1"})) == (4, 0, 0)
    with pytest.raises(annogate.CannotJudge, match='gold cannot set "min-f1"'):
        annogate.score("g.conll", "s.conll", gold={"min-f1": 1})


def test_a_report_is_its_own_previous_only_after_a_pass(here):
    write(here, {"g.conll": TAGGED, "s.conll": TAGGED})
    command = ["check", "s.conll", "--baseline", "g.conll", "--json", "last.json"]
    assert cli.run(command) == 0
    write(here, {"s.conll": SWAPPED})
    assert [cli.run([*command, "--previous", "last.json", "--max-drop", "0"]) for _ in "12"] == [
        1,
        1,
    ]
    assert json.loads((here / "last.json").read_bytes())["passed"]


@pytest.mark.parametrize("report", ["json", "junit", "markdown", "sarif", "csv", "html", "gitlab"])
def test_a_report_in_the_corpus_is_not_data(here, report):
    branch(here, {"a.conll": TAGGED}, {"a.conll": SWAPPED})
    cli.run(["check", "--min-f1", "1", f"--{report}", "out.txt"])
    outcome = annogate.lint()
    assert (outcome.files, outcome.unread) == (["a.conll"], [])


def test_stats(here, capsys):
    write(here, {"c/train.conll": TAGGED + OTHER, "c/dev.conll": OTHER})
    assert cli.run(["stats", "--json", "s.json", "--csv", "s.csv", "--markdown", "s.md"]) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["sentences", "4", "2", "6"] in rows and ["tokens", "12", "6", "18"] in rows
    train, _ = json.loads((here / "s.json").read_bytes())["splits"]
    assert (train["split"], train["annotations"]) == ("train", {"entities": {"PER": 4, "LOC": 4}})
    assert "corpus,dev,entities,PER,2" in (here / "s.csv").read_text(encoding="utf-8")
    assert "as conll" in (here / "s.md").read_text(encoding="utf-8")


def test_ciphertext_among_sound_files_of_a_base(here):
    sound = {"c/a.txt": TEXT, "c/b.txt": TEXT, "c/b.ann": WHOLE}
    branch(here, sound | {"c/a.ann": b"\0\1\2\xf3\x91\xfe" * 9}, {"c/a.ann": ANA})
    assert [each.rule for each in annogate.check("c").errors] == ["unreadable-base"]


def test_output_is_read_in_its_own_format_and_not_the_golds(here):
    answers = [[{"entity_group": "PER", "start": 0, "end": end}] for end in (3, 2)]
    write(here, {"g.conll": TAGGED, "s.json": json.dumps(answers)})
    assert counts(annogate.score("g.conll", "s.json")) == (2, 0, 2)


def test_a_file_that_a_schema_pulls_in_brings_the_corpus(here):
    files = {
        "annogate.toml": 'paths = ["data"]\nschema = "rules/record.json"',
        "rules/record.json": '{"$ref": "parts/id.json"}',
        "rules/parts/id.json": '{"required": ["id"]}',
        "data/d.jsonl": '{"text": "Ana", "spans": [{"start": 0, "end": 3, "label": "PER"}]}',
    }
    write(here, files)
    assert found(annogate.lint("rules/parts/id.json")) == ["data/d.jsonl:1 schema-violation"]


def test_an_unread_file_that_is_named_as_a_split_gets_a_warning():
    files = {
        "ner/train.conll": "Ana B-PER\nmet O\n",
        "intents/train/label": "greet\nleave\ngreet\n",
        "pairs/dev.csv": "left,right\na,b\nc,d\n",
        "labels.txt": "greet\nleave\n",
    }
    assert found(lint_files(files)) == [
        "intents/train/label unread-file",
        "pairs/dev.csv unread-file",
    ]


def test_a_refusal_names_the_splits_first():
    files = {f"{name}.dat": "some words\n" for name in ("a", "b", "c", "train")}
    with pytest.raises(CannotJudge, match=r"sure of\. train\.dat"):
        lint_files(files)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.conll.dvc", b"outs:\n- md5: 1\n"),
        ("t.conll.enc", b"U2FsdGVk"),
        ("t.arrow", b"A\0\0\1\2"),
    ],
)
def test_data_in_a_wrapping_may_hold_annotations(name, content):
    files = {"c/k.conll": "Ana B-PER\nmet O\n", f"c/{name}": content}
    assert found(lint_files(files)) == [f"c/{name} unread-file"]


def test_a_tools_standoff_xml_is_named_as_that():
    files = {"a.conll": "Ana B-PER\nmet O\n", "k/d.xml": '<annotations textSource="d.txt"/>'}
    (finding,) = lint_files(files).findings
    assert (finding.rule, "Knowtator" in finding.message) == ("unread-file", True)


def test_a_folder_deleted_along_with_its_path_is_missed(here):
    base = {"c/a.conll": TAGGED, "d/b.conll": OTHER, "annogate.toml": 'paths = ["c", "d"]'}
    branch(here, base, {"c/a.conll": None, "annogate.toml": 'paths = ["d"]'})
    assert counts(annogate.check())[2] == 4


def digest_after(here, base, change, **settings):
    branch(here, base, change)
    return [annogate.check("c", **each).comparisons[0].digest for each in ({}, settings)]


def test_a_digest_is_the_same_with_an_added_layer_that_only_lost_its_sentence(here):
    kept, gone = "Ana NN B-NP B-PER\nran VB B-VP O\n\n", "Oslo NN B-NP B-LOC\nfell VB B-VP O\n\n"
    whole, main = digest_after(
        here, {"c/a.conll": kept + gone}, {"c/a.conll": kept}, tag_column="4"
    )
    assert whole == main
    write(here, {"c/a.conll": kept.replace("B-VP", "O")})
    assert annogate.check("c").comparisons[0].digest != whole


def test_a_digest_is_the_same_with_the_attributes_of_a_relabelled_element(here):
    article = '<article id="a"><{0} k="v">Ana</{0}> met <PER k="{1}">Bo</PER>.</article>'
    xml = f"<articles>{article}</articles>".format
    whole, main = digest_after(
        here, {"c/a.xml": xml("PER", "v")}, {"c/a.xml": xml("LOC", "v")}, layers=["entities"]
    )
    assert whole == main
    write(here, {"c/a.xml": xml("LOC", "w")})
    assert annogate.check("c").comparisons[0].digest != whole


@pytest.mark.parametrize("name", ["train.in", "ner.pl", "changes.txt"])
def test_content_decides_where_a_name_is_ambiguous(name):
    outcome = lint_files({f"c/{name}": "Ana B-PER\nmet O\n", f"d/{name}": "use strict;\n"})
    assert (outcome.files, outcome.unread) == ([f"c/{name}"], [])


def test_a_pointer_to_a_model_is_passed_over(here):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"
    write(here, {"a.conll": "Ana B-PER\nmet O\n", "pieces.model": pointer})
    assert annogate.lint().files == ["a.conll"]


@pytest.mark.parametrize("name", ["model/weights.pkl", "docs/cover.psd", "c/Thumbs.db"])
def test_a_binary_file_that_is_no_part_of_a_corpus_fails_no_change(here, name):
    branch(here, {"c/a.conll": TAGGED}, {name: "\0\1\2"})
    assert found(annogate.check()) == []


def test_an_earlier_run_that_is_ciphertext_is_no_score_of_zero(here):
    settings = 'paths = ["run.conll"]\nbaseline = "gold.conll"\nmax-drop = 0.01'
    base = {"gold.conll": TAGGED, "run.conll": b"\0\1\2\xf3\x91\xfe" * 9, "annogate.toml": settings}
    branch(here, base, {"run.conll": TAGGED})
    with pytest.raises(annogate.CannotJudge, match="the earlier run at main cannot be scored"):
        annogate.check()


def test_a_copy_of_the_gold_beside_probabilities_is_not_scored(here):
    rows = [f"{n},{n % 2}" for n in range(12)]
    write(here, {"gold.csv": "\n".join(["id,label", *rows])})
    for heading in ("prediction", "pred_score"):
        scored = [f"{row},0.{n + 11}" for n, row in enumerate(rows)]
        write(here, {f"{heading}.csv": "\n".join([f"id,label,{heading}", *scored])})
    with pytest.raises(annogate.CannotJudge, match='predictions in "prediction"'):
        annogate.score("gold.csv", "prediction.csv")
    assert counts(annogate.score("gold.csv", "pred_score.csv"), "labels") == (12, 0, 0)


def two_collections(second="B-LOC"):
    """The fine column has tags in only one of the files."""
    heading = "TOKEN\tCOARSE\tFINE\n"
    return {
        "c/a.tsv": heading + "Ana\tB-PER\tB-writer\nran\tO\tO\n\n" * 3,
        "c/b.tsv": heading + f"Oslo\t{second}\t_\nslept\tO\t_\n\n" * 3,
    }


def test_a_corpus_has_one_main_column(here):
    branch(here, two_collections(), two_collections("B-PER"))
    outcome = annogate.check("c")
    assert [each.layers for each in outcome.read] == [
        {"entities": "COARSE", "entities:FINE": "FINE"},
        {"entities": "COARSE"},
    ]
    assert outcome.read[0].choices["main-column"] == "COARSE"
    assert counts(outcome) == (3, 3, 3)


def test_the_main_column_can_be_named_and_a_wrong_name_is_refused(here):
    write(here, {"c/a.tsv": two_collections()["c/a.tsv"]})
    (read,) = annogate.lint("c", main_column="coarse").read
    assert read.layers == {"entities": "COARSE", "entities:FINE": "FINE"}
    with pytest.raises(annogate.CannotJudge, match="COARSE"):
        annogate.lint("c", main_column="CORSE")


def test_init_writes_the_main_column(here):
    branch(here, two_collections(), {})
    assert cli.run(["init"]) == 0
    assert 'main-column = "COARSE"' in (here / "annogate.toml").read_text()


@pytest.mark.parametrize("arguments", [["c"], ["main", "c"]])
def test_diff_takes_a_path_alone_and_does_not_pass_over_a_broken_edit(here, capsys, arguments):
    branch(here, {"c/d.txt": TEXT, "c/d.ann": ANA}, {"c/d.ann": ANA + "R1\tIn Arg1:T1 Arg2:T9\n"})
    write(here, {"main/notes.md": "A folder that is named like the branch."})
    assert cli.run(["diff", *arguments]) == 0
    shown = capsys.readouterr().out
    assert "lint finds new errors in c/d.ann" in shown
    assert "No annotation changed" not in shown
