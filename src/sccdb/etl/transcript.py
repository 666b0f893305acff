"""The cells that were read from a file, kept in its place when a source is passed on.

A workbook also holds its author's name, its path and sheets that nobody meant to publish, and a
digitiser's project holds the publisher's image. A transcript is a Parquet file of text with the
columns sheet, row, A, B ..., so every cell keeps its address and nothing else comes along.
"""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import TypeAdapter

from sccdb.etl import files, plots
from sccdb.etl import grid as grids
from sccdb.etl.descriptor import TRANSCRIPT, Sheet, Table
from sccdb.etl.grid import Grid, letters, unreadable
from sccdb.etl.plots.figure import Figure

FORMAT = 1
_KEY = b"sccdb.transcript"


@dataclass
class Page:
    """What a grid knows beside its cells."""

    asked: str | None
    """The sheet as the descriptor names it."""
    sheet: str | None
    rows: int
    columns: int
    typed: bool
    delimiter: str


@dataclass
class Contents:
    format: int = FORMAT
    pages: list[Page] = field(default_factory=list)
    figures: dict[str, Figure] = field(default_factory=dict)
    """Digitised points, by the name of their axes."""


def holds(path: Path) -> bool:
    return path.name.endswith(TRANSCRIPT)


def write(
    path: Path, sheets: dict[str | None, tuple[Grid, np.ndarray]], figures: dict[str, Figure]
) -> None:
    """Each sheet comes with the rows of it to keep, from 0."""
    import pyarrow.parquet as pq

    contents, parts = Contents(figures=figures), []
    for asked, (grid, rows) in sheets.items():
        width = len(grid.columns)
        page = Page(asked, grid.sheet, int(rows[-1]) + 1, width, grid.typed, grid.delimiter)
        contents.pages.append(page)
        part = {
            "sheet": pa.repeat(asked or "", len(rows)),
            "row": (rows + 1).astype(np.int32),
            "fields": np.full(len(rows), width) if grid.widths is None else grid.widths[rows],
        }
        part["fields"] = part["fields"].astype(np.int32)
        part |= {letters(i): column.take(rows) for i, column in enumerate(grid.columns)}
        parts.append(pa.table(part))
    parts = parts or [pa.table({"sheet": pa.array([], pa.string())})]
    table = pa.concat_tables(parts, promote_options="default")
    described = table.replace_schema_metadata({_KEY: TypeAdapter(Contents).dump_json(contents)})
    pq.write_table(described.combine_chunks(), path, compression="zstd")


def _contents(path: Path) -> Contents:
    import pyarrow.parquet as pq

    metadata = pq.read_metadata(path)
    grids.check_size(path.name, metadata.num_rows, metadata.num_columns)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    files.check_unpacked(path, sum(group.total_byte_size for group in groups))
    try:
        contents = TypeAdapter(Contents).validate_json((metadata.metadata or {})[_KEY])
    except (KeyError, ValueError) as error:
        raise unreadable(path.name, "It is not a transcript, or it is damaged.") from error
    if contents.format > FORMAT:
        raise unreadable(path.name, f"It has format {contents.format}, from a newer sccdb.")
    return contents


def figure(path: Path, spec: Table) -> Figure:
    with files.opening(path):
        if found := _contents(path).figures.get(spec.sheet or ""):
            return found
    raise unreadable(spec.file, "The release did not hold this figure.")


def grid(path: Path, spec: Sheet) -> Grid:
    """The sheet or figure as it was first read, with the rows that were not kept left blank."""
    import pyarrow.parquet as pq

    if isinstance(spec, Table) and spec.plot:
        return plots.read(path, spec, figure(path, spec))
    with files.opening(path):
        page = next((p for p in _contents(path).pages if p.asked == spec.sheet), None)
        if page is None:
            raise unreadable(spec.file, f"The release did not hold its sheet {spec.sheet!r}.")
        grids.check_size(spec.file, page.rows, page.columns)
        names = [letters(position) for position in range(page.columns)]
        table = pq.read_table(
            path,
            columns=["row", "fields", *names],
            filters=pc.field("sheet") == (spec.sheet or ""),
            read_dictionary=["sheet", *names],
        )
        # A long text that is stored once may stand in every row.
        files.check_unpacked(path, sum(_text_bytes(table[name]) for name in names))
        place = pc.index_in(np.arange(1, page.rows + 1), table["row"].cast(pa.int64()))
        columns = [table[name].cast(pa.string()).take(place).fill_null("") for name in names]
        found = grids.from_columns(spec.file, page.sheet, columns, page.typed)
        found.delimiter = page.delimiter
        found.widths = table["fields"].cast(pa.int64()).take(place).fill_null(0).to_numpy()
        return found


def _text_bytes(column: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(column.type):
        raise ValueError("its cells are not text")
    lengths = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in column.chunks)
    return sum(pc.sum(part).as_py() or 0 for part in lengths)
