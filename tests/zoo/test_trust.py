"""Folds, scores, intervals and domains, on made-up tests whose law is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from zoo.synthetic import PROBLEM, QUICK, crack_tests

from sccdb.errors import DataError
from sccdb.zoo.dataset import ABOVE, BELOW, EXACT, Dataset
from sccdb.zoo.folds import splits
from sccdb.zoo.scale import Scale
from sccdb.zoo.scores import score
from sccdb.zoo.trained import Recipe
from sccdb.zoo.validation import cross_validate, validate

BOX_COX = replace(PROBLEM, transform="boxcox")


def recipe(model):
    return Recipe(model, settings=QUICK.get(model, {}))


def width(answer):
    return np.log10(answer.upper / answer.lower).to_numpy()


@pytest.mark.parametrize("hold_out", ["heat", "reference", "laboratory"])
def test_no_fold_trains_on_a_heat_that_it_tests(hold_out):
    rows = crack_tests()
    rows["fold_group"] = rows.fold_group.replace({"heat 0-1": "heat 0-0"})
    rows.loc[::7, "laboratory"] = "a round robin"
    data = Dataset.of(PROBLEM, rows)
    folds = splits(data, hold_out)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(rows)))
    for train, test in folds:
        for groups in (data.fold_group, getattr(data, hold_out)):
            assert not set(groups[train]) & set(groups[test])


def test_an_unnamed_laboratory_cannot_be_held_out():
    rows = crack_tests()
    rows.loc[:2, "laboratory"] = None
    with pytest.raises(DataError, match="3 of 120 rows name no laboratory"):
        splits(Dataset.of(PROBLEM, rows), "laboratory")


def test_scores_against_a_hand_calculation():
    held_out = pd.DataFrame(
        [(1, EXACT, 2, 0, 3), (5, EXACT, 2, 1, 4), (9, ABOVE, 2, 1, 4), (2, BELOW, 3, 1, 4)],
        columns=["measured", "bound", "median", "lower", "upper"],
    )
    found = score(replace(PROBLEM, transform="identity"), held_out)
    assert found == pytest.approx(
        {"rows": 2, "r2": 1 - 5 / 4, "mae": 2, "rmse": 5**0.5, "error_factor": None}
        | {"coverage": 0.5, "interval_score": (3 + 43) / 2, "bounds": 2, "bounds_reached": 0.5}
    )


@pytest.mark.parametrize("model", ["catboost", "xgboost", "linear"])
def test_pure_heat_noise_scores_no_better_than_the_mean(model):
    rows = crack_tests(heats=40, signal=0, heat_scatter=1, test_scatter=0.01)
    scores = validate(recipe(model), BOX_COX, rows)
    assert scores["heat"]["mae"] > 0.95 * scores["heat"]["mae_of_mean"]
    if model != "linear":
        assert scores["row"]["r2"] > 0.5, "random folds should be fooled, or this shows nothing"


def test_a_folds_results_do_not_reach_its_own_predictions():
    rows = crack_tests()
    fold = splits(Dataset.of(PROBLEM, rows))[:1]
    changed = rows.copy()
    changed.loc[fold[0][1], "cgr_mm_s"] *= 1000
    first, second = (cross_validate(recipe("linear"), BOX_COX, r, fold) for r in (rows, changed))
    pd.testing.assert_frame_equal(first.drop(columns="measured"), second.drop(columns="measured"))


@pytest.mark.parametrize("model", ["xgboost", "linear"])
def test_quantiles_hold_on_new_heats(model):
    new = crack_tests(heats=1000, each=1, seed=99, heat_scatter=0.4)
    answers = pd.concat(
        recipe(model)
        .fit(PROBLEM, crack_tests(heats=40, seed=seed, heat_scatter=0.4))
        .predict(new, [0.75])
        .assign(true=new.cgr_mm_s)
        for seed in range(5)
    )
    assert 0.92 < answers.true.between(answers.lower, answers.upper).mean() < 0.985
    assert (answers.true < answers.q75).mean() == pytest.approx(0.75, abs=0.06)


def test_box_cox_agrees_with_scipy_and_inverts():
    values = np.random.default_rng(0).gamma(2, 1e-7, 300)
    scale = Scale.fit("boxcox", values)
    assert scale.power == pytest.approx(stats.boxcox(values * 1e7)[1], abs=1e-4)
    np.testing.assert_allclose(scale.inverse(scale.forward(values)), values)


@pytest.mark.parametrize("model", ["catboost", "linear", "heatwise"])
def test_out_of_domain_is_flagged_with_its_reason_and_a_wider_interval(model):
    rows = crack_tests().assign(alloy_family="nickel")
    usual = rows.iloc[0].to_dict()
    changes = [{}, {"temperature_c": 400}, {"zone": "haz"}, {"alloy_family": "austenitic"}]
    changes += [{"dose_dpa": 3}, {"cr_wt_pct": np.nan}]
    asked = pd.DataFrame([usual | change for change in changes])
    answer = recipe(model).fit(PROBLEM, rows).predict(asked)
    assert answer.in_domain.tolist() == [True, False, False, False, False, True]
    for reason, start in zip(
        answer.reason[1:4], ("temperature_c = 400", "zone", "alloy_f"), strict=True
    ):
        assert reason.startswith(start)
    assert (width(answer)[1:] > width(answer)[0]).all()


def test_an_essential_input_that_training_never_saw_is_out_of_domain():
    rows = crack_tests().assign(cold_work_pct=np.nan)
    asked = rows.iloc[[0, 0]].assign(cold_work_pct=[np.nan, 30])
    answer = recipe("linear").fit(PROBLEM, rows).predict(asked)
    assert answer.in_domain.tolist() == [True, False]
    assert width(answer)[1] > width(answer)[0]


def test_a_new_alloy_is_out_of_domain_unless_its_analysis_is_read():
    rows = crack_tests().assign(alloy="Alloy 600")
    asked = rows.iloc[[0, 0, 0]].assign(alloy=["Alloy 600", "Alloy 690", "Alloy 601"])
    asked["cr_wt_pct"] *= [np.nan, np.nan, 1]
    answer = Recipe("linear").fit(PROBLEM, rows).predict(asked)
    assert answer["in_domain"].tolist() == [True, False, True]
    assert "alloy = Alloy 690 is not among" in answer["reason"].iloc[1]
    assert answer["upper"].iloc[1] > 2 * answer["upper"].iloc[0]


def test_a_gap_inside_the_ranges_is_out_of_domain():
    rows = crack_tests().assign(zone="base", sensitised=False, cr_wt_pct=15, ni_wt_pct=75)
    hot = rows.index % 2 == 0
    rows = rows.assign(temperature_c=np.where(hot, 350, 280), k_mpa_sqrt_m=np.where(hot, 12, 60))
    asked = rows.head(2).assign(temperature_c=350)
    answer = recipe("linear").fit(PROBLEM, rows).predict(asked)
    assert answer.in_domain.tolist() == [True, False]
    assert answer.reason[1].startswith("far from any training row")
    assert width(answer)[1] > width(answer)[0]
