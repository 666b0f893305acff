"""Bounds and wild results, restated as normal observations that linear algebra can use.

A bound becomes a value with a variance of its own, by expectation propagation. Test scatter is
Student's t: a result far from its neighbours is given a larger share of the test variance.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.linalg import LinAlgError, lapack
from scipy.special import erfcx

from sccdb.zoo.heatwise.design import Array, Index

TEST_DEGREES_OF_FREEDOM = 3
LEAST_VARIANCE = 1e-4  # keeps tables with no scatter at all solvable
_VAGUE = 1e8  # the variance of a bound that says nothing
_ENOUGH_TO_OUTVOTE = 3  # with fewer tests, a wild one cannot be told from an unusual heat
_DAMPING = 0.7
_SETTLED = 0.01
_MOST_PASSES = 12


def invert(matrix: Array) -> tuple[Array, float]:
    """The inverse and log determinant of a covariance matrix, which is overwritten."""
    factor, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
    if failed:
        raise LinAlgError("The covariance is not positive definite.")
    log_determinant = 2 * np.log(np.diag(factor)).sum()
    triangle, _ = lapack.dpotri(factor, lower=True, overwrite_c=True)
    inverse = triangle + triangle.T
    np.fill_diagonal(inverse, np.diag(triangle))
    return inverse, log_determinant


def beyond(limit: Array, side: Array, mean: Array, variance: Array) -> tuple[Array, Array]:
    """Mean and variance of a normal variable known to lie above (side 1) or below (-1) a limit."""
    z = side * (mean - limit) / np.sqrt(variance)
    hazard = np.sqrt(2 / np.pi) / erfcx(-z / np.sqrt(2))
    kept = np.clip(1 - hazard * (hazard + z), 1e-6, 1 - 1 / _VAGUE)
    return mean + side * np.sqrt(variance) * hazard, variance * kept


@dataclass(frozen=True)
class Evidence:
    reported: Array
    side: Array
    """1 where the true result lies above the reported one, -1 below, 0 for a plain number."""
    value: Array
    vagueness: Array
    """The variance that a bound has on top of test scatter."""
    test_share: Array

    @classmethod
    def of(cls, reported: Array, side: Array) -> Self:
        return cls(reported, side, reported, np.abs(side) * 1.0, np.ones(len(side)))

    def __getitem__(self, rows: Index) -> Self:
        return type(self)(**{name: values[rows] for name, values in vars(self).items()})

    def noise(self, test_variance: float) -> Array:
        """The variance of each `value` about the process."""
        return test_variance * self.test_share + self.vagueness + LEAST_VARIANCE

    def precision(self, covariance: Array, test_variance: float) -> tuple[Array, float]:
        """The inverse and log determinant of the covariance of `value`."""
        total = covariance.copy()
        total[np.diag_indices_from(total)] += self.noise(test_variance)
        return invert(total)

    def squared_errors(self, precision: Array, test_variance: float) -> Array:
        """The expected square of each test's own error."""
        noise = test_variance * self.test_share
        return noise + noise**2 * ((precision @ self.value) ** 2 - np.diag(precision))

    def settled(self, covariance: Array, test_variance: float, least_passes: int) -> Self:
        """This evidence made consistent with a prior of zero mean and the given covariance."""
        evidence = self
        for done in range(1, _MOST_PASSES + 1):
            precision, _ = evidence.precision(covariance, test_variance)
            surprise = evidence.squared_errors(precision, test_variance) / test_variance
            evidence, moved = evidence._with_bounds_matched(precision)
            share = (TEST_DEGREES_OF_FREEDOM + surprise) / (TEST_DEGREES_OF_FREEDOM + 1)
            if len(share) >= _ENOUGH_TO_OUTVOTE:
                evidence = replace(evidence, test_share=share)
            if done >= least_passes and moved < _SETTLED:
                break
        return evidence

    def _with_bounds_matched(self, precision: Array) -> tuple[Self, float]:
        """One damped pass of expectation propagation, and the typical shift that it asked for."""
        rows = np.flatnonzero(self.side)
        if not len(rows):
            return self, 0.0
        old_value, old_vagueness = self.value[rows], self.vagueness[rows]
        weights, diagonal = precision[rows] @ self.value, precision[rows, rows]
        # What all the other tests say of each bounded one.
        mean = old_value - weights / diagonal
        variance = np.maximum(1 / diagonal - old_vagueness, LEAST_VARIANCE)
        new_mean, new_variance = beyond(self.reported[rows], self.side[rows], mean, variance)
        strength = _DAMPING * (1 / new_variance - 1 / variance) + (1 - _DAMPING) / old_vagueness
        pull = _DAMPING * (new_mean / new_variance - mean / variance)
        pull += (1 - _DAMPING) * old_value / old_vagueness
        value, vagueness = self.value.copy(), self.vagueness.copy()
        value[rows], vagueness[rows] = pull / strength, 1 / strength
        shift = (new_mean - (old_value - old_vagueness * weights)) / np.sqrt(variance)
        return replace(self, value=value, vagueness=vagueness), float(np.abs(shift).mean())
