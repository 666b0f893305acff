import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading_helpers import codes, read

from sccdb.etl import headers, units
from sccdb.schemas import KINDS

CRACK, LOCAL = "crack_growth", "localised_corrosion"


@pytest.mark.parametrize(
    ("kind", "header", "text", "column", "value"),
    [
        (CRACK, "Temp. (°F)", "550", "temperature_c", 287.77778),
        (CRACK, "T/K", "561.15", "temperature_c", 288),
        (CRACK, "Test Temperature (C)", "288", "temperature_c", 288),
        (CRACK, "Temperature_C", "288", "temperature_c", 288),
        (CRACK, "TEMP ℃", "288", "temperature_c", 288),
        (CRACK, "1000/T (1/K)", "2", "temperature_c", 226.85),
        (CRACK, "K [ksi√in]", "10", "k_mpa_sqrt_m", 10.98843),
        (CRACK, "K\nMPa·m½", "30", "k_mpa_sqrt_m", 30),
        (CRACK, "Kmax, N/mm^1.5", "1000", "k_mpa_sqrt_m", 31.6228),
        (CRACK, "KI (kgf/mm^1.5)", "100", "k_mpa_sqrt_m", 31.0114),
        (CRACK, "K", "30 MPa m^0.5", "k_mpa_sqrt_m", 30),
        (CRACK, "Stress intensity factor, K (MPa√m)", "30", "k_mpa_sqrt_m", 30),
        (CRACK, "Dissolved oxygen (DO) level [ppm]", "2", "oxygen_ppb", 2000),
        (CRACK, "K (ppm)", "12", "potassium_ppm", 12),
        (CRACK, "da/dt, mm/s", "1e-7", "cgr_mm_s", 1e-7),
        (CRACK, "CGR (10^-7 mm/s)", "2.5", "cgr_mm_s", 2.5e-7),
        (CRACK, "CGR (×10⁻⁷ mm/s)", "2.5", "cgr_mm_s", 2.5e-7),
        (CRACK, "CGR x 1e-10 (m/s)", "2.5", "cgr_mm_s", 2.5e-7),
        (CRACK, "log CGR (cm/s)", "-8", "cgr_mm_s", 1e-7),
        (CRACK, "ln(da/dt, mm/s)", "-16", "cgr_mm_s", 1.12535e-7),
        (CRACK, "CGR (cms−1)", "1e-8", "cgr_mm_s", 1e-7),
        (CRACK, "CGR (in/hr)", "1e-5", "cgr_mm_s", 7.05556e-8),
        (CRACK, "CGR (mm/a)", "1", "cgr_mm_s", 3.16881e-8),
        (CRACK, "CGR (mpy)", "100", "cgr_mm_s", 8.04877e-8),
        (CRACK, "ECP (mV SHE)", "-230", "ecp_v_she", -0.23),
        (CRACK, "ECP vs. SHE (V)", "-0.23", "ecp_v_she", -0.23),
        (CRACK, "ECP (V_SHE)", "-0.23", "ecp_v_she", -0.23),
        (CRACK, "DO (ppb)", "200", "oxygen_ppb", 200),
        (CRACK, "O2 (ppm)", "<40 ppb", "oxygen_ppb", 40),
        (CRACK, "H2 (cc/kg)", "30", "hydrogen_ppb", 2698),
        (CRACK, "Diss. H2 (cc/kg)", "30", "hydrogen_ppb", 2698),
        (CRACK, "H₂ overpressure (atm)", "1", "hydrogen_ppb", 1598),
        (CRACK, "B (ppm)", "1200", "boron_ppm", 1200),
        (CRACK, "B (ppm as H3BO3)", "5719", "boron_ppm", 1000),
        (CRACK, "B (in)", "1", "thickness_mm", 25.4),
        (CRACK, "B (wt%)", "0.002", "b_wt_pct", 0.002),
        (CRACK, "W (mil)", "1000", "width_mm", 25.4),
        (CRACK, "C", "0.05", "c_wt_pct", 0.05),
        (CRACK, "S (ppm)", "30", "s_wt_pct", 0.003),
        (CRACK, "Cr (wt.%)", "18", "cr_wt_pct", 18),
        (CRACK, "%Cr", "18", "cr_wt_pct", 18),
        (CRACK, "%CW", "20", "cold_work_pct", 20),
        (CRACK, "∆a\nµm", "200", "crack_extension_mm", 0.2),
        (CRACK, "YS at RT (ksi)", "40", "yield_strength_25c_mpa", 275.79),
        (CRACK, "Conductivity (µS/cm) at 25°C", "0.1", "conductivity_25c_us_cm", 0.1),
        (CRACK, "pH(T)", "6.9", "ph", 6.9),
        (LOCAL, "Epit, mV (SCE)", "-300", "pitting_potential_v_she", -0.059),
        (LOCAL, "Epit (mV vs sat. Ag/AgCl)", "100", "pitting_potential_v_she", 0.297),
        (LOCAL, "Epit (-mV SCE)", "200", "pitting_potential_v_she", 0.041),
        (CRACK, "Cold work", "20% CW", "cold_work_pct", 20),
        (CRACK, "Li (ppm)", "none", "lithium_ppm", 0),
        (LOCAL, "Cl (mg/L)", "35453", "chloride_mol_l", 1),
        (LOCAL, "NaCl (M)", "0.6", "chloride_mol_l", 0.6),
        (LOCAL, "NaCl (wt%)", "3.5", "chloride_mol_l", 0.612),
        (LOCAL, "Test temp", "RT", "temperature_c", 25),
        ("tensile", "0.2% proof stress (kgf/mm²)", "30", "yield_strength_mpa", 294.2),
        ("oxidation", "Mass gain (mg cm-2)", "1.5", "weight_gain_mg_dm2", 150),
        ("oxidation", "Δm (g/m²)", "1.5", "weight_gain_mg_dm2", 15),
        ("oxidation", "t (days)", "10", "exposure_h", 240),
        ("oxidation", "P (psi)", "3626", "pressure_mpa", 25),
        ("exposure_test", "Stress (% AYS)", "90", "stress_ratio", 0.9),
        ("exposure_test", "Hardness (HV)", "280", "hardness_hv", 280),
        ("exposure_test", "HRC", "28", "hardness_hrc", 28),
        ("exposure_test", "pH2S (psi)", "5", "h2s_bar", 0.34474),
    ],
)
def test_a_header_gives_its_column_and_unit(kind, header, text, column, value):
    assert read({header: [text]}, kind)[column][0] == pytest.approx(value, rel=2e-3)


