"""Features as a standardised matrix with its blanks filled. No imputer ever sees an outcome."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd

from sccdb.errors import UsageError
from sccdb.physics.base import Floats
from sccdb.zoo.dataset import Dataset
from sccdb.zoo.encoding import Encoder
from sccdb.zoo.estimator import read_json, write_json
from sccdb.zoo.models._inputs import varying_terms
from sccdb.zoo.risk import gain

Arrays = dict[str, Floats]
DEFAULTS: dict[str, Any] = {"imputer": "iterative", **gain.DEFAULTS}
_ROUNDS = 5


class Imputer(Protocol):
    """What it learns is plain arrays, so that a saved model needs no pickle and no torch."""

    def learn(self, matrix: Floats, settings: Mapping[str, Any], seed: int) -> Arrays: ...

    def fill(self, matrix: Floats, learnt: Arrays) -> Floats: ...


class Mean:
    def learn(self, matrix: Floats, settings: Mapping[str, Any], seed: int) -> Arrays:
        return {}

    def fill(self, matrix: Floats, learnt: Arrays) -> Floats:
        return np.nan_to_num(matrix)


class Iterative:
    """scikit-learn's chained regressions. Each is linear, so its weights are all there is."""

    def learn(self, matrix: Floats, settings: Mapping[str, Any], seed: int) -> Arrays:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.experimental import enable_iterative_imputer  # noqa: F401
        from sklearn.impute import IterativeImputer

        low, high = np.nanmin(matrix, axis=0), np.nanmax(matrix, axis=0)
        imputer = IterativeImputer(max_iter=_ROUNDS, min_value=low, max_value=high)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            imputer.fit(matrix)
        steps = getattr(imputer, "imputation_sequence_", [])
        weights = np.zeros((len(steps), matrix.shape[1]))
        for row, step in zip(weights, steps, strict=True):
            row[step.neighbor_feat_idx] = step.estimator.coef_
        return {
            "columns": np.array([step.feat_idx for step in steps]),
            "weights": weights,
            "intercepts": np.array([step.estimator.intercept_ for step in steps]),
            "low": low,
            "high": high,
        }

    def fill(self, matrix: Floats, learnt: Arrays) -> Floats:
        blank, filled = np.isnan(matrix), np.nan_to_num(matrix)
        steps = (learnt[name] for name in ("columns", "weights", "intercepts"))
        for i, weights, intercept in zip(*steps, strict=True):
            guess = filled[blank[:, i]] @ weights + intercept
            filled[blank[:, i], i] = np.clip(guess, learnt["low"][i], learnt["high"][i])
        return filled


IMPUTERS: dict[str, Imputer] = {"iterative": Iterative(), "gain": gain.Gain(), "mean": Mean()}


def check_imputer(name: object) -> None:
    if not isinstance(name, str) or name not in IMPUTERS:
        raise UsageError(f"There is no imputer {name!r}. Choose {', '.join(IMPUTERS)}.")


@dataclass(frozen=True, eq=False)
class Inputs:
    encoder: Encoder
    imputer: str
    learnt: Arrays

    @classmethod
    def fit(cls, data: Dataset, settings: Mapping[str, Any], seed: int) -> Self:
        """Pass training rows only."""
        encoder, name = varying_terms(data), settings["imputer"]
        matrix = encoder.matrix(data.x, blank=np.nan)
        return cls(encoder, name, IMPUTERS[name].learn(matrix, settings, seed))

    def matrix(self, x: pd.DataFrame) -> Floats:
        return self.filled(self.encoder.matrix(x, blank=np.nan))

    def filled(self, matrix: Floats) -> Floats:
        return IMPUTERS[self.imputer].fill(matrix, self.learnt)

    def save(self, folder: Path) -> None:
        state = {"imputer": self.imputer, "terms": self.encoder.to_json()}
        write_json(folder / "inputs.json", state)
        np.savez_compressed(folder / "imputer.npz", allow_pickle=False, **self.learnt)

    @classmethod
    def load(cls, folder: Path) -> Self:
        state = read_json(folder / "inputs.json")
        with np.load(folder / "imputer.npz", allow_pickle=False) as arrays:
            return cls(Encoder.from_json(state["terms"]), state["imputer"], dict(arrays))
