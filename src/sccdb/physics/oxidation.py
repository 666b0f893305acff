"""Weight gain of ferritic-martensitic steel in supercritical water.

Source: Cao et al., J. Mater. Inf. 2 (2022) 4, doi 10.20517/jmi.2022.04, Eq. 5-6. Standing:
confirmed. The formula has two poles inside its stated range; the guards around them are ours.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sccdb.physics.base import (
    ROUNDED_GAS_CONSTANT_J_MOL_K,
    ZERO_CELSIUS_K,
    Floats,
    Mask,
    Range,
    floats,
    only,
    quiet,
)

CAO_NAME = "cao-2022"
CAO_EQUIVALENT = "Cr + 40.3 V + 2.3 Si + 10.7 Ni - 1.5 Mn"
CAO_DOMAIN = {
    "cr_equivalent": Range(10.38, 30.319),
    "temperature_c": Range(400.0, 650.0),
    "exposure_h": Range(30.0, 2000.0),
    "oxygen_ppb": Range(0.0, 8000.0),
}
CAO_POLE_CLEARANCE_PPB = 2.0
CAO_OXYGEN_GAP_PPB = Range(300.0, 2000.0)  # no data lie between these ends, but a pole does
CAO_PRESSURE_MPA = Range(20.7, 31.0)  # tested, and found to have no effect
# As observed on the leaves of the paper's trees.
CAO_ACTIVATION_ENERGY_KJ_MOL = Range(43.38, 139.18)
CAO_TIME_EXPONENT = Range(0.112, 0.71)


class CaoTerms(NamedTuple):
    """ln w = a + ln(oxygen + 2.17) - Q/RT + m ln t."""

    activation_energy_kj_mol: Floats
    time_exponent: Floats
    log_prefactor: Floats


@quiet
def cao_terms(
    cr_equivalent: ArrayLike, temperature_c: ArrayLike, oxygen_ppb: ArrayLike
) -> CaoTerms:
    """Q, m and a exactly as published, with no guard."""
    x, t, d = floats(cr_equivalent, temperature_c, oxygen_ppb)
    kelvin = t + ZERO_CELSIUS_K
    energy = 0.084 * (x**2 - x + d) / np.exp(d / kelvin) + 45.09
    exponent = 0.323 - 0.061 * np.exp(d / kelvin) / (x - np.sqrt(x) - d)
    prefactor = 0.084 * (x**3 / (kelvin - d) - np.sqrt(kelvin + d))
    prefactor = prefactor + 0.98 * (x - d / kelvin) / np.log(x + d) + 8.543
    return CaoTerms(only(True, energy), only(True, exponent), only(True, prefactor))


@quiet
def cao_weight_gain_mg_dm2(
    cr_equivalent: ArrayLike,
    temperature_c: ArrayLike,
    exposure_h: ArrayLike,
    oxygen_ppb: ArrayLike,
    *,
    guarded: bool = True,
) -> Floats:
    """Weight gain; NaN outside `CAO_DOMAIN` and near a pole, where `cao_refusal` says why.

    `guarded=False` gives the bare formula, which is needed to reproduce the paper's scores.
    """
    x, t, hours, d = floats(cr_equivalent, temperature_c, exposure_h, oxygen_ppb)
    energy, exponent, prefactor = cao_terms(x, t, d)
    thermal = 1000 * energy / (ROUNDED_GAS_CONSTANT_J_MOL_K * (t + ZERO_CELSIUS_K))
    gain = (d + 2.17) * np.exp(prefactor - thermal + exponent * np.log(hours))
    refused = np.logical_or.reduce(list(_faults(x, t, hours, d).values())) if guarded else np.False_
    return only(~refused, gain)


@quiet
def cao_refusal(
    cr_equivalent: ArrayLike, temperature_c: ArrayLike, exposure_h: ArrayLike, oxygen_ppb: ArrayLike
) -> NDArray[np.object_]:
    """Why `cao_weight_gain_mg_dm2` is NaN for each row, or "" where it is not."""
    faults = _faults(*floats(cr_equivalent, temperature_c, exposure_h, oxygen_ppb))
    first = np.select(list(faults.values()), list(range(len(faults))), len(faults))
    return np.asarray(np.array([*faults, ""], dtype=object)[first], dtype=object)


def _faults(x: Floats, t: Floats, hours: Floats, d: Floats) -> dict[str, Mask]:
    faults = {}
    for (name, span), value in zip(CAO_DOMAIN.items(), (x, t, hours, d), strict=True):
        faults[f"{name} is missing"] = np.isnan(value)
        faults[f"{name} is outside the formula's range of {span}"] = ~span.contains(value)
    low, high = CAO_OXYGEN_GAP_PPB
    return faults | {
        f"oxygen is within {CAO_POLE_CLEARANCE_PPB:g} ppb of the formula's pole for this steel": (
            np.abs(x - np.sqrt(x) - d) < CAO_POLE_CLEARANCE_PPB
        ),
        f"the formula has a pole, and no data, between {low:g} and {high:g} ppb of oxygen": (
            ~Range(0.0, low).contains(d) & ~Range(high, np.inf).contains(d)
        ),
        f"the time exponent is outside the observed {CAO_TIME_EXPONENT}": (
            ~CAO_TIME_EXPONENT.contains(cao_terms(x, t, d).time_exponent)
        ),
    }
