"""Measure the models of a yes or no: the figures of docs/sour-service.md.

    python benchmarks/sour_service.py [--crevice data.xlsx] [--parts simulated structure ...]

The simulated table has a known truth, so it shows whether the method works. It says nothing of
accuracy on real steel. The one real table is data.xlsx of github.com/langzi0721/corrosiondata.
"""

import argparse
import tempfile
import time
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

import sccdb
from sccdb.catalogue.simulated import sour_service as planted
from sccdb.workspace.selection import select
from sccdb.zoo import folds, registry
from sccdb.zoo.dataset import Dataset
from sccdb.zoo.risk import imputation, scores
from sccdb.zoo.risk.learners import Trees
from sccdb.zoo.risk.model import RiskRecipe
from sccdb.zoo.risk.oversampling import oversample
from sccdb.zoo.validation import cross_validate

VIEW = "simulated.sour_service"
SHOWN = "auc brier skill skill_lower skill_upper accuracy recall precision specificity f1"
FRESH_SEEDS, FOLD_SEEDS = range(5, 10), range(5)


def show(title, table):
    print(f"\n{title}\n{pd.DataFrame(table).round(3).to_string()}", flush=True)


def board(workspace, view, **options):
    found = workspace.compare(view, **options).leaderboard
    return found.set_index(["outcome", "model"])[SHOWN.split()].astype(float)


@cache
def redrawn(folder, seed):
    """Another draw from the same planted network, in a workspace of its own."""
    workspace = sccdb.init(folder / f"draw-{seed}")
    planted.table(seed).to_csv(path := workspace.root / "draw.csv", index=False)
    workspace.ingest(path, "exposure_test", decimal=".")
    return select(workspace, "sour_service")


def draws(workspace, folder):
    return {planted.SEED: select(workspace, VIEW)} | {s: redrawn(folder, s) for s in FRESH_SEEDS}


def simulated(workspace, _):
    show("Simulated, unseen heats", board(workspace, VIEW))


def intervals(workspace, folder):
    """How often an interval holds the true probability, for new conditions on a new heat."""
    rng = np.random.default_rng(0)
    rows = redrawn(folder, 100).rows.dropna(subset=["ph", "stress_ratio"])
    causes = {
        name: rows[name].to_numpy(float)
        for name in planted.PITTING | planted.SCC
        if name != "pitting"
    }
    pitting, cracking = rng.normal(0, np.linalg.norm(planted.SCATTER), (2, len(rows)))
    pits = planted.probability(planted.PITTING, causes, pitting)
    sound, pitted = (
        planted.probability(planted.SCC, causes | {"pitting": state}, cracking) for state in (0, 1)
    )
    truth, table = pits * pitted + (1 - pits) * sound, []
    for chosen, name in product(draws(workspace, folder).values(), registry.CLASSIFIERS):
        found = RiskRecipe(name).fit(chosen.problem, chosen.rows).predict(rows)
        inside = (found["lower"] <= truth) & (truth <= found["upper"])
        width, error = found["upper"] - found["lower"], (found["probability"] - truth).abs()
        table.append((name, inside.mean(), width.mean(), error.mean()))
    by_model = pd.DataFrame(table, columns=["model", "coverage", "width", "mae"]).groupby("model")
    show(
        f"Intervals against the planted probability of {len(rows)} new tests, over six draws",
        by_model.mean().assign(least_coverage=by_model["coverage"].min()),
    )


def structure(workspace, folder):
    """Links with no direction. Given an effect, its causes are dependent and may be linked."""
    edges = {frozenset(edge) for edge in planted.EDGES}
    families = ({"pitting", *planted.PITTING}, {"scc", *planted.SCC})
    for seed, chosen in draws(workspace, folder).items():
        network = RiskRecipe("bayesian-network").fit(chosen.problem, chosen.rows).estimator
        links = {frozenset((arc.parent, arc.child)) for arc in network.arcs}
        shared = {link for link in links - edges if any(link <= family for family in families)}
        grade = {link for link in links if all(n == "pre" or n.endswith("wt_pct") for n in link)}
        lists = {"missed": edges - links, "false": links - edges - shared - grade}
        said = "; ".join(f"{k}: {sorted('-'.join(sorted(e)) for e in v)}" for k, v in lists.items())
        print(
            f"seed {seed}: {len(links & edges)} of {len(edges)} planted, {len(shared)} between "
            f"causes of one effect, {len(grade)} within the composition; {said}; inert nodes with "
            f"an effect: {sorted(network.influential & set(planted.INERT))}",
            flush=True,
        )


