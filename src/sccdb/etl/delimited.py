"""Splitting separated text, such as CSV, into a grid. Its lines may differ in width."""

import csv
import io
import re
from collections import Counter
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from sccdb.etl import grid as grids
from sccdb.etl.grid import Grid, unreadable

_DELIMITERS = "\t;,|"
_QUOTED = '"(?:[^"]|"")*"'


def read(name: str, text: str) -> Grid:
    if "\x00" in text:
        raise unreadable(name, "It is not text.", "Save it as CSV (UTF-8) or xlsx.")
    sample = text[:200_000]
    stated = re.match(r'"?sep=([\t!#-~])"?\r?\n', sample)
    delimiter = stated[1] if stated else _delimiter_of(sample)
    usual = max(_widths(sample, delimiter).most_common(1), default=(1,))[0]
    encoded = text.encode()
    del text
    grids.check_size(name, max(map(encoded.count, b"\r\n")), usual)
    data = _well_quoted(name, encoded, delimiter)
    del encoded
    columns, widths = _columns(name, data, delimiter, usual) if data.size else ([], np.empty(0))
    grid = grids.from_columns(name, None, columns, typed=False)
    grid.delimiter, grid.widths = delimiter, widths
    return grid


def _widths(sample: str, delimiter: str) -> Counter[int]:
    rows = islice(csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter), 200)
    return Counter(len(row) for row in rows if len(row) > 1)


def _delimiter_of(sample: str) -> str:
    """The separator under which most lines have one width; `csv.Sniffer` is misled by titles."""
    scores = {d: max(_widths(sample, d).values(), default=0) for d in _DELIMITERS}
    # Decimal commas and prose can split as evenly as the real separator, so the comma yields.
    return next(d for d in _DELIMITERS if scores[d] >= 0.7 * max(scores.values()) > 0 or d == "|")


def _well_quoted(name: str, text: bytes, delimiter: str) -> pa.Buffer:
    """The text without spaces before opening quotes. Arrow would guess at a stray quote."""
    # A space before a quote is padding, except between tabs.
    pad = "" if delimiter == "\t" else " "
    cell_end = rf"\x{ord(delimiter):02x}\r\n"
    cell = f'{_QUOTED}|[^"{pad}{cell_end}][^{cell_end}]*'
    cells = f"^(?:(?:{pad})*(?:{cell})?(?:[{cell_end}]|$))*"
    whole = pa.array([text], pa.large_binary())
    if not pc.match_substring_regex(whole, f"{cells}$")[0].as_py():
        rest = pc.replace_substring_regex(whole, cells, "")[0].as_py()
        line = len(re.findall(rb"\r\n?|\n", text[: len(text) - len(rest)])) + 1
        message = f"Line {line} cannot be split into cells: a quotation does not end with its cell."
        raise unreadable(name, message, "Look for a stray quotation mark there.")
    if pad and b' "' in text:
        whole = pc.replace_substring_regex(whole, f" *({cell})", r"\1")
    return whole[0].as_buffer()


def _columns(
    name: str, data: pa.Buffer, delimiter: str, usual: int
) -> tuple[list[pa.ChunkedArray], np.ndarray]:
    """The columns, and each line's width. Arrow reads one width, so the others are padded."""
    odd: dict[int, tuple[int, str]] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        odd[row.number - 1] = row.actual_columns, row.text
        return "skip"

    def split(lines: pa.Buffer, width: int) -> pa.Table:
        names = list(map(str, range(width)))
        return arrow_csv.read_csv(
            lines,
            arrow_csv.ReadOptions(use_threads=False, block_size=lines.size + 1, column_names=names),
            arrow_csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )

    table = split(data, usual)
    widths = np.full(len(table) + len(odd), usual)
    if not odd:
        return table.columns, widths
    widths[list(odd)] = [width for width, _ in odd.values()]
    widest = max(width for width, _ in odd.values())
    grids.check_size(name, len(widths), widest)
    padded = (line + delimiter * (widest - width) for width, line in odd.values())
    # After a blank line, so that no byte order mark is taken off the first.
    others = split(pa.py_buffer("\n".join(["", *padded, ""]).encode()), widest)[1:]
    table = pa.concat_tables([table, others], promote_options="default")
    table = table.take(np.argsort(np.argsort(widths != usual, kind="stable")))
    return [column.fill_null("") for column in table.columns[: widths.max()]], widths
