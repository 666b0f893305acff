"""Explore, Add data and SQL in a browser. The tests share one server, and add to its sources."""

import io
import re
import zipfile

import openpyxl
import pandas as pd
import pytest
from browsing import choose, enter, press, settle, visit

import sccdb
from sccdb.web.charts import scatter as chart
from sccdb.web.charts.raster import picture
from sccdb.workspace import exploration

MARKUP = "![a](http://127.0.0.1:9/a.png) <img src=x> **b** :red[c] :smile: $d$ www.e.example a->b"
MADE_UP = f"""\
Lab,Alloy,Heat,Cr,T (°F),Time (h),Mass gain (mg/cm2),Notes
North,T91,A,8.5,932,100,1,{MARKUP}
North,T91,A,8.5,932,1000,2.5,=1+1
North,T92,B,9,1112,300,<4,
{MARKUP},T92,C,9.2,1112,500,8,
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    ws = sccdb.init(tmp_path_factory.mktemp("browsed"))
    (ws.root / "coupons.csv").write_text(MADE_UP, encoding="utf-8")
    ws.ingest(ws.root / "coupons.csv", "oxidation", citation=f"Made up {MARKUP}", doi="10.1234/x")
    ws.ingest("simulated-pwscc")
    return ws


@pytest.fixture(scope="module")
def server(serve, study):
    return serve(study)


def shows(page, text):
    from playwright.sync_api import expect

    expect(page.get_by_test_id("stMain")).to_contain_text(text)


def plot(page):
    return page.locator(".st-key-picture img")


def describes(page, pattern):
    from playwright.sync_api import expect

    expect(plot(page)).to_have_attribute("alt", re.compile(pattern))


def nothing_became_markup(page):
    main = page.get_by_test_id("stMain")
    return not main.locator("a[href*=':9'], a[href*=example], img[src=x], strong, .katex").count()


def download(page, button):
    with page.expect_download() as waiting:
        page.get_by_role("button", name=button).click()
    return io.BytesIO(waiting.value.path().read_bytes())


def upload(page, server, path, kind):
    visit(page, server, "add_data")
    choose(page, "Kind of test", kind)
    page.locator("input[type=file]").set_input_files(path)
    page.get_by_text("A digitised plot").wait_for()
    settle(page)


def run(page, query):
    page.get_by_label("Query", exact=True).fill(query)
    press(page, "Run")


def test_explore_filters_plots_explains_and_downloads(page, server, study):
    visit(page, server, "explore")
    choose(page, "View", "scw_oxidation")
    result = exploration.scatter(exploration.load_view(study, "scw_oxidation"))
    figure = chart.scatter(result)
    picture(figure, 131)
    across, down = chart.positions(figure, result)[0]
    box = plot(page).bounding_box()
    plot(page).click(position={"x": across * box["width"] + 4, "y": down * box["height"]})
    for text in (
        "coupons:2",
        f"Made up {MARKUP}",
        "10.1234/x",
        "100 mg/dm²",
        "“932” in coupons.csv, E2",
    ):
        shows(page, text)
    assert page.locator(".st-key-picture span").is_visible() and nothing_became_markup(page)

    choose(page, "Laboratory", "North")
    choose(page, "Ranges and other filters", "Exposure time")
    enter(page, "Exposure time (h) from", 200)
    shows(page, "2 of 4 rows")
    shows(page, "Click a point")
    choose(page, "X axis", "Test temperature")
    choose(page, "X scale", "Arrhenius")
    describes(page, "against test temperature")

    page.get_by_role("button", name="Download these rows").click()
    archive = zipfile.ZipFile(download(page, "CSV"))
    rows = pd.read_csv(archive.open("scw_oxidation.csv")).fillna("")
    kept = rows[["weight_gain_mg_dm2", "weight_gain_mg_dm2_bound", "notes"]].to_numpy().tolist()
    assert kept == [[250, "", "'=1+1"], [400, "<", ""]]
    assert b"10.1234/x" in archive.read("scw_oxidation.citations.bib")


def test_explore_labels_simulated_rows_in_the_plot_table_and_gaps(page, server):
    visit(page, server, "explore")
    choose(page, "View", "simulated.pwscc")
    shows(page, "SIMULATED DATA")
    enter(page, "At Test temperature (°C)", 300)
    describes(page, "SIMULATED.*MRP-55.*Test temperature = 300 °C")

    page.get_by_role("tab", name="Table").click()
    shows(page, "Tick a row")
    settle(page)
    box = page.get_by_test_id("stDataFrame").bounding_box()
    page.mouse.click(box["x"] + 15, box["y"] + 50, delay=50)
    shows(page, "(SIMULATED)")
    assert not page.get_by_role("button", name="Download as CSV").count()
    assert page.get_by_role("button", name="Download as CSV", include_hidden=True).count()

    page.get_by_role("tab", name="Missing and imputed").click()
    page.get_by_alt_text("reported, imputed or missing").wait_for()
    shows(page, "SIMULATED DATA")


def test_changes_made_outside_show_up_and_their_names_stay_text(page, server, study, write):
    visit(page, server, "explore")
    study.ingest(write("T (C),Yield strength (MPa)\n20,250\n300,180", "pulls.csv"), "tensile")
    (study.views_dir / "odd.sql").write_text(f'select 1 as n, 2 as "{MARKUP}"', encoding="utf-8")
    (study.views_dir / "broken.sql").write_text("select nothing")
    choose(page, "Colour", "One colour")
    choose(page, "View", "tensile")
    shows(page, "2 of 2 rows")
    choose(page, "Source", "pulls")
    study.remove("pulls")
    study.ingest(write("T (C),UTS (MPa)\n20,590", "pushes.csv"), "tensile")
    choose(page, "X scale", "Log")
    shows(page, "1 of 1 rows")
    choose(page, "View", "odd")
    choose(page, "Ranges and other filters", "smile")
    labels = page.get_by_test_id("stWidgetLabel").all_inner_texts()
    assert f"{MARKUP} from" in [label.replace("\u2060", "") for label in labels]
    assert nothing_became_markup(page)
    choose(page, "View", "broken")
    assert "Mend views/broken.sql" in page.get_by_role("alert").inner_text()


def test_an_edit_that_is_not_ingested_has_a_banner(page, server, study):
    with (study.raw_dir / "coupons" / "source.toml").open("a", encoding="utf-8") as file:
        file.write('[[tables.corrections]]\ncell = "D2"\nold = "8.5"\nnew = "8.6"\nreason = "x"\n')
    visit(page, server, "sql")
    assert "coupons has edits" in page.get_by_role("alert").inner_text()
    study.ingest()
    run(page, "select 1")
    assert not page.get_by_role("alert").count()


def test_add_data_mends_a_file_whose_headers_mean_nothing(page, server, study, write):
    path = write(f"Tw,dm,{MARKUP}\n932,1.2,x\n932,lost,y\n1022,<3,z", "run7.csv")
    upload(page, server, path, "Oxidation")
    shows(page, "No header reads as a result")
    assert page.get_by_role("button", name="Ingest").is_disabled()
    assert "Skip invalid rows" not in page.get_by_role("alert").inner_text()
    choose(page, "Read dm as", "weight_gain_mg_dm2")
    shows(page, "whichever it is: for example, set “Unit” to mg/dm²")
    enter(page, "Unit of dm", "mg/cm2")
    choose(page, "Read Tw as", "temperature_c")
    enter(page, "Unit of Tw", "°F")
    choose(page, "Same for every row", "exposure_h")
    enter(page, "Exposure time (h)", "10 days")
    assert page.locator("td.scc-cell-error").all_inner_texts() == ["lost"]
    assert "--" not in page.locator(".scc-findings").inner_text() and nothing_became_markup(page)

    shows(page, "Faulty rows can be left out")
    page.get_by_text("Skip invalid rows", exact=True).click()
    shows(page, "2 of 3 rows can be stored")
    choose(page, "Licence", "CC0-1.0")
    # Not confirmed with Enter: the click on Ingest must take it along.
    page.get_by_role("textbox", name="Citation").fill("Made up, run 7")
    press(page, "Ingest")
    shows(page, "run7: added, 3 rows read = 2 stored + 1 rejected")
    stored = study.query(
        "select round(temperature_c), exposure_h, round(weight_gain_mg_dm2), reference, licence"
        " from oxidation join sources using (source_id) where source_id = 'run7' order by 1"
    )
    about = ["Made up, run 7", "CC0-1.0"]
    assert stored.to_numpy().tolist() == [[500, 240, 120, *about], [550, 240, 300, *about]]


def test_add_data_labels_simulated_rows(page, server, write):
    upload(page, server, write("T (C),UTS (MPa),simulated\n20,600,true", "back.csv"), "Tensile")
    shows(page, "SIMULATED DATA")


def test_add_data_replaces_a_source_only_when_told_to(page, server, study, write, tmp_path):
    study.ingest(write("T (C),UTS (MPa)\n20,600", "bars.csv"), "tensile")
    with pd.ExcelWriter(tmp_path / "bars.xlsx") as book:
        pd.DataFrame({"T (C)": [20], "UTS (MPa)": [610]}).to_excel(
            book, sheet_name="A", index=False
        )
        pd.DataFrame({"Heat": ["Z"], "UTS (MPa)": [620]}).to_excel(
            book, sheet_name="B", index=False
        )
    upload(page, server, tmp_path / "bars.xlsx", "Tensile")
    shows(page, "Several different sheets")
    choose(page, "Sheet", "B")
    enter(page, "Name of the source", "BARS")
    shows(page, "The source bars exists already")
    assert page.get_by_role("button", name="Ingest").is_disabled()
    page.get_by_text("Replace bars").click()
    press(page, "Ingest")
    shows(page, "1 rows read = 1 stored")
    stored = study.query("select tensile_strength_mpa from tensile where source_id = 'bars'")
    assert stored.to_numpy().tolist() == [[620]]
    assert "Tests" in openpyxl.load_workbook(download(page, "template")).sheetnames


def test_add_data_reads_a_digitised_plot_and_keeps_it_across_pages(page, server, study, write):
    path = write("Empty,,A,,Fit,\nX,Y,X,Y,X,Y\n,,20,1e-10,10,1e-11\n,,30,2e-10,40,1e-9", "fig3.csv")
    upload(page, server, path, "Crack growth")
    choose(page, "X axis shows", "k_mpa_sqrt_m")
    enter(page, "X unit", "MPa√m")
    choose(page, "Y axis shows", "cgr_mm_s")
    enter(page, "Y unit", "m/s")
    page.get_by_role("textbox", name="Test temperature").first.fill("288")
    page.get_by_text("A fitted line").last.click()
    shows(page, "2 of 2 rows can be stored")
    for title in ("SQL", "Add data"):
        page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
        page.get_by_role("heading", name=title, exact=True).wait_for()
        settle(page)
    press(page, "Ingest")
    shows(page, "fig3: added")
    shows(page, "in no task view: 2 of these")
    stored = study.query("select temperature_c, k_mpa_sqrt_m, cgr_mm_s from crack_growth")
    assert stored.to_numpy().ravel() == pytest.approx([288, 20, 1e-7, 288, 30, 2e-7])


def test_sql_reads_but_neither_writes_nor_reaches_files(page, server, study):
    visit(page, server, "sql")
    run(page, "select alloy, sum(exposure_h) from oxidation where source_id = 'coupons' group by 1")
    shows(page, "2 rows")
    shows(page, "1100")
    assert not page.get_by_text("SIMULATED DATA").count()
    page.get_by_role("button", name="Download", exact=False).first.click()
    assert openpyxl.load_workbook(download(page, "Excel")).sheetnames == ["rows", "citations"]
    page.keyboard.press("Escape")
    for query, answer in (
        ("select count(*) from simulated.pwscc", "SIMULATED DATA"),
        ("delete from oxidation_tests", "read-only: give a SELECT"),
        (f"from read_text('{study.root.as_posix()}/scc.toml')", "cannot reach files"),
        (f"select error('{MARKUP}')", f"Error: {MARKUP}"),
        ("from range(1000000000000)", "Only the first 100,000 rows"),
    ):
        run(page, query)
        shows(page, answer)
        assert nothing_became_markup(page)
    run(page, "select misspelt from oxidation")
    fault, reference = page.get_by_role("alert"), page.locator(".scc-entries")
    assert fault.bounding_box()["y"] < reference.bounding_box()["y"] + 400


def test_the_sql_examples_run(web_extra, study):
    from sccdb.web.app.pages.sql import EXAMPLES

    assert all(study.query(query).columns.size for query in EXAMPLES.values())
