"""The form's widgets. What was entered is kept in stored units, whatever unit it is shown in."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from uuid import uuid4

import streamlit as st

from sccdb.schemas import Column, Kind
from sccdb.web.app import ui
from sccdb.web.charts import style
from sccdb.workspace.what_if import Field, Form, units
from sccdb.workspace.what_if.form import Values

_UNITS = "predict.units"


@dataclass
class Sheet:
    """What one visitor has entered for one form."""

    values: Values
    known: list[Values] = field(default_factory=list)
    settings: Values = field(default_factory=dict)
    """Those of the tabs. A widget forgets its value when its tab closes or its unit changes."""
    key: str = field(default_factory=lambda: uuid4().hex)
    """Starts the keys of its widgets."""

    def setting(self, name: str, label: str, column: Column | None, **options: Any) -> float | None:
        """A box for a number that starts blank."""
        keep, key = partial(self.settings.__setitem__, name), f"{self.key}.{name}"
        return number_box(label, column, key, self.settings.get(name), keep=keep, **options)


def unit_of(column: Column | None) -> str:
    """The visitor's choice for this column, which holds from one model to the next."""
    if column is None:
        return ""
    chosen = st.session_state.setdefault(_UNITS, {}).get(column.name)
    return chosen if chosen in units.choices(column) else column.unit


def chosen_units(kind: Kind) -> dict[str, str]:
    names = st.session_state.get(_UNITS, ())
    return {name: unit_of(kind.columns[name]) for name in names if name in kind.columns}


def unit_box(column: Column, label: str = "") -> None:
    key, chosen = f"{_UNITS}.{column.name}", unit_of(column)
    st.session_state[key] = chosen
    st.selectbox(
        label or f"Unit of {column.label}",
        units.choices(column),
        key=key,
        on_change=lambda: st.session_state[_UNITS].update({column.name: st.session_state[key]}),
        label_visibility="visible" if label else "collapsed",
        filter_mode=None,
    )


def number_box(
    label: str, column: Column | None, key: str, start: float | None, **options: Any
) -> float | None:
    """A number that may be left blank, shown in the visitor's unit and returned in ours."""
    unit = unit_of(column)
    shown = None if start is None else float(units.shown(column, start, unit))
    key = f"{key}.{unit}"
    st.session_state.setdefault(key, shown)
    if keep := options.pop("keep", None):
        # The box of an earlier unit outlives an interrupted run, with the value that it had then.
        if st.session_state[key] != shown:
            st.session_state[key] = shown
        options["on_change"] = lambda: keep(_stored(column, st.session_state[key], unit))
    step = 10.0 ** (math.floor(math.log10(abs(shown))) - 1) if shown else 1.0
    # A screen reader would speak the escapes, which a declared column's label does not need.
    label = label if column else ui.literal(label)
    entered = st.number_input(label, value=None, step=step, format="%.6g", key=key, **options)
    return start if entered == shown else _stored(column, entered, unit)


def _stored(column: Column | None, entered: float | None, unit: str) -> float | None:
    return None if entered is None else float(units.stored(column, entered, unit))


def show(form: Form, sheet: Sheet) -> None:
    def of(section: str) -> list[Field]:
        return [field for field in form.fields.values() if field.section == section]

    _grid(form, sheet, of("conditions"), 2)
    if composition := of("composition"):
        st.markdown("**Composition (wt%)**")
        _grid(form, sheet, composition, 6)
    for section, title in (
        ("optional", "More inputs, if you know them"),
        ("measured", "Measured values, in place of computed ones"),
    ):
        if fields := of(section):
            with st.expander(title):
                _grid(form, sheet, fields, 2)


def _grid(form: Form, sheet: Sheet, fields: Sequence[Field], across: int) -> None:
    cells = ui.grid(len(fields), across, vertical_alignment="bottom")
    for cell, one in zip(cells, fields, strict=True):
        with cell:
            _widget(form, sheet, one)


def _widget(form: Form, sheet: Sheet, field: Field) -> None:
    name, variable, key = field.name, field.variable, f"{sheet.key}.{field.name}"

    def keep(value: Any) -> None:
        sheet.values[name] = value

    if variable.type != "number":
        _choice(field, key, sheet.values[name], keep)
        return
    blank = "bal." if name == form.balance else "computed" * (field.section == "measured")
    options = {"keep": keep, "placeholder": blank, "help": _help(form, field)}
    if len(field.units) < 2 or not field.column:
        label = variable.label if field.section == "composition" else variable.heading
        number_box(label, field.column, key, sheet.values[name], **options)
        return
    value, unit = st.columns([6, 5], gap="xxsmall", vertical_alignment="bottom")
    with value:
        number_box(variable.label, field.column, key, sheet.values[name], **options)
    with unit:
        unit_box(field.column)


def _choice(field: Field, key: str, start: Any, keep: Callable[[Any], None]) -> None:
    st.session_state.setdefault(key, start)
    st.selectbox(
        ui.literal(field.variable.label),
        field.terms or (True, False),
        None,
        lambda term: style.shown(field.variable, term),
        key=key,
        help=ui.literal(field.column.description) if field.column else None,
        on_change=lambda: keep(st.session_state[key]),
        placeholder="",
    )


def _help(form: Form, field: Field) -> str:
    said = [field.column.description] if field.column else []
    if field.span and (form.tests is not None or field.name in form.model.card["domain"]):
        unit = unit_of(field.column)
        low, high = map(style.number, units.shown(field.column, field.span, unit))
        whose = "The training tests run" if form.tests is not None else "It is published for"
        said.append(f"{whose} from {low} to {high} {unit}".rstrip() + ".")
    return ui.literal(" ".join(said))
