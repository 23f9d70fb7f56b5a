"""TreeForm's XML: nested `syntacticstructure` elements, each labelled by its `text` child."""

from collections.abc import Iterator

from lxml.etree import _Element

from annogate.formats.faults import syntax
from annogate.formats.reading import Reading
from annogate.formats.trees import faults
from annogate.formats.trees.building import DocumentBuilder, word_beside_subtree
from annogate.formats.trees.labels import Labels, Step
from annogate.formats.xml.parsing import XmlFile, open_xml
from annogate.model import Document
from annogate.wording import quoted

_NODE = "syntacticstructure"


def read(reading: Reading) -> Iterator[Document]:
    if (file := open_xml(reading)) is None:
        return
    root = file.root
    sentences = list(root.iter("sentence"))
    if not sentences and (top := next(root.iter(_NODE), None)) is not None:
        sentences = [top if (parent := top.getparent()) is None else parent]
    if not sentences:
        problem = f"the root is {quoted(str(root.tag))}, with no TreeForm tree in it"
        fault = syntax(problem, "Save the tree from TreeForm again.")
        reading.lose(file.source, fault, file.line(root))
        return
    builder, labels = DocumentBuilder(reading), Labels(reading.settings.label_alias)
    for sentence in sentences:
        steps, lines = _steps(sentence, labels, file)
        if not steps:
            reading.report(faults.empty_tree(), file.line(sentence))
        elif (stray := word_beside_subtree(steps)) is not None:
            reading.report(faults.word_beside_subtree(steps[stray].word), lines[stray])
        builder.add(steps, file.line(sentence))
    yield builder.document()


def _steps(
    sentence: _Element, labels: Labels, file: XmlFile
) -> tuple[list[Step], list[int | None]]:
    """A sentence's steps, and the line of each."""
    steps: list[Step] = []
    lines: list[int | None] = []
    # Each node goes with the number of phrases that close after it.
    roots = [sentence] if sentence.tag == _NODE else sentence.findall(_NODE)
    waiting = [(node, 0) for node in reversed(roots)]
    while waiting:
        node, closes = waiting.pop()
        label, children = _label(node, file), node.findall(_NODE)
        lines.append(file.line(node))
        if not children:
            steps.append(labels.bare_word(label, closes))
        elif len(children) == 1 and children[0].find(_NODE) is None:
            steps.append(labels.tagged_word(label, _label(children[0], file), closes))
        else:
            steps.append(labels.phrase(label))
            waiting.append((children.pop(), closes + 1))
            waiting += [(child, 0) for child in reversed(children)]
    return steps, lines


def _label(node: _Element, file: XmlFile) -> str:
    text = node.find("text")
    written = None if text is None else text.get("text")
    if written is None:
        problem = f'a {_NODE} has no <text text="..."> child to label it'
        file.reading.report(syntax(problem, "Save the tree from TreeForm again."), file.line(node))
        return ""
    if not (label := " ".join(written.split())):
        file.reading.report(faults.blank_node(), file.line(node))
    return label
