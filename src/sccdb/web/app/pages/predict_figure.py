"""A figure that follows a form without holding up its answer."""

import time
from collections.abc import Callable
from typing import TypeVar

import streamlit as st
from matplotlib.figure import Figure

from sccdb.web.app import ui
from sccdb.workspace.results import Result

Worked = TypeVar("Worked", bound=Result)

_LAST = "predict.figure"
_PAUSE_S = 0.35


def show(
    request: object, work: Callable[[], Worked], draw: Callable[[Worked], Figure], alt: str
) -> Worked:
    """Work out and draw a result, unless the same request was the last one drawn."""
    last = st.session_state.get(_LAST)
    if not last or last[0] != request:
        # Someone who is still typing should not wait behind a figure that is already out of date.
        time.sleep(_PAUSE_S)
        # Streamlit ends an overtaken run when it next touches the session.
        st.session_state.pop(_LAST, None)
        result = work()
        st.session_state.pop(_LAST, None)
        last = st.session_state[_LAST] = request, result, ui.png(draw(result))
    ui.figure(last[2], alt)
    return last[1]
