"""Merging a JSON file: finding its records, however they are laid out."""

import re
from bisect import bisect_right
from itertools import islice

from annogate.formats.list_merging import is_run, units_of
from annogate.formats.merging import CannotMerge, Job, Three
from annogate.formats.records.merging_spans import is_annotation
from annogate.formats.records.merging_values import RecordMerger, ValueMerger, parsed
from annogate.formats.records.verbatim import Node, refilled, roots
from annogate.formats.shared_runs import line_end

_LIST_OPENING = re.compile(r"\s*\[\s*(?=\{)")
_LONGEST_CLOSING = 1_000
_FIRST_LINE = re.compile(r"\S.*")


def merge(job: Job) -> dict[str, str]:
    texts, merger = job.texts(job.path), ValueMerger(job)
    if all(map(_has_a_record_on_each_line, texts)):
        records = RecordMerger(merger, None).merge(units_of(texts, _lines, line_end))
    elif all(_is_list_of_records(each, job) for each in texts if each):
        return {job.path: _merge_list_of_records(texts, merger)}
    else:
        nodes = texts.map(_roots)
        if all(len(each) <= 1 for each in nodes):
            merged = merger.value(nodes.map(lambda x: x[0] if x else None), None, "the file")
            return {job.path: f"{merged}\n" if merged else ""}
        if any(len(each) == 1 and isinstance(each[0].value, list) for each in nodes):
            raise CannotMerge("its records are in one list in some versions, and not in others")
        records = RecordMerger(merger, None).merge(nodes.map(lambda side: [x.source for x in side]))
    return {job.path: "".join(each if is_run(each) else f"{each}\n" for each in records)}


def _is_list_of_records(text: str, job: Job) -> bool:
    opening = _LIST_OPENING.match(text)
    if not (opening and text[-_LONGEST_CLOSING:].rstrip().endswith("]")):
        return False
    first = next(roots(text, opening.end()))
    return isinstance(first, Node) and not is_annotation(first, job.settings)


def _merge_list_of_records(texts: Three[str], merger: ValueMerger) -> str:
    inner = texts.map(lambda text: text[text.find("[") + 1 : text.rfind("]")])
    ends = [*(each.start for each in _roots(inner.base)[1:]), len(inner.base)]
    units = units_of(inner, _sources, lambda _, at: ends[bisect_right(ends, at)])
    records = [each.strip(", \t\r\n") for each in RecordMerger(merger, None).merge(units)]
    # The first two records show how the list is laid out.
    text = texts.ours or texts.theirs
    *_, last = (x for x in islice(roots(text, text.find("[") + 1), 2) if isinstance(x, Node))
    own = inner.ours or inner.theirs
    closing = own[-_LONGEST_CLOSING:].removeprefix(own[-_LONGEST_CLOSING:].rstrip())
    return refilled(_roots(f"{text[: last.end]}{closing}]"), records) + "\n"


def _sources(text: str) -> list[str]:
    return [each.source for each in _roots(text)]


def _lines(text: str) -> list[str]:
    return text.split("\n")[:-1]


def _has_a_record_on_each_line(text: str) -> bool:
    first = _FIRST_LINE.search(text)
    if first is None:
        return True
    is_alone = _FIRST_LINE.search(text, first.end()) is None
    return (first[0][0] == "{" or not is_alone) and parsed(first[0]) is not None


def _roots(text: str) -> list[Node]:
    found = list(roots(text))
    if any(isinstance(each, int) for each in found):
        raise CannotMerge("a version of it is not valid JSON")
    return [each for each in found if isinstance(each, Node)]
