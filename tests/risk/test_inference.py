"""Training, asking, comparing and explaining, as a user does."""

import io
import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyagrum
import pytest
from risk.made_up import as_table, sour_tests

import sccdb
from sccdb import DataError, UsageError
from sccdb.physics import sour
from sccdb.physics.base import Range
from sccdb.web import export
from sccdb.workspace import modelling
from sccdb.zoo import folds

ROWS = sour_tests()
STORED = Path(__file__).parents[1] / "formats" / "v2" / "models" / "example"
LOGISTIC = {"model": "logistic", "settings": {"imputer": "mean"}}
INF = np.inf


@pytest.fixture(scope="module")
def stocked(empty_workspace, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sour")
    as_table(ROWS).to_csv(folder / "made-up.csv", index=False)
    study = sccdb.open(shutil.copytree(empty_workspace, folder / "study"))
    study.ingest(folder / "made-up.csv", "exposure_test")
    study.train("sour_service")
    return study


@pytest.fixture(scope="module")
def model(stocked):
    return stocked.model("sour_service")


@pytest.fixture
def ws(stocked, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return sccdb.open(shutil.copytree(stocked.root, tmp_path / "study"))


def chance(result, outcome="scc"):
    return result.answer.set_index("outcome").probability[outcome]


def test_the_card_scores_both_outcomes_beside_the_majority_class(stocked, model):
    heat = model.card["scores"]["heat"]
    assert heat["brier"] < 0.8 * heat["brier_of_baseline"] and heat["skill_lower"] > 0
    assert heat["network"]["pitting"]["rows"] == ROWS.pitting.count()
    assert "Majority class" in str(model) and "not shown" not in str(model)
    assert stocked.models().unseen_heat_auc[0] == heat["auc"]
    board = stocked.held_out(model).leaderboard.set_index(["outcome", "model"])
    assert board.brier["scc", "blend"] == heat["brier"] and board.auc["scc", "majority"] == 0.5


@pytest.mark.parametrize(
    "given",
    [
        {"pH2S": "2 to 50 kPa", "PRE": "above 40", "T": "176 °F"},
        {"h2s_bar": (0.02, 0.5), "pre": (40, None), "temperature_c": 80},
        {"H2S": "0.26 ± 0.24 bar", "PREN": "≥40", "temperature": "353.15 K"},
    ],
)
def test_evidence_means_the_same_however_it_is_written(model, given):
    result = model.infer(given)
    assert result.given == {"temperature_c": "80 °C", "h2s_bar": "0.02 to 0.5 bar", "pre": "> 40"}
    near = ROWS[
        ROWS.h2s_bar.between(0.02, 0.5) & (ROWS.pre >= 40) & ROWS.temperature_c.between(60, 100)
    ]
    answer = result.answer.iloc[0]
    assert (result.real_tests_near, answer.of_them_yes) == (len(near), near.scc.sum())
    assert answer.lower < answer.probability < answer.upper
    assert result.iso == "depends on chloride" and "not a compliance check" in result.notes[-1]


def test_forward_answers_follow_the_planted_effects_and_agree_with_predict(model):
    mild = {
        "temperature_c": 80,
        "h2s_bar": 0.03,
        "chloride_ppm": 2000,
        "stress_ratio": 0.6,
        "pre": 42,
    }
    harsh = mild | {"h2s_bar": 2, "chloride_ppm": 1e5, "stress_ratio": 1.2, "pre": 35}
    asked = [model.infer(mild), model.infer(harsh)]
    assert chance(asked[0]) < 0.1 and chance(asked[1]) > 0.9
    predicted = model.predict(pd.DataFrame([mild, harsh]))
    assert predicted.network_pitting.tolist() == pytest.approx(
        [chance(r, "pitting") for r in asked]
    )
    assert predicted.assumed.tolist() == ["ph is blank"] * 2
    assert chance(model.infer({"pitting": True})) > chance(model.infer()) + 0.1


def test_backward_answers_obey_bayes_rule(model):
    result = model.infer({"SCC": "no cracking"})
    states = result.tables["conditions"].query("node == 'h2s_bar'")
    forward = [1 - chance(model.infer({"h2s_bar": (s.low, s.high)})) for s in states.itertuples()]
    expected = states.prior * forward / (1 - chance(model.infer()))
    assert states.probability.tolist() == pytest.approx(expected.tolist())
    assert result.backward and result.outcomes == ["pitting"]
    assert result.real_tests_near == (~ROWS.scc).sum()


def test_what_lies_outside_the_tests_or_has_no_effect_is_said(model):
    inside, beyond = (
        model.infer({"H2S": f"{bar} bar", "T": "90 °C", "exposure_h": 720}) for bar in (4, 40)
    )
    assert inside.in_domain and "h2s_bar = 40 is outside" in beyond.reason
    assert beyond.real_tests_near == 0 and beyond.answer.lower[0] < inside.answer.lower[0] - 0.1
    notes = " ".join(inside.notes)
    assert "showed none: temperature_c" in notes and "alone: exposure_h" in notes
    assert model.infer({"alloy": "SAF 2507"}).evidence["pre"].low == ROWS.pre[ROWS.pre > 40].min()
    assert model.infer({"H2S": "1000 ppmv", "pressure": "200 bar"}).given == {"h2s_bar": "0.2 bar"}
    assert "alone: h2s_mol_pct" in model.infer({"H2S": "1000 ppmv"}).notes[0]
    assert not model.infer({"alloy": "316L", "PRE": 35}).in_domain


def test_pre_is_not_computed_without_nitrogen_and_a_contradiction_is_said(model):
    partial = model.infer({"Cr": 25, "Mo": 3.8, "H2S": "1 psi", "chloride_ppm": 5e4})
    assert partial.iso == "depends on PRE" and "N is unknown" in " ".join(partial.notes)
    assert list(partial.given) == ["h2s_bar", "chloride_ppm"]
    assert "Check the PRE: 44 is used" in model.infer({"alloy": "2205", "PRE": 44}).notes[0]
    assert "Check" not in " ".join(model.infer({"alloy": "2205", "PRE": 35}).notes)


def test_a_node_whose_arcs_carry_nothing_is_said_to_have_no_effect(ws):
    settings = {"require": ["h2s_bar->ph", "temperature_c->ph"], "forbid": ["scc->ph"]}
    found = ws.train("sour_service", "bayesian-network", settings=settings, validate=False)
    notes = " ".join(found.infer({"T": "80 °C", "H2S": "0.1 bar"}).notes)
    assert "showed none: temperature_c." in notes


def test_a_model_without_pre_says_so_and_still_gives_the_iso_verdict(ws):
    asked = {"features": ["h2s_bar", "stress_ratio"], "validate": False}
    found = ws.train("sour_service", "bayesian-network", **asked)
    result = found.infer({"alloy": "2507", "PRE": "41-44", "H2S": "1 psi", "Cl": "15 wt%"})
    assert result.iso == "beyond" and result.given["pre"] == "41 to 44"
    assert "not in any probability: alloy, pre, chloride_ppm." in " ".join(result.notes)
    assert result.real_tests_near == found.infer({"H2S": "1 psi"}).real_tests_near > 0
    with pytest.raises(UsageError, match="by name"):
        found.infer("H2S=1 psi")


def test_an_iso_limit_beyond_the_map_is_not_drawn_along_its_edge(ws):
    asked = {"where": "h2s_bar < 0.15 AND chloride_ppm < 1e5", "validate": False}
    result = ws.train("sour_service", "bayesian-network", **asked).infer(risk_map=True)
    lines = dict(export.figures(result))["risk_map"].axes[0].lines
    assert {line.get_label().split(", ")[1]: len(line.get_xdata()) for line in lines} == {
        "standard duplex": 2,
        "super duplex (off the map)": 0,
    }


@pytest.mark.parametrize(
    ("pre", "h2s", "chloride", "verdict"),
    [
        ((35, 35), (0.02, 0.02), None, "within"),
        ((35, 40), (0.021, 1), None, "beyond"),
        ((40, 40), (0.1, 0.1), (1e3, 1e3), "beyond"),
        ((40, 45), (-INF, 0.2), (1e3, 1e5), "within"),
        # 120 g/L of chloride is 106,500 ppm by mass.
        ((42, 42), (0.1, 0.1), (11e4, 12e4), "within, unless the chloride limit is in mg/L"),
        ((35, 35), (0.01, 0.01), (11e4, 12e4), "within"),
        ((42, 42), (0.1, 0.1), (12e4, INF), "beyond"),
        ((35, 35), (sour.STANDARD_DUPLEX_H2S_BAR, INF), None, "beyond"),
        ((-INF, 30), (0.01, 0.01), None, "no limit for this PRE"),
        ((45, INF), (0.01, 0.01), (1e3, 1e3), "no limit for this PRE"),
        ((30, 30), (0.01, 0.01), None, "within"),
        ((-INF, 35), (0.01, 0.01), None, "within for PRE 30 to 45"),
        (None, (0.01, 0.01), (1e3, 1e3), "within for PRE 30 to 45"),
        ((40, INF), (0.1, 0.1), (13e4, 13e4), "beyond"),
        ((40, INF), (0.02, 0.5), (1e3, 1e3), "partly beyond"),
        ((42, 50), (0.1, 0.1), (1e3, 1e3), "within for PRE 30 to 45"),
        (None, (0.1, 0.1), (1e3, 1e3), "depends on PRE"),
        (None, (0.5, 0.5), None, "beyond"),
        ((46, 46), (0.01, 0.01), None, "no limit for this PRE"),
    ],
)
def test_the_iso_verdict_on_ranges(pre, h2s, chloride, verdict):
    assert sour.iso_15156_verdict(*(s and Range(*s) for s in (pre, h2s, chloride))) == verdict


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["H2S=0.5"], "unit"),
        (["H2S=5 °C"], "H2S"),
        (["H2S=0.5-0.02 bar"], "downwards"),
        (["pH=3-40"], "pH"),
        (["chloride=10,000 ppm"], "may be 10000 or 10"),
        (["sulfur dioxide=3"], "nothing that this model knows"),
        (["PRE"], "in quotes"),
        (["T!=80 °C"], "what a value is not"),
        (["PRE>35", "PRE<40"], "given twice"),
        (["H2S=1 bar", "h2s_bar=2"], "h2s_bar"),
        (["scc=maybe"], "yes, no"),
        (["alloy=S32550"], "Give its PRE"),
        (["--vary", "chloride_ppm=1000,10000"], "two values or more"),
        (["--vary", "H2S=1 bar; 2 bar", "--vary", "h2s_bar=3; 4"], "varied twice"),
        (["H2S=0.01-1 mol%", "pressure=100 bar"], "give the range of h2s_bar itself"),
        (["--vary", "H2S=1 mol%; 2 mol%", "--vary", "pressure=9 bar; 99 bar"], "changes nothing"),
        (["--axes", "ph,scc"], "Cannot map"),
    ],
)
def test_doubtful_evidence_is_refused(scc, arguments, words):
    status, out, err = scc("infer", "sour_service", *arguments)
    assert (status, out) == (2, "") and words in err


