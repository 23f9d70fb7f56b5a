"""What a comparison keeps of the earlier run, wherever that came from."""

import hashlib
from collections.abc import Collection, Mapping

from annogate.gate import Earlier
from annogate.layers import in_order
from annogate.outcome import Comparison
from annogate.scores.figures import LayerScores, Score
from annogate.scores.units import Units
from annogate.wording import counted


def units_of(comparison: Comparison) -> Units:
    return comparison.units or Units([], {})


def kept_layers(comparison: Comparison, earlier: Collection[str]) -> list[str]:
    """Today's layers, and those that the output has stopped giving, which have fallen to 0."""
    return in_order({*comparison.layers, *(n for n in comparison.left_out if n in earlier)})


def came_and_went(today: Units, shared: int, went: int) -> list[str]:
    came = today.in_gold - shared
    if not (came or went):
        return []
    return [
        f"the drop is measured on the {counted(shared, 'record')} that both runs have: "
        f"{came:,} came and {went:,} went"
    ]


def remember(comparison: Comparison, earlier: Earlier, recorded: Mapping[str, LayerScores]) -> None:
    """`recorded` are the earlier run's scores on all of its own test set."""
    comparison.previous, comparison.current = earlier.before.layers, earlier.after.layers
    # An added layer that has not moved is left out, so that reading one keeps a digest valid.
    before, after = (
        {n: each for n, each in side.items() if ":" not in n or other.get(n, each) != each}
        for side, other in ((recorded, comparison.layers), (comparison.layers, recorded))
    )
    content = f"({_spelt(before)}, {_spelt(after)})"
    for value, layers in earlier.after.slices.items():
        content += ascii(value) + _spelt(layers)
    comparison.digest = hashlib.sha256(content.encode()).hexdigest()[:16]


def _spelt(layers: Mapping[str, LayerScores]) -> str:
    """Users keep digests in their settings, so this text must never change."""

    def counts(each: Score) -> str:
        return f"Score(tp={each.tp!r}, fp={each.fp!r}, fn={each.fn!r}, skew={each.skew!r})"

    def layer(scores: LayerScores) -> str:
        names = ("precision", "recall", "f1")
        macro = ", ".join(f"{name}={getattr(scores.macro, name).fraction!r}" for name in names)
        labels = ", ".join(f"{name!a}: {counts(each)}" for name, each in scores.labels.items())
        return (
            f"LayerScores(micro={counts(scores.micro)}, macro=Mean({macro}), labels={{{labels}}})"
        )

    return "{" + ", ".join(f"{name!a}: {layer(each)}" for name, each in layers.items()) + "}"
