"""Training from views and predicting from tables, through the workspace."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

import sccdb
from sccdb import DataError, UsageError
from sccdb.cli import main
from sccdb.web import export
from sccdb.workspace import yield_model
from sccdb.workspace.selection import select
from sccdb.zoo import card
from sccdb.zoo.dataset import Dataset
from sccdb.zoo.folds import splits
from sccdb.zoo.scores import score
from sccdb.zoo.trained import Recipe
from sccdb.zoo.validation import cross_validate

QUICK = {"model": "linear", "validate": False}
CONDITIONS = pd.DataFrame({"temperature_c": [550.0], "exposure_h": [500.0], "cr_wt_pct": [10.0]})


def made_up_oxidation():
    """Ten heats of six tests. Three results are bounds, and one coupon lost weight."""
    rng = np.random.default_rng(0)
    lines = ["Heat,Cr (wt%),Ni (wt%),Mo (wt%),T (°C),Time (h),Weight gain (mg/dm2)"]
    for heat, offset in enumerate(rng.normal(0, 0.2, 10)):
        for t, hours in [(t, hours) for t in (500, 550, 600) for hours in (100, 1000)]:
            gain = 10 ** (7 - 5000 / (t + 273.15) + offset + rng.normal(0, 0.02)) * hours**0.4
            bound = "<" * (heat < 3 and (t, hours) == (500, 100))
            analysis = f"{8 + heat / 2},{heat % 3 / 2},{heat % 4 / 2}"
            lines.append(f"H{heat},{analysis},{t},{hours},{bound}{gain:.4g}")
    return "\n".join([*lines, "H0,8.0,0.0,0.0,500,10,-5"])


@pytest.fixture(scope="module")
def stocked(empty_workspace, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stocked")
    (folder / "coupons.csv").write_text(made_up_oxidation(), encoding="utf-8")
    study = sccdb.open(shutil.copytree(empty_workspace, folder / "study"))
    study.ingest(folder / "coupons.csv", "oxidation")
    return study.root


@pytest.fixture
def ws(stocked, tmp_path):
    return sccdb.open(shutil.copytree(stocked, tmp_path / "study"))


@pytest.fixture
def view(ws):
    def view(text):
        (ws.views_dir / "mine.sql").write_text(text, encoding="utf-8")
        return "mine"

    return view


def test_train_prints_unseen_heats_first_and_counts_what_it_left_out(ws, scc):
    status, out, _ = scc("train", "scw_oxidation", "--model", "linear")
    assert status == 0
    assert out.index("Unseen heats") < out.index("Random rows")
    assert "1: no weight was gained" in out
    assert "3: a bound, which linear cannot use" in out
    card = json.loads(scc("models", "scw_oxidation", "--format", "json")[1])
    assert (card["rows"], card["heats"], card["sql"]) == (57, 10, "SELECT * FROM scw_oxidation")
    assert card["features"][0]["range"] == [500, 600]
    assert ws.models().name[0] == "scw_oxidation-linear"


def test_a_models_folder_predicts_alone_in_any_units(ws, write, tmp_path):
    model = ws.train("scw_oxidation", **QUICK)
    moved = sccdb.load_model(shutil.move(model.path, tmp_path / "moved"))
    answer = moved.predict(
        write("T (°F),Time (days),Cr (wt%)\n1022,20.8333333,10"), quantiles=[0.75]
    )
    row = answer.loc[2]
    assert row["median"] == pytest.approx(model.predict(CONDITIONS)["median"][0])
    assert row["median"] == pytest.approx(10 ** (7 - 5000 / 823.15) * 500**0.4, rel=0.3)
    assert row.lower < row["median"] < row.q75 < row.upper
    assert "mo_wt_pct is blank" in row.assumed


def test_a_blank_essential_input_is_refused_by_row_and_name(ws, scc, write):
    ws.train("scw_oxidation", name="mine", **QUICK)
    status, out, err = scc("predict", "mine", write("T (°C),Time (h)\n550,100\n550,"))
    assert (status, out) == (1, "")
    assert "exposure_h is missing in row 3" in err


def test_known_results_move_their_own_heat_alone(ws):
    model = ws.train("scw_oxidation", validate=False)
    rows = pd.concat([CONDITIONS] * 2, ignore_index=True).assign(heat_label=["new", "other"])
    rows = rows.assign(ni_wt_pct=0.5, mo_wt_pct=0.5)
    before = model.predict(rows)
    known = (
        rows.head(1).drop(columns="cr_wt_pct").assign(weight_gain_mg_dm2=2 * before["median"][0])
    )
    after = model.predict(rows, known=known)
    assert after.known_tests.tolist() == [1, 0]
    assert after["median"][0] > 1.6 * before["median"][0]
    assert after.upper[0] / after.lower[0] < before.upper[0] / before.lower[0]
    assert after["median"][1] == pytest.approx(before["median"][1], rel=0.02)
    with pytest.raises(DataError, match="No known test is on the heat"):
        model.predict(rows, known=known.assign(heat_label="a third"))
    with pytest.raises(UsageError, match="cannot use known"):
        ws.train("scw_oxidation", **QUICK).predict(rows, known=known)


def test_a_variant_does_not_replace_the_full_model(ws):
    full = ws.train("scw_oxidation", **QUICK)
    part = ws.train("scw_oxidation", where="temperature_c < 600", **QUICK)
    assert ws.model(full.name).card["rows_sha256"] != ws.model(part.name).card["rows_sha256"]
    assert ws.train("scw_oxidation", **QUICK).card == full.card


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"where": "cr_wt_pct < 9"}, DataError, "10 measured rows from 2 distinct heats"),
        ({"view": "pwscc"}, DataError, "scc predict mrp-55"),
        ({"target": "heat_label"}, UsageError, "heat_label is text"),
        ({"view": "nothing"}, UsageError, "no view 'nothing'"),
        ({"features": ["weight_gain_mg_dm2_max"]}, UsageError, "once the test has run"),
        ({"features": ["heat_id"]}, UsageError, "identifies"),
        ({"target": "cr_wt_pct", "features": ["pre"]}, UsageError, "computed from cr_wt_pct"),
        ({"name": "../elsewhere"}, UsageError, "cannot be called"),
        ({"hold_out": "alloy"}, UsageError, "Cannot hold out"),
    ],
)
def test_refusals(ws, options, error, words):
    with pytest.raises(error, match=words):
        ws.train(**{"view": "scw_oxidation", **QUICK, **options})
    assert not list(ws.models_dir.glob("*/"))


def test_nothing_computed_from_the_target_is_a_feature(ws, view):
    assert not {"pre", "cr_equivalent"} & set(select(ws, "oxidation", "cr_wt_pct").problem.names)
    mine = view(
        "SELECT record_id, exposure_h, weight_gain_mg_dm2, ln(weight_gain_mg_dm2) AS sly,"
        " weight_gain_mg_dm2 AS temperature_c FROM scw_oxidation"
    )
    chosen = select(ws, mine)
    assert chosen.problem.names == ["exposure_h"]
    assert (chosen.rows.fold_group.nunique(), chosen.bounded.sum()) == (10, 3)
    with pytest.raises(UsageError, match="same order"):
        select(ws, mine, features=["sly"])


def test_a_users_view_declares_its_own_problem(ws, view):
    mine = view(
        "-- target: rate\n-- features: temperature_c, root_time\n-- transform: log10\n"
        "SELECT record_id, temperature_c, sqrt(exposure_h) AS root_time,"
        " weight_gain_mg_dm2 / exposure_h AS rate FROM scw_oxidation"
    )
    model = ws.train(mine, **QUICK)
    assert model.card["left_out"] == {
        "weight_gain_mg_dm2 is a bound, and the view has no rate_bound": 3
    }
    rate = model.predict(CONDITIONS.assign(root_time=10))["median"][0]
    assert rate == pytest.approx(10 ** (7 - 5000 / 823.15) * 100**-0.6, rel=0.3)
    with pytest.raises(UsageError, match="Add record_id"):
        ws.train(view("SELECT temperature_c, weight_gain_mg_dm2 FROM oxidation"), **QUICK)


def test_a_test_that_is_ruled_out_is_left_out_of_any_view(ws, view):
    with (ws.raw_dir / "coupons" / "source.toml").open("a", encoding="utf-8") as descriptor:
        descriptor.write('\n[[tables.rulings]]\nrows = [12]\nverdict = "out"\nreason = "Spalled"\n')
    ws.ingest()
    for name in (
        "oxidation",
        view("SELECT record_id, exposure_h, weight_gain_mg_dm2 FROM oxidation"),
    ):
        chosen = select(ws, name)
        assert {"coupons:11", "coupons:12"} & set(chosen.rows.record_id) == {"coupons:11"}
        assert chosen.left_out["ruled out by the curator"] == 1


def test_only_the_tests_that_where_selects_are_counted_as_left_out(ws):
    assert select(ws, "scw_oxidation", where="exposure_h < 500").left_out == {
        "no weight was gained": 1
    }
    assert not select(ws, "scw_oxidation", where="scw_oxidation.exposure_h > 500 -- long").left_out


def test_cards_tell_a_corrected_table_from_the_same_one(ws):
    chosen = select(ws, "scw_oxidation")
    digest = ws.train("scw_oxidation", **QUICK).card["tests_sha256"]
    other = ws.train("scw_oxidation", features=["temperature_c"], validate=False)
    assert other.card["tests_sha256"] == digest == card.tests_digest(chosen.problem, chosen.rows)
    for name in ("weight_gain_mg_dm2", "cr_wt_pct"):
        corrected = chosen.rows.copy()
        corrected.loc[7, name] += 1
        assert card.tests_digest(chosen.problem, corrected) != digest


def test_a_header_that_was_not_read_is_named_in_an_answer_and_in_a_refusal(ws):
    model, asked = ws.train("scw_oxidation", **QUICK), CONDITIONS.assign(Colour="blue")
    assert "Not read: 'Colour'" in model.predict(asked).attrs["warnings"][-1]
    assert not model.predict(CONDITIONS).attrs["warnings"]
    with pytest.raises(DataError, match="Not read: 'Colour'"):
        model.predict(asked.drop(columns="temperature_c"))


def test_a_damaged_or_newer_model_is_refused(ws):
    path = ws.train("scw_oxidation", **QUICK).path
    (path / "estimator" / "linear.json").write_text("{", encoding="utf-8")
    with pytest.raises(DataError, match=r"linear\.json is missing or has changed"):
        sccdb.load_model(path)
    (path / "model.json").write_text('{"format": 99}', encoding="utf-8")
    with pytest.raises(DataError, match="newer sccdb"):
        sccdb.load_model(path)


def test_catboost_reproduces_the_papers_yield_strength_and_is_worse_on_new_heats(real_workspace):
    chosen = select(real_workspace, "yield_strength")
    problem, rows = chosen.problem, chosen.rows
    random, unseen = (
        score(problem, cross_validate(Recipe("catboost"), problem, rows, folds, intervals=False))
        for folds in (splits(Dataset.of(problem, rows), way) for way in ("row", "heat"))
    )
    assert random["r2"] == pytest.approx(0.944, abs=0.02)
    assert random["mae"] == pytest.approx(7.5, abs=1)
    assert 13 < unseen["mae"] < 20


def test_the_yield_estimate_stops_at_its_temperature_range(tmp_path):
    rows = pd.DataFrame({"temperature_c": np.arange(20.0, 620, 20)})
    yield_model.fit(rows.assign(yield_strength_mpa=260 - 0.2 * rows.temperature_c), tmp_path)
    estimate = yield_model.estimate(tmp_path, pd.DataFrame({"temperature_c": [300, 700, None]}))
    np.testing.assert_allclose(estimate, [200, np.nan, np.nan], rtol=0.01)


@pytest.mark.parametrize(
    ("model", "setting"),
    [
        ("xgboost", "subsample=5"),
        ("xgboost", "max_depth=true"),
        ("xgboost", "max_depth=99999999999"),
        ("xgboost-mi", "learning_rate=0"),
        ("catboost", "learning_rate=5"),
        ("catboost-quantile", "depth=30"),
        ("ngboost", "learning_rate=50"),
        ("ann", "momentum=5"),
        ("linear", "penalty=NaN"),
    ],
)
def test_a_setting_out_of_range_is_refused_by_name(ws, scc, model, setting):
    status, _, err = scc("train", "scw_oxidation", "--model", model, "--setting", setting)
    assert status == 2
    assert f"The setting {setting.partition('=')[0]} takes" in err


def test_a_hold_out_is_not_silently_ignored(ws):
    with pytest.raises(UsageError, match="Choose one"):
        ws.train("scw_oxidation", hold_out="reference", **QUICK)


def test_a_bound_or_range_among_the_conditions_is_listed_as_assumed(ws):
    rows = pd.DataFrame({"T (°C)": ["290-325", "325"], "K (MPa√m)": [">30", "30"]})
    assert ws.predict("mrp-55", rows).assumed.tolist() == [
        "k_mpa_sqrt_m = 30 (given only as a lower bound); "
        "temperature_c = 307.5 (the middle of the range given)",
        "",
    ]


def test_a_views_target_is_not_predicted_from_itself_in_another_unit(ws, view):
    mine = view("-- target: kelvin\nSELECT *, temperature_c + 273.15 AS kelvin FROM scw_oxidation")
    assert "temperature_c" not in select(ws, mine).problem.names
    with pytest.raises(UsageError, match="is kelvin on another scale"):
        select(ws, mine, features=["temperature_c"])


def test_compare_takes_features_as_train_does(scc, tmp_path):
    options = ("--model", "linear", "--feature", "temperature_c,exposure_h")
    assert scc("compare", "scw_oxidation", *options, "--out", tmp_path / "board")[0] == 0


def test_a_models_folder_is_explained_with_no_workspace(ws, tmp_path, monkeypatch):
    shutil.move(ws.train("scw_oxidation", **QUICK).path, tmp_path / "moved")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SCC_WORKSPACE", raising=False)
    with pytest.raises(SystemExit) as stop:
        main(["explain", "moved", "--only", "correlation"])
    assert stop.value.code == 0
    assert (tmp_path / "results/explain-moved/correlation.csv").exists()


def test_iron_makes_room_for_a_swept_element(ws, write):
    lines = ["Heat,Fe (wt%),Ni (wt%),Cr (wt%),T (°C),Time (h),Weight gain (mg/dm2)"]
    for nickel in range(10, 70, 10):
        lines += [f"N{nickel},{80 - nickel},{nickel},20,500,{t},{t / nickel}" for t in (1, 2, 4, 8)]
    ws.ingest(write("\n".join(lines)), "oxidation")
    features = ["exposure_h", "ni_wt_pct", "fe_wt_pct"]
    model = ws.train("oxidation", where="ni_wt_pct > 5", features=features, **QUICK)
    found = ws.explain(model, parts="sweep", sweeps=["ni_wt_pct", "fe_wt_pct"])
    for table in found.sweeps.values():
        np.testing.assert_allclose(table.fe_wt_pct + table.ni_wt_pct, 80)
    assert len(found.sweeps) == 2
    # Beside 20 wt% of chromium there is room for 80 of nickel.
    found = ws.explain(model, parts="sweep", sweeps=[[("ni_wt_pct", "50 wt%", "90 wt%")]])
    table = found.tables["sweep_ni_wt_pct"]
    assert (table["median"].isna() == (table.ni_wt_pct > 80)).all()
    assert len(dict(export.figures(found))) == 1


def test_known_results_reach_no_other_heat(ws):
    model = ws.train("scw_oxidation", validate=False)

    def predict(rows, known):
        at = {"temperature_c": 550, "exposure_h": 500}
        rows, known = pd.DataFrame(rows).assign(**at), pd.DataFrame(known).assign(**at, dm=9)
        reading = {"columns": {"dm": "weight_gain_mg_dm2"}, "units": {"dm": "mg/cm2"}}
        return model.predict(rows, known=known, **reading)

    assert predict({"Alloy": ["T91", "HT9"]}, {"Alloy": ["T91"]}).known_tests.tolist() == [1, 0]
    with pytest.raises(DataError, match="several heats"):
        predict({"Heat": ["A", "B"], "Cr": 9}, {"Cr": [9]})
    with pytest.raises(DataError, match="different heats different names"):
        predict({"Heat": ["A"], "Cr": 9}, {"Heat": ["A"], "Cr": 12})
    answer = predict({"Heat": ["A"], "Cr": 9}, {"Heat": ["A", "A1"]})
    assert "Not used: 1 of 2 known tests" in answer.attrs["warnings"][-1]
    assert answer["median"].item() == pytest.approx(900, rel=0.3)
