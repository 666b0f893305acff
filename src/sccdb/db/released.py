"""The tables of a release: which they are, and reading them back from their Parquet files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from sccdb.db import reader, sql
from sccdb.db.connection import connect
from sccdb.errors import DataError
from sccdb.schemas import KINDS, TASKS

VIEWS = (*KINDS, *TASKS)
CURATION = ("corrections", "rulings", "rejected", "left_out", "duplicates", "findings")
ORIGINS = ("sources", "source_references", "heats", "source_heats", "qualifiers")
PARQUET_ONLY = ("provenance", "unmodelled", "records", "lineages", "rules")
TABLES = {
    **{name: f"tables/{name}" for name in (*VIEWS, "folds")},
    **{name: f"curation/{name}" for name in CURATION},
    **{name: f"provenance/{name}" for name in (*ORIGINS, *PARQUET_ONLY)},
}
"""Each table's path in the release, less its suffix."""
_TYPES = {"number": "DOUBLE", "flag": "BOOLEAN", "text": "VARCHAR"}


def files_of(table: str) -> list[str]:
    suffixes = ("parquet",) if table in PARQUET_ONLY else ("parquet", "csv")
    return [f"{TABLES[table]}.{suffix}" for suffix in suffixes]


def parquet(path: Path) -> str:
    return f"FROM read_parquet({sql.text(path)}, hive_partitioning = false)"


def unless_imputed(column: str) -> str:
    """SQL for a test's value, or NULL where that is an estimate."""
    return f"if(list_contains(imputed_columns, '{column}'), NULL, {column})"


def define(connection: duckdb.DuckDBPyConnection, schema: str, folder: Path) -> list[Path]:
    """A view of each table in `schema`. Returns the files that they read.

    A column, kind or task that sccdb has gained since the release was made is there, but empty.
    """
    connection.execute(f"CREATE SCHEMA IF NOT EXISTS {schema}")
    paths = {name: folder / files_of(name)[0] for name in TABLES}
    for name, path in paths.items():
        if path.is_file() or name not in VIEWS:
            query = parquet(path)
        else:
            shared = "record_id, source_id, heat_id, fold_group, ruling, ruling_reason"
            query = f"SELECT {shared}, imputed_columns, inexact_columns, simulated"
            query += f" FROM {schema}.{VIEWS[0]} WHERE false"
        if name in VIEWS:
            kind, held = KINDS.get(name) or TASKS[name][0], set(connection.sql(query).columns)
            gained = (c for c in kind.columns.values() if c.name not in held)
            blanks = "".join(f", NULL::{_TYPES[c.type]} AS {c.name}" for c in gained)
            query = f"SELECT *{blanks} FROM ({query})"
        connection.execute(f"CREATE VIEW {schema}.{name} AS {query}")
    return list(paths.values())


@contextmanager
def reading(folder: Path, scratch: Path) -> Iterator[reader.Database]:
    """The release as a workspace's database would show it, able to read no other file.

    Its DuckDB file is never opened: that holds SQL, and somebody else wrote it.
    """
    with connect(temp_directory=str(scratch / "spill")) as connection:
        try:
            paths = define(connection, "main", folder)
            statements = ["CREATE SCHEMA simulated"]
            statements += [
                f"CREATE VIEW simulated.{n} AS FROM main.{n} WHERE false" for n in TABLES
            ]
            statements += [
                f"CREATE VIEW {name}_tests AS SELECT table_no, row, lineage_id,"
                f" k.* EXCLUDE (imputed_columns, inexact_columns)"
                f" FROM {name} k JOIN records USING (record_id)"
                for name in KINDS
            ]
            statements.append(f"SET allowed_paths = [{', '.join(map(sql.text, paths))}]")
            connection.execute(";".join(statements))
            reader.seal(connection)
            yield reader.Database(connection, {})
        except duckdb.Error as error:
            raise DataError(str(error)) from error
