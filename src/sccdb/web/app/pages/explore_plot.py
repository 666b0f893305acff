"""The plot of Explore, with its axes and published curves."""

from typing import Any, NamedTuple

import numpy as np
import streamlit as st

from sccdb import Workspace
from sccdb.web.app import cache, picture, ui
from sccdb.web.app.pages import explore_provenance
from sccdb.web.app.pages.explore_filters import Filters, Key, column_box, filtered, loaded
from sccdb.web.app.pages.explore_provenance import Chosen
from sccdb.web.charts import scatter as chart
from sccdb.workspace import exploration
from sccdb.workspace.exploration import View, curves
from sccdb.workspace.exploration.scatter import Scale, scales, usual_columns
from sccdb.zoo.published import published_model

_SCALES = {"linear": "Linear", "log": "Log", "arrhenius": "Arrhenius", "words": "Categories"}


class Choice(NamedTuple):
    x: str
    y: str
    colour: str
    x_scale: Scale
    y_scale: Scale
    curves: tuple[str, ...] = ()
    conditions: tuple[tuple[str, float], ...] = ()


def show(workspace: Workspace, view: View, filters: Filters, chosen: Chosen, key: Key) -> None:
    main, side = st.columns([7, 3])
    with main:
        choice = _axes(view, _usual(workspace, view.name), key)
        canvas = st.container()
        choice = _curves(view, choice, key)
        drawn, words = _drawn(workspace, view.name, filters, choice)
        with canvas:
            picture.show(drawn, words, chosen.row, chosen.choose)
        name = f"{view.name}.png"
        st.download_button(
            "Save the plot",
            drawn.png,
            name,
            on_click="ignore",
            icon=":material/download:",
            type="tertiary",
        )
    with side:
        explore_provenance.show(workspace, view, chosen, "Click a point", (choice.y, choice.x))


@cache.cached()
def _usual(workspace: Workspace, name: str) -> tuple[str, str, str | None]:
    return usual_columns(loaded(workspace, name))


def _axes(view: View, usual: tuple[str, str, str | None], key: Key) -> Choice:
    names = list(view.variables)
    boxes = st.columns([5, 3, 5, 3, 5], gap="xsmall")
    axes = []
    for axis, default, (column, scale) in (("X", usual[0], boxes[:2]), ("Y", usual[1], boxes[2:4])):
        with column:
            name = column_box(f"{axis} axis", view, names, default, key(axis))
        picked = scale.selectbox(
            f"{axis} scale",
            scales(view.variables[name], across=axis == "X"),
            format_func=_SCALES.__getitem__,
            key=key(f"{axis}.scale.{name}"),
            persist_state="session",
        )
        axes.append((name, picked))
    with boxes[4]:
        colour = column_box("Colour", view, names, usual[2], key("colour"), none="One colour")
    (x, x_scale), (y, y_scale) = axes
    return Choice(x, y, colour, x_scale, y_scale)


def _curves(view: View, choice: Choice, key: Key) -> Choice:
    offered = curves.available(view, choice.x, choice.y)
    if not offered:
        return choice
    held = {name: curves.typical_conditions(view, name, choice.x) for name in offered}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("Published curves:", width="content")
        picked = [
            name
            for name in offered
            if st.checkbox(
                ui.literal(published_model(name).card["title"]),
                not np.isnan(list(held[name].values())).any(),
                key=key(f"curve.{name}"),
                persist_state="session",
            )
        ]
    variables = list(dict.fromkeys(variable for name in picked for variable in held[name]))
    given = {}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for variable in variables:
            known = any(np.isfinite(held[name].get(variable, np.nan)) for name in picked)
            given[variable.name] = ui.number(
                f"At {variable.heading}",
                key(f"at.{variable.name}"),
                "The tests' median" if known else "Enter a value",
                st.container(width=210),
            )
    stated = tuple((name, value) for name, value in given.items() if value is not None)
    return choice._replace(curves=tuple(picked), conditions=stated)


@cache.cached(16)
def _drawn(
    workspace: Workspace, name: str, filters: Filters, choice: Choice
) -> tuple[picture.Picture, str]:
    """The picture, and what it shows in words."""
    options: dict[str, Any] = choice._asdict() | {"conditions": dict(choice.conditions)}
    result = exploration.scatter(filtered(workspace, name, filters), **options)
    figure = chart.scatter(result)
    png = ui.png(figure)
    aspect = figure.get_figheight() / figure.get_figwidth()
    drawn = picture.Picture(png, aspect, result.points.index, chart.positions(figure, result))
    return drawn, " ".join(" ".join([figure.get_suptitle() + ".", figure.get_supxlabel()]).split())
