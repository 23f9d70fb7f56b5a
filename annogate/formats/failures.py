"""The faulty rows of one file. Where there are very many, they have one cause, and one finding."""

from collections import Counter
from collections.abc import Sequence

from annogate.findings import Fault, Finding, rule
from annogate.formats.reading import Reading
from annogate.formats.summary import checksum
from annogate.model import Place

_LEAST_ROWS = 20
LEAST_SHARE = 0.2
MOST_LISTED = 200

_Held = tuple[Fault, Place, str | None, str | None]
"""With its document's name, and the content that it hides."""


@rule("error")
def failing_rows(failed: int, rows: int, example: Fault) -> Fault:
    """A fifth of a file's rows cannot be read, and at least 20; or 200 of any number.

    Most likely the file is not laid out as annogate took it to be. The one finding is at the first
    row that has the commonest fault.

    Bad:
        a table in which 300 of 1,000 rows have a cell too many

    Good:
        a table in which every row has a cell for each column
    """
    return Fault(
        f"{failed:,} of {rows:,} rows cannot be read, so the file may be laid out in another way. "
        f"Here, {example.message}",
        f"{example.hint} If the file is right, name its format, delimiter or columns.",
        "rows",
        example.mark,
    )


def ruled_subjects(finding: Finding) -> Sequence[str]:
    """Each of its subjects, after its rule. The rows in `failing-rows` have their own rules."""
    if finding.rule == "failing-rows":
        return finding.subjects
    return [f"{finding.rule}: {each}" for each in finding.subjects or [""]]


class Failures:
    """Holds back the faults of rows until it is known how many there are."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._faults: list[_Held] = []

    def lose(self, content: str, fault: Fault, line: int, column: int | None = None) -> None:
        """As `Reading.lose`."""
        self._reading.unreadable_at(line)
        self._faults.append((fault, Place(self._reading.path, line, column), None, content))

    def add(
        self, fault: Fault, place: Place, document: str | None = None, *, is_read: bool = False
    ) -> None:
        """For a fault whose subject holds all that it hides, or whose row `is_read` anyway."""
        if place.line and not is_read:
            self._reading.unreadable_at(place.line)
        self._faults.append((fault, place, document, None))

    def report(self, rows: int) -> None:
        if not self._faults:
            return
        log = self._reading.side.log
        faults = [each for each in self._faults if log.level(each[0].rule) != "off"]
        errors = [each for each in faults if log.level(each[0].rule) == "error"]
        self._faults = []
        failed = len({place.line for _, place, _, _ in errors})
        are_many = failed >= max(_LEAST_ROWS, min(LEAST_SHARE * rows, MOST_LISTED))
        if not are_many or log.level("failing-rows") != "error":
            self._report_each(faults)
            return
        commonest = Counter(fault.rule for fault, *_ in errors).most_common(1)[0][0]
        example, place, *_ = next(each for each in errors if each[0].rule == commonest)
        whole = failing_rows(failed, rows, example)
        if failed < LEAST_SHARE * rows:
            # The file is read rightly, so each row stays an old fault while others are mended.
            first = len(log.findings)
            self._report_each(errors)
            whole.subject = tuple(s for each in log.findings[first:] for s in ruled_subjects(each))
            del log.findings[first:]
            self._reading.report(whole, place.line)
        else:
            hidden = sum(checksum(content or str(fault.subject)) for fault, *_, content in errors)
            hidden += self._withdraw_errors()
            self._reading.lose(str(hidden), whole, place.line)
        self._report_each([each for each in faults if log.level(each[0].rule) != "error"])

    def _report_each(self, faults: list[_Held]) -> None:
        for fault, place, document, content in faults:
            if content is None:
                self._reading.side.log.add(fault, place, document)
            else:
                self._reading.lose(content, fault, place.line, place.column)

    def _withdraw_errors(self) -> int:
        """Where so many rows do not fit, those that seem to are misread too. Gives a checksum."""
        findings, path = self._reading.side.log.findings, self._reading.path
        own = {id(each): each for each in findings if (each.path, each.severity) == (path, "error")}
        findings[:] = [each for each in findings if id(each) not in own]
        return sum(checksum(str(each.subjects)) for each in own.values())
