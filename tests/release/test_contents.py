"""What a release holds, and that it is made whole, once, and the same every time."""

import hashlib
import json
import os
import shutil
import socket
import subprocess
from pathlib import Path

import duckdb
import pandas as pd
import pytest
import release_helpers as made_up

import sccdb
from sccdb import DataError, UsageError
from sccdb.db import publish
from sccdb.schemas import KINDS, TASKS
from sccdb.workspace.release import creation, manifest


def read(study, name):
    return pd.read_parquet(study.made.folder / f"{name}.parquet")


@pytest.fixture
def offline(monkeypatch):
    def refuse(*_):
        raise AssertionError("A validator reached for the network.")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)


def test_every_view_is_the_same_as_parquet_csv_and_duckdb(study):
    with duckdb.connect(study.made.folder / "scc.duckdb", read_only=True) as connection:
        for name in (*KINDS, *TASKS):
            exact = read(study, f"tables/{name}")
            text = pd.read_csv(
                study.made.folder / f"tables/{name}.csv",
            )
            stored = connection.sql(f"from {name}").to_arrow_table().to_pandas()
            pd.testing.assert_frame_equal(exact, stored)
            numbers = exact.select_dtypes("number")
            assert list(text) == list(exact)
            pd.testing.assert_frame_equal(
                text[list(numbers)].astype(float), numbers, check_exact=True
            )
        stored = connection.sql("from provenance order by record_id, column_name").to_arrow_table()
    listed = read(study, "provenance/provenance").sort_values(["record_id", "column_name"])
    pd.testing.assert_frame_equal(listed.reset_index(drop=True), stored.to_pandas())
    assert read(study, "tables/oxidation")["notes"][0] == "=1+1"
    assert pd.read_csv(study.made.folder / "tables/oxidation.csv")["notes"][0] == "'=1+1"


def test_values_lead_to_their_cells_and_curation_comes_along(study):
    values = read(study, "provenance/provenance").set_index(["record_id", "column_name"])
    place = ["file", "sheet", "cell", "written"]
    gain = values.loc["lab:results:8", "weight_gain_mg_dm2"]
    assert gain[place].tolist() == ["lab.xlsx", "Results", "D8", str(study.rows[4][3])]
    assert values.loc["lab:results:8", "cr_wt_pct"][place].tolist() == [
        "lab.xlsx",
        "Heats",
        "C4",
        "9",
    ]
    hours = values.loc["lab:results:5", "exposure_h"]
    assert hours[["written", "corrected_to", "detail"]].tolist() == [
        "300",
        "350",
        "The log says 350 h; see …/run.csv",
    ]
    assert read(study, "curation/corrections")["cell"].tolist() == ["C5"]
    assert read(study, "curation/rulings")[["record_id", "ruling"]].to_numpy().tolist() == [
        ["lab:results:6", "out"],
        ["lab:results:7", "reject"],
    ]
    assert set(read(study, "provenance/unmodelled")["header"]) == {"Furnace"}


def test_folds_cover_every_view_keep_heats_whole_and_spread_a_yes_or_no(study):
    folds = read(study, "tables/folds")
    for name in (*KINDS, *TASKS):
        rows, own = read(study, f"tables/{name}"), folds[folds["view"] == name]
        assert sorted(own["record_id"]) == sorted(rows["record_id"])
        joined = rows.merge(own[["record_id", "fold"]])
        assert (joined.groupby("heat_id")["fold"].nunique() == 1).all()
        if name in ("sour_service", "exposure_test"):
            assert (
                joined.groupby("fold")["scc"].agg(["sum", "size"]).to_numpy().tolist()
                == [[1, 4]] * 5
            )


def test_the_pages_give_counts_units_limits_and_terms(study):
    def page(name):
        return (study.made.folder / name).read_text(encoding="utf-8")

    for text in (
        "| oxidation | 31 | 8 |",
        "Every number is made up.",
        "crack_growth has 1 result given as a bound",
        "| exposure_h | h | 31 | 0 | 100 | 1000 |",
    ):
        assert text in page("README.md")
    assert "Licence: CC0-1.0" in page("LICENCES.md").partition("## lab")[2]
    assert hashlib.sha256(study.book.read_bytes()).hexdigest() in page("LICENCES.md")
    for text in (r"Made-up report 1 \& 2 (2020)", "doi = {10.1234/made-up}", "cracking report"):
        assert text in page("references.bib")
    words = pd.read_csv(study.made.folder / "dictionary.csv").set_index(["table", "column"])
    assert words["description"].notna().all()
    assert words.loc["scw_oxidation", "weight_gain_mg_dm2"]["unit"] == "mg/dm²"
    for line in page("SHA256SUMS").splitlines():
        checksum, name = line.split("  ")
        assert hashlib.sha256((study.made.folder / name).read_bytes()).hexdigest() == checksum


