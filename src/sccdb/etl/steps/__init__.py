"""Completion: the steps that derive and impute. Each kind names those that it needs."""

from collections.abc import Callable

import numpy as np

from sccdb.etl.imputers import Imputers
from sccdb.etl.records import Records
from sccdb.etl.steps import (
    composition,
    condition,
    ecp,
    loading,
    results,
    sensitisation,
    sour,
    strength,
    water,
)

Step = Callable[[Records, Imputers], None]

STEPS: dict[str, Step] = {
    "composition": composition.impute_from_grade,
    "indices": composition.indices,
    "condition": condition.interpret,
    "sensitisation": sensitisation.degree,
    "yield_strength": strength.yield_strength,
    "loading": loading.cycling,
    "lefm": loading.lefm,
    "stress_ratio": loading.stress_ratio,
    "reactor_water": water.classify,
    "water": water.chemistry,
    "sour_limits": sour.limits,
    "ecp": ecp.corrosion_potential,
    "growth_rate": results.growth_rate,
    "run_outs": results.run_outs,
    "susceptibility": results.susceptibility,
}

# The costly steps. They lead to a finding only by contradicting one of these, if it is reported.
_CHECKED = {
    "composition": {"yield_strength_mpa"},
    "yield_strength": {"yield_strength_mpa"},
    "indices": set(),
    "sensitisation": set(),
    "lefm": set(),
    "water": {"ph", "conductivity_us_cm", "ecp_v_she"},
    "ecp": {"ecp_v_she"},
}


def complete(
    records: Records, imputers: Imputers, family: str | None = None, checks_only: bool = False
) -> None:
    """Fill what can be derived or imputed, or with `checks_only` what a finding can depend on.

    `family` stands in where the alloy is not given.
    """
    given = set(records.values)
    idle = {name for name, checked in _CHECKED.items() if checks_only and not checked & given}
    with np.errstate(all="ignore"):
        composition.classify(records, family)
        for name in (name for name in records.kind.steps if name not in idle):
            STEPS[name](records, imputers)
