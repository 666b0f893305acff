"""Cross-validation. Every fitted step is repeated on each fold's training rows alone."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sccdb.zoo.dataset import Dataset
from sccdb.zoo.folds import Split, scoring_splits
from sccdb.zoo.problem import Problem
from sccdb.zoo.scores import score, scoring_scale
from sccdb.zoo.trained import Recipe

Progress = Callable[[str], None]


def silent(message: str) -> None:
    """Progress that nobody watches."""


def cross_validate(
    recipe: Recipe,
    problem: Problem,
    rows: pd.DataFrame,
    folds: Sequence[Split],
    *,
    quantiles: Sequence[float] = (),
    intervals: bool = True,
    progress: Progress = silent,
    label: str = "Cross-validating",
) -> pd.DataFrame:
    """Each row's held-out prediction, by position, with its fold, result and bound.

    `baseline` is the mean of the fold's training rows, on the scoring scale, in the target's unit.
    """
    data, scale = Dataset.of(problem, rows), scoring_scale(problem)
    parts = []
    for number, (train, test) in enumerate(folds):
        progress(f"{label}: fold {number + 1} of {len(folds)}")
        model = recipe.fit(problem, rows.iloc[train], calibrate=intervals)
        mean = scale.inverse(scale.forward(data.value[train[data.exact[train]]]).mean())
        part = model.predict(rows.iloc[test], quantiles).set_axis(test)
        parts.append(
            part.assign(
                fold=number, measured=data.value[test], bound=data.bound[test], baseline=float(mean)
            )
        )
    held_out = pd.concat(parts).sort_index()
    return held_out if intervals else held_out.assign(lower=np.nan, upper=np.nan)


def held_out_by_way(
    recipe: Recipe,
    problem: Problem,
    rows: pd.DataFrame,
    hold_out: str = "heat",
    progress: Progress = silent,
    quantiles: Sequence[float] = (),
) -> dict[str, pd.DataFrame]:
    """Predictions by what was held out: heats first, then `hold_out`, and random rows last."""
    data = Dataset.of(problem, rows)
    plans = {way: scoring_splits(rows, data, way, recipe.seed) for way in ("heat", hold_out, "row")}
    return {
        way: cross_validate(
            recipe,
            problem,
            rows,
            folds,
            quantiles=quantiles,
            # Random folds are there to compare with papers, which takes the median alone.
            intervals=way != "row" or hold_out == "row",
            progress=progress,
            label=f"Holding out by {way}",
        )
        for way, folds in plans.items()
    }


def card_scores(
    model: str, problem: Problem, rows: pd.DataFrame, held_out: pd.DataFrame
) -> dict[str, Any]:
    if problem.yes_no:
        from sccdb.zoo.risk.scores import report, runs_of

        (_, own), *network = runs_of(model, problem, rows, held_out).items()
        return report(own) | {"network": {outcome: report(run) for (outcome, _), run in network}}
    return {
        **score(problem, held_out),
        "mae_by_fold": [score(problem, part)["mae"] for _, part in held_out.groupby("fold")],
        "mae_of_mean": score(problem, held_out.assign(median=held_out["baseline"]))["mae"],
    }


def validate(
    recipe: Recipe,
    problem: Problem,
    rows: pd.DataFrame,
    hold_out: str = "heat",
    progress: Progress = silent,
) -> dict[str, dict[str, Any]]:
    """A card's scores, by what was held out."""
    ways = held_out_by_way(recipe, problem, rows, hold_out, progress)
    return {way: card_scores(recipe.model, problem, rows, found) for way, found in ways.items()}
