"""Expressions as trees. Their text is parsed into these trees, and is never run."""

import ast
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from sccdb.physics.base import Floats, Range, quiet
from sccdb.zoo.discovery.operators import OPERATORS, Span

FUNCTIONS = ("ln", "sqrt", "exp")
_BINARY = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "negative": 2, "square": 3}
_TIGHTEST = 4
_LONGEST, _DEEPEST = 4000, 100


@dataclass(frozen=True)
class Expression:
    head: str | float
    """An operator if there are arguments; if not, a symbol or a number."""
    arguments: tuple["Expression", ...] = ()

    def walk(self) -> Iterator["Expression"]:
        yield self
        for argument in self.arguments:
            yield from argument.walk()

    @property
    def symbols(self) -> set[str]:
        return {e.head for e in self.walk() if not e.arguments and isinstance(e.head, str)}

    def rounded(self, figures: int) -> "Expression":
        if isinstance(self.head, str):
            return Expression(self.head, tuple(a.rounded(figures) for a in self.arguments))
        return Expression(float(f"{self.head:.{figures}g}"))

    @quiet
    def value(self, known: Mapping[str, Floats]) -> Floats:
        if not isinstance(self.head, str):
            return np.asarray(self.head, float)
        if not self.arguments:
            return known[self.head]
        return OPERATORS[self.head].apply(*(a.value(known) for a in self.arguments))

    def bounds(self, known: Mapping[str, Span | Range]) -> Span:
        """Holds every value that it takes over these ranges. NaN if a pole may lie among them."""
        if not isinstance(self.head, str):
            return np.asarray(self.head, float), np.asarray(self.head, float)
        if not self.arguments:
            return np.asarray(known[self.head][0], float), np.asarray(known[self.head][1], float)
        return OPERATORS[self.head].bounds(*(a.bounds(known) for a in self.arguments))

    def __str__(self) -> str:
        head, arguments = self.head, self.arguments
        if not arguments:
            return head if isinstance(head, str) else _written(head)
        if head in FUNCTIONS:
            return f"{head}({arguments[0]})"
        first, *second = (f"({a})" if enclosed else str(a) for a, enclosed in self._operands())
        if not second:
            return f"{first}^2" if head == "square" else f"-{first}"
        return f"{first} {head} {second[0]}" if head in ("+", "-") else f"{first}{head}{second[0]}"

    def latex(self, names: Mapping[str, str]) -> str:
        head, arguments = self.head, self.arguments
        if not arguments:
            if isinstance(head, str):
                return names.get(head, head)
            return re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", str(self))
        inner = [argument.latex(names) for argument in arguments]
        if head == "/":
            return rf"\frac{{{inner[0]}}}{{{inner[1]}}}"
        if head == "sqrt":
            return rf"\sqrt{{{inner[0]}}}"
        if head in FUNCTIONS:
            return rf"\{head}\left({inner[0]}\right)"
        first, *second = (
            rf"\left({text}\right)" if enclosed else text
            for text, (_, enclosed) in zip(inner, self._operands(), strict=True)
        )
        if not second:
            return f"{{{first}}}^{{2}}" if head == "square" else f"-{first}"
        return rf"{first} \, {second[0]}" if head == "*" else f"{first} {head} {second[0]}"

    def _operands(self) -> Iterator[tuple["Expression", bool]]:
        """Each argument, and whether it needs brackets."""
        own = _BINDING[str(self.head)]
        for place, argument in enumerate(self.arguments):
            theirs = (
                _BINDING.get(str(argument.head), _TIGHTEST) if argument.arguments else _TIGHTEST
            )
            leads = place == 0 and len(self.arguments) == 2
            yield argument, theirs < own or (theirs == own and not leads)


def _written(value: float) -> str:
    """With the fewest digits that read back exactly."""
    if value >= 1e6:
        return np.format_float_scientific(value, trim="-")
    return repr(float(value)).removesuffix(".0")


def number(value: float) -> Expression:
    size = Expression(abs(float(value)))
    return apply("negative", size) if value < 0 else size


def apply(operator: str, *arguments: Expression) -> Expression:
    """The search's shorthands become what a person would write."""
    if operator == "reciprocal":
        return apply("/", number(1), *arguments)
    if operator == "ln1p":
        return apply("ln", apply("+", number(1), *arguments))
    return Expression(operator, arguments)


def _scaled(coefficient: float, term: Expression) -> Expression:
    if term == number(1):
        return number(coefficient)
    if term.head in ("*", "/"):
        return apply(str(term.head), _scaled(coefficient, term.arguments[0]), term.arguments[1])
    return apply("*", number(coefficient), term)


def combination(
    terms: list[tuple[float, Expression]], start: Expression | None = None
) -> Expression:
    """The sum of each coefficient times its term, added to `start`."""
    for coefficient, term in terms:
        if start is None:
            start = _scaled(coefficient, term)
        else:
            start = apply("-" if coefficient < 0 else "+", start, _scaled(abs(coefficient), term))
    return start or number(0)


def parse(text: str) -> Expression:
    """Numbers, symbols, + - * /, ^2, ln, sqrt and exp. Anything else is a ValueError."""
    if len(text) > _LONGEST or not re.fullmatch(r"[\w .+\-*/^()]+", text, re.ASCII):
        raise ValueError(f"{text[:60]!r} is not a formula")
    try:
        return _tree(ast.parse(text.strip().replace("^", "**"), mode="eval").body, _DEEPEST)
    except (SyntaxError, RecursionError, MemoryError, OverflowError) as error:
        raise ValueError(f"{text[:60]!r} is not a formula") from error


def _tree(node: ast.expr, room: int) -> Expression:
    if not room:
        raise ValueError("the formula is nested too deeply")
    match node:
        case ast.Name(name) if name not in FUNCTIONS:
            return Expression(name)
        case ast.Constant(int() | float() as value) if math.isfinite(value):
            if not isinstance(value, bool):
                return number(value)
        case ast.UnaryOp(ast.USub(), operand):
            return apply("negative", _tree(operand, room - 1))
        case ast.BinOp(left, ast.Pow(), ast.Constant(2)):
            return apply("square", _tree(left, room - 1))
        case ast.BinOp(left, operator, right) if type(operator) in _BINARY:
            return apply(_BINARY[type(operator)], _tree(left, room - 1), _tree(right, room - 1))
        case ast.Call(ast.Name(name), [argument], []) if name in FUNCTIONS:
            return apply(name, _tree(argument, room - 1))
    raise ValueError(f"{ast.unparse(node)[:60]!r} has no place in a formula")
