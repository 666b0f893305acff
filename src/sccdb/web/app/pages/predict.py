"""Predict: a form made from a model's inputs, and its answer as they change."""

from functools import lru_cache

import streamlit as st

from sccdb import Workspace
from sccdb.web.app import ui
from sccdb.web.app.pages import models_saved, predict_answer, predict_form, predict_panels
from sccdb.web.app.pages.predict_form import Sheet
from sccdb.workspace.what_if import Case, Form, units
from sccdb.workspace.what_if.form import TYPICAL
from sccdb.zoo.published import PUBLISHED, published_model

_form = lru_cache(16)(Form)
_starts = lru_cache(16)(Form.starts)


def show(workspace: Workspace) -> None:
    cards, faults = models_saved.cards(workspace)
    trained = bool(cards)
    cards |= {name: published_model(name).card for name in PUBLISHED}
    which, start, unit, reset = st.columns([5, 3, 2, 1.3], vertical_alignment="bottom")
    name = which.selectbox(
        "Model",
        list(cards),
        format_func=lambda name: models_saved.title(cards[name]),
        key=models_saved.CHOSEN,
        persist_state="session",
    )
    model = models_saved.model(workspace, name)
    origin = TYPICAL
    if model.path:
        origin = start.selectbox(
            "Start from",
            _starts(model),
            key=f"predict.start.{name}",
            persist_state="session",
            help="Fills the form from a test that the model learnt from.",
        )
    form = _form(model, origin)
    if (target := form.kind.columns.get(form.problem.target.name)) and units.choices(target)[1:]:
        with unit:
            predict_form.unit_box(target, "Unit of the answer")
    sheets = st.session_state.setdefault("predict.sheets", {})
    key = name, models_saved.stamp(workspace, name), origin
    if reset.button("Reset", width="stretch") or key not in sheets:
        sheets[key] = Sheet(dict(form.start))
    with st.container():
        for fault in faults:
            ui.warning(fault)
        if not trained:
            ui.info("No model is trained yet, so only the published ones are here.")
            ui.link("models", "Train a model")
        if model.simulated:
            ui.simulated()
    _work_out(workspace, form, sheets[key])


def _work_out(workspace: Workspace, form: Form, sheet: Sheet) -> None:
    """The answer is sent first, and the figures last."""
    case = Case(form, sheet.values, sheet.known)
    left, right = st.columns([5, 7], gap="medium")
    answered = False
    with right.container(gap="xsmall"), ui.guarded():
        predict_answer.show(case)
        predict_answer.show_physics(case)
        answered = True
    with left.container(key="scc-form", gap="xsmall"):
        predict_form.show(form, sheet)
        if answered:
            predict_answer.show_workings(case)
    with right.container(key="scc-form-panels"):
        predict_panels.show(workspace, case, sheet, answered)
