"""brat standoff corpora. The size is the number of documents."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from annogate import model
from annogate.formats.brat.writing import standoff_lines

from .documents import (
    ABSTRACT,
    CERTAINTIES,
    RELATION_LABELS,
    Document,
    Shape,
    gold_documents,
    sides,
    system_documents,
)
from .files import write_lines, write_settings

EVENT_LABELS = ("Binding", "Regulation")
ROLES = dict(zip(RELATION_LABELS, ("Cause", "Theme", "Participant", "Site"), strict=True))
ENTITY_TYPES = ["[entities]", "Drug", "Disease", "Gene", "\tProtein", "Organ", "Dose"]
RELATION_TYPES = [
    "[relations]",
    *(f"{label}\tArg1:<ENTITY>, Arg2:<ENTITY>" for label in RELATION_LABELS),
]
CONF = [*ENTITY_TYPES, *RELATION_TYPES, "[events]", "[attributes]"]
EVENT_CONF = [
    *ENTITY_TYPES,
    *RELATION_TYPES,
    "[events]",
    f"<FILLER>={'|'.join(ABSTRACT.labels + EVENT_LABELS)}",
    *(
        f"{label}\t{', '.join(f'{role}?:<FILLER>' for role in ROLES.values())}"
        for label in EVENT_LABELS
    ),
    "[attributes]",
    f"Certainty\tArg:<ENTITY>, Value:{'|'.join(CERTAINTIES)}",
]


def standoff(document: Document) -> Iterator[str]:
    return standoff_lines(document.for_writers())


def standoff_with_events(document: Document) -> Iterator[str]:
    """Entities with an event's label are triggers, and their relations become the arguments."""
    is_trigger = [each.label in EVENT_LABELS for each in document.entities]
    plain = [x for x in document.relations if not (is_trigger[x.head] or is_trigger[x.tail])]
    made = document._replace(relations=plain).for_writers()
    fillers: list[model.Annotation] = list(made.entities)
    for head in reversed(range(len(fillers))):  # An event's arguments come after it.
        if is_trigger[head]:
            roles = {ROLES[x.label]: fillers[x.tail] for x in document.relations if x.head == head}
            arguments = [(model.SUBJECT, fillers[head]), *roles.items()]
            fillers[head] = model.link(model.EVENTS, document.entities[head].label, arguments)
    others = [
        pair
        for pair in zip(made.entities, document.entities, strict=True)
        if pair[0].label not in EVENT_LABELS
    ]
    made.links |= {
        model.EVENTS: [each for each in fillers if isinstance(each, model.Link)],
        model.ATTRIBUTES: [model.attribute("Certainty", span, x.certainty) for span, x in others],
        model.NORMALIZATIONS: [
            model.normalization("Terms", span, str(x.concept)) for span, x in others
        ],
    }
    return standoff_lines(made)


def write_folder(
    folder: Path,
    documents: Iterable[Document],
    lines: Callable[[Document], Iterable[str]] = standoff,
    conf: Iterable[str] = tuple(CONF),
) -> None:
    write_lines(folder / "annotation.conf", conf)
    for document in documents:
        write_lines(folder / f"{document.name}.txt", [document.text.string])
        write_lines(folder / f"{document.name}.ann", lines(document))


def plain(folder: Path, size: int, shape: Shape = ABSTRACT) -> None:
    for side, documents in sides(size, shape):
        write_folder(folder / side, documents)


def with_events(folder: Path, size: int) -> None:
    for side, documents in sides(size, Shape(labels=ABSTRACT.labels + EVENT_LABELS)):
        write_folder(folder / side, documents, standoff_with_events, EVENT_CONF)


def annotators(folder: Path, size: int) -> None:
    """Four annotators' versions of the same documents, in project/a to project/d."""
    gold = list(gold_documents(size))
    write_lines(folder / "project/annotation.conf", CONF)
    for seed, name in enumerate("abcd"):
        write_folder(
            folder / "project" / name,
            system_documents(gold, seed=seed, error_scale=0.5),
        )


def splits(folder: Path, size: int) -> None:
    """One corpus with one leaked document, twice: only `declared` names its splits."""
    documents = list(gold_documents(size))
    cut = size * 4 // 5
    for copy in ("declared", "undeclared"):
        write_folder(folder / copy / "train", documents[:cut])
        write_folder(folder / copy / "test", [*documents[cut:], documents[0]._replace(number=0)])
    paths = 'paths = ["train", "test"]'
    write_settings(folder / "undeclared", paths)
    write_settings(folder / "declared", paths, 'splits = { train = "train", test = "test" }')
