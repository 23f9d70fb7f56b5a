"""Penn brackets: `(S (NP (NN rain)) (VP (VBD fell)))`, on one line or many."""

import re
from collections.abc import Iterator
from weakref import WeakValueDictionary

from annogate.findings import Fault
from annogate.formats.faults import syntax
from annogate.formats.reading import Reading
from annogate.formats.trees import faults
from annogate.formats.trees.building import DocumentBuilder, depths, word_beside_subtree
from annogate.formats.trees.labels import WRAPPERS, Labels, Step
from annogate.formats.trees.passages import SPACE, Passage, cut
from annogate.model import Document
from annogate.wording import counted, quoted

_GAP, _WORD, _CLOSERS = f"[{SPACE}]*+", f"[^{SPACE})]", f"([{SPACE})]*+)"
_PIECE = re.compile(rf"\A{_GAP}({_WORD}*+){_GAP}({_WORD}++(?={_GAP}\)))?{_CLOSERS}(.*)", re.DOTALL)
"""A label, its word if it has just one, the closing brackets, and any bare words."""
_BARE_WORD = re.compile(f"({_WORD}++){_CLOSERS}")
_ESCAPES = "Write a bracket in the text as -LRB- or -RRB-."


def read(reading: Reading) -> Iterator[Document]:
    text = reading.text()
    if text is None:
        return
    before, passages = cut(text)
    reader = _Reader(reading)
    reader.report_outside(before, 1)
    for passage in passages:
        reader.read(passage)
    yield reader.builder.document()


class _Pieces(dict[str, Step]):
    """The step that the text between two opening brackets starts with. Most pieces recur."""

    def __init__(self, labels: Labels) -> None:
        self._labels = labels
        self.unusual: dict[str, list[Step]] = {}
        """The pieces that have bare words, or a node with no label or no child. Each is given with
        its bare words."""

    def __missing__(self, piece: str) -> Step:
        label, word, closers, rest = _PIECE.findall(piece)[0]
        closes = closers.count(")")
        if word:
            step = self._labels.tagged_word(label, word, closes - 1)
        else:
            step = self._labels.phrase(label, closes)
        if rest or not label or (closes and not word):
            self.unusual[piece] = [
                self._labels.bare_word(word, closers.count(")"))
                for word, closers in _BARE_WORD.findall(rest)
            ]
        self[piece] = step
        return step

    def bare_words(self, piece: str) -> list[Step]:
        return self.unusual.get(piece, [])


_IN_USE: WeakValueDictionary[object, _Pieces] = WeakValueDictionary()
"""By their aliases. The two sides of a run have the same words, and so share most pieces."""


class _Reader:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        aliases = reading.settings.label_alias
        key = _Pieces, *aliases.items()
        self._pieces = reading.side.shared(
            key, lambda: _IN_USE.setdefault(key, _Pieces(Labels(aliases)))
        )
        self.builder = DocumentBuilder(reading)

    def read(self, passage: Passage) -> None:
        body, after = passage.text, ""
        if passage.unclosed <= 0:
            end = body.rindex(")") + 1
            body, after = body[:end], body[end:]
        pieces = body.split("(")
        known = self._pieces
        steps = list(map(known.__getitem__, pieces))
        is_usual = not known.unusual or known.unusual.keys().isdisjoint(pieces)
        if not is_usual:
            steps = [step for piece in pieces for step in (known[piece], *known.bare_words(piece))]
        depth_after = depths(steps)
        if min(depth_after) < 0:
            self._reading.report(_surplus(-min(depth_after)), _line_of_surplus(passage))
            self.builder.add(_balanced(steps), passage.line)
        else:
            self._read_trees(steps, depth_after, _Lines(passage.line, pieces, known), is_usual)
        if after:
            self.report_outside(after, passage.line + body.count("\n"))

    def report_outside(self, text: str, line: int) -> None:
        if stray := text.lstrip(SPACE):
            line += text.count("\n", 0, len(text) - len(stray))
            fault = _outside(stray.partition("\n")[0].rstrip(SPACE))
            self._reading.lose(" ".join(stray.split()), fault, line)

    def _read_trees(
        self, steps: list[Step], depth_after: list[int], lines: "_Lines", is_usual: bool
    ) -> None:
        """A tree ends wherever the depth comes back to 0, and at the end of the passage."""
        unclosed, depth_after[-1] = depth_after[-1], 0
        first = 0
        while first < len(steps):
            end = depth_after.index(0, first) + 1
            tree, line = steps[first:end], lines.of(first)
            if tree[0].is_bare:
                if not steps[first - 1].is_bare:
                    self._reading.report(_outside(tree[0].word), line)
            elif unclosed and end == len(steps):
                self._reading.report(_unclosed(unclosed), line)
                self.builder.add(_balanced(tree), line)
            elif not tree[-1].word and all(map(_is_wrapper, tree)):
                self._reading.report(faults.empty_tree(), line)
                self.builder.add([], line)
            else:
                if not is_usual and (found := _first_fault(tree)):
                    self._reading.report(found[1], lines.of(first + found[0]))
                self.builder.add(tree, line)
            first = end


