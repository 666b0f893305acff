"""`scc ingest RELEASE`: one group builds on another's."""

import shutil

import pandas as pd
import pytest
import release_helpers as made_up

import sccdb
from sccdb import DataError, UsageError
from sccdb.etl import descriptor

REPORTED = (
    "from provenance where origin in ('reported', 'corrected') order by record_id, column_name"
)


@pytest.fixture(scope="module")
def ingested(study, empty_workspace, tmp_path_factory):
    ws = sccdb.open(shutil.copytree(empty_workspace, tmp_path_factory.mktemp("theirs") / "study"))
    assert sccdb.open(ws.root).validate(study.made.folder).ok and not any(ws.raw_dir.iterdir())
    ws.ingest(study.made.zip)
    return ws


@pytest.fixture
def theirs(ingested, tmp_path):
    return sccdb.open(shutil.copytree(ingested.root, tmp_path / "theirs"))


def statuses(outcome):
    return {source.source_id: source.status for source in outcome.sources}


def test_provenance_is_intact_and_outlives_the_database(study, theirs):
    release = sccdb.load_release(study.made.zip)
    assert set(statuses(theirs.ingest(study.made.folder)).values()) == {"unchanged"}
    theirs.database_path.unlink()
    theirs.ingest()
    about = "select source_id, citation, doi, licence, redistributable from sources order by all"
    rejected = "select record_id, file, sheet, row, reason from rejected"
    for query in (REPORTED, about, "from oxidation", "from corrections", rejected):
        pd.testing.assert_frame_equal(theirs.query(query), release.query(query))
    assert "lab.xlsx, sheet 'Results', cell C5" in str(theirs.why("lab:results:5", "exposure_h"))


def test_a_newer_version_updates_it_and_an_older_one_is_refused(study, revised, theirs):
    outcome = theirs.ingest(revised.made.zip)
    assert (statuses(outcome)["lab"], statuses(outcome)["sour"]) == ("replaced", "removed")
    pd.testing.assert_frame_equal(
        theirs.query(REPORTED), sccdb.load_release(revised.made.zip).query(REPORTED)
    )
    assert any(theirs.trash_dir.glob("sour-*/source.toml"))
    with pytest.raises(DataError, match=r"1\.10 .* newer than 1\.9"):
        theirs.ingest(study.made.zip)


def test_ones_own_edits_are_never_lost_to_an_update(revised, theirs):
    for source in ("lab", "cracks"):
        made_up.edit(
            theirs.raw_dir / source / "source.toml", "format = 1", 'format = 1\nnotes = "Mine"'
        )
    with pytest.raises(DataError, match="You have edited"):
        theirs.ingest(revised.made.zip)
    theirs.remove("lab")
    theirs.ingest(revised.made.zip)
    assert theirs.query("select source_id from sources where notes = 'Mine'").iloc[
        :, 0
    ].tolist() == ["cracks"]


def test_clashes_lose_nothing_and_count_nothing_twice(study, ws, scc, write):
    ws.ingest(study.book, "oxidation", source="my-copy", sheet="Results")
    ws.ingest(write("T (°C),Time (h),Mass gain (mg/dm2)\n500,100,50"), "oxidation", source="sour")
    renamed = "sour-made-up-tests-for-trying-sccdb"
    for _ in range(2):
        status, _, err = scc("ingest", study.made.zip)
        assert status == 0 and "corrects or rules on it differently" in err
        counts = dict(ws.query("select source_id, count(*) from records group by all").to_numpy())
        assert counts == {"my-copy": 32, "sour": 1, renamed: 20, "cracks": 2}


def test_ones_own_release_changes_nothing_even_after_a_revision(study, revised, tmp_path):
    ws = sccdb.open(shutil.copytree(revised.ws.root, tmp_path / "own"))
    outcome = ws.ingest(study.made.zip)
    assert set(statuses(outcome).values()) == {"unchanged"}
    assert any("another version" in finding.message for finding in outcome.findings)


def test_the_original_file_and_options_are_refused_with_advice(study, theirs):
    with pytest.raises(UsageError, match="came with the release"):
        theirs.ingest(study.book, "oxidation", sheet="Results")
    with pytest.raises(UsageError, match="on its own"):
        theirs.ingest(study.made.zip, "oxidation")


def test_a_release_of_a_release_keeps_the_cells_and_gives_credit(study, theirs):
    made_up.append(
        theirs.root / "scc.toml", '[release]\ntitle = "B"\nauthors = "C"\nlicence = "Ask"'
    )
    made = theirs.create_release("1")
    first, second = (
        sccdb.load_release(path).query(REPORTED) for path in (study.made.zip, made.zip)
    )
    pd.testing.assert_frame_equal(first, second)
    assert study.made.sha256 in (made.folder / "LICENCES.md").read_text(encoding="utf-8")


def test_tests_held_in_another_file_are_not_taken_twice(study, ws):
    ws.ingest(made_up.sour().iloc[14::-1], "exposure_test", source="mine")
    ws.ingest(study.made.folder)
    rows = ws.query("select source_id, heat_label from exposure_test")
    assert rows["heat_label"].is_unique and rows["source_id"].value_counts().to_dict() == {
        "mine": 15,
        "sour": 5,
    }
    ws.remove("mine")
    ws.ingest(study.made.folder)
    assert len(ws.query("from exposure_test where source_id = 'sour'")) == 20


def test_another_groups_release_of_the_same_title_withdraws_nothing(revised, theirs):
    for described in theirs.raw_dir.glob("*/source.toml"):
        origin = descriptor.load(described.parent)
        origin.release.authors, origin.release.sha256 = ["Somebody else"], "0" * 64
        described.write_text(descriptor.dumps(origin), encoding="utf-8")
    assert "removed" not in statuses(theirs.validate(revised.made.folder)).values()
