import json

import pytest
import release_helpers as made_up

import sccdb
from sccdb.db import diff


@pytest.mark.parametrize("all_pairs", [diff._ALL_PAIRS, 0], ids=["small", "as if large"])
def test_only_real_changes_are_listed_though_the_rows_were_reversed(
    study, revised, all_pairs, monkeypatch
):
    monkeypatch.setattr(diff, "_ALL_PAIRS", all_pairs)
    changes = sccdb.diff_releases(study.made.zip, revised.made.folder)
    assert changes.added[["record_id", "reason"]].to_numpy().tolist() == [
        ["lab:results:8", "a new row of the source"]
    ]
    removed = changes.removed.groupby(["source_id", "reason"])["record_id"].agg(list).to_dict()
    assert removed.pop(("lab", "the row is no longer in the source")) == ["lab:results:14"]
    assert removed.pop(("lab", "rejected: Lost.")) == ["lab:results:34"]
    assert list(removed) == [("sour", "the source is not in the later release")]
    old = study.rows[20][3]
    columns = ["earlier_record_id", "record_id", "column_name", "new", "reason"]
    assert changes.changed[columns].to_numpy().tolist() == [
        [
            "lab:results:5",
            "lab:results:5",
            "exposure_h",
            "360.0",
            "corrected: The log says 350 h; see …/run.csv",
        ],
        ["lab:results:35", "lab:results:9", "ruling", "out", "ruled: It spalled."],
        [
            "lab:results:24",
            "lab:results:20",
            "weight_gain_mg_dm2",
            "950.0",
            f'lab2.xlsx now has "9.5" in D20 of Results (it had "{old}")',
        ],
    ]
    assert changes.moved > 20


def test_the_command_prints_for_people_and_as_json(study, revised, scc):
    pair = ("release", "diff", study.made.folder, revised.made.zip)
    headline = "1 record added, 22 removed; 3 values changed in 3 records."
    status, out, _ = scc(*pair)
    assert status == 0 and headline in out and "ruled: It spalled." in out
    listed = json.loads(scc(*pair, "--format", "json")[1])
    assert [len(listed[name]) for name in ("added", "removed", "changed")] == [1, 22, 3]
    assert listed["changed"][0]["old"] == "350.0"
    notes = (revised.made.folder / "CHANGES.md").read_text(encoding="utf-8")
    assert f"Since version 1.9: {headline}" in notes
    assert "lab: 1 value changed by a correction (exposure_h)" in notes


def test_a_release_does_not_differ_from_itself(study, scc):
    listed = json.loads(
        scc("release", "diff", study.made.folder, study.made.zip, "--format", "json")[1]
    )
    assert listed["counts"] == {"added": 0, "removed": 0, "changed": 0, "moved": 0}


def test_a_changed_bound_or_range_of_a_condition_is_listed(empty_workspace, tmp_path, write):
    ws = made_up.workspace(empty_workspace, tmp_path / "study")
    versions = {
        "1": ["540-560,100,5", "500,>200,7", "450,300,9", "450,>300,9"],
        "2": ["530-570,100,5", "500,200,7", "450,>300,9", "450,300,9"],
    }
    for version, rows in versions.items():
        path = write("\n".join(["T (°C),Time (h),Mass gain (mg/dm2)", *rows]))
        ws.ingest(path, "oxidation", source="t", redistributable=True)
        ws.create_release(version)
    changes = sccdb.diff_releases(ws.releases_dir / "1", ws.releases_dir / "2")
    assert changes.changed[["record_id", "column_name", "old", "new"]].to_numpy().tolist() == [
        ["t:2", "temperature_c", "range 540.0 to 560.0", "range 530.0 to 570.0"],
        ["t:3", "exposure_h", "bound >", "exact"],
    ]
    assert changes.moved == 2


def test_unmodelled_cells_terms_and_folds_are_compared(ws, write, scc):
    made_up.append(ws.root / "scc.toml", made_up.ABOUT)
    twins, added = ["B,450,300,9,F1", "B,450,300,9,F2"], ["A,400,50,1,F1"] * 3
    versions = {
        "1": ["C,500,100,5,F1", "C,550,100,7,F1", "C,600,100,8,", *twins],
        "2": ["C,500,100,5,F3", "C,550,100,7,", "C,600,100,8,F4", *twins[::-1], *added],
    }
    for version, rows in versions.items():
        path = write("\n".join(["Heat,T (°C),Time (h),Mass gain (mg/dm2),Furnace", *rows]))
        ws.ingest(path, "oxidation", source="t")
        _, _, err = scc("release", "allow", "t", "--licence", f"Terms {version}")
        assert "no citation" in err
        made = sccdb.open(ws.root).create_release(version)
        made_up.append(ws.root / "scc.toml", "# CC BY 4.0")
        made_up.edit(ws.root / "scc.toml", "CC BY 4.0", "CC0-1.0")
    first, second = (sccdb.load_release(ws.releases_dir / version) for version in versions)
    changes = sccdb.diff_releases(ws.releases_dir / "1", ws.releases_dir / "2")
    listed = changes.changed[["record_id", "column_name", "old", "new"]].fillna("")
    assert listed.to_numpy().tolist() == [
        ["t:2", "Furnace", "F1", "F3"],
        ["t:3", "Furnace", "F1", ""],
        ["t:4", "Furnace", "", "F4"],
    ]
    assert changes.moved == 2
    assert changes.terms[["old", "new"]].to_numpy().tolist() == [
        ["Terms 1", "Terms 2"],
        ["CC-BY-4.0", "CC0-1.0"],
    ]
    folds = (
        "select fold from folds where view = 'oxidation' and record_id <= 't:6' order by record_id"
    )
    refolded = (first.query(folds) != second.query(folds))["fold"].sum()
    assert changes.folds.set_index("view").loc["oxidation", "refolded"] == refolded > 0
    assert "t: its licence changed from Terms 1 to Terms 2" in made.changes
    assert any("credits nobody for: t." in note for note in made.notes)
    out = scc("release", "diff", ws.releases_dir / "1", ws.releases_dir / "2", "--format", "csv")[1]
    assert "terms,,licence,CC-BY-4.0,CC0-1.0," in out and "in another fold" in out
