"""Holds a file to its DTD: one finding for each cause, at the element that is at fault."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from lxml import etree

from annogate.findings import Fault
from annogate.formats.xml import faults
from annogate.formats.xml.attributes import local_name
from annogate.formats.xml.parsing import XmlFile
from annogate.wording import listed, quoted, suggestion

_Located = tuple[etree._Element, Fault]
_CHILD_NOT_ALLOWED = re.compile(r"Element (\S+) is not declared in")
_ATTRIBUTE = re.compile(r"attribute (\S+)")
_LONGEST_MESSAGE = 240
_SAMPLE_STEP = 61
_MANY_FAULTS = 2000


def validate(file: XmlFile) -> None:
    if not file.grammar or (declarations := file.grammar.declarations) is None:
        return
    log, root, expected = file.reading.side.log, file.root, file.doctype.root
    if expected and expected.rpartition(":")[2] != _tag(root):
        problem = f"the root is <{_tag(root)}>, but the DOCTYPE names <{expected}>"
        log.add(faults.dtd(problem, "Make the two agree."), file.place(root))
    crowded = _crowded(file, declarations)
    explainer = _Explainer(declarations)
    for part in _parts(root, crowded):
        for element, fault in explainer.faults(part):
            log.add(fault, file.place(element))


def _crowded(file: XmlFile, declarations: etree.DTD) -> set[etree._Element]:
    """The elements that have thousands of faulty children, and their ancestors.

    For each error, lxml counts the siblings before it, which takes quadratic time. The children
    of these are therefore validated one by one, and they themselves only once those are corrected.
    """
    found: set[etree._Element] = set()
    for parent in reversed(file.parents):
        if len(parent) >= _MANY_FAULTS and parent not in found:
            sample = islice(parent, 0, None, _SAMPLE_STEP)
            faulty = sum(bool(_errors(declarations, child)) for child in sample)
            if faulty * _SAMPLE_STEP > _MANY_FAULTS:
                found.update([parent, *parent.iterancestors()])
    return found


def _parts(element: etree._Element, crowded: set[etree._Element]) -> Iterator[etree._Element]:
    if element not in crowded:
        yield element
        return
    for child in element:
        yield from _parts(child, crowded)


def _errors(declarations: etree.DTD, part: etree._Element) -> list[etree._LogEntry]:
    """libxml2's errors. For a part of a file, those about ids and namespaces are left out, since
    they may be declared outside it."""
    if declarations.validate(part):
        return []
    return [
        each
        for each in declarations.error_log.filter_from_errors()
        if part.getparent() is None
        or not (each.type_name == "DTD_UNKNOWN_ID" or "attribute xmlns" in each.message)
    ]


def _tag(element: etree._Element) -> str:
    return local_name(element.tag)


class _Explainer:
    """Rewords libxml2's errors, which blame a parent for its child and repeat one cause."""

    def __init__(self, declarations: etree.DTD) -> None:
        self._declarations = declarations
        self._children: dict[etree._Element, dict[str, list[etree._Element]]] = {}
        self._explained: set[tuple[etree._Element, str]] = set()

    def faults(self, part: etree._Element) -> Iterator[_Located]:
        errors = [
            (self._element_at(part, entry.path or ""), entry.type_name, entry.message.strip())
            for entry in _errors(self._declarations, part)
        ]
        unknown = {element for element, kind, _ in errors if kind == "DTD_UNKNOWN_ELEM"}
        for element, kind, message in errors:
            if kind == "DTD_UNKNOWN_ELEM":
                name = _tag(element)
                problem = f"<{name}> is not declared in the DTD"
                yield element, _fault(element, problem, suggestion(name, self._elements), name)
            elif element not in unknown:
                located = self._explain(element, kind, message, unknown)
                yield from (each for each in located if each[0] not in unknown)

    def _explain(
        self, element: etree._Element, kind: str, message: str, unknown: set[etree._Element]
    ) -> list[_Located]:
        if kind == "DTD_NOT_PCDATA":
            return [_misplaced(child, element) for child in element]
        if child := _CHILD_NOT_ALLOWED.match(message):
            if not self._is_new(element, f"<{child[1]}>"):
                return []
            return [_misplaced(each, element) for each in self._named(element).get(child[1], [])]
        if kind == "DTD_CONTENT_MODEL":
            if not unknown.isdisjoint(element):
                return []
        elif attribute := _ATTRIBUTE.search(message):
            if not self._is_new(element, attribute[1]):
                return []
            if fault := self._attribute_fault(element, kind, attribute[1]):
                return [(element, fault)]
        if len(message) > _LONGEST_MESSAGE:
            message = message[:_LONGEST_MESSAGE] + "…"
        problem = f"<{_tag(element)}> breaks the DTD: {message}"
        return [(element, _fault(element, problem, "Correct the element, or else the DTD."))]

    def _attribute_fault(self, element: etree._Element, kind: str, name: str) -> Fault | None:
        tag, value = _tag(element), element.get(name)
        declared = self._elements.get(tag, {})
        values = declared.get(name, [])
        if kind == "DTD_UNKNOWN_ATTRIBUTE":
            hint = suggestion(name, declared) or "Remove it, or declare it in the DTD."
            return _fault(element, f"<{tag}> takes no attribute {quoted(name)}", hint, name)
        if kind == "DTD_MISSING_ATTRIBUTE":
            hint = f"Add it, as one of: {listed(values)}." if values else "Add it."
            return _fault(element, f"<{tag}> lacks its required attribute {quoted(name)}", hint)
        if value is not None and values and value not in values:
            problem = f"{name} of <{tag}> is {quoted(value)}, not one of {listed(values)}"
            return _fault(element, problem, suggestion(value, values), value)
        return None

    def _is_new(self, element: etree._Element, cause: str) -> bool:
        is_new = (element, cause) not in self._explained
        self._explained.add((element, cause))
        return is_new

    @cached_property
    def _elements(self) -> dict[str, dict[str, list[str]]]:
        """The declared elements, their attributes, and the values that those are limited to."""
        return {
            element.name or "": {each.name or "": each.values() for each in element.attributes()}
            for element in self._declarations.iterelements()
        }

    def _element_at(self, element: etree._Element, path: str) -> etree._Element:
        """Follows a path such as `/doc/d[2]`. XPath would scan the siblings for every error."""
        for step in path.split("/")[2:]:
            name, _, index = step.rpartition(":")[2].rstrip("]").partition("[")
            children = self._named(element).get(name, [])
            if len(children) < int(index or 1):
                break
            element = children[int(index or 1) - 1]
        return element

    def _named(self, parent: etree._Element) -> dict[str, list[etree._Element]]:
        if parent not in self._children:
            self._children[parent] = named = {"*": list(parent)}
            for child in parent:
                named.setdefault(_tag(child), []).append(child)
        return self._children[parent]


def _misplaced(child: etree._Element, parent: etree._Element) -> _Located:
    problem = f"<{_tag(child)}> is not allowed inside <{_tag(parent)}>"
    return child, _fault(child, problem, "Move it out, or remove one of the two tags.")


def _fault(element: etree._Element, problem: str, hint: str, mark: str = "") -> Fault:
    return faults.dtd(problem, hint, element.text or "", mark or f"<{_tag(element)}")
