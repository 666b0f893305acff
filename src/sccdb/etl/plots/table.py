"""A figure as the table that the rest of the pipeline reads."""

import re
from pathlib import Path

from sccdb.etl import grid as grids
from sccdb.etl.descriptor import Table
from sccdb.etl.findings import Finding, Unreadable
from sccdb.etl.grid import Grid
from sccdb.etl.mapping import IGNORE
from sccdb.etl.plots import export, project, segments
from sccdb.etl.plots.figure import (
    POINT,
    SERIES,
    UNNAMED,
    Figure,
    PlotGrid,
    Row,
    X,
    Y,
    axes_of,
    misdescribed,
    plot_of,
    result_axis,
)

_PLACEHOLDER = re.compile(r"Bar\d+")
_PROJECT_KEYS = re.compile(rb'"(axesColl|datasetColl|dataSeries)"\s*:')


def refuse_export(path: Path, spec: Table, grid: Grid | None) -> None:
    """Say what a digitiser's file needs, where it is about to be read as an ordinary table."""
    if grid is not None:
        exported = not spec.columns and export.looks_exported(grid)
    else:
        with path.open("rb") as file:
            exported = path.suffix.lower() != ".json" or bool(_PROJECT_KEYS.search(file.read(8192)))
    if exported:
        message = "This looks like a WebPlotDigitizer export, which does not say what its axes are."
        fix = "Add --x 'column=UNIT' --y 'column=UNIT'. If it is a table, give it a header row."
        raise Unreadable(Finding("bad-descriptor", message, fix, spec.file))


def mapped(spec: Table) -> Table:
    """The description of the grid that `read` makes."""
    columns = dict.fromkeys((POINT, SERIES, X, Y), IGNORE)
    if segments.is_trace(spec):
        derived = segments.COLUMNS
        columns |= {header: name for header, (name, _) in derived.items()}
        units = {header: unit for header, (_, unit) in derived.items()}
    else:
        columns |= {axis.header: axis.name for axis in axes_of(spec)}
        units = {axis.header: axis.unit.text for axis in axes_of(spec) if axis.unit}
    return spec.model_copy(update={"columns": spec.columns | columns, "units": spec.units | units})


def figure_in(path: Path, spec: Table) -> Figure:
    figure = (project if project.is_project(path) else export).read(path, spec)
    taken: set[str] = set()
    for number, series in enumerate(figure.series, 1):
        name = " ".join(series.name.split()) or (
            UNNAMED if len(figure.series) == 1 else f"{number}"
        )
        # A join takes no notice of case.
        while name.lower() in taken:
            name = f"{name} ({number})"
        series.name = name
        taken.add(name.lower())
    return figure


def read(path: Path, spec: Table, figure: Figure | None = None) -> PlotGrid:
    figure = figure or figure_in(path, spec)
    _check_against_descriptor(figure, spec)
    tests = segments.rows(figure, spec) if segments.is_trace(spec) else _points(figure, spec)
    if not tests:
        raise Unreadable(Finding("no-rows", "There are no points to read.", file=spec.file))
    header = list(dict.fromkeys(name for test in tests for name in test.cells))
    grids.check_size(spec.file, len(tests), len(header))
    rows = ([t.label, t.series.name, *(t.cells.get(name, "") for name in header)] for t in tests)
    cells = grids.from_rows(spec.file, spec.sheet, [[POINT, SERIES, *header], *rows], figure.typed)
    return PlotGrid(
        spec.file,
        spec.sheet,
        cells.columns,
        figure.typed,
        figure.delimiter,
        places=["", *(test.place for test in tests)],
        keys=["", *(f"{test.series.name}:{test.label}" for test in tests)],
        tests=tests,
        figure=figure,
    )


def _check_against_descriptor(figure: Figure, spec: Table) -> None:
    plot, names = plot_of(spec), [series.name for series in figure.series]
    listed = f"The series are {', '.join(map(repr, names))}."
    singled = [p.series for p in plot.points] + [s.series for s in plot.segments]
    for name in (*plot.series, *plot.skip, *singled):
        if name is None and sum(bool(series.marks) for series in figure.series) > 1:
            raise misdescribed(spec, "A point or segment in source.toml names no series.", listed)
        if name is not None and name not in names:
            raise misdescribed(spec, f"source.toml names a series {name!r}; there is none.", listed)
    for axis, logarithmic in zip(axes_of(spec), figure.logarithmic, strict=True):
        if logarithmic and axis.unit and axis.unit.log_base:
            message = (
                f"The project's {axis.header} is logarithmic, so its values are not logarithms."
            )
            raise misdescribed(spec, message, f"Take the log out of {axis.unit.text!r}.")
    for series in figure.series:
        if series.name in plot.skip or not series.marks:
            reason = plot.skip.get(series.name, "it has no points.")
            message = f"Series {series.name!r} is not read: {reason}"
            figure.remarks.append(Finding("skipped", message, file=spec.file))
            series.marks = []


def _points(figure: Figure, spec: Table) -> list[Row]:
    renamed = {name: f"{name} (metadata)" for name in (POINT, SERIES, X, Y)}
    if result := result_axis(spec):
        renamed["bound"] = f"{result.name}_bound"
    rows = []
    for series in figure.series:
        for number, mark in enumerate(series.marks, 1):
            # Bar0 and Bar1 would pass for two heats or alloys.
            cells = {X: "" if _PLACEHOLDER.fullmatch(mark.x) else mark.x, Y: mark.y}
            cells |= {renamed.get(key.lower(), key): text for key, text in mark.extras.items()}
            rows.append(Row(series, (number,), cells))
    return rows
