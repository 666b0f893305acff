"""Simulated sour-service exposures of duplex steel, drawn from a known causal network.

No equation is published for them. Effects are ours, in log odds. `EDGES` is the whole network.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from sccdb.catalogue.simulated import studies
from sccdb.catalogue.simulated.studies import Scatter, Studies, only, significant
from sccdb.physics.composition import pre


class Effect(NamedTuple):
    """Log odds for each unit, or with `log` each decade, above `centre`."""

    slope: float
    centre: float
    log: bool = False


SEED = 4
TESTS = 2535
SCATTER = Scatter(laboratory=0.25, heat=0.4, test=0.0)
PITTING = {
    "pre": Effect(-0.35, 41),
    "temperature_c": Effect(0.025, 100),
    "chloride_ppm": Effect(1.6, 20_000, log=True),
    "h2s_bar": Effect(1.2, 0.3, log=True),
}
SCC = {
    "pitting": Effect(4.5, 0.7),
    "stress_ratio": Effect(5.0, 0.9),
    "h2s_bar": Effect(1.3, 0.3, log=True),
    "ph": Effect(-1.3, 4.0),
}
PH_PER_CO2_DECADE = -0.5
YIELD_MPA_PER_COLD_WORK_PCT = 18.0
EDGES = (
    *((cause, "pitting") for cause in PITTING),
    *((cause, "scc") for cause in SCC),
    ("co2_bar", "ph"),
    ("cold_work_pct", "yield_strength_mpa"),
)
"""Cause and effect. Besides these, only the elements of a grade go with each other and with PRE."""
INERT = ("ferrite_pct", "cold_work_pct", "yield_strength_mpa")
"""Features with no path to either outcome."""

_2205 = {"Cr": (21.5, 23), "Ni": (4.8, 6.3), "Mo": (2.7, 3.4), "N": (0.12, 0.2), "Mn": (0.6, 1.8)}
_2507 = _2205 | {"Cr": (24.5, 25.8), "Ni": (6.2, 7.8), "Mo": (3.5, 4), "N": (0.24, 0.3)}
_ANALYSES = {
    "2205": _2205,
    "S32550": _2507 | {"Ni": (5, 6.4), "Mo": (2.9, 3.4), "N": (0.15, 0.22), "Cu": (1.5, 2.2)},
    "2507": _2507,
    "S32760": _2507 | {"Mo": (3.3, 3.8), "W": (0.5, 0.9), "Cu": (0.5, 0.9)},
}
_SPELLINGS = {
    "2205": ("2205", "UNS S31803", "S32205", "1.4462"),
    "2507": ("SAF 2507", "UNS S32750"),
}
_PRESSURE: list[studies.Style] = [
    ("{:g} bar", lambda bar: bar),
    ("{:.4g} psi", lambda bar: bar / 0.06894757),
    ("{:g} kPa", lambda bar: bar * 100),
]
_CHLORIDE: list[studies.Style] = [
    ("{:.0f} ppm", lambda ppm: ppm),
    ("{:.4g} wt% NaCl", lambda ppm: ppm / 6066),
]


def table(seed: int = SEED) -> pd.DataFrame:
    sim = Studies("sour service", seed, TESTS, heats=140, studies=28, laboratories=14)
    grade, test = sim.pick(sim.heat, "2205", "2205", *_ANALYSES), sim.test
    analysis = sim.analyses(grade, _ANALYSES)
    cold_work = sim.pick(test, 0.0, 0.0, 10.0, 20.0, 30.0)
    yield_mpa = (sim.uniform(sim.heat, 450, 560) + YIELD_MPA_PER_COLD_WORK_PCT * cold_work).round()
    co2 = significant(sim.log_uniform(test, 0.3, 92), 2)
    ph = sim.normal(test, 4.4 + PH_PER_CO2_DECADE * np.log10(co2), 0.45).clip(2.5, 6).round(1)
    causes = {
        "pre": pre(*(analysis[symbol].fillna(0) for symbol in ("Cr", "Mo", "N", "W"))),
        "temperature_c": sim.uniform(test, 25, 200).round(),
        "chloride_ppm": significant(sim.log_uniform(test, 1000, 150_000), 3),
        "h2s_bar": significant(sim.log_uniform(test, 0.01, 7), 2),
        "stress_ratio": sim.uniform(test, 0.3, 1.6).round(2),
        "ph": ph,
    }
    pitted = _outcome(sim, PITTING, causes)
    cracked = _outcome(sim, SCC, causes | {"pitting": pitted})
    as_ratio, stressed = sim.study % 2 == 0, sim.chance(test, 0.95)
    stress = only(stressed & ~as_ratio, causes["stress_ratio"] * yield_mpa)
    cells = sim.table(
        {
            "Grade": sim.spelled(grade, _SPELLINGS),
            **{f"{symbol} (wt%)": amounts for symbol, amounts in analysis.items()},
            "Ferrite (%)": only(sim.chance(sim.study, 0.7), sim.uniform(sim.heat, 40, 60).round()),
            "Cold work (%)": cold_work,
            "Yield strength": sim.written(yield_mpa, studies.STRESS),
            "Method": sim.pick(sim.study, "C-ring", "four-point bend", "proof ring"),
            "Applied stress": sim.written(stress, studies.STRESS),
            "Stress ratio (%)": only(stressed & as_ratio, 100 * causes["stress_ratio"]),
            "Temperature": sim.written(causes["temperature_c"], studies.TEMPERATURE),
            "pH2S": sim.written(causes["h2s_bar"], _PRESSURE),
            "pCO2": sim.written(only(sim.chance(test, 0.9), co2), _PRESSURE),
            "Chloride": sim.written(causes["chloride_ppm"], _CHLORIDE),
            "pH": only(sim.chance(test, 0.85), ph),
            "Duration (days)": 30.0,
            "Pitting": only(sim.study % 7 < 4, np.where(pitted, "Yes", "No")),
            "SCC": np.where(
                as_ratio, np.where(cracked, "Yes", "No"), np.where(cracked, "cracked", "NC")
            ),
        }
    )
    austenitic = {"Grade": "316L", "Heat No.": "Simulated heat 316L", "Ferrite (%)": ""}
    austenitic |= {f"{symbol} (wt%)": "" for symbol in analysis}
    return sim.with_unlike(cells, cracked, *(austenitic, {"pH2S": "n.r."}) * 5)


def _outcome(
    sim: Studies, effects: Mapping[str, Effect], causes: Mapping[str, np.ndarray]
) -> np.ndarray:
    return sim.chance(sim.test, probability(effects, causes, sim.scatter(SCATTER)))


def probability(
    effects: Mapping[str, Effect], causes: Mapping[str, np.ndarray], offset: np.ndarray
) -> np.ndarray:
    """`offset` is what the heat and the laboratory add to the log odds."""
    log_odds = offset
    for name, (slope, centre, log) in effects.items():
        shift = np.log10(causes[name] / centre) if log else causes[name] - centre
        log_odds = log_odds + slope * shift
    return 1 / (1 + np.exp(-log_odds))
