"""Rows that are not one test, whatever their cells say."""

import numpy as np
import pyarrow.compute as pc

from sccdb.etl import headers
from sccdb.etl.batch import Batch

_SUMMARY = (
    r"(?i)^(grand )?(total|sum|mean|average|avg|median|st\.? ?dev|std|s\.?d|max(imum)?|min(imum)?)"
    r"s?[.:]?( of \w+( \w+)?| value)?$"
)
_LABEL_COLUMNS = 3
_MOST_EXAMINED = 200


def check_widths(batch: Batch) -> None:
    """A line of a text file with too many or too few fields has its values under wrong headers."""
    grid, layout = batch.table.grid, batch.table.layout
    if grid.widths is None or not grid.delimiter:
        return
    width, widths = grid.widths[layout.header_rows].max(), grid.widths[batch.rows]
    usual = np.median(widths)
    numeric = [m.header.position for m in batch.table.mapper.mapped if m.column.type != "text"]
    for test in np.flatnonzero(widths != width):
        row, count = grid.row(batch.rows[test]), widths[test]
        if count > width:
            # An unquoted separator pushes the last cell out, even a blank one.
            shifted = any(row[width:]) or usual <= width
            fix = f"Put quotation marks around any cell that contains {grid.delimiter!r}."
        else:
            # People leave off a blank remark at the end of a line, but not its separator alone.
            shifted = usual > count and (count <= max(numeric, default=0) or not row[count - 1])
            fix = f"Write a {grid.delimiter!r} for each blank cell, so that we know which it is."
        if shifted:
            message = f"It has {count} fields; the header has {width}."
            batch.report(test, grid.finding("wrong-width", message, fix, batch.rows[test]))
    _check_swallowed_lines(batch, width)


def _check_swallowed_lines(batch: Batch, width: int) -> None:
    grid = batch.table.grid
    message = "This cell seems to have swallowed the next line."
    fix = 'Look for a lone " mark, such as a ditto.'
    for position, column in enumerate(grid.columns):
        # Such a cell is at least as long as the separators of a line.
        long = np.flatnonzero(pc.binary_length(column).to_numpy() >= width)
        broken = long[pc.match_substring(column.take(long), "\n").to_numpy()]
        for row in broken[broken >= batch.rows[0]].tolist():
            if column[row].as_py().count(grid.delimiter) == width - 1 > 1:
                cell = grid.cell_name(row, position)
                batch.findings.append(grid.finding("wrong-width", message, fix, row, cell=cell))


def check_rows(batch: Batch) -> None:
    table, grid = batch.table, batch.table.grid
    filled = grid.filled[batch.rows]
    odd = (filled == 1) & (np.median(filled) > 2)
    for position in range(min(_LABEL_COLUMNS, len(grid.columns))):
        odd |= pc.match_substring_regex(table.texts(position, batch.rows), _SUMMARY).to_numpy()
    # Replicates are often numbered in a row of their own, below the header.
    first = [cell for cell in grid.row(batch.rows[0]) if cell]
    odd[0] |= 1 < len(first) < np.median(filled) and first == [
        str(n + 1) for n in range(len(first))
    ]
    message = "This looks like a heading or a summary, not a test."
    fix = "Move what it says into a column and delete the row, or reject it in source.toml."
    for test in np.flatnonzero(odd):
        text = " ".join(grid.row(batch.rows[test])).strip()
        batch.faults[int(test)] = [
            grid.finding("not-a-test", message, fix, batch.rows[test], text=text)
        ]
    _check_second_header(batch)


def _check_second_header(batch: Batch) -> None:
    """Rejecting such a row would leave the rows below it under the wrong header."""
    grid = batch.table.grid
    for test in sorted(batch.faults)[:_MOST_EXAMINED]:
        readings = (
            headers.meanings([cell], batch.table.kind) for cell in grid.row(batch.rows[test])
        )
        if any(found and found[0].unit and found[0].column.role == "result" for found in readings):
            fix = "Put each table on a sheet, or in a file, of its own."
            finding = grid.finding(
                "stacked-tables", "Another header stands here.", fix, batch.rows[test]
            )
            batch.findings.append(finding)
