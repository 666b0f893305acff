"""Least squares for tests that come in heats, and in series of times within a heat."""

import itertools
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import orth
from scipy.sparse import csr_array

from sccdb.physics.base import Floats

_RATIOS = (0, 0.1, 0.3, 1, 3, 10)
_HUBER = 2.0
"""In median absolute errors: the usual 1.345 σ."""


def _adder(codes: NDArray[np.intp]) -> csr_array:
    """The matrix that sums rows by code."""
    return csr_array((np.ones(len(codes)), (codes, np.arange(len(codes)))))


def unexplained(values: Floats, columns: Floats) -> Floats:
    basis = orth(columns) if columns.size else columns
    return values - basis @ (basis.T @ values)


@dataclass(frozen=True, eq=False)
class Scatter:
    """A random offset for each heat and each series. Variances are in units of a single test's."""

    heat: NDArray[np.intp]
    series: NDArray[np.intp]
    between_heats: float = 0.0
    between_series: float = 0.0

    @cached_property
    def by_heat(self) -> csr_array:
        return _adder(self.heat)

    def fitted(self, columns: Floats, y: Floats) -> Self:
        """With the likeliest variances, on a coarse grid."""
        table = np.column_stack([columns, y])

        def deviance(ratios: tuple[float, float]) -> float:
            white, log_determinant = self._whiten(table, *ratios)
            errors = white[:, -1] - white[:, :-1] @ np.linalg.lstsq(white[:, :-1], white[:, -1])[0]
            return len(y) * np.log(errors @ errors + 1e-300) + log_determinant

        heats, series = min(itertools.product(_RATIOS, _RATIOS), key=deviance)
        return replace(self, between_heats=heats, between_series=series)

    def whiten(self, table: Floats) -> Floats:
        """Rows whose errors are independent, so that a heat of many tests counts about once."""
        return self._whiten(table, self.between_heats, self.between_series)[0]

    @cached_property
    def _by_series(self) -> csr_array:
        return _adder(self.series)

    def _whiten(self, table: Floats, heats: float, series: float) -> tuple[Floats, float]:
        counts = np.bincount(self.series)
        means = (self._by_series @ table / counts[:, None])[self.series]
        weight = 1 / (1 + series * counts[self.series, None])
        total = self.by_heat @ weight
        shared = self.by_heat @ (weight * means) / total * (1 - 1 / np.sqrt(1 + heats * total))
        white = table - means + np.sqrt(weight) * (means - shared[self.heat])
        return white, float(np.log1p(series * counts).sum() + np.log1p(heats * total).sum())

    def jackknife(self, columns: Floats, y: Floats) -> tuple[float, Floats]:
        """Leaving out each heat in turn: the sum of squared errors, and each coefficient's t."""
        basis, scales, turn = np.linalg.svd(columns, full_matrices=False)
        rank = int((scales > 1e-10 * scales[0]).sum())
        basis, back = basis[:, :rank], turn[:rank] / scales[:rank, None]
        errors = y - basis @ (basis.T @ y)
        grams = self.by_heat @ (basis[:, :, None] * basis[:, None, :]).reshape(len(y), -1)
        others = (1 + 1e-9) * np.eye(rank) - grams.reshape(-1, rank, rank)
        shifts = np.linalg.solve(others, (self.by_heat @ (basis * errors[:, None]))[..., None])[
            ..., 0
        ]
        held_out = errors + (basis * shifts[self.heat]).sum(axis=1)
        deviation = np.sqrt(((shifts @ back) ** 2).sum(axis=0))
        return float(held_out @ held_out), y @ basis @ back / (deviation + 1e-300)


def huber(columns: Floats, y: Floats) -> Floats:
    """Coefficients on which no single test has much pull."""
    size, weight = np.linalg.norm(columns, axis=0), np.ones(len(y))
    for _ in range(10):
        slopes = np.linalg.lstsq(columns / size * weight[:, None], y * weight)[0] / size
        errors = np.abs(y - columns @ slopes) + 1e-9 * y.std() + 1e-300
        weight = np.sqrt(np.minimum(1, _HUBER * np.median(errors) / errors))
    return slopes
