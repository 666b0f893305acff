"""Made-up oxidation tests that follow a known law."""

import numpy as np
import pandas as pd

from sccdb.schemas import KINDS
from sccdb.zoo.problem import Problem, Variable

R = 8.314462e-3
COLUMNS = KINDS["oxidation"].columns
ELEMENTS = ("cr_wt_pct", "si_wt_pct", "mn_wt_pct")


def problem(*features, transform="log10"):
    names = features or ("temperature_c", "exposure_h", *ELEMENTS)
    variables = tuple(Variable.of(COLUMNS[name]) for name in names)
    return Problem(Variable.of(COLUMNS["weight_gain_mg_dm2"]), transform, variables, "oxidation")


def arrhenius(rows, energy=70, exponent=0.4):
    return 13 - energy / (R * (rows.temperature_c + 273.15)) + exponent * np.log(rows.exposure_h)


def coupons(law=arrhenius, heats=16, seed=0, scatter=0.04):
    """Two temperatures for each heat, and three times at each. `law` gives ln of the gain."""
    rng = np.random.default_rng(seed)
    heat = np.repeat(np.arange(heats), 6)
    temperatures = [rng.choice([450.0, 500, 550, 600], 2, replace=False) for _ in range(heats)]
    rows = pd.DataFrame(
        {
            "heat_id": [f"made-up {number}" for number in heat],
            "temperature_c": np.repeat(temperatures, 3),
            "exposure_h": np.tile([100.0, 400, 1500], 2 * heats),
            "cr_wt_pct": rng.uniform(8, 13, heats).round(2)[heat],
            "si_wt_pct": rng.uniform(0.1, 1, heats).round(2)[heat],
            "mn_wt_pct": rng.uniform(0.3, 1.5, heats).round(2)[heat],
        }
    )
    noise = rng.normal(0, scatter, heats)[heat] + rng.normal(0, scatter, len(rows))
    return rows.assign(fold_group=rows.heat_id, weight_gain_mg_dm2=np.exp(law(rows) + noise))
