"""The parts of a classifier, and what every classifier must do."""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from risk.made_up import PROBLEM, sour_tests
from scipy.special import expit
from sklearn import metrics

from sccdb.zoo import registry
from sccdb.zoo.dataset import feature_frame
from sccdb.zoo.problem import Variable
from sccdb.zoo.risk import imputation, scores
from sccdb.zoo.risk.classifier import heat_scatter, misfit
from sccdb.zoo.risk.model import RiskModel, RiskRecipe
from sccdb.zoo.risk.outcomes import as_analysed, with_outcomes
from sccdb.zoo.risk.oversampling import oversample
from sccdb.zoo.tuning.objective import Objective
from sccdb.zoo.tuning.search import Tuner

MIXED = replace(
    PROBLEM,
    features=(
        *PROBLEM.features,
        Variable("rig", "rig", type="text"),
        Variable("welded", "welded", type="flag"),
    ),
)


def mixed_tests(seed):
    rows, rng = sour_tests(seed=seed), np.random.default_rng(seed)
    return rows.assign(
        rig=rng.choice(["ring", "bend", "tie", None], 400), welded=rng.random(400) < 0.5
    )


def correlated():
    rng = np.random.default_rng(0)
    whole = rng.normal(size=(500, 1)) + 0.3 * rng.normal(size=(500, 4))
    whole = (whole - whole.mean(axis=0)) / whole.std(axis=0)
    return whole, np.where(rng.random(whole.shape) < 0.2, np.nan, whole)


@pytest.mark.parametrize("name", registry.CLASSIFIERS)
def test_a_classifier_learns_and_answers_alike_once_saved(name, tmp_path):
    model, fresh = RiskRecipe(name).fit(MIXED, mixed_tests(0)), mixed_tests(1)
    fresh.loc[0, "rig"], fresh.loc[1, "h2s_bar"] = "never seen", 500.0
    found = model.predict(fresh)
    assert (found.probability - fresh.chance).abs().mean() < 0.12
    assert ((found.lower < found.probability) & (found.probability < found.upper)).all()
    assert fresh.chance.between(found.lower, found.upper).mean() > 0.85
    assert "rig = never seen" in found.reason[0] and "h2s_bar = 500" in found.reason[1]
    model.save(tmp_path)
    assert {path.suffix for path in tmp_path.rglob("*.*")} <= {".json", ".npz", ".npy", ".ubj"}
    shuffled = fresh.iloc[::-1, ::-1]
    pd.testing.assert_frame_equal(RiskModel.load(tmp_path).predict(shuffled).iloc[::-1], found)
    x = feature_frame(MIXED, fresh.head(5))
    if (parts := model.estimator.contributions(x)) is not None:
        assert expit(parts.sum(axis=1)) == pytest.approx(found.probability[:5], abs=1e-5)
        assert model.estimator.interactions(x).shape == (5, 8, 8)


def test_the_stored_iterative_imputer_fills_as_scikit_learn_does():
    from sklearn.experimental import enable_iterative_imputer  # noqa: F401
    from sklearn.impute import IterativeImputer

    (_, gappy), ours = correlated(), imputation.Iterative()
    train, test = np.split(gappy - np.nanmean(gappy[:400], axis=0), [400])
    ends = {"min_value": np.nanmin(train, axis=0), "max_value": np.nanmax(train, axis=0)}
    with pytest.warns(UserWarning, match="Early stopping"):
        theirs = IterativeImputer(max_iter=5, **ends).fit(train)
    assert ours.fill(test, ours.learn(train, {}, 0)) == pytest.approx(theirs.transform(test))


def test_gain_beats_the_mean_and_fills_without_torch(monkeypatch):
    pytest.importorskip("torch")
    (whole, gappy), gain = correlated(), imputation.IMPUTERS["gain"]
    learnt = gain.learn(gappy[:400], imputation.DEFAULTS | {"gain_iterations": 200}, 0)
    monkeypatch.setitem(sys.modules, "torch", None)
    errors, blank = gain.fill(gappy[400:], learnt) - whole[400:], np.isnan(gappy[400:])
    assert not errors[~blank].any() and errors[blank].std() < 0.6 * whole[400:][blank].std()
    with pytest.raises(registry.MissingExtra, match="deep"):
        gain.learn(gappy, imputation.DEFAULTS, 0)


