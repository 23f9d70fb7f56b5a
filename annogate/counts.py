"""What `stats` finds: how much each split of a corpus holds."""

from msgspec import Struct

from annogate.outcome import Read, Unread
from annogate.scores.tally import add_to


class SplitCounts(Struct):
    corpus: str
    split: str
    files: int = 0
    documents: int = 0
    sentences: int = 0
    """Sentences, rows or trees. A running text is cut into sentences by its punctuation."""
    tokens: int = 0
    """In a running text: its words and punctuation marks."""
    annotations: dict[str, dict[str, int]] = {}
    """By layer and label."""

    def add(self, other: "SplitCounts") -> None:
        self.files += other.files
        self.documents += other.documents
        self.sentences += other.sentences
        self.tokens += other.tokens
        for layer, counts in other.annotations.items():
            add_to(self.annotations.setdefault(layer, {}), counts)


class Counts(Struct):
    splits: list[SplitCounts] = []
    read: list[Read] = []
    unread: list[Unread] = []
    errors: int = 0
    """Faults that kept something from being read, or that lint would report of its syntax."""
