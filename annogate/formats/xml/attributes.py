"""Which attributes annotate their element, and an account of all else in a file."""

from collections import defaultdict
from functools import cached_property

from lxml import etree

from annogate.formats.summary import checksum
from annogate.formats.xml.parsing import XmlFile
from annogate.model import ATTRIBUTES

_MODALITIES = ("state", "certainty", "type")
_SCHEMA_HINTS = "{http://www.w3.org/2001/XMLSchema-instance}"
_IDS = frozenset({"id", "tid", "eid", "eiid", "sid", "lid", "uid", "uuid"})
_REFERENCES = frozenset({"ref", "refs", "idref", "idrefs", "corresp"})


def modality(element: etree._Element, *, any_attribute: bool) -> dict[str, str]:
    """The attributes whose values `with-attributes` joins to an element's label."""
    for name in _MODALITIES:
        if (value := element.get(name)) is not None:
            return {name: value}
    if not any_attribute:
        return {}
    return {name: value for name, value in sorted(element.items()) if not _is_id(name)}


def _is_id(name: str) -> bool:
    """`id`, `xml:id`, `doc_id`, `eventID`, and TimeML's `tid`, `eid` and the like."""
    lower = name.lower()
    return name.endswith(("ID", "Id")) or lower.endswith(("}id", "_id", "-id")) or lower in _IDS


def is_own_id(name: str) -> bool:
    """Whether it is the id of its own element, where `eventID` and the like may name another."""
    return local_name(name).lower() in _IDS


def local_name(name: object) -> str:
    """A tag or an attribute as lxml spells it, without its namespace."""
    return str(name).rpartition("}")[2]


class Attributes(dict[str, str]):
    """The label of each attribute as lxml spells it, or "" for one that is not scored."""

    def __init__(self, file: XmlFile) -> None:
        self._file = file

    def __missing__(self, name: str) -> str:
        self[name] = local_name(name) if self._is_scored(name) else ""
        return self[name]

    def _is_scored(self, name: str) -> bool:
        reading = self._file.reading
        if reading.settings.tagset:  # Real-MedNLP's other attribute is a note on spelling.
            return name in _MODALITIES
        if _is_id(name) or name.lower() in _REFERENCES or name.startswith(_SCHEMA_HINTS):
            return False
        if reading.template and local_name(name) in reading.template.labels.get(ATTRIBUTES, ()):
            return True
        return name not in self._references

    @cached_property
    def _references(self) -> set[str]:
        """The attributes whose every value is an id of this file. A number could be by chance."""
        items = {item for each in self._file.root.iter() for item in each.items()}
        ids = {value for name, value in items if _is_id(name) and _is_letters_and_number(value)}
        others = {
            name
            for name, value in items
            if not ids.issuperset(word.removeprefix("#") for word in value.split() or [""])
        }
        return {name for name, _ in items} - others


def _is_letters_and_number(value: str) -> bool:
    return value[-1:].isdigit() and not value.isdigit()


class Ignored:
    """The parts of a file that are not scored, by field."""

    def __init__(self) -> None:
        self._values: defaultdict[str, list[str]] = defaultdict(list)

    def add_attribute(self, name: str, value: str) -> None:
        self._values[f"@{local_name(name)}"].append(value)

    def add_element(self, element: etree._Element, text: str) -> None:
        """One that is no entity, with the text that places it."""
        content = f"{sorted(element.items())} {' '.join(text.split())}"
        self._values[f"<{local_name(element.tag)}>"].append(content)

    def add_outside(self, root: etree._Element, documents: set[etree._Element]) -> None:
        waiting = [root]
        while waiting:
            element = waiting.pop()
            if element in documents:
                continue
            text = "".join([element.text or "", *(child.tail or "" for child in element)])
            if text.strip() or element.keys():
                self.add_element(element, text)
            waiting += reversed(element)

    def checksums(self) -> dict[str, int]:
        return {field: checksum("\n".join(each)) for field, each in self._values.items()}
