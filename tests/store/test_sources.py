import shutil

import duckdb
import pytest

import sccdb
from sccdb import DataError, UsageError

TESTS = """
    ID,Heat,T (°F),Time (h),dm,Autoclave
    a,A,932,100,0.5,east
    b,A,1022,100,0.9,=1+1
    c,B,932,400,1.1,west
"""
DM = {"columns": {"dm": "weight_gain_mg_dm2"}, "units": {"dm": "mg/cm2"}}


@pytest.fixture
def path(ws, write):
    path = write(TESTS, "tests.csv")
    ws.ingest(path, "oxidation", constants={"pressure_mpa": "250 bar"}, citation="A report", **DM)
    return path


def edit(ws, added="", old="", new=""):
    descriptor = ws.raw_dir / "tests" / "source.toml"
    text = descriptor.read_text(encoding="utf-8")
    assert old in text
    descriptor.write_text(text.replace(old, new) + added, encoding="utf-8")


def gains(ws, view="oxidation"):
    return ws.query(f"from {view}")["weight_gain_mg_dm2"].tolist()


def correction(cell, old, new):
    change = f'cell = "{cell}"\nold = "{old}"\nnew = "{new}"'
    return f'\n[[tables.corrections]]\n{change}\nreason = "Misread"\n'


def ruling(row, verdict):
    return f'\n[[tables.rulings]]\nrows = [{row}]\nverdict = "{verdict}"\nreason = "Spalled"\n'


def test_why_gives_the_cell_the_text_and_the_conversion(ws, path, scc):
    status, out, _ = scc("why", "tests:2", "weight_gain_mg_dm2")
    assert status == 0
    for part in (
        "A report",
        "tests.csv, cell E2 under 'dm': '0.5'",
        "mg/cm2 to mg/dm²: × 100",
        "= 50",
    ):
        assert part in out
    assert "source.toml: '250 bar'" in str(ws.why("tests:2", "pressure_mpa"))
    assert scc("why", "tests:99")[0] == 1
    assert scc("why", "tests:2", "colour")[0] == 2


def test_every_stored_value_has_provenance(ws, path):
    row = ws.query("from oxidation_tests").iloc[0].dropna()
    explained = set(ws.query("from provenance where record_id = 'tests:2'")["column_name"])
    assert set(row.index) - explained == {
        "record_id",
        "source_id",
        "heat_id",
        "table_no",
        "row",
        "lineage_id",
    }


def test_unmodelled_columns_stay_reachable_and_inert(path, scc):
    _, out, _ = scc(
        "query",
        "select written from unmodelled where header = 'Autoclave' order by record_id",
        "--format",
        "csv",
    )
    assert out.split() == ["written", "east", "'=1+1", "west"]


def test_the_same_thing_twice_changes_nothing(ws, path, tmp_path):
    before = {p: p.stat().st_mtime_ns for p in (ws.database_path, *ws.raw_dir.rglob("*"))}
    copy = shutil.copy(path, tmp_path / "tests (copy).csv")
    for outcome in (ws.ingest(path, "oxidation", **DM), ws.ingest(copy, "oxidation"), ws.ingest()):
        assert [(s.source_id, s.status) for s in outcome.sources] == [("tests", "unchanged")]
    assert {p: p.stat().st_mtime_ns for p in before} == before


def test_deleting_the_database_loses_nothing(ws, path):
    before = ws.query("from oxidation")
    path.unlink()
    ws.database_path.unlink()
    ws.ingest()
    assert ws.query("from oxidation").equals(before)


def test_the_order_of_ingest_does_not_matter(ws, write, tmp_path):
    paths = [
        write(f"Cr,Ni,Si,Mass gain (mg/dm2)\n9,0.1,0.2,{n}\n1{n},0.3,0.2,7") for n in (1, 2, 3)
    ]
    other = sccdb.init(tmp_path / "other")
    for workspace, order in ((ws, paths), (other, paths[::-1])):
        for path in order:
            workspace.ingest(path, "oxidation")
    for query in (
        "from oxidation",
        "from provenance order by all",
        "from sources order by all",
        "from heats",
    ):
        assert ws.query(query).equals(other.query(query))


def test_a_revised_file_replaces_its_rows_and_keeps_the_curators_work(ws, path, write):
    edit(ws, "# my remark\n", 'licence = ""', 'licence = "CC0"')
    write("Title\n" + TESTS.strip().replace("1.1", "1.3").replace("°F", "K"), "tests.csv")
    assert ws.ingest(path, "oxidation").sources[0].status == "replaced"
    assert gains(ws) == [50, 90, 130]
    assert ws.query("from oxidation")["temperature_c"][0] == pytest.approx(932 - 273.15)
    assert ws.query("from sources")["licence"][0] == "CC0"
    assert "# my remark" in (ws.raw_dir / "tests" / "source.toml").read_text(encoding="utf-8")
    assert "1.1" in next(ws.trash_dir.glob("*/tests.csv")).read_text(encoding="utf-8")


