"""Charts of held-out predictions."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sccdb.web.charts import style
from sccdb.workspace.results import ALL, Comparison
from sccdb.zoo.problem import Variable


def _name(model: str, training: str) -> str:
    return model if training == ALL else f"{model}, {training}"


def _runs(comparison: Comparison) -> dict[str, pd.DataFrame]:
    runs = comparison.tables["predictions"].groupby(["model", "training"], sort=False)
    return {_name(*key): rows for key, rows in runs if key[0] != "mean"}


def _folds(comparison: Comparison) -> str:
    if "calibration" not in comparison.tables:
        return "Published curves only, each inside its domain."
    published = (comparison.leaderboard["training"] == "published").any()
    but = ", except by a published curve, which may have been fitted to it" * bool(published)
    return f"Each test is predicted with its {comparison.hold_out} held out{but}."


def _key(figure: Figure, axes: list[Axes]) -> None:
    pairs = (zip(*one.get_legend_handles_labels(), strict=True) for one in axes)
    entries = {text: handle for pair in pairs for handle, text in pair}
    if len(entries) > 1:
        axes[0].legend(entries.values(), entries, fontsize=8, loc="upper left")


def leaderboard(comparison: Comparison) -> Figure:
    board = comparison.leaderboard.dropna(subset="mae").reset_index(drop=True)
    note = _folds(comparison)
    note += " Lines: one standard deviation over the folds." * bool(board["mae_sd"].notna().any())
    sets = list(dict.fromkeys(board["tests"]))
    note += " Compare only bars of one colour, which share their tests." * (len(sets) > 1)
    figure = style.frame(comparison, "Leaderboard", style.rows_size(len(board), 10.5), note)
    error, covered = style.panels(figure, 2, sharey=True)
    inks = [style.colour(sets.index(tests)) for tests in board["tests"]]
    for axes, name, unit in ((error, "mae", 1), (covered, "coverage", 100)):
        values, spread = (unit * board[n].astype(float) for n in (name, f"{name}_sd"))
        axes.barh(board.index, values, 0.7, xerr=spread, color=inks, ecolor="#202124", alpha=0.8)
    covered.axvline(95, color="black", linewidth=0.9, linestyle="--")
    covered.set(xlim=(0, 105), xlabel="Tests inside the 95% interval (%)")
    covered.grid(False, axis="y")
    error.set_xlabel(style.plain(f"MAE ({comparison.scale})"))
    names = [
        f"{row.tests}: " * (len(sets) > 1) + _name(row.model, row.training)
        for row in board.itertuples()
    ]
    style.rows_named(error, names)
    return figure


def diagonal(axes: Axes, variable: Variable, values: np.ndarray, across: str, up: str) -> None:
    style.label(axes, "x", variable, values, f"{across}: {variable.heading}")
    style.label(axes, "y", variable, values, f"{up}: {variable.heading}")
    ends = [np.nanmin(values), np.nanmax(values)]
    axes.plot(ends, ends, color="black", linewidth=0.8)
    axes.set_box_aspect(1)


def parity(comparison: Comparison) -> Figure:
    runs = _runs(comparison)
    everything = pd.concat(runs.values())
    note = f"{_folds(comparison)} The line is perfect agreement."
    note += " Arrowheads: bounds." * bool((everything["bound"] != "").any())
    figure = style.frame(comparison, "Parity", style.panel_size(len(runs)), note)
    panels = style.panels(figure, len(runs))
    for axes, (name, rows) in zip(panels, runs.items(), strict=True):
        values = everything[["measured", "median"]].to_numpy()
        diagonal(axes, comparison.problem.target, values, style.observed(comparison), "Predicted")
        water = rows.get("reactor_water", pd.Series("", rows.index)).fillna("")
        for (kind, bound), part in rows.groupby([water, "bound"]):
            ink = style.RED if kind == "pwr" else style.BLUE
            look: dict = {"marker": bound or "o", "label": None if bound else kind.upper()}
            axes.scatter(part["measured"], part["median"], 11, ink, alpha=0.55, lw=0, **look)
        axes.set_title(style.plain(name), fontsize=10, loc="left")
    _key(figure, panels)
    return figure


def intervals(comparison: Comparison) -> Figure:
    runs = {name: rows for name, rows in _runs(comparison).items() if rows["lower"].notna().any()}
    note = f"{_folds(comparison)} Band: the 95% interval. Bounds are not shown."
    figure = style.frame(comparison, "Intervals", style.panel_size(len(runs), each=3.8), note)
    panels = style.panels(figure, len(runs), sharey=True)
    values = pd.concat(runs.values())[["measured", "lower", "upper"]].to_numpy()
    for axes, (name, rows) in zip(panels, runs.items(), strict=True):
        rows = rows[rows["bound"] == ""].sort_values("median", ignore_index=True)
        inside = rows["measured"].between(rows["lower"], rows["upper"])
        axes.fill_between(
            rows.index, rows["lower"], rows["upper"], color="#B9DCF2", lw=0, step="mid"
        )
        axes.plot(rows["median"], color=style.BLUE, linewidth=1.2, label="median")
        axes.plot(rows["measured"][inside], ".", color=style.GREY, markersize=3, label="inside")
        axes.plot(rows["measured"][~inside], "x", color=style.RED, markersize=4, label="outside")
        style.label(axes, "y", comparison.problem.target, values)
        axes.set_xlabel("Tests, in order of prediction", fontsize=9.5)
        axes.set_title(style.plain(f"{name}: {inside.mean():.1%} inside"), fontsize=10, loc="left")
    _key(figure, panels)
    return figure


def calibration(comparison: Comparison) -> Figure:
    note = f"{_folds(comparison)} Below the line, intervals are too narrow."
    figure = style.frame(comparison, "Calibration", (8, 5.8), note)
    (axes,) = style.panels(figure)
    table = comparison.tables["calibration"]
    models, ways = (list(dict.fromkeys(table[name])) for name in ("model", "training"))
    for (model, training), rows in table.groupby(["model", "training"], sort=False):
        index = models.index(model)
        look = "os^"[index // len(style.COLOURS) % 3] + ("-", "--", ":")[ways.index(training)]
        points = 100 * rows["nominal"], 100 * rows["observed"]
        axes.plot(*points, look, color=style.colour(index), ms=4, label=_name(model, training))
    axes.plot([0, 100], [0, 100], color="black", linewidth=0.8)
    axes.set(xlim=(0, 100), ylim=(0, 100), xlabel="Interval (%)", ylabel="Tests inside it (%)")
    axes.legend(fontsize=9, loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)
    return figure


def computed(comparison: Comparison) -> Figure:
    """Computed against measured ECP and yield strength."""
    pairs, scores = comparison.tables["computed"], comparison.tables["computed_scores"]
    size = style.panel_size(len(scores), each=4.6)
    figure = style.frame(comparison, "Computed against reported values", size)
    for axes, score in zip(style.panels(figure, len(scores)), scores.itertuples(), strict=True):
        rows = pairs[pairs["quantity"] == score.quantity]
        variable = Variable.of(comparison.problem.kind.columns[score.quantity])
        diagonal(axes, variable, rows[["measured", "computed"]].to_numpy(), "Reported", "Computed")
        axes.scatter(rows["measured"], rows["computed"], 12, style.BLUE, alpha=0.55, lw=0)
        errors = f"bias {style.signed(score.bias)}, MAE {style.number(score.mae)} {variable.unit}"
        axes.set_title(f"{score.tests} tests: {errors}", fontsize=10, loc="left")
    return figure
