"""The process and the forest as one predictive distribution."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from sccdb.zoo.heatwise.design import Array, Design, Index, thinned
from sccdb.zoo.heatwise.evidence import Evidence, beyond
from sccdb.zoo.heatwise.forest import Forest
from sccdb.zoo.heatwise.process import Process, learn_kernel
from sccdb.zoo.heatwise.spread import Spread
from sccdb.zoo.heatwise.unnamed import UnnamedLaboratory

FOREST_SHARE = 0.4
_ROUNDS = 20
# The process costs the cube of its rows. The forest and the calibration use all of them.
MOST_ROWS_FOR_KERNEL = 400
MOST_ROWS_FOR_PROCESS = 3000
_TESTS_OF_A_HEAT_AT_A_TIME = 6


class Forecast(NamedTuple):
    """A Student's t for each test, and the process's own opinion."""

    centre: Array
    scale: Array
    process_mean: Array
    process_variance: Array


@dataclass(frozen=True)
class Blend:
    """Works on a target of about unit variance, measured from the published curve if any."""

    process: Process
    forest: Forest
    spread: Spread
    unnamed: UnnamedLaboratory

    @classmethod
    def fit(
        cls, design: Design, evidence: Evidence, group: Index, laboratories: bool, seed: int
    ) -> Self:
        rng = np.random.default_rng(seed)
        few = thinned(design.heat, MOST_ROWS_FOR_KERNEL, _TESTS_OF_A_HEAT_AT_A_TIME, rng)
        kept = thinned(design.heat, MOST_ROWS_FOR_PROCESS, 1, rng)
        kernel = learn_kernel(design[few], evidence[few], laboratories)
        process = Process.fit(kernel, design[kept], evidence[kept])
        mean, variance = process.held_out(design, group, kept)

        target, weight = evidence.reported.copy(), np.ones(len(design))
        weight[kept] = 1 / process.evidence.test_share
        target[kept] -= process.wild_errors()
        bounds = np.flatnonzero(evidence.side)
        target[bounds], _ = beyond(
            evidence.reported[bounds],
            evidence.side[bounds],
            process.mean(design[bounds]),
            process.variance(design[bounds]),
        )
        trend = process.trend(design)
        forest, by_tree = Forest.grow(
            np.column_stack([design.inputs, mean]), target - trend, weight, group, _ROUNDS, rng
        )
        error = evidence.reported - _mixed(mean, trend + by_tree.mean(axis=1))
        spread = Spread.calibrate(error, evidence.side, group, variance, by_tree.var(axis=1))
        return cls(process, forest, spread, UnnamedLaboratory.fit(process, group[kept], rng))

    def centre(self, design: Design) -> tuple[Array, Array, Array]:
        """The centre, with the process's mean and each tree's answer, from which it is mixed."""
        mean = self.process.mean(design) + self.unnamed.effect(design)
        by_tree = self.forest.predict(np.column_stack([design.inputs, mean]))
        return _mixed(mean, self.process.trend(design) + by_tree.mean(axis=1)), mean, by_tree

    def predict(self, design: Design) -> Forecast:
        (centre, mean, by_tree), variance = self.centre(design), self.process.variance(design)
        return Forecast(centre, self.spread(variance, by_tree.var(axis=1)), mean, variance)


def _mixed(by_process: Array, by_forest: Array) -> Array:
    return (1 - FOREST_SHARE) * by_process + FOREST_SHARE * by_forest
