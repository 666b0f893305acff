"""SISSO: expand symbols by operators, screen the expansion, and fit a few of its members.

Ouyang et al.'s method, as Cao et al. use it (doi:10.20517/jmi.2022.04). Every expression carries
its range over the whole domain, so one with a pole there is dropped before it is computed.
"""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sccdb.physics.base import Floats, Range, quiet
from sccdb.zoo.discovery.expression import Expression, apply, combination, number
from sccdb.zoo.discovery.operators import OPERATORS
from sccdb.zoo.threads import runs, side_by_side

Indices = NDArray[np.intp]

USUAL = ("ln", "ln1p", "sqrt", "square", "reciprocal", "exp", "*", "/", "+", "-")
_BLOCK = 2**15
"""Values handled at once: few enough to stay in the processor's cache."""
_BLOCKS_A_THREAD = 64
_FLAT = 1e-10
"""A column with less than this share of its square sum left is constant, or a copy."""
_SAME = 1 - 1e-10
_FUNCTIONS = [operator.apply for operator in OPERATORS.values()]


class Space:
    """Numbered expressions. Their trees are built only when asked for.

    The last rung holds nearly all of them. Its values are worked out as needed, and never stored.
    """

    def __init__(
        self,
        symbols: Mapping[str, Floats],
        ranges: Mapping[str, Range],
        units: Mapping[str, str] | None = None,
    ) -> None:
        """With `units`, only like is added to like, and only a pure number is an exponent."""
        self.names = list(symbols)
        self._stored = np.array([symbols[name] for name in self.names], float)
        self.low, self.high = np.array([ranges[name] for name in self.names], float).T
        # A unit is held as the logarithm of an arbitrary size, so that products add.
        named = [units[name] if units else "" for name in self.names]
        sizes = dict(zip(named, np.random.default_rng(0).uniform(1, 2, len(named)), strict=True))
        self.unit = np.array([sizes[unit] if unit else 0.0 for unit in named])
        self.operations = np.zeros(len(self.names), np.intp)
        self._recipes = np.full((len(self.names), 3), -1)
        self._expanded = 0

    def __len__(self) -> int:
        return len(self.operations)

    @quiet
    def values(self, members: Sequence[int]) -> Floats:
        """A row for each."""
        which, found = np.array(members, np.intp), np.empty((len(members), self._stored.shape[1]))
        maker = np.where(which < len(self._stored), -1, self._recipes[which, 0])
        for alike in maker == np.unique(maker)[:, None]:
            found[alike] = self._block(which[alike])
        return found

    @quiet
    def scan(self, summary: Callable[[Floats], Floats]) -> Floats:
        """`summary` of every member's values, given a block of rows that it may overwrite."""
        size, alike = _BLOCK // self._stored.shape[1], np.diff(self._recipes[:, 0], prepend=-2)
        starts = {*range(0, len(self), max(size, 1)), *np.flatnonzero(alike).tolist()}
        edges = sorted({*starts, len(self._stored), len(self)})
        blocks = [np.arange(*ends) for ends in itertools.pairwise(edges)]

        def summaries(some: slice) -> Floats:
            return np.concatenate([summary(self._block(block)) for block in blocks[some]])

        return np.concatenate(side_by_side(summaries, runs(len(blocks), _BLOCKS_A_THREAD)))

    def _block(self, members: Indices) -> Floats:
        """They are all stored, or all made by one operator."""
        if members[0] < len(self._stored):
            return self._stored[members]
        operator, *arguments = self._recipes[members].T
        function = _FUNCTIONS[operator[0]]
        given = [self._stored.take(rows, axis=0) for rows in arguments[: function.nin]]
        return function(*given, out=given[0])

    def expression(self, index: int) -> Expression:
        operator, *arguments = self._recipes[index].tolist()
        if operator < 0:
            return Expression(self.names[index])
        return apply(list(OPERATORS)[operator], *(self.expression(a) for a in arguments if a >= 0))

    def expand(
        self, operators: Sequence[str] = USUAL, rungs: int = 2, operations: int | None = None
    ) -> "Space":
        """Apply each operator to all there is, `rungs` times, up to `operations` in one tree."""
        for _ in range(rungs):
            self._add_rung(operators, operations)
        return self

    def _arguments(self, name: str, most: float) -> list[Indices]:
        """Those that no earlier rung has tried."""
        new = np.arange(self._expanded, len(self))
        new = new[self.operations[new] < most]
        if OPERATORS[name].apply.nin == 1:
            # ln(1 + x) is only for what can be zero, where ln(x) has its pole.
            return [new[self.low[new] == 0] if name == "ln1p" else new]
        sizes = self.operations[: new.max(initial=0), None] + self.operations[new]
        first, second = np.nonzero((np.arange(len(sizes))[:, None] < new) & (sizes < most))
        second = new[second]
        return [np.r_[first, second], np.r_[second, first]] if name == "/" else [first, second]

    @quiet
    def _add_rung(self, operators: Sequence[str], most: int | None) -> None:
        self._stored = self.scan(lambda values: values)
        parts: list[tuple] = [(self.low, self.high, self.unit, self.operations, self._recipes)]
        for name in operators:
            operator, tried = (
                OPERATORS[name],
                self._arguments(name, np.inf if most is None else most),
            )
            low, high = operator.bounds(*((self.low[a], self.high[a]) for a in tried))
            unit = operator.unit(*(self.unit[a] for a in tried))
            sound = np.isfinite(unit) & (np.maximum(-low, high) < 1e100)
            kept = [a[sound] for a in tried]
            recipes = np.full((len(kept[0]), 3), -1)
            recipes[:, 0] = list(OPERATORS).index(name)
            recipes[:, 1 : len(kept) + 1] = np.column_stack(kept)
            size = 1 + sum(self.operations[a] for a in kept)
            parts.append((low[sound], high[sound], unit[sound], size, recipes))
        self._expanded = len(self)
        self.low, self.high, self.unit, self.operations, self._recipes = map(
            np.concatenate, zip(*parts, strict=True)
        )


