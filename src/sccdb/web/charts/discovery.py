"""Charts of a discovered formula, and of the stages that led to it."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sccdb.web.charts import style, tclr
from sccdb.web.charts.comparison import diagonal
from sccdb.workspace.discovered import Discovered
from sccdb.zoo.discovery.attribution import SIGMAS
from sccdb.zoo.problem import Variable


def figures(result: Discovered) -> Iterator[tuple[str, Figure]]:
    for chart in (equation, parity, selection, screening, pure_shap):
        yield chart.__name__, chart(result)
    if "joint_shap" in result.tables:
        yield "joint_shap", joint_shap(result)
    for part in result.discovery.trees:
        yield f"tree_{part}", tclr.tree(result, part)
        yield f"leaves_{part}", tclr.lines(result, part)


def _scale(result: Discovered) -> str:
    target = result.discovery.problem.target
    return (
        f"ln {style.noun(target)}" if result.discovery.logarithmic else target.unit or target.label
    )


def equation(result: Discovered) -> Figure:
    found = result.equation
    legend = found.legend(result.model.problem)
    width = max(8, 0.105 * max(map(len, found.lines)) + 1)
    height = 0.9 + 0.65 * len(found.lines) + 0.24 * len(legend) + 0.3 * result.simulated
    title = f"Discovered equation, with {found.constants} fitted constants"
    figure = style.frame(result, title, (width, height))
    axes, y = figure.subplots(), 0.0
    for line in found.latex:
        text = line.replace(r"\frac", r"\dfrac")
        axes.text(0.02, y + 0.3, f"${text}$", fontsize=14, va="center")
        y += 0.65
    for name, meaning in legend.items():
        y += 0.24
        axes.text(0.02, y, style.plain(f"{name}: {meaning}", 110), fontsize=9, color=style.GREY)
    axes.set_ylim(y + 0.1, 0)
    axes.set_axis_off()
    return figure


def parity(result: Discovered) -> Figure:
    rows, screened = result.tables["predictions"], result.tables["screening"]
    rows = rows[rows["bound"] == ""]
    flagged = rows["record_id"].isin(screened["record_id"][screened["flagged"]])
    note = (
        "Each test is predicted with its heat held out, by a formula discovered without it. "
        "Crosses: flagged at 3σ, and scored like the rest."
    )
    figure = style.frame(result, "Unseen heats", (11.5, 4.9), note)
    values = rows[["measured", *result.scores["model"]]].to_numpy()
    for axes, score in zip(style.panels(figure, 3), result.scores.itertuples(), strict=True):
        diagonal(axes, result.model.problem.target, values, style.observed(result), "Predicted")
        x, y = rows["measured"], rows[score.model]
        axes.scatter(x[~flagged], y[~flagged], 11, style.BLUE, alpha=0.55, lw=0)
        axes.scatter(x[flagged], y[flagged], 22, style.RED, marker="x", lw=1)
        axes.set_title(f"{score.model}: R² = {score.r2:.3f}", fontsize=10, loc="left")
    return figure


def selection(result: Discovered) -> Figure:
    table = result.tables["selection"]
    chosen = table[table["chosen"]]
    note = (
        f"XGBoost's error on held-out heats. Red: the set that was kept, {chosen['kept'].iloc[0]}."
    )
    figure = style.frame(result, "Backward selection", style.rows_size(len(table)), note)
    (axes,) = style.panels(figure)
    axes.plot(table["rmse"], table.index, "o-", color=style.BLUE, ms=5, lw=1)
    axes.plot(chosen["rmse"], chosen.index, "o", color=style.RED, ms=9)
    names = (f"without {s.dropped}: {s.symbols}" for s in table.iloc[1:].itertuples())
    style.rows_named(axes, [f"all symbols: {table['symbols'].iloc[0]}", *names])
    axes.set(xlabel=style.plain(f"RMSE ({_scale(result)})"), xlim=(0, 1.1 * table["rmse"].max()))
    return figure


def screening(result: Discovered) -> Figure:
    table, target = result.tables["screening"], result.model.problem.target
    note = (
        "XGBoost's error on each test, with that test held out and its heat not. A flagged test is "
        "left out of the fit, never of a score. Check it against its source."
    )
    figure = style.frame(result, "Screening at 3σ", (8, 5.2), note)
    (axes,) = style.panels(figure)
    odd, usual = table[table["flagged"]], table[~table["flagged"]]
    axes.axhspan(-SIGMAS, SIGMAS, color=style.SKY, alpha=0.15, lw=0)
    axes.scatter(usual["measured"], usual["sigmas"], 12, style.BLUE, alpha=0.55, lw=0)
    axes.scatter(odd["measured"], odd["sigmas"], 26, style.RED, marker="x")
    for test in odd.itertuples():
        name = style.plain(test.record_id.partition(":")[2])
        axes.annotate(
            name, (test.measured, test.sigmas), (5, 0), textcoords="offset points", size=8
        )
    style.label(axes, "x", target, table["measured"], f"{style.observed(result)}: {target.heading}")
    axes.set_ylabel("Error (standard deviations)", fontsize=9.5)
    return figure


def _across(axes: Axes, result: Discovered, name: str, values: np.ndarray) -> None:
    problem, symbol = result.model.problem, result.discovery.symbols[name]
    spans_decades = symbol.variable(problem).log
    style.label(axes, "x", Variable(name, name, symbol.unit(problem), log=spans_decades), values)


def pure_shap(result: Discovered) -> Figure:
    groups = result.tables["shap"].groupby("symbol", sort=False)
    note = (
        f"Contributions to {_scale(result)}. A pure value is the SHAP value without its "
        "interactions, so it follows the symbol more closely. Each panel has its own scale."
    )
    size = style.panel_size(groups.ngroups, 4, 3)
    figure = style.frame(result, "SHAP and pure SHAP values", size, note)
    panels = style.panels(figure, groups.ngroups, 4)
    for axes, (name, rows) in zip(panels, groups, strict=True):
        axes.axhline(0, color="black", lw=0.6)
        axes.scatter(rows["value"], rows["shap"], 26, "#B8BCC2", lw=0, label="SHAP")
        axes.scatter(rows["value"], rows["pure_shap"], 8, style.BLUE, lw=0, label="pure")
        _across(axes, result, str(name), rows["value"].to_numpy())
    panels[0].legend(fontsize=8)
    return figure


def joint_shap(result: Discovered) -> Figure:
    table, planes = result.tables["joint_shap"], result.tables["equivalent"]
    note = (
        f"X = {result.discovery.equivalent}. Colour: the two elements' joint SHAP value, averaged "
        "over the tests at a point. Along a dashed line the fitted plane is level, so its slope is "
        "the rate of exchange."
    )
    figure = style.frame(result, "Joint SHAP values", style.panel_size(len(planes), 2, 4), note)
    points = table.groupby(["partner", "base_wt_pct", "partner_wt_pct"])["joint_shap"].mean()
    panels, most = style.panels(figure, len(planes), 2), points.abs().max()
    for axes, plane in zip(panels, planes.itertuples(), strict=True):
        x, y, joint = points[plane.partner].reset_index().to_numpy().T
        look: dict = {"cmap": "RdBu_r", "vmin": -most, "vmax": most, "edgecolors": style.GREY}
        dots = axes.scatter(x, y, 60, joint, zorder=3, **look)
        axes.axline(
            (x.mean(), y.mean()), slope=-1 / plane.coefficient, color="black", ls="--", lw=0.8
        )
        axes.set(xlabel=f"{plane.base} (wt%)", ylabel=f"{plane.partner} (wt%)")
        title = f"1 {plane.partner} = {style.number(plane.coefficient)} {plane.base}"
        axes.set_title(f"{title}; plane's R² = {plane.r2:.2f}", fontsize=10, loc="left")
    figure.colorbar(dots, ax=panels, aspect=35, label=style.plain(f"Joint SHAP ({_scale(result)})"))
    return figure
