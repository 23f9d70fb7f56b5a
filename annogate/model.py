"""What every format is read into.

Annotations are plain values: two are equal when they mean the same, whatever their ids and lines.
Matching and duplicate checks are therefore set operations. Where an annotation was written is
kept apart, behind `Document.locate`, and is worked out only for a finding.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any, Final, Self, TypeAlias

from msgspec import Struct, structs

from annogate.inventory import Inventory
from annogate.wording import quoted

ENTITIES: Final = "entities"
RELATIONS: Final = "relations"
EVENTS: Final = "events"
ATTRIBUTES: Final = "attributes"
NORMALIZATIONS: Final = "normalizations"
LABELS: Final = "labels"
BRACKETS: Final = "brackets"
MENTIONS: Final = "mentions"
COREFERENCE: Final = "coreference"


def kind_of(layer: str) -> str:
    """A layer's name less its own part: `entities` for `entities:NAME`."""
    return layer.partition(":")[0]


Span: TypeAlias = tuple[int, int]
"""Code points of the text as stored, end exclusive."""

UNSPACED: Final = (
    "\u0e00-\u109f"  # Thai, Lao, Tibetan, Myanmar
    "\u1780-\u17ff"  # Khmer
    "\u1100-\u11ff\uac00-\ud7ff"  # Hangul, whose particles join the word before them
    "\u2e80-\ua4cf\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"  # Chinese, Japanese, Yi
)
"""The scripts in which a word need not end at a space, as ranges for a character class."""


class Entity(Struct, frozen=True, order=True, cache_hash=True, gc=False):
    """A labelled stretch of text. Table rows and tree brackets are entities too."""

    start: int
    end: int
    label: str
    fragments: tuple[Span, ...] = ()
    """In text order, and only when there are several. `start` and `end` then enclose them."""

    @classmethod
    def from_spans(cls, spans: Iterable[Span], label: str) -> Entity:
        ordered = tuple(sorted(spans))
        end = max(end for _, end in ordered)
        return cls(ordered[0][0], end, label, ordered if len(ordered) > 1 else ())

    @property
    def spans(self) -> tuple[Span, ...]:
        return self.fragments or ((self.start, self.end),)

    def covered(self, text: str) -> str:
        return " ".join([text[start:end] for start, end in self.spans])

    def shifted(self, by: int) -> Entity:
        fragments = self.fragments and tuple([(a + by, b + by) for a, b in self.fragments])
        return Entity(self.start + by, self.end + by, self.label, fragments)

    def overlaps(self, other: Entity) -> bool:
        """Whether the two share a character."""
        if not (self.start < other.end and other.start < self.end):
            return False
        if not (self.fragments or other.fragments):
            return True
        return any(a < d and c < b for a, b in self.spans for c, d in other.spans)


class PackedEntities(Sequence[Entity]):
    """Very many entities, sentence by sentence, with no object kept for each."""

    @abstractmethod
    def labels(self) -> Iterable[str]: ...

    def label_counts(self) -> Counter[str]:
        """In the order in which the labels first occur."""
        return Counter(self.labels())

    @abstractmethod
    def starts(self) -> Iterable[int]: ...

    @abstractmethod
    def differences(self, other: Self) -> tuple[Sequence[Entity], Sequence[Entity]]:
        """Those that the other does not have, and those that only it has."""


class Link(Struct, frozen=True, cache_hash=True, gc=False):
    """An annotation about other annotations. Build one with the functions below."""

    layer: str
    label: str
    roles: tuple[str, ...]
    targets: tuple[Annotation, ...]
    """One for each role, sorted by role, so that the order they were written in is lost."""
    value: str = ""


Annotation: TypeAlias = Entity | Link

DIRECTED: Final = ("Arg1", "Arg2")
UNDIRECTED: Final = ("Arg", "Arg")
SUBJECT: Final = ""
"""The role of an event's trigger, and of what an attribute or a normalization is about."""

label_of: Callable[[Annotation], str] = attrgetter("label")


def labels_of(annotations: Sequence[Annotation]) -> Iterable[str]:
    # `isinstance` is slow with an abstract class, so the common case is told first.
    if type(annotations) is not list and isinstance(annotations, PackedEntities):
        return annotations.labels()
    return [each.label for each in annotations]


