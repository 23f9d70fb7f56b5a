"""Splits a file into its documents."""

from lxml import etree
from msgspec import Struct

from annogate.errors import CannotJudge
from annogate.formats.xml import DOCUMENT_TAG, faults
from annogate.formats.xml.attributes import local_name
from annogate.formats.xml.parsing import XmlFile

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"


class Article(Struct, frozen=True):
    element: etree._Element
    name: str | None
    text: str


def articles_of(file: XmlFile) -> list[Article]:
    """The outermost document elements, or else the root. Empty only after a finding."""
    chosen = file.reading.settings.document_tag
    tag = chosen or DOCUMENT_TAG
    elements = [each for each in file.root.iter("{*}" + tag.rpartition(":")[2]) if _is_outer(each)]
    if elements:
        return [Article(each, _id_of(each), _text_of(each)) for each in elements]
    if chosen:
        fault = faults.no_documents(tag, {local_name(each.tag) for each in file.root.iter()})
        if file.reading.side.is_gold:
            raise CannotJudge(f"{file.reading.path}: {fault.message}. {fault.hint}")
        file.reading.lose(file.source, fault)
        return []
    return [Article(file.root, None, _text_of(file.root))]


def _is_outer(element: etree._Element) -> bool:
    return next(element.iterancestors(str(element.tag)), None) is None


def _id_of(element: etree._Element) -> str | None:
    return (element.get("id") or element.get("ID") or element.get(_XML_ID) or "").strip() or None


def _text_of(element: etree._Element) -> str:
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)
