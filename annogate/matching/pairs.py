"""What matching is given, and what it gives back."""

from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct

from annogate.findings import Log
from annogate.matching.criteria import Credit, Criteria
from annogate.mode import OUTPUT, Mode
from annogate.model import Annotation, Document, PackedEntities, Span
from annogate.multisets import surplus, unshared
from annogate.settings import Settings


class Terms(Struct, frozen=True):
    """The terms on which a candidate is compared with its baseline."""

    settings: Settings
    log: Log
    """The candidate's findings."""
    mode: Mode = OUTPUT
    same_format: bool = True
    frequencies: Mapping[str, int] | None = None
    """How often each entity text, without its spaces, occurs in the training corpus."""
    criteria: type[Criteria] = Criteria


class Pair(Struct, frozen=True, gc=False):
    """Two annotations that match, other than two equal ones at full credit."""

    gold: Annotation
    predicted: Annotation
    recall: Credit
    precision: Credit


Mismatch = tuple[str, Annotation | None, Annotation | None]
"""A kind of difference, with its gold and its predicted annotation."""


class Matching(Struct, gc=False):
    """One layer of one document. The lists are in no particular order.

    `other_gold` and `other_predicted` leave out the annotations that equal their partner and
    earn full credit, which are most.
    """

    gold: Sequence[Annotation]
    predicted: Sequence[Annotation]
    other_gold: Sequence[Annotation]
    other_predicted: Sequence[Annotation]
    pairs: Sequence[Pair] = ()
    """The matches among the others."""

    def missed(self) -> list[Annotation]:
        return surplus(self.other_gold, [pair.gold for pair in self.pairs])

    def spurious(self) -> list[Annotation]:
        return surplus(self.other_predicted, [pair.predicted for pair in self.pairs])

    def with_labels(self, labels: Collection[str]) -> "Matching":
        """Apply the `labels` setting, in a layer that needs every annotation in order to pair."""
        if not labels:
            return self
        lists = self.gold, self.predicted, self.other_gold, self.other_predicted
        gold, predicted, missed, spurious = (
            [a for a in each if a.label in labels] for each in lists
        )
        pairs = [p for p in self.pairs if p.gold.label in labels and p.predicted.label in labels]
        return Matching(gold, predicted, missed, spurious, pairs)


class ScoredPair(Struct, gc=False):
    """A document and its counterpart, matched. One of the two is None if it has no counterpart.

    Both sides of each matching have offsets into the baseline's text. A prediction that has no
    place there has negative offsets, so that it matches nothing.
    """

    baseline: Document | None
    candidate: Document | None
    matchings: dict[str, Matching]
    originals: dict[Annotation, Annotation] = {}
    """For each prediction whose offsets were carried, the prediction as the candidate has it."""
    added: Sequence[Span] = ()
    """In a change: the candidate's new sentences or rows, which are not scored."""
    removed: Sequence[Span] = ()
    """In a change: the baseline's sentences or rows that are gone, which count as misses."""
    as_written: Document | None = None
    """In a change: the candidate before its shifted spans were put where their quotes are."""
    one_sided: dict[str, Matching] = {}
    """The layers that one side of system output does not have. They count only if both sides of
    some other pair have them: see `Tally.left_out`."""
    sums: dict[str, Credit] = {}
    """The layers' additive counts."""
    cells: Sequence[tuple[str, str]] = ()
    """The gold and the predicted label of each row that both tables have."""
    classified: dict[str, list[Mismatch]] = {}
    """By layer: what `classify` found, which several observers need."""

    @property
    def document(self) -> Document:
        """The document that names the pair."""
        document = self.candidate or self.baseline
        assert document is not None
        return document

    def tallied(self) -> dict[str, Matching]:
        return self.matchings | self.one_sided if self.one_sided else self.matchings


def match_equal(gold: Sequence[Annotation], predicted: Sequence[Annotation]) -> Matching:
    """Pair equal annotations one to one."""
    if gold is predicted or (type(gold) is list and gold == predicted):
        return Matching(gold, predicted, (), ())
    if (
        type(gold) is not list
        and isinstance(gold, PackedEntities)
        and isinstance(predicted, type(gold))
    ):
        return Matching(gold, predicted, *gold.differences(predicted))
    return Matching(gold, predicted, *unshared(gold, predicted))