@pytest.mark.parametrize(
    ("kind", "header", "code", "named"),
    [
        (CRACK, "Yield strength (MPa)", "ambiguous-header", "yield_strength_25c_mpa"),
        (CRACK, "Conductivity (µS/cm)", "ambiguous-header", "conductivity_25c_us_cm"),
        (CRACK, "pH", "ambiguous-header", "ph_25c"),
        (CRACK, "pH300", "ambiguous-header", "ph_25c"),
        (CRACK, "YS at 288 °C (MPa)", "ambiguous-header", "yield_strength_25c_mpa"),
        (CRACK, "ph", "ambiguous-header", "ph_25c"),
        (CRACK, "B", "ambiguous-header", "thickness_mm"),
        (CRACK, "W", "ambiguous-header", "w_wt_pct"),
        (CRACK, "H3BO3 (ppm)", "ambiguous-header", "ppm as B"),
        (CRACK, "Temperature", "missing-unit", "--unit 'Temperature=°C'"),
        (CRACK, "ECP (mV)", "missing-unit", "electrode"),
        (CRACK, "CGR (mm/cycle)", "unknown-unit", "mm/cycle"),
        (LOCAL, "Epit (mV Ag/AgCl)", "missing-unit", "filling solution"),
        (CRACK, "-ECP (mV SHE)", "ambiguous-header", "minus sign"),
        (CRACK, "CGR x 10^7 (mm/s)", "unknown-unit", "x 10^7"),
        ("oxidation", "Weight gain (?g/cm2)", "unknown-unit", "?g/cm2"),
        ("exposure_test", "SCC (1 = pass; 0 = fail)", "ambiguous-header", "tables.words"),
        ("exposure_test", "Stress ratio (σ/UTS)", "ambiguous-header", "over yield strength"),
        ("exposure_test", "pH2S (psig)", "unknown-unit", "convert the figures to bar"),
        (LOCAL, "Cl (m)", "unknown-unit", "chloride_mol_l"),
        ("oxidation", "Weight gain (g/m2 h)", "unknown-unit", "g/m2 h"),
    ],
)
def test_a_header_with_two_readings_or_no_unit_stops(kind, header, code, named):
    message = codes({header: ["7"]}, kind)
    assert f"[{code}]" in message
    assert named in message


