"""A source as a release holds it: its descriptor, and only the cells that its tests draw on."""

from collections import defaultdict
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import TypeAdapter

from sccdb.errors import DataError
from sccdb.etl import descriptor as descriptors
from sccdb.etl import plots, reading, transcript
from sccdb.etl.descriptor import Correction, Sheet, Table
from sccdb.etl.fields import RawTable
from sccdb.etl.grid import Grid, letters, locate
from sccdb.etl.plots.figure import POINT, SERIES, Figure, PlotGrid
from sccdb.schemas import kind_named
from sccdb.workspace.build import Job
from sccdb.workspace.release.redaction import Redactor

Place = tuple[str, str | None, str]
"""A column of a raw file, by checksum, sheet and letter. Since the file may have been revised for
only one of its sources, also by name, sheet and header."""


@dataclass
class _Used:
    """What a source's tables make of one sheet."""

    grid: Grid
    specs: list[Sheet] = field(default_factory=list)
    headers: set[int] = field(default_factory=set)
    rows: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    read: set[int] = field(default_factory=set)
    """Columns that values or keys come from."""
    prose: set[int] = field(default_factory=set)
    private: set[int] = field(default_factory=set)
    taken: set[int] = field(default_factory=set)
    """Columns that a withheld source reads."""


def write(job: Job, folder: Path, redactor: Redactor, taken: set[Place]) -> None:
    """`taken` are the columns that withheld sources read, which may be in this source's files."""
    descriptor = job.descriptor.model_copy(deep=True)
    sheets: dict[str, dict[str | None, _Used]] = defaultdict(dict)
    figures: dict[str, dict[str, Figure]] = defaultdict(dict)
    checksums = {file.name: file.sha256 for file in descriptor.files}
    for spec in descriptor.tables:
        keys = [spec.key or "", *(part for j in spec.joins for n in j.on for part in n.split("="))]
        for sheet, (table, rows) in zip((spec, *spec.joins), _opened(job, spec), strict=True):
            read = {m.header.position for m in table.mapper.mapped}
            read |= {h.position for key in filter(None, keys) for h in table.layout.named(key)}
            private = _private(job.source_id, table, read)
            if isinstance(table.grid, PlotGrid):
                hidden = {table.layout.headers[position].label for position in private}
                if hidden & {POINT, SERIES}:
                    raise DataError(
                        f"In source.toml of {job.source_id}, private cannot name {SERIES} or"
                        f" {POINT}, which are part of each record id. Rename the series instead."
                    )
                figure = _figure(table.grid.figure, hidden, redactor)
                figures[sheet.file][sheet.sheet or ""] = figure
            else:
                used = sheets[sheet.file].setdefault(sheet.sheet, _Used(table.grid))
                used.specs.append(sheet)
                used.headers |= set(table.layout.header_rows)
                used.rows = np.union1d(used.rows, np.append(rows, table.layout.header_rows))
                used.read |= read
                used.prose |= {
                    m.header.position for m in table.mapper.mapped if m.column.name == "notes"
                }
                used.private |= private
                used.taken |= {
                    header.position
                    for header in table.layout.headers
                    if (sheet.file, table.grid.sheet, header.label) in taken
                    or (checksums[sheet.file], table.grid.sheet, letters(header.position)) in taken
                }
                # What was worked out from rows that may now be gone is stated instead.
                sheet.header_rows = [row + 1 for row in table.layout.header_rows]
                sheet.decimal = "," if table.decimal == "," else "." if table.decimal else None
            sheet.private = []
    folder.mkdir(parents=True)
    descriptor.files = [file for file in descriptor.files if file.name in {*sheets, *figures}]
    for file in descriptor.files:
        pages = {}
        for asked, used in sheets[file.name].items():
            used.private |= used.taken - used.read
            pages[asked] = _page(used, redactor)
        path = folder / f"{file.name}{descriptors.TRANSCRIPT}"
        transcript.write(path, pages, figures[file.name])
        file.transcript, file.url = descriptors.sha256(path), _public(file.url)
    cleaned = descriptors.checked(redactor.within(descriptor.model_dump()), job.source_id)
    (folder / descriptors.NAME).write_bytes(descriptors.dumps(cleaned).encode())


