"""Building links that refer to other links, in whatever order they are written."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Generic, TypeVar

from msgspec import Struct

from annogate import limits
from annogate.findings import Fault
from annogate.formats.faults import over_limit
from annogate.model import Annotation, Link

_Key = TypeVar("_Key", bound=Hashable)


class Unbuilt(Struct, Generic[_Key]):
    too_large: list[tuple[_Key, Fault]]
    blocked: dict[_Key, str]
    """Each with the id that it waits for."""
    circular: list[_Key]
    """One of each circle in which every link waits for the next."""


def build_links(
    pending: Mapping[_Key, tuple[str, Sequence[str]]],
    known: dict[str, Annotation],
    build: Callable[[_Key], Link],
) -> Unbuilt[_Key]:
    """Build each link once its targets are `known`. `pending` gives its own id and theirs."""
    too_large = []
    waiting_for: defaultdict[str, list[_Key]] = defaultdict(list)
    sizes: dict[str, tuple[int, int]] = {}  # By id: how deep a link is, and its number of parts.
    ready = list(pending)[::-1]
    # How many of each link's targets are known, so that a link that waits resumes from there.
    found = dict.fromkeys(pending, 0)
    while ready:
        key = ready.pop()
        name, ids = pending[key]
        while found[key] < len(ids) and ids[found[key]] in known:
            found[key] += 1
        if found[key] < len(ids):
            waiting_for[ids[found[key]]].append(key)
            continue
        target_depths, target_parts = zip(*[sizes.get(each, (0, 1)) for each in ids], strict=True)
        depth, parts = max(target_depths) + 1, sum(target_parts)
        if fault := _too_large(depth, parts):
            too_large.append((key, fault))
            continue
        made = build(key)
        if known.setdefault(name, made) is made:
            sizes[name] = depth, parts
        ready += waiting_for.pop(name, ())
    waiting = {key: name for name, keys in waiting_for.items() for key in keys}
    blocked = {key: waiting[key] for key in pending if key in waiting}
    circular = _circles(blocked, {pending[key][0]: key for key in blocked})
    return Unbuilt(too_large, blocked, list(circular))


def _too_large(depth: int, parts: int) -> Fault | None:
    hint = "Split it into smaller ones."
    if depth > limits.EVENT_DEPTH:
        return over_limit("the nesting of events or relations here", limits.EVENT_DEPTH, hint)
    if parts > limits.EVENT_PARTS:
        return over_limit("the number of this annotation's parts", limits.EVENT_PARTS, hint)
    return None


def _circles(blocked: dict[_Key, str], key_of: dict[str, _Key]) -> Iterator[_Key]:
    walk_of: dict[_Key, _Key] = {}
    for start in blocked:
        current: _Key | None = start
        while current is not None and current not in walk_of:
            walk_of[current] = start
            current = key_of.get(blocked[current])
        if current is not None and walk_of[current] == start:
            yield current
