"""Charts of held-out probabilities of a yes or no."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sccdb.web.charts import style
from sccdb.workspace.results import Comparison
from sccdb.zoo.registry import CLASSIFIERS
from sccdb.zoo.risk.scores import MAJORITY


def _ink(model: str) -> str:
    return style.GREY if model == MAJORITY else style.colour(list(CLASSIFIERS).index(model))


def _folds(comparison: Comparison) -> str:
    return f"Each test is predicted with its {comparison.hold_out} held out."


def _noun(comparison: Comparison, outcome: str) -> str:
    column = comparison.problem.kind.columns.get(outcome)
    return column.label if column else outcome


def _by_outcome(
    comparison: Comparison, table: str, title: str, note: str
) -> tuple[Figure, Iterator[tuple[Axes, str, pd.DataFrame]]]:
    """A square panel for each outcome, with its diagonal."""
    groups = list(comparison.tables[table].groupby("outcome", sort=False))
    size = (max(6.5, 5.2 * len(groups)), 6.4)
    figure = style.frame(comparison, title, size, f"{_folds(comparison)} {note}")
    panels = style.panels(figure, len(groups))
    for axes, (outcome, _) in zip(panels, groups, strict=True):
        axes.plot([0, 1], [0, 1], color=style.GREY, linewidth=0.9, linestyle="--")
        axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), box_aspect=1)
        axes.set_title(style.plain(_noun(comparison, str(outcome))), fontsize=10, loc="left")
    return figure, ((a, str(name), rows) for a, (name, rows) in zip(panels, groups, strict=True))


def leaderboard(comparison: Comparison) -> Figure:
    board = comparison.leaderboard
    note = f"{_folds(comparison)} Lines: one standard deviation over the folds."
    figure = style.frame(comparison, "Leaderboard", style.rows_size(len(board) + 1, 10.5), note)
    brier, auc = style.panels(figure, 2, sharey=True)
    inks = [_ink(model) for model in board["model"]]
    for axes, name in ((brier, "brier"), (auc, "auc")):
        values, spread = board[name].astype(float), board[f"{name}_sd"].astype(float).fillna(0)
        bars = axes.barh(board.index, values, 0.7, xerr=spread, color=inks, alpha=0.8)
        axes.bar_label(bars, fmt="{:.3f}", padding=3, fontsize=8)
        axes.margins(x=0.12)
    brier.set_xlabel("Brier score (lower is better)")
    auc.set(xlim=(0, 1.08), xlabel="AUC (0.5 is chance)")
    auc.grid(False, axis="y")
    names = [f"{_noun(comparison, row.outcome)}: {row.model}" for row in board.itertuples()]
    style.rows_named(brier, names)
    return figure


def roc(comparison: Comparison) -> Figure:
    figure, panels = _by_outcome(comparison, "roc", "ROC", "Dashed: the majority class.")
    areas = comparison.leaderboard.set_index(["outcome", "model"])["auc"]
    for axes, outcome, rows in panels:
        for model, curve in rows.groupby("model", sort=False):
            said = f"{model}, AUC {areas[outcome, model]:.3f}"
            axes.plot(
                curve["false_alarm_rate"], curve["recall"], color=_ink(str(model)), label=said
            )
        axes.set(xlabel="False alarms (1 − specificity)", ylabel="Recall")
        axes.legend(fontsize=8.5, loc="lower right")
    return figure


def reliability(comparison: Comparison) -> Figure:
    note = (
        "Above the line, the risk is understated. Bars: 95% ranges if tests were independent; "
        "tests of one heat are not, so the true ranges are wider."
    )
    figure, panels = _by_outcome(comparison, "reliability", "Reliability", note)
    briers = comparison.leaderboard.set_index(["outcome", "model"])["brier"]
    for axes, outcome, rows in panels:
        for model, bins in rows.groupby("model", sort=False):
            ink, said = _ink(str(model)), f"{model}, Brier {briers[outcome, model]:.3f}"
            axes.vlines(bins["probability"], bins["lower"], bins["upper"], ink, alpha=0.35)
            axes.plot(
                bins["probability"], bins["observed"], "o-", color=ink, ms=4, lw=1, label=said
            )
        axes.set(xlabel="Predicted probability", ylabel="Share of tests with a yes")
        axes.legend(fontsize=8.5, loc="upper left")
    return figure


def confusion(comparison: Comparison) -> Figure:
    board = comparison.leaderboard
    note = f"{_folds(comparison)} A probability above a half is taken as yes."
    across = 4 if len(board) > 6 or len(board) == 4 else 3
    size = style.panel_size(len(board), across, each=2.8)
    figure = style.frame(comparison, "Confusion matrices", size, note)
    for axes, row in zip(style.panels(figure, len(board), across), board.itertuples(), strict=True):
        counts = np.array([[row.true_yes, row.false_no], [row.false_yes, row.true_no]])
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        axes.imshow(shares, "Blues", vmin=0, vmax=1)
        for (i, j), count in np.ndenumerate(counts):
            ink = "white" if shares[i, j] > 0.6 else "black"
            axes.text(j, i, f"{count}\n{shares[i, j]:.0%}", ha="center", va="center", color=ink)
        axes.set_xticks([0, 1], ["yes", "no"])
        axes.set_yticks([0, 1], ["yes", "no"])
        axes.set(xlabel="Predicted", ylabel=style.observed(comparison))
        axes.grid(False)
        title = f"{_noun(comparison, row.outcome)}: {row.model}"
        axes.set_title(style.plain(title, 30), fontsize=10, loc="left")
    return figure
