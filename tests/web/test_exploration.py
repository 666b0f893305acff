"""The data behind Explore, and its charts. None of this needs the extra `web`."""

import numpy as np
import pandas as pd
import pytest

import sccdb
from sccdb import UsageError
from sccdb.schemas import KINDS
from sccdb.web.charts import scatter as chart
from sccdb.web.charts.coverage import coverage as coverage_chart
from sccdb.web.charts.raster import picture
from sccdb.workspace import exploration
from sccdb.workspace.exploration.dictionary import dictionary
from sccdb.workspace.exploration.view import unused_tests

MADE_UP = """\
Lab,Alloy,Heat,T (C),K (MPa√m),B (ppm),Li (ppm),H2 (cc/kg),O2 (ppb),CW (%),CGR (mm/s)
North,Alloy 600,A,325,19,1000,2,30,<5,0,1e-8
North,Alloy 600,A,325,29,1000,2,30,,0,4e-8 ± 1e-8
North,Alloy 600,B,290,39,1000,2,30,,,<2e-9
$\\frac{$,Alloy 600,C,340,49,1000,2,30,,,3e-7
$\\frac{$,Alloy 600,C,360,30,1000,2,30,,,no growth
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    ws = sccdb.init(tmp_path_factory.mktemp("explored"))
    (ws.root / "made-up.csv").write_text(MADE_UP, encoding="utf-8")
    ws.ingest(ws.root / "made-up.csv", "crack_growth", citation="Made up")
    ws.ingest("simulated-pwscc")
    for name, text in {
        "narrow": "select record_id, k_mpa_sqrt_m, cgr_mm_s from crack_growth",
        "kelvin": "select record_id, temperature_c + 273 as temperature_c, cgr_mm_s from pwscc",
        "totals": "select laboratory, count(*) as n, max(k_mpa_sqrt_m) as k from pwscc group by 1",
        "hidden": "select count(*) as n from simulated.crack_growth_tests",
    }.items():
        (ws.views_dir / f"{name}.sql").write_text(text, encoding="utf-8")
    return ws


@pytest.fixture(scope="module")
def view(study):
    return exploration.load_view(study, "crack_growth")


def test_only_views_with_rows_are_listed_and_simulated_ones_come_last(study):
    views = exploration.list_views(study)
    own = ["hidden", "kelvin", "narrow", "totals"]
    assert list(views) == [
        "pwscc",
        "crack_growth",
        *own,
        "simulated.pwscc",
        "simulated.crack_growth",
    ]
    assert views["crack_growth"].rows == 5
    assert set(own) < set(dictionary(study)["view"])


def test_filters_combine_and_an_unknown_is_in_no_range(view):
    def kept(*filters):
        return view.filter(*filters).rows["k_mpa_sqrt_m"].tolist()

    assert kept({"laboratory": ["North"]}, {"temperature_c": (325, None)}) == [19, 29]
    assert kept({"laboratory": []}, {"cgr_mm_s": (None, 1e-8)}) == [19, 39]
    assert kept({"cgr_mm_s_bound": ["unknown"]}) == [19, 29, 49]


def test_the_usual_plot_keeps_bounds_and_says_what_it_leaves_out(view):
    result = exploration.scatter(view)
    assert (result.x.name, result.y.name, result.y_scale) == ("k_mpa_sqrt_m", "cgr_mm_s", "log")
    assert result.points["y_bound"].tolist() == [0, 0, -1, 0]
    assert result.points.loc[1, ["y_low", "y_high"]].tolist() == pytest.approx([3e-8, 5e-8])
    assert "4 of 5 rows" in result.notes[0] and "1 “no growth”" in result.notes[0]
    assert exploration.scatter(view, "oxygen_ppb").points["x_bound"].iloc[0] == -1


def test_a_bound_is_an_arrow_that_points_the_way_that_the_value_lies(view):
    def arrows(result):
        lines = chart.scatter(result).axes[0].lines
        return [
            (*line.get_xydata()[0], *line.get_marker().vertices[1])
            for line in lines
            if not isinstance(line.get_marker(), str)
        ]

    assert arrows(exploration.scatter(view)) == [(39, 2e-9, 0, -1)]
    assert arrows(exploration.scatter(view, "cgr_mm_s", "k_mpa_sqrt_m")) == [(2e-9, 39, -1, 0)]


def test_a_curve_is_drawn_at_the_conditions_that_it_states(view):
    (curve,) = exploration.scatter(view).overlays
    assert "Test temperature = 325 °C" in chart.conditions(curve)
    # MRP-55 at its reference temperature is 2.67e-12 (K - 9)^1.16 m/s.
    assert (curve.x[0], curve.lines[75][0]) == pytest.approx((19, 2.67e-9 * 10**1.16))
    (hot,) = exploration.scatter(view, conditions={"temperature_c": 360}).overlays
    assert curve.in_domain.all() and not hot.in_domain.any()
    assert not exploration.scatter(view, "boron_ppm").overlays
    with pytest.raises(UsageError, match="mrp-55"):
        exploration.scatter(view, curves=["bwrvip-14"])


def test_an_arrhenius_plot_makes_a_curve_a_line_whose_slope_is_its_activation_energy(view):
    result = exploration.scatter(view, "temperature_c", x_scale="arrhenius")
    x, y = chart.scatter(result).axes[0].lines[-1].get_xydata().T
    assert x[0] == pytest.approx(1000 / 563.15)
    assert -8.314 * np.diff(np.log(y)) / np.diff(x) == pytest.approx(130)
    with pytest.raises(UsageError):
        exploration.scatter(view, x_scale="arrhenius")


def test_each_point_is_where_its_position_says(view):
    result = exploration.scatter(view, colour="", curves=[])
    figure = chart.scatter(result)
    image = picture(figure, 100)
    for across, down in chart.positions(figure, result):
        red, _, blue = image.getpixel((int(across * image.width), int(down * image.height)))
        assert red < 100 < blue


@pytest.mark.parametrize(
    "choice",
    [
        {"x": "laboratory", "colour": "laboratory"},
        {"x": "cold_work_pct", "x_scale": "log", "colour": "cgr_mm_s"},
        {"x": "ecp_v_she", "x_scale": "log", "y": "gentle_loading", "colour": "boron_ppm"},
        {"x": "oxygen_ppb", "y": "oxygen_ppb", "colour": "imputed_columns"},
    ],
)
def test_any_two_columns_can_be_drawn_with_every_point_in_view(view, choice):
    result = exploration.scatter(view, **choice)
    figure = chart.scatter(result)
    picture(figure, 30)
    places = chart.positions(figure, result)
    assert len(places) and ((places > 0) & (places < 1)).all()


def test_coverage_tells_reported_from_imputed_and_missing(view):
    result = exploration.coverage(view, "laboratory")
    counts = result.tables["coverage"].set_index("column")[["known", "imputed", "missing"]]
    assert counts.loc["cgr_mm_s"].tolist() == [5, 0, 0]
    assert counts.loc["yield_strength_25c_mpa"].tolist() == [0, 0, 5]
    assert counts.loc["cold_work_pct", "known"] == 2
    assert counts.loc["ecp_v_she", "imputed"] == view.imputed("ecp_v_she").sum() > 0
    by_group = result.tables["groups"].groupby("column")["known"].sum()
    assert by_group.to_dict() == counts["known"].to_dict()
    picture(coverage_chart(result), 30)


def test_a_users_view_keeps_the_bounds_that_it_drops(study, tmp_path):
    narrow = exploration.load_view(study, "narrow")
    assert exploration.scatter(narrow).points["y_bound"].tolist() == [0, 0, -1, 0]
    query, parameters = narrow.filter({"heat_label": ["B"]}).query()
    study.export(query, tmp_path / "rows.csv", parameters)
    assert pd.read_csv(tmp_path / "rows.csv").iloc[:, 1:].to_numpy().tolist() == [[39, 2e-9, "<"]]


def test_a_column_that_a_users_view_redefines_loses_its_unit_and_curves(study):
    result = exploration.scatter(exploration.load_view(study, "kelvin"), "temperature_c")
    assert (result.x.unit, result.points["x"].min(), result.overlays) == ("", 563, [])


def test_a_view_of_totals_can_be_plotted_and_exported(study):
    totals = exploration.load_view(study, "totals")
    assert len(exploration.scatter(totals).points) == 2 and not totals.simulated
    rows = study.query(*totals.filter({"laboratory": ["North"]}).query())
    assert rows.to_numpy().tolist() == [["North", 3, 39]]


@pytest.mark.parametrize("name", ["simulated.pwscc", "hidden"])
def test_simulated_rows_are_labelled_on_both_charts(study, name):
    view = exploration.load_view(study, name)
    figures = chart.scatter(exploration.scatter(view)), coverage_chart(exploration.coverage(view))
    assert all("SIMULATED" in figure.get_suptitle() for figure in figures)


def test_tests_in_no_task_view_are_explained_by_the_nearest(study, ws, write):
    kind = KINDS["crack_growth"]
    assert unused_tests(study, "made-up", kind) == ""
    ws.ingest(write(MADE_UP.replace(",325,", ",,"), "gaps.csv"), kind.name)
    head, *reasons = unused_tests(ws, "gaps", kind).splitlines()
    assert "in no task view: 2 of these tests. The nearest view, pwscc," in head
    assert reasons == ["• 2: K or temperature unknown"]


def test_a_sample_is_repeatable_and_says_so(study):
    first, second = (exploration.load_view(study, "simulated.pwscc", most=30) for _ in "12")
    assert len(first.rows) == 30 and first.rows["record_id"].equals(second.rows["record_id"])
    assert "sample" in exploration.scatter(first).notes[1]
