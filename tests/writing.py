"""Test data, written by the formats' own writers."""

from annogate.formats.brat.writing import entity_line
from annogate.formats.registry import format_named
from annogate.formats.writing import writer_of


def standoff(text, entities):
    return "".join(f"{entity_line(n, each, text)}\n" for n, each in enumerate(entities, 1))


def files_of(format_name, documents, stem):
    return dict(writer_of(format_named(format_name)).files(documents, stem))
