"""How alike two tests are expected to be: the covariance, its priors and its gradient."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sccdb.zoo.heatwise.design import Array, Design, side_by_side

# Prior medians, as shares of the variance of the target.
_VARIANCES = {
    "linear": 0.1,
    "inputs": 0.2,
    "conditions": 0.1,
    "heat": 0.04,
    "heat by condition": 0.02,
    "laboratory": 0.04,
    "laboratory by condition": 0.02,
    "test": 0.03,
}
_TREND_VARIANCE = 2.0
_RELEVANCE = 0.7
_BROAD, _NARROW = 1.5, 0.75  # prior standard deviations of logarithms


def prior(design: Design) -> tuple[Array, Array]:
    """Mean and standard deviation of the normal prior on a kernel's parameters."""
    inputs, conditions = design.inputs.shape[1], design.conditions.shape[1]
    sizes = [inputs, conditions, conditions]
    relevance = np.repeat(_RELEVANCE / np.sqrt(np.maximum(sizes, 1)), sizes)
    return (
        np.log([*_VARIANCES.values(), *relevance]),
        np.repeat([_BROAD, _NARROW, _NARROW, _BROAD], [len(_VARIANCES), *sizes]),
    )


def _matern(a: Array, b: Array) -> tuple[Array, Array]:
    """The Matérn 3/2 correlation (1 + r) exp(-r), and exp(-r) for its gradient."""
    r = (-6 * a) @ b.T
    r += 3 * (a * a).sum(axis=1)[:, None]
    r += 3 * (b * b).sum(axis=1)
    np.sqrt(np.abs(r, out=r), out=r)
    decay = np.exp(-r)
    r += 1
    r *= decay
    return r, decay


def _relevance_gradient(weighted_decay: Array, x: Array) -> Array:
    """The sum over pairs of weight times d(Matérn)/d(log relevance), without forming the pairs."""
    return -6 * ((x * x).T @ weighted_decay.sum(axis=1) - (x * (weighted_decay @ x)).sum(axis=0))


@dataclass(frozen=True)
class Kernel:
    """A sum of the physics, smooth departures from it, and effects of heat and laboratory."""

    parameters: Array
    """Logarithms of the variances, then of each input's relevance to the three Matérn terms."""
    laboratories: bool
    """Whether there are several, so that their scatter can be told from the rest."""

    @property
    def variances(self) -> dict[str, float]:
        return {
            name: value * (self.laboratories or not name.startswith("laboratory"))
            for name, value in zip(_VARIANCES, np.exp(self.parameters).tolist(), strict=False)
        }

    def trend_coefficients(self, design: Design, weights: Array) -> Array:
        return _TREND_VARIANCE * design.trend.T @ weights

    def diagonal(self, design: Design) -> Array:
        """Each test's prior variance, test scatter aside."""
        v, x = self.variances, design.inputs
        stationary = sum(v.values()) - v["linear"] - v["test"]
        linear = v["linear"] * (x * x).sum(axis=1) / max(x.shape[1], 1)
        return stationary + linear + _TREND_VARIANCE * (design.trend**2).sum(axis=1)

    def __call__(self, a: Design, b: Design) -> Array:
        return np.vstack(
            side_by_side(lambda part: self.with_gradient(part, b, np.float64)[0], a.batches())
        )

    def with_gradient(
        self, a: Design, b: Design, precision: type[np.floating]
    ) -> tuple[Array, Callable[[Array, Array], Array]]:
        """The covariance, test scatter aside, and for `a is b` its backward pass.

        That maps the derivative of a loss by the covariance, and each test's share of the test
        variance, to the derivative by `parameters`.
        """
        v = self.variances
        count = a.inputs.shape[1]
        relevance = np.split(
            np.exp(self.parameters[len(v) :]), [count, count + a.conditions.shape[1]]
        )

        def scaled(design: Design) -> list[Array]:
            blocks = (design.inputs, design.conditions, design.conditions)
            return [(x * r).astype(precision) for x, r in zip(blocks, relevance, strict=True)]

        points = scaled(a)
        (overall, common, local), decays = zip(*map(_matern, points, scaled(b)), strict=True)
        heat = (a.heat[:, None] == b.heat).astype(precision)
        laboratory = (a.laboratory[:, None] == b.laboratory).astype(precision)
        local_variance = v["heat by condition"] * heat + v["laboratory by condition"] * laboratory
        total = local_variance * local
        total += v["inputs"] * overall
        total += v["conditions"] * common
        total += v["heat"] * heat
        total += v["laboratory"] * laboratory
        slope_variance = v["linear"] / max(count, 1)
        # The linear terms are large, so they stay in double precision.
        covariance = np.hstack([slope_variance * a.inputs, _TREND_VARIANCE * a.trend]) @ (
            np.hstack([b.inputs, b.trend]).T
        )
        covariance += total

        def backward(by_covariance: Array, test_share: Array) -> Array:
            by = by_covariance.astype(precision)
            by_local = by * local
            by_variance = [
                np.vdot(a.inputs, by_covariance @ a.inputs) / max(count, 1),
                np.vdot(by, overall),
                np.vdot(by, common),
                np.vdot(by, heat),
                np.vdot(by_local, heat),
                np.vdot(by, laboratory),
                np.vdot(by_local, laboratory),
                np.diag(by_covariance) @ test_share,
            ]
            sizes = (v["inputs"], v["conditions"], local_variance)
            by_relevance = [
                _relevance_gradient(by * decay * size, x)
                for decay, size, x in zip(decays, sizes, points, strict=True)
            ]
            return np.concatenate([np.multiply(by_variance, list(v.values())), *by_relevance])

        return covariance, backward
