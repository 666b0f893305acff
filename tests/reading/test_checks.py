import json

import pandas as pd
import pytest
from reading_helpers import codes, found, read

from sccdb.workspace.outcome import InvalidData

FAULTY = """
    Alloy,Cr,Ni,Temperature (C),YS (MPa),UTS (MPa)
    304,18,9,20,250,600
    304,18,9,hot,200,500
    304,18,9,300,520,480
    304,18,90,400,150,450
    304,18,9,-400,140,430
    Average,18,9,300,200,500
    304,18,9,500,130,400
"""


def test_every_fault_is_found_in_one_pass_and_placed(ws, write):
    outcome = ws.validate(write(FAULTY), "tensile")
    errors = [
        (f.code, f.row, f.cell, f.column, f.text) for f in outcome.findings if f.severity == "error"
    ]
    assert errors[:4] == [
        ("unreadable-value", 3, "D3", "Temperature (C)", "hot"),
        ("wrong-order", 4, "E4", "YS (MPa)", "520"),
        ("composition-total", 5, "C5", "Ni", "90"),
        ("out-of-range", 6, "D6", "Temperature (C)", "-400"),
    ]
    assert [error[:2] for error in errors[4:]] == [("not-a-test", 7)]
    assert all(f.fix for f in outcome.findings if f.severity == "error")


def test_validate_writes_nothing_and_prints_json(ws, write, scc):
    before = {path: path.stat().st_mtime_ns for path in ws.root.rglob("*")}
    status, out, _ = scc("validate", write(FAULTY), "--kind", "tensile", "--format", "json")
    assert status == 1
    assert {"code": "wrong-order", "row": 4}.items() <= next(
        f for f in json.loads(out)["sources"][0]["findings"] if f["row"] == 4
    ).items()
    assert {path: path.stat().st_mtime_ns for path in ws.root.rglob("*")} == before


def test_an_error_stores_nothing_unless_bad_rows_may_be_skipped(ws, write):
    path = write(FAULTY)
    with pytest.raises(InvalidData, match="row 3"):
        ws.ingest(path, "tensile")
    assert ws.query("from tensile").empty
    assert not list(ws.raw_dir.iterdir())
    (source,) = ws.ingest(path, "tensile", skip_invalid=True).sources
    assert (source.rows_read, source.rows_stored, source.rows_rejected) == (7, 2, 5)
    rejected = ws.query("select row, reason from rejected order by row")
    assert rejected["row"].tolist() == [3, 4, 5, 6, 7]
    assert "must be below" in rejected["reason"][1]


def test_skipping_does_not_excuse_a_missing_unit(ws, write):
    with pytest.raises(InvalidData, match="--unit 'Temperature=°C'"):
        ws.ingest(write("Temperature,YS (MPa)\n20,250"), "tensile", skip_invalid=True)


@pytest.mark.parametrize(
    ("kind", "header", "values", "result", "meant"),
    [
        ("oxidation", "T (°C)", [673, 773, 873], "Mass gain (mg/dm2)", "K"),
        ("time_to_failure", "T (°C)", [428, 428, 415], "tf (h)", "K"),
        ("localised_corrosion", "Epit (V SCE)", [-200, 1, 450], "CPT (C)", "mV SCE"),
        ("tensile", "Elongation (%)", [0.4, 0.55, 0.3], "YS (MPa)", "fraction"),
        ("tensile", "UTS (MPa)", [5.5e5, 6e5, 4.8e5], "YS (MPa)", "UNIT"),
    ],
)
def test_a_column_in_the_wrong_unit_is_an_error_with_its_fix(
    ws, write, kind, header, values, result, meant
):
    path = write(
        "\n".join([f"{header},{result}", *(f"{v},{50 + 9 * i}" for i, v in enumerate(values))])
    )
    (slip,) = [f for f in ws.validate(path, kind).findings if f.severity == "error"]
    assert slip.code == "unit-slip"
    assert f"--unit '{header}={meant}'" in slip.fix


def test_a_stated_unit_is_not_second_guessed(ingest):
    rows = ingest("T (°C),Mass gain (mg/dm2)\n800,5\n900,9", "oxidation", units={"T": "°C"})
    assert rows["temperature_c"].tolist() == [800, 900]


def test_one_value_a_thousand_times_the_rest_is_pointed_out(ws, write):
    gains = [10, 12, 14, 17, 20, 23, 26, 30, 18000]
    path = write(
        "Time (h),Mass gain (mg/dm2)\n" + "\n".join(f"{i + 1},{g}" for i, g in enumerate(gains))
    )
    assert [f.row for f in found(ws.validate(path, "oxidation"), "unusual-value")] == [10]


@pytest.mark.parametrize(("last", "rows"), [(325, [10]), (77, []), (640, [])])
def test_a_lone_temperature_on_another_scale_is_questioned(ws, write, last, rows):
    lines = (f"{t},25,1e-7" for t in (590, 600, 608, 617, 617, 626, 635, 644, last))
    path = write("\n".join(["T (°F),K (MPa√m),CGR (mm/s)", *lines]))
    doubts = found(ws.validate(path, "crack_growth"), "unusual-value")
    assert [f.row for f in doubts if f.fix == "Is it in °C?"] == rows


