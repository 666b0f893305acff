"""Three models that err in different ways, averaged."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from sccdb.physics.base import Floats
from sccdb.zoo.problem import Problem
from sccdb.zoo.risk.classifier import Classifier
from sccdb.zoo.risk.committee import Logistic, XGBoost
from sccdb.zoo.risk.network.classifier import BayesianNetwork
from sccdb.zoo.risk.outcomes import Tests


class Blend(Classifier):
    """The mean log odds of a logistic regression, XGBoost and a Bayesian network."""

    network: BayesianNetwork
    defaults: ClassVar[dict[str, Any]] = (
        Logistic.defaults | XGBoost.defaults | BayesianNetwork.defaults
    )
    can_be_zero = (*XGBoost.can_be_zero, *BayesianNetwork.can_be_zero)
    at_most: ClassVar[Mapping[str, float]] = {**XGBoost.at_most, **BayesianNetwork.at_most}

    def __init__(
        self, problem: Problem, seed: int = 0, settings: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__(problem, seed, settings)

        def own(member: type[Classifier]) -> dict[str, Any]:
            return {name: self.settings[name] for name in member.defaults}

        self.logistic = Logistic(problem, seed, own(Logistic) | {"oversample": 0.0})
        self.trees = XGBoost(problem, seed, own(XGBoost))
        self.network = BayesianNetwork(problem, seed, own(BayesianNetwork))
        self.members: dict[str, Classifier] = {
            "logistic": self.logistic,
            "xgboost": self.trees,
            "network": self.network,
        }

    def learn(self, tests: Tests) -> None:
        self.network.learn(tests)
        self.logistic.learn(tests)
        self.trees.learn(tests, self.logistic.inputs)

    def log_odds(self, x: pd.DataFrame) -> Floats:
        return np.mean([member.log_odds(x) for member in self.members.values()], axis=0)

    def doubt(self, x: pd.DataFrame) -> Floats:
        """That of a mixture, so it grows where the three disagree."""
        found = [member.predict(x) for member in self.members.values()]
        within = np.mean([one.deviation**2 for one in found], axis=0)
        return np.sqrt(within + np.var([one.mean for one in found], axis=0))

    def facts(self) -> dict[str, Any]:
        return {
            f"{name}: {label}": fact
            for name, member in self.members.items()
            for label, fact in member.facts().items()
        }

    def save(self, folder: Path) -> None:
        for name, member in self.members.items():
            (folder / name).mkdir()
            member.save(folder / name)

    def load(self, folder: Path) -> None:
        for name, member in self.members.items():
            member.load(folder / name)
