"""Nothing that is withheld, simulated or local is in any file of a release."""

import getpass
import re
import struct
import zipfile

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest
import release_helpers as made_up
from hypothesis import given
from hypothesis import strategies as st

import sccdb
from sccdb import DataError, UsageError
from sccdb.workspace.release.redaction import Redactor

MARKERS = re.compile(
    rb"zz(login|folder|operator|author|preamble|unused|alloy|sheet|cell|comment|rival|paper|heat"
    rb"|melt|dos|lender|fake|view|sql)|tensile-map|17\.31337|pytest-of|"
    + re.escape(struct.pack("<d", 17.31337))
)


def decoded(path):
    """The bytes of a file, and all that a reader of its format can get out of them."""
    yield path.read_bytes()
    if path.suffix == ".parquet":
        yield repr((pq.read_table(path).to_pydict(), pq.read_metadata(path).metadata)).encode()
    elif path.suffix == ".duckdb":
        with duckdb.connect(path, read_only=True) as connection:
            tables = connection.execute("select schema_name, table_name from duckdb_tables()")
            names = [".".join(name) for name in tables.fetchall()]
            for name in (*names, "duckdb_views() where not internal"):
                yield repr(connection.execute(f"from {name}").fetchall()).encode()
    elif path.suffix in (".zip", ".xlsx"):
        with zipfile.ZipFile(path) as archive:
            yield from map(archive.read, archive.namelist())


def found(pattern, *roots):
    files = [p for root in roots for p in (root, *root.rglob("*")) if p.is_file()]
    return {(p.name, m[0]) for p in files for text in decoded(p) for m in pattern.finditer(text)}


def test_no_marker_is_in_any_file(study):
    # The search can fail: in the workspace it finds them.
    planted = {text for _, text in found(MARKERS, study.ws.database_path, study.book)}
    assert {b"zzauthor", b"zzheat", b"zzunused", b"zzfake", b"17.31337", b"zzsql"} <= planted
    assert "zzheat" in study.ws.query("select fold_group from oxidation limit 1").iloc[0, 0]
    assert found(MARKERS, study.made.folder, study.made.zip) == set()
    members = zipfile.ZipFile(study.made.zip).infolist()
    assert {(m.date_time[0], m.extra, m.comment) for m in members} == {(1980, b"", b"")}


def test_a_source_that_has_been_made_private_is_not_in_the_next_notes(revised):
    pattern = re.compile(MARKERS.pattern + rb"|\bsour\b[:'\"/]|heat s0\d")
    assert found(pattern, revised.made.folder) == set()
    assert "22 removed" in (revised.made.folder / "CHANGES.md").read_text(encoding="utf-8")


def test_only_the_command_says_what_was_withheld_and_what_it_helped(study):
    private = "it is not marked redistributable"
    assert study.made.withheld == {
        **dict.fromkeys(("tensile-map", "zzdos", "zzrival"), private),
        "zzfake": "it is simulated",
    }
    helped = {(h.source_id, h.column, h.rule): h for h in study.made.helped if not h.derived}
    for key in (
        ("cracks", "yield_strength_mpa", "yield_model"),
        ("cracks", "mn_wt_pct", "grade_mean"),
    ):
        assert (helped[key].values, helped[key].withheld) == (2, ["tensile-map"])
    query = "select yield_strength_mpa, mn_wt_pct, dos_c_cm2 from crack_growth"
    query += " where source_id = 'cracks'"
    ours, theirs = study.ws.query(query), sccdb.load_release(study.made.zip).query(query)
    pd.testing.assert_frame_equal(ours.iloc[:, :2], theirs.iloc[:, :2])
    # Borrowed from one steel, it would be that steel's own measurement.
    assert ours["dos_c_cm2"].eq(17.31337).all() and theirs["dos_c_cm2"].isna().all()
    assert any("dos_c_cm2 of cracks" in note and "zzdos" in note for note in study.made.notes)


