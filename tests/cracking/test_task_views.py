"""Which tests each task keeps, and the derived values of the two smaller kinds."""

import pytest

PRIMARY = {"lithium_ppm": 2, "boron_ppm": 1200, "oxygen_ppb": None, "hydrogen_ppb": 2700}
NICKEL = PRIMARY | {"alloy": "Alloy 600"}
GROWTH = {"alloy": "304", "temperature_c": 288, "k_mpa_sqrt_m": 30, "cgr_mm_s": 1e-7}
GROWTH |= {"lithium_ppm": 0, "oxygen_ppb": 200, "cold_work_pct": 0}
BWR, PWR = {"igscc", "igscc_bwr"}, {"igscc", "igscc_pwr"}
IN_WORDS = {"cold_work_pct": None}

KEPT = {
    "bwr": ({}, BWR),
    "pwr": (PRIMARY, PWR),
    "no growth": ({"cgr_mm_s": "no growth"}, BWR),
    "gentle": ({"load_ratio": 0.7, "frequency_hz": 0.001}, BWR),
    "oriented": ({"cold_work_pct": 20, "orientation": "T-L"}, BWR),
    "unirradiated": ({"heat_treatment": "SA, not irradiated", "dose_dpa": 0}, BWR),
    "measured noble": ({"noble_metal": "yes", "ecp_v_she": -0.5}, BWR),
    "alloy 600": (NICKEL, {"pwscc"}),
    "alloy 182": (NICKEL | {"alloy": "Inconel 182 weld"}, {"pwscc"}),
}
LEFT_OUT = {
    "dose": ({"dose_dpa": 2}, "igscc", "irradiated"),
    "fluence": ({"fluence_n_cm2": 1e21}, "igscc", "irradiated"),
    "flagged": ({"irradiated": "yes"}, "igscc", "irradiated"),
    "proton": ({"heat_treatment": "proton-irradiated"}, "igscc", "irradiated"),
    "fatigue": ({"load_ratio": 0.7, "frequency_hz": 0.1}, "igscc", "cycling"),
    "unknown cycle": ({"waveform": "cyclic"}, "igscc", "cycling"),
    "rising load": ({"test_method": "SSRT"}, "igscc", "cycling"),
    "unoriented": ({"cold_work_pct": 20}, "igscc", "no orientation"),
    "rolled": (IN_WORDS | {"heat_treatment": "cold rolled"}, "igscc", "no orientation"),
    "small": ({"thickness_mm": 3}, "igscc", "LEFM"),
    "blank lithium": ({"lithium_ppm": None}, "igscc", "chemistry"),
    "no gases": ({"oxygen_ppb": None}, "igscc", "chemistry"),
    "additive": ({"additive": "Na2CrO4"}, "igscc", "chemistry"),
    "no K": ({"k_mpa_sqrt_m": None}, "igscc", "K or temperature"),
    "no rate": ({"cgr_mm_s": None}, "igscc", "no cgr_mm_s"),
    "alloy 690": (NICKEL | {"alloy": "690TT"}, "pwscc", "not Alloy 600"),
    "nickel in pure water": (NICKEL | {"lithium_ppm": 0, "boron_ppm": 0}, "pwscc", "not PWR"),
    "nickel in air": (NICKEL | {"oxygen_ppb": 8000}, "pwscc", "oxygenated"),
}


@pytest.fixture(scope="module")
def growth(cases):
    return cases("crack_growth", GROWTH, {n: case[0] for n, case in (KEPT | LEFT_OUT).items()})


@pytest.mark.parametrize("task", ["igscc", "igscc_bwr", "igscc_pwr", "pwscc"])
def test_a_test_is_in_the_view_or_in_left_out_never_both(growth, task):
    kept = {name for name, (_, tasks) in KEPT.items() if task in tasks}
    assert set(growth.ws.query(f"from {task}").specimen) == kept
    assert {name for name in growth.names if not growth.reasons(name, task)} == kept


@pytest.mark.parametrize("case", LEFT_OUT)
def test_the_reason_for_leaving_out(growth, case):
    _, task, words = LEFT_OUT[case]
    (reason,) = growth.reasons(case, task)
    assert words in reason


