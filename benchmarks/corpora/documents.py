"""Made-up annotated documents, and a system's attempt at them, in no particular format."""

from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import accumulate
from random import Random
from typing import NamedTuple

from annogate import model
from annogate.formats.conll.writing import iob2_tags
from annogate.text.carrying import bare

LATIN = ("bdfgklmnprstvz", "aeiou")
# Letters of two, three and four bytes, which no Unicode normalisation of the text changes.
MIXED_SCRIPTS = ("бджлмßłθλ漢字語𠮷𐐨", "аоуøæαω")
RELATION_LABELS = ("Causes", "Treats", "Part_of", "Located_in")
CERTAINTIES = ("positive", "suspicious", "negative")
DROPPED, RELABELLED, MOVED, SPURIOUS = 0.10, 0.05, 0.05, 0.05


class Shape(NamedTuple):
    """By default, a document has about 1,000 characters, 21 entities and 13 relations."""

    sentences: int = 10
    words: int = 15  # in a sentence, on average
    entity_chance: float = 0.152  # that an entity starts at a word outside any other
    relation_chance: float = 0.65  # that an entity is related to the next one
    labels: tuple[str, ...] = ("Drug", "Disease", "Gene", "Protein", "Organ", "Dose")
    letters: tuple[str, str] = LATIN


ABSTRACT = Shape()
SENTENCE = Shape(sentences=1)


class Entity(NamedTuple):
    first: int  # token positions in the document, `stop` exclusive
    stop: int
    label: str
    certainty: str
    concept: int


class Relation(NamedTuple):
    head: int  # positions in the document's entities; always head < tail
    tail: int
    label: str


class Text:
    """Sentences of tokens, written one a line with spaces between the tokens."""

    def __init__(self, sentences: list[list[str]]) -> None:
        self.sentences = sentences
        self.tokens = [token for sentence in sentences for token in sentence]

    @cached_property
    def string(self) -> str:
        return "\n".join(map(" ".join, self.sentences))

    @cached_property
    def starts(self) -> list[int]:
        return list(accumulate((len(token) + 1 for token in self.tokens), initial=0))

    def offsets(self, entity: Entity) -> tuple[int, int]:
        return self.starts[entity.first], self.starts[entity.stop] - 1

    def quote(self, entity: Entity) -> str:
        return " ".join(self.tokens[entity.first : entity.stop])


class Document(NamedTuple):
    number: int
    text: Text
    entities: list[Entity]  # in text order, never overlapping, each within a sentence
    relations: list[Relation]

    @property
    def name(self) -> str:
        return f"doc{self.number:06}"

    def tags(self) -> list[str]:
        """One IOB2 tag per token."""
        entities = [model.Entity(each.first, each.stop, each.label) for each in self.entities]
        return iob2_tags(entities, range(len(self.text.tokens)))

    def for_writers(self) -> model.Document:
        spans = [model.Entity(*self.text.offsets(each), each.label) for each in self.entities]
        document = bare(self.text.string, spans)
        document.links[model.RELATIONS] = [
            model.relation(label, spans[head], spans[tail]) for head, tail, label in self.relations
        ]
        return document


