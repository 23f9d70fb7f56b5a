"""The same annotations give the same tally in every span format, and from any one to any other."""

import json
import random
from itertools import accumulate, product

import pytest

from annogate.formats.conll.writing import iob2_tags
from annogate.model import Entity
from annogate.text.carrying import bare
from tests.support import counts, found, score_files
from tests.writing import files_of


def spans_of(words, runs):
    starts = list(accumulate((len(word) + 1 for word in words), initial=0))
    return [(starts[first], starts[last] - 1, label) for first, last, label in runs]


def tags_of(words, runs):
    return iob2_tags([Entity(*run) for run in runs], range(len(words)))


def written_as(format_name, stem):
    def write(documents):
        made = []
        for name, text, spans, _ in documents:
            made.append(bare(text, [Entity(*span) for span in spans]))
            made[-1].name = name
        return files_of(format_name, made, stem)

    return write


def xml(documents):
    articles = []
    for name, text, spans, _ in documents:
        for start, end, label in reversed(spans):
            text = f"{text[:start]}<{label}>{text[start:end]}</{label}>{text[end:]}"
        articles.append(f'<article id="{name}">{text}</article>\n')
    return {"all.xml": f"<articles>\n{''.join(articles)}</articles>"}


def pubtator(documents):
    blocks = (
        f"{name}|t|{text}\n" + "".join(f"{name}\t{s}\t{e}\t{text[s:e]}\t{t}\n" for s, e, t in spans)
        for name, text, spans, _ in documents
    )
    return {"all.pubtator": "\n".join(blocks)}


def as_records(shape):
    return lambda documents: {"all.jsonl": "".join(json.dumps(shape(*d)) + "\n" for d in documents)}


def label_studio(name, text, spans, _):
    values = ({"start": s, "end": e, "text": text[s:e], "labels": [t]} for s, e, t in spans)
    result = [{"type": "labels", "from_name": "l", "to_name": "text", "value": v} for v in values]
    return {"id": name, "data": {"text": text}, "annotations": [{"result": result}]}


def pubannotation(name, text, spans, _):
    denotations = [{"span": {"begin": s, "end": e}, "obj": t} for s, e, t in spans]
    return {"sourceid": name, "text": text, "denotations": denotations}


def prodigy(name, text, spans, _):
    return {"text": text, "spans": [{"start": s, "end": e, "label": t} for s, e, t in spans]}


WRITERS = {
    "brat": written_as("brat", ""),
    "conll": written_as("conll", "all"),
    "spans": written_as("spans", "all"),
    "xml": xml,
    "pubtator": pubtator,
    "pubannotation": as_records(pubannotation),
    "prodigy": as_records(prodigy),
    "label-studio": as_records(label_studio),
    "doccano": as_records(lambda name, text, spans, _: {"id": name, "text": text, "label": spans}),
    "tokens": as_records(lambda _, text, __, tags: {"tokens": text.split(), "ner_tags": tags}),
}


def random_runs(rng):
    cuts = sorted(rng.sample(range(11), 6))
    return [(cuts[n], cuts[n + 1], rng.choice(["per", "loc"])) for n in (0, 2, 4)]


@pytest.mark.parametrize("span_match", ["exact", "overlap", "soft"])
@pytest.mark.parametrize("seed", range(2))
def test_any_two_formats_give_the_same_tally(seed, span_match):
    rng = random.Random(seed)
    sides = {"gold": [], "system": []}
    for number in range(1, 7):
        words = ["".join(rng.choices("abcdéж", k=rng.randint(1, 6))) for _ in range(10)]
        runs = random_runs(rng)
        for side, own in zip(sides, (runs, rng.choice([runs, random_runs(rng)])), strict=True):
            sides[side].append(
                (str(number), " ".join(words), spans_of(words, own), tags_of(words, own))
            )
    tallies = {}
    for formats in product(WRITERS, repeat=2):
        files = {
            f"{side}/{name}": content
            for side, format_name in zip(sides, formats, strict=True)
            for name, content in WRITERS[format_name](sides[side]).items()
        }
        outcome = score_files(files, span_match=span_match)
        tallies[formats] = found(outcome), outcome.comparisons[0].layers
    assert tallies["brat", "brat"][0] == []
    assert [pair for pair, tally in tallies.items() if tally != tallies["brat", "brat"]] == []


def test_a_span_inside_a_token_is_reported_and_counted():
    files = {
        "gold/d.txt": "An Oslo-based firm, Acme.",
        "gold/d.ann": "T1\tLOC 3 7\tOslo\nT2\tORG 20 24\tAcme\n",
        "p.conll": "An\tO\nOslo-based\tB-LOC\nfirm\tO\n,\tO\nAcme\tB-ORG\n.\tO\n",
    }
    outcome = score_files(files, "gold", "p.conll")
    assert (found(outcome), counts(outcome)) == (["gold/d.ann:1 span-inside-token"], (1, 1, 1))


def test_tokens_of_another_text_are_an_error_at_the_first_that_differs():
    files = {"gold/d.txt": "Ana, Bo.", "gold/d.ann": "T1\tPER 0 3\tAna\n"}
    files["p.conll"] = "Ana\tB-PER\n,\tO\nCy\tO\n.\tO\n"
    outcome = score_files(files, "gold", "p.conll")
    assert (found(outcome), counts(outcome)) == (["p.conll:3 text-differs"], (1, 0, 0))
