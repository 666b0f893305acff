"""Comparing classifiers, and comparing imputers, on one view."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from sccdb.errors import DataError
from sccdb.workspace.results import Comparison
from sccdb.workspace.selection import Selection
from sccdb.zoo import registry
from sccdb.zoo.dataset import Dataset
from sccdb.zoo.folds import Split
from sccdb.zoo.risk import scores
from sccdb.zoo.risk.hidden_values import HIDDEN, Quiz, gappy
from sccdb.zoo.risk.imputation import IMPUTERS
from sccdb.zoo.risk.outcomes import as_analysed
from sccdb.zoo.validation import Progress

ALL_FEATURES = "all"
_KEYS = ["outcome", "model"]


def tabulate(result: Comparison, rows: pd.DataFrame, found: Mapping[str, pd.DataFrame]) -> None:
    """From each classifier's held-out predictions."""
    runs: scores.Runs = {}
    for model, held_out in found.items():
        runs = scores.runs_of(model, result.problem, rows, held_out) | runs
    target = result.problem.target.name
    runs |= {(outcome, scores.MAJORITY): scores.majority(r) for (outcome, _), r in runs.items()}
    brier = {key: scores.score(run)["brier"] for key, run in runs.items()}
    runs = {key: runs[key] for key in sorted(runs, key=lambda k: (k[0] != target, k[0], brier[k]))}
    by_fold = {
        key: pd.DataFrame({"fold": fold} | scores.score(part) for fold, part in run.groupby("fold"))
        for key, run in runs.items()
    }
    board = (
        dict(zip(_KEYS, key, strict=True))
        | scores.score(run)
        | scores.skill(run)
        | {f"{name}_sd": by_fold[key][name].astype(float).std() for name in ("auc", "brier")}
        | {
            "seconds": found[key[1]].get("seconds", pd.Series(np.nan)).max()
            if key[1] in found
            else np.nan
        }
        for key, run in runs.items()
    )
    result.add("leaderboard", pd.DataFrame(board))
    result.add("folds", _stacked(by_fold))
    result.add("predictions", _stacked(runs).drop(columns="baseline"))
    own = {key: run for key, run in runs.items() if key[1] != scores.MAJORITY}
    both = {key: run for key, run in own.items() if run["measured"].nunique() == 2}
    result.add("roc", _stacked({key: scores.roc(run) for key, run in both.items()}))
    result.add("reliability", _stacked({key: scores.reliability(run) for key, run in own.items()}))
    for outcome, entries in result.leaderboard.groupby("outcome", sort=False):
        if entries["skill_lower"].max() <= 0:
            result.notes.append(f"For {outcome}, no model is shown to beat the majority class.")


def _stacked(tables: scores.Runs) -> pd.DataFrame:
    return pd.concat(tables, names=_KEYS).reset_index(_KEYS).reset_index(drop=True)


def compare_imputers(
    result: Comparison, chosen: Selection, folds: Sequence[Split], seed: int, progress: Progress
) -> None:
    data = Dataset.of(chosen.problem, chosen.rows)
    data = replace(data, x=as_analysed(data.x))
    names, parts = gappy(data), []
    for imputer in IMPUTERS:
        try:
            for number, (train, test) in enumerate(folds):
                progress(f"{imputer}: fold {number + 1} of {len(folds)}")
                quiz = Quiz.of(data.take(test).x, names, [seed, number])
                found = quiz.answers(data.take(train), {"imputer": imputer}, seed)
                ids = chosen.rows["record_id"].to_numpy()[test[found.pop("row").to_numpy(int)]]
                parts.append(found.assign(imputer=imputer, record_id=ids))
        except registry.MissingExtra as error:
            result.notes.append(f"{imputer} is left out. {error}")
    values = pd.concat(parts, ignore_index=True)
    if (hidden := values.dropna(subset="error")).empty:
        raise DataError(f"{chosen.view} has no numeric feature that could be imputed.")
    hidden = pd.concat([hidden.assign(feature=ALL_FEATURES), hidden])
    board = hidden.groupby(["feature", "imputer"], sort=False)["error"].agg(
        hidden="size", rmse=lambda e: (e**2).mean() ** 0.5, bias="mean"
    )
    order = [ALL_FEATURES, *names]
    board = board.reset_index().sort_values("rmse")
    result.add(
        "leaderboard",
        board.sort_values(
            "feature", key=lambda f: f.map(order.index), kind="stable", ignore_index=True
        ),
    )
    result.add("imputed", values[["imputer", "record_id", "feature", "true", "imputed", "error"]])
    observed = data.x[names].melt(var_name="feature").dropna()
    result.add("observed", observed.reset_index(drop=True))
    result.notes.append(
        f"{HIDDEN:.0%} of the stated values were hidden in each held-out fold. Errors are in "
        "standard deviations of each feature, or of its logarithm if it spans decades."
    )