class _Lines:
    """The line of each step of a passage, worked out when one past the first is asked for."""

    def __init__(self, line: int, pieces: list[str], steps_of: _Pieces) -> None:
        self._lines = [line]
        self._pieces = pieces
        self._steps_of = steps_of

    def of(self, index: int) -> int:
        if index >= len(self._lines):
            line = self._lines.pop()
            for piece in self._pieces:
                bare_words = self._steps_of.bare_words(piece)
                self._lines.append(line)
                # Bare words are the last of their piece, so they are found from its end.
                line += piece.count("\n")
                self._lines += reversed(list(_lines_backwards(piece, bare_words, line)))
        return self._lines[index]


def _lines_backwards(piece: str, words: list[Step], line: int) -> Iterator[int]:
    end = len(piece)
    for step in reversed(words):
        start = piece.rindex(step.word, 0, end)
        line -= piece.count("\n", start, end)
        end = start
        yield line


def _first_fault(tree: list[Step]) -> tuple[int, Fault] | None:
    """The first malformed node of a balanced tree, or else its first word out of place."""
    inside = False
    for index, step in enumerate(tree):
        if step.bracket is not None and step.closes:
            problem = f"the node {quoted(f'({step.labels[0].upper()})')} has nothing under it"
            return index, syntax(problem, f"Give it a word, or delete it. {_ESCAPES}")
        if inside and step.bracket == "":
            problem = "a node inside the tree has no label"
            return index, syntax(problem, f"Label it, or delete its brackets. {_ESCAPES}")
        inside = inside or not _is_wrapper(step)
    if (stray := word_beside_subtree(tree)) is not None:
        return stray, faults.word_beside_subtree(tree[stray].word)
    return None


def _is_wrapper(step: Step) -> bool:
    return step.bracket is not None and step.labels[0] in WRAPPERS


def _balanced(steps: list[Step]) -> list[Step]:
    """The steps as one tree, whose root closes at the last of them and no sooner."""
    mended, depth = [], 0
    for number, step in enumerate(steps, 1):
        depth += step.bracket is not None
        closes = depth if number == len(steps) else max(0, min(step.closes, depth - 1))
        mended.append(step.closing(closes))
        depth -= closes
    return mended


def _line_of_surplus(passage: Passage) -> int:
    depth, line = 1, passage.line
    for character in passage.text:
        depth += (character == "(") - (character == ")")
        line += character == "\n"
        if depth < 0:
            break
    return line


def _surplus(number: int) -> Fault:
    problem = f"this tree has {counted(number, 'closing bracket')} too many"
    return syntax(problem, f"Delete the surplus, or restore the opening bracket. {_ESCAPES}")


def _unclosed(number: int) -> Fault:
    problem = f"this tree lacks {counted(number, 'closing bracket')}"
    return syntax(problem, f"Close it, or check whether the file was cut short. {_ESCAPES}")


def _outside(text: str) -> Fault:
    hint = "Delete it, or start its line with # to make it a comment."
    return syntax(f"{quoted(text)} stands outside any tree", hint, text, text)