def starts_of(annotations: Sequence[Annotation]) -> Iterable[int]:
    if isinstance(annotations, PackedEntities):
        return annotations.starts()
    are_entities = annotations and isinstance(annotations[0], Entity)
    return map(attrgetter("start"), annotations if are_entities else map(head, annotations))


def link(
    layer: str, label: str, arguments: Iterable[tuple[str, Annotation]], value: str = ""
) -> Link:
    ordered = sorted(arguments, key=lambda argument: (argument[0], text_order(argument[1])))
    roles, targets = zip(*ordered, strict=True)
    return Link(layer, label, roles, targets, value)


def relation(label: str, source: Annotation, target: Annotation) -> Link:
    return Link(RELATIONS, label, DIRECTED, (source, target))


def attribute(name: str, target: Annotation, value: str = "") -> Link:
    """With no value, the attribute is a flag that is set."""
    return Link(ATTRIBUTES, name, (SUBJECT,), (target,), value)


def normalization(database: str, target: Annotation, entry: str) -> Link:
    return Link(NORMALIZATIONS, database, (SUBJECT,), (target,), entry)


def undirected(relations: list[Link], symmetric: frozenset[str]) -> list[Link]:
    """The same relations, with those of a symmetric type made equal to their reverse."""
    if not symmetric:
        return relations
    return [
        link(RELATIONS, each.label, zip(UNDIRECTED, each.targets, strict=True))
        if each.label in symmetric
        else each
        for each in relations
    ]


def head(annotation: Annotation) -> Entity:
    """The entity that places an annotation in the text: its trigger, target or first argument."""
    while isinstance(annotation, Link):
        annotation = annotation.targets[0]
    return annotation


def describe(annotation: Annotation, quote: Callable[[Entity], str]) -> str:
    """An annotation in words: `Knows(PER "Ana", PER "Bo")`."""
    if isinstance(annotation, Entity):
        # An empty span is a concept, which a relation may have for an argument.
        placed = annotation.start != annotation.end
        return f"{annotation.label} {quote(annotation)}" if placed else annotation.label
    parts = [describe(target, quote) for target in annotation.targets]
    if annotation.roles not in (DIRECTED, UNDIRECTED):
        named = zip(annotation.roles, parts, strict=True)
        parts = [part if role == SUBJECT else f"{role}: {part}" for role, part in named]
    value = f"={annotation.value}" if annotation.value and annotation.layer != RELATIONS else ""
    return f"{annotation.label}{value}({', '.join(parts)})"


def text_order(annotation: Annotation) -> tuple[Any, ...]:
    """A sort key that puts entities and links alike in one fixed order."""
    if isinstance(annotation, Entity):
        return (annotation,)
    parts = tuple(map(text_order, annotation.targets))
    return (
        parts[0][0],
        annotation.layer,
        annotation.label,
        annotation.value,
        annotation.roles,
        parts,
    )


class Unplaced(Struct, frozen=True, gc=False):
    """An entity that a model names by its text, with no offsets."""

    label: str
    quote: str
    confidence: float | None = None


NO_TOKEN: Final = "_"
"""What stands in the text for each token of a document that `lacks_tokens`."""


class Place(Struct, frozen=True, gc=False):
    """Where something is written. Lines and columns count from 1."""

    path: str
    line: int | None = None
    column: int | None = None
    id: str = ""
    """What the file calls the annotation (`T3`, `$.spans[2]`). Findings start with it."""


class Tags(Struct, frozen=True):
    """The tag of every token, without an object per token: `names[ord(codes[i])]`."""

    names: tuple[str, ...]
    codes: str


Bracket: TypeAlias = tuple[int, int, str]
"""The start, the end and the label of a phrase, with offsets into its own sentence."""


class Tree(Struct, frozen=True):
    """An ordered tree as flat arrays in preorder, so that depth costs no recursion."""

    labels: tuple[str, ...]
    sizes: tuple[int, ...]
    """The number of nodes in each node's subtree, itself included."""
    punctuation: tuple[str, ...] = ()
    """The labels of the words that are tagged as punctuation."""
    brackets: tuple[Bracket, ...] = ()
    """In the order in which they close."""


