"""Measure formula discovery: against the paper, on unseen heats, and against torchsisso.

    python benchmarks/discovery.py paper WORKSPACE
    python benchmarks/discovery.py heats WORKSPACE [--views scw_oxidation ...] [--seeds 20]
    python benchmarks/discovery.py sisso [--repeats 7]

The workspace needs scw-oxidation-cao2022. `sisso` needs the extra `deep`, and the peer:
`pip install --no-deps torchsisso`. The libraries are held to one thread; compare CPU times.
"""

import argparse
import contextlib
import io
import time
from dataclasses import replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import sccdb
from sccdb.physics import oxidation
from sccdb.physics.base import Range
from sccdb.schemas.common import elements
from sccdb.workspace.selection import select
from sccdb.zoo.dataset import Dataset
from sccdb.zoo.discovery import sisso, tclr
from sccdb.zoo.discovery.expression import parse
from sccdb.zoo.discovery.law import R_KJ_MOL_K
from sccdb.zoo.discovery.pipeline import Discovery
from sccdb.zoo.discovery.trial import FORMULA, MODELS, XGBOOST, trial
from sccdb.zoo.folds import splits
from sccdb.zoo.scores import score
from sccdb.zoo.trained import Recipe
from sccdb.zoo.validation import cross_validate

# The paper's supplement, section 2.4, counting data rows from 1.
OUTLIERS = (5, 67, 88, 89, 99, 184)
SOURCE = "source_id = 'scw-oxidation-cao2022'"
FEATURES = ("temperature_c", "exposure_h", "oxygen_ppb", *elements("Cr V Si Ni Mn"))
PEER_NAMES = {"square": "pow(2)", "sqrt": "pow(1/2)"}
ARITHMETIC = ["+", "-", "*", "/"]
# The planted formula, and the search: symbols, rows, operators, rungs and terms.
SEARCHES = [
    ("2 + 3*A*B/(C + D) - 1.5*A/B", 4, 200, ARITHMETIC, 2, 2),
    ("1 + 2*sqrt(A)*ln(B) + 0.5*C^2/D", 5, 200, [*ARITHMETIC, "ln", "sqrt", "square"], 2, 2),
    ("4*A/(B + C) + 2*ln(D)*E - 0.3*(A*E)^2", 6, 1000, ["+", "*", "/", "ln", "square"], 2, 3),
    ("1 + 5*A*B/(A + B*C)", 3, 100, ["+", "*", "/"], 3, 1),
]
NOISE, SCREENED = 0.01, 20


def only(problem, keep):
    return replace(problem, features=tuple(f for f in problem.features if keep(f.name)))


def slopes(leaves):
    kept = tclr.credible(leaves)
    values = [leaf.slope for leaf in kept]
    aside = [round(float(leaf.slope), 2) for leaf in leaves if leaf.passed and leaf not in kept]
    return f"{min(values):.5g} to {max(values):.5g} on {len(kept)} of {len(leaves)}; aside {aside}"


def paper(options):
    chosen = select(sccdb.open(options.workspace), "scw_oxidation", where=SOURCE)
    rows, problem = chosen.rows, chosen.problem
    number = rows["record_id"].str.rpartition(":")[2].astype(int).to_numpy() - 1
    kept = rows[~np.isin(number, OUTLIERS)]
    fitted = kept[kept["temperature_c"] < 700]
    inputs = {name: fitted[name].to_numpy(float) for name in oxidation.CAO_DOMAIN}
    bare = np.log(oxidation.cao_weight_gain_mg_dm2(**inputs, guarded=False))
    measured = np.log(fitted[problem.target.name].to_numpy(float))
    rho, mape = np.corrcoef(bare, measured)[0, 1], np.abs(bare / measured - 1).mean()
    print(
        f"Published formula, {len(fitted)} rows: rho {rho:.4f}, MAPE of ln w {mape:.2%},", end=" "
    )
    print(f"mean error of w {np.abs(np.exp(bare - measured) - 1).mean():.0%}")

    x, kelvin, hours, oxygen = (kept[name].to_numpy(float) for name in oxidation.CAO_DOMAIN)
    symbols = {"T": (kelvin := kelvin + 273.15), "t": hours, "DO": oxygen, "X": x}
    y = np.log(kept[problem.target.name].to_numpy(float))
    print(f"Our trees, on the paper's {len(kept)} rows and with its X:")
    for part, z in (("Q", -1 / (R_KJ_MOL_K * kelvin)), ("m", np.log(hours))):
        print(f"  {part} {slopes(tclr.grow(z, y, symbols))}")

    for title, one in (("all", problem), ("the paper's", only(problem, FEATURES.__contains__))):
        runs = [Discovery(Dataset.of(one, rows), {}, seed) for seed in range(options.seeds)]
        first = runs[0]
        print(f"Discovery from {title} features, seed 0: X = {first.equivalent}")
        print(f"  flagged rows {number[first.flagged].tolist()}; {'; '.join(first.equation.lines)}")
        print(*(f"  {part} {slopes(leaves)}" for part, leaves in first.trees.items()), sep="\n")
        table = pd.DataFrame([{p.name: p.coefficient for p in run.partners} for run in runs])
        print(f"  Coefficients over {len(runs)} seeds:")
        print(table.describe().loc[["count", "min", "50%", "max"]].round(1).to_string())
        print(
            pd.Series([str(sorted(run.equation.symbols)) for run in runs])
            .value_counts()
            .to_string()
        )


