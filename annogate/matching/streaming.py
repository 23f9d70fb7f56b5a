"""Pairing two long files as they are read, so that most of their documents need not be kept."""

from collections.abc import Iterator
from itertools import islice

from annogate.model import Document
from annogate.text.pairing import pair_equal

DOCUMENTS_AT_ONCE = 500


class Streams:
    """The documents of two files. Those that `settle` does not pair stay in `olds` and `news`."""

    def __init__(
        self, old: Iterator[Document], new: Iterator[Document], *, holds_emptied: bool
    ) -> None:
        """With `holds_emptied`, a document that has lost all its annotations stays too."""
        self._old, self._new, self._holds_emptied = old, new, holds_emptied
        self.olds: list[Document] = []
        self.news: list[Document] = []

    def settle(self) -> Iterator[tuple[Document, Document]]:
        """The pairs that are certain, whatever the rest of the files holds."""
        while True:
            # Reading as much again as is waiting keeps the cost linear when nothing pairs.
            wanted = max(DOCUMENTS_AT_ONCE, len(self.olds), len(self.news))
            sizes = len(self.olds) + wanted, len(self.news) + wanted
            self.olds += islice(self._old, wanted)
            self.news += islice(self._new, wanted)
            if len(self.olds) < sizes[0] and len(self.news) < sizes[1]:
                return
            yield from self._take_runs()

    def _take_runs(self) -> list[tuple[Document, Document]]:
        """Take the inside of each run of equal names and texts. Its two ends stay, to show the
        final pairing where the documents beside them belong, and that the names agree."""
        olds, news = self.olds, self.news
        old_keys, new_keys = ([(each.name, each.text) for each in side] for side in (olds, news))
        pairing = pair_equal(old_keys, new_keys)
        inside = {
            new: old
            for new, old in sorted(pairing.items())
            if pairing.get(new - 1) == old - 1
            and pairing.get(new + 1) == old + 1
            and not (self._holds_emptied and olds[old].size and not news[new].size)
        }
        taken = set(inside.values())
        self.olds = [each for index, each in enumerate(olds) if index not in taken]
        self.news = [each for index, each in enumerate(news) if index not in inside]
        return [(olds[old], news[new]) for new, old in inside.items()]
