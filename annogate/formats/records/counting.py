"""What a file's offsets count: code points, UTF-16 units, bytes or tokens."""

from functools import cached_property

from annogate.errors import CannotJudge
from annogate.formats.records import by_token, names
from annogate.formats.records.by_token import Example, TokenText
from annogate.formats.records.fields import Field, Kind
from annogate.formats.records.file import RecordFile, quiet_reading
from annogate.formats.records.plan import Plan
from annogate.formats.records.record import NULL, Record, plain
from annogate.formats.records.spans import Found, read_field
from annogate.formats.records.spelling import Spelling
from annogate.formats.records.units import TOKENS, UTF_8, UTF_16, counts_otherwise, votes_for
from annogate.model import ENTITIES


class Counting:
    def __init__(self, file: RecordFile, plan: Plan) -> None:
        self._file, self._plan, self._reading = file, plan, file.reading
        self._main = [field for field, layer in plan.spans if layer == ENTITIES]
        self.unit = file.reading.settings.offset_unit
        self.is_inclusive = file.reading.settings.span_end == "inclusive"
        self.by_token = False
        if any(each.spelling and each.spelling.start == names.BYTE_START for each in self._main):
            self.unit = UTF_8
        elif self.unit in (UTF_8, UTF_16):
            # It is often set for a service's output, beside gold that plainly counts otherwise.
            if file.reading.side.is_gold and self._votes_for(self.unit) < 0:
                self.unit = "code-points"
        elif self._main and self._main[0].kind not in (Kind.ANSWER, Kind.TAGS):
            self._try_tokens(self._main[0])
        self.choices = {"span-end": "inclusive"} if self.is_inclusive else {}
        """What a document says of its offsets, so that no fix takes them for code points."""
        if self.by_token:
            self.choices["offset-unit"] = TOKENS

    def is_doccanos_utf_16(self, record: Record, spelling: Spelling | None, text: str) -> bool:
        """doccano's editor counts UTF-16 units. With no quotes, only whole words can tell."""
        if self.unit or self.by_token or spelling is None:
            return False
        has_its_keys = not record.fields.keys().isdisjoint(("label", "labels", "Comments"))
        is_doccano = spelling.start == "start_offset" or (spelling.is_list and has_its_keys)
        return is_doccano and counts_otherwise(text, UTF_16) and self._fits_utf_16

    @cached_property
    def _fits_utf_16(self) -> bool:
        votes = self._votes_for(UTF_16)
        fits = votes > 0 or (votes == 0 and self._before("offset-unit") == UTF_16)
        if fits:
            self._reading.summary.choices["offset-unit"] = UTF_16
        return fits

    def _votes_for(self, unit: str) -> int:
        votes = 0
        for record in self._file.every_record():
            self._plan.open(record)
            text = self._text(record)
            if text and counts_otherwise(text, unit):
                spans = [(each.start, each.end) for each in self._spans(record).entities]
                votes += votes_for(unit, text, spans)
        return votes

    def _try_tokens(self, main: Field) -> None:
        plan, settings = self._plan, self._reading.settings
        unit = self.unit or self._before("offset-unit")
        has_text = plan.text in plan.keys and plan.text != plan.tokens
        if unit not in (None, TOKENS):
            return
        if plan.tokens is None:
            if self.unit:
                self._do_without_tokens(has_text)
            return
        has_numbers = main.spelling is not None and main.spelling.start == "token_start"
        is_known = unit == TOKENS or has_numbers
        if not is_known and has_text and plan.is_prodigy:
            return
        examples = self._examples(plan.tokens)
        fits = by_token.counts_tokens(examples, has_text=has_text) if examples else not has_text
        if not (is_known or fits):
            return
        if end := settings.span_end or self._before("span-end"):
            self.is_inclusive = end == "inclusive"
        else:
            usually = by_token.is_usually_inclusive(main)
            self.is_inclusive = by_token.ends_inclusively(examples, usually=usually)
        self.by_token, choices = True, self._reading.summary.choices
        choices["offset-unit"] = TOKENS
        if examples:
            choices["span-end"] = "inclusive" if self.is_inclusive else "exclusive"
        plan.count_tokens()

    def _do_without_tokens(self, has_text: bool) -> None:
        """The settings that say how tokens are counted apply to each side that has tokens."""
        side = self._reading.side
        if not (has_text and (side.is_gold or side.is_output)):
            raise CannotJudge(
                f"offset-unit is tokens, but the records of {self._reading.path} list none. Add "
                "them as `tokens`, or remove the setting."
            )
        self.is_inclusive = False

    def _examples(self, key: str) -> list[Example]:
        examples = []
        for record in self._plan.examples:
            tokens = TokenText.of(record.for_reading(self._quiet.reading), key, is_inclusive=False)
            found, text = self._spans(record), self._text(record)
            for each, item, quote in zip(found.entities, found.items, found.quotes, strict=True):
                count = tokens.count(getattr(item, "sent_id", None)) if tokens else 0
                examples.append(Example(each.start, each.end, count, text, quote))
        return examples

    @cached_property
    def _quiet(self) -> RecordFile:
        return RecordFile(quiet_reading(self._reading))

    def _spans(self, record: Record) -> Found:
        """A record's main spans as they are written, with nothing reported."""
        copy = record.for_reading(self._quiet.reading)
        found = (
            read_field(copy, each, self._quiet) for each in self._main if each.key in copy.fields
        )
        return next((each for each in found if each.entities), Found())

    def _text(self, record: Record) -> str | None:
        text = plain(record.fields.get(self._plan.text, NULL))
        return text if isinstance(text, str) else None

    def _before(self, setting: str) -> str | None:
        """What was detected in the base of a change. Gold says nothing of how output counts."""
        base = self._reading.template if self._reading.side.is_change else None
        return base.choices.get(setting) if base else None
