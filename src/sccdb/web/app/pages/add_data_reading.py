"""How an upload is to be read: its sheet or axes, its headers and units, and its constants."""

import re
from collections.abc import Sequence
from functools import lru_cache
from html import escape
from typing import Any

import streamlit as st

from sccdb.errors import UsageError
from sccdb.etl.grid import letters
from sccdb.etl.mapping import IGNORE
from sccdb.schemas import Kind
from sccdb.web.app import ui
from sccdb.web.app.pages.add_data_upload import Upload
from sccdb.workspace import preview
from sccdb.workspace.preview import HeaderReading, Preview, SheetPreview

_sheet_names, _is_digitised = lru_cache(4)(preview.sheet_names), lru_cache(4)(preview.is_digitised)
_AUTOMATIC = "Automatic"


def _fillable(kind: Kind) -> dict[str, str]:
    """The columns that a file can fill, results first, each as it is offered."""
    columns = dict.fromkeys([*kind.results, *kind.columns.values()])
    return {
        column.name: f"{column.label} · {column.name}" for column in columns if not column.computed
    }


def layout(upload: Upload, kind: Kind | None) -> dict[str, Any] | None:
    """The options that say where the data are. None while a figure's axes are not named."""
    sheets = _sheet_names(upload.path)
    options: dict[str, Any] = {}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        digitised = st.toggle(
            "A digitised plot", _is_digitised(upload.path), **upload.widget("plot")
        )
        if len(sheets) > 1:
            options["sheet"] = st.selectbox(
                "Sheet", sheets, None, placeholder=_AUTOMATIC, width=220, **upload.widget("sheet")
            )
        if digitised:
            options |= {axis: kind and _axis(upload, kind, axis) for axis in "xy"}
            if not sheets and upload.path.suffix.lower() in (".json", ".tar"):
                panel = st.text_input(
                    "Axes", placeholder=_AUTOMATIC, width=120, **upload.widget("axes")
                )
                options["sheet"] = panel or None
        else:
            rows = st.text_input(
                "Header rows", placeholder=_AUTOMATIC, width=120, **upload.widget("rows")
            )
            options["header_rows"] = _row_numbers(rows)
        options["decimal"] = st.selectbox(
            "Decimal mark",
            (".", ","),
            None,
            {".": "Point", ",": "Comma"}.__getitem__,
            placeholder=_AUTOMATIC,
            width=150,
            **upload.widget("decimal"),
        )
        if not sheets:
            encoding = st.text_input(
                "Encoding", placeholder=_AUTOMATIC, width=120, **upload.widget("encoding")
            )
            options["encoding"] = encoding or None
        if len(sheets) > 1 and not digitised:
            options["joins"] = _joins(upload, [s for s in sheets if s != options["sheet"]])
    # What was said of one sheet's headers must not be applied to another's.
    where = [kind and kind.name, digitised, *map(options.get, ("sheet", "header_rows"))]
    upload.scope = repr(where)
    return None if digitised and not (options["x"] and options["y"]) else options


def _row_numbers(text: str) -> list[int]:
    if not re.fullmatch(r"[\s,]*([1-9]\d{0,6}([\s,]+|$))*", text):
        raise UsageError("Give the header rows as their numbers, such as 3, or 3, 4.")
    return [int(number) for number in re.findall(r"\d+", text)]


def _axis(upload: Upload, kind: Kind, axis: str) -> str | None:
    columns = _fillable(kind) | {IGNORE: "Nothing to keep"}
    name = st.selectbox(
        f"{axis.upper()} axis shows",
        columns,
        None,
        columns.__getitem__,
        width=260,
        **upload.widget(f"{kind.name}.{axis}"),
    )
    column = kind.columns.get(name or "")
    unit = st.text_input(
        f"{axis.upper()} unit",
        placeholder=f"such as {column.unit}" if column and column.unit else "",
        help="As printed on the figure. Also `log mm/s`, `10^-7 mm/s` or `1000/K`.",
        width=140,
        **upload.widget(f"{axis}.unit"),
    )
    return f"{name}={unit}" if name and unit.strip() else name


def _joins(upload: Upload, sheets: Sequence[str]) -> dict[str, str]:
    joined = st.multiselect(
        "Join sheets",
        sheets,
        placeholder="None",
        help="A sheet of heats or specimens, whose columns are added to each test.",
        width=220,
        **upload.widget("joins"),
    )
    keys = {
        sheet: st.text_input(
            f"Join {ui.literal(sheet)} on",
            placeholder="A header of both",
            width=170,
            **upload.widget(f"join.{sheet}"),
        )
        for sheet in joined
    }
    return {sheet: key for sheet, key in keys.items() if key.strip()}


def stated(upload: Upload) -> dict[str, Any]:
    """The options that the widgets of `mend` have set."""
    options: dict[str, Any] = {"columns": {}, "units": {}, "constants": {}, "series": {}}
    options["skip_series"] = {}
    options["fill_down"] = upload.value(f"{upload.scope}.fill") or []
    wanted = {
        "constants": upload.value(f"{upload.scope}.constants") or (),
        "series": upload.value(f"{upload.scope}.varying") or (),
    }
    for (scope, option, *names), value in upload.said.items():
        if scope != upload.scope or not value or names[-1] not in wanted.get(option, names):
            continue
        if option == "series":
            options[option].setdefault(names[0], {})[names[1]] = value
        else:
            options[option][names[0]] = "not tests" if value is True else value
    return options


