"""Reading conditions for a model, with the imputers that the model carries."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from sccdb.errors import UsageError
from sccdb.etl import conditions, files, intake
from sccdb.etl.conditions import Conditions
from sccdb.etl.descriptor import Table
from sccdb.etl.fields import RawTable
from sccdb.etl.grid import Grid
from sccdb.etl.records import Records, groups
from sccdb.schemas import Kind
from sccdb.workspace import imputation
from sccdb.workspace.store import Store

__all__ = ["Conditions", "behind", "headers_found", "inexact", "read_conditions", "save_imputers"]

_TAKEN_AS = {
    "<": "given only as an upper bound",
    ">": "given only as a lower bound",
    "range": "the middle of the range given",
}


def save_imputers(store: Store, kind: Kind, folder: Path) -> None:
    """Write into `folder` what this kind's imputations learn from other sources, if anything."""
    if "yield_strength" in kind.steps:
        with store.database() as database:
            imputation.Learned(database.connection, [store.cache_dir]).save(folder)


def read_conditions(
    rows: str | Path | pd.DataFrame,
    kind: Kind,
    imputers: Path | None,
    *,
    family: str | None = None,
    sheet: str | None = None,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    constants: Mapping[str, object] | None = None,
) -> Conditions:
    """A DataFrame keeps its index; a file's rows are indexed by their numbers in the sheet."""
    grid, spec = _open(rows, kind, sheet, columns, units, constants)
    found = conditions.read(grid, kind, spec, imputation.load(imputers), family)
    if isinstance(rows, pd.DataFrame):
        found.rows.index = rows.index
    return found


def _open(
    rows: str | Path | pd.DataFrame,
    kind: Kind,
    sheet: str | None,
    columns: Mapping[str, str] | None,
    units: Mapping[str, str] | None,
    constants: Mapping[str, object] | None = None,
) -> tuple[Grid, Table]:
    spec = Table.model_validate(
        {"file": "rows", "kind": kind.name}
        | {"columns": columns or {}, "units": units or {}, "constants": constants or {}}
    )
    if isinstance(rows, pd.DataFrame):
        if not rows.columns.size:
            raise UsageError("The DataFrame has no columns.")
        grid = files.from_frame("the DataFrame", rows)
        spec.header_rows = list(range(1, rows.columns.nlevels + 1))
    elif not isinstance(rows, str | Path):
        raise UsageError(f"Give a DataFrame or a file's path, not a {type(rows).__name__}.")
    elif Path(rows).is_file():
        grid = files.read(Path(rows), sheet or intake.sheet_of_conditions(Path(rows), kind))
    else:
        raise UsageError(f"There is no file {rows}.")
    return grid, spec


def headers_found(
    rows: str | Path | pd.DataFrame,
    kind: Kind,
    sheet: str | None,
    columns: Mapping[str, str] | None,
    units: Mapping[str, str] | None,
) -> set[str]:
    """Those of the headers named in `columns` and `units` that this table has."""
    if not (columns or units):
        return set()
    grid, spec = _open(rows, kind, sheet, columns, units)
    mapper = RawTable(0, grid, kind, spec).mapper
    named = {"column": spec.columns, "unit": spec.units}
    return {name for what in named for name in named[what] if mapper.by_header({name: 0}, what)}


def behind(records: Records, name: str, row: int) -> set[str]:
    """The inputs of a value's rule, and theirs."""
    found, open_names = set[str](), [name]
    while open_names:
        rule = records.rule(open_names.pop(), row)
        more = set(rule.inputs if rule else ()) - found
        found |= more
        open_names += more
    return found


def inexact(records: Records, features: Sequence[str]) -> list[list[str]]:
    """For each row, the inputs behind these features that were a bound or a range, as taken."""
    result: list[list[str]] = [[] for _ in range(records.size)]
    for same in groups(np.arange(records.size), list(records.codes.values())):
        for name in sorted(set(features).union(*(behind(records, f, same[0]) for f in features))):
            if (rule := records.rule(name, same[0])) and rule.qualifier in _TAKEN_AS:
                for row in same:
                    value = records[name][row]
                    result[row].append(f"{name} = {value:.4g} ({_TAKEN_AS[rule.qualifier]})")
    return result
