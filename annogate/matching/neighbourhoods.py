"""Annotations in groups. Where labels must agree, two annotations match only within a group."""

from collections.abc import Collection, Hashable, Sequence
from operator import attrgetter
from typing import Any

from annogate.model import Annotation, Entity, Link

_START = attrgetter("start")


class Neighbourhoods:
    """Entities of one label are in a group if a chain of overlaps joins them. Links of one label
    are, if their arguments are in the same groups."""

    __slots__ = ("_firsts",)

    def __init__(self, annotations: Sequence[Annotation]) -> None:
        self._firsts: dict[Entity, Entity] = {}
        """For each entity that does not open its group, the one that does."""
        groups: dict[str, tuple[Entity, int]] = {}  # By label: the last one's first, and its end.
        for entity in sorted(_entities_in(annotations), key=_START):
            group = groups.get(entity.label)
            if group is None or entity.start > group[1]:
                groups[entity.label] = entity, entity.end
            else:
                self._firsts[entity] = group[0]
                groups[entity.label] = group[0], max(entity.end, group[1])

    def of(self, annotation: Annotation) -> Hashable:
        if isinstance(annotation, Entity):
            return self._firsts.get(annotation, annotation)
        return annotation.label, frozenset(map(self.of, annotation.targets))


def _entities_in(annotations: Sequence[Any]) -> Collection[Entity]:
    """They are all entities, or all links."""
    if isinstance(annotations[0], Entity):
        return annotations
    targets = {target for each in annotations for target in each.targets}
    nested = [each for each in targets if isinstance(each, Link)]
    return targets.difference(nested).union(_entities_in(nested)) if nested else targets
