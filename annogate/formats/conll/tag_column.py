"""From one column of tags to its entities and its findings."""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import TypeAlias

import numpy as np
from msgspec import Struct, structs

from annogate.findings import Fault, Finding
from annogate.formats.conll import faults
from annogate.formats.conll.decoding import (
    UNKNOWN_TYPE,
    UNREAD,
    Chunks,
    Decoder,
    Numbers,
    Vocabulary,
    by_code,
)
from annogate.formats.conll.packed import EntityArrays
from annogate.formats.conll.tags import GOES_ON, UNTYPED, Tag
from annogate.formats.conll.tokens import Tokens
from annogate.formats.failures import LEAST_SHARE, Failures
from annogate.formats.faults import dialect
from annogate.formats.reading import Reading
from annogate.model import Entity, Place, Tags
from annogate.text.characters import text_of
from annogate.wording import counted, quoted, visible

_Found: TypeAlias = tuple[Fault, Place, str | None]
"""A fault, its place and the name of its document."""

_START, _END, _AFTER_END = range(3)
_ASCII_CODES = 128
_HABIT_CELLS = 20
"""From this many cells with one bad tag, or with lists of tags, there is one finding for all."""
_PACKED_FROM = 1_000
"""In documents with fewer entities than this, NumPy's overhead outweighs what arrays save."""


class Decoded(Struct, frozen=True):
    """The entities of one column, for all the documents of some tokens."""

    entities: Sequence[Entity]
    """With offsets in their own documents."""
    first_tokens: Numbers
    cuts: list[int]
    """Each document's first entity, and then the number of entities."""
    scheme: str
    tags: Callable[[], Tags | None]


def expected_scheme(reading: Reading) -> str | None:
    """System output is held to the scheme of its gold."""
    gold = reading.template if reading.side.is_output else None
    return gold.choices.get("scheme") if gold else None


