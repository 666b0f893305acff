"""A chart whose points can be clicked. The browser gets one image, however many points it has."""

import base64
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from sccdb.physics.base import Floats

_STYLE = """
div { position: relative; line-height: 0; }
img { width: 100%; cursor: crosshair; }
span {
  position: absolute; width: 16px; height: 16px; transform: translate(-50%, -50%);
  border: 2.5px solid black; border-radius: 50%; box-shadow: 0 0 0 2px white; pointer-events: none;
}"""
# As shares of the image's width: how far a click may miss, and how close points are that overlap.
_REACH, _OVERLAP = 0.025, 0.003


@dataclass(frozen=True, eq=False)
class Picture:
    png: bytes
    aspect: float
    """Height over width."""
    rows: pd.Index
    positions: Floats
    """Of each row's point, as shares of the width and height."""

    def rows_at(self, across: float, down: float) -> pd.Index:
        """The row of the nearest point, then those that it overlaps. None if no point is near."""
        away = self._distances(np.array([across, down]))
        if not len(away) or away.min() > _REACH:
            return self.rows[:0]
        (overlapping,) = np.nonzero(self._distances(self.positions[away.argmin()]) <= _OVERLAP)
        return self.rows[overlapping[np.argsort(away[overlapping], kind="stable")]]

    def _distances(self, place: Floats) -> Floats:
        return np.hypot(*((self.positions - place) * (1, self.aspect)).T)


@cache
def _component() -> Any:
    script = resources.files(__package__).joinpath("picture.js").read_text(encoding="utf-8")
    return st.components.v2.component(
        "picture", html="<div><img><span hidden></span></div>", css=_STYLE, js=script
    )


def show(
    picture: Picture, alt: str, ringed: int | None, on_click: Callable[[pd.Index], None]
) -> None:
    ring = picture.positions[picture.rows == ringed].tolist()
    data = {
        "source": f"data:image/png;base64,{base64.b64encode(picture.png).decode()}",
        "alt": alt,
        "ring": ring[0] if ring else None,
    }

    def clicked() -> None:
        if place := st.session_state["picture"].get("click"):
            on_click(picture.rows_at(*place))

    _component()(key="picture", data=data, on_click_change=clicked)
