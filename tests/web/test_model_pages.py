"""The pages Models, Predict and Sour service, in Chromium."""

import re
import shutil

import made_up
import pytest
from browsing import choose, enter, press, settle, visit

import sccdb
from sccdb.web.charts.style import SIMULATED, number

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture(scope="module")
def study(web_extra, empty_workspace, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    ws = sccdb.open(shutil.copytree(empty_workspace, folder / "study"))
    made_up.ingest_oxidation(ws, folder)
    ws.ingest(["quoted-pwscc", "simulated-sour-service"])
    ws.train("scw_oxidation", validate=False)
    return ws


@pytest.fixture(scope="module")
def server(serve, study):
    return serve(study)


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
    settle(page)


def answers(page):
    return page.locator(".scc-answer dd")


def test_a_model_is_trained_on_a_filter_then_read_and_used(page, server, study):
    visit(page, server, "models")
    open_tab(page, "Train or compare")
    choose(page, "View", "scw_oxidation")
    enter(page, "SQL condition", "no_such_column > 1")
    expect(page.get_by_role("alert")).to_contain_text("no_such_column")
    enter(page, "SQL condition", "temperature_c > 450")
    # The filter outlasts a look at the other tab.
    open_tab(page, "Saved models")
    open_tab(page, "Train or compare")
    expect(page.get_by_text("32 rows from 8 heats are selected")).to_be_visible()
    choose(page, "Model to train", "linear")
    enter(page, "Name", "hot")
    press(page, "Train")
    expect(page.get_by_text("Trained and saved hot.")).to_be_visible()
    card = study.model("hot").card
    assert (card["model"], card["rows"]) == ("linear", 32)
    mae = format(card["scores"]["heat"]["mae"], ".3g")
    expect(page.get_by_role("row", name="Unseen heats")).to_contain_text(mae)
    open_tab(page, "Held-out tests")
    for chart in ("Parity", "Calibration"):
        expect(page.get_by_alt_text(chart)).to_be_visible()
    open_tab(page, "Explanations")
    choose(page, "Question", "What is lost")
    press(page, "Explain")
    expect(page.get_by_alt_text("Permutation")).to_be_visible()
    press(page, "Predict with it")
    expect(page.get_by_text("Inside the domain of hot.")).to_be_visible()


def test_a_comparison_can_be_stopped_and_outlives_a_reload(page, server, study):
    (study.views_dir / "mine.sql").write_text("from simulated.sour_service", encoding="utf-8")
    visit(page, server, "models")
    open_tab(page, "Train or compare")
    choose(page, "View", "mine")
    expect(page.get_by_text(SIMULATED)).to_be_visible()
    # Twenty folds of 2,500 rows outlast any reload.
    choose(page, "View", "simulated.sour_service")
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_text(re.compile(r"fold \d of 5"))).to_be_visible()
    page.reload()
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_text("was stopped. Nothing was saved.")).to_be_visible()
    choose(page, "View", "scw_oxidation")
    for model in ("heatwise", "catboost", "xgboost"):
        page.get_by_role("button", name=f"Remove {model}").click()
    settle(page)
    press(page, "Compare")
    expect(page.get_by_alt_text("Leaderboard")).to_be_visible()
    press(page, "Keep for the report")
    expect(page.get_by_text("scc report will include it")).to_be_visible()
    saved = (study.root / "results/compare-scw_oxidation/leaderboard.csv").read_text("utf-8")
    assert ",linear," in saved and ",mean," in saved and "catboost" not in saved


