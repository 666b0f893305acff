"""The error of one choice of settings on one inner fold."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sccdb.physics.base import Floats
from sccdb.zoo import registry
from sccdb.zoo.dataset import Dataset
from sccdb.zoo.folds import splits
from sccdb.zoo.tuning.spaces import Settings, Stage


@dataclass(eq=False)
class Objective:
    model: str
    seed: int
    folds: list[tuple[Dataset, Dataset]]
    """Rows to train on and rows to score."""

    @staticmethod
    def of(model: str, data: Dataset, seed: int) -> "Objective":
        # Calibration splits by `seed`. Scored on the folds that chose them, settings look too good.
        folds = [(data.take(a), data.take(b)) for a, b in splits(data, "heat", seed=seed + 1)]
        if data.problem.yes_no:
            from sccdb.zoo.tuning.yes_no import AucObjective

            return AucObjective(model, seed, folds)
        return (XGBoostObjective if model.startswith("xgboost") else Objective)(model, seed, folds)

    def for_stage(self, stage: Stage) -> "Objective":
        return self

    def loss(self, settings: Settings, fold: int) -> float:
        """The squared error, summed over the rows so that folds of unequal size can be pooled."""
        return float(np.sum((self.predicted(settings, fold) - self.folds[fold][1].y) ** 2))

    def fitted(self, settings: Settings, fold: int) -> Any:
        train = self.folds[fold][0]
        estimator = registry.estimator_named(self.model)(train.problem, self.seed, settings)
        estimator.fit(train)
        return estimator

    def predicted(self, settings: Settings, fold: int) -> Floats:
        return self.fitted(settings, fold).predict(self.folds[fold][1].x).median


@dataclass(eq=False)
class XGBoostObjective(Objective):
    """The same errors sooner: each fold's features are selected, encoded and binned only once."""

    prepared: dict[tuple[int, Any], tuple[Any, Any, Any]] = field(default_factory=dict)

    def predicted(self, settings: Settings, fold: int) -> Floats:
        import xgboost

        key = fold, settings.get("least_information")
        if key not in self.prepared:
            train, test = self.folds[fold]
            model = self.fitted({**settings, "n_estimators": 1}, fold)
            scaled = (train.y - model.centre) / model.spread
            training = model.matrix(train.x, scaled)
            if not model.levels:
                training.feature_types = None  # Or they are read again in every round.
            self.prepared[key] = model, training, model.matrix(test.x)
        model, training, testing = self.prepared[key]
        parameters = {**model.defaults, **settings, "seed": self.seed, "verbosity": 0}
        rounds = parameters.pop("n_estimators")
        # On a small table, the callbacks and clean-up of xgboost.train are a large overhead.
        booster = xgboost.Booster(parameters, [training])
        for i in range(rounds):
            booster.update(training, i)
        return model.centre + model.spread * booster.predict(testing).astype(float)