def test_scenarios_from_a_file_combine_with_what_is_given_and_varied(scc, write, model):
    path = write("""
        Well;pH2S (psi);Chloride (ppm)
        =A1;0,3;<5000
        B;3-30;
    """)
    arguments = ["chloride=5 wt%", "--scenarios", path, "--vary", "PRE=35-40; >40"]
    status, out, err = scc("infer", "sour_service", *arguments, "--format", "csv")
    table = pd.read_csv(io.StringIO(out))
    assert status == 0 and table.Well.tolist() == ["'=A1", "'=A1", "B", "B"], err
    assert table.iso_15156.tolist() == ["within", "within for PRE 30 to 45", "beyond", "beyond"]
    alone = model.infer({"H2S": "3-30 psi", "chloride_ppm": 50_000, "pre": ">40"})
    assert table.scc_probability[3] == pytest.approx(chance(alone))
    assert table.real_tests_near[3] == alone.real_tests_near
    figure = dict(export.figures(model.infer(scenarios=path)))["scenarios"]
    assert figure.axes[0].get_yticklabels()[1].get_text().startswith("Well B; H2S")


def test_a_share_of_the_gas_is_used_with_each_pressure_varied(model):
    result = model.infer({"H2S": "1 mol%", "pitting": 1}, vary={"pressure": ["10 bar", "90 bar"]})
    assert result.tables["scenarios"].h2s_bar.tolist() == ["0.1 bar", "0.9 bar"]
    assert result.given == {"pitting": "yes"} and "Not used" not in " ".join(result.notes)


