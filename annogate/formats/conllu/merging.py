"""Merging CoNLL-U: sentence by sentence, word by word, and feature by feature."""

import re
from collections.abc import Mapping

from annogate.formats.list_merging import Key, SentenceMerger, merge_keyed
from annogate.formats.merging import Job, Three, differing
from annogate.text.lines import changes, lines_of
from annogate.wording import quoted

HAS_SENTENCE_BLOCKS = True

_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_SENTENCE_ID = re.compile(r"^(# *sent_id *= *)(\S+)", re.MULTILINE)
_GONE = "\0"
"""Marks the number of a word that one side has taken out."""

_Rows = dict[str, str]
"""A sentence's lines: a word's by its id, and a comment's by its key."""


def merge(job: Job) -> dict[str, str]:
    return _Merger(job).merge_file()


class _Merger(SentenceMerger):
    def __init__(self, job: Job) -> None:
        self.job = job
        declared = re.match(r"# *global\.columns *=(.*)", job.texts(job.path).ours)
        self._columns = declared[1].split() if declared else list(_COLUMNS)

    def keys(self) -> list[Key]:
        return [lambda each: (self.name(each), self.text(each)), self.text, self.name]

    def name(self, unit: str) -> str | None:
        found = _SENTENCE_ID.search(unit)
        return found[2] if found else None

    def renamed(self, unit: str, name: str) -> str:
        return _SENTENCE_ID.sub(lambda found: found[1] + name, unit, count=1)

    def _cell(self, line: str, column: str) -> str:
        cells = dict(zip(self._columns, line.split("\t"), strict=False))
        return cells.get(column, "").strip()

    def text(self, unit: str) -> str:
        rows = (line for line in unit.split("\n") if line[:1].isdigit())
        return " ".join(self._cell(line, "FORM") for line in rows)

    def unit(self, versions: Three[str | None]) -> str | None:
        if not versions.clashes:
            return versions.changed
        base, ours, theirs = versions
        model = ours or theirs or ""
        title = f"sentence {self.name(model) or quoted(self.text(model))}"
        if ours is None or theirs is None:
            return self.job.keep_or_delete(versions, title)
        known = len(self.job.conflicts)
        rows = self._in_one_numbering(Three(base or "", ours, theirs).map(_rows))
        if rows:
            merged = "".join(merge_keyed(rows, lambda key, lines: self._row(title, key, lines)))
            if _GONE not in merged:
                return merged
        del self.job.conflicts[known:]
        message = f"both sides changed {title}, and its words are no longer the same"
        return self.job.choose(versions, lambda _: message)

    def _in_one_numbering(self, rows: Three[_Rows]) -> Three[_Rows] | None:
        """The versions with the words numbered as on the side that added or removed some."""
        numbers = rows.map(lambda side: [key for key in side if key.isdigit()])
        if numbers.clashes:
            return None
        target = rows.ours if numbers.changed == numbers.ours else rows.theirs
        return Three(
            *(
                side if own == numbers.changed else self._renumbered(side, target)
                for side, own in zip(rows, numbers, strict=True)
            )
        )

    def _renumbered(self, rows: _Rows, target: _Rows) -> _Rows:
        old, new = ([key for key in side if key.isdigit()] for side in (rows, target))
        forms = (
            [self._cell(rows[k], "FORM") for k in old],
            [self._cell(target[k], "FORM") for k in new],
        )
        for change in reversed(changes(*forms)):
            del old[change.start : change.end], new[change.new_start : change.new_end]
        numbers = dict(zip(["0", *old], ["0", *new], strict=True))
        lines = (self._with_numbers(line, numbers) for line in rows.values())
        return _rows("".join(lines))

    def _with_numbers(self, line: str, numbers: Mapping[str, str]) -> str:
        if not line[:1].isdigit():
            return line
        cells = line.split("\t")
        for position, column in enumerate(self._columns[: len(cells)]):
            if column in ("ID", "HEAD", "DEPS"):
                cells[position] = re.sub(
                    r"(?<![^|-])\d+",
                    lambda found: numbers.get(found[0], found[0] + _GONE),
                    cells[position],
                )
        return "\t".join(cells)

    def _row(self, title: str, key: str, lines: Three[str | None]) -> str | None:
        cells = lines.map(lambda line: (line or "").rstrip("\r\n").split("\t"))
        is_word = key[:1].isdigit()
        what = f"{quoted(self._cell(lines.ours or lines.theirs or '', 'FORM'))} in {title}"
        width = len(self._columns)
        if not (is_word and len(cells.ours) == len(cells.theirs) == width):
            return self.job.choose(lines, differing(what if is_word else f"a comment of {title}"))
        base = cells.base if len(cells.base) == width else ["_"] * width
        merged = [
            self._merged_cell(column, f"the {column} of {what}", Three(*values))
            for column, *values in zip(self._columns, base, cells.ours, cells.theirs, strict=True)
        ]
        return "\t".join(merged) + "\n"

    def _merged_cell(self, column: str, what: str, values: Three[str]) -> str:
        if not (values.clashes and column in ("FEATS", "MISC", "DEPS")):
            return self.job.choose(values, differing(what))
        joint = ":" if column == "DEPS" else "="
        parts = values.map(lambda cell: _keyed([x for x in cell.split("|") if x != "_"], joint))
        merged = merge_keyed(parts, lambda _, each: self.job.choose(each, differing(what)))
        if column == "FEATS":
            merged.sort(key=lambda each: each.partition("=")[0].lower())
        elif column == "DEPS":
            merged.sort(key=lambda each: [int(x) for x in re.findall(r"\d+", each.split(":")[0])])
        return "|".join(merged) or "_"


def _rows(sentence: str) -> _Rows:
    return _keyed(lines_of(sentence), "\t=")


def _keyed(parts: list[str], joints: str) -> dict[str, str]:
    keyed: dict[str, str] = {}
    for part in parts:
        key = re.split(f"[{joints}]", part, maxsplit=1)[0].strip()
        while key in keyed:
            key += " "
        keyed[key] = part
    return keyed
