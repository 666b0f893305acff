"""An estimator together with its scale, its calibration and its domain."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from sccdb.errors import DataError
from sccdb.physics.base import Floats
from sccdb.zoo import registry
from sccdb.zoo.calibration import Calibrated, Calibration, Widened
from sccdb.zoo.dataset import Dataset, Known, feature_frame, labels, team
from sccdb.zoo.distribution import Distribution
from sccdb.zoo.domain import Domain
from sccdb.zoo.estimator import Estimator, read_json, write_json
from sccdb.zoo.folds import Split, splits
from sccdb.zoo.model import INTERVAL, Model, domain_columns, quantile_columns
from sccdb.zoo.problem import Problem
from sccdb.zoo.scale import Scale
from sccdb.zoo.threads import side_by_side

if TYPE_CHECKING:
    from sccdb.zoo.tuning.search import Tuner

_FEWEST_HEATS_TO_FIT = 3
# Box-Cox's inverse reaches zero or infinity, so its answers stop this far from the training rows.
_BOX_COX_REACH = 1e3
# An imputed value is better than none: it carries this share of a blank's variance.
_IMPUTED = 0.25


@dataclass(frozen=True)
class Recipe:
    """Everything that turns rows into a model. Cross-validation repeats all of it in each fold."""

    model: str = registry.DEFAULT
    seed: int = 0
    settings: Mapping[str, Any] = field(default_factory=dict)
    tuner: "Tuner | None" = None

    def fit(self, problem: Problem, rows: pd.DataFrame, calibrate: bool = True) -> "TrainedModel":
        """Rows need a target, `heat_id` and `fold_group`. Uncalibrated, only the median holds."""
        make = registry.estimator_named(self.model)
        every = Dataset.of(problem, rows)
        if (heats := len(set(every.fold_group[every.exact]))) < _FEWEST_HEATS_TO_FIT:
            raise DataError(f"A fold leaves only {heats} heats with a measured result to train on.")
        usable = every.exact | make.uses_bounds
        data, settings = every.take(usable), self.settings
        if self.tuner:
            settings = self.tuner.tune(self.model, data, self.seed, dict(settings)).settings
        estimator = make(problem, self.seed, settings)
        estimator.fit(data)
        calibration = _calibrate(estimator, every) if calibrate and not make.calibrated else None
        domain = Domain.fit(data, rows[usable])
        return TrainedModel(self.model, estimator, data.scale, calibration, domain, _limits(data))


def _calibrate(like: Estimator, data: Dataset) -> Calibration:
    errors = np.empty(len(data))

    def hold_out(split: Split) -> None:
        train, test = split
        estimator = type(like)(like.problem, like.seed, like.settings)
        estimator.fit(data.take(train[data.exact[train] | like.uses_bounds]))
        predicted = estimator.predict(data.take(test).x)
        errors[test] = (data.y[test] - predicted.median) / predicted.spread

    folds = splits(data, "heat", seed=like.seed)
    if like.one_core:
        side_by_side(hold_out, folds)
    else:
        for split in folds:
            hold_out(split)
    # A bound on the far side of the prediction shows an error at least that large.
    telling = data.exact | (errors * data.bound > 0)
    return Calibration.fit(errors[telling], data.fold_group[telling])


def _limits(data: Dataset) -> tuple[float | None, float | None]:
    """What an answer may not pass, in the target's unit."""
    if data.problem.transform == "boxcox":
        return data.value.min() / _BOX_COX_REACH, data.value.max() * _BOX_COX_REACH
    column = data.problem.kind.columns.get(data.problem.target.name)
    possible = column and data.problem.transform == "identity" and column.limits[0] >= 0
    return (0.0 if possible else None), None


@dataclass(eq=False)
class TrainedModel(Model):
    name: str
    """The estimator's name in the registry."""
    estimator: Estimator
    scale: Scale
    calibration: Calibration | None
    domain: Domain
    limits: tuple[float | None, float | None]
    card: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.problem = self.estimator.problem
        self.family = self.problem.task.family if self.problem.task else None
        self.uses_known = self.estimator.uses_known

    @property
    def required(self) -> list[str]:
        kind, names = self.problem.kind, self.problem.names
        # Strength is essential as the trace of cold work, so not beside cold work itself.
        essential = set(kind.essential) - (
            {"yield_strength_mpa"} if "cold_work_pct" in names else set()
        )
        return [name for name in names if name in essential or name not in kind.columns]

    def predict(
        self,
        rows: pd.DataFrame,
        quantiles: Sequence[float] = (),
        known: pd.DataFrame | None = None,
        imputed: Floats | None = None,
    ) -> pd.DataFrame:
        levels = INTERVAL | quantile_columns(quantiles)
        x = feature_frame(self.problem, rows)
        own, guessed = self.estimator, 0.0 if imputed is None else _IMPUTED * imputed
        reasons, doubt = self.domain.check(rows, guessed, own.ignored(), own.widens)
        for caution, where in own.cautions(x).items():
            for i in np.flatnonzero(where):
                reasons[i].insert(0, caution)
        predicted = Widened(self._distribution(x, rows, known), doubt)
        values = {
            name: np.clip(self.scale.inverse(predicted.quantile(level)), *self.limits)
            for name, level in levels.items()
        }
        return pd.DataFrame(values | domain_columns(reasons), index=rows.index)

    def _distribution(
        self, x: pd.DataFrame, rows: pd.DataFrame, known: pd.DataFrame | None
    ) -> Distribution:
        tested_by = team(labels(rows, "laboratory"), labels(rows, "reference"))
        if known is None:
            raw = self.estimator.predict_by(x, tested_by)
        else:
            tests = Dataset.of(self.problem, known, self.scale)
            raw = self.estimator.predict_known(x, Known(tests, labels(rows, "heat_id"), tested_by))
        return Calibrated(raw, self.calibration) if self.calibration else raw

    def save(self, folder: Path) -> None:
        (folder / "estimator").mkdir(parents=True)
        self.estimator.save(folder / "estimator")
        self.domain.save(folder)
        state = {
            "model": self.name,
            "seed": self.estimator.seed,
            "settings": self.estimator.settings,
            "problem": self.problem.to_json(),
            "scale": asdict(self.scale),
            "calibration": self.calibration and asdict(self.calibration),
            "limits": self.limits,
        }
        write_json(folder / "fit.json", state)

    @classmethod
    def load(cls, folder: Path) -> Self:
        state = read_json(folder / "fit.json")
        problem = Problem.from_json(state["problem"])
        make = registry.estimator_named(state["model"])
        estimator = make(problem, state["seed"], state["settings"])
        estimator.load(folder / "estimator")
        calibration = state["calibration"] and Calibration(**state["calibration"])
        scale, domain = Scale(**state["scale"]), Domain.load(problem, folder)
        return cls(state["model"], estimator, scale, calibration, domain, tuple(state["limits"]))
