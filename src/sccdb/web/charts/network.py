"""A Bayesian network: its picture, the strength of its arcs, and each node's effect."""

from itertools import combinations

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from sccdb.web.charts import style
from sccdb.workspace.results import ModelExplanation

_CLEARANCE = 0.16
_KINDS = {
    "From an outcome": style.BLUE,
    "Between conditions: helps to predict an outcome": style.PINK,
    "Between conditions: they go together": "#9AA0A6",
    "Required": style.AMBER,
}


def _kept(explanation: ModelExplanation) -> pd.DataFrame:
    """The arcs, each with its colour."""
    arcs, nodes = explanation.tables["arcs"], explanation.tables["nodes"]
    arcs = arcs[arcs["kept"].astype(bool)].reset_index(drop=True)
    from_outcome = arcs["parent"].isin(nodes.loc[nodes["role"] == "outcome", "node"])
    tests = [arcs["proposed_by"] == "the user", from_outcome, arcs["proposed_by"] == "correlation"]
    kinds = np.array(list(_KINDS))[np.select(tests, [3, 0, 2], 1)]
    return arcs.assign(kind=kinds, ink=[_KINDS[kind] for kind in kinds])


def _key(figure: Figure, arcs: pd.DataFrame) -> None:
    kinds = [kind for kind in _KINDS if kind in set(arcs["kind"])]
    if kinds:
        lines = [Line2D([], [], color=_KINDS[kind], linewidth=3) for kind in kinds]
        figure.axes[0].legend(lines, kinds, loc="lower right", fontsize=8.5)


def _places(outcomes: list[str], conditions: list[str], arcs: pd.DataFrame) -> dict[str, complex]:
    """Outcomes in the middle. Conditions in a ring, swapped until arcs are short and clear."""
    angles = np.pi / 2 + 2 * np.pi * (np.arange(len(conditions)) + 0.5) / max(len(conditions), 1)
    ring = 1.5 * np.cos(angles) + 1j * np.sin(angles)
    middle = (
        0.45 * (len(outcomes) > 1) * -np.exp(2j * np.pi * np.arange(len(outcomes)) / len(outcomes))
    )
    places = dict(zip([*outcomes, *conditions], [*middle, *ring], strict=True))
    ends = list(zip(arcs["parent"], arcs["child"], strict=True))

    def crosses(start: complex, end: complex, node: complex) -> bool:
        along = (node - start) / (end - start)
        return 0.01 < along.real < 0.99 and abs(along.imag * abs(end - start)) < _CLEARANCE

    def length(at: dict[str, complex]) -> float:
        hits = sum(crosses(at[a], at[b], node) for a, b in ends for node in at.values())
        return sum(abs(at[a] - at[b]) ** 2 for a, b in ends) + 10 * hits

    while True:
        swaps = (places | {a: places[b], b: places[a]} for a, b in combinations(conditions, 2))
        best = min(swaps, key=length, default=places)
        if length(best) > length(places) - 1e-9:
            return places
        places = best


