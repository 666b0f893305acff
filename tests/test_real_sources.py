"""The three real tables. Counts and faults are those stated with the data."""

import pytest
from reading_helpers import found

NYBY = "localised-corrosion-nyby2021"


def one(ws, query):
    return tuple(ws.query(query).iloc[0])


def test_oxidation(real_workspace):
    assert one(real_workspace, "select count(*), count(distinct heat_id) from scw_oxidation") == (
        184,
        23,
    )
    assert real_workspace.query("from scw_oxidation")["cr_equivalent"][0] == pytest.approx(
        18.2693, abs=5e-5
    )


def test_tensile(real_workspace):
    assert one(real_workspace, "select count(*) from tensile") == (2178,)
    assert one(real_workspace, "select count(*), count(distinct heat_id) from yield_strength") == (
        808,
        89,
    )


def test_the_mistyped_heat_is_held_out_with_its_own(real_workspace):
    query = "select count(distinct heat_id), count(distinct fold_group) from tensile"
    query += " where notes like '%ADD'"
    assert one(real_workspace, query) == (2, 1)


def test_nyby(real_workspace):
    counts = (
        f"select rows_read, rows_stored + rows_rejected from sources where source_id = '{NYBY}'"
    )
    assert one(real_workspace, counts) == (810 + 189 + 31 + 117 + 70,) * 2
    forms = """select count(pitting_potential_v_she) filter (pitting_potential_v_she_bound is null),
        count(pitting_potential_v_she_bound), count(pitting_potential_v_she_outcome)
        from pitting_potential"""
    assert one(real_workspace, forms) == (746, 14, 41)
    assert one(
        real_workspace,
        "select max(abs(repassivation_potential_v_she)) < 1 from localised_corrosion",
    ) == (True,)
    assert one(
        real_workspace,
        "select count(*) from localised_corrosion where crevice_temperature_c_bound = '<'",
    ) == (2,)
    assert one(
        real_workspace, "select count(*) from localised_corrosion where length(reference) < 15"
    ) == (0,)
    assert one(real_workspace, "select count(*) from findings where severity = 'error'") == (0,)


@pytest.mark.parametrize(
    ("sheet", "options", "code", "rows"),
    [
        ("Pitting Potential", {}, "suspect-chloride", {149}),
        ("Repassivation Potential", {}, "unit-slip", {2}),
        ("Repassivation Potential", {"units": {"Ave. Erp": "mV SCE"}}, "duplicate", {184, 185}),
        ("Crevice Corrosion Potential", {}, "unmodelled-column", {2}),
        ("Pitting Temp", {}, "wrong-order", set(range(114, 120))),
        ("Pitting Temp", {}, "out-of-range", {19}),
        ("Crevice Corrosion Temp", {}, "duplicate", {53, 68}),
        ("Crevice Corrosion Temp", {}, "composition-total", {36, 37, 38, 39, 40, 48, 62}),
    ],
)
def test_the_faults_of_nyby_are_found_unaided(ws, real_data, sheet, options, code, rows):
    outcome = ws.validate(
        next((real_data / NYBY).glob("*.xlsx")), "localised_corrosion", sheet=sheet, **options
    )
    assert rows <= {finding.row for finding in found(outcome, code)}
    errors = {finding.code for finding in outcome.findings if finding.severity == "error"}
    assert errors <= {"unit-slip", "wrong-order", "out-of-range", "composition-total"}


def test_a_dirty_table_that_is_not_in_the_catalogue(ws, real_data):
    path = real_data / "crevice-stainless" / "data.xlsx"
    (source,) = ws.ingest(
        path, "exposure_test", columns={"Model_ID": "alloy"}, skip_invalid=True
    ).sources
    assert source.rows_read == 333
    assert len(ws.query("from duplicates where exact")) >= 20
    assert one(ws, "select count(*) filter (not crevice) between 25 and 31 from exposure_test") == (
        True,
    )


def test_one_authors_two_papers_give_the_same_pitting_temperature(real_workspace):
    """Jargelius-Pettersson 1998 and 1999, among many tests that state no temperature."""
    pair = [f"{NYBY}:pitting-temp:32", f"{NYBY}:pitting-temp:15"]
    assert len(real_workspace.query("from duplicates where record_id = ? and twin_id = ?", pair))
