"""Digitised figures. Values written here are made up to be checked by hand."""

import json
import random
import tarfile

import pytest

from sccdb import DataError, SccError
from sccdb.etl import descriptor, grid, source

RATE = {"x": "k_mpa_sqrt_m=MPa√m", "y": "cgr_mm_s=mm/s"}
GAIN = {"x": "exposure_h=h", "y": "weight_gain_mg_dm2=mg/dm2"}
TRACE = {"x": "exposure_h=h", "y": "crack_length_mm=mm"}
TWO = "A,,B,\nX,Y,X,Y\n20.5,1e-7,21.5,3e-8\n30.5,2e-7,,"
STEPS = "0, 10.0\n100, 10.36\n300, 10.36\n400, 11.08"


def parse(path, kind="crack_growth", axes=RATE, table=None, **plot):
    content = {
        "files": [{"name": path.name, "sha256": "0" * 64}],
        "tables": [{"file": path.name, "kind": kind, "plot": axes | plot} | (table or {})],
    }
    return source.parse("s", descriptor.checked(content, "test"), source.Reader({path.name: path}))


def values(parsed, *names):
    assert not parsed.blocked, parsed.findings
    tests = parsed.tests[0]
    columns = (tests.batch.records[name].tolist() for name in names)
    return dict(zip(tests.keys["record_id"], zip(*columns, strict=True), strict=True))


def refusal(parsed):
    assert parsed.blocked
    return " ".join(str(f) for f in parsed.findings if f.severity == "error")


def project(**point):
    """K runs from 0 to 50 over 500 pixels, and the rate up a decade every 100."""
    anchors = [(100, 500, 0, 0), (600, 500, 50, 0), (100, 500, 0, "1e-9"), (100, 100, 0, "10^-5")]
    axes = {"name": "XY", "type": "XYAxes", "isLogY": True}
    axes["calibrationPoints"] = [
        dict(zip(("px", "py", "dx", "dy"), a, strict=True)) for a in anchors
    ]
    data = [{"x": 300, "y": 300, "value": [20, 1e-7]} | point, {"x": 400, "y": 200}]
    series = {"name": "A", "axesName": "XY", "data": data}
    return {"version": [4, 2], "axesColl": [axes], "datasetColl": [series]}


def edit(ws, name, old, new):
    path = ws.raw_dir / name / "source.toml"
    text = path.read_text(encoding="utf-8")
    path.write_text(text.replace(old, new, 1) if old else text + new, encoding="utf-8")


@pytest.mark.parametrize(
    "text",
    [
        "20.5, 1.5e-7\n30.5, 2e-7",
        "20,5; 1,5e-7\n30,5; 2e-7",
        "20.5\t1.5e-7\n30.5\t2e-7",
        "20.5 1.5e-7\n30.5 2e-7",
        "sep=,\n20.5,1.5e-7\n30.5,2e-7",
        "CGR,K\n(mm/s),(MPa√m)\n1.5e-7,20.5\n2e-7,30.5",
        "Figure 3\n20.5,1.5e-7\n30.5,2e-7",
        "x, y\n20.5, 1.5e-7\n\n30.5, 2e-7",
        "Figure 3 of 2024\n\nK (MPa√m),rate\n20.5,1.5e-7\n30.5,2e-7\nSource: our own",
        "CGR (mm/s),K\n1.5e-7,20.5\n2e-7,30.5",
        "20.5, 1.5e-7, 91, 3.5\n30.5, 2e-7, , ",
    ],
)
def test_one_series(write, text):
    found = values(parse(write(text)), "k_mpa_sqrt_m", "cgr_mm_s")
    assert found == {"s:data:1": (20.5, 1.5e-7), "s:data:2": (30.5, 2e-7)}


