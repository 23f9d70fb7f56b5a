"""Running every shared check on one document."""

from annogate.findings import Log
from annogate.formats.faults import missing_companion
from annogate.model import ENTITIES, Document, kind_of
from annogate.rules.guidelines import check_guidelines
from annogate.rules.links import check_links
from annogate.rules.overlaps import check_overlaps
from annogate.rules.reporting import span_layers
from annogate.rules.spans import check_duplicates, check_spans
from annogate.rules.types import check_added_types, check_types
from annogate.settings import Settings


def lint_document(document: Document, settings: Settings, log: Log) -> None:
    has_types = document.inventory or settings.types
    if has_types or settings.relation_types:
        check_types(document, settings, log)
    if document.lacks_text_file and document.text is None:
        next_step = "Add it to the folder and to git, or delete this file."
        log.add(missing_companion(str(document.text_path), "the text", next_step), document.place)
    is_tagged = document.tags or document.words
    for layer in span_layers(document):
        if has_types and layer is not document:
            check_added_types(layer, settings, log)
        if settings.guideline:
            check_guidelines(layer, settings.guideline, log)
        # Spans that are read from tags can neither repeat nor overlap.
        is_sound = (layer.segmented and is_tagged) or not (layer.entities or layer.links)
        if is_sound or kind_of(layer.layer) != ENTITIES:
            continue
        misplaced = () if layer.segmented else check_spans(layer, log)
        if len(layer.entities) > 1 or layer.links:
            check_duplicates(layer, log)
            check_overlaps(layer, misplaced, settings, log)
    if document.inventory and document.links:
        check_links(document, document.inventory, log)
