"""Reporting the failure of one of UD's tests, at a row."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

import numpy as np
from msgspec import Struct, structs

from annogate.findings import Fault
from annogate.formats.conllu.faults import broken_sentence, ud_advice
from annogate.formats.conllu.layout import FORM
from annogate.formats.conllu.rows import Rows
from annogate.formats.reading import Reading
from annogate.formats.summary import checksum
from annogate.model import Place
from annogate.treebank import Column, Flags
from annogate.wording import quoted

Rule: TypeAlias = Callable[[str, str, str, str, str], Fault]

_MOST_ADVICE = 10


class Test(Struct, frozen=True):
    rule: Rule
    id: str
    hint: str


class Reporter:
    """A fault is known by its test and its word, and is anchored to its sentence's words, so that
    it stays the same fault when ids, lines or labels change."""

    def __init__(self, reading: Reading, rows: Rows, text: str) -> None:
        self._reading, self._rows, self._text = reading, rows, text
        self._forms = rows[FORM]
        self._checksums: list[int] = []
        self._advice: defaultdict[Test, list[tuple[int, str, str]]] = defaultdict(list)

    def word(self, row: int) -> str:
        return quoted(self._forms[row], 40)

    def is_on(self, test: Test) -> bool:
        return test.rule is broken_sentence or test.id not in self._reading.settings.ud_ignore

    def at(self, test: Test, row: int, problem: str, mark: str = "", line: int = 0) -> None:
        """Give a line for a fault that is in a comment of the row's sentence."""
        if not self.is_on(test):
            return
        if test.rule is ud_advice:
            self._advice[test].append((row, problem, mark))
        else:
            self._add(test.rule(test.id, problem, test.hint, self._forms[row], mark), row, line)

    def at_line(self, test: Test, line: int, problem: str, about: str = "") -> None:
        """For a fault that is in no sentence."""
        if self.is_on(test):
            self._reading.report(test.rule(test.id, problem, test.hint, about, ""), line)

    def once(self, test: Test, rows: Sequence[int], problem: str) -> None:
        """One finding for many rows. It is old only if it is old at each of them."""
        if rows and self.is_on(test):
            fault = test.rule(test.id, problem, test.hint, "", "")
            subjects = tuple([f"{test.id} {self._forms[row]}" for row in rows])
            self._add(structs.replace(fault, subject=subjects), rows[0])

    def cells(
        self,
        column: Column,
        judge: Callable[[str], Iterable[tuple[Test, str]]],
        among: Flags | None = None,
    ) -> Flags:
        """Judge each value once, and report what is said of it after each word that has it.
        Returns the rows at fault."""
        verdicts = [list(judge(value)) for value in column.values]
        faulty: Flags = np.array(list(map(bool, verdicts)), np.bool_)[column.codes]
        if among is not None:
            faulty &= among
        for row in np.flatnonzero(faulty).tolist():
            for test, problem in verdicts[column.codes[row]]:
                self.at(test, row, f"{self.word(row)} {problem}", column[row].rpartition("\t")[2])
        return faulty

    def finish(self) -> None:
        for test, found in self._advice.items():
            if len(found) > _MOST_ADVICE:
                row, problem, mark = min(found)
                problem += f", and there are {len(found) - 1:,} more like it"
                self._add(ud_advice(test.id, problem, test.hint, "", mark), row)
                continue
            for row, problem, mark in found:
                self._add(ud_advice(test.id, problem, test.hint, self._forms[row], mark), row)

    def _add(self, fault: Fault, row: int, line: int = 0) -> None:
        rows = self._rows
        if not self._checksums:
            self._checksums = list(map(checksum, self._text.split("\n")))
        anchor = self._checksums[rows.sentences[row]], int(rows.firsts[row])
        place = Place(self._reading.path, line or int(rows.lines[row]))
        self._reading.side.log.add(fault, place, None, anchor)