def network(explanation: ModelExplanation) -> Figure:
    arcs, roles = (
        _kept(explanation),
        explanation.tables["nodes"].groupby("node", sort=False)["role"],
    )
    outcomes = [str(name) for name, role in roles.first().items() if role == "outcome"]
    conditions = [str(name) for name in roles.first().index if name not in outcomes]
    note = (
        "An arc's width is its KL divergence. Arrows are the network's bookkeeping, not causes: in "
        "a naive Bayes network they point away from the outcomes. A node with no arc had no effect "
        "on held-out heats."
    )
    figure = style.frame(explanation, "Bayesian network", (10.5, 8), note)
    axes = figure.subplots()
    axes.set(xlim=(-1.85, 1.85), ylim=(-1.42, 1.12))
    axes.axis("off")
    places, boxes = _places(outcomes, conditions, arcs), {}
    for name, at in places.items():
        is_outcome = name in outcomes
        box = {"boxstyle": "round,pad=0.5", "edgecolor": style.GREY}
        boxes[name] = axes.text(
            at.real,
            at.imag,
            style.plain(explanation.variables[name].label, 14),
            ha="center",
            va="center",
            fontsize=12 if is_outcome else 10,
            fontweight="bold" if is_outcome else "normal",
            bbox=box | {"facecolor": "#FCE3CF" if is_outcome else "white"},
        )
    # The arrows stop at the boxes, which have no size until they are drawn.
    figure.draw_without_rendering()
    for arc in arcs.itertuples():
        start, end = places[arc.parent], places[arc.child]
        # Between conditions an arc bows outwards, clear of the outcomes.
        outwards = np.sign((start.conjugate() * end).imag) * (arc.parent in conditions)
        arrow = FancyArrowPatch(
            (start.real, start.imag),
            (end.real, end.imag),
            patchA=boxes[arc.parent].get_bbox_patch(),
            patchB=boxes[arc.child].get_bbox_patch(),
            connectionstyle=f"arc3,rad={0.08 * outwards}",
            arrowstyle="-|>",
            mutation_scale=16,
            linewidth=min(0.8 + 7 * np.sqrt(max(arc.kl_bits, 0)), 5),
            color=arc.ink,
            joinstyle="miter",
            zorder=4,
            shrinkB=4,
        )
        axes.add_patch(arrow)
    _key(figure, arcs)
    return figure


def arc_strengths(explanation: ModelExplanation) -> Figure:
    arcs, variables = _kept(explanation), explanation.variables
    note = "What the network's joint distribution would lose if that one arc were removed."
    figure = style.frame(explanation, "Arc strengths", style.rows_size(len(arcs) + 1, 9), note)
    (axes,) = style.panels(figure)
    bars = axes.barh(arcs.index, arcs["kl_bits"], 0.7, color=arcs["ink"].tolist() or None)
    axes.bar_label(bars, fmt="{:.3f}", padding=3, fontsize=8)
    axes.margins(x=0.1)
    ends = zip(arcs["parent"], arcs["child"], strict=True)
    names = [f"{variables[a].label} → {variables[b].label}" for a, b in ends]
    style.rows_named(axes, names or ["No arc helped"])
    axes.set_xlabel("KL divergence (bits)")
    _key(figure, arcs)
    return figure


def effects(explanation: ModelExplanation) -> Figure:
    table, variables = explanation.tables["effects"], explanation.variables
    groups = list(table.groupby(["effect", "outcome"], sort=False))
    names = list(table.groupby("node")["span"].max().sort_values(ascending=False).index)
    note = (
        "The change in mean probability when every test is moved from a node's first state to its "
        "last, with the other conditions held. These are associations in the tests."
    )
    note += " A direct effect holds the other outcomes too, a total one does not." * (
        len(groups) > 1
    )
    size = style.rows_size(len(names) + 2, max(7.5, 2.5 + 3.2 * len(groups)))
    figure = style.frame(explanation, "Effects", size, note)
    panels = style.panels(figure, len(groups), 4, sharey=True, sharex=True)
    for axes, ((kind, outcome), rows) in zip(panels, groups, strict=True):
        change = 100 * rows.set_index("node")["change"].reindex(names)
        inks = np.where(change > 0, style.RED, style.BLUE).tolist()
        bars = axes.barh(range(len(names)), change, 0.7, color=inks)
        axes.bar_label(bars, fmt=lambda v: style.signed(round(v, 0) + 0), padding=3, fontsize=8)
        axes.axvline(0, color=style.GREY, linewidth=0.8)
        axes.margins(x=0.15)
        axes.grid(False, axis="y")
        axes.set_xlabel("Percentage points", fontsize=9.5)
        title = f"{str(kind).capitalize()} effect on {style.noun(variables[str(outcome)])}"
        axes.set_title(style.plain(title, 40), fontsize=10, loc="left")
    style.rows_named(panels[0], [variables[name].label for name in names])
    return figure
