"""`fail-on = "new"`: telling the faults that a change brought from those that the base has."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice

from msgspec import structs

from annogate.findings import Finding
from annogate.formats.failures import ruled_subjects
from annogate.matching.documents import DocumentPair
from annogate.paths import split_suffix

# A span that is out of place is one fault, whichever of these rules words it.
_SAME_FAULT = dict.fromkeys(("offsets-shifted", "impossible-offsets"), "text-mismatch")

_Key = tuple[str, str, str]
_Anchor = tuple[int, int] | None


def follow_documents(
    past: list[Finding],
    paths: Mapping[str, str],
    documents: Sequence[DocumentPair],
    texts: Collection[int],
) -> list[Finding]:
    """Move the base's findings to the paths and ids that their documents have now.
    `paths` are those known to have moved, and `texts` has the checksum of each of today's texts."""
    pairs = [(old, new) for old, new in documents if old and new]
    stems = {split_suffix(old.path)[0]: split_suffix(new.path)[0] for old, new in pairs}
    names = {old.name: new.name or "" for old, new in pairs if old.name}
    for finding in past:
        stem = split_suffix(finding.path)[0]
        by_stem = stems.get(stem, stem) + finding.path[len(stem) :]
        finding.path = paths.get(finding.path, by_stem)
        finding.document = names.get(finding.document, finding.document)
        # An offset tells two like faults apart only while the text stays as it was.
        if finding.anchor and finding.anchor[0] not in texts:
            finding.anchor = None
    return past


def mark_preexisting(
    findings: Iterable[Finding],
    past: Iterable[Finding],
    labels: Collection[str] = (),
    pools: Mapping[str, str] | None = None,
) -> None:
    """Excuse each finding that the past has too. One old fault excuses one present one.

    A fault stays old when its annotation is given another of the `labels`, and when it moves among
    files to which `pools` gives the same name.
    """
    names = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    # A whole label, as a fault's subject spells one. With no labels, it matches nothing.
    any_label = re.compile(rf"(?<![^\s(-])(?:{names})(?![^\s(=])" if labels else "(?!)")

    def keys(finding: Finding) -> list[_Key]:
        rule = _SAME_FAULT.get(finding.rule, finding.rule)
        pool = (pools or {}).get(finding.path)
        home = (pool, "") if pool else (finding.path, finding.document)
        subjects = ruled_subjects(structs.replace(finding, rule=rule))
        if finding.mark not in labels:  # Otherwise the label is what is wrong.
            subjects = [any_label.sub("", subject) for subject in subjects]
        return [(*home, subject) for subject in subjects]

    unused: defaultdict[_Key, Counter[_Anchor]] = defaultdict(Counter)
    for finding in past:
        for key in keys(finding):
            unused[key][_anchor(finding)] += 1
    # Those with a place go first, so that their old selves are not spent on look-alikes.
    for finding in sorted(findings, key=lambda each: _anchor(each) is None):
        taken = [_take(unused[key], _anchor(finding)) for key in keys(finding)]
        if all(taken):
            finding.severity, finding.excused = "warning", True


def _take(anchors: Counter[_Anchor], anchor: _Anchor) -> bool:
    """Use up the old fault at that very place, or else one that has no place. A finding that has
    no place itself takes any."""
    for each in (anchor, None) if anchor else (None, *islice(anchors, 1)):
        if each in anchors:
            anchors[each] -= 1
            if not anchors[each]:
                del anchors[each]
            return True
    return False


def _anchor(finding: Finding) -> _Anchor:
    """A finding that stands for several faults has no one place."""
    return finding.anchor if len(finding.subjects) == 1 else None
