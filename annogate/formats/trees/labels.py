"""What a node's label counts as: in the tree distance, and as a bracket."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from annogate.model import Tree

_ALIASES = {
    "determiner": "det",
    "noun": "n",
    "verb": "v",
    "noun phrase": "np",
    "verb phrase": "vp",
    "adjective": "adj",
}
WRAPPERS = frozenset({"", "root", "top"})

# The conventions of EVALB's COLLINS.prm.
TRACE = "-none-"
PUNCTUATION = frozenset({",", ":", "``", "''", "."})
_SAME_BRACKET = {"prt": "advp"}
_FUNCTION_TAGS = re.compile(r"(?<=.)[-=].*")


class Step(Struct, frozen=True, gc=False):
    """A piece of a tree in reading order: a phrase opens or a word comes, and phrases close."""

    labels: tuple[str, ...]
    """The nodes that it adds: a phrase, a bare word, or a tag and its word."""
    sizes: tuple[int, ...]
    """Their sizes. A phrase's is known only when it closes."""
    closes: int
    descent: int
    """Phrases opened less phrases closed."""
    bracket: str | None = None
    """Set when a phrase opens: its label as a bracket, or "" if it gives none."""
    word: str = ""
    """What it adds to the text. A trace adds nothing."""
    is_scored: bool = False
    """Brackets reach from their first scored word to their last. Punctuation is not scored."""
    is_bare: bool = False
    """A word with no tag of its own."""

    def closing(self, closes: int) -> "Step":
        return replace(self, closes=closes, descent=self.descent + self.closes - closes)


class Labels:
    """Makes steps from labels and words as they are written."""

    def __init__(self, aliases: Mapping[str, str]) -> None:
        own = {_plain(old): _plain(new) for old, new in aliases.items()}
        # `n=nn` holds for a node written "noun" as well, and `artikel=determiner` gives "det".
        self._aliases = {old: own.get(new, new) for old, new in _ALIASES.items()} | {
            old: new if new in own else _ALIASES.get(new, new) for old, new in own.items()
        }
        self._node = cache(self._node_label)

    def phrase(self, label: str, closes: int = 0) -> Step:
        node = self._node(label)
        return Step((node,), (0,), closes, 1 - closes, self.bracket(node))

    def bracket(self, node: str) -> str:
        """The label of the bracket that a node gives, or "" if it gives none."""
        category = node if node.startswith("-") else self._node(_FUNCTION_TAGS.sub("", node))
        return _SAME_BRACKET.get(category, category).upper()

    def tagged_word(self, tag: str, word: str, closes: int = 0) -> Step:
        tag = self._node(tag)
        labels = tag, self._node(word)
        if tag == TRACE:
            word = ""
        is_scored = word != "" and tag not in PUNCTUATION
        return Step(labels, (2, 1), closes, -closes, None, word, is_scored)

    def bare_word(self, word: str, closes: int = 0) -> Step:
        return Step((self._node(word),), (1,), closes, -closes, None, word, word != "", True)

    def _node_label(self, label: str) -> str:
        label = _plain(label)
        return self._aliases.get(label, label)


class _NumberedTree(Tree, frozen=True, kw_only=True):
    original: Tree


def numbered(tree: Tree) -> Tree:
    """The tree with each label numbered, as `np1` and `np2`, for the distance."""
    seen: Counter[str] = Counter()
    labels = []
    for label in tree.labels:
        seen[label] += 1
        labels.append(f"{label}{seen[label]}")
    return _NumberedTree(tuple(labels), tree.sizes, brackets=tree.brackets, original=tree)


def unnumbered(tree: Tree) -> Tree:
    return tree.original if isinstance(tree, _NumberedTree) else tree


def _plain(label: str) -> str:
    return unicodedata.normalize("NFC", label.strip().lower())
