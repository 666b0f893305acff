"""Sour service: ranges of conditions put to a Bayesian network, forward and backward."""

import math
from functools import lru_cache, partial
from typing import Any

import streamlit as st

from sccdb import Workspace
from sccdb.errors import UsageError
from sccdb.physics.base import Range
from sccdb.physics.sour import duplex_classes
from sccdb.web.app import ui
from sccdb.web.app.pages import models_saved, predict_figure
from sccdb.web.app.pages.models_job import Job
from sccdb.web.app.pages.predict_answer import figures, outside, percent
from sccdb.web.app.pages.predict_form import chosen_units, number_box, unit_box, unit_of
from sccdb.web.app.pages.views import listed_views
from sccdb.web.charts import inference, style
from sccdb.workspace.predictor import Predictor
from sccdb.workspace.results import Inferred
from sccdb.workspace.screening import MAP_AXES, SCREEN
from sccdb.workspace.selection import FEWEST_ROWS
from sccdb.workspace.what_if import units
from sccdb.workspace.what_if.wording import in_words, reasons
from sccdb.zoo.problem import Variable

Given = dict[str, Any]

_VIEWS = ("sour_service", "simulated.sour_service")
_MAIN = ("h2s_bar", "chloride_ppm", "temperature_c", "pre", "ph", "co2_bar", "stress_ratio")
_ISO_INPUTS = (*MAP_AXES, "pre")
_EXAMPLE: Given = {"h2s_bar": [0.02, 0.5], "chloride_ppm": [None, 100_000.0], "pre": [40.0, None]}
_ACROSS = 4
_nodes = lru_cache(4)(Predictor.nodes)


def show(workspace: Workspace) -> None:
    cards, faults = models_saved.cards(workspace)
    for fault in faults:
        ui.warning(fault)
    networks = [
        name
        for name, card in cards.items()
        if card.get("nodes") and any(f["name"] == "h2s_bar" for f in card["features"])
    ]
    if not networks:
        _offer_training(workspace)
        return
    which, said = st.columns([2, 3], vertical_alignment="bottom")
    name = which.selectbox(
        "Model",
        networks,
        format_func=lambda name: models_saved.title(cards[name]),
        key="sour.model",
        persist_state="session",
    )
    model = models_saved.model(workspace, name)
    with said:
        if model.simulated:
            ui.simulated()
    given = _conditions(model)
    result = None
    with st.container(gap="xsmall"), ui.guarded():
        result = _forward(model, given)
    panels = {"Risk map": _map, "Backward inference": _backward}
    tabs = st.tabs(list(panels), key="sour.tab", on_change="rerun")
    for tab, panel in zip(tabs, panels.values(), strict=True):
        if tab.open and result:
            with tab:
                panel(model, given, result)


def _offer_training(workspace: Workspace) -> None:
    views = listed_views(workspace)
    rows = {view: views[view].rows or 0 if view in views else 0 for view in _VIEWS}
    ui.info(
        "No sour-service network is trained yet. It learns from tests of duplex stainless steel in"
        f" H2S (the kind exposure_test), and needs at least {FEWEST_ROWS} from several heats. This"
        f" workspace has {rows['sour_service']} measured ones."
        + " To try the page on simulated tests, run  scc quickstart."
        * (not rows[_VIEWS[1]])
    )
    for view, label in zip(
        _VIEWS, ("the measured tests", "simulated tests, to try it"), strict=True
    ):
        if rows[view] >= FEWEST_ROWS and st.button(f"Train on {label}", disabled=Job.busy()):
            # Scores on simulated rows would not be worth the wait.
            train = partial(workspace.train, view, validate=view == _VIEWS[0])
            st.session_state["sour.job"] = Job(f"Training on {view}", train)
    if views:
        ui.link("add_data", "Add your own tests")
    if job := st.session_state.get("sour.job"):
        if not job.future.done():
            job.watch()
        elif not job.stopped:
            job.future.result()


def _conditions(model: Predictor) -> Given:
    nodes = _nodes(model)
    names = {*nodes.loc[nodes["role"] == "condition", "node"], *_ISO_INPUTS}
    features = {
        feature.name: feature for feature in model.problem.features if feature.name in names
    }
    example = {name: list(ends) for name, ends in _EXAMPLE.items()}
    entered = st.session_state.setdefault("sour.given", example)
    main = [features[name] for name in _MAIN if name in features]
    with st.container(key="scc-form", gap="xsmall"):
        ui.caption(
            "Give what you know, as ranges. A blank end is open, and for one value give it twice."
            " What you leave blank is averaged over as in the tests."
        )
        _grid(model, main, entered)
        if others := [feature for feature in features.values() if feature not in main]:
            with st.expander("Other conditions that the network knows"):
                _grid(model, others, entered)
    given = {name: entered.get(name) for name in features}
    return {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in given.items()
        if value not in (None, [None, None])
    }


def _grid(model: Predictor, variables: list[Variable], entered: Given) -> None:
    cells = ui.grid(len(variables), _ACROSS, gap="medium", vertical_alignment="bottom")
    for cell, variable in zip(cells, variables, strict=True):
        with cell:
            (_range if variable.type == "number" else _state)(model, variable, entered)


