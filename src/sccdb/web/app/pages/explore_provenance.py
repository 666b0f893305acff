"""The test that is selected in Explore: its citation, and where each of its values came from."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Self

import pandas as pd
import streamlit as st

from sccdb import Workspace
from sccdb.db.explain import Explanation, Provenance
from sccdb.schemas import KINDS, Column
from sccdb.web.app import cache, ui
from sccdb.workspace.exploration import View

_MOST_OVERLAPPING = 50
_ABOUT = {
    "reference": "Reference",
    "doi": "DOI",
    "locator": "Table or figure",
    "citation": "Taken from",
    "source_id": "Source",
    "licence": "Licence",
    "heat_id": "Heat",
    "ruling": "Ruling",
    "ruling_reason": "Because",
}


@dataclass
class Chosen:
    """Rows are known by their place in one view of one state of the database."""

    within: Hashable
    rows: list[int] = field(default_factory=list)
    """Those that overlap where the user clicked."""
    row: int | None = None

    @classmethod
    def of(cls, workspace: Workspace, view: View) -> Self:
        within = view.name, cache.stamp(workspace)
        chosen = st.session_state.get("explore.chosen")
        if chosen is None or chosen.within != within:
            chosen = st.session_state["explore.chosen"] = cls(within)
        if not all(row in view.rows.index for row in chosen.rows):
            chosen.choose(view.rows.index.intersection(chosen.rows))
        return chosen

    def choose(self, rows: pd.Index) -> None:
        self.rows = rows[:_MOST_OVERLAPPING].tolist()
        self.row = next(iter(self.rows), None)


def show(
    workspace: Workspace, view: View, chosen: Chosen, how: str, first: Sequence[str] = ()
) -> None:
    with st.container(border=True, height=680 if chosen.rows else "content"), ui.guarded():
        if chosen.row is None:
            ui.caption(f"{how} to see its citation, and where each of its values came from.")
            return
        if len(chosen.rows) > 1:
            _choose_among(view, chosen)
        row = view.rows.loc[chosen.row]
        if isinstance(record_id := row.get("record_id"), str):
            explanation, licence = _explained(workspace, record_id)
            st.html(_test(explanation, licence, first))
        else:
            st.html(_pairs({str(name): str(value) for name, value in row.dropna().items()}))
            ui.caption("Add record_id to this view to see where its values came from.")


def _choose_among(view: View, chosen: Chosen) -> None:
    key = f"explore.among.{chosen.rows}"
    names = view.rows.loc[chosen.rows].get("record_id", {})
    st.selectbox(
        f"{len(chosen.rows)}{'+' * (len(chosen.rows) == _MOST_OVERLAPPING)} points overlap here",
        chosen.rows,
        chosen.rows.index(chosen.row or 0),
        lambda row: f"{chosen.rows.index(row) + 1}. {names.get(row, '')}",
        key=key,
        on_change=lambda: setattr(chosen, "row", st.session_state[key]),
    )


@cache.cached(32)
def _explained(workspace: Workspace, record_id: str) -> tuple[Explanation, str]:
    explanation = workspace.why(record_id)
    terms = workspace.query(
        f"SELECT licence, redistributable FROM {'simulated.' * explanation.simulated}sources"
        " WHERE source_id = ?",
        [explanation.about["source_id"]],
    ).fillna({"licence": ""})
    licence, free = terms.iloc[0]
    return explanation, (licence or "None stated") + "; not to be passed on" * (not free)


def _pairs(pairs: dict[str, str]) -> str:
    items = (f"<dt>{escape(name)}</dt><dd>{escape(text)}</dd>" for name, text in pairs.items())
    return f'<dl class="scc-about">{"".join(items)}</dl>'


def _test(explanation: Explanation, licence: str, first: Sequence[str]) -> str:
    about, kind = explanation.about | {"licence": licence}, KINDS[explanation.kind]
    plotted = [name for name in first if name in explanation.asked]
    results = [result.name for result in kind.results if result.name in explanation.asked]
    names = list(dict.fromkeys([*plotted, *results, *explanation.asked]))
    values = [_value(kind.columns[name], explanation.values[name]) for name in names]
    title = explanation.record_id + " (SIMULATED)" * explanation.simulated
    return "".join(
        [
            f'<div class="scc-entries"><b class="scc-text">{escape(title)}</b>',
            _pairs({words: about[name] for name, words in _ABOUT.items() if name in about}),
            *values,
            "</div>",
        ]
    )


def _value(column: Column, value: Provenance) -> str:
    figure = value.value or "unknown"
    if value.value and column.type == "number":
        sign = value.qualifier if value.qualifier in ("<", ">", "~") else ""
        figure = f"{sign} {float(value.value):.6g} {column.unit}".strip()
    elif value.value and column.type == "flag":
        figure = "yes" if value.value == "true" else "no"
    lines = []
    if value.written is not None:
        place = (value.file, value.sheet, value.cell, value.header and f"under “{value.header}”")
        lines.append(f"“{value.written}” in {', '.join(filter(None, place))}")
    if value.corrected_to is not None:
        lines.append(f"Corrected to “{value.corrected_to}”")
    lines += [value.detail] if value.detail else []
    lines += [f"From {', '.join(value.inputs)}"] * bool(value.inputs)
    lines += [f"Rests on assumed {', '.join(value.assumed)}"] * bool(value.assumed)
    doubtful = " scc-imputed" * bool(value.origin == "imputed" or value.assumed)
    return (
        f'<p><span class="scc-origin{doubtful}">{escape(value.origin)}</span>'
        f"{escape(column.label)}: <b>{escape(figure)}</b>"
        f"{''.join(f'<small>{escape(line)}</small>' for line in lines)}</p>"
    )
