"""Writing brat: a text and an `.ann` for each document."""

from collections import Counter
from collections.abc import Iterable, Iterator

from annogate.formats.writing import Writer, entity_layers
from annogate.model import (
    ATTRIBUTES,
    ENTITIES,
    EVENTS,
    NORMALIZATIONS,
    RELATIONS,
    SUBJECT,
    Annotation,
    Document,
    Entity,
    Link,
)

_LETTERS = {EVENTS: "E", RELATIONS: "R", ATTRIBUTES: "A", NORMALIZATIONS: "N"}


class BratWriter(Writer):
    suffix = ".ann"
    writes_a_folder = True

    def files(self, documents: Iterable[Document], stem: str) -> Iterator[tuple[str, str]]:
        for document in documents:
            yield f"{stem}{document.name}.txt", document.text or ""
            yield f"{stem}{document.name}.ann", "".join(f"{x}\n" for x in standoff_lines(document))


WRITER = BratWriter


def standoff_lines(document: Document) -> Iterator[str]:
    ids: dict[Annotation, str] = {}
    for number, entity in enumerate(entity_layers(document)[ENTITIES], 1):
        ids.setdefault(entity, f"T{number}")
        yield entity_line(number, entity, document.text or "")
    counts: Counter[str] = Counter()
    waiting = [each for layer in _LETTERS for each in document.links.get(layer, ())]
    # A link may refer to one that is listed after it.
    while ready := [each for each in waiting if all(map(ids.__contains__, each.targets))]:
        waiting = [each for each in waiting if not all(map(ids.__contains__, each.targets))]
        for link in ready:
            if link.layer == RELATIONS and link.label in document.symmetric:
                yield f"*\t{_word(link.label)} {' '.join(ids[each] for each in link.targets)}"
                continue
            counts[link.layer] += 1
            name = f"{_LETTERS[link.layer]}{counts[link.layer]}"
            ids.setdefault(link, name)
            yield _link_line(link, name, [ids[each] for each in link.targets])


def entity_line(number: int, entity: Entity, text: str) -> str:
    offsets = ";".join(f"{start} {end}" for start, end in entity.spans)
    quote = entity.covered(text).replace("\r", " ").replace("\n", " ")
    return f"T{number}\t{_word(entity.label)} {offsets}\t{quote}"


def _link_line(link: Link, name: str, targets: list[str]) -> str:
    label = _word(link.label)
    if link.layer == ATTRIBUTES:
        return f"{name}\t{label} {targets[0]} {' '.join(link.value.split())}".rstrip()
    if link.layer == NORMALIZATIONS:
        return f"{name}\tReference {targets[0]} {label}:{_word(link.value)}\t"
    words, seen = [label], Counter[str]()
    for role, target in zip(link.roles, targets, strict=True):
        seen[role] += 1
        if role == SUBJECT:
            words[0] += f":{target}"
        else:
            words.append(f"{role}{seen[role] if seen[role] > 1 else ''}:{target}")
    return f"{name}\t{' '.join(words)}"


def _word(label: str) -> str:
    return "_".join(label.split())
