"""Each of the duplex paper's leaks would fail a test here."""

import numpy as np
import pandas as pd
import pytest
from risk.made_up import FEATURES, PROBLEM, sour_tests

from sccdb.zoo.dataset import Dataset
from sccdb.zoo.folds import splits
from sccdb.zoo.risk import committee, scores
from sccdb.zoo.risk.model import RiskRecipe
from sccdb.zoo.tuning.search import Tuner
from sccdb.zoo.validation import cross_validate

RARE = sour_tests(offset=-2.5)
FOLDS = splits(Dataset.of(PROBLEM, RARE))
FEW_TREES = {"n_estimators": 30}
RECIPES = {
    "blend": RiskRecipe("blend", 0, FEW_TREES | {"cracks_imply_pits": True, "resamples": 20}),
    "tuned": RiskRecipe("xgboost", 0, FEW_TREES, Tuner(trials=2)),
}


@pytest.mark.parametrize("recipe", RECIPES.values(), ids=RECIPES)
def test_an_answer_owes_nothing_to_any_held_out_outcome_or_to_the_other_held_out_rows(recipe):
    """The rows watched have blanks, which a leaking imputer or label would fill otherwise."""
    train, test = FOLDS[0]
    watched = test[RARE.ph.isna()[test]]
    others, changed = np.setdiff1d(test, watched), RARE.copy()
    changed.loc[test, "scc"] = ~RARE.scc[test]
    changed.loc[test, "pitting"] = ~RARE.pitting[test].fillna(False)
    changed.loc[others, list(FEATURES)] *= 1.7
    before, after = (
        cross_validate(recipe, PROBLEM, rows, [(train, test)]).drop(columns="measured")
        for rows in (RARE, changed)
    )
    pd.testing.assert_frame_equal(before.loc[watched], after.loc[watched])
    assert len(watched) > 5 and (before.probability != after.probability)[others].all()


def test_synthetic_rows_never_lie_near_the_rows_that_calibrate():
    """Oversampled before the inner split, trees would seem to know these random answers."""
    noise = RARE.assign(scc=np.random.default_rng(1).random(len(RARE)) < 0.1)
    model = RiskRecipe("xgboost", 0, {"max_depth": 6, "oversample": 1.0}).fit(PROBLEM, noise)
    assert all(shift > 2 for shift in model.estimator.shifts)
    assert model.estimator.slope < 0.35
    assert model.predict(sour_tests(seed=2)).probability.max() < 0.3


@pytest.mark.parametrize("name", ["xgboost", "logistic"])
def test_probabilities_stay_calibrated_after_oversampling(name, monkeypatch):
    rows, fresh = sour_tests(1200, offset=-2.5), sour_tests(1200, 1, offset=-2.5).assign(scc=None)
    recipe = RiskRecipe(name, 0, {"oversample": 1.0})
    found = recipe.fit(PROBLEM, rows).predict(fresh).probability
    assert found.mean() == pytest.approx(fresh.chance.mean(), abs=0.02)
    assert (found - fresh.chance).abs().mean() < 0.07
    # Left as the oversampled members give them, they are far too high.
    monkeypatch.setattr(committee, "platt", lambda log_odds, y: (1.0, 0.0))
    raw = recipe.fit(PROBLEM, rows)
    raw.estimator.shifts = np.zeros(5)
    assert raw.predict(fresh).probability.mean() > 1.3 * fresh.chance.mean()


def test_only_real_rows_and_reported_outcomes_are_scored():
    runs = scores.runs_of(
        "blend", PROBLEM, RARE, cross_validate(RECIPES["blend"], PROBLEM, RARE, FOLDS)
    )
    assert runs["scc", "blend"].record_id.tolist() == RARE.record_id.tolist()
    pitting, reported = runs["pitting", "bayesian-network"], RARE[RARE.pitting.notna()]
    assert (RARE.scc & RARE.pitting.isna()).any()
    assert pitting.record_id.tolist() == reported.record_id.tolist()
    assert pitting.measured.tolist() == reported.pitting.astype(float).tolist()


def test_the_papers_rule_fills_pitting_in_training_rows():
    rows = sour_tests()
    rows = rows.assign(pitting=rows.pitting.mask(rows.scc & (rows.index % 4 > 0)))
    pits_if_cracked = [
        RiskRecipe("bayesian-network", 0, {"cracks_imply_pits": rule})
        .fit(PROBLEM, rows)
        .estimator.beliefs.posteriors({"scc": np.array([0.0, 1.0])}, ["pitting"])["pitting"][1]
        for rule in (False, True)
    ]
    assert pits_if_cracked[0] < 0.9 < pits_if_cracked[1]


def test_folds_hold_whole_heats_and_share_out_the_rare_answer():
    rare = RARE.assign(scc=RARE.heat_id.isin([f"H{i}" for i in range(5)]) & (RARE.index < 200))
    for seed in range(5):
        for train, test in splits(Dataset.of(PROBLEM, rare), seed=seed):
            assert set(rare.heat_id[train]).isdisjoint(rare.heat_id[test])
            assert (len(test), rare.scc[test].sum()) == (80, 5)
