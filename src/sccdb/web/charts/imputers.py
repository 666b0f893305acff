"""Charts of imputed values against observed ones."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sccdb.web.charts import style
from sccdb.workspace.results import Comparison
from sccdb.zoo.problem import Variable

_MOST_FEATURES = 12
_INKS = {"iterative": style.BLUE, "gain": style.RED}


def _by_feature(
    comparison: Comparison, title: str, note: str
) -> tuple[Figure, Iterator[tuple[Axes, Variable, pd.DataFrame]]]:
    table = comparison.tables["imputed"]
    table = table[table["imputer"].isin(_INKS)]
    features = [f for f in comparison.problem.features if f.name in set(table["feature"])]
    features = features[:_MOST_FEATURES]
    across = 2 if len(features) == 4 else 3
    figure = style.frame(comparison, title, style.panel_size(len(features), across, 3.8), note)
    pairs = zip(style.panels(figure, len(features), across), features, strict=True)
    return figure, ((axes, one, table[table["feature"] == one.name]) for axes, one in pairs)


def distributions(comparison: Comparison) -> Figure:
    note = (
        "Lines: what each imputer put in the blanks, both true and hidden, of held-out tests. An "
        "imputer that cannot tell answers near the mean, and so makes a narrow peak."
    )
    figure, panels = _by_feature(comparison, "Observed and imputed values", note)
    everything = comparison.tables["observed"]
    for axes, feature, rows in panels:
        seen = everything.loc[everything["feature"] == feature.name, "value"].to_numpy(float)
        logged = feature.log and (seen > 0).all()
        edges = (np.geomspace if logged else np.linspace)(seen.min(), seen.max(), 21)

        def shares(values: np.ndarray, edges: np.ndarray = edges) -> np.ndarray:
            return np.histogram(np.clip(values, edges[0], edges[-1]), edges)[0] / len(values)

        axes.stairs(shares(seen), edges, fill=True, color="#C9CDD2", label="observed")
        for name, own in rows.groupby("imputer", sort=False):
            values = own["imputed"].to_numpy()
            axes.stairs(shares(values), edges, color=_INKS[str(name)], linewidth=1.6, label=name)
        style.label(axes, "x", feature, seen if logged else [])
        axes.set_ylabel("Share of values", fontsize=9.5)
    figure.axes[0].legend(fontsize=8.5)
    return figure


def hidden_values(comparison: Comparison) -> Figure:
    note = "Values hidden on purpose in held-out tests. RMSE is in standard deviations."
    figure, panels = _by_feature(comparison, "Imputed against hidden values", note)
    errors = comparison.leaderboard.set_index(["feature", "imputer"])["rmse"]
    for axes, feature, rows in panels:
        if (rows := rows.dropna(subset="true")).empty:
            continue
        for name, own in rows.groupby("imputer", sort=False):
            said = f"{name}, RMSE {errors[feature.name, name]:.2f}"
            ink = _INKS[str(name)]
            axes.scatter(own["true"], own["imputed"], 9, ink, alpha=0.5, lw=0, label=said)
        values = rows[["true", "imputed"]].to_numpy()
        axes.plot(*[[values.min(), values.max()]] * 2, color="black", linewidth=0.8)
        style.label(axes, "x", feature, values, f"Hidden: {feature.heading}")
        style.label(axes, "y", feature, values, "Imputed")
        axes.legend(
            fontsize=8,
            loc="upper left",
            title=f"The mean: {errors[feature.name, 'mean']:.2f}",
            title_fontsize=8,
        )
    return figure