def heats(options):
    for view in options.views:
        chosen = select(sccdb.open(options.workspace), view)
        problem, rows, found, constants = chosen.problem, chosen.rows, [], []
        fair = only(problem, lambda name: name != "cr_equivalent")
        for seed in range(options.seeds):
            folds = splits(Dataset.of(problem, rows), "heat", seed=seed)
            tried = trial(Recipe(FORMULA, seed), problem, rows, folds)
            scores = {model: tried.score(model) for model in MODELS}
            if fair != problem:
                held_out = cross_validate(Recipe(XGBOOST, seed), fair, rows, folds, intervals=False)
                scores["xgboost without cr_equivalent"] = score(fair, held_out)
            found += [{"seed": seed, "model": model, **one} for model, one in scores.items()]
            constants += [one.equation.constants for one in tried.discoveries]
        table = pd.DataFrame(found)
        summary = table.groupby("model", sort=False).agg(
            {"r2": ["mean", "std", "min", "max"], "mae": "mean"}
        )
        r2 = table.pivot(index="seed", columns="model", values="r2")
        wins = (r2[FORMULA] > r2.drop(columns=FORMULA).max(axis=1)).sum()
        print(view + " (simulated: no accuracy)" * chosen.simulated, summary.round(3), sep="\n")
        print(f"The formula leads on {wins} of {options.seeds} seeds, with", end=" ")
        print(f"{min(constants)} to {max(constants)} constants.\nBy seed:", *r2[FORMULA].round(3))


def ours(table, operators, rungs, terms):
    symbols = {name: table[name].to_numpy() for name in table.columns[1:]}
    ranges = {name: Range(values.min(), values.max()) for name, values in symbols.items()}
    space = sisso.Space(symbols, ranges).expand(operators, rungs)
    fit = sisso.search(space, table["y"].to_numpy(), terms, SCREENED)[-1]
    return fit.rmse, str(fit.expression.rounded(4)), len(space)


def peer(table, operators, rungs, terms):
    from TorchSisso import SissoModel

    names = [PEER_NAMES.get(name, name) for name in operators]
    with contextlib.redirect_stdout(io.StringIO()) as said:
        model = SissoModel(table.copy(), names, n_expansion=rungs + 1, n_term=terms, k=SCREENED)
        rmse, equation, *_ = model.fit()
    size = said.getvalue().rpartition("feature space size:::")[2].split()[0]
    return rmse, " ".join(equation.split()), int(size)


def speed(options):
    import torch

    torch.set_num_threads(1)
    for planted, count, rows, *search in SEARCHES:
        rng = np.random.default_rng(0)
        symbols = dict(zip("ABCDEF", rng.uniform(1, 5, (count, rows)), strict=False))
        y = parse(planted).value(symbols) + rng.normal(0, NOISE, rows)
        table, seconds, answers = pd.DataFrame({"y": y, **symbols}), {ours: [], peer: []}, {}
        for _ in range(options.repeats + 1):
            for method, times in seconds.items():
                start = np.array([time.process_time(), time.perf_counter()])
                answers[method] = method(table, *search)
                times.append([time.process_time(), time.perf_counter()] - start)
        # The first turn pays for imports.
        median = {method: np.median(times[1:], axis=0) for method, times in seconds.items()}
        print(f"{planted}: {count} symbols, {rows} rows, {search}")
        for method, (rmse, equation, size) in answers.items():
            cpu, wall = 1000 * median[method]
            verdict = "recovered" if rmse < 1.2 * NOISE else "MISSED"
            print(f"  {method.__name__}: {cpu:.0f} ms CPU, {wall:.0f} ms wall, {size} expressions")
            print(f"    {verdict}, RMSE {rmse:.4f}: {equation}")
        print(
            "  {:.1f} times as fast in CPU, {:.1f} in wall time".format(
                *median[peer] / median[ours]
            )
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parts = {"paper": paper, "heats": heats, "sisso": speed}
    parser.add_argument("part", choices=parts)
    parser.add_argument("workspace", nargs="?")
    parser.add_argument("--views", nargs="+", default=["scw_oxidation"])
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--repeats", type=int, default=7)
    options = parser.parse_args()
    parts[options.part](options)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
