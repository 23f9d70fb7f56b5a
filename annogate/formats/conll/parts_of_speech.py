"""Telling tags that say what each token is, such as its part of speech or its language."""

import re
from collections import Counter
from collections.abc import Sequence

_UNIVERSAL = "ADJ ADP ADV AUX CCONJ CONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
_PENN = "CC CD DT IN JJ MD NN NNP NNS POS PRP PRP$ RB TO VB VBD VBG VBN VBP VBZ WDT . ,"
_KNOWN = frozenset(f"{_UNIVERSAL} {_PENN}".split())
_LEAST_SHARE = 0.75
_LEAST_KNOWN = 4
_LEAST_TOKENS = 40
_LEAST_USES = 4
_LEAST_WORDS_A_TAG = 2
_MOST_OUTSIDE = 0.1
_MOST_OF_ONE_TAG = 0.9
_PREFIXED = r"[BIESLUM][-_]."


def are_usual_parts_of_speech(tags: Sequence[str]) -> bool:
    """Penn's or UD's."""
    known = [count for tag, count in Counter(tags).items() if tag in _KNOWN]
    return sum(known) >= _LEAST_SHARE * len(tags) and len(known) >= _LEAST_KNOWN


def classify_words(words: Sequence[str], tags: Sequence[str]) -> bool:
    """Whether the tags repeat far more than the words do, and mark no spans."""
    if are_usual_parts_of_speech(tags):
        return True
    counts = Counter(tags)
    others = sum(
        count
        for tag, count in counts.items()
        if tag in ("O", "o", "") or re.match(_PREFIXED, tag) or re.fullmatch(r"-?[\d.]*\d", tag)
    )
    return (
        len(tags) >= max(_LEAST_TOKENS, _LEAST_USES * len(counts))
        and _LEAST_WORDS_A_TAG * len(counts) <= len(set(words)) < len(words)
        and max(counts.values()) < _MOST_OF_ONE_TAG * len(tags)
        and others < _MOST_OUTSIDE * len(tags)
    )
