"""Time our XGBoost search against a plain Optuna loop over XGBoost's scikit-learn wrapper.

    python benchmarks/tuning.py WORKSPACE [--views scw_oxidation ...] [--trials 60] [--seeds 3]

Both get the same rows, folds by heat, ranges, number of trials and single thread. Times are CPU
seconds. "To the same error" is the time that each took to reach the worse of their final errors.
"""

import argparse
import time

import numpy as np
import optuna
import xgboost
from threadpoolctl import threadpool_limits

import sccdb
from sccdb.zoo.dataset import Dataset
from sccdb.zoo.problem import Problem
from sccdb.zoo.tuning.objective import Objective
from sccdb.zoo.tuning.spaces import XGBOOST
from sccdb.zoo.tuning.study import Study
from sccdb.zoo.tuning.workers import workers_for

VIEWS = ["scw_oxidation", "yield_strength", "pitting_potential"]


def plain(data, trials, seed):
    """Yield each trial's RMSE."""
    text = {f.name: "category" for f in data.problem.features if f.type == "text"}
    types = data.x.astype(text).dtypes
    folds = [
        (train.x.astype(types), train.y, test.x.astype(types), test.y)
        for train, test in Objective.of("xgboost", data, seed).folds
    ]
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    for _ in range(trials):
        trial, errors = study.ask(XGBOOST.ranges), []
        for x, y, test_x, test_y in folds:
            model = xgboost.XGBRegressor(**trial.params, enable_categorical=True, random_state=seed)
            # The ranges of the penalties assume a standardised target.
            model.fit(x, (y - y.mean()) / y.std())
            errors += list(y.mean() + y.std() * model.predict(test_x) - test_y)
        error = float(np.sqrt(np.mean(np.square(errors))))
        study.tell(trial, error)
        yield error


def ours(data, trials, seed):
    objective = Objective.of("xgboost", data, seed)
    study = Study(XGBOOST, [len(test) for _, test in objective.folds], seed)
    with workers_for(objective, None) as workers:
        for _ in study.run(trials, {}, workers):
            yield study.error(study.best)


def timed(errors):
    """The time after each trial, and the best error by then."""
    start = time.process_time()
    seconds, errors = np.array([(time.process_time() - start, error) for error in errors]).T
    return seconds, np.minimum.accumulate(errors)


def races(workspace, views, trials, seeds):
    """For each view and seed: (plain, ours) for seconds, RMSE, and seconds to the same error."""
    for view in views:
        problem = Problem.of_task(view)
        rows = workspace.query(f"select * from {view} where {problem.target.name} is not null")
        data = Dataset.of(problem, rows)
        data = data.take(data.exact)
        for seed in range(seeds):
            with threadpool_limits(1):
                runs = [timed(search(data, trials, seed)) for search in (plain, ours)]
            level = max(errors[-1] for _, errors in runs)
            each = [(t[-1], e[-1], t[np.argmax(e <= level)]) for t, e in runs]
            yield view, seed, list(zip(*each, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("workspace", help="a workspace with the catalogue's sources ingested")
    parser.add_argument("--views", nargs="+", default=VIEWS)
    parser.add_argument("--trials", type=int, default=60)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    workspace, ratios = sccdb.open(options.workspace), []
    print("view, seed: seconds, RMSE and seconds to the same error (plain / ours)")
    for view, seed, pairs in races(workspace, options.views, options.trials, options.seeds):
        ratios.append(np.divide(*np.transpose(pairs)))
        print(f"{view}, {seed}:", ", ".join(f"{a:.4g} / {b:.4g}" for a, b in pairs), flush=True)
    speed, error, to_level = np.exp(np.log(ratios).mean(axis=0))
    print(f"Geometric means: {speed:.2f} times the speed, at {1 / error:.3f} times the error;")
    print(f"{to_level:.2f} times the speed to the same error.")


if __name__ == "__main__":
    main()
