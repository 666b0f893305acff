"""SQL: read-only queries, within limits."""

import time
from dataclasses import replace
from functools import partial
from html import escape

import streamlit as st

from sccdb import Workspace
from sccdb.web.app import cache, download, ui
from sccdb.workspace import bounded
from sccdb.workspace.bounded import LIMITS
from sccdb.workspace.exploration.dictionary import dictionary

EXAMPLES = {
    "Tests and heats in each source": """\
select source_id, kind, count(*) as tests, count(distinct heat_id) as heats
from records
group by all
order by tests desc""",
    "Weight gain of each alloy": """\
select alloy, count(*) as tests, median(weight_gain_mg_dm2) as median_gain_mg_dm2
from scw_oxidation
where temperature_c between 480 and 520 and weight_gain_mg_dm2_bound is null
group by all
order by tests desc""",
    "Crack growth with no imputed value": """\
select record_id, alloy, temperature_c, k_mpa_sqrt_m, cgr_mm_s_bound, cgr_mm_s
from crack_growth
where len(imputed_columns) = 0""",
    "Why tests are left out of a view": """\
select task, reason, count(*) as tests
from left_out
group by all
order by task, tests desc""",
    "Values that were corrected": """\
select source_id, file, cell, old, new, reason
from corrections""",
    "Simulated crack growth": """\
select reactor_water, count(*) as tests, count(cgr_mm_s_bound) as bounds
from simulated.igscc
group by all""",
}
_EXPORT_LIMITS = replace(LIMITS, seconds=120)
_dictionary = cache.cached(1)(dictionary)


def show(workspace: Workspace) -> None:
    if cache.is_empty(workspace) and not workspace.database_path.exists():
        return
    main, side = st.columns([13, 7], gap="medium")
    with side, ui.guarded():
        _reference(workspace)
    with main, ui.guarded():
        st.session_state.setdefault("sql.text", next(iter(EXAMPLES.values())))
        st.selectbox(
            "Examples",
            EXAMPLES,
            None,
            placeholder="Start from an example",
            key="sql.example",
            on_change=_take_example,
        )
        with st.form("sql", border=False):
            text = st.text_area("Query", height=170, key="sql.text", persist_state="session")
            with st.container(horizontal=True, vertical_alignment="center"):
                run = st.form_submit_button("Run", type="primary", width=90)
                ui.caption(
                    "Or Ctrl+Enter. Queries are read-only, and are stopped after"
                    f" {LIMITS.seconds:g} seconds or at {LIMITS.memory_mb:,} MB of memory."
                )
        if run:
            st.session_state.pop("sql.answer", None)
            with st.spinner("Running"):
                start, stamp = time.perf_counter(), cache.stamp(workspace)
                answer = bounded.query(workspace, text)
                st.session_state["sql.answer"] = text, answer, time.perf_counter() - start, stamp
        if "sql.answer" in st.session_state:
            _answer(workspace, *st.session_state["sql.answer"])


def _take_example() -> None:
    if name := st.session_state["sql.example"]:
        st.session_state["sql.text"] = EXAMPLES[name]
        st.session_state.pop("sql.answer", None)


def _answer(
    workspace: Workspace, text: str, answer: bounded.Answer, seconds: float, stamp: object
) -> None:
    rows = len(answer.rows)
    if answer.simulated:
        ui.simulated()
    if stamp != cache.stamp(workspace):
        ui.warning("The database has changed since this query ran. Run it again.")
    if answer.cut_short:
        ui.warning(f"Only the first {rows:,} rows are shown. scc query gives them all.")
    with st.container(horizontal=True, vertical_alignment="center"):
        ui.text(f"{rows:,} row{'s' * (rows != 1)}, in {seconds:.1f} s.")
        if not answer.cut_short:
            write = partial(bounded.export, workspace, text, limits=_EXPORT_LIMITS)
            download.menu("Download", "simulated." * answer.simulated + "query", rows, write)
    ui.table(answer.rows, digits=12, lazy=True, placeholder="NULL", alt="The query's result")


def _reference(workspace: Workspace) -> None:
    columns = _dictionary(workspace)
    view = st.selectbox(
        "Views and tables", columns["view"].unique(), key="sql.view", persist_state="session"
    )
    columns = columns[columns["view"] == view]
    ui.caption(columns["about"].fillna("").iloc[0])
    lines = (
        f"<p><code>{escape(name)}</code> {escape(type.lower())}<small>{escape(about)}</small></p>"
        for name, type, about in columns[["column", "type", "description"]].fillna("").to_numpy()
    )
    st.container(height=520).html(f'<div class="scc-entries">{"".join(lines)}</div>')
    ui.caption(
        "Simulated rows are under the same names in their own schema, as in simulated.igscc."
    )
