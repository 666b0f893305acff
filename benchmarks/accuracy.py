"""Score the default model on heats that it has not seen, side by side with its peers.

    python benchmarks/accuracy.py [--repeats 3] [--parts fixed repeated laboratories speed]

The real tables come from the catalogue, so SCC_MIRROR applies. The default model is trained and
asked through the public API. The peers are the zoo's bare estimators, as published: CatBoost and
XGBoost on their defaults, and the IGSCC paper's NLL loss with linear calibration for intervals.
"""

import argparse
import tempfile
import time

import numpy as np
import pandas as pd

import sccdb
from sccdb.zoo import folds, registry
from sccdb.zoo.dataset import Dataset
from sccdb.zoo.problem import Problem

SOURCES = ("scw-oxidation-cao2022", "tensile-map", "localised-corrosion-nyby2021")
# What takes each view's modelling scale to the unit of the tables: log10, MPa and mV.
VIEWS = {"scw_oxidation": 1, "yield_strength": 1, "pitting_potential": 1000}
DEFAULT, UNNAMED, RECIPE = registry.DEFAULT, "laboratory unnamed", "catboost-nll"
POINT_PEERS = ("catboost", "xgboost")
SCORES = ["MAE", "coverage", "score"]


class Table:
    """A view's rows that have a number, in the order of their file."""

    def __init__(self, workspace, view):
        self.workspace, self.view, self.problem = workspace, view, Problem.of_task(view)
        rows = workspace.query(f"SELECT * FROM {view}")
        line = rows.record_id.str.extract(r"(\d+)$")[0].astype(int)
        rows = rows.iloc[line.argsort()].assign(number=lambda r: pd.factorize(r.heat_id)[0])
        self.rows = rows.dropna(subset=self.problem.target.name).reset_index(drop=True)
        self.data = Dataset.of(self.problem, self.rows)

    def fixed_splits(self):
        """A heat at a time for oxidation; else heats numbered as they appear, modulo five."""
        number = self.rows.number.to_numpy()
        fold = number if self.view == "scw_oxidation" else number % 5
        return [(np.flatnonzero(fold != i), np.flatnonzero(fold == i)) for i in np.unique(fold)]

    def default(self, train):
        ids = ", ".join(f"'{record}'" for record in self.rows.record_id[train])
        return self.workspace.train(self.view, where=f"record_id IN ({ids})", validate=False)

    def peer(self, name, train):
        estimator = registry.estimator_named(name)(self.problem)
        estimator.fit(self.data.take(train if estimator.uses_bounds else self.plain(train)))
        return estimator

    def plain(self, positions):
        return positions[self.data.exact[positions]]

    def scores(self, test, lower, median, upper):
        """Each test's absolute error, whether the 95% interval holds it, and its Winkler score."""
        y, unit = self.data.y[test], VIEWS[self.view]
        miss = np.maximum(lower - y, 0) + np.maximum(y - upper, 0)
        columns = unit * abs(median - y), 100.0 * (miss == 0), unit * (upper - lower + 40 * miss)
        return pd.DataFrame(dict(zip(SCORES, columns, strict=True)))

    def default_scores(self, model, test, known=None, **changes):
        rows = self.rows.iloc[test].drop(columns=self.problem.target.name).assign(**changes)
        answer = model.predict(rows.reset_index(drop=True), known=known)
        ends = (self.data.scale.forward(answer[end]) for end in ("lower", "median", "upper"))
        return self.scores(test, *ends)

    def peer_scores(self, name, train, test):
        predicted = self.peer(name, train).predict(self.data.take(test).x)
        scores = self.scores(test, *map(predicted.quantile, (0.025, 0.5, 0.975)))
        return scores if name == RECIPE else scores[["MAE"]]

    def known_scores(self, model, test):
        """Each test known in turn, scoring the others of its heat.

        To ask all at once, each known test and its copy of the others get a heat name of their own.
        """
        heat = self.data.heat[test]
        told, asked = np.nonzero((heat[:, None] == heat) & (test[:, None] != test))
        if not len(told):
            return []
        known = self.rows.iloc[test].assign(heat_id=np.arange(len(test)).astype(str))
        scores = self.default_scores(model, test[asked], known, heat_id=told.astype(str))
        return [
            scores.groupby(told).mean().assign(model="one known, by known test"),
            scores.assign(model="one known, by pair"),
        ]

    def cross_validate(self, splits, with_known=False):
        parts = []
        for train, held_out in splits:
            model, test = self.default(train), self.plain(held_out)
            parts.append(self.default_scores(model, test).assign(model=DEFAULT))
            if len(set(self.data.tested_by)) > 1:
                scores = self.default_scores(model, test, laboratory=None, reference=None)
                parts.append(scores.assign(model=UNNAMED))
            parts += self.known_scores(model, test) if with_known else []
            for name in (*POINT_PEERS, RECIPE):
                parts.append(self.peer_scores(name, train, test).assign(model=name))
        return pd.concat(parts).groupby("model", sort=False)[SCORES].mean()


def show(title, frame):
    print(f"\n{title}\n{frame.to_string(float_format='{:.4g}'.format, na_rep='')}", flush=True)


def fixed(tables, _repeats):
    for table in tables:
        show(f"{table.view}: fixed folds", table.cross_validate(table.fixed_splits(), True))


def repeated(tables, repeats, hold_out="heat"):
    for table in tables:
        runs = [
            table.cross_validate(folds.splits(table.data, hold_out, seed=seed))
            for seed in range(repeats)
        ]
        means = pd.concat(runs).groupby("model", sort=False).mean()
        show(f"{table.view}: mean of {repeats} five-fold splits by {hold_out}", means)
        best = means.MAE[list(POINT_PEERS)].idxmin()
        ratios = {
            f"MAE over {best}'s": [run.MAE[DEFAULT] / run.MAE[best] for run in runs],
            f"score over {RECIPE}'s": [run.score[DEFAULT] / run.score[RECIPE] for run in runs],
        }
        show("Ratios", pd.DataFrame(ratios).agg(["mean", "min", "max"]).T)


def laboratories(tables, repeats):
    repeated([t for t in tables if len(set(t.data.reference)) > 1], repeats, "reference")


def seconds(function, *arguments):
    """By the clock, and summed over the cores."""
    start = np.array([time.perf_counter(), time.process_time()])
    function(*arguments)
    return [time.perf_counter(), time.process_time()] - start


def speed(tables, repeats):
    times = [
        (table.view, name, *seconds(table.peer, name, np.arange(len(table.data))))
        for table in tables
        for _ in range(repeats)
        for name in (DEFAULT, RECIPE)
    ]
    frame = pd.DataFrame(times, columns=["view", "model", "clock", "processor"])
    medians = frame.groupby(["view", "model"], sort=False).median()
    show(f"Seconds to fit every row, median of {repeats}", medians)


def main():
    parts = {part.__name__: part for part in (fixed, repeated, laboratories, speed)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        workspace = sccdb.init(folder)
        for source in SOURCES:
            workspace.ingest(source)
        tables = [Table(workspace, view) for view in VIEWS]
        for name in options.parts:
            parts[name](tables, options.repeats)


if __name__ == "__main__":
    main()