def _range(model: Predictor, variable: Variable, entered: Given) -> None:
    name, column = variable.name, model.problem.kind.columns.get(variable.name)
    ends, choice = entered.setdefault(name, [None, None]), len(units.choices(column)) > 1
    tested = next(feature["range"] for feature in model.card["features"] if feature["name"] == name)
    span = " to ".join(map(style.number, units.shown(column, tested, unit_of(column))))
    cells = st.columns([1.15, 1, 1], gap="xxsmall", vertical_alignment="bottom")
    label = variable.label if choice else variable.heading
    for end, (cell, word) in enumerate(zip(cells, ("from", "to"), strict=False)):
        with cell:
            number_box(
                f"{label} {word}" if end else label,
                column,
                f"sour.{name}.{word}",
                ends[end],
                keep=partial(ends.__setitem__, end),
                placeholder=word,
                label_visibility="collapsed" if end else "visible",
                help=None if end else f"The tests run from {span} {unit_of(column)}".rstrip() + ".",
            )
    if column and choice:
        with cells[2]:
            unit_box(column)


def _state(model: Predictor, variable: Variable, entered: Given) -> None:
    nodes = _nodes(model)
    entered[variable.name] = st.selectbox(
        ui.literal(variable.label),
        nodes.loc[nodes["node"] == variable.name, "state"].tolist(),
        None,
        key=f"sour.{variable.name}",
        placeholder="any",
        persist_state="session",
    )


def _forward(model: Predictor, given: Given) -> Inferred:
    for feature in model.problem.features:
        ends = given.get(feature.name)
        if isinstance(ends, tuple) and None not in ends and ends[0] > ends[1]:
            raise UsageError(f"The range of {style.noun(feature)} starts above its end.")
    result = model.infer(given)
    entries = _probabilities(result)
    entries += [("ISO 15156-3, downhole tubulars", result.iso, _limits(model, result))] * bool(
        result.iso
    )
    entries.append(("Real tests near", f"{result.real_tests_near:,}", _support(result)))
    figures(entries, "scc-answer scc-even" + " scc-doubtful" * (not result.in_domain))
    if not result.in_domain:
        kind = model.problem.kind
        outside(model.name, reasons(result.reason, kind, result.variables, chosen_units(kind)))
    ui.info(SCREEN)
    understood = (f"{result.variables[name].label} {words}" for name, words in result.given.items())
    shown_above = ("ISO 15156-3", "Outside the model's domain", SCREEN)
    notes = (note for note in result.notes if not note.startswith(shown_above))
    said = [f"Given: {'; '.join(understood) or 'nothing'}.", *notes]
    ui.caption(in_words(" ".join(said), result.variables))
    return result


def _probabilities(result: Inferred, condition: str = "") -> list[tuple[str, str, str]]:
    return [
        (
            f"Probability of {style.noun(result.variables[row.outcome])}{condition}",
            percent(row.probability),
            f"95% interval: {percent(row.lower)} to {percent(row.upper)}",
        )
        for row in result.answer.itertuples()
    ]


def _limits(model: Predictor, result: Inferred) -> str:
    column, pre = model.problem.kind.columns["h2s_bar"], result.evidence.get("pre")
    unit = unit_of(column)
    limits = (
        f"{name}: {style.number(float(units.shown(column, h2s, unit)))} {unit} H2S"
        + f", {chloride:,.0f} ppm chloride" * math.isfinite(chloride)
        for name, (h2s, chloride) in duplex_classes(pre if isinstance(pre, Range) else None).items()
    )
    return "; ".join(limits)


def _support(result: Inferred) -> str:
    if result.simulated:
        return f"it learnt from none; {result.simulated_tests_near:,} simulated ones are near"
    seen = (f"{row.label} in {row.of_them_yes:,}" for row in result.answer.itertuples())
    return ", ".join(seen) * bool(result.real_tests_near)


def _map(model: Predictor, given: Given, _: Inferred) -> None:
    nodes = _nodes(model).dropna(subset="low").drop_duplicates("node").set_index("node")
    names = sorted(nodes.index, key=lambda name: (*MAP_AXES, name).index(name))
    if len(names) < 2:
        ui.info("This network has too few numeric conditions for a map.")
        return
    across, up, _rest = st.columns([1, 1, 2])
    heading = nodes["label"].__getitem__
    first = across.selectbox("Across", names, format_func=heading)
    second = up.selectbox("Up", [name for name in names if name != first], format_func=heading)
    work = partial(model.infer, given, risk_map=(first, second))
    predict_figure.show((model, given, first, second), work, inference.risk_map, "Risk map")


def _backward(model: Predictor, given: Given, forward: Inferred) -> None:
    cells, seen, supposed = st.columns(_ACROSS, vertical_alignment="bottom"), {}, []
    for cell, name in zip(cells, forward.outcomes, strict=False):
        noun = style.noun(forward.variables[name])
        options = {f"No {noun}": False, noun[0].upper() + noun[1:]: True, "Either": None}
        start = 0 if name == model.problem.target.name else 2
        label, key = ui.literal(f"Result for {noun}"), f"sour.result.{name}"
        was = options[cell.selectbox(label, list(options), start, key=key, persist_state="session")]
        if was is not None:
            seen[name] = was
            supposed.append(noun if was else f"no {noun}")
    within = cells[-1].checkbox(
        "Within the ranges above", True, "sour.within", persist_state="session"
    )
    asked = (given if within else {}) | seen
    work, others = partial(model.infer, asked), st.container()
    result = predict_figure.show((model, asked), work, inference.conditions, "Likely conditions")
    if result.backward and result.outcomes:
        with others:
            condition = f", given {' and '.join(supposed)}" + ", in any conditions" * (not within)
            figures(_probabilities(result, condition), "scc-derived")
