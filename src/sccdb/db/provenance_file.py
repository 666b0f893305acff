"""The view `provenance` as a Parquet file.

It has fifty or so rows to a test, and all but three of its columns only repeat what a test or a
rule says. Those are fetched once, and reach the file as dictionaries.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from sccdb.db import lanes, provenance, sql
from sccdb.schemas import KINDS

_TESTS_A_PART = 10_000
_OF_A_TEST = ("record_id", "reference", "doi", "locator")
_OF_A_VALUE = ("value", "cell", "written")
_TEXT = pa.dictionary(pa.int32(), pa.string())


def write(connection: DuckDBPyConnection, path: Path) -> lanes.Job:
    """In the order of the sources' rows, and within a test by column."""
    plain = connection.sql("FROM provenance LIMIT 0").to_arrow_table().schema
    schema = pa.schema(f if f.name in _OF_A_VALUE else f.with_type(_coded(f.type)) for f in plain)
    # Without Arrow's own schema, readers see plain text.
    options = {"store_schema": False, "write_statistics": ["record_id", "source_id"]}
    with pq.ParquetWriter(path, schema, compression="zstd", **options) as writer:
        for share, steps in _parts(connection):
            yield f"Writing provenance, {share:.0%}"
            writer.write_table(_rows(connection, steps, schema))


def _parts(connection: DuckDBPyConnection) -> Iterator[tuple[float, str]]:
    """The share that is done, and the view's WITH clause over the next tests of one table."""
    ((database,),) = connection.execute("SELECT current_database()").fetchall()
    main = f"{sql.name(database)}.main"
    parts = connection.execute(
        "SELECT source_id, table_no, kind, min(row), max(row) FROM records"
        f" GROUP BY source_id, table_no, kind, row // {_TESTS_A_PART} ORDER BY ALL"
    ).fetchall()
    connection.execute("ATTACH ':memory:' AS part")
    for done, (source_id, table_no, kind, first, last) in enumerate(parts):
        ours = f"source_id = {sql.text(source_id)}"
        tests = f"{ours} AND table_no = {table_no} AND row BETWEEN {first} AND {last}"
        joined = f"FROM {main}.joined_rows SEMI JOIN part.{kind}_tests USING (record_id)"
        subsets = {
            f"{kind}_tests": f"FROM {main}.{kind}_tests WHERE {tests}",
            "lineages": f"FROM {main}.lineages SEMI JOIN part.{kind}_tests"
            " USING (source_id, lineage_id)",
            "rules": f"FROM {main}.rules WHERE {ours}",
            "raw_columns": f"FROM {main}.raw_columns WHERE {ours}",
            "joined_rows": joined,
            "raw_rows": f"FROM {main}.raw_rows WHERE {tests} UNION ALL FROM {main}.raw_rows"
            f" SEMI JOIN ({joined}) USING (source_id, table_no, row)",
        }
        for name, subset in subsets.items():
            connection.execute(f"CREATE OR REPLACE VIEW part.{name} AS {subset}")
        ruled = connection.execute("SELECT DISTINCT column_name FROM part.rules").fetchall()
        columns = [name for name in KINDS[kind].columns if (name,) in ruled]
        yield done / len(parts), provenance.steps("part", {kind: columns})
    connection.execute("DETACH part")


def _rows(connection: DuckDBPyConnection, steps: str, schema: pa.Schema) -> pa.Table:
    tests, rules, values = (
        connection.sql(f"{steps} {query}").to_arrow_table()
        for query in (
            f"SELECT row, {', '.join(_OF_A_TEST)} FROM tests ORDER BY row",
            "FROM described ORDER BY column_name, rule_id",
            f"SELECT row, rule_id, {', '.join(_OF_A_VALUE)} FROM traced",
        )
    )
    test = pc.index_in(values["row"], tests["row"]).to_numpy()
    rule = pc.index_in(values["rule_id"], rules["rule_id"]).to_numpy()
    order = np.argsort(test.astype(np.int64) * len(rules) + rule, kind="stable")
    test, rule = test[order], rule[order]

    def column(name: str) -> pa.Array:
        if name in _OF_A_VALUE:
            return values[name].combine_chunks().take(order)
        table, places = (tests, test) if name in _OF_A_TEST else (rules, rule)
        return table[name].combine_chunks().cast(schema.field(name).type).take(places)

    return pa.table(list(map(column, schema.names)), schema=schema)


def _coded(type: pa.DataType) -> pa.DataType:
    return pa.list_(_TEXT) if pa.types.is_list(type) else _TEXT