def imputers(workspace, view=VIEW, target=None):
    found = workspace.compare(view, target=target, imputers=True).leaderboard
    show(
        f"RMSE of hidden values, {view}",
        found.pivot(index="feature", columns="imputer", values="rmse"),
    )


def speed(workspace, _):
    start = time.process_time()
    model = workspace.train(VIEW)
    print(f"\nDefault training, with its scores: {time.process_time() - start:.0f} s of CPU")
    given, times = {"H2S": "0.02-0.5 bar", "PRE": ">40", "temperature": "80 °C"}, []
    for options in [{}] * 21 + [{"risk_map": True}]:
        start = time.process_time()
        model.infer(given, **options)
        times.append(1000 * (time.process_time() - start))
    print(
        f"First answer {times[0]:.0f} ms, later {np.median(times[1:-1]):.0f}, map {times[-1]:.0f}"
    )


def crevice(path, folder):
    workspace = sccdb.init(folder / "crevice")
    print(workspace.ingest(path, "exposure_test", columns={"Model_ID": "alloy"}, skip_invalid=True))
    asked = {"view": "exposure_test", "target": "crevice"}
    for way in ("heat", "row"):
        boards = pd.concat(board(workspace, **asked, hold_out=way, seed=s) for s in FOLD_SEEDS)
        show(f"Crevice, held out by {way}, mean of five draws", boards.groupby("model").mean())
        show("Its range", boards.groupby("model")[["auc", "skill_lower"]].agg(["min", "max"]))
    chosen = select(workspace, **asked)
    data, runs = Dataset.of(chosen.problem, chosen.rows), []
    for seed in FOLD_SEEDS:
        runs.append({"way": "the paper's order", **scores.score(_as_the_paper_does(data, seed))})
        for ratio in (0.0, 0.8):
            recipe = RiskRecipe("xgboost", seed, {"oversample": ratio})
            found = cross_validate(recipe, data.problem, chosen.rows, folds.splits(data, seed=seed))
            mean = {"mean": found["probability"].mean(), "observed": data.value.mean()}
            runs.append({"way": f"oversample={ratio}", **scores.score(found), **mean})
    shown = ["auc", "brier", "accuracy", "specificity", "mean", "observed"]
    show("XGBoost and oversampling", pd.DataFrame(runs).groupby("way")[shown].mean())
    imputers(workspace, **asked)


def _as_the_paper_does(data, seed):
    """Impute and oversample everything, then split at random and score synthetic rows too."""
    matrix = imputation.Inputs.fit(data, imputation.DEFAULTS, seed).matrix(data.x)
    matrix, y, _ = oversample(matrix, data.value, [], 0.8, seed)
    fold, probability = folds.assign(np.arange(len(y)), seed=seed, classes=y), np.empty(len(y))
    for train, test in folds.by_fold(fold):
        probability[test] = expit(
            Trees.fit(matrix[train], y[train], {}, seed).log_odds(matrix[test])
        )
    return pd.DataFrame({"fold": fold, "measured": y, "probability": probability})


def main():
    parts = {part.__name__: part for part in (simulated, intervals, structure, speed)}
    parts["imputers"] = lambda workspace, _: imputers(workspace)
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--parts", nargs="*", choices=parts, default=list(parts))
    parser.add_argument("--crevice", type=Path, help="The real table of crevice corrosion.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        workspace = sccdb.init(Path(scratch, "simulated"))
        workspace.ingest("simulated-sour-service")
        for part in options.parts:
            parts[part](workspace, Path(scratch))
        if options.crevice:
            crevice(options.crevice, Path(scratch))


if __name__ == "__main__":
    main()
