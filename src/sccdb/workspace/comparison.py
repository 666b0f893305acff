"""Comparing models on one view."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from sccdb.errors import DataError, UsageError
from sccdb.workspace.modelling import is_curve, recipe_for
from sccdb.workspace.predictor import Predictor
from sccdb.workspace.results import ALL, Comparison
from sccdb.workspace.selection import Selection
from sccdb.workspace.store import Store
from sccdb.zoo import card, leaderboard, registry
from sccdb.zoo.dataset import Dataset, labels
from sccdb.zoo.folds import Split, scoring_splits
from sccdb.zoo.model import INTERVAL
from sccdb.zoo.problem import Problem
from sccdb.zoo.published import formula_notes
from sccdb.zoo.scores import scale_in_words
from sccdb.zoo.trained import Recipe
from sccdb.zoo.validation import Progress

USUAL_MODELS = (registry.DEFAULT, "catboost", "xgboost", "linear")
USUAL_CLASSIFIERS = (registry.DEFAULT_CLASSIFIER, "xgboost", "logistic")
COMPUTED = {"ecp_v_she": "ecp_model_v_she", "yield_strength_mpa": "yield_strength_model_mpa"}
MEAN = "mean"
_WATERS = ("bwr", "pwr")
_KEYS = ["tests", "model", "training"]

Runs = dict[tuple[str, str], pd.DataFrame]
"""Held-out predictions, by model and how it was trained."""


def compare(
    store: Store,
    chosen: Selection,
    models: Sequence[str],
    hold_out: str,
    seed: int,
    progress: Progress,
    imputers: bool = False,
) -> Comparison:
    result = _blank(chosen.view, chosen.simulated, chosen.problem, hold_out)
    result.notes.append(f"The target is {chosen.problem.target.name}, on the rows of: {chosen.sql}")
    result.notes += chosen.notes + [card.left_out(chosen.left_out)] * bool(chosen.left_out)
    if chosen.release:
        result.notes.append(card.release_note(chosen.release))
    if imputers and models:
        raise UsageError("--imputers compares imputers, not models. Leave out --model.")
    if imputers or chosen.problem.yes_no:
        _compare_classifiers(result, chosen, models, seed, progress, imputers)
    else:
        _compare_numbers(result, store, chosen, models, seed, progress)
    if hold_out == "row":
        result.notes.append("Random rows share heats with training, so these scores flatter.")
    return result


def of_card(model: Predictor) -> Comparison | None:
    """The held-out predictions that a model's card was scored on, beside the baseline."""
    if (found := model.held_out()) is None:
        return None
    result = _blank(model.name, model.simulated, model.problem, "heat")
    rows = found[["record_id"]].merge(model.training_rows(), "left", "record_id")
    if model.yes_no:
        from sccdb.workspace.risk_comparison import tabulate

        tabulate(result, rows, {model.core.name: found})
    else:
        found = found.drop(columns="record_id").assign(seconds=np.nan)
        runs = {(model.core.name, ALL): found, (MEAN, ALL): _mean(found).assign(fold=found["fold"])}
        _tabulate(result, rows, runs)
    return result


def _blank(subject: str, simulated: bool, problem: Problem, hold_out: str) -> Comparison:
    scale = "probability" if problem.yes_no else scale_in_words(problem)
    return Comparison(
        subject=subject, simulated=simulated, problem=problem, hold_out=hold_out, scale=scale
    )


def _compare_classifiers(
    result: Comparison,
    chosen: Selection,
    models: Sequence[str],
    seed: int,
    progress: Progress,
    imputers: bool,
) -> None:
    from sccdb.workspace.risk_comparison import compare_imputers, tabulate

    problem, rows, wanted = chosen.problem, chosen.rows, [name.lower() for name in models]
    chosen.require_enough()
    folds = scoring_splits(rows, Dataset.of(problem, rows), result.hold_out, seed)
    result.notes.append(f"Held out by {result.hold_out}.")
    if imputers:
        compare_imputers(result, chosen, folds, seed, progress)
        return
    # The blend holds a Bayesian network, which is scored with it.
    names = dict.fromkeys(USUAL_CLASSIFIERS if "all" in wanted or not wanted else wanted)
    recipes = [recipe_for(problem, name, seed) for name in names]
    found = {r.model: leaderboard.held_out(r, problem, rows, folds, progress) for r in recipes}
    tabulate(result, rows, found)
    result.notes.append("Skill is the share of the majority class's Brier score that is removed.")


def _compare_numbers(
    result: Comparison,
    store: Store,
    chosen: Selection,
    models: Sequence[str],
    seed: int,
    progress: Progress,
) -> None:
    problem, rows, hold_out = chosen.problem, chosen.rows, result.hold_out
    result.notes.append(
        f"Held out by {hold_out}. Errors and interval scores are in {result.scale}."
    )
    names = _model_names(models, result.notes)
    medians, lines = leaderboard.published(problem, rows) if len(rows) else ({}, pd.DataFrame())
    result.notes += formula_notes(rows, medians)
    runs: Runs = {}
    try:
        chosen.require_enough()
    except DataError as error:
        if not medians:
            raise
        result.notes.append(f"Only published curves are scored: {str(error).splitlines()[0]}")
        fold = pd.Series(0, rows.index)
    else:
        folds = scoring_splits(rows, Dataset.of(problem, rows), hold_out, seed)
        runs = _train(chosen, [Recipe(name, seed) for name in names], folds, result.notes, progress)
        fold = leaderboard.fold_numbers(folds)
    runs |= {(name, "published"): found for name, found in medians.items()}
    runs = {key: found.assign(fold=fold) for key, found in runs.items()}
    _tabulate(result, rows, runs)
    if len(lines):
        result.add("published_lines", lines)
        result.notes.append(
            "A published curve is scored by its median, inside its own domain, and the models are "
            "scored again on just those tests. Its other lines are not best estimates."
        )
    if len(pairs := _computed_and_measured(store, chosen)):
        result.add("computed", pairs)
        result.add("computed_scores", leaderboard.agreement(pairs))


