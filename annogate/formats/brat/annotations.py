"""From the rows of standoff files to annotations, with their references resolved."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import combinations
from string import digits
from sys import intern

from msgspec import Struct

from annogate import limits
from annogate.findings import Fault
from annogate.formats import faults
from annogate.formats.brat.lines import Lines, Row
from annogate.formats.references import build_links
from annogate.formats.summary import checksum
from annogate.inventory import Inventory
from annogate.model import (
    DIRECTED,
    ENTITIES,
    EVENTS,
    RELATIONS,
    SUBJECT,
    Annotation,
    Entity,
    Link,
    Place,
    attribute,
    head,
    link,
    normalization,
    relation,
)

RowKey = tuple[str, int]
"""A kind of line, and an index among the rows of that kind."""

_STATUS_NOTE = "STATUS"  # It names a state of the whole document.
_NOUNS = {"R": "relation", "E": "event", "A": "attribute", "*": "equivalence"}
_WITHOUT_TYPE = {"N": "this normalization", "#": "this note"}


class Standoff:
    """The annotations of one document. Its files share their ids."""

    def __init__(self, files: Sequence[Lines], inventory: Inventory | None) -> None:
        self._files, self._inventory = files, inventory
        self._rows = rows = files[0].rows
        if len(files) > 1:
            kinds = {kind: None for each in files for kind in each.rows}
            self._rows = rows = {
                kind: [row for file in files for row in file.rows.get(kind, ())] for kind in kinds
            }
        self.links: dict[str, list[Link]] = {}
        self.symmetric = inventory.symmetric if inventory else frozenset()
        self.dangling: list[tuple[RowKey, str]] = []
        """The rows that refer to an id that could not be resolved, with that id."""
        self._origins: dict[str, list[RowKey]] = {}
        self._known: dict[str, Annotation] = {}

        self._read_entities(rows.get("T", []))
        nested = [("E", number) for number in range(len(rows["E"]))] if "E" in rows else []
        if "R" in rows:
            nested += self._read_plain_relations(rows["R"])
        if nested:
            self._read_nested(nested)
        # If every row has given an id of its own, there is no other kind of row and no repeat.
        if len(self._known) != sum(map(len, rows.values())):
            self._read_other_kinds()
            self._report_repeated_ids()

    def release(self) -> "Origins":
        """Lets the rows go, which take several times the memory of the annotations."""
        for file in self._files:
            file.rows = {}
        return Origins(self._files, self._origins)

    def ignored_fields(self) -> dict[str, int]:
        """A checksum of each kind of free text, whatever the order and the ids of the lines."""
        if "#" not in self._rows and "N" not in self._rows:
            return {}
        notes = [
            f"{kind} {self._target_name(target)} {text.strip()}"
            for _, kind, target, text in self._rows.get("#", ())
        ]
        names = [row[-1].strip() for row in self._rows.get("N", ()) if row[-1].strip()]
        fields = {"notes": notes, "normalization names": names}
        return {field: checksum("\n".join(sorted(each))) for field, each in fields.items() if each}

    def _target_name(self, name: str) -> str:
        """What an id stands for, in words that outlast renumbering and moved offsets."""
        if name not in self._known:
            return name
        return self._quote_of.get(head(self._known[name])) or ""

    @cached_property
    def _quote_of(self) -> dict[Entity, str | None]:
        return dict(zip(self.entities, self.quotes, strict=True))

    def report_dangling(self) -> None:
        if not self.dangling:
            return
        kinds = {row[0]: kind for kind, rows in self._rows.items() for row in rows}
        at_fault = {name for each in self._files for name in each.broken_ids}
        at_fault |= {self._rows[kind][number][0] for (kind, number), _ in self.dangling}
        for (kind, number), name in self.dangling:
            row = self._rows[kind][number]
            referrer = f"the {row[1]} {_NOUNS[kind]}" if kind in _NOUNS else _WITHOUT_TYPE[kind]
            if name in at_fault or (kind == "#" and name in kinds):
                continue
            if name not in kinds:
                self._report(faults.dangling_reference(name, referrer), kind, number)
            elif kinds[name] not in "TER":
                problem = f"{referrer} cannot refer to {name}"
                hint = "Refer to an entity, an event or a relation."
                self._report(faults.syntax(problem, hint, referrer, name), kind, number)

    def _read_entities(self, rows: list[Row]) -> None:
        names, labels, starts, ends, more, quotes = zip(*rows, strict=True) if rows else [()] * 6
        self.entities = list(map(Entity, map(int, starts), map(int, ends), map(intern, labels)))
        self.quotes: list[str | None] = list(quotes)
        if any(more):
            for index, fragments in enumerate(more):
                if fragments:
                    offsets = f"{starts[index]} {ends[index]}{fragments}"
                    whole = _fragmented(offsets, labels[index], quotes[index])
                    self.entities[index], self.quotes[index] = whole
        # Backwards, so that the first of two with one id is the one that stays.
        self._known = dict(zip(reversed(names), reversed(self.entities), strict=True))

    def _read_plain_relations(self, rows: list[Row]) -> list[RowKey]:
        """Those from one entity to another, which nearly all are. Gives the rest."""
        entities = self._known
        links, origins, named, others = [], [], {}, []
        for number, (name, label, role, first, other_role, second) in enumerate(rows):
            if role == "Arg1" and other_role == "Arg2" and first in entities and second in entities:
                named[name] = made = Link(
                    RELATIONS, label, DIRECTED, (entities[first], entities[second])
                )
                links.append(made)
                origins.append(("R", number))
            else:
                others.append(("R", number))
        self.links[RELATIONS], self._origins[RELATIONS] = links, origins
        self._known.update(named)
        for _, number in others:
            _, _, role, _, other_role, _ = rows[number]
            if role == other_role:
                fault = faults.dialect("a relation has one role twice", "write Arg1 and Arg2")
                self._report(fault, "R", number)
                break
        return others

    def _read_nested(self, keys: list[RowKey]) -> None:
        """Events, and relations that are about more than entities."""
        arguments = {key: _arguments(key[0], self._row(key)) for key in keys}
        pending = {key: (self._row(key)[0], [name for _, name in arguments[key]]) for key in keys}

        def build(key: RowKey) -> Link:
            made = self._nested_link(key, [role for role, _ in arguments[key]], pending[key][1])
            self._add(made, *key)
            return made

        unbuilt = build_links(pending, self._known, build)
        self.dangling += unbuilt.blocked.items()
        for key, fault in unbuilt.too_large:
            self._lose(fault, *key)
        for key in unbuilt.circular:
            referrer = f"the {self._row(key)[1]} {_NOUNS[key[0]]}"
            self._report(faults.circular_reference(referrer), *key)

    def _nested_link(self, key: RowKey, roles: list[str], ids: list[str]) -> Link:
        label, targets = self._row(key)[1], [self._known[each] for each in ids]
        if key[0] == "R":
            return link(RELATIONS, label, zip(roles, targets, strict=True))
        if not isinstance(targets[0], Entity):
            problem = f"the trigger of the {label} event is {ids[0]}, which is not a span"
            hint = "Name a T line after the colon."
            self._report(faults.syntax(problem, hint, label, ids[0]), *key)
        return link(EVENTS, label, zip(self._plain_roles(label, roles), targets, strict=True))

    def _row(self, key: RowKey) -> Row:
        return self._rows[key[0]][key[1]]

    def _plain_roles(self, label: str, roles: list[str]) -> list[str]:
        """`Theme2` is a second `Theme` only where the event or the conf also has `Theme`."""
        signatures = self._inventory.signatures.get((EVENTS, label), []) if self._inventory else []

        def plain(role: str) -> str:
            stem = role.rstrip(digits)
            if stem == role or not stem or any(role in each for each in signatures):
                return role
            return stem if stem in roles or any(stem in each for each in signatures) else role

        return list(map(plain, roles))

    def _read_other_kinds(self) -> None:
        """A builder raises KeyError with an id that it cannot resolve."""
        builders: dict[str, Callable[[Row, int], Iterator[Link]]] = {
            "*": self._equivalence,
            "A": self._attribute,
            "N": self._normalization,
            "#": self._note,
        }
        for kind, build in builders.items():
            for number, row in enumerate(self._rows.get(kind, ())):
                try:
                    for made in build(row, number):
                        self._add(made, kind, number)
                except KeyError as missing:
                    self.dangling.append(((kind, number), missing.args[0]))

    def _equivalence(self, row: Row, number: int) -> Iterator[Link]:
        members = [self._known[name] for name in dict.fromkeys(row[2].split(" ")[1:])]
        if len(members) > limits.EQUIVALENCE_MEMBERS:
            what = "the number of members of this equivalence"
            fault = faults.over_limit(what, limits.EQUIVALENCE_MEMBERS, "Split the line.")
            self._lose(fault, "*", number)
            return
        self.symmetric |= {row[1]}
        yield from (relation(row[1], *pair) for pair in combinations(members, 2))

    def _attribute(self, row: Row, number: int) -> Iterator[Link]:
        yield attribute(row[1], self._known[row[2]], row[3].strip())

    def _normalization(self, row: Row, number: int) -> Iterator[Link]:
        yield normalization(row[2], self._known[row[1]], row[3])

    def _note(self, row: Row, number: int) -> Iterator[Link]:
        """A note is not scored, but what it is about must exist."""
        if row[2] not in self._known and row[1] != _STATUS_NOTE:
            raise KeyError(row[2])
        return iter(())

    def _report_repeated_ids(self) -> None:
        for kind, rows in self._rows.items():
            if kind == "*":  # Every equivalence has that one id.
                continue
            first: dict[str, int] = {}
            for number, row in enumerate(rows):
                # Nothing refers to a link whose id is a bare letter, which is a dialect.
                is_unnamed = row[0] == kind and kind not in "TE"
                if (earlier := first.setdefault(row[0], number)) != number and not is_unnamed:
                    content = f"{row[1]} {row[-1] if kind == 'T' else ''}"
                    line = _written_at(self._files, kind, earlier)[1].line
                    fault = faults.duplicate_id(row[0], line, content)
                    self._report(fault, kind, number)

    def _add(self, made: Link, kind: str, number: int) -> None:
        self.links.setdefault(made.layer, []).append(made)
        self._origins.setdefault(made.layer, []).append((kind, number))

    def _report(self, fault: Fault, kind: str, number: int) -> None:
        file, place = _written_at(self._files, kind, number)
        file.reading.report(fault, place.line)

    def _lose(self, fault: Fault, kind: str, number: int) -> None:
        file, place = _written_at(self._files, kind, number)
        file.reading.lose(" ".join(self._rows[kind][number][1:]), fault, place.line)


class Origins(Struct, gc=False):
    """A document's `locate`."""

    files: Sequence[Lines]
    rows: dict[str, list[RowKey]]
    """By layer: the row of each link."""

    def __call__(self, layer: str, index: int) -> Place:
        kind, number = ("T", index) if layer == ENTITIES else self.rows[layer][index]
        return _written_at(self.files, kind, number)[1]


def _written_at(files: Sequence[Lines], kind: str, number: int) -> tuple[Lines, Place]:
    for file in files:
        count = file.counts.get(kind, 0)
        if number < count:
            break
        number -= count
    return file, file.place(kind, number)


def _arguments(kind: str, row: Row) -> list[tuple[str, str]]:
    """The role and the id of each argument of a relation or an event."""
    if kind == "R":
        return [(row[2], row[3]), (row[4], row[5])]
    written = (argument.partition(":") for argument in row[3].split(" ")[1:])
    return [(SUBJECT, row[2]), *((role, name) for role, _, name in written)]


def _fragmented(offsets: str, label: str, quote: str) -> tuple[Entity, str]:
    """An entity in fragments, and its quote, both put in text order."""
    spans = [(int(start), int(end)) for start, end in map(str.split, offsets.split(";"))]
    pieces, position = [], 0
    for start, end in spans:
        pieces.append((start, quote[position : position + end - start]))
        position += end - start + 1
    if position == len(quote) + 1 and spans != sorted(spans):
        quote = " ".join(piece for _, piece in sorted(pieces))
    return Entity.from_spans(spans, label), quote
