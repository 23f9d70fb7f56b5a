"""Which of today's findings an old one excuses."""

import pytest

import annogate
from annogate import Finding
from annogate.gate.preexisting import follow_documents, mark_preexisting
from annogate.model import Document, Place
from tests.support import branch


def finding(*subjects, path="a.ann", document="", rule="text-mismatch", **rest):
    return Finding(rule, "error", path, 1, 1, "wrong", "Mend it.", document, subjects, **rest)


def excused(present, past, *rest):
    mark_preexisting(present, past, *rest)
    return [each.excused for each in present]


@pytest.mark.parametrize(
    ("now", "is_old"),
    [
        (finding("x"), True),
        (finding("x", rule="offsets-shifted"), True),
        (finding("y"), False),
        (finding("x", "y"), False),
        (finding("x", path="b.ann"), False),
        (finding("x", document="d"), False),
        (finding("x", rule="syntax"), False),
        (finding(), False),
    ],
)
def test_a_fault_is_old_by_its_file_document_rule_and_subjects(now, is_old):
    assert excused([now], [finding("x")]) == [is_old]


def test_places_tell_like_faults_apart():
    def at(offset):
        return finding("x", anchor=(7, offset))

    assert excused([at(1), at(2)], [at(2)]) == [False, True]
    assert excused([finding("x"), at(2)], [at(2)]) == [False, True]
    assert excused([finding("x"), finding("x")], [at(2)]) == [True, False]
    assert excused([at(1), at(2)], [finding("x")]) == [True, False]


def test_a_fault_stays_old_under_another_label_unless_the_label_is_the_fault():
    labels = ["PER", "PER X", "ORG"]
    assert excused([finding("ORG Ana")], [finding("PER X Ana")], labels) == [True]
    assert excused([finding("ORG Ana")], [finding("PER Ana")]) == [False]
    new, old = (finding(label, mark=label) for label in ("ORG", "PER"))
    assert excused([new], [old], labels) == [False]


def test_a_fault_may_move_within_a_pool_of_files():
    present = [finding("x", path=path, document="2") for path in ("c.ann", "b.ann")]
    pools = {"a.ann": "pool", "b.ann": "pool"}
    assert excused(present, [finding("x", document="1")], (), pools) == [False, True]


def test_old_findings_follow_their_documents():
    def document(path, name):
        return Document(path=path, name=name, text="", entities=[], locate=lambda *_: Place(path))

    pairs = [
        (document("a.ann", "1"), document("b.ann", "2")),
        (document("c.ann", "3"), document("c.ann", None)),
        (document("gone.ann", "4"), None),
        (None, document("new.ann", "5")),
    ]
    past = [
        finding(path="a.txt", document="1", anchor=(7, 0)),
        finding(path="c.ann", document="3", anchor=(8, 0)),
        finding(path="old.conf"),
    ]
    moved = follow_documents(past, {"old.conf": "new.conf"}, pairs, {7})
    assert [(each.path, each.document, each.anchor) for each in moved] == [
        ("b.txt", "2", (7, 0)),
        ("c.ann", "", None),
        ("new.conf", "", None),
    ]


@pytest.mark.parametrize(
    ("faulty", "passed"), [(range(240), True), (range(150), True), (range(1, 251), False)]
)
def test_many_unreadable_rows_stay_old_while_some_are_mended(here, faulty, passed):
    def rows(faulty):
        return "".join(
            f"Ana{n} B-PER\n" + "ran O\n" * 6 + f"far{n}{'' if n in faulty else ' O'}\n\n"
            for n in range(300)
        )

    branch(here, {"c/d.conll": rows(range(250))}, {"c/d.conll": rows(faulty)})
    outcome = annogate.check("c", fail_on="new")
    assert {each.rule for each in outcome.findings} == {
        "syntax" if len(faulty) < 200 else "failing-rows"
    }
    assert outcome.passed == passed
