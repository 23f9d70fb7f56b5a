"""Level 2, for the cells of a row: tags, features, relations, the root and MISC."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Final

import numpy as np

from annogate.formats.conllu import cells
from annogate.formats.conllu.faults import ud_advice, ud_format
from annogate.formats.conllu.layout import DEPREL, DEPS, FEATS, HEAD, LEMMA, MISC, UPOS, XPOS
from annogate.formats.conllu.reporting import Test
from annogate.formats.conllu.rows import EMPTY, RANGE, opens_group
from annogate.formats.conllu.trees import is_unattached
from annogate.formats.conllu.validation.parsed import Parsed
from annogate.treebank import ROOT, UNSPECIFIED, universal
from annogate.wording import listed, quoted

TAGS: Final = frozenset(
    {
        "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN",
        "PUNCT", "SCONJ", "SYM", "VERB", "X",
    }
)  # fmt: skip
RELATIONS: Final = frozenset(
    {
        "acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "clf", "compound",
        "conj", "cop", "csubj", "dep", "det", "discourse", "dislocated", "expl", "fixed", "flat",
        "goeswith", "iobj", "list", "mark", "nmod", "nsubj", "nummod", "obj", "obl", "orphan",
        "parataxis", "punct", "reparandum", "root", "vocative", "xcomp",
    }
)  # fmt: skip
ROOT_HINT: Final = "The relation root goes with the head 0, and only with it."
_VALUE = "[A-Z0-9][A-Za-z0-9]*"
FEATURE: Final = re.compile(rf"([A-Z][A-Za-z0-9]*(?:\[[a-z0-9]+\])?)=({_VALUE}(?:,{_VALUE})*)")
_RELATION = re.compile("[a-z]+(?::[a-z]+)?")
_ATTRIBUTES = {
    name.lower(): name
    for name in ("SpaceAfter", "Lang", "Translit", "LTranslit", "Gloss", "LId", "LDeriv", "Ref")
}
"""Those of MISC that UD holds to one spelling and one value."""

_test = partial(Test, ud_format)
_SORT = "Sort them alphabetically, ignoring case, or run `annogate lint --fix`."
_UNKNOWN_TAG = _test("unknown-upos", f"Use one of {', '.join(sorted(TAGS))}.")
_INVALID_FEATURE = _test(
    "invalid-feature", "Write Name=Value, in English letters and digits, each with a capital."
)
_UNSORTED_FEATURES = _test("unsorted-features", _SORT)
_UNSORTED_VALUES = _test("unsorted-feature-values", _SORT)
_REPEATED_FEATURE = _test("repeated-feature", "Write it once, with commas between its values.")
_REPEATED_VALUE = _test("repeated-feature-value", "Write each value once.")
_INVALID_RELATION = _test(
    "invalid-deprel", "Write a relation and at most one subtype, in lower case: nsubj:pass."
)
_UNKNOWN_RELATION = _test("unknown-udeprel", "Use one of UD's 37 relations, or a subtype of one.")
_NO_HEAD = _test("invalid-head", "Write the id of its head, or 0 for the root.")
_ROOTS = _test("multiple-roots", "Attach it to the first root, or split the sentence.")
_FILLED_TOKEN = _test("mwt-nonempty-field", "Write _ there, and annotate its words.")
_FILLED_EMPTY = _test("empty-node-nonempty-field", "Write _ there, and attach it in DEPS.")
_REPEATED_MISC = _test("repeated-misc", "Write it once.")
_SPACE_VALUE = _test("spaceafter-value", "Write SpaceAfter=No, or leave it out.")
_OLD_SPACE = _test("nospaceafter-yes", "Write SpaceAfter=No.")
_SPACE_IN_TOKEN = _test("spaceafter-mwt-node", "Move it to the line of the multiword token.")
_SPACE_ON_EMPTY = _test("spaceafter-empty-node", "Delete it: an empty node is not in the text.")
_EMPTY_PART = Test(ud_advice, "empty-misc", "Delete the extra |.")
_EMPTY_KEY = Test(ud_advice, "empty-misc-key", "Write Name=Value.")
_MISC_SPACE = Test(ud_advice, "misc-extra-space", "Delete the space.")
_MISC_TYPO = Test(ud_advice, "misc-attr-typo", "Tools know only that spelling.")


def check(parsed: Parsed) -> None:
    rows, report = parsed.rows, parsed.report
    is_range, is_empty = rows.kinds == RANGE, rows.kinds == EMPTY
    for test, flags, what, headings in (
        (
            _FILLED_TOKEN,
            is_range,
            "multiword token",
            (LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS),
        ),
        (_FILLED_EMPTY, is_empty, "empty node", (HEAD, DEPREL)),
    ):
        for heading in headings:
            allowed = (UNSPECIFIED, "Typo=Yes") if heading == FEATS else (UNSPECIFIED,)
            for row in np.flatnonzero(flags & ~rows[heading].among(*allowed)).tolist():
                cell = rows[heading][row]
                problem = f"the {what} {report.word(row)} has {quoted(cell)} in {heading}"
                report.at(test, row, problem, cell)

    is_tagged = parsed.is_word | (is_empty & ~rows[UPOS].among(UNSPECIFIED))
    for heading, judge, among in (
        (UPOS, _tag, is_tagged),
        (FEATS, _features, ~is_range),
        (DEPREL, _relation, parsed.is_word),
        (MISC, _misc, True),
    ):
        if heading in rows.columns:
            faulty = report.cells(rows[heading], judge, among & parsed.is_sound(heading))
            parsed.faulty[heading] |= faulty
    if HEAD in rows.columns:
        _check_roots(parsed)
    _check_space_after(parsed)


def _tag(cell: str) -> Iterator[tuple[Test, str]]:
    if cell not in TAGS:
        yield _UNKNOWN_TAG, f"has the tag {quoted(cell)}, which is not one of UD's"


def _relation(cell: str) -> Iterator[tuple[Test, str]]:
    if not _RELATION.fullmatch(cell):
        yield _INVALID_RELATION, f"has the relation {quoted(cell)}, which is not well formed"
    elif universal(cell) not in RELATIONS:
        yield _UNKNOWN_RELATION, f"has the relation {quoted(cell)}, which is not one of UD's"


def _features(cell: str) -> Iterator[tuple[Test, str]]:
    features = cells.parts(cell)
    if invalid := [each for each in features if not FEATURE.fullmatch(each)]:
        yield _INVALID_FEATURE, f"has a feature that is not well formed: {quoted(invalid[0])}"
        return
    if repeated := _repeated([each.partition("=")[0] for each in features]):
        yield _REPEATED_FEATURE, f"has {listed(repeated)} more than once"
    elif features != sorted(features, key=str.lower):
        yield _UNSORTED_FEATURES, "has its features out of order"
    for name, _, written in (each.partition("=") for each in features if "," in each):
        values = written.split(",")
        if repeated := _repeated(values):
            yield _REPEATED_VALUE, f"has {name}={repeated[0]} more than once"
        elif values != sorted(values, key=str.lower):
            yield _UNSORTED_VALUES, f"has the values of {name} out of order"


def _repeated(names: list[str]) -> list[str]:
    if len(set(names)) == len(names):
        return []
    return [name for name, count in Counter(names).items() if count > 1]


def _misc(cell: str) -> Iterator[tuple[Test, str]]:
    keys = []
    for part in cells.parts(cell):
        key, equals, value = part.partition("=")
        if not part:
            yield _EMPTY_PART, "has an empty attribute in MISC"
        elif not key:
            yield _EMPTY_KEY, f"has an attribute with no name: {quoted(part)}"
        elif key != key.strip() or value != value.strip():
            yield _MISC_SPACE, f"has a space around the name or value of {quoted(part)}"
        elif part == "NoSpaceAfter=Yes":
            yield _OLD_SPACE, "has NoSpaceAfter=Yes"
        elif key == "SpaceAfter" and equals and value != "No":
            yield _SPACE_VALUE, f"has {quoted(part)}"
        elif usual := _ATTRIBUTES.get(key.lower()):
            keys.append(key)
            if key != usual:
                yield _MISC_TYPO, f"has {quoted(key)}, where UD writes {usual}"
    for key in _repeated(keys):
        if key in _ATTRIBUTES.values():
            yield _REPEATED_MISC, f"has {key} more than once"


def _check_roots(parsed: Parsed) -> None:
    rows, report = parsed.rows, parsed.report
    loose = np.flatnonzero(is_unattached(rows) & parsed.is_word)
    for row in loose[opens_group(rows.sentences[loose])].tolist():
        report.at(_NO_HEAD, row, f"{report.word(row)} has no head")
    roots = parsed.word_rows[parsed.words.heads == ROOT]
    extra = roots[~opens_group(rows.sentences[roots])]
    for row in extra.tolist():
        report.at(_ROOTS, row, f"{report.word(row)} is a second root of its sentence")
    parsed.is_tree[rows.sentences[extra]] = False


def _check_space_after(parsed: Parsed) -> None:
    rows, report = parsed.rows, parsed.report
    is_joined = rows[MISC].where(cells.has_no_space_after)
    for test, flags, what in (
        (_SPACE_IN_TOKEN, parsed.token_rows != np.arange(len(is_joined)), "in a multiword token"),
        (_SPACE_ON_EMPTY, rows.kinds == EMPTY, "an empty node"),
    ):
        for row in np.flatnonzero(is_joined & flags).tolist():
            problem = f"{report.word(row)} has {cells.NO_SPACE_AFTER}, but is {what}"
            report.at(test, row, problem, cells.NO_SPACE_AFTER)
