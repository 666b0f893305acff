import base64
import shutil
import subprocess
import sys

import made_up
import pytest
from bs4 import BeautifulSoup

import sccdb
from sccdb.web import cards, export
from sccdb.web.charts.style import SIMULATED
from sccdb.web.report import page as report_page


@pytest.fixture(scope="module")
def study(empty_workspace, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    ws = sccdb.open(shutil.copytree(empty_workspace, folder / "study"))
    made_up.ingest_oxidation(ws, folder)
    ws.ingest("simulated-pwscc")
    for view in ("scw_oxidation", "simulated.pwscc"):
        ws.train(view, "linear")
        export.save(ws.compare(view, "linear"), ws.root / "results" / view)
    (ws.models_dir / "broken").mkdir()
    (ws.models_dir / "broken" / "model.json").write_text("{", encoding="utf-8")
    sccdb.report(ws)
    return ws


def read(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def test_it_gives_sources_counts_and_scores_beside_the_baseline(study):
    report = read(study.root / "report.html")
    assert [number.text for number in report.select("header dd")] == ["48", "8", "1", "1", "171"]
    assert made_up.MARKUP in report.select_one("#sources").text
    assert "not marked as redistributable" in " ".join(report.select_one("#sources").text.split())
    card, compared = report.select("#leaderboards table")
    row = {th.text: td.text for th, td in zip(card("th"), card("td"), strict=True)}
    scores = study.model("scw_oxidation-linear").card["scores"]["heat"]
    assert float(row["MAE"]) == pytest.approx(scores["mae"], rel=0.01)
    assert float(row["MAE of the mean"]) == pytest.approx(scores["mae_of_mean"], rel=0.01)
    assert {"linear", "mean"} <= {cell.text for cell in compared("td")}
    assert [image["alt"].split(":")[0] for image in report.select("#models img")] == [
        "Parity",
        "Calibration",
    ]
    assert "is damaged" in report.text and str(study.root) not in str(report)


def test_models_trained_before_and_after_an_ingest_are_not_ranked_together(study):
    first = study.model("scw_oxidation-linear").card
    others = first | {"name": "twin"}, first | {"name": "later", "rows": first["rows"] + 9}
    corrected = first | {"name": "corrected", "tests_sha256": "0" * 64}
    boards = [list(board["Model"]) for _, board in cards.leaderboards([first, *others, corrected])]
    assert boards == [[first["name"], "twin"], ["later"], ["corrected"]]


def test_simulated_rows_are_kept_apart_labelled_and_never_scored(study):
    report = read(study.root / "report.html")
    simulated = report.select_one("#simulated").extract()
    assert "simulated.pwscc-linear" in simulated.text and "MAE" not in simulated.text
    assert [SIMULATED in " ".join(i["alt"].split()) for i in simulated("img")] == [True]
    assert "pwscc" not in report.text


def test_it_opens_offline_and_runs_nothing(study, browser):
    context = browser.new_context(offline=True)
    page, asked = context.new_page(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto((study.root / "report.html").as_uri())
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) == 5 and min(widths) > 500
    assert [url for url in asked if not url.startswith("data:")] == [page.url]
    assert page.title() == "study: sccdb report" and not page.locator("script").count()
    assert page.get_by_text(f"Made up {made_up.MARKUP}").is_visible()
    context.close()


def test_a_large_view_is_sampled_for_its_plots_but_counted_whole(ws, tmp_path, monkeypatch):
    made_up.ingest_oxidation(ws, tmp_path)
    drawn, draw = [], report_page.scatter_chart
    monkeypatch.setattr(report_page, "PLOTTED_ROWS", 25)
    monkeypatch.setattr(report_page, "scatter_chart", lambda s: drawn.append(s) or draw(s))
    report = read(sccdb.report(ws))
    assert [len(scatter.points) for scatter in drawn] == [25]
    assert report.select_one("header dd").text == "48"
    assert base64.b64decode(report.img["src"].partition(",")[2]).startswith(b"\x89PNG")


@pytest.mark.parametrize("with_database", [True, False])
def test_an_empty_workspace_is_told_what_to_do(ws, scc, with_database):
    if not with_database:
        ws.database_path.unlink()
    status, out, _ = scc("report")
    assert (status, out.strip()) == (0, str(ws.root / "report.html"))
    assert "scc quickstart" in read(ws.root / "report.html").text


def test_it_needs_no_extra(ws):
    script = "import sys, sccdb; sys.modules['streamlit'] = None; sccdb.report(sccdb.open('.'))"
    subprocess.run([sys.executable, "-c", script], cwd=ws.root, check=True)
    assert (ws.root / "report.html").is_file()


def test_only_a_report_is_replaced(ws, scc, tmp_path):
    mine = tmp_path / "notes.html"
    mine.write_text("<!doctype html>mine", encoding="utf-8")
    for output in (mine, tmp_path, ws.database_path):
        status, _, err = scc("report", "--output", output)
        assert status == 2 and "is not a report" in err
    assert mine.read_text(encoding="utf-8") == "<!doctype html>mine"
    assert scc("report", "--output", mine / "inside.html")[0] == 1
    assert [scc("report", "--output", tmp_path / "new" / "r.html")[0] for _ in "12"] == [0, 0]
