"""Arithmetic and conditions for `derive` and `check`: parsed here, and run by polars."""

import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from math import inf, nan
from typing import Any

import polars as pl

from reports.analysis.data import finite
from results.formats.limits import limits
from results.formats.problems import no_such
from results.formats.rows import Better

_TOKEN = re.compile(
    r"\s*(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"""|(?P<text>"[^"]*"|'[^']*')"""
    r"|`(?P<quoted>[^`]+)`|(?P<word>[^\W0-9][\w.]*)|(?P<sign><=|>=|==|!=|\*\*|[-+*/^()<>,]))"
)
_COMPARISONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}
_BINDING = {
    "or": 1,
    "and": 2,
    **dict.fromkeys(_COMPARISONS, 4),
    "+": 5,
    "-": 5,
    "*": 6,
    "/": 6,
    "^": 8,
    "**": 8,
}
_NOT_BINDING, _NEGATION_BINDING = 3, 7
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_FUNCTIONS: dict[str, Callable[[pl.Expr], pl.Expr]] = {
    "abs": pl.Expr.abs,
    "sqrt": pl.Expr.sqrt,
    "log": pl.Expr.log,
    "log2": lambda values: values.log(2),
    "log10": pl.Expr.log10,
    "exp": pl.Expr.exp,
}
_EXTREMES = {"min": (pl.min_horizontal, -inf), "max": (pl.max_horizontal, inf)}
_OPPOSITE: dict[Better, Better] = {"higher": "lower", "lower": "higher", "none": "none"}


class ExpressionError(Exception):
    pass


@dataclass(frozen=True)
class Term:
    values: pl.Expr
    is_condition: bool = False
    better: Better = "none"
    is_measured: bool = False  # false for what is made of numbers, params and dimensions alone
    is_negative: bool = False  # of a term that is not measured: multiplying by it turns a direction round
    text: pl.Expr | None = None  # of a dimension, a param or a quoted text, which `==` and `!=` can compare
    not_a_number: str | None = None  # why `values` cannot be used


def constant(number: float) -> Term:
    return Term(pl.lit(number), is_negative=number < 0)


def parse(text: str, resolve: Callable[[str], Term]) -> Term:
    parser = _Parser(_tokens(text), resolve)
    term = parser.expression(0, 0)
    if parser.tokens:
        raise ExpressionError(f"expected an operator before `{parser.tokens[0][1]}`")
    return term if term.is_condition else _number(term)


def names_in(text: str) -> list[str]:
    return [
        match["quoted"] or match["word"]
        for match in _TOKEN.finditer(text)
        if match["quoted"] or match["word"]
    ]


def compared_texts(text: str) -> Iterator[tuple[str, str]]:
    """Yield each name that is compared with a quoted text, and that text."""
    tokens = _tokens(text)
    for left, (_, sign), right in zip(tokens, tokens[1:], tokens[2:], strict=False):
        for (_, name), (kind, quoted) in ((left, right), (right, left)):
            if sign in ("==", "!=") and kind == "text":
                yield name, quoted[1:-1]


def _tokens(text: str) -> list[tuple[str, str]]:
    tokens: list[tuple[str, str]] = []
    position, text = 0, text.strip()
    while position < len(text):
        match = _TOKEN.match(text, position)
        if match is None or match.lastgroup is None:
            found = text[position:].lstrip()[0]
            raise ExpressionError(f"`{found}` is not arithmetic; put a name with odd characters in backticks")
        kind, word = match.lastgroup, match[match.lastgroup]
        tokens.append(("sign" if kind == "word" and word in ("and", "or", "not") else kind, word))
        position = match.end()
        if len(tokens) > (most := limits().expression_parts):
            raise ExpressionError(f"the expression has over {most} parts")
    return tokens


