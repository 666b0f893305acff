"""Rows with a yes-or-no target, and the other outcomes that were seen in the same tests."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sccdb.physics.base import Floats
from sccdb.schemas.common import element, elements
from sccdb.zoo.dataset import Dataset, numbers
from sccdb.zoo.problem import Problem, Variable

_FEWEST_OF_EACH = 5
_ADDITIONS = elements("W Cu Nb Ti V")


@dataclass(frozen=True, eq=False)
class Tests(Dataset):
    outcomes: tuple[Variable, ...]
    """The target first. The others can be predicted too, and are never features."""
    seen: Floats
    """A column for each outcome: 1, 0, or NaN where it was not reported."""


def with_outcomes(problem: Problem, rows: pd.DataFrame) -> Tests:
    data, results = Dataset.of(problem, rows), problem.kind.results
    outcomes = [problem.target]
    if problem.target.name in (column.name for column in results):
        outcomes += [
            Variable.of(column)
            for column in results
            if column.flag
            and column.name != problem.target.name
            and min((numbers(rows, column.name) == i).sum() for i in (0, 1)) >= _FEWEST_OF_EACH
        ]
    seen = np.column_stack([numbers(rows, outcome.name) for outcome in outcomes])
    return Tests(**vars(replace(data, x=as_analysed(data.x))), outcomes=tuple(outcomes), seen=seen)


def as_analysed(x: pd.DataFrame) -> pd.DataFrame:
    """An analysis omits these elements where none was added, so there is nothing to impute."""
    if element("Cr") not in x:
        return x
    analysed = x[element("Cr")].notna()
    return x.assign(**{n: x[n].mask(analysed & x[n].isna(), 0.0) for n in _ADDITIONS if n in x})
