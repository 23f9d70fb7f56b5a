"""Scoring one pair of documents, layer by layer."""

from msgspec import structs

from annogate.errors import CannotJudge
from annogate.findings import Log
from annogate.layers import Layer, layer_named
from annogate.layers.confidence import count_by_confidence
from annogate.layers.preparing import prepared
from annogate.layers.sides import Sides
from annogate.matching.pairs import Matching, ScoredPair, Terms
from annogate.model import ENTITIES, Document
from annogate.wording import listed


def compare(baseline: Document | None, candidate: Document | None, terms: Terms) -> ScoredPair:
    if baseline and candidate and baseline.layer != candidate.layer:
        raise CannotJudge(
            f"{candidate.path} holds {candidate.layer}, and cannot be scored against the "
            f"{baseline.layer} of {baseline.path}. Give two files of the same kind."
        )
    pair = _scored(prepared(baseline, candidate, terms), terms)
    if pair.candidate and ENTITIES in pair.matchings and _can_find_best_f1(terms):
        whole = pair
        if terms.settings.min_score is not None:  # The best cut-off may be a lower one.
            settings = structs.replace(terms.settings, min_score=None, layers=(ENTITIES,))
            quiet = structs.replace(terms, settings=settings, log=Log({}))
            whole = _scored(prepared(baseline, candidate, quiet), quiet)
        pair.sums.update(count_by_confidence(whole.matchings[ENTITIES], whole))
    return pair


def _can_find_best_f1(terms: Terms) -> bool:
    """Whether the F1 at each `min-score` follows from the credit of each prediction."""
    return terms.mode.is_model and not terms.settings.partial and terms.frequencies is None


def _scored(pair: ScoredPair, terms: Terms) -> ScoredPair:
    baseline, candidate = pair.baseline, pair.candidate
    if baseline is None and not terms.mode.scores_additions:
        return pair
    sides, chosen = Sides(pair, terms), terms.settings.layers
    gold_names = baseline.layer_names() if baseline else []
    names = candidate.layer_names() if candidate else []
    all_names = names
    if names != gold_names:
        all_names = list(dict.fromkeys(gold_names + names))
        if baseline and candidate:
            _require_a_common_layer(baseline, candidate, terms)
    for name in all_names:
        if chosen and name not in chosen:
            continue
        layer = layer_named(name)
        if baseline is None or candidate is None:
            matching = pair.matchings[name] = _unmatched(layer, sides)
            # A missing or extra document always counts in its first layer.
            if name != all_names[0] and _may_be_left_out(layer, pair, terms):
                pair.one_sided[name] = matching
        elif (name in names and name in gold_names) or not _may_be_left_out(layer, pair, terms):
            matching = pair.matchings[name] = layer.match(sides)
        else:
            matching = pair.one_sided[name] = _unmatched(layer, sides)
        pair.sums.update(layer.count(matching, sides))
    return pair


def _require_a_common_layer(gold: Document, candidate: Document, terms: Terms) -> None:
    """With every layer left out, nothing would be scored. One record may well lack them all."""
    wanted = gold.layer_names()
    is_exempt = terms.mode.follows_edits or candidate.is_record or not wanted
    if not is_exempt and set(wanted).isdisjoint(candidate.layer_names()):
        raise CannotJudge(
            f"{candidate.path} has none of the layers of {gold.path}: {listed(wanted)}. Check that "
            "it is the right file, and that it is whole."
        )


def _may_be_left_out(layer: Layer, pair: ScoredPair, terms: Terms) -> bool:
    is_added = layer.name in (pair.baseline or pair.document).added_links
    return (layer.is_optional or is_added) and not terms.mode.follows_edits


def _unmatched(layer: Layer, sides: Sides) -> Matching:
    """Count all of a layer that only one side has as missed, or as spurious."""
    gold, predicted = (
        layer.scored(each, sides.terms.settings) if each else ()
        for each in (sides.pair.baseline, sides.pair.candidate)
    )
    return Matching(gold, predicted, gold, predicted)