@pytest.mark.parametrize(
    "text",
    [
        TWO,
        TWO.replace(",", "; ").replace(".", ","),
        TWO.replace("X,Y,X,Y\n", ""),
        TWO.replace("A,,B,\nX,Y,X,Y", "A_x,A_y,B_x,B_y"),
        "series,x,y\nA,20.5,1e-7\nB,21.5,3e-8\nA,30.5,2e-7",
    ],
)
def test_several_series(write, text):
    found = values(parse(write(text)), "k_mpa_sqrt_m", "cgr_mm_s")
    assert found == {"s:A:1": (20.5, 1e-7), "s:A:2": (30.5, 2e-7), "s:B:1": (21.5, 3e-8)}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("20,5, 1,5e-7\n30,5, 2,5e-7", "ambiguous-number"),
        ("x,y\n20,5,1,5e-7", "wrong-width"),
        ("20.5, 1e-7\n, 2e-7", "both of its coordinates"),
        ("20.5, abc\n30.5, 2e-7", "point 1"),
        ("K (ksi√in),CGR\n20.5,1e-7", "disagree"),
        ("K,CGR,KI,da/dt\n20.5,1e-7,21.5,3e-8", "repeated-column"),
    ],
)
def test_doubtful_exports_are_refused(write, text, said):
    assert said in refusal(parse(write(text)))


def test_real_exports_agree_with_their_projects(real_data):
    def read(name, axes=GAIN):
        parsed = parse(real_data / "webplotdigitizer" / name, "oxidation", axes)
        return values(parsed, "weight_gain_mg_dm2", axes["x"].partition("=")[0])

    plain = list(read("plain-logx-healthy-men.csv").values())
    assert len(plain) == 63
    assert list(read("project-logx-human-power.json").values())[:63] == plain
    extra = list(read("extra-columns-turboshaft.csv").values())
    assert len(extra) == 26
    assert list(read("project-turboshaft.json").values()) == extra
    wings = read("multi-low-ar-wings.csv")
    assert {key.split(":")[1] for key in wings} == {"2.0", "1.5", "0.5", "1.0"}
    assert wings["s:0.5:1"] == (0, 0)
    by_heat = GAIN | {"x": "heat_label"}
    bars = read("bar-linkage-drag.csv", by_heat)
    assert len(bars) == 12
    assert read("project-bar-linkage-drag.tar", by_heat) == bars


def test_projects_of_both_versions_and_in_archives(write, tmp_path):
    new = project(metadata={"Temp (K)": 561.15})
    old = project(metadata=[561.15])
    old = {
        "version": [3, 8],
        "axesType": "XYAxes",
        "axesParameters": {"isLogX": False, "isLogY": True},
        "calibration": old["axesColl"][0]["calibrationPoints"],
        "dataSeries": [
            {"name": "A", "metadataKeys": ["Temp (K)"], "data": old["datasetColl"][0]["data"]}
        ],
    }
    paths = [write(json.dumps(new), "new.json"), write(json.dumps({"wpd": old}), "old.json")]
    with tarfile.open(tmp_path / "p.tar", "w") as archive:
        archive.add(paths[0], "project/wpd.json")
    for path in (*paths, tmp_path / "p.tar"):
        found = values(parse(path), "k_mpa_sqrt_m", "cgr_mm_s", "temperature_c")
        assert found["s:A:1"] == (20, 1e-7, 288)
        assert found["s:A:2"][:2] == pytest.approx((30, 1e-6))


def test_an_archive_past_the_limit(real_data, monkeypatch):
    monkeypatch.setattr(grid, "MAX_UNPACKED_BYTES", 1000)
    path = real_data / "webplotdigitizer" / "project-bar-linkage-drag.tar"
    assert "past the limit" in refusal(parse(path))


@pytest.mark.parametrize("value", [[20, 1.02e-7], [20.1, 1e-7], [20, None], [20]])
def test_values_must_follow_from_the_calibration(write, value):
    said = refusal(parse(write(json.dumps(project(value=value)), "p.json")))
    assert "bad-calibration" in said and "'A', point 1" in said


def test_overrides_error_bars_and_panels(write):
    content = project(metadata={"overrides": {"x": 22}}, tuple=0, group=0)
    content["datasetColl"][0]["data"][1] |= {"tuple": 0, "group": 1}
    path = write(json.dumps(content), "p.json")
    assert values(parse(path), "k_mpa_sqrt_m") == {"s:A:1": (22,)}
    assert "logarithmic" in refusal(parse(path, axes=RATE | {"y": "cgr_mm_s=log mm/s"}))
    content["axesColl"].append(content["axesColl"][0] | {"name": "b"})
    content["datasetColl"].append({"name": "B", "axesName": "b", "data": [{"x": 200, "y": 300}]})
    path = write(json.dumps(content), "p.json")
    assert "--sheet" in refusal(parse(path))
    assert list(values(parse(path, table={"sheet": "b"}), "cgr_mm_s")) == ["s:b:B:1"]


