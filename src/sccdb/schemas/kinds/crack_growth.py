"""Crack growth rates of stainless steels, Alloy 600 and its weld metals in reactor water."""

from dataclasses import replace

from sccdb.schemas import common, reactor_water, units
from sccdb.schemas.column import Column
from sccdb.schemas.kind import Exclusion, Kind, Order, Task
from sccdb.schemas.reactor_water import at_room_temperature, at_test_temperature

_MM = units.length("mm")
_ORIENTATIONS = ("LT", "TL", "LS", "SL", "ST", "TS", "LR", "RL", "CR", "RC", "CL", "LC")

LOADING = (
    Column(
        "k_mpa_sqrt_m", "Stress intensity", "Stress intensity factor K; Kmax under cycling.",
        units.STRESS_INTENSITY, (0.1, 500), "K | KI | K1 | Kmax | Kf | stress intensity factor"
        " | SIF | applied K | K avg | average K", usual=(2, 150),
    ),
    Column(
        "waveform", "Waveform", "How the load varied.", role="label",
        spellings="loading | load type | loading mode | loading type",
        terms={"constant": "constant load | constant K | static | CL | constant displacement",
               "cyclic": "cyclic load | sine | sinusoidal | triangular | triangle | sawtooth",
               "trapezoidal": "trapezoid | PPU | periodic partial unloading | periodic unloading"},
    ),
    Column(
        "load_ratio", "Load ratio", "Kmin over Kmax.", units.RATIO, (-1, 1), "R | R ratio"
    ),
    Column(
        "frequency_hz", "Frequency", "Load frequency; for a trapezoid, of the ramps alone.",
        units.FREQUENCY, (0, 1000), "f | freq | ν | load frequency", log=True,
    ),
    Column(
        "hold_time_s", "Hold time", "Time at maximum load in each cycle.", units.time("s"),
        (0, 1e8), "hold | th | t hold", log=True,
    ),
    Column(
        "f_c", "Cyclic loading factor", "Crack-tip strain rate over that under constant load.",
        units.NUMBER, (1, 1e12), log=True,
    ),
    Column(
        "gentle_loading", "Gentle loading", "Constant load, slow cycles or long holds.", flag=True,
        role="label", computed=True,
    ),
)  # fmt: skip

SPECIMEN = (
    Column(
        "thickness_mm", "Specimen thickness", "Thickness B.", _MM, (0.1, 1000),
        "B | thickness | Beff | effective thickness",
    ),
    Column(
        "net_thickness_mm", "Net thickness", "Thickness between the side grooves.", _MM,
        (0.1, 1000), "BN | Bnet",
    ),
    Column("width_mm", "Specimen width", "Width W.", _MM, (0.1, 2000), "W | width"),
    Column(
        "crack_length_mm", "Crack length", "Crack length a.", _MM, (0, 2000),
        "a | a0 | initial crack length", role="aftermath",
    ),
    Column(
        "ligament_mm", "Ligament", "Uncracked width, W - a.", _MM, (0, 2000),
        "W-a | remaining ligament", role="aftermath",
    ),
    Column(
        "lefm_factor", "LEFM factor", "The f_K of the size criterion.", units.NUMBER, (0.1, 10),
        "fK", role="label",
    ),
    Column(
        "lefm_margin", "LEFM margin", "Specimen size over the size required; 1 or more passes.",
        units.NUMBER, role="label", computed=True,
    ),
    Column(
        "lefm_valid", "LEFM valid", "The specimen is large enough for its K. NULL: not checked.",
        flag=True, role="label", computed=True,
    ),
)  # fmt: skip

