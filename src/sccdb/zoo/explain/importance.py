"""Measures of each feature's influence, besides SHAP."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sccdb.physics.base import Floats
from sccdb.zoo.dataset import Dataset
from sccdb.zoo.explain.subject import Predict, Subject, answered, numeric, subject_of
from sccdb.zoo.folds import splits
from sccdb.zoo.model import Model
from sccdb.zoo.problem import Problem
from sccdb.zoo.trained import Recipe, TrainedModel

SHUFFLES, SHUFFLED_ROWS = 5, 10_000
"""A large table is shuffled less often: just enough to give this many rows."""
WINDOW = 0.1
"""The index of relative importance looks this share of a feature's range to either side."""


def refitted(
    model: Model, rows: pd.DataFrame, data: Dataset, seed: int = 0
) -> Iterator[tuple[Predict, NDArray[np.intp]]]:
    """The model without each fold's heats, and that fold's measured rows. A curve needs no fit."""
    if not isinstance(model, TrainedModel):
        yield lambda x: answered(subject_of(model).predict(x)), np.flatnonzero(data.exact)
        return
    recipe = Recipe(model.name, model.estimator.seed, model.estimator.settings)
    for train, test in splits(data, "heat", seed=seed):
        if data.exact[test].any():
            fitted = recipe.fit(model.problem, rows.iloc[train], calibrate=False)

            def predict(x: pd.DataFrame, fitted: TrainedModel = fitted) -> Floats:
                value = fitted.scale.inverse(fitted.estimator.median(x))
                return data.scale.forward(np.clip(value, *fitted.limits))

            yield predict, test[data.exact[test]]


def permutation(
    folds: Iterable[tuple[Predict, NDArray[np.intp]]], x: pd.DataFrame, y: Floats, seed: int = 0
) -> pd.DataFrame:
    """The rise in MAE when a feature is shuffled, given each fold's model and held-out rows.

    Values are shuffled among all rows: a fold may hold too few heats to shuffle a composition.
    """
    rng = np.random.default_rng(seed)
    count = min(SHUFFLES, math.ceil(SHUFFLED_ROWS / len(x)))
    shuffles = [rng.permutation(len(x)) for _ in range(count)]
    rises, sizes = [], []
    for predict, test in folds:
        held_out = x.iloc[np.tile(test, count)].reset_index(drop=True)
        donors = x.iloc[np.concatenate([order[test] for order in shuffles])].reset_index(drop=True)
        truth = np.tile(y[test], count)
        variants = [held_out, *(held_out.assign(**{name: donors[name]}) for name in x)]
        errors = np.array([np.abs(predict(variant) - truth).mean() for variant in variants])
        rises.append(errors[1:] - errors[0])
        sizes.append(len(test))
    table = {
        "feature": x.columns,
        "mae_rise": np.average(rises, axis=0, weights=sizes),
        "sd_over_folds": pd.DataFrame(rises).std(),
    }
    return pd.DataFrame(table).sort_values("mae_rise", ascending=False, ignore_index=True)


def stepwise(problem: Problem, x: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    """From every feature's minimum to the one row `test`, a feature at a time.

    Text starts at its commonest term. The index names the feature that each step changes.
    """
    start = {
        feature.name: next(iter(x[feature.name].mode()), np.nan)
        if feature.type == "text"
        else x[feature.name].min()
        for feature in problem.features
    }
    end = test.iloc[0]
    moved = [n for n in x if start[n] != end[n] and not (pd.isna(start[n]) and pd.isna(end[n]))]
    steps = [start | end[moved[:count]].to_dict() for count in range(len(moved) + 1)]
    return pd.DataFrame(steps, ["", *moved]).astype(x.dtypes)


def relative_importance(subject: Subject, x: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    """Each number's signed share of the model's sensitivity at the one row `test`."""
    windows = {}
    for feature in subject.problem.features:
        values = x[feature.name].dropna()
        if feature.type != "number" or values.nunique() < 2 or test[feature.name].isna().any():
            continue
        logged = feature.log and values[values > 0].nunique() > 1
        values = np.log(values[values > 0]) if logged else values
        low, high, at = values.min(), values.max(), test[feature.name].iloc[0]
        at = np.log(max(at, np.exp(low))) if logged else at
        reach = WINDOW * (high - low)
        ends = np.clip(at, low + reach, high - reach) + np.array([-reach, reach])
        windows[feature.name] = np.exp(ends) if logged else ends
    table = pd.DataFrame(
        [(name, *ends) for name, ends in windows.items()], columns=["feature", "low", "high"]
    )
    pair = test.iloc[[0, 0]].reset_index(drop=True)
    change = np.array(
        [np.diff(subject.predict(pair.assign(**{n: windows[n]})))[0] for n in windows]
    )
    return table.assign(change=change, relative_importance=change / (np.abs(change).sum() or 1))


def correlations(problem: Problem, x: pd.DataFrame, y: Floats) -> pd.DataFrame:
    """Pearson's r between the features that vary and, last, the target on its modelling scale."""
    return numeric(problem, x).assign(**{problem.target.name: y}).corr(min_periods=3)
