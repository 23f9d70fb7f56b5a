"""Keeping what is needed of each scored pair, so that its documents can be let go."""

from bisect import bisect_left
from typing import Any

from annogate.engine.plan import Plan
from annogate.engine.results import Scored
from annogate.layers import layer_named
from annogate.matching.pairs import ScoredPair
from annogate.model import Annotation, head, text_order
from annogate.scores.differences import classify
from annogate.scores.tally import TallyKeeper


class Recorder:
    """For one candidate."""

    def __init__(self, plan: Plan) -> None:
        self._observers = plan.observers
        self._follows_edits = plan.mode.follows_edits
        self._keeper = TallyKeeper()
        self._choices: set[tuple[str, str]] = set()
        self._scored = Scored(observed={position: [] for position in range(len(plan.observers))})

    def record(self, pair: ScoredPair) -> None:
        self._keeper.record(pair)
        if pair.candidate:
            self._scored.documents += 1
            if pair.candidate.choices:
                self._choices.update(pair.candidate.choices.items())
        if self._follows_edits and pair.baseline is not pair.candidate:
            self._record_change(pair)
        for position, observe in enumerate(self._observers):
            if (seen := observe(pair)) is not None:
                self._scored.observed[position].append(seen)

    def finish(self) -> Scored:
        scored = self._scored
        scored.tally = self._keeper.finish()
        for name, choice in sorted(self._choices):
            scored.choices.setdefault(name, []).append(choice)
        return scored

    def _record_change(self, pair: ScoredPair) -> None:
        import hashlib

        old, new, scored = pair.baseline, pair.candidate, self._scored
        if old is None:
            scored.new_documents.append(pair.document.title)
            return
        if new and old.path != new.path:
            scored.renamed.append((old.title, new.title))
        scored.added_parts += len(pair.added)
        for layer, matching in pair.matchings.items():
            relabelling = layer_named(layer).relabelling
            for kind, gold, own in classify(pair, layer, matching):
                if kind == relabelling and gold and own and gold.label != own.label:
                    key = old.path, layer, gold.label, own.label
                    scored.relabelled[key] = scored.relabelled.get(key, 0) + 1
                elif gold:
                    lost = old.path, layer, gold.label
                    scored.unpaired[lost] = scored.unpaired.get(lost, 0) + 1
        edits = _edits(pair)
        if edits or pair.sums:
            # By the text and not the path, so that the digest is the same from any folder.
            content = repr((old.text, old.name, edits, sorted(pair.sums.items())))
            # The same bytes as `ascii` gives, which stored digests rest on, with less copying.
            written = content.encode("ascii", "backslashreplace")
            scored.checksums.append(hashlib.sha256(written).digest())


def _edits(pair: ScoredPair) -> list[tuple[Any, ...]]:
    """What the digest is made of: each layer's differences, less those that another implies.

    So a digest stays the same when annogate learns to read a further layer of a file.
    """
    main = pair.matchings.get(pair.document.layer)
    changed = {*main.other_gold, *main.other_predicted} if main else set()
    removed = sorted(pair.removed)

    def is_implied(layer: str, annotation: Annotation, *, is_old: bool) -> bool:
        if layer in pair.document.added_links:
            return head(annotation) in changed
        if not (changed and is_old and layer in pair.document.added):
            return False
        start = head(annotation).start
        before = bisect_left(removed, (start + 1,))
        return pair.candidate is None or (before > 0 and start < removed[before - 1][1])

    edits = []
    for layer, each in sorted(pair.matchings.items()):
        old, new = (
            sorted(text_order(own) for own in side if not is_implied(layer, own, is_old=is_old))
            for side, is_old in ((each.other_gold, True), (each.other_predicted, False))
        )
        if old or new:
            edits.append((layer, old, new))
    return edits