def _model_names(asked: Sequence[str], notes: list[str]) -> list[str]:
    wanted = [name.lower() for name in asked or USUAL_MODELS]
    names = []
    for name in dict.fromkeys(registry.names() if "all" in wanted else wanted):
        if is_curve(name):
            raise UsageError(f"Leave out {name}: every curve that applies is scored anyway.")
        try:
            registry.estimator_named(name)
        except registry.MissingExtra as error:
            if name in wanted:
                raise
            notes.append(f"{name} is left out. {error}")
        else:
            names.append(name)
    return names


def _waters(rows: pd.DataFrame) -> dict[str, np.ndarray]:
    """The tests of each reactor type, if there are both."""
    masks = {water: labels(rows, "reactor_water") == water for water in _WATERS}
    return masks if all(mask.any() for mask in masks.values()) else {}


def _train(
    chosen: Selection,
    recipes: list[Recipe],
    folds: list[Split],
    notes: list[str],
    progress: Progress,
) -> Runs:
    problem, rows = chosen.problem, chosen.rows
    waters = _waters(rows)
    together = "combined" if waters else ALL
    runs: Runs = {}
    for recipe in recipes:
        found = leaderboard.held_out(recipe, problem, rows, folds, progress)
        runs[recipe.model, together] = found
        for water, mask in waters.items():
            try:
                runs[recipe.model, f"{water} only"] = leaderboard.held_out(
                    recipe, problem, rows, leaderboard.within(folds, mask), progress
                )
            except DataError as error:
                notes.append(f"{recipe.model} was not trained on {water.upper()} alone. {error}")
    return runs | {(MEAN, together): _mean(found)}


def _mean(found: pd.DataFrame) -> pd.DataFrame:
    return found[["measured", "bound"]].assign(median=found["baseline"], lower=np.nan, upper=np.nan)


def _subsets(
    rows: pd.DataFrame, runs: Runs
) -> Iterator[tuple[str, pd.Index, list[tuple[str, str]]]]:
    """Sets of tests, each with the runs to score on it. Only scores on one set are comparable."""
    trained = [key for key in runs if key[1] != "published"]
    whole = [key for key in trained if len(runs[key]) == len(rows)]
    yield ALL, rows.index, whole
    for water, mask in _waters(rows).items():
        yield water, rows.index[mask], whole + [k for k in trained if k[1] == f"{water} only"]
    for key in (key for key in runs if key not in trained):
        yield f"{key[0]} domain", runs[key].index, [*whole, key]


def _tabulate(result: Comparison, rows: pd.DataFrame, runs: Runs) -> None:
    board, by_fold = [], []
    for tests, index, keys in _subsets(rows, runs):
        entries = []
        for key in keys:
            found, named = runs[key].loc[index], dict(zip(_KEYS, (tests, *key), strict=True))
            overall, folds = leaderboard.scores(result.problem, found)
            seconds = found["seconds"].iloc[0] if "seconds" in found else np.nan
            entries.append(named | overall | {"seconds": seconds})
            by_fold.append(folds.assign(**named)[[*_KEYS, *folds]])
        board += sorted(entries, key=lambda entry: entry["mae"] or 0)
    result.add("leaderboard", pd.DataFrame(board))
    result.add("folds", pd.concat(by_fold, ignore_index=True).infer_objects())
    about = rows.filter(["record_id", "heat_id", "reactor_water"])
    kept = ["fold", "measured", "bound", *INTERVAL, "in_domain"]
    predictions = _stacked({k: about.join(v.filter(kept), how="inner") for k, v in runs.items()})
    result.add(
        "predictions", predictions.assign(bound=np.array(["", ">", "<"])[predictions["bound"]])
    )
    if curves := {k: leaderboard.calibration(v) for k, v in runs.items() if "seconds" in v}:
        result.add("calibration", _stacked(curves))


def _stacked(tables: Runs) -> pd.DataFrame:
    return pd.concat(tables, names=_KEYS[1:]).reset_index(_KEYS[1:]).reset_index(drop=True)


def _computed_and_measured(store: Store, chosen: Selection) -> pd.DataFrame:
    """Only a value that was reported as a plain number counts as measured."""
    rows, parts = chosen.rows, []
    for name in (name for name, computed in COMPUTED.items() if computed in rows):
        reported = store.query(
            f"SELECT record_id FROM {'simulated' if chosen.simulated else 'main'}.provenance"
            " WHERE column_name = ? AND origin IN ('reported', 'corrected')"
            " AND coalesce(qualifier, '') NOT IN ('<', '>')",
            [name],
        )
        both = rows[rows["record_id"].isin(reported["record_id"])]
        pairs = {"record_id": both["record_id"], "measured": both[name]}
        parts.append(pd.DataFrame({"quantity": name, **pairs, "computed": both[COMPUTED[name]]}))
    return pd.concat(parts, ignore_index=True).dropna() if parts else pd.DataFrame()
