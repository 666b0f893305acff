"""Verifying and opening releases, which come from other people."""

import functools
import http.server
import json
import shutil
import threading
import zipfile

import duckdb
import pytest
from release_helpers import checksums

import sccdb
from sccdb import DataError, UsageError
from sccdb.schemas import KINDS
from sccdb.workspace.conditions import save_imputers
from sccdb.workspace.release import archive, manifest


@pytest.fixture
def copy(study, tmp_path):
    return shutil.copytree(study.made.folder, tmp_path / "copy [1]")


def reseal(folder, **changes):
    """As its maker could, so that the checksums hold."""
    described = json.loads((folder / "release.json").read_bytes())
    for name in ("release.json", "SHA256SUMS"):
        (folder / name).unlink()
    described |= {"files": checksums(folder)} | changes
    manifest.seal(folder, manifest.Manifest.model_construct(**described))


@pytest.mark.parametrize("zipped", [False, True])
def test_verify_finds_each_changed_missing_and_extra_file(copy, scc, tmp_path, zipped):
    (copy / "tables/oxidation.csv").write_text("edited", encoding="utf-8")
    (copy / "README.md").unlink()
    (copy / "tables/.hidden").touch()
    path = shutil.make_archive(tmp_path / "copy", "zip", copy) if zipped else copy
    status, out, _ = scc("release", "verify", path)
    faults = ["changed: tables/oxidation.csv", "missing: README.md", "extra: tables/.hidden"]
    assert (status, out.splitlines()) == (1, faults)
    with pytest.raises(DataError, match=r"changed: tables/oxidation\.csv"):
        sccdb.load_release(path)


def test_folder_and_zip_have_one_checksum(study, scc):
    for path in (study.made.folder, study.made.zip, study.made.zip.as_uri()):
        status, out, _ = scc("release", "verify", path, "--format", "json")
        assert (status, json.loads(out)["sha256"]) == (0, study.made.sha256)


def test_editing_the_checksums_does_not_hide_a_change(study, copy):
    sums = copy / "SHA256SUMS"
    lines = sums.read_bytes().splitlines(keepends=True)
    sums.write_bytes(b"".join(line for line in lines if b"README" not in line))
    (copy / "README.md").unlink()
    assert sccdb.verify_release(copy).faults() == [
        ("changed", "SHA256SUMS"),
        ("missing", "README.md"),
    ]
    # Redoing them all gives another release, which only the published checksum can show.
    reseal(copy)
    with pytest.raises(DataError, match="not the release that was asked for"):
        sccdb.load_release(copy, study.made.sha256)
    (copy / "release.json").write_text("{", encoding="utf-8")
    assert sccdb.verify_release(copy).faults() == [("changed", "release.json")]


def test_a_newer_format_is_refused(copy, scc):
    reseal(copy, format=2)
    for command in (("release", "verify"), ("ingest",), ("train", "scw_oxidation", "--release")):
        status, _, err = scc(*command, copy)
        assert status == 1 and "newer sccdb" in err


def test_what_is_no_release_is_refused(study, tmp_path):
    cut = tmp_path / "cut.zip"
    cut.write_bytes(study.made.zip.read_bytes()[:-500])
    for path, fault in ((cut, "not a whole zip"), (tmp_path, "not a release")):
        with pytest.raises(DataError, match=fault):
            sccdb.load_release(path)
    with pytest.raises(UsageError, match="no release"):
        sccdb.load_release(tmp_path / "nothing")


def test_a_zip_cannot_write_outside_or_fill_the_disk(copy, tmp_path, monkeypatch):
    escaped = tmp_path / "escaped.parquet"
    names = [f"sources/{'../' * 20}{escaped.as_posix().lstrip('/')}", escaped.as_posix()]
    reseal(copy, files=checksums(copy) | dict.fromkeys(names, manifest.digest(b"x")))
    path = shutil.make_archive(tmp_path / "hostile", "zip", copy)
    with zipfile.ZipFile(path, "a") as zipped:
        for name in names:
            zipped.writestr(name, b"x")
    with pytest.raises(DataError, match="does not match"):
        sccdb.load_release(path)
    assert not escaped.exists()
    monkeypatch.setattr(archive, "ALWAYS_ALLOWED_BYTES", 1 << 20)
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.writestr("release.json", bytes(2 << 20))
    with pytest.raises(DataError, match="would unpack to 2 MiB"):
        sccdb.load_release(tmp_path / "bomb.zip")


def test_no_sql_of_a_release_runs_and_no_other_file_is_read(copy, tmp_path):
    private = tmp_path / "private.csv"
    private.write_text("a\n1\n", encoding="utf-8")
    query = f"from read_csv('{private}')"
    with duckdb.connect(copy / "scc.duckdb") as connection:
        connection.execute(f"create or replace view oxidation as {query}")
    (copy / "views").mkdir()
    (copy / "views/mine.sql").write_text(query, encoding="utf-8")
    reseal(copy)
    (copy / ".DS_Store").touch()
    release = sccdb.load_release(copy)
    assert len(release.query("from oxidation")) == 31
    for refused in (query, "from mine"):
        with pytest.raises(DataError):
            release.query(refused)
    with pytest.raises(UsageError, match="read-only"):
        release.query("drop view oxidation")


def test_a_release_opens_from_an_address(study, tmp_path):
    handler = functools.partial(
        http.server.SimpleHTTPRequestHandler, directory=study.ws.releases_dir
    )
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        try:
            release = sccdb.load_release(f"{address}/1.9.zip?download=1")
            with pytest.raises(DataError, match="Cannot download"):
                sccdb.load_release(f"{address}/2.zip")
        finally:
            server.shutdown()
    assert "sheet 'Results', cell C5" in str(release.why("lab:results:5", "exposure_h"))
    export = release.export("select scc from sour_service", tmp_path / "sour.csv")
    assert [(c.source_id, c.tests) for c in export.citations] == [("sour", 20)]


def test_training_uses_the_frozen_folds_whatever_the_seed(study, ws, scc):
    release = sccdb.load_release(study.made.zip)
    frozen = release.query(
        "from folds join scw_oxidation using (record_id) where view = 'scw_oxidation'"
    )
    model = ws.train("scw_oxidation", "linear", seed=7, release=study.made.zip)
    assert model.card["release"] == {
        "title": release.title,
        "version": "1.9",
        "sha256": study.made.sha256,
    }
    # The error of answering the other folds' mean depends on the folds alone.
    logs = frozen["weight_gain_mg_dm2"].transform("log10")
    means = frozen["fold"].map(lambda fold: logs[frozen["fold"] != fold].mean())
    assert model.card["scores"]["heat"]["mae_of_mean"] == pytest.approx((logs - means).abs().mean())
    assert study.made.sha256[:12] in scc("models", model.card["name"])[1]
    assert release.select("sour_service").rows["frozen_fold"].nunique() == 5
    for view in ("pwscc", "simulated.scw_oxidation"):
        with pytest.raises(UsageError, match="It has folds for"):
            release.select(view)


def test_a_crack_growth_model_can_take_its_imputers_from_a_release(study, tmp_path):
    save_imputers(sccdb.load_release(study.made.zip), KINDS["crack_growth"], tmp_path)
    assert json.loads((tmp_path / "tables.json").read_bytes()) == {"grade_means": {}, "donors": []}
