"""What lies around a prediction. Only the open tab is worked out."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st
from matplotlib.figure import Figure

from sccdb import Workspace
from sccdb.errors import UsageError
from sccdb.web.app import cache, ui
from sccdb.web.app.pages import predict_figure
from sccdb.web.app.pages.predict_answer import figures, quantity
from sccdb.web.app.pages.predict_form import Sheet, chosen_units, number_box, unit_of
from sccdb.web.app.pages.predict_profile import MM, Profile
from sccdb.web.charts import life, narrowing, shap, style, sweeps
from sccdb.workspace.results import Result
from sccdb.workspace.what_if import Case, nearest_tests, units
from sccdb.workspace.what_if.form import Values

_K = "k_mpa_sqrt_m"
_BOUNDS = {"": "exactly", "<": "less than", ">": "more than"}


def show(workspace: Workspace, case: Case, sheet: Sheet, answered: bool) -> None:
    panels = {
        "Sweep": _sweep,
        "Waterfall": _waterfall,
        "Nearest real tests": lambda case, sheet: _nearest(workspace, case),
        "Your own heat": _own_heat,
        "Crack growth": _growth,
    }
    if case.target.name != "cgr_mm_s":
        del panels["Crack growth"]
    if not case.model.core.uses_known:
        del panels["Your own heat"]
    tabs = st.tabs(list(panels), key=f"predict.tab.{list(panels)}", on_change="rerun")
    for tab, panel in zip(tabs, panels.values(), strict=True):
        if tab.open and answered:
            with tab, ui.guarded():
                panel(case, sheet)


def _figure(
    case: Case, work: Callable[[], Result], draw: Callable[[Any], Figure], alt: str, *asked: object
) -> Any:
    request = case.form, repr((case.values, case.known, chosen_units(case.form.kind), alt, asked))
    result = predict_figure.show(request, work, draw, alt)
    if result.notes:
        ui.caption("\n".join(result.notes))
    return result


def _sweep(case: Case, sheet: Sheet) -> None:
    fields = case.form.fields
    names = sorted(fields, key=lambda name: fields[name].section != "conditions")
    spans: dict[str, tuple[float, float] | None] = {}
    cells = st.columns([3, 1.3, 1.3] * 2, gap="xsmall", vertical_alignment="bottom")
    for label, (choice, *ends) in (("Vary", cells[:3]), ("And vary", cells[3:])):
        offered = [n for n in names if not spans or (n not in spans and _is_number(case, n))]
        name = choice.selectbox(
            label,
            offered,
            None if spans else 0,
            lambda name: fields[name].variable.label,
            key=f"{sheet.key}.{label}",
            placeholder="For a map",
            persist_state="session",
        )
        if name is None:
            break
        spans[name] = _span(case, sheet, name, ends) if _is_number(case, name) else None
        if spans[name] is None:
            break
    chart: Callable[..., Figure] = sweeps.one_variable if len(spans) == 1 else sweeps.two_variables
    _figure(
        case,
        lambda: case.sweep(spans, chosen_units(case.form.kind)),
        lambda result: chart(result, *spans),
        f"Sweep of {' and '.join(fields[name].variable.label for name in spans)}",
        spans,
    )


def _is_number(case: Case, name: str) -> bool:
    return case.form.variables[name].type == "number"


def _span(case: Case, sheet: Sheet, name: str, cells: list[Any]) -> tuple[float, float]:
    """An end that is left blank follows the usual range."""
    field, ends = case.form.fields[name], []
    unit = unit_of(field.column)
    for cell, word, usual in zip(cells, ("From", "To"), case.span(name), strict=True):
        with cell:
            given = sheet.setting(
                f"{word}.{name}",
                f"{word} ({unit})" if unit else word,
                field.column,
                placeholder=f"{float(units.shown(field.column, usual, unit)):.4g}",
            )
        ends.append(usual if given is None else given)
    return ends[0], ends[1]


def _waterfall(case: Case, sheet: Sheet) -> None:
    _figure(case, lambda: case.waterfall(chosen_units(case.form.kind)), shap.waterfall, "Waterfall")
    over = "the training tests" if case.model.path else "the published domain"
    ui.caption(
        f"The base is a typical prediction over {over}. This describes the model, not the"
        " mechanism: inputs that vary together share their credit arbitrarily."
        + " It leaves out your own results."
        * bool(case.known)
    )


def _nearest(workspace: Workspace, case: Case) -> None:
    tests = pd.DataFrame() if cache.is_empty(workspace) else nearest_tests(workspace, case)
    if tests.empty:
        ui.info(
            "This workspace has no measured test of this kind to set beside the prediction."
            + " The model's own rows are simulated, so they are not listed." * case.model.simulated
        )
        return
    form, target = case.form, case.target.name
    results = [target] if target in tests else [column.name for column in form.kind.results]
    inputs = [name for name in form.problem.names if name in tests]
    cited = {pair: n for n, pair in enumerate(dict.fromkeys(_citations(tests)), start=1)}
    rows = pd.concat([case.row, tests], ignore_index=True)
    table = pd.DataFrame({"Test": ["Yours", *(f"[{cited[c]}]" for c in _citations(tests))]})
    table["Distance"] = rows["distance"].round(2)
    for name in [*results, *["alloy"] * bool(tests["alloy"].notna().any()), *inputs]:
        table[_heading(case, name)] = _cells(case, rows, name)
    table["Record"] = rows["record_id"]
    ui.table(table, column_config={"Test": st.column_config.TextColumn("Source", pinned=True)})
    ui.text("\n".join(f"[{number}] {citation}" for citation, number in cited.items()))
    ui.caption(
        "Measured tests in this workspace, never simulated ones. Distance is in standard deviations"
        " of the model's inputs: 0 is the same test, and above 1 is not alike. The model may have"
        " learnt from these tests, so agreement with them is no check on it."
    )


def _citations(tests: pd.DataFrame) -> pd.Series:
    return tests["citation"].fillna(tests["source_id"]) + (
        " doi:" + tests["doi"].astype("str")
    ).fillna("")


def _heading(case: Case, name: str) -> str:
    variable, unit = case.form.variables[name], unit_of(case.form.kind.columns.get(name))
    return f"{variable.label} ({unit})" if unit else variable.label


def _cells(case: Case, rows: pd.DataFrame, name: str) -> list[str]:
    """As text, so that a bound keeps its sign."""
    variable, column = case.form.variables[name], case.form.kind.columns.get(name)
    values = rows[name]
    if variable.type != "number":
        return ["" if pd.isna(value) else style.shown(variable, value) for value in values]
    signs = rows.get(f"{name}_bound", pd.Series("", rows.index)).fillna("")
    shown = units.shown(column, values.astype(float), unit_of(column))
    return [
        "" if pd.isna(value) else f"{sign}{style.number(value)}"
        for sign, value in zip(signs, shown, strict=True)
    ]


def _own_heat(case: Case, sheet: Sheet) -> None:
    form, target = case.form, case.form.result
    ui.caption(
        "Much of the scatter is between heats. Enter results measured on the heat in the form, in"
        " any conditions, and every answer on this page allows for them. They are not stored."
    )
    tested = [name for name in form.kind.defining if name in form.fields]
    with st.form(f"{sheet.key}.known", border=False):
        cells, test = st.columns(len(tested) + 2, vertical_alignment="bottom"), dict(sheet.values)
        for cell, name in zip(cells, tested, strict=False):
            with cell:
                key = f"{sheet.key}.known.{name}.{test[name]}"
                label = f"At {style.within_sentence(_heading(case, name))}"
                test[name] = number_box(label, form.fields[name].column, key, test[name])
        # A new key empties these two, so that no result is added twice or under the last's sign.
        key = f"{sheet.key}.result.{len(sheet.known)}"
        bound = cells[-2].selectbox("The result was", _BOUNDS, 0, _BOUNDS.__getitem__, f"{key}.is")
        with cells[-1]:
            label = f"Measured {style.within_sentence(_heading(case, target))}"
            test[target] = number_box(label, form.kind.columns.get(target), key, None)
        if st.form_submit_button("Add this result", type="primary"):
            with ui.guarded():
                _add(case, sheet, test | {f"{target}_bound": bound or None})
    for number, test in enumerate(sheet.known):
        said, remove = st.columns([6, 1], vertical_alignment="center")
        with said:
            ui.text(_in_words(case, test))
        remove.button(
            "Remove", f"{sheet.key}.remove.{number}", on_click=sheet.known.remove, args=(test,)
        )
    if case.known:
        _figure(
            case, lambda: case.narrowing(chosen_units(form.kind)), narrowing.narrowing, "Intervals"
        )


def _add(case: Case, sheet: Sheet, test: Values) -> None:
    if (result := test[case.form.result]) is None:
        raise UsageError("Enter the measured result first.")
    if result <= 0 and case.form.problem.transform != "identity":
        raise UsageError("Enter a result above zero. If nothing was seen, give it as a bound.")
    # Refuses a test that the model cannot use, before it is kept.
    _ = Case(case.form, sheet.values, [test]).answer
    sheet.known.append(test)
    st.rerun()


def _in_words(case: Case, test: Values) -> str:
    target = case.form.result
    result = f"{test[f'{target}_bound'] or ''}{quantity(case, target, test[target])}"
    if test not in case.known:
        return f"{result}: not used, as it was measured on another composition."
    conditions = [
        f"{style.noun(field.variable)} "
        + (quantity(case, name, test[name]) if _is_number(case, name) else str(test[name]))
        for name, field in case.form.fields.items()
        if test[name] is not None
        and (name in case.form.kind.defining or test[name] != case.values[name])
    ]
    return f"{result} at {', '.join(conditions)}"


def _growth(case: Case, sheet: Sheet) -> None:
    column = case.form.kind.columns[_K]
    left, right = st.columns([3, 2])
    with right:
        length = st.selectbox(
            "Unit of depth", list(MM), key="predict.depth", persist_state="session"
        )
        label = f"No growth at or below K ({unit_of(column)})"
        threshold = sheet.setting("threshold", label, column)
    with left:
        table = sheet.settings.setdefault("profile", Profile(column))
        profile = table.edit(length, case.values.get(_K) or 30)
    ui.caption(
        "K against depth: edit it, or paste from a spreadsheet. The crack grows from the first row"
        " to the last, in the form's other conditions. There is no check of collapse or fatigue."
    )
    lives = st.container()
    result = _figure(
        case,
        lambda: case.grow(profile, threshold=threshold),
        life.depth_against_time,
        "Crack depth against time",
        profile.to_dict(),
        threshold,
    )
    with lives:
        figures((_life(row, length) for row in result.lives.itertuples()), "scc-derived")


def _life(life: Any, length: str) -> tuple[str, str, str]:
    depth = f"{style.number(life.final_depth_mm / MM[length])} {length}"
    remark = "" if life.in_domain else "extrapolated"
    if pd.isna(life.years_to_limit):
        return f"Rate: {life.curve}", f"{life.outcome} at {depth}", remark
    return f"Rate: {life.curve}", f"{style.number(life.years_to_limit)} years to {depth}", remark
