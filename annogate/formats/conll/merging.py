"""Merging CoNLL files: sentences pair by their tokens, and each entity's tags merge as one."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from annogate.formats.conll.editing import cell_spans, sample_of
from annogate.formats.conll.tags import CARRIES_ON, parse_tag
from annogate.formats.list_merging import Key, SentenceMerger, at
from annogate.formats.merging import Job, Three, differing
from annogate.text.lines import lines_of, stretches
from annogate.wording import quoted

HAS_SENTENCE_BLOCKS = True
_FEW_TOKENS = 3

_Lines = Three[list[str]]


def merge(job: Job) -> dict[str, str]:
    return _Merger(job).merge_file()


class _Merger(SentenceMerger):
    def __init__(self, job: Job) -> None:
        self.job, texts = job, job.texts(job.path)
        sample = sample_of(texts.ours or texts.theirs, job.settings)
        self._delimiter = sample.delimiter
        named = sample.named_column(job.settings.token_column or "")
        self._token_column = sample.token_column(sample.tag_columns()) if named is None else named

    def keys(self) -> list[Key]:
        return [self._tokens]

    def text(self, unit: str) -> str:
        return " ".join(self._tokens(unit))

    def may_be_edit(self, old: str, new: str) -> bool:
        """Not if a sentence break may have moved."""
        was, now = self._tokens(old), self._tokens(new)
        return (was[:1], was[-1:]) == (now[:1], now[-1:]) and abs(
            len(was) - len(now)
        ) <= _FEW_TOKENS

    def lined_up(self, units: Three[Sequence[str]]) -> list[Three[str | None]]:
        lined_up: list[Three[str | None]] = []
        for is_in_all, run in groupby(self.places(units), lambda each: None not in each):
            places = list(run)
            versions = [at(units, each) for each in places]
            if not is_in_all and _overlap(versions):
                # Tokens or sentence breaks were edited, so the sentences pair row by row.
                numbers = (
                    sorted(x for x in side if x is not None) for side in zip(*places, strict=True)
                )
                sides = zip(units, numbers, strict=True)
                versions = [Three(*("".join(side[n] for n in own) for side, own in sides))]
            lined_up += versions
        return lined_up

    def unit(self, versions: Three[str | None]) -> str | None:
        if not versions.clashes:
            return versions.changed
        return "".join(self._rows(versions.map(lambda text: lines_of(text or ""))))

    def _cells(self, line: str) -> list[str]:
        row = line.rstrip("\r\n")
        return [row[start:end] for start, end in cell_spans(row, self._delimiter)]

    def _token(self, line: str) -> str:
        cells = self._cells(line)
        return cells[self._token_column] if len(cells) > self._token_column else line.strip()

    def _tokens(self, sentence: str) -> tuple[str, ...]:
        return tuple(map(self._token, lines_of(sentence.rstrip())))

    def _rows(self, lines: _Lines) -> Iterator[str]:
        for has_same_tokens, part in self._parts(lines):
            if not part.clashes:
                yield from part.changed
            elif has_same_tokens and len(part.base) in (0, len(part.ours)):
                yield from self._columns(part)
            elif not part.base and all(not side[-1].strip() for side in part[1:]):
                yield from (*part.ours, *part.theirs)  # Each added whole sentences here.
            else:
                yield from self.job.choose(part, self._edited_words)

    def _parts(self, lines: _Lines) -> Iterator[tuple[bool, _Lines]]:
        """The rows, cut where no entity goes on: those with edited tokens, and the others."""
        tokens = lines.map(lambda side: list(map(self._token, side)))
        steps: list[tuple[bool, Sequence[int]]] = []
        for stretch in (Three(*each) for each in stretches(*tokens)):
            sizes = stretch.map(len)
            if sizes.base == sizes.ours == sizes.theirs:
                steps += [(len(set(row)) == 1, (1, 1, 1)) for row in zip(*stretch, strict=True)]
            else:
                steps.append((not stretch.base and stretch.ours == stretch.theirs, sizes))
        start = end = [0, 0, 0]
        is_same = True
        for step_is_same, step in steps:
            if end != start and not self._goes_on(lines, end):
                yield is_same, _cut(lines, start, end)
                start, is_same = end, True
            end = [position + size for position, size in zip(end, step, strict=True)]
            is_same &= step_is_same
        yield is_same, _cut(lines, start, end)

    def _goes_on(self, lines: _Lines, positions: Sequence[int]) -> bool:
        sides = list(zip(lines, positions, strict=True))
        before = [self._cells(side[n - 1]) for side, n in sides if n]
        after = [self._cells(side[n]) for side, n in sides if n < len(side)]
        for column in range(max(map(len, after), default=0)):
            old, new = ([row[column] for row in x if column < len(row)] for x in (before, after))
            if column != self._token_column and is_one_entity(old, new):
                return True
        return False

    def _columns(self, lines: _Lines) -> Iterator[str]:
        rows = lines.map(lambda side: list(map(self._cells, side)))
        widths = {len(row) for side in rows for row in side}
        if len(widths) > 1:
            yield from self.job.choose(lines, lambda each: self._edited_words(each, "columns"))
            return
        tokens = list(map(self._token, lines.ours))
        columns = [
            merge_tags(self.job, Three(*([row[n] for row in side] for side in rows)), tokens)
            for n in range(widths.pop())
        ]
        for line, cells in zip(lines.ours, zip(*columns, strict=True), strict=True):
            spans = cell_spans(line.rstrip("\r\n"), self._delimiter)
            for (start, end), cell in reversed(list(zip(spans, cells, strict=True))):
                line = line[:start] + cell + line[end:]
            yield line

    def _edited_words(self, lines: _Lines, what: str = "tokens") -> str:
        words = " ".join(map(self._token, lines.base or lines.ours))
        return f"both sides changed the rows of {quoted(words)}, and one changed their {what}"


def merge_tags(job: Job, tags: Three[list[str]], tokens: Sequence[str]) -> list[str]:
    """One column, of the same length in each version. The base's may be empty."""
    rows = list(zip(*filter(None, tags), strict=True))
    cuts = [n for n in range(1, len(rows)) if not is_one_entity(rows[n - 1], rows[n])]
    merged: list[str] = []
    for start, end in pairwise([0, *cuts, len(rows)]):
        part = Three(*(side[start:end] for side in tags))
        describe = differing(quoted(" ".join(tokens[start:end])))
        merged += job.choose(part, lambda each: describe(each.map(" ".join)))  # noqa: B023
    return merged


def is_one_entity(before: Sequence[str], after: Sequence[str]) -> bool:
    """Whether some version's tag on a token would carry on some version's on the one before."""
    labels = {tag.label for tag in map(parse_tag, after) if tag.letter in CARRIES_ON}
    return any(parse_tag(each).label in labels for each in before)


def _overlap(versions: list[Three[str | None]]) -> bool:
    """Whether a sentence whose tokens one side does not have was changed by the other too."""
    is_gone_from_both = any(each.base and not (each.ours or each.theirs) for each in versions)
    return any(each.base and each.clashes for each in versions) or (
        is_gone_from_both and any(not each.base for each in versions)
    )


def _cut(lines: _Lines, start: Sequence[int], end: Sequence[int]) -> _Lines:
    return Three(*(side[a:b] for side, a, b in zip(lines, start, end, strict=True)))
