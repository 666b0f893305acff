"""The nodes and arcs worth trying, from the SHAP values of XGBoost."""

from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd

from sccdb.zoo.models._inputs import varying_terms
from sccdb.zoo.risk.learners import Trees
from sccdb.zoo.risk.outcomes import Tests

_EXPLAINED_ROWS, _PAIRED_ROWS = 500, 100
_QUICK_TREES = {"n_estimators": 80, "learning_rate": 0.1, "colsample_bytree": 1.0}


@dataclass(frozen=True, eq=False)
class Shap:
    importance: pd.DataFrame
    """The mean absolute SHAP value, with a row a feature and a column an outcome."""
    interaction: pd.DataFrame
    """Feature against feature, summed over the outcomes."""

    @classmethod
    def fit(cls, tests: Tests, seed: int) -> Self:
        encoder, problem = varying_terms(tests), tests.problem
        matrix = encoder.matrix(tests.x, blank=np.nan)
        sample = np.random.default_rng(seed).permutation(matrix)[:_EXPLAINED_ROWS]
        importance, interaction = {}, []
        for outcome, seen in zip(tests.outcomes, tests.seen.T, strict=True):
            stated = ~np.isnan(seen)
            trees = Trees.fit(matrix[stated], seen[stated], _QUICK_TREES, seed)
            single = encoder.by_feature(problem, trees.contributions(sample)[:, :-1])
            pairs = encoder.by_pair(problem, trees.interactions(sample[:_PAIRED_ROWS]))
            importance[outcome.name] = np.abs(single).mean(axis=0)
            interaction.append(np.abs(pairs).mean(axis=0))
        names = problem.names
        return cls(pd.DataFrame(importance, names), pd.DataFrame(sum(interaction), names, names))

    @property
    def ranked(self) -> list[str]:
        return list(self.importance.sum(axis=1).sort_values(ascending=False, kind="stable").index)

    def outcomes_of(self, name: str) -> list[str]:
        """The one that this feature matters most to comes first."""
        return sorted(self.importance, key=lambda outcome: -self.importance[outcome][name])


def strongest(matrix: pd.DataFrame, names: list[str], least: float) -> list[tuple[str, str]]:
    """The pairs of these names whose entry is above `least`, the largest first."""
    sizes = {(a, b): abs(matrix[a][b]) for a, b in combinations(names, 2)}
    return sorted((pair for pair in sizes if sizes[pair] > least), key=lambda pair: -sizes[pair])
