"""Files of tags with no tokens: a sentence on each line, as run_ner.py writes, or a tag on each."""

from collections import Counter

from annogate.formats.conll.dialects import dialects_of

_HEAD_CHARACTERS = 8_000
_LEAST_TAGGED_SHARE = 0.95


def has_only_tags(text: str) -> bool:
    rows = [line.split() for line in text[:_HEAD_CHARACTERS].strip().split("\n")]
    if len(text) > _HEAD_CHARACTERS:  # The head may end within a line, and within a tag.
        rows = rows[:-1] or [rows[0][:-1]]
    cells = Counter(cell for row in rows for cell in row)
    if not cells["O"] and not any(cell[1:2] == "-" for cell in cells):
        return False
    (dialect,) = dialects_of([cells], None)
    if dialect.bare_scheme:  # Then any word is a tag, so tokens must not be there too.
        openers = Counter(row[0] for row in rows if row)
        if 2 * openers["O"] <= openers.total() or 2 * cells["O"] <= cells.total():
            return False
    elif dialect.tag_count(cells) < _LEAST_TAGGED_SHARE * cells.total():
        return False
    if any(cell in ("B", "I") for cell in cells) and any("-" in cell for cell in cells):
        return False  # Tokens that are letters.
    # Two on every line are gold and predicted, or a token and its tag.
    return Counter(map(len, filter(None, rows))).keys() != {2}


def tag_lines(text: str) -> tuple[list[list[str]], list[int]]:
    """The tags of each sentence, and its line."""
    rows = [line.split() for line in text.rstrip().split("\n")]
    if any(len(row) > 1 for row in rows):
        return rows, list(range(1, len(rows) + 1))
    sentences: list[list[str]] = []
    lines = []
    for number, (before, row) in enumerate(zip([[], *rows], rows, strict=False), 1):
        if row and not before:
            sentences.append([])
            lines.append(number)
        if row:
            sentences[-1] += row
    return sentences, lines
