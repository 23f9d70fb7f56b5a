"""The ways in which one line holds a text and its labels or tags."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import TypeAlias

from annogate.formats import Likeness
from annogate.formats.conll.dialects import dialects_of
from annogate.formats.conll.parts_of_speech import classify_words
from annogate.formats.table.content import is_word

Example: TypeAlias = dict[str, str | list[str]]
"""A `text` with its `labels`, or `tokens` with their tags."""
Layout: TypeAlias = Callable[[str], Example | None]

TAGS = "tags"

_SAMPLE_LINES = 60
_LEAST_SHARE = 0.9
_ENOUGH_TO_REPEAT = 20
_LEAST_LENGTHS = 5
_LONGEST_LABEL = 80
_FASTTEXT = "__label__"
_LEADING_CLASS = r"(-?\d{1,2}|[A-Z]+:[a-z]+)(?:[ \xa0]+([^\t]+))?"
_TAG = r"O|[BIESLU]-\S+"
_MARKED_PAIR = r'\d+\t"(?=.*</e1>)(?=.*</e2>)(.*)"'
_SECTIONS, _BEFORE_INTENT = "####", " <=>"


def lines_of(text: str) -> list[str]:
    """A text may hold any other character that `splitlines` would cut at."""
    lines = text.split("\n" if "\n" in text else "\r")
    return [line.strip() for line in (lines if lines[-1] else lines[:-1])]


def sample_of(head: str) -> list[str]:
    """The first lines that are not blank. The last of many may be cut short."""
    lines = list(filter(None, lines_of(head)))
    return lines[: min(len(lines) - (len(head) > 10_000), _SAMPLE_LINES)]


def fasttext(line: str) -> Example | None:
    if _FASTTEXT not in line:
        return None
    marked = rf"(?<!\S){_FASTTEXT}(\S+)"
    labels = re.findall(marked, line)
    return {"text": re.sub(marked, "", line).strip(), "labels": labels} if labels else None


def leading_class(line: str) -> Example | None:
    """`1 A fine film`, or with a coarse and a fine class, `LOC:city Where is it`."""
    found = re.fullmatch(_LEADING_CLASS, line)
    return {"text": found[2] or "", "labels": [found[1]]} if found else None


def tags_after_tab(line: str) -> Example | None:
    words, _, rest = line.partition("\t")
    tags = rest.split()
    if not words or 2 * sum(bool(re.fullmatch(_TAG, tag)) for tag in tags) <= len(tags):
        return None
    return {"tokens": words.split(), TAGS: tags}


def tags_and_intent(line: str) -> Example | None:
    """The intent stands in the place of the last token's tag, or after it."""
    found = tags_after_tab(line)
    if found is None or re.fullmatch(_TAG, found[TAGS][-1]):
        return None
    *tags, intent = list(found[TAGS])
    if len(tags) + 1 == len(found["tokens"]):
        tags.append("O")
    return {**found, TAGS: tags, "intent": intent}


def tagged_words(line: str, mark: str) -> Example | None:
    """`Ana/B-PER ran/O`. The plain text, other taggings or an intent may stand beside it."""
    found: Example = {}
    line, _, intent = line.partition(_BEFORE_INTENT)
    for section in line.split(_SECTIONS):
        parts = [word.rpartition(mark) for word in re.findall(r"[^ \t]+", section)]
        if not (parts and all(joint and tag for _, joint, tag in parts)):
            if found or _SECTIONS not in line:
                return None
            continue
        field = f"tags_{len(found)}" if found else TAGS
        found.setdefault("tokens", [token for token, _, _ in parts])
        found[field] = ["O" if tag == "o" else tag for _, _, tag in parts]
    if found:
        found[TAGS] = found.pop(TAGS)  # The last field of tags is read as the main one.
    if found and intent:
        found["intent"] = intent.strip()
    return found or None


def words_with_parts(line: str, mark: str) -> Example | None:
    """`Ana/NNP ran/VBD`"""
    found = tagged_words(line, mark)
    # Some tagsets have O for a pronoun, which is no name for a type.
    return found and {
        **found,
        TAGS: [f"S-({tag})" if tag in ("O", "0") else f"S-{tag}" for tag in found[TAGS]],
    }


