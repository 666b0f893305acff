"""Writing tables that a spreadsheet will open: users' text stays text, and numbers stay exact."""

import math
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

from sccdb.db import sql
from sccdb.errors import UsageError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, DuckDBPyRelation
    from xlsxwriter.worksheet import Worksheet

FORMULA_STARTS = tuple("=+-@\t\r")
_XLSX_ROWS, _XLSX_CHARACTERS = 1_048_575, 32_767
_WHOLE = ("tinyint", "smallint", "integer", "bigint", "hugeint")
_NUMBERS = {*_WHOLE, *(f"u{name}" for name in _WHOLE), "float", "double", "decimal"}


def inert(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, list):
        value = "; ".join(map(str, value))
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value


def _flat(rows: "DuckDBPyRelation") -> list[tuple[str, str, bool]]:
    """Each column's name, its SQL as one number, flag or text, and whether that is text."""
    columns = []
    for position, (name, type) in enumerate(zip(rows.columns, rows.types, strict=True), 1):
        if type.id in _NUMBERS or type.id == "boolean":
            columns.append((name, f"#{position}", False))
        elif type.id == "list":
            columns.append((name, f"nullif(array_to_string(#{position}, '; '), '')", True))
        else:
            columns.append((name, f"#{position}::VARCHAR", True))
    return columns


def _inert(text: str) -> str:
    """`inert` in SQL. DuckDB would make a join of an IN list, and lose the order of the rows."""
    starts = "".join(rf"\x{ord(start):02x}" for start in FORMULA_STARTS)
    return rf"regexp_replace({text}, '^[{starts}]', '''\0')"


def write_csv(connection: "DuckDBPyConnection", query: str, path: Path) -> None:
    columns = (
        f"{_inert(value) if is_text else value} AS {sql.name(str(inert(name)))}"
        for name, value, is_text in _flat(connection.sql(query))
    )
    connection.execute(
        f"COPY (SELECT {', '.join(columns)} FROM ({query})) TO {sql.text(path)}"
        " (FORMAT csv, HEADER, NEW_LINE '\\n', COMPRESSION none, USE_TMP_FILE false,"
        " PRESERVE_ORDER true)"
    )


def write_xlsx(connection: "DuckDBPyConnection", sheets: dict[str, str], path: Path) -> None:
    """One sheet for each query. Text is stored as text, so it needs no apostrophe."""
    from xlsxwriter import Workbook

    for query in sheets.values():
        if connection.sql(query).shape[0] > _XLSX_ROWS:
            raise UsageError(f"A sheet holds {_XLSX_ROWS:,} rows. Export to .parquet or .csv.")
    with Workbook(path, {"constant_memory": True, "tmpdir": path.parent}) as workbook:
        bold = workbook.add_format({"bold": True})
        for title, query in sheets.items():
            sheet, columns = workbook.add_worksheet(title), _flat(connection.sql(query))
            sheet.freeze_panes(1, 0)
            for position, (name, _, _) in enumerate(columns):
                sheet.set_column(position, position, min(max(len(name) + 2, 12), 40))
                sheet.write_string(0, position, name, bold)
            connection.execute(f"SELECT {', '.join(c[1] for c in columns)} FROM ({query})")
            for number, row in enumerate(iter(connection.fetchone, None), 1):
                for position, value in enumerate(row):
                    if value is not None:
                        _write_cell(sheet, number, position, value)


class _Exact(float):
    """XlsxWriter formats a number to 16 digits, and a double may need 17."""

    def __format__(self, spec: str) -> str:
        return float.__repr__(self)


def _write_cell(sheet: "Worksheet", row: int, position: int, value: str | float) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(row, position, value)
    elif isinstance(value, str):
        if len(value) > _XLSX_CHARACTERS:
            raise UsageError(f"Row {row} has more text than a cell holds. Export to .parquet.")
        if value.startswith("<r>") and value.endswith("</r>"):
            # XlsxWriter would take this for formatted text, and copy it into the XML as it is.
            sheet.write_rich_string(row, position, value[:1], value[1:2], value[2:])
        else:
            sheet.write_string(row, position, value)
    elif math.isfinite(value) and (type(value) is float or value == Decimal(repr(float(value)))):
        sheet.write_number(row, position, _Exact(value))
    else:
        # A cell's number is a double, which cannot hold this one.
        sheet.write_string(row, position, str(value))
