"""Any two columns of a view, with bounds as arrows and the published curves laid over them."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.patheffects import withStroke

from sccdb.physics.base import Floats
from sccdb.web.charts import style
from sccdb.web.charts.scatter_axes import along, brief, celsius_above, commonest, places, set_axis
from sccdb.workspace.exploration import Scatter
from sccdb.workspace.exploration.curves import Overlay
from sccdb.workspace.exploration.view import UNKNOWN

SIZE = 11.0, 6.2
_MARKERS = "os^D"
_MOST_GROUPS, _SHADES = 12, 32
_UNKNOWN_INK = "#9AA0A6"
_CURVE_INKS = ("black", "#7B3294", "#8C510A", "#01665E")
_CROWD = 3000
_ARROW = 4.4
"""A marker with an arrow reaches this many times as far as one without."""

Look = tuple[Any, str]
"""A colour and a marker."""


def scatter(result: Scatter) -> Figure:
    title = f"{result.y.label} against {style.noun(result.x)}"
    figure = style.frame(result, title, SIZE)
    (axes,) = style.panels(figure)
    points = result.points
    set_axis(axes, "x", result.x, points["x"], result.x_scale)
    set_axis(axes, "y", result.y, points["y"], result.y_scale)
    groups, looks, keys = _colours(axes, result)
    _ranges(axes, result)
    _points(axes, result, groups, looks)
    keys += _marks(points)
    drawn = [overlay for overlay in result.overlays if not overlay.fault]
    keys += _curves(axes, result, drawn)
    if result.x_scale == "arrhenius" and len(points):
        celsius_above(axes)
    if keys:
        figure.legend(handles=keys, loc="outside right center", frameon=False, fontsize=8.5)
    lines = [*result.notes, *map(conditions, result.overlays)]
    lines += ["The tests are not adjusted to a curve's conditions."] * bool(drawn)
    footnote = "\n".join(style.plain(line, 180) for line in lines)
    figure.supxlabel(footnote, x=0.01, ha="left", fontsize=8, color=style.GREY)
    return figure


def positions(figure: Figure, result: Scatter) -> Floats:
    """Where each point is in a figure that has been drawn, as shares of its width and height,
    from the top left."""
    across, up = (figure.axes[0].transData - figure.transFigure).transform(_xy(result)).T
    return np.column_stack([across, 1 - up])


def conditions(overlay: Overlay) -> str:
    """What a curve is for, and what is held fixed to draw it."""
    if overlay.fault:
        return f"{overlay.title} is not drawn: {overlay.fault}."
    held = ", ".join(
        f"{v.label} unknown" if np.isnan(value) else f"{v.label} = {value:g} {v.unit}".rstrip()
        for v, value in overlay.conditions.items()
    )
    return f"{overlay.title}, for {overlay.applies_to} (constants {overlay.standing}). {held}."


def _xy(result: Scatter) -> Floats:
    x, y = result.points["x"], result.points["y"]
    return np.column_stack([places(x, result.x_scale, "x"), places(y, result.y_scale, "y")])


def _key(label: str, **line: Any) -> Line2D:
    # A legend drops a label that starts with an underscore.
    return Line2D([], [], label=f" {label}", **{"linestyle": "", "color": style.GREY, **line})


def _colours(axes: Axes, result: Scatter) -> tuple[np.ndarray, list[Look], list[Line2D]]:
    """Each point's group, each group's look, and the legend's entries."""
    values, variable = result.points["colour"], result.colour
    if variable is None or not values.notna().any():
        return np.zeros(len(values), int), [(style.BLUE, "o")], []
    if variable.type == "number" and values.nunique() > 1:
        return _shades(axes, result)
    words = (
        values.map(style.number).where(values.notna(), UNKNOWN)
        if variable.type == "number"
        else values
    )
    groups, names = commonest(words, _MOST_GROUPS)
    looks = [(style.colour(i), _MARKERS[i // len(style.COLOURS)]) for i in range(len(names))]
    special = {UNKNOWN: (_UNKNOWN_INK, "o")}
    if variable.type == "flag":
        special |= {"yes": (style.RED, "^"), "no": (style.BLUE, "o")}
    looks = [special.get(name, look) for name, look in zip(names, looks, strict=True)]
    if words.nunique() > _MOST_GROUPS:
        looks[-1] = "#C9CDD2", "D"
    keys = [
        _key(f"{brief(name, 30)} ({count:,})", color=ink, marker=marker, markersize=5.5)
        for name, count, (ink, marker) in zip(names, np.bincount(groups), looks, strict=True)
    ]
    return groups, looks, [_key(f"{brief(variable.heading, 30)}:"), *keys]


def _shades(axes: Axes, result: Scatter) -> tuple[np.ndarray, list[Look], list[Line2D]]:
    assert result.colour
    values = result.points["colour"]
    positive = values[values > 0]
    log = result.colour.log and values.min() >= 0 and positive.nunique() > 1
    norm = LogNorm(positive.min(), values.max()) if log else Normalize(values.min(), values.max())
    # The palest yellows cannot be seen on white.
    inks = colormaps["plasma"](np.linspace(0, 0.85, _SHADES))
    shares = np.ma.filled(norm(values.fillna(norm.vmin).clip(norm.vmin).to_numpy()), 0)
    groups = np.where(values.isna(), _SHADES, np.minimum(shares * _SHADES, _SHADES - 1).astype(int))
    bar = axes.figure.colorbar(
        ScalarMappable(norm, ListedColormap(inks)),
        ax=axes,
        aspect=35,
        pad=0.015,
        extend="min" if values.min() < norm.vmin else "neither",
    )
    bar.set_label(style.plain(result.colour.heading), fontsize=9.5)
    bar.ax.tick_params(labelsize=9)
    unknown = [_key(f"{brief(result.colour.label, 24)} unknown", color=_UNKNOWN_INK, marker="o")]
    looks = [(ink, "o") for ink in (*inks, _UNKNOWN_INK)]
    return groups, looks, unknown * bool(values.isna().any())


@cache
def _arrow(across: int, up: int) -> Path:
    """From the edge of a point towards where the true value lies."""
    way = np.array([across, up]) / np.hypot(across, up)
    side = np.array([-way[1], way[0]])
    corners = [way / _ARROW, way, 0.72 * way + 0.2 * side, way, 0.72 * way - 0.2 * side]
    return Path(corners, [Path.MOVETO, Path.LINETO, Path.MOVETO, Path.LINETO, Path.LINETO])


def _points(axes: Axes, result: Scatter, groups: np.ndarray, looks: list[Look]) -> None:
    """As lines with markers, which draw many times faster than `Axes.scatter`."""
    points, xy = result.points, _xy(result)
    crowded = len(points) > _CROWD
    size = 5.5 if len(points) < 500 else 4 if not crowded else 3 if len(points) < 10 * _CROWD else 2
    # In a crowd the groups take turns, or the last would hide the others.
    turn = np.arange(len(points)) % (6 if crowded else 1)
    commonest_first = np.argsort(np.argsort(-np.bincount(groups, minlength=len(looks))))
    sets = pd.DataFrame({"turn": turn, "rank": commonest_first[groups], "group": groups})
    sets["imputed"], sets["out"] = points["imputed"].to_numpy(), points["ruled_out"].to_numpy(bool)
    for (*_, group, imputed, out), which in sorted(sets.groupby(list(sets)).indices.items()):
        ink, marker = looks[group]
        axes.plot(
            *xy[which].T,
            linestyle="",
            marker="x" if out else marker,
            color=ink,
            markerfacecolor="none" if imputed else ink,
            markeredgewidth=size / 5 if imputed or out else 0,
            markersize=size,
            alpha=0.6 if crowded else 0.85,
            in_layout=False,
        )
    # 1000/T runs against temperature.
    across = points["x_bound"].to_numpy() * (-1 if result.x_scale == "arrhenius" else 1)
    sides = pd.DataFrame({"group": groups, "x": across, "y": points["y_bound"].to_numpy()})
    for (group, x, y), which in sides.groupby(list(sides)).indices.items():
        for way in filter(any, ((x, 0), (0, y))):
            axes.plot(
                *xy[which].T,
                linestyle="",
                marker=_arrow(*way),
                color=looks[group][0],
                markerfacecolor="none",
                markeredgewidth=size / 5.5,
                markersize=size * _ARROW,
                in_layout=False,
            )


def _ranges(axes: Axes, result: Scatter) -> None:
    points, (x, y) = result.points, _xy(result).T
    for draw, middle, axis, scale in (
        (axes.vlines, x, "y", result.y_scale),
        (axes.hlines, y, "x", result.x_scale),
    ):
        if (given := points[f"{axis}_low"].notna().to_numpy()).any():
            low, high = (along(points[f"{axis}_{end}"][given], scale) for end in ("low", "high"))
            draw(middle[given], low, high, color=_UNKNOWN_INK, linewidth=0.6, zorder=1.5)


def _marks(points: pd.DataFrame) -> list[Line2D]:
    marks: list[tuple[str, Any, dict[str, Any]]] = []
    for axis in "xy":
        for side, word in ((-1, "less"), (1, "more")):
            arrow = _arrow(side, 0) if axis == "x" else _arrow(0, side)
            look = {"marker": arrow, "markersize": 17, "markerfacecolor": "none"}
            marks.append((f"Bound: {axis} is {word}", points[f"{axis}_bound"] == side, look))
    ranged = points["x_low"].notna() | points["y_low"].notna()
    marks += [
        ("x or y imputed", points["imputed"], {"marker": "o", "markerfacecolor": "none"}),
        ("Range or ±", ranged, {"marker": "|", "markersize": 11}),
        ("Ruled out", points["ruled_out"], {"marker": "x"}),
    ]
    return [_key(f"{words} ({sum_:,})", **look) for words, on, look in marks if (sum_ := on.sum())]


def _curves(axes: Axes, result: Scatter, overlays: list[Overlay]) -> list[Line2D]:
    keys = []
    limits, halo = axes.get_ylim(), [withStroke(linewidth=3.2, foreground="white")]
    for number, overlay in enumerate(overlays):
        x, ink = along(overlay.x, result.x_scale), _CURVE_INKS[number % len(_CURVE_INKS)]
        for percentile, y in overlay.lines.items():
            look: dict[str, Any] = {"color": ink, "linestyle": "-" if percentile == 50 else "--"}
            axes.plot(
                x, np.where(overlay.in_domain, y, np.nan), linewidth=1.7, path_effects=halo, **look
            )
            axes.plot(x, y, linewidth=1.2, alpha=0.35, **look)
            which = {None: "", 50: ", median"}.get(percentile, f", {percentile}th percentile")
            keys.append(_key(overlay.title + which, **look))
    if overlays and axes.get_yscale() == "log":
        # A curve that falls to zero at its threshold must not squeeze the tests into a corner.
        low, high = axes.get_ylim()
        axes.set_ylim(max(low, limits[0] / 30), min(high, limits[1] * 30))
        style.decades(axes.yaxis, axes.get_ylim())
    if not all(overlay.in_domain.all() for overlay in overlays):
        keys.append(_key("Faint: outside its stated range", linestyle="-", alpha=0.35))
    return keys
