"""The duplex paper's steps (impute, oversample, fit), put in an order that does not leak.

Five members are each fitted without a fifth of the heats. Their answers for the real tests of
those heats calibrate them, their mean is the prediction, and their disagreement is its doubt.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy.special import expit

from sccdb.physics.base import Floats
from sccdb.zoo.estimator import read_json, write_json
from sccdb.zoo.folds import splits
from sccdb.zoo.problem import Problem
from sccdb.zoo.risk import gain, imputation
from sccdb.zoo.risk.classifier import Classifier, scatter
from sccdb.zoo.risk.imputation import Inputs
from sccdb.zoo.risk.learners import Plane, Trees
from sccdb.zoo.risk.outcomes import Tests
from sccdb.zoo.risk.oversampling import Sample, nominal_columns, oversample
from sccdb.zoo.threads import side_by_side

_STEPS = {**imputation.DEFAULTS, "oversample": 0.8}


class Committee(Classifier):
    learner: ClassVar[type[Trees] | type[Plane]]
    can_be_zero = ("oversample", "min_child_weight", "gamma", "reg_alpha", "reg_lambda")
    at_most: ClassVar[Mapping[str, float]] = gain.AT_MOST | dict.fromkeys(
        ("oversample", "learning_rate", "subsample", "colsample_bytree"), 1
    )

    def __init__(
        self, problem: Problem, seed: int = 0, settings: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__(problem, seed, settings)
        imputation.check_imputer(self.settings["imputer"])

    def sample(self, inputs: Inputs, matrix: Floats, y: Floats) -> Sample:
        """Pass training rows only, since synthetic rows are made between them."""
        nominal = nominal_columns(self.problem, inputs.encoder)
        return oversample(matrix, y, nominal, self.settings["oversample"], self.seed)

    def learn(self, tests: Tests, inputs: Inputs | None = None) -> None:
        self.inputs = inputs or Inputs.fit(tests, self.settings, self.seed)
        matrix, y = self.inputs.matrix(tests.x), tests.value
        folds, held_out = splits(tests, "heat", seed=self.seed), np.empty(len(y))
        samples = [self.sample(self.inputs, matrix[train], y[train]) for train, _ in folds]
        self.members = side_by_side(
            lambda sample: self.learner.fit(sample.matrix, sample.y, self.settings, self.seed),
            samples,
        )
        self.shifts = [sample.shift for sample in samples]
        for (_, rows), member, shift in zip(folds, self.members, self.shifts, strict=True):
            held_out[rows] = member.log_odds(matrix[rows]) - shift
        self.slope, self.intercept = platt(held_out, y)
        calibrated = expit(self.slope * held_out + self.intercept)
        self.scatter = scatter(tests, calibrated, y)

    def _votes(self, x: pd.DataFrame) -> Floats:
        matrix = self.inputs.matrix(x)
        return np.column_stack([member.log_odds(matrix) for member in self.members]) - self.shifts

    def log_odds(self, x: pd.DataFrame) -> Floats:
        return self.slope * self._votes(x).mean(axis=1) + self.intercept

    def doubt(self, x: pd.DataFrame) -> Floats:
        # A slope near zero means that little was learnt, and must not pass for agreement.
        jackknife = max(self.slope, 1) * self._votes(x).std(axis=1) * (len(self.members) - 1) ** 0.5
        return np.hypot(jackknife, self.scatter)

    def contributions(self, x: pd.DataFrame) -> Floats:
        matrix = self.inputs.matrix(x)
        parts = np.mean([member.contributions(matrix) for member in self.members], axis=0)
        base = self.slope * (parts[:, -1] - np.mean(self.shifts)) + self.intercept
        own = self.inputs.encoder.by_feature(self.problem, parts[:, :-1])
        return np.column_stack([self.slope * own, base])

    def interactions(self, x: pd.DataFrame) -> Floats:
        matrix = self.inputs.matrix(x)
        pairs = np.mean([member.interactions(matrix) for member in self.members], axis=0)
        return self.slope * self.inputs.encoder.by_pair(self.problem, pairs)

    def facts(self) -> dict[str, Any]:
        return {
            "oversampled by SMOTE-NC": "yes" if any(self.shifts) else "no",
            "calibration of log odds": f"slope {self.slope:.2f}, intercept {self.intercept:z.2f}",
            "doubt from heats and misfit (log odds)": round(self.scatter, 2),
        }

    def save(self, folder: Path) -> None:
        self.inputs.save(folder)
        for i, member in enumerate(self.members):
            member.save(folder / f"member_{i}")
        names = ("shifts", "slope", "intercept", "scatter")
        write_json(folder / "committee.json", {name: getattr(self, name) for name in names})

    def load(self, folder: Path) -> None:
        state = read_json(folder / "committee.json")
        self.shifts, self.scatter = state["shifts"], state["scatter"]
        self.slope, self.intercept = state["slope"], state["intercept"]
        self.inputs = Inputs.load(folder)
        self.members = [self.learner.load(folder / f"member_{i}") for i in range(len(self.shifts))]


def platt(log_odds: Floats, y: Floats) -> tuple[float, float]:
    """The slope and intercept that best turn these log odds into those of `y`.

    The slope leans to 1 where the tests say little, and is never negative.
    """
    from scipy.optimize import minimize

    def loss(line: Floats) -> tuple[float, Floats]:
        z, lean = line[0] * log_odds + line[1], line[0] - 1
        misses = expit(z) - y
        total = (np.logaddexp(0, z) - y * z).sum() + lean**2 / 2
        return float(total), np.array([misses @ log_odds + lean, misses.sum()])

    slope, intercept = minimize(loss, [1.0, 0.0], jac=True, bounds=[(0, None), (None, None)]).x
    return float(slope), float(intercept)


class XGBoost(Committee):
    """XGBoost's classifier, after imputation and SMOTE-NC, calibrated on held-out heats."""

    learner = Trees
    defaults: ClassVar[dict[str, Any]] = {**Trees.defaults, **_STEPS}


class Logistic(Committee):
    """Ridge logistic regression after imputation, calibrated on held-out heats."""

    learner = Plane
    defaults: ClassVar[dict[str, Any]] = {**Plane.defaults, **_STEPS, "oversample": 0.0}
