"""Which column of tags or labels is which layer, on one side and across two.

A column here is a CoNLL column, a JSON field of tags or a table's column of labels.
"""

import re
from collections.abc import Callable, Sequence
from typing import TypeAlias

from msgspec import Struct, structs

from annogate.errors import CannotJudge
from annogate.findings import Fault, rule
from annogate.formats.predictions import is_named_gold, is_named_prediction, prediction_field
from annogate.formats.reading import Reading
from annogate.formats.summary import Summary
from annogate.model import ENTITIES, LABELS, kind_of
from annogate.wording import quoted, visible


class Column(Struct, eq=False):
    name: str
    """Its heading, or else its number from 1."""
    index: int
    labels: set[str]
    digest: Callable[[], int] | None = None
    """A checksum of its values, by which a copy is known. None if not all of them are at hand."""


Layers: TypeAlias = dict[str, Column | None]
"""The main layer comes first. A layer with no column has lost it, and is empty."""


class Choice(Struct, kw_only=True):
    """The columns that a reader has found in one file, to choose the layers from."""

    kind: str
    """The name of the main layer."""
    setting: str
    """The one that names a column."""
    columns: Sequence[Column]
    usual: Column | None
    """The main one, for a file that is read by itself."""
    named: Column | None
    """The one that the setting names, if this file has it."""
    width: int
    """How many fields of any kind the file has."""


def assign_layers(reading: Reading, choice: Choice) -> Layers:
    """The column of each layer, which is also noted in the summary."""
    side, summary = reading.side, reading.summary
    template = reading.template or Summary()
    if choice.kind == ENTITIES and (wanted := reading.settings.main_column):
        named = (each for each in choice.columns if each.name.casefold() == wanted.casefold())
        choice = structs.replace(choice, usual=next(named, choice.usual))
    if side.is_output:
        layers = _PredictionFinder(reading, choice, template).layers()
        if layers[choice.kind] is None and (others := list(layers)[1:]):
            main, other = template.layers[choice.kind], template.layers[others[0]]
            reading.report(main_layer_missing(main, other, choice.setting))
    elif choice.named:
        layers = {choice.kind: choice.named}
    else:
        layers = _pair(choice, template) or {choice.kind: choice.usual}
        if side.is_change or choice.kind not in template.layers:
            layers |= _new_layers(choice, layers)
        else:  # Another annotator's columns are compared where both have them.
            layers = {name: each for name, each in layers.items() if each or name == choice.kind}
    for layer, column in layers.items():
        if column:
            summary.layers[layer] = column.name
            summary.labels[layer] = column.labels
            if column.digest and (side.is_gold or (side.is_past and len(layers) > 1)):
                summary.digests[layer] = column.digest()
    return layers


@rule("warning")
def main_layer_missing(main: str, other: str, setting: str) -> Fault:
    """System output answers some of the gold's columns, but not the main one, which is the last.

    All the annotations of the main layer then count as misses.

    Bad:
        TOKEN COARSE      (the gold has TOKEN COARSE FINE)

    Good:
        the same, with tag-column = "COARSE"
    """
    return Fault(
        f"no column answers the gold's main one, {quoted(main)}, so all of that counts as missed",
        f"To score only one of the gold's columns, name it: --gold {setting}={visible(other)}.",
        main,
    )


def refuse_beside_copy(
    reading: Reading, choice: Choice, layers: Layers, unreadable: Sequence[str]
) -> None:
    """Refuse output whose main column may only repeat the gold, if it adds an unreadable one."""
    gold, main = reading.template, layers[choice.kind]
    added = [name for name in unreadable if gold and name not in gold.fields]
    if not (gold and main and added):
        return
    is_copy = _is_copy(main, choice.kind, gold)
    if is_copy or (is_copy is None and main.name == gold.layers.get(choice.kind)):
        wanted, advice = "labels", ""
        if choice.kind != LABELS:
            wanted, advice = "tags such as B-PER", " For spans or quotes, give --format spans."
        raise CannotJudge(
            f"{reading.path} may only repeat the gold in {quoted(main.name)}, and have its "
            f"predictions in {quoted(added[0])}, which does not hold {wanted}. Name the one to "
            f"score in `{choice.setting}`.{advice}"
        )


