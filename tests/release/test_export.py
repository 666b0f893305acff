"""`scc query --output`: the rows, and the citations for just those rows."""

import csv
import shutil
import subprocess
import sys

import openpyxl
import pandas as pd
import pytest

import sccdb
from sccdb import UsageError

MADE_UP = """\
Reference,DOI,Heat,T (°C),Time (h),Mass gain (mg/dm2),Notes
Made-up paper A & B 2001,10.1234/a,A,500,100,0.30000000000000004,=1+1
Made-up paper A & B 2001,10.1234/a,A,-20,200,55,@SUM(A1)
Made-up paper C 2002,10.1234/c,C,600,100,123.45678901234568,<r><t>x</t></r>
"""
PAIRED = "from oxidation x join oxidation y on x.temperature_c + 100 = y.temperature_c"


@pytest.fixture(scope="module")
def ws(empty_workspace, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    ws = sccdb.open(shutil.copytree(empty_workspace, folder / "study"))
    (folder / "t.csv").write_text(MADE_UP, encoding="utf-8")
    ws.ingest(folder / "t.csv", "oxidation", skip_invalid=True)
    fake = shutil.copytree(ws.raw_dir / "t", ws.raw_dir / "fake") / "source.toml"
    fake.write_text("simulated = true\n" + fake.read_text(encoding="utf-8"), encoding="utf-8")
    ws.ingest()
    return ws


def cited(export):
    return {(c.source_id, c.doi): c.tests for c in export.citations}


def test_numbers_are_exact_and_formulas_stay_text(ws, tmp_path):
    query = 'select weight_gain_mg_dm2 as w, -exposure_h as "-t", notes from oxidation'
    stored = ws.query(query)
    assert stored["w"][0] == 0.1 + 0.2
    for suffix in ("csv", "parquet", "xlsx"):
        assert ws.export(query, tmp_path / f"out.{suffix}").rows == 3
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet"), stored)
    with (tmp_path / "out.csv").open(encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    assert header == ["w", "'-t", "notes"]
    assert [[float(w), float(t)] for w, t, _ in rows] == stored[["w", "-t"]].to_numpy().tolist()
    assert [row[2] for row in rows] == ["'=1+1", "'@SUM(A1)", "<r><t>x</t></r>"]
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert [list(row) for row in book["rows"].values][1:] == stored.to_numpy().tolist()
    assert {cell.data_type for cell in book["rows"]["C"]} == {"s"}
    assert [row[1] for row in book["citations"].values] == ["doi", "10.1234/a", "10.1234/c"]


@pytest.mark.parametrize(
    ("query", "tests"),
    [
        ("select * from oxidation where exposure_h = 100 and heat_label = 'C'", {"c": 1}),
        ("select exposure_h from oxidation order by weight_gain_mg_dm2 limit 2", {"a": 2}),
        ("select heat_label, count(*) n from oxidation group by all having n > 1", {"a": 2}),
        ("select max(exposure_h) from oxidation where temperature_c > 550", {"c": 1}),
        ("select exposure_h from oxidation where false", {}),
        (f"select x.record_id, y.exposure_h {PAIRED}", {"a": 1, "c": 1}),
        (f"select avg(y.exposure_h) {PAIRED} group by all", {"a": 1, "c": 1}),
        (
            "select cell, licence from (from oxidation where exposure_h = 200)"
            " join sources using (source_id) join provenance using (record_id)",
            {"a": 1},
        ),
    ],
)
def test_only_the_exported_rows_are_cited(ws, tmp_path, query, tests):
    export = ws.export(query, tmp_path / "out.parquet")
    assert cited(export) == {("t", f"10.1234/{paper}"): n for paper, n in tests.items()}
    written, stored = pd.read_parquet(export.files[0]), ws.query(query)
    assert (list(written), len(written)) == (list(stored), len(stored))
    bibliography = export.files[2].read_text(encoding="utf-8")
    assert bibliography.count("@misc") == len(tests)
    assert ("A \\& B" in bibliography) == ("a" in tests)


@pytest.mark.parametrize(
    "query",
    [
        "select distinct exposure_h from oxidation",
        "select record_id, avg(exposure_h) over () from oxidation limit 1",
        "select reference, (select max(exposure_h) from oxidation) from oxidation limit 1",
        "select min(record_id) as record_id, avg(exposure_h) from oxidation",
        f"from (select x.record_id, y.exposure_h {PAIRED})",
        "from paired",
        "select m from oxidation, (select avg(exposure_h) as m from oxidation) limit 1",
    ],
)
def test_rows_that_cannot_be_traced_cite_all_that_was_read_and_say_so(ws, tmp_path, query):
    view = f"select x.record_id, y.exposure_h {PAIRED}"
    (ws.views_dir / "paired.sql").write_text(view, encoding="utf-8")
    export = ws.export(query, tmp_path / "out.csv")
    assert set(cited(export)) == {("t", "10.1234/a"), ("t", "10.1234/c")}
    assert "cannot be traced" in export.notes[0]


@pytest.mark.parametrize(
    ("query", "marks"),
    [
        ("select exposure_h from simulated.oxidation", [True] * 3),
        ("select distinct exposure_h from simulated.oxidation", [True] * 2),
        (
            "select x.record_id, y.exposure_h from oxidation x"
            " join simulated.oxidation y using (temperature_c)",
            [True] * 3,
        ),
        (
            "select exposure_h from (from oxidation union all from simulated.oxidation)"
            " where heat_label = 'C' order by simulated",
            [False, True],
        ),
    ],
)
def test_simulated_rows_are_marked_though_the_query_left_the_mark_out(ws, tmp_path, query, marks):
    export = ws.export(query, tmp_path / "out.csv")
    assert pd.read_csv(export.files[0])["simulated"].tolist() == marks


def test_a_large_csv_keeps_the_order_of_its_query(ws, tmp_path):
    query = "select i, 'row ' || i as label from range(400000) t(i) order by i desc"
    ws.export(query, tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")["i"].tolist() == list(range(400000))[::-1]


def test_a_number_that_no_double_holds_goes_into_a_workbook_as_text(ws, tmp_path):
    ws.export("select 9007199254740993 as a, 0.1 as b, 'inf'::double as c", tmp_path / "out.xlsx")
    _, row = openpyxl.load_workbook(tmp_path / "out.xlsx")["rows"].values
    assert row == ("9007199254740993", 0.1, "inf")


def test_a_failed_export_leaves_the_earlier_file(ws, scc, tmp_path):
    path = tmp_path / "out.csv"
    status, out, err = scc("query", "from oxidation", "--output", path)
    assert (status, out) == (0, "") and "Not marked redistributable" in err
    before = path.read_bytes()
    assert scc("query", "from nowhere", "--output", path)[0] == 1
    assert scc("query", "delete from sources", "--output", path)[0] == 2
    assert path.read_bytes() == before
    with pytest.raises(UsageError, match="parquet"):
        ws.export("from oxidation", tmp_path / "out.txt")
    with pytest.raises(UsageError, match="own files"):
        ws.export("from oxidation", ws.raw_dir / "t" / "t.csv")
    with pytest.raises(sccdb.DataError, match="Cannot write"):
        ws.export("from oxidation", path / "under" / "a-file.csv")
    (tmp_path / "release.json").touch()
    with pytest.raises(UsageError, match="inside a release"):
        ws.export("from oxidation", tmp_path / "tables" / "oxidation.csv")


def test_a_plain_query_imports_no_pandas(ws):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "sccdb",
        "-w",
        ws.root,
        "query",
        "select 1",
    ]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "duckdb" in imports and "pandas" not in imports
