"""Two columns of a view against each other, on the axes that the field uses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from sccdb.errors import DataError, UsageError
from sccdb.physics.base import ZERO_CELSIUS_K
from sccdb.workspace.exploration import curves as published
from sccdb.workspace.exploration.view import View
from sccdb.workspace.results import Result
from sccdb.zoo.dataset import numbers
from sccdb.zoo.problem import Variable

Scale = Literal["linear", "log", "arrhenius", "words"]
_USUAL_AXES = {
    "crack_growth": ("k_mpa_sqrt_m", "cgr_mm_s"),
    "time_to_failure": ("stress_ratio", "time_to_failure_h"),
    "exposure_test": ("temperature_c", "h2s_bar"),
    "localised_corrosion": ("pre", "pitting_potential_v_she"),
    "oxidation": ("exposure_h", "weight_gain_mg_dm2"),
    "tensile": ("temperature_c", "yield_strength_mpa"),
}
_USUAL_COLOURS = {
    "crack_growth": ("reactor_water",),
    "exposure_test": ("scc",),
    "localised_corrosion": ("alloy_family",),
    "oxidation": ("temperature_c",),
}
_CURVE_POINTS = 160


@dataclass(kw_only=True, eq=False)
class Scatter(Result):
    x: Variable
    y: Variable
    colour: Variable | None
    x_scale: Scale
    y_scale: Scale
    points: pd.DataFrame = field(repr=False)
    """Indexed as the view's rows: x, y, colour, imputed, ruled_out, and for each of x and y its
    `_bound` (-1 for <, 1 for >), and the `_low` and `_high` ends of its range or ±."""
    overlays: list[published.Overlay] = field(default_factory=list, repr=False)


def usual_columns(view: View) -> tuple[str, str, str | None]:
    """The x, y and colour with which the field would first look at this view."""
    if not view.variables:
        raise DataError(f"{view.name} has no rows.")
    kind, task = view.kind, view.task
    x, y = _USUAL_AXES[kind.name] if kind else ("", "")
    numeric = [name for name, variable in view.variables.items() if variable.type == "number"]
    results = [result.name for result in kind.results] if kind else numeric[::-1]
    y = _first(numeric, task.target if task else y, y, *results, *numeric) or [*view.variables][-1]
    others = [name for name in numeric if name != y]
    x = _first(others, x, *(kind.defining if kind else ()), *others) or next(iter(view.variables))
    colours = (*_USUAL_COLOURS.get(kind.name if kind else "", ()), "alloy", "source_id")
    varied = [n for n in colours if n in view.variables and view.rows[n].nunique() > 1]
    return x, y, _first(varied, *colours)


def _first(present: Sequence[str], *names: str) -> str | None:
    return next((name for name in names if name in present), None)


def scales(variable: Variable, across: bool = False) -> list[Scale]:
    """The scales that suit a column, the usual one first. Only the x axis can be 1000/T."""
    if variable.type != "number":
        return ["words"]
    plain: list[Scale] = ["log", "linear"] if variable.log else ["linear", "log"]
    return [*plain, "arrhenius"] if across and variable.unit == "°C" else plain


def scatter(
    view: View,
    x: str | None = None,
    y: str | None = None,
    colour: str | None = None,
    *,
    x_scale: Scale | None = None,
    y_scale: Scale | None = None,
    curves: Sequence[str] | None = None,
    conditions: Mapping[str, float] | None = None,
) -> Scatter:
    """Whatever is not given takes its usual choice; `colour=""` is none. `curves` are by default
    all that apply and can be drawn, and `conditions` are those to draw them at."""
    usual = usual_columns(view)
    across, up = view.variable(x or usual[0]), view.variable(y or usual[1])
    colour = usual[2] if colour is None else colour
    points = pd.DataFrame({**_axis(view, across, "x"), **_axis(view, up, "y")}, view.rows.index)
    points["colour"] = _values(view, view.variable(colour)) if colour else ""
    points["imputed"] = view.imputed(across.name) | view.imputed(up.name)
    points["ruled_out"] = view.rows["ruling"].eq("out") if "ruling" in view.rows else False
    x_scale = _scale(across, x_scale, across=True)
    drawn = points["x"].notna() & points["y"].notna()
    if x_scale == "arrhenius":
        drawn &= points["x"] > -ZERO_CELSIUS_K
    result = Scatter(
        subject=view.name,
        simulated=view.simulated,
        x=across,
        y=up,
        colour=view.variable(colour) if colour else None,
        x_scale=x_scale,
        y_scale=_scale(up, y_scale),
        points=points[drawn],
        notes=[_not_drawn(view, drawn, across, up), *view.notes],
    )
    offered = published.available(view, across.name, up.name) if drawn.any() else []
    if strays := set(curves or ()) - set(offered):
        raise UsageError(
            f"{min(strays)} does not give {up.name} against {across.name} for these tests."
            f" The curves that do: {', '.join(offered) or 'none'}."
        )
    for name in offered if curves is None else curves:
        line = published.overlay(view, name, across.name, _grid(result), conditions or {})
        if curves is not None or not line.fault:
            result.overlays.append(line)
    return result


def _scale(variable: Variable, asked: Scale | None, across: bool = False) -> Scale:
    suitable = scales(variable, across)
    if asked and asked not in suitable:
        raise UsageError(f"The scale of {variable.name} can be {' or '.join(suitable)}.")
    return asked or suitable[0]


def _values(view: View, variable: Variable) -> np.ndarray | pd.Series:
    if variable.type != "number":
        return view.words(variable.name)
    values = numbers(view.rows, variable.name)
    return np.where(np.isfinite(values), values, np.nan)


def _axis(view: View, variable: Variable, axis: str) -> dict[str, object]:
    rows, name, values = view.rows, variable.name, _values(view, variable)
    low, high, error = (numbers(rows, f"{name}_{part}") for part in ("min", "max", "uncertainty"))
    if variable.type == "number":
        low = np.where(np.isnan(low), values - error, low)
        high = np.where(np.isnan(high), values + error, high)
    bound = rows.get(f"{name}_bound")
    sides = 0 if bound is None else bound.eq(">").astype(int) - bound.eq("<").astype(int)
    return {axis: values, f"{axis}_bound": sides, f"{axis}_low": low, f"{axis}_high": high}


def _not_drawn(view: View, drawn: pd.Series, *variables: Variable) -> str:
    if drawn.all():
        return f"{len(drawn):,} row{'s' * (len(drawn) != 1)}."
    hidden = view.rows.loc[~drawn]
    lacking = " or ".join(v.label for v in variables if hidden[v.name].isna().any())
    words = hidden.filter([f"{v.name}_outcome" for v in variables]).stack().value_counts()
    including = ", ".join(f"{count:,} “{word}”" for word, count in words.items())
    return (
        f"{drawn.sum():,} of {len(drawn):,} rows are drawn. The others have no usable"
        f" {lacking or 'value'}{f', among them {including}' * bool(including)}."
    )


def _grid(result: Scatter) -> np.ndarray:
    low, high = result.points["x"].min(), result.points["x"].max()
    if low == high:
        low, high = low - 0.1 * abs(low), high + 0.1 * abs(high)
    spaced = np.geomspace if result.x_scale == "log" and low > 0 else np.linspace
    return spaced(low, high, _CURVE_POINTS)
