"""The Gaussian process: learning its kernel, predicting, and leaving heats out in closed form."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import LinAlgError
from scipy.optimize import minimize

from sccdb.zoo.heatwise.design import Array, Design, Index, members
from sccdb.zoo.heatwise.evidence import LEAST_VARIANCE, Evidence, invert
from sccdb.zoo.heatwise.kernel import Kernel, prior
from sccdb.zoo.threads import runs, side_by_side

_STEP = 0.3  # of a prior standard deviation: the length of the optimiser's first move
_REACH = 8.0  # prior standard deviations
_OUT_OF_REACH = 1e5  # a loss that sends the line search back
_EVALUATIONS = 10
_ROWS_SETTLED_TOGETHER = 1200
_ORDINARY_SHARE = 10.0  # of the test variance: that of a result six deviations out
_BATCH = 256  # rows: bounds the memory of a kernel matrix


def learn_kernel(design: Design, evidence: Evidence, laboratories: bool) -> Kernel:
    """The most probable kernel, found in rounds that alternate with restating the evidence."""
    centre, width = prior(design)

    def kernel_at(position: Array) -> Kernel:
        return Kernel(centre + width * _STEP * position, laboratories)

    def loss(position: Array, evidence: Evidence) -> tuple[float, Array]:
        rejected = _OUT_OF_REACH, np.zeros(len(position))
        if np.abs(position).max() > _REACH / _STEP:
            return rejected
        kernel = kernel_at(position)
        covariance, backward = kernel.with_gradient(design, np.float32)
        try:
            precision, log_determinant = evidence.precision(covariance, kernel.variances["test"])
        except LinAlgError:  # too little test scatter left to outweigh rounding
            return rejected
        weights = precision @ evidence.value
        precision -= np.outer(weights, weights)
        return (
            float(evidence.value @ weights + log_determinant + _STEP**2 * position @ position) / 2,
            backward(precision, evidence.test_share) * width * _STEP / 2 + _STEP**2 * position,
        )

    position = np.zeros(len(centre))
    # The more of the results are bounds, the further their restatement has to travel.
    for done in range(2 + round(4 * np.abs(evidence.side).mean())):
        if done or evidence.side.any():
            kernel = kernel_at(position)
            evidence = evidence.settled(kernel(design, design), kernel.variances["test"], 3)
        position = minimize(
            loss,
            position,
            args=(evidence,),
            jac=True,
            method="L-BFGS-B",
            options={"maxfun": _EVALUATIONS, "ftol": 1e-4},
        ).x
    return kernel_at(position)


@dataclass(frozen=True)
class Process:
    """The posterior given the training tests. Its variances include test scatter."""

    kernel: Kernel
    design: Design
    evidence: Evidence

    @classmethod
    def fit(cls, kernel: Kernel, design: Design, evidence: Evidence) -> Self:
        """Bounds and wild results are judged among some of the heats at a time, each heat whole."""
        settled = {name: values.copy() for name, values in vars(evidence).items()}
        for rows in members(design.heat % -(-len(design) // _ROWS_SETTLED_TOGETHER)):
            covariance = kernel(design[rows], design[rows])
            part = evidence[rows].settled(covariance, kernel.variances["test"], 4)
            for name, values in vars(part).items():
                settled[name][rows] = values
        return cls(kernel, design, Evidence(**settled))

    @cached_property
    def precision(self) -> Array:
        covariance = self.kernel(self.design, self.design)
        return self.evidence.precision(covariance, self.kernel.variances["test"])[0]

    @cached_property
    def weights(self) -> Array:
        return self.precision @ self.evidence.value

    @cached_property
    def test_variance(self) -> float:
        return (
            self.kernel.variances["test"] * float(self.evidence.test_share.mean()) + LEAST_VARIANCE
        )

    def scatter(self) -> dict[str, float]:
        """Standard deviations between heats, between laboratories and between repeated tests."""
        v, exact = self.kernel.variances, self.evidence.side == 0
        squares = self.evidence.squared_errors(self.precision, v["test"])
        return {
            "heat": np.sqrt(v["heat"] + v["heat by condition"]),
            "laboratory": np.sqrt(v["laboratory"] + v["laboratory by condition"]),
            "test": np.sqrt(squares[exact].mean() if exact.any() else v["test"]),
        }

    def wild_errors(self) -> Array:
        """The part of each training test's own error that ordinary scatter does not explain."""
        excess = np.maximum(self.evidence.test_share - _ORDINARY_SHARE, 0)
        return self.kernel.variances["test"] * excess * self.weights

    def trend(self, design: Design) -> Array:
        """The part of the mean that is physics."""
        return design.trend @ self.kernel.trend_coefficients(self.design, self.weights)

    def mean(self, design: Design) -> Array:
        return self.kernel.times(design, self.design, self.weights)

    def variance(self, design: Design) -> Array:
        precision = self.precision
        explained = side_by_side(
            lambda rows: _quadratic(self.kernel(design[rows], self.design), precision),
            runs(len(design), _BATCH),
        )
        return self.kernel.diagonal(design) - np.concatenate(explained) + self.test_variance

    def covariance(self, a: Design, b: Design) -> Array:
        """Between different tests, so without test scatter."""
        towards_b = self.precision @ self.kernel(self.design, b)
        return np.vstack(
            [
                self.kernel(a[rows], b) - self.kernel(a[rows], self.design) @ towards_b
                for rows in runs(len(a), _BATCH)
            ]
        )

    def held_out(self, design: Design, group: Index, kept: Index) -> tuple[Array, Array]:
        """Each test's mean and variance had its whole group been left out of the process.

        `kept` gives the places in `design` of the process's own tests.
        """
        mean, variance = np.empty(len(design)), self.kernel.diagonal(design)
        precision, weights, own_group = self.precision, self.weights, group[kept]
        noise = self.evidence.noise(self.kernel.variances["test"])
        # For its own tests, the precision already holds the answer.
        for out in members(own_group):
            covariance, _ = invert(precision[np.ix_(out, out)])
            mean[kept[out]] = self.evidence.value[out] - covariance @ weights[out]
            variance[kept[out]] = np.diag(covariance) - noise[out]

        def fill(rows: Index) -> None:
            cross = self.kernel(design[rows], self.design)
            mean[rows] = cross @ weights
            variance[rows] -= _quadratic(cross, precision)
            for part in members(group[rows]):
                out = np.flatnonzero(own_group == group[rows[part[0]]])
                lost = cross[part] @ precision[out].T
                undone = np.linalg.solve(precision[np.ix_(out, out)], lost.T).T
                mean[rows[part]] -= undone @ weights[out]
                variance[rows[part]] += (undone * lost).sum(axis=1)

        order = np.argsort(group, kind="stable")
        if len(others := order[~np.isin(order, kept)]):
            side_by_side(fill, [others[rows] for rows in runs(len(others), _BATCH)])
        return mean, variance + self.test_variance


def _quadratic(rows: Array, symmetric: Array) -> Array:
    """k M k' for each row k. Reading one triangle of M, in blocks, halves the work."""
    total = np.zeros(len(rows))
    for block in runs(len(symmetric), _BATCH):
        product = 2 * (rows[:, : block.start] @ symmetric[: block.start, block])
        product += rows[:, block] @ symmetric[block, block]
        total += np.vecdot(product, rows[:, block])
    return total
