"""Seeded corpora. Each kind is a function that writes one of a given size into a folder."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from . import (
    awkward,
    brat,
    changes,
    conll,
    coreference,
    dependencies,
    exports,
    inline_xml,
    pubannotation,
    tables,
    trees,
)

KINDS: dict[str, Callable[[Path, int], None]] = {
    "brat": brat.plain,
    "brat-events": brat.with_events,
    "brat-annotators": brat.annotators,
    "brat-splits": brat.splits,
    "brat-non-ascii": awkward.non_ascii,
    "brat-huge": awkward.huge,
    "brat-tiny": awkward.tiny,
    "brat-chained": awkward.chained,
    "brat-piled": awkward.piled,
    "brat-misquoted": awkward.misquoted,
    "brat-faulty": awkward.faulty,
    "pubannotation": pubannotation.write,
    "conll-entities": conll.entities,
    "conll-chunks": conll.chunks,
    # A neural tagger starts one entity in a hundred wrongly, and a weak chunker one chunk in six.
    "conll-tagger": partial(conll.model_output, shape=conll.SKEWED, slip_chance=0.012),
    "conll-chunker": partial(conll.model_output, shape=conll.CHUNKS, slip_chance=0.16),
    "conll-submissions": conll.submissions,
    "conllu": dependencies.write,
    "conll-2012": coreference.conll_2012,
    "clusters": coreference.clusters,
    "xml": inline_xml.write,
    "xml-training": inline_xml.with_training,
    "treebank": trees.treebank,
    "treeform": trees.course,
    "table-classes": tables.classes,
    "table-clusters": tables.clusters,
    "prodigy": partial(exports.json_lines, exports.prodigy_record),
    "spacy": partial(exports.json_lines, exports.spacy_record),
    "doccano": partial(exports.json_lines, exports.doccano_record),
    "tokens": partial(exports.json_lines, exports.tokens_record),
    "label-studio": exports.label_studio,
    "pubtator": exports.pubtator,
    "git-one-document": changes.one_document,
    "git-every-document": changes.every_document,
    "git-old-faults": changes.old_faults,
    "git-rewritten": changes.rewritten,
    "git-one-sentence": changes.one_sentence,
    "git-worse-model": changes.worse_model,
}
