"""Charts of SHAP values."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure

from sccdb.physics.base import Floats
from sccdb.web.charts import style
from sccdb.web.charts.matrix import heat_map
from sccdb.workspace.results import ALL, ModelExplanation
from sccdb.zoo.explain.shapley import Contributions
from sccdb.zoo.problem import Variable

MOST_FEATURES = 15
_SHADES = colormaps["viridis"]
_NO_SHADE = "#A8ACB1"


def _leading(found: Contributions, most: int = MOST_FEATURES) -> list[str]:
    importance = found.importance
    return list(importance[importance > 0].index[:most]) or list(importance.index[:1])


def _about(explanation: ModelExplanation, cohort: str) -> str:
    found = explanation.cohorts[cohort]
    return f"{len(found.x)} tests; {found.method}."


def _titled(title: str, cohort: str) -> str:
    return title if cohort == ALL else f"{title} where {cohort}"


def summary(explanation: ModelExplanation, cohort: str = ALL) -> Figure:
    found = explanation.cohorts[cohort]
    names = _leading(found)
    note = f"{_about(explanation, cohort)} Grey: text, unknown or constant."
    figure = style.frame(
        explanation, _titled("SHAP summary", cohort), style.rows_size(len(names) + 2), note
    )
    (axes,) = style.panels(figure)
    for row, name in enumerate(names):
        values, x = found.values[name].to_numpy(), found.x[name]
        shaded = explanation.variables[name].type != "text" and x.nunique() > 1
        rank = (x.rank(method="dense") - 1) / (x.nunique() - 1) if shaded else values * np.nan
        ink = _SHADES.with_extremes(bad=_NO_SHADE)(np.asarray(rank, float))
        axes.scatter(values, row + _swarm(values), s=11, c=ink, linewidths=0)
    axes.axvline(0, color=style.GREY, linewidth=0.8)
    style.rows_named(axes, [explanation.variables[name].heading for name in names])
    axes.set_xlabel(style.plain(f"Contribution to {explanation.scale}"))
    bar = figure.colorbar(ScalarMappable(cmap=_SHADES), ax=axes, aspect=35, label="Feature's value")
    bar.set_ticks([0, 1], labels=["lowest", "highest"])
    return figure


def _swarm(values: Floats) -> Floats:
    """Offsets that spread crowded points to either side of their row."""
    bins = np.round(40 * (values - values.min()) / (np.ptp(values) or 1))
    place = pd.Series(bins).groupby(bins).cumcount().to_numpy()
    offset = np.ceil(place / 2) * (-1.0) ** place
    return 0.38 * offset / max(np.abs(offset).max(), 4)


def bar(explanation: ModelExplanation) -> Figure:
    """With cohorts, a bar for each."""
    cohorts = [name for name in explanation.cohorts if name != ALL] or [ALL]
    names = _leading(explanation.cohorts[ALL])
    note = _about(explanation, ALL) if cohorts == [ALL] else ""
    size = style.rows_size(round(len(names) * (0.7 + 0.3 * len(cohorts))))
    figure = style.frame(explanation, "SHAP importance", size, note)
    (axes,) = style.panels(figure)
    height = 0.8 / len(cohorts)
    for index, cohort in enumerate(cohorts):
        found = explanation.cohorts[cohort]
        rows = np.arange(len(names)) - 0.4 + height * (index + 0.5)
        said = style.plain(f"{cohort}: {len(found.x)} tests", 45)
        bars = axes.barh(
            rows, found.importance[names], height, color=style.colour(index), label=said
        )
        axes.bar_label(bars, fmt=style.number, padding=3, fontsize=8)
    axes.margins(x=0.1)
    style.rows_named(axes, [explanation.variables[name].heading for name in names])
    axes.set_xlabel(style.plain(f"Mean absolute contribution to {explanation.scale}"))
    if cohorts != [ALL]:
        axes.legend(loc="lower right", fontsize=9)
    return figure


def dependence(explanation: ModelExplanation, cohort: str = ALL, most: int = 6) -> Figure:
    """The leading features, each coloured by the number that it interacts with most."""
    found = explanation.cohorts[cohort]
    names = _leading(found, most)
    note = f"{_about(explanation, cohort)} Colour: the feature that each interacts with most."
    width, height = style.panel_size(len(names))
    figure = style.frame(
        explanation, _titled("SHAP dependence", cohort), (width * 1.2, height), note
    )
    for axes, name in zip(style.panels(figure, len(names), sharey=True), names, strict=True):
        x = _placed(axes, explanation.variables[name], found.x[name])
        axes.axhline(0, color=style.GREY, linewidth=0.8)
        if axes.get_subplotspec().is_first_col():  # type: ignore[union-attr]
            axes.set_ylabel(style.plain(f"Contribution to {explanation.scale}", 34), fontsize=9.5)
        partner = _partner(explanation, cohort, name)
        if partner is None:
            axes.scatter(x, found.values[name], s=14, color=style.BLUE, linewidths=0)
            continue
        shade = found.x[partner.name]
        least = shade[shade > 0].min()
        wide = partner.log and shade.max() > 30 * least
        shade = shade.clip(lower=least) if wide else shade
        scale = (LogNorm if wide else Normalize)(shade.min(), shade.max())
        ink = _SHADES.with_extremes(bad=_NO_SHADE)(scale(shade.to_numpy()))
        axes.scatter(x, found.values[name], s=14, c=ink, linewidths=0)
        key = figure.colorbar(ScalarMappable(scale, _SHADES), ax=axes, aspect=30)
        axes.set_title(style.plain(f"Colour: {partner.heading}", 48), loc="right", fontsize=8.5)
        key.ax.tick_params(labelsize=8)
    return figure


def _placed(axes: Axes, variable: Variable, values: pd.Series) -> Floats:
    style.label(axes, "x", variable, values)
    if variable.type == "number":
        return values.to_numpy(float)
    words = values.map({0: "no", 1: "yes"}) if variable.type == "flag" else values
    codes, terms = pd.factorize(words.fillna("unknown"), sort=True)
    axes.set_xticks(range(len(terms)), [style.plain(term, 12) for term in terms])
    return codes + np.random.default_rng(0).uniform(-0.2, 0.2, len(codes))


def _partner(explanation: ModelExplanation, cohort: str, name: str) -> Variable | None:
    pairs = explanation.tables.get("shap_interaction")
    if pairs is None:
        return None
    pairs = pairs[(pairs["cohort"] == cohort) & (pairs["interaction"] > 1e-9)]
    for first, second in zip(pairs["feature"], pairs["other"], strict=True):
        other = explanation.variables[second if first == name else first]
        varies = explanation.cohorts[cohort].x[other.name].nunique() > 1
        if name in (first, second) and other.type == "number" and varies:
            return other
    return None


def interaction(explanation: ModelExplanation, cohort: str = ALL, most: int = 10) -> Figure:
    pairs = explanation.tables["shap_interaction"]
    pairs = pairs[pairs["cohort"] == cohort]
    half = pairs.pivot(index="feature", columns="other", values="interaction")
    matrix = half.combine_first(half.T)
    names = [name for name in explanation.cohorts[cohort].importance.index if name in matrix][:most]
    note = (
        f"What two features do together beyond the sum of what each does alone, over "
        f"{pairs['tests'].iloc[0]} tests."
    )
    figure = style.frame(explanation, _titled("SHAP interactions", cohort), (8.5, 7), note)
    matrix = matrix.loc[names, names].round(6)
    key = f"Mean absolute interaction in {explanation.scale}"
    heat_map(figure, matrix, explanation.variables, "Blues", (0, matrix.max().max() or 1), key)
    return figure


def waterfall(explanation: ModelExplanation, most: int = 12) -> Figure:
    found = explanation.waterfall
    assert found
    names, values = _leading(found, most), found.values.iloc[0]
    said = [style.setting(explanation.variables[name], found.x[name].iloc[0]) for name in names]
    steps = values[names].tolist()
    if (rest := values.drop(names)).any():
        said, steps = [*said, f"{len(rest)} other features"], [*steps, rest.sum()]
    note = f"For {style.origin(explanation)}. From the base, the steps sum to the prediction."
    figure = style.frame(explanation, "SHAP waterfall", style.rows_size(len(steps) + 2), note)
    (axes,) = style.panels(figure)
    ends = found.base + np.append(0, np.cumsum(steps))
    rows = np.arange(len(steps)) + 1
    inks = [style.RED if step > 0 else style.BLUE for step in steps]
    bars = axes.barh(rows, steps, 0.7, left=ends[:-1], color=inks)
    axes.bar_label(bars, [style.signed(step) for step in steps], padding=3, fontsize=8)
    axes.vlines(ends, np.append(0, rows), np.append(rows, len(ends)), style.GREY, linewidth=0.7)
    axes.plot(ends[[0, -1]], [0, len(ends)], "D", color="black", markersize=5)
    target = explanation.problem.target
    first, last = (style.shown(target, value) for value in explanation.unscale(ends[[0, -1]]))
    style.rows_named(axes, [f"Base: {first}", *said, f"Prediction: {last}"])
    axes.use_sticky_edges = False
    axes.margins(x=0.15)
    axes.set_xlabel(style.plain(explanation.scale))
    return figure
