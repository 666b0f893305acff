"""Tests as arrays: the form in which every part of the model sees them."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Index = NDArray[np.intp]


@dataclass(frozen=True)
class Design:
    """One row per test. Equal codes mean the same heat, or the same laboratory."""

    conditions: Array
    composition: Array
    trend: Array
    """The physics' basis functions, whose coefficients are learnt."""
    heat: Index
    laboratory: Index
    """Negative where the test names none."""

    def __len__(self) -> int:
        return len(self.heat)

    def __getitem__(self, rows: Index | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def inputs(self) -> Array:
        return np.hstack([self.conditions, self.composition])


def members(codes: Index) -> list[Index]:
    """The rows that hold each distinct code."""
    order = np.argsort(codes, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)


def thinned(heat: Index, most: int, run: int, rng: np.random.Generator) -> Index:
    """At most `most` rows, dealt `run` at a time from each heat in turn.

    A heat's later tests say less than another heat's first, so the large heats are cut first.
    """
    turn = np.empty(len(heat))
    for rows in members(heat):
        turn[rows] = rng.permutation(len(rows)) // run + rng.random()
    return np.sort(np.argsort(turn, kind="stable")[:most])
