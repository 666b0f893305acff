"""A sheet as the curator sees it: text in lettered columns and numbered rows."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sccdb import cores
from sccdb.etl.findings import Finding, Unreadable

MAX_FILE_BYTES = 1 << 30
MAX_UNPACKED_BYTES = 2 << 30
MAX_ROWS = 5_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 200_000_000
MAX_CELL_CHARACTERS = 32_767

Index = int | np.integer

# Small blocks stay in the cache and out of the garbage collector's way: twice as fast as 20,000.
_BLOCK_ROWS = 1_000
_SPACES = " \t\r\n\u00a0\u2009\u202f\u3000\u200b\ufeff"


@dataclass(eq=False)
class Grid:
    file: str
    sheet: str | None
    columns: list[pa.ChunkedArray]
    typed: bool = False
    """Numbers were stored as numbers, so a point in one is a decimal point."""
    delimiter: str = ""
    widths: np.ndarray | None = None
    """How many fields each line of a text file had."""
    places: Sequence[str] | None = None
    """What to call each row, where it is not a row of a sheet."""
    keys: Sequence[str] | None = None
    """What identifies each row, where its number does not."""

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @cached_property
    def filled(self) -> np.ndarray:
        """The number of cells with text in each row."""
        count = np.zeros(len(self), dtype=np.int16)
        for column in self.columns:
            count += pc.not_equal(column, "").to_numpy()
        return count

    def row(self, index: int) -> list[str]:
        return [column[index].as_py() for column in self.columns]

    def cell_name(self, index: int, position: int) -> str:
        return self.places[index] if self.places else f"{letters(position)}{index + 1}"

    def finding(
        self, code: str, message: str, fix: str = "", index: int | None = None, **more: str | None
    ) -> Finding:
        row = None if index is None else int(index) + 1
        if self.places and index is not None:
            more.setdefault("cell", self.places[index])
        return Finding(code, message, fix, self.file, self.sheet, row, **more)


def letters(position: int) -> str:
    """A, B, ... Z, AA for 0, 1, ... 25, 26."""
    return (letters(position // 26 - 1) if position >= 26 else "") + chr(65 + position % 26)


def locate(cell: str) -> tuple[int, int]:
    """Row and column, from 0, of a cell such as `AB12`."""
    name, row = re.split(r"(?<=\D)(?=\d)", cell.upper())
    return int(row) - 1, sum((ord(c) - 64) * 26**i for i, c in enumerate(reversed(name))) - 1


def unreadable(file: str, message: str, fix: str = "") -> Unreadable:
    return Unreadable(Finding("unreadable-file", message, fix, file))


def check_size(file: str, rows: int, columns: int) -> None:
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise unreadable(file, f"It is past the limit of {limit:,} {what}.", "Split it.")


def from_rows(file: str, sheet: str | None, rows: Iterable[Sequence[str]], typed: bool) -> Grid:
    """Rows of one width, a block at a time so that they are never all held as Python strings."""
    blocks, rows = [], iter(rows)
    while block := list(islice(rows, _BLOCK_ROWS)):
        blocks.append([pa.array(cells, pa.string()) for cells in zip(*block, strict=True)])
    columns = [pa.chunked_array([pa.concat_arrays(parts)]) for parts in zip(*blocks, strict=True)]
    return from_columns(file, sheet, columns, typed)


def from_columns(file: str, sheet: str | None, columns: list[pa.ChunkedArray], typed: bool) -> Grid:
    grid = Grid(file, sheet, columns, typed)
    check_size(file, len(grid), len(columns))

    def trim(position: int) -> None:
        column = columns[position]
        index = pc.index(pc.greater(pc.utf8_length(column), MAX_CELL_CHARACTERS), True).as_py()
        if index >= 0:
            cell = grid.cell_name(index, position)
            message = f"Cell {cell} is past the limit of {MAX_CELL_CHARACTERS:,} characters."
            raise unreadable(file, message, "Look for an unclosed quotation mark.")
        columns[position] = pc.utf8_trim(column, _SPACES)

    cores.each(trim, range(len(columns)))
    return grid
