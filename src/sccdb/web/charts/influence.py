"""Charts of each feature's influence, besides SHAP."""

import numpy as np
from matplotlib.figure import Figure

from sccdb.web.charts import style
from sccdb.web.charts.matrix import heat_map
from sccdb.workspace.results import ModelExplanation

_PEARSON = (
    "Pearson's r over the tests, with no model; values that span decades enter as logarithms."
)


def permutation(explanation: ModelExplanation) -> Figure:
    table = explanation.tables["permutation"]
    note = "Correlated features stand in for each other, so each can look small."
    if table["sd_over_folds"].notna().any():
        note = f"On held-out heats; lines give one standard deviation over the folds. {note}"
    figure = style.frame(explanation, "Permutation importance", style.rows_size(len(table)), note)
    (axes,) = style.panels(figure)
    spread = table["sd_over_folds"].fillna(0)
    rows = np.arange(len(table))
    axes.barh(rows, table["mae_rise"], 0.7, xerr=spread, color=style.SKY, ecolor=style.GREY)
    axes.axvline(0, color=style.GREY, linewidth=0.8)
    style.rows_named(axes, [explanation.variables[name].heading for name in table["feature"]])
    axes.set_xlabel(style.plain(f"Rise in the MAE of {table['scale'].iloc[0]} when shuffled", 75))
    return figure


def relative_importance(explanation: ModelExplanation) -> Figure:
    table = explanation.tables["relative_importance"]
    table = table.sort_values("relative_importance", key=abs, ascending=False)
    note = (
        f"At test {explanation.test}: each feature's share of the change in {explanation.scale}, "
        "as each alone crosses a fifth of its range. Positive: more of it raises the prediction."
    )
    size = style.rows_size(len(table))
    figure = style.frame(explanation, "Index of relative importance", size, note)
    (axes,) = style.panels(figure)
    index = table["relative_importance"]
    bars = axes.barh(
        range(len(index)), index, 0.7, color=np.where(index > 0, style.RED, style.BLUE)
    )
    axes.bar_label(bars, [f"{v:+z.2f}".replace("-", "−") for v in index], padding=3, fontsize=8)
    axes.axvline(0, color=style.GREY, linewidth=0.8)
    reach = 1.2 * index.abs().max() or 1
    axes.set(xlim=(-reach, reach), xlabel="Index of relative importance")
    style.rows_named(axes, [explanation.variables[name].heading for name in table["feature"]])
    return figure


def stepwise(explanation: ModelExplanation) -> Figure:
    table, target = explanation.tables["stepwise"], explanation.problem.target
    note = (
        f"Each step moves one feature from its minimum to its value in test {explanation.test}. "
        "The steps depend on their order. Open markers: outside the model's domain."
    )
    figure = style.frame(explanation, "Stepwise addition", style.rows_size(len(table)), note)
    (axes,) = style.panels(figure)
    steps, measured = table[table["step"] != "measured"], table[table["step"] == "measured"]
    axes.plot(steps[target.name], steps.index, color=style.BLUE, linewidth=1)
    faces = np.where(steps["in_domain"], style.BLUE, "white")
    axes.scatter(steps[target.name], steps.index, c=faces, edgecolors=style.BLUE, zorder=3)
    axes.scatter(measured[target.name], measured.index, marker="D", color="black")
    names = [
        style.setting(explanation.variables[step], value)
        if step in explanation.variables
        else {"measured": style.observed(explanation)}.get(step, step.capitalize())
        for step, value in zip(table["step"], table["to"], strict=True)
    ]
    style.rows_named(axes, names)
    style.label(axes, "x", target, table[target.name])
    return figure


def correlation(explanation: ModelExplanation) -> Figure:
    matrix = explanation.tables["correlation"].set_index("variable")
    side = 3.5 + 0.33 * len(matrix)
    figure = style.frame(explanation, "Correlations", (side + 2, side), _PEARSON)
    heat_map(figure, matrix[matrix.index], explanation.variables, "RdBu_r", (-1, 1), "Pearson's r")
    return figure


def spider(explanation: ModelExplanation) -> Figure:
    target = explanation.problem.target
    r = explanation.tables["correlation"].set_index("variable")[target.name]
    r = r.drop(target.name).dropna()
    note = f"{_PEARSON} Inside the black ring the correlation is negative."
    figure = style.frame(explanation, f"Correlation with {explanation.scale}", (10.5, 7), note)
    # Side margins, because the layout does not leave room for labels around a circle.
    place = figure.add_gridspec(1, 3, width_ratios=[1, 6, 1])[1]
    axes = figure.add_subplot(place, projection="polar", theta_offset=np.pi / 2, theta_direction=-1)
    angles = np.linspace(0, 2 * np.pi, len(r), endpoint=False)
    axes.plot(np.linspace(0, 2 * np.pi, 200), np.zeros(200), color="black", linewidth=0.9)
    axes.fill(angles, r, facecolor=(style.SKY, 0.25), edgecolor=style.GREY)
    axes.scatter(angles, r, c=np.where(r > 0, style.RED, style.BLUE), zorder=3)
    names = [
        style.plain(f"{explanation.variables[name].heading}: {value:+z.2f}", 22)
        for name, value in r.items()
    ]
    axes.set_xticks(angles, names, fontsize=8.5)
    for text, angle in zip(axes.get_xticklabels(), angles, strict=True):
        side = np.sign(np.round(np.sin(angle), 1))
        text.set_horizontalalignment({1: "left", 0: "center", -1: "right"}[side])  # type: ignore[arg-type]
    axes.set_ylim(-1, 1)
    axes.tick_params(axis="x", pad=9)
    axes.spines["polar"].set_color(style.PALE)
    axes.set_yticks([-0.5, 0, 0.5], ["−0.5", "0", "0.5"], fontsize=8, color=style.GREY)
    axes.set_rlabel_position(180 / max(len(r), 1))  # type: ignore[attr-defined]
    axes.grid(color=style.PALE)
    return figure