class Words(ABC):
    """The words of a treebank, with their columns. Only their own layers look inside."""

    @abstractmethod
    def layers(self) -> Mapping[str, Sequence[Annotation]]:
        """The layers that the file has. This is asked often, so the lists should be lazy."""

    @classmethod
    @abstractmethod
    def joined(cls, parts: Sequence[Self], starts: Sequence[int]) -> Self:
        """The words of several documents, whose texts start at these offsets of one text."""


MENTION: Final = "mention"
CHAIN: Final = "chain"
"""The labels of mentions and of chains, which have none of their own."""


class Chains(Struct, frozen=True):
    """Coreference: the mentions as they are written, and the chain that each is in."""

    mentions: Sequence[Entity] = ()
    ids: Sequence[str] = ()
    """What the file calls each mention's chain. It means nothing outside the document."""
    heads: Sequence[Span] | None = None
    """The head word of each mention, in formats that give it."""
    zeros: Mapping[int, frozenset[tuple[str, str]]] = {}
    """By its index, each mention whose head is an empty node: that node's heads and relations."""

    def links(self) -> list[Link]:
        members: dict[str, set[Entity]] = {}
        for name, mention in zip(self.ids, self.mentions, strict=True):
            members.setdefault(name, set()).add(mention)
        return list(map(chain, members.values()))


def chain(mentions: Iterable[Entity]) -> Link:
    ordered = tuple(sorted(mentions))
    return Link(COREFERENCE, CHAIN, (SUBJECT,) * len(ordered), ordered)


