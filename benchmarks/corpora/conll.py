"""CoNLL files in IOB2. The size is the number of tokens, rounded up to a whole sentence."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

from annogate.formats.conll.writing import sentence_lines

from .documents import MIXED_SCRIPTS, Document, Shape, gold_documents, system_documents
from .files import write_lines

ENTITIES = Shape(
    sentences=1,
    entity_chance=0.1,
    relation_chance=0,
    labels=("PER", "LOC", "ORG", "MISC"),
)
CHUNKS = Shape(
    sentences=1,
    words=23,
    entity_chance=0.95,
    relation_chance=0,
    labels=(
        "NP",
        "NP",
        "NP",
        "NP",
        "VP",
        "VP",
        "PP",
        "PP",
        "ADVP",
        "ADJP",
        "SBAR",
        "PRT",
    ),
)
SKEWED = ENTITIES._replace(entity_chance=0.05, labels=(*["PER"] * 5, *["LOC"] * 3, "ORG", "DATE"))
SUBMISSION_TOKENS = 30_000


def gold_sentences(tokens: int, shape: Shape = ENTITIES) -> list[Document]:
    sentences = []
    for sentence in gold_documents(tokens, shape):
        sentences.append(sentence)
        tokens -= len(sentence.text.tokens)
        if tokens <= 0:
            break
    return sentences


def rows(*columns: Iterable[Document]) -> Iterator[str]:
    """The token, then one tag for each version of the sentences."""
    for versions in zip(*columns, strict=True):
        tags = [version.tags() for version in versions]
        yield from sentence_lines([versions[0].text.tokens, *tags], " ")


def entities(folder: Path, size: int, shape: Shape = ENTITIES) -> None:
    gold = gold_sentences(size, shape)
    system = list(system_documents(gold, shape))
    write_lines(folder / "gold.conll", rows(gold))
    write_lines(folder / "system.conll", rows(system))
    write_lines(folder / "both.conll", rows(gold, system))


def chunks(folder: Path, size: int) -> None:
    entities(folder, size, CHUNKS)


def model_output(folder: Path, size: int, shape: Shape, slip_chance: float) -> None:
    """As a real tagger leaves it: text that is not ASCII, and entities that start with I."""
    rng, shape = Random("slips"), shape._replace(letters=MIXED_SCRIPTS)
    gold = gold_sentences(size, shape)

    def with_slip(row: str) -> str:
        rest, _, tag = row.rpartition(" ")
        slips = tag.startswith("B-") and rng.random() < slip_chance
        return f"{rest} I{tag[1:]}" if slips else row

    write_lines(folder / "both.conll", map(with_slip, rows(gold, system_documents(gold, shape))))


def submissions(folder: Path, size: int) -> None:
    """`size` systems of differing quality, for one gold file."""
    gold = gold_sentences(SUBMISSION_TOKENS)
    write_lines(folder / "gold.conll", rows(gold))
    for number in range(size):
        system = system_documents(gold, ENTITIES, seed=number, error_scale=0.5 + number / size)
        write_lines(folder / f"system-{number:02}.conll", rows(system))
