"""CorefUD's chains: brackets in the `Entity` of each word's MISC."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct, structs

from annogate import limits
from annogate.formats.chains import checked_chains, faults
from annogate.formats.faults import syntax
from annogate.formats.reading import Reading
from annogate.model import MENTION, Chains, Entity, Span
from annogate.treebank import NO_HEAD, ROOT, Treebank
from annogate.wording import quoted

_USUAL_FIELDS = "eid-etype-head-other"
_BRACKET = re.compile(r"\((?P<opening>[^()]++)(?P<single>\))?|(?P<closing>[^()]++)\)")
_PART = re.compile(r"(.+)\[(\d{1,9})/(\d{1,9})\]")

_Node = tuple[int, int]
"""In text order: how many words come before it, then an empty node's index or else `_WORD`."""
_WORD = 1 << 62


class _Mention(Struct):
    chain: str
    head: str
    """As it is written: the number of the head among the mention's nodes, from 1."""
    parts: list[tuple[_Node, _Node]]
    """The first and the last node of each continuous part."""


def read_chains(
    treebank: Treebank,
    reading: Reading,
    of_words: Mapping[int, str],
    of_empty_nodes: Mapping[int, str],
    document_starts: Sequence[int],
    fields: str | None,
) -> tuple[Chains, list[int]]:
    """The chains of a file, and the line of each mention.

    The mappings give the value of `Entity` by the index of the word or empty node that has it.
    `document_starts` has the first sentence of each `# newdoc`, and `fields` is the value of
    `# global.Entity`.
    """
    nodes = _Nodes(treebank)
    values = {(word, _WORD): value for word, value in of_words.items()}
    values |= {nodes.empty[index]: value for index, value in of_empty_nodes.items()}
    documents: defaultdict[int, list[tuple[_Node, str]]] = defaultdict(list)
    for node, value in sorted(values.items()):
        documents[nodes.document_of(node, document_starts)].append((node, value))

    mentions: list[Entity] = []
    ids, own_ids, heads, lines, zeros = [], [], [], [], {}
    for number, cells in documents.items():
        for each in _Brackets(nodes, reading, fields or _USUAL_FIELDS).read(cells):
            head = _head(each, nodes, reading)
            if head[1] != _WORD:
                zeros[len(mentions)] = nodes.dependencies(head[1])
            mentions.append(nodes.entity(each.parts))
            heads.append(nodes.span(head))
            own_ids.append(each.chain)
            ids.append(f"{number} {each.chain}")
            lines.append(nodes.line(each.parts[0][0]))
    chains = checked_chains(
        mentions, own_ids, treebank.text, lambda fault, n: reading.report(fault, lines[n])
    )
    return structs.replace(chains, ids=ids, heads=heads, zeros=zeros), lines


class _Nodes:
    """The words and empty nodes of a treebank, as one sequence."""

    def __init__(self, treebank: Treebank) -> None:
        self._treebank = treebank
        self._offsets: list[int] = treebank.offsets.tolist()
        self._sentence_starts: list[int] = treebank.sentence_starts.tolist()
        self.empty: list[_Node] = [
            (self._sentence_starts[each.sentence] + each.after, index)
            for index, each in enumerate(treebank.empty_nodes)
        ]
        self._edges: defaultdict[int, list[int]] = defaultdict(list)
        words = len(treebank.forms)
        for edge in (treebank.graph.dependents >= words).nonzero()[0].tolist():
            self._edges[int(treebank.graph.dependents[edge]) - words].append(edge)

    def document_of(self, node: _Node, document_starts: Sequence[int]) -> int:
        return bisect_right(document_starts, self._sentence(node))

    def line(self, node: _Node) -> int:
        word, empty = node
        treebank = self._treebank
        return int(treebank.lines[word]) if empty == _WORD else treebank.empty_nodes[empty].line

    def form(self, node: _Node) -> str:
        word, empty = node
        treebank = self._treebank
        return treebank.forms[word] if empty == _WORD else treebank.empty_nodes[empty].cells[0]

    def span(self, node: _Node) -> Span:
        """An empty node has no text, so it is placed on the word before it in its sentence."""
        word = node[0]
        if node[1] != _WORD and self._treebank.empty_nodes[node[1]].after:
            word -= 1
        return self._offsets[word], self._offsets[word + 1] - 1

    def nth(self, parts: Sequence[tuple[_Node, _Node]], number: int) -> _Node | None:
        """A mention's node, counted from 0."""
        for first, last in parts:
            words, empty = self._between(first, last)
            if number < len(words) + len(empty):
                return sorted([*((word, _WORD) for word in words[: number + 1]), *empty])[number]
            number -= len(words) + len(empty)
        return None

    def entity(self, parts: Sequence[tuple[_Node, _Node]]) -> Entity:
        """The mention's words are its span. Its empty nodes are named in its label, so that it
        differs from a mention of the same words without them."""
        spans: list[Span] = []
        names = []
        for first, last in parts:
            words, empty = self._between(first, last)
            if words:
                start, end = self._offsets[words[0]], self._offsets[words[-1] + 1] - 1
                if spans and spans[-1][1] + 1 == start:  # Parts that touch are one span.
                    start = spans.pop()[0]
                spans.append((start, end))
            for node in empty:
                own = self._treebank.empty_nodes[node[1]]
                side = "leading" if not own.after or (words and node[0] == words[0]) else "empty"
                names.append(f"{side} node .{own.id.partition('.')[2]}")
        label = f"{MENTION} {'with' if spans else 'of'} {', '.join(names)}" if names else MENTION
        return Entity.from_spans(spans or [self.span(parts[0][0])], label)

    def dependencies(self, empty: int) -> frozenset[tuple[str, str]]:
        """An empty node's DEPS: each head's id, with the relation."""
        treebank = self._treebank
        first = self._sentence_starts[treebank.empty_nodes[empty].sentence]
        found = set()
        for edge in self._edges.get(empty, ()):
            head = int(treebank.graph.heads[edge])
            if head >= len(treebank.forms):
                name = treebank.empty_nodes[head - len(treebank.forms)].id
            else:
                name = "0" if head in (ROOT, NO_HEAD) else str(head - first + 1)
            found.add((name, treebank.graph.relations[edge]))
        return frozenset(found)

    def _between(self, first: _Node, last: _Node) -> tuple[range, list[_Node]]:
        words = range(first[0], last[0] + 1 if last[1] == _WORD else last[0])
        return words, self.empty[bisect_left(self.empty, first) : bisect_right(self.empty, last)]

    def _sentence(self, node: _Node) -> int:
        if node[1] != _WORD:
            return self._treebank.empty_nodes[node[1]].sentence
        return bisect_right(self._sentence_starts, node[0]) - 1