def test_arrhenius_axes(write):
    axes = {"x": "temperature_c=1000/K", "y": "cgr_mm_s=log m/s"}
    found = values(parse(write("1.6, -10"), axes=axes), "temperature_c", "cgr_mm_s")
    assert found["s:data:1"] == pytest.approx((351.85, 1e-7))


def test_a_point_overrides_its_series(write):
    point = {"series": "A", "point": 2, "bound": "<", "set": {"temperature_c": "573.15 K"}}
    series = {"A": {"temperature_c": 288}, "B": {"temperature_c": 250, "bound": ">"}}
    parsed = parse(write(TWO), series=series, points=[point])
    found = values(parsed, "temperature_c", "cgr_mm_s_bound")
    assert list(found.values()) == [(288, None), (300, "<"), (250, ">")]


@pytest.mark.parametrize(
    ("plot", "said"),
    [
        ({"series": {"C": {}}}, "'A', 'B'"),
        ({"skip": {"C": "a fit"}}, "'C'"),
        ({"points": [{"series": "B", "point": 2}]}, "point 2 of series 'B'"),
        ({"points": [{"point": 1, "bound": "<"}]}, "names no series"),
        ({"series": {"A": {"k_mpa_sqrt_m": 5}}}, "already has one"),
        ({"x": "k_mpa_sqrt_m"}, "missing-unit"),
        ({"x": "k_mpa_sqrt_m=h"}, "unknown-unit"),
        ({"x": "nonsense=h"}, "no column"),
    ],
)
def test_faults_of_the_descriptor(write, plot, said):
    assert said in refusal(parse(write(TWO), **plot))


def test_series_join_a_table_of_conditions(ws, write):
    heats = write("series,Heat,T (°C)\nA,h1,288\nB,h2,250")
    ws.ingest(write(TWO, "f.csv"), "crack_growth", joins={str(heats): "series"}, **RATE)
    edit(
        ws, "f", "", '\n[[tables.plot.points]]\nseries = "A"\npoint = 2\nset.temperature_c = 300\n'
    )
    ws.ingest()
    rows = ws.query("select heat_label, temperature_c from crack_growth order by record_id")
    assert rows.to_numpy().tolist() == [["h1", 288], ["h1", 300], ["h2", 250]]


def test_a_curators_round(ws, write):
    outcome = ws.ingest(write(TWO, "f.csv"), "crack_growth", **RATE)
    assert "unlabelled-heat" in {finding.code for finding in outcome.findings}
    assert len(ws.query("select distinct heat_id from crack_growth")) == 1
    edit(ws, "f", 'heat_label = ""', 'heat_label = "h1"  # from the caption')
    edit(ws, "f", "", '\n[[tables.plot.points]]\nseries = "B"\npoint = 1\nbound = "<"\n')
    ws.ingest(write(TWO + "\n40.5,4e-7,,", "f.csv"), "crack_growth", **RATE)
    rows = ws.query("from crack_growth order by record_id").set_index("record_id")
    assert rows.loc["f:A:3", "heat_label"] == "h1"
    assert rows.loc["f:B:1", ["k_mpa_sqrt_m", "cgr_mm_s_bound"]].tolist() == [21.5, "<"]
    assert rows["fold_group"].nunique() == 1
    assert "from the caption" in (ws.raw_dir / "f" / "source.toml").read_text(encoding="utf-8")
    assert "f.csv, series 'B', point 1" in str(ws.why("f:B:1", "cgr_mm_s"))
    with pytest.raises(DataError, match="not where it was"):
        ws.ingest(write(TWO.replace("Y\n", "Y\n,,9.5,1e-8\n"), "f.csv"), "crack_growth", **RATE)


