"""What users have stored must keep opening. A new format gets a new folder; old ones stay."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import sccdb

V1 = Path(__file__).parent / "formats" / "v1"


def test_a_version_1_workspace_rebuilds_whole(tmp_path):
    ws = sccdb.open(shutil.copytree(V1, tmp_path / "v1"))
    ws.ingest()
    rows = ws.query("from simulated.oxidation")
    assert (len(rows), len(ws.query("from simulated.scw_oxidation"))) == (24, 23)
    # The file has 723 K, 1000 h corrected to 500, and 0.648 mg/cm².
    first = rows.loc[0, ["temperature_c", "exposure_h", "weight_gain_mg_dm2"]]
    assert first.tolist() == [449.85, 500, 64.8]


def test_a_version_1_model_answers_as_it_did_when_saved():
    conditions = pd.DataFrame({"temperature_c": [520], "exposure_h": [400]})
    answer = sccdb.load_model(V1 / "models" / "example").predict(conditions).iloc[0]
    assert answer[["median", "lower", "upper"]].tolist() == pytest.approx(
        [145.737, 83.335, 254.866], rel=1e-4
    )


def test_a_version_1_release_opens_and_can_be_built_on(ws):
    checksum = "5cd1ac91d9ebc56d6ac2201958cf5158b272098826527d892cb1142413d5a380"
    release = sccdb.load_release(V1.with_name("release-v1.zip"), checksum)
    rows = release.select("scw_oxidation").rows
    assert len(rows) == 23
    assert rows.groupby("heat_label")["frozen_fold"].max().tolist() == [4, 4, 1, 0, 3, 2]
    ws.ingest(V1.with_name("release-v1.zip"))
    for store in (release, ws):
        # The made-up file has 723 K, 100 h corrected to 150, and 0.3 mg/cm².
        first = store.query("select temperature_c, exposure_h, weight_gain_mg_dm2 from oxidation")
        assert first.iloc[0].tolist() == [449.85, 150, 30]
        assert "example.csv, cell C2" in str(store.why("example:2", "exposure_h"))


def test_a_release_from_before_a_column_or_view_existed_still_opens():
    release = sccdb.load_release(V1.with_name("release-v1.zip"))
    tables = release.root / "tables"
    (tables / "pwscc.parquet").unlink()
    older = pd.read_parquet(tables / "oxidation.parquet").drop(columns="pressure_mpa")
    older.to_parquet(tables / "oxidation.parquet")
    assert release.query("select cgr_mm_s from pwscc").empty
    assert release.query("select pressure_mpa from oxidation")["pressure_mpa"].isna().all()
