import json
import shutil
import tomllib

import pytest
import yaml

import annogate as library
from annogate.cli import run
from annogate.formats.registry import BUILT_IN
from tests.integration.forge import BROKEN, CORPUS, WHOLE
from tests.support import ANA, ROOT, TEXT, commit, found, git, write

TAGGED = "Ana B-PER\nmet O\nBo B-PER\n\n"
PINS = {"format": "brat", "types": ["LOC", "PER"]}
CHANGE = {"min-f1": 0.85}


@pytest.fixture
def init(here, capsys):
    """Commits the files, runs the command, and gives what it printed."""

    def initialise(files):
        if files:
            git(here, "init", "-qb", "main")
            commit(here, files)
        code, printed = run(["init"]), capsys.readouterr()
        assert code == 0, printed.err
        return printed.out

    return initialise


def settings(path="annogate.toml"):
    with open(path, "rb") as file:
        return tomllib.load(file)


def section(printed, file):
    return printed.split(f"# Add to {file}")[1].partition("\n")[2].partition("\n\n")[0] + "\n"


def test_from_a_bare_corpus_to_a_gate(here, init):
    printed = init(CORPUS)
    assert settings() == {"corpus": {"corpus": {"paths": ["corpus"], **PINS, **CHANGE}}}
    assert library.check().passed
    write(here, {"corpus/a.ann": ANA})
    assert not library.check().passed
    (repository,) = yaml.safe_load(section(printed, ".pre-commit-config.yaml"))["repos"]
    assert repository["hooks"] == [{"id": "annogate-check"}]
    steps = yaml.safe_load(section(printed, ".github"))["jobs"]["annogate"]["steps"]
    assert steps[1]["uses"].startswith("OWNER/annogate@") and "Replace OWNER" in printed


# The output in examples/spans has no texts, so only a setting can say that it is data.
WITH_OUTPUT = [n for n in BUILT_IN if n != "spans" and any(ROOT.glob(f"examples/{n}/system*"))]


@pytest.mark.parametrize("name", WITH_OUTPUT)
def test_every_format_with_its_predictions(here, init, name):
    (here / "c").mkdir()
    for path in (ROOT / "examples" / name).iterdir():
        if path.stem in ("gold", "system") or path.suffix == ".dtd":
            (shutil.copytree if path.is_dir() else shutil.copy)(path, here / "c" / path.name)
    init({"README.md": ""})
    corpora = settings()["corpus"]
    assert corpora["c"]["exclude"] == corpora["c-system"]["paths"]
    assert corpora["c-system"]["baseline"].startswith("c/gold")
    assert corpora["c-system"]["max-drop"] == 0.01
    assert library.check().passed


def test_what_was_detected_is_pinned_and_many_predictions_are_left_out(here, init):
    runs = {f"c/run{n}/test_predictions.txt": TAGGED for n in range(9)}
    printed = init({"c/train.conll": TAGGED, "c/test.conll": TAGGED.replace("Ana", "Eva")} | runs)
    (corpus,) = settings()["corpus"].values()
    assert corpus["exclude"] == ["*predictions*"] and "*predictions*" in printed
    assert (corpus["format"], corpus["scheme"]) == ("conll", "iob2")
    assert corpus["splits"] == {"train": "c/train.conll", "test": "c/test.conll"}
    write(here, {"c/test.conll": TAGGED + "\nVelm B-SHIP\n"})
    assert "unknown-type" in [each.rule for each in library.check().errors]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["train.conll", "more/dev.conll"], {"all": ["."]}),
        (["data/train/a.conll", "data/dev/a.conll"], {"data": ["data"]}),
        (["a b/x.conll", "a-b/x.conll"], {"a-b": ["a b"], "a-b-2": ["a-b"]}),
        (["語/x.conll", '[q] "r"/x.conll'], {"語": ["語"], "q-r": ['[q] "r"']}),
        (["output/x.conll"], {"output": ["output"]}),
    ],
)
def test_grouping_and_attributes(here, init, names, expected):
    printed = init(dict.fromkeys(names, TAGGED))
    assert {name: each["paths"] for name, each in settings()["corpus"].items()} == expected
    assert sorted(library.check().files) == sorted(names)
    write(here, {".gitattributes": section(printed, ".gitattributes")})
    states = git(here, "check-attr", "text", "--", *names, "setup.py").splitlines()
    assert [line.split()[-1] for line in states] == ["unset"] * len(names) + ["unspecified"]


def test_gold_is_told_by_its_documents_and_not_by_its_name(init):
    other = "Eve B-PER\nleft O\n\n"
    init({"data/gold.conll": other, "data/dev.conll": TAGGED, "predictions/crf.conll": TAGGED})
    assert settings()["corpus"]["predictions-crf"]["baseline"] == "data/dev.conll"


def test_old_faults_are_excused_and_new_ones_are_not(here, init):
    assert 'fail-on = "new"' in init(CORPUS | {"corpus/b.ann": BROKEN})
    assert settings()["fail-on"] == "new" and library.check().passed
    write(here, {"corpus/a.ann": WHOLE + "T4\tPER 4 7\tEve\n"})
    assert [each.path for each in library.check().errors] == ["corpus/a.ann"]


