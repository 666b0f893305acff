"""Discovery repeated in each fold, beside plain Arrhenius and XGBoost on the same folds."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from sccdb.physics.base import Floats
from sccdb.zoo.dataset import Dataset, feature_frame
from sccdb.zoo.discovery.equation import GAS
from sccdb.zoo.discovery.estimator import Formula
from sccdb.zoo.discovery.pipeline import Discovery
from sccdb.zoo.folds import Split
from sccdb.zoo.problem import Problem
from sccdb.zoo.scores import score
from sccdb.zoo.trained import Recipe, TrainedModel
from sccdb.zoo.validation import Progress, silent

FORMULA, LAW, XGBOOST = MODELS = ("formula", "arrhenius", "xgboost")


@dataclass(frozen=True)
class FormulaRecipe(Recipe):
    """For one table. It keeps what it fits, so that a trial can reuse the folds of the card."""

    model: str = FORMULA
    fitted: dict[bytes, TrainedModel] = field(default_factory=dict)

    def fit(self, problem: Problem, rows: pd.DataFrame, calibrate: bool = True) -> TrainedModel:
        key = rows.index.to_numpy().tobytes()
        if calibrate or key not in self.fitted:
            self.fitted[key] = super().fit(problem, rows, calibrate)
        return self.fitted[key]


def discovery_of(model: TrainedModel) -> Discovery:
    """Of a formula that was fitted in this process."""
    assert isinstance(model.estimator, Formula)
    return model.estimator.discovery


def plain_law(found: Discovery, x: pd.DataFrame) -> Floats:
    """The law with constant a, Q and m, by least squares on every training row."""
    slopes = np.linalg.lstsq(np.column_stack(list(found.multipliers.values())), found.y)[0]
    known = {name: found.symbols[name].values(x) for name in found.law.symbols} | GAS
    response = np.column_stack(list(found.law.columns(known, len(x)).values())) @ slopes
    return np.exp(response) if found.logarithmic else response


@dataclass(frozen=True, eq=False)
class Trial:
    problem: Problem
    held_out: pd.DataFrame
    """Every row by position, flagged or not: its fold, result, bound and each model's answer."""
    discoveries: list[Discovery]

    def score(self, model: str) -> dict:
        found = self.held_out.assign(median=self.held_out[model], lower=np.nan, upper=np.nan)
        return score(self.problem, found)


def trial(
    recipe: Recipe,
    problem: Problem,
    rows: pd.DataFrame,
    folds: Sequence[Split],
    progress: Progress = silent,
) -> Trial:
    data, parts, discoveries = Dataset.of(problem, rows), [], []
    for number, (train, test) in enumerate(folds):
        progress(f"Comparing with Arrhenius and XGBoost: fold {number + 1} of {len(folds)}")
        formula, trees = (
            one.fit(problem, rows.iloc[train], calibrate=False)
            for one in (recipe, Recipe(XGBOOST, recipe.seed))
        )
        discoveries.append(discovery_of(formula))
        unseen = rows.iloc[test]
        answers = {
            FORMULA: formula.predict(unseen)["median"].to_numpy(),
            LAW: plain_law(discoveries[-1], feature_frame(problem, unseen)),
            XGBOOST: trees.predict(unseen)["median"].to_numpy(),
        }
        about = {"fold": number, "measured": data.value[test], "bound": data.bound[test]}
        parts.append(pd.DataFrame(about | answers, test))
    return Trial(problem, pd.concat(parts).sort_index(), discoveries)