def marked_pairs(text: str) -> list[Example | None]:
    """By line: a sentence that marks two entities, with the relation that is on the next line."""
    lines = lines_of(text)
    examples: list[Example | None] = [None] * len(lines)
    for index, (line, below) in enumerate(pairwise([*lines, ""])):
        if found := re.fullmatch(_MARKED_PAIR, line):
            examples[index] = {"text": found[1], "labels": ["" if "\t" in below else below]}
    return examples


def has_marked_pairs(sample: Sequence[str]) -> bool:
    labels = [each["labels"][0] for each in marked_pairs("\n".join(sample)) if each]
    return len(labels) > 1 and 4 * len(labels) > len(sample) and 2 * labels.count("") < len(labels)


def layout_of(sample: Sequence[str]) -> Layout | None:
    """The first that most of the lines have."""
    text = "\n".join(sample)
    layouts: list[Layout] = [fasttext]
    if "\t" in text and " " in text:
        layouts += [tags_and_intent, tags_after_tab]
    for mark in sorted(set(re.findall(r"\S([/=_|:])[Oo](?!\S)", text))):
        layouts.append(partial(tagged_words, mark=mark))
    for mark in sorted(set(re.findall(r"\S([/_])(?:NN|NOUN|nn?)(?!\S)", text))):
        words, _, tags = zip(*(each.rpartition(mark) for each in text.split()), strict=True)
        if classify_words(words, tags):
            layouts.append(partial(words_with_parts, mark=mark))
    layouts.append(leading_class)
    return next((e for e in layouts if 2 * sum(map(bool, map(e, sample))) > len(sample)), None)


def likeness(head: str, *, is_named: bool) -> Likeness:
    sample = sample_of(head)
    layout = layout_of(sample)
    if has_marked_pairs(sample):
        return Likeness.CERTAIN
    if layout is None:
        if is_named and not sample:
            return Likeness.DAMAGED
        return Likeness.PLAUSIBLE if is_named and are_short(sample) else Likeness.NO
    examples = list(filter(None, map(layout, sample)))
    if layout is fasttext:  # A list of the labels that there are has no texts.
        is_sure = 2 * sum(bool(each["text"]) for each in examples) > len(examples)
    else:
        is_sure = _sort_texts(examples) if layout is leading_class else _tag_words(examples)
    # A first line of another kind may be a table's header.
    if is_sure and layout(sample[0]) and len(examples) >= _LEAST_SHARE * len(sample):
        return Likeness.CERTAIN
    return Likeness.PLAUSIBLE if is_named else Likeness.NO


def are_short(sample: Sequence[str]) -> bool:
    """Whether each line could be a label."""
    short = sum(len(line) <= _LONGEST_LABEL and line.count(" ") < 4 for line in sample)
    return bool(sample) and short >= _LEAST_SHARE * len(sample)


def _sort_texts(examples: Sequence[Example]) -> bool:
    """The numbers recur and do not count the lines, and what follows them is words, not columns."""
    labels = [each["labels"][0] for each in examples]
    texts = [str(each["text"]).split() for each in examples]
    numbers = [int(label) for label in labels if ":" not in label]
    steps = sum(after == before + 1 for before, after in pairwise(numbers))
    words = [word for text in texts for word in text]
    return (
        len(labels) >= max(_ENOUGH_TO_REPEAT, 2 * len(set(labels)))
        and (2 * steps < len(labels) or len(set(labels)) == 2)
        and len(set(map(len, texts))) >= _LEAST_LENGTHS
        and 2 * sum(map(is_word, words)) > len(words)
    )


def _tag_words(examples: Sequence[Example]) -> bool:
    """Most lines have several tokens and as many tags. O is the commonest, if there is one."""
    whole = sum(len(each["tokens"]) == len(each[TAGS]) > 2 for each in examples)
    tags = Counter(tag for each in examples for tag in each[TAGS])
    if 2 * whole <= len(examples):
        return False
    are_valid = dialects_of([tags], None)[0].tag_count(tags) >= _LEAST_SHARE * tags.total()
    return are_valid and (
        tags.most_common(1)[0][0] == "O" or all(tag.startswith("S-") for tag in tags)
    )
