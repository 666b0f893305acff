"""What pages show things with.

Streamlit reads Markdown, with its links and images, in nearly every string: labels, help, captions,
headings, alerts, tabs, radio options and `st.table`. Show text from data with a function of this
module, or pass it through `literal`. The options of a selectbox or multiselect, the cells of
`st.dataframe`, `st.text` and `st.code` are plain already.
"""

import html
import logging
import re
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from io import BytesIO
from typing import TYPE_CHECKING, Any

import streamlit as st

from sccdb.errors import SccError

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure
    from streamlit.delta_generator import DeltaGenerator

PAGES = "shell.pages"
# Streamlit would resample a wider image, slowly.
_WIDEST_PIXELS = 1450
# matplotlib is not thread-safe, and loads its fonts anew in each thread. Each click is a thread.
_EASEL = ThreadPoolExecutor(1, "easel")
# Links, emoji and arrows are found after escapes are undone, so an invisible joiner breaks them.
_PATTERNS = re.compile(r"(?i)(?<=[:@])(?=\S)|(?<=www)(?=\.)|(?<=[-<>~])(?=[-=>])")
# No more than must be: a screen reader speaks a label's backslashes.
_MARKUP = re.compile(r"[][\\`*<>&$~|#]|(?<![^\W_])_|_(?![^\W_])|^[-+]|(?<=\d)[.)](?= |$)")


def literal(text: object) -> str:
    """Text for a place that reads Markdown, on one line."""
    broken = _PATTERNS.sub("\u2060", " ".join(str(text).split()))
    return _MARKUP.sub(r"\\\g<0>", broken)


def _block(text: object, look: str, role: str = "") -> None:
    attributes = f'class="scc-text scc-{look}"' + f' role="{role}"' * bool(role)
    st.html(f"<div {attributes}>{html.escape(str(text))}</div>")


def text(text: object) -> None:
    _block(text, "plain")


def caption(text: object) -> None:
    _block(text, "caption")


def info(text: object) -> None:
    _block(text, "info", "status")


def success(text: object) -> None:
    _block(text, "success", "status")


def warning(text: object) -> None:
    _block(text, "warning", "alert")


def error(text: object) -> None:
    _block(text, "error", "alert")


def simulated() -> None:
    """The banner of a page that shows anything resting on simulated rows."""
    from sccdb.web.charts.style import SIMULATED

    _block(SIMULATED, "simulated", "note")


def link(page: str, label: str) -> None:
    """To another page, by its module's name."""
    st.page_link(st.session_state[PAGES][page], label=label, icon=":material/arrow_forward:")


@contextmanager
def guarded() -> Iterator[None]:
    """Show a fault as a message, and go on after the block. The shell guards each page, but a
    fragment or callback runs outside it."""
    try:
        yield
    except (SccError, OSError) as fault:
        error(fault)
    except Exception as fault:
        logging.getLogger(__name__).exception("A fault in sccdb")
        error(
            f"This is a fault in sccdb ({type(fault).__name__}), not in your data. The terminal"
            " that runs scc serve has the details to report."
        )


def table(
    rows: "pd.DataFrame", digits: int = 6, labels: Mapping[str, str] | None = None, **options: Any
) -> Any:
    """`st.dataframe`, with unknowns blank. Left alone it would show a rate of 3e-8 as 0."""
    columns = {name: st.column_config.Column(label) for name, label in (labels or {}).items()}
    for name in (str(name) for name, type in rows.dtypes.items() if type.kind == "f"):
        sizes = rows[name].head(1000).abs().dropna()
        # %g would set 0.0000014 beside 6.6e-7.
        tiny = len(sizes) and 0 < sizes.max() < 1e-3
        format = f"%.{digits // 2}e" if tiny else f"%.{digits}g"
        columns[name] = st.column_config.NumberColumn((labels or {}).get(name), format=format)
    # A tick box would show no and unknown alike.
    flags = (name for name, type in rows.dtypes.items() if type.kind == "b")
    rows = rows.assign(**{str(n): rows[n].map({True: "yes", False: "no"}) for n in flags})
    options["column_config"] = columns | options.get("column_config", {})
    return st.dataframe(rows, **{"hide_index": True, "placeholder": "", **options})


def grid(count: int, across: int, **options: Any) -> list["DeltaGenerator"]:
    """So many cells, row by row. The options are those of `st.columns`."""
    rows = (st.columns(across, **options) for _ in range(0, count, across))
    return [cell for row in rows for cell in row][:count]


def number(label: str, key: str, placeholder: str, place: "DeltaGenerator") -> float | None:
    """A number that may be left blank. The label is plain text."""
    return place.number_input(
        literal(label),
        value=None,
        format="%g",
        placeholder=placeholder,
        key=key,
        persist_state="session",
    )


def png(figure: "Figure") -> bytes:
    """Hardly compressed: it has not far to go."""
    from sccdb.web.charts.raster import picture

    def draw() -> bytes:
        file = BytesIO()
        dpi = min(150, int(_WIDEST_PIXELS / figure.get_figwidth()))
        picture(figure, dpi).save(file, "png", compress_level=1)
        return file.getvalue()

    return _EASEL.submit(draw).result()


def figure(figure: "Figure | bytes", alt: str) -> None:
    """Show a figure, or what `png` made of one, as wide as its container."""
    picture = figure if isinstance(figure, bytes) else png(figure)
    st.image(picture, width="stretch", output_format="PNG", alt=alt)
