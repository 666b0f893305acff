"""Made-up sources for the tests of releases. Whatever must stay private is spelt with `zz`."""

import hashlib
import shutil

import numpy as np
import openpyxl
import pandas as pd

import sccdb

ABOUT = """
[release]
title = "Made-up tests: for trying sccdb"
authors = ["Example, Ann", { name = "A Group", orcid = "https://orcid.org/0000-0000-0000-0001" }]
licence = "CC BY 4.0"
limits = ["Every number is made up."]
date = 2020-02-03
"""
PATH = "/home/zzlogin/zzfolder/run.csv"
HEADER = ["Heat", "T (°C)", "Time (h)", "Mass gain (mg/cm2)", "Notes", "Operator", "Furnace"]


def workspace(empty, root, about=ABOUT):
    shutil.copytree(empty, root)
    append(root / "scc.toml", about)
    return sccdb.open(root)


def append(path, text):
    path.write_text(path.read_text(encoding="utf-8") + text, encoding="utf-8")


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def checksums(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {
        path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in files
    }


def oxidation_rows():
    rng = np.random.default_rng(0)
    rows = []
    for heat in "ABCDEFGH":
        for celsius, hours in ((450, 100), (500, 300), (550, 600), (600, 1000)):
            gain = 0.02 * hours**0.5 * np.exp((celsius - 450) / 90 + rng.normal(0, 0.2))
            rows.append([heat, celsius, hours, round(gain, 4), None, "zzoperator", "F1"])
    rows[0][4], rows[1][4], rows[2][4] = "=1+1", f"from {PATH}", "repeats zzrival:2"
    return rows


def write_workbook(path, rows):
    """Tests start on row 4, below a title. One heat and one sheet are used by no test."""
    book = openpyxl.Workbook()
    book.properties.creator, book.properties.title = "zzauthor", PATH
    results = book.active
    results.title = "Results"
    for row in (["Prepared by zzpreamble"], [], HEADER, *rows):
        results.append(row)
    results["E4"].data_type = "s"
    heats = book.create_sheet("Heats")
    heats.append(["Heat", "Alloy", "Cr", "Ni", "Mn"])
    heats.append(["zzunused", "zzalloy", 8.1, 0.11, 0.31])
    for n, heat in enumerate("ABCDEFGH"):
        heats.append([heat, "T91", 8.5 + n / 2, 0.2 + n / 10, 0.4 + n / 10])
    book.create_sheet("zzsheet").append(["zzcell"])
    book.save(path)
    return path


def cracks(carbon, dos=None, reference="Made-up cracking report"):
    rows = {"Reference": reference, "Alloy": "304", "Heat": ["P", "Q"], "Cr": [18.2, 18.9]}
    rows |= {"Ni": [8.4, 9.6], "C": carbon, "cold_work_pct": 10, "temperature_c": 288}
    rows |= {"sensitisation_temperature_c": 650, "sensitisation_time_h": 10, "oxygen_ppb": 200}
    rows |= {"k_mpa_sqrt_m": [25, 30], "cgr_mm_s": ["2e-7", "<1e-9"]}
    return pd.DataFrame(rows | ({"dos_c_cm2": dos} if dos else {}))


def tensile():
    n = np.arange(24)
    rows = {"Heat": [f"zzmelt{i}" for i in n // 2], "Cr": 18 + n // 2 / 10, "C": 0.05}
    rows |= {"Ni": 8.2 + n // 2 / 10, "Mn": 1.5, "Si": 0.5, "P": 0.02, "S": 0.01, "Alloy": "304"}
    rows |= {"temperature_c": 25 + n % 2 * 375, "yield_strength_mpa": 260 - n % 2 * 100 + n}
    return pd.DataFrame(
        rows | {"anneal_temperature_c": 1050, "anneal_time_min": 30, "water_quenched": "yes"}
    )


def sour():
    """Five of twenty heats crack."""
    n = np.arange(20)
    rows = {"Heat": [f"S{i:02}" for i in n], "Alloy": "2205", "temperature_c": 60 + 3 * n}
    return pd.DataFrame(rows | {"h2s_bar": 0.1 + n / 10, "scc": np.where(n % 4, "no", "yes")})