def test_tuning_searches_gain_on_hidden_values_and_then_the_trees(tmp_path):
    pytest.importorskip("torch")
    fixed = {"imputer": "gain", "gain_iterations": 10, "n_estimators": 10}
    tuned = Tuner(trials=2).tune("xgboost", with_outcomes(PROBLEM, sour_tests(200)), 0, fixed)
    assert tuned.trials == 4 and {"gain_alpha", "max_depth"} < set(tuned.settings)
    model = RiskRecipe("xgboost", 0, tuned.settings).fit(PROBLEM, rows := sour_tests(200))
    model.save(tmp_path)
    pd.testing.assert_frame_equal(RiskModel.load(tmp_path).predict(rows), model.predict(rows))


def test_the_search_is_for_auc():
    rows = sour_tests().assign(scc=lambda rows: rows.stress_ratio > 0.9)
    objective = Objective.of("xgboost", with_outcomes(PROBLEM, rows), 0)
    # Such slow learning leaves every probability near a half, and yet ranks without a fault.
    slow = {"n_estimators": 5, "learning_rate": 0.001, "colsample_bytree": 1.0}
    assert objective.loss(slow, 0) < 2
    assert objective.loss(slow | {"gamma": 1e6}, 0) == len(objective.folds[0][1]) / 2


def test_smote_nc_interpolates_numbers_and_copies_terms():
    rng = np.random.default_rng(0)
    y = np.repeat([1.0, 0.0], [100, 20])
    matrix = np.column_stack([rng.random(120) + 5 * y, np.eye(3)[rng.integers(3, size=120)]])
    grown, labels, shift = oversample(matrix, y, [[1, 2, 3]], 0.8, 0)
    assert (grown[:120] == matrix).all() and labels[120:].tolist() == [0] * 60
    assert shift == pytest.approx(np.log(100 / 80) - np.log(100 / 20))
    assert (grown[120:, 0] < 1).all() and not np.isin(grown[120:, 0], matrix[:, 0]).any()
    assert (np.sort(grown[:, 1:]) == [0, 0, 1]).all()


def test_an_element_left_out_of_an_analysis_was_not_added():
    x = pd.DataFrame(
        {"cr_wt_pct": [22, 25, None], "w_wt_pct": [None, 0.7, None], "n_wt_pct": np.nan}
    )
    expected = x.assign(w_wt_pct=[0, 0.7, np.nan])
    pd.testing.assert_frame_equal(as_analysed(x), expected)


@pytest.mark.parametrize("planted", [0.0, 0.8])
def test_the_scatter_between_heats_is_bounded_from_above(planted):
    rng, heat = np.random.default_rng(0), np.arange(40_000) % 2000
    seen = rng.random(len(heat)) < expit(rng.normal(0, planted, 2000)[heat])
    found = heat_scatter(np.full(len(heat), 0.5), seen.astype(float), heat)
    assert found == pytest.approx(planted, abs=0.16)


@pytest.mark.parametrize("missed", [0.0, 0.5])
def test_an_effect_that_a_model_misses_widens_its_interval(missed):
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(20_000, 3))
    seen = rng.random(len(matrix)) < expit(matrix[:, 0] + missed * matrix[:, 1])
    assert misfit(expit(matrix[:, 0]), seen * 1.0, matrix) == pytest.approx(missed, abs=0.08)


def test_scores_equal_scikit_learns():
    rows = sour_tests()
    run = rows.assign(measured=rows.scc * 1.0, probability=rows.chance, baseline=0.4, fold=0)
    found, said = scores.report(run), rows.chance > 0.5
    expected = {
        "auc": metrics.roc_auc_score(rows.scc, rows.chance),
        "brier": (brier := metrics.brier_score_loss(rows.scc, rows.chance)),
        "accuracy": metrics.accuracy_score(rows.scc, said),
        "recall": metrics.recall_score(rows.scc, said),
        "precision": metrics.precision_score(rows.scc, said),
        "specificity": metrics.recall_score(~rows.scc, ~said),
        "f1": metrics.f1_score(rows.scc, said),
        "false_no": metrics.confusion_matrix(rows.scc, said)[1, 0],
        "skill": 1 - brier / metrics.brier_score_loss(rows.scc, run.baseline),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert 0 < found["skill_lower"] < found["skill"] < found["skill_upper"]
    bins = scores.reliability(run)
    assert bins.tests.tolist() == [40] * 10 and bins.observed.mean() == pytest.approx(
        rows.scc.mean()
    )