def test_a_bare_letter_among_elements_is_an_element():
    rows = read({"Cr": [18], "W": [0.1], "B": [0.002], "P": [0.02]}, CRACK)
    assert rows.loc[0, ["w_wt_pct", "b_wt_pct", "p_wt_pct"]].tolist() == [0.1, 0.002, 0.02]


def test_a_near_match_is_only_a_suggestion(ws, write):
    outcome = ws.ingest(write("Temprature (C),Weight gain (mg/dm2)\n500,30"), "oxidation")
    (suggestion,) = [f for f in outcome.findings if f.code == "near-match"]
    assert "Temprature (C)=temperature_c" in suggestion.fix
    assert ws.query("select temperature_c from oxidation").iloc[0].isna().all()


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_every_column_is_known_by_its_name_and_heading(kind):
    for column in (column for column in kind.columns.values() if not column.computed):
        for header in (column.name, column.heading):
            assert column in [m.column for m in headers.meanings([header], kind)], header


WORDS = [
    "K",
    "CGR",
    "log",
    "(",
    ")",
    "[",
    "/",
    "10^-7",
    "mm/s",
    "1000/T",
    "mV",
    "SCE",
    "%",
    "max",
    "\n",
    " ",
    "e",
    "in",
]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=7).map("".join))
def test_any_header_or_unit_is_read_or_not_without_raising(text):
    kind = KINDS[CRACK]
    assert all(m.column.name in kind.columns for m in headers.meanings([text, text[:3]], kind))
    for name in ("temperature_c", "cgr_mm_s", "ecp_v_she", "oxygen_ppb"):
        quantity = kind.columns[name].quantity
        if unit := units.parse_unit(text, quantity):
            assert isinstance(units.describe(unit, quantity), str)


def test_names_that_only_look_like_elements_are_not_read():
    rows = read({"S/N": [1], "YS (MPa)": [200], "n": [0.35]}, "tensile")
    assert rows[["sn_wt_pct", "n_wt_pct"]].isna().all(axis=None)


@pytest.mark.parametrize(
    ("title", "below", "column"),
    [
        ("Heat treatment", "Temperature (C)", "temperature_c"),
        ("Oxide composition (wt%)", "Cr", "cr_wt_pct"),
        ("Predicted", "UTS (MPa)", "tensile_strength_mpa"),
    ],
)
def test_a_group_title_can_take_a_name_away(write, title, below, column):
    rows = read(write(f"Alloy,{title},Tensile\n,{below},YS (MPa)\n316,60,250"), "tensile")
    assert rows[[column, "heat_treatment"]].isna().all(axis=None)
    assert rows["yield_strength_mpa"][0] == 250


def test_the_column_with_grades_is_the_alloy():
    assert read({"Material": ["Stainless"], "Alloy": ["SS304"]}, "tensile")["alloy"][0] == "304"


@pytest.mark.parametrize("header", ["Temperat. (C)", "Autoclave temperature (C)"])
def test_a_shortened_or_lengthened_name_is_suggested(header):
    assert headers.near_match(header, KINDS["oxidation"]).name == "temperature_c"
