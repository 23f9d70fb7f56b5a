"""What the fields of a file's first records hold: tokens, tags or something else."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

from msgspec import DecodeError
from msgspec.json import decode

from annogate.findings import Fault
from annogate.formats.columns import Column, is_for_other_side
from annogate.formats.conll.dialects import Dialect, dialects_of
from annogate.formats.conll.layout import is_tag
from annogate.formats.conll.lists import spelt_out
from annogate.formats.conll.tag_column import expected_scheme
from annogate.formats.conll.tags import LETTERS, MASKED
from annogate.formats.faults import unknown_column
from annogate.formats.predictions import is_named_gold, is_named_prediction
from annogate.formats.records.faults import record_shape
from annogate.formats.records.names import ANSWERS
from annogate.formats.records.record import WHOLE, Record
from annogate.formats.summary import checksum
from annogate.formats.tokens import TAG_FIELD, TOKEN_FIELDS, named_field
from annogate.formats.tokens.tag_names import TagNames
from annogate.model import ENTITIES

_USUAL_TAGS = "ner_tags"
_NO_TAGS = re.compile("score|prob|conf|logit|mask|time|(^|_)(ids?|idx|index|text|intent)$")


class UnusableFields(Exception):
    def __init__(self, fault: Fault, *, is_other_data: bool = False) -> None:
        self.fault = fault
        self.is_other_data = is_other_data


class Fields:
    """Raises `UnusableFields`."""

    def __init__(self, sample: Sequence[Record], names: TagNames, *, is_whole_file: bool) -> None:
        self._sample = sample
        self._reading = sample[0].reading
        self._names = names
        self._is_whole_file = is_whole_file
        self.known = list(dict.fromkeys(key for record in sample for key in record.fields))
        self._lists = {key: found for key in self.known if (found := _lists_in(sample, key))}
        self.named = self._setting("tag-column")
        self.tokens = self._setting("token-column") or next(
            (key for key in TOKEN_FIELDS if key in self._lists), None
        )
        self.is_text = False
        """Whether the tokens are one string, to be split at its spaces."""
        if self.tokens not in self._lists:
            self._find_text()
        if self.tokens is None:
            self.tokens = self._find_words()
        self._counts = {
            key: Counter(item for items in lists.values() for item in items)
            for key, lists in self._lists.items()
            if key != self.tokens
        }

    def columns(self) -> list[Column]:
        """The fields that hold tags, or that are meant to."""
        found = [key for key in self._counts if key == self.named or self._holds_tags(key)]
        numbered = [key for key in found if self.is_numbered(key) and not self._names.of_field(key)]
        # Which tags are numbered in the other fields, nobody has said.
        kept = [key for key in numbered if is_named_prediction(key) or is_named_gold(key)]
        usual = self._usual([key for key in found if key not in kept])
        found = [key for key in found if key not in numbered or key in (*kept, usual, self.named)]
        meant = [key for key in self.known if key not in found and self._is_meant_for_tags(key)]
        if self._reading.side.is_output and not any(map(is_named_prediction, found)):
            found += filter(is_named_prediction, meant)
        if self.named and self.named not in found:
            found.append(self.named)
        found = found or [key for key in meant if key in self._lists][-1:]
        if not found:
            self._refuse("tag")
        if not self.tokens and any(
            self._could_be_tokens(key) for key in self._counts.keys() - found
        ):
            self._refuse("token")
        return [self._column(key) for key in sorted(found, key=self.known.index)]

    def unread_answers(self, columns: Sequence[Column]) -> list[str]:
        """The fields that could hold a model's answer in some form other than named tags."""
        taken = {self.tokens, *(column.name for column in columns)}
        answers = {path.partition(".")[0] for path in ANSWERS}
        return [
            key
            for key in self.known
            if key not in taken and not _NO_TAGS.search(key)
            if key in answers or self._is_number_for_each_token(key)
        ]

    def _is_number_for_each_token(self, key: str) -> bool:
        counts = self._counts.get(key)
        is_whole = counts and all(isinstance(item, int) for item in counts)
        return bool(is_whole) and self._fits_tokens(key)

    def usual(self, columns: Sequence[Column]) -> Column:
        name = self._usual([column.name for column in columns])
        return next(column for column in columns if column.name == name)

    def is_numbered(self, key: str) -> bool:
        return any(not isinstance(item, str) for item in self._counts.get(key, ()))

    def mask(self) -> str | None:
        """The field that marks with -100 the positions which are not scored."""
        return next((key for key, counts in self._counts.items() if MASKED in counts), None)

    def dialect(self, key: str, names: Sequence[str]) -> Dialect:
        counts = spelt_out(self._counts.get(key, Counter()), names)
        scheme = self._reading.settings.scheme
        return dialects_of([counts], scheme, expected_scheme(self._reading))[0]

    def _usual(self, keys: Sequence[str]) -> str | None:
        def rank(key: str) -> tuple[bool, bool, bool, int]:
            has_tags = bool(self._counts.get(key))
            return has_tags, not is_named_prediction(key), key == _USUAL_TAGS, self.known.index(key)

        return max(keys, key=rank, default=None)

    def _holds_tags(self, key: str) -> bool:
        counts, is_named = self._counts[key], self._is_meant_for_tags(key)
        if not counts:
            return is_named and self._reading.side.is_output and not self._answers_spans(key)
        if self.is_numbered(key):
            if not all(isinstance(item, str) or item % 1 == 0 for item in counts):
                return False
            if not (names := self._names.of_field(key)):
                return is_named and (self._fits_tokens(key) or is_named_prediction(key))
            counts = spelt_out(counts, names)
        dialect = self.dialect(key, self._names.of_field(key) if self.is_numbered(key) else ())
        is_tagged = 2 * dialect.tag_count(counts) > counts.total()
        if dialect.bare_scheme:  # Any word is a tag, so the field must show more.
            return bool(counts[dialect.outside] or is_named) and self._fits_tokens(key)
        return is_tagged and (is_named or self._fits_tokens(key))

    def _answers_spans(self, key: str) -> bool:
        """Whether it lists spans, as the gold's added layer of that name does."""
        gold = self._reading.template
        values = _values_in(self._sample, key, list[list[Any] | dict[str, Any]]).values()
        return gold is not None and f"{ENTITIES}:{key}" in gold.layers and any(values)

    def _is_meant_for_tags(self, key: str) -> bool:
        is_named = key == WHOLE or re.fullmatch(TAG_FIELD, key) or is_named_prediction(key)
        return bool(is_named) and not _NO_TAGS.search(key) and key != self.tokens

    def _fits_tokens(self, key: str) -> bool:
        """Whether records have one item for each token."""
        if self.tokens not in self._lists or self.mask():
            return True
        tokens = self._lists[self.tokens]
        fits = [len(items) == len(tokens.get(at, ())) for at, items in self._lists[key].items()]
        # Any list of numbers may be as long as the tokens now and then.
        return 2 * sum(fits) >= len(fits) if self.is_numbered(key) else any(fits)

    def _could_be_tokens(self, key: str) -> bool:
        return bool(self._counts[key]) and not (
            self.is_numbered(key) or self._reading.side.is_output
        )

    def _find_words(self) -> str | None:
        """The one list of words that is as long as a list of tags, whatever its name."""
        lengths = {
            key: [len(items) for items in lists.values()] for key, lists in self._lists.items()
        }
        tagged = []
        for key, lists in self._lists.items():
            items = [item for each in lists.values() for item in each]
            if 2 * sum(not isinstance(item, str) or is_tag(item) for item in items) > len(items):
                tagged.append(key)
        fitting = [
            key
            for key in self._lists
            if key not in tagged and not self._is_meant_for_tags(key)
            if any(lengths[key] == lengths[each] for each in tagged)
        ]
        return fitting[0] if len(fitting) == 1 else None

    def _find_text(self) -> None:
        for key in [self.tokens] if self.tokens else TOKEN_FIELDS:
            texts = _values_in(self._sample, key, str)
            for lists in self._lists.values():
                fits = sum(
                    len(text.split()) == len(lists.get(at, ())) for at, text in texts.items()
                )
                if 2 * fits > len(self._sample):
                    self.tokens, self.is_text = key, True
                    return

    def _column(self, key: str) -> Column:
        names: Sequence[str] = ()
        if self.is_numbered(key):
            names = self._names.of_field(key) or self._names.of_main(key)
        dialect = self.dialect(key, names)
        tags = map(dialect.parse, spelt_out(self._counts.get(key, Counter()), names))
        labels = {tag.label for tag in tags if tag.letter in LETTERS}
        digest = partial(self._digest, key) if self._is_whole_file else None
        return Column(key, self.known.index(key), labels, digest)

    def _digest(self, key: str) -> int:
        """The same in any order of the records."""
        tokens, lists = self._lists.get(self.tokens or "", {}), self._lists.get(key, {})
        return sum(checksum(repr((tokens.get(at, at), items))) for at, items in lists.items())

    def _setting(self, setting: str) -> str | None:
        name = named_field(self._reading.settings.value(setting))
        if name is None or name in self.known:
            return name
        if is_for_other_side(self._reading, setting, name):
            return None
        raise UnusableFields(unknown_column(setting, name, self.known))

    def _refuse(self, holds: str) -> None:
        setting = f"{holds}-column"
        hint = f"Name the field that holds them in the `{setting}` setting."
        raise UnusableFields(
            record_shape(f"no field holds a list of {holds}s", setting, hint),
            is_other_data=holds == "tag" and not self.tokens and not self._reading.side.is_output,
        )


def _lists_in(sample: Sequence[Record], key: str) -> dict[int, list[Any]]:
    return _values_in(sample, key, list[str | int | float])


def _values_in(sample: Sequence[Record], key: str, kind: Any) -> dict[int, Any]:
    """By the record's place in the sample: the field's value, where it is of that kind."""
    values = {}
    for at, record in enumerate(sample):
        try:
            values[at] = decode(record.fields.get(key, b"null"), type=kind)
        except DecodeError:
            continue
    return values
