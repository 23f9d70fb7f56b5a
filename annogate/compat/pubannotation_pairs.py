"""What `compat pubannotation-eval` takes from each matched pair of documents."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, reduce
from operator import getitem
from typing import Any, TypeAlias

from msgspec import json

from annogate.formats.records.file import Origins
from annogate.formats.records.layout import Steps
from annogate.matching.criteria import Credit
from annogate.matching.pairs import Matching, Pair, ScoredPair
from annogate.model import ENTITIES, Annotation, Document, Entity, label_of, text_order
from annogate.multisets import surplus

Counts: TypeAlias = Mapping[str, Sequence[Mapping[str, Any]]]
"""By group: the study's, the reference's, and the matched of each, all by label."""


def number(credit: Credit) -> float:
    return int(credit) if credit.denominator == 1 else float(credit)


def count(pair: ScoredPair) -> Counts:
    counts = {}
    for group, _, matching in _groups(pair, *_sides(pair)):
        study, reference = (Counter(map(label_of, s)) for s in (matching.predicted, matching.gold))
        matched_study: dict[str, Credit] = dict(study)
        matched_reference: dict[str, Credit] = dict(reference)
        for each in matching.other_predicted:
            matched_study[each.label] -= 1
        for each in matching.other_gold:
            matched_reference[each.label] -= 1
        for match in matching.pairs:
            matched_study[match.predicted.label] += match.precision
            matched_reference[match.gold.label] += match.recall
        counts[group] = study, reference, matched_study, matched_reference
    return counts


def entries(pair: ScoredPair) -> list[tuple[str, dict[str, Any]]]:
    """The entries that -v adds, each after the name of its list."""
    reference, study = _sides(pair)
    named = (study if pair.candidate else reference).fields
    source = {key: named.get(key) for key in ("sourcedb", "sourceid")}
    found: list[tuple[str, dict[str, Any]]] = []
    for group, layer, matching in _groups(pair, reference, study):
        common = {"type": group.removesuffix("s"), **source}
        for match in sorted(_matches(matching), key=lambda each: text_order(each.predicted)):
            entry = {
                "study": study.take(layer, match.predicted),
                "reference": reference.take(layer, match.gold),
                "weight": number(match.recall),
            }
            found.append(("true_positives", entry | common))
        for each in sorted(matching.spurious(), key=text_order):
            found.append(("false_positives", {"study": study.take(layer, each), **common}))
        for each in sorted(matching.missed(), key=text_order):
            found.append(("false_negatives", {"reference": reference.take(layer, each), **common}))
    return found


class _Written:
    """One side's annotations as its file has them."""

    def __init__(self, document: Document | None, originals: Mapping[Annotation, Annotation]):
        self._document = document
        self._originals = originals
        self._origins = document.locate if document else None

    def may_have_blocks(self) -> bool:
        return isinstance(self._origins, Origins) and '"blocks"' in self._origins.record.source

    def is_block(self, entity: Annotation) -> bool:
        return "blocks" in self._steps[ENTITIES, self._originals.get(entity, entity)][0]

    def take(self, layer: str, annotation: Annotation) -> Any:
        """Of equal annotations, each is given once."""
        annotation = self._originals.get(annotation, annotation)
        copies = self._steps[layer, annotation]
        steps = copies.pop() if len(copies) > 1 else copies[0]
        written: Any = reduce(getitem, steps, self.fields)
        if isinstance(annotation, Entity) and isinstance(written, dict) and self._document:
            return written | {"text": annotation.covered(self._document.text or "")}
        return written

    @cached_property
    def fields(self) -> Any:
        assert isinstance(self._origins, Origins)
        return json.decode(self._origins.record.source)

    @cached_property
    def _steps(self) -> dict[tuple[str, Annotation], list[Steps]]:
        assert self._document and isinstance(self._origins, Origins)
        found: dict[tuple[str, Annotation], list[Steps]] = {}
        for layer, annotations in self._document.layers():
            for each, item in zip(annotations, self._origins.items[layer], strict=True):
                found.setdefault((layer, each), []).append(self._origins.record.steps_of(item))
        return found


def _sides(pair: ScoredPair) -> tuple[_Written, _Written]:
    return _Written(pair.baseline, {}), _Written(pair.candidate, pair.originals)


def _groups(
    pair: ScoredPair, reference: _Written, study: _Written
) -> Iterator[tuple[str, str, Matching]]:
    """Each layer under the original's name. It knows no blocks, so they are counted apart."""
    for layer, matching in pair.matchings.items():
        if layer != ENTITIES:
            yield layer, layer, matching
        elif reference.may_have_blocks() or study.may_have_blocks():
            yield "denotations", layer, _part(matching, reference, study, blocks=False)
            blocks = _part(matching, reference, study, blocks=True)
            if blocks.gold or blocks.predicted:
                yield "blocks", layer, blocks
        else:
            yield "denotations", layer, matching


def _part(matching: Matching, reference: _Written, study: _Written, *, blocks: bool) -> Matching:
    """The blocks or the denotations. A match between one of each is undone."""
    gold = [each for each in matching.gold if reference.is_block(each) == blocks]
    predicted = [each for each in matching.predicted if study.is_block(each) == blocks]
    pairs = [
        each
        for each in _matches(matching)
        if reference.is_block(each.gold) == study.is_block(each.predicted) == blocks
    ]
    return Matching(gold, predicted, gold, predicted, pairs)


def _matches(matching: Matching) -> list[Pair]:
    equal = surplus(matching.gold, matching.other_gold)
    return [*(Pair(each, each, 1, 1) for each in equal), *matching.pairs]
