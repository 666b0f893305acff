"""A model's card, held-out plots and explanations; and a comparison."""

from functools import lru_cache
from typing import Any

import streamlit as st

from sccdb import Workspace
from sccdb.web import cards, export
from sccdb.web.app import ui
from sccdb.web.app.pages import models_saved
from sccdb.workspace.predictor import Predictor
from sccdb.workspace.results import Comparison, Result
from sccdb.zoo import card

_EXPLANATIONS = {
    "shap": "Which inputs matter, and how (SHAP)",
    "interaction": "Which inputs act together (SHAP interactions)",
    "permutation": "What is lost on unseen heats when an input is shuffled",
    "sweep": "How the prediction moves with the main conditions",
    "stepwise": "Stepwise addition and relative importance",
    "correlation": "Correlations among the tests",
}
_NETWORK = {"network": "The network and the strength of its arcs"}
_WIDE_INCHES, _PIXELS_AN_INCH = 10, 100


class Drawn:
    """A result whose figures are each drawn when first shown."""

    def __init__(self, result: Result, only: str = "") -> None:
        self.result = result
        self.figures = {name: f for name, f in export.figures(result) if only in name}
        self._png = lru_cache(None)(ui.png)

    def show(self, across: int = 2) -> None:
        places: list[Any] = []
        for name, figure in self.figures.items():
            if figure.get_figwidth() >= _WIDE_INCHES:
                places = [st.container(width=round(_PIXELS_AN_INCH * figure.get_figwidth()))]
            places = places or list(st.columns(across))
            with places.pop(0):
                ui.figure(self._png(figure), name.replace("_", " ").capitalize())


@lru_cache(4)
def _held_out(workspace: Workspace, model: Predictor) -> Drawn | None:
    if not (comparison := workspace.held_out(model)):
        return None
    drawn = Drawn(comparison)
    # The card has these scores.
    drawn.figures.pop("leaderboard", None)
    return drawn


_drawn = lru_cache(1)(Drawn)


def show_model(workspace: Workspace, name: str) -> None:
    model = models_saved.model(workspace, name)
    if model.simulated:
        ui.simulated()
    tabs = st.tabs(["Card", "Held-out tests", "Explanations"], key="models.part", on_change="rerun")
    for tab, part in zip(tabs, (_card, _plots, _explain), strict=True):
        if tab.open:
            with tab, ui.guarded():
                part(workspace, model)


def show_markdown(text: str) -> None:
    st.html(f'<div class="scc-card">{cards.as_html(text)}</div>')


def _card(workspace: Workspace, model: Predictor) -> None:
    show_markdown(card.markdown(model.card).partition("\n")[2])


def _plots(workspace: Workspace, model: Predictor) -> None:
    if drawn := _held_out(workspace, model):
        drawn.show(2 if model.yes_no else 3)
    else:
        ui.info(
            f"{model.name} keeps no held-out predictions: it was trained without validation, or by"
            " an earlier sccdb. Train it again for its parity and calibration plots."
        )


def _explain(workspace: Workspace, model: Predictor) -> None:
    offered = (_NETWORK if model.can_infer else {}) | _EXPLANATIONS
    if model.yes_no:
        del offered["permutation"], offered["stepwise"]
    question, ask = st.columns([5, 1], vertical_alignment="bottom")
    part = question.selectbox("Question", list(offered), format_func=offered.__getitem__)
    kept = st.session_state.setdefault("models.explanations", {}).setdefault(model.name, {})
    if ask.button("Explain", type="primary", width="stretch") and (model, part) not in kept:
        with st.spinner("Explaining. This can take a minute.", show_time=True):
            only = "interaction" * (part == "interaction")
            kept[model, part] = Drawn(workspace.explain(model, parts=part), only)
    ui.caption(
        "Explanations describe the model, not the mechanism: inputs that vary together, as the"
        " elements of a few heats do, share their credit arbitrarily."
    )
    if drawn := kept.get((model, part)):
        drawn.show()
        ui.caption("\n".join(drawn.result.notes))


def show_comparison(workspace: Workspace, comparison: Comparison) -> None:
    st.subheader(ui.literal(f"Comparison on {comparison.subject}"), anchor=False)
    if comparison.simulated:
        ui.simulated()
        ui.text("These scores show only that the software works. They are not accuracy.")
    ui.table(cards.readable(comparison.leaderboard), height="content")
    if (lines := comparison.tables.get("published_lines")) is not None:
        ui.table(lines.rename(columns=lambda name: name.replace("_", " ").capitalize()))
    ui.caption("\n".join(comparison.notes))
    place = f"results/{export.file_name(f'compare-{comparison.subject}')}"
    earlier = ", replacing the last" * (workspace.root / place).exists()
    if st.button(f"Keep for the report{earlier}"):
        with st.spinner("Saving"):
            export.save(comparison, workspace.root / place)
        ui.success(f"Its figures and tables are in {place}, and scc report will include it.")
    _drawn(comparison).show()
