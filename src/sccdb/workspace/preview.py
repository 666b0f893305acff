"""A file as its curator sees it, with how each header is read and each finding on its cell."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Unpack

import numpy as np

from sccdb.errors import DataError
from sccdb.etl import files, intake, plots
from sccdb.etl.descriptor import Sheet, Table
from sccdb.etl.fields import RawTable
from sccdb.etl.findings import Finding, Unreadable
from sccdb.etl.grid import Grid, letters
from sccdb.etl.plots import export
from sccdb.etl.plots.figure import POINT, SERIES, X, Y
from sccdb.etl.plots.table import figure_in
from sccdb.etl.source import Reader
from sccdb.schemas import Column, Kind, kind_named
from sccdb.workspace import handover
from sccdb.workspace.curation import Curation, FileOptions
from sccdb.workspace.outcome import Outcome

_FIRST_ROWS, _MOST_MARKED_ROWS = 15, 100
_GRAVITY = {"error": 0, "warning": 1, "info": 2}


@dataclass(frozen=True)
class HeaderReading:
    position: int
    label: str
    name: str
    """What to call it in `columns` and `units`."""
    example: str
    column: Column | None
    unit: str | None


@dataclass(eq=False)
class SheetPreview:
    grid: Grid
    header_rows: list[int] = field(default_factory=list)
    """Rows and positions count from 0."""
    headers: list[HeaderReading] = field(default_factory=list)
    marks: dict[tuple[int, int | None], list[Finding]] = field(default_factory=dict)
    """By row and position, the gravest first. With no position, they are about the whole row."""
    joined: bool = False

    @property
    def has_faulty_rows(self) -> bool:
        """Below the header: only those could be skipped."""
        last = max(self.header_rows, default=-1)
        return any(row > last and on[0].severity == "error" for (row, _), on in self.marks.items())

    def rows_to_show(self) -> list[int]:
        """The first rows, and those that have findings, the gravest first if there are many."""
        gravest = sorted(self.marks, key=lambda at: (_GRAVITY[self.marks[at][0].severity], at[0]))
        marked = list(dict.fromkeys(row for row, _ in gravest))[:_MOST_MARKED_ROWS]
        first = np.flatnonzero(self.grid.filled)[: _FIRST_ROWS + max(self.header_rows, default=0)]
        return sorted({*first.tolist(), *marked})


@dataclass(eq=False)
class Preview:
    outcome: Outcome
    """What `validate` says."""
    sheets: list[SheetPreview]
    series: list[str]
    """Those of a digitised plot that have points."""


def sheet_names(path: Path) -> list[str]:
    return [name for name in files.sheet_names(path) if name]


def is_digitised(path: Path) -> bool:
    """Whether the file looks like a digitiser's export or project."""
    spec = Table(file=intake.file_name(path), kind="")
    if len(files.sheet_names(path)) > 1:
        return False
    try:
        if not plots.is_project(path):
            return export.looks_exported(files.read(path))
    except Unreadable:
        return False
    try:
        plots.refuse_export(path, spec, None)
    except Unreadable:
        return True
    return False


def as_written(path: Path, sheet: str | None, encoding: str | None = None) -> list[SheetPreview]:
    """The bare cells of a sheet, or of the first, if they can be read."""
    with suppress(Unreadable):
        return [SheetPreview(files.read(path, sheet or files.sheet_names(path)[0], encoding))]
    return []


def preview(
    store: Curation, path: Path, kind: str, source: str | None, **options: Unpack[FileOptions]
) -> Preview:
    """However little of the file can be understood, what can be is shown. Nothing is written."""
    outcome = store.validate(path, kind, source=source, **options)
    declared, sheets, series = kind_named(kind), [], []
    # `outcome` holds whatever fault this meets.
    with suppress(DataError):
        job = handover.job_for(store, path, declared, source, intake.Options(**options), trial=True)
        for table in (t for t in job.descriptor.tables if t.kind == declared.name):
            if table.plot:
                figure = figure_in(job.reader.paths[table.file], table)
                series = [one.name for one in figure.series if one.marks]
            sheets += [_read(job.reader, spec, declared) for spec in (table, *table.joins)]
    sheets = sheets or as_written(path, options.get("sheet"), options.get("encoding"))
    for sheet in sheets:
        _mark(sheet, outcome.findings)
    return Preview(outcome, sheets, series)


def _read(reader: Reader, spec: Sheet, kind: Kind) -> SheetPreview:
    sheet = SheetPreview(reader.grid(spec), joined=not isinstance(spec, Table))
    plotted = isinstance(spec, Table) and spec.plot
    try:
        table = RawTable(0, sheet.grid, kind, plots.mapped(spec) if plotted else spec)  # type: ignore[arg-type]
    except Unreadable:
        return sheet
    layout, mapped = table.layout, {m.header: m for m in table.mapper.mapped}
    sheet.header_rows = layout.header_rows
    uses = Counter(header.label for header in layout.headers)
    for header in table.mapper.readings:
        if plotted and header.label in (POINT, SERIES, X, Y):
            continue
        texts = sheet.grid.columns[header.position].take(layout.body[:200]).to_pylist()
        found = mapped.get(header)
        reading = HeaderReading(
            header.position,
            header.label,
            header.label if uses[header.label] == 1 else f"column {letters(header.position)}",
            next(filter(None, texts), ""),
            found.column if found else None,
            found.unit.text if found and found.unit else None,
        )
        sheet.headers.append(reading)
    return sheet


def _mark(sheet: SheetPreview, findings: list[Finding]) -> None:
    grid = sheet.grid
    if grid.places:
        # A point's findings name its series and number, and its column by the header.
        positions = {header: position for position, header in enumerate(grid.row(0))}
    else:
        positions = {letters(position): position for position in range(len(grid.columns))}
    for finding in sorted(findings, key=lambda finding: _GRAVITY[finding.severity]):
        if finding.sheet == grid.sheet and finding.row and finding.row <= len(grid):
            where = finding.column if grid.places else (finding.cell or "").rstrip("0123456789")
            sheet.marks.setdefault((finding.row - 1, positions.get(where or "")), []).append(
                finding
            )