def test_another_file_of_the_same_name_does_not_replace_it(ws, path, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    other = tmp_path / "elsewhere" / "tests.csv"
    other.write_text("Mass gain (mg/dm2)\n5\n")
    with pytest.raises(UsageError, match="--source"):
        ws.ingest(other, "oxidation")
    assert len(gains(ws)) == 3


def test_a_correction_changes_the_value_but_not_the_file_or_the_id(ws, path):
    edit(
        ws,
        correction("E3", "0.9", "0.7") + correction("A3", "b", "z"),
        'kind = "oxidation"',
        'kind = "oxidation"\nkey = "ID"',
    )
    ws.ingest()
    assert gains(ws) == [50, 70, 110]
    value = ws.why("tests:b", "weight_gain_mg_dm2").values["weight_gain_mg_dm2"]
    assert (value.origin, value.written, value.corrected_to) == ("corrected", "0.9", "0.7")
    assert "Misread" in value.detail
    assert (ws.raw_dir / "tests" / "tests.csv").read_bytes() == path.read_bytes()


@pytest.mark.parametrize(
    ("added", "message"),
    [
        (correction("E3", "0.8", "0.7"), "stale-correction"),
        (correction("E30", "0.9", "0.7"), "stale-correction"),
        (ruling(30, "out"), "names no test"),
        (ruling(2, "maybe"), "verdict"),
        ("\n[[aliases]]\nheat = 'Z'\nsame_as = 'x'", "No test has the heat"),
        ("\n[[files]]\nname = '../../../scc.toml'\nsha256 = '" + "0" * 64 + "'", "no folder"),
        ("\n[colours]\n", "no such setting"),
        ("\n= broken", "Cannot read"),
    ],
)
def test_a_faulty_descriptor_is_an_error_and_changes_nothing(ws, path, added, message):
    edit(ws, added)
    with pytest.raises(DataError, match=message):
        ws.ingest()
    assert gains(ws) == [50, 90, 110]


def test_rulings(ws, path):
    edit(ws, ruling(2, "out") + ruling(3, "reject"))
    ws.ingest()
    assert (gains(ws), gains(ws, "scw_oxidation")) == ([50, 110], [110])
    assert ws.query("select reason from left_out")["reason"].tolist() == [
        "ruled out by the curator"
    ]
    assert ws.query("select reason from rejected")["reason"].tolist() == ["Spalled"]


def test_a_ruling_does_not_slide_onto_another_row(ws, path, write):
    edit(ws, ruling(2, "out"))
    write(TESTS.replace("a,A,", "new,C,932,5,0.1,north\na,A,"), "tests.csv")
    with pytest.raises(DataError, match="ruling on row 2"):
        ws.ingest(path, "oxidation")


@pytest.mark.parametrize("harm", ["delete file", "edit file", "delete folder"])
def test_a_lost_or_edited_file_fails_the_rebuild_and_shrinks_nothing(ws, path, harm):
    copy = ws.raw_dir / "tests" / "tests.csv"
    {
        "delete file": copy.unlink,
        "edit file": lambda: copy.write_text("x"),
        "delete folder": lambda: shutil.rmtree(copy.parent),
    }[harm]()
    with pytest.raises(DataError, match=r"missing|checksum"):
        ws.ingest()
    assert len(gains(ws)) == 3
    ws.ingest(path, "oxidation", **DM)
    assert ws.ingest().sources[0].status == "unchanged"


def test_remove_moves_a_source_to_the_trash(ws, path):
    assert (ws.remove("tests") / "tests.csv").is_file()
    for table in ("oxidation", "raw_rows", "heats", "rules", "sources"):
        assert ws.query(f"from {table}").empty


@pytest.mark.parametrize("name", ["../out", "a/b", "..", "C:x", ".hidden", "NUL"])
def test_a_source_name_cannot_leave_the_workspace(ws, write, name):
    with pytest.raises(UsageError, match="cannot name a source"):
        ws.ingest(write("YS (MPa)\n200"), "tensile", source=name)


def test_the_file_explains_itself_in_plain_duckdb(ws, path, tmp_path):
    copy = shutil.copy(ws.database_path, tmp_path / "renamed.duckdb")
    with duckdb.connect(copy, read_only=True) as plain:
        assert plain.sql("select count(*) from scw_oxidation").fetchall() == [(3,)]
        assert plain.sql("select written from provenance where cell = 'C3'").fetchall() == [
            ("1022",)
        ]
        for listing in ("duckdb_tables()", "duckdb_views()", "duckdb_columns()"):
            assert not plain.sql(
                f"from {listing} where not internal and coalesce(comment, '') = ''"
            ).fetchall()


def test_newer_formats_are_refused(ws, path):
    edit(ws, old="format = 1", new="format = 2")
    with pytest.raises(DataError, match="newer sccdb"):
        ws.ingest()
    with duckdb.connect(ws.database_path) as connection:
        connection.execute("update meta set value = '2' where key = 'format'")
    with pytest.raises(DataError, match="newer sccdb"):
        ws.query("select 1")
    (ws.root / "scc.toml").write_text("format = 2")
    with pytest.raises(DataError, match="newer sccdb"):
        sccdb.open(ws.root)


def test_exported_simulated_rows_do_not_come_back_as_measured(ws, write):
    table = "T (C),Time (h),Mass gain (mg/dm2),simulated\n500,100,30,true\n500,200,42,{}"
    with pytest.raises(DataError, match="1 of its 2 tests are marked simulated"):
        ws.ingest(write(table.format("false")), "oxidation")
    ws.ingest(write(table.format("TRUE")), "oxidation")
    ws.database_path.unlink()
    ws.ingest()
    assert (len(ws.query("from oxidation")), len(ws.query("from simulated.oxidation"))) == (0, 2)
