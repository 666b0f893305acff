"""What all charts share: a frame, colours, axes, and text that stays text."""

import math
import re
import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from numpy.typing import ArrayLike

from sccdb.workspace.results import SIMULATED, ModelExplanation, Result
from sccdb.zoo.explain.subject import within_sentence
from sccdb.zoo.problem import Variable

# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, RED, GREEN, AMBER, PINK, SKY = COLOURS = (
    "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9",
)  # fmt: skip
GREY, PALE = "#5F6368", "#E3E5E8"
_CHARACTERS_AN_INCH = 15
_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def plain(text: object, width: int = 60) -> str:
    """Wrapped, with no control characters and nothing that matplotlib would set as mathematics."""
    clean = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(text))
    return textwrap.fill(clean, width, max_lines=5, placeholder=" …").replace("$", r"\$")


def observed(result: Result) -> str:
    return "Simulated" if result.simulated else "Measured"


def origin(explanation: ModelExplanation) -> str:
    """What a waterfall or sweep starts from: a stored test, or else a form."""
    return f"test {explanation.test}" if explanation.test else "the form"


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def frame(result: Result, title: str, size: tuple[float, float], note: str = "") -> Figure:
    """An empty figure with its title and footnote, and a warning if the result is simulated."""
    figure = Figure(figsize=size, layout="constrained")
    width = int(size[0] * _CHARACTERS_AN_INCH)
    heading = plain(f"{title}: {result.subject}", width * 2 // 3)
    if result.simulated:
        heading += "\n" + plain(SIMULATED, width * 2 // 3)
    ink = "#B00020" if result.simulated else "black"
    figure.suptitle(heading, x=0.01, ha="left", fontsize=11, fontweight="bold", color=ink)
    if note:
        figure.supxlabel(plain(note, width), x=0.01, ha="left", fontsize=8, color=GREY)
    return figure


def panels(figure: Figure, count: int = 1, across: int = 3, **shared: bool) -> list[Axes]:
    across = min(across, count)
    grid = figure.subplots(math.ceil(count / across), across, squeeze=False, **shared)  # type: ignore[call-overload]
    for spare in grid.flat[count:]:
        spare.remove()
    return [tidy(axes) for axes in grid.flat[:count]]


def tidy(axes: Axes) -> Axes:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color=PALE, linewidth=0.6)
    axes.set_axisbelow(True)
    axes.tick_params(labelsize=9, labelbottom=True)
    return axes


def panel_size(count: int, across: int = 3, each: float = 3.5) -> tuple[float, float]:
    rows = math.ceil(count / across)
    return max(6.5, each * min(count, across) + 0.5), max(5, each * rows + 1.1)


def number(value: float) -> str:
    """Three significant figures, with a power of ten only where it helps."""
    if value == 0 or not math.isfinite(value) or 1e-3 <= abs(value) < 1e5:
        return f"{float(f'{value:.3g}'):g}".replace("-", "−")
    mantissa, exponent = f"{value:.2e}".split("e")
    power = "10" + str(int(exponent)).translate(_SUPERSCRIPT)
    return power if float(mantissa) == 1 else f"{number(float(mantissa))}×{power}"


def signed(value: float) -> str:
    return "+" * bool(value > 0) + number(value)


def shown(variable: Variable, value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None or np.isnan(value):
        return "unknown"
    if variable.type == "flag":
        return "yes" if value else "no"
    return f"{number(value)} {variable.unit}".rstrip()


def noun(variable: Variable) -> str:
    return within_sentence(variable.label)


def setting(variable: Variable, value: Any) -> str:
    """As `Temperature = 288 °C`."""
    return f"{variable.label} = {shown(variable, value)}"


def decades(axis: Axis, values: ArrayLike) -> None:
    """Ticks for a logarithmic axis, with enough of them when it spans little."""
    logs = np.log10(_positive(values))
    span = np.ptp(logs) if len(logs) else 0
    steps = (1,) if span > 2 else (1, 2, 5) if span > 0.7 else (1, 1.5, 2, 3, 4, 5, 6, 8)
    axis.set_major_locator(LogLocator(subs=steps))
    axis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
    axis.set_minor_formatter(NullFormatter())


def _positive(values: ArrayLike) -> np.ndarray:
    array = np.asarray(values, float)
    return array[np.isfinite(array) & (array > 0)]


def label(axes: Axes, which: str, variable: Variable, values: ArrayLike, text: str = "") -> None:
    """Name an axis, and make it logarithmic if the variable spans decades."""
    axis = axes.xaxis if which == "x" else axes.yaxis
    axis.set_label_text(plain(text or variable.heading, 38), fontsize=9.5)
    if not variable.log or variable.type != "number" or not len(positive := _positive(values)):
        return
    if (np.asarray(values, float) > 0).sum() == np.isfinite(np.asarray(values, float)).sum():
        axes.set(**{f"{which}scale": "log"})
        decades(axis, positive)
    elif positive.max() > 100 * positive.min():
        # Zero has a place of its own, below the smallest decade.
        smallest = 10 ** np.floor(np.log10(positive.min()))
        getattr(axes, f"set_{which}scale")("symlog", linthresh=smallest)
        axis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))


def rows_named(axes: Axes, names: list[str]) -> None:
    """One row for each name, from the top down."""
    axes.set_yticks(range(len(names)), [plain(name, 48) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(False, axis="y")


def rows_size(count: int, width: float = 8) -> tuple[float, float]:
    return width, 2.2 + 0.3 * count
