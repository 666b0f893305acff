"""Explore: choose and filter a view, plot it, and see where a test came from."""

from functools import partial
from pathlib import Path

import streamlit as st

from sccdb import Workspace
from sccdb.web.app import cache, download, ui
from sccdb.web.app.pages import explore_filters, explore_plot, explore_provenance, explore_table
from sccdb.web.app.pages.explore_filters import Filters, Key, filtered, loaded
from sccdb.web.app.pages.explore_provenance import Chosen
from sccdb.web.app.pages.views import listed_views, view_box
from sccdb.web.charts.coverage import coverage as coverage_chart
from sccdb.workspace import exploration
from sccdb.workspace.exploration import View


def show(workspace: Workspace) -> None:
    if cache.is_empty(workspace):
        return
    views = listed_views(workspace)
    if not views:
        ui.info("Every row of this workspace's sources was rejected, so there is nothing to show.")
        return
    banner = st.empty()
    first, rest = st.columns([1, 4])
    name = view_box(views, "explore.view", first)
    whole = loaded(workspace, name)
    if whole.simulated:
        with banner:
            ui.simulated()
    if whole.rows.empty:
        ui.info(f"{name} has no rows.")
        return
    key: Key = partial("explore.{}.{}".format, name)
    filters = explore_filters.ask(workspace, whole, rest, key)
    view = filtered(workspace, name, filters)
    with st.container(horizontal=True, vertical_alignment="center"):
        ui.text(f"{len(view.rows):,} of {len(whole.rows):,} rows. {views[name].description}")
        write = partial(_export, workspace, view)
        stem = "simulated." * view.simulated + name.removeprefix("simulated.")
        download.menu("Download these rows", stem, len(view.rows), write)
    if view.rows.empty:
        ui.info("No row passes every filter. Clear one of them.")
        return
    chosen = Chosen.of(workspace, view)
    plot, table, gaps = st.tabs(
        ["Plot", "Table", "Missing and imputed"], key="explore.tab", on_change="rerun"
    )
    if plot.open:
        with plot:
            explore_plot.show(workspace, view, filters, chosen, key)
    elif table.open:
        with table:
            rows, side = st.columns([7, 3])
            with rows:
                explore_table.show(view, chosen, key)
            with side:
                explore_provenance.show(workspace, view, chosen, "Tick a row")
    else:
        with gaps:
            _gaps(workspace, view, filters, key)


def _export(workspace: Workspace, view: View, path: Path) -> list[str]:
    query, parameters = view.query()
    return workspace.export(query, path, parameters).notes


def _gaps(workspace: Workspace, view: View, filters: Filters, key: Key) -> None:
    groups = [name for name, variable in view.variables.items() if variable.type != "number"]
    usual = (n for n in ("source_id", "laboratory", "reference", "alloy") if n in groups)
    varied = next((n for n in usual if loaded(workspace, view.name).rows[n].nunique() > 1), None)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        by = explore_filters.column_box(
            "Compare by", view, groups, varied, key("by"), none="Nothing", width=260
        )
        every = st.toggle(
            "Every column that has a value", key=key("every"), persist_state="session"
        )
    with st.container(width=1100):
        ui.figure(
            _coverage(workspace, view.name, filters, by, every),
            "The share of each column that is reported, imputed or missing",
        )


@cache.cached()
def _coverage(workspace: Workspace, name: str, filters: Filters, by: str, every: bool) -> bytes:
    view = filtered(workspace, name, filters)
    return ui.png(coverage_chart(exploration.coverage(view, by, every)))