class _Brackets:
    """Pairs the brackets of one document."""

    def __init__(self, nodes: _Nodes, reading: Reading, fields: str) -> None:
        self._nodes, self._reading = nodes, reading
        names = fields.strip().split("-")
        self._id_field = next((names.index(name) for name in ("eid", "GRP") if name in names), 0)
        self._head_field = names.index("head") if "head" in names else None
        self._open: defaultdict[str, list[tuple[_Node, str]]] = defaultdict(list)
        """By id, with any part number: where each open bracket is, and the head that it gives."""
        self._unfinished: defaultdict[str, list[_Mention]] = defaultdict(list)
        self._mentions: list[_Mention] = []

    def read(self, cells: list[tuple[_Node, str]]) -> list[_Mention]:
        for node, value in cells:
            self._read_cell(node, value)
        unclosed = [(node, name) for name, stack in self._open.items() for node, _ in stack]
        unclosed += [(m.parts[0][0], m.chain) for each in self._unfinished.values() for m in each]
        for node, name in sorted(unclosed):
            fault = faults.unclosed_mention(name, self._nodes.form(node))
            self._reading.report(fault, self._nodes.line(node))
        return sorted(self._mentions, key=lambda each: each.parts)

    def _read_cell(self, node: _Node, value: str) -> None:
        if _BRACKET.sub("", value) or not value:
            fault = syntax(
                f"Entity={quoted(value)} is not a row of brackets",
                "Write (e1-person-1 to open a mention, e1) to close it, or (e1-person-1) for both.",
                mark="Entity=",
            )
            self._reading.lose(value, fault, self._nodes.line(node))
            return
        for opening, single, closing in _BRACKET.findall(value):
            name = closing
            if opening:
                attributes = dict(enumerate(opening.split("-")))
                name = attributes.get(self._id_field, "")
                head = "" if self._head_field is None else attributes.get(self._head_field, "")
                self._open[name].append((node, head))
            if single or closing:
                self._close(name, node)

    def _close(self, name: str, last: _Node) -> None:
        part = _PART.fullmatch(name)
        chain, number, parts = (part[1], int(part[2]), int(part[3])) if part else (name, 1, 1)
        begun = self._unfinished[chain]
        earlier = next((each for each in reversed(begun) if len(each.parts) == number - 1), None)
        opened = self._open[name].pop() if self._open[name] else None
        if opened is None or (number != 1 and earlier is None):
            fault = faults.unopened_mention(name, self._nodes.form(last))
            self._reading.report(fault, self._nodes.line(last))
            return
        mention = earlier or _Mention(chain, opened[1], [])
        if earlier:
            begun.remove(earlier)
        mention.parts.append((opened[0], last))
        if number < parts:
            begun.append(mention)
        else:
            self._mentions.append(mention)


def _head(mention: _Mention, nodes: _Nodes, reading: Reading) -> _Node:
    """With none given it is the first node, as in CorefUD's scorer."""
    first, written = mention.parts[0][0], mention.head
    if written in ("", "1"):
        return first
    is_number = written.isdecimal() and len(written) <= limits.NUMBER_DIGITS and int(written) > 0
    if is_number and (head := nodes.nth(mention.parts, int(written) - 1)):
        return head
    fault = syntax(
        f"the head of this mention of {quoted(mention.chain)} is {quoted(written)}, which is not "
        "the number of one of its words",
        "Count the head among the mention's own words, from 1.",
        f"head {written} {nodes.form(first)}",
    )
    reading.report(fault, nodes.line(first))
    return first