MATERIAL = (
    Column(
        "zone", "Zone", "Where the crack ran.", spellings="weld zone | crack location | weld/HAZ",
        terms={"base": "base metal | BM | parent | parent metal | wrought",
               "weld": "weld metal | WM | fusion zone", "haz": "heat-affected zone"},
    ),
    *common.ANNEALING,
    common.COLD_WORK,
    Column(
        "orientation", "Orientation",
        "Crack plane and direction against the cold work; 0CW for unworked metal.",
        spellings="crack orientation | specimen orientation | orient",
        terms={"0CW": "", **dict.fromkeys(_ORIENTATIONS, "")},
    ),
    Column(
        "sensitised", "Sensitised", "The steel was given a sensitising treatment.", flag=True,
        spellings="sensitized | sensitisation | sensitization | sens",
        terms={"yes": "sensitised | sensitized",
               "no": "unsensitised | unsensitized | non-sensitised | non-sensitized"},
    ),
    Column(
        "sensitisation_temperature_c", "Sensitisation temperature",
        "Temperature of the sensitising treatment.", units.TEMPERATURE, (200, 1000),
        "sensitization temperature | sensitization temp | sensitisation temp | sens temp",
    ),
    Column(
        "sensitisation_time_h", "Sensitisation time", "Duration of the sensitising treatment.",
        units.time("h"), (0, 1e6), "sensitization time | sens time", log=True,
    ),
    Column(
        "dos_c_cm2", "Degree of sensitisation", "Single-loop EPR charge Pa; 0 if unsensitised.",
        units.CHARGE_PER_AREA, (0, 500), "DoS | EPR | Pa | EPR Pa | degree of sensitization",
    ),
    Column(
        "dos_ratio", "Ir/Ia", "Double-loop EPR ratio of peak currents.", units.FRACTION, (0, 1.5),
        "DoS | EPR | DL-EPR | DoS Ir/Ia",
    ),
    Column(
        "dos_slope", "Ir/Ia slope", "Your b in log10 Pa = a + b log10 (Ir/Ia).", units.NUMBER,
        role="label",
    ),
    Column(
        "dos_intercept", "Ir/Ia intercept", "Your a in log10 Pa = a + b log10 (Ir/Ia).",
        units.NUMBER, role="label",
    ),
    replace(
        common.YIELD_STRENGTH, name="yield_strength_25c_mpa", label="Yield strength at 25 °C",
        description="0.2% proof stress at room temperature.",
        spellings=at_room_temperature(common.YIELD_SPELLINGS),
    ),
    replace(
        common.YIELD_STRENGTH, label="Yield strength at temperature",
        description="0.2% proof stress at test temperature, cold work included.",
        spellings=at_test_temperature(common.YIELD_SPELLINGS),
    ),
    Column(
        "yield_strength_model_mpa", "Estimated yield strength",
        "The yield strength that composition and cold work imply, even where measured.",
        units.STRESS, role="label", computed=True,
    ),
    common.TENSILE_STRENGTH,
    common.HARDNESS,
    Column(
        "irradiated", "Irradiated", "The metal had a dose of radiation.", flag=True, role="label",
        spellings="irradiation",
        terms={"yes": "irradiated", "no": "unirradiated | non-irradiated | not irradiated"},
    ),
    Column("dose_dpa", "Dose", "Neutron damage.", units.only("dpa"), (0, 500), "fluence | damage"),
    Column(
        "fluence_n_cm2", "Fluence", "Fast neutron fluence.", units.FLUENCE, (0, 1e25),
        "neutron fluence | dose", log=True,
    ),
)  # fmt: skip

RESULTS = (
    Column(
        "cgr_mm_s", "Crack growth rate", "Crack growth rate da/dt.", units.speed("mm/s"),
        (1e-16, 1), "CGR | da/dt | growth rate | crack velocity | rate | SCC rate | SCC growth rate"
        " | SCCGR | average CGR", role="result", log=True, usual=(1e-12, 1e-4),
        outcomes={"no growth": "NG | no crack growth | no cracking | no SCC | arrested | nil"
                  " | no measurable growth | not detected | no propagation"},
    ),
    Column(
        "detection_limit_mm_s", "Detection limit", "The slowest growth that the test could see.",
        units.speed("mm/s"), (1e-16, 1), "CGR detection limit", role="aftermath", log=True,
    ),
    Column(
        "crack_extension_mm", "Crack extension", "Growth during the test segment.", _MM, (0, 1000),
        "Δa | crack growth | crack increment | crack advance", role="aftermath",
    ),
    replace(common.EXPOSURE, role="aftermath"),
    Column(
        "quality_score", "Quality score", "A reviewer's grade, from 1 (best) to 5 (worst).",
        units.NUMBER, (1, 5), "score | quality", role="aftermath",
    ),
)  # fmt: skip

