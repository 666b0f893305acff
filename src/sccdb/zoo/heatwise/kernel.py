"""How alike two tests are expected to be: the covariance, its priors and its gradient."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sccdb.zoo.heatwise.design import Array, Design, Index
from sccdb.zoo.threads import runs, side_by_side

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
_PAIRS_AT_ONCE = 2**16  # few enough to stay in the processor's cache


def prior(design: Design) -> tuple[Array, Array]:
    """Mean and standard deviation of the normal prior on a kernel's parameters."""
    inputs, conditions = design.inputs.shape[1], design.conditions.shape[1]
    sizes = [inputs, conditions, conditions]
    relevance = np.repeat(_RELEVANCE / np.sqrt(np.maximum(sizes, 1)), sizes)
    return (
        np.log([*_VARIANCES.values(), *relevance]),
        np.repeat([_BROAD, _NARROW, _NARROW, _BROAD], [len(_VARIANCES), *sizes]),
    )


def _matern(squares: Array) -> tuple[Array, Array]:
    """From r², which is overwritten, the Matérn 3/2 correlation (1 + r) exp(-r), and exp(-r)."""
    r = np.sqrt(np.abs(squares, out=squares), out=squares)
    decay = np.negative(r)
    np.exp(decay, out=decay)
    r += 1
    r *= decay
    return r, decay


def _factors(a: Array, b: Array) -> tuple[Array, Array]:
    """Two matrices whose product is r², three times each squared distance, in one pass."""
    first, second = ((x * x).sum(axis=1) for x in (a, b))
    return (
        3 * np.column_stack([-2 * a, first, np.ones_like(first)]),
        np.vstack([b.T, np.ones_like(second), second]),
    )


