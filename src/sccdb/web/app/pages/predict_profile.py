"""The table of K against depth. What was entered outlasts a change of tab or unit."""

from uuid import uuid4

import numpy as np
import pandas as pd
import streamlit as st

from sccdb.etl.units import tidy
from sccdb.physics.base import Floats
from sccdb.schemas import Column
from sccdb.web.app.pages.predict_form import unit_of
from sccdb.workspace.what_if import units

MM = {"mm": 1, "in": 25.4}
_DEPTHS = {"mm": [2.0, 12.0], "in": [0.1, 0.5]}


class Profile:
    def __init__(self, column: Column) -> None:
        self.column = column
        self.entered: tuple[Floats, Floats] | None = None
        """Depths and K in stored units, once the visitor has changed them."""
        # An editor holds only changes, so the table under it must stay as it was first drawn.
        self._key, self._drawn = "", pd.DataFrame()

    def edit(self, length: str, k: float) -> pd.DataFrame:
        """The rows, numbered from 1, with units in their headers. K is `k` until it is edited."""
        unit = unit_of(self.column)
        if self.entered:
            depths = tidy(self.entered[0] / MM[length])
            ks = units.shown(self.column, self.entered[1], unit)
        else:
            depths = np.array(_DEPTHS[length])
            ks = np.full(2, float(f"{float(units.shown(self.column, k, unit)):.4g}"))
        table = pd.DataFrame({f"Depth ({length})": depths, f"K ({unit})": ks})
        same = list(table) == list(self._drawn) if self.entered else table.equals(self._drawn)
        if not same or self._key not in st.session_state:
            self._key, self._drawn = uuid4().hex, table
        edited = st.data_editor(self._drawn, num_rows="dynamic", hide_index=True, key=self._key)
        rows = edited.dropna(how="all").astype(float)
        if self.entered or not rows.equals(table):
            depths, ks = rows.to_numpy().T
            self.entered = depths * MM[length], units.stored(self.column, ks, unit)
        return rows.set_axis(pd.RangeIndex(1, len(rows) + 1))