def is_for_other_side(reading: Reading, setting: str, name: str) -> bool:
    """Whether a setting that names a column which this file lacks may be meant for the other side.

    The gold is read first, so it is the system output that reports a name which neither has.
    """
    if setting in reading.side.own_keys:
        return False
    if not reading.side.is_output:
        return reading.side.is_gold
    gold = reading.template
    if gold is None or not gold.layers:
        return False
    is_gold_column_number = name.isdecimal() and len(name) < 4 and 0 < int(name) <= len(gold.fields)
    return is_gold_column_number or name.casefold() in {field.casefold() for field in gold.fields}


def _new_layers(choice: Choice, layers: Layers) -> Layers:
    """A layer for each column that has none."""
    new: Layers = {}
    for column in choice.columns:
        if column not in layers.values():
            layer = f"{choice.kind}:{column.name}"
            # Where columns have moved, a column's number may be the name of another's layer.
            new[f"{layer} (new)" if layer in layers else layer] = column
    return new


def _pair(choice: Choice, template: Summary) -> Layers:
    """The template's layers, each with the column of its name, or else of its place and labels."""
    if choice.kind not in template.layers:
        return {}
    fields = {
        layer: field for layer, field in template.layers.items() if kind_of(layer) == choice.kind
    }
    headed = {each.name.casefold(): each for each in choice.columns if not each.name.isdigit()}
    layers: Layers = {choice.kind: None}
    layers |= {layer: headed.get(field.casefold()) for layer, field in fields.items()}
    places = _same_places(choice.columns, fields)
    # Each layer that is left is offered every column that it could be, and the best go first.
    offers = []
    for layer in (each for each, column in layers.items() if not column):
        labels = template.labels.get(layer, set())
        for column in choice.columns:
            shared = _label_overlap(labels, column.labels)
            is_in_place = places.get(layer) is column
            stays = is_in_place and bool(shared or not (labels and column.labels))
            is_usual = layer == choice.kind and column is choice.usual
            is_same = bool(shared and len(fields) > 1 and _is_copy(column, layer, template))
            if shared or is_in_place or is_usual:
                rank = is_same, stays, shared, is_in_place, is_usual, column.index
                offers.append((rank, layer, column))
    taken = set(layers.values())
    for _, layer, column in sorted(offers, key=lambda offer: offer[0], reverse=True):
        if not layers[layer] and column not in taken:
            layers[layer] = column
            taken.add(column)
    return layers


def _same_places(columns: Sequence[Column], fields: dict[str, str]) -> dict[str, Column | None]:
    """For each layer whose column had no heading, the column that stands where it stood."""
    numbers = {layer: int(field) for layer, field in fields.items() if field.isdecimal()}
    if len(numbers) == len(columns):
        return dict(zip(sorted(numbers, key=numbers.__getitem__), columns, strict=True))
    by_number = {column.index + 1: column for column in columns}
    return {layer: by_number.get(number) for layer, number in numbers.items()}


def _is_copy(column: Column, layer: str, template: Summary) -> bool | None:
    """Whether the column repeats the template's layer. None where that cannot be told."""
    if column.digest is None or layer not in template.digests:
        return None
    return column.digest() == template.digests[layer]


def _label_overlap(one: set[str], other: set[str]) -> float:
    """The share of all their labels that both have."""
    return len(one & other) / len(one | other) if one else 0.0


