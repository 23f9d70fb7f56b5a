import random
from collections import Counter
from itertools import accumulate

import pytest

from annogate.model import Entity
from annogate.row_labels import RowLabels


def table(rng, lengths):
    """A row has up to three labels, in any order. Gives them packed, and as a plain list."""
    starts = list(accumulate([length + 1 for length in lengths], initial=0))
    cells = [tuple(rng.sample(["yes", "no", "maybe"], rng.randrange(4))) for _ in lengths]
    rows = zip(starts, lengths, cells, strict=False)
    entities = [Entity(at, at + length, label) for at, length, cell in rows for label in cell]
    return RowLabels(starts, cells), entities


@pytest.mark.parametrize("seed", range(40))
def test_they_behave_as_a_list_of_entities(seed):
    rng = random.Random(seed)
    lengths = [rng.randrange(1, 3) for _ in range(rng.randrange(8))]
    packed, entities = table(rng, lengths)
    assert list(packed) == [packed[n] for n in range(-len(packed), 0)] == entities
    assert list(packed.starts()) == [each.start for each in entities]
    assert packed.label_counts() == Counter(each.label for each in entities)
    for other_lengths in (lengths, lengths[::-1], lengths[1:]):
        other, others = table(rng, other_lengths)
        own, theirs = Counter(entities), Counter(others)
        assert [*map(Counter, packed.differences(other))] == [own - theirs, theirs - own]
