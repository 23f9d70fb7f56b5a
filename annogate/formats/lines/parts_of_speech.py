"""Words with their parts of speech. Each is read as a span of one word, so F1 is accuracy."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

_UNIVERSAL = "ADJ ADP ADV AUX CCONJ CONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
_PENN = "CC CD DT IN JJ MD NN NNP NNS POS PRP PRP$ RB TO VB VBD VBG VBN VBP VBZ WDT . ,"
_KNOWN = frozenset(f"{_UNIVERSAL} {_PENN}".split())
_LEAST_SHARE = 0.75
_LEAST_KNOWN, _LEAST_KINDS = 4, 8
_LEAST_USES = 5
_LEAST_WORDS_A_TAG = 3
_MOST_OUTSIDE = 0.1
_SAMPLE_ROWS = 600
_BEFORE_TAG = r"(?<![ \t])[ \t]++(?=[^ \t]++$)"
_PREFIXED = r"[BIESLUM][-_]."


def are_parts_of_speech(words: Sequence[str], tags: Sequence[str]) -> bool:
    """Penn's or UD's; or any tags that repeat far more than the words, none of which most have."""
    counts = Counter(tags)
    known = [count for tag, count in counts.items() if tag in _KNOWN]
    if sum(known) >= _LEAST_SHARE * len(tags) and len(known) >= _LEAST_KNOWN:
        return True
    others = sum(
        count
        for tag, count in counts.items()
        if tag in ("O", "o") or tag.isdigit() or re.match(_PREFIXED, tag)
    )
    return (
        _LEAST_KINDS <= len(counts) <= len(tags) / _LEAST_USES
        and len(set(words)) >= _LEAST_WORDS_A_TAG * len(counts)
        and 2 * max(counts.values()) < len(tags)
        and others < _MOST_OUTSIDE * len(tags)
    )


def as_spans(tags: Sequence[str]) -> list[str]:
    """Some tagsets have O for a pronoun, which is no name for a type."""
    return [f"S-({tag})" if tag in ("O", "0") else f"S-{tag}" for tag in tags]


def has_word_on_each_line(head: str) -> bool:
    lines = head.split("\n", _SAMPLE_ROWS)[:-1]
    if sum(len(line.split()) in (0, 2) for line in lines[:10]) < _LEAST_SHARE * len(lines[:10]):
        return False  # Most files are told by their first lines, and every text file is asked.
    rows = list(filter(None, map(str.split, lines)))
    pairs = [row for row in rows if len(row) == 2]
    has_sentences = len(lines) > len(rows)
    if not (has_sentences and pairs) or len(pairs) < _LEAST_SHARE * len(rows):
        return False
    return are_parts_of_speech([word for word, _ in pairs], [tag for _, tag in pairs])


def sentences(text: str) -> dict[int, list[list[str]]]:
    """By the index of its first line, the cells of each sentence's rows."""
    lines = [line.strip(" \t\r") for line in text.split("\n")]  # A word may be another blank.
    runs = (list(run) for is_filled, run in groupby(enumerate(lines), _is_filled) if is_filled)
    return {run[0][0]: [re.split(_BEFORE_TAG, line) for _, line in run] for run in runs}


def _is_filled(numbered: tuple[int, str]) -> bool:
    return bool(numbered[1])
