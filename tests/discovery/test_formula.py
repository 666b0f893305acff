"""The discovered equation, as a model."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from discovery.planted import ELEMENTS, R, arrhenius, coupons, problem

import sccdb
from sccdb.zoo.dataset import Dataset, feature_frame
from sccdb.zoo.discovery.estimator import Formula
from sccdb.zoo.discovery.trial import FORMULA, trial
from sccdb.zoo.folds import splits
from sccdb.zoo.trained import Recipe

STORED = Path(__file__).parents[1] / "formats" / "formula-v1"


def fit(rows, asked=None, **settings):
    model = Formula(asked or problem(), 0, settings)
    model.fit(Dataset.of(model.problem, rows))
    return model


def solved(model, rows):
    return model.equation.solve(model.equation.inputs(rows))


def numbers_in(equation):
    text = re.sub(r"\^2|\(1 \+ ", "", "; ".join(equation.lines))
    return re.findall(r"(?<![\w.])\d[\d.]*(?:e[+-]\d+)?", text)


def test_plain_arrhenius_gets_no_further_term():
    model = fit(rows := coupons())
    assert (model.equation.constants, list(model.equation.symbols)) == (3, ["T", "t"])
    assert [solved(model, rows)[part] for part in "Qm"] == pytest.approx([70, 0.4], rel=0.03)


def test_the_equations_own_symbols_are_all_that_a_prediction_needs():
    model = Recipe(FORMULA).fit(problem(), rows := coupons(heats=8))
    whole = model.predict(rows[:1])
    pd.testing.assert_frame_equal(model.predict(rows[:1].drop(columns=list(ELEMENTS))), whole)
    assert whole.in_domain[0] and not model.predict(rows[:1].assign(cr_wt_pct=25)).in_domain[0]


def test_a_planted_dependence_of_q_and_of_m_is_found():
    def law(rows):
        return arrhenius(rows, 20 + 5 * rows.cr_wt_pct, 0.6 - 0.3 * rows.si_wt_pct)

    model, unseen = fit(coupons(law, heats=24, scatter=0.02)), coupons(law, seed=1)
    found = solved(model, unseen)
    np.testing.assert_allclose(found["Q"], 20 + 5 * unseen.cr_wt_pct, rtol=0.05)
    np.testing.assert_allclose(found["m"], 0.6 - 0.3 * unseen.si_wt_pct, atol=0.02)
    assert model.equation.constants == len(numbers_in(model.equation)) == 5


@pytest.mark.parametrize("most", [4, 8])
def test_every_fitted_number_counts_against_the_limit(most):
    oxygen = np.repeat(np.random.default_rng(0).choice([0.0, 10, 200, 8000], 48), 3)

    def law(rows):
        x = rows.cr_wt_pct + 4 * rows.si_wt_pct - 2 * rows.mn_wt_pct
        return arrhenius(rows) + 0.2 * np.log(oxygen + 30) + 0.04 * (x - 11) ** 2 - 0.3 * x

    rows = coupons(law, heats=24).assign(oxygen_ppb=oxygen)
    equation = fit(rows, problem(*problem().names, "oxygen_ppb"), constants=most).equation
    assert 3 < len(numbers_in(equation)) == equation.constants <= most


def test_a_planted_equivalent_enters_the_equation_and_its_coefficients_count():
    rows = coupons(lambda r: arrhenius(r) + 30 / (r.cr_wt_pct + 4 * r.si_wt_pct), heats=40)
    model = fit(rows)
    assert model.discovery.partners[0].coefficient == pytest.approx(4, rel=0.2)
    assert "X" in model.equation.definitions["a"].symbols
    assert model.equation.constants == len(numbers_in(model.equation)) >= 5


def test_a_wild_test_is_flagged_and_not_fitted_but_is_scored():
    rows = coupons()
    rows.loc[7, "weight_gain_mg_dm2"] *= 100
    model = fit(rows)
    assert model.discovery.flagged[7]
    assert solved(model, rows)["Q"] == pytest.approx(70, rel=0.03)
    tried = trial(Recipe(FORMULA), problem(), rows, splits(model.discovery.data, count=2))
    assert tried.score(FORMULA)["rows"] == len(rows)
    assert tried.score(FORMULA)["rmse"] == pytest.approx(2 / len(rows) ** 0.5, rel=0.1)


def test_held_out_results_reach_no_stage_of_discovery():
    rows = coupons(lambda rows: arrhenius(rows) - 0.2 * rows.cr_wt_pct)
    fold = splits(Dataset.of(problem(), rows))[:1]
    spoilt = rows.copy()
    spoilt.loc[fold[0][1], "weight_gain_mg_dm2"] **= -1
    first, second = (trial(Recipe(FORMULA), problem(), table, fold) for table in (rows, spoilt))
    assert first.discoveries[0].equivalent == second.discoveries[0].equivalent is not None
    pd.testing.assert_frame_equal(*(t.held_out.drop(columns="measured") for t in (first, second)))


def test_the_stored_equivalent_enters_only_in_place_of_chromium_and_with_a_warning():
    rows = coupons(lambda rows: arrhenius(rows) - 0.2 * (rows.cr_wt_pct + 4 * rows.si_wt_pct))
    rows["cr_equivalent"] = rows.cr_wt_pct + 4 * rows.si_wt_pct
    usual = fit(rows, problem(*problem().names, "cr_equivalent"))
    assert "cr_equivalent" not in usual.discovery.symbols
    assert "paper's" in usual.facts()["not used, cr_equivalent"]
    named = fit(rows, problem("temperature_c", "exposure_h", "cr_equivalent"))
    assert "cr_equivalent" in named.equation.symbols
    assert "not those of unseen heats" in named.remarks()[-1]


@pytest.mark.parametrize(
    ("features", "transform", "parts"),
    [
        (("temperature_c", *ELEMENTS), "log10", "Qay"),
        (("exposure_h", *ELEMENTS), "boxcox", "may"),
        (("temperature_c", "exposure_h"), "identity", "y"),
        (("mn_wt_pct",), "log10", "y"),
    ],
)
def test_the_law_has_only_the_parts_that_the_table_can_show(features, transform, parts):
    model = fit(rows := coupons(), problem(*features, transform=transform))
    assert "".join(model.equation.definitions) == parts
    x = feature_frame(model.problem, rows)
    median = model.predict(x).median
    value = solved(model, x)["y"] * np.ones(len(x))
    expected = value if transform == "identity" else np.exp(value)
    np.testing.assert_allclose(model.scale.inverse(median), expected)
    np.testing.assert_allclose(model.contributions(x).sum(axis=1), median, atol=1e-9)


def test_an_omitted_addition_is_none_and_an_omitted_residual_is_typical():
    rows = coupons().assign(al_wt_pct=lambda rows: rows.si_wt_pct.where(rows.index >= 60))
    rows.loc[:5, "mn_wt_pct"] = np.nan
    values = fit(rows, problem(*problem().names, "al_wt_pct")).discovery.values
    assert (values["Al"][0], values["Mn"][0]) == (0, rows.mn_wt_pct.median())


@pytest.fixture
def rewritten(tmp_path):
    """The stored model, with other definitions or another format."""

    def rewritten(format=1, **definitions):
        model = sccdb.load_model(STORED).core
        path = Path(shutil.copytree(STORED / "estimator", tmp_path / "edited"), "formula.json")
        state = json.loads(path.read_bytes())
        state |= {"format": format, "definitions": state["definitions"] | definitions}
        path.write_text(json.dumps(state), encoding="utf-8")
        model.estimator.load(path.parent)
        return model

    return rewritten


def test_a_version_1_formula_answers_as_its_text_says():
    conditions = pd.DataFrame({"temperature_c": [520], "exposure_h": [400], "cr_wt_pct": [10]})
    model = sccdb.load_model(STORED)
    answer = model.predict(conditions).iloc[0]
    assert "a = 15.7 - 0.2152*Cr" in str(model)
    assert answer["median"] == pytest.approx(
        np.exp(15.7 - 2.152 - 73.23 / (R * 793.15)) * 400**0.3937, rel=1e-6
    )
    assert [answer.lower, answer.upper] == pytest.approx([107.221, 138.346], rel=1e-4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"a": "print(1)"}, "has no place in a formula"),
        ({"a": "1/(Cr - 10)"}, "pole inside its domain"),
        ({"a": "Zr"}, "Zr is not defined"),
        ({"format": 2}, "newer sccdb"),
    ],
)
def test_a_formula_that_is_not_sound_is_refused(rewritten, change, message):
    with pytest.raises(sccdb.DataError, match=message):
        rewritten(**change)


def test_near_a_pole_outside_the_domain_no_answer_is_confident(rewritten):
    rows = pd.DataFrame({"temperature_c": 520, "exposure_h": 400, "cr_wt_pct": [10, 7.05, 7, 6.9]})
    answer = rewritten(a="13 + 1/(Cr - 7)").predict(rows)
    assert answer.reason.str.contains("pole at Cr - 7 = 0").tolist() == [False, True, True, True]
    assert answer.in_domain.tolist() == [True, False, False, False]
    assert (answer.upper / answer.lower > 100).tolist() == [False, True, True, True]
    assert answer["median"].between(10, 1e4).all()
