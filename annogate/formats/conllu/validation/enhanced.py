"""Levels 2 and 3, for the enhanced graph in DEPS."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache, partial

import numpy as np

from annogate.formats.conllu import cells
from annogate.formats.conllu.faults import ud_format, ud_guideline
from annogate.formats.conllu.layout import DEPS
from annogate.formats.conllu.reporting import Test
from annogate.formats.conllu.rows import EMPTY, NUMBER, RANGE, opens_group
from annogate.formats.conllu.trees import node_rows
from annogate.formats.conllu.validation.labels import RELATIONS, ROOT_HINT
from annogate.formats.conllu.validation.parsed import Parsed
from annogate.treebank import DEPENDENCIES, NO_HEAD, ROOT, Flags, Graph, universal
from annogate.wording import counted, quoted

_HEAD = re.compile(rf"(?:0|{NUMBER})(?:\.{NUMBER})?")
# A relation, a subtype, a case marker in any script, and a case. "é" stands for any letter or
# mark beyond ASCII that is not a capital.
_RELATION = re.compile("[a-z]+(?::[a-z]+)?(?::[a-zé]+(?:_[a-zé]+)*)?(?::[a-z]+)?")
_MARKER_CATEGORIES = ("Ll", "Lm", "Lo", "Mn", "Mc", "Me")

_test = partial(Test, ud_format)
_SORT = "Sort them by head and then by relation, or run `annogate lint --fix`."
_HEAD_HINT = "Write the id of a word or an empty node of this sentence, or 0."
_GAPS = "A treebank shows gapping either by empty nodes or by orphan, throughout."
_INVALID = _test("invalid-deps", "Write head:relation, with | between two of them.")
_INVALID_HEAD = _test("invalid-ehead", _HEAD_HINT)
_UNKNOWN_HEAD = _test("unknown-ehead", _HEAD_HINT)
_SELF_LOOP = _test("deps-self-loop", _HEAD_HINT)
_INVALID_RELATION = _test(
    "invalid-edeprel", "Write relation:subtype:marker:case in lower case, or some of them."
)
_UNKNOWN_RELATION = _test("unknown-eudeprel", "Start with one of UD's relations, or ref.")
_UNSORTED = _test("unsorted-deps", _SORT)
_UNSORTED_RELATIONS = _test("unsorted-deps-2", _SORT)
_REPEATED = _test("repeated-deps", "Write it once.")
_UNCONNECTED = _test("unconnected-egraph", "DEPS must hold the whole graph, basic edges included.")
_SOMETIMES = _test("edeps-only-sometimes", "Fill in DEPS in every sentence, or in none.")
_ZERO = Test(ud_guideline, "enhanced-0-is-not-root", ROOT_HINT)
_ROOT = Test(ud_guideline, "enhanced-root-is-not-0", ROOT_HINT)
_ORPHAN = Test(ud_guideline, "eorphan-after-empty-node", _GAPS)
_EMPTY_NODE = Test(ud_guideline, "empty-node-after-eorphan", _GAPS)
_COPIES = Test(ud_guideline, "edeps-identical-to-basic-trees", "Write _ in DEPS, or enhance them.")


def check_format(parsed: Parsed) -> None:
    rows, report, graph = parsed.rows, parsed.report, parsed.words.graph
    among = (rows.kinds != RANGE) & parsed.is_sound(DEPS)
    parsed.faulty[DEPS] |= report.cells(rows[DEPS], _edges, among)
    nodes = node_rows(rows)
    edge_rows = nodes[graph.dependents]
    is_sound = parsed.is_sound(DEPS)[edge_rows]
    for test, flags, problem in (
        (_UNKNOWN_HEAD, graph.heads == NO_HEAD, "has a head in DEPS that the sentence lacks"),
        (_SELF_LOOP, graph.heads == graph.dependents, "is its own head in DEPS"),
    ):
        for row in dict.fromkeys(edge_rows[flags & is_sound].tolist()):
            report.at(test, row, f"{report.word(row)} {problem}", rows[DEPS][row])
            parsed.faulty[DEPS][row] = True

    has_graph = np.zeros(len(parsed.is_tree), np.bool_)
    has_graph[rows.sentences[edge_rows]] = True
    has_graph[rows.sentences[rows.kinds == EMPTY]] = True
    if not has_graph.any():
        return
    if len(others := rows.starts[:-1][has_graph != has_graph[0]]):
        problem = "has no enhanced graph" if has_graph[0] else "has an enhanced graph"
        problem = f"this sentence {problem}, unlike the first"
        if len(others) > 1:
            problem += f"; {counted(len(others), 'sentence')} differ from it"
        report.once(_SOMETIMES, others.tolist(), problem)
    has_graph[rows.sentences[parsed.faulty[DEPS]]] = False
    loose = np.sort(nodes[~_reached(graph, len(nodes)) & has_graph[rows.sentences[nodes]]])
    for row in loose[opens_group(rows.sentences[loose])].tolist():
        report.at(_UNCONNECTED, row, f"no path in DEPS leads from the root to {report.word(row)}")


def _edges(cell: str) -> Iterator[tuple[Test, str]]:
    if not all(":" in part for part in cells.parts(cell)):
        yield _INVALID, f"has {quoted(cell)} in DEPS, which is not a list of edges"
        return
    edges = cells.edges(cell)
    for head, relation in edges:
        if not _HEAD.fullmatch(head):
            yield _INVALID_HEAD, f"has the head {quoted(head)} in DEPS, which is not an id"
            return
        if test := _relation_fault(relation):
            what = "well formed" if test is _INVALID_RELATION else "one of UD's"
            yield test, f"has the relation {quoted(relation)} in DEPS, which is not {what}"
    if len(edges) < 2:
        return
    ordered = sorted(edges, key=cells.edge_order)
    if [head for head, _ in edges] != [head for head, _ in ordered]:
        yield _UNSORTED, "has the heads in DEPS out of order"
    elif edges != ordered:
        yield _UNSORTED_RELATIONS, "has the relations to one head out of order in DEPS"
    if len(set(edges)) < len(edges):
        yield _REPEATED, "has the same edge twice in DEPS"


@lru_cache(maxsize=4096)
def _relation_fault(relation: str) -> Test | None:
    shape = [
        "é" if not each.isascii() and unicodedata.category(each) in _MARKER_CATEGORIES else each
        for each in relation
    ]
    if not _RELATION.fullmatch("".join(shape)):
        return _INVALID_RELATION
    return None if universal(relation) in (*RELATIONS, "ref") else _UNKNOWN_RELATION


def _reached(graph: Graph, size: int) -> Flags:
    """The nodes that some path leads to from the root."""
    order = np.argsort(graph.heads, kind="stable")
    below = graph.dependents[order].tolist()
    starts = graph.heads[order].searchsorted(np.arange(size + 1)).tolist()
    reached = bytearray(size)
    waiting = graph.dependents[graph.heads == ROOT].tolist()
    while waiting:
        node = waiting.pop()
        if not reached[node]:
            reached[node] = True
            waiting += below[starts[node] : starts[node + 1]]
    return np.frombuffer(reached, np.bool_)


def check_guidelines(parsed: Parsed) -> None:
    rows, report, words = parsed.rows, parsed.report, parsed.words
    graph = words.graph
    edge_rows = node_rows(rows)[graph.dependents]
    is_sound = parsed.is_sound(DEPS)[edge_rows]
    relations = graph.relations.mapped(universal)
    is_root, from_root = relations.among("root"), graph.heads == ROOT
    for test, flags, problem in (
        (_ZERO, from_root & ~is_root, "has the head 0 in DEPS, with a relation other than root"),
        (_ROOT, is_root & ~from_root, "has the relation root in DEPS, with a head other than 0"),
    ):
        for row in edge_rows[flags & is_sound].tolist():
            report.at(test, row, f"{report.word(row)} {problem}", rows[DEPS][row])

    orphans = np.sort(edge_rows[relations.among("orphan")])
    empties = np.flatnonzero(rows.kinds == EMPTY)
    if len(orphans) and len(empties):
        for row in orphans[orphans >= empties[0]].tolist():
            problem = f"is an orphan in DEPS, but line {rows.lines[empties[0]]} has an empty node"
            report.at(_ORPHAN, row, f"{report.word(row)} {problem}", "orphan")
        if orphans[0] < empties[0]:
            problem = f"this is an empty node, but line {rows.lines[orphans[0]]} has orphan in DEPS"
            report.at(_EMPTY_NODE, int(empties[0]), problem)

    basic = words.columns[DEPENDENCIES]
    if (
        words.size
        and np.array_equal(graph.dependents, np.arange(words.size))
        and np.array_equal(graph.heads, words.heads)
        and np.array_equal(graph.relations.codes_in(basic), basic.codes)
    ):
        problem = "DEPS only repeats the basic tree, in every sentence"
        report.at_line(_COPIES, int(words.lines[0]), problem)
