"""Opening each file format as grids of text. Nothing is interpreted here."""

import csv
import datetime
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa
import python_calamine

from sccdb.etl import delimited, ods, xlsx
from sccdb.etl import grid as grids
from sccdb.etl.findings import Finding, Unreadable
from sccdb.etl.grid import Grid, unreadable

_XLSX = (".xlsx", ".xlsm")
WORKBOOKS = (*_XLSX, ".xlsb", ".xls", ".ods")


@contextmanager
def opening(path: Path) -> Iterator[None]:
    """Refuse a file past the limits, and turn a library's complaint about it into a finding."""
    try:
        if path.stat().st_size > grids.MAX_FILE_BYTES:
            limit = f"{grids.MAX_FILE_BYTES >> 20} MiB"
            raise unreadable(path.name, f"It is past the limit of {limit}.", "Split it.")
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                check_unpacked(path, sum(member.file_size for member in archive.infolist()))
        yield
    except (
        OSError,
        ValueError,
        RecursionError,
        csv.Error,
        zipfile.BadZipFile,
        pa.ArrowException,
        python_calamine.CalamineError,
    ) as error:
        fix = "Check that it opens elsewhere and that its extension is right."
        raise unreadable(path.name, f"It cannot be read: {str(error).rstrip('.')}.", fix) from error


def check_unpacked(path: Path, size: int) -> None:
    if size > grids.MAX_UNPACKED_BYTES:
        limit = f"{grids.MAX_UNPACKED_BYTES >> 20} MiB"
        raise unreadable(path.name, f"Unpacked, it is past the limit of {limit}.", "Split it.")


def sheet_names(path: Path) -> list[str | None]:
    """The sheets of a workbook; any other file has one, with no name."""
    if path.suffix.lower() not in WORKBOOKS:
        return [None]
    with opening(path), python_calamine.CalamineWorkbook.from_path(path) as workbook:
        worksheet = python_calamine.SheetTypeEnum.WorkSheet
        return [sheet.name for sheet in workbook.sheets_metadata if sheet.typ == worksheet]


def hidden_sheets(path: Path) -> set[str]:
    with opening(path), python_calamine.CalamineWorkbook.from_path(path) as workbook:
        visible = python_calamine.SheetVisibleEnum.Visible
        return {sheet.name for sheet in workbook.sheets_metadata if sheet.visible != visible}


def sheet_named(path: Path, wanted: str | None) -> str | None:
    names = sheet_names(path)
    matches = [n for n in names if wanted is None or (n or "").strip().lower() == wanted.lower()]
    if wanted in names:
        return wanted
    if len(matches) == 1:
        return matches[0]
    fault = f"It has no sheet {wanted!r}." if wanted else "It has several sheets."
    fix = f"Choose from: {', '.join(map(repr, names))}." if any(names) else "Leave the sheet out."
    raise Unreadable(Finding("bad-descriptor", fault, fix, path.name))


def read(path: Path, sheet: str | None = None, encoding: str | None = None) -> Grid:
    sheet = sheet_named(path, sheet)
    with opening(path):
        if sheet is not None:
            return _read_sheet(path, sheet)
        match path.suffix.lower():
            case ".parquet":
                return _read_parquet(path)
            case ".json" | ".jsonl" | ".ndjson":
                return _read_json(path, read_text(path, encoding))
        return delimited.read(path.name, read_text(path, encoding))


def read_text(path: Path, encoding: str | None = None) -> str:
    from bs4.dammit import UnicodeDammit

    stated = [encoding] if encoding else []
    decoded = UnicodeDammit(path.read_bytes(), stated, user_encodings=["utf-8", "windows-1252"])
    return decoded.unicode_markup or ""


def _read_sheet(path: Path, name: str) -> Grid:
    with python_calamine.CalamineWorkbook.from_path(path) as workbook:
        is_ods = path.suffix.lower() == ".ods"
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=not is_ods)
        last_row, last_column = sheet.end or (0, 0)
        grids.check_size(path.name, last_row + 1, last_column + 1)
        rows = sheet.to_python(skip_empty_area=False)
        for top, left, text in xlsx.displayed(path, name) if path.suffix.lower() in _XLSX else ():
            rows[top][left] = text
        merges = ods.merged_ranges(path, name) if is_ods else sheet.merged_cell_ranges
        for (top, left), (bottom, _) in merges or ():
            # A cell merged down a column holds for every row that it spans.
            for row in rows[top + 1 : bottom + 1] if left <= last_column else ():
                row[left] = rows[top][left]
    # A sheet whose figures were all pasted as text is read by the rules of a text file.
    typed = any(isinstance(value, float) and value % 1 for row in rows for value in row)
    return grids.from_rows(path.name, name, ([as_text(v) for v in row] for row in rows), typed)


def _read_parquet(path: Path) -> Grid:
    import pyarrow.parquet as pq

    metadata = pq.read_metadata(path)
    grids.check_size(path.name, metadata.num_rows, metadata.num_columns)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    check_unpacked(path, sum(group.total_byte_size for group in groups))
    return from_frame(path.name, with_index(pd.read_parquet(path)))


def with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its index as columns, unless that only counts rows or repeats a column."""
    counts = frame.index.dtype.kind in "iu" and not frame.index.name
    repeats = set(frame.index.names) <= set(frame.columns)
    return frame.reset_index(drop=counts or repeats, allow_duplicates=True)


def _read_json(path: Path, text: str) -> Grid:
    if path.suffix.lower() != ".json":
        text = f"[{','.join(line for line in text.split(chr(10)) if line.strip())}]"
    records = json.loads(text)
    if isinstance(records, dict):
        lists = {key: value for key, value in records.items() if isinstance(value, list)}
        shared = {key: value for key, value in records.items() if key not in lists}
        nested = [rows for rows in lists.values() if all(isinstance(row, dict) for row in rows)]
        # Either one list of records, or a list for each column; other fields hold for every test.
        listed = (
            nested[0] if len(nested) == len(lists) == 1 else pd.DataFrame(lists).to_dict("records")
        )
        records = [shared | row for row in listed or [{}]]
    if not isinstance(records, list) or not all(isinstance(row, dict) for row in records):
        raise unreadable(
            path.name, "It is not a list of records.", "Give one object for each test."
        )
    return from_frame(path.name, pd.json_normalize(records, sep=" "))


def from_frame(name: str, frame: pd.DataFrame) -> Grid:
    """A DataFrame, with its column names as the first rows."""
    columns = []
    for label, values in frame.items():
        header = [str(part) for part in (label if isinstance(label, tuple) else (label,))]
        plain = values.dtype.kind in "fiu" and not isinstance(values.dtype, pd.SparseDtype)
        if plain or isinstance(values.dtype, pd.StringDtype):
            cells = pa.chunked_array(pa.table({"_": values})["_"].cast(pa.string()).fill_null(""))
        else:
            cells = pa.chunked_array([pa.array(map(as_text, values), pa.string())])
        columns.append(pa.chunked_array([pa.array(header, pa.string()), *cells.chunks]))
    return grids.from_columns(name, None, columns, typed=True)


def as_text(value: object) -> str:
    """A stored value as a person would read it, with nothing rounded away."""
    if isinstance(value, str):
        return value
    if pd.isna(value) is True:
        return ""
    if isinstance(value, datetime.timedelta):
        return f"{value.total_seconds() / 3600:.12g} h"
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)
