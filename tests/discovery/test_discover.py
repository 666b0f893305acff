"""`scc discover`, and the paper's own formula and figures."""

import json

import numpy as np
import pandas as pd
import pytest
from discovery.planted import R, arrhenius, coupons

import sccdb
from sccdb.physics import oxidation
from sccdb.workspace.selection import select
from sccdb.zoo.dataset import Dataset
from sccdb.zoo.discovery import tclr
from sccdb.zoo.discovery.trial import FORMULA, LAW, XGBOOST, trial
from sccdb.zoo.folds import splits
from sccdb.zoo.trained import Recipe

STEEL = {"cr_wt_pct": 8.895, "v_wt_pct": 0.202, "si_wt_pct": 0.235, "ni_wt_pct": 0.121}
POINT = pd.DataFrame([STEEL | {"mn_wt_pct": 0.401, "temperature_c": 500, "exposure_h": 500}])


@pytest.fixture
def aluminised(ws, tmp_path):
    """Aluminium, which the task does not list, matters; half of the analyses omit it."""
    rows = coupons(lambda r: arrhenius(r) - 1.5 * r.si_wt_pct * (r.index >= 30), heats=10)
    rows["al_wt_pct"] = rows.pop("si_wt_pct").where(rows.index >= 30)
    rows = rows.drop(columns=["fold_group", "mn_wt_pct"]).rename(columns={"heat_id": "heat_label"})
    rows.to_csv(tmp_path / "coupons.csv", index=False)
    ws.ingest(tmp_path / "coupons.csv", "oxidation")
    return ws


def test_discover_prints_saves_and_draws(aluminised, scc, tmp_path):
    out = tmp_path / "out"
    status, text, said = scc(
        "discover", "scw_oxidation", "--base", "al", "--name", "mine", "--out", out
    )
    assert status == 0, said
    assert text.startswith("ln(y) = a - Q/(R*T) + m*ln(t)\n") and "*Al\n" in text
    assert r"\ln y &= a - \frac{Q}{R \, T}" in text and "al_wt_pct" in said
    pictures = "equation parity selection screening pure_shap tree_Q tree_m leaves_Q leaves_m"
    assert {path.stem for path in out.glob("*.png")} >= set(pictures.split())
    scores = pd.read_csv(out / "scores.csv", index_col="model")
    assert scores.rmse["formula"] < 0.5 * scores.rmse[["arrhenius", "xgboost"]].min()
    leaves = pd.read_csv(out / "leaves.csv").query("of == 'm' and status == 'linear'")
    assert leaves.value.median() == pytest.approx(0.4, abs=0.05)

    model = aluminised.model("mine")
    assert model.card["scores"]["heat"]["r2"] == pytest.approx(scores.r2["formula"])
    card = scc("models", "mine")[1]
    assert all(line in card for line in pd.read_csv(out / "equation.csv").equation)
    new = POINT[["temperature_c", "exposure_h", "cr_wt_pct"]].assign(al_wt_pct=0.5)
    answer = model.predict(new).iloc[0]
    assert answer.lower < np.exp(arrhenius(new).iloc[0] - 0.75) < answer.upper < 2 * answer.lower
    shap = aluminised.explain(model, parts="shap").tables["shap_importance"].set_index("feature")
    assert shap.mean_abs_shap["al_wt_pct"] > 0.1 and shap.mean_abs_shap["cr_wt_pct"] == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--base", "Xx"], "an element's symbol"),
        (["--base", "Co"], "Co does not vary"),
        (["--base", "Cr", "--feature", "exposure_h"], "cr_wt_pct is not a feature"),
        (["--constants", "2"], "at least 3 constants"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(aluminised, scc, tmp_path, options, message):
    status, _, said = scc("discover", "scw_oxidation", "--out", tmp_path / "out", *options)
    assert (status, message in said) == (2, True), said
    assert not list(aluminised.models_dir.iterdir())


def test_the_published_formula_gives_no_number_near_a_pole(scc, tmp_path):
    rows = POINT.merge(pd.DataFrame({"oxygen_ppb": [8, 14.1, 770]}), how="cross")
    rows.to_csv(tmp_path / "rows.csv", index=False)
    answers = json.loads(scc("predict", "cao-2022", tmp_path / "rows.csv", "--format", "json")[1])
    assert [row["median"] for row in answers] == [pytest.approx(222.2, abs=0.05), None, None]
    assert [(row["in_domain"], "pole" in row["reason"]) for row in answers[1:]] == [
        (False, True)
    ] * 2
    assert "cao-2022" in scc("models")[1]


def test_the_published_formula_has_one_quantile_and_its_own_pressures():
    model, rows = sccdb.load_model("cao-2022"), POINT.assign(oxygen_ppb=8)
    assert "pressure_mpa" in model.predict(rows.assign(pressure_mpa=1)).reason.iloc[0]
    with pytest.raises(sccdb.UsageError, match="no other quantile"):
        model.predict(rows, quantiles=[0.95])


@pytest.fixture(scope="module")
def real(real_workspace):
    return select(real_workspace, "scw_oxidation")


def test_the_papers_correlation_and_ranges_are_reproduced(real):
    number = real.rows.record_id.str.rpartition(":")[2].astype(int) - 1
    rows = real.rows[~number.isin([5, 67, 88, 89, 99, 184])]
    inputs = {name: rows[name].to_numpy(float) for name in oxidation.CAO_DOMAIN}
    y, fitted = np.log(rows.weight_gain_mg_dm2.to_numpy()), inputs["temperature_c"] < 700
    published = np.log(oxidation.cao_weight_gain_mg_dm2(**inputs, guarded=False))
    assert fitted.sum() == 176
    assert np.corrcoef(published[fitted], y[fitted])[0, 1] == pytest.approx(0.914, abs=5e-4)
    for z, ends in (
        (-1 / (R * (inputs["temperature_c"] + 273.15)), (43.38, 139.18)),
        (np.log(inputs["exposure_h"]), (0.112, 0.71)),
    ):
        slopes = [leaf.slope for leaf in tclr.credible(tclr.grow(z, y, inputs))]
        assert (min(slopes), max(slopes)) == pytest.approx(ends, rel=2e-3)


def test_on_unseen_heats_the_formula_beats_arrhenius_and_xgboost(real):
    folds = splits(Dataset.of(real.problem, real.rows))
    tried = trial(Recipe(FORMULA), real.problem, real.rows, folds)
    assert tried.score(FORMULA)["r2"] > max(0.74, *(tried.score(m)["r2"] for m in (LAW, XGBOOST)))
    assert max(found.equation.constants for found in tried.discoveries) <= 8


def test_the_published_formula_is_compared_with_a_warning_and_not_split_by_shap(real_workspace):
    compared = real_workspace.compare("scw_oxidation", "linear")
    assert "cao-2022" in set(compared.leaderboard.model)
    assert any("was fitted on the table" in note for note in compared.notes)
    with pytest.raises(sccdb.DataError, match="near a pole"):
        real_workspace.explain("cao-2022", parts="shap")