class _PredictionFinder:
    """Finds the predictions in system output, which may hold a copy of the gold beside them."""

    def __init__(self, reading: Reading, choice: Choice, gold: Summary) -> None:
        self._path = reading.path
        self._setting: str = reading.settings.value(choice.setting) or ""
        self._choice = choice
        self._gold = gold
        self._gold_fields = {field.casefold() for field in gold.fields}

    def layers(self) -> Layers:
        choice, main = self._choice, self._choice.kind
        if choice.named and not self._may_be_gold(choice.named):
            return {main: choice.named}
        layers: Layers = {main: choice.named} if choice.named else _pair(choice, self._gold)
        if not layers:
            return {main: self._only(list(choice.columns))}
        # By layer: the added columns that could hold its predictions.
        rivals: dict[str, list[Column]] = {}
        for column in self._added(layers):
            layer = max(layers, key=lambda each: self._similarity(column, each))
            if self._may_predict(column, layer, layers[layer]):
                rivals.setdefault(layer, []).append(column)
        chosen = {layer: self._best(layer, layers[layer], rivals[layer]) for layer in rivals}
        # Beside predictions that it has added, the gold's own columns are only carried over.
        has_added = any(column is not layers[layer] for layer, column in chosen.items())
        for layer, paired in layers.items():
            is_carried_over = paired and has_added and self._is_copy(paired, layer) is not False
            if paired and not (is_carried_over or paired in chosen.values()):
                chosen.setdefault(layer, paired)
        return {main: None, **chosen}

    def _may_be_gold(self, named: Column) -> bool:
        """Whether the setting names a column of the gold too, which this one may only repeat."""
        main = self._choice.kind
        if main not in self._gold.layers:
            return False
        if self._setting.isdigit():
            return named.index < len(self._gold.fields) and bool(self._is_copy(named, main))
        return named.name.casefold() == self._gold.layers[main].casefold()

    def _is_numbered(self) -> bool:
        return all(column.name.isdigit() for column in self._choice.columns)

    def _is_copy(self, column: Column, layer: str) -> bool | None:
        return _is_copy(column, layer, self._gold)

    def _added(self, layers: Layers) -> list[Column]:
        """The columns that the gold lacks, or leaves empty."""
        choice, gold = self._choice, self._gold
        main = layers[choice.kind]
        repeats_gold = main and main.labels and self._is_copy(main, choice.kind)
        layer_of = {column: layer for layer, column in layers.items()}
        added = []
        for column in choice.columns:
            layer = layer_of.get(column)
            if is_named_prediction(column.name):
                is_added = column.name != gold.layers[choice.kind]
            elif layer:
                is_added = bool(repeats_gold and column.labels and gold.labels.get(layer) == set())
            elif self._is_numbered():
                is_added = choice.width != len(gold.fields) or column.name not in gold.fields
            else:
                is_added = column.name.casefold() not in self._gold_fields
            if is_added:
                added.append(column)
        return added

    def _similarity(self, column: Column, layer: str) -> tuple[bool, int, float, bool]:
        """A sort key: how likely the column is to answer this layer of the gold."""
        field = self._gold.layers[layer]
        return (
            not is_named_prediction(field),
            len(_words(column.name) & _words(field)),
            _label_overlap(self._gold.labels.get(layer, set()), column.labels),
            layer == self._choice.kind,
        )

    def _may_predict(self, column: Column, layer: str, paired: Column | None) -> bool:
        """Whether an added column could hold the predictions in place of the one that is `paired`
        with the layer."""
        if paired is None or is_named_prediction(column.name):
            return True
        if is_named_gold(column.name):
            return False
        if self._is_copy(column, layer):  # Beside another copy, it may be a perfect model's.
            return bool(self._is_copy(paired, layer)) and not self._is_numbered()
        if column.labels & (self._gold.labels.get(layer) or paired.labels):
            return True
        # With no label in common it is something else, unless the other is only the gold again.
        stands_before = self._is_numbered() and column.index < paired.index
        is_copy = self._is_copy(paired, layer) is not False or is_named_gold(paired.name)
        if not column.labels:
            return is_copy or (self._is_numbered() and not stands_before)
        return is_copy and not stands_before

    def _best(self, layer: str, paired: Column | None, rivals: list[Column]) -> Column | None:
        """The column of predictions, among the rivals and a `paired` one that is no copy."""
        labels = self._gold.labels.get(layer, set())
        rivals = [
            each
            for each in rivals
            if each.labels & labels or is_named_prediction(each.name) or self._is_numbered()
        ] or rivals
        if paired and paired not in rivals and not self._is_copy(paired, layer):
            is_golds_field = paired.name.casefold() in self._gold_fields
            if self._is_numbered() or not is_golds_field:
                rivals = sorted([*rivals, paired], key=lambda each: each.index)
        return self._only(rivals)

    def _only(self, columns: list[Column]) -> Column | None:
        """With no headings, predictions come last, as conlleval has them."""
        if self._is_numbered():
            return columns[-1] if columns else None
        by_name = {column.name: column for column in columns}
        has_telling_names = any(
            is_named_prediction(name) or is_named_gold(name) for name in by_name
        )
        if not (has_telling_names or self._choice.kind in self._gold.layers):
            return self._choice.usual
        name = prediction_field(self._path, list(by_name), (), self._choice.setting)
        return None if name is None else by_name[name]


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name.casefold())) - {"tag", "tags", "label", "labels"}
