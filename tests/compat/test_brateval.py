import pytest

from annogate.compat.brateval import main
from annogate.compat.brateval.printing import figures
from annogate.errors import CannotJudge
from annogate.model import Entity
from tests.writing import standoff

TEXT = "Marie Curie met Pierre in Paris"
MARIE, PIERRE, PARIS = (0, 11), (16, 22), (26, 31)
CONF = (
    "[entities]\n!Name\n\tPER\n\tPlace\n\t\tCity\n\t\tLand\nDate\n"
    "[relations]\nMet\tArg1:PER, Arg2:PER, <REL-TYPE>:symmetric\n"
)


def ann(*entities, extra=""):
    return standoff(TEXT, [Entity.from_spans(spans, label) for label, *spans in entities]) + extra


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Gives the exit code, the lines printed after the heading, and standard error."""
    monkeypatch.chdir(tmp_path)

    def run(flags, gold, system, more=None):
        files = {"gold/a.txt": TEXT, "gold/a.ann": gold, "system/a.ann": system, **(more or {})}
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(content)
        code = main([*flags.split(), "system", "gold"])
        printed = capsys.readouterr()
        return code, printed.out.splitlines()[2:], printed.err

    return run


def counts(lines):
    rows = [line.split("|") for line in lines[lines.index("Summary:") + 2 : -1]]
    return [(name, int(tp), int(fp), int(fn)) for name, tp, fp, fn, *_ in rows]


def test_verbose_lists_differences_and_credits_the_gold_type(run):
    gold = ann(("PER", MARIE), ("PER", PIERRE), ("City", PARIS))
    system = ann(("PER", (6, 11)), ("Act", (12, 15)), ("Land", PARIS))
    assert run("entities -v -s overlap -t inexact", gold, system) == (
        0,
        [
            "Processing: a.ann",
            "DOCUMENT:gold/a.ann|Inexact-SPAN|PER|gold/a.ann:0-11|Marie Curie |~| "
            "PER|system/a.ann:6-11|Curie",
            "DOCUMENT:a.ann|FALSE_NEGATIVE|PER|gold/a.ann:16-22|Pierre",
            "DOCUMENT:system/a.ann|Inexact-TYPE|Land|system/a.ann:26-31|Paris |~| "
            "City|gold/a.ann:26-31|Paris",
            "DOCUMENT:a.ann|FALSE_POSITIVE|Act|system/a.ann:12-15|met",
            "Summary:",
            "|tp|fp|fn|precision|recall|f1",
            "Act|0|1|0|0.0000|0.0000|0.0000",
            "City|1|0|0|1.0000|1.0000|1.0000",
            "Land|0|0|0|0.0000|0.0000|0.0000",
            "PER|1|0|1|1.0000|0.5000|0.6667",
            "all|2|1|1|0.6667|0.6667|0.6667",
            "",
        ],
        "",
    )


def test_a_parent_sums_its_children_and_all_is_the_total(run):
    gold = ann(("PER", MARIE), ("City", PARIS))
    system = ann(("PER", MARIE), ("Place", PARIS), ("Other", PIERRE))
    code, lines, errors = run("entities -ft", gold, system, {"annotation.conf": CONF})
    assert counts(lines) == [
        ("ALL", 1, 1, 1),
        (" !Name", 1, 1, 1),
        ("+ PER", 1, 0, 0),
        ("+ Place", 0, 1, 1),
        ("++ City", 0, 0, 1),
        ("++ Land", 0, 0, 0),
        (" Date", 0, 0, 0),
        ("Other", 0, 1, 0),
        ("all", 1, 2, 1),
    ]
    assert code == 0
    assert "system/a.ann:3" in errors


@pytest.mark.parametrize(
    ("flags", "gold", "system", "total"),
    [
        ("-s overlap", [("PER", (0, 22)), ("PER", MARIE)], [("PER", MARIE), ("PER", PIERRE)], 2),
        ("-s approx 0.8", [("City", PARIS)], [("City", (26, 30))], 1),
        ("-s approx 0.81", [("City", PARIS)], [("City", (26, 30))], 0),
        ("-s exact", [("PER", MARIE)], [("PER", MARIE, PIERRE)], 0),
        ("-t hier -config gold/types.conf", [("City", PARIS)], [("Place", PARIS)], 1),
        ("-t hier -config gold/types.conf", [("City", PARIS)], [("Land", PARIS)], 0),
        ("-t HIERARCHICAL", [("City", PARIS)], [("Place", PARIS)], 0),
    ],
)
def test_matches_where_the_original_is_wrong(run, flags, gold, system, total):
    _, lines, _ = run(f"entities {flags}", ann(*gold), ann(*system), {"gold/types.conf": CONF})
    assert counts(lines)[-1] == ("all", total, len(system) - total, len(gold) - total)


def test_csv_and_html_keep_labels_as_text(run):
    both = ann(("=A1,B", MARIE), ("<b>", PIERRE))
    assert run("entities -of csv", both, both)[1][1:4] == [
        ",tp,fp,fn,precision,recall,f1",
        "<b>,1,0,0,1.0000,1.0000,1.0000",
        '"\'=A1,B",1,0,0,1.0000,1.0000,1.0000',
    ]
    (table,) = run("entities -of html", both, both)[1][1:]
    assert table.startswith("<table width=100%><tr><td></td><td>tp</td>")
    assert "<tr><td>&lt;b&gt;</td><td>1</td>" in table


def test_figures_round_half_up():
    assert figures(1, 31, 0)[0] == "0.0313"


def test_relations_count_those_with_an_argument_that_the_other_side_lacks(run):
    gold = ann(
        ("PER", MARIE),
        ("PER", PIERRE),
        ("City", PARIS),
        extra="R1\tMet Arg1:T1 Arg2:T2\nR2\tIn Arg1:T1 Arg2:T3\nR3\tIn Arg1:T2 Arg2:T3\n",
    )
    system = ann(
        ("PER", (6, 11)), ("PER", PIERRE), ("City", PARIS), extra="R1\tMet Arg1:T1 Arg2:T2"
    )
    zeros = "precision:0.0000|recall:0.0000|f1:0.0000"
    assert run("relations", gold, system)[1] == [
        "Summary:",
        f"In|PER|City|tp:0|fp:0|fn:2|{zeros}|fpm:0|fnm:1",
        f"Met|PER|PER|tp:0|fp:1|fn:1|{zeros}|fpm:1|fnm:1",
        f"all|tp:0|fp:1|fn:3|{zeros}|fpm:1|fnm:2",
    ]
    total = "all|tp:1|fp:0|fn:2|precision:1.0000|recall:0.3333|f1:0.5000|fpm:0|fnm:0"
    assert run("relations -s overlap", gold, system)[1][-1] == total


def test_a_symmetric_relation_matches_reversed_and_equivalences_are_left_out(run):
    people = ("PER", MARIE), ("PER", PIERRE)
    gold = ann(*people, extra="R1\tMet Arg1:T2 Arg2:T1\n*\tEquiv T1 T2\n")
    system = ann(*people, extra="R1\tMet Arg1:T1 Arg2:T2\n")
    perfect = "tp:1|fp:0|fn:0|precision:1.0000|recall:1.0000|f1:1.0000|fpm:0|fnm:0"
    assert run("relations -v", gold, system, {"annotation.conf": CONF})[1] == [
        "a.ann",
        "TP Met|PER|PER",
        "PER|16 22|Pierre",
        "PER|0 11|Marie Curie",
        "------",
        "Summary:",
        f"Met|PER|PER|{perfect}",
        f"all|{perfect}",
    ]


def test_the_type_mode_holds_for_the_arguments_of_relations(run):
    link = "R1\tIn Arg1:T1 Arg2:T2\n"
    gold, system = (ann(("PER", MARIE), (label, PARIS), extra=link) for label in ("City", "Land"))
    assert run("relations -t inexact", gold, system)[1][1].startswith("In|PER|City|tp:1|fp:0|fn:0")


def test_an_extra_file_and_a_bad_line_are_reported(run):
    both = ann(("PER", MARIE))
    code, lines, errors = run("entities", both, both + "T2\tPER\n", {"system/b.ann": both})
    assert (code, counts(lines)[-1]) == (1, ("all", 1, 1, 0))
    assert "system/a.ann:2" in errors
    assert "system/b.ann" in errors


def test_a_missing_file_fails_and_counts_as_misses(run):
    both = ann(("PER", MARIE))
    code, lines, errors = run("entities", both, both, {"gold/b.ann": both, "gold/b.txt": TEXT})
    assert (code, counts(lines)[-1]) == (1, ("all", 1, 0, 1))
    assert "b.ann" in errors


@pytest.mark.parametrize("flags", ["-s fuzzy", "-s approx 2", "-s approx", "-t any", "third"])
def test_wrong_flags_exit_2(run, flags):
    with pytest.raises(SystemExit) as stopped:
        run(f"entities {flags}", "", "")
    assert stopped.value.code == 2


def test_a_folder_that_is_not_there(tmp_path):
    with pytest.raises(CannotJudge, match="no folder"):
        main(["entities", "-e", str(tmp_path), "-g", str(tmp_path / "gold")])