_COMPARABLE = (
    Exclusion("K or temperature unknown", "k_mpa_sqrt_m + temperature_c IS NULL"),
    Exclusion("irradiated", "irradiated OR dose_dpa > 0 OR fluence_n_cm2 > 0"),
    Exclusion("cycling that is not known to be gentle", "NOT coalesce(gentle_loading, false)"),
    Exclusion("specimen too small for its K (LEFM)", "NOT lefm_valid"),
)
_IGSCC_EXCLUSIONS = (
    Exclusion(
        "not known to be an austenitic stainless steel",
        "alloy_family IS DISTINCT FROM 'austenitic'",
        screen=False,
    ),
    *_COMPARABLE,
    Exclusion(
        "cold work with no orientation",
        "orientation IS NULL AND coalesce(cold_work_pct > 0, regexp_matches(heat_treatment,"
        r" '(?i)(^|[^a-z])C[WR]([^a-z]|$)|(cold|warm)[ -]?(work|roll|forg|draw)|pre-?strain'))",
    ),
    Exclusion(
        "water chemistry cannot be established (it needs O2 or H2, and lithium or the"
        " conductivity at 25 °C)",
        "reactor_water IS NULL OR ph IS NULL OR ecp_v_she IS NULL",
    ),
)
_WATER = ("temperature_c", "ecp_v_she", "ph", "conductivity_us_cm", "boron_ppm", "lithium_ppm")

IGSCC = Task(
    "igscc",
    "Intergranular crack growth in unirradiated austenitic stainless steel.",
    target="cgr_mm_s",
    transform="log10",
    features=(
        *("k_mpa_sqrt_m", "f_c", *_WATER, "yield_strength_mpa", "dos_c_cm2", "orientation"),
        *common.elements("C Si Mn P S Cr Ni Mo Nb Ti N"),
    ),
    exclusions=_IGSCC_EXCLUSIONS,
    family="austenitic",
)


def _only(water: str) -> Exclusion:
    return Exclusion(
        f"not {water.upper()} water", f"reactor_water IS DISTINCT FROM '{water}'", screen=False
    )


def _igscc_in(water: str) -> Task:
    return replace(
        IGSCC,
        name=f"igscc_{water}",
        description=f"The rows of igscc in {water.upper()} water.",
        exclusions=(*IGSCC.exclusions, _only(water)),
    )


PWSCC = Task(
    "pwscc",
    "Crack growth of Alloy 600 and its weld metals in PWR primary water.",
    target="cgr_mm_s",
    transform="log10",
    features=(
        *("k_mpa_sqrt_m", *_WATER, "yield_strength_mpa", "yield_strength_25c_mpa"),
        *("hydrogen_ppb", "cold_work_pct", "zone"),
    ),
    exclusions=(
        Exclusion(
            "not Alloy 600 or one of its weld metals",
            # The high-chromium successors crack orders of magnitude more slowly.
            "NOT coalesce(alloy IN ('Alloy 600', 'Alloy 82', 'Alloy 132', 'Alloy 182') OR"
            " (alloy IS NULL AND alloy_family = 'nickel' AND cr_wt_pct < 23), false)",
            screen=False,
        ),
        _only("pwr"),
        Exclusion("oxygenated, so not primary water", "oxygen_ppb > 100"),
        *_COMPARABLE,
    ),
    family="nickel",
)

KIND = Kind(
    "crack_growth",
    "How fast a crack grew under a known stress intensity.",
    own=(
        replace(common.TEMPERATURE, limits=(0, 800), usual=(15, 400)),
        common.PRESSURE,
        replace(common.SOLUTION, spellings=f"{common.SOLUTION.spellings} | water | chemistry"),
        *LOADING,
        *SPECIMEN,
        *MATERIAL,
        *reactor_water.COLUMNS,
        *RESULTS,
    ),
    tasks=(IGSCC, _igscc_in("bwr"), _igscc_in("pwr"), PWSCC),
    steps=(
        *("growth_rate", "condition", "composition", "indices", "sensitisation"),
        *("yield_strength", "loading", "lefm", "reactor_water", "water", "ecp"),
    ),
    defining=("temperature_c", "k_mpa_sqrt_m"),
    trend=(("temperature_c", "arrhenius"), ("k_mpa_sqrt_m", "log"), ("yield_strength_mpa", "log")),
    essential=(
        *("k_mpa_sqrt_m", *_WATER, "cold_work_pct", "orientation", "dos_c_cm2"),
        "yield_strength_mpa",
    ),
    orders=(
        Order("yield_strength_mpa", "tensile_strength_mpa"),
        Order("net_thickness_mm", "thickness_mm"),
        Order("crack_length_mm", "width_mm", strict=True),
    ),
    ambiguous={
        common.YIELD_SPELLINGS: ("yield_strength_25c_mpa", "yield_strength_mpa"),
        reactor_water.CONDUCTIVITY_SPELLINGS: ("conductivity_25c_us_cm", "conductivity_us_cm"),
        "pH": ("ph_25c", "ph"),
    },
)
