"""The operators of a formula, on values and on the intervals that contain them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sccdb.physics.base import Floats, quiet

Span = tuple[Floats, Floats]
"""Lowest and highest values. NaN where an expression is not finite all over its domain."""

CLEARANCE = 0.01
"""A divisor's smallest size, as a share of its largest. Below it, a pole is all but inside."""


def _hull(*ends: Floats) -> Span:
    return np.minimum.reduce(ends), np.maximum.reduce(ends)


def _product(a: Span, b: Span) -> Span:
    return _hull(*(x * y for x in a for y in b))


def _reciprocal(a: Span) -> Span:
    least, most = _hull(np.abs(a[0]), np.abs(a[1]))
    clear = (a[0] * a[1] > 0) & (least >= CLEARANCE * most)
    return np.where(clear, 1 / a[1], np.nan), np.where(clear, 1 / a[0], np.nan)


def _square(a: Span) -> Span:
    low, high = _hull(a[0] ** 2, a[1] ** 2)
    return np.where(a[0] * a[1] < 0, 0, low), high


@dataclass(frozen=True)
class Operator:
    apply: np.ufunc
    span: Callable[..., Span] | None = None
    """Not needed if it rises with its one argument."""
    unit: Callable[..., Floats] = np.zeros_like
    """The result's unit, or NaN if it has no meaning. See `sisso.Space.unit`."""

    @quiet
    def bounds(self, *spans: Span) -> Span:
        low, high = self.span(*spans) if self.span else map(self.apply, spans[0])
        finite = np.isfinite(low) & np.isfinite(high)
        return np.where(finite, low, np.nan), np.where(finite, high, np.nan)


def _alike(a: Floats, b: Floats) -> Floats:
    return np.where(np.abs(a - b) < 1e-9, a, np.nan)


OPERATORS = {
    "+": Operator(np.add, lambda a, b: (a[0] + b[0], a[1] + b[1]), _alike),
    "-": Operator(np.subtract, lambda a, b: (a[0] - b[1], a[1] - b[0]), _alike),
    "*": Operator(np.multiply, _product, np.add),
    "/": Operator(np.divide, lambda a, b: _product(a, _reciprocal(b)), np.subtract),
    "negative": Operator(np.negative, lambda a: (-a[1], -a[0]), np.positive),
    "reciprocal": Operator(np.reciprocal, _reciprocal, np.negative),
    "square": Operator(np.square, _square, lambda a: 2 * a),
    "sqrt": Operator(np.sqrt, unit=lambda a: a / 2),
    "exp": Operator(np.exp, unit=lambda a: _alike(a, np.zeros_like(a))),
    "ln": Operator(np.log),
    "ln1p": Operator(np.log1p),
}
