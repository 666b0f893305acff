"""What a committee is made of: one fit of log odds to a standardised matrix."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from sccdb.physics.base import Floats
from sccdb.zoo.estimator import read_json, write_json


def _with_both(matrix: Floats, y: Floats) -> tuple[Floats, Floats]:
    """A yes and a no at the mean, as in Laplace's rule, so that neither is ever impossible."""
    return np.vstack([matrix, np.zeros((2, matrix.shape[1]))]), np.append(y, [0, 1])


@dataclass(frozen=True)
class Trees:
    raw: bytes
    """As XGBoost saves it. Asking a blend's network then need not import the library."""
    defaults: ClassVar[dict[str, Any]] = {
        "n_estimators": 150,
        "max_depth": 3,
        "learning_rate": 0.06,
        "min_child_weight": 1.0,
        "subsample": 0.8,
        "colsample_bytree": 0.7,
        "gamma": 0.0,
        "reg_alpha": 0.0,
        "reg_lambda": 3.0,
    }

    @classmethod
    def fit(cls, matrix: Floats, y: Floats, settings: Mapping[str, Any], seed: int) -> Self:
        import xgboost

        parameters = {name: settings.get(name, usual) for name, usual in cls.defaults.items()}
        rounds = parameters.pop("n_estimators")
        parameters |= {"objective": "binary:logistic", "max_bin": 64, "seed": seed}
        parameters["nthread"] = 1  # a committee fits its members side by side
        table = xgboost.DMatrix(*_with_both(matrix, y), nthread=1)
        booster = xgboost.train(parameters, table, rounds)
        return cls(bytes(booster.save_raw()))

    @cached_property
    def booster(self) -> Any:
        import xgboost

        return xgboost.Booster({"nthread": 1}, model_file=bytearray(self.raw))

    def _predict(self, matrix: Floats, **what: bool) -> Floats:
        import xgboost

        return np.asarray(self.booster.predict(xgboost.DMatrix(matrix, nthread=1), **what), float)

    def log_odds(self, matrix: Floats) -> Floats:
        return self._predict(matrix, output_margin=True)

    def contributions(self, matrix: Floats) -> Floats:
        """A column for each of the matrix's, then the base."""
        return self._predict(matrix, pred_contribs=True)

    def interactions(self, matrix: Floats) -> Floats:
        return self._predict(matrix, pred_interactions=True)[:, :-1, :-1]

    def save(self, stem: Path) -> None:
        stem.with_suffix(".ubj").write_bytes(self.raw)

    @classmethod
    def load(cls, stem: Path) -> Self:
        return cls(stem.with_suffix(".ubj").read_bytes())


@dataclass(frozen=True, eq=False)
class Plane:
    weights: Floats
    intercept: float
    defaults: ClassVar[dict[str, Any]] = {"penalty": 3.0}

    @classmethod
    def fit(cls, matrix: Floats, y: Floats, settings: Mapping[str, Any], seed: int) -> Self:
        from sklearn.linear_model import LogisticRegression

        fitted = LogisticRegression(C=1 / settings["penalty"], solver="newton-cholesky")
        fitted.fit(*_with_both(matrix, y))
        return cls(fitted.coef_[0], float(fitted.intercept_[0]))

    def log_odds(self, matrix: Floats) -> Floats:
        return matrix @ self.weights + self.intercept

    def contributions(self, matrix: Floats) -> Floats:
        return np.column_stack([matrix * self.weights, np.full(len(matrix), self.intercept)])

    def interactions(self, matrix: Floats) -> Floats:
        return np.zeros((*matrix.shape, matrix.shape[1]))

    def save(self, stem: Path) -> None:
        write_json(stem.with_suffix(".json"), vars(self))

    @classmethod
    def load(cls, stem: Path) -> Self:
        state = read_json(stem.with_suffix(".json"))
        return cls(np.array(state["weights"]), state["intercept"])
