"""TCLR trees, and the straight lines on their leaves."""

import itertools

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sccdb.web.charts import style
from sccdb.workspace.discovered import CURVED, OUTLYING, USED, Discovered
from sccdb.zoo.discovery.law import ENERGY
from sccdb.zoo.discovery.tclr import Leaf, credible
from sccdb.zoo.explain.subject import within_sentence

_INKS = {USED: style.BLUE, OUTLYING: style.RED, CURVED: style.GREY}
_MOST_IN_TREE, _MOST_PANELS = 60, 36


def _quantity(result: Discovered, part: str) -> str:
    return (
        "activation energy Q" if part == ENERGY else f"exponent m of {result.discovery.law.driver}"
    )


def _largest(result: Discovered, part: str, most: int) -> tuple[dict[int, Leaf], str]:
    """Leaves by number, and what to say if some are left out."""
    leaves = dict(enumerate(result.discovery.trees[part], 1))
    shown = sorted(sorted(leaves, key=lambda number: -len(leaves[number].rows))[:most])
    note = f" The {most} largest of {len(leaves)} leaves; leaves.csv has all." * (
        len(leaves) > most
    )
    return {number: leaves[number] for number in shown}, note


def _status(result: Discovered, part: str) -> dict[int, str]:
    table = result.tables["leaves"]
    return table[table["of"] == part].set_index("leaf")["status"].to_dict()


def _branches(axes: Axes, leaves: list[Leaf]) -> None:
    """Each split lies in the gap between its two sides, so no depth makes labels collide."""
    edge = max(len(leaf.path) for leaf in leaves) + 1
    waiting: list[tuple[int, int, int, float, float | None]] = [(0, len(leaves), 0, 0.0, None)]
    while waiting:
        first, end, depth, x, parent = waiting.pop()
        y, reach = float(first), x + 0.5
        if end - first > 1:
            while leaves[first].path[depth] == leaves[end - 1].path[depth]:
                depth += 1
            middle = next(i for i in range(first, end) if leaves[i].path[depth].above)
            split, y, reach = leaves[first].path[depth], middle - 0.5, x + 1
            text = f"  {split.symbol} ≤ {split.threshold:.5g}"
            axes.text(reach, y, style.plain(text), va="center", fontsize=8)
            waiting += [(first, middle, depth + 1, reach, y), (middle, end, depth + 1, reach, y)]
        else:
            axes.plot([x, 1.25 * edge], [y, y], color=style.PALE, lw=0.9)
        axes.plot([x, x, reach], [y if parent is None else parent, y, y], color=style.GREY, lw=0.9)
    axes.set_xlim(-0.2, 1.25 * edge)
    axes.set_axis_off()


def tree(result: Discovered, part: str) -> Figure:
    leaves, omitted = _largest(result, part, _MOST_IN_TREE)
    status, least = _status(result, part), result.discovery.settings["linearity"]
    note = (
        "Tests that meet a split's condition go up. Bars: one standard error. Grey: not linear "
        f"(|ρ| < {least:g}). Red: a slope far from the others'.{omitted}"
    )
    size = (11, 2.6 + 0.28 * len(leaves))
    figure = style.frame(result, f"TCLR tree for the {_quantity(result, part)}", size, note)
    branches, slopes = figure.subplots(1, 2, width_ratios=(3, 2))
    _branches(branches, list(leaves.values()))
    names = []
    for row, (number, leaf) in enumerate(leaves.items()):
        value = f"{part} = {style.number(leaf.slope)}" if leaf.passed else "no value"
        names.append(f"{number}: {len(leaf.rows)} tests, ρ = {leaf.rho:.2f}, {value}")
        if status[number] == USED:
            slopes.errorbar(leaf.slope, row, xerr=leaf.error, fmt="o", ms=4, color=style.BLUE)
    style.rows_named(style.tidy(slopes), names)
    for label, number in zip(slopes.get_yticklabels(), leaves, strict=True):
        label.set(color="black" if status[number] == USED else _INKS[status[number]], fontsize=8.5)
    branches.set_ylim(slopes.get_ylim())
    slopes.set_xlabel("Q (kJ/mol)" if part == ENERGY else "m")
    if not credible(list(leaves.values())):
        slopes.set_xticks([])
    return figure


def lines(result: Discovered, part: str) -> Figure:
    found, status = result.discovery, _status(result, part)
    leaves, omitted = _largest(result, part, _MOST_PANELS)
    across = min(6, len(leaves))
    size = (max(7, 2.1 * across), max(4.5, 1.5 + 1.8 * -(-len(leaves) // across)))
    driver = found.law.driver
    up = within_sentence(found.problem.target.heading)
    note = (
        f"Across: {'1000/T (1/K)' if part == ENERGY else f'ln {driver}'}. Up: ln of {up}. "
        f"Red: an outlying slope. Grey: not linear.{omitted}"
    )
    figure = style.frame(result, f"Leaves for the {_quantity(result, part)}", size, note)
    z, y = found.multipliers[part][found.fitted_rows], found.y[found.fitted_rows]
    x = 1000 / found.values["T"][found.fitted_rows] if part == ENERGY else z
    panels = style.panels(figure, len(leaves), across, sharex=True, sharey=True)
    for axes, (number, leaf), place in zip(panels, leaves.items(), itertools.count()):
        rows, ink = leaf.rows[np.argsort(x[leaf.rows])], _INKS[status[number]]
        axes.plot(x[rows], y[rows], "o", ms=3, color=ink, alpha=0.7, mew=0)
        if leaf.passed:
            axes.plot(x[rows], leaf.intercept + leaf.slope * z[rows], color=ink, lw=1)
        value = f"{part} = {style.number(leaf.slope)}" if leaf.passed else f"ρ = {leaf.rho:.2f}"
        axes.set_title(f"{number}: {value}", fontsize=9, loc="left")
        axes.tick_params(labelsize=8, labelbottom=place >= len(leaves) - across)
    return figure