def test_a_maps_axes_take_the_usual_names(model):
    assert model.infer(risk_map=["H2S", "Cl"]).map_axes == ("h2s_bar", "chloride_ppm")


def test_the_map_has_each_cells_answer_the_iso_limit_and_the_tests(model):
    result = model.infer({"PRE": ">40"}, risk_map=True)
    cells = result.tables["map"]
    cell = cells.iloc[17]
    ranges = {n: (cell[f"{n}_low"], cell[f"{n}_high"]) for n in ("h2s_bar", "chloride_ppm")}
    assert cell.scc_probability == pytest.approx(chance(model.infer(ranges | {"PRE": ">40"})))
    assert cells.scc_tests.sum() == len(result.tables["map_tests"]) == (ROWS.pre >= 40).sum()
    axes = dict(export.figures(result))["risk_map"].axes[0]
    (limit,) = (line for line in axes.lines if "ISO" in line.get_label())
    x, y = limit.get_xydata()[1].round().astype(int)
    ticks = [[text.get_text() for text in a.get_ticklabels()] for a in (axes.xaxis, axes.yaxis)]
    assert (ticks[0][x], ticks[1][y]) == ("0.207", "120 000")


def test_explaining_writes_the_network_and_its_bif_gives_the_same_answer(scc, model, tmp_path):
    status, out, err = scc("explain", "sour_service", "--only", "network", "--out", "net")
    assert status == 0 and "kl_bits" in out, err
    assert {"network.png", "effects.csv"} < {path.name for path in (tmp_path / "net").iterdir()}
    net = pyagrum.loadBN(str(tmp_path / "net" / "network.bif"))
    theirs = pyagrum.getPosterior(net, target="scc", evs={"stress_ratio": "from_0p9_to_1"})[1]
    assert chance(model.infer({"stress_ratio": "0.9-1"})) == pytest.approx(theirs, abs=1e-4)


