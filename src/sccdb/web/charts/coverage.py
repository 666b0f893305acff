"""Where values are missing or imputed."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from sccdb.web.charts import style
from sccdb.web.charts.scatter_axes import brief
from sccdb.workspace.exploration import Coverage

_STATES = {
    "known": (style.BLUE, "Reported, or derived from what is"),
    "imputed": (style.AMBER, "Imputed, or derived from an assumption"),
    "missing": (style.PALE, "Missing"),
}


def coverage(result: Coverage) -> Figure:
    """A bar for each column; beside it, a smaller one for each group of tests."""
    table, groups = result.tables["coverage"], result.tables.get("groups")
    size = 8 if groups is None else 11, 0.2 * len(table) + (2 if groups is None else 3.2)
    note = " ".join([f"{result.tests:,} rows.", *result.notes])
    figure = style.frame(result, "Missing and imputed values", size, note)
    if groups is None:
        whole = figure.subplots()
    else:
        whole, each = figure.subplots(1, 2, width_ratios=(2, 3))
        _by_group(each, groups, result.by.label if result.by else "")
    _bars(whole, table, 0, 1)
    style.rows_named(style.tidy(whole), list(table["label"]))
    whole.set_xlim(0, 1)
    whole.xaxis.set_major_formatter(PercentFormatter(1))
    whole.set_xlabel("Share of all rows", fontsize=9.5)
    keys = [Patch(color=colour, label=words) for colour, words in _STATES.values()]
    whole.legend(
        handles=keys, ncols=3, frameon=False, fontsize=8.5, loc="lower left", bbox_to_anchor=(0, 1)
    ).set_in_layout(False)
    whole.set_title(" ", pad=14)
    return figure


def _bars(axes: Axes, table: pd.DataFrame, left: float, width: float) -> None:
    """As one collection for each state: hundreds of separate bars take seconds to draw."""
    counts = table[list(_STATES)].to_numpy(float)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    ends = left + width * np.cumsum(shares, axis=1)
    starts = ends - width * shares
    for state, (colour, _) in enumerate(_STATES.values()):
        boxes = [
            [(start, row - 0.4), (end, row - 0.4), (end, row + 0.4), (start, row + 0.4)]
            for row, (start, end) in enumerate(zip(starts[:, state], ends[:, state], strict=True))
        ]
        axes.add_collection(PolyCollection(boxes, facecolors=colour, linewidths=0))


def _by_group(axes: Axes, groups: pd.DataFrame, label: str) -> None:
    names = []
    for place, (word, part) in enumerate(groups.groupby("group", sort=False)):
        _bars(axes, part, place - 0.45, 0.9)
        names.append(f"{brief(word, 24)} ({part[list(_STATES)].iloc[0].sum():,})")
    axes.set_xticks(range(len(names)), names, rotation=35, ha="right", rotation_mode="anchor")
    axes.set(xlim=(-0.5, len(names) - 0.5), ylim=(len(part) - 0.4, -0.6), yticks=[])
    axes.set_xlabel(style.plain(f"{label} (rows)"), fontsize=9.5)
    axes.tick_params(labelsize=8, length=0)
    axes.spines[:].set_visible(False)
