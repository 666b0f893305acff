"""Each path that has a target, beside its peer in the same run.

python benchmarks/targets.py [reading small_tables predicting fitting tuning_xgboost]
"""

import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import accuracy
import inputs
import numpy as np
import peers
import tuning
from timing import SCC, Cost, call, command, in_turn

import sccdb
from sccdb.zoo import registry
from sccdb.zoo.dataset import Dataset
from sccdb.zoo.problem import Problem

KIND = ["--kind", "crack_growth"]


def show(path, ours, peer, theirs, target, met):
    peak = f"{ours.mib:5.0f} MiB" if ours.mib else ""
    print(
        f"{path:<44}{ours.seconds:7.2f} s {peak:>9}  {peer:<22}{theirs.seconds:7.2f} s"
        f"  ratio {ours.seconds / theirs.seconds:6.3f}  {target}: {'met' if met else 'MISSED'}",
        flush=True,
    )


def faster(path, ours, peer, theirs, times):
    show(path, ours, peer, theirs, f"{times} times faster", ours.seconds * times <= theirs.seconds)


def within(path, ours, peer, theirs, times):
    show(path, ours, peer, theirs, f"at most {times} times", ours.seconds <= theirs.seconds * times)


def written(folder, rows, seed=0):
    inputs.crack_growth(rows, seed).to_csv(path := folder / f"t{rows}-{seed}.csv", index=False)
    return path


def ingested(path):
    """Into a new workspace, which is named after the file."""
    shutil.rmtree(path.with_suffix(""), ignore_errors=True)
    return command([*SCC, "ingest", path, *KIND], sccdb.init(path.with_suffix("")).root)


def runner(folder, *arguments):
    return partial(command, arguments, folder)


def reading(folder):
    workspace, path = sccdb.init(folder), written(folder, 200_000)
    mapping = workspace.validate(written(folder, 200), "crack_growth").sources[0].mapping
    ours, theirs = in_turn(
        runner(folder, *SCC, "validate", path, *KIND),
        runner(folder, *peers.frictionless(path, mapping)),
    )
    faster("validate 200,000 rows", ours, "frictionless", theirs, 3)
    ours, theirs = in_turn(partial(ingested, path), partial(peers.row_by_row, path))
    faster("ingest 200,000 rows", ours, "row by row", theirs, 15)
    path = written(folder, 10**6)
    whole, tenth = in_turn(partial(ingested, path), partial(ingested, written(folder, 100_000)))
    met = whole.seconds <= 12 * tenth.seconds and whole.mib < 2048
    show("ingest 1,000,000 rows", whole, "100,000 rows", tenth, "12 times, 2 GiB", met)
    _small_table_into(path.with_suffix(""), "1,000,000 rows")


def small_tables(folder):
    _small_table_into(sccdb.init(folder / "empty").root, "no rows")
    catalogue = sccdb.init(folder / "catalogue")
    catalogue.ingest([*accuracy.SOURCES, "simulated-igscc"])
    _small_table_into(catalogue.root, "the catalogue")


def _small_table_into(root, holding):
    path = written(root, 200, seed=1)

    def fresh_ingest():
        with tempfile.TemporaryDirectory() as scratch:
            return command(
                [*SCC, "ingest", path, *KIND], shutil.copytree(root, Path(scratch, "copy"))
            )

    def against(peer, imports, measures):
        theirs, *ours = in_turn(runner(root, *imports), *measures.values())
        for name, cost in zip(measures, ours, strict=True):
            within(f"{name}, beside {holding}", cost, peer, theirs, 2)

    validate = runner(root, *SCC, "validate", path, *KIND)
    small = {"validate 200 rows": validate, "ingest 200 rows": fresh_ingest}
    against("importing libraries", peers.ETL_IMPORTS, small)
    sccdb.open(root).ingest(path, "crack_growth", source="t")
    quick = (["--help"], ["query", "select count(*) from igscc"], ["why", "t:100"])
    runners = {arguments[0]: runner(root, *SCC, *arguments) for arguments in quick}
    against("import duckdb, typer", peers.QUERY_IMPORTS, runners)


def predicting(folder):
    workspace, table = sccdb.init(folder), inputs.oxidation(200)
    workspace.ingest(table, "oxidation")
    table.iloc[:1, :-1].to_csv(folder / "one.csv", index=False)
    libraries = {registry.DEFAULT: "sklearn.tree", "catboost": "catboost", "xgboost": "xgboost"}
    for model, library in libraries.items():
        workspace.train("scw_oxidation", model, validate=False, name="model")
        ours, theirs = in_turn(
            runner(folder, *SCC, "predict", "model", "one.csv"),
            runner(folder, sys.executable, "-c", f"import {library}"),
        )
        met = ours.seconds <= theirs.seconds + 1
        show(f"predict one row, {model}", ours, f"import {library}", theirs, "1 s more", met)


def fitting(folder):
    workspace, problem = sccdb.init(folder), Problem.of_task("scw_oxidation")
    for rows in (200, 5_000, 10_000):
        workspace.ingest(inputs.oxidation(rows), "oxidation", source="made-up")
        data = Dataset.of(problem, workspace.query("from scw_oxidation"))
        fits = (
            registry.estimator_named(n)(problem).fit for n in (registry.DEFAULT, accuracy.RECIPE)
        )
        ours, theirs = in_turn(*(partial(call, fit, data.take(data.exact)) for fit in fits))
        within(f"fit {rows:,} rows", ours, accuracy.RECIPE, theirs, 1)


def tuning_xgboost(folder):
    workspace = sccdb.init(folder)
    workspace.ingest(accuracy.SOURCES)
    runs = [pairs[-1] for _, _, pairs in tuning.races(workspace, tuning.VIEWS, 60, 3)]
    theirs, ours = (Cost(seconds) for seconds in np.exp(np.log(runs).mean(axis=0)))
    faster("tune to the same error, geometric mean", ours, "plain Optuna", theirs, 2)


def main(names=()):
    for part in (reading, small_tables, predicting, fitting, tuning_xgboost):
        if part.__name__ in names or not names:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))


if __name__ == "__main__":
    main(sys.argv[1:])