def test_frictionless_accepts_the_data_package_and_would_notice_a_fault(study, offline, tmp_path):
    frictionless = pytest.importorskip("frictionless")
    folder = shutil.copytree(study.made.folder, tmp_path / "copy")
    made_up.edit(folder / "tables/oxidation.csv", ",450.0,", ",hot,")
    described = json.loads((folder / "datapackage.json").read_bytes())
    # It reads Parquet a cell at a time, so the views that repeat their kind's rows are left out.
    repeats = {f"{task}-parquet" for task in TASKS}
    package = frictionless.Package(described, basepath=str(folder))
    for name in repeats:
        package.remove_resource(name)
    report = package.validate()
    faults = {(task.name, error.type) for task in report.tasks for error in task.errors}
    assert not report.errors and len(report.tasks) > 30
    assert faults == {("oxidation", "type-error"), ("oxidation", "hash-count")}


def test_mlcroissant_accepts_the_metadata_and_reads_rows_by_it(study, offline):
    mlcroissant = pytest.importorskip("mlcroissant")
    dataset = mlcroissant.Dataset(study.made.folder / "croissant.json")
    gains = [row["scw_oxidation/weight_gain_mg_dm2"] for row in dataset.records("scw_oxidation")]
    assert gains == read(study, "tables/scw_oxidation")["weight_gain_mg_dm2"].tolist()


def test_cffconvert_accepts_the_citation(study):
    program = os.environ.get("CFFCONVERT") or shutil.which("cffconvert")
    if not program:
        reason = "Install cffconvert in an environment of its own, and name it in CFFCONVERT."
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    command = [program, "--infile", study.made.folder / "CITATION.cff", "--format", "bibtex"]
    entry = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "Example, Ann and A Group" in entry and "year = {2020}" in entry
    subprocess.run([*command[:3], "--validate"], capture_output=True, check=True)


def test_the_same_sources_in_another_order_give_the_same_bytes(
    study, empty_workspace, tmp_path, monkeypatch
):
    monkeypatch.setattr("getpass.getuser", lambda: "zzlogin")
    ws = made_up.workspace(empty_workspace, tmp_path / "other")
    for source in ("sour", "cracks", "zzrival", "tensile-map", "lab"):
        shutil.copytree(study.ws.raw_dir / source, ws.raw_dir / source)
        ws.ingest(source)
    again = ws.create_release("1.9")
    first, second = made_up.checksums(study.made.folder), made_up.checksums(again.folder)
    assert {name for name in first if first[name] != second[name]} == set()
    assert again.zip.read_bytes() == study.made.zip.read_bytes()


def test_a_version_is_never_overwritten(study):
    with pytest.raises(DataError, match="never changes"):
        study.ws.create_release("1.9")
    assert sccdb.verify_release(study.made.folder, study.made.sha256).ok
    for version in ("../1", "", "1.9.zip", "a b"):
        with pytest.raises(UsageError):
            study.ws.create_release(version)


def test_an_interrupted_run_leaves_nothing(empty_workspace, tmp_path, monkeypatch):
    ws = made_up.workspace(empty_workspace, tmp_path / "study")
    ws.ingest(made_up.sour(), "exposure_test", redistributable=True)
    # What a run that was killed outright would have left.
    (ws.releases_dir / ".staging-killed" / "1").mkdir(parents=True)
    rename = Path.replace

    def write_one_file(store, jobs, about, earlier, packer, *_):
        packer.folder.mkdir()
        (packer.folder / "README.md").touch()

    def interrupt_between_the_zip_and_the_folder(path, target):
        if target == ws.releases_dir / "1":
            assert (ws.releases_dir / "1.zip").is_file()
            raise KeyboardInterrupt
        return rename(path, target)

    monkeypatch.setattr(creation, "_write", write_one_file)
    monkeypatch.setattr(Path, "replace", interrupt_between_the_zip_and_the_folder)
    with pytest.raises(KeyboardInterrupt):
        ws.create_release("1")
    assert list(ws.releases_dir.iterdir()) == []


def test_missing_settings_get_an_example_that_works(ws, scc):
    status, _, err = scc("release", "create", "1")
    assert status == 1 and "authors: it is missing" in err
    made_up.append(ws.root / "scc.toml", err[err.index("[release]") :])
    assert "nothing to release" in scc("release", "create", "1")[2]


def test_versions_are_ordered_as_people_mean_them():
    versions = ["0.9", "1.0-rc1", "1.0", "v1.0.1", "1.9", "1.10"]
    assert (
        versions != sorted(versions)
        and sorted(set(versions), key=manifest.version_order) == versions
    )


def test_a_misspelt_setting_is_shown_its_form(ws, scc):
    made_up.append(ws.root / "scc.toml", made_up.ABOUT + 'doi = "zenodo.12"')
    status, _, err = scc("release", "create", "1")
    assert status == 1 and "doi: write it like 10.1234/example" in err


def test_a_large_database_has_the_same_bytes_each_time(tmp_path):
    with duckdb.connect(config={"threads": 1}) as connection:
        connection.execute("create table t as select 'test ' || hash(i) from range(50000) r(i)")
        for name in "ab":
            list(publish._write_database(connection, tmp_path / name))
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
