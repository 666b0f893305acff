"""The Gaussian process: learning its kernel, predicting, and leaving heats out in closed form."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import LinAlgError
from scipy.optimize import minimize

from sccdb.zoo.heatwise.design import BATCH, Array, Design, Index, members, side_by_side
from sccdb.zoo.heatwise.evidence import LEAST_VARIANCE, Evidence
from sccdb.zoo.heatwise.kernel import Kernel, prior

_STEP = 0.3  # of a prior standard deviation: the length of the optimiser's first move
_REACH = 8.0  # prior standard deviations
_OUT_OF_REACH = 1e5  # a loss that sends the line search back
_EVALUATIONS = 10
_ROWS_SETTLED_TOGETHER = 1200
_ORDINARY_SHARE = 10.0  # of the test variance: that of a result six deviations out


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
        covariance, backward = kernel.with_gradient(design, design, np.float32)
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
        weights = self.weights
        return np.concatenate(
            side_by_side(lambda batch: self.kernel(batch, self.design) @ weights, design.batches())
        )

    def variance(self, design: Design) -> Array:
        crosses = (self.kernel(batch, self.design) for batch in design.batches())
        explained = np.concatenate([(k @ self.precision * k).sum(axis=1) for k in crosses])
        return self.kernel.diagonal(design) - explained + self.test_variance

    def covariance(self, a: Design, b: Design) -> Array:
        """Between different tests, so without test scatter."""
        towards_b = self.precision @ self.kernel(self.design, b)
        return np.vstack(
            [
                self.kernel(part, b) - self.kernel(part, self.design) @ towards_b
                for part in a.batches()
            ]
        )

    def held_out(self, design: Design, group: Index, own_group: Index) -> tuple[Array, Array]:
        """Each test's mean and variance had its whole group been left out of the process.

        `own_group` gives the group of each test in the process.
        """
        mean, variance = np.empty(len(design)), self.kernel.diagonal(design) + self.test_variance
        order = np.argsort(group, kind="stable")
        precision, weights = self.precision, self.weights

        def fill(rows: Index) -> None:
            cross = self.kernel(design[rows], self.design)
            influence = cross @ precision
            mean[rows] = cross @ weights
            variance[rows] -= (influence * cross).sum(axis=1)
            for part in members(group[rows]):
                out = np.flatnonzero(own_group == group[rows[part[0]]])
                lost = influence[np.ix_(part, out)]
                undone = np.linalg.solve(precision[np.ix_(out, out)], lost.T).T
                mean[rows[part]] -= undone @ weights[out]
                variance[rows[part]] += (undone * lost).sum(axis=1)

        side_by_side(fill, np.split(order, range(BATCH, len(order), BATCH)))
        return mean, variance
