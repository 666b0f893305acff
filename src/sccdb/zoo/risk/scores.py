"""How good held-out probabilities were, beside always answering with the commoner result."""

from typing import Any

import numpy as np
import pandas as pd

from sccdb.zoo.dataset import labels, numbers
from sccdb.zoo.problem import Problem
from sccdb.zoo.risk.model import NETWORK

MAJORITY = "majority"
Runs = dict[tuple[str, str], pd.DataFrame]
"""By outcome and model: record_id, fold_group, fold, measured, probability and baseline."""

_RESAMPLES = 2000
_BINS, _FEWEST_IN_A_BIN = 10, 30


def runs_of(model: str, problem: Problem, rows: pd.DataFrame, held_out: pd.DataFrame) -> Runs:
    """From `cross_validate`'s table. An outcome is scored only where a test reported it."""
    about = {name: labels(rows, name)[held_out.index] for name in ("record_id", "fold_group")}
    common = pd.DataFrame(about, held_out.index).assign(fold=held_out["fold"])
    own = common.join(held_out[["measured", "probability", "baseline"]])
    runs = {(problem.target.name, model): own}
    for column in (str(name) for name in held_out if str(name).startswith(NETWORK)):
        outcome = column.removeprefix(NETWORK)
        measured = numbers(rows, outcome)[held_out.index]
        run = common.assign(measured=measured, probability=held_out[column]).dropna()
        in_fold = run.groupby("fold")["measured"].transform
        rate = (run["measured"].sum() - in_fold("sum")) / (len(run) - in_fold("size"))
        run = run.assign(baseline=own["baseline"] if outcome == problem.target.name else rate)
        runs |= {(outcome, "bayesian-network"): run.dropna()} if run["baseline"].count() else {}
    return runs


def majority(run: pd.DataFrame) -> pd.DataFrame:
    """The model that gives every test the share of yeses in its training rows."""
    return run.assign(probability=run["baseline"])


def score(run: pd.DataFrame) -> dict[str, Any]:
    """A probability above a half counts as a yes. What the tests cannot show is None."""
    seen, said = run["measured"] == 1, run["probability"] > 0.5
    tp, fp, fn, tn = (int(((said == a) & (seen == b)).sum()) for a in (1, 0) for b in (1, 0))
    return {
        "rows": len(run),
        "auc": auc(run),
        "brier": float(((run["probability"] - run["measured"]) ** 2).mean()),
        "accuracy": (tp + tn) / len(run),
        "recall": _share(tp, tp + fn),
        "precision": _share(tp, tp + fp),
        "specificity": _share(tn, tn + fp),
        "f1": _share(2 * tp, 2 * tp + fp + fn),
        **{"true_yes": tp, "false_yes": fp, "false_no": fn, "true_no": tn},
    }


def auc(run: pd.DataFrame) -> float | None:
    from sklearn.metrics import roc_auc_score

    if run["measured"].nunique() < 2:
        return None
    return float(roc_auc_score(run["measured"], _ranking(run)))


def _ranking(run: pd.DataFrame) -> pd.Series:
    """One answer for each fold ranks nothing, though the folds' answers differ a little."""
    flat = (run.groupby("fold")["probability"].agg(np.ptp) < 1e-9).all()
    return 0 * run["probability"] if flat else run["probability"]


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def skill(run: pd.DataFrame) -> dict[str, float]:
    """The share of the baseline's Brier score that the model removes, with a 95% interval."""
    errors = run[["probability", "baseline"]].sub(run["measured"], axis=0) ** 2
    by_heat = errors.groupby(run["fold_group"]).sum().to_numpy()
    weights = np.random.default_rng(0).exponential(size=(_RESAMPLES, len(by_heat)))
    own, baseline = (np.vstack([np.ones(len(by_heat)), weights]) @ by_heat).T
    found = 1 - (own + 1e-12) / (baseline + 1e-12)
    lower, upper = np.quantile(found[1:], [0.025, 0.975]).tolist()
    return {"skill": float(found[0]), "skill_lower": lower, "skill_upper": upper}


def report(run: pd.DataFrame) -> dict[str, Any]:
    """What a card keeps of one run."""
    baseline = score(majority(run))
    return {
        **score(run),
        **skill(run),
        "auc_by_fold": [auc(part) for _, part in run.groupby("fold")],
        **{f"{name}_of_baseline": baseline[name] for name in ("brier", "accuracy")},
    }


def roc(run: pd.DataFrame) -> pd.DataFrame:
    from sklearn.metrics import roc_curve

    false_alarms, recall, _ = roc_curve(run["measured"], _ranking(run))
    return pd.DataFrame({"false_alarm_rate": false_alarms, "recall": recall})


def reliability(run: pd.DataFrame) -> pd.DataFrame:
    """In equal bins of tests, the mean probability and the share of yeses with Jeffreys' range."""
    from scipy.stats import beta

    count = int(np.clip(len(run) // _FEWEST_IN_A_BIN, 2, _BINS))
    bins = np.ceil(_ranking(run).rank(pct=True) * count)
    table = run.groupby(bins).agg(
        tests=("measured", "size"),
        probability=("probability", "mean"),
        observed=("measured", "mean"),
    )
    yes, no = (table["tests"] * share + 0.5 for share in (table["observed"], 1 - table["observed"]))
    return table.assign(
        lower=np.minimum(beta.ppf(0.025, yes, no), table["observed"]),
        upper=np.maximum(beta.ppf(0.975, yes, no), table["observed"]),
    ).reset_index(drop=True)