@pytest.mark.parametrize("fault", [{}, {"corpus/b.ann": BROKEN}])
@pytest.mark.parametrize(
    "before",
    ["", "# Why.\r\n[tool.ruff]  # Ours.\r\nx = 1\r\n\r\n[project]\r\n", "\ufeff[project]\n# End"],
)
def test_pyproject_keeps_every_byte(here, init, before, fault):
    init(CORPUS | fault | {"pyproject.toml": before})
    after = (here / "pyproject.toml").read_bytes().decode()
    assert after.startswith(before) and not (here / "annogate.toml").exists()
    assert after.count("\r\n") in (0, after.count("\n"))
    outcome = library.check()
    assert outcome.passed and [gate.setting for gate in outcome.gates] == ["min-f1"]


def test_a_pyproject_that_cannot_be_added_to(here, init):
    init(CORPUS | {"pyproject.toml": "tool = { ruff = {} }\n"})
    assert git(here, "status", "--porcelain") == "?? annogate.toml"


@pytest.mark.parametrize(
    "existing", [{"annogate.toml": "# To do.\n"}, {"pyproject.toml": "[tool.annogate]\n"}]
)
def test_settings_that_exist_are_left_alone(here, init, existing):
    printed = init(CORPUS | existing)
    assert "left as it is" in printed and "annogate-check" in printed
    assert git(here, "status", "--porcelain") == ""


def test_from_a_subfolder_the_settings_go_to_the_root(here, init, monkeypatch):
    git(here, "init", "-qb", "main")
    commit(here, CORPUS | {"other/x.conll": TAGGED})
    monkeypatch.chdir(here / "corpus")
    assert "../annogate.toml" in init(None)
    assert settings("../annogate.toml") == {
        "corpus": {"corpus": {"paths": ["corpus"], **PINS, **CHANGE}}
    }


@pytest.mark.parametrize("state", ["no repository", "no commit", "no annotations"])
def test_check_works_straight_away(here, init, state):
    write(here, CORPUS | {"system/a.ann": ANA, "system/b.ann": ANA})
    if state != "no repository":
        git(here, "init", "-qb", "main")
    if state == "no annotations":
        commit(here, {"fresh/c.txt": TEXT, "fresh/c.ann": ""})
    assert "commented out" in init(None)
    outcome = library.check()
    assert outcome.passed and found(outcome) == []


def test_with_no_corpus_nothing_is_written(here, capsys):
    write(here, {"notes.txt": "Nothing yet.\n"})
    assert run(["init"]) == 2 and "no annotation files" in capsys.readouterr().err
    assert [path.name for path in here.iterdir()] == ["notes.txt"]


def test_the_url_of_the_installation_is_printed_without_its_token(here, init, monkeypatch):
    origin = {
        "url": "https://me:secret@github.com/lab/annogate.git",
        "vcs_info": {"vcs": "git", "commit_id": "abc123"},
    }
    write(here, {".site/annogate-1.dist-info/direct_url.json": json.dumps(origin)})
    monkeypatch.syspath_prepend(here / ".site")
    printed = init(CORPUS)
    assert "repo: https://github.com/lab/annogate.git\n    rev: abc123" in printed
    assert "uses: lab/annogate@abc123" in printed
    assert "secret" not in printed and "OWNER" not in printed


def test_data_that_no_corpus_covers_is_named(init):
    printed = init({"ner/a.conll": TAGGED, "intents/train_labels.txt": "0\n1\n0\n"})
    assert "Not checked, as annogate cannot read them: intents/train_labels.txt\n" in printed


def test_a_folder_whose_files_turn_out_to_hold_nothing_is_left_out(init):
    odd = '{"meta": {"kinds": ["B-PER", "O", "O"]}}\n'
    printed = init({"c/a.conll": TAGGED, "d/a.json": odd})
    assert list(settings()["corpus"]) == ["c"] and "cannot read them: d" in printed


def test_no_pin_brings_in_files_that_were_not_tried(init):
    rows = "".join(f"the ferry is late on day {n},{'ab'[n % 2]}\n" for n in range(30))
    init({"c/rows.csv": "text,mood\n" + rows, "c/moods.csv": "mood,colour\na,red,dark\n"})
    assert "label-column" not in settings()["corpus"]["c"]
    assert library.check().passed


def test_the_values_of_a_doubtful_column_are_not_pinned(init):
    rows = "".join(f"line {n},{'ab'[n % 2]},part{n // 10}\n" for n in range(30))
    init({"c/rows.csv": "text,label,batch\n" + rows})
    assert "types" not in settings()["corpus"]["c"]


@pytest.mark.parametrize("others", [1, 80])
def test_two_rare_labels_that_are_swapped_throughout_fail(here, init, others):
    def corpus(one, other):
        labels = [one, other] * 20 + [f"T{n % others}" for n in range(400)]
        return {"c/a.conll": "".join(f"w{n} B-{each}\nis O\n\n" for n, each in enumerate(labels))}

    init(corpus("ORG", "LOC"))
    assert library.check().passed
    write(here, corpus("LOC", "ORG"))
    assert not library.check().passed
