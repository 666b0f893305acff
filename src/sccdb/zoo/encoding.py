"""Features as a plain matrix, for estimators that take neither blanks nor text."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from sccdb.physics.base import ZERO_CELSIUS_K, Floats
from sccdb.zoo.problem import Problem


@dataclass(frozen=True)
class Term:
    """One column of the matrix."""

    feature: str
    form: str
    """linear, log, arrhenius (1000/K), or `is`: whether text equals `level`."""
    level: str = ""
    floor: float = 0.0
    """Stands in for zero under a logarithm."""
    centre: float = 0.0
    spread: float = 1.0

    def raw(self, x: pd.DataFrame) -> Floats:
        """The term before it is standardised; NaN where the feature is blank."""
        column = x[self.feature]
        if self.form == "is":
            return np.where(column.isna(), np.nan, column == self.level)
        values = column.to_numpy(float)
        if self.form == "log":
            return np.log10(np.maximum(values, self.floor))
        if self.form == "arrhenius":
            return 1000 / np.maximum(values + ZERO_CELSIUS_K, 1)
        return values


@dataclass(frozen=True)
class Encoder:
    """Standardised terms. Blanks take the training mean, and constant terms are dropped."""

    terms: tuple[Term, ...]

    @classmethod
    def fit(cls, problem: Problem, x: pd.DataFrame, *, physics: bool = False) -> Self:
        """With `physics`, a feature takes the forms that its kind's `trend` gives it."""
        drafts = []
        for feature in problem.features:
            name, column = feature.name, x[feature.name].dropna()
            if feature.type == "text":
                drafts += [Term(name, "is", level) for level in sorted(set(column))]
                continue
            trend = [form for on, form in problem.kind.trend if physics and on == name]
            floor = float(column[column > 0].min()) / 10 if (column > 0).any() else 1.0
            forms = trend or ["log" if feature.log else "linear"]
            drafts += [Term(name, form, floor=floor) for form in forms]
        terms = []
        for draft in drafts:
            values = draft.raw(x)
            values = values[np.isfinite(values)]
            if len(values) and np.ptp(values) > 0:
                moments = float(values.mean()), float(values.std())
                terms.append(Term(draft.feature, draft.form, draft.level, draft.floor, *moments))
        return cls(tuple(terms))

    def matrix(self, x: pd.DataFrame, blank: float = 0.0) -> Floats:
        matrix = np.empty((len(x), len(self.terms)))
        for i, term in enumerate(self.terms):
            matrix[:, i] = (term.raw(x) - term.centre) / term.spread
        return np.where(np.isnan(matrix), blank, matrix)

    def by_feature(self, problem: Problem, per_term: Floats) -> Floats:
        """Sum the columns that belong to each feature."""
        owners = [[term.feature == name for name in problem.names] for term in self.terms]
        return per_term @ np.reshape(owners, (len(self.terms), len(problem.names)))

    def by_pair(self, problem: Problem, per_pair: Floats) -> Floats:
        """As `by_feature`, along both of the last two axes."""
        return self.by_feature(problem, self.by_feature(problem, per_pair).mT)

    def to_json(self) -> list[dict]:
        return [vars(term) for term in self.terms]

    @classmethod
    def from_json(cls, state: list[dict]) -> Self:
        return cls(tuple(Term(**term) for term in state))
