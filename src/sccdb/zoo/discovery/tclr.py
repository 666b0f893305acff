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


@quiet
def _correlation(sums: Floats) -> Floats:
    """From sums of 1, z, y, z², y² and zy. NaN where z or y is constant."""
    count, z, y, zz, yy, zy = sums
    across, up = zz - z * z / count, yy - y * y / count
    varies = (across > _FLAT * count) & (up > _FLAT * count)
    return np.where(varies, (zy - z * y / count) / np.sqrt(across * up), np.nan)


def _best_split(moments: Floats, columns: Floats, smallest: int) -> tuple[float, int, float]:
    """The children's linearity, ½|ρ₁ + ρ₂|, with the column and threshold that give it."""
    order = np.argsort(columns, axis=1, kind="stable")
    ranked, running = np.take_along_axis(columns, order, 1), moments[:, order].cumsum(axis=2)
    cuts = np.arange(smallest - 1, columns.shape[1] - smallest)
    below = running[:, :, cuts]
    linearity = np.abs(_correlation(below) + _correlation(running[:, :, -1:] - below)) / 2
    linearity[np.isnan(linearity) | (ranked[:, cuts] == ranked[:, cuts + 1])] = -1
    column, cut = np.unravel_index(linearity.round(9).argmax(), linearity.shape)
    threshold = ranked[column, cuts[cut] : cuts[cut] + 2].mean()
    return float(linearity[column, cut]), int(column), float(threshold)


@quiet
def _leaf(
    path: tuple[Split, ...], rows: NDArray[np.intp], z: Floats, y: Floats, rho: float, passed: bool
) -> Leaf:
    slope = rho * y.std() / z.std()
    error = y.std() / z.std() * np.sqrt(np.divide(max(1 - rho**2, 0), len(z) - 2))
    return Leaf(path, rows, rho, passed, slope, y.mean() - slope * z.mean(), error)


def credible(leaves: list[Leaf]) -> list[Leaf]:
    """Those that passed, less any whose slope lies beyond Tukey's far fences among them."""
    passed = [leaf for leaf in leaves if leaf.passed]
    if len(passed) < _FEWEST_TO_JUDGE:
        return passed
    low, high = np.quantile([leaf.slope for leaf in passed], [0.25, 0.75])
    reach = 3 * (high - low)
    return [leaf for leaf in passed if low - reach <= leaf.slope <= high + reach]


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
    leaves = []
    waiting: list[tuple[tuple[Split, ...], NDArray[np.intp]]] = [((), np.arange(len(y)))]
    while waiting:
        path, rows = waiting.pop()
        rho = float(_correlation(moments[:, rows].sum(axis=1)))
        if abs(rho) < linearity and len(rows) >= 2 * smallest:
            reached, column, threshold = _best_split(moments[:, rows], columns[:, rows], smallest)
            if reached - abs(rho) >= gain:
                above = columns[column, rows] > threshold
                waiting += [
                    ((*path, Split(names[column], threshold, side)), rows[above == side])
                    for side in (True, False)
                ]
                continue
        leaves.append(_leaf(path, rows, z[rows], y[rows], rho, abs(rho) >= linearity))
    return leaves