def test_segments(ws, write):
    ws.ingest(write(STEPS, "t.csv"), "crack_growth", **TRACE)
    query = "from crack_growth order by record_id"
    rows = ws.query(query)
    assert rows["record_id"].tolist() == ["t:data:1-2", "t:data:2-3", "t:data:3-4"]
    assert rows["exposure_h"].tolist() == [100, 200, 100]
    assert rows["cgr_mm_s"].fillna(-1).tolist() == pytest.approx([1e-6, -1, 2e-6])
    assert rows["cgr_mm_s_bound"].fillna("").tolist() == ["", "<", ""]
    why = str(ws.why("t:data:1-2", "cgr_mm_s"))
    assert "points 1 to 2" in why and "10.0 to 10.36" in why and "[reported]" not in why
    edit(ws, "t", "[tables.plot]\n", '[tables.plot]\nresolution = "7.2 µm"\n')
    ws.ingest()
    flat = ws.query(query).iloc[1]
    assert (flat["cgr_mm_s_bound"], flat["cgr_mm_s"]) == ("<", pytest.approx(1e-8))


def test_listed_segments(write):
    segment = {"start": 1, "end": 3, "set": {"k_mpa_sqrt_m": 30}}
    parsed = parse(write(STEPS), axes=TRACE | {"x": "exposure_h=days"}, segments=[segment])
    found = values(parsed, "exposure_h", "crack_extension_mm", "k_mpa_sqrt_m")
    assert found == {"s:data:1-3": (7200, 0.36, 30)}
    for start, end, said in ((2, 4, "overlap"), (4, 3, "not later"), (3, 9, "no point 9")):
        listed = [segment, {"start": start, "end": end}]
        assert said in refusal(parse(write(STEPS), axes=TRACE, segments=listed))


def test_an_export_without_its_axes(ws, real_data):
    for path in (real_data / "webplotdigitizer").iterdir():
        assert "--x 'column=UNIT'" in str(ws.validate(path, "oxidation").findings[0]), path


def test_a_mangled_export_gives_a_result_or_a_finding(tmp_path):
    chance = random.Random(4)
    pieces = [",", ";", "\n", '"', "-", ".", "e999", "null", "[]", "{}", "NaN", "X", "0", " ", ""]
    samples = [(".csv", TWO), (".csv", STEPS), (".json", json.dumps(project(metadata={"a": 1})))]
    outcomes = set()
    for _ in range(150):
        suffix, text = chance.choice(samples)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(text) + 1)
            text = text[:at] + chance.choice(pieces) + text[at + chance.choice([0, 1, 1, 4]) :]
        path = tmp_path / f"f{suffix}"
        path.write_text(text, encoding="utf-8")
        try:
            parsed = parse(path, axes=chance.choice([RATE, TRACE]))
        except SccError:
            continue
        assert refusal(parsed) if parsed.blocked else parsed.tests[0].kept.size, text
        outcomes.add(parsed.blocked)
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    "names", ["Heat A, 288 C,,fit, linear,", '"Heat A, 288 C",,"fit, linear",']
)
def test_a_series_name_may_hold_the_separator(write, names):
    path = write(TWO.replace("A,,B,", names))
    assert values(parse(path), "k_mpa_sqrt_m") == {
        "s:Heat A, 288 C:1": (20.5,),
        "s:Heat A, 288 C:2": (30.5,),
        "s:fit, linear:1": (21.5,),
    }


def test_series_that_a_source_knows_by_number_keep_their_ids(write):
    parsed = parse(write(TWO.replace("A,", "A, 288 C,", 1)), series={"1": {}, "2": {}})
    assert list(values(parsed, "k_mpa_sqrt_m")) == ["s:1:1", "s:1:2", "s:2:1"]


def test_an_axis_may_be_given_by_its_label(write):
    parsed = parse(write("20.5,1e-10"), axes={"x": "K (MPa√m)", "y": "CGR (m/s)"})
    assert values(parsed, "k_mpa_sqrt_m", "cgr_mm_s") == {"s:data:1": (20.5, 1e-7)}
    logged = parse(write("20,-7"), axes=RATE | {"y": "log CGR=mm/s"})
    assert "belongs with the unit" in refusal(logged)


def test_rejoined_names_read_the_same_once_the_source_lists_them(write):
    path = write(TWO.replace("A,,B,", "1,,0,5 ppm,"))
    first, again = parse(path), parse(path, series={"1": {}, "0,5 ppm": {}})
    assert list(values(first, "k_mpa_sqrt_m")) == ["s:1:1", "s:1:2", "s:0,5 ppm:1"]
    assert values(again, "k_mpa_sqrt_m") == values(first, "k_mpa_sqrt_m")