def test_shap_values_sum_to_the_log_odds_and_a_sweep_gives_probabilities(stocked, model):
    found = stocked.explain(model, parts="shap", sweeps="h2s_bar")
    values = found.tables["shap_values"]
    assert values.filter(like="shap_").sum(axis=1).add(values.base).tolist() == pytest.approx(
        values.prediction.tolist()
    )
    assert set(found.tables["shap_importance"].feature[:2]) == {"h2s_bar", "stress_ratio"}
    sweep = found.tables["sweep_h2s_bar"].probability
    assert 0 < sweep.iloc[0] < sweep.iloc[-1] - 0.4 < 0.6


def test_permutation_and_stepwise_explanations_are_in_probabilities(ws):
    found = ws.train("sour_service", validate=False, **LOGISTIC)
    result = ws.explain(found, parts=["permutation", "stepwise"])
    shuffled, steps = result.tables["permutation"], result.tables["stepwise"]
    assert set(shuffled.feature[:2]) == {"h2s_bar", "stress_ratio"}
    assert shuffled.scale[0] == "probability of SCC"
    assert steps.scc.iloc[-1] == pytest.approx(
        found.predict(pd.DataFrame([result.start])).probability[0]
    )


def test_comparing_draws_roc_reliability_and_confusion(stocked):
    result = stocked.compare("sour_service", "logistic")
    assert result.leaderboard.model.tolist() == ["logistic", "majority"]
    assert list(dict(export.figures(result))) == ["leaderboard", "roc", "reliability", "confusion"]


def test_imputers_are_compared_on_the_same_hidden_values(stocked, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    result = stocked.compare("sour_service", imputers=True)
    hidden = result.tables["imputed"].dropna(subset="true").groupby("imputer").record_id.agg(set)
    assert hidden["iterative"] == hidden["mean"] and 40 < len(hidden["mean"]) < 90
    # Nothing predicts this pH, so an error well below its own deviation would be a leak.
    assert result.leaderboard.rmse.between(0.85, 1.15).all()
    assert any("gain is left out" in note for note in result.notes)
    assert list(dict(export.figures(result))) == ["distributions", "hidden_values"]


def test_a_views_own_yes_or_no_is_a_target_and_what_gives_it_away_is_no_feature(ws):
    (ws.views_dir / "attack.sql").write_text(
        "SELECT record_id, stress_ratio, ln(h2s_bar) AS sourness, scc::INT AS failed,"
        " 2 * scc::INT + ph / 10 AS damage FROM sour_service",
        encoding="utf-8",
    )
    asked = {"view": "attack", "target": "failed", "validate": False}
    found = ws.train(**asked, model="bayesian-network", features=["stress_ratio", "sourness"])
    observed = ROWS.scc[np.log(ROWS.h2s_bar) < -3].mean()
    assert chance(found.infer({"sourness": "<-3"}), "failed") == pytest.approx(observed, abs=0.08)
    assert "not cross-validated" in " ".join(found.infer().notes)
    with pytest.raises(UsageError, match="tells every yes"):
        ws.train(**asked, features=["damage"])


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"features": ["pitting"]}, UsageError, "once the test has run"),
        ({"model": "catboost"}, UsageError, "bayesian-network"),
        ({"model": "logistic", "target": "ph"}, UsageError, "this target is a number"),
        ({"transform": "log10"}, UsageError, "no transform"),
        ({"settings": {"imputer": "knn"}}, UsageError, "iterative, gain"),
        ({"where": "NOT scc OR heat_label = 'H1'"}, DataError, "yes in only 1 of the"),
    ],
)
def test_refusals(stocked, options, error, words):
    with pytest.raises(error, match=words):
        stocked.train("sour_service", **options)