LIFE, ALPHA, ALPHA_BOUND = "time_to_failure_h", "alpha_kj_m3_s", "alpha_kj_m3_s_bound"
WIRE = {"yield_strength_mpa": 250, "tensile_strength_mpa": 600, "elongation_pct": 50, LIFE: 10}
WIRE |= {"applied_stress_mpa": 227.5, "test_method": "constant load", "solution": "boiling MgCl₂"}
RUN_OUT = {LIFE: 720, f"{LIFE}_bound": ">", ALPHA: 0.0999, ALPHA_BOUND: "<"}
WIRES = {
    "failed": ({}, {"toughness_mj_m3": 258.9, "stress_ratio": 0.91, ALPHA: 7.193}, None),
    "bound": ({LIFE: ">30 days"}, RUN_OUT, None),
    "words": ({LIFE: "no failure in 30 days"}, RUN_OUT, None),
    "duration": ({LIFE: "NF", "exposure_h": 720}, RUN_OUT, None),
    "flag": ({LIFE: 720, "failed": "no"}, RUN_OUT, None),
    "found broken": (
        {LIFE: None, "failed": "yes", "exposure_h": 10},
        {ALPHA: 7.193, ALPHA_BOUND: ">"},
        None,
    ),
    "no duration": ({LIFE: "NF"}, {LIFE: "exposure_h is unknown", ALPHA_BOUND: "<"}, None),
    "no UTS": (
        {LIFE: ">720", "tensile_strength_mpa": None},
        {"toughness_mj_m3": "tensile_strength_mpa is unknown", ALPHA_BOUND: None},
        f"no {ALPHA}",
    ),
    "half yield": ({"applied_stress_mpa": 125}, {"stress_ratio": 0.5}, "stress ratio"),
    "brittle": ({"elongation_pct": 5}, {}, "failure strain"),
    "bent": ({"test_method": "U-bend"}, {}, "constant-load"),
    "brine": ({"solution": "boiling NaCl"}, {}, "magnesium chloride"),
    "warm": ({"solution": "MgCl2", "temperature_c": 80}, {}, "not boiling"),
}


@pytest.fixture(scope="module")
def wires(cases):
    return cases("time_to_failure", WIRE, {name: case[0] for name, case in WIRES.items()})


@pytest.mark.parametrize("case", WIRES)
def test_time_to_failure(wires, case):
    _, expected, words = WIRES[case]
    wires.check(case, expected)
    assert [words in reason for reason in wires.reasons(case, "chloride_scc")] == [True] * bool(
        words
    )


WITHIN = "within_iso_limits"
DUPLEX = {"cr_wt_pct": 22, "ni_wt_pct": 5.5, "mo_wt_pct": 3.1, "n_wt_pct": 0.17}
DUPLEX |= {"temperature_c": 80, "h2s_bar": 0.02, "chloride_ppm": 150_000, "scc": "no"}
SUPER = {"cr_wt_pct": 25, "ni_wt_pct": 7, "mo_wt_pct": 3.6, "w_wt_pct": 0.7, "n_wt_pct": 0.25}
SUPER |= {"h2s_bar": "3 psi", "chloride_ppm": 120_000}
EXPOSURES = {
    "standard": ({}, {"pre": 34.95, WITHIN: True}, None),
    "too sour": ({"h2s_bar": 0.03}, {WITHIN: False}, None),
    "super": (SUPER, {"pre": 42.035, WITHIN: True}, None),
    "too salty": (SUPER | {"chloride_ppm": 121_000}, {WITHIN: False}, None),
    "salt unknown": (SUPER | {"chloride_ppm": None}, {WITHIN: "chloride_ppm is unknown"}, None),
    "exactly 40": ({"pre": 40, "h2s_bar": 0.1}, {WITHIN: False}, None),
    "lean": ({"pre": 26}, {WITHIN: "PRE 30 to 45"}, None),
    "no nitrogen": ({"n_wt_pct": None}, {"pre": "N is unknown", WITHIN: "pre is unknown"}, None),
    "gas mixture": ({"h2s_bar": None, "h2s_mol_pct": 2, "pressure_mpa": 5}, {"h2s_bar": 1.0}, None),
    "austenitic": ({"cr_wt_pct": 20, "ni_wt_pct": 25}, {WITHIN: "for duplex"}, "not a duplex"),
    "no H2S": ({"h2s_bar": None}, {WITHIN: "h2s_bar is unknown"}, "H2S"),
}


@pytest.fixture(scope="module")
def exposures(cases):
    return cases("exposure_test", DUPLEX, {name: case[0] for name, case in EXPOSURES.items()})


@pytest.mark.parametrize("case", EXPOSURES)
def test_sour_service(exposures, case):
    _, expected, words = EXPOSURES[case]
    exposures.check(case, expected)
    reasons = exposures.reasons(case, "sour_service")
    assert [words in reason for reason in reasons] == [True] * bool(words)


def test_ingest_says_what_keeps_a_source_out_of_every_view_and_why_follows_it(scc, write):
    table = "Alloy,T (C),K (MPa√m),O2 (ppm),Li (ppm),CGR (mm/s)\n316L,288,25,2,{},1e-7"
    *_, said = scc("ingest", write(table.format("")), "--kind", "crack_growth", "--source", "a")
    assert "in no task view" in said and "lithium or the conductivity" in said
    assert "0 for pure water" in scc("why", "a:2", "ecp_v_she")[1]
    *_, said = scc("ingest", write(table.format("0")), "--kind", "crack_growth", "--source", "b")
    assert "1 stored" in said and "task view" not in said