class Document(Struct, kw_only=True):
    """One text with its annotations. A file may hold one or many."""

    path: str
    name: str | None = None
    """The document's own id, where the format gives it one."""
    line: int | None = None
    """Where it starts, in a file that holds several."""
    position: int | None = None
    """Which of the gold's documents it answers, from 0, where system output says so."""
    slice: str | None = None
    """Its value in the field that `slice-by` names."""

    text: str | None
    """None when it could not be read. System output is then given its baseline's."""
    text_path: str | None = None
    """The file that holds the text and nothing else, in formats that have one."""
    lacks_text_file: bool = False
    is_held_to_bare_text: bool = False
    """Its reader has compared the text with the file that `bare-text` names."""

    entities: Sequence[Entity]
    layer: str = ENTITIES
    """The layer that `entities` is scored as. A table's text is its row ids, one on each line,
    and its `labels` cover them. A treebank's text is its sentences, under its `brackets`."""
    lacks_entities: bool = False
    """The file has no column or field for entities, as most treebanks have none."""
    words: Words | None = None
    chains: Chains | None = None
    """None if the file has no place for coreference. `locate` takes the index of a mention."""
    added: dict[str, Sequence[Entity]] = {}
    """The file's other tag columns, span fields or label columns, by layer: `entities:NAME`."""
    added_quotes: dict[str, Sequence[str | None]] = {}
    """As `quotes`, for each added layer that has them."""
    links: dict[str, list[Link]] = {}
    quotes: Sequence[str | None] | None = None
    """What the file says that each entity covers, in formats that say so."""
    confidences: Sequence[float | None] | None = None
    """How sure a model is of each of the `entities`, if it says."""
    unplaced: Sequence[Unplaced] | None = None
    """Entities given by their text alone. None in a document that is not an answer in quotes."""
    is_unparsed: bool = False
    """It is a model's answer from which no entities could be taken."""
    symmetric: frozenset[str] = frozenset()
    """Relation types that have no direction."""
    inventory: Inventory | None = None

    segmented: bool = False
    """Each line of the text is one sentence or row, and the text was built by the reader: in a
    sentence, from tokens joined by one space. Offsets are then right by construction."""
    tags: Tags | None = None
    lacks_tokens: bool = False
    """The file gives tags alone. The text is built as ever, with `NO_TOKEN` for each token."""
    trees: Sequence[Tree] = ()
    """One for each line of the text."""
    row_texts: Sequence[str] | None = None
    """For each line of a table whose rows pair by id: the text that the row labels."""
    row_slices: Sequence[str] | None = None
    """For each line of a table: its `slice`."""
    is_multilabel: bool = False
    """A row may have any number of labels, so a line that no entity covers is a row too."""
    added_links: tuple[str, ...] = ()
    """Layers of links that are optional, as the `added` ones are: system output that has none
    anywhere is not scored on them."""
    is_inline: bool = False
    """Its spans are markup in its text, so it has no offsets that could drift."""
    is_flat: bool = False
    """Its tool cannot show spans that overlap."""
    is_record: bool = False
    """It is one of a list of short items, and may well have no annotation."""
    copies: int = 0
    """How many further records of the file said just the same, and were merged into it."""
    choices: Mapping[str, str] = {}
    """Choices that the reader made and that can move a score, such as a detected scheme."""

    locate: Callable[[str, int], Place]
    """Where an annotation is written, given its layer and its index in that layer's list."""
    locate_text: Callable[[int], Place] | None = None
    """Where a character of the text is written, given its offset."""

    on_text: Callable[[Document], None] | None = None
    """To call once the document has been lent a text, if its offsets depend on that."""

    with_punctuation_of: Callable[[Document, Document, Mapping[int, int]], Document] | None = None
    """For trees: given the gold, this document and each tree's gold tree, the document with the
    brackets that it has if the gold says which words are punctuation."""

    _quote_of: dict[Entity, str | None] | None = None

    @property
    def place(self) -> Place:
        return Place(self.path, self.line)

    @property
    def title(self) -> str:
        """How a report names the document."""
        if self.line is None:
            return self.path
        return f"{self.path}#{self.name}" if self.name else f"{self.path}:{self.line}"

    @property
    def size(self) -> int:
        """The number of annotations."""
        size = len(self.unplaced or ())
        for _, each in self.layers():
            size += len(each)
        return size

    def layers(self) -> list[tuple[str, Sequence[Annotation]]]:
        """Each layer that the file has, but for chains, which are counted by their mentions."""
        found: list[tuple[str, Sequence[Annotation]]]
        found = [] if self.lacks_entities else [(self.layer, self.entities)]
        if self.added:
            found += self.added.items()
        if self.links:
            found += self.links.items()
        if self.words:
            found += self.words.layers().items()
        if self.chains:
            found.append((MENTIONS, self.chains.mentions))
        return found

    def layer_names(self) -> list[str]:
        names = list(dict(self.layers()))
        return [*names, COREFERENCE] if self.chains else names

    def annotations(self, layer: str) -> Sequence[Annotation]:
        if layer == COREFERENCE and self.chains:
            return self.chains.links()
        return dict(self.layers()).get(layer, ())

    def span_layers(self) -> dict[str, Sequence[Entity]]:
        """The layers that are spans of the text, by which copies of a text are told apart."""
        mentions = {MENTIONS: self.chains.mentions} if self.chains else {}
        return {self.layer: self.entities, **self.added, **mentions}

    def parts(self) -> Sequence[str]:
        """Its sentences, or the texts of its rows. A text with free offsets is one part."""
        if self.row_texts is not None:
            return self.row_texts
        if not self.text:
            return ()
        return self.text.removesuffix("\n").split("\n") if self.segmented else [self.text]

    def only(self, layer: str) -> Document:
        """The document with a layer of spans or rows as its `entities`. Only the main layer
        has links."""
        if layer == self.layer:
            return self
        entities = self.added.get(layer, ())
        if layer == MENTIONS and self.chains:
            entities = self.chains.mentions
        return structs.replace(
            self,
            layer=layer,
            entities=entities,
            quotes=self.added_quotes.get(layer),
            confidences=None,
            unplaced=None,
            tags=None,
            links={},
            added={},
            added_quotes={},
            _quote_of=None,
        )

    def quote(self, entity: Entity) -> str:
        """The entity's text as its file gives it, which is right even if its offsets are not."""
        if self._quote_of is None:
            self._quote_of = {}
            for layer, quotes in self.added_quotes.items():
                self._quote_of.update(zip(self.added[layer], quotes, strict=True))
            if self.quotes:
                self._quote_of.update(zip(self.entities, self.quotes, strict=True))
        return self._quote_of.get(entity) or entity.covered(self.text or "")

    def wording(self, annotation: Annotation) -> str:
        """An entity's text, or what follows the label of a link."""
        if isinstance(annotation, Entity):
            return self.quote(annotation)
        words = describe(annotation, lambda each: quoted(self.quote(each), 40))
        return words.removeprefix(annotation.label)

    def place_of_text(self, offset: int) -> Place:
        if self.text_path and self.text is not None:
            column = offset - self.text.rfind("\n", 0, offset)
            return Place(self.text_path, self.text.count("\n", 0, offset) + 1, column)
        return self.locate_text(offset) if self.locate_text else self.place
