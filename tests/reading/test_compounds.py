"""A header names a compound, and the unit stands in the cell or in a constant."""

import pandas as pd
import pytest

from sccdb import DataError
from sccdb.schemas import KINDS
from sccdb.workspace.conditions import read_conditions


@pytest.mark.parametrize(
    ("cells", "constants", "ppm"),
    [
        ({"NaCl": "20 wt%"}, {}, 200_000 * 35.453 / 58.443),
        ({"pH": 3}, {"NaCl": "20 wt%"}, 200_000 * 35.453 / 58.443),
        ({"NaCl": "2 wt% Cl"}, {}, 20_000),
        ({"Chloride": "2 wt%"}, {}, 20_000),
    ],
)
def test_a_brine_is_read_as_the_salt_that_is_named(cells, constants, ppm):
    found = read_conditions(
        pd.DataFrame([cells]), KINDS["exposure_test"], None, constants=constants
    )
    assert found.rows.chloride_ppm[0] == pytest.approx(ppm, rel=1e-4)


def test_boric_acid_is_not_taken_for_boron():
    with pytest.raises(DataError, match="mass of B or of H3BO3"):
        read_conditions(pd.DataFrame({"H3BO3": ["1200 ppm"]}), KINDS["crack_growth"], None)
