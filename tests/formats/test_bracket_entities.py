import random
from collections import Counter

import pytest

from annogate.brackets import BracketEntities
from annogate.model import Entity


def treebank(rng):
    """Some trees have no brackets, and some have one twice."""
    offsets = sorted(rng.sample(range(0, 100, 10), rng.randrange(6)))
    return {
        offset: [
            (rng.randrange(2), rng.randrange(2, 4), rng.choice(["NP", "VP"]))
            for _ in range(rng.randrange(5))
        ]
        for offset in offsets
    }


def plainly(trees):
    return [Entity(at + a, at + b, label) for at, own in trees.items() for a, b, label in own]


@pytest.mark.parametrize("seed", range(40))
def test_they_behave_as_a_list_of_entities(seed):
    rng = random.Random(seed)
    one, other = treebank(rng), treebank(rng)
    packed, entities = BracketEntities(one), plainly(one)
    assert list(packed) == [packed[n] for n in range(-len(packed), 0)] == entities
    assert packed[1::2] == entities[1::2]
    assert list(packed.starts()) == [each.start for each in entities]
    assert packed.label_counts() == Counter(each.label for each in entities)
    own, theirs = Counter(entities), Counter(plainly(other))
    found = packed.differences(BracketEntities(other))
    assert [*map(Counter, found)] == [own - theirs, theirs - own]
