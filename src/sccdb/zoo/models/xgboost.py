"""XGBoost with the squared error."""

from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import xgboost

from sccdb.physics.base import Floats
from sccdb.zoo.dataset import Dataset
from sccdb.zoo.distribution import Point
from sccdb.zoo.estimator import Estimator, read_json, write_json

# On fewer, more threads gain nothing, and on a busy machine they lose much.
_ROWS_WORTH_THREADS = 2000


class XGBoost(Estimator):
    """XGBoost's gradient-boosted trees, with the library's defaults."""

    defaults: ClassVar[dict[str, Any]] = {
        "n_estimators": 100,
        "max_depth": 6,
        "learning_rate": 0.3,
        "min_child_weight": 1.0,
        "subsample": 1.0,
        "colsample_bytree": 1.0,
        "gamma": 0.0,
        "reg_alpha": 0.0,
        "reg_lambda": 1.0,
    }
    can_be_zero: ClassVar[tuple[str, ...]] = (
        "min_child_weight",
        "gamma",
        "reg_alpha",
        "reg_lambda",
    )
    at_most: ClassVar[dict[str, float]] = {
        "learning_rate": 1,
        "subsample": 1,
        "colsample_bytree": 1,
    }

    def matrix(self, x: pd.DataFrame, y: Floats | None = None) -> xgboost.DMatrix:
        """A term that training never saw counts as blank."""
        codes = {
            name: x[name].map({level: i for i, level in enumerate(levels)})
            for name, levels in self.levels.items()
        }
        types = ["c" if name in codes else "q" for name in self.problem.names]
        values = x.assign(**codes)[self.problem.names].to_numpy(float)
        return xgboost.DMatrix(values, y, feature_types=types, enable_categorical=True, nthread=1)

    def fit(self, data: Dataset) -> None:
        text = [feature.name for feature in self.problem.features if feature.type == "text"]
        self.levels = {name: sorted(set(data.x[name].dropna())) for name in text}
        # XGBoost makes no split on a target as small as a crack growth rate.
        self.centre, self.spread = float(data.y.mean()), float(data.y.std()) or 1.0
        threads = 1 if len(data) < _ROWS_WORTH_THREADS else 0  # zero means all
        parameters = {**self.settings, "seed": self.seed, "nthread": threads}
        rounds = parameters.pop("n_estimators")
        matrix = self.matrix(data.x, (data.y - self.centre) / self.spread)
        self.booster = xgboost.train(parameters, matrix, rounds)

    def predict(self, x: pd.DataFrame) -> Point:
        return Point(self.centre + self.spread * self.booster.predict(self.matrix(x)).astype(float))

    def contributions(self, x: pd.DataFrame) -> Floats:
        parts = self.booster.predict(self.matrix(x), pred_contribs=True)
        parts = self.spread * np.asarray(parts, dtype=float)
        parts[:, -1] += self.centre
        return parts

    def save(self, folder: Path) -> None:
        (folder / "xgboost.ubj").write_bytes(self.booster.save_raw())
        state = {"levels": self.levels, "centre": self.centre, "spread": self.spread}
        write_json(folder / "xgboost.json", state)

    def load(self, folder: Path) -> None:
        self.booster = xgboost.Booster(model_file=bytearray((folder / "xgboost.ubj").read_bytes()))
        state = read_json(folder / "xgboost.json")
        self.levels, self.centre, self.spread = state["levels"], state["centre"], state["spread"]


MODEL = XGBoost
