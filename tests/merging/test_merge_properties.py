"""Random edits that do not conflict merge to the result that is known, in either order."""

import json
import random
import re
from itertools import accumulate

import pytest

from annogate.formats.read import read_file
from annogate.formats.reading import Reading, Side
from annogate.model import RELATIONS, Entity, relation
from annogate.settings import Settings
from annogate.sources.memory import Memory
from annogate.text.carrying import bare
from annogate.text.lines import merge_texts
from tests.merging.merging import merged_files
from tests.writing import files_of

NAMES = ["Ana", "Bo", "Zoë", "Oslo"]
WORDS = 40


class Corpus:
    """One text, with a name for every fourth word. Edits go by the numbers of the first words."""

    def __init__(self, rng):
        self.words = [rng.choice(NAMES) if n % 4 == 1 else f"w{n}" for n in range(WORDS)]
        self.labels = {n: "PER" for n in range(1, WORDS, 4) if rng.random() < 0.5}

    def document(self, edits):
        labels = self.labels | {n: new for kind, n, new in edits if kind == "label"}
        before = {n: new for kind, n, new in edits if kind == "insert"}
        pieces = [
            before.get(n, "") + word + ("\n" if n % 8 == 7 else " ")
            for n, word in enumerate(self.words)
        ]
        ends = [end - 1 for end in accumulate(map(len, pieces))]
        entities = {
            n: Entity(ends[n] - len(self.words[n]), ends[n], label)
            for n, label in labels.items()
            if label
        }
        document = bare("".join(pieces), list(entities.values()))
        document.name = "d"
        pairs = [(entities[n], entities[other]) for kind, n, other in edits if kind == "link"]
        document.links[RELATIONS] = [relation("Met", *each) for each in pairs]
        return document

    def edits(self, rng, has_links):
        """Each side has its own names to edit, and its own line of the text."""
        names = rng.sample(range(1, WORDS, 4), 8)
        sides = []
        for own, line in zip((names[:4], names[4:]), rng.sample([0, 2, 4], 2), strict=True):
            labels = {n: rng.choice(["PER", "LOC", "ORG", None]) for n in own}
            edits = [("label", n, label) for n, label in labels.items()]
            if len(linked := [n for n in own if labels[n]]) > 1 and has_links:
                edits.append(("link", *linked[:2]))
            if rng.random() < 0.6:
                edits.append(("insert", 8 * line + rng.choice([0, 2, 3, 4]), f"new{line} 🙂 "))
            sides.append(edits)
        return sides


def pubannotation(document):
    ids = {each: f"T{n}" for n, each in enumerate(document.entities, 1)}
    denotations = [
        {"id": name, "span": {"begin": each.start, "end": each.end}, "obj": each.label}
        for each, name in ids.items()
    ]
    relations = [
        {"id": f"R{n}", "subj": ids[each.targets[0]], "pred": "Met", "obj": ids[each.targets[1]]}
        for n, each in enumerate(document.links[RELATIONS], 1)
    ]
    record = {"text": document.text, "denotations": denotations, "relations": relations}
    return {"d.json": json.dumps(record, indent=1)}


def written(name, document):
    if name == "pubannotation":
        return pubannotation(document)
    return files_of(name, [document], "" if name == "brat" else "d")


def meaning(name, files):
    side = Side(Memory(files), Settings())
    path = next(each for each in files if not each.endswith(".txt"))
    (document,) = read_file(Reading(side, path), name)
    assert not [each for each in side.log.findings if each.severity == "error"]
    links = document.links.get(RELATIONS, [])
    return document.text, sorted(document.entities), len(links), set(links)


@pytest.mark.parametrize("name", ["brat", "doccano", "pubannotation", "conll"])
def test_edits_that_do_not_conflict_merge_to_the_known_result(name):
    for seed in range(40):
        rng = random.Random(seed)
        corpus = Corpus(rng)
        one, other = corpus.edits(rng, has_links=name != "conll")
        base, *sides, expected = (
            written(name, corpus.document(edits)) for edits in ([], one, other, one + other)
        )
        for ours, theirs in (sides, sides[::-1]):
            contents, conflicts = merged_files(base, ours, theirs)
            if "d.txt" in base:
                contents["d.txt"] = merge_texts(base["d.txt"], ours["d.txt"], theirs["d.txt"])
            assert (conflicts, meaning(name, contents)) == ([], meaning(name, expected)), seed


@pytest.mark.parametrize("name", ["brat", "doccano", "pubannotation", "conll"])
def test_a_merge_with_an_unchanged_side_gives_the_other_sides_bytes(name):
    for seed in range(20):
        rng = random.Random(seed)
        corpus = Corpus(rng)
        edits = corpus.edits(rng, has_links=name != "conll")[0]
        base, changed = (written(name, corpus.document(each)) for each in ([], edits))
        for ours, theirs in ((base, changed), (changed, base)):
            assert changed | merged_files(base, ours, theirs)[0] == changed, seed


def settled(text, side):
    return re.sub(r"(?ms)^<<<<<<< ours\n(.*?)^=======\n(.*?)^>>>>>>> theirs\n", rf"\{side}", text)


def annotations(name, files):
    _, entities, size, links = meaning(name, files)
    assert (len(set(entities)), len(links)) == (len(entities), size)
    return {*entities, *((*(each.start for each in link.targets),) for link in links)}


@pytest.mark.parametrize("name", ["brat", "doccano", "pubannotation", "conll"])
def test_whichever_half_of_the_conflicts_is_kept_nothing_is_lost_or_invented(name):
    conflicts = 0
    for seed in range(60):
        rng = random.Random(seed)
        corpus = Corpus(rng)
        versions = [written(name, corpus.document([]))]
        for _ in "ab":
            chosen = rng.sample(range(1, WORDS, 4), 4)
            labels = {n: rng.choice(["PER", "LOC", "ORG", None]) for n in chosen}
            edits = [("label", n, label) for n, label in labels.items()]
            if name != "conll":
                edits.append(
                    (
                        "link",
                        *rng.sample([n for n, x in (corpus.labels | labels).items() if x] * 2, 2),
                    )
                )
            versions.append(written(name, corpus.document(edits)))
        contents, messages = merged_files(*versions)
        conflicts += len(messages)
        base, ours, theirs = (annotations(name, each) for each in versions)
        for side, own in enumerate((ours, theirs), 1):
            files = versions[0] | {path: settled(text, side) for path, text in contents.items()}
            found = annotations(name, files)
            assert (own - base) | (ours & theirs) <= found <= ours | theirs, seed
            assert found.isdisjoint(base - own), seed
    assert conflicts > 20
