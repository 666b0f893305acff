"""The laboratory effect to expect of a test that names no laboratory.

Where each laboratory works on its own alloys and solutions, its effect stands for things that
such tests share and nobody recorded. Where laboratories overlap, the expected effect is zero.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from sccdb.zoo.heatwise.design import Array, Design, Index
from sccdb.zoo.heatwise.forest import Forest
from sccdb.zoo.heatwise.process import Process

_ROUNDS = 6


@dataclass(frozen=True)
class UnnamedLaboratory:
    forest: Forest
    trust: float
    """How much of the effect the inputs foretold for heats that were left out."""

    @classmethod
    def fit(cls, process: Process, group: Index, rng: np.random.Generator) -> Self:
        design = process.design
        elsewhere = replace(design, laboratory=np.full(len(design), design.laboratory.max() + 1))
        shared = partial(process.kernel.shared_effects, b=design, weights=process.weights)
        effect = shared(design) - shared(elsewhere)
        forest, by_tree = Forest.grow(
            design.inputs, effect, np.ones(len(design)), group, _ROUNDS, rng
        )
        foretold = by_tree.mean(axis=1)
        return cls(forest, np.clip(effect @ foretold / (foretold @ foretold + 1e-12), 0, 1))

    def effect(self, design: Design) -> Array:
        effect = np.zeros(len(design))
        if self.trust:
            unnamed = design.laboratory < 0
            effect[unnamed] = self.trust * self.forest.predict(design.inputs[unnamed]).mean(axis=1)
        return effect
