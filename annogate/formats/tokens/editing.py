"""Rewriting the tags of records in place."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate

from annogate.formats.conll.editing import tags_of
from annogate.formats.conll.tags import SCHEMES
from annogate.formats.editing import CannotEdit, Edit, Move
from annogate.formats.records.editing import RecordEditor
from annogate.formats.tokens.tag_names import TagNames
from annogate.model import ENTITIES, Document, Entity, kind_of


class TokensEditor(RecordEditor):
    def move(self, document: Document, layer: str, moves: Mapping[int, Move]) -> Iterator[Edit]:
        raise CannotEdit

    def retag(self, document: Document, layer: str, entities: Sequence[Entity]) -> Iterator[Edit]:
        if kind_of(layer) != ENTITIES:
            yield from super().retag(document, layer, entities)
            return
        summary = self.reading.summary
        record, field = self.record_of(document), summary.layers[layer]
        items = record.members(field)
        lists = (each for key in summary.text_fields if isinstance(each := record.get(key), list))
        words = next(lists, (document.text or "").split())
        choices = document.choices if layer == document.layer else summary.choices
        scheme = SCHEMES.get(choices.get("scheme", ""))
        are_tags = all(isinstance(each.value, str | int) for each in items)
        if scheme is None or len(items) != len(words) or not are_tags:
            raise CannotEdit
        starts = list(accumulate((len(word) + 1 for word in words), initial=0))[:-1]
        for item, tag in zip(items, tags_of(scheme, entities, starts), strict=True):
            value = (
                tag.name if isinstance(item.value, str) else self._number(field, layer, tag.name)
            )
            if value != item.value:
                yield Edit(self.path, item.start, item.end, json.dumps(value, ensure_ascii=False))

    @cached_property
    def _names(self) -> TagNames:
        return TagNames(self.reading)

    def _number(self, field: str, layer: str, tag: str) -> int:
        own = () if layer == ENTITIES else self._names.of_field(field)
        names = own or self._names.of_main(field)
        if tag not in names:
            raise CannotEdit
        return names.index(tag)


EDITOR = TokensEditor
