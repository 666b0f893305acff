"""Several models, and the published curves, on the same folds."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from sccdb.physics.base import Mask
from sccdb.zoo.dataset import ABOVE, BELOW, EXACT, Dataset
from sccdb.zoo.folds import Split
from sccdb.zoo.model import INTERVAL, quantile_columns
from sccdb.zoo.problem import Problem
from sccdb.zoo.published import CURVES, PublishedCurve, formula_medians
from sccdb.zoo.scores import score
from sccdb.zoo.trained import Recipe
from sccdb.zoo.validation import Progress, cross_validate

NOMINAL = (0.2, 0.4, 0.6, 0.8, 0.9, 0.95)
"""The central intervals whose coverage the calibration table gives."""
_ENDS = {level: quantile_columns([(1 - level) / 2, (1 + level) / 2]) for level in NOMINAL}
LEVELS = [level for ends in _ENDS.values() for level in ends.values()]
"""The quantiles that `calibration` needs."""
_SPREAD = ("r2", "mae", "rmse", "coverage", "interval_score")


def held_out(
    recipe: Recipe, problem: Problem, rows: pd.DataFrame, folds: Sequence[Split], progress: Progress
) -> pd.DataFrame:
    """`cross_validate`, with the quantiles that `calibration` needs and the time that it took."""
    levels = [] if problem.yes_no else LEVELS
    start = time.perf_counter()
    found = cross_validate(
        recipe, problem, rows, folds, quantiles=levels, progress=progress, label=recipe.model
    )
    return found.assign(seconds=time.perf_counter() - start)


def within(folds: Sequence[Split], chosen: Mask) -> list[Split]:
    """The same folds, with only the chosen rows on either side."""
    return [
        (train[chosen[train]], test[chosen[test]]) for train, test in folds if chosen[test].any()
    ]


def fold_numbers(folds: Sequence[Split]) -> pd.Series:
    return pd.concat(pd.Series(number, test) for number, (_, test) in enumerate(folds)).sort_index()


def published(problem: Problem, rows: pd.DataFrame) -> tuple[dict[str, pd.DataFrame], pd.DataFrame]:
    """Each curve's median inside its own domain, and how many tests each of its lines bounds.

    A disposition line is high on purpose, so it appears in the second only.
    """
    data, medians, lines = Dataset.of(problem, rows), formula_medians(problem, rows), []
    for name in CURVES if problem.target.name == "cgr_mm_s" else ():
        curve = PublishedCurve(name)
        answer = curve.predict(rows).assign(measured=data.value, bound=data.bound)
        answer = answer[answer["in_domain"] & (answer[problem.target.name] > 0)]
        if answer.empty:
            continue
        if answer["median"].notna().all():
            medians[name] = answer[[*INTERVAL, "in_domain", "measured", "bound"]]
        for percentile in curve.curve.percentiles or (None,):
            under = answer["measured"] <= curve.rate(rows.loc[answer.index], percentile)
            # A bound counts only where it settles which side of the line the test is on.
            settled = answer["bound"] != np.where(under, ABOVE, BELOW)
            lines.append((name, percentile, int(settled.sum()), under[settled].mean()))
    table = pd.DataFrame(lines, columns=["curve", "percentile", "tests", "share_at_or_below"])
    return medians, table.astype({"percentile": "Int64"})


def scores(problem: Problem, found: pd.DataFrame) -> tuple[dict[str, Any], pd.DataFrame]:
    """Over all rows together, with each score's standard deviation over folds; and by fold."""
    by_fold = pd.DataFrame(
        {"fold": fold, **score(problem, part)} for fold, part in found.groupby("fold")
    )
    spread = {f"{name}_sd": by_fold[name].astype(float).std() for name in _SPREAD}
    return score(problem, found) | spread, by_fold


def calibration(found: pd.DataFrame) -> pd.DataFrame:
    """The share of measured results inside each central interval."""
    exact = found[found["bound"] == EXACT]
    observed = [
        exact["measured"].between(*(exact[end] for end in ends)).mean() for ends in _ENDS.values()
    ]
    return pd.DataFrame({"nominal": NOMINAL, "observed": observed})


def agreement(pairs: pd.DataFrame) -> pd.DataFrame:
    """For each quantity, how far computed values lie from measured ones, in its own unit."""
    error = (pairs["computed"] - pairs["measured"]).groupby(pairs["quantity"])
    summary = error.agg(
        tests="size", bias="mean", mae=lambda e: e.abs().mean(), rmse=lambda e: (e**2).mean() ** 0.5
    )
    return summary.reset_index()