def test_results_keep_bounds_ranges_and_words():
    rows = read(
        {"Epit (mV SCE)": [">800", "100-200", "50 ± 10", "Transpassive", "NA"]},
        "localised_corrosion",
    )
    rows = rows.filter(like="pitting_potential").astype(object).where(rows.notna(), None)
    assert rows.to_numpy().tolist() == [
        [1.041, ">", None, None, None, None],
        [0.391, None, 0.341, 0.441, None, None],
        [0.291, None, None, None, 0.01, None],
        [None, None, None, None, None, "transpassive"],
        [None] * 6,
    ]


def test_a_temperature_tolerance_is_a_difference():
    rows = read({"CPT (°F)": ["122 ± 9", "122 ± 10%"]}, "localised_corrosion")
    assert rows["pitting_temperature_c_uncertainty"].tolist() == pytest.approx([5, 12.2 / 1.8])


def test_conditions_keep_their_qualifiers_too(ws, ingest):
    rows = ingest("DO (ppb),T (C),Mass gain (mg/dm2)\n<10,500-520,3", "oxidation")
    assert sorted(rows["inexact_columns"][0]) == ["oxygen_ppb", "temperature_c"]
    kept = ws.query("select bound, min, max from qualifiers order by column_name")
    assert (kept["bound"][0], kept["min"][1], kept["max"][1]) == ("<", 500, 520)


def test_an_electrode_offset_is_not_used_in_an_autoclave():
    table = {
        "T (C)": [25, 150, 150],
        "Epit (mV SCE)": [100] * 3,
        "Electrode offset (V)": [None, None, 0.1],
    }
    potentials = read(table, "localised_corrosion")["pitting_potential_v_she"]
    assert potentials.fillna(-1).tolist() == [0.341, -1, 0.2]


def test_part_of_a_composition_in_at_percent_is_refused():
    assert "[not-convertible]" in codes({"Cr (at%)": [10], "Mo (at%)": [1]}, "oxidation")


def test_yes_and_no_have_many_spellings():
    yes, no = (
        ["Yes", "y", "TRUE", "1", "cracked", "Fail", "SCC"],
        ["no", "N", "0", "NC", "pass", "No SCC"],
    )
    assert read({"SCC": yes + no}, "exposure_test")["scc"].tolist() == [True] * 7 + [False] * 6
    assert "[unreadable-value]" in codes({"SCC": ["maybe"]}, "exposure_test")


def test_malformed_and_dragged_dois_are_flagged(ws, write):
    path = write("""
        Reference,DOI,YS (MPa)
        Paper A,https://doi.org/10.1000/j.x.2019.01.004,100
        Paper A,10.1000/j.x.2019.01.005,120
        Paper A,10.1000/j.x.2019.01.006,140
        Paper B,10.1000/j.x.2019.01.007,160
        Paper C,1000/j.x,180
    """)
    assert sorted(f.row for f in found(ws.validate(path, "tensile"), "suspect-doi")) == [3, 4, 6]


@pytest.mark.parametrize(
    ("header", "words"), [("Censored", ["1", "0"]), ("Result", ["NF", "Failed"])]
)
def test_a_run_out_marked_in_another_column_is_a_bound(header, words):
    rows = read({"tf (h)": [720, 12], header: words}, "time_to_failure")
    assert rows["time_to_failure_h_bound"].fillna("").tolist() == [">", ""]


def test_a_constant_is_not_read_with_the_files_decimal_comma(write):
    path = write("Time (h);Mass gain (mg/dm2)\n1,5;3,5")
    assert read(path, "oxidation", constants={"oxygen_ppb": "1.200 ppm"})["oxygen_ppb"][0] == 1200


def test_lefm_does_not_pass_on_the_room_temperature_constant_alone():
    # At K = 30 and 4/π, 255.7 MPa needs 17.5 mm and 160 MPa needs 44.8 mm.
    table = {"Alloy": "304", "%CW": 0, "K (MPa√m)": 30, "B (mm)": [15, 25, 50], "W-a (mm)": 50}
    assert read(table, "crack_growth")["lefm_valid"].tolist() == [False, pd.NA, True]


@pytest.mark.parametrize(("other", "cracked"), [("NF", True), ("P", True), ("T", False)])
def test_f_is_settled_by_its_column(other, cracked):
    assert read({"SCC": ["F", other]}, "exposure_test")["scc"].tolist() == [cracked, not cracked]


@pytest.mark.parametrize("text", ["F", ">0", "<1", "10", "1/0", "-1"])
def test_a_doubtful_yes_or_no_is_refused(text):
    assert "[unreadable-value]" in codes({"SCC": [text]}, "exposure_test")


HEAD = "Alloy,Heat,T (C),YS (MPa)\n"


@pytest.mark.parametrize(
    ("text", "code", "row"),
    [
        (
            HEAD + "304,A,20,200\n\nAlloy,Heat,T (C),YS (MPa),UTS (MPa)\n316,B,20,240,550",
            "stacked-tables",
            2,
        ),
        (HEAD + "304,A,20,200\nAlloy,Heat,T (C),YS (ksi)\n316,B,20,35", "stacked-tables", 3),
        (HEAD + "304,A,20,200\n,Mean of 2,20,205\n304,B,20,210", "not-a-test", 3),
        (HEAD + "304,A,20,200\n304,20,205\n304,B,20,210", "wrong-width", 3),
        (HEAD + '304,A,20,200\n304,",90,190\n304,",200,160', "wrong-width", 3),
    ],
)
def test_rows_that_are_not_what_they_seem(ws, write, text, code, row):
    outcome = ws.validate(write(text), "tensile", skip_invalid=code == "stacked-tables")
    assert not outcome.ok
    assert [finding.row for finding in found(outcome, code)] == [row]
