import shutil

import made_up
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sccdb
from sccdb.schemas import KINDS
from sccdb.workspace import training_choices
from sccdb.workspace.what_if import Case, Form, nearest_tests, units
from sccdb.zoo.published import PUBLISHED

GAIN = "weight_gain_mg_dm2"
OFFERED = [
    (column, unit)
    for column in {c.name: c for kind in KINDS.values() for c in kind.columns.values()}.values()
    for unit in units.choices(column)[1:]
]


@pytest.fixture(scope="module")
def study(empty_workspace, tmp_path_factory):
    folder = tmp_path_factory.mktemp("what-if")
    ws = sccdb.open(shutil.copytree(empty_workspace, folder / "study"))
    made_up.ingest_oxidation(ws, folder)
    ws.ingest(["simulated-pwscc", "quoted-pwscc"])
    for view in ("scw_oxidation", "simulated.pwscc"):
        ws.train(view, validate=False)
    return ws


@pytest.fixture(scope="module")
def oxidation(study):
    return Form(study.model("scw_oxidation"))


@pytest.fixture(scope="module")
def pwscc(study):
    return Form(study.model("simulated.pwscc"))


def curve(name, **values):
    return Case(Form(sccdb.load_model(name)), values)


@given(st.sampled_from(OFFERED), st.floats(0.01, 4))
def test_a_value_survives_any_offered_unit(offer, value):
    column, unit = offer
    assert units.stored(column, units.shown(column, value, unit), unit) == pytest.approx(value)


@pytest.mark.parametrize(
    ("name", "value", "unit", "expected"),
    [
        ("temperature_c", 100, "°F", 212),
        ("cgr_mm_s", 1e-7, "mm/year", 3.15576),
        ("k_mpa_sqrt_m", 10.98843, "ksi√in", 10),
        ("ecp_v_she", -0.23, "mV SHE", -230),
    ],
)
def test_units_agree_with_hand_values(name, value, unit, expected):
    column = KINDS["crack_growth"].columns[name]
    assert units.shown(column, value, unit) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("name", PUBLISHED)
def test_every_published_model_starts_inside_its_domain_and_explains_itself(name):
    case = curve(name)
    assert case.answer["in_domain"] and case.answer[case.target.name] > 0
    parts = case.waterfall()
    total = parts.unscale(parts.waterfall.base + parts.waterfall.values.sum(axis=1).to_numpy())
    line = case.answer["median" if pd.notna(case.answer["median"]) else case.target.name]
    assert total[0] == pytest.approx(line)


def test_the_form_asks_for_the_water_and_computes_its_physics(pwscc):
    sections = {name: field.section for name, field in pwscc.fields.items()}
    assert sections["lithium_ppm"] == sections["hydrogen_ppb"] == "conditions"
    assert sections["ph"] == sections["ecp_v_she"] == "measured"
    # No rule estimates a nickel alloy's strength, so it is asked for.
    assert sections["yield_strength_mpa"] == "conditions"
    start, more = Case(pwscc), Case(pwscc, {"lithium_ppm": 1.5 * pwscc.start["lithium_ppm"]})
    assert start.answer["in_domain"]
    before, after = (case.derived.set_index("name")["value"] for case in (start, more))
    assert after["ph"] > before["ph"] and after["ecp_v_she"] < before["ecp_v_she"]
    assert any("Dissolved oxygen = 1 ppb: as the" in said for said in start.assumed)


def test_a_measured_value_wins_and_is_doubted_if_far(pwscc):
    case = Case(pwscc, {"ecp_v_she": 0.1})
    assert case.derived.set_index("name").loc["ecp_v_she", "origin"] == "reported"
    assert case.row["ecp_v_she"].item() == 0.1
    assert "The water implies -0." in case.warnings[0]


def test_faults_are_said_in_the_forms_words(pwscc, oxidation):
    with pytest.raises(sccdb.DataError, match=r"ECP is needed.*Dissolved \w+ \(ppb\) is unknown"):
        _ = Case(pwscc, {"hydrogen_ppb": None}).answer
    with pytest.raises(sccdb.DataError, match=r"^Cr \(wt%\) would be 120"):
        _ = Case(oxidation, {"cr_wt_pct": 120}).answer
    assert Case(oxidation, {"temperature_c": "1292 °F"}).reasons({"temperature_c": "°F"}) == [
        "Test temperature, 1292 °F, is outside the training rows' range, 752 to 1112 °F"
    ]


