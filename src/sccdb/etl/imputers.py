"""What imputation learns from other sources. Each part is fetched only if a row needs it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sccdb.physics.base import Range
from sccdb.schemas.common import ELEMENTS, element
from sccdb.schemas.grades import GRADES

GradeMeans = dict[str, dict[str, float]]
DONOR_COLUMNS = ("c_wt_pct", "sensitisation_temperature_c", "sensitisation_time_h", "dos_c_cm2")
IMPUTED_ELEMENTS = ("C", "Si", "Mn", "P", "S", "Cr", "Ni", "Mo", "Nb", "Ti", "N")


@dataclass(frozen=True)
class Imputers:
    grade_means: Callable[[], GradeMeans] = dict
    """Mean wt% by grade and column."""
    annealed_yield: Callable[[pd.DataFrame], np.ndarray | None] = lambda rows: None
    """Yield strength at temperature for these rows; None if there are no tensile tests."""
    sensitisation_donors: Callable[[], np.ndarray] = lambda: np.empty((0, len(DONOR_COLUMNS)))
    """Steels of other sources that report all of `DONOR_COLUMNS`."""


def grade_means(heats: pd.DataFrame) -> GradeMeans:
    """Average, with one row for each heat, the heats that meet each grade's limits."""
    means: GradeMeans = {}
    reported = {name: np.nan_to_num(heats[name].to_numpy(float)) for name in ELEMENTS}
    for grade in (grade for grade in GRADES if grade.limits and len(heats)):
        meets = np.all(
            [Range(*limit).contains(reported[element(s)]) for s, limit in grade.limits.items()],
            axis=0,
        )
        # A zero is an element that was not reported.
        amounts = heats.loc[meets, [element(symbol) for symbol in IMPUTED_ELEMENTS]]
        if found := amounts[amounts > 0].mean().dropna().round(5).to_dict():
            means[grade.name] = found
    return means
