"""A curator hands over a new version of a file."""

import pandas as pd
import pytest

from sccdb import DataError, UsageError

GAINS = pd.DataFrame({"Time (h)": [100, 400], "Weight gain (mg/dm2)": [2, 4]})
STRENGTHS = pd.DataFrame({"T (C)": [20, 300], "YS (MPa)": [250, 160]})


def save(path, **sheets):
    with pd.ExcelWriter(path) as book:
        for name, rows in sheets.items():
            rows.to_excel(book, sheet_name=name, index=False)
    return path


def append(ws, source, text):
    with (ws.raw_dir / source / "source.toml").open("a", encoding="utf-8") as descriptor:
        descriptor.write(text)


def gains(ws):
    return ws.query("from oxidation")["weight_gain_mg_dm2"].tolist()


def test_a_unit_stated_under_a_short_name_survives(ws, tmp_path):
    ws.ingest(save(tmp_path / "t.xlsx", A=GAINS), "oxidation")
    append(ws, "t", '\n[tables.units]\n"Weight gain" = "mg/cm2"\n')
    ws.ingest(save(tmp_path / "t.xlsx", A=GAINS * 2), "oxidation")
    assert gains(ws) == [400, 800]


def test_the_workbooks_other_kind_survives(ws, tmp_path):
    path = save(tmp_path / "t.xlsx", Ox=GAINS, Ten=STRENGTHS)
    ws.ingest(path, "oxidation")
    ws.ingest(path, "tensile", sheet="Ten", source="t")
    ws.ingest(save(path, Ox=GAINS * 2, Ten=STRENGTHS), "oxidation")
    assert (gains(ws), len(ws.query("from tensile"))) == ([4, 8], 2)


def test_naming_the_source_replaces_all_its_sheets(ws, tmp_path, write):
    ws.ingest(save(tmp_path / "t.xlsx", A=GAINS, B=GAINS * 2), "oxidation")
    ws.ingest(save(tmp_path / "new.xlsx", A=GAINS * 3, B=GAINS * 4), "oxidation", source="t")
    assert gains(ws) == [6, 12, 8, 16]
    ws.ingest(write(GAINS.to_csv(index=False)), "oxidation", source="t")
    assert gains(ws) == [2, 4]


def test_a_renamed_sheet_does_not_shed_its_rulings(ws, tmp_path):
    ws.ingest(save(tmp_path / "t.xlsx", A=GAINS, B=GAINS * 2), "oxidation")
    append(ws, "t", '\n[[tables.rulings]]\nrows = [2]\nverdict = "out"\nreason = "Spalled"\n')
    with pytest.raises(DataError, match="no longer has"):
        ws.ingest(save(tmp_path / "t.xlsx", A=GAINS, B2=GAINS * 2), "oxidation")


def test_a_correction_does_not_slide_onto_an_equal_value(ws, write):
    ws.ingest(write("Time (h),Mass gain (mg/dm2)\n1,15\n2,15", "t.csv"), "oxidation")
    append(ws, "t", '\n[[tables.corrections]]\ncell = "B2"\nold = 15\nnew = 1.5\nreason = "Typo"\n')
    with pytest.raises(DataError, match="row 2"):
        ws.ingest(write("Time (h),Mass gain (mg/dm2)\n2,15\n1,15", "t.csv"), "oxidation")


def test_a_path_that_fed_two_sources_replaces_neither_unasked(ws, write):
    for source, gain in (("a", 1), ("b", 2)):
        ws.ingest(write(f"Mass gain (mg/dm2)\n{gain}", "t.csv"), "oxidation", source=source)
    with pytest.raises(UsageError, match="a, b"):
        ws.ingest(write("Mass gain (mg/dm2)\n3", "t.csv"), "oxidation")


def test_new_faults_are_not_skipped_because_old_ones_were(ws, write):
    ws.ingest(write("T (C),YS (MPa)\n20,x\n30,200", "t.csv"), "tensile", skip_invalid=True)
    with pytest.raises(DataError, match="row 3"):
        ws.ingest(write("T (C),YS (MPa)\n20,210\n30,y", "t.csv"), "tensile")


def test_a_header_can_be_corrected_and_words_show_in_provenance(ws, write):
    ws.ingest(write("Time (h),Mass gain (mg/dm2)\n999,3\n5,4", "t.csv"), "oxidation")
    append(ws, "t", '\n[tables.words.Time]\n999 = "1.5"\n')
    change = 'cell = "B1"\nold = "Mass gain (mg/dm2)"\nnew = "Mass gain (mg/cm2)"\nreason = "Typo"'
    append(ws, "t", f"\n[[tables.corrections]]\n{change}\n")
    ws.ingest()
    assert gains(ws) == [300, 400]
    hours = ws.why("t:2", "exposure_h").values["exposure_h"]
    assert (hours.value, hours.written, hours.corrected_to) == ("1.5", "999", "1.5")


def test_readers_are_warned_of_edits_until_they_are_ingested(ws, write, recwarn):
    ws.ingest(write("T (C),Time (h),Mass gain (mg/dm2)\n500,100,20"), "oxidation", source="a")
    ws.query("from oxidation")
    described = ws.raw_dir / "a" / "source.toml"
    described.write_text(described.read_text("utf-8").replace('licence = ""', 'licence = "MIT"'))
    ws.ingest(write("T (C),Time (h),Mass gain (mg/dm2)\n550,100,30"), "oxidation", source="b")
    assert not recwarn
    with pytest.warns(UserWarning, match="source.toml of a has edits"):
        ws.query("from oxidation")
    ws.ingest()
    assert not ws.pending_edits()
