"""Setting up a training run or a comparison."""

from functools import partial
from typing import Any

import streamlit as st

from sccdb import Workspace
from sccdb.web.app import cache, ui
from sccdb.web.app.pages.models_job import Job, Work
from sccdb.web.app.pages.views import listed_views, view_box
from sccdb.workspace import training_choices
from sccdb.workspace.comparison import USUAL_MODELS
from sccdb.workspace.selection import FEWEST_HEATS, FEWEST_ROWS
from sccdb.workspace.training_choices import Choices
from sccdb.zoo import folder, registry

_HOLD_OUT = {
    "heat": "Whole heats",
    "reference": "Whole references",
    "laboratory": "Whole laboratories",
    "row": "Random rows, which flatter",
}
_choices = cache.cached()(training_choices.choices)


@cache.cached(32)
def _terms(workspace: Workspace, view: str, name: str) -> list[str]:
    return _choices(workspace, view).terms(name)


@cache.cached(32)
def _count(workspace: Workspace, view: str, target: str | None, where: str | None) -> Any:
    return _choices(workspace, view).count(target, where)


def show(workspace: Workspace) -> None:
    views = listed_views(workspace)
    if not views:
        ui.info("There are no tests to train on yet.")
        return
    first, second, third = st.columns(3)
    view = view_box(views, "models.view", first)
    offered = _choices(workspace, view)
    own = views[view].rows is None
    target = second.selectbox(
        "Target",
        offered.targets,
        None if own else 0,
        lambda name: offered.variables[name].heading,
        key=f"models.target.{view}",
        placeholder="As the view declares",
        persist_state="session",
    )
    hold_out = third.selectbox(
        "Hold out",
        list(_HOLD_OUT),
        format_func=_HOLD_OUT.__getitem__,
        key="models.hold_out",
        persist_state="session",
        help="What the scores are measured on. Tests on one heat are near copies of each other, so"
        " only whole heats, or more, show how a model does on new metal.",
    )
    where = _filter(workspace, view, offered)
    rows, heats = _count(workspace, view, target, where)
    counted = f"{rows:,} rows" + f" from {heats or 0:,} heats" * (heats is not None)
    ui.caption(f"{views[view].description} {counted} are selected.")
    if offered.simulated:
        ui.simulated()
    if rows < FEWEST_ROWS or (heats or FEWEST_HEATS) < FEWEST_HEATS:
        ui.warning(
            f"Training takes {FEWEST_ROWS} rows from {FEWEST_HEATS} heats. Compare can still score"
            " the published curves on fewer, and the page Predict has them."
        )
    request = {
        "view": view,
        "target": None if target == offered.usual_target else target,
        "where": where,
        "hold_out": hold_out,
    }
    yes_no = target is not None and offered.variables[target].type == "flag"
    names = list(registry.CLASSIFIERS) if yes_no else registry.names()
    left, right = st.columns(2, border=True)
    with left:
        _train(workspace, request, names, yes_no)
    with right:
        _compare(workspace, request, names, yes_no)


def _filter(workspace: Workspace, view: str, offered: Choices) -> str | None:
    left, right = st.columns([1, 2])
    names = left.multiselect(
        "Filter by",
        list(offered.variables),
        format_func=lambda name: offered.variables[name].heading,
        key=f"models.filter.{view}",
        placeholder="Alloy, source, temperature…",
        select_all=False,
        persist_state="session",
    )
    typed = right.text_input(
        "SQL condition",
        key=f"models.sql.{view}",
        placeholder="temperature_c < 650",
        persist_state="session",
    )
    among, between = {}, {}
    for cell, name in zip(ui.grid(len(names), 3), names, strict=True):
        variable, key = offered.variables[name], f"models.filter.{view}.{name}"
        if variable.type != "number":
            terms = _terms(workspace, view, name)
            among[name] = cell.multiselect(
                ui.literal(variable.heading), terms, key=key, persist_state="session"
            )
            continue
        low, high = (
            ui.number(f"{variable.heading} {word}", key + word, "", place)
            for place, word in zip(cell.columns(2), ("from", "to"), strict=True)
        )
        between[name] = low, high
    return training_choices.condition(among, between, typed)


def _train(workspace: Workspace, request: dict[str, Any], names: list[str], yes_no: bool) -> None:
    st.markdown("**Train one model**, score it, and save it")
    usual = registry.DEFAULT_CLASSIFIER if yes_no else registry.DEFAULT
    left, right = st.columns(2)
    model = left.selectbox(
        "Model to train", names, names.index(usual), lambda n: n + " (default)" * (n == usual)
    )
    name = right.text_input(
        "Name",
        placeholder="After the view",
        help="The same choices get the same name, and replace the model that they made before.",
    ).strip()
    taken = bool(name) and folder.holds_model(workspace.models_dir / name)
    options = {**request, "model": None if model == usual else model, "name": name or None}
    label = ui.literal(f"Train, replacing {name}" if taken else "Train")
    if st.button(label, type="primary", disabled=Job.busy()):
        _start(f"Training {model} on {request['view']}", partial(workspace.train, **options))


def _compare(workspace: Workspace, request: dict[str, Any], names: list[str], yes_no: bool) -> None:
    st.markdown("**Compare several** on the same folds, with a baseline")
    usual = names if yes_no else list(USUAL_MODELS)
    models = st.multiselect("Models to compare", names, usual)
    if st.button("Compare", disabled=Job.busy() or not models):
        # A user's view may declare a yes or no, whose usual models are others.
        work = partial(workspace.compare, **request, models=() if models == usual else models)
        _start(f"Comparing on {request['view']}", work)


def _start(title: str, work: Work) -> None:
    if not Job.busy():
        Job(title, work)
    st.rerun()
