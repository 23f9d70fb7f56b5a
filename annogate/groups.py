"""The connected parts of a graph."""

from collections import defaultdict
from collections.abc import Iterable


def connected(links: Iterable[tuple[int, int]]) -> list[list[int]]:
    """The groups of numbers that the links join, each in order, and ordered by their first."""
    neighbours: defaultdict[int, list[int]] = defaultdict(list)
    for one, other in links:
        neighbours[one].append(other)
        neighbours[other].append(one)
    groups = []
    for first in sorted(neighbours):
        group, waiting = [], [first]
        while waiting:
            if (number := waiting.pop()) in neighbours:
                group.append(number)
                waiting += neighbours.pop(number)
        if group:
            groups.append(sorted(group))
    return groups
