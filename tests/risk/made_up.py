"""Made-up sour tests: H2S and stress crack a steel, and chloride and a low PRE pit it."""

import numpy as np
import pandas as pd
from scipy.special import expit

from sccdb.schemas import KINDS
from sccdb.zoo.problem import Problem, Variable

FEATURES = ("temperature_c", "h2s_bar", "chloride_ppm", "ph", "stress_ratio", "pre")
_COLUMNS = KINDS["exposure_test"].columns
PROBLEM = Problem(
    Variable.of(_COLUMNS["scc"]),
    "identity",
    tuple(Variable.of(_COLUMNS[name]) for name in FEATURES),
    "exposure_test",
    "sour_service",
)


def sour_tests(count=400, seed=0, offset=0.0):
    """`chance` is each test's true probability of cracking, given its conditions alone."""
    rng = np.random.default_rng(seed)
    heat = np.arange(count) % 40
    rows = pd.DataFrame(
        {
            "temperature_c": rng.integers(30, 180, count).astype(float),
            "h2s_bar": (10 ** rng.uniform(-2, 0.7, count)).round(4),
            "chloride_ppm": (10 ** rng.uniform(3, 5.2, count)).round(),
            "ph": rng.uniform(3, 5, count).round(1),
            "stress_ratio": rng.uniform(0.4, 1.4, count).round(2),
            "pre": rng.uniform(33, 44, 40).round(1)[heat],
        }
    )
    pits = expit(2.5 * np.log10(rows.chloride_ppm / 1e4) - 0.4 * (rows.pre - 39))
    load = offset - 1.5 + 2 * np.log10(rows.h2s_bar / 0.2) + 5 * (rows.stress_ratio - 0.9)
    pitted = rng.random(count) < pits
    names = [f"H{number}" for number in heat]
    return rows.assign(
        ph=rows.ph.mask(rng.random(count) < 0.2),
        scc=rng.random(count) < expit(load + 3 * pitted),
        pitting=pd.Series(pitted, dtype="boolean").mask(rng.random(count) < 0.3),
        chance=pits * expit(load + 3) + (1 - pits) * expit(load),
        record_id=[f"made-up:{i}" for i in range(count)],
        heat_id=names,
        fold_group=names,
    )


def as_table(rows):
    """As a file to ingest."""
    about = {"heat_label": rows.heat_id, "alloy": np.where(rows.pre > 40, "2507", "2205")}
    return rows[[*FEATURES, "scc", "pitting"]].assign(**about)
