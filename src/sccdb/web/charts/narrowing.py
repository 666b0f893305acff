"""A prediction's interval as results on the user's own heat come in."""

from matplotlib.figure import Figure

from sccdb.web.charts import style
from sccdb.workspace.results import ModelExplanation


def narrowing(explanation: ModelExplanation) -> Figure:
    table, target = explanation.tables["narrowing"], explanation.problem.target
    note = "The median and 95% interval for one more test in the form's conditions."
    size = 8, 1.9 + 0.45 * len(table) + 0.3 * explanation.simulated
    figure = style.frame(explanation, "What your results change", size, note)
    (axes,) = style.panels(figure)
    inks = [style.GREY, *[style.BLUE] * (len(table) - 1)]
    axes.hlines(table.index, table["lower"], table["upper"], inks, alpha=0.35, linewidth=14)
    axes.scatter(table["median"], table.index, c=inks, zorder=3)
    for row, ends in table[["lower", "upper"]].iterrows():
        for value, side, offset in zip(ends, ("right", "left"), (-5, 5), strict=True):
            place = {"textcoords": "offset points", "ha": side, "va": "center", "fontsize": 9}
            axes.annotate(style.number(value), (value, row), (offset, 0), **place)  # type: ignore[arg-type]
    counts = (f"{n} result{'s' * (n > 1)} known" if n else "A new heat" for n in table.index)
    style.rows_named(axes, list(counts))
    style.label(axes, "x", target, table[["lower", "upper"]].to_numpy().ravel())
    axes.margins(x=0.2)
    return figure
