"""The interface of every model of a yes-or-no result. Its modelling scale is log odds."""

from abc import abstractmethod
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sccdb.physics.base import Floats
from sccdb.zoo.dataset import Dataset, Labels
from sccdb.zoo.distribution import Normal
from sccdb.zoo.estimator import Estimator
from sccdb.zoo.models._inputs import varying_terms
from sccdb.zoo.risk.outcomes import Tests

if TYPE_CHECKING:
    from sccdb.zoo.risk.network.classifier import BayesianNetwork

# The variance between heats, in log odds, at which their evidence is weighted most efficiently.
_USUAL_VARIANCE = 0.25


class Classifier(Estimator):
    network: "BayesianNetwork | None" = None
    """What answers questions on partial evidence, if the model has one."""

    def fit(self, data: Dataset) -> None:
        assert isinstance(data, Tests)
        self.learn(data)

    @abstractmethod
    def learn(self, tests: Tests) -> None:
        """The same tests and seed give the same model."""

    @abstractmethod
    def log_odds(self, x: pd.DataFrame) -> Floats:
        """Calibrated, for tests on new heats."""

    @abstractmethod
    def doubt(self, x: pd.DataFrame) -> Floats:
        """The standard deviation of the true log odds, on one new heat, about `log_odds`."""

    def predict(self, x: pd.DataFrame) -> Normal:
        return Normal(self.log_odds(x), self.doubt(x))

    def interactions(self, x: pd.DataFrame) -> Floats | None:
        """Exact SHAP interaction values, if it has them: a matrix of features for each row."""
        return None


def scatter(tests: Tests, probability: Floats, seen: Floats) -> float:
    """The doubt that refitting cannot show, in log odds, from held-out probabilities of `seen`."""
    stated = ~np.isnan(seen)
    p = np.clip(probability[stated], 1e-4, 1 - 1e-4)
    y, matrix = seen[stated], varying_terms(tests).matrix(tests.x)[stated]
    return float(np.hypot(heat_scatter(p, y, tests.fold_group[stated]), misfit(p, y, matrix)))


def misfit(p: Floats, seen: Floats, matrix: Floats) -> float:
    """The root mean square error of the log odds that the features can still explain.

    With no such error, the score statistic is χ². This is the upper limit of its excess.
    """
    level, deviation = np.log(p / (1 - p))[:, None], np.sqrt(p * (1 - p))
    basis = np.hstack([np.ones_like(level), level, matrix, matrix**2, matrix * level])
    basis *= deviation[:, None]
    weights, _, rank, _ = np.linalg.lstsq(basis, (seen - p) / deviation)
    excess = max(((basis @ weights) ** 2).sum() - rank, 0) + 1.96 * np.sqrt(2 * rank)
    return float(np.sqrt(excess / (deviation**2).sum()))


def heat_scatter(p: Floats, seen: Floats, heat: Labels) -> float:
    """The standard deviation of the log odds between heats.

    If a heat's log odds are off by u, its excess of yeses has mean u V and variance V, where V is
    its binomial variance. So the squared excess has mean V + τ² V², which is solved for τ.
    Yeses and noes say little of τ, so this gives its upper 97.5% limit.
    """
    which = pd.factorize(heat)[0]
    excess, variance = np.bincount(which, seen - p), np.bincount(which, p * (1 - p))
    weight = (1 + _USUAL_VARIANCE * variance) ** -2
    surplus = (weight * (excess**2 - variance)).sum()
    error = np.sqrt(2 * ((weight * variance) ** 2).sum())
    return float(np.sqrt((max(surplus, 0) + 1.96 * error) / (weight * variance**2).sum()))