def _remembered(upload: Upload, option: str, *names: str) -> dict[str, Any]:
    """The arguments for a widget that sets one entry of an option."""
    entry = (upload.scope, option, *names)
    arguments = upload.widget(repr(entry))

    def remember() -> None:
        upload.said[entry] = upload.value(repr(entry))

    return arguments | {"on_change": remember}


def mend(upload: Upload, kind: Kind, seen: Preview | None, options: dict[str, Any]) -> None:
    st.subheader("How it is read", anchor=False)
    upload.seen = seen = seen or upload.seen
    if seen is None:
        return
    if seen.series:
        _series(upload, kind, seen.series, options)
    tests = next((sheet for sheet in seen.sheets if not sheet.joined), None)
    if tests and tests.headers:
        with st.container(height=420 if len(tests.headers) > 7 else "content", gap="xsmall"):
            # Those in need of attention come first, and keep their place once mended.
            order = upload.order.setdefault(upload.scope, _attention_first(tests))
            for header in sorted(tests.headers, key=lambda h: order.get(h.position, -1)):
                _header(upload, kind, tests, header)
    _constants(upload, kind)
    if tests and tests.headers and not seen.series:
        st.multiselect(
            "Blank cells repeat the cell above, under",
            [header.name for header in tests.headers],
            placeholder="No header",
            select_all=False,
            **upload.widget(f"{upload.scope}.fill"),
        )


def _severity(sheet: SheetPreview, header: HeaderReading) -> str:
    found = sheet.marks.get((sheet.header_rows[-1], header.position))
    return found[0].severity if found else "info"


def _attention_first(sheet: SheetPreview) -> dict[int, int]:
    ordered = sorted(sheet.headers, key=lambda h: (_severity(sheet, h) != "error", bool(h.column)))
    return {header.position: place for place, header in enumerate(ordered)}


def _header(upload: Upload, kind: Kind, sheet: SheetPreview, header: HeaderReading) -> None:
    written, meaning, unit = st.columns([5, 5, 3], vertical_alignment="center", gap="xsmall")
    column, severity = header.column, _severity(sheet, header)
    reading = "Needs a column or unit" if severity == "error" else "Kept as text, not modelled"
    if column:
        converted = (
            f", {header.unit} → {column.unit}" if header.unit not in (None, column.unit) else ""
        )
        reading = column.label + (converted or f", {header.unit}" * bool(header.unit))
    look = severity if severity != "info" else "read" if column else "unread"
    written.html(
        f'<div class="scc-header scc-header-{look}"><b>{letters(header.position)} &nbsp;'
        f"{escape(header.label[:80])}</b> <small>{escape(header.example[:24])}</small>"
        f"<br>{escape(reading)}</div>"
    )
    columns = _fillable(kind) | {IGNORE: "Do not read"}
    meaning.selectbox(
        f"Read {ui.literal(header.name)} as",
        columns,
        None,
        columns.__getitem__,
        placeholder="Read as …",
        label_visibility="collapsed",
        **_remembered(upload, "columns", header.name),
    )
    unit.text_input(
        f"Unit of {ui.literal(header.name)}",
        placeholder="Unit …",
        label_visibility="collapsed",
        **_remembered(upload, "units", header.name),
    )


def _constants(upload: Upload, kind: Kind) -> None:
    columns = _fillable(kind)
    names = st.multiselect(
        "Same for every row",
        columns,
        format_func=columns.__getitem__,
        placeholder="Conditions that the file does not give",
        select_all=False,
        **upload.widget(f"{upload.scope}.constants"),
    )
    with st.container(horizontal=True):
        for name in names:
            st.text_input(
                ui.literal(kind.columns[name].heading),
                help="A number may be followed by another unit."
                if kind.columns[name].unit
                else None,
                width=220,
                **_remembered(upload, "constants", name),
            )


def _series(upload: Upload, kind: Kind, series: Sequence[str], options: dict[str, Any]) -> None:
    columns = _fillable(kind)
    axes = {options[axis].partition("=")[0] for axis in "xy" if options.get(axis)}
    names = st.multiselect(
        "Given for each series",
        columns,
        [name for name in ("alloy", "heat_label", *kind.defining) if name not in axes],
        lambda name: kind.columns[name].heading,
        select_all=False,
        **upload.widget(f"{upload.scope}.varying"),
    )
    for one in series:
        with st.container(border=True, gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center"):
                ui.text(f"Series: {one}")
                st.checkbox("A fitted line, not tests", **_remembered(upload, "skip_series", one))
            with st.container(horizontal=True):
                for name in names:
                    label = ui.literal(kind.columns[name].heading)
                    st.text_input(label, width=170, **_remembered(upload, "series", one, name))
