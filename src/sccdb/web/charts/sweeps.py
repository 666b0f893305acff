"""The prediction as one or two inputs vary."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure

from sccdb.web.charts import style
from sccdb.workspace.results import ModelExplanation
from sccdb.zoo.problem import Variable

_SLICES = 3


def _note(explanation: ModelExplanation, names: tuple[str, ...]) -> str:
    table = explanation.sweeps[names]
    followers = [n for n in explanation.problem.names if n in table and n not in names]
    # A form stands beside its figure.
    held = [n for n in explanation.start if n not in table and explanation.test]
    said = (style.setting(explanation.variables[n], explanation.start[n]) for n in held[:6])
    note = f"Other inputs as in {style.origin(explanation)}{': ' * bool(held)}{', '.join(said)}."
    if followers:
        note += (
            f" Recomputed: {', '.join(style.noun(explanation.variables[n]) for n in followers)}."
        )
    if all(_is_within(explanation.start.get(name), table[name]) for name in names):
        note += f" {'Cross' if len(names) > 1 else 'Dotted line'}: the starting point."
    if table["lower"].notna().any():
        note += " Band: 95% interval" + " for a test on a new heat" * bool(explanation.test) + "."
    if not table["in_domain"].all():
        marks = "Dashed" if explanation.variables[names[0]].type == "number" else "Open markers"
        note += f" {marks}{' or hatched' * (len(names) > 1)}: outside the model's domain."
    return note


def _is_within(value: object, swept: pd.Series) -> bool:
    return isinstance(value, float) and swept.dtype == float and swept.min() <= value <= swept.max()


def _curve(axes: Axes, x: pd.Series, rows: pd.DataFrame, ink: str, name: str | None = None) -> None:
    axes.fill_between(x, rows["lower"], rows["upper"], color=ink, alpha=0.14, linewidth=0)
    axes.plot(x, rows["median"], "--", color=ink, linewidth=1.1)
    axes.plot(x, rows["median"].where(rows["in_domain"]), color=ink, linewidth=2.2, label=name)


def _label_target(axes: Axes, target: Variable, table: pd.DataFrame) -> None:
    values = table[["lower", "median", "upper"]].to_numpy(float)
    style.label(axes, "y", target, values[values > 0] if target.log else values)


def one_variable(explanation: ModelExplanation, name: str) -> Figure:
    """Beside the prediction stands each feature that was recomputed."""
    table, variable = explanation.sweeps[name,], explanation.variables[name]
    followers = [
        feature
        for feature in explanation.problem.features
        if feature.name in table and feature.name != name and feature.type == "number"
    ]
    size = (10, max(5, 1.4 * len(followers) + 1)) if followers else (8.5, 4.8)
    title = f"Sweep of {style.noun(variable)}"
    figure = style.frame(explanation, title, size, _note(explanation, (name,)))
    grid = figure.add_gridspec(len(followers) or 1, 5)
    axes = style.tidy(figure.add_subplot(grid[:, : 3 if followers else 5]))
    _label_target(axes, explanation.problem.target, table)
    style.label(axes, "x", variable, table[name])
    if variable.type == "number":
        _curve(axes, table[name], table, style.BLUE)
        if _is_within(here := explanation.start.get(name), table[name]):
            axes.axvline(here, color=style.GREY, linewidth=1, linestyle=":")  # type: ignore[arg-type]
    else:
        places = np.arange(len(table))
        axes.vlines(places, table["lower"], table["upper"], style.BLUE, alpha=0.25, linewidth=12)
        faces = np.where(table["in_domain"], style.BLUE, "white")
        axes.scatter(places, table["median"], c=faces, edgecolors=style.BLUE, zorder=3)
        axes.set_xticks(places, [style.plain(style.shown(variable, v), 12) for v in table[name]])
        axes.margins(x=0.2)
    for row, feature in enumerate(followers):
        side = style.tidy(figure.add_subplot(grid[row, 3:], sharex=axes))
        x = table[name] if variable.type == "number" else np.arange(len(table))
        side.plot(x, table[feature.name], color=style.GREY)
        side.set_title(style.plain(feature.heading), loc="left", fontsize=9.5)
        side.tick_params(labelbottom=feature is followers[-1])
        side.set_xlabel(axes.get_xlabel() * (feature is followers[-1]), fontsize=9.5)
    return figure


def two_variables(explanation: ModelExplanation, first: str, second: str) -> Figure:
    """A map of the median, and cuts across it with their intervals."""
    table, target = explanation.sweeps[first, second], explanation.problem.target
    across, up = explanation.variables[first], explanation.variables[second]
    title = f"Sweep of {style.noun(across)} and {style.noun(up)}"
    figure = style.frame(explanation, title, (12, 5.4), _note(explanation, (first, second)))
    plan, cuts = style.panels(figure, 2)
    median, inside = (
        table.pivot(index=second, columns=first, values=name) for name in ("median", "in_domain")
    )
    x, y = median.columns.to_numpy(float), median.index.to_numpy(float)
    style.label(plan, "x", across, x)
    style.label(plan, "y", up, y)
    logged = target.log and median.max().max() > 3 * median[median > 0].min().min()
    shades = LogNorm() if logged else Normalize()
    mesh = plan.pcolormesh(x, y, median, norm=shades, shading="gouraud", rasterized=True)
    if not inside.all(axis=None):
        plan.contourf(x, y, inside.astype(float), [-0.5, 0.5], colors="none", hatches=["//"])
    here = [explanation.start.get(name) for name in (first, second)]
    if all(map(_is_within, here, (table[first], table[second]))):
        plan.plot(*here, "X", color="white", markeredgecolor="black", markersize=10, clip_on=False)  # type: ignore[arg-type]
    key = figure.colorbar(mesh, ax=plan, label=style.plain(f"Median: {target.heading}"))
    if logged:
        style.decades(key.ax.yaxis, median)
    plan.grid(False)
    _label_target(cuts, target, table)
    style.label(cuts, "x", across, x)
    answered = y[median.notna().any(axis=1)]
    for index, level in enumerate(answered[np.linspace(0, len(answered) - 1, _SLICES).astype(int)]):
        rows = table[table[second] == level]
        _curve(cuts, rows[first], rows, style.colour(index), style.plain(style.setting(up, level)))
    cuts.legend(fontsize=8.5)
    return figure
