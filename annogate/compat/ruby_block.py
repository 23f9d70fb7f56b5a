"""pubannotation-eval's -D and -R blocks. The Ruby forms of its manual are parsed, never run."""

import re
from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any, Literal, TypeAlias

from msgspec import Struct

from annogate import limits
from annogate.errors import CannotJudge
from annogate.wording import quoted

DEEPEST = 50
"""Expressions within expressions. Each takes several Python frames to read and to evaluate."""

_Kind: TypeAlias = Literal["a number", "a type", "a condition"]

_TOKEN = re.compile(
    r"""[\s;]+ | \#.*
    | (?P<token>
        '(?:[^'\\]|\\.)*' | "(?:[^"\\\#]|\\["\\]|\#(?![{$@]))*"
        | \d+(?:\.\d+)? | \w+ | == | != | && | \|\| | \S
    )""",
    re.VERBOSE,
)


class _Term(Struct):
    kind: _Kind
    value: Callable[[str, str], Any]
    """Of the study's type and the reference's."""


def parse(block: str, flag: str) -> Callable[[str, str], Fraction]:
    """The block as a function of the study's type and the reference's type."""
    parser = _Parser(block, flag)
    term = parser.expression("a number")
    parser.expect("")
    return cache(term.value)


class _Parser:
    def __init__(self, block: str, flag: str) -> None:
        self._flag = flag
        tokens = [found["token"] for found in _TOKEN.finditer(block) if found["token"]]
        self._ahead = ["", *reversed(tokens)]
        """A stack, with the next token last. The empty one stands for the end."""
        self._depth = 0

    def refusal(self, cause: str) -> CannotJudge:
        return CannotJudge(
            f"The {self._flag} block cannot be read: {cause}. annogate runs no Ruby. It reads "
            "?:, if, then, elsif, else, end, ==, !=, &&, ||, brackets, strings, weights from 0 to "
            "1, study_type and reference_type. For other credit between types, use "
            "`annogate score --type-weight gene:protein=0.5`."
        )

    def expect(self, token: str) -> None:
        if not self._take(token):
            raise self._unexpected(quoted(token) if token else "nothing more")

    def expression(self, kind: _Kind | None = None) -> _Term:
        if self._depth == DEEPEST:
            raise self.refusal(f"it is nested more than {DEEPEST} deep")
        self._depth += 1
        term = self._joined("||", any, lambda: self._joined("&&", all, self._comparison))
        if self._take("?"):
            case = self._of_kind(term, "a condition"), self.expression("a number")
            self.expect(":")
            term = _first_true([case], self.expression("a number"))
        self._depth -= 1
        return self._of_kind(term, kind) if kind else term

    def _joined(self, sign: str, join: Callable[[Any], bool], part: Callable[[], _Term]) -> _Term:
        parts = [part()]
        while self._take(sign):
            parts.append(part())
        if len(parts) == 1:
            return parts[0]
        tests = [self._of_kind(each, "a condition").value for each in parts]
        return _Term("a condition", lambda *types: join(test(*types) for test in tests))

    def _comparison(self) -> _Term:
        left = self._operand()
        if self._ahead[-1] not in ("==", "!="):
            return left
        equal = self._ahead.pop() == "=="
        right = self._of_kind(self._operand(), left.kind)
        return _Term("a condition", lambda *two: (left.value(*two) == right.value(*two)) == equal)

    def _operand(self) -> _Term:
        if self._take("if"):
            return self._branches()
        if self._take("("):
            term = self.expression()
            self.expect(")")
            return term
        if self._take("study_type"):
            return _Term("a type", lambda study, reference: study)
        if self._take("reference_type"):
            return _Term("a type", lambda study, reference: reference)
        return self._literal()

    def _literal(self) -> _Term:
        token = self._ahead[-1]
        if len(token) > 1 and token[0] in "'\"":
            text = re.sub(rf"\\([\\{token[0]}])", r"\1", self._ahead.pop()[1:-1])
            return _Term("a type", lambda *_: text)
        is_number = re.fullmatch(r"[0-9.]*[0-9]", token) and len(token) <= limits.NUMBER_DIGITS + 2
        if is_number and (weight := Fraction(token)) <= 1:
            self._ahead.pop()
            return _Term("a number", lambda *_: weight)
        raise self._unexpected("a type, a weight or a condition")

    def _branches(self) -> _Term:
        cases: list[tuple[_Term, _Term]] = []
        while not cases or self._take("elsif"):
            condition = self.expression("a condition")
            self._take("then")
            cases.append((condition, self.expression("a number")))
        self.expect("else")
        otherwise = self.expression("a number")
        self.expect("end")
        return _first_true(cases, otherwise)

    def _take(self, token: str) -> bool:
        if self._ahead[-1] != token:
            return False
        self._ahead.pop()
        return True

    def _of_kind(self, term: _Term, kind: _Kind) -> _Term:
        if term.kind != kind:
            where = f"before {quoted(self._ahead[-1])}" if self._ahead[-1] else "at the end"
            raise self.refusal(f"{where} it has {term.kind}, where {kind} is needed")
        return term

    def _unexpected(self, wanted: str) -> CannotJudge:
        found = quoted(self._ahead[-1]) if self._ahead[-1] else "its end"
        return self.refusal(f"expected {wanted}, found {found}")


def _first_true(cases: list[tuple[_Term, _Term]], otherwise: _Term) -> _Term:
    def value(study: str, reference: str) -> Any:
        chosen = (result for test, result in cases if test.value(study, reference))
        return next(chosen, otherwise).value(study, reference)

    return _Term("a number", value)