def _smoothed(left: Array, right: Array, weights: Array) -> Array:
    """The Matérn correlations of `_factors` times the weights. Rows that repeat are done once."""
    keys = np.ascontiguousarray(left).view(f"V{left.shape[1] * left.itemsize}").ravel()
    _, distinct, which = np.unique(keys, return_index=True, return_inverse=True)
    parts = side_by_side(
        lambda rows: _matern(left[distinct[rows]] @ right)[0] @ weights,
        runs(len(distinct), _PAIRS_AT_ONCE // len(weights)),
    )
    return np.concatenate(parts)[which]


class _Kin(NamedTuple):
    """The pairs of tests that share a heat or a laboratory. Most pairs share neither."""

    places: Index
    """In the flattened matrix of all pairs."""
    heat: Array
    laboratory: Array
    correlation: Array
    decay: Array

    def sloped(self, variances: dict[str, float]) -> Array:
        """The variance of the effects that change with the conditions."""
        by_heat, by_laboratory = (variances[f"{n} by condition"] for n in ("heat", "laboratory"))
        return by_heat * self.heat + by_laboratory * self.laboratory

    def covariance(self, variances: dict[str, float]) -> Array:
        level = variances["heat"] * self.heat + variances["laboratory"] * self.laboratory
        return level + self.sloped(variances) * self.correlation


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
        covariance, rows_of = np.empty((len(a), len(b))), self._by_rows(a, b, np.float64)

        def fill(rows: slice) -> None:
            covariance[rows] = rows_of(rows)[0]

        side_by_side(fill, runs(len(a), _PAIRS_AT_ONCE // len(b)))
        return covariance

    def times(self, a: Design, b: Design, weights: Array) -> Array:
        """`self(a, b) @ weights`, a term at a time, which needs no matrix."""
        v, (left, right) = self.variances, self._linear(a, b)
        overall, common, _ = map(_factors, self._points(a), self._points(b))
        return (
            left @ (right @ weights)
            + v["inputs"] * _smoothed(*overall, weights)
            + v["conditions"] * _smoothed(*common, weights)
            + self.shared_effects(a, b, weights)
        )

    def shared_effects(self, a: Design, b: Design, weights: Array) -> Array:
        """The part of `times` that comes from a heat or laboratory in common."""
        related = np.isin(a.heat, b.heat) | self.laboratories & np.isin(a.laboratory, b.laboratory)
        a, v, effects = a[np.flatnonzero(related)], self.variances, np.zeros(len(a))
        left, right = _factors(self._points(a)[2], self._points(b)[2])

        def summed(rows: slice) -> Array:
            kin = self._kin(part := a[rows], b, left[rows] @ right)
            row, column = np.divmod(kin.places, len(b))
            return np.bincount(row, kin.covariance(v) * weights[column], len(part)).astype(float)

        parts = side_by_side(summed, runs(len(a), _PAIRS_AT_ONCE // len(b)))
        effects[related] = np.concatenate(parts)
        return effects

    def _points(self, design: Design, precision: type[np.floating] = np.float64) -> list[Array]:
        """The coordinates of the three Matérn terms."""
        blocks = (design.inputs, design.conditions, design.conditions)
        ends = np.cumsum([block.shape[1] for block in blocks[:2]])
        relevance = np.split(np.exp(self.parameters[len(_VARIANCES) :]), ends)
        return [(x * r).astype(precision) for x, r in zip(blocks, relevance, strict=True)]

    def _linear(self, a: Design, b: Design) -> tuple[Array, Array]:
        """Two matrices whose product is the linear terms."""
        slope_variance = self.variances["linear"] / max(a.inputs.shape[1], 1)
        return (
            np.hstack([slope_variance * a.inputs, _TREND_VARIANCE * a.trend]),
            np.vstack([b.inputs.T, b.trend.T]),
        )

    def _kin(self, a: Design, b: Design, squares: Array) -> _Kin:
        heat, laboratory = a.heat[:, None] == b.heat, a.laboratory[:, None] == b.laboratory
        places = np.flatnonzero(heat | laboratory if self.laboratories else heat)
        shared = (same.take(places).astype(squares.dtype) for same in (heat, laboratory))
        return _Kin(places, next(shared), next(shared), *_matern(squares.take(places)))

    def _by_rows(
        self, a: Design, b: Design, precision: type[np.floating]
    ) -> Callable[[slice], tuple[Array, list[tuple[Array, Array]], _Kin]]:
        """From some rows of `a` to their covariance, and the terms that its gradient needs."""
        v, linear = self.variances, self._linear(a, b)
        *smooth, local = map(_factors, self._points(a, precision), self._points(b, precision))

        def rows_of(rows: slice) -> tuple[Array, list[tuple[Array, Array]], _Kin]:
            materns = [_matern(left[rows] @ right) for left, right in smooth]
            kin = self._kin(a[rows], b, local[0][rows] @ local[1])
            total = v["inputs"] * materns[0][0]
            total += v["conditions"] * materns[1][0]
            total.ravel()[kin.places] += kin.covariance(v)
            # The linear terms are large, so they stay in double precision.
            covariance = linear[0][rows] @ linear[1]
            covariance += total
            return covariance, materns, kin

        return rows_of

    def with_gradient(
        self, design: Design, precision: type[np.floating]
    ) -> tuple[Array, Callable[[Array, Array], Array]]:
        """The covariance of these tests, test scatter aside, and its backward pass.

        That maps the derivative of a loss by the covariance, and each test's share of the test
        variance, to the derivative by `parameters`.
        """
        v, x = self.variances, design.inputs
        covariance, materns, kin = self._by_rows(design, design, precision)(slice(None))
        (overall, overall_decay), (common, common_decay) = materns

        def backward(by_covariance: Array, test_share: Array) -> Array:
            by = by_covariance.astype(precision)
            by_kin = by.take(kin.places)
            by_local = by_kin * kin.correlation
            by_variance = [
                np.vdot(x, by_covariance @ x) / max(x.shape[1], 1),
                np.vdot(by, overall),
                np.vdot(by, common),
                by_kin @ kin.heat,
                by_local @ kin.heat,
                by_kin @ kin.laboratory,
                by_local @ kin.laboratory,
                np.diag(by_covariance) @ test_share,
            ]
            local = np.zeros(by.shape, precision)
            local.ravel()[kin.places] = by_kin * kin.decay * kin.sloped(v)
            decays = by * overall_decay * v["inputs"], by * common_decay * v["conditions"], local
            by_relevance = map(_relevance_gradient, decays, self._points(design, precision))
            return np.concatenate([np.multiply(by_variance, list(v.values())), *by_relevance])

        return covariance, backward
