import getpass
import shutil
from types import SimpleNamespace

import pandas as pd
import pytest
import release_helpers as made_up
from release_helpers import append, edit

CURATION = f"""
[[tables.corrections]]
cell = "C5"
old = "300"
new = "350"
reason = "The log says 350 h; see {made_up.PATH}"

[[tables.rulings]]
rows = [6]
verdict = "out"
reason = "The same test as zzrival:2, says zzlogin."

[[tables.rulings]]
rows = [7]
verdict = "reject"
reason = "The furnace tripped."
"""


@pytest.fixture(scope="session")
def study(empty_workspace, tmp_path_factory):
    """A workspace and its release 1.9. Do not change either."""
    folder = tmp_path_factory.mktemp("zzfolder")
    ws = made_up.workspace(empty_workspace, folder / "study")
    rows = made_up.oxidation_rows()
    book = made_up.write_workbook(folder / "lab.xlsx", rows)
    shared = {"licence": "CC0-1.0", "redistributable": True}
    cited = {"citation": "Made-up report 1 & 2 (2020)", "doi": "10.1234/made-up"}
    ws.ingest(book, "oxidation", sheet="Results", joins={"Heats": "Heat"}, **shared, **cited)
    (lab,) = ws.raw_dir.iterdir()
    described = lab.rename(ws.raw_dir / "lab") / "source.toml"
    edit(described, 'kind = "oxidation"', 'kind = "oxidation"\nprivate = ["Operator"]')
    append(described, f"# zzcomment\n{CURATION}")
    ws.database_path.unlink()
    ws.ingest()
    # The rival's heat sorts first, so it names the fold group that it shares with heat A.
    twin = {"Reference": "0 zzpaper", "Heat": "zzheat", "Cr": 8.5, "Ni": 0.2, "Mn": 0.4}
    twin |= {"temperature_c": 450, "exposure_h": 100, "weight_gain_mg_dm2": rows[0][3] * 100}
    ws.ingest(pd.DataFrame([twin]), "oxidation", source="zzrival")
    ws.ingest(made_up.tensile(), "tensile", source="tensile-map")
    ws.ingest(made_up.cracks([0.051, 0.052], 17.31337, "zzlender"), "crack_growth", source="zzdos")
    ws.ingest(made_up.cracks([0.05, 0.055]), "crack_growth", source="cracks", **shared)
    ws.ingest(made_up.sour(), "exposure_test", source="sour", **shared)
    fake = shutil.copytree(ws.raw_dir / "zzrival", ws.raw_dir / "zzfake") / "source.toml"
    edit(fake, "redistributable = false", "redistributable = true\nsimulated = true")
    (ws.views_dir / "zzview.sql").write_text("select 'zzsql' as x", encoding="utf-8")
    return SimpleNamespace(ws=ws, rows=rows, book=book, made=release_as_zzlogin(ws, "1.9"))


@pytest.fixture(scope="session")
def revised(study, tmp_path_factory):
    """Release 1.10, of a copy in which `sour` has been made private and `lab` revised."""
    import sccdb

    folder = tmp_path_factory.mktemp("revised")
    ws = sccdb.open(shutil.copytree(study.ws.root, folder / "study"))
    rows = [list(row) for row in study.rows]
    rows[20][3] = 9.5
    del rows[10]
    rows[4:] = [["A", 650, 50, 3.25, None, "zzoperator", "F2"], *rows[:3:-1]]
    ws.ingest(
        made_up.write_workbook(folder / "lab2.xlsx", rows),
        "oxidation",
        source="lab",
        sheet="Results",
    )
    described = ws.raw_dir / "lab" / "source.toml"
    edit(described, 'new = "350"', 'new = "360"')
    append(described, '\n[[tables.rulings]]\nrows = [9]\nverdict = "out"\nreason = "It spalled."\n')
    append(described, '\n[[tables.rulings]]\nrows = [10]\nverdict = "reject"\nreason = "Lost."\n')
    # Without an ingest: source.toml decides, whatever the database still says.
    edit(ws.raw_dir / "sour" / "source.toml", "redistributable = true", "redistributable = false")
    return SimpleNamespace(ws=ws, made=release_as_zzlogin(ws, "1.10"))


def release_as_zzlogin(ws, version):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(getpass, "getuser", lambda: "zzlogin")
        return ws.create_release(version)
