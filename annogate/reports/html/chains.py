"""Numbers for coreference chains, chosen so that only the mentions that moved stand out."""

from collections import Counter
from collections.abc import Iterator, KeysView, Sequence

from annogate.matching.pairs import Matching
from annogate.model import Annotation, Entity, Link, head


class ChainNames:
    """A chain of the candidate's has the number of the baseline's chain that it continues."""

    def __init__(self, matching: Matching) -> None:
        gold, predicted = sorted(matching.gold, key=head), sorted(matching.predicted, key=head)
        self._gold = {chain: number for number, chain in enumerate(gold, 1)}
        self._of_mention = {
            m: number for chain, number in self._gold.items() for m in _mentions(chain)
        }
        shared = Counter(
            (chain, self._of_mention[mention])
            for chain in predicted
            for mention in _mentions(chain)
            if mention in self._of_mention
        )
        self._members: dict[Annotation, dict[Entity, None]] = {}
        self._predicted: dict[Annotation, int] = {}
        taken = set()
        for (chain, number), _ in shared.most_common():
            if chain not in self._predicted and number not in taken:
                self._predicted[chain] = number
                taken.add(number)
        new = [chain for chain in predicted if chain not in self._predicted]
        self._predicted.update({chain: number for number, chain in enumerate(new, len(gold) + 1)})

    def name(self, chain: Annotation, *, is_candidate: bool) -> str:
        return f"chain {self._predicted[chain] if is_candidate else self._gold[chain]}"

    def agreed(self) -> Iterator[tuple[str, Entity]]:
        """The mentions that are in the same chain on both sides, each with its name."""
        for chain, number in self._predicted.items():
            name = self.name(chain, is_candidate=True)
            yield from ((name, m) for m in _mentions(chain) if self._of_mention.get(m) == number)

    def members(self, chain: Annotation) -> KeysView[Entity]:
        """In text order."""
        if chain not in self._members:
            self._members[chain] = dict.fromkeys(_mentions(chain))
        return self._members[chain].keys()

    def moved(self, gold: Annotation | None, predicted: Annotation | None) -> list[Entity]:
        """Where two chains differ. Of one chain's two versions, the mentions that only one has;
        of two chains, those that went from one to the other."""
        if gold is None or predicted is None:
            return [mention for each in (gold, predicted) if each for mention in self.members(each)]
        old, new = self.members(gold), self.members(predicted)
        return sorted(old ^ new if self._gold[gold] == self._predicted[predicted] else old & new)


def _mentions(chain: Annotation) -> Sequence[Entity]:
    assert isinstance(chain, Link)
    return list(map(head, chain.targets))
