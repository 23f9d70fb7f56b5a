"""Lists a record's spans in the usual way: each an object with its offsets and its label.

A part that is in no known shape is listed as it is, and so is reported when the list is read.
"""

import re
from collections.abc import Iterator
from typing import Any

from annogate.formats.nested.items import QUESTIONS, Fields
from annogate.formats.records import names

SPANS = "entities"
_KEYED_FIELDS = ("label", "labels", SPANS, "slots")
_PIECES = "data"
_PIECE_LABELS = ("slot_name", "entity", "alias", "label")
_ANSWER = "answer"
_WORD = r"\w+|[^\w\s]"


def with_listed_spans(record: Fields) -> Fields | None:
    """None if its spans are in none of these shapes."""
    return _of_pieces(record) or _of_answers(record) or _of_keys(record) or _of_words(record)


def _span(label: Any, start: Any, end: Any, quote: Any) -> Fields:
    return {"start": start, "end": end, "label": label, "text": quote}


def _less(record: Fields, key: str) -> Fields:
    return {name: value for name, value in record.items() if name != key}


def _objects(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, dict) for each in value)


def _of_pieces(record: Fields) -> Fields | None:
    """`[{"text": "to "}, {"text": "Oslo", "entity": "city"}]`"""
    pieces = record.get(_PIECES)
    if not (pieces and _objects(pieces)) or "text" in record:
        return None
    if not all(isinstance(piece.get("text"), str) for piece in pieces):
        return None
    spans, start = [], 0
    for piece in pieces:
        end = start + len(piece["text"])
        if key := next((key for key in _PIECE_LABELS if key in piece), None):
            spans.append(_less(piece, key) | _span(piece[key], start, end, piece["text"]))
        start = end
    text = "".join(piece["text"] for piece in pieces)
    return _less(record, _PIECES) | {"text": text, SPANS: spans}


def _of_answers(record: Fields) -> Fields | None:
    """A paragraph's questions. Several people, or several questions, may have one answer."""
    questions = record.get(QUESTIONS)
    if not (_objects(questions) and "context" in record):
        return None
    spans = {}
    for question in questions or ():
        answers = question.get("answers") or []
        for answer in answers if isinstance(answers, list) else [answers]:
            match answer:
                case {"answer_start": -1, "text": ""}:
                    pass  # It stands for no answer.
                case {"answer_start": start, "text": str(quote)}:
                    end = _plus(start, len(quote))
                    spans[repr((start, quote))] = _span(_ANSWER, start, end, quote)
                case _:
                    spans[repr(answer)] = answer
    return _less(record, "context") | {"text": record["context"], SPANS: list(spans.values())}


def _of_keys(record: Fields) -> Fields | None:
    """`{"city": {"Oslo": [[3, 6]]}}`, or `{"city": {"text": "Oslo", "span": [3, 7]}}`"""
    for key in _KEYED_FIELDS:
        labels = record.get(key)
        if isinstance(labels, dict) and all(isinstance(each, dict) for each in labels.values()):
            spans = [span for label, held in labels.items() for span in _held(label, held)]
            return _less(record, key) | {SPANS: spans}
    return None


def _held(label: str, held: Fields) -> Iterator[Any]:
    is_one = any(start in held and end in held for start, end in names.EDGES)
    if is_one or any(_is_pair(held.get(key)) for key in names.HOLDERS):
        yield {**held, "label": label}
        return
    for quote, places in held.items():
        for place in places if isinstance(places, list) else [places]:
            if _is_pair(place):  # The second number is the place of the last character.
                yield _span(label, place[0], _plus(place[1], 1), quote)
            else:
                yield {quote: place}


def _plus(offset: Any, length: int) -> Any:
    return offset + length if type(offset) in (int, float) else offset


def _is_pair(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 2 and not isinstance(value[0], list)


def _of_words(record: Fields) -> Fields | None:
    """`start` and `stop` number words that the record does not list, so its quote places a span:
    where it occurs nearest to that word."""
    text, spans = record.get("text"), record.get(SPANS)
    if not (isinstance(text, str) and spans and _objects(spans)):
        return None
    if not all(isinstance(span.get("start"), int) and "stop" in span for span in spans):
        return None
    starts = [word.start() for word in re.finditer(_WORD, text)] or [0]
    placed = []
    for span in spans:
        quote, number = str(span.get("text") or ""), span["start"]
        if not quote:
            return None
        near = number if text.startswith(quote, number) else starts[number % len(starts)]
        found = (text.find(quote, near), text.rfind(quote, 0, near + len(quote)))
        start = min((at for at in found if at >= 0), key=lambda at: abs(at - near), default=near)
        placed.append({**span, "first_word": number, "start": start, "end": start + len(quote)})
    return record | {SPANS: placed}