def test_rows_from_a_release_are_scored_on_its_folds_and_name_it(ws, monkeypatch):
    store, chosen = ws._select(None, "sour_service")
    frozen = pd.factorize(chosen.rows.fold_group)[0] % 2
    chosen.rows[folds.FROZEN] = frozen
    chosen.release = {"title": "Made up", "version": "1.0", "sha256": "ab" * 32}
    monkeypatch.setattr(modelling.Modelling, "_select", lambda *request: (store, chosen))
    found = ws.train("sour_service", **LOGISTIC)
    assert found.held_out().fold.tolist() == frozen.tolist()
    for text in (str(found), " ".join(ws.compare("sour_service", "logistic").notes)):
        assert "Made up, version 1.0" in text and "ab" * 32 in text
    with pytest.raises(UsageError, match="no Bayesian network"):
        found.infer()


def test_a_stored_version_2_model_answers_as_it_did_and_counts_no_simulated_test_as_real():
    stored = sccdb.load_model(STORED)
    assert json.loads((STORED / "model.json").read_bytes())["format"] == 2
    well = {"temperature_c": 80, "h2s_bar": 0.5, "chloride_ppm": 2e4, "stress_ratio": 0.9}
    answer = stored.predict(pd.DataFrame([well])).iloc[0]
    assert answer[["probability", "lower", "upper"]].tolist() == pytest.approx(
        [0.58818, 0.059749, 0.96979], rel=1e-4
    )
    result = stored.infer({"H2S": "0.02-0.5 bar"})
    assert result.answer.probability.tolist() == pytest.approx([0.43293, 0.68214], rel=1e-4)
    assert result.real_tests_near == 0 < result.simulated_tests_near
    assert result.answer.simulated.all()


def test_the_real_crevice_table_is_read_rightly_and_no_false_skill_is_claimed(ws, real_data):
    if not (path := real_data / "crevice-stainless" / "data.xlsx").is_file():
        pytest.skip("The mirror lacks crevice-stainless.")
    ws.ingest(path, "exposure_test", columns={"Model_ID": "alloy"}, skip_invalid=True)
    read = ws.query(
        "FROM exposure_test WHERE source_id = 'data' ORDER BY split_part(record_id, ':', 3)::INT"
    )
    raw = pd.read_excel(path, engine="calamine").query("Cl_Concentration_gL < 600")
    assert read.crevice.tolist() == raw.Corrosion_Crevice_Occurred.astype(bool).tolist()
    expected = raw[["Cr", "PREN", "pH", "Temperature_C"]].assign(
        ppb=1000 * raw.DO_Concentration_mgL
    )
    found = read[["cr_wt_pct", "pre", "ph", "temperature_c", "oxygen_ppb"]]
    assert found.to_numpy(float) == pytest.approx(expected.to_numpy(float), nan_ok=True)
    # By mass, so below the figure for a litre by the density of the brine.
    density = (1000 * raw.Cl_Concentration_gL.to_numpy() / read.chloride_ppm).dropna()
    assert density.between(0.99, 1.2).all()
    card = ws.train("exposure_test", "xgboost", "crevice").card
    assert card["scores"]["heat"]["accuracy_of_baseline"] == pytest.approx(300 / 331)
    assert card["scores"]["heat"]["skill_lower"] < 0 < card["scores"]["row"]["skill_lower"]