class TagColumn:
    """One column or field of tags. It decodes a file's tokens at once, or each batch of them."""

    def __init__(
        self,
        reading: Reading,
        vocabulary: Vocabulary,
        failures: Failures,
        *,
        title: str = "",
        bare_scheme: str | None = None,
        habits: set[str] | None = None,
    ) -> None:
        """Findings start with the `title`. `habits` has the dialects that have been reported,
        and a file's columns share it so that each is reported once."""
        self._reading = reading
        self._vocabulary = vocabulary
        self._failures = failures
        self._title = visible(title)
        self._habits = set() if habits is None else habits
        self._borrows_types: bool | None = None
        scheme = bare_scheme or reading.settings.scheme
        self._decoder = Decoder(vocabulary, scheme, expected_scheme(reading))

    def decode(self, tokens: Tokens, codes: Numbers) -> Decoded:
        codes = self._with_types(tokens, codes)
        first, last, scheme = self._decode(tokens, codes)
        cuts, text_cuts = first.searchsorted(tokens.bounds), tokens.offsets[tokens.bounds]
        shifts = text_cuts[:-1].repeat(np.diff(cuts))
        starts, ends = tokens.offsets[first] - shifts, tokens.offsets[1:][last] - shifts - 1
        labels = self._vocabulary.tables().labels
        entities: Sequence[Entity] = EntityArrays(starts, ends, codes[first], labels)
        if len(entities) < _PACKED_FROM * len(tokens.document_lines):
            entities = list(entities)
        tags = partial(_standard_tags, self._vocabulary.tags, codes)
        return Decoded(entities, first.astype(np.int32), cuts.tolist(), scheme, tags)

    def _with_types(self, tokens: Tokens, codes: Numbers) -> Numbers:
        """Where only B has a type, each bare I takes that of the entity which it continues."""
        vocabulary = self._vocabulary
        if "I" not in vocabulary or self._borrows_types is False:
            return codes
        is_bare = codes == vocabulary["I"]
        if self._borrows_types is None:
            typed: Counter[str] = Counter()  # By letter: tags with a type, less those without.
            for written, count in vocabulary.counts(codes).items():
                tag = vocabulary.tag(written)
                typed[tag.letter] += count if tag.label != UNTYPED else -count
            # One bare I among typed ones, or in a file that has hardly any, is a slip.
            self._borrows_types = typed["B"] > 0 and typed["I"] < 0
            if not self._borrows_types:
                return codes
            habit = "only the first tag of an entity has its type"
            self._report_habit(habit, "write the type after I too", tokens, is_bare.argmax())
        opened = [tag.label if tag.letter in GOES_ON else UNTYPED for tag in vocabulary.tags]
        carried = np.array([vocabulary[Tag("I", label).name] for label in opened])
        # Each token's source is the latest one up to it that is no bare I, or opens a sentence.
        sources = np.arange(len(codes))
        sources[is_bare & ~tokens.opens[:-1]] = 0
        return np.where(is_bare, carried[codes[np.maximum.accumulate(sources)]], codes)

    def _decode(self, tokens: Tokens, codes: Numbers) -> tuple[Numbers, Numbers, str]:
        """The first and last token of each entity that is kept, and the scheme."""
        chunks = self._decoder.decode(codes, tokens.opens)
        self._report_spelling(tokens, codes)
        self._report_transitions(tokens, codes, chunks)
        if len(chunks.crossings):
            habit = "entities run on over the ends of sentences, and are scored in parts"
            self._report_habit(habit, "join those sentences", tokens, chunks.crossings[0])
        first, last = chunks.first, chunks.last
        if self._reading.settings.repair == "discard":
            valid = ~(chunks.bad_start | chunks.bad_end)
            first, last = first[valid], last[valid]
        return first, last, chunks.scheme.name

    def _places(self, tokens: Tokens, at: Numbers) -> list[tuple[Place, str | None]]:
        """Where the tags of some tokens are written, each with the name of its document."""
        return [
            (Place(self._reading.path, line, None, self._title), name)
            for line, name in zip(tokens.lines(at), tokens.names(at), strict=True)
        ]

    def _report_habit(self, habit: str, standard: str, tokens: Tokens, first: np.integer) -> None:
        if habit not in self._habits:
            self._habits.add(habit)
            (place,) = self._places(tokens, np.array([first]))
            self._reading.side.log.add(dialect(habit, standard), *place)

    def _report_spelling(self, tokens: Tokens, codes: Numbers) -> None:
        tags = self._vocabulary.tags
        for code, tag in enumerate(tags):
            if tag.habit and tag.habit not in self._habits:
                first = (codes == code).argmax()
                self._report_habit(tag.habit, f"write {visible(tag.name)}", tokens, first)
        invalid = self._vocabulary.tables().types == UNKNOWN_TYPE
        invalid[self._vocabulary[UNREAD]] = False
        if invalid.any():
            at = invalid[codes].nonzero()[0]
            found = []
            for token, place in zip(at.tolist(), self._places(tokens, at), strict=True):
                written = tags[codes[token]].label
                fault = faults.bad_tag(written, tokens.word(token), self._advice(written))
                found.append((fault, *place))
            is_misread = len(found) >= LEAST_SHARE * len(codes)
            for each in found if is_misread else self._with_habits_as_one(found):
                self._failures.add(*each)

    def _with_habits_as_one(self, found: list[_Found]) -> Iterator[_Found]:
        by_habit = defaultdict(list)
        for each in found:
            written = each[0].mark
            habit = "several tags" if _lists_tags(written) else f"the tag {quoted(written)}"
            by_habit[habit].append(each)
        for habit, alike in by_habit.items():
            if len(alike) < _HABIT_CELLS:
                yield from alike
                continue
            for _, place, _ in alike:
                self._reading.unreadable_at(place.line or 0)
            first, place, name = alike[0]
            fault = structs.replace(
                first,
                message=f"{first.message} ({len(alike):,} tokens have {habit})",
                subject=tuple(str(each.subject) for each, _, _ in alike),
            )
            yield fault, place, name

    def _advice(self, written: str) -> str:
        names = self._reading.settings.tag_names
        if names and written.lstrip("-").isdigit():
            known = f"{counted(len(names), 'name')}, for 0 to {len(names) - 1}"
            return f"`tag-names` has {known}. Correct the tag or the setting."
        if written == "0" or written.endswith(("-O", "-0")):
            return "Outside an entity, write the letter O alone."
        if _lists_tags(written):
            return "Give each token one tag, and put nested entities in a column of their own."
        if written.isalpha():
            return "Write O or a tag such as B-PER. If tags are bare types, set --scheme io."
        return "Write O, or a letter, a hyphen and a type, such as B-PER."

    def _report_transitions(self, tokens: Tokens, codes: Numbers, chunks: Chunks) -> None:
        """One finding for each token at which the sequence goes wrong."""
        if not (chunks.bad_start.any() or chunks.bad_end.any()):
            return
        tags, scheme, log = self._vocabulary.tags, chunks.scheme, self._reading.side.log
        names = [tag.name for tag in tags]
        is_foreign = [tag.letter not in scheme.letters for tag in tags]
        kept = self._reading.settings.repair == "conlleval"
        outcome = f"the entity is {'kept, as conlleval does' if kept else 'discarded'}"
        place = Place(self._reading.path, id=self._title)

        @cache
        def problem(step: int, code: int, before: int) -> str:
            name = visible(names[code])
            if step != _AFTER_END and is_foreign[code]:
                return f"{name} is not a tag"
            if step == _END:
                return f"{name} cannot end a sentence"
            if before < 0:
                return f"{name} cannot start a sentence"
            return f"{name} cannot follow {visible(names[before])}"

        @cache  # A model makes the same slips at the same common words.
        def finding(problem: str, code: int, word: str) -> Finding | None:
            fault = faults.bad_transition(problem, scheme, word, names[code], outcome)
            return log.finding(fault, place)

        at, steps = _bad_steps(tokens, codes, chunks, is_foreign)
        before = np.where(tokens.opens[at], -1, codes[at - 1])
        own = codes[at].tolist()
        found = map(finding, map(problem, steps, own, before.tolist()), own, tokens.words(at))
        log.findings += [
            structs.replace(each, line=line, document=name or "")
            for each, line, name in zip(found, tokens.lines(at), tokens.names(at), strict=True)
            if each
        ]


