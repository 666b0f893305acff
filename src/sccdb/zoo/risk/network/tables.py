"""Conditional probability tables, fitted under many weightings of the tests at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln, softmax

from sccdb.physics.base import Floats
from sccdb.zoo.risk.network.nodes import BLANK, Node

_PRIOR_TESTS = 4.0 ** np.arange(1, 7)
_INTERCEPT_PENALTY, _SLOPE_PENALTY = 0.1, 1.0
_MOST_STEPS, _LONGEST_STEP = 40, 1.0


@dataclass(frozen=True, eq=False)
class Counts:
    """Tests as states. Each row of `weights` is one fold's, or one resample's, use of them."""

    nodes: Mapping[str, Node]
    codes: Mapping[str, NDArray[np.intp]]
    target: str
    weights: Floats

    def stated(self, names: Sequence[str]) -> NDArray[np.bool_]:
        return np.all([self.codes[name] != BLANK for name in names], axis=0)

    def table(self, child: str, parents: Sequence[str]) -> Floats:
        """With an axis for the weightings, one for each parent, and last the child's."""
        family = [*parents, child]
        shape = [len(self.nodes[name]) for name in family]
        stated = self.stated(family)
        cells = np.ravel_multi_index([self.codes[name][stated] for name in family], shape)
        counts = [np.bincount(cells, w, np.prod(shape)) for w in self._balanced(stated)]
        counted = np.array(counts, float).reshape(len(counts), -1, shape[-1])
        trend = _trend(counted, self.nodes[child], [self.nodes[name] for name in parents])
        return _shrunk(counted, trend).reshape(-1, *shape)

    def _balanced(self, stated: NDArray[np.bool_]) -> Floats:
        """The weights of the tests that state a whole family, with the target's odds restored.

        Papers report pitting mostly where a specimen cracked, so those tests are no fair sample.
        """
        target, weights = self.codes[self.target], self.weights[:, stated]
        every, kept = self.weights @ np.eye(2)[target], weights @ np.eye(2)[target[stated]]
        wanted = every * kept.sum(axis=1, keepdims=True) / every.sum(axis=1, keepdims=True)
        factors = np.divide(wanted, kept, out=np.zeros_like(kept), where=kept > 0)
        return weights * factors[:, target[stated]]


def _trend(counts: Floats, child: Node, parents: Sequence[Node]) -> Floats:
    """The table in which each parent shifts the child steadily: a linear-by-linear association."""
    states = np.indices([len(parent) for parent in parents]).reshape(len(parents), counts.shape[1])
    intercepts = np.broadcast_to(np.eye(len(child)), (*counts.shape[1:], len(child)))
    slopes = (
        np.einsum("pi,kj->pkij", parent.basis[state], child.basis).reshape(*counts.shape[1:], -1)
        for parent, state in zip(parents, states, strict=True)
    )
    design = np.concatenate([intercepts, *slopes], axis=2)
    flat, totals = design.reshape(-1, design.shape[2]), counts.sum(axis=2, keepdims=True)
    penalty = np.where(np.arange(flat.shape[1]) < len(child), _INTERCEPT_PENALTY, _SLOPE_PENALTY)
    weights = np.zeros((len(counts), flat.shape[1]))
    # Newton's method, by hand because hundreds of these small fits must run as one.
    for _ in range(_MOST_STEPS):
        shares = softmax((weights @ flat.T).reshape(counts.shape), axis=2)
        expected = (totals * shares).reshape(len(counts), -1)
        gradient = (counts.reshape(expected.shape) - expected) @ flat - penalty * weights
        means = (shares[:, :, None] @ design)[:, :, 0]
        curvature = (flat.T * expected[:, None]) @ flat - (totals * means).mT @ means
        step = np.linalg.solve(curvature + np.diag(penalty), gradient[..., None])[..., 0]
        if (size := np.abs(step).max(axis=1, keepdims=True)).max() < 1e-3:
            break
        weights += step / np.maximum(size / _LONGEST_STEP, 1)
    return shares


def _shrunk(counts: Floats, trend: Floats) -> Floats:
    """The counts under a Dirichlet prior at the trend, as strong as makes them likeliest.

    So sparse cells follow the trend, and a peak that the tests do show is kept.
    """
    strength, totals = _PRIOR_TESTS[:, None, None], counts.sum(axis=2)
    prior = strength[..., None] * np.maximum(trend, 1e-12)
    evidence = (gammaln(prior + counts) - gammaln(prior)).sum(axis=3)
    evidence += gammaln(strength) - gammaln(strength + totals)
    table = counts + prior[evidence.sum(axis=2).argmax(axis=0), np.arange(len(counts))]
    return table / table.sum(axis=2, keepdims=True)
