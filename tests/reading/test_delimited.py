import csv
import io

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sccdb.etl import delimited
from sccdb.etl.findings import Unreadable

PIECES = [",", ",", "\t", "\n", "\r\n", "\r", " ", '"', '""', '"a,\n b"', "1.5", "µ", "\\"]


@settings(max_examples=500)
@given(st.sampled_from(",\t"), st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
@example(",", 'title\n\na,b,c\n5" pipe, "x, ""y""",3\n1,2\n4,5,6,7\n1,2,3')
def test_text_splits_as_the_standard_library_splits_it(delimiter, body):
    text = f"sep={delimiter}\n{body}"
    options = {"delimiter": delimiter, "skipinitialspace": delimiter == ",", "strict": True}
    try:
        expected = list(csv.reader(io.StringIO(text, newline=""), **options))
    except csv.Error:
        with pytest.raises(Unreadable, match="stray quotation mark"):
            delimited.read("t.csv", text)
        return
    grid = delimited.read("t.csv", text)
    assert len(grid) == len(expected)
    for index, cells in enumerate(expected):
        padding = [""] * (len(grid.columns) - len(cells))
        assert grid.row(index) == [cell.strip() for cell in cells] + padding
        assert not cells or grid.widths[index] == len(cells)


def test_a_stray_quotation_mark_is_placed_on_its_own_line():
    with pytest.raises(Unreadable, match="Line 4 "):
        delimited.read("t.csv", 'a,b\r\n"two\r\nlines",1\r\n"open,2\r\nµ,3\r\n')
