"""Which characters a change put in the place of which, and whether that is damage."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from annogate.changes.moves import Edited
from annogate.wording import quoted

Substitutions = Counter[tuple[str, str]]

_WHOLESALE = 5
_LONGEST_SHOWN = 30
_LONGEST_COMPARED = 5_000
_SHOWN = 4
# These are written together, so a letter of one in the place of another is no accident.
_SAME_SCRIPT = dict.fromkeys(("HIRAGANA", "KATAKANA", "HANGUL", "IDEOGRAPHIC"), "CJK")


def substitutions_in(edits: Iterable[Edited], *, of_words: bool = False) -> Substitutions:
    from rapidfuzz.distance import Levenshtein, Prefix

    found: Substitutions = Counter()
    joint = " " if of_words else ""
    for edit in edits:
        # A file with no sentence breaks is one sentence, whose first edit may lie far in.
        start = edit.old.rfind(" ", 0, Prefix.similarity(edit.old, edit.new)) + 1
        texts = (text[start : start + _LONGEST_COMPARED] for text in (edit.old, edit.new))
        old, new = (text.split() if of_words else text for text in texts)
        old_end = new_end = 0
        for block in Levenshtein.editops(old, new).as_matching_blocks():
            if (block.a, block.b) != (old_end, new_end):
                found[joint.join(old[old_end : block.a]), joint.join(new[new_end : block.b])] += 1
            old_end, new_end = block.a + block.size, block.b + block.size
    return found


def clearest_substitutions(edits: Sequence[Edited]) -> Substitutions:
    """Those of whole words, unless one of characters explains many more of the edits."""
    of_characters, of_words = substitutions_in(edits), substitutions_in(edits, of_words=True)
    most, most_words = (max(each.values(), default=0) for each in (of_characters, of_words))
    return of_characters if most > 2 * most_words else of_words


def commonest(substitutions: Substitutions) -> str:
    ordered = sorted(substitutions.items(), key=lambda item: (-item[1], item[0]))
    return ", ".join(f"{_in_words(*pair)} ({count:,})" for pair, count in ordered[:_SHOWN])


def _in_words(old: str, new: str) -> str:
    before, after = quoted(old, _LONGEST_SHOWN), quoted(new, _LONGEST_SHOWN)
    if old and new:
        return f"{before} to {after}"
    return f"{before} deleted" if old else f"{after} inserted"


def wholesale_damage(
    edits: Sequence[Edited], substitutions: Substitutions
) -> tuple[str, Substitutions] | None:
    """The kind of wholesale replacement in a file's edited sentences, and its substitutions."""
    old_text, new_text = "".join(e.old for e in edits), "".join(e.new for e in edits)
    letters = Counter(old_text)
    scripts: Counter[str] = Counter()
    for letter, count in letters.items():
        scripts[_script(letter)] += count
    # A look-alike from another script may be mended to the text's own.
    usual = {script for script, count in scripts.items() if 5 * count > len(old_text)} | {""}
    lost_capitals = not any(map(str.isupper, set(new_text))) and len(edits) > 1
    lost_small_letters = not any(map(str.islower, set(new_text))) and len(edits) > 1
    kinds: dict[str, Callable[[str, str], bool]] = {
        "question marks for letters": lambda old, new: set(new) == {"?"},
        "letters of another script": lambda old, new: (
            not usual.issuperset(map(_script, new)) and {*map(_script, new)} != {*map(_script, old)}
        ),
        "lower case for every capital": lambda old, new: lost_capitals and old.lower() == new,
        "capitals for every letter": lambda old, new: lost_small_letters and old.upper() == new,
    }
    for kind, fits in kinds.items():
        found = Counter(
            {
                pair: count
                for pair, count in substitutions.items()
                if any(map(str.isalpha, pair[0])) and pair[1] and fits(*pair)
            }
        )
        if found.total() >= _WHOLESALE:
            return kind, found
    return None


@cache
def _script(character: str) -> str:
    """The first word of a letter's name in Unicode. Other characters have none."""
    if unicodedata.category(character) not in ("Lu", "Ll", "Lo"):
        return ""
    script = unicodedata.name(unicodedata.normalize("NFKC", character)[0], "").partition(" ")[0]
    return _SAME_SCRIPT.get(script, script)