def test_columns_that_a_withheld_source_reads_from_the_same_sheet_stay_private(
    empty_workspace, tmp_path, write
):
    ws = made_up.workspace(empty_workspace, tmp_path / "study")
    path = write("T (°C),Time (h),Mass gain (mg/dm2),UTS (MPa)\n500,100,50,731.337")
    ws.ingest(path, "oxidation", source="open")
    ws.ingest(path, "tensile", source="closed")
    with pytest.raises(DataError, match="scc release allow"):
        ws.create_release("1")
    with pytest.raises(UsageError, match="--licence"):
        ws.allow("open")
    ws.allow("open", "CC0-1.0")
    described = ws.raw_dir / "open" / "source.toml"
    made_up.edit(described, "kind =", 'private = ["UST"]\nkind =')
    with pytest.raises(DataError, match="'UST' names no header"):
        ws.create_release("1")
    made_up.edit(described, 'private = ["UST"]\n', "")
    assert found(re.compile(rb"731\.337"), ws.create_release("1").folder) == set()
    # The file is revised, and only one of its two sources is ingested again.
    made_up.append(path, "\n550,100,70,731.337")
    ws.ingest(path, "oxidation", source="open")
    assert found(re.compile(rb"731\.337"), ws.create_release("2").folder) == set()
    ws.withhold("open")
    assert not ws.query("select redistributable from sources").iloc[:, 0].any()


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("see /home/ann/data/run 1.csv, row 3", "see …/run 1.csv, row 3"),
        ("/Users/ann", "~"),
        (r"C:\Users\Ann Example\My Data\a.xlsx at 5 mm/s", "…/a.xlsx at 5 mm/s"),
        (r"(\\server\share\ann\a.xlsx)", "(…/a.xlsx)"),
        ("D:/lab/ann/a.csv", "…/a.csv"),
        ("file:///home/ann/a.csv", "…/a.csv"),
        ("file:///C:/Users/ann/a.csv", "…/a.csv"),
        ("in /tmp/a.csv and /gpfs/projects/ann/b.csv", "in …/a.csv and …/b.csv"),
        ("as rival-lab:Sheet:4, and rival-lab.", "as [withheld], and [withheld]."),
        ("two tests, as tests:7", "two tests, as [withheld]"),
        ("`/home/ann/a.csv` |/home/ann/b “/Users/ann/c”", "`…/a.csv` |…/b “…/c”"),
        (r"见C:\Users\ann\a.xlsx", "见…/a.xlsx"),
        ("smb://nas/ann/a.csv and /anywhere/ann/b.csv", "…/a.csv and …/b.csv"),
        ("in /lustre/ann/ today", "in …/ today"),
    ],
)
def test_paths_and_withheld_names_are_taken_out(text, cleaned):
    assert Redactor(["rival-lab", "tests", "2205"]).within(text, prose=True) == cleaned


LOOK_ALIKES = """mg/dm2|mg /dm2/h|n/a|1/T|2205|10.1234/a/b/c|~5|~0.5/1|T:300|Fe /Cr/Ni/Mo|1/2/2003
https://example.org/home/ann/a.csv|weld root|/|kp /mg2/cm4/s|air /steam/air/steam|D:/4|~/-5%"""


@given(st.lists(st.sampled_from(re.split("[|\n]", LOOK_ALIKES))))
def test_what_only_looks_like_a_path_is_left_alone(words):
    assert Redactor(["2205"]).within(" ".join(words), prose=True) == " ".join(words)


@pytest.mark.parametrize("login", ["root", "will", "mark"])
def test_an_id_or_login_that_is_a_word_damages_no_prose(login, monkeypatch):
    monkeypatch.setattr(getpass, "getuser", lambda: login)
    redactor = Redactor(["autoclave", "cold-work", "pilot"])
    text = "the autoclave leaked at the root, and cold-work will leave a mark"
    assert redactor.within([text, "as pilot:3"], prose=True) == [text, "as [withheld]"]
    assert (redactor.left, redactor.changed) == ({"autoclave"}, {"as pilot:3": "as [withheld]"})


def test_the_command_shows_each_text_that_it_changed(study):
    assert "\n  repeats zzrival:2 -> repeats [withheld]" in "".join(study.made.notes)


def test_a_series_name_cannot_be_promised_privacy(empty_workspace, tmp_path, write):
    ws = made_up.workspace(empty_workspace, tmp_path / "study")
    axes = {"x": "exposure_h=h", "y": "weight_gain_mg_dm2=mg/dm2"}
    constants = {"temperature_c": "500"}
    path = write("zzseries,\nX,Y\n100,5\n200,7")
    ws.ingest(path, "oxidation", source="fig", constants=constants, redistributable=True, **axes)
    made_up.edit(ws.raw_dir / "fig" / "source.toml", "kind =", 'private = ["series"]\nkind =')
    with pytest.raises(DataError, match="part of each record id"):
        ws.create_release("1")
