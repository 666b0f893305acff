"""TCLR, the tree classifier for linear regression (Cao et al., doi:10.20517/jmi.2022.04).

It splits the tests until, on each leaf, the response is a straight line in one variable. That
line's slope is an activation energy or an exponent.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sccdb.physics.base import Floats, quiet

MINIMUM_LEAF, LINEARITY, MINIMUM_GAIN = 3, 0.9, 0.01
_FLAT = 1e-10
_FEWEST_TO_JUDGE = 5


@dataclass(frozen=True)
class Split:
    symbol: str
    threshold: float
    above: bool


@dataclass(frozen=True, eq=False)
class Leaf:
    path: tuple[Split, ...]
    rows: NDArray[np.intp]
    rho: float
    passed: bool
    """It is linear enough for its slope to count."""
    slope: float
    intercept: float
    error: float
    """The slope's standard error."""

    @property
    def rule(self) -> str:
        """Its path, with only the tightest limits on each symbol."""
        limits = {(split.symbol, split.above): f"{split.threshold:.6g}" for split in self.path}
        rules = []
        for name in dict.fromkeys(split.symbol for split in self.path):
            low, high = limits.get((name, True)), limits.get((name, False))
            both = f"{low} < {name} ≤ {high}"
            rules.append(both if low and high else f"{name} > {low}" if low else f"{name} ≤ {high}")
        return ", ".join(rules) or "all tests"


def _correlation(sums: Floats) -> Floats:
    """From sums of 1, z, y, z², y² and zy. NaN where z or y is constant."""
    count, z, y, zz, yy, zy = sums
    across, up = zz - z * z / count, yy - y * y / count
    varies = (across > _FLAT * count) & (up > _FLAT * count)
    return np.where(varies, (zy - z * y / count) / np.sqrt(across * up), np.nan)


def _best_split(moments: Floats, ranked: Floats, smallest: int) -> tuple[float, int, float]:
    """The children's linearity, ½|ρ₁ + ρ₂|, with the column and threshold that give it.

    `ranked` has each column in rising order, and `moments` the same tests in the same places.
    """
    running, first, end = moments.cumsum(axis=2), smallest - 1, ranked.shape[1] - smallest
    below = running[:, :, first:end]
    linearity = np.abs(_correlation(below) + _correlation(running[:, :, -1:] - below)) / 2
    linearity[np.isnan(linearity) | (ranked[:, first:end] == ranked[:, smallest : end + 1])] = -1
    column, cut = divmod(int(linearity.round(9).argmax()), linearity.shape[1])
    threshold = (ranked[column, first + cut] + ranked[column, smallest + cut]) / 2
    return float(linearity[column, cut]), column, float(threshold)


def _leaf(
    path: tuple[Split, ...], rows: NDArray[np.intp], points: Floats, rho: float, passed: bool
) -> Leaf:
    centre = points.sum(axis=1) / len(rows)
    across, up = np.square(points - centre[:, None]).sum(axis=1)
    ratio = np.sqrt(up / across)
    error = ratio * np.sqrt(np.divide(max(1 - rho**2, 0), len(rows) - 2))
    return Leaf(path, rows, rho, passed, rho * ratio, centre[1] - rho * ratio * centre[0], error)


def credible(leaves: list[Leaf]) -> list[Leaf]:
    """Those that passed, less any whose slope lies beyond Tukey's far fences among them."""
    passed = [leaf for leaf in leaves if leaf.passed]
    if len(passed) < _FEWEST_TO_JUDGE:
        return passed
    low, high = np.quantile([leaf.slope for leaf in passed], [0.25, 0.75])
    reach = 3 * (high - low)
    return [leaf for leaf in passed if low - reach <= leaf.slope <= high + reach]


@quiet
def grow(
    z: Floats,
    y: Floats,
    symbols: Mapping[str, Floats],
    smallest: int = MINIMUM_LEAF,
    linearity: float = LINEARITY,
    gain: float = MINIMUM_GAIN,
) -> list[Leaf]:
    """The leaves, from left to right, of the tree for `y` against `z`."""
    names, columns = list(symbols), np.array(list(symbols.values()), float)
    u, v = ((values - values.mean()) / (values.std() or 1) for values in (z, y))
    moments = np.array([np.ones_like(u), u, v, u * u, v * v, u * v])
    points, each = np.array([z, y]), np.arange(len(columns))[:, None]
    leaves = []
    # A node holds its tests in the order of each column, so nothing is sorted twice.
    waiting: list[tuple[tuple[Split, ...], NDArray[np.intp]]]
    waiting = [((), np.argsort(columns, axis=1, kind="stable"))]
    while waiting:
        path, order = waiting.pop()
        rows = np.sort(order[0])
        rho = float(_correlation(moments.take(rows, axis=1).sum(axis=1)))
        if abs(rho) < linearity and len(rows) >= 2 * smallest:
            reached, column, threshold = _best_split(
                moments.take(order, axis=1), columns[each, order], smallest
            )
            if reached - abs(rho) >= gain:
                above = columns[column].take(order) > threshold
                for side in (True, False):
                    split = Split(names[column], threshold, side)
                    waiting.append(((*path, split), order[above == side].reshape(len(order), -1)))
                continue
        leaves.append(_leaf(path, rows, points.take(rows, axis=1), rho, abs(rho) >= linearity))
    return leaves
