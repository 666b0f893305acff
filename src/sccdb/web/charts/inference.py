"""Charts of a network's answers: the map of risk, the likely conditions, and scenarios."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.patheffects import withStroke

from sccdb.physics import sour
from sccdb.physics.base import Floats, Range
from sccdb.web.charts import style
from sccdb.workspace.results import Inferred, percent
from sccdb.workspace.screening import MAP_AXES, SCREEN

MOST_SCENARIOS = 60
_MOST_TESTS = 1500
_HALO = [withStroke(linewidth=2.6, foreground="white")]
_LEGEND: dict = {"loc": "upper left", "mode": "expand", "ncols": 2, "fontsize": 8, "frameon": False}
_LIMIT = "#0B3D91"


def _given(result: Inferred, without: Iterable[str] = ()) -> str:
    said = [
        f"{style.noun(result.variables[name]) if name in result.variables else name} {words}"
        for name, words in result.given.items()
        if name not in without
    ]
    return f"Given {'; '.join(said)}. " * bool(said) + "Other conditions are as in the tests."


def _caveats(result: Inferred) -> str:
    return " ".join([*result.doubts, SCREEN])


def risk_map(result: Inferred) -> Figure:
    assert result.map_axes
    table, (across, up) = result.tables["map"], result.map_axes
    note = (
        f"{_given(result, result.map_axes)} Each cell gives the probability in percent, with its "
        f"95% interval. Bins are drawn at one size. "
        f"Markers: the {'simulated ' * result.simulated}tests near the given "
        f"conditions. {_caveats(result)}"
    )
    figure = style.frame(result, "Risk map", (1.6 + 6.4 * len(result.outcomes), 7.2), note)
    panels = style.panels(figure, len(result.outcomes))
    x, y = (_edges(result, name) for name in result.map_axes)
    for axes, outcome in zip(panels, result.outcomes, strict=True):
        # Every bin is drawn the same size, or the narrow ones could not be read.
        chance, lower, upper, counts = (
            table[f"{outcome}_{name}"].to_numpy().reshape(len(x) - 1, -1).T
            for name in ("probability", "lower", "upper", "tests")
        )
        mesh = axes.pcolormesh(
            100 * chance, cmap="YlOrRd", vmin=0, vmax=100, alpha=0.8, ec="white", lw=0.5
        )
        for (j, i), value in np.ndenumerate(chance):
            if not counts[j, i]:
                axes.add_patch(Rectangle((i, j), 1, 1, fill=False, hatch="//", ec="#80868B", lw=0))
            look: dict = {"ha": "center", "path_effects": _HALO, "zorder": 6}
            said = f"{percent(lower[j, i])}–{percent(upper[j, i])}"
            axes.text(i + 0.5, j + 0.5, percent(value), fontsize=10, weight="bold", **look)
            axes.text(i + 0.5, j + 0.44, said, fontsize=7, va="top", **look)
        axes.grid(False)
        for axis, name, edges in ((axes.xaxis, across, x), (axes.yaxis, up, y)):
            axis.set_ticks(range(len(edges)), [_tick(edge) for edge in edges])
            axis.set_label_text(style.plain(result.variables[name].heading), fontsize=9.5)
        axes.set(xlim=(0, len(x) - 1), ylim=(0, len(y) - 1))
        title = f"Probability of {style.noun(result.variables[outcome])}"
        axes.set_title(style.plain(title), fontsize=10.5, loc="left")
        key = [*_tests(axes, result, outcome), *_limits(axes, result), *_asked(axes, result)]
        if not counts.all():
            key.append(Patch(fill=False, hatch="//", ec="#80868B", label="No test in this cell"))
        axes.legend(handles=key, bbox_to_anchor=(0, -0.1, 1, 0), **_LEGEND)
    figure.colorbar(mesh, ax=panels, aspect=35, pad=0.02, label="Probability (%)")
    return figure


def _tick(value: float) -> str:
    return f"{float(f'{value:.3g}'):,g}".replace(",", " ") if value >= 1e4 else style.number(value)


def _edges(result: Inferred, name: str) -> Floats:
    cells = result.tables["map"][[f"{name}_low", f"{name}_high"]].drop_duplicates().to_numpy()
    return np.append(cells[:, 0], cells[-1, 1])


def _place(result: Inferred, name: str, values: object) -> Floats:
    """In cells from the corner of the map."""
    edges, at = _edges(result, name), np.asarray(values, float)
    if result.variables[name].log and (edges > 0).any():
        edges, at = (np.log(np.maximum(v, edges[edges > 0].min() / 10)) for v in (edges, at))
    return np.interp(at, edges, np.arange(len(edges)))


def _tests(axes: Axes, result: Inferred, outcome: str) -> list:
    assert result.map_axes
    tests, key = result.tables["map_tests"].dropna(subset=outcome), []
    shown = tests.sample(min(len(tests), _MOST_TESTS), random_state=0)
    size = 22 if len(result.tables["map_tests"]) < 200 else 10
    noun = style.noun(result.variables[outcome])
    for seen, said in ((False, f"No {noun}"), (True, noun[0].upper() + noun[1:])):
        x, y = (_place(result, n, shown.loc[shown[outcome] == seen, n]) for n in result.map_axes)
        look: dict = {"marker": "^", "fc": "black"} if seen else {"marker": "o", "fc": "white"}
        look["label"] = style.plain(f"{said}: {(tests[outcome] == seen).sum()} tests")
        key.append(axes.scatter(x, y, size, ec="#202124", lw=0.5, alpha=0.7, clip_on=False, **look))
    return key


def _limits(axes: Axes, result: Inferred) -> list[Line2D]:
    """The limit of each class of duplex steel that the given PRE allows."""
    if not result.iso or set(result.map_axes or ()) != set(MAP_AXES):
        return []
    pre = result.evidence.get("pre")
    classes = sour.duplex_classes(pre if isinstance(pre, Range) else None)
    lines = []
    for name, (h2s, chloride) in classes.items():
        corner = {"h2s_bar": [h2s, h2s, 0], "chloride_ppm": [0, chloride, chloride]}
        at = [_place(result, axis, corner[axis]) for axis in result.map_axes or ()]
        said = f"ISO 15156-3 limit, {name}"
        # Its two sides. One that is off the map must not be drawn along the map's edge.
        sour_edges, salt_edges = (_edges(result, axis) for axis in MAP_AXES)
        ends = slice(int(h2s > sour_edges[-1] * (1 + 1e-6)), 2 + (chloride <= salt_edges[-1]))
        if h2s < sour_edges[0] or chloride < salt_edges[0] or len(at[0][ends]) < 2:
            said, ends = f"{said} (off the map)", slice(0)
        look = "--" if name.startswith("standard") else "-"
        lines += axes.plot(*(a[ends] for a in at), look, color=_LIMIT, lw=2.4, label=said, zorder=5)
    return lines


def _asked(axes: Axes, result: Inferred) -> list:
    spans = {name: result.evidence.get(name) for name in result.map_axes or ()}
    if not any(spans.values()):
        return []
    x, y = (_place(result, name, span or (-np.inf, np.inf)) for name, span in spans.items())
    marker = "D" if np.ptp(x) == np.ptp(y) == 0 else ""
    outline = x[[0, 1, 1, 0, 0]], y[[0, 0, 1, 1, 0]]
    look: dict = {"color": style.GREEN, "lw": 2.4, "zorder": 5, "clip_on": False}
    return axes.plot(*outline, marker=marker, label="The conditions given", **look)


def conditions(result: Inferred) -> Figure:
    """Each condition before and after the evidence."""
    groups = list(result.tables["conditions"].groupby("node", sort=False))
    note = (
        f"{_given(result).partition(' Other')[0]} Grey: the share among all tests. Blue: given the "
        "evidence, with a 95% interval. These reflect which tests were run, and are no safe limits."
    )
    across = 4 if len(groups) > 6 else 3
    width, height = style.panel_size(len(groups), across, 3.2)
    figure = style.frame(result, "Likely conditions", (width, max(4, 0.82 * height)), note)
    for axes, (name, rows) in zip(style.panels(figure, len(groups), across), groups, strict=True):
        places, chance = np.arange(len(rows)), 100 * rows["probability"]
        reach = [chance - 100 * rows["lower"], 100 * rows["upper"] - chance]
        axes.barh(places, 100 * rows["prior"], 0.85, color="#D5D8DC")
        axes.barh(places, chance, 0.45, xerr=reach, color=style.BLUE, error_kw={"lw": 0.8})
        style.rows_named(axes, list(rows["state"]))
        title = result.variables[str(name)].heading + ": given" * (name in result.given)
        axes.set_title(style.plain(title, 34), fontsize=9.5, loc="left")
        axes.xaxis.set_major_formatter("{x:.0f}%")
    return figure


def scenarios(result: Inferred) -> Figure:
    table = result.tables["scenarios"]
    note = f"{_given(result, result.varied)} Lines: 95% intervals."
    note += " Open markers: outside the model's domain." * (not table["in_domain"].all())
    note += f" Only the first {MOST_SCENARIOS} are drawn." * (len(table) > MOST_SCENARIOS)
    table = table.head(MOST_SCENARIOS)
    outcomes = [name for name in result.variables if f"{name}_probability" in table]
    figure = style.frame(
        result, "Scenarios", style.rows_size(len(table) + 1, 11.5), f"{note} {_caveats(result)}"
    )
    panels = style.panels(figure, max(len(outcomes), 1), sharey=True)
    for axes, outcome in zip(panels, outcomes, strict=False):
        chance, lower, upper = (
            100 * table[f"{outcome}_{n}"] for n in ("probability", "lower", "upper")
        )
        axes.hlines(table.index, lower, upper, style.BLUE, alpha=0.45, linewidth=3)
        faces = np.where(table["in_domain"], style.BLUE, "white")
        axes.scatter(chance, table.index, 28, faces, edgecolors=style.BLUE, zorder=3)
        noun = style.noun(result.variables[outcome])
        axes.set(xlim=(0, 100), xlabel=style.plain(f"Probability of {noun} (%)"))
    style.rows_named(panels[0], [""] * len(table))
    # A table's own labels, such as a well's name, stand before the conditions.
    said = table.columns[: table.columns.get_indexer(pd.Index(result.varied)).max(initial=-1) + 1]
    names = [
        "; ".join(f"{_short(result, n)} {row[n]}" for n in said if isinstance(row[n], str))
        for _, row in table.iterrows()
    ]
    panels[0].set_yticks(
        table.index, [style.plain(name or "as given", 90) for name in names], fontsize=8
    )
    return figure


def _short(result: Inferred, name: str) -> str:
    return (
        result.variables[name].label.removesuffix(" pressure") if name in result.variables else name
    )
