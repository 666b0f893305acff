"""The filters of Explore, and the rows that pass them."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from sccdb import Workspace
from sccdb.web.app import cache, ui
from sccdb.workspace import exploration
from sccdb.workspace.exploration import View
from sccdb.zoo.problem import Variable

Key = Callable[[str], str]
"""Names a widget of the chosen view, so that each view keeps its own settings."""

_ALWAYS = ("alloy", "heat_id", "laboratory", "source_id")
_ACROSS = 3


class Filters(NamedTuple):
    among: tuple[tuple[str, tuple[str, ...]], ...]
    between: tuple[tuple[str, tuple[float | None, float | None]], ...]


loaded = cache.cached(4)(exploration.load_view)


@cache.cached(2)
def filtered(workspace: Workspace, name: str, filters: Filters) -> View:
    return loaded(workspace, name).filter(dict(filters.among), dict(filters.between))


def headings(view: View) -> dict[str, str]:
    """A different one for each column, because a widget knows an option by its text."""
    uses = Counter(variable.heading for variable in view.variables.values())
    return {
        name: variable.heading + f" [{name}]" * (uses[variable.heading] > 1)
        for name, variable in view.variables.items()
    }


def column_box(
    label: str,
    view: View,
    names: Sequence[str],
    usual: str | None,
    key: str,
    none: str = "",
    **more: Any,
) -> str:
    """A choice of column; with `none`, also of no column, which is ""."""
    options, shown = [""] * bool(none) + list(names), headings(view) | {"": none}
    index = options.index(usual or "")
    more |= {"key": key, "persist_state": "session"}
    return str(st.selectbox(label, options, index, shown.__getitem__, **more))


def ask(workspace: Workspace, view: View, beside: DeltaGenerator, key: Key) -> Filters:
    always = [name for name in _ALWAYS if name in view.variables]
    offered = _ALWAYS if view.kind else always
    *places, last = beside.columns(len(offered) + 1)
    boxes = []
    for name, place in zip(offered, places, strict=True):
        if name in always:
            boxes.append(place)
        else:
            place.multiselect(name.capitalize(), [], placeholder="None is named", disabled=True)
    more = last.multiselect(
        "Ranges and other filters",
        [name for name in view.variables if name not in always],
        format_func=headings(view).__getitem__,
        placeholder="Choose columns",
        select_all=False,
        key=key("filters"),
        persist_state="session",
    )
    boxes += ui.grid(len(more), _ACROSS)
    among, between = [], []
    for name, box in zip([*always, *more], boxes, strict=True):
        variable = view.variables[name]
        with box:
            if variable.type == "number":
                between.append((name, _range(view, variable, key)))
            else:
                among.append((name, _words(workspace, view, variable, key)))
    return Filters(
        tuple(pair for pair in among if pair[1]),
        tuple(pair for pair in between if pair[1] != (None, None)),
    )


@cache.cached(32)
def _choices(workspace: Workspace, name: str, column: str) -> dict[str, str]:
    return exploration.choices(loaded(workspace, name), column)


def _words(workspace: Workspace, view: View, variable: Variable, key: Key) -> tuple[str, ...]:
    choices = _choices(workspace, view.name, variable.name)
    picked = st.multiselect(
        ui.literal(variable.label),
        choices,
        format_func=choices.__getitem__,
        placeholder="All",
        filter_mode="contains",
        select_all=False,
        key=key(f"among.{variable.name}"),
        persist_state="session",
    )
    return tuple(picked)


def _range(view: View, variable: Variable, key: Key) -> tuple[float | None, float | None]:
    values = view.rows[variable.name]
    ends = (f"{variable.heading} from", values.min()), (f"{variable.label} to", values.max())
    low, high = (
        ui.number(label, key(f"between.{variable.name}.{end}"), f"{limit:.4g}", box)
        for end, (box, (label, limit)) in enumerate(
            zip(st.columns(2, vertical_alignment="bottom", gap="xsmall"), ends, strict=True)
        )
    )
    return low, high
