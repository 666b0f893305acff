"""The axes of a scatter plot: linear, logarithmic, 1000/T, or a place for each word."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator
from numpy.typing import ArrayLike

from sccdb.physics.base import ZERO_CELSIUS_K, Floats
from sccdb.web.charts import style
from sccdb.workspace.exploration.scatter import Scale
from sccdb.zoo.problem import Variable

_MOST_WORDS = 25


def brief(text: object, width: int) -> str:
    """On one line. The middle goes, because names such as those of heats differ at their ends."""
    words = " ".join(str(text).split())
    short = words if len(words) <= width else f"{words[: width // 2]}…{words[1 - width // 2 :]}"
    return style.plain(short, width + 1)


def commonest(words: pd.Series, most: int) -> tuple[np.ndarray, list[str]]:
    """Each word's place in a sorted list of at most so many. The rarest share the last place."""
    counts = words.value_counts()
    kept = sorted(counts.index if len(counts) <= most else counts.index[: most - 1])
    places = pd.Index(kept).get_indexer(words)
    others = [f"{len(counts) - len(kept):,} others"] * (len(counts) > len(kept))
    return np.where(places < 0, len(kept), places), kept + others


def along(values: ArrayLike, scale: Scale) -> Floats:
    """Where numbers lie on an axis."""
    numbers = np.asarray(values, float)
    return 1000 / (numbers + ZERO_CELSIUS_K) if scale == "arrhenius" else numbers


def places(values: pd.Series, scale: Scale, which: str) -> Floats:
    """Where points lie. Those of one word are spread out, always in the same way."""
    if scale != "words":
        return along(values, scale)
    spread = np.random.default_rng(ord(which)).uniform(-0.28, 0.28, len(values))
    return commonest(values, _MOST_WORDS)[0] + spread


def set_axis(axes: Axes, which: str, variable: Variable, values: pd.Series, scale: Scale) -> None:
    axis = axes.xaxis if which == "x" else axes.yaxis
    heading = variable.heading
    if scale == "words":
        names = [brief(word, 28) for word in commonest(values, _MOST_WORDS)[1]]
        slanted = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if which == "x" else {}
        axis.set_ticks(range(len(names)), names, **slanted)  # type: ignore[arg-type]
    elif scale == "arrhenius":
        heading = f"1000 / T (1/K), where T is {style.noun(variable)}"
    elif scale == "log" and len(values) and (values > 0).all():
        axes.set(**{f"{which}scale": "log"})
        style.decades(axis, values)
        if values.max() > 1e4 * values.min():
            # So many minor ticks take longer to draw than 100,000 points do.
            axis.set_minor_locator(NullLocator())
    else:
        if scale == "log" and values.any():
            # Zero and losses keep a place, so that no test leaves the plot.
            smallest = 10 ** np.floor(np.log10(values[values != 0].abs().min()))
            getattr(axes, f"set_{which}scale")("symlog", linthresh=smallest)
            axis.set_minor_locator(NullLocator())
            heading += f"; linear below {style.number(smallest)}"
        axis.set_major_formatter(FuncFormatter(_tick))
    axis.set_label_text(style.plain(heading, 70), fontsize=10)


def _tick(value: float, _: object) -> str:
    """Three figures would give neighbours such as 288.2 and 288.4 one label."""
    return f"{value:.7g}".replace("-", "−") if 1e-3 <= abs(value) < 1e5 else style.number(value)


def celsius_above(axes: Axes) -> None:
    """Round temperatures along the top of an Arrhenius plot."""
    hottest, coldest = (1000 / max(limit, 1e-3) - ZERO_CELSIUS_K for limit in axes.get_xlim())
    ticks = [t for t in MaxNLocator(7).tick_values(coldest, hottest) if coldest <= t <= hottest]
    top = axes.secondary_xaxis("top")
    top.set_xticks(along(ticks, "arrhenius"), [f"{_tick(t, None)} °C" for t in ticks])
    top.tick_params(labelsize=9)