def test_a_sweep_gives_what_the_form_would_answer(pwscc):
    known = [{"cgr_mm_s": 3e-7}]
    swept = Case(pwscc, {}, known).sweep({"temperature_c": (300, 340)}, {"temperature_c": "K"})
    point = swept.sweeps["temperature_c",].iloc[10]
    there = Case(pwscc, {"temperature_c": 310}, [pwscc.start | known[0]])
    assert point["temperature_c"] == pytest.approx(583.15)
    assert point["ph"] == pytest.approx(there.row["ph"].item())
    for name in ("median", "lower", "upper"):
        assert point[name] == pytest.approx(there.answer[name], rel=1e-6, abs=0)


def test_impossible_points_of_a_sweep_are_blank(oxidation):
    result = Case(oxidation).sweep({"ni_wt_pct": (0, 100)})
    table = result.sweeps["ni_wt_pct",]
    overfull = table["ni_wt_pct"] + oxidation.start["cr_wt_pct"] > 102
    assert overfull.any() and (table["median"].isna() == overfull).all()
    assert "adds up to" in result.notes[0]


def test_the_waterfall_ends_at_the_prediction_in_the_chosen_unit(oxidation):
    case = Case(oxidation, {"temperature_c": 600})
    result = case.waterfall({GAIN: "mg/cm²"})
    steps = result.waterfall.values.iloc[0]
    assert result.scale == "log10 weight gain (mg/cm²)"
    assert 10 ** (result.waterfall.base + steps.sum()) == pytest.approx(case.answer["median"] / 100)
    assert steps.idxmax() == "temperature_c"


def test_results_narrow_the_interval_of_their_own_heat_only(oxidation):
    new = Case(oxidation).answer
    known = [oxidation.start | {GAIN: 1.5 * new["median"]}]
    table = Case(oxidation, {}, known).narrowing().tables["narrowing"]
    widths = np.log(table["upper"] / table["lower"])
    assert widths[1] < 0.7 * widths[0] and table["median"][1] > 1.3 * new["median"]
    other = {"cr_wt_pct": oxidation.start["cr_wt_pct"] + 0.5}
    assert Case(oxidation, other, known).answer["upper"] == Case(oxidation, other).answer["upper"]


def test_a_crack_at_constant_k_takes_its_length_over_its_rate(pwscc):
    profile = pd.DataFrame({"Depth (in)": [0.1, 0.6], "K (MPa√m)": [30, 30]})
    year = 365.25 * 86400
    # MRP-55's 75th percentile at 325 °C, by hand: 2.67e-9 × 21^1.16 mm/s.
    assert curve("mrp-55").grow(profile).lives["years_to_limit"][1] == pytest.approx(
        12.7 / 9.126e-8 / year, rel=1e-3
    )
    case = Case(pwscc, {"k_mpa_sqrt_m": 30}, [{"cgr_mm_s": 3e-7}])
    assert case.grow(profile).lives["years_to_limit"][0] == pytest.approx(
        12.7 / case.answer["median"] / year, rel=1e-3
    )


def test_the_nearest_tests_are_measured_cited_and_nearest_first(study, oxidation, pwscc):
    case = Case(oxidation, {"temperature_c": 590, "exposure_h": 800, "cr_wt_pct": 11})
    found = nearest_tests(study, case)
    assert found["distance"].is_monotonic_increasing
    assert found.loc[0, ["temperature_c", "exposure_h", "cr_wt_pct"]].tolist() == [600, 900, 11]
    assert found["citation"].str.startswith("Made-up paper").all()
    assert set(nearest_tests(study, Case(pwscc))["source_id"]) == {"quoted-pwscc"}
    assert nearest_tests(study, curve("mrp-115")).empty


def test_a_filter_selects_by_text_that_is_not_run_as_sql(study):
    offered = training_choices.choices(study, "scw_oxidation")
    paper = offered.terms("reference")[0]
    among = {"reference": [paper, "x') OR true --"]}
    where = training_choices.condition(among, {"temperature_c": (None, 500)}, "exposure_h > 100")
    assert offered.targets == [GAIN]
    assert offered.count(GAIN, where) == (8, 4)


def test_a_known_life_or_bound_moves_the_answer_the_right_way(ws, pwscc):
    ws.ingest("simulated-chloride-scc")
    form = Form(ws.train("simulated.chloride_scc", validate=False))
    hours = Case(form).answer["time_to_failure_median_h"]
    run_out = {form.result: 5 * hours, f"{form.result}_bound": ">"}
    assert Case(form, {}, [run_out]).answer["time_to_failure_median_h"] > 2 * hours
    rate = Case(pwscc).answer["median"]
    # A ceiling far above the prediction says next to nothing, where that same rate would.
    ceiling = {"cgr_mm_s": 100 * rate, "cgr_mm_s_bound": "<"}
    assert Case(pwscc, {}, [ceiling]).answer["median"] < 1.1 * rate
