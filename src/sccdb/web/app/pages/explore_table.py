"""The table of Explore. The browser gets a page of it at a time."""

import math

import pandas as pd
import streamlit as st

from sccdb.web.app import ui
from sccdb.web.app.pages.explore_filters import Key, column_box, headings
from sccdb.web.app.pages.explore_provenance import Chosen
from sccdb.workspace.exploration import View

_PAGE = 1000


def show(view: View, chosen: Chosen, key: Key) -> None:
    rows = view.rows.loc[_page(view, key), _order(view)]
    # A tick belongs to a place in the table, so other rows must make it another table.
    table = key(f"table.{hash(rows.index.to_numpy().tobytes())}")

    def ticked() -> None:
        chosen.choose(rows.index[st.session_state[table].selection.rows])

    ui.table(
        rows,
        labels=headings(view),
        height=min(620, 35 * len(rows) + 50),
        key=table,
        on_select=ticked,
        selection_mode="single-row",
        alt=f"The rows of {view.name}",
    )


def _page(view: View, key: Key) -> pd.Index:
    if len(view.rows) <= _PAGE:
        return view.rows.index
    pages = math.ceil(len(view.rows) / _PAGE)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        by = column_box(
            "Sort all rows by",
            view,
            list(view.variables),
            None,
            key("sort"),
            "As stored",
            width=260,
        )
        falling = st.toggle("Largest first", key=key("falling"), persist_state="session")
        page = st.pagination(pages, key=key(f"page.{pages}"))
    order = view.rows.index
    if by:
        values = view.rows[by] if view.variables[by].type == "number" else view.words(by)
        order = values.sort_values(ascending=not falling, kind="stable").index
    return order[(page - 1) * _PAGE : page * _PAGE]


def _order(view: View) -> list[str]:
    """What was tested and what came of it first, and each bound just before its number."""
    first = []
    if view.kind:
        results = [view.task.target] if view.task else []
        results += [result.name for result in view.kind.results]
        first = ["record_id", "alloy", *view.kind.defining, *results, "imputed_columns"]
        first += view.task.features if view.task else ()
    names = (
        name
        for column in (*first, *view.variables)
        for name in (f"{column}_bound", column, f"{column}_outcome")
    )
    return [name for name in dict.fromkeys(names) if name in view.variables]
