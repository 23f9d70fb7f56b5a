"""Level 3: what UD's guidelines require of a basic tree in any language."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np

from annogate import limits, treebank
from annogate.formats.conllu import cells
from annogate.formats.conllu.faults import ud_advice, ud_guideline
from annogate.formats.conllu.layout import DEPREL, DEPS, FEATS, MISC, UPOS
from annogate.formats.conllu.reporting import Test
from annogate.formats.conllu.rows import RANGE
from annogate.formats.conllu.validation.labels import ROOT_HINT, TAGS
from annogate.formats.conllu.validation.parsed import Parsed
from annogate.formats.conllu.validation.projectivity import crossings
from annogate.formats.faults import over_limit
from annogate.formats.reading import Reading
from annogate.treebank import ROOT, UNSPECIFIED, Column, Flags, Numbers, universal
from annogate.wording import listed

_NOMINAL_TAGS = ("NOUN", "PROPN", "PRON")
_TAGS_OF = {
    "det": {"DET", "PRON"},
    "nummod": {"NUM", "NOUN", "SYM"},
    "advmod": {"ADV", "ADJ", "CCONJ", "DET", "PART", "SYM"},
    "expl": {"PRON", "DET", "PART"},
    "aux": {"AUX"},
    "cop": {"AUX", "PRON", "DET", "SYM"},
    "case": TAGS - {"PROPN", "ADJ", "PRON", "DET", "NUM", "AUX"},
    "mark": TAGS - {*_NOMINAL_TAGS, "ADJ", "DET", "NUM", "AUX", "INTJ"},
    "cc": {"CCONJ", "SCONJ", "ADP", "ADV", "PART", "PUNCT", "SYM", "X"},
    "punct": {"PUNCT"},
    "fixed": TAGS - {"PROPN"},
}
"""The tags that a word with each relation may have."""

_OF_ANY_WORD = ("goeswith", "fixed", "reparandum", "conj", "punct")
_OF_MARKERS = (*_OF_ANY_WORD, "cc", "advmod", "obl")
_OF_DETERMINERS = (*_OF_MARKERS, "det", "case", "clf", "compound", "flat", "discourse", "parataxis")
_LEAVES = {
    "leaf-aux-cop": (("aux", "cop"), (*_OF_ANY_WORD, "cc")),
    "leaf-mark-case": (("mark", "case"), _OF_MARKERS),
    "leaf-det": (("det",), _OF_DETERMINERS),
    "leaf-clf": (("clf",), _OF_MARKERS),
    "leaf-cc": (("cc",), _OF_ANY_WORD),
    "leaf-fixed": (("fixed",), ("goeswith", "reparandum", "conj", "punct")),
    "leaf-goeswith": (("goeswith",), ()),
    "leaf-punct": (("punct",), ("punct",)),
}
"""By test: the relations of function words, and the few that their own dependents may have."""

_LEFT_TO_RIGHT = ("conj", "fixed", "flat", "goeswith", "appos")
_OF_NOMINALS = ("nsubj", "obj", "iobj", "obl", "vocative", "dislocated", "expl", "nmod")
_OF_PROMOTED = ("conj", "parataxis", "root", "csubj", "ccomp", "advcl", "acl", "reparandum")

_test, _advice = partial(Test, ud_guideline), partial(Test, ud_advice)
_PUNCT_HINT = "Attach it to the highest word nearby that it can reach without crossing an arc."
_PARTS_HINT = "The first part carries the word's annotation. Later parts are X, with _ elsewhere."
_ZERO = _test("0-is-not-root", ROOT_HINT)
_ROOT = _test("root-is-not-0", ROOT_HINT)
_PUNCT_TAG = _test("upos-rel-punct", "Attach it as punct, or tag it SYM if it stands for a word.")
_SUBJECTS = _test(
    "too-many-subjects", "Reattach one. If the predicate is a clause, mark the outer one :outer."
)
_OBJECTS = _test("too-many-objects", "Make one of them iobj, obl, xcomp or conj.")
_OBLIQUE = _test("obl-should-be-nmod", "Use nmod, or attach it to the predicate.")
_PUNCT_OVER = _test("punct-is-nonproj", _PUNCT_HINT)
_PUNCT_UNDER = _test("punct-causes-nonproj", _PUNCT_HINT)
_PARTS_GAP = _test("goeswith-gap", "The parts of a split word must follow one another.")
_PARTS_JOINED = _test("goeswith-nospace", "With no space between them, make the parts one word.")
_PARTS_TYPO = _test("goeswith-missing-typo", "Add the feature Typo=Yes to the first part.")
_PARTS_EDGES = _test("goeswith-edeps", "In DEPS, give a later part only its goeswith.")
_ORPHAN = _advice("orphan-parent", "An orphan's head stands in for an elided predicate.")
_FIXED_GAP = _advice("fixed-gap", "The words of a fixed expression usually follow one another.")
_NO_EXTPOS = _advice("fixed-without-extpos", "Give the tag of the whole expression in ExtPos.")
_FOREIGN = _advice("flat-foreign-upos-feats", "Tag it X with Foreign=Yes alone, or parse it.")
_NO_PRONTYPE = _advice("pron-det-without-prontype", "Add PronType to its features.")
_NO_MOOD = _advice("verbform-fin-without-mood", "Add Mood to its features.")


def check(reading: Reading, parsed: Parsed) -> None:
    if UPOS not in parsed.rows.columns or DEPREL not in parsed.rows.columns:
        return
    words = parsed.words
    for sentence in np.flatnonzero(np.diff(words.sentence_starts) > limits.TREE_NODES).tolist():
        fault = over_limit("this sentence's length", limits.TREE_NODES, "Split it.")
        reading.report(fault, int(words.lines[words.sentence_starts[sentence]]))
        parsed.is_tree[sentence] = False
    trees = _Trees(parsed)
    trees.check_roots()
    trees.check_tags()
    trees.check_directions()
    trees.check_arguments()
    trees.check_leaves()
    trees.check_split_words()
    trees.check_punctuation()
    trees.advise_on_structure()
    _advise_on_features(parsed)


class _Trees:
    """Each array has one item for each word."""

    def __init__(self, parsed: Parsed) -> None:
        self._parsed, self._report, words = parsed, parsed.report, parsed.words
        self._rows: list[int] = parsed.word_rows.tolist()
        self._whole_relations = words.columns[treebank.DEPENDENCIES]
        self._relations = self._whole_relations.mapped(universal)
        self._upos, self._features = words.columns[treebank.UPOS], words.columns[treebank.FEATURES]
        self._is_root: Flags = words.heads == ROOT
        self._heads = words.heads.clip(0)
        self._has_tag = parsed.is_sound(UPOS)[parsed.word_rows]
        self._is_checked: Flags = parsed.is_tree[words.sentence_of_words]
        self._is_checked &= parsed.is_sound(DEPREL)[parsed.word_rows]
        # A word that heads a fixed expression is judged by the tag of the whole.
        external = self._features.mapped(partial(cells.value_of, "ExtPos"))
        self._has_external_tag = external.where(bool)
        both = Column.of([*self._upos.values, *external.values])
        external_codes = len(self._upos.values) + external.codes
        self._tags = both.take(np.where(self._has_external_tag, external_codes, self._upos.codes))

    def _are(self, *relations: str) -> Flags:
        """The words that have one of these relations, among those that can be checked."""
        return self._relations.among(*relations) & self._is_checked

    def _have(self, feature: str) -> Flags:
        return self._features.where(lambda cell: feature in cells.parts(cell))

    def _under(self, heads: Flags) -> Flags:
        """The dependents of these words."""
        flags: Flags = heads[self._heads] & self._is_checked & ~self._is_root
        return flags

    def _dependent_counts(self, dependents: Flags) -> Numbers:
        """How many of these dependents each word has."""
        return np.bincount(self._heads[dependents & ~self._is_root], minlength=len(self._rows))

    def _each(self, flags: Flags) -> Iterator[tuple[int, str]]:
        for word in np.flatnonzero(flags).tolist():
            yield word, self._name(word)

    def _name(self, word: int) -> str:
        return self._report.word(self._rows[word])

    def _at(self, test: Test, word: int, problem: str, mark: str = "") -> None:
        self._report.at(test, self._rows[word], problem, mark or self._whole_relations[word])

    def _by_head(self, dependents: Flags) -> dict[int, list[int]]:
        groups = defaultdict(list)
        for word in np.flatnonzero(dependents & ~self._is_root).tolist():
            groups[int(self._heads[word])].append(word)
        return groups

    def check_roots(self) -> None:
        is_named_root = self._are("root")
        for word, name in self._each(self._is_root & self._is_checked & ~is_named_root):
            self._at(_ZERO, word, f"{name} has the head 0, but is {self._relations[word]}")
        for word, name in self._each(is_named_root & ~self._is_root):
            self._at(_ROOT, word, f"{name} has the relation root, but its head is not 0")
        self._is_checked &= is_named_root == self._is_root

    def check_tags(self) -> None:
        tags, has_tag = self._tags, self._has_tag.copy()
        is_split = self._dependent_counts(self._are("goeswith")) > 0
        for relation, allowed in _TAGS_OF.items():
            choice = f"one of {', '.join(sorted(allowed))}" if len(allowed) > 1 else min(allowed)
            hint = f"Change the relation or the tag. A word that is {relation} is {choice}."
            test = _test(f"rel-upos-{relation}", hint)
            wrong = self._are(relation) & has_tag & tags.among(*TAGS - allowed)
            if relation == "advmod":
                wrong &= ~is_split
            has_tag &= ~wrong
            for word, name in self._each(wrong):
                self._at(test, word, f"{name} is {relation}, but is tagged {tags[word]}")
        is_mark = tags.among("PUNCT") & has_tag & self._is_checked
        for word, name in self._each(is_mark & ~self._are("punct", "root")):
            self._at(_PUNCT_TAG, word, f"{name} is tagged PUNCT, but is {self._relations[word]}")

    def check_directions(self) -> None:
        precedes = np.arange(len(self._rows)) < self._heads
        for relation in _LEFT_TO_RIGHT:
            hint = f"Make the first word the head, and attach the others to it as {relation}."
            test = _test(f"right-to-left-{relation}", hint)
            for word, name in self._each(self._are(relation) & precedes):
                head = self._name(self._heads[word])
                self._at(test, word, f"{name} is {relation} of {head}, which comes after it")

    def check_arguments(self) -> None:
        is_outer = self._whole_relations.where(lambda each: each.endswith(":outer"))
        is_subject = self._are("nsubj", "csubj")
        for test, flags, noun in (
            (_SUBJECTS, is_subject & ~is_outer, "subjects"),
            (_OBJECTS, self._are("obj"), "objects"),
        ):
            for head, own in self._by_head(
                flags & self._under(self._dependent_counts(flags) > 1)
            ).items():
                names = listed(map(self._name, own), 4)
                form = self._parsed.words.forms[head]
                self._at(test, head, f"{self._name(head)} has {len(own)} {noun}: {names}", form)
        is_predicate = self._dependent_counts(is_subject | self._are("cop")) > 0
        is_nominal = self._upos.among(*_NOMINAL_TAGS) & self._are(*_OF_NOMINALS) & ~is_predicate
        for word, name in self._each(self._are("obl") & self._under(is_nominal)):
            noun = self._name(self._heads[word])
            self._at(_OBLIQUE, word, f"{name} is obl of {noun}, a nominal that is no predicate")

    def check_leaves(self) -> None:
        negates = self._are("advmod") & self._tags.among("PART", "ADV") & self._have("Polarity=Neg")
        # A possessive determiner refers to someone, who may be described further.
        describes = self._are("acl", "appos", "nmod") & self._under(self._have("Poss=Yes"))
        for test_id, (relations, allowed) in _LEAVES.items():
            hint = "Attach it to the content word above, or change the relation of its head."
            wrong = self._under(self._are(*relations)) & ~self._are(*allowed)
            if "punct" not in relations:
                wrong &= ~negates
            if "det" in relations:
                wrong &= ~describes
            test = _test(test_id, hint)
            for word, name in self._each(wrong):
                head, relation = self._heads[word], self._relations[word]
                problem = f"which is {self._relations[head]} and takes no such dependent"
                self._at(test, word, f"{name} is {relation} of {self._name(head)}, {problem}")

    def check_split_words(self) -> None:
        parsed, rows = self._parsed, self._parsed.rows
        is_part = self._are("goeswith") & (np.arange(len(self._rows)) > self._heads)
        if not is_part.any():
            return
        has_features = not self._features.among(UNSPECIFIED).all()
        is_typo = self._have("Typo=Yes")
        is_typo |= rows[FEATS].among("Typo=Yes")[parsed.token_rows[parsed.word_rows]]
        is_joined = rows[MISC].where(cells.has_no_space_after)[parsed.word_rows]
        for head, parts in self._by_head(is_part).items():
            name, form = self._name(head), parsed.words.forms[head]
            if parts[-1] - head != len(parts):
                self._at(_PARTS_GAP, head, f"other words lie between the parts of {name}", form)
            elif is_joined[head : parts[-1]].any():
                self._at(_PARTS_JOINED, head, f"no space lies between the parts of {name}", form)
            if has_features and not is_typo[head]:
                self._at(_PARTS_TYPO, head, f"{name} is split, but lacks Typo=Yes", form)
        for test_id, column, expected in (
            ("goeswith-lemma", parsed.words.columns[treebank.LEMMAS], UNSPECIFIED),
            ("goeswith-upos", self._upos, "X"),
            ("goeswith-feats", self._features, UNSPECIFIED),
        ):
            for word, name in self._each(is_part & ~column.among(expected)):
                problem = f"{name} is a later part of a word, but has {column[word]}"
                self._at(_test(test_id, _PARTS_HINT), word, problem, column[word])
        for word, name in self._each(is_part & parsed.is_sound(DEPS)[parsed.word_rows]):
            deps = rows[DEPS][self._rows[word]]
            own = f"{rows.firsts[self._rows[self._heads[word]]]}:{self._whole_relations[word]}"
            if deps not in (UNSPECIFIED, own):
                self._at(_PARTS_EDGES, word, f"{name} is a later part of a word, with other edges")

    def check_punctuation(self) -> None:
        marks = np.flatnonzero(self._are("punct"))
        for mark, skipped, crossed in crossings(self._parsed.words, marks):
            name = self._name(mark)
            if skipped is not None:
                head, other = self._name(self._heads[mark]), self._name(skipped)
                problem = f"{name} is attached to {head} across {other}, which is not below it"
                self._at(_PUNCT_OVER, mark, problem)
            elif crossed is not None:
                arc = f"{self._name(self._heads[crossed])} to {self._name(crossed)}"
                self._at(_PUNCT_UNDER, mark, f"the arc of {name} crosses that from {arc}")

    def advise_on_structure(self) -> None:
        is_not_promoted = self._is_checked & ~self._are(*_OF_PROMOTED)
        for word, name in self._each(self._are("orphan") & self._under(is_not_promoted)):
            relation = self._relations[self._heads[word]]
            self._at(_ORPHAN, word, f"{name} is an orphan of a word that is {relation}")
        others_so_far = np.cumsum(~self._relations.among("punct")).tolist()
        for head, own in self._by_head(self._are("fixed")).items():
            name, form = self._name(head), self._parsed.words.forms[head]
            if others_so_far[own[-1]] - others_so_far[head] > len(own):
                self._at(_FIXED_GAP, head, f"the fixed expression at {name} has a gap", form)
            if not self._has_external_tag[head]:
                self._at(_NO_EXTPOS, head, f"{name} heads a fixed expression with no ExtPos", form)
        is_foreign = self._whole_relations.among("flat:foreign") & self._is_checked
        is_foreign |= self._dependent_counts(is_foreign) > 0
        is_plain = self._upos.among("X") & self._features.among("Foreign=Yes")
        for word, name in self._each(is_foreign & ~is_plain):
            self._at(_FOREIGN, word, f"{name} is in a flat:foreign, but is analysed")


def _advise_on_features(parsed: Parsed) -> None:
    rows, report = parsed.rows, parsed.report
    features = rows[FEATS]
    if features.among(UNSPECIFIED).all():
        return
    is_checked = parsed.is_sound(FEATS) & (rows.kinds != RANGE)
    is_finite = features.where(lambda cell: cells.value_of("VerbForm", cell) == "Fin")
    for test, flags, what, feature in (
        (_NO_PRONTYPE, rows[UPOS].among("PRON", "DET"), "a pronoun or determiner", "PronType"),
        (_NO_MOOD, is_finite, "finite", "Mood"),
    ):
        lacks = ~features.where(partial(cells.value_of, feature))
        for row in np.flatnonzero(flags & lacks & is_checked).tolist():
            report.at(test, row, f"{report.word(row)} is {what}, but has no {feature}")