@cache
def vocabulary(letters: tuple[str, str] = LATIN) -> list[str]:
    """Made-up words, with the common ones listed many times, as Zipf's law has it."""
    rng = Random(0)
    consonants, vowels = letters
    words = [
        "".join(rng.choice(consonants) + rng.choice(vowels) for _ in range(syllables))
        for syllables in rng.choices((1, 2, 3, 4), (1, 3, 3, 2), k=8000)
    ]
    return [word for rank, word in enumerate(words, 10) for _ in range(1 + 8000 // rank)]


def gold_documents(count: int, shape: Shape = ABSTRACT, seed: int = 0) -> Iterator[Document]:
    rng = Random(f"gold {seed}")
    words = vocabulary(shape.letters)
    for number in range(1, count + 1):
        lengths = [
            rng.randint(shape.words // 2 + 1, shape.words * 3 // 2) for _ in range(shape.sentences)
        ]
        text = Text([[*rng.choices(words, k=length), "."] for length in lengths])
        entities = list(_entities(text, shape, rng))
        relations = [
            Relation(head, head + 1, rng.choice(RELATION_LABELS))
            for head in range(len(entities) - 1)
            if rng.random() < shape.relation_chance
        ]
        yield Document(number, text, entities, relations)


def system_documents(
    gold: Iterable[Document],
    shape: Shape = ABSTRACT,
    seed: int = 0,
    error_scale: float = 1,
) -> Iterator[Document]:
    """The same texts, with annotations dropped, relabelled, moved and made up."""
    rng = Random(f"system {seed}")
    for document in gold:
        attempts = _attempt_entities(document, shape, rng, error_scale)
        ordered = sorted(attempts, key=attempts.__getitem__)
        positions = {origin: position for position, origin in enumerate(ordered)}
        relations = _attempt_relations(document, positions, rng, error_scale)
        entities = [attempts[origin] for origin in ordered]
        yield document._replace(entities=entities, relations=relations)


def sides(count: int, shape: Shape = ABSTRACT) -> Iterator[tuple[str, list[Document]]]:
    """The gold and the system documents, each with the name that its file or folder gets."""
    gold = list(gold_documents(count, shape))
    yield "gold", gold
    yield "system", list(system_documents(gold, shape))


def other(options: Iterable[str], current: str, rng: Random) -> str:
    return rng.choice([option for option in options if option != current])


def _entity(first: int, stop: int, shape: Shape, rng: Random) -> Entity:
    label, certainty = rng.choice(shape.labels), rng.choice(CERTAINTIES)
    return Entity(first, stop, label, certainty, concept=rng.randrange(100_000, 101_000))


def _entities(text: Text, shape: Shape, rng: Random) -> Iterator[Entity]:
    position = 0
    for sentence in text.sentences:
        full_stop = position + len(sentence) - 1
        while position < full_stop:
            if rng.random() < shape.entity_chance:
                stop = min(position + rng.choice((1, 1, 2, 3)), full_stop)
                yield _entity(position, stop, shape, rng)
                position = stop
            else:
                position += 1
        position += 1


def _attempt_entities(
    gold: Document, shape: Shape, rng: Random, error_scale: float
) -> dict[int, Entity]:
    """The system's entities, by the position of their gold origin; spurious ones are negative."""
    attempts = {
        origin: entity
        for origin, entity in enumerate(gold.entities)
        if rng.random() >= DROPPED * error_scale
    }
    free = [token != "." for token in gold.text.tokens]
    for entity in attempts.values():
        free[entity.first : entity.stop] = [False] * (entity.stop - entity.first)
    for origin, entity in attempts.items():
        roll = rng.random() / error_scale
        if roll < RELABELLED:
            attempts[origin] = entity._replace(label=other(shape.labels, entity.label, rng))
        elif roll < RELABELLED + MOVED:
            attempts[origin] = _moved(entity, free)
        elif roll < 2 * RELABELLED + MOVED:
            certainty = other(CERTAINTIES, entity.certainty, rng)
            attempts[origin] = entity._replace(certainty=certainty, concept=entity.concept + 1)
    places = [position for position, is_free in enumerate(free) if is_free]
    wanted = sum(rng.random() < SPURIOUS * error_scale for _ in gold.entities)
    for place in rng.sample(places, min(wanted, len(places))):
        attempts[-1 - place] = _entity(place, place + 1, shape, rng)
    return attempts


def _moved(entity: Entity, free: list[bool]) -> Entity:
    """The entity a word shorter, or else a word longer if there is room."""
    if entity.stop - entity.first > 1:
        return entity._replace(first=entity.first + 1)
    if free[entity.stop]:
        free[entity.stop] = False
        return entity._replace(stop=entity.stop + 1)
    return entity


def _attempt_relations(
    gold: Document, positions: dict[int, int], rng: Random, error_scale: float
) -> list[Relation]:
    labels = {}
    for head, tail, label in gold.relations:
        if head not in positions or tail not in positions:
            continue
        roll = rng.random() / error_scale
        if roll >= DROPPED:
            relabel = roll < DROPPED + RELABELLED
            pair = positions[head], positions[tail]
            labels[pair] = other(RELATION_LABELS, label, rng) if relabel else label
        if rng.random() < SPURIOUS * error_scale and positions[tail] + 1 < len(positions):
            labels[positions[head], positions[tail] + 1] = rng.choice(RELATION_LABELS)
    return [Relation(head, tail, label) for (head, tail), label in labels.items()]
