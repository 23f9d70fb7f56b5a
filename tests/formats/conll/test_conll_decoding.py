"""Tag decoding and scheme detection, against seqeval and against planted entities."""

import random

import pytest
from seqeval import scheme as seqeval_schemes
from seqeval.metrics.sequence_labeling import get_entities

from annogate.formats.conll.reader import read
from annogate.formats.conll.tags import BARE_SCHEMES, PER_TOKEN, SCHEMES
from annogate.formats.reading import Reading, Side
from annogate.settings import Settings
from annogate.sources.memory import Memory

DETECTED = [name for name in SCHEMES if name not in BARE_SCHEMES]
AS_IOBES = str.maketrans("LUM", "ESI")


def decode(sentences, baseline=None, **settings):
    """Entities as (sentence, first token, last token, label), the findings, and the reading."""
    text = "".join("".join(f"w {tag}\n" for tag in tags) + "\n" for tags in sentences)
    side = Side(Memory({"f": text}), Settings(**settings), is_output=baseline is not None)
    reading = Reading(side, "f", template=baseline and baseline.summary)
    (document,) = list(read(reading))
    entities = []
    for entity in document.entities:
        before = document.text[: entity.start]
        first = before.rpartition("\n")[2].count(" ")
        last = first + entity.covered(document.text).count(" ")
        entities.append((before.count("\n"), first, last, entity.label))
    return entities, side.log.findings, reading


def any_tags(rng, scheme):
    tags = ["O", *(f"{letter}-{label}" for letter in SCHEMES[scheme].letters for label in "XY")]
    return [rng.choices(tags, k=rng.randint(1, 8)) for _ in range(400)]


def letters(scheme, length, after_own_type, before_own_type):
    inner = ["M" if scheme == "bmes" else "I"] * length
    if scheme in ("iobes", "bilou", "bmes"):
        single, last = "UL" if scheme == "bilou" else "SE"
        return [single] if length == 1 else ["B", *inner[2:], last]
    if scheme == "iob2" or (scheme == "iob1" and after_own_type):
        inner[0] = "B"
    if scheme == "ioe2" or (scheme == "ioe1" and before_own_type):
        inner[-1] = "E"
    return inner


def valid_tags(rng, scheme, count):
    sentences, entities = [], []
    for number in range(count):
        tags, labels = [], [None, *rng.choices(["X", "Y", None], k=rng.randint(1, 5)), None]
        for before, label, after in zip(labels, labels[1:], labels[2:], strict=False):
            if label is None:
                tags.append("O")
                continue
            run = letters(scheme, rng.randint(1, 3), before == label, after == label)
            entities.append((number, len(tags), len(tags) + len(run) - 1, label))
            tags += [f"{letter}-{label}" for letter in run]
        sentences.append(tags)
    return sentences, entities


def lenient(sentences):
    return [
        (number, first, last, label)
        for number, tags in enumerate(sentences)
        for label, first, last in get_entities([tag.translate(AS_IOBES) for tag in tags])
    ]


def strict(sentences, scheme):
    if scheme == "bmes":
        scheme, sentences = "iobes", [[tag.replace("M", "I") for tag in s] for s in sentences]
    found = seqeval_schemes.Entities(sentences, getattr(seqeval_schemes, scheme.upper())).entities
    return [(e.sent_id, e.start, e.end - 1, e.tag) for sentence in found for e in sentence]


@pytest.mark.parametrize("scheme", sorted(SCHEMES.keys() - {PER_TOKEN}))
def test_the_conlleval_repair_equals_seqeval_by_default(scheme):
    sentences = any_tags(random.Random(1), scheme)
    assert decode(sentences, scheme=scheme)[0] == lenient(sentences)


@pytest.mark.parametrize("scheme", ["iob2", "ioe2", "iobes", "bilou", "bmes"])
def test_discarding_equals_strict_seqeval(scheme):
    sentences = any_tags(random.Random(2), scheme)
    assert decode(sentences, scheme=scheme, repair="discard")[0] == strict(sentences, scheme)


@pytest.mark.parametrize("scheme", ["iob1", "ioe1"])
def test_discarding_equals_strict_seqeval_where_that_knows_the_scheme(scheme):
    """seqeval loses some valid IOE1 entities, and keeps parts of invalid IOB1 ones."""
    sentences, planted = valid_tags(random.Random(3), scheme, 400)
    theirs = strict(sentences, scheme)
    assert decode(sentences, scheme=scheme, repair="discard")[0] == planted
    assert set(theirs) <= set(planted)
    for number, first, _, _ in set(planted) - set(theirs):
        assert sentences[number][first].startswith("E")


@pytest.mark.parametrize("scheme", DETECTED)
def test_a_sentence_has_a_finding_exactly_when_discarding_loses_an_entity(scheme):
    for tags in any_tags(random.Random(4), scheme)[:100]:
        kept, findings, _ = decode([tags], scheme=scheme, repair="discard")
        assert bool(findings) == (kept != lenient([tags]))


@pytest.mark.parametrize("scheme", DETECTED)
def test_valid_files_of_any_size_have_no_findings_and_lose_nothing(scheme):
    rng = random.Random(5)
    for count in [1] * 60 + [2, 3, 5, 200]:
        sentences, planted = valid_tags(rng, scheme, count)
        entities, findings, reading = decode(sentences, repair="discard")
        assert (entities, findings) == (planted, [])
    assert reading.summary.choices["scheme"] == scheme


@pytest.mark.parametrize(
    ("scheme", "stray", "problem"),
    [
        ("iob2", "O I-X", "I-X cannot follow O in IOB2"),
        ("iob2", "B-Y I-X", "I-X cannot follow B-Y in IOB2"),
        ("iob2", "O S-X", "S-X is not a tag in IOB2"),
        ("iob1", "O B-X", "B-X cannot follow O in IOB1"),
        ("ioe1", "E-X O", "O cannot follow E-X in IOE1"),
        ("ioe2", "O I-X", "I-X cannot end a sentence in IOE2"),
        ("iobes", "B-X O", "O cannot follow B-X in IOBES"),
        ("iobes", "B-X E-Y", "E-Y cannot follow B-X in IOBES"),
        ("bilou", "U-X L-X", "L-X cannot follow U-X in BILOU"),
    ],
)
def test_a_stray_tag_is_one_finding_and_does_not_change_the_scheme(scheme, stray, problem):
    sentences, _ = valid_tags(random.Random(6), scheme, 30)
    _, (finding,), _ = decode([stray.split(), *sentences])
    assert (finding.rule, finding.severity, finding.line) == ("bad-transition", "error", 2)
    assert problem in finding.message


def test_output_takes_the_scheme_of_its_baseline():
    gold = decode([["O", "B-X", "I-X"]])[2]
    entities, findings, _ = decode([["O", "I-X", "I-X"]], gold, repair="discard")
    assert entities == []
    assert [(f.rule, f.severity, f.line) for f in findings] == [("bad-transition", "warning", 2)]


@pytest.mark.parametrize("scheme", DETECTED)
@pytest.mark.parametrize("gold_scheme", ["iob1", "iob2", "iobes"])
def test_output_that_is_plainly_in_another_scheme_keeps_its_own(gold_scheme, scheme):
    gold = decode(valid_tags(random.Random(7), gold_scheme, 50)[0])[2]
    sentences, planted = valid_tags(random.Random(7), scheme, 50)
    assert decode(sentences, gold, repair="discard")[:2] == (planted, [])