@dataclass
class _Parser:
    tokens: list[tuple[str, str]]
    resolve: Callable[[str], Term]
    is_in_condition: bool = False

    def expression(self, binding: int, depth: int) -> Term:
        if depth > (deepest := limits().expression_depth):
            raise ExpressionError(f"the expression is nested more than {deepest} deep")
        left = self._operand(depth)
        while self.tokens and self.tokens[0][0] == "sign" and _BINDING.get(self.tokens[0][1], 0) > binding:
            sign = self.tokens.pop(0)[1]
            groups_from_the_right = sign in ("^", "**")
            left = _combined(sign, left, self.expression(_BINDING[sign] - groups_from_the_right, depth + 1))
        return left

    def _operand(self, depth: int) -> Term:
        if not self.tokens:
            raise ExpressionError("the expression ends where a name or a number is expected")
        kind, word = self.tokens.pop(0)
        if kind == "number":
            return constant(float(word))
        if kind == "text":
            why = f"{word} is a text, not a number; put a name with odd characters in backticks"
            return Term(pl.lit(None), text=pl.lit(word[1:-1]), not_a_number=why)
        if kind == "word" and self._take("("):
            return self._choice(depth) if word == "if" else self._call(word, depth)
        if kind != "sign":
            return self.resolve(word)
        if word == "-":
            term = _number(self.expression(_NEGATION_BINDING, depth + 1))
            better, is_negative = _OPPOSITE[term.better], not term.is_negative
            return replace(term, values=-term.values, better=better, is_negative=is_negative, text=None)
        if word == "not":
            return Term(~_condition(self.expression(_NOT_BINDING, depth + 1)).values, is_condition=True)
        if word != "(":
            raise ExpressionError(f"expected a name or a number, not `{word}`")
        term = self.expression(0, depth + 1)
        self._close()
        return term

    def _call(self, name: str, depth: int) -> Term:
        if name not in _FUNCTIONS and name not in _EXTREMES:
            raise ExpressionError(no_such("function", name, [*_FUNCTIONS, *_EXTREMES, "if"]))
        arguments = [_number(self.expression(0, depth + 1)).values]
        while name in _EXTREMES and self._take(","):
            arguments.append(_number(self.expression(0, depth + 1)).values)
        self._close()
        if name in _FUNCTIONS:
            return Term(_FUNCTIONS[name](arguments[0]), is_measured=True)
        # polars passes over nulls here, but the least of a missing value is not known. So a missing one wins.
        extreme, winner = _EXTREMES[name]
        known = (each.replace([nan, inf, -inf], None).fill_null(winner) for each in arguments)
        return Term(extreme(known).replace(winner, None), is_measured=True)

    def _choice(self, depth: int) -> Term:
        if self.is_in_condition:  # each level would take four times the work
            raise ExpressionError("an `if` cannot be in another's condition; derive it as a metric first")
        self.is_in_condition = True
        arguments = [self.expression(0, depth + 1)]
        self.is_in_condition = False
        while self._take(","):
            arguments.append(self.expression(0, depth + 1))
        self._close()
        if len(arguments) != 3 or not arguments[0].is_condition:
            raise ExpressionError("`if` takes a condition and two numbers, as in `if(errors > 0, 0, qps)`")
        condition, branches = arguments[0].values, [_number(each) for each in arguments[1:]]
        ways = {branch.better for branch in branches if branch.is_measured}
        # Where the condition is missing, neither branch is taken.
        values = pl.when(condition).then(branches[0].values).when(~condition).then(branches[1].values)
        # The sign of a choice between constants may vary, so it must not pass for a positive factor.
        is_measured = bool(ways) or branches[0].is_negative != branches[1].is_negative
        better = ways.pop() if len(ways) == 1 else "none"
        return Term(values, better=better, is_measured=is_measured, is_negative=branches[0].is_negative)

    def _take(self, sign: str) -> bool:
        found = self.tokens[:1] == [("sign", sign)]
        if found:
            self.tokens.pop(0)
        return found

    def _close(self) -> None:
        if not self._take(")"):
            raise ExpressionError("a `)` is missing")


def _number(term: Term) -> Term:
    if term.is_condition:
        raise ExpressionError("expected a number, not a condition; join conditions with `and` or `or`")
    if term.not_a_number:
        raise ExpressionError(term.not_a_number)
    return term


def _condition(term: Term) -> Term:
    if not term.is_condition:
        raise ExpressionError("`and`, `or` and `not` take conditions, such as `qps > 0`")
    return term


def _combined(sign: str, left: Term, right: Term) -> Term:
    if sign in ("and", "or"):
        both = _condition(left).values, _condition(right).values
        return Term(both[0] & both[1] if sign == "and" else both[0] | both[1], is_condition=True)
    is_text = left.not_a_number or right.not_a_number
    if is_text and sign in ("==", "!=") and left.text is not None and right.text is not None:
        return Term(getattr(left.text, _COMPARISONS[sign])(right.text), is_condition=True)
    first, second = _number(left).values, _number(right).values
    if sign in _COMPARISONS:
        # polars sorts NaN above every number, so 0/0 would pass `>=`.
        return Term(getattr(finite(first), _COMPARISONS[sign])(finite(second)), is_condition=True)
    apply: Callable[[Any, Any], pl.Expr] = _ARITHMETIC.get(sign, operator.pow)
    if sign == "/":
        second = second.replace(0.0, None)
    measured = left.is_measured or right.is_measured
    return Term(apply(first, second), better=_direction(sign, left, right), is_measured=measured)


def _direction(sign: str, left: Term, right: Term) -> Better:
    if sign not in _ARITHMETIC:
        return "none"
    from_right = _OPPOSITE[right.better] if sign in "-/" else right.better
    if not (left.is_measured and right.is_measured):
        better, factor = (left.better, right) if left.is_measured else (from_right, left)
        return _OPPOSITE[better] if sign in "*/" and factor.is_negative else better
    if sign == "/" and left.better == "none" and right.better == "higher":
        return "lower"  # a counter over a throughput is a cost per operation
    return left.better if left.better == from_right else "none"
