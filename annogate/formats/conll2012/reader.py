"""Reads the documents of a CoNLL-2012 file."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, compress, count, islice, pairwise
from operator import add, not_

from annogate.errors import CannotJudge
from annogate.formats.chains import checked_chains, faults
from annogate.formats.columns import is_for_other_side
from annogate.formats.conll2012.cells import NO_MENTION, brackets, split_rows, with_line_feeds
from annogate.formats.faults import duplicate_id, syntax
from annogate.formats.reading import Reading
from annogate.formats.summary import checksum
from annogate.model import (
    COREFERENCE,
    ENTITIES,
    MENTION,
    MENTIONS,
    NO_TOKEN,
    Chains,
    Document,
    Entity,
    Place,
)
from annogate.wording import counted, quoted

_BEGIN_OR_END = re.compile(r"\n#[ \t]*(begin|end) document(.*)")
_NAME_AND_PART = re.compile(r"\((.*)\);?(?:\s*part\s+0*(\d+))?")
_TYPE_OR_NAME = re.compile(r"[A-Za-z]++-|-[^()|\s\d][^()|\s]*+")
"""What GUM writes before and after the number of a chain."""
_NAMED_ENTITY = re.compile(r"(?:\((\w+))?\*?(\))?")

# OntoNotes' columns, from 0.
_WORD_COLUMN = 3
_ENTITY_COLUMN = 10

_SAMPLE_ROWS = 200
_TYPES = "entity types and names"


def read(reading: Reading) -> Iterator[Document]:
    columns: _Columns | None = None
    first_lines: dict[str, int] = {}
    for part in _parts(reading):
        if part.name and first_lines.setdefault(part.name, part.line) != part.line:
            fault = duplicate_id(part.name, first_lines[part.name], part.name)
            reading.report(fault, part.line)
        if part.rows:
            columns = columns or _Columns(part.rows, reading)
            yield _Builder(part, columns, reading).document()


class _Part:
    """The rows after a `#begin document`, or rows that are in no document."""

    def __init__(self, heading: str | None, body: str, line: int) -> None:
        """The body starts at the end of the line `line`."""
        self.name, self.line = heading or None, line
        if found := _NAME_AND_PART.fullmatch(heading or ""):
            # As JSON clusters name a part, so that the two pair by name.
            self.name = f"{found[1]}_{found[2]}" if found[2] else found[1]
        rows = split_rows(body)
        self.rows = list(filter(None, rows))
        self.lines = list(compress(count(line), rows))
        # A blank line ends a sentence after the rows above it: its index, less the earlier blanks.
        blanks = compress(count(), map(not_, rows))
        self.sentence_ends = [index - number for number, index in enumerate(blanks)]


def _parts(reading: Reading) -> Iterator[_Part]:
    text = reading.text()
    if text is None:
        return
    text = f"\n{with_line_feeds(text)}\n"
    heading: str | None = None
    start = line = 0
    for mark in (*_BEGIN_OR_END.finditer(text), None):
        body = text[start : mark.start() + 1 if mark else None]
        part = _Part(heading, body, line)
        if heading is not None and not (mark and mark[1] == "end"):
            fault = syntax(
                f"the document {quoted(part.name or '')} has no end",
                "Check that none of it was cut off, and put `#end document` after its last row.",
            )
            reading.report(fault, line)
        elif heading is None and part.rows:
            part.line = part.lines[0]
            hint = "Put `#begin document (NAME); part 000` before it."
            reading.report(syntax("this row is in no document", hint), part.line)
        yield part
        if mark:
            heading = mark[2].strip() if mark[1] == "begin" else None
            start, line = mark.end(), line + body.count("\n")


class _Columns:
    """What each column holds, told from the first document."""

    def __init__(self, rows: list[list[str]], reading: Reading) -> None:
        widths = sorted(map(len, rows))
        self.width = widths[len(widths) // 4]
        """The lower quartile, since OntoNotes has one more column for each predicate."""
        sample = list(islice((row for row in rows if len(row) >= self.width), _SAMPLE_ROWS))
        self.word = self._word_column(sample, reading)
        side = reading.side
        # A coreference system is given the named entities, so they say nothing about it.
        self.has_entities = not (side.is_output or side.is_gold) and all(
            len(row) > _ENTITY_COLUMN + 1 and re.match(r"\*|\(\w+[*)]", row[_ENTITY_COLUMN])
            for row in sample[:20]
        )
        summary = reading.summary
        summary.layers[MENTIONS] = "the last column"
        if self.has_entities:
            summary.layers[ENTITIES] = str(_ENTITY_COLUMN + 1)
        self.first_other = self.width - 1 if self.word is None else self.word + 1
        summary.text_fields = [str(number + 1) for number in range(self.first_other)]
        for column in range(self.first_other, self.width - 1):
            if not (self.has_entities and column == _ENTITY_COLUMN):
                summary.ignored[str(column + 1)] = 0

    def _word_column(self, sample: list[list[str]], reading: Reading) -> int | None:
        setting = reading.settings.token_column or ""
        if setting.isdecimal() and 0 < int(setting[:9]) < self.width:
            return int(setting) - 1
        # A name, and not a number, is meant for JSON on the other side.
        if setting.isdecimal() and not is_for_other_side(reading, "token-column", setting):
            raise CannotJudge(
                f"token-column is {setting[:9]}, but {reading.path} has {self.width - 1} columns "
                "before its chains. Correct it."
            )
        if self.width > _WORD_COLUMN + 1 and (sample[0][1] + sample[0][2]).strip().isdecimal():
            return _WORD_COLUMN
        for column in range(self.width - 1):
            cells = {row[column].strip() for row in sample}
            if len(cells) > 1 and not all(map(str.isdecimal, cells)):
                return column
        return None


class _Builder:
    def __init__(self, part: _Part, columns: _Columns, reading: Reading) -> None:
        self._part, self._columns, self._reading = part, columns, reading
        self._words = words = self._read_words()
        self._offsets = list(map(add, accumulate(map(len, words), initial=0), count()))
        """Where each word starts: after the words before it, and a space for each."""
        self._lines: dict[str, list[int]] = {}

    def document(self) -> Document:
        part, reading, offsets, lines = self._part, self._reading, self._offsets, self._lines
        ends = sorted({0, *part.sentence_ends, len(part.rows)})
        text = "".join([" ".join(self._words[a:b]) + "\n" for a, b in pairwise(ends)])
        if reading.side.is_change:
            self._add_checksums()
        path, row_lines = reading.path, part.lines

        def locate(layer: str, index: int) -> Place:
            return Place(path, lines[ENTITIES if layer == ENTITIES else COREFERENCE][index])

        def locate_text(offset: int) -> Place:
            return Place(path, row_lines[min(bisect_right(offsets, offset), len(row_lines)) - 1])

        return Document(
            path=path,
            name=part.name,
            line=part.line,
            text=text,
            entities=self._entities() if self._columns.has_entities else [],
            lacks_entities=not self._columns.has_entities,
            chains=self._chains(text),
            segmented=True,
            lacks_tokens=self._columns.word is None,
            locate=locate,
            locate_text=locate_text,
        )

    def _read_words(self) -> list[str]:
        rows, column = self._part.rows, self._columns.word
        least = 2 if column is None else column + 2
        if min(map(len, rows)) < least:
            self._pad_short_rows(least)
        if column is None:
            return [NO_TOKEN] * len(rows)
        return [row[column].strip() or NO_TOKEN for row in rows]

    def _pad_short_rows(self, least: int) -> None:
        for row, line in zip(self._part.rows, self._part.lines, strict=True):
            if len(row) < least:
                fault = syntax(
                    f"this row has {counted(len(row), 'column')}, and needs at least {least}",
                    "End each row with its coreference brackets, or with - if it has none.",
                    " ".join(row),
                )
                self._reading.lose(" ".join(row), fault, line)
                row += [NO_TOKEN] * (least - len(row))

    def _chains(self, text: str) -> Chains:
        reading, lines, offsets = self._reading, self._part.lines, self._offsets
        # In the order in which they open: each mention's first word, chain and last word.
        firsts: list[int] = []
        chains: list[str] = []
        lasts: dict[int, int] = {}
        opened: defaultdict[str, list[int]] = defaultdict(list)
        rows = self._part.rows
        for word in [word for word, row in enumerate(rows) if row[-1] not in NO_MENTION]:
            if (parsed := brackets(rows[word][-1])) is None:
                self._report_cell(rows[word][-1], lines[word])
                continue
            single, opening, closing = parsed
            for chain in single:
                lasts[len(firsts)] = word
                firsts.append(word)
                chains.append(chain)
            for chain in opening:
                opened[chain].append(len(firsts))
                firsts.append(word)
                chains.append(chain)
            for chain in closing:
                if opened[chain]:
                    lasts[opened[chain].pop()] = word
                else:
                    reading.report(faults.unopened_mention(chain, self._words[word]), lines[word])
        for number in sorted(each for numbers in opened.values() for each in numbers):
            word = firsts[number]
            reading.report(faults.unclosed_mention(chains[number], self._words[word]), lines[word])

        closed = sorted(lasts)
        own_lines = self._lines[COREFERENCE] = [lines[firsts[number]] for number in closed]
        return checked_chains(
            [Entity(offsets[firsts[n]], offsets[lasts[n] + 1] - 1, MENTION) for n in closed],
            [chains[number] for number in closed],
            text,
            lambda fault, index: reading.report(fault, own_lines[index]),
        )

    def _report_cell(self, cell: str, line: int) -> None:
        if cell.strip() in NO_MENTION:
            return
        fault = syntax(
            f"the last column holds {quoted(cell)}, which is not coreference",
            "Write (7 to open a mention of chain 7, 7) to close it, (7) for both, or - for none.",
            cell,
            cell,
        )
        self._reading.lose(cell, fault, line)

    def _entities(self) -> list[Entity]:
        """OntoNotes' named entities: `(PERSON*` opens one, and `*)` closes it."""
        entities, lines = [], self._lines.setdefault(ENTITIES, [])
        first, label = 0, None
        for word, row in enumerate(self._part.rows):
            cell = row[_ENTITY_COLUMN].strip() if len(row) > _ENTITY_COLUMN + 1 else "*"
            if cell == "*" or cell in NO_MENTION:
                continue
            found = _NAMED_ENTITY.fullmatch(cell)
            if not found or not (found[1] or label):
                self._report_entity(f"{quoted(cell)} opens no named entity, and closes none", word)
                continue
            if found[1]:
                if label:
                    self._report_entity(f"the named entity {quoted(label)} is never closed", first)
                first, label = word, found[1]
            if found[2] and label:
                entities.append(Entity(self._offsets[first], self._offsets[word + 1] - 1, label))
                lines.append(self._part.lines[first])
                label = None
        if label:
            self._report_entity(f"the named entity {quoted(label)} is never closed", first)
        return entities

    def _report_entity(self, problem: str, word: int) -> None:
        hint = "Write (PERSON* at its first word and *) at its last, or (PERSON) for one word."
        fault = syntax(problem, hint, f"{problem} {self._words[word]}")
        self._reading.report(fault, self._part.lines[word])

    def _add_checksums(self) -> None:
        others: defaultdict[int, list[str]] = defaultdict(list)
        for row in self._part.rows:
            for column in range(self._columns.first_other, len(row) - 1):
                others[column].append(row[column].strip())
        if self._columns.has_entities:
            others.pop(_ENTITY_COLUMN, None)
        ignored = self._reading.summary.ignored
        if types := _TYPE_OR_NAME.findall(" ".join([row[-1] for row in self._part.rows])):
            ignored[_TYPES] = checksum("".join(types), ignored.get(_TYPES, 0))
        for column, cells in others.items():
            name = str(column + 1)
            ignored[name] = checksum("\n".join(cells), ignored.get(name, 0))
