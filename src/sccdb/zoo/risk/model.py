"""A classifier with its domain, as the rest of the zoo sees it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit

from sccdb.errors import DataError, UsageError
from sccdb.physics.base import Floats
from sccdb.zoo import registry
from sccdb.zoo.dataset import feature_frame
from sccdb.zoo.distribution import Normal
from sccdb.zoo.domain import Domain
from sccdb.zoo.estimator import read_json
from sccdb.zoo.model import INTERVAL, domain_columns
from sccdb.zoo.problem import Problem
from sccdb.zoo.risk.classifier import Classifier
from sccdb.zoo.risk.outcomes import as_analysed, with_outcomes
from sccdb.zoo.scale import Scale
from sccdb.zoo.trained import Recipe, TrainedModel

NETWORK = "network_"
"""Starts the name of a column that holds the network's probability of an outcome."""
# The domain's doubts are shares of the target's deviation. In log odds that is about this much.
_DEVIATION = 2.0


@dataclass(frozen=True)
class RiskRecipe(Recipe):
    model: str = registry.DEFAULT_CLASSIFIER

    def fit(self, problem: Problem, rows: pd.DataFrame, calibrate: bool = True) -> "RiskModel":
        """A classifier always calibrates itself."""
        make, settings = registry.classifier_named(self.model), dict(self.settings)
        make(problem, self.seed, settings)  # A bad setting is refused before any search.
        tests = with_outcomes(problem, rows)
        if len(set(tests.value)) < 2 or len(set(tests.fold_group)) < 3:
            raise DataError(
                f"A fold leaves too few heats to train on, or only one answer for "
                f"{problem.target.name}."
            )
        if self.tuner:
            settings = self.tuner.tune(self.model, tests, self.seed, settings).settings
        classifier = make(problem, self.seed, settings)
        classifier.fit(tests)
        return RiskModel.of(self.model, classifier, Domain.fit(tests, rows))


class RiskModel(TrainedModel):
    estimator: Classifier

    @classmethod
    def of(cls, name: str, classifier: Classifier, domain: Domain) -> Self:
        return cls(name, classifier, Scale(), None, domain, (0.0, 1.0))

    def predict(
        self,
        rows: pd.DataFrame,
        quantiles: Sequence[float] = (),
        known: pd.DataFrame | None = None,
        imputed: Floats | None = None,
    ) -> pd.DataFrame:
        """probability, lower, upper, the network's own probabilities, in_domain and reason."""
        if quantiles:
            raise UsageError(f"{self.problem.target.name} is a yes or no, and has no quantiles.")
        x = as_analysed(feature_frame(self.problem, rows))
        whole = rows.assign(**{name: x[name].to_numpy() for name in x})
        reasons, doubt = self.domain.check(whole, 0.0 if imputed is None else imputed)
        more = _DEVIATION / self.domain.deviation * doubt
        own = self.estimator.predict(x)
        values = chances(Normal(own.mean, np.hypot(own.deviation, more)))
        if network := self.estimator.network:
            values |= {
                NETWORK + outcome: expit(log_odds)
                for outcome, log_odds in network.outcome_log_odds(x).items()
                if network is not self.estimator or outcome != self.problem.target.name
            }
        return pd.DataFrame(values | domain_columns(reasons), index=rows.index)

    @classmethod
    def load(cls, folder: Path) -> Self:
        state = read_json(folder / "fit.json")
        problem = Problem.from_json(state["problem"])
        make = registry.classifier_named(state["model"])
        classifier = make(problem, state["seed"], state["settings"])
        classifier.load(folder / "estimator")
        return cls.of(state["model"], classifier, Domain.load(problem, folder))


def chances(log_odds: Normal) -> dict[str, Floats]:
    """The probability, with its 95% interval."""
    ends = {end: expit(log_odds.quantile(INTERVAL[end])) for end in ("lower", "upper")}
    return {"probability": expit(log_odds.mean), **ends}