def test_a_prediction_follows_its_inputs_units_and_known_results(page, server, study, write):
    visit(page, server, "predict")
    choose(page, "Model", "scw_oxidation: heatwise")
    expect(page.get_by_alt_text("Sweep of Test temperature")).to_be_visible()
    choose(page, "Unit of Test temperature", "°F")
    for label, value in (("Test temperature", 1022), ("Exposure time", 400), ("Cr", 10)):
        enter(page, label, value)
    table = write("Temperature (°C),Time (h),Cr,Ni\n550,400,10,0.2")
    median, lower, upper = study.predict("scw_oxidation", table).iloc[0, :3]
    interval = f"{number(lower)} to {number(upper)} mg/dm²"
    expect(answers(page)).to_have_text([f"{number(median)} mg/dm²", interval])

    open_tab(page, "Your own heat")
    enter(page, "Measured weight gain (mg/dm²)", round(median))
    press(page, "Add this result")
    expect(page.get_by_text("on your heat, with 1 known")).to_be_visible()
    low, high = map(float, re.findall(r"[\d.]+", answers(page).nth(1).inner_text()))
    assert lower < low < median < high < upper
    expect(page.get_by_alt_text("Intervals")).to_be_visible()

    open_tab(page, "Nearest real tests")
    expect(page.get_by_text(made_up.MARKUP)).to_be_visible()
    enter(page, "Test temperature", 1300)
    expect(page.get_by_role("alert")).to_contain_text("1300 °F, is outside the training rows'")
    open_tab(page, "Waterfall")
    expect(page.get_by_alt_text("Waterfall")).to_be_visible()
    enter(page, "Test temperature", "")
    expect(page.get_by_role("alert")).to_contain_text("Test temperature is needed")
    expect(answers(page)).to_have_count(0)


def test_a_published_curve_grows_a_crack(page, server):
    visit(page, server, "predict")
    choose(page, "Model", "mrp-55")
    # By hand, at K = 30 and 325 °C: 21^1.16 times 1.34e-9 and 2.67e-9 mm/s.
    expect(answers(page)).to_have_text(["4.58×10⁻⁸ mm/s", "9.13×10⁻⁸ mm/s"])
    choose(page, "And vary", "Stress intensity")
    expect(page.get_by_alt_text("Sweep of Test temperature and Stress intensity")).to_be_visible()
    open_tab(page, "Crack growth")
    expect(page.get_by_text("3.47 years to 12 mm")).to_be_visible()
    # The second row's depth.
    page.get_by_test_id("stDataFrame").dblclick(position={"x": 120, "y": 88})
    page.locator(".gdg-input").fill("22")
    page.keyboard.press("Enter")
    expect(page.get_by_text("6.94 years to 22 mm")).to_be_visible()
    enter(page, "No growth at or below K (MPa√m)", 35)
    # What was entered outlasts a change of tab and of unit. By hand, 35 / 1.0988.
    open_tab(page, "Nearest real tests")
    choose(page, "Unit of Stress intensity", "ksi√in")
    open_tab(page, "Crack growth")
    expect(page.get_by_label("No growth at or below K (ksi√in)")).to_have_value(re.compile("31.85"))
    expect(page.get_by_text("does not grow at 2 mm").first).to_be_visible()
    enter(page, "No growth at or below K (ksi√in)", "")
    expect(page.get_by_text("6.94 years to 22 mm")).to_be_visible()


def test_sour_service_trains_its_network_and_infers_both_ways(page, server, study):
    visit(page, server, "sour")
    expect(page.get_by_text("No sour-service network is trained yet")).to_be_visible()
    press(page, "Train on simulated tests")
    expect(page.get_by_alt_text("Risk map")).to_be_visible()
    expect(page.get_by_text(SIMULATED)).to_be_visible()
    expect(page.get_by_text("a screen, not a compliance check")).to_be_visible()
    # Super duplex is allowed 3 psi.
    expect(answers(page).nth(2)).to_have_text("partly beyond")
    open_tab(page, "Backward inference")
    choose(page, "Unit of H2S pressure", "psi")
    enter(page, "H2S pressure to", 2.9)
    given = {"H2S": "0.290075-2.9 psi", "chloride": "<100000 ppm", "PRE": ">40"}
    forward, backward = (
        study.infer("simulated.sour_service", given | more).answer["probability"]
        for more in ({}, {"scc": False})
    )
    chances = [f"{chance:.0%}" for chance in forward]
    expect(answers(page)).to_have_text([*chances, re.compile("^within"), "0"])
    expect(page.locator(".scc-derived dd")).to_have_text(f"{backward.item():.0%}")
    expect(page.locator(".scc-derived dt")).to_have_text("Probability of pitting, given no SCC")
    expect(page.get_by_alt_text("Likely conditions")).to_be_visible()
    enter(page, "H2S pressure", 5)
    expect(page.get_by_role("alert")).to_contain_text("starts above its end")