@dataclass(frozen=True, eq=False)
class Fit:
    members: tuple[int, ...]
    expression: Expression
    fitted: Floats
    rmse: float
    screened: list[int]
    """The members that screening had offered by then."""


class Screen:
    """Sure independence screening: members ranked by their correlation with what is unexplained."""

    def __init__(self, space: Space, weights: Floats) -> None:
        self.space, self.share = space, weights / weights.sum()

        def moments(values: Floats) -> Floats:
            values -= (mean := values @ self.share)[:, None]
            return np.column_stack([mean, np.sqrt(np.square(values, out=values) @ self.share)])

        self.mean, self.deviation = space.scan(moments).T
        self.deviation[self.deviation <= np.abs(self.mean) * _FLAT**0.5] = np.inf

    def standardised(self, members: Sequence[int]) -> Floats:
        """Their dot products are their weighted correlations."""
        which = list(members)
        centred = self.space.values(which) - self.mean[which, None]
        return centred / self.deviation[which, None] * np.sqrt(self.share)

    def best(self, residual: Floats, count: int, taken: Sequence[int] = ()) -> list[int]:
        """Of members that are the same but for scale and offset, only the simplest."""
        weighted = self.share * (residual - residual @ self.share)
        score = np.abs(self.space.scan(lambda values: values @ weighted)) / self.deviation
        score = np.round(score / (score.max() or 1), 9)
        reach = min(10 * (count + len(taken)), len(score))
        top = np.argpartition(-score, reach - 1)[:reach]
        top = top[np.lexsort((top, self.space.operations[top], -score[top]))]
        offered = [*taken, *top[score[top] > 0].tolist()]
        columns, kept = self.standardised(offered), list(range(len(taken)))
        for place in range(len(taken), len(offered)):
            if len(kept) == len(taken) + count:
                break
            if np.abs(columns[kept] @ columns[place]).max(initial=0) < _SAME:
                kept.append(place)
        return [offered[place] for place in kept[len(taken) :]]


@quiet
def _best_subset(gram: Floats, moment: Floats, size: int) -> tuple[list[int], float]:
    """Over every subset, and with the variance that it explains.

    Each member in turn is projected out of those after it; the last two are solved together.
    """
    diagonal = np.where(gram.diagonal() > _FLAT, gram.diagonal(), np.nan)
    if size > 2:
        best: tuple[list[int], float] = [], -1.0
        for i in np.flatnonzero(np.isfinite(diagonal[: len(moment) - size + 1])).tolist():
            along = gram[i, i + 1 :] / diagonal[i]
            rest = gram[i + 1 :, i + 1 :] - np.outer(along, gram[i, i + 1 :])
            others, gain = _best_subset(rest, moment[i + 1 :] - along * moment[i], size - 1)
            if others and (gain := gain + moment[i] ** 2 / diagonal[i]) > best[1]:
                best = [i, *(i + 1 + other for other in others)], gain
        return best
    gains = moment**2 / diagonal
    if size == 2:
        along = gram / diagonal[:, None]
        left = diagonal - along * gram
        second = (moment - along * moment[:, None]) ** 2 / np.where(left > _FLAT, left, np.nan)
        gains = gains[:, None] + second
    if np.isnan(gains).all():
        return [], -1.0
    where = np.unravel_index(np.nanargmax(gains), gains.shape)
    return [int(i) for i in where], float(gains[where])


def search(
    space: Space, y: Floats, terms: int = 2, screened: int = 20, weights: Floats | None = None
) -> list[Fit]:
    """The best least-squares fit with an intercept and one term, then two, and so on."""
    screen = Screen(space, np.ones(len(y)) if weights is None else weights)
    centre = float(y @ screen.share)
    target, residual = (y - centre) * np.sqrt(screen.share), y
    pool: list[int] = []
    fits: list[Fit] = []
    for size in range(1, terms + 1):
        pool = pool + screen.best(residual, screened, pool)
        columns = screen.standardised(pool)
        places, _ = _best_subset(columns @ columns.T, columns @ target, size)
        if not places:
            break
        members = [pool[place] for place in places]
        slopes = np.linalg.lstsq(columns[places].T, target)[0] / screen.deviation[members]
        intercept = centre - slopes @ screen.mean[members]
        fitted = intercept + slopes @ space.values(members)
        residual = y - fitted
        parts = [(intercept, number(1)), *zip(slopes, map(space.expression, members), strict=True)]
        error = float(np.sqrt(residual**2 @ screen.share))
        fits.append(Fit(tuple(members), combination(parts), fitted, error, pool))
    return fits