def _bad_steps(
    tokens: Tokens, codes: Numbers, chunks: Chunks, is_foreign: list[bool]
) -> tuple[Numbers, list[int]]:
    """The tokens to blame, in order, and which step of an entity each gets wrong."""
    steps = dict.fromkeys(chunks.first[chunks.bad_start].tolist(), _START)
    # Indexing a memory view gives Python's own numbers, several times faster than NumPy's.
    code_at, opens = codes.data, tokens.opens.data
    for token in chunks.last[chunks.bad_end].tolist():
        if is_foreign[code_at[token]]:
            steps[token] = _END
        elif opens[token + 1]:
            steps.setdefault(token, _END)
        elif token not in steps:
            steps.setdefault(token + 1, _AFTER_END)
    at = sorted(steps)
    return np.array(at), list(map(steps.__getitem__, at))


def _lists_tags(written: str) -> bool:
    return "|" in written or "," in written


def _standard_tags(tags: list[Tag], codes: Numbers) -> Tags | None:
    """The tags with one code for all the spellings of each, unless the codes would run out."""
    names: dict[str, int] = {}
    numbers = [names.setdefault(tag.name, len(names)) for tag in tags]
    if len(names) > sys.maxunicode:
        return None
    standard = np.array(numbers, "u1" if len(names) <= _ASCII_CODES else "<u4")
    return Tags(tuple(names), text_of(by_code(standard, codes)))
