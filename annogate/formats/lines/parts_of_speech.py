"""Words with their parts of speech. Each is read as a span of one word, so F1 is accuracy."""

from collections.abc import Sequence
from itertools import groupby

_UNIVERSAL = "ADJ ADP ADV AUX CCONJ CONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
_PENN = "CC CD DT IN JJ MD NN NNP NNS POS PRP PRP$ RB TO VB VBD VBG VBN VBP VBZ WDT . ,"
_KNOWN = frozenset(f"{_UNIVERSAL} {_PENN}".split())
_LEAST_SHARE = 0.75
_LEAST_KINDS = 4


def are_parts_of_speech(tags: Sequence[str]) -> bool:
    known = [tag for tag in tags if tag in _KNOWN]
    return len(known) >= _LEAST_SHARE * len(tags) and len(set(known)) >= _LEAST_KINDS


def as_spans(tags: Sequence[str]) -> list[str]:
    return [f"S-{tag}" for tag in tags]


def has_word_on_each_line(sample: Sequence[str]) -> bool:
    rows = [line.split() for line in sample]
    tags = [row[1] for row in rows if len(row) == 2]
    return len(tags) >= _LEAST_SHARE * len(rows) and are_parts_of_speech(tags)


def sentences(lines: Sequence[str]) -> dict[int, list[list[str]]]:
    """By the index of its first line, the cells of each sentence's rows."""
    runs = (list(run) for is_filled, run in groupby(enumerate(lines), _is_filled) if is_filled)
    return {run[0][0]: [line.rsplit(maxsplit=1) for _, line in run] for run in runs}


def _is_filled(numbered: tuple[int, str]) -> bool:
    return bool(numbered[1])
