"""Rows of a view, in the form that estimators learn from."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sccdb.physics.base import Floats, Mask
from sccdb.zoo.problem import Problem
from sccdb.zoo.scale import Scale

Labels = NDArray[Any]

BELOW, EXACT, ABOVE = -1, 0, 1
"""Where the true value lies, against the stated one."""


def feature_frame(problem: Problem, rows: pd.DataFrame) -> pd.DataFrame:
    """The features by name, in their own units: floats, flags as 0 or 1, text as objects.

    A blank, or a column that is absent, is NaN. The index counts from zero.
    """
    given = rows.reindex(columns=problem.names)
    return pd.DataFrame(
        {
            feature.name: pd.Series(
                given[feature.name].to_numpy(object, na_value=np.nan), dtype=object
            )
            if feature.type == "text"
            else numbers(given, feature.name)
            for feature in problem.features
        },
        index=pd.RangeIndex(len(rows)),
    )


def numbers(rows: pd.DataFrame, name: str) -> Floats:
    """A column as floats, with NaN for blanks or if it is absent."""
    if name not in rows:
        return np.full(len(rows), np.nan)
    if (column := rows[name]).dtype == float:
        return column.to_numpy(copy=True)
    return column.astype("Float64").to_numpy(float, na_value=np.nan)


def labels(rows: pd.DataFrame, name: str) -> Labels:
    """A column as text, with "" for blanks or if it is absent."""
    if name not in rows:
        return np.full(len(rows), "", dtype=object)
    return rows[name].astype("string").fillna("").to_numpy(object)


def team(laboratory: Labels, reference: Labels) -> Labels:
    """Who ran each test: its laboratory, or failing that the authors of its reference."""
    return np.where(laboratory == "", reference, laboratory)


@dataclass(frozen=True, eq=False)
class Dataset:
    problem: Problem
    x: pd.DataFrame
    """See `feature_frame`."""
    value: Floats
    """The target, or its bound, in its own unit."""
    bound: NDArray[np.int_]
    """BELOW, EXACT or ABOVE."""
    heat: Labels
    fold_group: Labels
    """Heats that may be one melt. Hold these out whole."""
    laboratory: Labels
    """Empty text where unknown, as is `reference`."""
    reference: Labels
    scale: Scale

    @classmethod
    def of(cls, problem: Problem, rows: pd.DataFrame, scale: Scale | None = None) -> Self:
        """From rows that all have a target. Without `scale`, one is fitted to them."""
        signs = labels(rows, f"{problem.target.name}_bound")
        data = cls(
            problem,
            feature_frame(problem, rows),
            numbers(rows, problem.target.name),
            np.select([signs == "<", signs == ">"], [BELOW, ABOVE], EXACT),
            heat=labels(rows, "heat_id"),
            fold_group=labels(rows, "fold_group"),
            laboratory=labels(rows, "laboratory"),
            reference=labels(rows, "reference"),
            scale=scale or Scale(),
        )
        return data if scale else data.rescaled()

    def __len__(self) -> int:
        return len(self.value)

    @property
    def y(self) -> Floats:
        """The target, or its bound, on the modelling scale."""
        return self.scale.forward(self.value)

    @property
    def exact(self) -> Mask:
        return self.bound == EXACT

    @property
    def tested_by(self) -> Labels:
        return team(self.laboratory, self.reference)

    def take(self, which: NDArray[Any]) -> Self:
        """Some rows, by position or mask, on the same scale."""
        arrays = {name: a[which] for name, a in vars(self).items() if isinstance(a, np.ndarray)}
        return replace(self, x=self.x.iloc[which].reset_index(drop=True), **arrays)

    def rescaled(self) -> Self:
        """With the scale fitted to these rows alone."""
        return replace(self, scale=Scale.fit(self.problem.transform, self.value[self.exact]))


@dataclass(frozen=True, eq=False)
class Known:
    """Results already measured on the heats of the rows to predict."""

    tests: Dataset
    heat: Labels
    """For each row to predict, its heat as `tests.heat` names it. It may have no tests."""
    tested_by: Labels | None = None
    """For each row to predict, as `Dataset.tested_by`."""