def _public(url: str | None) -> str | None:
    """An address, unless it is local or may carry a password or a token."""
    return url if url and url.startswith(("https://", "http://")) and not {*"@?"} & {*url} else None


def _opened(job: Job, spec: Table) -> list[tuple[RawTable, np.ndarray]]:
    """The table of tests and then its joins, each with the rows that the tests draw on."""
    kind, tables = kind_named(spec.kind), list[RawTable]()

    def open_table(sheet: Sheet) -> RawTable:
        tables.append(RawTable(len(tables), job.reader.grid(sheet), kind, sheet))
        return tables[-1]

    main = open_table(plots.mapped(spec) if spec.plot else spec)
    joined = reading.read_table(main, spec, open_table).joined if spec.joins else {}
    sides = [(side, _with_dittos(side, np.unique(joined[side.number]))) for side in tables[1:]]
    return [(main, main.layout.body), *sides]


def _with_dittos(table: RawTable, rows: np.ndarray) -> np.ndarray:
    """These rows, and those above whose cells they repeat."""
    body = table.layout.body
    repeats = np.zeros(len(body), bool)
    for position, column in enumerate(table.corrected.columns):
        written = column.take(body)
        words = pc.is_in(pc.utf8_lower(written), pa.array(table.words_of(position), pa.string()))
        repeats |= pc.and_not(pc.not_equal(table.texts(position, body), written), words).to_numpy()
    kept = np.isin(body, rows)
    for index in np.flatnonzero(repeats)[::-1]:
        kept[max(index - 1, 0)] |= kept[index]
    return body[kept]


def _private(source_id: str, table: RawTable, read: set[int]) -> set[int]:
    positions = set()
    for name in table.spec.private:
        found = {header.position for header in table.layout.named(name)}
        if not found or found & read:
            fault = "a column that its tests are read from" if found else "no header"
            fix = f" Add `{name} = 'ignore'` to its columns too." * bool(found)
            raise DataError(
                f"In source.toml of {source_id}, private = {name!r} names {fault}.{fix}"
            )
        positions |= found
    return positions


def _page(used: _Used, redactor: Redactor) -> tuple[Grid, np.ndarray]:
    """The sheet's text made fit to pass on, and its rows to keep. Corrections follow suit."""
    kept = np.zeros(len(used.grid), bool)
    kept[used.rows] = True
    for spec in used.specs:
        spec.corrections = [c for c in spec.corrections if _still_applies(c, kept, used.private)]
    is_header = np.isin(np.arange(len(kept)), list(used.headers))
    columns = []
    for position, column in enumerate(used.grid.columns):
        prose = position in used.prose or position not in used.read
        body = kept & ~is_header & (position not in used.private)
        cells = redactor.column(pc.if_else(body, column, ""), prose)
        columns.append(
            pc.if_else(is_header, redactor.column(pc.if_else(is_header, column, "")), cells)
        )
    for correction in (c for spec in used.specs for c in spec.corrections):
        row, position = locate(correction.cell.partition(":")[0])
        if columns[position][row] != used.grid.columns[position][row]:
            correction.old = columns[position][row].as_py()
    return replace(used.grid, columns=columns), np.flatnonzero(kept)


def _still_applies(correction: Correction, kept: np.ndarray, private: set[int]) -> bool:
    """A block that reaches kept rows keeps all of its rows, or it would be stale."""
    first, _, last = correction.cell.partition(":")
    (top, left), (bottom, right) = locate(first), locate(last or first)
    if not kept[top : bottom + 1].any() or private >= set(range(left, right + 1)):
        return False
    kept[top : bottom + 1] = True
    return True


def _figure(figure: Figure, private: set[str], redactor: Redactor) -> Figure:
    """Without its remarks, which name series on other axes. A skipped series has no points."""
    content = asdict(replace(figure, remarks=[]))
    for mark in (mark for series in content["series"] for mark in series["marks"]):
        mark["extras"] |= dict.fromkeys(private & set(mark["extras"]), "")
    return TypeAdapter(Figure).validate_python(redactor.within(content))
