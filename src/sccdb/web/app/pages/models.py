"""Models: read the saved ones, and train or compare more."""

import streamlit as st

from sccdb import Workspace
from sccdb.web import cards
from sccdb.web.app import ui
from sccdb.web.app.pages import models_results, models_saved, models_training
from sccdb.web.app.pages.models_job import Job
from sccdb.workspace.results import Comparison


def show(workspace: Workspace) -> None:
    names = ["Saved models", "Train or compare"]
    # Fixed at the first visit, so that the first model's arrival does not turn the tab.
    first = st.session_state.setdefault(
        "models.first_tab", names[Job.busy() or not workspace.model_folders()]
    )
    saved, training = st.tabs(names, default=first, key="models.tab", on_change="rerun")
    if saved.open:
        with saved, ui.guarded():
            _saved(workspace)
    if training.open:
        with training:
            with ui.guarded():
                models_training.show(workspace)
            if Job.latest:
                _outcome(workspace, Job.latest)


def _saved(workspace: Workspace) -> None:
    found, faults = models_saved.cards(workspace)
    for fault in faults:
        ui.warning(fault)
    if not found:
        ui.info("No model is saved yet. Train one in the next tab. The published curves need none.")
        ui.link("predict", "Predict with a published curve")
        return
    which, use = st.columns([5, 1], vertical_alignment="bottom")
    name = which.selectbox(
        "Model",
        list(found),
        format_func=lambda name: models_saved.title(found[name]),
        key="models.model",
        persist_state="session",
    )
    with use:
        _predict_with(name)
    for _, board in cards.leaderboards(found.values()):
        if name in set(board["Model"]) and len(board) > 1:
            ui.caption("The saved models of these same tests, on heats that they had not seen:")
            ui.table(board, height="content")
    models_results.show_model(workspace, name)


def _outcome(workspace: Workspace, job: Job) -> None:
    if not job.future.done():
        job.watch()
    elif job.stopped:
        ui.info(f"{job.title} was stopped. Nothing was saved.")
    elif isinstance(result := job.future.result(), Comparison):
        models_results.show_comparison(workspace, result)
    else:
        said, use = st.columns([5, 1], vertical_alignment="center")
        with said:
            ui.success(f"Trained and saved {result.name}.")
        with use:
            _predict_with(result.name)
        models_results.show_model(workspace, result.name)


def _predict_with(name: str) -> None:
    if st.button("Predict with it", width="stretch"):
        st.session_state[models_saved.CHOSEN] = name
        st.switch_page(st.session_state[ui.PAGES]["predict"])
